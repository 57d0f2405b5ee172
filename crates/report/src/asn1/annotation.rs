//! Formats 8, 9 and 12: a `Seq-annot` for each query that has hits, in text, binary or JSON.

use super::align::{id_of, write_subject};
use crate::content::{Needs, Origin, Query};
use crate::writer::Writer;
use karlin_core::Result;
use karlin_db::{Asn1, Asn1Writer};
use karlin_search::Program;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SeqAlign(pub Asn1);

impl Writer for SeqAlign {
    fn needs(&self) -> Needs {
        Needs {
            xml_positives: true,
            ..Needs::default()
        }
    }

    fn bytes(&self, mut query: Query) -> Result<Vec<u8>> {
        let (view, subjects) = &query.arranged();
        if subjects.is_empty() {
            return Ok(Vec::new());
        }
        let id = id_of(&view.name());
        Ok(Asn1Writer::write(self.0, "Seq-annot", |out| {
            out.sequence(|out| {
                (out.field(3, "desc")).set(|out| describe(&view.context.origin, out));
                out.field(4, "data").choice(1, "align").set(|out| {
                    for subject in *subjects {
                        let other = id_of(&view.first_name(subject));
                        write_subject(view, subject, [&id, &other], out);
                    }
                });
            });
        }))
    }
}

/// The notes by which NCBI's viewers know the result of a search.
fn describe(origin: &Origin, out: &mut Asn1Writer) {
    const HISTORY: &str = "Hist Seqalign";
    let program = origin.options.program();
    let number = match program {
        _ if origin.domains.is_some() => 14,
        _ if origin.in_rounds => 10,
        Program::Blastn => 1,
        Program::Blastp => 2,
        Program::Blastx => 3,
        Program::Tblastn => 4,
        Program::Tblastx => 5,
        Program::Rpsblast => 6,
        Program::Rpstblastn => 7,
    };
    let title = match origin.is_file() {
        true => "n/a".into(),
        false => Vec::from_iter(origin.parts.iter().map(|part| &*part.title)).join("; "),
    };
    let is_dna = program.subject_molecule() == karlin_core::Molecule::Dna && !origin.is_file();
    write_note(HISTORY, HISTORY, out, |out| {
        out.choice(3, "bool").boolean(true)
    });
    write_note("Blast Type", origin.program_name(), out, |out| {
        out.choice(1, "int").integer(number)
    });
    write_note("Blast Database Title", &title, out, |out| {
        out.choice(3, "bool").boolean(is_dna)
    });
}

fn write_note(kind: &str, label: &str, out: &mut Asn1Writer, data: impl FnOnce(&mut Asn1Writer)) {
    out.choice(4, "user").sequence(|out| {
        out.field(1, "type").choice(1, "str").string(kind);
        out.field(2, "data").list(|out| {
            out.sequence(|out| {
                out.field(0, "label").choice(1, "str").visible(label);
                data(out.field(2, "data"));
            });
        });
    });
}
