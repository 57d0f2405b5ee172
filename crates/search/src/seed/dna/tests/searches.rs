//! Whole DNA searches, judged by their hits.

use super::*;
use crate::hsp::Hit;
use crate::pipeline::Search;

fn search(
    options: &Options,
    database: &Database,
    queries: &[Record],
    threads: usize,
) -> Vec<Vec<Hit>> {
    let plan = Plan::new(options.clone()).unwrap();
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(threads)
        .build()
        .unwrap();
    let mut lists = Vec::new();
    let keep = |result: crate::QueryResult| {
        lists.push(result.hits);
        Ok(())
    };
    let search = Search::new(&plan, database).unwrap();
    pool.install(|| search.run(queries.iter().cloned().map(Ok), keep))
        .unwrap();
    lists
}

#[test]
fn a_query_gets_the_same_hits_alone_and_in_any_company() {
    let mut random = Random::new(3);
    let source = random.bases(600);
    for options in variants() {
        let database = database(
            (1..9)
                .map(|size| random.mosaic(&source, 3 * size))
                .collect(),
        );
        let queries: Vec<_> = (1..7).map(|size| random.mosaic(&source, size)).collect();
        let together = search(&options, &database, &queries, 3);
        assert!(together.iter().any(|hits| !hits.is_empty()));
        for (query, hits) in queries.chunks(1).zip(together) {
            assert_eq!(search(&options, &database, query, 1), [hits]);
        }
    }
}

#[test]
fn a_strict_evalue_keeps_long_alignments_whose_hsps_are_all_weak() {
    let mut random = Random::new(8);
    let query = random.bases(1500);
    let relative = |spacing: usize| Record::new("relative", random.mutated(&query, spacing));
    let database = database((7..30).map(relative).collect());
    let queries = [Record::new("query", query)];
    let best = |evalue: f64| {
        let options = Options {
            evalue,
            ..Options::for_task(Task::Blastn)
        };
        let hits = search(&options, &database, &queries, 1).remove(0);
        hits.into_iter()
            .map(|hit| (hit.oid, hit.hsps[0].score))
            .collect::<Vec<_>>()
    };
    let usual = best(10.0);
    assert_eq!(usual.len(), 23);
    for evalue in [1e-20, 1e-60, 1e-150] {
        assert_eq!(best(evalue), usual, "{evalue}");
    }
}

#[test]
fn an_alignment_across_a_seam_is_whole_and_reported_once() {
    let mut random = Random::new(4);
    let (genome, seam) = (random.bases(300_000), 1 << 18);
    let database = database(vec![Record::new("", genome.clone())]);
    for task in [Task::Megablast, Task::DcMegablast, Task::Blastn] {
        let mut options = Options::for_task(task);
        options.evalue = 1e-10;
        for span in [
            seam - 2000..seam + 3000,
            seam - 1..seam + 60,
            seam - 59..seam + 1,
        ] {
            let query = Record::new("", reverse_complement(&genome[span.clone()]));
            let hits = search(&options, &database, &[query], 2).remove(0);
            let place = |hsp: &crate::Hsp| (hsp.query.frame, hsp.subject.range(), hsp.score);
            let found: Vec<_> = hits[0].hsps.iter().map(place).collect();
            assert_eq!(
                found,
                [(
                    Frame::Minus,
                    span.clone(),
                    span.len() as i32 * options.reward
                )]
            );
        }
    }
}

#[test]
fn a_short_list_is_the_start_of_the_whole_list() {
    let mut random = Random::new(5);
    let gene = random.bases(700);
    let relative = |number: usize| {
        let part = &gene[random.below(200)..500 + random.below(200)];
        let mut letters = random.mutated(part, 6 + number % 50);
        letters.splice(100..100, random.bases(number % 40));
        // Every subject comes twice, so that ties are broken too.
        let letters = if number.is_multiple_of(5) {
            reverse_complement(&letters)
        } else {
            letters
        };
        [Record::new("", letters.clone()), Record::new("", letters)]
    };
    let database = database((0..150).flat_map(relative).collect());
    let queries = [
        Record::new("", gene.clone()),
        Record::new("", gene[300..380].to_vec()),
    ];
    for filters in [(0.0, 0.0), (94.0, 0.0), (92.0, 45.0)] {
        let mut options = Options::for_task(Task::Megablast);
        options.min_identity = filters.0;
        let mut whole = search(&options, &database, &queries, 1);
        // Filtered afterwards, so that no bound has a part in it.
        options.min_query_coverage = filters.1;
        for (hits, query) in whole.iter_mut().zip(&queries) {
            let length = query.residues.len();
            for hit in hits.iter_mut() {
                crate::filter::within_subject(&options, length, &mut hit.hsps);
            }
            hits.retain(|hit| !hit.hsps.is_empty());
            crate::filter::across_subjects(&options, length, hits);
        }
        for count in [1, 7, 20, 500] {
            options.max_subjects = count;
            for (short, whole) in search(&options, &database, &queries, 2).iter().zip(&whole) {
                assert!(whole.len() > 7);
                assert_eq!(short[..], whole[..count.min(whole.len())]);
            }
        }
        for (percent, count) in [(0.0, usize::MAX), (15.0, usize::MAX), (30.0, 3)] {
            (options.top_percent, options.max_subjects) = (Some(percent), count);
            for (top, whole) in search(&options, &database, &queries, 2).iter().zip(&whole) {
                let mut cut = whole.clone();
                crate::filter::cut_list(Some(percent), count, &mut cut, crate::Hit::bits);
                assert!(*top == cut && cut.len() >= 2 && cut.len().is_multiple_of(2));
            }
        }
    }
}

#[test]
fn threads_that_share_one_pair_give_the_same_alignments() {
    let mut random = Random::new(6);
    let repeat = random.bases(200);
    let database = database(vec![random.mosaic(&repeat, 70)]);
    let (options, queries) = (
        Options::for_task(Task::Blastn),
        [random.mosaic(&repeat, 60)],
    );
    let alone = search(&options, &database, &queries, 1);
    assert!(alone[0][0].hsps.len() > 1000);
    assert_eq!(search(&options, &database, &queries, 3), alone);
}

#[test]
fn a_long_repeat_is_refused_by_name_and_a_short_one_is_aligned() {
    let unit = Random::new(7).bases(50);
    let repeat = |copies| Record::new("satellite", unit.repeat(copies));
    let options = Options::for_task(Task::Megablast);
    let hits = search(&options, &database(vec![repeat(40)]), &[repeat(40)], 1).remove(0);
    assert_eq!((hits[0].hsps.len(), hits[0].hsps[0].score), (79, 2000));

    let (plan, database) = (Plan::new(options).unwrap(), database(vec![repeat(5000)]));
    let search = Search::new(&plan, &database).unwrap();
    let mut results = Vec::new();
    let keep = |result| {
        results.push(result);
        Ok(())
    };
    let queries = [repeat(2), repeat(5000), repeat(3)];
    search.run(queries.into_iter().map(Ok), keep).unwrap();
    let outcome = |result: &crate::QueryResult| (result.hits.len(), result.refusal.is_some());
    let outcomes: Vec<_> = results.iter().map(outcome).collect();
    assert_eq!(outcomes, [(1, false), (0, true), (1, false)]);
    assert!(results[1].refusal.as_ref().unwrap().contains("'satellite'"));
}

#[test]
fn an_alignment_that_drifts_far_from_its_only_hsp_is_whole() {
    let mut random = Random::new(9);
    for length in [600, 1500, 5000] {
        let template = random.bases(length);
        let mut read = template[..60].to_vec();
        let mut rest = &template[60..];
        while let Some(run) = rest.split_off(..3 + random.below(16)) {
            read.extend(run);
            read.extend([(run[run.len() - 1] + 1) % 4; 2]);
        }
        let subjects = database(vec![Record::new("", template); 8]);
        let options = Options {
            max_subjects: 2,
            ..Options::for_task(Task::Megablast)
        };
        let hits = search(&options, &subjects, &[Record::new("", read)], 1).remove(0);
        assert!(hits[0].hsps[0].subject.length() + 60 > length, "{length}");
    }
}

#[test]
fn with_affine_gaps_a_short_list_is_the_head_of_the_whole_one() {
    let mut random = Random::new(14);
    let gene = random.bases(200);
    let relative = |index: usize| {
        let part = &gene[random.below(20)..200 - random.below(20)];
        let letters = random.mutated(part, 6 + index % 23);
        // These ends make for several blocks.
        let letters = [letters, random.bases(300)].concat();
        match index % 5 {
            0 => Record::new("", reverse_complement(&letters)),
            _ => Record::new("", letters),
        }
    };
    let subjects = database((0..1500).map(relative).collect());
    let pool = rayon::ThreadPoolBuilder::new().num_threads(2).build();
    let pool = pool.unwrap();
    let listed = |max_subjects| {
        let options = Options {
            max_subjects,
            ..Options::for_task(Task::Blastn)
        };
        let (plan, mut best) = (Plan::new(options).unwrap(), Vec::new());
        let search = Search::new(&plan, &subjects).unwrap();
        let keep = |result: crate::QueryResult| {
            best.extend((result.hits.iter().take(12)).map(|hit| (hit.oid, hit.hsps[0].score)));
            Ok(())
        };
        let queries = [Ok(Record::new("", gene.clone()))].into_iter();
        pool.install(|| search.run(queries, keep)).unwrap();
        let stages = search.stages().to_string();
        let (_, aligned) = stages.split_once("\ngapped").unwrap();
        let aligned: usize = aligned.split_whitespace().next().unwrap().parse().unwrap();
        (best, aligned)
    };
    let (short, whole) = (listed(12), listed(1500));
    assert_eq!(short.0, whole.0);
    assert!(short.1 + 200 < whole.1, "{} of {}", short.1, whole.1);
}

#[test]
fn two_runs_within_the_window_are_two_hits() {
    let query = Random::new(10).bases(88);
    let mut subject = query.clone();
    subject[50] ^= 1;
    let options = Options {
        window_size: Some(40),
        ..Options::for_task(Task::Megablast)
    };
    let subjects = database(vec![Record::new("", subject)]);
    let hits = search(&options, &subjects, &[Record::new("", query)], 1).remove(0);
    assert_eq!(hits[0].hsps[0].score, 87 - 2);
}

#[test]
fn a_window_as_short_as_the_template_still_pairs_hits() {
    let mut random = Random::new(12);
    for window in 18..26 {
        let query = random.bases(120);
        let options = Options {
            window_size: Some(window),
            ..Options::for_task(Task::DcMegablast)
        };
        // Mismatches to the left hide the first hits, and so shift which of the later ones count.
        let subjects = (0..40).map(|count| {
            let mut subject = query.clone();
            (0..count).step_by(3).for_each(|at| subject[at] ^= 1);
            Record::new("", subject)
        });
        let (subjects, query) = (database(subjects.collect()), Record::new("", query));
        assert_eq!(search(&options, &subjects, &[query], 1)[0].len(), 40);
    }
}

#[test]
fn the_affine_bound_keeps_alignments_that_drift_far_from_their_only_hsp() {
    let mut random = Random::new(15);
    let gene = random.bases(600);
    let (start, rest) = gene.split_at(140);
    // No word of eleven is left beyond the start.
    let other = |run: &[u8]| vec![(run[run.len() - 1] + 1) % 4; 3];
    let longer = rest
        .chunks(10)
        .flat_map(|run| [run.to_vec(), other(run)].concat());
    let shorter = rest
        .chunks(13)
        .flat_map(|run| run[..run.len().min(10)].to_vec());
    let mut subjects = vec![Record::new("", gene[300..570].to_vec()); 60];
    subjects.insert(
        0,
        Record::new("", start.iter().copied().chain(longer).collect()),
    );
    subjects.insert(
        0,
        Record::new("", start.iter().copied().chain(shorter).collect()),
    );
    let options = Options {
        max_subjects: 2,
        ..Options::for_task(Task::Blastn)
    };
    let hits = search(&options, &database(subjects), &[Record::new("", gene)], 1).remove(0);
    assert_eq!(Vec::from_iter(hits.iter().map(|hit| hit.oid)), [1, 0]);
}

#[test]
fn the_screen_loses_no_subject() {
    let mut random = Random::new(13);
    let query = random.bases(400);
    // Some subjects end and start with neighbouring pieces of the query, so matches cross their borders.
    let mut subjects = Vec::new();
    for _ in 0..12 {
        let (start, cut) = (random.below(300), 4 * (2 + random.below(12)));
        let (before, after) = query[start..start + 100].split_at(cut);
        subjects.push([&random.bases(40), before].concat());
        subjects.push([after, &random.bases(30)].concat());
        subjects.push(random.mosaic(&query, 1).residues);
        subjects.extend((0..150).map(|length| random.bases(1 + length % 70)));
    }
    let records = || subjects.iter().map(|bases| Record::new("", bases.clone()));
    let (whole, queries) = (database(records().collect()), [Record::new("", query)]);
    for task in [Task::Megablast, Task::DcMegablast, Task::Blastn] {
        let mut options = Options::for_task(task);
        (options.search_space, options.evalue) = (Some(1 << 20), 1e-3);
        let rows = |hits: Vec<Hit>| {
            hits.into_iter()
                .flat_map(|hit| hit.hsps)
                .map(|hsp| hsp.score)
        };
        let mut screened: Vec<_> = rows(search(&options, &whole, &queries, 1).remove(0)).collect();
        // Runs this short are not screened.
        let mut plain = Vec::new();
        for few in records().collect::<Vec<_>>().chunks(15) {
            plain.extend(rows(
                search(&options, &database(few.to_vec()), &queries, 1).remove(0),
            ));
        }
        screened.sort_unstable();
        plain.sort_unstable();
        assert!(plain.len() > 15, "{task:?}");
        assert_eq!(screened, plain, "{task:?}");
    }
}

#[test]
fn an_identity_filter_alone_lists_no_scraps_of_subjects_far_down() {
    let mut random = Random::new(11);
    let query = random.bases(260);
    let mut relative = query.clone();
    (70..260).step_by(10).for_each(|at| relative[at] ^= 1);
    let stranger = [&random.bases(99), &query[..60], &random.bases(99)].concat();
    let listed = |relatives: usize, change: fn(&mut Options)| {
        let mut subjects = vec![Record::new("", stranger.clone())];
        subjects.resize(1 + relatives, Record::new("", relative.clone()));
        let mut options = Options::for_task(Task::Megablast);
        options.min_identity = 97.0;
        change(&mut options);
        search(
            &options,
            &database(subjects),
            &[Record::new("", query.clone())],
            2,
        )[0]
        .len()
    };
    assert_eq!(listed(549, |_| {}), 1);
    assert_eq!(listed(549, |options| options.max_subjects = 1), 1);
    assert_eq!(listed(550, |_| {}), 0);
    assert_eq!(listed(1300, |options| options.task = Task::Blastn), 0);
    assert_eq!(listed(550, |options| options.culling_limit = Some(1)), 0);
    assert_eq!(listed(550, |options| options.max_subjects = 501), 1);
    assert_eq!(listed(550, |options| options.min_query_coverage = 10.0), 1);
}
