//! Groups of flags that several commands share, and the printing of the tools' answers.

pub mod table;

use crate::command::Call;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use karlin::output::{PlotFile, write_all};
use karlin::settings::values;
use karlin::{Answer, Input, MOLECULES, Watch};
use karlin_core::{Molecule, Result};
use std::path::PathBuf;

#[derive(clap::Args, Clone, Copy, Debug)]
pub struct Threads {
    /// Threads to use. The output does not depend on it. Default: every core that the job
    /// was given, or one when started under a BLAST+ name
    #[arg(long = "num_threads", value_name = "N", value_parser = values::positive)]
    num_threads: Option<usize>,
}

impl Threads {
    /// Runs `work` with a rayon pool of the right size as the current one.
    pub fn install<T: Send>(
        self,
        call: &Call,
        work: impl FnOnce() -> Result<T> + Send,
    ) -> Result<T> {
        karlin::threads::with_threads(call.threads(self.num_threads), work)
    }
}

#[derive(clap::Args, Clone, Debug)]
pub struct SchemeFlags {
    #[command(flatten)]
    pub scoring: table::Scoring,
    /// prot, with the defaults of blastp, or nucl, with those of -task blastn. Default: what
    /// the scores or the sequences show, else prot
    #[arg(long, value_name = "KIND", value_parser = molecule)]
    pub molecule: Option<Molecule>,
}

fn molecule(text: &str) -> Result<Molecule, &'static str> {
    let found = MOLECULES.iter().find(|one| one.0 == text.to_lowercase());
    found.map(|one| one.1).ok_or("give prot or nucl")
}

/// Two operands, each the name of a file or else the letters of a sequence. A word in lower case
/// is more likely a mistyped name than a peptide, so only bases may be typed so.
pub fn files_or_letters([first, second]: [&PathBuf; 2]) -> [Input; 2] {
    [("A", first), ("B", second)].map(|(id, path)| {
        let text = path.to_str().unwrap_or_default();
        let is_letter = |letter: char| letter.is_ascii_uppercase() || "*acgtun".contains(letter);
        match !text.is_empty() && text.chars().all(is_letter) && !path.exists() {
            true => Input::Text(format!(">{id}\n{text}\n").into()),
            false => path.into(),
        }
    })
}

/// The values of `-dbtype`.
pub const DB_TYPES: &[(&str, Molecule)] = &[("nucl", Molecule::Dna), ("prot", Molecule::Protein)];

/// Reads one of these words.
pub fn choice<T: Copy + Send + Sync>(
    all: &'static [(&str, T)],
) -> impl TypedValueParser<Value = T> {
    let words = PossibleValuesParser::new(all.iter().map(|one| one.0));
    let find = |word: String| all.iter().find(|one| one.0 == word);
    words.map(move |word| find(word).expect("a listed word").1)
}

/// A tool's request, with the scheme of `flags`, the named fields of theirs, and other values.
macro_rules! request {
    ($tool:ident from $flags:ident: $($field:ident)* $(, $other:ident = $value:expr)*) => {
        karlin::$tool::Request {
            scoring: $flags.scheme.scoring.0.clone(),
            molecule: $flags.scheme.molecule,
            $($field: $flags.$field,)*
            $($other: $value,)*
        }
    };
}
pub(crate) use request;

/// Runs a simulation behind a progress bar, writes its plot, and prints its answer.
pub fn simulate(
    call: &Call,
    (threads, json): (Threads, bool),
    (plot, inputs): (Option<PlotFile>, Vec<PathBuf>),
    work: impl FnOnce(&Watch) -> Result<(Answer, Option<String>)> + Send,
) -> Result<()> {
    let plot = plot.map(|plot| plot.create(&inputs)).transpose()?;
    let steps = call.watch.steps().clone();
    call.watch.begin("simulating", move || steps.share());
    let (answer, svg) = threads.install(call, || work(&call.watch))?;
    call.console.end_bar();
    if let Some((file, svg)) = plot.zip(svg) {
        write_all(file, &svg)?;
    }
    crate::console::print(&match json {
        true => format!("{:#}\n", answer.fields()),
        false => answer.table(""),
    })
}
