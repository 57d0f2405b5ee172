//! Checkpoints: NCBI's `PssmWithParameters` (scoremat.asn), in ASN.1 text.

use super::query::ProfileQuery;
use super::scoremat::{KIND, Scoremat};
use crate::plan::Plan;
use karlin_core::alphabet::CODES;
use karlin_core::alphabet::protein::{LETTERS, STANDARD, STOP, UNKNOWN};
use karlin_core::scoring::{FORBIDDEN, Matrix, Row};
use karlin_core::{Error, Result};
use karlin_db::{Asn1Value as Value, Ranking, SeqId};
use karlin_stats::pssm::Shares;
use std::path::Path;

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

/// As in BLAST+, a local id gives way to the first word of the title.
fn query_ids(query: Value) -> Vec<SeqId> {
    let mut ids = query.get("id").map(SeqId::list_in).unwrap_or_default();
    let has_title = query.get("title").is_some();
    ids.retain(|id| !matches!(id, SeqId::Local(name) if has_title || name.starts_with("Query_")));
    ids
}

impl ProfileQuery {
    pub fn read_checkpoint(path: &Path, plan: &Plan) -> Result<Self> {
        let file = Scoremat::open(path)?;
        let stored = Scoremat::new(&file)?;
        if let Some(name) = stored.parameters.and_then(|part| part.get("matrixName"))
            && let Some(matrix) = Matrix::builtin(&name.text())
            && matrix.name != plan.matrix.name
        {
            return Err(name.fault(format!(
                "the scores were made with {0}: add -matrix {0}",
                matrix.name
            )));
        }
        let (letters, query, listed) =
            (stored.letters.clone(), stored.query, stored.frequencies()?);
        let mut frequencies = vec![[0.0; CODES]; letters.len()];
        for (row, listed) in frequencies.iter_mut().zip(listed.iter().flatten()) {
            for code in STANDARD.map(usize::from) {
                row[code] = listed[code];
            }
        }
        let (maker, is_unscaled) = (plan.pssm_maker(), stored.scale()? == 1);
        let made = match stored.scores()?.filter(|_| is_unscaled) {
            Some(scores) => {
                let row = |row: &[i32; LETTERS.len()]| STANDARD.map(|code| row[usize::from(code)]);
                maker.from_scores(letters, frequencies, scores.iter().map(row))
            }
            None if listed.is_some() => maker.from_frequencies(letters, frequencies),
            None => {
                return Err(stored
                    .pssm
                    .fault("there are neither frequencies nor unscaled scores"));
            }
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
