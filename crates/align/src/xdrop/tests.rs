use super::*;
use crate::samples::{Dice, rescore};
use karlin_core::Molecule::Dna;
use karlin_core::scoring::Matrix;
use karlin_core::simd;

const BLASTN: GapCosts = GapCosts { open: 5, extend: 2 };

#[test]
fn every_level_equals_the_plain_twin() {
    let levels = simd::available().into_iter();
    let mut extenders: Vec<_> = levels
        .map(|(name, level)| (name, Extender::new(level)))
        .collect();
    let mut dice = Dice::new(1);
    for case in 0..2000 {
        let letters = dice.pick(&[2, 4, 20, 28]);
        let scale = dice.pick(&[1, 1, 1, 3, 32, 32, 700]);
        let length = dice.pick(&[1, 5, 40, 150, 600]);
        let query = dice.sequence(length, letters);
        let percent = dice.pick(&[0, 5, 30, 60, 100]);
        let subject = dice.relative(&query, letters, percent);
        let by_position = dice.below(3) == 0;
        let rows = dice.rows(&query, by_position, letters, scale);
        let profile = Profile {
            letters: &query,
            rows: &rows,
            by_position,
        };
        let gaps = GapCosts {
            open: scale * dice.pick(&[0, 2, 5, 11]),
            extend: scale * dice.pick(&[1, 1, 2, 5]),
        };
        let xdrop = dice.within(0..=scale * 125);
        let (origin, direction) = match dice.below(4) {
            0 => (
                (dice.below(length + 1), dice.below(subject.len() + 1)),
                Direction::Left,
            ),
            1 => ((length, subject.len()), Direction::Left),
            _ => ((0, 0), Direction::Right),
        };
        let quadrant = Quadrant::of_profile(profile, &subject, origin, direction, gaps, xdrop);
        let mut expected_path = Path::default();
        let expected = plain::Scratch::default().fill(&quadrant, Some(&mut expected_path));
        for (name, extender) in &mut extenders {
            let mut path = Path::default();
            assert_eq!(
                extender.fill(&quadrant, None),
                expected,
                "{name}, case {case}"
            );
            assert_eq!(extender.fill(&quadrant, Some(&mut path)), expected);
            assert_eq!(path, expected_path, "{name}, case {case}");
        }
    }
}

#[test]
fn a_traced_path_has_the_score_and_extent_reported() {
    let mut extender = Extender::new(Level::new());
    let mut dice = Dice::new(2);
    for _ in 0..500 {
        let query = dice.sequence(80, 4);
        let mut subject = dice.relative(&query, 4, 30);
        subject.push(0);
        let matrix = Matrix::dna(2, -3);
        let profile = Profile::of_sequence(&query, &matrix);
        let at = dice.below(subject.len().min(80));
        let (found, path) = extender.trace(profile, &subject, (at, at), BLASTN, 40);
        let start = (found.query.start, found.subject.start);
        let end = (found.query.end, found.subject.end);
        let (score, reached) = rescore(profile, &subject, start, BLASTN, &path);
        assert_eq!(reached, end);
        // As in BLAST+, a gap across the anchor is opened by each half.
        assert!([0, BLASTN.open].contains(&(score - found.score)));
        let ends = [path.runs().first(), path.runs().last()];
        assert!(ends.iter().flatten().all(|run| run.column == Column::Pair));
    }
}

#[test]
fn a_gap_is_crossed_only_within_xdrop() {
    let query = Dna.encode("ACGTACGGTCAGCATTGACCGTAGGCTA");
    let subject = Dna.encode("ACGTACGGTCAGCAAAAATTGACCGTAGGCTA");
    let matrix = Matrix::dna(2, -3);
    let profile = Profile::of_sequence(&query, &matrix);
    let mut extender = Extender::new(Level::new());
    assert_eq!(
        extender.score(profile, &subject, (3, 3), BLASTN, 12).score,
        28
    );
    assert_eq!(
        extender.score(profile, &subject, (3, 3), BLASTN, 13).score,
        56 - 13
    );
}

#[test]
fn packed_bases_extend_as_unpacked_ones() {
    let mut extender = Extender::new(Level::new());
    let mut dice = Dice::new(3);
    let matrix = Matrix::dna(2, -3);
    for _ in 0..200 {
        let subject = dice.sequence(203, 4);
        let query = dice.relative(&subject, 4, 10);
        let pack = |bases: &[u8]| (0..).zip(bases).map(|(i, base)| base << (6 - 2 * i)).sum();
        let packed: Vec<u8> = subject.chunks(4).map(pack).collect();
        let at = dice.below(query.len().min(203));
        let origin = (at + 1, at + 1);
        let found = extender.score_packed(&matrix.rows, &query, (&packed, 203), origin, BLASTN, 33);
        let transposed = Profile::of_sequence(&subject, &matrix);
        let Extension {
            score,
            query: subject,
            subject: query,
        } = extender.score(transposed, &query, (at, at), BLASTN, 33);
        assert_eq!(
            found,
            Extension {
                score,
                query,
                subject
            }
        );
    }
}
