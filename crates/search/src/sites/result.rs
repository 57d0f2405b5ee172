//! A query's sites as the result of a search, so that every format can write them.

use super::chance::Chance;
use super::rules::Rules;
use super::verify::Site;
use crate::hsp::{Hit, Hsp, QueryResult, QueryStatistics, Rescoring, Span};
use crate::plan::options::{Composition, Options};
use crate::plan::task::Task;
use karlin_align::Column;
use karlin_core::{Frame, Molecule, Record};

impl Rules {
    /// What reports say of the search. The scores only describe a site; they do not choose it.
    pub fn options(&self) -> Options {
        let mut options = match self.matching.molecule() {
            Molecule::Dna => Options::for_task(Task::BlastnShort),
            Molecule::Protein => {
                let mut options = Options::for_task(Task::BlastpShort);
                options.set_matrix("IDENTITY");
                Options {
                    reward: 9,
                    penalty: -5,
                    ..options
                }
            }
        };
        (options.composition, options.threshold, options.window_size) =
            (Composition::Off, 0.0, Some(0));
        (options.gapped, options.strand) = (self.gaps > 0, self.strand);
        (options.evalue, options.max_subjects) = (f64::MAX, usize::MAX);
        options
    }
}

impl Chance<'_> {
    /// Subjects are ranked by their best site, and both they and their sites are cut as `options` say.
    ///
    /// A site's E-value is the number of sites that chance gives with no more mismatches and gaps
    /// together. Its bit score is -log2 of that chance at one place.
    pub fn result(&self, query: Record, mut sites: Vec<Site>, options: &Options) -> QueryResult {
        let length = query.residues.len();
        let (chances, places) = (self.at_one_place(&query.residues), self.places(length));
        let up_to = |edits: usize| {
            let of_gaps = |(gaps, row): (usize, &Vec<f64>)| {
                row.iter()
                    .take((edits + 1).saturating_sub(gaps))
                    .sum::<f64>()
            };
            let chance = chances
                .iter()
                .enumerate()
                .map(of_gaps)
                .sum::<f64>()
                .clamp(f64::MIN_POSITIVE, 1.0);
            (chance * places, -libm::log2(chance))
        };
        let significance = Vec::from_iter((0..=self.rules.mismatches + self.rules.gaps).map(up_to));
        let plus = match self.rules.matching.molecule() {
            Molecule::Dna => Frame::Plus,
            Molecule::Protein => Frame::Protein,
        };
        let hsp = |site: &Site| {
            let (path, mismatches) = (site.path().into_owned(), i32::from(site.mismatches));
            let run_scores = path.runs().iter().map(|run| match run.column {
                Column::Pair => options.reward * run.length as i32,
                _ => -options.gap_open - options.gap_extend * run.length as i32,
            });
            let (evalue, bits) = significance[usize::from(site.rank().0)];
            Hsp {
                query: Span {
                    frame: if site.is_minus { Frame::Minus } else { plus },
                    start: 0,
                    end: length,
                },
                subject: Span {
                    frame: plus,
                    start: site.range().start,
                    end: site.range().end,
                },
                score: run_scores.sum::<i32>() + mismatches * (options.penalty - options.reward),
                path,
                bits,
                evalue,
                linked: 1,
                rescoring: Rescoring::None,
                occurrence: 0,
                frameshifts: Vec::new(),
            }
        };
        sites.sort_by_key(|site| (site.oid, site.rank()));
        let mut subjects = Vec::from_iter(sites.chunk_by(|one, other| one.oid == other.oid));
        subjects.sort_by_key(|sites| sites[0].rank());
        let hit = |sites: &&[Site]| Hit {
            oid: sites[0].oid,
            hsps: (sites
                .iter()
                .take(options.max_hsps.unwrap_or(usize::MAX))
                .map(hsp))
            .collect(),
        };
        QueryResult {
            hits: subjects
                .iter()
                .take(options.max_subjects)
                .map(hit)
                .collect(),
            query,
            masks: Vec::new(),
            statistics: QueryStatistics {
                search_space: places as u64,
                ..QueryStatistics::default()
            },
            round: None,
            candidates: Vec::new(),
            refusal: None,
            accession: None,
        }
    }
}
