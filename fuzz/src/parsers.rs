//! Hands damaged files to the commands that read them.
//!
//! An input's first byte chooses one of the files of the kind that `KIND` names, and the rest is
//! that file's content.
#![no_main]

#[path = "../../crates/cli/tests/cli/damage/samples.rs"]
mod samples;

use samples::{KINDS, Kind};
use std::path::Path;
use std::sync::LazyLock;
use std::{env, fs};

static KIND: LazyLock<&Kind> = LazyLock::new(|| {
    let name = env::var("KIND").unwrap_or_default();
    let names: Vec<_> = KINDS.iter().map(|kind| kind.name).collect();
    let kind = KINDS.iter().find(|kind| kind.name == name);
    kind.unwrap_or_else(|| panic!("set KIND to one of {}", names.join(", ")))
});

fn karlin(command: &str) -> u8 {
    karlin_cli::run(["karlin"].into_iter().chain(command.split(' ')))
}

/// Moves to a folder of samples, and starts the corpus with the sound ones.
fn prepare() {
    let home = Path::new(env!("CARGO_MANIFEST_DIR"));
    let [scratch, corpus] = ["scratch", "corpus"].map(|folder| home.join(folder).join(KIND.name));
    for folder in [&scratch, &corpus] {
        fs::create_dir_all(folder).unwrap();
    }
    env::set_current_dir(&scratch).unwrap();
    samples::lay_out(&scratch, |command| assert_eq!(karlin(command), 0));
    for (index, file) in (0..).zip(KIND.files) {
        fs::write(
            corpus.join(file),
            [vec![index], fs::read(file).unwrap()].concat(),
        )
        .unwrap();
    }
}

libfuzzer_sys::fuzz_target!(init: prepare(), |input: &[u8]| {
    let Some((&choice, bytes)) = input.split_first() else {
        return;
    };
    let file = KIND.files[usize::from(choice) % KIND.files.len()];
    let sound = fs::read(file).unwrap();
    samples::save(Path::new("."), file, bytes);
    for command in KIND.commands {
        karlin(&command.replace("FILE", file));
    }
    samples::save(Path::new("."), file, &sound);
});
