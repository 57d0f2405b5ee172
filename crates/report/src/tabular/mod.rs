//! The formats with one row for each HSP: the tables of `-outfmt`, the table on a terminal, and the
//! same rows as values for programs. A new column goes in `field.rs`, and in one of the two files
//! of cells.

pub mod field;
mod hsp_cells;
pub mod rows;
pub mod screen;
pub mod subject_cells;
pub mod table;
pub mod values;
