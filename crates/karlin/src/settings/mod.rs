//! The settings of a search, named as BLAST+'s flags are.
//!
//! One table (`table.rs`) holds each setting's name, type, help and programs. It defines the
//! fields of [`Settings`], and the command's flags and Python's keywords are looked up in it, so
//! every front takes the same settings and checks them in the same way.

mod entry;
mod options;
mod rules;
mod table;
mod text;
pub mod values;

pub use entry::{Scope, Setting};
pub use rules::program_name;
pub use table::{Settings, TABLE};
pub use text::{flag_name, joined_value, nearest, unknown};
