//! Each HSP as a feature of one of its sequences, in GFF3 (version 1.26) or in BED with six columns.

use crate::content::{Context, Name, Needs, Origin, Query, ReportedHsp};
use crate::print::{number, put};
use crate::writer::{Writer, each_subject};
use karlin_core::{Molecule, Result};
use karlin_search::Program;
use std::ops::Range;

pub const GFF_OPENING: &str = "##gff-version 3\n";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Features {
    pub notation: Notation,
    /// None is the side that is DNA, or the subject if both or neither are.
    pub side: Option<Side>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Notation {
    Gff,
    Bed,
}

/// One of the two sequences of an alignment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Query,
    Subject,
}

/// A sequence as a feature names it, escaped where the notation asks for that.
pub(crate) struct Label {
    pub id: String,
    /// The id as the value of an attribute, where GFF3 reserves fewer characters.
    pub name: String,
    description: String,
    molecule: Molecule,
}

struct Feature<'a> {
    /// The sequence that the feature lies on, and the one that matches there.
    sequences: [&'a Label; 2],
    ranges: [Range<usize>; 2],
    alignment: &'a ReportedHsp,
    /// A share of the columns.
    identity: f64,
}

impl Features {
    pub(crate) fn label(self, name: &Name) -> Label {
        let (id, description) = (name.plain_id(), name.id_and_description().1);
        let is_plain =
            |letter: char| letter.is_ascii_alphanumeric() || ".:^*$@!+_?-|".contains(letter);
        Label {
            name: attribute_value(&id),
            id: match self.notation {
                Notation::Gff => percent_encoded(&id, is_plain),
                Notation::Bed => id,
            },
            description: attribute_value(&description),
            molecule: name.molecule,
        }
    }
}

fn attribute_value(text: &str) -> String {
    percent_encoded(text, |letter| {
        !letter.is_control() && !"%;=&,".contains(letter)
    })
}

fn percent_encoded(text: &str, stays: impl Fn(char) -> bool) -> String {
    let mut encoded = String::with_capacity(text.len());
    for letter in text.chars() {
        if stays(letter) {
            encoded.push(letter);
        } else {
            for byte in letter.encode_utf8(&mut [0; 4]).bytes() {
                put!(&mut encoded, "%{byte:02X}");
            }
        }
    }
    encoded
}

/// The attribute that names a subject's file among several, or else nothing.
pub(crate) fn file_attribute(origin: &Origin, oid: u32) -> String {
    let file = origin.file_among_several(oid);
    file.map_or_else(String::new, |file| {
        format!(";file={}", attribute_value(&file))
    })
}

impl Writer for Features {
    fn needs(&self) -> Needs {
        Needs {
            last_round: true,
            ..Needs::default()
        }
    }

    fn opening(&self, _: &Context) -> String {
        match self.notation {
            Notation::Gff => GFF_OPENING.into(),
            Notation::Bed => String::new(),
        }
    }

    fn write(&self, mut query: Query, out: &mut String) -> Result<()> {
        let (view, subjects) = &query.in_rows();
        let usual = match view.options().program() {
            _ if view.context.origin.lists_domains() => Side::Query,
            Program::Blastx | Program::Rpsblast | Program::Rpstblastn => Side::Query,
            _ => Side::Subject,
        };
        let query = self.label(&view.name());
        each_subject(subjects, out, |_, subject, out| {
            let label = self.label(&view.first_name(subject));
            let file = file_attribute(&view.context.origin, subject.oid);
            for alignment in subject.placed_hsps() {
                let mut feature = Feature {
                    sequences: [&query, &label],
                    ranges: [
                        alignment.on_query(view.length()),
                        alignment.on_subject(subject.length),
                    ],
                    alignment,
                    identity: view.aligned(subject.length, alignment).identity(),
                };
                if self.side.unwrap_or(usual) == Side::Subject {
                    feature.sequences.reverse();
                    feature.ranges.reverse();
                }
                match self.notation {
                    Notation::Gff => feature.write_gff(view.context, &file, out),
                    Notation::Bed => feature.write_bed(out),
                }
            }
            Ok(())
        })
    }
}

impl Feature<'_> {
    /// The strand that reads as the other sequence does.
    fn strand(&self) -> char {
        match self.sequences[0].molecule {
            Molecule::Protein => '.',
            Molecule::Dna if self.alignment.is_reverse() => '-',
            Molecule::Dna => '+',
        }
    }

    /// BED's score runs from 0 to 1000, and browsers shade by it.
    fn write_bed(&self, out: &mut String) {
        let ([own, other], [Range { start, end }, _]) = (self.sequences, &self.ranges);
        let (score, strand) = ((1000.0 * self.identity) as u32, self.strand());
        put!(
            out,
            "{}\t{start}\t{end}\t{}\t{score}\t{strand}\n",
            own.id,
            other.id
        );
    }

    fn write_gff(&self, context: &Context, file: &str, out: &mut String) {
        let ([own, other], [place, target]) = (self.sequences, &self.ranges);
        // These are terms of the Sequence Ontology, which names a match after its target.
        let kind = match (other.molecule, context.origin.options.program()) {
            (Molecule::Protein, _) => "protein_match",
            (_, Program::Blastn) => "nucleotide_match",
            _ => "translated_nucleotide_match",
        };
        let (source, strand) = (context.origin.program_name(), self.strand());
        put!(
            out,
            "{}\t{source}\t{kind}\t{}\t{}\t",
            own.id,
            place.start + 1,
            place.end
        );
        number::fixed(out, self.alignment.hsp.bits, 1);
        put!(
            out,
            "\t{strand}\t.\tName={};Target={} {} {}",
            other.name,
            other.id,
            target.start + 1,
            target.end
        );
        if (own.molecule, other.molecule) == (Molecule::Protein, Molecule::Dna) {
            *out += if self.alignment.is_reverse() {
                " -"
            } else {
                " +"
            };
        }
        *out += ";identity=";
        number::fixed(out, 100.0 * self.identity, 3);
        *out += ";evalue=";
        number::evalue(out, self.alignment.evalue(), 2);
        *out += file;
        if !other.description.is_empty() {
            put!(out, ";Note={}", other.description);
        }
        out.push('\n');
    }
}
