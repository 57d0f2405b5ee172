//! Every output format of a search.
