//! The description of a sequence. Identical sequences are stored once, with a defline each.

use crate::format::asn1::ber::{Decoder, Encoder, SEQUENCE, field};
use crate::format::seqid::{Ranking, SeqId};
use karlin_core::Molecule;
use serde::{Deserialize, Serialize};

/// Separates merged deflines in a FASTA title.
pub const DEFLINE_SEPARATOR: char = '\x01';
const TAB_AS_SPACES: &str = "   ";

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Defline {
    pub ids: Vec<SeqId>,
    /// What follows the ids; the whole FASTA title where they were not parsed.
    pub title: String,
    /// 0 where unknown.
    pub taxid: u32,
    /// One bit for each named subset of the database that holds this entry.
    pub memberships: Vec<u32>,
    /// The taxids of the members of a cluster that this entry stands for.
    pub leaf_taxids: Vec<u32>,
    /// NCBI's number for the group of identical proteins.
    pub protein_group: Option<u32>,
}

impl Defline {
    /// A FASTA title whose first word is parsed for ids.
    pub fn parse(header: &str) -> Self {
        let header = header.trim();
        let (word, title) = header
            .split_once(|c: char| c.is_ascii_whitespace())
            .unwrap_or((header, ""));
        Self {
            ids: SeqId::parse(word),
            title: title.trim_start().into(),
            ..Self::default()
        }
    }

    /// A FASTA title kept whole, under the id `gnl|BL_ORD_ID|oid`.
    pub fn unparsed(header: &str, oid: u32) -> Self {
        Self {
            ids: vec![SeqId::ordinal(oid)],
            title: header.into(),
            ..Self::default()
        }
    }

    /// The deflines that a database stores for a FASTA title.
    pub fn of_record(header: &str, molecule: Molecule, parse_ids: bool, oid: u32) -> Vec<Self> {
        let header = header.replace('\t', TAB_AS_SPACES);
        if !parse_ids || header.trim_matches([' ', DEFLINE_SEPARATOR]).is_empty() {
            return vec![Self::unparsed(&header.replace(DEFLINE_SEPARATOR, " "), oid)];
        }
        let parts = header.split(DEFLINE_SEPARATOR).map(str::trim_start);
        let parse = |part: &str| {
            let (word, title) = part.split_once(' ').unwrap_or((part, ""));
            Self {
                ids: SeqId::parse_for(word, molecule),
                title: title.into(),
                ..Self::default()
            }
        };
        parts.filter(|part| !part.is_empty()).map(parse).collect()
    }

    /// Its taxid and those of its cluster; only 0 if it has none.
    pub fn taxids(&self) -> impl Iterator<Item = u32> {
        let own = Some(self.taxid).filter(|&taxid| taxid != 0 || self.leaf_taxids.is_empty());
        own.into_iter().chain(self.leaf_taxids.iter().copied())
    }

    /// Whether the only id is a position, so that the title's first word names the sequence.
    pub fn is_unparsed(&self) -> bool {
        matches!(&self.ids[..], [id] if id.as_ordinal().is_some())
    }

    pub fn best_id(&self, ranking: Ranking) -> Option<&SeqId> {
        SeqId::best(&self.ids, ranking)
    }

    pub fn gi(&self) -> Option<u64> {
        self.ids.iter().find_map(SeqId::gi)
    }

    /// Decodes a `Blast-def-line-set`.
    pub(crate) fn decode_set(bytes: &[u8]) -> Option<Vec<Self>> {
        Decoder::new(bytes).list(|input| input.within(SEQUENCE, Self::decode))
    }

    fn decode(input: &mut Decoder) -> Option<Self> {
        let number = |input: &mut Decoder| Some(input.integer()? as u32);
        let numbers = |input: &mut Decoder, at| {
            let list = input.optional(at, |input| input.list(number))?;
            Some(list.unwrap_or_default())
        };
        Some(Self {
            title: input.optional(0, Decoder::string)?.unwrap_or_default(),
            ids: input.within(field(1), |input| input.list(SeqId::decode))?,
            taxid: input.optional(2, number)?.unwrap_or(0),
            memberships: numbers(input, 3)?,
            leaf_taxids: numbers(input, 4)?,
            protein_group: numbers(input, 5)?.first().copied(),
        })
    }

    pub(crate) fn encode_set(deflines: &[Self], bytes: &mut Vec<u8>) {
        Encoder(bytes).within(SEQUENCE, |out| {
            for defline in deflines {
                out.within(SEQUENCE, |out| defline.encode(out));
            }
        });
    }

    fn encode(&self, out: &mut Encoder) {
        out.string_field(0, &self.title);
        out.sequence_field(1, |out| self.ids.iter().for_each(|id| id.encode(out)));
        out.integer_field(2, self.taxid.into());
        let group = self.protein_group.as_slice();
        for (at, list) in (3..).zip([&self.memberships[..], &self.leaf_taxids, group]) {
            if !list.is_empty() {
                let numbers = list.iter().map(|&number| i64::from(number as i32));
                out.sequence_field(at, |out| numbers.for_each(|number| out.integer(number)));
            }
        }
    }
}
