use super::ProteinSeeder;
use super::automaton::Automaton;
use super::dense;
use super::join::{Join, Subjects};
use super::pieces::Locator;
use super::rule::{ProteinRule, WordHit};
use super::sweep::Sweep;
use super::ungapped::UngappedExtension;
use crate::hsp::QueryResult;
use crate::pair::UngappedHsp;
use crate::pipeline::Search;
use crate::plan::Plan;
use crate::plan::matrix_file::MatrixFile;
use crate::plan::options::{Composition, Options};
use crate::plan::task::Task;
use crate::prepare::batch::Batch;
use crate::prepare::block::Block;
use crate::prepare::cutoffs::Totals;
use crate::seed::seeder::Seeder;
use karlin_core::Molecule::Protein;
use karlin_core::{Record, simd};
use karlin_db::Database;
use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{RngCore, SeedableRng};
use std::collections::BTreeSet;
use std::ops::Range;

/// Sequences of many lengths, spliced from mutated stretches of one ancestor, with odd letters.
fn relatives(
    random: &mut Xoshiro256PlusPlus,
    ancestor: &[u8],
    count: usize,
    longest: usize,
) -> Vec<Record> {
    let mut below = |limit: usize| random.next_u32() as usize % limit;
    let mut relative = |_| {
        let (length, mut residues) = (1 + below(longest), Vec::new());
        while residues.len() < length {
            let (start, changed) = (below(ancestor.len()), below(100));
            for &letter in ancestor[start..].iter().take(below(90)) {
                residues.push(if below(100) < changed {
                    1 + below(27) as u8
                } else {
                    letter
                });
            }
        }
        residues.truncate(length);
        let start = below(length);
        let lower_case = std::iter::once(start..length.min(start + below(9))).collect();
        Record {
            title: "relative".into(),
            residues,
            lower_case,
        }
    };
    (0..count).map(&mut relative).collect()
}

/// Hands `check` related queries and subjects, whose ancestor has `kinds` kinds of letter.
pub(crate) fn with_relatives(
    (seed, kinds): (u64, u32),
    queries: (usize, usize),
    change: impl Fn(&mut Options),
    check: impl Fn(&Batch, &Block),
) {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let ancestor: Vec<_> = (0..300)
        .map(|_| 1 + (random.next_u32() % kinds) as u8)
        .collect();
    let mut options = Options::for_task(Task::Blastp);
    (options.lower_case_masking, options.soft_masking) = (true, true);
    change(&mut options);
    let plan = Plan::new(options).unwrap();
    let subjects = relatives(&mut random, &ancestor, 60, 300)
        .into_iter()
        .map(Ok);
    let database = Database::from_records(Protein, "subjects", subjects, false).unwrap();
    let queries = relatives(&mut random, &ancestor, queries.0, queries.1);
    let batch = Batch::new(&plan, Totals::new(&plan, &database), queries);
    let block = Block::read(
        &plan,
        &database,
        0..database.oid_count(),
        Default::default(),
    )
    .unwrap();
    check(&batch, &block);
}

fn finders_equal_the_automaton(seed: u64, queries: (usize, usize), change: impl Fn(&mut Options)) {
    with_relatives((seed, 22), queries, change, check_finders);
}

fn check_finders(batch: &Batch, block: &Block) {
    check_rule(ProteinRule::new(batch), batch, block);
}

fn check_rule(rule: ProteinRule, batch: &Batch, block: &Block) {
    let letters = &block.letters[..];
    let page = batch.contexts[0].range.start..batch.contexts.last().unwrap().range.end;
    let subjects = block.frames[0].range.start + 5..block.frames[58].range.end - 1;
    let sorted = |mut hits: Vec<WordHit>| {
        hits.sort();
        hits.dedup();
        hits
    };
    let mut expected = sorted(Automaton::new(&rule).hits(letters, subjects.clone()));
    let all = expected.len();
    expected.retain(|hit| rule.passes_prefilters(hit.query(), letters, hit.subject()));
    assert!(expected.len() > 100 && expected.len() < all);

    let extension = UngappedExtension {
        rule: &rule,
        batch,
        contexts: &Locator::new(batch.contexts.iter().map(|context| context.range.clone())),
        block,
        frames: &Locator::new(
            block
                .frames
                .iter()
                .map(|subject_frame| subject_frame.range.clone()),
        ),
        window: batch.plan.options.blast_window(),
    };
    let hsps = |hits: &[WordHit]| {
        let mut hsps = Vec::new();
        extension.hsps(hits, &mut hsps);
        hsps
    };
    let sorted_hsps = |mut hsps: Vec<UngappedHsp>| {
        hsps.sort();
        hsps
    };
    let between_repeats = dense::hsps(&extension, &page, &subjects);
    assert!(sorted_hsps(between_repeats) == sorted_hsps(hsps(&expected)));
    let joins = [false, true].map(|is_shared| Join::sharing(&rule, page.clone(), is_shared));
    let mut loaded = Subjects::default();
    for (name, level) in simd::available() {
        loaded.load(level, &rule, letters, subjects.clone());
        for join in &joins {
            let mut joined = Vec::new();
            join.find(level, &rule, (letters, &loaded), usize::MAX, &mut joined);
            assert!(sorted(joined) == expected, "the join on {name}");
        }

        let mut checked = 0;
        for contexts in (1..=3).flat_map(|count| batch.contexts.windows(count).take(9)) {
            let queries = contexts[0].range.start..contexts[contexts.len() - 1].range.end;
            if let Some(sweep) = Sweep::new(level, batch, contexts) {
                let (mut swept, mut theirs) = (Vec::new(), expected.clone());
                sweep.find(&rule, letters, subjects.clone(), usize::MAX, &mut swept);
                theirs.retain(|hit| queries.contains(&hit.query()));
                assert!(swept.iter().all(|hit| theirs.binary_search(hit).is_ok()));
                let theirs = hsps(&theirs);
                checked += theirs.len();
                assert!(hsps(&sorted(swept)) == theirs, "the sweep on {name}");
            }
        }
        assert!(checked > 0, "no query fits the sweep on {name}");
    }
}

#[test]
fn both_finders_give_the_hsps_of_the_automatons_prefiltered_hits() {
    finders_equal_the_automaton(1, (6, 500), |_| {});
    finders_equal_the_automaton(2, (40, 30), |_| {});
    finders_equal_the_automaton(8, (9, 400), |options| {
        options.composition = Composition::Off
    });
    finders_equal_the_automaton(11, (20, 200), |options| {
        (options.gapped, options.composition) = (false, Composition::Off)
    });
    finders_equal_the_automaton(3, (12, 500), |options| options.threshold = 13.0);
}

#[test]
fn both_finders_do_so_where_words_fill_every_lane() {
    with_relatives((9, 2), (3, 80), |_| {}, check_finders);
}

#[test]
fn both_finders_do_so_with_four_letters_of_a_long_word() {
    let fast = |options: &mut Options| *options = Options::for_task(Task::BlastpFast);
    for queries in [(3, 300), (9, 400)] {
        with_relatives((10, 8), queries, fast, |batch, block| {
            check_rule(ProteinRule::indexing(batch, 4), batch, block)
        });
    }
}

#[test]
fn four_letters_are_indexed_only_where_their_neighbours_are_few() {
    let indexes_four = |change: fn(&mut Options)| {
        let mut options = Options::for_task(Task::BlastxFast);
        change(&mut options);
        Plan::new(options).unwrap().indexes_long_words()
    };
    assert!(indexes_four(|_| {}));
    assert!(!indexes_four(|options| options.threshold = 11.0));
    assert!(!indexes_four(|options| {
        (options.matrix, options.gap_open, options.gap_extend) = ("PAM250".into(), 14, 2);
    }));
}

#[test]
fn they_do_so_for_other_words_and_matrices() {
    finders_equal_the_automaton(4, (30, 60), |options| {
        *options = Options::for_task(Task::BlastpShort)
    });
    finders_equal_the_automaton(5, (4, 400), |options| options.threshold = 99.0);
    finders_equal_the_automaton(6, (4, 400), |options| {
        (options.word_size, options.threshold) = (5, 20.0)
    });
    finders_equal_the_automaton(7, (4, 400), |options| {
        (options.matrix, options.gap_open, options.gap_extend) = ("PAM250".into(), 14, 2);
    });
}

#[test]
fn hsps_of_rare_letters_pass_the_window_under_pam30() {
    let plan = Plan::new(Options {
        matrix: "PAM30".into(),
        gap_open: 9,
        ..Options::for_task(Task::Blastp)
    })
    .unwrap();
    for (own, other) in [
        ("CVFWNYIDHAWSANGC", "CVFWDEVQETWDDSGC"),
        (
            "QHQAMHAGQRNYICELCGHSSKTSSALAVHRRTH",
            "QHQRTHTGEKPYVCRECGRGFTQKSVLIQHQRTH",
        ),
    ] {
        let record = |letters: String| Record::new("rare", Protein.encode(letters));
        let subject = [Ok(record(format!("AA{other}AA")))].into_iter();
        let database = Database::from_records(Protein, "subjects", subject, false).unwrap();
        let totals = Totals {
            scale: 1,
            letters: 1 << 30,
            ..Totals::new(&plan, &database)
        };
        let flank = "MKLSTEAGRDPILKNTEGSAVRQPLDFG".repeat(4);
        let batch = Batch::new(&plan, totals, vec![record(format!("{flank}{own}{flank}"))]);
        let block = Block::read(&plan, &database, 0..1, Default::default()).unwrap();
        let query = batch.contexts[0].range.start + flank.len();
        let subject = block.frames[0].range.start + 2;
        assert!(
            ProteinRule::new(&batch).passes_prefilters(query, &block.letters, subject),
            "{own}"
        );
    }
}

#[test]
fn a_finely_scaled_matrix_keeps_its_short_hsps() {
    let coarse = Plan::new(Options::for_task(Task::Blastp)).unwrap().matrix;
    let letters = "ARNDCQEGHILKMFPSTWYV";
    let mut text: String = letters.chars().map(|letter| format!(" {letter}")).collect();
    for (letter, &row) in letters.chars().zip(&Protein.encode(letters)) {
        text += &format!("\n{letter}");
        for column in Protein.encode(letters) {
            text += &format!(
                " {}",
                70 * coarse.rows[usize::from(row)][usize::from(column)] + 1
            );
        }
    }
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    let plan = Plan::new(Options {
        matrix_file: MatrixFile::find(file.path().to_str().unwrap()).unwrap(),
        gapped: false,
        evalue: 0.05,
        composition: Composition::Off,
        ..Options::for_task(Task::Blastp)
    })
    .unwrap();
    let record = |letters: &str| Ok(Record::new("short", Protein.encode(letters)));
    let subjects = [record("DDDDWCWDDDD")].into_iter();
    let database = Database::from_records(Protein, "subjects", subjects, false).unwrap();
    let mut scores = Vec::new();
    let keep = |result: QueryResult| {
        scores.extend(result.hits.iter().map(|hit| hit.hsps[0].score));
        Ok(())
    };
    let search = Search::new(&plan, &database).unwrap();
    search
        .run([record("KAVLILWCWLILVSETG")].into_iter(), keep)
        .unwrap();
    assert_eq!(scores, [70 * (11 + 9 + 11) + 3]);
}

fn search(options: Options, queries: &[String], subjects: &[String]) -> Vec<QueryResult> {
    let records = |side: &[String]| {
        let record = |letters| Ok(Record::new("protein", Protein.encode(letters)));
        side.iter().map(record).collect::<Vec<_>>().into_iter()
    };
    let database = Database::from_records(Protein, "subjects", records(subjects), false).unwrap();
    let (plan, mut results) = (Plan::new(options).unwrap(), Vec::new());
    let keep = |result| {
        results.push(result);
        Ok(())
    };
    let search = Search::new(&plan, &database).unwrap();
    search.run(records(queries), keep).unwrap();
    results
}

#[test]
fn repeats_that_are_too_many_to_list_get_their_rows() {
    let options = Options {
        composition: Composition::Off,
        ..Options::for_task(Task::Blastp)
    };
    let repeats = |lengths: &[usize]| {
        lengths
            .iter()
            .map(|&length| "Q".repeat(length))
            .collect::<Vec<_>>()
    };
    let results = search(options, &repeats(&[400, 9000, 50]), &repeats(&[300, 700]));
    let best = |result: &QueryResult| {
        result
            .hits
            .iter()
            .map(|hit| hit.hsps[0].score / 5)
            .collect::<Vec<_>>()
    };
    let best: Vec<_> = results.iter().map(best).collect();
    assert_eq!(best, [[400, 300], [700, 300], [50, 50]]);
}

#[test]
fn long_words_hit_by_classes_of_letters() {
    let letters = |odd: [&str; 3]| {
        let quarter = |index: usize| {
            format!(
                "{}{}",
                ["ACD", "GHW", "NPF", "YWC", "DAG"][index % 5],
                odd[index % 3]
            )
        };
        [(0..15).map(quarter).collect::<String>()]
    };
    let options = Options {
        threshold: 100.0,
        window_size: Some(15),
        ..Options::for_task(Task::BlastpFast)
    };
    let results = search(
        options,
        &letters(["I", "L", "K"]),
        &letters(["V", "M", "R"]),
    );
    assert_eq!(results[0].hits[0].hsps[0].query.range(), 0..60);
}

#[test]
fn the_identity_matrix_is_never_adjusted() {
    let mut options = Options::for_task(Task::Blastp);
    options.set_matrix("identity");
    assert_eq!(Plan::new(options.clone()).unwrap().warning(), None);
    options.composition = Composition::Conditional;
    assert!(Plan::new(options.clone()).unwrap().warning().is_some());
    let protein = ["MKLSTEAGRDPILKNTEGSAVRQPLDFG".to_string()];
    assert_eq!(
        search(options, &protein, &protein)[0].hits[0].hsps[0].score,
        9 * 28
    );
}

#[test]
fn the_screen_passes_every_subject_with_an_hsp_and_few_others() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(21);
    let mut letters = |count: usize| -> Vec<u8> {
        (0..count)
            .map(|_| 1 + (random.next_u32() % 20) as u8)
            .collect()
    };
    let query = letters(200);
    let mut subjects = vec![query[5..].to_vec()];
    // Pieces of the query start and end subjects, the first and the last among them.
    for start in (0..100).step_by(7) {
        subjects.push([&query[start..start + 20], &letters(start)].concat());
        subjects.extend((0..30).map(|length| letters(1 + 3 * length)));
        subjects.push([&letters(start), &query[start..start + 20]].concat());
    }
    let records = subjects
        .into_iter()
        .map(|letters| Ok(Record::new("", letters)));
    let database = Database::from_records(Protein, "", records, false).unwrap();
    let options = Options {
        database_size: Some(1 << 30),
        ..Options::for_task(Task::Blastp)
    };
    let (plan, all) = (Plan::new(options).unwrap(), 0..database.oid_count());
    let batch = Batch::new(
        &plan,
        Totals::new(&plan, &database),
        vec![Record::new("", query)],
    );
    let seeder = ProteinSeeder::new(&batch);
    assert!(seeder.can_screen());
    let run = database.packed_run(all.clone(), 1 << 20).unwrap().unwrap();
    let stretches = seeder.screen(run.bytes().unwrap(), usize::MAX).unwrap();
    let oids = |bytes: &Range<usize>| {
        run.oid_at(bytes.start).unwrap()..=run.oid_at(bytes.end - 1).unwrap()
    };
    let passed: BTreeSet<_> = stretches.iter().flat_map(oids).collect();
    let block = Block::read(&plan, &database, all.clone(), Default::default()).unwrap();
    let hsps = seeder.ungapped_hsps(&block, &Default::default());
    let with_hsps: BTreeSet<_> = hsps.iter().map(|hsp| hsp.subject_frame).collect();
    assert!(with_hsps.len() >= 30 && with_hsps.is_subset(&passed));
    assert!(passed.len() < all.len() / 4);
}
