//! The table of `-out_ascii_pssm`. Programs parse it by its columns and headings, so these are
//! BLAST+'s.

use super::query::ProfileQuery;
use crate::plan::Plan;
use karlin_core::Molecule::Protein;
use karlin_core::alphabet::protein::STANDARD;

impl ProfileQuery {
    /// `from_round` adds the constants of the query as a plain sequence.
    pub fn table(&self, plan: &Plan, from_round: bool) -> String {
        let (pssm, maker) = (&self.pssm, plan.pssm_maker());
        let cells =
            |cell: &dyn Fn(usize) -> String| STANDARD.map(|code| cell(code.into())).concat();
        let scores = pssm
            .rows
            .iter()
            .flat_map(|row| STANDARD.map(|code| row[usize::from(code)].unsigned_abs()));
        let width = scores.max().unwrap_or(0).to_string().len() + 2;
        let letters = |width: usize| {
            cells(&|code| format!("{:>width$}", char::from(Protein.letter(code as u8))))
        };

        let mut text = String::from("\nLast position-specific scoring matrix computed");
        if !self.bases.is_empty() {
            text += ", weighted observed percentages rounded down, information per position, \
                     and relative weight of gapless real matches to pseudocounts";
        }
        text += &format!("\n{:9}{}", "", letters(width));
        text.extend((!self.bases.is_empty()).then(|| letters(4)));
        for (position, (&code, row)) in pssm.query.iter().zip(&pssm.rows).enumerate() {
            let (letter, scores) = (
                char::from(Protein.letter(code)),
                cells(&|b| format!("{:width$}", row[b])),
            );
            text += &format!("\n{:5} {letter}  {scores} ", position + 1);
            if let Some(basis) = self.bases.get(position) {
                let percents = cells(&|b| format!("{:4}", (100.0 * basis.observed[b]).round()));
                let (information, weight) = (
                    maker.information(&pssm.frequencies[position]),
                    basis.relative_weight,
                );
                let margin = if pssm.frequencies[position]
                    .iter()
                    .all(|&chance| chance == 0.0)
                {
                    8
                } else {
                    0
                };
                text += &format!("{percents}  {information:.2} {weight:margin$.2}");
            }
        }
        text += &format!("\n\n{:22}K{:9}Lambda\n", "", "");
        let plain = plan.scheme.ungapped(&pssm.query).filter(|_| from_round);
        let gumbels = [
            ("Standard Ungapped", plain),
            (
                "Standard Gapped",
                plain.map(|gumbel| plan.scheme.gumbel(&gumbel)),
            ),
            ("PSI Ungapped", Some(pssm.gumbel)),
            ("PSI Gapped", Some(plan.scheme.profile_gumbel(&pssm.gumbel))),
        ];
        for (name, gumbel) in gumbels {
            text.extend(
                gumbel.map(|gumbel| format!("{name:21}{:.4}     {:.4}\n", gumbel.k, gumbel.lambda)),
            );
        }
        text
    }
}
