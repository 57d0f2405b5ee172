//! Products in a table, in FASTA, in BED or in GFF3.

use super::Placed;
use crate::content::Needs;
use crate::format::Format;
use crate::intervals::{Features, GFF_OPENING, Notation, file_attribute};
use crate::print::{number, put};
use crate::sequences::{LINE_LENGTH, source_tags, write_record};
use crate::tabular::field::{Field, PRODUCTS, ProductField};
use crate::tabular::subject_cells::{self, ABSENT};
use crate::tabular::table::{Table, query_cell};
use crate::writer::Writer;
use karlin_core::{Error, Result, topology};
use std::ops::Range;
use std::str::FromStr;

/// A value of `-outfmt` in `karlin pcr`. The default is format 6 under a line that names its columns.
#[derive(Clone, Debug)]
pub struct ProductFormat(Kind);

#[derive(Clone, Debug)]
enum Kind {
    Table(Table),
    Fasta,
    Features(Features),
}

impl Default for ProductFormat {
    fn default() -> Self {
        let table = Table::of(&PRODUCTS, 6, std::iter::empty()).expect("the standard fields exist");
        Self(Kind::Table(table.under_header()))
    }
}

impl FromStr for ProductFormat {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let mut words = crate::format::words(text);
        Ok(Self(
            match (words.next().unwrap_or_default().parse(), text.parse()) {
                (Ok(number @ (6 | 10 | 20)), _) => {
                    Kind::Table(Table::of(&PRODUCTS, number, words)?)
                }
                (_, Ok(Format::Fasta(_))) => Kind::Fasta,
                (_, Ok(Format::Features(features))) => Kind::Features(features),
                _ => {
                    return Err(Error::input(
                        "the formats of products are 6, 10, 20, fasta, bed and gff",
                    ));
                }
            },
        ))
    }
}

impl ProductFormat {
    /// The names of the fields that only a table of products has.
    pub fn own_fields() -> impl Iterator<Item = &'static str> {
        PRODUCTS.own.iter().map(|column| column.0)
    }

    pub fn opening(&self) -> String {
        match &self.0 {
            Kind::Table(table) => table.header(),
            Kind::Features(features) if features.notation == Notation::Gff => GFF_OPENING.into(),
            _ => String::new(),
        }
    }

    pub(super) fn needs(&self) -> Needs {
        match &self.0 {
            Kind::Table(table) => table.needs(),
            _ => Needs::default(),
        }
    }

    pub(super) fn write(&self, product: &Placed, out: &mut String) -> Result<()> {
        match &self.0 {
            Kind::Table(table) => table.write_row(out, |field, out| match field {
                Field::Product(field) => write_cell(product, field, out),
                Field::Subject(field) => {
                    subject_cells::write(product.view, product.subject, field, out)
                }
                _ => {
                    *out += &query_cell(product.view, field);
                    Ok(())
                }
            }),
            Kind::Fasta => write_fasta(product, out),
            Kind::Features(features) => {
                write_features(product, *features, out);
                Ok(())
            }
        }
    }
}

fn write_cell(product: &Placed, field: ProductField, out: &mut String) -> Result<()> {
    let primers = &product.amplicon.primers;
    match field {
        ProductField::Start => number::integer(out, product.ends().0 as u64),
        ProductField::End => number::integer(out, product.ends().1 as u64),
        ProductField::Strand => *out += product.strand(),
        ProductField::Length => number::integer(out, product.range.len() as u64),
        ProductField::Primers => *out += product.primers(),
        ProductField::Mismatches(end) => number::integer(out, primers[end].mismatches as u64),
        ProductField::Melting(end) => match primers[end].melting_temperature {
            Some(degrees @ 0.0..) => number::fixed(out, degrees, 1),
            Some(degrees) => put!(out, "{degrees:.1}"),
            None => *out += ABSENT,
        },
        ProductField::Letters => *out += &product.letters()?,
    }
    Ok(())
}

/// The title is that of `-outfmt fasta` in a search.
fn write_fasta(product: &Placed, out: &mut String) -> Result<()> {
    let (name, (first, last)) = (product.view.first_name(product.subject), product.ends());
    let strand = if product.amplicon.is_minus { "c" } else { "" };
    let title = format!(
        "{}:{strand}{first}-{last} {}",
        name.plain_id(),
        topology::unmarked(name.id_and_description().1)
    );
    let title = format!(
        "{} {}",
        title.trim_end(),
        source_tags(product.view, product.subject)
    );
    write_record(&title, product.letters()?.as_bytes(), LINE_LENGTH, out);
    Ok(())
}

fn write_features(product: &Placed, features: Features, out: &mut String) {
    let pair = features.label(&product.view.name());
    let subject = features.label(&product.view.first_name(product.subject)).id;
    let strand = if product.amplicon.is_minus { '-' } else { '+' };
    let [first, last] = product.amplicon.primers;
    for Range { start, end } in product.pieces() {
        if features.notation == Notation::Bed {
            // As in a search, the score is the share of the columns that match, of 1000.
            let columns = first.length + last.length;
            let score = 1000 * (columns - first.mismatches - last.mismatches) / columns;
            put!(
                out,
                "{subject}\t{start}\t{end}\t{}\t{score}\t{strand}\n",
                pair.id
            );
        } else {
            put!(
                out,
                "{subject}\tkarlin\tPCR_product\t{}\t{end}\t.\t{strand}\t.\t",
                start + 1
            );
            let (primers, length) = (product.primers(), product.range.len());
            put!(
                out,
                "Name={};primers={primers};length={length};mismatches={},{}{}\n",
                pair.name,
                first.mismatches,
                last.mismatches,
                file_attribute(&product.view.context.origin, product.subject.oid)
            );
        }
    }
}
