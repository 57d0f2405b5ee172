//! karlin against output recorded from BLAST+ 2.16 on the bundled example.

use crate::sandbox::{Sandbox, repository};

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

/// The lines, without the reference, the date of the database and the command line.
fn comparable(report: &str) -> Vec<String> {
    let mut text = report.to_owned();
    for (from, to) in [
        ("Reference: ", "\n\n"),
        ("Posted date:", "\n"),
        ("\tCL:", "\tPN:"),
    ] {
        if let Some(start) = text.find(from) {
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

#[test]
fn every_row_of_blast_is_reported_in_its_order() {
    each_case(
        |name| name.starts_with("rows"),
        |sandbox, name, command, expected| {
            let output = sandbox.output(command);
            let mut ours = output.lines();
            for row in expected.lines() {
                assert!(ours.any(|own| own == row), "{name} lacks {row}");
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
        sandbox.output(&format!("{} -outfmt 11 -out archive", search.join(" -")));
        let formatter = [vec!["blast_formatter -archive archive"], layout].concat();
        assert_same(name, &sandbox.output(&formatter.join(" -")), expected);
    });
}
