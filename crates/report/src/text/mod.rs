//! Formats 0 to 4, which are for reading. Each query has a list of its subjects, then their
//! alignments, then its statistics. Parsers read them too, so the spacing is exactly BLAST+'s.

mod anchored;
mod lines;
pub mod markup;
pub mod organisms;
mod pairwise;
mod parameters;
mod pattern;
mod summary;
mod wrap;

use crate::content::{Context, Query, QueryView, Subject};
use crate::print::put;
use crate::writer::{Writer, each_subject};
use karlin_core::Result;
use markup::{HTML_CLOSING, HTML_OPENING, Markup};
use parameters::{write_foot, write_head, write_statistics};
use std::ops::Range;

const NO_HITS: &str = "\n\n***** No hits found *****\n\n\n";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Text {
    pub arrangement: Arrangement,
    pub markup: Markup,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arrangement {
    Pairwise,
    /// Every subject under the query. `flat` opens gaps in the query for insertions, and `dots`
    /// shows identical letters as dots.
    Anchored {
        flat: bool,
        dots: bool,
    },
}

impl Text {
    pub fn plain(arrangement: Arrangement) -> Self {
        let markup = Markup::Plain;
        Self {
            arrangement,
            markup,
        }
    }

    /// `occurrence` is the place in the query of the pattern that they started from.
    fn write_alignments(
        &self,
        view: &QueryView,
        subjects: &[Subject],
        occurrence: Option<&Range<usize>>,
        out: &mut String,
    ) -> Result<()> {
        let shown = &view.best(subjects, view.context.layout.alignments);
        match self.arrangement {
            Arrangement::Anchored { flat, dots } => {
                let write =
                    |out: &mut String| anchored::write(view, shown, (flat, dots), occurrence, out);
                self.markup.text(out, write);
                Ok(())
            }
            Arrangement::Pairwise => each_subject(shown, out, |_, subject, out| {
                pairwise::write(view, subject, self.markup, occurrence, out);
                Ok(())
            }),
        }
    }
}

impl Writer for Text {
    fn opening(&self, Context { origin, .. }: &Context) -> String {
        let mut text = String::new();
        text.extend((self.markup == Markup::Html).then_some(HTML_OPENING));
        self.markup.bold(&origin.program_version(), &mut text);
        self.markup.text(&mut text, |out| write_head(origin, out));
        text
    }

    fn closing(&self, Context { origin, .. }: &Context, _: usize, _: &[String]) -> String {
        let mut text = String::new();
        self.markup.text(&mut text, |out| write_foot(origin, out));
        text.extend((self.markup == Markup::Html).then_some(HTML_CLOSING));
        text
    }

    fn write(&self, mut query: Query, out: &mut String) -> Result<()> {
        let (view, subjects) = &query.arranged();
        let markup = self.markup;
        out.extend(
            view.is_of_domains()
                .then_some("Results from domain search\n"),
        );
        if let Some(round) = view.shown_round() {
            put!(out, "Results from round {round}\n");
        }
        *out += "\n\n";
        markup.bold("Query=", out);
        out.push(' ');
        markup.text(out, |out| wrap::paragraph(&view.title_line(), out));
        put!(out, "\nLength={}\n", view.length());
        if let Some(pattern) = view.pattern() {
            pattern::write(self, view, pattern, subjects, out)?;
        } else if subjects.is_empty() {
            *out += NO_HITS;
        } else {
            summary::write(view, subjects, markup, out);
            *out += "\n\n";
            self.write_alignments(view, subjects, None, out)?;
        }
        write_statistics(view, out);
        out.extend(view.convergence_line());
        Ok(())
    }
}
