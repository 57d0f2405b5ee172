//! Finds sequences whose ids were never parsed, by the first word of their titles.
//!
//! Such volumes have no index, so one is made in memory when it is first needed. It holds hashes,
//! and the titles themselves confirm each match.

use crate::format::defline::Defline;
use crate::format::seqid::SeqId;
use crate::format::volumes::Volumes;
use crate::ids::keys::spellings;
use karlin_core::{Error, Result};
use std::sync::OnceLock;

/// The checksum of each key with its OID, in order.
type Index = OnceLock<Result<Vec<(u32, u32)>>>;

/// What a first word answers to.
type Keys = fn(&str, &mut dyn FnMut(&str));

/// The ways to mean a title, from the exact one on. Each has an index, made only if those before fail.
const WAYS: [Keys; 2] = [
    |word, visit| visit(word),
    // Tables drop the punctuation that ends a title, and `-parse_deflines` shows accessions.
    |word, visit| {
        visit(word.trim_end_matches(['.', ',', ';', '~']));
        for id in SeqId::parse(word) {
            spellings(&id).iter().for_each(|spelling| visit(spelling));
        }
    },
];

#[derive(Default)]
pub struct TitleIndexes([Index; WAYS.len()]);

impl TitleIndexes {
    /// The sequences that `id` means, among those that `is_included` lets through.
    pub fn find(
        &self,
        volumes: &Volumes,
        id: &str,
        is_included: impl Fn(u32) -> bool,
    ) -> Result<Vec<u32>> {
        let (wanted, mut oids) = (crc32fast::hash(id.as_bytes()), Vec::new());
        for (index, keys) in self.0.iter().zip(WAYS) {
            let index = index.get_or_init(|| build(volumes, keys));
            let index = index.as_ref().map_err(Error::clone)?;
            let later = index[index.partition_point(|&(hash, _)| hash < wanted)..].iter();
            for &(_, oid) in later.take_while(|&&(hash, _)| hash == wanted) {
                let mut is_meant = false;
                each_key(volumes, oid, keys, &mut |key| is_meant |= key == id)?;
                oids.extend((is_meant && is_included(oid)).then_some(oid));
            }
            if !oids.is_empty() {
                break;
            }
        }
        Ok(oids)
    }
}

fn each_key(volumes: &Volumes, oid: u32, keys: Keys, visit: &mut dyn FnMut(&str)) -> Result<()> {
    for defline in volumes.deflines(oid)? {
        defline
            .title
            .split_whitespace()
            .take(1)
            .for_each(|word| keys(word, visit));
    }
    Ok(())
}

fn build(volumes: &Volumes, keys: Keys) -> Result<Vec<(u32, u32)>> {
    let mut index = Vec::new();
    for oids in (0..volumes.len()).map(|volume| volumes.oids_of(volume)) {
        if oids.is_empty()
            || !volumes
                .deflines(oids.start)?
                .iter()
                .all(Defline::is_unparsed)
        {
            continue;
        }
        for oid in oids {
            each_key(volumes, oid, keys, &mut |key| {
                index.push((crc32fast::hash(key.as_bytes()), oid))
            })?;
        }
    }
    index.sort_unstable();
    index.dedup();
    Ok(index)
}
