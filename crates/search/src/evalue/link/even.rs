//! Linking with the same gaps on both sides. The best chain with short gaps and the best with
//! gaps of any length compete; the more significant is taken out, until nothing is left.

use super::chains::{Chains, Piece};
use super::linker::{Linker, Member, OVERLAP, WINDOW};
use crate::plan::task::Program;
use karlin_stats::Spacing;
use std::cmp::Reverse;

/// The scores that an alignment must exceed to join a chain, and pays for joining.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tolls {
    /// None where the sequences are too short for the two kinds of chain to differ.
    pub short_gaps: Option<i32>,
    pub any_gaps: i32,
}

pub fn tolls(linker: &Linker) -> Tolls {
    let frames = linker.frames;
    let least_kept = frames.iter().map(|frame| frame.ungapped_cutoff).min();
    let gumbels = frames.iter().map(|frame| frame.gumbel);
    let gumbel = gumbels.min_by(|a, b| a.lambda.total_cmp(&b.lambda));
    let (Some(gumbel), false, false) = (
        gumbel,
        linker.options.gapped,
        linker.program() == Program::Blastn,
    ) else {
        let short_gaps = least_kept.filter(|_| !linker.options.gapped);
        return Tolls {
            short_gaps,
            any_gaps: 0,
        };
    };
    // BLAST+ takes the mean over a batch of queries, with a border between frames.
    let all_frames: usize = frames.iter().map(|frame| frame.length + 1).sum();
    let frame_count = if linker.program().translates_query() {
        6
    } else {
        1
    };
    let query = (all_frames.saturating_sub(2) / frame_count).max(1) as f64;
    let subject = (linker.subject_length as u64 / linker.program().subject_step()).max(1) as f64;
    let database = (linker.database_letters / linker.program().subject_step()) as f64;

    let margin = (libm::log(gumbel.k * query * subject) / gumbel.h).round();
    let (query, subject) = ((query - margin).max(1.0), (subject - margin).max(1.0));
    let whole = if database > subject {
        database
    } else {
        subject + margin
    };
    let per_cell = libm::log(whole / subject) * gumbel.k / linker.options.link_decay();
    let toll = |cells: f64| {
        let score = (libm::log(per_cell * cells) / gumbel.lambda).floor();
        if score.is_finite() {
            score as i32 + 1
        } else {
            0
        }
    };
    let (ordered_cells, window_cells) = (query * subject / 4.0, (WINDOW * WINDOW) as f64);
    if query * subject <= 8.0 * window_cells {
        return Tolls {
            short_gaps: None,
            any_gaps: toll(ordered_cells),
        };
    }
    Tolls {
        short_gaps: least_kept.max(Some(toll(window_cells / SHARE))),
        any_gaps: toll(ordered_cells / SHARE),
    }
}

/// The prior weight of either kind of chain, where both are tried.
const SHARE: f64 = 0.5;

/// Puts a group in the order of [`Chains`], and gives each member's piece.
pub fn pieces(linker: &Linker, members: &[Member], group: &mut [usize]) -> Vec<Piece> {
    group.sort_by_key(|&index| {
        let Member {
            query,
            subject,
            score,
            ..
        } = &members[index];
        Reverse((query.start, query.end, subject.start, subject.end, *score))
    });
    let piece = |&index: &usize| {
        let member = &members[index];
        let sides = [&member.query, &member.subject];
        // Trimming both ends lets neighbours overlap a little.
        let trims = sides.map(|side| (side.len() as i64 / 4).min((OVERLAP + 1) / 2));
        Piece {
            start: [0, 1].map(|side| sides[side].start as i64 + trims[side]),
            end: [0, 1].map(|side| sides[side].end as i64 - trims[side]),
            score: member.score,
            nats: linker.nats(member),
        }
    };
    group.iter().map(piece).collect()
}

/// One kind of chain.
#[derive(Clone, Copy)]
pub struct Kind {
    pub toll: i32,
    /// How far past a piece's end the next may start.
    pub reach: i64,
    pub spacing: Spacing,
    pub prior: f64,
}

/// The kinds of chain, in the order in which they win ties.
pub fn kinds(tolls: Tolls) -> Vec<Kind> {
    let short = tolls.short_gaps.map(|toll| Kind {
        toll,
        reach: WINDOW,
        spacing: Spacing::Within((WINDOW * WINDOW) as f64),
        prior: SHARE,
    });
    let any = Kind {
        toll: tolls.any_gaps,
        reach: i64::MAX / 2,
        spacing: Spacing::Any,
        prior: if short.is_some() { SHARE } else { 1.0 },
    };
    short.into_iter().chain([any]).collect()
}

/// A kind's chains, and the last one judged, which often stays the best for many rounds.
struct Contender<'a> {
    kind: Kind,
    chains: Chains<'a>,
    judged: (u32, f64),
    evalue: f64,
}

pub fn link(linker: &Linker, members: &mut [Member], mut group: Vec<usize>) {
    let pieces = pieces(linker, members, &mut group);
    let space = linker.sum_space(members[group[0]].frame, linker.program().subject_step());
    if let [only] = &pieces[..] {
        members[group[0]].evalue = space.evalue(1, only.nats, Spacing::Any, 1.0);
        return;
    }
    let contender = |kind: Kind| Contender {
        kind,
        chains: Chains::new(&pieces, kind.toll, kind.reach),
        judged: (0, 0.0),
        evalue: 0.0,
    };
    let mut contenders: Vec<_> = kinds(tolls(linker)).into_iter().map(contender).collect();
    let mut chain = Vec::new();
    loop {
        let mut winner: Option<(f64, usize, usize)> = None;
        for (place, contender) in contenders.iter_mut().enumerate() {
            let Some(head) = contender.chains.best() else {
                return;
            };
            let (count, nats) = contender.chains.count_and_nats(head);
            if contender.judged != (count, nats) {
                let Kind { spacing, prior, .. } = contender.kind;
                contender.evalue = space.evalue(count, nats, spacing, prior);
                contender.judged = (count, nats);
            }
            if winner.is_none_or(|(evalue, ..)| contender.evalue < evalue) {
                winner = Some((contender.evalue, place, head));
            }
        }
        let Some((evalue, place, head)) = winner else {
            return;
        };
        chain.clear();
        chain.extend(contenders[place].chains.from(head));
        for &piece in &chain {
            let member = &mut members[group[piece]];
            (member.evalue, member.linked) = (evalue, chain.len() as u32);
            contenders
                .iter_mut()
                .for_each(|contender| contender.chains.remove(piece));
        }
    }
}
