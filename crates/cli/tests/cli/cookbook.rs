//! Runs the recipes of the cookbook on the bundled examples.
//!
//! Each `##` section gets a folder of its own, in which its `sh` blocks run in turn. A `text` block
//! is what the `sh` block before it prints, with any blank space between the words. If its last
//! line is `...`, more follows. A `console` block needs other programs or data, and is not run.

use crate::sandbox::{Outcome, Sandbox, repository};
use std::path::Path;
use std::process::Command;

fn run(sandbox: &Sandbox, script: &str) -> String {
    let folder = Path::new(env!("CARGO_BIN_EXE_karlin")).parent().unwrap();
    let others = std::env::var_os("PATH").unwrap_or_default();
    let folders = std::iter::once(folder.into()).chain(std::env::split_paths(&others));
    let mut shell = Command::new("bash");
    shell.args(["-euc", script]).current_dir(sandbox.path(""));
    shell.env("PATH", std::env::join_paths(folders).unwrap());
    let outcome = Outcome::of(shell.env_remove("BLASTDB"));
    let is_note = |line: &str| line.starts_with("Note: ");
    let is_clean = outcome.status == 0 && outcome.stderr.lines().all(is_note);
    assert!(is_clean, "{script}{}", outcome.stderr);
    outcome.stdout
}

fn words(text: &str) -> Vec<Vec<&str>> {
    let lines = text.lines().map(|line| line.split_whitespace().collect());
    lines.collect()
}

#[test]
#[cfg_attr(windows, ignore = "needs a Unix shell")]
fn every_recipe_prints_what_it_shows() {
    let page = std::fs::read_to_string(repository().join("docs/cookbook.md")).unwrap();
    assert!(page.contains("\n## "));
    for recipe in page.split("\n## ").skip(1) {
        let title = recipe.lines().next().unwrap();
        let (sandbox, mut printed, mut checks) = (Sandbox::new(), String::new(), 0);
        for block in recipe.split("```").skip(1).step_by(2) {
            match block.split_once('\n').unwrap() {
                ("sh", script) => printed = run(&sandbox, script),
                ("text", shown) => {
                    let (mut found, mut shown) = (words(&printed), words(shown));
                    if shown.pop_if(|last| last == &["..."]).is_some() {
                        found.truncate(shown.len());
                    }
                    assert!(found == shown, "'{title}' prints:\n{printed}");
                    checks += 1;
                }
                _ => {}
            }
        }
        assert!(checks > 0, "'{title}' shows no output");
    }
}
