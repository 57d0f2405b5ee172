//! Checkpoints: NCBI's `PssmWithParameters` (scoremat.asn), in ASN.1 text.

use super::query::ProfileQuery;
use super::scoremat::{KIND, Scoremat};
use crate::plan::Plan;
use karlin_core::alphabet::CODES;
use karlin_core::alphabet::protein::{LETTERS, STANDARD, STOP, UNKNOWN};
use karlin_core::scoring::{FORBIDDEN, Matrix, Row};
use karlin_core::{Error, Result};
use karlin_db::{Asn1, Asn1Value as Value, Asn1Writer, Ranking, SeqId};
use karlin_stats::pssm::Shares;
use std::path::Path;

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
        let text = Asn1Writer::write(Asn1::Text, KIND, |out| self.write_checkpoint(plan, out));
        String::from_utf8_lossy(&text).into()
    }

    /// Writes it as a value in ASN.1 text.
    pub fn write_checkpoint(&self, plan: &Plan, out: &mut Asn1Writer) {
        let (pssm, codes) = (&self.pssm, LETTERS.len());
        out.sequence(|out| {
            out.named("pssm").sequence(|out| {
                out.named("isProtein").boolean(true);
                out.named("numRows").integer(codes as i64);
                out.named("numColumns").integer(pssm.query.len() as i64);
                out.named("byRow").boolean(false);
                out.named("query seq").sequence(|out| self.write_query(out));
                out.named("intermediateData").sequence(|out| {
                    let chances = pssm.frequencies.iter().flat_map(|row| &row[..codes]);
                    (out.named("freqRatios")).list(|out| chances.for_each(|&one| out.real(one)));
                });
                (out.named("finalData")).sequence(|out| self.write_scores(plan, out));
            });
            out.named("params").sequence(|out| {
                (out.named("rpsdbparams"))
                    .sequence(|out| out.named("matrixName").visible(&plan.matrix.name));
            });
        });
    }

    fn write_query(&self, out: &mut Asn1Writer) {
        let query = &self.pssm.query;
        (out.named("id")).set(|out| out.named("local str").string("Query_1"));
        (out.named("descr")).set(|out| out.named("title").visible(&self.title));
        out.named("inst").sequence(|out| {
            out.named("repr").enumerated(2, "raw");
            out.named("mol").enumerated(3, "aa");
            out.named("length").integer(query.len() as i64);
            (out.named("seq-data ncbistdaa")).octets(query.iter().copied());
        });
    }

    fn write_scores(&self, plan: &Plan, out: &mut Asn1Writer) {
        let pssm = &self.pssm;
        // BLAST+ gives the rare letters no score where it has frequencies.
        let scores = |(row, frequencies): (&Row, &Shares)| {
            let has_score = |code: u8| {
                *frequencies == [0.0; CODES]
                    || STANDARD.contains(&code)
                    || [UNKNOWN, STOP].contains(&code)
            };
            let score = |(code, &score): (u8, &i16)| {
                i64::from(if has_score(code) { score } else { FORBIDDEN })
            };
            Vec::from_iter((0..).zip(&row[..LETTERS.len()]).map(score))
        };
        let rows = pssm.rows.iter().zip(&pssm.frequencies);
        out.named("scores").integers(rows.flat_map(scores));
        let gapped = plan.scheme.profile_gumbel(&pssm.gumbel);
        for (gumbel, ending) in [(gapped, ""), (pssm.gumbel, "Ungapped")] {
            for (name, value) in [
                ("lambda", gumbel.lambda),
                ("kappa", gumbel.k),
                ("h", gumbel.h),
            ] {
                out.named(&format!("{name}{ending}")).real(value);
            }
        }
    }
}
