use super::*;
use crate::samples::{Dice, rescore};
use karlin_core::Molecule::Protein;
use karlin_core::scoring::{GapCosts, Matrix, Profile};
use karlin_core::simd::{self, Level};

const MODES: [Mode; 3] = [Mode::Global, Mode::Semiglobal, Mode::Local];

fn plus_minus_one() -> Matrix {
    let rows = std::array::from_fn(|a| std::array::from_fn(|b| if a == b { 1 } else { -1 }));
    Matrix {
        name: String::new(),
        rows,
    }
}

/// The score and the rows of each best alignment, at gap costs 0/1.
fn ties(query: &str, subject: &str, mode: Mode) -> Vec<(i32, String, String)> {
    let (letters, matrix) = (Protein.encode(query), plus_minus_one());
    let problem = Problem {
        profile: Profile::of_sequence(&letters, &matrix),
        subject: &Protein.encode(subject),
        mode,
        gaps: GapCosts { open: 0, extend: 1 },
    };
    let text = |found: Alignment| {
        let (top, bottom) = found.path.rows(
            &query.as_bytes()[found.query],
            &subject.as_bytes()[found.subject],
        );
        (found.score, top, bottom)
    };
    FullTable::new(problem)
        .unwrap()
        .best_alignments(9)
        .into_iter()
        .map(text)
        .collect()
}

#[test]
fn worked_examples_have_their_alignments() {
    let global = ties("YEKPCA", "EKPCWA", Mode::Global);
    assert_eq!(global, [(3, "YEKPC-A".into(), "-EKPCWA".into())]);
    let local = ties("AEKPCAYENNEF", "AECAYENEPILA", Mode::Local);
    assert_eq!(local[0], (5, "CAYEN".into(), "CAYEN".into()));
    assert!(local.contains(&(5, "CAYENNE".into(), "CAYE-NE".into())));
    assert_eq!(ties("AAAA", "AA", Mode::Global).len(), 6);
    assert_eq!(
        ties("AAAA", "CC", Mode::Local),
        [(0, String::new(), String::new())]
    );
}

#[test]
fn worked_examples_have_their_blosum62_scores() {
    let matrix = Matrix::builtin("BLOSUM62").unwrap();
    for (query, subject, scores) in [
        ("HEAGAWGHEE", "PAWHEAE", [1, 15, 17]),
        ("MKWVTFISLLLLFSSAYS", "GGWVTFLLLFSSAYPP", [31, 43, 49]),
    ] {
        let (query, subject) = (Protein.encode(query), Protein.encode(subject));
        let problem = |mode| Problem {
            profile: Profile::of_sequence(&query, &matrix),
            subject: &subject,
            mode,
            gaps: GapCosts {
                open: 11,
                extend: 1,
            },
        };
        let score = |mode| Aligner::new(Level::new()).score(&problem(mode)).unwrap();
        assert_eq!(MODES.map(score), scores);
    }
}

#[test]
fn every_level_and_memory_limit_gives_the_whole_tables_alignment() {
    let levels = simd::available().into_iter();
    let mut aligners: Vec<_> = levels
        .map(|(name, level)| (name, Aligner::new(level)))
        .collect();
    let mut dice = Dice::new(4);
    for case in 0..3000 {
        let letters = dice.pick(&[2, 4, 28]);
        let scale = dice.pick(&[1, 1, 50, 2000]);
        let length = if case % 50 == 0 { 400 } else { dice.below(70) };
        let query = dice.sequence(length, letters);
        let percent = dice.pick(&[5, 30, 100]);
        let flank = dice.pick(&[0, 0, 3, 40]);
        let mut subject = dice.sequence(flank, letters);
        let part = &query[dice.pick(&[0, length / 3])..];
        subject.extend(dice.relative(part, letters, percent));
        let by_position = dice.below(3) == 0;
        let rows = dice.rows(&query, by_position, letters, scale);
        let profile = Profile {
            letters: &query,
            rows: &rows,
            by_position,
        };
        let gaps = GapCosts {
            open: scale * dice.pick(&[0, 1, 2, 11, 9000]),
            extend: scale * dice.pick(&[1, 1, 3]),
        };
        let problem = Problem {
            profile,
            subject: &subject,
            mode: dice.pick(&MODES),
            gaps,
        };
        let ties = FullTable::new(problem).unwrap().best_alignments(4);
        for tie in &ties {
            let (start, end) = (
                (tie.query.start, tie.subject.start),
                (tie.query.end, tie.subject.end),
            );
            assert_eq!(
                rescore(profile, &subject, start, gaps, &tie.path),
                (ties[0].score, end)
            );
        }
        for (name, aligner) in &mut aligners {
            (aligner.tiles.height, aligner.tiles.width) =
                ([3, 50][case % 2], [32, 64][case / 2 % 2]);
            assert_eq!(
                aligner.score(&problem).unwrap(),
                ties[0].score,
                "{name}, case {case}"
            );
            for cells in [0, usize::MAX] {
                let found = aligner.align_keeping(&problem, cells).unwrap();
                assert_eq!(found, ties[0], "{name}, case {case}, {cells} cells");
            }
        }
    }
}

#[test]
fn subjects_side_by_side_score_as_they_do_alone() {
    let mut dice = Dice::new(5);
    for case in 0..24 {
        let letters = dice.pick(&[4, 28]);
        let scale = dice.pick(&[1, 1, 40]);
        let length = dice.below(90);
        let query = dice.sequence(length, letters);
        let subject = |_| {
            let (start, percent) = (dice.below(length + 1), dice.pick(&[10, 100, 100]));
            dice.relative(&query[start..], letters, percent)
        };
        let sequences: Vec<_> = (0..case * 8).map(subject).collect();
        let by_position = case % 2 == 0;
        let rows = dice.rows(&query, by_position, letters, scale);
        let profile = Profile {
            letters: &query,
            rows: &rows,
            by_position,
        };
        let gaps = GapCosts {
            open: dice.pick(&[0, 11, 200]),
            extend: dice.pick(&[1, 2]),
        };
        let alone = |subject: &Vec<u8>| {
            let table = FullTable::new(Problem {
                profile,
                subject,
                mode: Mode::Local,
                gaps,
            });
            table.unwrap().best_alignments(1)[0].score
        };
        let expected: Vec<_> = sequences.iter().map(alone).collect();
        for (name, level) in simd::available() {
            let subjects = Subjects::new(level, sequences.iter().map(Vec::as_slice).collect());
            let scores = subjects.local_scores(&mut Aligner::new(level), profile, gaps);
            assert_eq!(scores.unwrap(), expected, "{name}, case {case}");
        }
    }
}

#[test]
fn unusable_costs_are_refused() {
    let matrix = plus_minus_one();
    let refusal = |open, extend| {
        let problem = Problem {
            profile: Profile::of_sequence(&[1; 9], &matrix),
            subject: &[1; 9],
            mode: Mode::Global,
            gaps: GapCosts { open, extend },
        };
        Aligner::new(Level::new())
            .score(&problem)
            .unwrap_err()
            .to_string()
    };
    assert!(refusal(-1, 1).contains("0 or more"));
    assert!(refusal(5, 0).contains("1 or more"));
    assert!(refusal(i32::MAX, i32::MAX).contains("32 bits"));
}
