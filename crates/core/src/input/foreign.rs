//! Recognises files that are given by mistake from their first bytes, so that a refusal can say
//! what they are.

const DOCUMENTS: &[(&[u8], &str)] = &[
    (
        b"PK\x03\x04",
        "a Word, Excel or zip file: save it as plain text, or unzip it",
    ),
    (
        b"\xd0\xcf\x11\xe0",
        "a Word or Excel file: save it as plain text",
    ),
    (b"{\\rtf", "rich text (RTF): save it as plain text"),
    (b"%PDF", "a PDF document, not plain text"),
    (
        b"<!doctype html",
        "a web page (HTML): download the plain text itself",
    ),
    (
        b"<html",
        "a web page (HTML): download the plain text itself",
    ),
    (
        b"BAM\x01",
        "a binary BAM file: convert it with samtools fasta",
    ),
    (
        b"ABIF",
        "a binary chromatogram (AB1): export its bases as FASTA",
    ),
    (
        b"version https://git-lfs",
        "a Git LFS pointer, not the file: run git lfs pull",
    ),
];

pub(super) const HMM: &str = "a profile HMM";

const OTHER_FORMATS: &[(&[u8], &str)] = &[
    (b"CLUSTAL", "a Clustal alignment"),
    (b"# STOCKHOLM", "a Stockholm alignment"),
    (b"#NEXUS", "a NEXUS file"),
    (b"##gff", "a GFF annotation"),
    (b"##fileformat=VCF", "a VCF file"),
    (b"@HD\t", "a SAM file"),
    (b"@SQ\t", "a SAM file"),
    (b">P1;", "a PIR file"),
    (b"HEADER    ", "a PDB structure"),
    (b"HMMER3", HMM),
    (b"Seq-entry ::=", "ASN.1"),
    (b"Bioseq ::=", "ASN.1"),
    (b"Bioseq-set ::=", "ASN.1"),
    (b"<?xml", "XML"),
    (b"<!doctype", "XML"),
];

fn by_signature(head: &[u8], known: &[(&[u8], &'static str)]) -> Option<&'static str> {
    let head = head.trim_ascii_start();
    let matches = |signature: &[u8]| match signature {
        [b'<', ..] => head
            .get(..signature.len())
            .is_some_and(|start| start.eq_ignore_ascii_case(signature)),
        _ => head.starts_with(signature),
    };
    known
        .iter()
        .find(|(signature, _)| matches(signature))
        .map(|&(_, what)| what)
}

/// What a file is, if it is a document or binary.
pub(super) fn not_plain_text(head: &[u8]) -> Option<&'static str> {
    let start = &head[..head.len().min(1024)];
    let control = |byte: &&u8| byte.is_ascii_control() && !byte.is_ascii_whitespace();
    by_signature(head, DOCUMENTS).or_else(|| {
        if start.contains(&0) && start.get(257..262) == Some(b"ustar") {
            Some("a tar archive: unpack it first")
        } else if start.contains(&0) || start.iter().filter(control).count() > 4 + start.len() / 16
        {
            Some("a binary file, not text")
        } else {
            None
        }
    })
}

/// What a text is, if it is in a known format that holds no records of sequences.
pub(super) fn not_fasta(head: &[u8]) -> Option<&'static str> {
    by_signature(head, OTHER_FORMATS)
}
