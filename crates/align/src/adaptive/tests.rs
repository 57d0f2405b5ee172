use super::*;
use crate::samples::{Dice, rescore};
use crate::xdrop;
use karlin_core::scoring::Profile;
use karlin_core::simd;

/// The plain twin of the kernel, for an extension to the right.
fn plain(scores: &Scores, query: &[u8], subject: &[u8]) -> Option<Reach> {
    type Band = [i32; LANES];
    let held = |score: i32| score.clamp(-128, 127);
    let at = |band: &Band, lane: usize| band.get(lane).copied().unwrap_or(-128);
    let across = |cells: &Band| -> Band {
        let gap = |lane: usize, length| at(cells, lane.wrapping_sub(length)) - scores.gap(length);
        std::array::from_fn(|lane| (1..=LONGEST_GAP).fold(-128, |best, n| best.max(gap(lane, n))))
    };
    let (mut cells, mut down, level) = ([-128; LANES], [-128; LANES], i32::from(BEST));
    cells[MIDDLE] = level;
    let mut waiting = [across(&cells), down, down];
    let (mut best, mut first_diagonal) = (Reach::default(), -(MIDDLE as isize));
    for (group, letters) in query.chunks(GROUP).enumerate() {
        if (group * GROUP) as isize + first_diagonal >= subject.len() as isize {
            break;
        }
        let (base, mut highest) = (best.score - level, [-128; LANES]);
        for (row, &letter) in (group * GROUP..).zip(letters) {
            for lane in 0..LANES {
                let column = (row + lane).wrapping_add_signed(first_diagonal);
                let other = subject.get(column).copied().unwrap_or(protein::GAP);
                let pair = i32::from(scores.rows[usize::from(letter)][usize::from(other)]);
                let opened = at(&cells, lane + 1) - scores.gap(1);
                down[lane] = held(opened.max(at(&down, lane + 1) - scores.gaps.extend));
                cells[lane] = held(cells[lane].max(waiting[2][lane]) + pair).max(down[lane]);
                waiting[2][lane] = held(waiting[1][lane] + pair);
                waiting[1][lane] = held(waiting[0][lane] + pair);
                highest[lane] = highest[lane].max(cells[lane]);
                if base + cells[lane] > best.score {
                    (best.score, best.query) = (base + cells[lane], row + 1);
                    best.subject = column.wrapping_add(1);
                }
            }
            waiting[0] = across(&cells);
        }
        let top = highest.into_iter().max()?;
        if top == 127 {
            return None;
        } else if top < level - scores.xdrop {
            break;
        }
        let lane = highest.iter().position(|&score| score == top)?;
        let shift = (lane as isize - MIDDLE as isize) / STEP as isize;
        let shift = shift.signum() * STEP as isize;
        first_diagonal += shift;
        for band in [&mut cells, &mut down].into_iter().chain(&mut waiting) {
            let moved = |lane: usize| at(band, lane.wrapping_add_signed(shift));
            *band = std::array::from_fn(|lane| held(moved(lane) - (top - level).max(0)));
        }
    }
    Some(best)
}

fn relatives(dice: &mut Dice) -> [Vec<u8>; 2] {
    let (length, percent) = (dice.below(250), dice.below(60));
    let query = dice.sequence(length, 22);
    let subject = dice.relative(&query, 22, percent);
    [query, subject].map(|letters| letters.iter().map(|letter| letter + 1).collect())
}

#[test]
fn every_level_equals_the_plain_twin_and_its_path_has_its_score() {
    let mut dice = Dice::new(1);
    let mut extenders = Vec::from_iter(simd::available().iter().map(|one| Extender::new(one.1)));
    let mut traced = 0;
    for _ in 0..150 {
        let matrix = Matrix::builtin(dice.pick(&["BLOSUM62", "BLOSUM45", "PAM30"])).unwrap();
        let (open, extend) = (dice.within(5..=14), dice.within(1..=3));
        let scores =
            Scores::new(&matrix, GapCosts { open, extend }, dice.within(20..=100)).unwrap();
        let [query, subject] = relatives(&mut dice);
        let expected = plain(&scores, &query, &subject);
        let backwards = [&query, &subject].map(|one| Vec::from_iter(one.iter().rev().copied()));
        let halves = [
            ((&query[..], &subject[..]), (0, 0), Direction::Right),
            (
                (&backwards[0], &backwards[1]),
                (query.len(), subject.len()),
                Direction::Left,
            ),
        ];
        for extender in &mut extenders {
            for (sides, origin, direction) in halves {
                let mut path = Path::default();
                let reach = extender.trace_half(&scores, sides, origin, direction, &mut path);
                assert_eq!(reach, expected);
                path.reverse();
                let profile = Profile::of_sequence(&query, &matrix);
                let (score, end) = rescore(profile, &subject, (0, 0), scores.gaps, &path);
                let is_of_path = |one: Reach| (one.score, (one.query, one.subject)) == (score, end);
                assert!(reach.is_none_or(is_of_path));
            }
        }
        traced += usize::from(expected.is_some_and(|reach| reach.score > 100));
    }
    assert!(traced > 75, "{traced}");
}

#[test]
fn most_extensions_score_what_xdrop_extension_does() {
    const COUNT: usize = 300;
    let (mut dice, level) = (Dice::new(2), Level::new());
    let (matrix, gaps) = (
        Matrix::builtin("BLOSUM62").unwrap(),
        GapCosts {
            open: 11,
            extend: 1,
        },
    );
    let scores = Scores::new(&matrix, gaps, 40).unwrap();
    let (mut banded, mut full) = (Extender::new(level), xdrop::Extender::new(level));
    let is_as_good = |_: &usize| {
        let ([query, subject], path) = (relatives(&mut dice), &mut Path::default());
        let own = banded.trace_half(&scores, (&query, &subject), (0, 0), Direction::Right, path);
        let profile = Profile::of_sequence(&query, &matrix);
        let other = full.score_half(profile, &subject, (0, 0), Direction::Right, gaps, 40);
        own.is_none_or(|own| own.score >= other.score)
    };
    let count = (0..COUNT).filter(is_as_good).count();
    assert!(count > COUNT * 9 / 10, "{count}");
}
