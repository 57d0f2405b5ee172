use crate::Molecule::{self, Dna, Protein};
use crate::Result;
use crate::input::Source;
use std::io::Cursor;

const FEATURES: &str = r#"     gene            1..12
                     /locus_tag="T_1"
     CDS             1..12
                     /locus_tag="T_1"
                     /protein_id="WP_1.1"
                     /gene="abc"
                     /product="a ""long""
                     name"
                     /translation="MK
                     W"
     CDS             complement(join(13..18,
                     22..27))
                     /protein_id="WP_1.1"
                     /locus_tag="T_2"
                     /transl_table=4
     CDS             1..9
                     /pseudo
     CDS             <3..12
                     /codon_start=2
"#;
const BASES: &str = "ATGAAATGGTAATTATCANNNGGGCAC";

fn genbank() -> String {
    format!(
        "LOCUS       NAME                      27 bp    DNA     linear   BCT 01-JAN-2000
DEFINITION  A small
            contig.
ACCESSION   AB000001
VERSION     AB000001.2  GI:7
SOURCE      Escherichia coli
FEATURES             Location/Qualifiers
{FEATURES}ORIGIN
        1 atgaaatggt aattatcann
       21 ngggcac
//
"
    )
}

fn embl() -> String {
    let features = String::from_iter(FEATURES.lines().map(|line| format!("FT{}\n", &line[2..])));
    format!(
        "ID   AB000001; SV 2; linear; genomic DNA; STD; PRO; 27 BP.
XX
DE   A small
DE   contig.
FH   Key             Location/Qualifiers
{features}XX
SQ   Sequence 27 BP; 8 A; 3 C; 6 G; 7 T; 3 other;
     atgaaatggt aattatcann        20
     ngggcac                      27
//
"
    )
}

/// Each record as its title and its letters, and then any warning.
fn read(text: &str, molecule: Molecule) -> Result<Vec<String>> {
    let source = Source::new("data/f.gb.gz", Cursor::new(text.to_owned()))?;
    let (mut reader, mut lines) = (source.read(molecule, false)?, Vec::new());
    for record in &mut reader {
        let record = record?;
        assert!(record.lower_case.is_empty());
        lines.extend([record.title, molecule.decode(&record.residues)]);
    }
    lines.extend(reader.warning());
    Ok(lines)
}

#[test]
fn both_layouts_give_their_dna_or_their_proteins_however_they_are_saved() {
    let proteins = [
        "WP_1.1 a \"long\" name [gene=abc] [locus_tag=T_1] [location=AB000001.2:1..12]",
        "MKW",
        "T_2 [locus_tag=T_2] [location=AB000001.2:complement(join(13..18,22..27))]",
        "MPW",
        "AB000001.2_4 [location=AB000001.2:<3..12]",
        "KW",
    ];
    for clean in [genbank(), embl()] {
        for text in [
            clean.replace('\n', "\r\n"),
            clean.replace('\n', "  \n\n"),
            clean.replace("        ", "\t"),
            clean.replace("\n//\n", ""),
            format!("\u{feff}My contig\n\n{clean}\nThe end\n"),
            clean,
        ] {
            assert_eq!(
                read(&text, Dna).unwrap(),
                ["AB000001.2 A small contig", BASES],
                "{text}"
            );
            assert_eq!(read(&text, Protein).unwrap(), proteins, "{text}");
        }
    }
}

#[test]
fn an_entry_is_named_by_the_best_id_that_it_has() {
    let (genbank, embl) = (genbank(), embl());
    let unversioned = genbank.replace("AB000001.2", "");
    let headless = &embl[embl.find("FT ").unwrap()..];
    for (text, ids) in [
        (
            genbank.replace("AB000001\n", "AB000001 REGION: 5..31\n"),
            &["NAME"][..],
        ),
        (
            unversioned.replace("NAME                      27", "NODE_1_cov_3.527"),
            &["NODE_1_cov_3.5"],
        ),
        (unversioned.replace("NAME", "my plasmid"), &["my_plasmid"]),
        (
            embl.replace("AB000001; SV 2", "XXX; XXX")
                .replace("XX\nDE", "AC * _c1\nDE"),
            &["c1"],
        ),
        ([headless, headless].concat(), &["f", "f_2"]),
        (
            [unversioned.trim_end(), &embl].concat(),
            &["NAME", "AB000001.2"],
        ),
        (
            [&unversioned.replace("//\n", "")[..], &embl].concat(),
            &["NAME", "AB000001.2"],
        ),
    ] {
        let lines = read(&text, Dna).unwrap();
        let found = lines
            .iter()
            .step_by(2)
            .map(|title| title.split(' ').next().unwrap());
        assert_eq!(Vec::from_iter(found), ids);
    }
}

#[test]
fn an_entry_of_protein_is_its_own_record() {
    let genpept = "LOCUS       NP_1  3 aa\nVERSION     NP_1.4\nORIGIN\n        1 mkw\n//\n";
    let uniprot = "ID   X_ECOLI   Reviewed;   3 AA.\nAC   P1; P2;\nDE   RecName: Full=Kinase;\n\
                   DE   AltName: Full=K;\nFT   CHAIN   1..3\nSQ   SEQUENCE   3 AA;  463 MW;\n     MKW\n//\n";
    assert_eq!(read(genpept, Protein).unwrap(), ["NP_1.4", "MKW"]);
    assert_eq!(read(uniprot, Protein).unwrap(), ["P1 Kinase", "MKW"]);
    assert!(
        read(uniprot, Dna)
            .unwrap_err()
            .message
            .contains("holds protein")
    );
}

#[test]
fn damage_is_refused_at_its_line() {
    let deep = "complement(".repeat(100_000);
    for (molecule, from, to, words) in [
        (
            Dna,
            "aattatcann",
            "",
            "line 29: the record 'AB000001.2' has 17 letters, but line 1 says 27",
        ),
        (
            Dna,
            "       21 ngggcac\n//\n",
            "",
            "line 28: the record 'AB000001.2' is cut short",
        ),
        (
            Dna,
            "ngggcac",
            "ngg%cac",
            "line 29: '%' is inside the sequence",
        ),
        (Dna, "SOURCE", "\n>a\n", "line 7: a FASTA header"),
        (
            Dna,
            "ORIGIN",
            "CONTIG",
            "line 30: the record 'AB000001.2' has no sequence",
        ),
        (
            Protein,
            "W\"",
            "W",
            "line 10: the CDS is damaged: its translation does not end",
        ),
        (
            Protein,
            "table=4",
            "table=8",
            "line 18: the CDS is damaged: there is no genetic code 8",
        ),
        (Protein, "<3..12", &deep, "line 25: the CDS is damaged"),
        (Protein, "CDS ", "exon", "holds DNA without a CDS feature"),
    ] {
        let message = read(&genbank().replace(from, to), molecule)
            .unwrap_err()
            .message;
        assert!(message.contains(words), "{message}");
    }
    for (from, to, words) in [
        (
            "<3..12",
            "3..99",
            "line 25, has no translation, and lies outside",
        ),
        ("<3..12", "order(1..3,7..12)", "which bases to join"),
        ("MK", "M1K", "line 10, has other characters"),
        (
            "CDS             1..12",
            "exon            1..12",
            "line 16, has no CDS line",
        ),
    ] {
        let lines = read(&genbank().replace(from, to), Protein).unwrap();
        assert!(lines.len() == 5 && lines[4].contains(words), "{lines:?}");
    }
}

#[test]
fn a_file_that_is_cut_anywhere_gives_no_part_of_a_sequence() {
    for text in [genbank(), embl()] {
        for end in 10..text.len() {
            let _ = read(&text[..end], Protein);
            assert!(
                read(&text[..end], Dna)
                    .ok()
                    .is_none_or(|lines| lines[1] == BASES),
                "{end}"
            );
        }
    }
}
