//! Formats 1 to 4: all the subjects under one copy of the query.

use super::lines::{Cursor, Gutter};
use super::pattern::Stars;
use crate::content::{GAP, Name, QueryView, ReportedHsp, Row, Subject, letter, lower_case};
use crate::print::put;
use karlin_core::Frame;
use karlin_search::Span;
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

/// A subject's row, laid under the query.
struct Track {
    id: String,
    /// It has one letter or gap for each letter of the query that it spans.
    row: Row,
    /// The position on the query at which the row starts.
    start: usize,
    /// Letters that the query lacks, by the query position that they precede.
    insertions: Vec<(usize, Vec<u8>)>,
}

pub fn write(
    view: &QueryView,
    subjects: &[Subject],
    (flat, dots): (bool, bool),
    occurrence: Option<&Range<usize>>,
    out: &mut String,
) {
    let mut frames: BTreeMap<(bool, i8), (Frame, Vec<Track>)> = BTreeMap::new();
    for subject in subjects {
        // BLAST+ orders a subject's rows by their longest stretch without gaps.
        let mut alignments: Vec<_> = subject.hsps.iter().collect();
        alignments.sort_by_key(|a| Reverse(a.hsp.path.pieces().map(|piece| piece.2).max()));
        for alignment in alignments {
            let frame = view.aligned(subject.length, alignment).spans().0.frame;
            let entry = frames.entry((frame.is_reverse(), frame.number().abs()));
            let (_, tracks) = entry.or_insert((frame, Vec::new()));
            tracks.push(Track::new(view, subject, alignment));
        }
    }
    let has_headings = frames.len() > 1;
    out.extend((!frames.is_empty()).then_some('\n'));
    for (frame, mut tracks) in frames.into_values() {
        if has_headings {
            put!(
                out,
                "For reading frame {:+} of query sequence:\n\n",
                frame.number()
            );
        }
        let starts = tracks.iter().map(|track| track.start);
        let start = starts.fold(usize::MAX, usize::min);
        let end = tracks.iter().map(Track::end).fold(0, usize::max);
        let span = Span { frame, start, end };
        let molecule = view.options().program().aligned_molecule();
        let codes = view.codes(span, &[]);
        let mut query = Row {
            letters: codes.iter().map(|&code| letter(molecule, code)).collect(),
            span,
            sequence_length: view.length(),
        };
        if dots {
            tracks.iter_mut().for_each(|track| track.dot(&query));
        }
        query.mask(view.masks_in(&query), lower_case);
        let query = Track {
            id: label(view, &view.name()),
            row: query,
            start,
            insertions: Vec::new(),
        };
        tracks.insert(0, query);
        if flat {
            flatten(&mut tracks);
        }
        write_tracks(&tracks, view.context.layout.line_length, occurrence, out);
    }
}

fn label(view: &QueryView, name: &Name) -> String {
    match name.gi() {
        Some(gi) if view.context.layout.show_gis => gi.to_string(),
        _ => name.label(true),
    }
}

impl Track {
    fn new(view: &QueryView, subject: &Subject, alignment: &ReportedHsp) -> Self {
        let (query, mut row) = view.aligned(subject.length, alignment).rows();
        row.mask_stored(&alignment.subject_masks);
        let mut insertions: Vec<(usize, Vec<u8>)> = Vec::new();
        let mut facing = Vec::with_capacity(query.span.length());
        for (&above, &letter) in query.letters.iter().zip(&row.letters) {
            let position = query.span.start + facing.len();
            match insertions.last_mut() {
                _ if above != GAP => facing.push(letter),
                Some((at, letters)) if *at == position => letters.push(letter),
                _ => insertions.push((position, vec![letter])),
            }
        }
        row.letters = facing;
        Self {
            id: label(view, &view.first_name(subject)),
            row,
            start: query.span.start,
            insertions,
        }
    }

    fn end(&self) -> usize {
        self.start + self.row.letters.len()
    }

    fn dot(&mut self, query: &Row) {
        let above = &query.letters[self.start - query.span.start..];
        for (letter, above) in self.row.letters.iter_mut().zip(above) {
            if letter.is_ascii_alphabetic() && letter.eq_ignore_ascii_case(above) {
                *letter = b'.';
            }
        }
    }
}

/// Gives insertions columns of their own, which are gaps in the other rows. Starts then count
/// columns.
fn flatten(tracks: &mut [Track]) {
    let mut widths: BTreeMap<usize, usize> = BTreeMap::new();
    for (position, letters) in tracks.iter().flat_map(|track| &track.insertions) {
        let width = widths.entry(*position).or_default();
        *width = letters.len().max(*width);
    }
    let mut added = 0;
    let running_sum = |(&position, &width): (&usize, &usize)| {
        added += width;
        (position, added)
    };
    let added_up_to: BTreeMap<_, _> = widths.iter().map(running_sum).collect();
    for track in tracks {
        let mut insertions = std::mem::take(&mut track.insertions).into_iter().peekable();
        let mut letters = Vec::new();
        for (position, &letter) in (track.start..).zip(&track.row.letters) {
            if let Some(width) = widths.get(&position).filter(|_| position > track.start) {
                let end = letters.len() + width;
                let own = insertions.next_if(|insertion| insertion.0 == position);
                letters.extend(own.map(|insertion| insertion.1).unwrap_or_default());
                letters.resize(end, GAP);
            }
            letters.push(letter);
        }
        track.row.letters = letters;
        let before = added_up_to.range(..=track.start).next_back();
        track.start += before.map_or(0, |(_, &added)| added);
    }
}

fn write_tracks(
    tracks: &[Track],
    width: usize,
    occurrence: Option<&Range<usize>>,
    out: &mut String,
) {
    let mut gutter = Gutter::new(tracks.iter().map(|track| (&*track.id, &track.row)));
    let stars = Stars::new(occurrence, &tracks[0].row, &mut gutter);
    let mut cursors: Vec<_> = tracks.iter().map(|track| Cursor::new(&track.row)).collect();

    // Only the tracks that a line crosses are visited, since a chromosome has many of both.
    let mut waiting: Vec<_> = (0..tracks.len()).collect();
    waiting.sort_by_key(|&index| Reverse(tracks[index].start));
    let mut crossing = Vec::new();
    for start in (tracks[0].start..tracks[0].end()).step_by(width) {
        let end = tracks[0].end().min(start.saturating_add(width));
        while let Some(index) = waiting.pop_if(|index| tracks[*index].start < end) {
            crossing.push(index);
        }
        crossing.retain(|&index| tracks[index].end() > start);
        crossing.sort_unstable();
        stars.write(start - tracks[0].start..end - tracks[0].start, &gutter, out);
        for &index in &crossing {
            let track = &tracks[index];
            let shown = start.max(track.start)..end.min(track.end());
            let mut line = vec![b' '; end - start];
            line[shown.start - start..shown.end - start].copy_from_slice(
                &track.row.letters[shown.start - track.start..shown.end - track.start],
            );
            let first = track
                .insertions
                .partition_point(|insertion| insertion.0 < start);
            let insertions = track.insertions[first..].iter().take_while(|i| i.0 < end);
            let insertions: Vec<_> = insertions
                .map(|(at, letters)| (at - start, &letters[..]))
                .collect();
            let mut unseen = 0;
            for &(column, letters) in &insertions {
                match column {
                    0 => cursors[index].skip(letters.len()),
                    _ => unseen += letters.len(),
                }
            }
            gutter.write(&track.id, &mut cursors[index], &line, unseen, out);
            write_insertions(&gutter, insertions, line.len(), out);
        }
        out.push('\n');
    }
}

/// Hangs insertions under their columns. One that would touch the one before goes a tier down.
fn write_insertions(
    gutter: &Gutter,
    mut insertions: Vec<(usize, &[u8])>,
    width: usize,
    out: &mut String,
) {
    let marks = |insertions: &[(usize, &[u8])], mark| {
        let mut line = vec![b' '; width];
        insertions
            .iter()
            .for_each(|&(column, _)| line[column] = mark);
        line
    };
    if !insertions.is_empty() {
        gutter.write_plain(&marks(&insertions, b'\\'), out);
    }
    while !insertions.is_empty() {
        gutter.write_plain(&marks(&insertions, b'|'), out);
        let mut tier = Vec::new();
        insertions.retain(|&(column, letters)| {
            let fits = tier.is_empty() || column > tier.len();
            if fits {
                // It ends under its mark if there is room, and else runs on to the right.
                let earliest = tier.len() + usize::from(!tier.is_empty());
                tier.resize(
                    (column + 1).saturating_sub(letters.len()).max(earliest),
                    b' ',
                );
                tier.extend(letters);
            } else if column == tier.len() {
                tier.push(b'|');
            }
            !fits
        });
        gutter.write_plain(&tier, out);
    }
}
