use super::masker::BLOCK;
use super::*;
use crate::alphabet::dna;
use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{RngCore, SeedableRng};
use std::collections::BTreeMap;
use std::io::Cursor;
use std::ops::Range;

/// Random bases with copies of earlier stretches, runs of one base, and a few N.
fn repetitive(length: usize, seed: u64) -> Vec<u8> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let mut below = |limit: usize| random.next_u32() as usize % limit;
    let mut residues = Vec::from_iter((0..200).map(|_| below(4) as u8));
    while residues.len() < length {
        let (start, size) = (below(150), below(50));
        match below(20) {
            0 => residues.extend(vec![dna::UNKNOWN; below(3)]),
            1 => residues.extend(vec![below(4) as u8; size]),
            2..8 => residues.extend_from_within(start..start + size),
            _ => residues.extend((0..size).map(|_| below(4) as u8)),
        }
    }
    residues
}

fn count(residues: &[u8], unit: usize, memory: u64) -> UnitCounts {
    let mut genome = Genome::default();
    genome.add(residues);
    let counting = Counting {
        unit: Some(unit),
        memory,
        ..Counting::default()
    };
    genome.count(&counting).unwrap()
}

fn strands(bases: &[u8]) -> [u32; 2] {
    let number = |bases: &[u8]| (bases.iter()).fold(0, |unit, &base| unit << 2 | u32::from(base));
    [number(bases), number(&dna::reverse_complement(bases))]
}

fn is_plain(bases: &&[u8]) -> bool {
    bases.iter().all(|&code| code < 4)
}

fn written(counts: &UnitCounts, format: CountsFormat) -> Vec<u8> {
    let mut bytes = Vec::new();
    counts.clone().write(format, &mut bytes).unwrap();
    bytes
}

#[test]
fn counts_are_those_of_both_strands_in_any_memory() {
    let residues = repetitive(10_000, 1);
    for unit in [1, 2, 5, 8] {
        let mut plain = BTreeMap::new();
        for both in residues.windows(unit).filter(is_plain).map(strands) {
            *plain.entry(both[0].min(both[1])).or_default() += 1 + u32::from(both[0] == both[1]);
        }
        for memory in [1 << 20, 1 << (2 * unit - 1), 3 << (2 * unit - 2)] {
            let counts = count(&residues, unit, memory);
            let Thresholds { low, high, .. } = counts.thresholds;
            let frequent = plain.iter().filter(|one| *one.1 >= low);
            let frequent = Vec::from_iter(frequent.map(|(&unit, &count)| (unit, high.min(count))));
            assert!(!frequent.is_empty());
            assert_eq!(counts.counts, frequent, "{unit} {memory}");
        }
    }
}

/// The rule of the paper, a base at a time: each stretch that is covered by windows of the lower
/// threshold is masked between its outermost windows of the higher.
fn plain_masks(residues: &[u8], counts: &UnitCounts, window: usize) -> Vec<Range<usize>> {
    let (known, limits) = (
        BTreeMap::from_iter(counts.counts.clone()),
        counts.thresholds,
    );
    let score =
        |both: [u32; 2]| *(known.get(&both[0].min(both[1]))).unwrap_or(&limits.low.div_ceil(2));
    let (mut covered, mut high) = (vec![false; residues.len()], vec![false; residues.len()]);
    for (start, bases) in residues.windows(window).enumerate() {
        let sum: u32 = bases.windows(counts.unit).map(strands).map(score).sum();
        let mean = sum / (window - counts.unit + 1) as u32;
        if is_plain(&bases) && mean >= limits.extend {
            covered[start..start + window].fill(true);
            high[start] = mean >= limits.mask;
        }
    }
    let positions = Vec::from_iter(0..residues.len());
    let stretches = positions.split(|&at| !covered[at]);
    let masked = |stretch: &[usize]| {
        let mut starts = stretch.iter().filter(|&&at| high[at]);
        Some(*starts.clone().next()?..starts.next_back()? + window)
    };
    stretches.filter_map(masked).collect()
}

#[test]
fn masks_are_those_of_the_plain_rule_across_blocks() {
    for (seed, (unit, window)) in (0..).zip([(6, 6), (7, 11), (8, 12), (8, 20)]) {
        let mut residues = repetitive(2 * BLOCK + 500, seed);
        residues[BLOCK - 30..BLOCK + 2 * seed as usize].fill(0);
        let mut counts = count(&residues, unit, 1 << 20);
        counts.thresholds.extend = counts.thresholds.mask / 2;
        let scoring = Scoring {
            window: Some(window),
            ..Scoring::default()
        };
        let masks = WindowMasker::new(&counts, &scoring)
            .unwrap()
            .mask(&residues);
        assert!(masks.len() > 10);
        assert_eq!(masks, plain_masks(&residues, &counts, window), "{seed}");
    }
}

#[test]
fn each_format_is_read_back_but_never_in_part() {
    let mut counts = count(&repetitive(3000, 2), 5, 1 << 20);
    (counts.note, counts.comments) = ("a: note".into(), Vec::new());
    counts.percentiles.truncate(3);
    let plain = written(&counts, CountsFormat::default());
    let read = |bytes: &[u8]| UnitCounts::read_from("it", Cursor::new(bytes.to_vec()));
    for (name, mut format) in CountsFormat::ALL {
        // In so small a table many units collide.
        format.table_bytes = format.table_bytes.map(|_| 400);
        let bytes = written(&counts, format);
        assert_eq!(
            written(&read(&bytes).unwrap(), CountsFormat::default()),
            plain
        );
        let blank_lines = usize::from(name == "ascii");
        for length in 0..bytes.len() - blank_lines {
            let refusal = read(&bytes[..length]).expect_err(name);
            assert!(refusal.message.starts_with("it "), "{refusal}");
        }
    }
}

#[test]
fn the_longest_units_keep_all_their_bits() {
    let bases = crate::Molecule::Dna.encode("TTTTGCATGCCGAAAC");
    let both = strands(&bases);
    assert_eq!(unit::reverse_complement(both[0], 16), both[1]);
    let mut rolled = unit::Strands::new(16);
    let units = Vec::from_iter(bases.iter().map(|&base| rolled.push(base)));
    assert_eq!(units[15], both[0].min(both[1]));
}
