//! Letters and their codes. Every sequence in memory is one code per byte.

use serde::{Deserialize, Serialize};
use std::sync::LazyLock;

/// Amino acids, in the order that NCBI's databases store.
pub mod protein {
    pub const LETTERS: &[u8; 28] = b"-ABCDEFGHIKLMNPQRSTVWXYZU*OJ";
    /// Also the border between sequences, which no alignment crosses.
    pub const GAP: u8 = 0;
    pub const UNKNOWN: u8 = 21;
    pub const STOP: u8 = 25;
    /// The twenty standard amino acids, in the order `ARNDCQEGHILKMFPSTWYV` of published tables.
    pub const STANDARD: [u8; 20] = [
        1, 16, 13, 4, 3, 15, 5, 7, 8, 9, 11, 10, 12, 6, 14, 17, 18, 20, 22, 19,
    ];
}

/// Bases. The first four codes are those of packed databases.
pub mod dna {
    pub const LETTERS: &[u8; 16] = b"ACGTRYMKWSBDHVN-";
    pub const UNKNOWN: u8 = 14;
    /// Also the border between sequences, which no alignment crosses.
    pub const GAP: u8 = 15;
    pub const COMPLEMENT: [u8; 16] = [3, 2, 1, 0, 5, 4, 7, 6, 8, 9, 13, 12, 11, 10, 14, 15];
    /// The bases that each code stands for: bit 0 is A, 1 is C, 2 is G and 3 is T.
    pub const BASE_SET: [u8; 16] = [1, 2, 4, 8, 5, 10, 3, 12, 9, 6, 14, 13, 11, 7, 15, 0];

    pub fn reverse_complement(codes: &[u8]) -> Vec<u8> {
        let mut other = codes.to_vec();
        to_other_strand(&mut other);
        other
    }

    /// Makes `codes` their reverse complement.
    pub fn to_other_strand(codes: &mut [u8]) {
        let table = std::array::from_fn(|code| COMPLEMENT[code % 16]);
        crate::simd::look_up(&table, codes);
        codes.reverse();
    }
}

/// Every code of either alphabet is below this, so a row of scores fits one table lookup.
pub const CODES: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Molecule {
    Protein,
    Dna,
}

impl std::fmt::Display for Molecule {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(match self {
            Self::Protein => "protein",
            Self::Dna => "DNA",
        })
    }
}

const NO_CODE: u8 = u8::MAX;

const fn code_table(letters: &[u8]) -> [u8; 256] {
    let mut table = [NO_CODE; 256];
    let mut code = 0;
    while code < letters.len() {
        table[letters[code] as usize] = code as u8;
        table[letters[code].to_ascii_lowercase() as usize] = code as u8;
        code += 1;
    }
    table
}

static PROTEIN_CODES: [u8; 256] = code_table(protein::LETTERS);
static DNA_CODES: [u8; 256] = {
    let mut table = code_table(dna::LETTERS);
    table[b'U' as usize] = table[b'T' as usize];
    table[b'u' as usize] = table[b'T' as usize];
    table
};

impl Molecule {
    pub fn letters(self) -> &'static [u8] {
        match self {
            Self::Protein => protein::LETTERS,
            Self::Dna => dna::LETTERS,
        }
    }

    /// X or N.
    pub const fn unknown(self) -> u8 {
        match self {
            Self::Protein => protein::UNKNOWN,
            Self::Dna => dna::UNKNOWN,
        }
    }

    /// The code of a letter in either case; in DNA, U is T.
    #[inline]
    pub const fn code(self, letter: u8) -> Option<u8> {
        let table = match self {
            Self::Protein => &PROTEIN_CODES,
            Self::Dna => &DNA_CODES,
        };
        match table[letter as usize] {
            NO_CODE => None,
            code => Some(code),
        }
    }

    /// The upper-case letter of a code; a code that has none reads as X or N.
    #[inline]
    pub fn letter(self, code: u8) -> u8 {
        let letters = self.letters();
        let unknown = letters[usize::from(self.unknown())];
        letters.get(usize::from(code)).copied().unwrap_or(unknown)
    }

    /// Replaces each code by its [`letter`](Self::letter).
    pub fn spell(self, codes: &mut [u8]) {
        static TABLES: LazyLock<[[u8; CODES]; 2]> = LazyLock::new(|| {
            let table =
                |molecule: Molecule| std::array::from_fn(|code| molecule.letter(code as u8));
            [Molecule::Protein, Molecule::Dna].map(table)
        });
        crate::simd::look_up(&TABLES[self as usize], codes);
    }

    /// Codes for trusted text; what is no letter becomes X or N.
    ///
    /// ```
    /// use karlin_core::Molecule::Dna;
    /// assert_eq!(Dna.decode(&Dna.encode("acgu?")), "ACGTN");
    /// ```
    pub fn encode(self, text: impl AsRef<[u8]>) -> Vec<u8> {
        let code = |&letter: &u8| self.code(letter).unwrap_or(self.unknown());
        text.as_ref().iter().map(code).collect()
    }

    pub fn decode(self, codes: &[u8]) -> String {
        let letter = |&code: &u8| char::from(self.letter(code));
        codes.iter().map(letter).collect()
    }
}
