//! From ids and taxids to OIDs, through the indexes that a database is built with.
//!
//! Version 4 keeps sorted files of ids beside each volume ([`isam`]). Version 5 keeps names and
//! taxids in LMDB files that its volumes share ([`tables`], [`taxids`]). [`lookup`] asks whichever a
//! volume has, and [`titles`] serves those that have neither. This folder also reads users' lists of ids, and NCBI's taxonomy.

pub mod isam;
pub mod keys;
pub mod lists;
pub mod lookup;
pub mod tables;
pub mod taxids;
pub mod taxonomy;
pub mod titles;
