//! Ids from text: the FASTA forms with their tags, and bare accessions.

use super::accession::{archive_of, fits};
use super::{Archive, SeqId};
use karlin_core::Molecule;

const OTHER_TAGS: [&str; 9] = ["lcl", "gi", "bbs", "bbm", "gim", "gnl", "pat", "pgp", "pdb"];

/// The databases whose `database:tag` is read as a `gnl` id.
const WELL_KNOWN_DATABASES: &str = "ATGC BCMHGSC BERKELEY CELERA GSDB HOOD LANLCHGS LRG MIPS \
    NCBI_EXT_ACC NCBI_GENOMES NCBI_MITO PGEC PID SGD SHGC SRA TIGR UOKNOR UWGC WASHU WIBR WUGSC";

impl SeqId {
    /// As [`parse`](Self::parse), but a bare word that only looks like an accession of PRF, or of
    /// the other molecule, stays a local id.
    pub fn parse_for(word: &str, molecule: Molecule) -> Vec<Self> {
        let ids = Self::parse(word);
        let doubtful = match &ids[..] {
            [Self::Archived { accession, .. }] if !word.contains('|') => {
                archive_of(accession).is_none_or(|(_, own)| own.is_some_and(|own| own != molecule))
            }
            _ => false,
        };
        if doubtful {
            vec![Self::Local(word.into())]
        } else {
            ids
        }
    }

    /// The ids in the first word of a FASTA title, as `-parse_seqids` reads it. A word that
    /// follows none of NCBI's conventions is one local id, so the list is never empty.
    pub fn parse(word: &str) -> Vec<Self> {
        let ids = if word.contains('|') {
            tagged(word)
        } else {
            bare(word).map(|id| vec![id])
        };
        let name = word.strip_prefix("lcl|").filter(|name| !name.is_empty());
        ids.unwrap_or_else(|| vec![Self::Local(name.unwrap_or(word).into())])
    }
}

fn is_tag(piece: &str) -> bool {
    Archive::from_tag(piece).is_some() || OTHER_TAGS.iter().any(|t| t.eq_ignore_ascii_case(piece))
}

fn number<T: std::str::FromStr>(text: &str) -> Option<T> {
    let digits = Some(text).filter(|text| text.bytes().all(|byte| byte.is_ascii_digit()));
    digits?.parse().ok()
}

fn tagged(word: &str) -> Option<Vec<SeqId>> {
    let pieces: Vec<&str> = word.split('|').collect();
    match pieces[..] {
        [first, ..] if is_tag(first) => {}
        [database, tag] if matches!(database.len(), 2 | 3) && !tag.is_empty() => {
            return Some(vec![general(database, tag)]);
        }
        _ => return bare(word).map(|id| vec![id]),
    }
    let (mut rest, mut ids) = (&pieces[..], Vec::new());
    while let Some(tag) = rest.split_off_first() {
        if !tag.is_empty() {
            ids.push(next_id(&tag.to_ascii_lowercase(), &mut rest)?);
        }
    }
    Some(ids)
}

/// Takes the fields of one id off the front of `rest`.
fn next_id(tag: &str, rest: &mut &[&str]) -> Option<SeqId> {
    let first = *rest.split_off_first()?;
    let filled = |text: &str| (!text.is_empty()).then(|| text.to_owned());
    Some(match tag {
        "lcl" => SeqId::Local(filled(first)?),
        "gi" => SeqId::Gi(number(first)?),
        "bbs" => SeqId::BackboneSequence(number(first)?),
        "bbm" => SeqId::BackboneMolecule(number(first)?),
        "gim" => SeqId::Import(number(first)?),
        "gnl" => general(first, rest.split_off_first()?),
        "pat" | "pgp" => SeqId::Patent {
            country: first.into(),
            number: (*rest.split_off_first()?).into(),
            sequence: number(rest.split_off_first()?)?,
            application: (tag == "pgp").then(String::new),
        },
        "pdb" => pdb(first, optional_field(rest))?,
        _ => archived(Archive::from_tag(tag)?, first, optional_field(rest))?,
    })
}

/// The next piece, unless it is the tag of another id.
fn optional_field<'a>(rest: &mut &[&'a str]) -> &'a str {
    match **rest {
        [piece, next, ref after @ ..]
            if is_tag(piece) && !is_tag(next) && !(next.is_empty() && after.is_empty()) =>
        {
            ""
        }
        _ => rest.split_off_first().map_or("", |piece| piece),
    }
}

fn general(database: &str, tag: &str) -> SeqId {
    SeqId::General {
        database: database.into(),
        tag: tag.into(),
    }
}

/// The chain comes in a field of its own, or after the entry's four characters.
fn pdb(first: &str, second: &str) -> Option<SeqId> {
    let (entry, chain) = match (first.split_at_checked(4)?, second) {
        ((entry, ""), "") => (entry, " "),
        ((entry, chain), "") if chain.len() == 1 => (entry, chain),
        ((entry, chain), "") => (entry, chain.strip_prefix(['|', '-', '_'])?),
        _ if first.len() <= 5 => (first, second),
        _ => return None,
    };
    Some(SeqId::Pdb {
        entry: entry.into(),
        chain: chain.into(),
    })
}

fn archived(archive: Archive, accession: &str, name: &str) -> Option<SeqId> {
    let versioned = !matches!(archive, Archive::Pir | Archive::Prf);
    let (accession, version) = match accession.rsplit_once('.').filter(|_| versioned) {
        Some((accession, version)) => {
            let version = number(version).filter(|n| (1..=i32::MAX as u32).contains(n))?;
            (accession, Some(version))
        }
        None => (accession, None),
    };
    (!accession.is_empty() || !name.is_empty()).then(|| SeqId::Archived {
        archive,
        accession: accession.into(),
        version,
        name: name.into(),
    })
}

fn bare(word: &str) -> Option<SeqId> {
    if let Some((database, tag)) = word.split_once(':')
        && WELL_KNOWN_DATABASES
            .split(' ')
            .any(|known| known.eq_ignore_ascii_case(database))
    {
        return Some(general(database, tag));
    }
    if let Some((accession, version)) = word.split_once('.') {
        number::<u32>(version)?;
        return archived(archive_of(accession)?.0, word, "");
    }
    if is_pdb(word.as_bytes()) {
        return pdb(word.strip_suffix('|').unwrap_or(word), "");
    }
    let stem = word.split(':').next().unwrap_or(word).as_bytes();
    let prf_shapes = ["999999A", "999999AA", "9999999A", "9999999AA"];
    if prf_shapes.iter().any(|shape| fits(stem, shape)) {
        return archived(Archive::Prf, "", word);
    }
    archived(archive_of(word)?.0, word, "")
}

fn is_pdb(word: &[u8]) -> bool {
    match word.split_at_checked(4) {
        Some((entry, _)) if !fits(entry, "9***") => false,
        Some((entry, [])) => !fits(entry, "9999"),
        Some((_, [b'|' | b'-' | b'_', chain @ ..])) => {
            chain.len() <= 1 || (chain.len() <= 12 && chain[0].is_ascii_alphanumeric())
        }
        _ => false,
    }
}
