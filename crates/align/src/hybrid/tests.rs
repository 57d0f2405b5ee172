use super::*;
use crate::pair_hmm::PairHmm;
use crate::samples::Dice;
use karlin_core::Molecule::Protein;
use karlin_core::alphabet::protein::STANDARD;
use karlin_core::scoring::{GapCosts, Matrix};
use karlin_core::simd;

/// BLOSUM62's λ without gaps, on the background of Robinson and Robinson.
const LAMBDA: f64 = 0.317605957635731;

fn blosum62() -> PairHmm {
    let gaps = GapCosts {
        open: 11,
        extend: 1,
    };
    PairHmm::of_scheme(&Matrix::builtin("BLOSUM62").unwrap(), LAMBDA, Some(gaps)).unwrap()
}

#[test]
fn worked_examples_have_their_scores() {
    let tryptophans = "W".repeat(300);
    for (query, subject, score) in [
        ("HEAGAWGHEE", "PAWHEAE", 5.815522),
        ("MKWVTFISLLLLFSSAYS", "GGWVTFLLLFSSAYPP", 15.345559),
        (&tryptophans, &tryptophans, 1034.789841),
    ] {
        let model = Model::of_sequence(&blosum62(), &Protein.encode(query));
        let peak = model.peak(&Protein.encode(subject));
        assert!((peak.score - score).abs() < 1e-6, "{peak:?}");
    }
}

#[test]
fn estimates_are_close_and_the_same_on_every_level() {
    let mut dice = Dice::new(8);
    let mut protein = |length| {
        (0..length)
            .map(|_| dice.pick(&STANDARD))
            .collect::<Vec<u8>>()
    };
    let query = protein(120);
    let related = (0..120).step_by(5).map(|length| query[..length].to_vec());
    let sequences: Vec<_> = related
        .chain((0..60).map(|length| protein(3 * length)))
        .collect();
    let model = Model::of_sequence(&blosum62(), &query);
    for is_summed in [false, true] {
        let short = ShortModel::new(&model, is_summed);
        let estimates = |(_, level)| {
            Subjects::new(level, sequences.iter().map(Vec::as_slice).collect()).estimates(&short)
        };
        let by_level: Vec<_> = simd::available().into_iter().map(estimates).collect();
        assert!(by_level.iter().all(|estimates| *estimates == by_level[0]));
        for (&estimate, subject) in by_level[0].iter().zip(&sequences) {
            let Sums { peak, total } = model.sums(subject, None);
            let exact = (if is_summed { total } else { peak.score } as f32).min(HIGHEST_ESTIMATE);
            assert!(
                estimate == exact || (estimate - exact).abs() < 0.1,
                "{estimate} for {exact}"
            );
        }
    }
}

/// A random protein, and its model with other chances of gaps at each position.
pub(super) fn varied_model(dice: &mut Dice, length: usize) -> (Vec<u8>, Model) {
    let query = Vec::from_iter((0..length).map(|_| dice.pick(&STANDARD)));
    let mut model = Model::of_sequence(&blosum62(), &query);
    for node in &mut model.nodes {
        node.steps = Steps::affine(dice.pick(&[0.002, 0.02, 0.1]), dice.pick(&[0.5, 0.7, 0.9]));
        node.steps.pair_to_deletion *= dice.pick(&[0.3, 1.0]);
    }
    (query, model)
}

/// The query with a deletion, an insertion and changed letters, between random flanks.
fn relative(dice: &mut Dice, query: &[u8]) -> Vec<u8> {
    let third = query.len() / 3;
    let mut random = |length| Vec::from_iter((0..length).map(|_| dice.pick(&STANDARD)));
    let (before, inserted, after) = (random(9), random(6), random(300));
    let parts = [
        &before,
        &query[..third],
        &query[third + (third / 5).min(12)..2 * third],
        &inserted,
        &query[2 * third..],
        &after,
    ];
    let mut subject = parts.concat();
    (subject.iter_mut().step_by(4)).for_each(|letter| *letter = dice.pick(&STANDARD));
    subject
}

#[test]
fn striped_sums_are_the_plain_ones_on_every_level() {
    let mut dice = Dice::new(9);
    for length in [1, 7, 16, 17, 50, 130, 300] {
        let (query, model) = varied_model(&mut dice, length);
        let subject = relative(&mut dice, &query);
        let chances = |_| [(); 20].map(|()| dice.pick(&[0.02, 0.05, 0.08]));
        let chances = Vec::from_iter(subject.iter().map(chances));
        for expected in [None, Some(&chances[..])] {
            let sums = |(_, level)| {
                Striped::new(level, model.start, &model.nodes).sums(&subject, expected)
            };
            let by_level = Vec::from_iter(simd::available().into_iter().map(sums));
            assert!(by_level.iter().all(|sums| *sums == by_level[0]));
            let (found, plain) = (by_level[0], model.sums(&subject, expected));
            let ends = |Sums { peak, .. }| (peak.query_end, peak.subject_end);
            assert!(
                (found.peak.score - plain.peak.score).abs() < 0.02
                    && (found.total - plain.total).abs() < 0.02
                    && (length < 16 || ends(found) == ends(plain)),
                "{found:?} for {plain:?}"
            );
        }
    }
}

#[test]
fn the_traced_path_is_the_likeliest_one_to_the_peak() {
    let mut dice = Dice::new(10);
    for length in [30, 60, 100, 150, 700] {
        let (query, model) = varied_model(&mut dice, length);
        let subject = relative(&mut dice, &query);
        let peak = model.peak(&subject);
        // The log weights of the best paths that end in a pair, a deletion and an insertion.
        let mut cells = vec![[f64::NEG_INFINITY; 3]; peak.subject_end + 1];
        let mut above = model.start;
        for Node { odds, steps } in &model.nodes[..peak.query_end] {
            let best = |cell: [f64; 3], chances: [f64; 3]| {
                (0..3)
                    .map(|kind| cell[kind] + chances[kind].ln())
                    .fold(f64::NEG_INFINITY, f64::max)
            };
            let before = cells.clone();
            for (column, &letter) in subject[..peak.subject_end].iter().enumerate() {
                let to_pair = [
                    above.pair_to_pair,
                    above.deletion_to_pair,
                    above.insertion_to_pair,
                ];
                cells[column + 1] = [
                    odds[usize::from(letter)].ln() + best(before[column], to_pair).max(0.0),
                    best(
                        before[column + 1],
                        [above.pair_to_deletion, above.deletion_to_deletion, 0.0],
                    ),
                    best(
                        cells[column],
                        [steps.pair_to_insertion, 0.0, steps.insertion_to_insertion],
                    ),
                ];
            }
            above = *steps;
        }
        let found = trace(&model.nodes, &subject, None, peak);
        assert!(
            (found.score - cells[peak.subject_end][0]).abs() < 1e-6,
            "{found:?}"
        );
        let (query, subject, run) = found.path.pieces().last().unwrap();
        assert_eq!(
            (query + run, subject + run),
            (found.query.len(), found.subject.len())
        );
        assert!(found.path.pieces().count() >= 3 || length < 60);
    }
}
