//! Which pairs of letters count as positives: identical ones, and those that score above 0. As in
//! BLAST+, the standard matrix decides, even where the HSP was scored under an adjusted one.

use karlin_core::Molecule;
use karlin_core::alphabet::{CODES, protein};
use karlin_search::Options;

/// For each code, a set of bits for the codes that are positive against it.
pub struct Positives([u32; CODES]);

impl Positives {
    /// BLAST+'s XML and JSON score J by the matrix. Its other formats do not, but count U and C
    /// as a positive pair.
    pub fn new(options: &Options, in_xml: bool) -> Self {
        let mut rows: [u32; CODES] = std::array::from_fn(|code| 1 << code);
        let (Molecule::Protein, Ok(matrix)) = (
            options.program().aligned_molecule(),
            options.scoring_matrix(),
        ) else {
            return Self(rows);
        };
        let mut known = protein::STANDARD.to_vec();
        known.extend(Molecule::Protein.encode(if in_xml { "BZXJ" } else { "BZX" }));
        for &a in &known {
            let row = &matrix.rows[usize::from(a)];
            let favoured = known.iter().filter(|&&b| row[usize::from(b)] > 0);
            favoured.for_each(|b| rows[usize::from(a)] |= 1 << b);
        }
        if !in_xml {
            for pair in ["CU", "UC"].map(|pair| Molecule::Protein.encode(pair)) {
                rows[usize::from(pair[0])] |= 1 << pair[1];
            }
        }
        Self(rows)
    }

    pub fn of_codes(&self, query: u8, subject: u8) -> bool {
        self.0[usize::from(query) % CODES] >> (subject % CODES as u8) & 1 == 1
    }

    pub fn of_letters(&self, query: u8, subject: u8) -> bool {
        let code = |letter| Molecule::Protein.code(letter).unwrap_or(protein::GAP);
        self.of_codes(code(query), code(subject))
    }
}
