//! The numbers, strings and citations that several formats print.

pub mod number;
pub mod reference;
mod string;
mod unique;

pub(crate) use string::{has_byte, pad, printable, put, shortened, unit, width};
pub(crate) use unique::UniqueNames;
