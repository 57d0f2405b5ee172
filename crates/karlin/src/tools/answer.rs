//! The short answer of a tool, rendered from its typed result: a table for a person, or keys and
//! values for a program. Both come from one list, so they cannot drift apart.

use karlin_stats::simulate::Estimate;
use serde_json::{Map, Value};

/// It rises when a key changes its meaning or goes.
const FORMAT_VERSION: u32 = 1;

/// Facts in the order of telling, each with a key for programs and a label for people.
#[derive(Default)]
pub struct Answer {
    lines: Vec<(String, String)>,
    fields: Map<String, Value>,
}

/// With this many significant digits, less any zeros at the end.
pub fn rounded(value: f64, digits: usize) -> String {
    let scientific = format!("{value:.*e}", digits - 1);
    let nearest: f64 = scientific.parse().unwrap_or(value);
    if nearest == 0.0 || (1e-4..1e9).contains(&nearest.abs()) {
        (nearest + 0.0).to_string()
    } else {
        format!("{nearest:e}")
    }
}

/// A value for each pair of `codes`, row by row.
pub fn grid<T>(codes: &[u8], value: impl Fn(usize, usize) -> T) -> Vec<Vec<T>> {
    let row = |&a: &u8| codes.iter().map(|&b| value(a.into(), b.into())).collect();
    codes.iter().map(row).collect()
}

impl Answer {
    pub(super) fn line(&mut self, label: impl Into<String>, text: impl Into<String>) {
        self.lines.push((label.into(), text.into()));
    }

    pub(super) fn field(&mut self, key: &str, value: impl Into<Value>) {
        self.fields.insert(key.into(), value.into());
    }

    /// A word or a whole number.
    pub(super) fn fact(&mut self, key: &str, label: &str, value: impl Into<Value> + ToString) {
        self.line(label, value.to_string());
        self.field(key, value);
    }

    pub(super) fn number(&mut self, key: &str, label: &str, value: f64) {
        self.line(label, rounded(value, 6));
        self.field(key, value);
    }

    /// The standard error, if there is any, gets the key `{key}_error`.
    pub(super) fn estimate(&mut self, key: &str, label: &str, found: impl Into<Option<Estimate>>) {
        let Some(Estimate { value, error }) = found.into() else {
            return;
        };
        if error == 0.0 {
            return self.number(key, label, value);
        }
        let digits = ((value.abs() / error).log10() + 2.0).clamp(2.0, 6.0) as usize;
        self.line(
            label,
            format!("{} ± {}", rounded(value, digits), rounded(error, 2)),
        );
        self.field(key, value);
        self.field(&format!("{key}_error"), error);
    }

    /// Each line starts with `margin`.
    pub fn table(&self, margin: &str) -> String {
        let width = self
            .lines
            .iter()
            .map(|(label, _)| label.chars().count())
            .max()
            .unwrap_or(0);
        let line = |(label, text): &(String, String)| {
            format!(
                "{margin}{label:width$}  {}\n",
                text.replace(char::is_control, " ")
            )
        };
        self.lines.iter().map(line).collect()
    }

    /// The keys and values, with `format_version`.
    pub fn fields(mut self) -> Value {
        self.field("format_version", FORMAT_VERSION);
        Value::Object(self.fields)
    }
}
