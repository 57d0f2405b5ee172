//! Extends ungapped HSPs with gaps. As in BLAST (Altschul et al. 1997), a first
//! extension finds only the score and the ends of a *preliminary* HSP. The few that may be
//! significant are then extended further, with traceback.

pub mod best_first;
pub mod cover;
pub mod dna;
pub mod gapped;
pub mod protein;
