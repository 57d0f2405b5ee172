//! Completions and man pages.

use crate::sandbox::{Outcome, Sandbox};
use std::process::Command;

#[test]
#[cfg_attr(windows, ignore = "needs a Unix shell")]
fn bash_completes_commands_flags_and_values() {
    let script = Sandbox::new().output("completions bash");
    for (line, expected) in [
        ("tbl", "tblastn tblastx"),
        ("blastp -ev", "-evalue"),
        ("blastp -rew", ""),
        ("blastn -task blastn", "blastn blastn-short"),
        ("search a b -program t", "tblastn tblastx"),
        ("makeblastdb -dbtype p", "prot"),
        ("completions z", "zsh"),
    ] {
        let count = line.split(' ').count();
        let press_tab = format!(
            "{script}\nCOMP_WORDS=(karlin {line}) COMP_CWORD={count}; _karlin; echo \"${{COMPREPLY[*]}}\""
        );
        let outcome = Outcome::of(Command::new("bash").args(["-c", &press_tab]));
        assert_eq!((outcome.stdout.trim(), &*outcome.stderr), (expected, ""));
    }
}

#[test]
fn every_flag_of_the_help_is_in_the_scripts_and_the_pages() {
    let sandbox = Sandbox::new();
    let [zsh, fish] = ["zsh", "fish"].map(|shell| sandbox.output(&format!("completions {shell}")));
    sandbox.output("manpages man/man1");
    for command in ["search", "makeblastdb", "seeds"] {
        assert!(sandbox.read("man/man1/karlin.1").contains(command));
        let page = sandbox.read(&format!("man/man1/karlin-{command}.1"));
        let help = sandbox.output(&format!("{command} -help"));
        let flags: Vec<_> = help
            .lines()
            .filter_map(|line| line.strip_prefix(" -"))
            .collect();
        assert!(flags.len() > 10);
        for flag in flags.iter().filter_map(|flag| flag.split(' ').next()) {
            assert!(page.contains(&format!("\\fB\\&\\-{flag}")), "{flag}");
            assert!(zsh.contains(&format!("'-{flag}[")), "{flag}");
            assert!(fish.contains(&format!("{command}' -o {flag} ")), "{flag}");
        }
    }
}
