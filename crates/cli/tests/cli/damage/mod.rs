//! However a file is damaged, a command gives a result or says what is wrong; it never crashes.

mod samples;

use crate::sandbox::Sandbox;
use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{RngCore, SeedableRng};
use samples::{KINDS, Kind};

const TRIALS: usize = 24;

fn damaged(sound: &[u8], random: &mut Xoshiro256PlusPlus) -> Vec<u8> {
    let mut below = |limit: usize| random.next_u32() as usize % limit;
    let mut bytes = sound.to_vec();
    // Pages of indexes are mostly zeros that nothing reads.
    let used: Vec<usize> = (0..bytes.len()).filter(|&at| bytes[at] != 0).collect();
    let at = used[below(used.len())];
    match below(6) {
        0 => bytes.truncate(at),
        1 => drop(bytes.remove(at)),
        2 => bytes.insert(at, b"9-\n \"|"[below(6)]),
        3 => bytes[at.saturating_sub(3)..=at].fill([0, 0x7f, 0xff][below(3)]),
        _ => bytes[at] ^= 1 << below(8),
    }
    bytes
}

fn survives(kind: &Kind) {
    let sandbox = Sandbox::new();
    let folder = sandbox.path("");
    samples::lay_out(&folder, |command| drop(sandbox.output(command)));
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let run = |file: &str| -> Vec<_> {
        let commands = kind
            .commands
            .iter()
            .map(|command| command.replace("FILE", file));
        commands
            .map(|command| (sandbox.run(&command), command))
            .collect()
    };
    let mut refusals = 0;
    for file in kind.files {
        let sound = std::fs::read(sandbox.path(file)).unwrap();
        // Sound samples pass, but for protein that is given as DNA.
        for (outcome, command) in run(file) {
            assert!(
                outcome.status == 0 || outcome.stderr.contains("DNA"),
                "{command}: {}",
                outcome.stderr
            );
        }
        for _ in 0..TRIALS.div_ceil(kind.files.len()) {
            let bytes = damaged(&sound, &mut random);
            samples::save(&folder, file, &bytes);
            for (outcome, command) in run(file) {
                let explained =
                    matches!(outcome.status, 1 | 2) && outcome.stderr.contains("Error: ");
                assert!(
                    outcome.status == 0 || explained,
                    "{command}: {}\n{file}: {}",
                    outcome.stderr,
                    bytes.escape_ascii()
                );
                refusals += usize::from(explained);
            }
        }
        samples::save(&folder, file, &sound);
    }
    assert!(refusals > 0, "no damage to {} was noticed", kind.name);
}

#[test]
fn no_parser_crashes() {
    std::thread::scope(|scope| {
        for kind in KINDS {
            scope.spawn(|| survives(kind));
        }
    });
}

#[test]
fn an_archive_whose_spans_are_empty_is_formatted() {
    let sandbox = Sandbox::new();
    sandbox.write("a", ">a\nHEAGAWGHEEMKLVWWCHY\n");
    let empty_mask = r#""masks":[{"frame":"Protein","start":0,"end":0}]"#;
    let archive = sandbox
        .output("blastp -query a -subject a -outfmt archive")
        .replace("85171D7855<:;CDD38F", "")
        .replace(r#""end":19"#, r#""end":0"#)
        .replace(r#"{"column":"Pair","length":19}"#, "")
        .replace(r#""masks":[]"#, empty_mask);
    samples::save(&sandbox.path(""), "archive", archive.as_bytes());
    for (flags, words) in [("-sorthits 1", "Length=0"), ("-outfmt 15", "query_masking")] {
        let report = sandbox.output(&format!("blast_formatter -archive archive {flags}"));
        assert!(report.contains(words), "{report}");
    }
}
