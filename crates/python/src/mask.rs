//! The maskers.

use crate::given::Given;
use crate::job::Job;
use crate::tools::{Keywords, refusal};
use karlin::mask::{Dust, Format, Masker, Request, Seg, Sequences};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use std::path::PathBuf;

/// Without `out`, yields the title of each sequence, its letters and its masks, which count from 1.
#[pyfunction]
pub fn mask(input: Given, is_dna: bool, out: Option<PathBuf>, keywords: Keywords) -> PyResult<Job> {
    let masker = masker(is_dna, &keywords)?;
    let is_database = keywords.choice("infmt", &[("fasta", false), ("blastdb", true)])?;
    let sequences = Sequences {
        input: input.into(),
        is_database: is_database.unwrap_or(false),
        parse_seqids: keywords.switch("parse_seqids")?,
        force_molecule: keywords.switch("force_molecule")?,
        ids: None,
    };
    let request = Request { masker, sequences };
    let hard = is_dna && keywords.switch("hard_masking")?;
    let format = match (keywords.choice("outfmt", &Format::ALL)?, &out) {
        (Some(_), None) => return Err(refusal("-outfmt needs -out".into())),
        (Some(Format::Fasta { .. }), _) | (_, None) => Format::Fasta { hard },
        _ if hard => return Err(refusal("-hard_masking needs -outfmt fasta".into())),
        (format, _) => format.unwrap_or(Format::Interval),
    };
    keywords.start(None, &[], move |watch, send| {
        let done = match out {
            Some(out) => request.write(format, &out, watch),
            None => request.run(watch, |one| {
                let letters = request.masker.letters(one.residues, &one.masks, hard);
                let letters = String::from_utf8(letters).expect("sequence letters are ASCII");
                let masks = Vec::from_iter(one.masks.iter().map(|it| (it.start + 1, it.end)));
                send(Box::new(|py| (one.header, letters, masks).into_py_any(py)))
            }),
        };
        done.map(|()| None)
    })
}

fn masker(is_dna: bool, keywords: &Keywords) -> PyResult<Masker> {
    let (dust, seg) = (Dust::default(), Seg::default());
    Ok(match is_dna {
        true => Masker::Dust(Dust {
            level: keywords.take("level")?.unwrap_or(dust.level),
            window: keywords.take("window")?.unwrap_or(dust.window),
            linker: keywords.take("linker")?.unwrap_or(dust.linker),
        }),
        false => Masker::Seg(Seg {
            window: keywords.take("window")?.unwrap_or(seg.window),
            trigger: keywords.take("locut")?.unwrap_or(seg.trigger),
            extension: keywords.take("hicut")?.unwrap_or(seg.extension),
        }),
    })
}
