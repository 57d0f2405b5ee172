//! Plain twins of the two methods, which look at every pair of alignments in every round.

use super::chains::Piece;
use super::even;
use super::even::Kind;
use super::linker::{Linker, Member, QueryFrame};
use super::uneven::Sets;
use crate::plan::options::Options;
use crate::plan::task::Task;
use karlin_stats::random::Random;
use karlin_stats::{Gumbel, SearchSpace};

const GUMBEL: Gumbel = Gumbel {
    lambda: 0.3176,
    k: 0.134,
    h: 0.401,
};

fn frames(length: usize) -> [QueryFrame; 6] {
    let space = SearchSpace {
        length_adjustment: 30,
        cells: 40_000_000,
    };
    [QueryFrame {
        reverse: false,
        length,
        gumbel: GUMBEL,
        space,
        ungapped_cutoff: 25,
    }; 6]
}

fn linker<'a>(options: &'a Options, frames: &'a [QueryFrame], subject_length: usize) -> Linker<'a> {
    Linker {
        options,
        frames,
        subject_length,
        database_letters: 300_000,
        scale: 1,
    }
}

fn member(query: usize, subject: usize, length: usize, score: i32) -> Member {
    Member {
        frame: 0,
        subject_reverse: false,
        query: query..query + length,
        subject: subject..subject + length,
        score,
        evalue: GUMBEL.evalue(f64::from(score), 4e7) / 0.9,
        linked: 0,
    }
}

/// Scattered and near a diagonal, with few distinct scores so that ties are common.
fn random_members(random: &mut Random, count: usize, length: usize) -> Vec<Member> {
    let draw = |_| {
        let query = random.below(length);
        let subject = [random.below(length), query + random.below(30)][random.below(2)];
        member(
            query,
            subject,
            3 + random.below(30),
            25 + 7 * random.below(8) as i32,
        )
    };
    (0..count).map(draw).collect()
}

fn best_chain(pieces: &[Piece], left: &[usize], kind: Kind) -> Vec<usize> {
    let mut chains: Vec<(i32, Vec<usize>)> = Vec::new();
    for &index in left {
        let piece = &pieces[index];
        let follows = |(worth, chain): &&(i32, Vec<usize>)| {
            let gaps = [0, 1].map(|side| pieces[chain[0]].start[side] - piece.end[side]);
            piece.score > kind.toll
                && *worth > 0
                && gaps.iter().all(|gap| (1..=kind.reach).contains(gap))
        };
        let best = chains
            .iter()
            .filter(follows)
            .max_by_key(|(worth, _)| *worth);
        let (worth, rest) = best.cloned().unwrap_or_default();
        chains.push((
            worth + piece.score - kind.toll,
            [vec![index], rest].concat(),
        ));
    }
    chains
        .into_iter()
        .max_by_key(|(worth, _)| *worth)
        .unwrap()
        .1
}

fn plain_even(linker: &Linker, members: &mut [Member]) {
    let mut group: Vec<usize> = (0..members.len()).collect();
    let mut left = group.clone();
    let pieces = even::pieces(linker, members, &mut group);
    let space = linker.sum_space(0, linker.program().subject_step());
    while !left.is_empty() {
        let judge = |kind: Kind| {
            let chain = best_chain(&pieces, &left, kind);
            let nats = chain.iter().rev().map(|&index| pieces[index].nats).sum();
            (
                space.evalue(chain.len() as u32, nats, kind.spacing, kind.prior),
                chain,
            )
        };
        let judged = even::kinds(even::tolls(linker)).into_iter().map(judge);
        let (evalue, chain) = judged.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap();
        left.retain(|index| !chain.contains(index));
        for &index in &chain {
            let member = &mut members[group[index]];
            (member.evalue, member.linked) = (evalue, chain.len() as u32);
        }
    }
}

#[test]
fn even_gaps_link_as_in_the_plain_twin() {
    let mut random = Random::new(1, 0);
    let mut longest = 0;
    for task in [Task::Tblastx, Task::Blastn].repeat(60) {
        let options = Options {
            gapped: false,
            ..Options::for_task(task)
        };
        let (count, length) = (1 + random.below(90), [100, 400, 2000][random.below(3)]);
        let frames = frames(length + 60);
        let linker = linker(&options, &frames, 3 * (length + 60));
        let mut members = random_members(&mut random, count, length);
        let mut expected = members.clone();
        linker.link(&mut members);
        plain_even(&linker, &mut expected);
        assert_eq!(members, expected);
        longest = members
            .iter()
            .fold(longest, |longest, member| member.linked.max(longest));
    }
    assert!(longest > 8);
}

#[test]
fn uneven_gaps_link_as_when_every_alignment_is_tried() {
    let mut random = Random::new(2, 0);
    let mut longest = 0;
    for task in [Task::Blastx, Task::Tblastn].repeat(60) {
        let max_intron_length = [0, 30, 1000][random.below(3)];
        let options = Options {
            max_intron_length,
            ..Options::for_task(task)
        };
        let frames = frames(900);
        let linker = linker(&options, &frames, 2700);
        let mut members = random_members(&mut random, 80, 800);
        let given = members.clone();
        let sets = Sets::new(&linker, linker.longest_intron().unwrap(), &given);
        let expected = sets.link(|_, _| 0..given.len());
        linker.link(&mut members);
        assert!(
            members
                .iter()
                .map(|member| (member.evalue, member.linked))
                .eq(expected)
        );
        longest = members
            .iter()
            .fold(longest, |longest, member| member.linked.max(longest));
    }
    assert!(longest > 4);
}

#[test]
fn an_intron_links_only_up_to_its_limit_and_on_one_strand() {
    let linked = |max_intron_length: usize, subject_reverse: bool| {
        let options = Options {
            max_intron_length,
            ..Options::for_task(Task::Tblastn)
        };
        let second = Member {
            subject_reverse,
            ..member(30, 130, 30, 80)
        };
        let mut members = [member(0, 0, 30, 80), second];
        linker(&options, &frames(100), 3000).link(&mut members);
        members[0].linked
    };
    assert_eq!(
        [linked(302, false), linked(301, false), linked(302, true)],
        [2, 1, 1]
    );
}

#[test]
fn one_long_chain_needs_no_deep_stack() {
    let options = Options {
        gapped: false,
        ..Options::for_task(Task::Blastn)
    };
    let mut members: Vec<_> = (0..20_000)
        .map(|i| member(40 * i, 40 * i, 30, 90))
        .collect();
    linker(&options, &frames(800_000), 800_000).link(&mut members);
    assert!(members.iter().all(|member| member.linked == 20_000));
}
