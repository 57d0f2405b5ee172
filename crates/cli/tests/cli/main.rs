//! Tests that run the program. They share one binary, which saves linking it many times.

mod align;
mod cookbook;
mod damage;
mod databases;
mod fetching;
mod filters;
mod formats;
mod frame;
mod loci;
mod manual;
mod mask;
mod memory;
mod next_program;
mod one_answer;
mod plots;
mod psiblast;
mod rbh;
mod recorded;
mod sandbox;
mod search;
mod sensitive;
mod shards;
mod shell;
mod statistics;
mod terminal;
mod tuples;
