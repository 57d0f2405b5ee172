mod searches;

use super::DnaSeeder;
use super::keys::Keys;
use super::rule::{DnaRule, HspEnds, SubjectStretch};
use super::ungapped::{Room, Stretch};
use crate::pair::UngappedHsp;
use crate::plan::Plan;
use crate::plan::options::{Options, Template, TemplateKind};
use crate::plan::task::Task;
use crate::prepare::batch::Batch;
use crate::prepare::block::Block;
use crate::prepare::cutoffs::Totals;
use crate::prepare::frames::unmasked;
use crate::prepare::packed::Point;
use crate::prepare::packed::{Bases, Grid, PackedBatch};
use crate::runtime::stages::Stages;
use karlin_core::alphabet::dna::reverse_complement;
use karlin_core::{Frame, Molecule, Record, simd};
use karlin_db::{Database, LOWER_CASE};
use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{RngCore, SeedableRng};

struct Random(Xoshiro256PlusPlus);

impl Random {
    fn new(seed: u64) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(seed))
    }

    fn below(&mut self, limit: usize) -> usize {
        self.0.next_u64() as usize % limit
    }

    fn bases(&mut self, length: usize) -> Vec<u8> {
        (0..length).map(|_| self.below(4) as u8).collect()
    }

    /// A copy with about one edit in `spacing` letters.
    fn mutated(&mut self, letters: &[u8], spacing: usize) -> Vec<u8> {
        let edit = |&letter: &u8| match self.below(10 * spacing) {
            0 => vec![],
            1 => vec![letter; 2],
            2 => vec![4 + self.below(11) as u8],
            3..10 => vec![(letter + 1) % 4],
            _ => vec![letter],
        };
        letters.iter().flat_map(edit).collect()
    }

    /// Pieces of `source` of every quality, between unrelated letters, and one stretch in lower case.
    fn mosaic(&mut self, source: &[u8], pieces: usize) -> Record {
        let mut letters = Vec::new();
        for _ in 0..pieces {
            let (start, length) = (self.below(source.len() - 150), 10 + self.below(140));
            let (spacing, filler) = (4 + self.below(40), self.below(30));
            let piece = self.mutated(&source[start..start + length], spacing);
            letters.extend(if filler % 3 == 0 {
                reverse_complement(&piece)
            } else {
                piece
            });
            letters.extend(self.bases(filler));
        }
        let lower = self.below(letters.len() / 2);
        let mut record = Record::new("mosaic", letters);
        record.lower_case.push(lower..lower + 1 + lower % 5);
        record
    }
}

fn database(records: Vec<Record>) -> Database {
    Database::from_records(Molecule::Dna, "", records.into_iter().map(Ok), false).unwrap()
}

/// Every task, and the flags that change the rule for word hits.
fn variants() -> Vec<Options> {
    let with = |task, change: &dyn Fn(&mut Options)| {
        let mut options = Options::for_task(task);
        (options.lower_case_masking, options.subject_soft_mask) = (true, Some(LOWER_CASE));
        options.database_size = Some(1 << 30);
        change(&mut options);
        options
    };
    let template = |word_size, kind, length| {
        with(Task::DcMegablast, &|options| {
            (options.word_size, options.template) = (word_size, Some(Template { kind, length }));
        })
    };
    vec![
        with(Task::Megablast, &|_| {}),
        with(Task::Megablast, &|options| options.word_size = 41),
        with(Task::Blastn, &|_| {}),
        with(Task::Blastn, &|options| options.window_size = Some(30)),
        with(Task::Blastn, &|options| {
            options.subject_window = Some(37..900)
        }),
        with(Task::BlastnShort, &|_| {}),
        with(Task::DcMegablast, &|_| {}),
        with(Task::DcMegablast, &|options| options.window_size = Some(0)),
        with(Task::DcMegablast, &|options| options.window_size = Some(90)),
        with(Task::DcMegablast, &|options| options.off_diagonal_range = 3),
        template(12, TemplateKind::Optimal, 16),
        template(11, TemplateKind::CodingAndOptimal, 21),
    ]
}

fn grid<'a>(packed: &'a PackedBatch, block: &'a Block, subject_frame: usize) -> Grid<'a> {
    Grid {
        query: packed.bases(),
        marks: packed.marks(),
        subject: Bases(&block.subjects[subject_frame].bases),
    }
}

/// The seeder's plain twin: the rule, applied at every point with no index and no prefilter.
fn plain_hsps(batch: &Batch, block: &Block) -> Vec<UngappedHsp> {
    let (rule, packed) = (DnaRule::new(batch), PackedBatch::new(batch));
    let mut allowed = vec![false; batch.letters.len()];
    for context in &batch.contexts {
        for position in context.seedable.iter().cloned().flatten() {
            allowed[context.range.start + position] = true;
        }
    }
    let mut hsps = Vec::new();
    for (index, subject_frame) in block.frames.iter().enumerate() {
        let (grid, mut ends) = (grid(&packed, block, index), HspEnds::default());
        for seedable in unmasked(&subject_frame.masks, subject_frame.range.len()) {
            let subject_stretch = SubjectStretch {
                grid,
                subject_frame: index,
                seedable: seedable.clone(),
                bounds: subject_frame.range.clone(),
            };
            let matches = |query: usize, subject: usize| {
                allowed[query]
                    && seedable.contains(&subject)
                    && batch.letters[query] == grid.subject.base(subject)
            };
            for subject in seedable.clone() {
                for query in (0..allowed.len()).filter(|&query| matches(query, subject)) {
                    if !rule.word.is_exact() || !matches(query - 1, subject.wrapping_sub(1)) {
                        hsps.extend(rule.judge(
                            &subject_stretch,
                            Point { query, subject },
                            &mut ends,
                        ));
                    }
                }
            }
        }
    }
    hsps.sort();
    hsps
}

#[test]
fn every_way_of_looking_finds_the_hsps_of_the_rule() {
    let mut random = Random::new(1);
    let source = random.bases(400);
    for options in variants() {
        let database = database(
            (1..4)
                .map(|size| random.mosaic(&source, 4 * size))
                .collect(),
        );
        let queries: Vec<_> = (1..4)
            .map(|size| random.mosaic(&source, 2 * size))
            .collect();
        let mut expected = None;
        for (name, level) in simd::available() {
            let plan = Plan::new(options.clone()).unwrap().on_level(level);
            let batch = Batch::new(&plan, Totals::new(&plan, &database), queries.clone());
            let block = Block::read(&plan, &database, 0..3, Default::default()).unwrap();
            let expected = expected.get_or_insert_with(|| plain_hsps(&batch, &block));
            assert!(!expected.is_empty(), "{options:?}");
            let mut seeders = vec![DnaSeeder::new(&batch)];
            if options.template.is_none() {
                let small = Keys::choices(options.word_size, batch.letters.len())
                    .filter(|keys| keys.span >= 4);
                let some: Vec<_> = small
                    .filter(|_| random.below(3 * options.word_size) < 4)
                    .collect();
                seeders.extend(
                    some.into_iter()
                        .map(|keys| DnaSeeder::with_keys(&batch, DnaRule::new(&batch), keys)),
                );
            }
            for seeder in seeders {
                let mut found = seeder.all_hsps(&block, &Stages::default());
                found.sort();
                assert_eq!(&found, expected, "{name} {options:?}");
            }
        }
    }
}

/// The plain twin of one side of an ungapped extension: its best score, and the steps to it.
fn plain_walk(scores: impl Iterator<Item = i32>, drop: impl Fn(i32) -> i32) -> (i32, usize) {
    let (mut sum, mut best) = (0, (0, 0));
    for (step, score) in scores.enumerate() {
        sum += score;
        if sum > best.0 {
            best = (sum, step + 1);
        } else if best.0 - sum > drop(best.0) {
            break;
        }
    }
    best
}

#[test]
fn ungapped_extension_equals_a_walk_letter_by_letter() {
    let mut random = Random::new(2);
    let plan = Plan::new(Options::for_task(Task::Blastn)).unwrap();
    for round in 0..600 {
        let subject = random.bases(20 + round / 2);
        let edit = |&letter: &u8| match random.below(3 + round % 20) {
            0 => random.below(if round % 3 == 0 { 15 } else { 4 }) as u8,
            _ => letter,
        };
        let query: Vec<u8> = subject.iter().map(edit).collect();
        let database = database(vec![Record::new("", subject.clone())]);
        let batch = Batch::new(
            &plan,
            Totals::new(&plan, &database),
            vec![Record::new("", query.clone())],
        );
        let block = Block::read(&plan, &database, 0..1, Default::default()).unwrap();
        let (packed, at, xdrop) = (
            PackedBatch::new(&batch),
            random.below(query.len()),
            1 + round as i32 % 25,
        );

        let score = |position: usize| batch.profile(0).score(position, subject[position]);
        let left = plain_walk((0..at).rev().map(score), |_| xdrop);
        let drop = |best| {
            if best > 0 {
                xdrop.min(left.0 + best)
            } else {
                xdrop
            }
        };
        let right = plain_walk((at..query.len()).map(score), drop);
        let expected = Stretch {
            score: left.0 + right.0,
            left: left.1,
            right: right.1,
        };

        let origin = Point {
            query: batch.contexts[0].range.start + at,
            subject: at,
        };
        let room = Room {
            left: at,
            right: query.len() - at,
        };
        assert_eq!(
            DnaRule::new(&batch)
                .scorer
                .extend(grid(&packed, &block, 0), origin, room, xdrop),
            expected
        );
    }
}
