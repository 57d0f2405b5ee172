//! The formats that give the subjects' letters in FASTA, for aligners and tree programs.

mod fasta;
mod msa;

use crate::content::{QueryView, Subject};
pub use fasta::Fasta;
pub use msa::Msa;

/// As `blastdbcmd` has it.
pub const LINE_LENGTH: usize = 80;

/// What ends the title of a part of a subject: its query, and its file among several.
pub fn source_tags(view: &QueryView, subject: &Subject) -> String {
    let mut tags = format!("[query={}]", view.name().plain_id());
    let file = view.context.origin.file_among_several(subject.oid);
    tags.extend(file.map(|file| format!(" [file={file}]")));
    tags
}

pub fn write_record(title: &str, letters: &[u8], line_length: usize, out: &mut String) {
    out.reserve(title.len() + letters.len() + letters.len() / line_length + 3);
    out.extend([">", title, "\n"]);
    for line in letters.chunks(line_length) {
        out.extend([
            str::from_utf8(line).expect("sequence letters are ASCII"),
            "\n",
        ]);
    }
}
