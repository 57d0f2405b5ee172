//! Finds word hits, and extends them without gaps to ungapped HSPs. Each way of
//! doing so is a [`Seeder`], and [`seeder_for`] is their table.

pub mod dna;
pub mod fasta;
pub mod miss_rate;
pub mod protein;
pub mod seeder;
pub mod spaced;
pub mod xdrop;

use crate::plan::engine::Seeds;
use crate::prepare::batch::Batch;
use dna::DnaSeeder;
use fasta::TupleSeeder;
use protein::ProteinSeeder;
use seeder::Seeder;
use spaced::SpacedSeeder;

/// The seeder that a plan names, built for a batch.
pub(crate) fn seeder_for<'a>(seeds: Seeds, batch: &'a Batch) -> Box<dyn Seeder + 'a> {
    match seeds {
        Seeds::ProteinWords => Box::new(ProteinSeeder::new(batch)),
        Seeds::DnaWords => Box::new(DnaSeeder::new(batch)),
        Seeds::SpacedWords => Box::new(SpacedSeeder::new(batch)),
        Seeds::FastaTuples => Box::new(TupleSeeder::new(batch)),
    }
}
