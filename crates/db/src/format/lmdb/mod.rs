//! The LMDB files (format 1, 64 bits, little-endian) in which version 5 keeps its tables.
//!
//! These files never change once built, so they are read here as plain B-trees: with no lock
//! file, no map larger than the file, and every offset checked.

pub mod read;
pub mod write;

pub const LONGEST_KEY: usize = 511;
const MAGIC: u32 = 0xbeef_c0de;
const PAGE_HEAD: usize = 16;
const NODE_HEAD: usize = 8;
const NO_PAGE: u64 = u64::MAX;

mod page_flag {
    pub const BRANCH: u16 = 0x01;
    pub const LEAF: u16 = 0x02;
    pub const META: u16 = 0x08;
    /// The page holds keys of one width, without nodes.
    pub const PACKED: u16 = 0x20;
    pub const EMBEDDED: u16 = 0x40;
}

mod node_flag {
    /// The value is the record of a tree.
    pub const TREE: u16 = 0x02;
    /// The key has several values, in an embedded page or a tree.
    pub const SEVERAL: u16 = 0x04;
}
