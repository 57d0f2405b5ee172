use super::*;
use crate::samples::Dice;
use karlin_core::scoring::{FORBIDDEN, Matrix};
use karlin_core::translate::GeneticCode;
use karlin_core::{Frame, Molecule, simd};

/// The score of a traced extension, from its columns. They must use up its letters and bases.
fn rescore(extension: &Extension) -> i32 {
    let (problem, (path, frameshifts)) = (extension.problem, extension.trace());
    let (mut letter, mut base) = (extension.protein.start, extension.bases.start);
    let mut score = -problem.frameshift * frameshifts.len() as i32;
    let (mut frameshifts, mut codons) = (frameshifts.iter().peekable(), 0);
    for run in path.runs().iter().filter(|run| run.column != Column::Pair) {
        score -= problem.gaps.open + run.length as i32 * problem.gaps.extend;
    }
    for column in path.columns() {
        if let Some(shift) = frameshifts.next_if(|shift| shift.codons == codons) {
            base = base.strict_add_signed(shift.bases.into());
        }
        if column == Column::Pair {
            score += (problem.protein).score(letter, problem.frames[base % 3][base / 3]);
        }
        letter += usize::from(column != Column::SubjectOnly);
        base += 3 * usize::from(column != Column::QueryOnly);
        codons += u32::from(column != Column::QueryOnly);
    }
    assert_eq!(frameshifts.next(), None);
    assert_eq!((letter, base), (extension.protein.end, extension.bases.end));
    score
}

#[test]
fn every_level_equals_the_plain_twin_and_traces_its_score() {
    const LETTERS: usize = 20;
    let mut dice = Dice::new(1);
    let mut extenders = Vec::from_iter(simd::available().iter().map(|one| Extender::new(one.1)));
    for trial in 0..300 {
        let (scale, length) = (dice.pick(&[1, 1, 32, 100]), 1 + dice.below(300));
        let protein = dice.sequence(length, LETTERS);
        let by_position = dice.below(3) == 0;
        let mut rows = dice.rows(&protein, by_position, LETTERS, scale);
        rows.iter_mut().for_each(|row| row[0] = FORBIDDEN);
        // The amino acid that starts at each base: a relative's, with others between them.
        let (mut codons, changed) = (Vec::new(), dice.pick(&[5, 20, 50]));
        for letter in dice.relative(&protein, LETTERS, changed) {
            let skipped = [1, 3].get(dice.below(24)).copied().unwrap_or(2);
            codons.push(letter);
            codons.extend(dice.sequence(skipped, LETTERS));
        }
        codons.extend(dice.sequence(3, LETTERS));
        let frames =
            [0, 1, 2].map(|frame| Vec::from_iter(codons[frame..].iter().step_by(3).copied()));
        let letter = dice.below(length);
        let problem = Problem {
            protein: Profile {
                letters: &protein,
                rows: &rows,
                by_position,
            },
            frames: frames.each_ref().map(Vec::as_slice),
            anchor: (letter, (3 * letter).min(codons.len() - 1)),
            gaps: GapCosts {
                open: scale * dice.pick(&[0, 5, 11, 11, 3000]),
                extend: scale * dice.pick(&[1, 1, 2, 40]),
            },
            frameshift: scale * dice.pick(&[4, 15, 15, 1000]),
            xdrop: scale * dice.pick(&[0, 20, 65, 65, 1000]),
            band: dice.pick(&[Band::Narrow, Band::Wide]),
        };
        let expected = Side::both(&problem).map(|side| plain::best_cell(side, codons.len()));
        for extender in &mut extenders {
            let extension = extender.extend(problem);
            let found = extension.tables.each_ref().map(|table| table.best);
            assert_eq!(found, expected, "trial {trial}");
            assert_eq!(rescore(&extension), extension.score, "trial {trial}");
        }
    }
}

#[test]
fn an_added_base_is_skipped_and_a_lost_one_is_made_up_for() {
    let (matrix, code) = (
        Matrix::builtin("BLOSUM62").unwrap(),
        GeneticCode::new(1).unwrap(),
    );
    let protein = Molecule::Protein.encode("WCHYMWCHYPWCHYM");
    // There is a C too many after the first M, and the last base of P is lost.
    let dna = Molecule::Dna.encode("GGTGGTGTCATTATATGCTGGTGTCATTATCCTGGTGTCATTATATGGG");
    let frames = [1, 2, 3].map(|frame| code.translate(&dna, Frame::Translated(frame)));
    for anchor in [(0, 2), (6, 21), (14, 44)] {
        let mut extender = Extender::new(Level::new());
        let extension = extender.extend(Problem {
            protein: Profile::of_sequence(&protein, &matrix),
            frames: frames.each_ref().map(Vec::as_slice),
            anchor,
            gaps: GapCosts {
                open: 11,
                extend: 1,
            },
            frameshift: 15,
            xdrop: 40,
            band: Band::Narrow,
        });
        assert_eq!(extension.score, 3 * 35 + 5 + 7 + 5 - 2 * 15);
        assert_eq!((&extension.protein, &extension.bases), (&(0..15), &(2..47)));
        let shifts = [(5, 1), (10, -1)].map(|(codons, bases)| Frameshift { codons, bases });
        assert_eq!(extension.trace(), (Path::ungapped(15), shifts.into()));
    }
}
