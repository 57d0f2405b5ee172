//! karlin against output recorded from BLAST+ 2.16 on the bundled example.

use crate::sandbox::{Sandbox, repository};
use std::collections::HashSet;

pub fn recorded(name: &str) -> String {
    let path = repository().join("crates/cli/tests/recorded").join(name);
    std::fs::read_to_string(path).unwrap()
}

pub fn with_databases() -> Sandbox {
    let sandbox = Sandbox::new();
    for command in recorded("databases").lines() {
        sandbox.output(command);
    }
    sandbox
}

/// Calls `check` with each case's name, command and recorded output.
fn each_case(wanted: impl Fn(&str) -> bool, check: impl Fn(&Sandbox, &str, &str, &str)) {
    let (sandbox, cases) = (with_databases(), recorded("cases"));
    let cases = cases.lines().filter(|line| !line.starts_with('#'));
    let cases = cases.filter_map(|line| line.split_once(' '));
    let cases: Vec<_> = cases.filter(|(name, _)| wanted(name)).collect();
    assert!(!cases.is_empty());
    for (name, command) in cases {
        let expected = recorded(&format!("{name}.out"));
        assert!(!expected.is_empty(), "{name}");
        check(&sandbox, name, command, &expected);
    }
}

/// The lines, without the reference, the dates of the databases and the command line.
fn comparable(report: &str) -> Vec<String> {
    let mut text = report.to_owned();
    for (from, to) in [
        ("Reference: ", "\n\n"),
        ("Posted date:", "\n"),
        ("\tCL:", "\tPN:"),
    ] {
        while let Some(start) = text.find(from) {
            let length = text[start..].find(to).unwrap();
            text.replace_range(start..start + length, "");
        }
    }
    match text.starts_with("@HD") {
        true => text.lines().filter_map(comparable_in_sam).collect(),
        false => text.split('\n').map(String::from).collect(),
    }
}

/// An alignment without its names, NM and flags but for the strand, which BLAST+ gets wrong.
fn comparable_in_sam(line: &str) -> Option<String> {
    let fields = line.split('\t').filter(|field| !field.starts_with("NM:"));
    let fields: Vec<_> = fields.collect();
    let strand = fields[1].parse::<u16>().ok()? & 0x10;
    Some(format!("{strand}\t{}", fields[3..].join("\t")))
}

#[track_caller]
fn assert_same(name: &str, ours: &str, theirs: &str) {
    let (ours, theirs) = (comparable(ours), comparable(theirs));
    for (index, (ours, theirs)) in ours.iter().zip(&theirs).enumerate() {
        assert_eq!(ours, theirs, "{name}, line {}", index + 1);
    }
    assert_eq!(ours.len(), theirs.len(), "{name}");
}

fn is_format(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_digit())
}

/// The query and the subject of a row.
fn pair_of(row: &str) -> Vec<&str> {
    row.split('\t').take(2).collect()
}

/// karlin extends more word hits than BLAST+, so it may report more. But its further rows are few,
/// and each is either weak or of a pair that BLAST+ finds in its most sensitive recorded search.
#[test]
fn the_rows_of_blast_are_reported_in_order_with_few_others() {
    let sensitive = ["blastp", "blastn", "blastx", "tblastn", "tblastx"];
    let sensitive = sensitive
        .map(|name| recorded(&format!("rows-{name}.out")))
        .concat();
    let related: HashSet<_> = sensitive.lines().map(pair_of).collect();
    each_case(
        |name| name.starts_with("rows"),
        |sandbox, name, command, expected| {
            let output = sandbox.output(command);
            let mut awaited = expected.lines().peekable();
            let further: Vec<_> = output
                .lines()
                .filter(|row| awaited.next_if_eq(row).is_none())
                .collect();
            assert_eq!(awaited.next(), None, "{name} lacks this row");
            let count = expected.lines().count();
            assert!(further.len() <= 1 + count / 6, "{name} adds {further:#?}");
            for row in further {
                assert_eq!(output.matches(row).count(), 1, "{name} repeats {row}");
                let evalue: f64 = row.split('\t').nth(10).unwrap().parse().unwrap();
                let is_weak = evalue > 0.01 && !command.contains("std -evalue");
                assert!(
                    is_weak || related.contains(&pair_of(row)),
                    "{name} adds {row}"
                );
            }
        },
    );
}

#[test]
fn filters_keep_what_they_keep_in_blast() {
    each_case(
        |name| !name.starts_with("rows") && !is_format(name),
        |sandbox, name, command, expected| assert_same(name, &sandbox.output(command), expected),
    );
}

#[test]
fn each_format_is_that_of_blast() {
    each_case(is_format, |sandbox, name, command, expected| {
        assert_same(name, &sandbox.output(command), expected);
    });
}

#[test]
fn an_archive_turns_into_each_format_of_blast() {
    const OF_LAYOUT: [&str; 5] = ["outfmt", "num_", "line_length", "sorthits", "sorthsps"];
    each_case(is_format, |sandbox, name, command, expected| {
        let is_of_layout = |flag: &&str| OF_LAYOUT.iter().any(|start| flag.starts_with(start));
        let (layout, search): (Vec<_>, Vec<_>) = command.split(" -").partition(is_of_layout);
        sandbox.output(&format!(
            "{} -outfmt archive -out archive",
            search.join(" -")
        ));
        let formatter = [vec!["blast_formatter -archive archive"], layout].concat();
        assert_same(name, &sandbox.output(&formatter.join(" -")), expected);
    });
}
