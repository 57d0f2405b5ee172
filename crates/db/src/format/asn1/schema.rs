//! The ASN.1 types of mask files and of ids, as far as they are used here.
//!
//! The position of a field in its list is its tag in the binary form.

pub const BOOLEAN: u8 = 0x01;

pub enum Type {
    /// With the values that have names.
    Integer(&'static [(&'static str, i64)]),
    Boolean,
    String,
    Sequence(&'static [Field]),
    Choice(&'static [Field]),
    List(&'static Type),
    /// A field or branch that no masker writes.
    Unused,
}

pub type Field = (&'static str, &'static Type);

const NUMBER: &Type = &Type::Integer(&[]);
const STRING: &Type = &Type::String;
const UNUSED: Field = ("", &Type::Unused);

const OBJECT_ID: &Type = &Type::Choice(&[("id", NUMBER), ("str", STRING)]);

const ACCESSION: &Type = &Type::Sequence(&[
    ("name", STRING),
    ("accession", STRING),
    ("release", STRING),
    ("version", NUMBER),
]);

const PATENT: &Type = &Type::Sequence(&[
    ("country", STRING),
    (
        "id",
        &Type::Choice(&[("number", STRING), ("app-number", STRING)]),
    ),
    ("doc-type", STRING),
]);

const DAY: &Type = &Type::Sequence(&[
    ("year", NUMBER),
    ("month", NUMBER),
    ("day", NUMBER),
    ("season", STRING),
    ("hour", NUMBER),
    ("minute", NUMBER),
    ("second", NUMBER),
]);

const DATE: &Type = &Type::Choice(&[("str", STRING), ("std", DAY)]);

pub const SEQ_ID: &Type = &Type::Choice(&[
    ("local", OBJECT_ID),
    ("gibbsq", NUMBER),
    ("gibbmt", NUMBER),
    ("giim", &Type::Sequence(&[("id", NUMBER)])),
    ("genbank", ACCESSION),
    ("embl", ACCESSION),
    ("pir", ACCESSION),
    ("swissprot", ACCESSION),
    (
        "patent",
        &Type::Sequence(&[("seqid", NUMBER), ("cit", PATENT)]),
    ),
    ("other", ACCESSION),
    (
        "general",
        &Type::Sequence(&[("db", STRING), ("tag", OBJECT_ID)]),
    ),
    ("gi", NUMBER),
    ("ddbj", ACCESSION),
    ("prf", ACCESSION),
    (
        "pdb",
        &Type::Sequence(&[
            ("mol", STRING),
            ("chain", NUMBER),
            ("rel", DATE),
            ("chain-id", STRING),
        ]),
    ),
    ("tpg", ACCESSION),
    ("tpe", ACCESSION),
    ("tpd", ACCESSION),
    ("gpipe", ACCESSION),
    ("named-annot-track", ACCESSION),
]);

const INTERVAL: &Type =
    &Type::Sequence(&[("from", NUMBER), ("to", NUMBER), UNUSED, ("id", SEQ_ID)]);

const LOCATION: &Type = &Type::Choice(&[
    UNUSED,
    UNUSED,
    UNUSED,
    ("int", INTERVAL),
    ("packed-int", &Type::List(INTERVAL)),
]);

const LIST: &Type = &Type::Sequence(&[("masks", &Type::List(LOCATION)), ("more", &Type::Boolean)]);

const PROGRAM: &Type = &Type::Integer(&[
    ("not-set", 0),
    ("dust", 10),
    ("seg", 20),
    ("windowmasker", 30),
    ("repeat", 40),
    ("other", 100),
]);

const INFO: &Type = &Type::Sequence(&[
    ("algo-id", NUMBER),
    ("algo-program", PROGRAM),
    ("algo-options", STRING),
    ("masks", LIST),
]);

pub const MASK_INFO: Field = ("Blast-db-mask-info", INFO);
pub const MASK_LIST: Field = ("Blast-mask-list", LIST);
pub const SEQ_LOC: Field = ("Seq-loc", LOCATION);
