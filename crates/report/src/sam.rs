//! Format 17, after version 1.6 of the SAM specification.
//!
//! As in BLAST+, the query is the reference and the subject the read, unless `SR` turns that round.
//! The header lists every reference, and a read's flags depend on all its alignments, so the lines
//! are held until the last query is done.

use crate::alignment::{GAP, Pair};
use crate::name::Name;
use crate::view::{QueryView, put};
use crate::{Origin, Subject, number};
use karlin_align::Column;
use karlin_core::Molecule;
use karlin_core::alphabet::dna;
use karlin_search::Span;
use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::ops::Range;

const REVERSE: u16 = 0x10;
const SECONDARY: u16 = 0x100;
const SUPPLEMENTARY: u16 = 0x800;
/// A read's name may have 254 bytes. This leaves room for a suffix that makes it unique.
const LONGEST_READ_NAME: usize = 240;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sam {
    pub with_letters: bool,
    pub subject_is_reference: bool,
}

/// A read or a reference.
#[derive(Clone)]
struct Sequence {
    /// The query's number or the subject's OID.
    key: usize,
    id: String,
    length: usize,
}

/// One alignment, but for the names and flags that depend on the other lines.
pub struct Line {
    read: Sequence,
    reference: Sequence,
    flags: u16,
    position: usize,
    /// Its place on the read as that is stored.
    on_read: Range<usize>,
    /// The best alignment sorts first.
    rank: (u64, Reverse<i32>),
    /// The fields from the CIGAR on.
    rest: String,
}

impl Sam {
    pub(crate) fn lines(self, view: &QueryView, subjects: &[Subject]) -> Vec<Line> {
        let query = Sequence::new(view.number, &view.name(), view.length());
        let mut lines = Vec::new();
        for subject in subjects {
            let name = view.first_name(subject);
            let target = Sequence::new(subject.oid as usize, &name, subject.length);
            let pairs = subject.alignments.iter().map(|one| view.pair(one));
            lines.extend(pairs.map(|pair| self.line(&pair, query.clone(), target.clone())));
        }
        lines
    }

    /// SAM shows every alignment in the direction of the reference.
    fn line(self, pair: &Pair, query: Sequence, subject: Sequence) -> Line {
        let (alignment, hsp) = (pair.alignment, &pair.alignment.hsp);
        let on_query = alignment.on_query(query.length);
        let on_subject = alignment.on_subject(subject.length);
        let (read, reference, on_read, on_reference) = match self.subject_is_reference {
            true => (query, subject, on_query, on_subject),
            false => (subject, query, on_subject, on_query),
        };
        let mut rest = String::new();
        let (span, letters) = if self.subject_is_reference {
            (
                hsp.query,
                Molecule::Dna.decode(&pair.query_codes).into_bytes(),
            )
        } else {
            let (_, mut row) = pair.rows(read.length);
            row.letters.retain(|&letter| letter != GAP);
            (row.span, row.letters)
        };
        self.write_cigar(pair, span, read.length, &mut rest);
        rest += "\t*\t0\t0\t";
        let base = |letter: u8| {
            if letter.is_ascii_alphabetic() {
                char::from(letter)
            } else {
                'N'
            }
        };
        match self.with_letters {
            true => rest.extend(letters.into_iter().map(base)),
            false => rest.push('*'),
        }
        rest += "\t*";
        write_tags(pair, &mut rest);
        Line {
            read,
            reference,
            flags: if pair.is_flipped() { REVERSE } else { 0 },
            position: on_reference.start + 1,
            on_read,
            rank: (alignment.evalue().to_bits(), Reverse(hsp.score)),
            rest,
        }
    }

    fn write_cigar(self, pair: &Pair, on_read: Span, read_length: usize, out: &mut String) {
        let operation = |column| match column {
            Column::Pair => 'M',
            _ if (column == Column::QueryOnly) == self.subject_is_reference => 'I',
            _ => 'D',
        };
        let runs = pair.alignment.hsp.path.runs().iter();
        let mut cigar: Vec<_> = runs
            .map(|run| (run.length as usize, operation(run.column)))
            .collect();
        if pair.is_flipped() && !self.subject_is_reference {
            cigar.reverse();
        }
        cigar.insert(0, (on_read.start, 'H'));
        cigar.push((read_length - on_read.end, 'H'));
        for (length, operation) in cigar.into_iter().filter(|&(length, _)| length > 0) {
            put!(out, "{length}{operation}");
        }
    }

    /// The header, and all the lines.
    pub(crate) fn document(self, origin: &Origin, mut lines: Vec<Line>) -> String {
        flag_further_alignments(&mut lines);
        let (mut reads, mut references) = (UniqueNames::default(), UniqueNames::default());
        let mut text = String::from(match self.subject_is_reference {
            true => "@HD\tVN:1.6\tSO:unsorted\tGO:query\n",
            false => "@HD\tVN:1.6\tSO:coordinate\n",
        });
        let out = &mut text;
        if !self.subject_is_reference {
            lines.sort_by_key(|line| (line.reference.key, line.position, line.rank));
        }
        for Line {
            read, reference, ..
        } in &lines
        {
            reads.add(read.key, || read.read_name());
            if let Some(name) = references.add(reference.key, || reference.reference_name()) {
                put!(out, "@SQ\tSN:{name}\tLN:{}\n", reference.length);
            }
        }
        let command = origin.command_line.replace(char::is_control, " ");
        put!(
            out,
            "@PG\tID:0\tVN:{}\tCL:{command}\tPN:blastn\n",
            crate::BLAST_VERSION
        );
        for line in lines {
            let read = &reads.by_key[&line.read.key];
            let reference = &references.by_key[&line.reference.key];
            let Line {
                flags,
                position,
                rest,
                ..
            } = line;
            put!(
                out,
                "{read}\t{flags}\t{reference}\t{position}\t255\t{rest}\n"
            );
        }
        text
    }
}

fn write_tags(pair: &Pair, out: &mut String) {
    let hsp = &pair.alignment.hsp;
    let [evalue, bits] = [pair.alignment.evalue(), hsp.bits].map(|v| number::general(v, 6));
    let (identities, paired) = (pair.identities(), pair.length() - pair.gaps().1);
    let identity = match identities == paired {
        true => 100.0,
        false => (100.0 * identities as f64 / paired as f64).min(99.99),
    };
    // As samtools counts them, N matches nothing, not even N.
    let matches = pair.count(|a, b| a == b && a != dna::UNKNOWN && a != dna::GAP);
    let (score, edits) = (hsp.score, pair.length() - matches);
    put!(
        out,
        "\tAS:i:{score}\tEV:f:{evalue}\tNM:i:{edits}\tPI:f:{identity:.2}\tBS:f:{bits}"
    );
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
                let shared = own
                    .end
                    .min(other.end)
                    .saturating_sub(own.start.max(other.start));
                2 * shared >= own.len().min(other.len())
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

impl Sequence {
    /// Other tools look a reference up in the FASTA file, by the first word of its title.
    fn new(key: usize, name: &Name, length: usize) -> Self {
        let id = name
            .word()
            .unwrap_or_else(|| name.best().accession_version());
        let id = id.replace(|letter: char| !letter.is_ascii_graphic(), "_");
        Self { key, id, length }
    }

    fn read_name(&self) -> String {
        match &self.id[..self.id.len().min(LONGEST_READ_NAME)] {
            "*" => "_".into(),
            id => id.replace('@', "_"),
        }
    }

    fn reference_name(&self) -> String {
        match self.id.strip_prefix(['*', '=']) {
            Some(rest) => format!("_{rest}"),
            None => self.id.clone(),
        }
    }
}

/// SAM knows a sequence by its name alone, so the second with an id `x` becomes `x#2`.
#[derive(Default)]
struct UniqueNames {
    by_key: HashMap<usize, String>,
    taken: HashSet<String>,
    repeats: HashMap<String, usize>,
}

impl UniqueNames {
    /// Returns the name of a sequence that had none yet.
    fn add(&mut self, key: usize, id: impl FnOnce() -> String) -> Option<&str> {
        if self.by_key.contains_key(&key) {
            return None;
        }
        let id = id();
        let mut name = id.clone();
        while !self.taken.insert(name.clone()) {
            let count = self.repeats.entry(id.clone()).or_insert(1);
            *count += 1;
            name = format!("{id}#{count}");
        }
        Some(self.by_key.entry(key).or_insert(name))
    }
}
