//! Reads NCBI's `PssmWithParameters` (scoremat.asn) in ASN.1 text: the checkpoints of `psiblast`, and
//! the `.smp` files that profile databases are built from.

use karlin_core::alphabet::CODES;
use karlin_core::alphabet::protein::{GAP, LETTERS};
use karlin_core::scoring::FORBIDDEN;
use karlin_core::{Molecule, Result};
use karlin_db::{Asn1Text, Asn1Value as Value, Bioseq, Counts};
use karlin_stats::pssm::Shares;
use std::path::Path;

pub(super) const KIND: &str = "PssmWithParameters";

/// A PSSM in a file, whose lists are parsed when they are asked for.
pub struct Scoremat<'a> {
    whole: Value<'a>,
    /// The whole of it, then its sequence, and then its scores with their statistics.
    pub pssm: Value<'a>,
    pub query: Value<'a>,
    pub final_data: Option<Value<'a>>,
    /// Its matrix and gap costs.
    pub parameters: Option<Value<'a>>,
    pub letters: Vec<u8>,
    /// How many letters it has numbers for, and whether its lists go letter by letter.
    codes: usize,
    by_row: bool,
}

fn query_letters(query: Value) -> Result<Vec<u8>> {
    let letters = Bioseq::residues(query, Molecule::Protein)?;
    match letters.is_empty() || letters.contains(&GAP) {
        true => Err(query.fault("the query is not a protein sequence")),
        false => Ok(letters),
    }
}

/// A real number from its mantissa, base and exponent.
fn real(parts: &[f64]) -> f64 {
    parts[0] * libm::pow(parts[1], parts[2])
}

impl<'a> Scoremat<'a> {
    /// Reads the file of a PSSM, or a search strategy that holds one.
    pub fn open(path: &Path) -> Result<Asn1Text> {
        Asn1Text::read(path, &[KIND, "Blast4-request"], "psiblast -out_pssm")
    }

    pub fn new(file: &'a Asn1Text) -> Result<Self> {
        let whole = file.value()?;
        let pssm = whole.need("pssm")?;
        let query = pssm.need("seq")?;
        let letters = query_letters(query)?;
        let is = |name: &str, word: &str| pssm.get(name).is_some_and(|value| value.text() == word);
        let (height, width) = (pssm.need("numRows")?, pssm.need("numColumns")?);
        let (codes, length) = (height.numbers(1)?[0] as usize, letters.len());
        if is("isProtein", "FALSE") || !(26..=LETTERS.len()).contains(&codes) {
            return Err(height.fault("these are not scores for the amino acids"));
        }
        if width.numbers(1)? != [length as f64] {
            return Err(width.fault(format!("numColumns is not the query's length, {length}")));
        }
        Ok(Self {
            whole,
            pssm,
            query,
            final_data: pssm.get("finalData"),
            parameters: whole.get("rpsdbparams"),
            letters,
            codes,
            by_row: is("byRow", "TRUE"),
        })
    }

    /// A row for each position, from a list with an item for each of its letters.
    fn rows<T: Copy, const N: usize>(&self, list: &[T], absent: T) -> Vec<[T; N]> {
        let length = self.letters.len();
        let item = |position: usize, code: usize| match code {
            _ if code >= self.codes => absent,
            _ if self.by_row => list[code * length + position],
            _ => list[position * self.codes + code],
        };
        let row = |position| std::array::from_fn(|code| item(position, code));
        (0..length).map(row).collect()
    }

    pub fn frequencies(&self) -> Result<Option<Vec<Shares>>> {
        let list = self.pssm.get("freqRatios");
        list.map(|list| self.shares(list)).transpose()
    }

    /// What was seen at each position. CDD's files hold this, and those of `psiblast` do not.
    pub fn counts(&self) -> Result<Vec<Counts>> {
        let need = |name: &str| {
            let cause = format!("-dbtype delta needs the field {name}, which CDD's PSSMs have");
            self.pssm.get(name).ok_or_else(|| self.pssm.fault(cause))
        };
        let shares = self.shares(need("weightedResFreqsPerPos")?)?;
        let others = need("numIndeptObsr")?.numbers(3 * self.letters.len())?;
        // The file counts the observations beside the first.
        let counts = |(shares, others)| Counts {
            shares,
            observations: real(others) + 1.0,
        };
        Ok((shares.into_iter().zip(others.chunks(3)).map(counts)).collect())
    }

    /// The first and the last position of each conserved block.
    pub fn blocks(&self) -> Result<Vec<[i64; 2]>> {
        let blocks = (self.whole.get("constraints")).and_then(|part| part.field("blocks"));
        let cause = "-dbtype cobalt needs the field blocks, which CDD's PSSMs have";
        let ends = |block: Value| {
            let place = |name| block.need_field(name)?.integer();
            Ok([place("start")?, place("stop")?])
        };
        (blocks
            .ok_or_else(|| self.whole.fault(cause))?
            .items()
            .map(ends))
        .collect()
    }

    fn shares(&self, list: Value) -> Result<Vec<Shares>> {
        let parts = list.numbers(3 * self.codes * self.letters.len())?;
        let rows = self.rows::<_, CODES>(&Vec::from_iter(parts.chunks(3).map(real)), 0.0);
        for (position, row) in (1..).zip(&rows) {
            if let Some(chance) = row.iter().find(|chance| !(0.0..=1.001).contains(*chance)) {
                return Err(list.fault(format!("position {position} has the frequency {chance}")));
            }
        }
        Ok(rows)
    }

    pub fn scores(&self) -> Result<Option<Vec<[i32; LETTERS.len()]>>> {
        let Some(list) = self.final_data.and_then(|data| data.get("scores")) else {
            return Ok(None);
        };
        let scores = list.numbers(self.codes * self.letters.len())?;
        let scores: Vec<_> = scores.into_iter().map(|score| score as i32).collect();
        Ok(Some(self.rows(&scores, FORBIDDEN.into())))
    }

    /// How many points of its scores make one of the matrix.
    pub fn scale(&self) -> Result<i32> {
        Ok(Self::integer(self.final_data, "scalingFactor")?.unwrap_or(1))
    }

    /// A field of one of its parts, if both are there.
    pub fn integer(part: Option<Value>, name: &str) -> Result<Option<i32>> {
        let field = part.and_then(|part| part.get(name));
        field
            .map(|field| Ok(field.numbers(1)?[0] as i32))
            .transpose()
    }

    /// The same for a real number.
    pub fn real(part: Option<Value>, name: &str) -> Result<Option<f64>> {
        let field = part.and_then(|part| part.get(name));
        field.map(|field| Ok(real(&field.numbers(3)?))).transpose()
    }
}
