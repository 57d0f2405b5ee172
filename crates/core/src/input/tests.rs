//! Files as people save them give the records of the clean file, or a refusal that says why.

use super::text::HEAD;
use super::{LONGEST_LINE, Lines, Source};
use crate::Molecule::{self, Dna, Protein};
use crate::{Record, Result};
use niffler::send::compression::Format;
use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{RngCore, SeedableRng};
use std::io::{self, Cursor, Read, Write};

const CLEAN: &str = ">one β-subunit\nMKTAYIAKQR\nQISFVKSHFS\n>two\nLEERLGLIEV*\n";
const FORMATS: [Format; 4] = [Format::Gzip, Format::Bzip, Format::Lzma, Format::Zstd];

fn read_from(bytes: impl Read + Send + 'static, molecule: Molecule) -> Result<Vec<Record>> {
    Source::new("f", bytes)?.read(molecule, false)?.collect()
}

fn read(bytes: impl AsRef<[u8]>, molecule: Molecule) -> Result<Vec<Record>> {
    read_from(Cursor::new(bytes.as_ref().to_vec()), molecule)
}

#[track_caller]
fn assert_refused(bytes: impl AsRef<[u8]>, molecule: Molecule, start: &str) {
    let message = read(bytes, molecule).unwrap_err().message;
    assert!(message.starts_with(start), "{message}");
}

fn clean() -> Result<Vec<Record>> {
    Ok(vec![
        Record::new("one β-subunit", Protein.encode("MKTAYIAKQRQISFVKSHFS")),
        Record::new("two", Protein.encode("LEERLGLIEV*")),
    ])
}

fn compressed(text: &str, format: Format) -> Vec<u8> {
    let mut bytes = Vec::new();
    let level = niffler::Level::One;
    let writer = niffler::send::get_writer(Box::new(&mut bytes), format, level);
    writer.unwrap().write_all(text.as_bytes()).unwrap();
    bytes
}

/// A pipe that hands over a few bytes at a time.
struct Trickle(Cursor<Vec<u8>>, usize);

impl Read for Trickle {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = buffer.len().min(self.1);
        self.0.read(&mut buffer[..count])
    }
}

fn spellings() -> Vec<String> {
    let changes = [
        ("", ""),
        ("one ", "one\u{a0}"),
        ("\n", "\r\n"),
        ("\n", "\r"),
        ("\n", "\r\r\n"),
        ("\n", " \t\n\n"),
        ("*\n", "*"),
        ("*\n", "*\n//\n\x1a"),
        (">", "  > "),
        (">", "\u{feff}>"),
        (">", "; note\n# note\n! note\n>"),
        ("QR\n", "QR ; first half\n"),
        ("QISFV", "    11 QIS FV\u{a0}"),
        ("MKT", "--M..K~T\u{2013}"),
    ];
    changes.map(|(from, to)| CLEAN.replace(from, to)).into()
}

#[test]
fn spellings_of_a_file_read_alike() {
    for text in spellings() {
        assert_eq!(read(&text, Protein), clean(), "{text:?}");
    }
    let units = || "\u{feff}".encode_utf16().chain(CLEAN.encode_utf16());
    for order in [u16::to_le_bytes, u16::to_be_bytes] {
        assert_eq!(
            read(units().flat_map(order).collect::<Vec<_>>(), Protein),
            clean()
        );
    }
}

#[test]
fn the_ends_of_buffers_change_nothing() {
    let filler = format!(";{}\n", "x".repeat(HEAD - 8));
    for (text, step) in spellings()
        .iter()
        .flat_map(|text| [(text, 1), (text, 2), (text, 7)])
    {
        let bytes = Cursor::new((filler.clone() + text).into_bytes());
        assert_eq!(
            read_from(Trickle(bytes, step), Protein),
            clean(),
            "{text:?}"
        );
    }
}

#[test]
fn archives_are_read_whole_or_refused() {
    for format in FORMATS {
        let bytes = compressed(CLEAN, format);
        assert_eq!(read(&bytes, Protein), clean(), "{format:?}");
        let (first, second) = CLEAN.split_at(20);
        let joined = [compressed(first, format), compressed(second, format)].concat();
        assert_eq!(read(joined, Protein), clean(), "{format:?}");
        for cut in 1..bytes.len() {
            assert!(
                read(&bytes[..cut], Protein).is_err() || cut < 5,
                "{format:?} {cut}"
            );
        }
        let cause = "f: the compressed file is damaged or cut short";
        assert_refused(&bytes[..bytes.len() - 1], Protein, cause);
    }
}

#[test]
fn lower_case_is_noted_across_lines() {
    let records = read(">a\nACgt\nac-gu\ngtACxn\n", Dna).unwrap();
    assert_eq!(Dna.decode(&records[0].residues), "ACGTACGTGTACNN");
    assert_eq!(records[0].lower_case, [2..10, 12..14]);
}

#[test]
fn records_may_lack_a_header_or_letters() {
    assert_eq!(read("", Dna), Ok(Vec::new()));
    assert_eq!(
        read("ACG", Dna),
        Ok(vec![Record::new("", Dna.encode("ACG"))])
    );
    let expected = [("a", ""), ("", "AC"), ("c", "")].map(|(t, s)| Record::new(t, Dna.encode(s)));
    assert_eq!(read(">a\n>\nAC\n>c", Dna), Ok(expected.into()));
}

#[test]
fn a_heading_is_left_out_with_a_warning() {
    let source = Source::new("f", Cursor::new(format!("My sequences\n\n{CLEAN}")));
    let reader = source.unwrap().read(Protein, false).unwrap();
    assert!(reader.warning().unwrap().contains("line 3"));
    assert_eq!(reader.collect::<Result<Vec<_>>>(), clean());
}

#[test]
fn fastq_qualities_may_wrap_and_start_with_any_mark() {
    let text = "@a 1\nAC\nG.\n+a 1\n@I\n>+\n@empty\n\n+\n\n@b\nT\n+\n#";
    let expected = [("a 1", "ACGN"), ("empty", ""), ("b", "T")];
    let expected = expected.map(|(title, bases)| Record::new(title, Dna.encode(bases)));
    assert_eq!(read(text, Dna), Ok(expected.into()));
    assert_refused(
        "@a\nACGT\n+\nII",
        Dna,
        "f, line 5: the FASTQ record is cut short",
    );
    assert_refused(
        "@a\nACGT\n+\nII\n@next\n",
        Dna,
        "f, line 5: the FASTQ qualities do not match",
    );
    assert_refused(
        "@a\nA\n+\nI\nA\n",
        Dna,
        "f, line 5: a FASTQ record must start with @",
    );
}

#[test]
fn what_is_not_sequence_is_named() {
    let refusals: [(&[u8], &str); 8] = [
        (b"PK\x03\x04\x14\0", "f is a Word, Excel or zip file"),
        (b"{\\rtf1 >a\nACGT}", "f is rich text"),
        (b"\n<!DOCTYPE HTML>\n>a\nACGT", "f is a web page"),
        (b"##gff-version 3\n", "f is a GFF annotation"),
        (b"\x01\x02\0ACGT", "f is a binary file"),
        (b"id,sequence\na,ACGT\n", "f, line 1: not FASTA"),
        (
            b">a\r\nACGT\r\nAC>b\r\nGT",
            "f, line 3: '>' is inside a sequence line",
        ),
        (b">a\nACGT\n>b\nAC\x07GT", "f, line 4: binary data"),
    ];
    for (bytes, start) in refusals {
        assert_refused(bytes, Dna, start);
    }
}

fn read_with_warning(bytes: impl AsRef<[u8]>, molecule: Molecule) -> (Vec<String>, String) {
    let source = Source::new("f", Cursor::new(bytes.as_ref().to_vec())).unwrap();
    let mut reader = source.read(molecule, false).unwrap();
    let letters = |record: Result<Record>| molecule.decode(&record.unwrap().residues);
    let records = reader.by_ref().map(letters).collect();
    (records, reader.warning().unwrap_or_default())
}

#[test]
fn a_stray_character_keeps_its_place_and_is_counted() {
    let (records, warning) = read_with_warning(">a\nACGT\n>b\nGIiΨ?T\n5'-ACGE-3′\n", Dna);
    assert_eq!(records, ["ACGT", "GNNNNTACGN"]);
    let expected =
        "f: 5 characters are not letters of DNA, and are read as N; the first is 'I' at line 4";
    assert_eq!(warning, expected);
    let (records, warning) = read_with_warning(b">a\nMK\xdcT\xa0E\n", Protein);
    assert_eq!(records, ["MKXTE"]);
    assert!(warning.starts_with("f: 'Ü' at line 2 is not a letter of protein"));
    let primers = ">p\nGGIATICCIGGITTYGC\n".repeat(10);
    assert_eq!(read_with_warning(primers, Dna).0[9], "GGNATNCCNGGNTTYGC");
}

#[test]
fn a_placeholder_is_a_record_without_letters() {
    for molecule in [Dna, Protein] {
        let text = ">a\nSequence unavailable\n>b\nACGT\nChecked by hand\n>c\nAcg\n";
        let (records, warning) = read_with_warning(text, molecule);
        assert_eq!(records, ["", "ACGT", "ACG"]);
        assert!(warning.starts_with("f: 2 lines read as words") && warning.ends_with("line 2"));
        let changed = ">a\nSEQUENCE UNAVAILABLE\n>b\nACGT\n>c\nsequenceunavailable\n";
        assert_eq!(read_with_warning(changed, molecule).0, ["", "ACGT", ""]);
    }
    assert_eq!(read_with_warning(">a\nAtg gcc\n", Dna).0, ["ATGGCC"]);
}

#[test]
fn protein_is_refused_as_dna_in_a_short_file_and_far_down_a_long_one() {
    assert_refused(">p\nSIINFEKL\n", Dna, "f holds protein, not DNA");
    let late = format!(
        ">a\n{}\n>p\n{}\n",
        "ACGT".repeat(5000),
        "MKTAYEAKQR".repeat(10)
    );
    assert_refused(late, Dna, "f, line 3: the record 'p' holds protein");
}

#[test]
fn hyphens_keep_their_place_on_request() {
    let source = Source::new("f", &b">a\n--AC-G.T\n"[..]).unwrap();
    let mut reader = source.read(Dna, false).unwrap().keeping_hyphens();
    assert_eq!(
        Dna.decode(&reader.next().unwrap().unwrap().residues),
        "NNACNGT"
    );
    assert_eq!(reader.warning(), None);
}

#[test]
fn the_wrong_molecule_is_refused_from_100_letters_on_unless_forced() {
    let bases = |count: usize| format!(">a\n{}\n", "ACGT".repeat(25).split_at(count).0);
    assert!(read(bases(99), Protein).is_ok());
    assert_refused(bases(100), Protein, "f holds DNA, not protein");
    assert_refused(CLEAN.repeat(4), Dna, "f holds protein, not DNA");
    let source = Source::new("f", Cursor::new(CLEAN.repeat(4))).unwrap();
    let first = source.read(Dna, true).unwrap().next().unwrap().unwrap();
    assert_eq!(Dna.decode(&first.residues), "MKTAYNAKNRNNSNVKSHNS");
}

#[test]
fn short_sequences_get_the_likelier_molecule() {
    let guesses = [
        ("GGACTACHVGGGTWTCTAAT", Dna),
        ("SIINFEKL", Protein),
        ("DYKDDDDK", Protein),
    ];
    for (letters, molecule) in guesses {
        assert_eq!(
            Source::new("f", letters.as_bytes())
                .unwrap()
                .likely_molecule(),
            molecule
        );
    }
}

#[test]
fn an_endless_title_is_refused() {
    let piece = compressed(&"x".repeat(LONGEST_LINE / 64), Format::Zstd);
    let bomb = [compressed(">", Format::Zstd), piece.repeat(100_000)].concat();
    assert_refused(
        bomb,
        Dna,
        "f, line 1: the title or line is longer than the limit of 64 MiB",
    );
}

#[test]
fn lines_are_numbered_whatever_ends_them() {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(&compressed("\u{feff}a\r\n\rb", Format::Gzip))
        .unwrap();
    let lines = Lines::open(file.path()).unwrap().map(|line| line.unwrap());
    let lines: Vec<_> = lines
        .map(|line| format!("{}{}", line.number, line.text))
        .collect();
    assert_eq!(lines, ["1a", "2", "3b"]);
}

/// Whatever is accepted must be well formed, and read the same once written cleanly.
#[test]
fn damaged_files_give_sound_records_or_one_line() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let mut below = |limit: usize| random.next_u32() as usize % limit;
    let marks = b"\n\n\r>>@+;# -*1acgtACGTNE\0\xc2\xa0\xef";
    let samples = [
        CLEAN,
        "@a\nACgt\n+\nIIII\n@b\nAC\n+\n@I\n",
        "ACGTacgtACGTACGT\n>b\nac\n",
    ];
    let mut accepted = 0;
    for round in 0..6000 {
        let mut bytes = samples[round % 3].as_bytes().to_vec();
        for _ in 0..=below(4) {
            let (at, mark) = (below(bytes.len()), marks[below(marks.len())]);
            drop(bytes.splice(at..at + below(2), [mark; 2].into_iter().take(below(3))));
        }
        let molecule = [Protein, Dna][round % 2];
        let records = match read(&bytes, molecule) {
            Ok(records) => records,
            Err(error) => {
                assert!(error.message.starts_with('f') && !error.message.contains('\n'));
                continue;
            }
        };
        accepted += 1;
        let mut text = String::new();
        for record in &records {
            let mut letters = molecule.decode(&record.residues);
            assert!(!letters.contains('-'));
            for range in &record.lower_case {
                letters[range.clone()].make_ascii_lowercase();
            }
            text += &format!("> {}\n{letters}\n", record.title);
        }
        assert_eq!(
            read(text, molecule),
            Ok(records),
            "{}",
            bytes.escape_ascii()
        );
    }
    assert!(accepted > 1500, "{accepted}");
}
