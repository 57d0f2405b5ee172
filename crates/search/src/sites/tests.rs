//! Holds both filters, on every instruction set, equal to a search that tries every alignment.

use super::index::parts;
use super::pass::{Pass, patterns};
use super::pattern::Alphabet;
use super::strategy::Strategy;
use super::*;
use crate::plan::options::Strand;
use crate::runtime::progress::Progress;
use karlin_align::Column;
use karlin_core::alphabet::dna::reverse_complement;
use karlin_core::{Molecule, Record, simd};
use karlin_db::Database;
use karlin_stats::random::Random;
use std::collections::BTreeMap;

struct Case {
    rules: Rules,
    queries: Vec<Record>,
    subjects: Vec<Vec<u8>>,
    is_circular: bool,
}

fn letters(random: &mut Random, molecule: Molecule, count: usize) -> Vec<u8> {
    let (plain, all): (&[u8], &[u8]) = match molecule {
        Molecule::Dna => (b"ACGT", b"RYMKWSBDHVNNN"),
        // R, S and Y share their classes with other letters.
        Molecule::Protein => (b"AILDNEQSRFY", b"BZJX*U"),
    };
    let mut letter = |_| match random.below(16) {
        0 => all[random.below(all.len())],
        _ => plain[random.below(plain.len())],
    };
    molecule.encode(Vec::from_iter((0..count).map(&mut letter)))
}

impl Case {
    /// Subjects are made of edited copies of the queries, so that sites lie at their very ends too.
    fn new(random: &mut Random) -> Self {
        let matching = [Matching::AminoAcids, Matching::EqualIl]
            .get(random.below(8))
            .copied();
        let mut rules = Rules::exact(matching.unwrap_or(Matching::Bases));
        let molecule = rules.matching.molecule();
        (rules.mismatches, rules.gaps) = (random.below(5), [0, 0, 0, 1, 1, 2, 3][random.below(7)]);
        rules.exact_end = [0, 0, 3, 9][random.below(4)];
        if molecule == Molecule::Dna {
            rules.strand = [Strand::Plus, Strand::Minus]
                .get(random.below(6))
                .copied()
                .unwrap_or(Strand::Both);
        }
        let is_circular = molecule == Molecule::Dna && rules.gaps == 0 && random.below(3) == 0;
        if molecule == Molecule::Dna && !is_circular && random.below(2) == 0 {
            let (codes, side) =
                [("NGG", PamSide::ThreePrime), ("TTV", PamSide::FivePrime)][random.below(2)];
            let codes = molecule.encode(codes);
            rules.pam = Some(Pam { codes, side });
        }
        let longest = [24, 24, 60, 193][random.below(if rules.gaps > 1 { 2 } else { 4 })];
        let queries = Vec::from_iter((0..3).map(|_| {
            let length = 8 + random.below(longest);
            Record::new("", letters(random, molecule, length))
        }));
        let mut subjects = vec![Vec::new(); 4];
        for subject in &mut subjects {
            for _ in 0..random.below(5) {
                let query = &queries[random.below(queries.len())].residues;
                subject.extend(edited_copy(random, query, &rules));
                let spacer = random.below(2) * random.below(40);
                subject.extend(letters(random, molecule, spacer));
            }
            let turn = usize::from(is_circular) * random.below(12).min(subject.len());
            subject.rotate_left(turn);
        }
        Self {
            rules,
            queries,
            subjects,
            is_circular,
        }
    }

    /// For each subject, strand and start, the rank of the best alignment that starts there.
    fn plain_search(&self, query: &[u8]) -> BTreeMap<(u32, bool, usize), (u8, u8)> {
        let mut best = BTreeMap::new();
        for (oid, subject) in (0..).zip(&self.subjects) {
            let length = subject.len();
            for &is_minus in self
                .rules
                .strands()
                .iter()
                .filter(|_| !self.is_circular || length >= query.len())
            {
                let mut strand = subject.repeat(1 + usize::from(self.is_circular));
                if is_minus {
                    strand = reverse_complement(&strand);
                }
                for start in 0..strand.len() {
                    self.each_alignment(
                        query,
                        &strand,
                        (0, start),
                        (0, 0),
                        &mut |end, (mismatches, gaps)| {
                            let place = if is_minus { strand.len() - end } else { start };
                            if place < length && self.has_pam(&strand, start, end) {
                                let rank = ((mismatches + gaps) as u8, gaps as u8);
                                let known = best.entry((oid, is_minus, place)).or_insert(rank);
                                *known = rank.min(*known);
                            }
                        },
                    );
                }
            }
        }
        best
    }

    fn has_pam(&self, strand: &[u8], start: usize, end: usize) -> bool {
        self.rules.pam.as_ref().is_none_or(|Pam { codes, side }| {
            let first = match side {
                PamSide::ThreePrime => end,
                PamSide::FivePrime => start.wrapping_sub(codes.len()),
            };
            let beside = strand.get(first..).and_then(|rest| rest.get(..codes.len()));
            beside.is_some_and(|beside| {
                (codes.iter().zip(beside)).all(|(&a, &b)| self.rules.matching.matches(a, b))
            })
        })
    }

    /// Tries every way to go on from a letter of the query and one of the subject.
    fn each_alignment(
        &self,
        query: &[u8],
        subject: &[u8],
        (at, facing): (usize, usize),
        (mismatches, gaps): (usize, usize),
        found: &mut dyn FnMut(usize, (usize, usize)),
    ) {
        let (rules, left) = (&self.rules, query.len() - at);
        if mismatches > rules.mismatches || gaps > rules.gaps {
            return;
        } else if left == 0 {
            return found(facing, (mismatches, gaps));
        }
        let Some(&letter) = subject.get(facing) else {
            return;
        };
        let differs = usize::from(!rules.matching.matches(query[at], letter));
        if differs == 0 || left > rules.exact_end {
            self.each_alignment(
                query,
                subject,
                (at + 1, facing + 1),
                (mismatches + differs, gaps),
                found,
            );
        }
        if at > 0 && left > rules.exact_end.max(1) {
            self.each_alignment(
                query,
                subject,
                (at + 1, facing),
                (mismatches, gaps + 1),
                found,
            );
        }
        if at > 0 && left >= rules.exact_end {
            self.each_alignment(
                query,
                subject,
                (at, facing + 1),
                (mismatches, gaps + 1),
                found,
            );
        }
    }

    /// The columns of a site that pair two letters, which must have its mismatches and gaps.
    fn pairs(&self, query: &[u8], site: &Site) -> Vec<(usize, usize)> {
        let query = if site.is_minus {
            reverse_complement(query)
        } else {
            query.to_vec()
        };
        let (path, subject) = (site.path(), self.subjects[site.oid as usize].repeat(2));
        let columns = |(at, facing, length)| (at..at + length).zip(site.range().start + facing..);
        let pairs = Vec::from_iter(path.pieces().flat_map(columns));
        let differs =
            |pair: &&(usize, usize)| !self.rules.matching.matches(query[pair.0], subject[pair.1]);
        assert_eq!(
            pairs.iter().filter(differs).count(),
            usize::from(site.mismatches)
        );
        assert_eq!(
            path.columns()
                .filter(|&column| column != Column::Pair)
                .count(),
            usize::from(site.gaps)
        );
        assert_eq!(pairs.last(), Some(&(query.len() - 1, site.range().end - 1)));
        pairs
    }

    fn check(&self, query: &[u8], sites: &[Site]) {
        let mut best = self.plain_search(query);
        let pairs = Vec::from_iter(sites.iter().map(|site| self.pairs(query, site)));
        for (index, site) in sites.iter().enumerate() {
            assert_eq!(
                best.remove(&(site.oid, site.is_minus, site.range().start)),
                Some(site.rank())
            );
            for (other, others) in sites.iter().zip(&pairs).take(index) {
                let is_apart = (other.oid, other.is_minus) != (site.oid, site.is_minus);
                assert!(is_apart || !others.iter().any(|pair| pairs[index].contains(pair)));
            }
        }
        // What is left out must be another way to a site that is reported, and no better one.
        for ((oid, is_minus, start), rank) in best {
            let stands_for_it = |site: &Site| {
                let shift = site.range().start.abs_diff(start);
                (site.oid, site.is_minus) == (oid, is_minus)
                    && site.rank() <= rank
                    && shift <= usize::from(site.gaps + rank.1)
            };
            assert!(
                sites.iter().any(stands_for_it),
                "{start} is missed under {:?}",
                self.rules
            );
        }
    }
}

fn edited_copy(random: &mut Random, query: &[u8], rules: &Rules) -> Vec<u8> {
    let molecule = rules.matching.molecule();
    let fitting = |random: &mut Random, code: u8| loop {
        let drawn = random.below(molecule.letters().len() - 1) as u8;
        let drawn = if random.below(40) == 0 { code } else { drawn };
        if rules.matching.matches(code, drawn) {
            return drawn;
        }
    };
    let mut copy = Vec::from_iter(query.iter().map(|&code| fitting(random, code)));
    for _ in 0..random.below(rules.mismatches + 2) {
        let at = random.below(copy.len());
        copy[at] = letters(random, molecule, 1)[0];
    }
    for _ in 0..random.below(rules.gaps + 1) {
        match (random.below(copy.len()), random.below(2)) {
            (at, 0) => copy.insert(at, letters(random, molecule, 1)[0]),
            (at, _) => _ = copy.remove(at),
        }
    }
    if let Some(Pam { codes, side }) = &rules.pam {
        let at = if *side == PamSide::FivePrime {
            0
        } else {
            copy.len()
        };
        copy.splice(at..at, codes.iter().map(|&code| fitting(random, code)));
    }
    match molecule == Molecule::Dna && random.below(2) == 0 {
        true => reverse_complement(&copy),
        false => copy,
    }
}

fn database(molecule: Molecule, subjects: &[Vec<u8>]) -> Database {
    let records = subjects
        .iter()
        .map(|codes| Ok(Record::new("", codes.clone())));
    Database::from_records(molecule, "subjects", records, false).unwrap()
}

fn search<'a>(rules: &'a Rules, database: &'a Database, progress: &'a Progress) -> SiteSearch<'a> {
    SiteSearch {
        rules,
        database,
        progress,
        memory: u64::MAX,
        mask: None,
        crosses_origins: false,
    }
}

fn all_sites(search: &SiteSearch, queries: &[Record]) -> Vec<Vec<Site>> {
    let mut lists = Vec::new();
    let add = |number, sites| {
        assert_eq!(number, lists.len());
        lists.push(sites);
        Ok(())
    };
    search.run(queries, add).unwrap();
    lists
}

#[test]
fn both_filters_give_the_sites_of_a_plain_search_on_every_level() {
    let (mut random, progress, mut count) = (Random::new(2, 0), Progress::default(), 0);
    // The cases have their own numbers, so that they do not depend on how many levels there are.
    let mut of_cases = Random::new(1, 0);
    for _ in 0..200 {
        let case = Case::new(&mut of_cases);
        let (rules, alphabet) = (&case.rules, &Alphabet::new(case.rules.matching));
        let database = database(rules.matching.molecule(), &case.subjects);
        let search = SiteSearch {
            crosses_origins: case.is_circular,
            ..search(rules, &database, &progress)
        };
        let lists = all_sites(&search, &case.queries);
        for (query, sites) in case.queries.iter().zip(&lists) {
            case.check(&query.residues, sites);
            count += sites.len();
        }

        let patterns = &patterns(&case.queries, rules);
        let strategy = Strategy {
            patterns,
            rules,
            alphabet,
            database_letters: 0.0,
            most_entries: 0,
        };
        for (name, level) in simd::available() {
            for is_indexed in [false, true] {
                let key_letters = (8 + random.below(9)) / alphabet.bits;
                let parts = Vec::from_iter(patterns.iter().map(|pattern| {
                    let count = rules.gaps + 1 + random.below(rules.mismatches + 1);
                    is_indexed.then(|| parts(pattern, rules, alphabet, count, key_letters))
                }));
                let filters =
                    strategy.filters(key_letters, parts.iter().map(Option::as_deref).enumerate());
                let pass = Pass::new(&search, &strategy, filters, level, 4 << random.below(9));
                assert_eq!(
                    pass.run().unwrap().unwrap(),
                    lists,
                    "{name}, {is_indexed}, {rules:?}"
                );
            }
        }
    }
    assert!(count > 600, "{count}");
}

#[test]
fn many_queries_have_the_sites_that_chance_predicts_in_any_memory() {
    let (mut random, progress) = (Random::new(2, 0), Progress::default());
    let mut bases = |count| Vec::from_iter((0..count).map(|_| random.below(4) as u8));
    let database = database(Molecule::Dna, &[bases(70_000), bases(30_000)]);
    let queries = Vec::from_iter((0..200).map(|_| Record::new("", bases(12))));
    let rules = Rules {
        mismatches: 2,
        ..Rules::exact(Matching::Bases)
    };
    let mut search = search(&rules, &database, &progress);
    let lists = all_sites(&search, &queries);

    let chance = Chance::new(&rules, &database);
    let at_one_place = chance.at_one_place(&queries[0].residues).concat();
    assert_eq!(
        at_one_place,
        [1.0, 36.0, 594.0].map(|words| words / 4_f64.powi(12))
    );
    let expected = 200.0 * chance.places(12) * at_one_place.iter().sum::<f64>();
    let found = lists.iter().map(Vec::len).sum::<usize>() as f64;
    assert!(
        (found - expected).abs() < 4.0 * expected.sqrt(),
        "{found} for {expected}"
    );

    // The sites of a batch do not fit, so it is taken again in smaller ones.
    let rules = Rules {
        mismatches: 5,
        ..rules.clone()
    };
    search.rules = &rules;
    let lists = all_sites(&search, &queries[..6]);
    search.memory = 1 << 19;
    assert_eq!(all_sites(&search, &queries[..6]), lists);
}

#[test]
fn batches_grow_again_after_a_repetitive_query() {
    let (rules, progress) = (Rules::exact(Matching::Bases), Progress::default());
    let database = database(Molecule::Dna, &[vec![0; 5000]]);
    let mut queries = vec![Record::new("", vec![1; 12]); 64];
    queries[0].residues.fill(0);
    let search = SiteSearch {
        memory: 1 << 19,
        ..search(&rules, &database, &progress)
    };
    // The progress moves only between batches, which have 1, 2, 4 and then 8 queries.
    let mut batches = Vec::new();
    let note = |_, _| {
        batches.push(progress.query_letters());
        Ok(())
    };
    search.run(&queries, note).unwrap();
    batches.dedup();
    assert_eq!(batches.len(), 11);
}

#[test]
fn an_ambiguous_subject_letter_matches_only_what_allows_all_of_it() {
    let matches = |matching: Matching, pair: &str| {
        let codes = matching.molecule().encode(pair);
        matching.matches(codes[0], codes[1])
    };
    let bases =
        ["RA", "RR", "NR", "NN", "AR", "RY", "RN", "AC"].map(|pair| matches(Matching::Bases, pair));
    assert_eq!(bases, [true, true, true, true, false, false, false, false]);
    let pairs = ["XW", "BD", "JL", "IL", "LJ", "DB", "AX"];
    assert_eq!(
        pairs.map(|pair| matches(Matching::AminoAcids, pair)),
        [true, true, true, false, false, false, false]
    );
    assert_eq!(
        pairs.map(|pair| matches(Matching::EqualIl, pair)),
        [true, true, true, true, true, false, false]
    );
}
