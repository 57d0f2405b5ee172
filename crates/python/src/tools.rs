//! The tools: Python's keywords fill a typed request, and its result becomes dicts and lists.

use crate::given::Given;
use crate::job::{Item, Job, Sender, exception};
use karlin::align::Mode;
use karlin::output::{self, PlotFile, write_all};
use karlin::settings::values;
use karlin::stats::Method;
use karlin::{Error, Input, MOLECULES, Result, Scoring, Watch};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use pythonize::pythonize;
use std::fmt::Display;
use std::path::PathBuf;
use std::str::FromStr;
use std::sync::Arc;

/// The keywords that are not yet taken.
#[derive(FromPyObject)]
pub struct Keywords<'py>(Bound<'py, PyDict>);

/// `fill!(request from keywords: a b; c)` sets the optional fields `a` and `b`, the switch `c`,
/// and the scheme.
macro_rules! fill {
    ($request:ident from $keywords:ident: $($field:ident)*; $($switch:ident)*) => {
        $request.scoring = $keywords.scoring()?;
        $request.molecule = $keywords.choice("molecule", &MOLECULES)?;
        $($request.$field = $keywords.take(stringify!($field))?;)*
        $($request.$switch = $keywords.switch(stringify!($switch))?;)*
    };
}

impl Keywords<'_> {
    fn pop(&self, name: &str) -> PyResult<Option<Bound<'_, PyAny>>> {
        let value = self.0.call_method1("pop", (name, None::<bool>))?;
        Ok(Some(value).filter(|value| !value.is_none()))
    }

    /// A number may be given as text, as on the command line.
    pub fn take<T: FromStr<Err: Display>>(&self, name: &str) -> PyResult<Option<T>> {
        self.read(name, str::parse)
    }

    pub fn read<T, E: Display>(
        &self,
        name: &str,
        read: impl Fn(&str) -> Result<T, E>,
    ) -> PyResult<Option<T>> {
        let text = self.pop(name)?.map(|value| value.to_string());
        let fault = |text: &str, cause| refusal(format!("-{name} '{text}': {cause}"));
        let parse = |text: String| read(&text).map_err(|cause| fault(&text, cause));
        text.map(parse).transpose()
    }

    pub fn switch(&self, name: &str) -> PyResult<bool> {
        let fault = |_| refusal(format!("-{name} is True or False"));
        (self.pop(name)?).map_or(Ok(false), |value| value.extract().map_err(fault))
    }

    pub fn choice<T: Copy>(&self, name: &str, all: &[(&str, T)]) -> PyResult<Option<T>> {
        let names = Vec::from_iter(all.iter().map(|one| one.0)).join(", ");
        let find = |word: String| match all.iter().find(|one| one.0 == word.to_lowercase()) {
            Some(one) => Ok(one.1),
            None => Err(refusal(format!("-{name} '{word}' is not one of: {names}"))),
        };
        self.take(name)?.map(find).transpose()
    }

    fn scoring(&self) -> PyResult<Scoring> {
        Ok(Scoring {
            matrix: self.take("matrix")?,
            reward: self.take("reward")?,
            penalty: self.take("penalty")?,
            gapopen: self.read("gapopen", values::gap_cost)?,
            gapextend: self.read("gapextend", values::gap_cost)?,
        })
    }

    /// Refuses any keyword that is left.
    pub fn finish(self) -> PyResult<()> {
        let left = self.0.iter().next();
        left.map_or(Ok(()), |(name, _)| {
            Err(refusal(format!("unknown keyword {name}")))
        })
    }

    /// Refuses any keyword that is left, and starts `work`. That returns the text for `file`,
    /// which is opened first so that a bad path costs no time.
    pub fn start(
        self,
        file: Option<PathBuf>,
        inputs: &[PathBuf],
        work: impl FnOnce(&Watch, Sender) -> Result<Option<String>> + Send + 'static,
    ) -> PyResult<Job> {
        let threads = self.take("num_threads")?;
        self.finish()?;
        let file = file.map(|path| output::create(&path, inputs));
        let file = file.transpose().map_err(exception)?;
        Job::start(move |watch, send| {
            let text = karlin::threads::with_threads(threads, || work(watch, send))?;
            (file.zip(text)).map_or(Ok(()), |(file, text)| write_all(file, &text))
        })
    }
}

pub fn refusal(message: String) -> PyErr {
    exception(Error::input(message))
}

fn object(fields: impl serde::Serialize + Send + 'static) -> Item {
    Box::new(move |py| Ok(pythonize(py, &fields)?.unbind()))
}

/// Yields a list of pairs for each query.
#[pyfunction]
pub fn align(inputs: [Given; 2], keywords: Keywords) -> PyResult<Job> {
    let (inputs, mut request) = (inputs.map(Input::from), karlin::align::Request::default());
    fill!(request from keywords: seed; force_molecule ungapped score_only posterior show_matrix ties);
    request.strand = keywords.read("strand", values::strand)?;
    request.mode = keywords.choice("mode", &Mode::ALL)?.unwrap_or_default();
    let (plot, files) = (keywords.take::<PlotFile>("plot")?, request.files(&inputs));
    request.plot = plot.is_some();
    keywords.start(plot.map(|plot| plot.path()), &files, |watch, send| {
        let (aligner, queries) = request.open(inputs, watch)?;
        let aligner = Arc::new(aligner);
        aligner.run(queries, |query, outcomes| {
            let aligner = aligner.clone();
            send(Box::new(move |py| {
                let pairs: Vec<_> = aligner.pairs(&query, &outcomes).collect();
                Ok(pythonize(py, &pairs)?.unbind())
            }))
        })
    })
}

#[pyfunction]
pub fn stats(pair: Option<[Given; 2]>, keywords: Keywords) -> PyResult<Job> {
    let mut request = karlin::stats::Request::default();
    fill!(request from keywords: in_hmm in_pssm background pairs area repeats seed
        score bits evalue pvalue db hits; ungapped);
    request.query_length = keywords.read("query_length", values::size)?;
    request.subject_length = keywords.read("subject_length", values::size)?;
    request.dbsize = keywords.read("dbsize", values::size)?;
    request.pair = pair.map(|pair| pair.map(Input::from));
    request.method = keywords.choice("method", &Method::ALL)?;
    let (plot, files) = (keywords.take::<PlotFile>("plot")?, request.files());
    request.plot = plot.is_some();
    keywords.start(plot.map(|plot| plot.path()), &files, move |watch, send| {
        let (answer, plot) = request.run(watch)?.render();
        send(object(answer.fields())).map(|()| plot)
    })
}

#[pyfunction]
pub fn seeds(keywords: Keywords) -> PyResult<Job> {
    let mut request = karlin::seeds::Request::default();
    fill!(request from keywords: task seed word_size threshold window_size miss_rate word score evalue
        query_length dbsize length identity; threshold_only);
    let (plot, files) = (keywords.take::<PlotFile>("plot")?, request.files());
    request.plot = plot.is_some();
    keywords.start(plot.map(|plot| plot.path()), &files, move |watch, send| {
        let found = request.run(watch)?;
        send(object(found.answer().fields())).map(|()| found.plot)
    })
}

#[pyfunction]
pub fn matrix(alignments: Vec<PathBuf>, out: Option<PathBuf>, keywords: Keywords) -> PyResult<Job> {
    let mut request = karlin::matrix::Request::default();
    fill!(request from keywords: pam blosum identity frequencies units pseudocount floor background;);
    request.alignments = alignments;
    let (implied, files) = (keywords.switch("implied")?, request.files());
    if implied && out.is_none() {
        return Err(refusal(
            "-implied chooses what is written, so it needs -out".into(),
        ));
    }
    keywords.start(out, &files, move |watch, send| {
        let found = request.run(watch)?;
        send(object(found.answer().fields())).map(|()| Some(found.text(implied)))
    })
}

#[pyfunction]
pub fn train(inputs: [Given; 2], out: Option<PathBuf>, keywords: Keywords) -> PyResult<Job> {
    let (inputs, mut request) = (inputs.map(Input::from), karlin::train::Request::default());
    fill!(request from keywords: sample evalue scale; force_molecule symmetric);
    let files = request.files(&inputs);
    keywords.start(out, &files, move |watch, send| {
        let trained = request.run(inputs, watch)?;
        send(object(trained.fields())).map(|()| Some(trained.text()))
    })
}
