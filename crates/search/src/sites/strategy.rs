//! Chooses, for each pattern of a batch, whether it is scanned for or indexed, and the index's keys.
//!
//! Both filters pass every site, so only the time depends on this. The costs are rough nanoseconds.

use super::index::{Index, Part, parts};
use super::pattern::{Alphabet, Pattern, add_letter};
use super::rules::Rules;
use super::scan::Scanner;
use rustc_hash::FxHashMap;

const KEY_BITS: std::ops::RangeInclusive<usize> = 12..=24;
/// One table look-up of the scan, for one position.
const SCAN_LOOK_UP: f64 = 0.008;
/// Looking one position up, in a table that fits the second-level cache and in one that does not.
const INDEX_LOOK_UP: [f64; 2] = [0.7, 1.4];
const LARGEST_CACHED_KEY: usize = 22;
const INDEX_HIT: f64 = 5.0;
const INDEX_ENTRY: f64 = 40.0;
const INDEX_KEY: f64 = 0.1;
/// Verifying one place without gaps.
const VERIFICATION: f64 = 80.0;

/// The filters of a batch. Each pattern is in one of them.
pub(super) struct Filters {
    pub scanners: Vec<(u32, Scanner)>,
    pub index: Option<Index>,
}

pub(super) struct Strategy<'a> {
    pub patterns: &'a [Pattern],
    pub rules: &'a Rules,
    pub alphabet: &'a Alphabet,
    pub database_letters: f64,
    pub most_entries: usize,
}

/// The patterns that cost the same: they differ in their letters, but not in how degenerate they are.
struct Group {
    members: Vec<usize>,
    scan_cost: f64,
}

impl Strategy<'_> {
    pub fn cheapest(&self) -> Filters {
        let groups = self.groups();
        let total = |group: &Group, cost: f64| group.members.len() as f64 * cost;
        let scanning = groups
            .iter()
            .map(|group| total(group, group.scan_cost))
            .sum();
        let mut best: (f64, _, _) = (scanning, 0, vec![None; groups.len()]);
        for key_bits in KEY_BITS.step_by(self.alphabet.bits) {
            let look_up = INDEX_LOOK_UP[usize::from(key_bits > LARGEST_CACHED_KEY)];
            let mut cost = look_up * self.database_letters + INDEX_KEY * (1 << key_bits) as f64;
            if cost >= best.0 {
                break;
            }
            let (key_letters, mut choices) = (key_bits / self.alphabet.bits, Vec::new());
            for group in &groups {
                let indexed = self.best_parts(&self.patterns[group.members[0]], key_letters);
                let indexed = indexed.filter(|(cost, _)| *cost < group.scan_cost);
                cost += total(group, indexed.as_ref().map_or(group.scan_cost, |one| one.0));
                choices.push(indexed.map(|(_, parts)| parts));
            }
            if cost < best.0 {
                best = (cost, key_letters, choices);
            }
        }
        let (_, key_letters, choices) = best;
        let choices = groups.iter().zip(&choices).flat_map(|(group, parts)| {
            (group.members.iter()).map(|&number| (number, parts.as_deref()))
        });
        self.filters(key_letters, choices)
    }

    /// Each pattern comes with its parts, or with none if it is scanned for.
    pub fn filters<'p>(
        &self,
        key_letters: usize,
        choices: impl Iterator<Item = (usize, Option<&'p [Part]>)>,
    ) -> Filters {
        let (mut scanners, mut members) = (Vec::new(), Vec::new());
        for (number, parts) in choices {
            match parts {
                Some(parts) => members.push((number, parts)),
                None => scanners.push((number as u32, self.scanner(number))),
            }
        }
        let index = (!members.is_empty()).then(|| {
            Index::new(
                self.patterns,
                &members,
                self.rules,
                self.alphabet,
                key_letters,
            )
        });
        Filters { scanners, index }
    }

    fn scanner(&self, number: usize) -> Scanner {
        Scanner::new(&self.patterns[number], self.rules, self.alphabet)
    }

    fn groups(&self) -> Vec<Group> {
        let mut by_shape: FxHashMap<_, Vec<usize>> = FxHashMap::default();
        for (number, pattern) in self.patterns.iter().enumerate() {
            let class_count = |&code: &u8| self.alphabet.classes(code).count_ones() as u8;
            let counts = Vec::from_iter(pattern.codes.iter().map(class_count));
            let shape = (counts, pattern.loose.clone());
            by_shape.entry(shape).or_default().push(number);
        }
        let group = |members: Vec<usize>| Group {
            scan_cost: self.scanner(members[0]).look_ups() as f64
                * SCAN_LOOK_UP
                * self.database_letters,
            members,
        };
        by_shape.into_values().map(group).collect()
    }

    /// What a hit costs once its check has held.
    fn cost_after_check(&self, pattern: &Pattern, part: &Part) -> f64 {
        let Rules {
            gaps, mismatches, ..
        } = *self.rules;
        if gaps == 0 {
            return VERIFICATION;
        }
        let (diagonals, mut chances) = (2 * gaps + 1, vec![0.0; mismatches + gaps + 1]);
        chances[0] = 1.0;
        for at in part
            .surrounding
            .clone()
            .filter(|at| !part.checked.contains(at))
        {
            let miss = 1.0 - self.alphabet.share(pattern.codes[at]);
            add_letter(&mut chances, 1.0 - miss.powi(diagonals as i32), true);
        }
        let verification = VERIFICATION * (gaps + 1).pow(2) as f64;
        diagonals as f64 * (INDEX_HIT + chances.iter().sum::<f64>() * verification)
    }

    /// The cheapest way to index a pattern within its share of the memory, and what it costs.
    fn best_parts(&self, pattern: &Pattern, key_letters: usize) -> Option<(f64, Vec<Part>)> {
        let Self {
            rules, alphabet, ..
        } = self;
        let keys = (1_u64 << (key_letters * alphabet.bits)) as f64;
        let priced = |count: usize| {
            let parts = parts(pattern, rules, alphabet, count, key_letters);
            let (mut hit, mut after_hits) = (0.0, 0.0);
            for part in &parts {
                let is_compared =
                    |&at: &usize| alphabet.classes(pattern.codes[at]).is_power_of_two();
                let checked = part.checked.clone().filter(is_compared);
                let own = alphabet.share_within(pattern, part.key.clone(), part.key_mismatches);
                hit += own;
                let checked =
                    own.min(alphabet.share_within(pattern, checked, part.checked_mismatches));
                after_hits += checked * self.cost_after_check(pattern, part);
            }
            let entries = hit * keys;
            let cost =
                entries * INDEX_ENTRY + (hit * INDEX_HIT + after_hits) * self.database_letters;
            (entries * self.patterns.len() as f64 <= self.most_entries as f64)
                .then_some((cost, parts))
        };
        // More parts than keys fit in the pattern soon stop paying.
        let useful = 2 * pattern.codes.len().div_ceil(key_letters);
        let counts = rules.gaps + 1..=useful.min(rules.gaps + rules.mismatches + 1);
        counts.filter_map(priced).min_by(|a, b| a.0.total_cmp(&b.0))
    }
}
