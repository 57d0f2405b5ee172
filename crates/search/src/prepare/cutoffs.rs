//! The scores at which each stage keeps an HSP, derived as BLAST+ derives them. They come from one
//! query and the whole database's totals, so they do not depend on the batch or the shard.

use super::frames::Window;
use crate::evalue::hybrid::Statistics;
use crate::patterns::Significance;
use crate::plan::Plan;
use crate::plan::options::Composition;
use crate::plan::task::Program;
use crate::tuning;
use karlin_db::Database;
use karlin_stats::{Gumbel, SearchSpace};
use std::f64::consts::LN_2;

/// The size of the whole database, as the statistics see it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Totals {
    /// Aligned letters in one frame.
    pub letters: u64,
    pub sequences: u64,
    /// The true size in stored letters, whatever `-dbsize` says.
    pub stored_letters: u64,
    /// If the subjects are profiles, how many of their points make one of the matrix; else 1.
    pub scale: i32,
}

impl Totals {
    pub fn new(plan: &Plan, database: &Database) -> Self {
        let stored_letters = match &plan.options.subject_window {
            None => database.letter_count(),
            // A damaged length is reported when its subject is read.
            Some(window) => database
                .oids()
                .map(|oid| {
                    Window::new(Some(window), database.length(oid).unwrap_or(0)).length() as u64
                })
                .sum(),
        };
        let claimed = plan.options.database_size.filter(|&size| size > 0);

        Self {
            letters: (claimed.unwrap_or(stored_letters) / plan.program.subject_step()).max(1),
            sequences: (plan.exchanged).map_or(database.sequence_count(), |sides| sides.models),
            stored_letters,
            scale: (plan.profiles(database)).map_or(1, |profiles| profiles.scheme().scale),
        }
    }

    /// How many pairs a pair stands for in the E-value of a hybrid score, given the letters of its
    /// subject's frame. Each protein counts alike, as in FASTA and HMMER, and DNA by its length.
    pub fn comparisons(&self, plan: &Plan, length: u64) -> f64 {
        let program = plan.program;
        let frames = match program.translates_subject() || program.translates_query() {
            true => 6.0,
            false => 1.0,
        };
        let (letters, sequences) = (self.letters as f64, self.sequences as f64);
        frames
            * match plan.exchanged {
                Some(_) => sequences,
                None if program.translates_subject() => letters / length as f64,
                None => sequences * letters / self.stored_letters.max(1) as f64,
            }
    }

    pub fn mean_length(&self) -> u64 {
        (self.stored_letters / self.sequences.max(1)).max(1)
    }
}

/// The statistics and cutoffs of one strand or frame of a query.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cutoffs {
    pub ungapped_gumbel: Gumbel,
    /// The Gumbel parameters that give bits and E-values.
    pub gumbel: Gumbel,
    /// In a hybrid search, E-values come from this instead.
    pub hybrid: Option<Statistics>,
    /// In a search by pattern, bits and E-values come from this.
    pub pattern: Option<Significance>,
    pub space: SearchSpace,
    /// The least score of an HSP.
    pub ungapped: i32,
    /// The least score of a protein HSP that has only one word hit.
    pub one_hit: i32,
    /// What a weak HSP must reach in the banded prefilter, to be extended further.
    pub banded: i32,
    /// The least score of an alignment that is significant alone.
    pub significant: i32,
    /// The least score of a gapped alignment.
    pub gapped: i32,
    pub xdrop_ungapped: i32,
    pub xdrop_gapped: i32,
    pub xdrop_final: i32,
}

/// Cutoffs that hold for every subject are set for one this short, in stored letters.
const SHORT_SUBJECT: u64 = 10;

impl Cutoffs {
    pub fn new(plan: &Plan, totals: &Totals, ungapped_gumbel: Gumbel, length: usize) -> Self {
        let (options, scheme, length) = (&plan.options, &plan.scheme, length as u64);
        let gumbel = scheme.gumbel(&ungapped_gumbel);
        let mut space =
            scheme.search_space(&ungapped_gumbel, length, totals.letters, totals.sequences);
        space.cells = options
            .search_space
            .filter(|&cells| cells > 0)
            .unwrap_or(space.cells);

        let short = SHORT_SUBJECT / plan.program.subject_step();
        let evalue = plan.preliminary_evalue();
        let fixed = options.min_raw_gapped_score.filter(|&score| score > 0);
        let cutoff = |evalue: f64| match plan.spouge() {
            Some(spouge) => spouge.cutoff(evalue, length, short, totals.letters),
            // BLAST+ shares a given search space among the frames here.
            None if plan.program == Program::Rpstblastn => {
                gumbel.cutoff(evalue, (space.cells / 6) as f64)
            }
            None => gumbel.cutoff(evalue, space.cells as f64).max(1),
        };
        let significant = fixed.unwrap_or_else(|| cutoff(evalue));
        // An alignment that may be linked to others need not be significant alone.
        let linkable = |evalue: f64, subject: u64, length: u64| {
            let cells = subject.min(length) as f64 * subject as f64;
            gumbel.cutoff(evalue * plan.weight_of_one(), cells).max(1)
        };
        let gapped = match plan.spouge() {
            _ if !plan.links() || !options.gapped || fixed.is_some() => significant,
            Some(_) => significant.min(linkable(1.0, short, length)),
            None => significant.min(linkable(1.0, totals.mean_length(), length)),
        };

        let trigger_bits = if plan.program == Program::Blastn {
            27.0
        } else {
            options.gap_trigger
        };
        let trigger =
            ((trigger_bits * LN_2 + libm::log(ungapped_gumbel.k)) / ungapped_gumbel.lambda) as i32;
        let ungapped = match plan.program {
            _ if options.gapped => trigger,
            Program::Blastn => linkable(0.05, totals.mean_length(), 2 * length),
            Program::Blastx | Program::Tblastn => {
                trigger.min(linkable(1.0, totals.mean_length(), length))
            }
            _ => trigger,
        };
        let ungapped = ungapped.min(significant).max(1);

        // The further an ungapped HSP is from significance, the more is asked of it, up to a few
        // bits.
        let score_of =
            |bits: tuning::Tuned| (bits.get() * LN_2 / ungapped_gumbel.lambda).round() as i32;
        let shortfall = significant - ungapped;
        let one_hit = match trigger > ungapped {
            // Under a very high E-value limit, any two letters would otherwise make a row.
            true => trigger.min(
                ungapped.max(cutoff(evalue.min(tuning::ONE_HIT_EVALUE.get())))
                    + score_of(tuning::PEPTIDE_ONE_HIT_EXTRA_BITS),
            ),
            false => ungapped + (shortfall / 2).min(score_of(tuning::ONE_HIT_EXTRA_BITS)),
        };
        // Alignments of biased sequences gain slowly, over more than the band's length.
        let banded = match options.composition {
            _ if plan.program == Program::Blastn => {
                gapped.min((f64::from(ungapped) * tuning::DNA_BANDED_CUTOFF_RATIO.get()) as i32)
            }
            Composition::Off | Composition::Rescale | Composition::Deduct => 0,
            _ => {
                // Under a strict limit, an alignment that is reported alone gains more nearby too.
                let share = if plan.links() {
                    0.0
                } else {
                    tuning::BANDED_GAIN_SHARE.get()
                };
                let (least, most) = (
                    score_of(tuning::BANDED_GAIN_BITS),
                    score_of(tuning::MOST_BANDED_GAIN_BITS),
                );
                let gain = ((f64::from(shortfall) * share) as i32).min(most).max(least);
                ungapped + (shortfall - score_of(tuning::BANDED_ALLOWANCE_BITS)).min(gain)
            }
        };

        let xdrop_ungapped = (options.xdrop_ungapped * LN_2 / ungapped_gumbel.lambda).ceil() as i32;
        let xdrop = |bits: f64| (bits * LN_2 / gumbel.lambda) as i32;
        Self {
            ungapped_gumbel,
            gumbel,
            hybrid: None,
            pattern: None,
            space,
            ungapped,
            one_hit,
            banded,
            significant,
            gapped,
            xdrop_ungapped: if xdrop_ungapped > 0 {
                xdrop_ungapped
            } else {
                ungapped
            },
            xdrop_gapped: xdrop(options.xdrop_gapped),
            xdrop_final: match options.extends_once() {
                true => xdrop(options.xdrop_final),
                false => xdrop(options.xdrop_final.max(options.xdrop_gapped)),
            },
        }
        .scaled(totals.scale)
    }

    /// The same for scores that are `scale` times as large.
    fn scaled(mut self, scale: i32) -> Self {
        /// The kernels add an X-drop to a score, in 32 bits.
        const MOST: i32 = 1 << 27;
        let scores = [
            &mut self.ungapped,
            &mut self.one_hit,
            &mut self.significant,
            &mut self.gapped,
            &mut self.xdrop_ungapped,
            &mut self.xdrop_gapped,
            &mut self.xdrop_final,
        ];
        for score in scores.into_iter().filter(|_| scale > 1) {
            *score = score.saturating_mul(scale).min(MOST);
        }
        self
    }
}
