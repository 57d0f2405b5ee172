//! The title line of a sequence that is written as FASTA.

use karlin_core::Molecule;
use karlin_db::{DEFLINE_SEPARATOR, Defline, Ranking, SeqId};

/// What stands between merged deflines, unless Ctrl-A is asked for.
const NEXT_DEFLINE: &str = " >";

/// How the title line of FASTA names a sequence.
#[derive(Clone, Copy, Debug, Default)]
pub struct TitleStyle {
    /// The GI and the best id in FASTA form, in place of one accession.
    pub long_ids: bool,
    /// Separate merged deflines with Ctrl-A, as `makeblastdb` reads them.
    pub ctrl_a: bool,
}

impl TitleStyle {
    /// The line without its `>`. `span` is empty, or such as `:11-30`.
    pub(super) fn title(self, deflines: &[Defline], molecule: Molecule, span: &str) -> String {
        let Some((first, others)) = deflines.split_first() else {
            return span.into();
        };
        let mut text = first.title.clone();
        for other in others {
            let separator = if text.is_empty() { ">" } else { NEXT_DEFLINE };
            text += &format!("{separator}{} {}", SeqId::join(&other.ids), other.title);
        }
        let ctrl_a = DEFLINE_SEPARATOR.to_string();
        if self.long_ids {
            if self.ctrl_a {
                text = text.replace(" >gi|", &format!("{ctrl_a}gi|"));
            }
            let best = first
                .best_id(Ranking::Fasta(molecule))
                .filter(|id| id.gi().is_none());
            let ids: Vec<_> = first
                .gi()
                .map(SeqId::Gi)
                .into_iter()
                .chain(best.cloned())
                .collect();
            let line = format!("{}{span} {}", SeqId::join(&ids).trim_end(), tidy(&text));
            return line.trim_end().into();
        }
        match (first.ids.first(), first.best_id(Ranking::Text)) {
            _ if first.is_unparsed() && span.is_empty() => text,
            (Some(SeqId::Local(name)), _) => [name, span, " ", &text].concat(),
            (_, Some(best)) if !first.is_unparsed() => {
                let separator = if self.ctrl_a { &ctrl_a } else { NEXT_DEFLINE };
                [&best.bare(), span, " ", &with_short_ids(&text, separator)].concat()
            }
            _ => format!("{span} {text}"),
        }
    }
}

/// Shortens the ids of merged deflines, also where an older tool merged them into one title.
fn with_short_ids(text: &str, separator: &str) -> String {
    let mut parts = text.split(NEXT_DEFLINE);
    let mut short = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let (word, rest) = part.split_at(part.find(' ').unwrap_or(part.len()));
        let ids = SeqId::parse(word);
        let is_tagged =
            word.contains('|') && !matches!(&ids[..], [SeqId::Local(name)] if name.contains('|'));
        match SeqId::best(&ids, Ranking::Text).filter(|_| is_tagged) {
            Some(best) => short.extend([separator, &best.bare(), rest]),
            None => short.extend([NEXT_DEFLINE, part]),
        }
    }
    short
}

/// A title as it goes with long ids: without RefSeq's mark for many species, doubled spaces,
/// spaces inside brackets or before commas, or a closing stop.
fn tidy(title: &str) -> String {
    let (title, mut tidy) = (
        title.strip_prefix("MULTISPECIES: ").unwrap_or(title),
        String::new(),
    );
    for word in title.split(' ').filter(|word| !word.is_empty()) {
        if !tidy.is_empty() && !tidy.ends_with('(') && !word.starts_with([',', ';', ')']) {
            tidy.push(' ');
        }
        tidy += word;
    }
    tidy.trim_end_matches(['.', ',', ';', '~', ' ']).into()
}
