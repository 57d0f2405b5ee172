//! The number of queries in each taxon, in the format of the report of Kraken 2.

use super::lineage::Taxon;
use crate::print::{printable, put};
use std::cmp::Reverse;
use std::collections::BTreeMap;

/// Taxa without a taxid are numbered on from here, where no reader can take them for NCBI's.
const FIRST_MADE_UP_TAXID: u32 = 1_000_000_001;

#[derive(Default)]
pub struct Counts {
    unclassified: u64,
    root: Clade,
}

#[derive(Default)]
struct Clade {
    /// The letter of its rank, if that is a main one.
    rank: Option<char>,
    /// The queries in it, and those of them that are in none of its children.
    all: u64,
    own: u64,
    /// By name and taxid.
    children: BTreeMap<(String, Option<u32>), Clade>,
}

fn letter(rank: &str) -> Option<char> {
    Some(match rank {
        "domain" | "superkingdom" => 'D',
        "kingdom" => 'K',
        "phylum" => 'P',
        "class" => 'C',
        "order" => 'O',
        "family" => 'F',
        "genus" => 'G',
        "species" => 'S',
        _ => return None,
    })
}

impl Counts {
    pub fn add(&mut self, lineage: Option<&[Taxon]>) {
        let Some(lineage) = lineage else {
            self.unclassified += 1;
            return;
        };
        let mut clade = &mut self.root;
        clade.all += 1;
        for taxon in lineage {
            let key = (taxon.name.to_string(), taxon.taxid);
            clade = clade.children.entry(key).or_default();
            // Lineages may disagree on a rank, and the order of the queries must not decide.
            clade.rank = clade.rank.max(letter(taxon.rank));
            clade.all += 1;
        }
        clade.own += 1;
    }

    pub fn report(&self) -> String {
        let (mut text, total) = (String::new(), self.unclassified + self.root.all);
        let mut write = |all: u64, own: u64, rank: &str, taxid: u32, name: &str| {
            if all > 0 {
                let percent = 100.0 * all as f64 / total as f64;
                put!(
                    &mut text,
                    "{percent:6.2}\t{all}\t{own}\t{rank}\t{taxid}\t{name}\n"
                );
            }
        };
        write(self.unclassified, self.unclassified, "U", 0, "unclassified");
        let (root, mut made_up) = ((String::from("root"), Some(1)), FIRST_MADE_UP_TAXID..);
        // Each waits with its depth, and with the last main rank above it and the depth of that.
        let mut waiting = vec![((&root, &self.root), 0, ('R', 0))];
        while let Some((((name, taxid), clade), depth, main)) = waiting.pop() {
            let main = clade.rank.map_or(main, |letter| (letter, depth));
            let rank = match depth - main.1 {
                0 => main.0.to_string(),
                below => format!("{}{below}", main.0),
            };
            let taxid = taxid.or_else(|| made_up.next()).unwrap_or_default();
            write(
                clade.all,
                clade.own,
                &rank,
                taxid,
                &("  ".repeat(depth) + &printable(name)),
            );
            let mut children = Vec::from_iter(&clade.children);
            children.sort_by_key(|(_, child)| Reverse(child.all));
            waiting.extend(
                children
                    .into_iter()
                    .rev()
                    .map(|child| (child, depth + 1, main)),
            );
        }
        text
    }
}
