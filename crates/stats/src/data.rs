//! The bundled tables of published numbers, in `data/`.

/// The fields of each line that is no comment.
pub(crate) fn lines(table: &'static str) -> impl Iterator<Item = Vec<&'static str>> {
    let lines = table.lines().filter(|line| !line.starts_with('#'));
    lines.map(|line| line.split_whitespace().collect())
}

/// The fields that follow `key`, of each line that starts with it.
pub(crate) fn lines_of(table: &'static str, key: &str) -> Vec<Vec<&'static str>> {
    let rest = |line: &'static str| line.strip_prefix(key)?.strip_prefix('\t');
    let fields = |rest: &'static str| rest.split_whitespace().collect();
    table.lines().filter_map(rest).map(fields).collect()
}

pub(crate) fn number(field: &str) -> f64 {
    field.parse().expect("bundled tables hold numbers")
}
