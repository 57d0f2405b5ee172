//! The tables in the manual, against the program and against BLAST+'s flags.

use crate::recorded::recorded;
use crate::sandbox::{Sandbox, repository};
use std::collections::{BTreeMap, BTreeSet};

fn page(name: &str) -> String {
    std::fs::read_to_string(repository().join("docs").join(name)).unwrap()
}

/// For each command, what the manual says of each flag.
fn tabled_flags() -> BTreeMap<String, BTreeMap<String, String>> {
    let mut tabled: BTreeMap<_, BTreeMap<_, _>> = BTreeMap::new();
    let mut commands = Vec::new();
    for line in page("flags.md").lines() {
        let cells: Vec<_> = line
            .split('|')
            .map(|cell| cell.trim_matches([' ', '`']))
            .collect();
        match cells[..] {
            ["", "flag", ref names @ .., ""] => commands = names.to_vec(),
            ["", flag, ref marks @ .., ""] if line.starts_with("| `-") => {
                for (command, mark) in commands.iter().zip(marks).filter(|pair| !pair.1.is_empty())
                {
                    let flags = tabled.entry(command.to_string()).or_default();
                    flags.insert(flag.to_owned(), mark.to_string());
                }
            }
            _ => {}
        }
    }
    const NOT_INHERITED: &str = "-in_msa -in_pssm -msa_master_idx -ignore_msa_master -phi_pattern \
                                 -ipglist -negative_ipglist";
    let mut inherited = tabled["psiblast"].clone();
    inherited.retain(|flag, _| !NOT_INHERITED.split(' ').any(|other| other == flag));
    tabled.get_mut("deltablast").unwrap().extend(inherited);
    tabled
}

#[test]
fn the_table_has_just_the_flags_that_each_command_takes() {
    let (sandbox, all) = (Sandbox::new(), tabled_flags());
    for (command, flags) in all.clone() {
        let help = sandbox.output(&format!("{command} -help"));
        let entries = help.lines().filter(|line| line.starts_with(" -"));
        let taken: BTreeSet<_> = entries
            .filter_map(|line| line.split_whitespace().next())
            .collect();
        let mut tabled = BTreeSet::new();
        for (flag, mark) in &flags {
            if mark == "refused" {
                sandbox.fails(
                    &format!("{command} {flag}"),
                    1,
                    &format!("{flag} is not supported"),
                );
            } else {
                tabled.insert(flag.as_str());
            }
        }
        // The searches of profiles also take most flags of their models, which are tabled there.
        let model = match &*command {
            "rpsblast" => all.get("blastp"),
            "rpstblastn" => all.get("blastx"),
            _ => None,
        };
        let inherited = model
            .into_iter()
            .flat_map(BTreeMap::keys)
            .map(String::as_str);
        tabled.extend(inherited.filter(|flag| taken.contains(flag)));
        let unshared: Vec<_> = taken.symmetric_difference(&tabled).collect();
        assert!(
            unshared.is_empty(),
            "docs/flags.md and {command} differ in {unshared:?}"
        );
    }
}

#[test]
fn the_table_has_every_flag_of_blast_and_marks_the_rest_as_new() {
    let tabled = tabled_flags();
    let sandbox = Sandbox::new();
    sandbox.output("link bin");
    for line in recorded("flags").lines() {
        let (command, theirs) = line.split_once(' ').unwrap();
        if !sandbox.program(&format!("bin/{command}")).exists() {
            assert!(page("coming-from-blast.md").contains(&format!("`{command}`")));
            continue;
        }
        let is_everywhere = |flag: &&str| {
            ["-h", "-help", "-version", "-xmlhelp"].contains(flag)
                || flag.starts_with("-version-full")
        };
        let theirs: BTreeSet<_> = theirs
            .split(' ')
            .filter(|flag| !is_everywhere(flag))
            .collect();
        let shared = tabled[command].iter().filter(|(_, mark)| *mark != "new");
        let shared: BTreeSet<_> = shared.map(|(flag, _)| flag.as_str()).collect();
        assert_eq!(shared, theirs, "{command}");
    }
}

#[test]
fn every_field_is_described() {
    let formats = page("formats.md");
    for field in karlin_report::field_names() {
        assert!(formats.contains(&format!("`{field}`")), "{field}");
    }
}
