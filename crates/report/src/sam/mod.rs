//! Format 17, after version 1.6 of the SAM specification.
//!
//! As in BLAST+, the query is the reference and the subject the read, unless `SR` turns that round.
//! The header lists every reference, and a read's flags depend on all its alignments, so the lines
//! are held until the last query is done.

pub mod line;
mod names;

use crate::content::{Context, Query};
use crate::print::{UniqueNames, put};
use crate::writer::Writer;
use karlin_core::{Error, Result};
use karlin_search::Program;
use line::{Line, Sam};
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Mutex;

const SECONDARY: u16 = 0x100;
const SUPPLEMENTARY: u16 = 0x800;

pub struct SamWriter {
    sam: Sam,
    /// The lines of each query, by its number.
    held: Mutex<BTreeMap<usize, Vec<Line>>>,
}

impl SamWriter {
    pub fn new(sam: Sam) -> Self {
        let held = Mutex::default();
        Self { sam, held }
    }
}

impl Writer for SamWriter {
    fn check(&self, program: Program) -> Result<()> {
        match program {
            Program::Blastn => Ok(()),
            _ => Err(Error::input("-outfmt 17 (SAM) is for blastn only")),
        }
    }

    fn write(&self, mut query: Query, _: &mut String) -> Result<()> {
        let (view, subjects) = &query.arranged();
        let lines = self.sam.lines(view, subjects);
        self.held.lock().unwrap().insert(view.number, lines);
        Ok(())
    }

    fn closing(&self, context: &Context, _: usize, _: &[String]) -> String {
        let held = std::mem::take(&mut *self.held.lock().unwrap());
        let mut lines: Vec<_> = held.into_values().flatten().collect();
        flag_further_alignments(&mut lines);
        let (mut reads, mut references) = (UniqueNames::default(), UniqueNames::default());
        let mut text = String::from(match self.sam.subject_is_reference {
            true => "@HD\tVN:1.6\tSO:unsorted\tGO:query\n",
            false => "@HD\tVN:1.6\tSO:coordinate\n",
        });
        let out = &mut text;
        if !self.sam.subject_is_reference {
            lines.sort_by_key(|line| (line.reference.key, line.position, line.rank));
        }
        for (read, reference) in lines.iter().map(|line| (&line.read, &line.reference)) {
            reads.add(read.key, || read.read_name());
            if let Some(name) = references.add(reference.key, || reference.reference_name()) {
                put!(out, "@SQ\tSN:{name}\tLN:{}\n", reference.length);
            }
        }
        let command = context.origin.command_line.replace(char::is_control, " ");
        let version = crate::BLAST_VERSION;
        put!(out, "@PG\tID:0\tVN:{version}\tCL:{command}\tPN:blastn\n");
        for line in lines {
            put!(out, "{}\t{}\t", reads.by_key[&line.read.key], line.flags);
            let reference = &references.by_key[&line.reference.key];
            put!(out, "{reference}\t{}\t255\t{}\n", line.position, line.rest);
        }
        text
    }
}

/// A read has one primary line, its best. Another is supplementary if it places a further part of
/// the read, and secondary if it is one more place for a part that has a better one.
fn flag_further_alignments(lines: &mut [Line]) {
    let mut ranked: Vec<_> = lines.iter_mut().collect();
    ranked.sort_by_key(|line| (line.read.key, line.rank));
    for lines in ranked.chunk_by_mut(|a, b| a.read.key == b.read.key) {
        let mut placed = vec![lines[0].on_read.clone()];
        for line in &mut lines[1..] {
            let own = &line.on_read;
            let shares_half = |other: &Range<usize>| {
                let shared = own.start.max(other.start)..own.end.min(other.end);
                2 * shared.len() >= own.len().min(other.len())
            };
            if placed.iter().any(shares_half) {
                line.flags |= SECONDARY;
            } else {
                line.flags |= SUPPLEMENTARY;
                placed.push(own.clone());
            }
        }
    }
}
