//! What must match for a word hit: consecutive bases, or those that a template names.

use crate::plan::options::{Options, Template, TemplateKind};
use crate::prepare::packed::Point;
use crate::prepare::packed::{Grid, SPAN};

/// NCBI's discontiguous templates by weight, as coding and optimal; each 1 must match.
/// The source is blast_nalookup.h of BLAST+ 2.16.
const TEMPLATES: [(usize, [&str; 2]); 6] = [
    (11, ["1101101101101101", "1110010110110111"]),
    (11, ["101101100101101101", "111010010110010111"]),
    (11, ["100101100101100101101", "111010010100010010111"]),
    (12, ["1111101101101101", "1110110110110111"]),
    (12, ["101101101101101101", "111010110010110111"]),
    (12, ["100101101101100101101", "111010010110010010111"]),
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct DnaWord {
    /// The bases that it spans.
    pub length: usize,
    /// For each template, the bits of a packed word that must agree. Empty for an exact word.
    pub templates: Vec<u64>,
}

impl DnaWord {
    pub fn new(options: &Options) -> Self {
        let Some(Template { kind, length }) = options.template else {
            return Self {
                length: options.word_size,
                templates: Vec::new(),
            };
        };
        let fits = |(weight, texts): &&(usize, [&str; 2])| {
            (*weight, texts[0].len()) == (options.word_size, length)
        };
        let (_, texts) = TEMPLATES
            .iter()
            .find(fits)
            .expect("the options were checked");
        let texts = match kind {
            TemplateKind::Coding => &texts[..1],
            TemplateKind::Optimal => &texts[1..],
            TemplateKind::CodingAndOptimal => &texts[..],
        };
        let bits = |text: &&str| {
            text.match_indices('1')
                .map(|(at, _)| 3 << (62 - 2 * at))
                .sum()
        };
        let templates = texts.iter().map(bits).collect();
        Self { length, templates }
    }

    pub fn is_exact(&self) -> bool {
        self.templates.is_empty()
    }

    /// Whether the word matches at a point, clear of the query's masks and ambiguous letters.
    #[inline(always)]
    pub fn matches(&self, grid: Grid, point: Point) -> bool {
        if self.is_exact() {
            let mut done = 0;
            while done < self.length
                && grid.run_at(point.ahead(done)) >= SPAN.min(self.length - done)
            {
                done += SPAN;
            }
            return done >= self.length;
        }
        let difference = grid.difference_at(point);
        self.templates.iter().any(|bits| difference & bits == 0)
            && grid.marks.word_at(point.query) >> (64 - 2 * self.length) == 0
    }
}
