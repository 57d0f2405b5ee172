//! DOC

pub mod dna;
pub mod fasta;
pub mod miss_rate;
pub mod protein;
pub mod seeder;
pub mod xdrop;


use crate::prepare::batch::{Batch};
use dna::{DnaSeeder};
use protein::{ProteinSeeder};
use seeder::{Seeding};
use crate::plan::engine::{Seeds};
use fasta::{Tuples};

/// The seeder that a plan names, built for a batch.
pub(crate) fn seeder_for<'a>(seeds: Seeds, batch: &'a Batch) -> Box<dyn Seeding + 'a> {
    match seeds {
        Seeds::ProteinWords => Box::new(ProteinSeeder::new(batch)),
        Seeds::DnaWords => Box::new(DnaSeeder::new(batch)),
        Seeds::Tuples => Box::new(Tuples::new(batch)),
    }
}
