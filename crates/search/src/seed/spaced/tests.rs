use super::*;
use crate::pipeline::Search;
use crate::plan::Plan;
use crate::plan::options::{Composition, Options};
use crate::plan::task::Task;
use crate::prepare::batch::Context;
use crate::seed::protein::tests::with_relatives;
use crate::seed::xdrop::xdrop_ungapped;
use crate::{QueryResult, tuning};
use karlin_core::Molecule::Protein;
use karlin_core::{Record, simd};
use karlin_db::Database;
use karlin_stats::random::{Random, Urn};
use karlin_stats::{Frequencies, standard_codes};

/// The rule for one pair, diagonal by diagonal. Each HSP is its two starts, its length and its score.
fn plain(batch: &Batch, context: &Context, subject: &[u8]) -> Vec<(usize, usize, usize, i32)> {
    let (rule, query) = (
        WordRule::new(batch.plan.program),
        &batch.letters[context.range.clone()],
    );
    let mut hsps = Vec::new();
    let starts = (0..query.len()).map(|row| (row, 0));
    for (row, column) in starts.chain((1..subject.len()).map(|column| (0, column))) {
        let pairs = Vec::from_iter(query[row..].iter().zip(&subject[column..]));
        let score = |&(&a, &b): &(&u8, &u8)| {
            i32::from(batch.plan.matrix.rows[usize::from(a)][usize::from(b)])
        };
        let likeness = |&(&a, &b): &(&u8, &u8)| {
            f64::from(a == b) + f64::from(rule.class(a) == rule.class(b)) - 0.2
        };
        let mut reached = 0;
        for at in 0..pairs.len() {
            let (is_alike, start) = (likeness(&pairs[at]) > 0.0, row + at);
            let part = (context.seedable.iter()).find(|part| is_alike && part.contains(&start));
            let is_hit = |end: usize| rule.is_hit(&query[start..end], &subject[column + at..]);
            if at < reached || !part.is_some_and(|part| is_hit(part.end)) {
                continue;
            }
            let before = tuning::RAPID_WINDOW_BEFORE;
            let window = &pairs[at.saturating_sub(before)..pairs.len().min(at + 64 - before)];
            if window.iter().map(likeness).sum::<f64>() < tuning::RAPID_WINDOW_LIKENESS.get() - 0.1
            {
                continue;
            }
            let xdrop = context.cutoffs.xdrop_ungapped;
            let (left, sum, _) =
                xdrop_ungapped(pairs[..at].iter().rev().map(score), 0, xdrop, i32::MIN);
            let (right, sum, _) =
                xdrop_ungapped(pairs[at..].iter().map(score), sum, xdrop, i32::MIN);
            reached = at + right;
            let hsp = (start - left, column + at - left, left + right, sum);
            hsps.extend((sum >= context.cutoffs.ungapped).then_some(hsp));
        }
    }
    hsps
}

#[test]
fn every_level_finds_the_hsps_of_the_rule_in_jobs_of_any_size() {
    let rapid = |options: &mut Options| {
        *options = Options::for_task(Task::BlastpRapid);
        (options.lower_case_masking, options.soft_masking) = (true, true);
    };
    for (seed, kinds) in [(1, 22), (2, 9)] {
        with_relatives((seed, kinds), (24, 200), rapid, |batch, block| {
            let mut expected = Vec::new();
            for (index, context) in batch.contexts.iter().enumerate() {
                for frame in 0..block.frames.len() {
                    let hsps = plain(batch, context, block.letters_of(frame));
                    expected.extend(hsps.into_iter().map(|hsp| (index, frame, hsp)));
                }
            }
            expected.sort();
            assert!(expected.len() > 25, "{}", expected.len());
            for (_, level) in simd::available() {
                for (is_binned, job_hits) in [(false, 1 << 20), (true, 1 << 20), (true, 30)] {
                    let seeder = SpacedSeeder {
                        level,
                        is_binned,
                        job_hits,
                        ..SpacedSeeder::new(batch)
                    };
                    let plainly = |hsp: UngappedHsp| {
                        let [context, frame, query, subject, length] = [
                            hsp.context,
                            hsp.subject_frame,
                            hsp.query_start,
                            hsp.subject_start,
                            hsp.length,
                        ]
                        .map(|number| number as usize);
                        (context, frame, (query, subject, length, hsp.score))
                    };
                    let hsps = seeder.ungapped_hsps(block, &Stages::default());
                    let mut found = Vec::from_iter(hsps.into_iter().map(plainly));
                    found.sort();
                    assert!(found == expected, "{level:?} {is_binned} {job_hits}");
                }
            }
        });
    }
}

fn search(options: Options, queries: &[Vec<u8>], subjects: &[Vec<u8>]) -> Vec<QueryResult> {
    let record = |letters: &Vec<u8>| Ok(Record::new("", letters.clone()));
    let database = Database::from_records(Protein, "", subjects.iter().map(record), false).unwrap();
    let (plan, mut results) = (Plan::new(options).unwrap(), Vec::new());
    let keep = |result| {
        results.push(result);
        Ok(())
    };
    let search = Search::new(&plan, &database).unwrap();
    search.run(queries.iter().map(record), keep).unwrap();
    results
}

/// Random proteins of the background's letters, or in this share of Q, S and P.
fn random_proteins(seed: u64, count: usize, length: usize, bias: f64) -> Vec<Vec<u8>> {
    let background = Frequencies::standard(Protein).0;
    let letters = standard_codes(Protein).iter();
    let usual = letters.map(|&letter| (letter, (1.0 - bias) * background[usize::from(letter)]));
    let favoured = Protein
        .encode("QSP")
        .into_iter()
        .map(|letter| (letter, bias / 3.0));
    let (urn, mut random) = (
        Urn::from_weights(usual.chain(favoured)),
        Random::new(seed, 0),
    );
    let protein = |_| Vec::from_iter((0..length).map(|_| urn.draw(&mut random)));
    (0..count).map(protein).collect()
}

#[test]
fn biased_sequences_get_honest_evalues() {
    let (queries, mut subjects) = (
        random_proteins(1, 100, 50, 0.7),
        random_proteins(2, 1000, 200, 0.0),
    );
    subjects.extend(random_proteins(3, 20, 200, 0.7));
    let hits = |composition| {
        let options = Options {
            composition,
            evalue: 0.01,
            ..Options::for_task(Task::BlastpRapid)
        };
        let results = search(options, &queries, &subjects);
        results
            .iter()
            .map(|result| result.hits.len())
            .sum::<usize>()
    };
    // One hit is expected of the 100 queries together.
    let (corrected, plain) = (hits(Composition::Deduct), hits(Composition::Off));
    assert!(corrected <= 4 && plain > 100, "{corrected} {plain}");
}

#[test]
fn a_short_list_is_the_start_of_a_long_one() {
    let (queries, mut random) = (random_proteins(4, 3, 120, 0.2), Random::new(5, 0));
    let relative = |(number, mut other): (usize, Vec<u8>)| {
        let (start, changed) = (random.below(60), random.below(40));
        for (letter, &own) in other.iter_mut().zip(&queries[number % 3][start..]) {
            *letter = if random.below(100) < changed {
                *letter
            } else {
                own
            };
        }
        other.drain(30..30 + random.below(4));
        other.truncate(40 + random.below(200));
        other
    };
    let others = random_proteins(6, 1500, 240, 0.2).into_iter();
    let subjects = Vec::from_iter(others.enumerate().map(relative));
    let lists = |max_subjects| {
        let options = Options {
            max_subjects,
            ..Options::for_task(Task::BlastpRapid)
        };
        search(options, &queries, &subjects)
    };
    for (short, long) in lists(7).iter().zip(lists(usize::MAX)) {
        assert!(long.hits.len() > 400 && short.hits == long.hits[..7]);
    }
}
