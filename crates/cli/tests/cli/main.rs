//! Tests that run the program. They share one binary, which saves linking it many times.

mod align;
mod databases;
mod frame;
mod mask;
mod sandbox;
mod sensitive;
mod statistics;
