//! The maskers.

use crate::given::Given;
use crate::job::{Job, exception};
use crate::tools::{Keywords, refusal};
use karlin::mask::window::{Counting, CountsFormat, Scoring, Thresholds};
use karlin::mask::{
    CountRequest, CountsFile, Dust, Format, Limits, Masker, Repeats, Request, Seg, Sequences,
};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use std::num::NonZeroU32;
use std::path::PathBuf;

/// Without `out`, yields the title of each sequence, its letters and its masks, which count from 1.
#[pyfunction]
pub fn mask(
    input: Given,
    program: &str,
    out: Option<PathBuf>,
    keywords: Keywords,
) -> PyResult<Job> {
    let request = Request {
        masker: masker(program, &keywords)?,
        sequences: sequences(input, &keywords)?,
    };
    let hard = program != "segmasker" && keywords.switch("hard_masking")?;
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

/// Writes the counts that WindowMasker masks by.
#[pyfunction]
pub fn mk_counts(input: Given, out: PathBuf, keywords: Keywords) -> PyResult<Job> {
    let bytes =
        |name| -> PyResult<_> { Ok(positive(&keywords, name)?.map(|it| u64::from(it) << 20)) };
    let usual = limits(&keywords)?.counting().map_err(exception)?;
    let counting = Counting {
        unit: keywords.take("unit")?,
        genome_size: keywords.take("genome_size")?.filter(|&size| size > 0),
        memory: bytes("mem")?.unwrap_or(usual.memory),
        ..usual
    };
    if counting.unit.and(counting.genome_size).is_some() {
        return Err(refusal("-unit cannot be used with -genome_size".into()));
    }
    let request = CountRequest {
        sequences: sequences(input, &keywords)?,
        list: None,
        counting,
        checks_duplicates: keywords.switch("checkdup")?,
    };
    let format = keywords.choice("sformat", &CountsFormat::ALL)?;
    let (table, note) = (bytes("smem")?, keywords.take("meta")?);
    let file = CountsFile::new(out, format.unwrap_or_default(), table, note).map_err(exception)?;
    keywords.start(None, &[], move |watch, _| {
        request.write(&file, watch).map(|()| None)
    })
}

fn sequences(input: Given, keywords: &Keywords) -> PyResult<Sequences> {
    let is_database = keywords.choice("infmt", &[("fasta", false), ("blastdb", true)])?;
    Ok(Sequences {
        input: input.into(),
        is_database: is_database.unwrap_or(false),
        parse_seqids: keywords.switch("parse_seqids")?,
        force_molecule: keywords.switch("force_molecule")?,
        ids: None,
    })
}

fn masker(program: &str, keywords: &Keywords) -> PyResult<Masker> {
    let (dust, seg) = (Dust::default(), Seg::default());
    Ok(match program {
        "dustmasker" => Masker::Dust(Dust {
            level: keywords.take("level")?.unwrap_or(dust.level),
            window: keywords.take("window")?.unwrap_or(dust.window),
            linker: keywords.take("linker")?.unwrap_or(dust.linker),
        }),
        "segmasker" => Masker::Seg(Seg {
            window: keywords.take("window")?.unwrap_or(seg.window),
            trigger: keywords.take("locut")?.unwrap_or(seg.trigger),
            extension: keywords.take("hicut")?.unwrap_or(seg.extension),
        }),
        _ => Masker::Window(repeats(keywords)?),
    })
}

fn repeats(keywords: &Keywords) -> PyResult<Repeats> {
    let counts = keywords.take("ustat")?;
    let dust = Repeats::dust_of(keywords.switch("dust")?, keywords.take("dust_level")?);
    Ok(Repeats {
        counts: counts.ok_or_else(|| refusal("give ustat, the file of counts".into()))?,
        scoring: Scoring {
            window: keywords.take("window")?,
            thresholds: limits(keywords)?.for_masking().map_err(exception)?,
            rare_score: positive(keywords, "set_t_low")?,
            frequent_score: positive(keywords, "set_t_high")?,
        },
        dust: dust.map_err(exception)?,
    })
}

fn limits(keywords: &Keywords) -> PyResult<Limits> {
    let percentile = |name| keywords.read(name, Limits::percentile);
    Ok(Limits {
        counts: Thresholds {
            low: positive(keywords, "t_low")?,
            extend: keywords.take("t_extend")?,
            mask: positive(keywords, "t_thres")?,
            high: positive(keywords, "t_high")?,
        },
        percentiles: Thresholds {
            low: percentile("t_low_pct")?,
            extend: percentile("t_extend_pct")?,
            mask: percentile("t_thres_pct")?,
            high: percentile("t_high_pct")?,
        },
    })
}

fn positive(keywords: &Keywords, name: &str) -> PyResult<Option<u32>> {
    Ok(keywords.take(name)?.map(NonZeroU32::get))
}
