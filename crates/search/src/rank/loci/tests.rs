use super::*;
use crate::hsp::{Rescoring, Span};
use crate::plan::task::Task;
use crate::rank::filter::cut_list;
use karlin_align::Path;
use karlin_stats::random::Random;

const LENGTH: usize = 2000;

fn hsp(Range { start, end }: Range<usize>, score: usize) -> Hsp {
    let frame = Frame::Plus;
    let span = Span { frame, start, end };
    Hsp {
        query: span,
        subject: span,
        path: Path::ungapped(end - start),
        frameshifts: Vec::new(),
        score: score as i32,
        bits: score as f64,
        evalue: 1.0 / score as f64,
        linked: 1,
        rescoring: Rescoring::None,
        occurrence: 0,
    }
}

fn hits(subjects: impl IntoIterator<Item = Vec<Hsp>>) -> Vec<Hit> {
    let hit = |(oid, hsps)| Hit { oid, hsps };
    (0..).zip(subjects).map(hit).collect()
}

fn options(max_subjects: usize) -> Options {
    Options {
        long_query: Some(0),
        max_subjects,
        ..Options::for_task(Task::Blastn)
    }
}

/// The rule of [`cull`], letter by letter.
fn cull_plainly(options: &Options, hits: &[Hit]) -> Vec<Hit> {
    let leaders_at = |letter: usize| {
        let best = |hit: &Hit| {
            let here = |hsp: &&Hsp| hsp.query.range().contains(&letter);
            let scores = hit.hsps.iter().filter(here).map(|hsp| hsp.score);
            Some((scores.max()?, hit.oid))
        };
        let mut ranks: Vec<_> = hits.iter().filter_map(best).collect();
        ranks.sort_by(|one, other| other.cmp(one));
        let bits = |rank: &(i32, u32)| rank.0.into();
        cut_list(options.top_percent, options.max_subjects, &mut ranks, bits);
        Vec::from_iter(ranks.iter().map(|rank| rank.1))
    };
    let leaders: Vec<_> = (0..LENGTH).map(leaders_at).collect();
    let mut kept = hits.to_vec();
    for Hit { oid, hsps } in &mut kept {
        hsps.retain(|hsp| {
            let led = leaders[hsp.query.range()].iter();
            let led = led.filter(|leaders| leaders.contains(oid)).count();
            led >= 300 || 2 * led >= hsp.query.length()
        });
    }
    kept.retain(|hit| !hit.hsps.is_empty());
    kept
}

#[test]
fn culling_follows_its_rule_however_early_the_list_is_pruned() {
    for trial in 0..100 {
        let mut random = Random::new(7, trial);
        let mut options = options(1 + random.below(4));
        options.top_percent = [None, None, Some(0.0), Some(40.0)][random.below(4)];
        let mut subject = |_| {
            let count = 1 + random.below(3);
            let mut one = |_| {
                let start = 20 * random.below(60);
                hsp(
                    start..start + 20 * (1 + random.below(40)),
                    1 + random.below(9),
                )
            };
            Vec::from_iter((0..count).map(&mut one))
        };
        let all = hits((0..trial % 25).map(&mut subject));
        let mut kept = Vec::new();
        for hit in &all {
            kept.push(hit.clone());
            if random.below(3) == 0 {
                prune(&options, LENGTH, &mut kept);
            }
        }
        cull(&options, LENGTH, &mut kept);
        assert_eq!(kept, cull_plainly(&options, &all), "trial {trial}");
        let lists = kept.iter().map(|hit| hit.hsps.iter());
        let is_whole = kept == all || options.top_percent.is_some();
        assert!(is_whole || is_full(&options, options.max_subjects, LENGTH, lists));
    }
}

#[test]
fn each_copy_of_a_gene_keeps_its_own_best_allele() {
    let mut alleles = hits([
        vec![hsp(0..500, 500), hsp(1000..1500, 490)],
        vec![hsp(1000..1500, 500), hsp(0..500, 490)],
    ]);
    cull(&options(1), LENGTH, &mut alleles);
    let expected = hits([vec![hsp(0..500, 500)], vec![hsp(1000..1500, 500)]]);
    assert_eq!(alleles, expected);
    let lists = || alleles.iter().map(|hit| hit.hsps.iter());
    assert!(is_full(&options(1), 1, LENGTH, lists()));
    assert!(!is_full(&options(2), 2, LENGTH, lists()));
}

#[test]
fn overlapping_genes_are_two_loci_and_strands_share_one() {
    let mut reversed = hsp(1490..1990, 400);
    reversed.query.frame = Frame::Minus;
    let all = hits([
        vec![hsp(480..800, 320), hsp(100..200, 100)],
        vec![reversed],
        vec![hsp(0..500, 500)],
        vec![hsp(400..700, 90)],
    ]);
    let found = loci(LENGTH, all.iter().map(|hit| (hit.oid, hit.hsps.iter())));
    let locus = |range, hsps: &[_]| Locus {
        range,
        hsps: hsps.into(),
    };
    let first = locus(0..500, &[(2, 0), (1, 0), (0, 1)]);
    assert_eq!(found, [first, locus(480..800, &[(0, 0), (3, 0)])]);
}

#[test]
fn the_floor_turns_away_only_candidates_that_would_not_stay() {
    let (mut random, mut turned_away) = (Random::new(8, 0), 0);
    let (mut all, mut kept, mut floor) = (Vec::new(), Vec::new(), Floor::default());
    for oid in 0..400 {
        let start = 20 * random.below(60);
        let Hsp {
            query,
            subject,
            score,
            evalue,
            ..
        } = hsp(
            start..start + 20 * (1 + random.below(40)),
            1 + random.below(30),
        );
        let candidate = Candidate {
            oid,
            query,
            subject,
            score,
            evalue,
        };
        all.push(candidate);
        match floor.admits(entrant(&candidate, LENGTH)) {
            true => kept.push(candidate),
            false => turned_away += 1,
        }
        if oid % 10 == 9 {
            floor = keep_leading(3, LENGTH, &mut kept);
        }
    }
    keep_leading(3, LENGTH, &mut all);
    assert!(kept == all && turned_away > 200, "{turned_away}");
}
