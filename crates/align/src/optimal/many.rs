//! Local scores of one query against many subjects, a subject to each 8-bit lane (Rognes 2011). The
//! few subjects whose scores fill a lane are scored again in wider ones.

use super::{Aligner, Mode, Problem};
use crate::lanes::{ByteTable, has_shuffle, with_shuffles};
use crate::streams::{STEP, Streams};
use fearless_simd::{Level, Simd, prelude::*};
use karlin_core::Result;
use karlin_core::alphabet::CODES;
use karlin_core::scoring::{GapCosts, Profile};
use karlin_core::simd::byte_lanes;

/// Lanes count from their lowest value, so that saturation gives the floor at 0.
const ZERO: i8 = i8::MIN;

/// A score this high may be wrong, since pair scores and gap costs are clamped to 8 bits.
const UNSURE: i32 = i8::MAX as i32;

/// Subjects laid out once for any number of queries.
pub struct Subjects<'a> {
    level: Level,
    sequences: Vec<&'a [u8]>,
    streams: Streams,
}

impl<'a> Subjects<'a> {
    /// A few hundred subjects or more keep the lanes full.
    pub fn new(level: Level, sequences: Vec<&'a [u8]>) -> Self {
        let lanes = byte_lanes(level);
        let mut shared: Vec<usize> = (0..sequences.len())
            .filter(|_| has_shuffle(level))
            .collect();
        shared.sort_by_key(|&subject| sequences[subject].len());
        // A subject that would leave most lanes idle is quicker on its own.
        let mut letters: usize = sequences.iter().map(|sequence| sequence.len()).sum();
        while let Some(longest) =
            shared.pop_if(|&mut last| sequences[last].len() * lanes > 3 * letters)
        {
            letters -= sequences[longest].len();
        }
        let streams = Streams::new(lanes, &sequences, shared.into_iter().rev());
        Self {
            level,
            sequences,
            streams,
        }
    }

    /// The Smith-Waterman score of each subject, in order.
    pub fn local_scores(
        &self,
        aligner: &mut Aligner,
        profile: Profile,
        gaps: GapCosts,
    ) -> Result<Vec<i32>> {
        let problem = |subject| Problem {
            profile,
            subject,
            mode: Mode::Local,
            gaps,
        };
        problem(&[]).extent()?;
        let mut scores = vec![UNSURE; self.sequences.len()];
        with_shuffles!(self.level, simd => match profile.by_position {
            true => sweep::<_, true>(simd, &self.streams, profile, gaps, &mut scores),
            false => sweep::<_, false>(simd, &self.streams, profile, gaps, &mut scores),
        });
        for (score, subject) in scores.iter_mut().zip(&self.sequences) {
            if *score >= UNSURE {
                *score = aligner.score(&problem(subject))?;
            }
        }
        Ok(scores)
    }
}

#[inline(always)]
fn sweep<S: Simd, const BY_POSITION: bool>(
    simd: S,
    streams: &Streams,
    profile: Profile,
    gaps: GapCosts,
    scores: &mut [i32],
) {
    if streams.is_empty() {
        return;
    }
    let lanes = S::i8s::LEN;
    let zero = S::i8s::splat(simd, ZERO);
    let extend = S::i8s::splat(simd, gaps.extend.min(UNSURE) as i8);
    let open = S::i8s::splat(simd, (gaps.open + gaps.extend).min(UNSURE) as i8);
    let mut tables = Vec::with_capacity(profile.rows.len());
    for row in profile.rows {
        tables.push(ByteTable::saturated(simd, row));
    }
    let present = profile
        .letters
        .iter()
        .fold(0_u32, |set, &letter| set | 1 << (letter % 32));
    let used: Vec<usize> = (0..CODES)
        .filter(|code| !BY_POSITION && present >> code & 1 == 1)
        .collect();

    // For each query position, the last column's score and the gap that leaves it.
    let mut edge = vec![[zero; 2]; profile.length()];
    let mut by_letter = [[zero; STEP]; CODES];
    let mut best = zero;
    let mut limit = zero;
    for (block, endings) in streams.steps() {
        let mut letters = [S::u8s::splat(simd, 0); STEP];
        for (letters, bytes) in letters.iter_mut().zip(block.chunks_exact(lanes)) {
            *letters = S::u8s::from_slice(simd, bytes);
        }
        for &code in &used {
            by_letter[code] = look_up(tables[code], letters);
        }
        let (mut diagonal, mut downward) = ([zero; STEP], [zero; STEP]);
        for (position, (edge, &letter)) in edge.iter_mut().zip(profile.letters).enumerate() {
            let pairs = match BY_POSITION {
                true => look_up(tables[position], letters),
                false => by_letter[usize::from(letter) % CODES],
            };
            let (mut left, mut rightward) = (edge[0].min(limit), edge[1].min(limit));
            for column in 0..STEP {
                let paired = diagonal[column].saturating_add(pairs[column]);
                best = best.max(paired);
                diagonal[column] = left;
                left = paired.max(downward[column]).max(rightward);
                let opened = left.saturating_sub(open);
                rightward = rightward.saturating_sub(extend).max(opened);
                downward[column] = downward[column].saturating_sub(extend).max(opened);
            }
            *edge = [left, rightward];
        }

        // A lane whose subject has ended starts the next one from nothing.
        limit = S::i8s::splat(simd, i8::MAX);
        if !endings.is_empty() {
            let (reached, mut limits) = (best.to_array(), limit.to_array());
            for ending in endings {
                scores[ending.subject] = i32::from(reached.as_ref()[ending.lane]) - i32::from(ZERO);
                limits.as_mut()[ending.lane] = ZERO;
            }
            limit = S::i8s::load_array(simd, limits);
            best = best.min(limit);
        }
    }
}

#[inline(always)]
fn look_up<S: Simd>(table: ByteTable<S>, letters: [S::u8s; STEP]) -> [S::i8s; STEP] {
    let mut scores = [letters[0].cast_signed(); STEP];
    for (score, letters) in scores.iter_mut().zip(letters) {
        *score = table.look_up(letters).cast_signed();
    }
    scores
}
