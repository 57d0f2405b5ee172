//! Databases built, damaged and read back through the public interface.

mod aliases;
mod damage;
mod filters;
mod fixture;
mod ids;
mod mask_files;
mod rebuilds;
mod round_trips;
mod taxonomy;
