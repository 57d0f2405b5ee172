//! Writes a report query by query, in whichever format.

use crate::findings::Gatherer;
use crate::tree::{Dialect, xml, xml2};
use crate::view::{Context, Positives, QueryView};
use crate::{Findings, Format, Layout, Origin, archive, name, page, sam};
use karlin_core::output::Output;
use karlin_core::translate::GeneticCode;
use karlin_core::{Error, Result};
use karlin_db::{Database, Taxonomy};
use karlin_search::{Program, QueryResult};
use rayon::prelude::*;
use std::io::Write;
use std::path::{Path, PathBuf};

/// Results wait until they hold about this many letters, so that threads can share them.
const BATCH_LETTERS: usize = 4 << 20;
/// What a query or an alignment weighs besides its letters.
const OVERHEAD_LETTERS: usize = 200;

pub struct Report {
    format: Format,
    context: Context,
    output: Output,
    path: PathBuf,
    inputs: Vec<PathBuf>,
    queries: usize,
    /// SAM's header lists the references of all lines, so the lines wait for the end.
    held: Vec<sam::Line>,
}

/// One query's part of a report.
#[derive(Default)]
struct Piece {
    text: String,
    lines: Vec<sam::Line>,
}

/// A report that is written while the search runs.
pub struct LiveReport<'a> {
    report: Report,
    gatherer: Gatherer<'a>,
    batch: Vec<QueryResult>,
    letters: usize,
}

impl Format {
    /// Refuses a format that cannot show this program's results, or go to this path.
    pub fn check(&self, program: Program, path: &Path) -> Result<()> {
        match self {
            Self::Sam(_) if program != Program::Blastn => {
                Err(Error::input("-outfmt 17 (SAM) is for blastn only"))
            }
            _ if self.split_dialect().is_some() && path == Path::new("-") => Err(Error::input(
                "-outfmt 13 and 14 write a file for each query: give -out, or use 15 or 16",
            )),
            _ => Ok(()),
        }
    }

    /// Whether it has columns that only NCBI's `taxdb` files can fill.
    pub fn needs_taxon_names(&self) -> bool {
        matches!(self, Self::Table(table) if table.needs_taxon_names())
    }

    fn split_dialect(&self) -> Option<Dialect> {
        match self {
            Self::Json { split: true } => Some(Dialect::Json),
            Self::Xml2 { split: true } => Some(Dialect::Xml2),
            _ => None,
        }
    }
}

impl Report {
    /// Starts a report at `path`, which may be `-` but none of `inputs`.
    pub fn create(
        format: Format,
        layout: Layout,
        origin: Origin,
        path: &Path,
        inputs: Vec<PathBuf>,
    ) -> Result<Self> {
        format.check(origin.options.program(), path)?;
        let is_structured = matches!(
            format,
            Format::Xml | Format::Json { .. } | Format::Xml2 { .. }
        );
        let context = Context {
            positives: Positives::new(&origin.options, is_structured),
            taxonomy: match format.needs_taxon_names() || is_structured {
                true => Taxonomy::find()?,
                false => Taxonomy::default(),
            },
            query_code: GeneticCode::new(origin.options.query_genetic_code)?,
            origin,
            layout,
        };
        let opening = match &format {
            Format::Text(text) => text.opening(&context.origin),
            Format::Page => page::opening(&context),
            Format::Table(table) => table.opening(),
            Format::Archive => archive::opening(&context.origin),
            Format::Json { split: false } => xml2::envelope(Dialect::Json)[0].clone(),
            Format::Xml2 { split: false } => xml2::envelope(Dialect::Xml2)[0].clone(),
            _ => String::new(),
        };
        let mut report = Self {
            format,
            context,
            output: create_output(path, &inputs)?,
            path: path.into(),
            inputs,
            queries: 0,
            held: Vec::new(),
        };
        write_to(&mut report.output, &opening)?;
        Ok(report)
    }

    pub fn add(&mut self, findings: Findings) -> Result<()> {
        let piece = render(&self.format, &self.context, self.queries + 1, findings)?;
        self.append(piece)
    }

    pub fn finish(mut self) -> Result<()> {
        let origin = &self.context.origin;
        let index = |dialect| {
            let files = (1..=self.queries).map(|number| self.file_name(dialect, number));
            xml2::index(dialect, &files.collect::<Vec<_>>())
        };
        let closing = match &self.format {
            Format::Text(text) => text.closing(origin),
            Format::Screen(_) => String::new(),
            Format::Page => page::closing(),
            Format::Table(table) => table.closing(self.queries),
            Format::Archive => archive::closing(self.queries),
            Format::Xml => {
                let mut text = String::new();
                if self.queries == 0 {
                    xml::opening(origin, None, &mut text);
                }
                text + xml::CLOSING
            }
            Format::Json { split: true } => index(Dialect::Json),
            Format::Xml2 { split: true } => index(Dialect::Xml2),
            Format::Json { split: false } => xml2::envelope(Dialect::Json)[1].clone(),
            Format::Xml2 { split: false } => xml2::envelope(Dialect::Xml2)[1].clone(),
            Format::Sam(sam) => sam.document(origin, std::mem::take(&mut self.held)),
        };
        write_to(&mut self.output, &closing)?;
        self.output.finish()
    }

    fn append(&mut self, piece: Piece) -> Result<()> {
        self.queries += 1;
        if let Some(dialect) = self.format.split_dialect() {
            let path = self
                .path
                .with_file_name(self.file_name(dialect, self.queries));
            let mut file = create_output(&path, &self.inputs)?;
            write_to(&mut file, &piece.text)?;
            return file.finish();
        }
        self.held.extend(piece.lines);
        write_to(&mut self.output, &piece.text)
    }

    /// `hits_2.json` for the second query of `hits.json` or `hits`.
    fn file_name(&self, dialect: Dialect, number: usize) -> String {
        let extension = if dialect == Dialect::Json {
            "json"
        } else {
            "xml"
        };
        let stem = match self.path.extension() {
            Some(own) if own.eq_ignore_ascii_case(extension) => self.path.file_stem(),
            _ => self.path.file_name(),
        };
        format!(
            "{}_{number}.{extension}",
            stem.unwrap_or_default().display()
        )
    }
}

fn render(
    format: &Format,
    context: &Context,
    number: usize,
    mut findings: Findings,
) -> Result<Piece> {
    let mut piece = Piece::default();
    let out = &mut piece.text;
    if *format == Format::Archive {
        if context.origin.shard.is_none() {
            findings.subjects.truncate(context.layout.subjects());
        }
        archive::write(&findings, out);
        return Ok(piece);
    }
    findings.masks.sort_unstable();
    let view = &QueryView {
        context,
        number,
        defline: name::query_defline(&context.origin, &findings.title),
        residues: &findings.residues,
        masks: &findings.masks,
        statistics: findings.statistics,
        round: findings.round.as_ref(),
    };
    context.layout.arrange(view, &mut findings.subjects);
    let subjects = &findings.subjects;
    match *format {
        Format::Table(ref table) => table.write(view, subjects, out)?,
        Format::Screen(screen) => screen.write(view, subjects, out),
        Format::Page => page::write(view, subjects, out),
        Format::Xml => xml::write(view, subjects, out)?,
        Format::Json { split } => xml2::write(Dialect::Json, split, view, subjects, out)?,
        Format::Xml2 { split } => xml2::write(Dialect::Xml2, split, view, subjects, out)?,
        Format::Sam(sam) => piece.lines = sam.lines(view, subjects),
        Format::Text(text) => text.write(view, subjects, out)?,
        Format::Archive => {}
    }
    let is_plain_text = matches!(format, Format::Text(_) | Format::Table(_));
    if is_plain_text && !format.is_overview() && view.round.is_some_and(|round| round.converged) {
        piece.text += "\nSearch has CONVERGED!\n";
    }
    Ok(piece)
}

fn create_output(path: &Path, inputs: &[PathBuf]) -> Result<Output> {
    Output::create(
        path,
        &inputs.iter().map(PathBuf::as_path).collect::<Vec<_>>(),
    )
}

fn write_to(output: &mut Output, text: &str) -> Result<()> {
    let written = output.write_all(text.as_bytes());
    written.map_err(|cause| Error::output(cause.to_string()))
}

impl<'a> LiveReport<'a> {
    /// As [`Report::create`], for results of a search of `database`.
    pub fn create(
        format: Format,
        layout: Layout,
        mut origin: Origin,
        database: &'a Database,
        path: &Path,
        inputs: Vec<PathBuf>,
    ) -> Result<Self> {
        if matches!(
            format,
            Format::Json { .. } | Format::Xml2 { .. } | Format::Archive
        ) {
            origin.list_subjects(database)?;
        }
        Ok(Self {
            gatherer: Gatherer::new(&origin, database)?,
            report: Report::create(format, layout, origin, path, inputs)?,
            batch: Vec::new(),
            letters: 0,
        })
    }

    pub fn add(&mut self, result: QueryResult) -> Result<()> {
        let alignments = result.hits.iter().flat_map(|hit| &hit.hsps);
        let lengths = alignments
            .map(|hsp| hsp.query.length())
            .chain([result.query.residues.len()]);
        self.letters += lengths
            .map(|length| length + OVERHEAD_LETTERS)
            .sum::<usize>();
        self.batch.push(result);
        match self.letters >= BATCH_LETTERS || rayon::current_num_threads() == 1 {
            true => self.write_batch(),
            false => Ok(()),
        }
    }

    /// Writes out all that has been added, for a reader that waits for it.
    pub fn flush(&mut self) -> Result<()> {
        self.write_batch()?;
        let flushed = self.report.output.flush();
        flushed.map_err(|cause| Error::output(cause.to_string()))
    }

    pub fn finish(mut self) -> Result<()> {
        self.write_batch()?;
        self.report.finish()
    }

    fn write_batch(&mut self) -> Result<()> {
        self.letters = 0;
        let Report {
            format,
            context,
            queries,
            ..
        } = &self.report;
        let gatherer = &self.gatherer;
        let results = self.batch.par_drain(..).enumerate();
        let pieces = results.map(|(index, result)| {
            render(
                format,
                context,
                queries + index + 1,
                gatherer.findings(result)?,
            )
        });
        let pieces: Vec<_> = pieces.collect();
        pieces
            .into_iter()
            .try_for_each(|piece| self.report.append(piece?))
    }
}
