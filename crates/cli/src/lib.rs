//! Sequence search that stands in for NCBI BLAST+.
