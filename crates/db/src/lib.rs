//! NCBI BLAST databases: read, write, look up and filter.
