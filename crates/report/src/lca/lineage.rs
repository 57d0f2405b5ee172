//! Lineages: how they are read from text, and what several have in common.

use std::borrow::Cow;

pub const NO_RANK: &str = "no rank";

/// The ranks of a lineage of bacteria. Prefixes such as `g__` name them by their first letters.
const RANKS: [&str; 7] = [
    "domain", "phylum", "class", "order", "family", "genus", "species",
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Taxon<'a> {
    /// Only NCBI's taxa have one.
    pub taxid: Option<u32>,
    pub name: Cow<'a, str>,
    pub rank: &'a str,
}

/// A taxon's ancestors below the root, from the highest down, and then the taxon itself.
pub type Lineage<'a> = Vec<Taxon<'a>>;

impl Taxon<'_> {
    /// What tells it from the other taxa of its parent.
    fn key(&self) -> (Option<u32>, &str) {
        (self.taxid, &self.name)
    }
}

/// The lowest taxon that holds `percent` of the lineages, which is over half. None without any.
pub fn common_ancestor(mut lineages: Vec<Lineage>, percent: f64) -> Option<Lineage> {
    lineages.sort_by(|one, other| one.iter().map(Taxon::key).cmp(other.iter().map(Taxon::key)));
    // Once they are sorted, whatever over half of them share is in the middle one.
    let mut common = lineages.get(lineages.len() / 2)?.clone();
    let needed = lineages.len() as f64 * percent;
    for depth in 0..common.len() {
        lineages.retain(|one| {
            one.get(depth)
                .is_some_and(|own| own.key() == common[depth].key())
        });
        if 100.0 * (lineages.len() as f64) < needed {
            common.truncate(depth);
            break;
        }
        let mut ranks = lineages.iter().map(|one| one[depth].rank);
        common[depth].rank = ranks.find(|&rank| rank != NO_RANK).unwrap_or(NO_RANK);
    }
    Some(common)
}

/// A name without a prefix such as `g__` or `g:`, and the rank that this gives.
fn without_prefix(name: &str) -> (&str, Option<&'static str>) {
    let Some((letter, rest)) = name.split_at_checked(1) else {
        return (name, None);
    };
    let mut ranks = RANKS.into_iter().chain(["kingdom"]);
    let rank = ranks.find(|rank| rank.starts_with(letter));
    match rest.strip_prefix("__").or(rest.strip_prefix(':')) {
        Some(rest) => (rest, Some(rank.unwrap_or(NO_RANK))),
        None => (name, None),
    }
}

/// R and DADA2 write `NA` for a rank that is not known.
fn is_blank(name: &str) -> bool {
    matches!(name, "" | "NA" | "N/A")
}

/// The lineage of these names; none if they are all blank. Without prefixes, ranks are known only for
/// bacteria and archaea with a name for each down to the genus or the species.
pub fn from_names<'a>(names: impl Iterator<Item = &'a str>) -> Option<Lineage<'a>> {
    let mut names = Vec::from_iter(names.map(|name| name.trim().trim_matches('"').trim()));
    while names.pop_if(|name| name.is_empty()).is_some() {}
    let is_domain = |name| matches!(name, "Bacteria" | "Archaea" | "Eukaryota");
    let is_regular =
        matches!(names[..], ["Bacteria" | "Archaea", ..]) && matches!(names.len(), 6 | 7);
    let taxon = |(depth, name): (usize, &'a str)| {
        let (name, rank) = without_prefix(name);
        let name = name.trim_matches('"');
        let by_place = (is_regular || depth == 0 && is_domain(name)).then(|| RANKS[depth]);
        (!is_blank(name)).then(|| Taxon {
            taxid: None,
            name: name.into(),
            rank: rank.or(by_place).unwrap_or(NO_RANK),
        })
    };
    let lineage = Vec::from_iter(names.into_iter().enumerate().filter_map(taxon));
    (!lineage.is_empty()).then_some(lineage)
}

/// The lineage in a title of SILVA, UNITE or GTDB, or in one for SINTAX.
pub fn from_title(title: &str) -> Option<Lineage<'_>> {
    if let Some((_, rest)) = title.split_once(";tax=") {
        return from_names(rest.split(';').next()?.split(','));
    }
    let fields = title.split('|').filter(|field| field.contains(';'));
    let field = fields.max_by_key(|field| field.matches(';').count())?;
    // Notes such as `[location=1..90]` follow the last name, and the id comes before the first.
    let is_note = |&(at, _): &(usize, _)| {
        field[at..]
            .split(']')
            .next()
            .is_some_and(|note| note.contains('='))
    };
    let end = field.match_indices(" [").find(is_note);
    let (first, rest) = field[..end.map_or(field.len(), |end| end.0)].split_once(';')?;
    let first = first.split_whitespace().next_back();
    let mut lineage = from_names(first.into_iter().chain(rest.split(';')))?;
    // SILVA's last name is the organism's, also where it stands in the place of the genus.
    if let [_, _, _, _, _, last] = &mut lineage[..]
        && last.name.contains(' ')
        && rest.rsplit(';').next().map(str::trim) == Some(&last.name)
    {
        last.rank = NO_RANK;
    }
    Some(lineage)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(lineage: Option<Lineage>) -> String {
        let show = |taxon: &Taxon| format!("{}:{}", &taxon.rank[..1], taxon.name);
        Vec::from_iter(lineage.iter().flatten().map(show)).join(" ")
    }

    #[test]
    fn titles_are_read_as_each_database_writes_them() {
        for (title, expected) in [
            (
                "AB1.1.1500 Bacteria;Bacillota;Clostridia;Lachnospirales;Lachnospiraceae;Blautia;[Ruminococcus] gnavus [A]",
                "d:Bacteria p:Bacillota c:Clostridia o:Lachnospirales f:Lachnospiraceae g:Blautia s:[Ruminococcus] gnavus [A]",
            ),
            (
                "AB2.1.1800 Eukaryota;Amorphea;Obazoa",
                "d:Eukaryota n:Amorphea n:Obazoa",
            ),
            (
                "Boletus_sp|AB3|SH1.08FU|reps|k__Fungi;p__Basidiomycota",
                "k:Fungi p:Basidiomycota",
            ),
            (
                "UDB1|k__Fungi;s__Boletus_edulis|SH1.08FU",
                "k:Fungi s:Boletus_edulis",
            ),
            (
                "RS_GCF_1.1~NZ_1.1 d__Bacteria;g__Vibrio;s__Vibrio cholerae [location=1..9] [ssu_len=9]",
                "d:Bacteria g:Vibrio s:Vibrio cholerae",
            ),
            (
                "17 k__Bacteria; p__Bacillota; c__; o__",
                "k:Bacteria p:Bacillota",
            ),
            ("AB4;tax=d:Bacteria,g:Vibrio;size=2", "d:Bacteria g:Vibrio"),
            (
                "AB5;tax=d:Bacteria,p:\"Proteobacteria\";",
                "d:Bacteria p:Proteobacteria",
            ),
            (
                "AB6 Bacteria;P;C;O;F;uncultured bacterium",
                "d:Bacteria p:P c:C o:O f:F n:uncultured bacterium",
            ),
            (
                "Bacteria;P;C;O;F;Candidatus Soleaferrea;",
                "d:Bacteria p:P c:C o:O f:F g:Candidatus Soleaferrea",
            ),
            ("Bacteria;P;C;O;F;NA;NA", "d:Bacteria p:P c:C o:O f:F"),
            ("Bacteria;Bacillota;", "d:Bacteria n:Bacillota"),
            ("sp|P1|X_Y é protein", ""),
        ] {
            assert_eq!(shown(from_title(title)), expected);
        }
    }

    #[test]
    fn the_ancestor_is_the_lowest_taxon_with_enough_of_the_lineages() {
        let ancestor = |lineages: &str, percent| {
            let lineages = lineages
                .split(' ')
                .filter_map(|one| from_names(one.split(';')));
            let found = common_ancestor(lineages.collect(), percent)?;
            Some(String::from_iter(found.into_iter().map(|taxon| taxon.name)))
        };
        let lineages = "a;b;c a;x;c a;b;c a;b;c a;b";
        assert_eq!(ancestor(lineages, 100.0).unwrap(), "a");
        assert_eq!(ancestor(lineages, 80.0).unwrap(), "ab");
        assert_eq!(ancestor(lineages, 60.0).unwrap(), "abc");
        assert_eq!(ancestor("a;b z;b", 51.0).unwrap(), "");
        assert_eq!(ancestor("", 100.0), None);
    }
}
