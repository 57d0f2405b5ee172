//! What a person sees, on a pseudo-terminal.

use crate::sandbox::Sandbox;
use std::fs::File;
use std::io::{BufRead, BufReader, Read, Write};
use std::os::fd::FromRawFd;
use std::process::{Child, Command, Stdio};
use std::ptr::null_mut;

/// Starts the command with both outputs on a terminal, and returns the side that sees them.
#[allow(unsafe_code)]
fn start(mut command: Command, width: u16) -> (Child, File) {
    let (mut ours, mut theirs) = (0, 0);
    let mut size = libc::winsize {
        ws_row: 24,
        ws_col: width,
        ws_xpixel: 0,
        ws_ypixel: 0,
    };
    // SAFETY: the pointers are valid or null, and on success both descriptors are ours alone.
    let pair = unsafe {
        let status = libc::openpty(
            &mut ours,
            &mut theirs,
            null_mut(),
            null_mut(),
            &raw mut size,
        );
        assert_eq!(status, 0);
        [ours, theirs].map(|descriptor| File::from_raw_fd(descriptor))
    };
    // Unlike the originals, copies are closed in the children of other tests.
    let [ours, theirs] = pair.map(|file| file.try_clone().unwrap());
    command.env_remove("COLUMNS").env("TERM", "xterm");
    command.stdout(theirs.try_clone().unwrap()).stderr(theirs);
    (command.spawn().unwrap(), ours)
}

fn rest(mut child: Child, mut screen: impl Read) -> String {
    let mut bytes = Vec::new();
    // Linux ends a terminal's output with an error.
    let _ = screen.read_to_end(&mut bytes);
    assert!(child.wait().unwrap().success());
    String::from_utf8(bytes).unwrap().replace("\r\n", "\n")
}

/// The table, without the note above it.
pub fn table(sandbox: &Sandbox, arguments: &str, no_color: &str, width: u16) -> String {
    let mut command = sandbox.command(&format!("search {arguments}"));
    command.env("NO_COLOR", no_color);
    let (child, screen) = start(command, width);
    let text = rest(child, screen);
    // A slow machine shows a bar, which is wiped out with its line.
    let lines = text
        .lines()
        .map(|line| line.rsplit("\r\x1b[2K").next().unwrap());
    lines.skip(1).map(|line| format!("{line}\n")).collect()
}

#[test]
fn the_table_fits_and_colour_adds_nothing_else() {
    let sandbox = Sandbox::new();
    let files = "examples/protein_queries.fa examples/protein_queries.fa -evalue 1e-9";
    for width in [20, 50, 80, 200] {
        let plain = table(&sandbox, files, "1", width);
        assert!(
            plain
                .lines()
                .all(|line| line.chars().count() <= width.into()),
            "{plain}"
        );
        let full = if width < 50 { 1 } else { 3 };
        assert_eq!(plain.matches("100%").count(), 3 * full, "{plain}");
        let coloured = table(&sandbox, files, "", width);
        let mut pieces = coloured.split('\x1b');
        let first = pieces.next().unwrap().to_owned();
        let bare = pieces.fold(first, |text, piece| text + piece.split_once('m').unwrap().1);
        assert_ne!(coloured, plain);
        assert_eq!(bare, plain);
    }
}

#[test]
fn a_long_list_is_cut_unless_a_flag_asks_for_it() {
    let sandbox = Sandbox::new();
    let record = |number| format!(">s{number}\nMKTAYIAKQRQISFVKSHFSRQLEERLGLIEVQ\n");
    sandbox.write("one.fa", record(0));
    sandbox.write("many.fa", (1..=30).map(record).collect::<String>());
    let cut = table(&sandbox, "one.fa many.fa", "1", 80);
    assert_eq!(cut.lines().count(), 23);
    assert!(cut.ends_with("20 of 30 alignments; a pipe or -out gets all\n"));
    let whole = table(&sandbox, "one.fa many.fa -max_target_seqs 30", "1", 80);
    assert_eq!(whole.lines().count(), 32);
}

#[test]
fn titles_cannot_steer_the_terminal() {
    let sandbox = Sandbox::new();
    let title = "a\u{9b}2J b\u{202e}c\x7f\x1b]0;title\x07";
    sandbox.write(
        "odd.fa",
        format!(">{title}\nMKTAYIAKQRQISFVKSHFSRQLEERLGLIEVQ\n"),
    );
    sandbox.output("makeblastdb -in odd.fa -dbtype prot -out db");
    for target in ["odd.fa", "db"] {
        let shown = table(&sandbox, &format!("odd.fa {target}"), "1", 120);
        assert_eq!(shown.matches("a 2J").count(), 2, "{shown}");
        let is_odd = |letter: char| letter != '\n' && letter.is_control() || letter == '\u{202e}';
        assert!(!shown.contains(is_odd), "{shown:?}");
    }
}

#[test]
fn work_that_lasts_shows_a_bar_and_wipes_it_out() {
    let sandbox = Sandbox::new();
    let mut command = sandbox.command("makeblastdb -dbtype nucl -out db -logfile log");
    command.stdin(Stdio::piped());
    let (mut child, screen) = start(command, 80);
    // The input stays open until the bar is seen.
    let mut input = child.stdin.take().unwrap();
    writeln!(input, ">a\n{}", "ACGT".repeat(50_000)).unwrap();
    let mut screen = BufReader::new(screen);
    let mut seen = Vec::new();
    screen.read_until(b's', &mut seen).unwrap();
    assert!(seen.starts_with(b"reading  "), "{}", seen.escape_ascii());
    drop(input);
    let last = rest(child, screen);
    assert!(
        last.ends_with("\r\x1b[2K") && !last.contains('\n'),
        "{last:?}"
    );
}

#[test]
fn a_primer_without_hits_is_told_what_to_use() {
    let sandbox = Sandbox::new();
    sandbox.write("primer.fa", ">27F\nAGAGTTTGATCMTGGCTCAG\n");
    let search = "blastn -query primer.fa -subject examples/dna_subjects.fa -outfmt 6";
    let (child, screen) = start(sandbox.command(search), 200);
    let note = rest(child, screen);
    assert!(
        note.contains("-task blastn-short") && note.contains("karlin sites"),
        "{note}"
    );
    assert_eq!(sandbox.output(search), "");
}
