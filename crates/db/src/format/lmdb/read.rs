//! Looks up keys in an LMDB file, and lists its entries.

use super::{MAGIC, NO_PAGE, PAGE_HEAD, node_flag, page_flag};
use crate::format::cursor::Cursor;
use crate::format::file::{DataFile, bisect};
use karlin_core::{Error, Result};

/// No tree in a 64-bit file is deeper.
const MAX_DEPTH: usize = 32;

/// A B-tree, by its root page.
#[derive(Clone, Copy)]
pub struct BTree(u64);

impl BTree {
    fn from_record(record: &[u8]) -> Option<Self> {
        Cursor(record.get(40..)?).little_u64().map(Self)
    }
}

struct Page<'a> {
    bytes: &'a [u8],
    width: usize,
    flags: u16,
    count: usize,
}

struct Node<'a> {
    /// The size of the value; in a branch, the low bits of the child's page number.
    size: u32,
    flags: u16,
    key: &'a [u8],
    after_key: &'a [u8],
}

impl<'a> Page<'a> {
    fn parse(bytes: &'a [u8]) -> Option<Self> {
        let mut head = Cursor(bytes.get(8..)?);
        Some(Self {
            bytes,
            width: head.little_u16()?.into(),
            flags: head.little_u16()?,
            count: usize::from(head.little_u16()?).checked_sub(PAGE_HEAD)? / 2,
        })
    }

    fn is_branch(&self) -> bool {
        self.flags & page_flag::BRANCH != 0
    }

    fn node(&self, index: usize) -> Option<Node<'a>> {
        if self.flags & page_flag::PACKED != 0 {
            let start = PAGE_HEAD + index * self.width;
            return Some(Node {
                size: 0,
                flags: 0,
                key: self.bytes.get(start..start + self.width)?,
                after_key: &[],
            });
        }
        let start = Cursor(self.bytes.get(PAGE_HEAD + 2 * index..)?).little_u16()?;
        let mut node = Cursor(self.bytes.get(start.into()..)?);
        let (size, flags, key_size) = (node.little_u32()?, node.little_u16()?, node.little_u16()?);
        Some(Node {
            size,
            flags,
            key: node.take(key_size.into())?,
            after_key: node.0,
        })
    }
}

impl<'a> Node<'a> {
    fn child(&self) -> u64 {
        u64::from(self.size) | u64::from(self.flags) << 32
    }

    fn value(&self) -> Option<&'a [u8]> {
        self.after_key.get(..self.size as usize)
    }
}

pub struct Lmdb {
    file: DataFile,
    page_size: usize,
    directory: BTree,
}

impl Lmdb {
    pub fn new(file: DataFile) -> Result<Self> {
        // Two pages describe the file, and the one with the later transaction holds.
        let describe = |at: usize| {
            let bytes: [u8; 136] = file.array(at + PAGE_HEAD)?;
            let read = || {
                let mut meta = Cursor(&bytes);
                meta.little_u32().filter(|&magic| magic == MAGIC)?;
                meta.take(20)?;
                let page_size = meta.little_u32().filter(|&size| size >= 512)? as usize;
                meta.take(44)?;
                let directory = BTree::from_record(meta.take(48)?)?;
                meta.take(8)?;
                Some((meta.little_u64()?, page_size, directory))
            };
            read().ok_or_else(|| file.damaged("not an LMDB table"))
        };
        let first = describe(0)?;
        let second = describe(first.1)?;
        let (_, page_size, directory) = if second.0 > first.0 { second } else { first };
        Ok(Self {
            file,
            page_size,
            directory,
        })
    }

    pub fn malformed(&self) -> Error {
        self.file.damaged("a page of its table is malformed")
    }

    fn or_malformed<T>(&self, value: Option<T>) -> Result<T> {
        value.ok_or_else(|| self.malformed())
    }

    fn page(&self, number: u64) -> Result<Page<'_>> {
        let start = (number as usize).saturating_mul(self.page_size);
        self.or_malformed(Page::parse(
            self.file.get(start..start.saturating_add(self.page_size))?,
        ))
    }

    pub fn table(&self, name: &str) -> Result<Option<BTree>> {
        let node = self.find(self.directory, name.as_bytes())?;
        let table = |node: Node| self.or_malformed(node.value().and_then(BTree::from_record));
        node.map(table).transpose()
    }

    fn find(&self, table: BTree, key: &[u8]) -> Result<Option<Node<'_>>> {
        let mut number = table.0;
        for _ in 0..MAX_DEPTH {
            if number == NO_PAGE {
                return Ok(None);
            }
            let page = self.page(number)?;
            // The first key of a branch stands for everything below the second.
            let is_before = |index| {
                Ok(page.is_branch() && index == 0
                    || self.or_malformed(page.node(index))?.key <= key)
            };
            let Some(index) = bisect(page.count, is_before)?.checked_sub(1) else {
                return Ok(None);
            };
            let node = self.or_malformed(page.node(index))?;
            if !page.is_branch() {
                return Ok(Some(node).filter(|node| node.key == key));
            }
            number = node.child();
        }
        Err(self.malformed())
    }

    /// The leaves of a tree, in order.
    fn nodes(&self, table: BTree) -> Result<Vec<Node<'_>>> {
        let (mut nodes, mut waiting) = (Vec::new(), vec![table.0]);
        // A damaged tree may lead in a circle.
        let mut allowance = self.file.size() / self.page_size;
        while let Some(number) = waiting.pop().filter(|&number| number != NO_PAGE) {
            allowance = self.or_malformed(allowance.checked_sub(1))?;
            let page = self.page(number)?;
            let found = (0..page.count).map(|index| page.node(index));
            let found: Vec<_> = self.or_malformed(found.collect())?;
            if page.is_branch() {
                waiting.extend(found.iter().rev().map(Node::child));
            } else {
                nodes.extend(found);
            }
        }
        Ok(nodes)
    }

    /// Every value under `key`.
    pub fn values(&self, table: BTree, key: &[u8]) -> Result<Vec<&[u8]>> {
        let Some(node) = self.find(table, key)? else {
            return Ok(Vec::new());
        };
        let value = self.or_malformed(node.value())?;
        if node.flags & node_flag::SEVERAL == 0 {
            Ok(vec![value])
        } else if node.flags & node_flag::TREE != 0 {
            let nodes = self.nodes(self.or_malformed(BTree::from_record(value))?)?;
            Ok(nodes.iter().map(|node| node.key).collect())
        } else {
            let page = self.or_malformed(Page::parse(value))?;
            self.or_malformed((0..page.count).map(|at| Some(page.node(at)?.key)).collect())
        }
    }

    /// The keys and values of a table that has one value for each key.
    pub fn entries(&self, table: BTree) -> Result<Vec<(&[u8], &[u8])>> {
        let nodes = self.nodes(table)?;
        self.or_malformed(
            nodes
                .iter()
                .map(|node| Some((node.key, node.value()?)))
                .collect(),
        )
    }
}
