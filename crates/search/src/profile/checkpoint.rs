//! Checkpoints: NCBI's `PssmWithParameters` (scoremat.asn), in ASN.1 text.

use super::query::ProfileQuery;
use crate::plan::Plan;
use karlin_core::alphabet::CODES;
use karlin_core::alphabet::protein::{GAP, LETTERS, STANDARD, STOP, UNKNOWN};
use karlin_core::scoring::{FORBIDDEN, Matrix, Row};
use karlin_core::{Error, Molecule, Result};
use karlin_db::{Asn1Text, Asn1Value as Value, Ranking, SeqId};
use karlin_stats::pssm::Shares;
use std::path::Path;

const KIND: &str = "PssmWithParameters";

/// A mantissa, a base and an exponent.
fn real(value: f64) -> String {
    let written = format!("{value:.14e}");
    let (digits, exponent) = written.split_once('e').unwrap_or_default();
    let digits = digits.replace('.', "");
    match (digits.trim_end_matches('0'), exponent.parse::<i32>()) {
        (kept, Ok(exponent)) if !kept.is_empty() => {
            format!("{{ {kept}, 10, {} }}", exponent + 1 - kept.len() as i32)
        }
        _ => "{ 0, 10, 0 }".into(),
    }
}

fn quoted(text: &str) -> String {
    let visible = text.replace(|symbol: char| !(' '..='~').contains(&symbol), "?");
    format!("\"{}\"", visible.replace('"', "\"\""))
}

fn query_letters(query: Value) -> Result<Vec<u8>> {
    let letters = match (
        query.get("ncbistdaa"),
        query.get("ncbieaa").or(query.get("iupacaa")),
    ) {
        (Some(hex), _) => {
            let digits: Vec<char> = hex
                .text()
                .chars()
                .filter(|digit| !digit.is_whitespace())
                .collect();
            let code = |pair: &[char]| {
                Some((pair[0].to_digit(16)? * 16 + pair.get(1)?.to_digit(16)?) as u8)
            };
            digits.chunks(2).map(code).collect()
        }
        (_, Some(text)) => text
            .text()
            .bytes()
            .map(|letter| Molecule::Protein.code(letter))
            .collect(),
        _ => None,
    };
    let is_protein = |codes: &Vec<u8>| {
        !codes.is_empty()
            && codes
                .iter()
                .all(|&code| code != GAP && usize::from(code) < LETTERS.len())
    };
    letters
        .filter(is_protein)
        .ok_or_else(|| query.fault("the query is not a protein sequence"))
}

/// As in BLAST+, a local id gives way to the first word of the title.
fn query_ids(query: Value) -> Vec<SeqId> {
    let mut ids = query.get("id").map(SeqId::list_in).unwrap_or_default();
    let has_title = query.get("title").is_some();
    ids.retain(|id| !matches!(id, SeqId::Local(name) if has_title || name.starts_with("Query_")));
    ids
}

impl ProfileQuery {
    pub fn read_checkpoint(path: &Path, plan: &Plan) -> Result<Self> {
        let file = Asn1Text::read(path, KIND, "psiblast -out_pssm")?;
        let (whole, is) = (file.value()?, |value: Option<Value>, word: &str| {
            value.is_some_and(|value| value.text() == word)
        });
        if let Some(name) = whole.get("matrixName")
            && let Some(matrix) = Matrix::builtin(&name.text())
            && matrix.name != plan.matrix.name
        {
            return Err(name.fault(format!(
                "the scores were made with {0}: add -matrix {0}",
                matrix.name
            )));
        }
        let pssm = whole.need("pssm")?;
        let query = pssm.need("seq")?;
        let letters = query_letters(query)?;
        let (height, width) = (pssm.need("numRows")?, pssm.need("numColumns")?);
        let (codes, length) = (height.numbers(1)?[0] as usize, letters.len());
        if is(pssm.get("isProtein"), "FALSE") || !(26..=LETTERS.len()).contains(&codes) {
            return Err(height.fault("these are not scores for the amino acids"));
        }
        if width.numbers(1)? != [length as f64] {
            return Err(width.fault(format!("numColumns is not the query's length, {length}")));
        }
        let by_row = is(pssm.get("byRow"), "TRUE");
        let place = |position: usize, code: u8| match usize::from(code) {
            code if by_row => code * length + position,
            code => position * codes + code,
        };

        let mut frequencies = vec![[0.0; CODES]; length];
        let listed = pssm.get("freqRatios");
        if let Some(list) = listed {
            let parts = list.numbers(3 * codes * length)?;
            for (position, code) in
                (0..length).flat_map(|position| STANDARD.map(|code| (position, code)))
            {
                let parts = &parts[3 * place(position, code)..];
                let chance = parts[0] * libm::pow(parts[1], parts[2]);
                if !(0.0..=1.001).contains(&chance) {
                    return Err(list.fault(format!(
                        "position {} has the frequency {chance}",
                        position + 1
                    )));
                }
                frequencies[position][usize::from(code)] = chance;
            }
        }
        let is_unscaled = pssm
            .get("scalingFactor")
            .is_none_or(|factor| factor.text() == "1");
        let maker = plan.pssm_maker();
        let made = match pssm.get("scores").filter(|_| is_unscaled) {
            Some(list) => {
                let scores = list.numbers(codes * length)?;
                let row =
                    |position: usize| STANDARD.map(|code| scores[place(position, code)] as i32);
                maker.from_scores(letters, frequencies, (0..length).map(row))
            }
            None if listed.is_some() => maker.from_frequencies(letters, frequencies),
            None => return Err(pssm.fault("there are neither frequencies nor unscaled scores")),
        };
        let pssm = made.map_err(|cause| Error::input(format!("{}: {cause}", file.name)))?;
        let ids = query_ids(query);
        let id = SeqId::best(&ids, Ranking::Text).map(SeqId::bare);
        let title = query.get("title").map(|title| title.text().into());
        Ok(Self {
            title: Vec::from_iter(id.into_iter().chain(title)).join(" "),
            ids,
            pssm,
            bases: Vec::new(),
        })
    }

    pub fn checkpoint(&self, plan: &Plan) -> String {
        let (pssm, codes) = (&self.pssm, LETTERS.len());
        let list = |items: Vec<String>| items.join(",\n        ");
        let frequencies = pssm.frequencies.iter().flat_map(|row| &row[..codes]);
        let frequencies = list(frequencies.map(|&chance| real(chance)).collect());
        // BLAST+ gives the rare letters no score where it has frequencies.
        let scores = |(row, frequencies): (&Row, &Shares)| {
            let has_score = |code: u8| {
                *frequencies == [0.0; CODES]
                    || STANDARD.contains(&code)
                    || [UNKNOWN, STOP].contains(&code)
            };
            let score = |(code, &score): (u8, &i16)| {
                if has_score(code) { score } else { FORBIDDEN }.to_string()
            };
            (0..).zip(&row[..codes]).map(score).collect::<Vec<_>>()
        };
        let scores = list(
            pssm.rows
                .iter()
                .zip(&pssm.frequencies)
                .flat_map(scores)
                .collect(),
        );
        let letters: String = pssm
            .query
            .iter()
            .map(|code| format!("{code:02X}"))
            .collect();
        let (length, title, matrix) = (
            pssm.query.len(),
            quoted(&self.title),
            quoted(&plan.matrix.name),
        );
        let [[lambda, k, h], [ungapped_lambda, ungapped_k, ungapped_h]] =
            [plan.scheme.profile_gumbel(&pssm.gumbel), pssm.gumbel]
                .map(|gumbel| [gumbel.lambda, gumbel.k, gumbel.h].map(real));
        format!(
            r#"{KIND} ::= {{
  pssm {{
    isProtein TRUE,
    numRows {codes},
    numColumns {length},
    byRow FALSE,
    query seq {{
      id {{
        local str "Query_1"
      }},
      descr {{
        title {title}
      }},
      inst {{
        repr raw,
        mol aa,
        length {length},
        seq-data ncbistdaa '{letters}'H
      }}
    }},
    intermediateData {{
      freqRatios {{
        {frequencies}
      }}
    }},
    finalData {{
      scores {{
        {scores}
      }},
      lambda {lambda},
      kappa {k},
      h {h},
      lambdaUngapped {ungapped_lambda},
      kappaUngapped {ungapped_k},
      hUngapped {ungapped_h}
    }}
  }},
  params {{
    rpsdbparams {{
      matrixName {matrix}
    }}
  }}
}}
"#
        )
    }
}
