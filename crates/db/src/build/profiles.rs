//! Writes the files of a volume of profiles, whose [formats](crate::format::profiles) are NCBI's.

use super::ids::Files;
use crate::format::counts::{Counts, UNIT};
use crate::format::profiles::{CELL, CERTAIN, LOOKUP_HEAD, MAGIC, ROWS_IN_CELL, WORD, WORDS};
use crate::format::profiles::{ProfileScheme, SOUND_K, word_number};
use karlin_core::alphabet::CODES;
use karlin_core::alphabet::protein::LETTERS;
use std::cmp::Reverse;
use std::io;
use std::ops::Range;

/// The scores of one position against each letter.
pub type Scores = [i32; LETTERS.len()];

/// What fills the row of scores that closes a profile.
const CLOSING_SCORE: i32 = -32767;

/// A profile to store.
#[derive(Clone, Debug)]
pub struct NewProfile {
    pub letters: Vec<u8>,
    /// A row for each of the letters.
    pub scores: Vec<Scores>,
    /// As many rows; or none, in every profile of a database.
    pub frequencies: Vec<[f64; CODES]>,
    /// The Gumbel parameter K, with gaps.
    pub k: f64,
    /// The least score of a word hit, on the scale of `scores`.
    pub threshold: i32,
    /// All the profiles of a database have the same kind.
    pub extra: ProfileExtra,
}

/// What is stored of a profile for programs other than `rpsblast`.
#[derive(Clone, Debug, Default)]
pub enum ProfileExtra {
    #[default]
    None,
    /// For `deltablast`, one for each of the letters.
    Counts(Vec<Counts>),
    /// For COBALT, the first and the last position of each conserved block.
    Blocks {
        accession: Option<String>,
        blocks: Vec<[i64; 2]>,
    },
}

impl NewProfile {
    /// The values of K that a database may hold.
    pub const SOUND_K: Range<f64> = SOUND_K;
}

/// The profiles of a volume. They are held in memory, since the words are sorted across them.
pub struct ProfileFiles {
    aux: String,
    /// The first row of each profile, then the number of rows.
    firsts: Vec<u32>,
    scores: Vec<u8>,
    frequencies: Vec<u8>,
    /// For each word, the rows in which its hits end.
    hits: Vec<Vec<u32>>,
    hit_count: usize,
    /// The rows of `.wcounts`, the pairs of `.obsr`, and where the pairs of each profile end.
    shares: Vec<u8>,
    runs: Vec<u32>,
    run_ends: Vec<u32>,
    blocks: Option<String>,
}

/// As C prints it, with a sign and two digits in the exponent.
fn scientific(value: f64) -> String {
    let text = format!("{value:.6e}");
    let (digits, exponent) = text.split_once('e').unwrap_or_default();
    format!("{digits}e{:+03}", exponent.parse().unwrap_or(0))
}

fn put(bytes: &mut Vec<u8>, numbers: impl IntoIterator<Item = u32>) {
    bytes.extend(numbers.into_iter().flat_map(u32::to_le_bytes));
}

impl ProfileFiles {
    pub fn new(scheme: &ProfileScheme) -> Self {
        let (matrix, gaps, zero) = (&scheme.matrix, scheme.gaps, scientific(0.0));
        let (open, extend, scale) = (gaps.open, gaps.extend, f64::from(scheme.scale));
        Self {
            aux: format!("{matrix}\n{open}\n{extend}\n{zero}\n{zero}\n0\n0\n{scale:.6}\n"),
            firsts: vec![0],
            scores: Vec::new(),
            frequencies: Vec::new(),
            hits: vec![Vec::new(); WORDS],
            hit_count: 0,
            shares: Vec::new(),
            runs: Vec::new(),
            run_ends: Vec::new(),
            blocks: None,
        }
    }

    pub fn push(&mut self, profile: &NewProfile) -> io::Result<()> {
        let (first, length) = (self.firsts[self.firsts.len() - 1], profile.letters.len());
        self.aux += &format!("{length}\n{}\n", scientific(profile.k));
        self.firsts.push(first + length as u32 + 1);
        let scores = profile.scores.iter().chain([&[CLOSING_SCORE; _]]);
        put(
            &mut self.scores,
            scores.flatten().map(|&score| score as u32),
        );
        let closing = (!profile.frequencies.is_empty()).then_some(&[0.0; CODES]);
        let frequencies = profile.frequencies.iter().chain(closing);
        let chances = frequencies.flat_map(|row| &row[..LETTERS.len()]);
        put(
            &mut self.frequencies,
            chances.map(|chance| (chance * CERTAIN).round() as u32),
        );
        match &profile.extra {
            ProfileExtra::None => {}
            ProfileExtra::Counts(counts) => self.push_counts(counts),
            ProfileExtra::Blocks { accession, blocks } => {
                let table = self.blocks.get_or_insert_default();
                for (number, [first, last]) in blocks.iter().enumerate() {
                    let name = accession.clone().unwrap_or(format!("id{number}"));
                    *table += &format!("{name}\t{number}\t{first}\t{last}\n");
                }
            }
        }
        self.list_words(profile, first)
    }

    fn push_counts(&mut self, mut counts: &[Counts]) {
        let rows = counts.iter().map(|one| &one.shares).chain([&[0.0; _]]);
        let shares = rows.flat_map(|row| &row[..LETTERS.len()]);
        put(&mut self.shares, shares.map(|share| (share * UNIT) as u32));
        while let Some(first) = counts.first() {
            let is_alike = |one: &&Counts| (one.observations - first.observations).abs() < 1e-4;
            let run = 1 + counts[1..].iter().take_while(is_alike).count();
            (self.runs).extend([(first.observations * UNIT) as u32, run as u32]);
            counts = &counts[run..];
        }
        self.run_ends.push(self.runs.len() as u32);
    }

    fn list_words(&mut self, profile: &NewProfile, first: u32) -> io::Result<()> {
        let best_first = |row: &Scores| {
            let mut letters: [_; LETTERS.len()] =
                std::array::from_fn(|at| (at as u8, i64::from(row[at])));
            letters.sort_unstable_by_key(|letter| Reverse(letter.1));
            letters
        };
        let ranked: Vec<_> = profile.scores.iter().map(best_first).collect();
        for (row, ranked) in (first + WORD as u32 - 1..).zip(ranked.windows(WORD)) {
            let reaching = |at: usize, others: i64| {
                let needed = i64::from(profile.threshold) - others;
                ranked[at]
                    .iter()
                    .take_while(move |letter| letter.1 >= needed)
            };
            let best = |at: usize| ranked[at][0].1;
            for one in reaching(0, best(1) + best(2)) {
                for two in reaching(1, one.1 + best(2)) {
                    for three in reaching(2, one.1 + two.1) {
                        self.hits[word_number(&[one.0, two.0, three.0])].push(row);
                        self.hit_count += 1;
                    }
                }
            }
            // Offsets in the file of words are signed, and count bytes.
            if 4 * self.hit_count + LOOKUP_HEAD + CELL * (WORDS + 1) > i32::MAX as usize {
                return Err(io::Error::other(
                    "a volume has too many word hits; lower -max_smp_vol, or raise -threshold",
                ));
            }
        }
        Ok(())
    }

    fn lookup(hits: Vec<Vec<u32>>) -> Vec<u8> {
        let (mut file, mut others) = (vec![0; LOOKUP_HEAD], 0);
        for rows in hits.iter().chain([&Vec::new()]) {
            let mut cell = [rows.len() as u32, 0, 0, 0];
            if rows.len() <= ROWS_IN_CELL {
                cell[1..=rows.len()].copy_from_slice(rows);
            } else {
                (cell[1], cell[2]) = (rows[0], 4 * others);
                others += rows.len() as u32 - 1;
            }
            put(&mut file, cell);
        }
        for rows in hits.into_iter().filter(|rows| rows.len() > ROWS_IN_CELL) {
            put(&mut file, rows.into_iter().skip(1));
        }
        let mut head = Vec::new();
        put(
            &mut head,
            [
                MAGIC,
                0,
                0,
                0,
                0,
                0,
                0,
                0,
                LOOKUP_HEAD as u32,
                file.len() as u32,
            ],
        );
        file[..LOOKUP_HEAD].copy_from_slice(&head);
        file
    }

    pub fn files(self) -> Files {
        let mut head = Vec::new();
        put(&mut head, [MAGIC, self.firsts.len() as u32 - 1]);
        put(&mut head, self.firsts);
        let headed = |mut rows: Vec<u8>| {
            rows.splice(..0, head.iter().copied());
            rows
        };
        let mut files = vec![("aux", self.aux.into()), ("rps", headed(self.scores))];
        if !self.frequencies.is_empty() {
            files.push(("freq", headed(self.frequencies)));
        }
        files.push(("loo", Self::lookup(self.hits)));
        if !self.run_ends.is_empty() {
            let mut observations = Vec::new();
            put(&mut observations, [MAGIC, self.run_ends.len() as u32, 0]);
            put(
                &mut observations,
                self.run_ends.into_iter().chain(self.runs),
            );
            files.extend([("wcounts", headed(self.shares)), ("obsr", observations)]);
        }
        files.extend(self.blocks.map(|table| ("blocks", table.into())));
        files
    }
}
