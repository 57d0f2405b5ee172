//! Which sequences of a database are searched, and which of their merged deflines are shown.
//!
//! Aliases narrow a database when it is opened ([`route`]), and a user's list narrows it further
//! ([`selection`]). The result is one set of OIDs, which a search walks. Deflines are filtered only
//! when they are read ([`matcher`]), so no work is spent on the sequences that a filter skips.

pub mod matcher;
pub mod route;
pub mod selection;
