//! Writes an LMDB file in one pass from sorted keys, with full pages.

use super::{MAGIC, NO_PAGE, NODE_HEAD, PAGE_HEAD, node_flag, page_flag};

const PAGE: usize = 4096;
/// More values than fit in this many bytes get a tree of their own.
const MOST_EMBEDDED: usize = 1024;
const SORTED_VALUES: u16 = 0x04;
const NUMBER_KEYS: u16 = 0x08;
const FIXED_VALUES: u16 = 0x10;

/// What the file records about a tree.
#[derive(Default)]
struct TreeRecord {
    width: u32,
    flags: u16,
    depth: u16,
    branches: u64,
    leaves: u64,
    entries: u64,
    root: Option<u64>,
}

impl TreeRecord {
    fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = self.width.to_le_bytes().to_vec();
        bytes.extend([self.flags, self.depth].map(u16::to_le_bytes).concat());
        let root = self.root.unwrap_or(NO_PAGE);
        let counts = [self.branches, self.leaves, 0, self.entries, root];
        bytes.extend(counts.map(u64::to_le_bytes).concat());
        bytes
    }
}

/// A page that is being filled: offsets grow from its head, and nodes from its end.
struct OpenPage {
    bytes: [u8; PAGE],
    count: usize,
    free_end: usize,
    first_key: Vec<u8>,
}

impl OpenPage {
    fn new(first_key: &[u8]) -> Self {
        Self {
            bytes: [0; PAGE],
            count: 0,
            free_end: PAGE,
            first_key: first_key.into(),
        }
    }

    fn room_for(key: &[u8], value: &[u8]) -> usize {
        (NODE_HEAD + key.len() + value.len()).next_multiple_of(2) + 2
    }

    fn free(&self) -> usize {
        self.free_end - PAGE_HEAD - 2 * self.count
    }

    fn push(&mut self, size: u32, flags: u16, key: &[u8], value: &[u8]) {
        self.free_end -= Self::room_for(key, value) - 2;
        let (flags, key_size) = (flags.to_le_bytes(), (key.len() as u16).to_le_bytes());
        let mut at = self.free_end;
        for part in [&size.to_le_bytes()[..], &flags, &key_size, key, value] {
            self.bytes[at..at + part.len()].copy_from_slice(part);
            at += part.len();
        }
        let slot = PAGE_HEAD + 2 * self.count;
        self.bytes[slot..slot + 2].copy_from_slice(&(self.free_end as u16).to_le_bytes());
        self.count += 1;
    }
}

fn page_head(number: u64, width: usize, flags: u16, count: usize, free_end: usize) -> Vec<u8> {
    let words = [width, flags.into(), PAGE_HEAD + 2 * count, free_end];
    let words = words.map(|word| (word as u16).to_le_bytes());
    [&number.to_le_bytes()[..], words.as_flattened()].concat()
}

/// A page of `size` bytes, or as few as will do, that holds only values of one width.
fn packed_page<const N: usize>(
    number: u64,
    flags: u16,
    values: &[[u8; N]],
    size: usize,
) -> Vec<u8> {
    let size = size.max(PAGE_HEAD + N * values.len());
    let flags = flags | page_flag::LEAF | page_flag::PACKED;
    let free_end = size - (N - 2) * values.len();
    let mut page = page_head(number, N, flags, values.len(), free_end);
    page.extend(values.as_flattened());
    page.resize(size, 0);
    page
}

/// The pages of one level of a tree, each with its lowest key.
type Level = Vec<(Vec<u8>, u64)>;

/// A tree whose leaves are being written.
#[derive(Default)]
struct OpenTree {
    record: TreeRecord,
    open: Option<OpenPage>,
    closed: Level,
}

impl OpenTree {
    fn new(flags: u16) -> Self {
        let mut tree = Self::default();
        tree.record.flags = flags;
        tree
    }
}

pub struct LmdbWriter {
    file: Vec<u8>,
    tables: Vec<(&'static str, TreeRecord)>,
}

impl LmdbWriter {
    pub fn new() -> Self {
        Self {
            file: vec![0; 2 * PAGE],
            tables: Vec::new(),
        }
    }

    fn next_page(&self) -> u64 {
        (self.file.len() / PAGE) as u64
    }

    fn close(&mut self, page: OpenPage, flags: u16) -> (Vec<u8>, u64) {
        let number = self.next_page();
        self.file
            .extend(page_head(number, 0, flags, page.count, page.free_end));
        self.file.extend(&page.bytes[PAGE_HEAD..]);
        (page.first_key, number)
    }

    fn add(&mut self, tree: &mut OpenTree, flags: u16, key: &[u8], value: &[u8]) {
        let room = OpenPage::room_for(key, value);
        if let Some(full) = tree.open.take_if(|page| page.free() < room) {
            tree.closed.push(self.close(full, page_flag::LEAF));
        }
        let page = tree.open.get_or_insert_with(|| OpenPage::new(key));
        page.push(value.len() as u32, flags, key, value);
    }

    /// Builds the branches above the leaves.
    fn finish_tree(&mut self, tree: OpenTree) -> TreeRecord {
        let (mut record, mut level) = (tree.record, tree.closed);
        level.extend(tree.open.map(|page| self.close(page, page_flag::LEAF)));
        record.leaves = level.len() as u64;
        record.depth = u16::from(!level.is_empty());
        while level.len() > 1 {
            level = self.branches_over(&level);
            record.branches += level.len() as u64;
            record.depth += 1;
        }
        record.root = level.first().map(|page| page.1);
        record
    }

    fn branches_over(&mut self, children: &Level) -> Level {
        let (mut level, mut page) = (Level::new(), OpenPage::new(&children[0].0));
        for (index, (key, number)) in children.iter().enumerate() {
            // A branch needs two children, so the last two stay together.
            let together = if index + 2 == children.len() { 2 } else { 1 };
            let room = |child: &(Vec<u8>, u64)| OpenPage::room_for(&child.0, &[]);
            if page.free() < children[index..index + together].iter().map(room).sum() {
                let full = std::mem::replace(&mut page, OpenPage::new(key));
                level.push(self.close(full, page_flag::BRANCH));
            }
            let key = if page.count == 0 { &[] } else { &key[..] };
            page.push(*number as u32, (number >> 32) as u16, key, &[]);
        }
        level.push(self.close(page, page_flag::BRANCH));
        level
    }

    /// Adds a table whose keys are the numbers from 0.
    pub fn numbered_table(&mut self, name: &'static str, values: impl Iterator<Item: AsRef<[u8]>>) {
        let mut tree = OpenTree::new(NUMBER_KEYS);
        for (number, value) in (0u32..).zip(values) {
            self.add(&mut tree, 0, &number.to_le_bytes(), value.as_ref());
            tree.record.entries += 1;
        }
        let record = self.finish_tree(tree);
        self.tables.push((name, record));
    }

    /// Adds a table from rows sorted by key, where a key may have several values.
    pub fn table<'a, const N: usize>(
        &mut self,
        name: &'static str,
        rows: impl Iterator<Item = (&'a [u8], [u8; N])>,
    ) {
        let mut rows = rows.peekable();
        let mut tree = OpenTree::new(SORTED_VALUES | FIXED_VALUES);
        let mut values = Vec::new();
        while let Some((key, value)) = rows.next() {
            values.push(value);
            if rows.peek().is_some_and(|next| next.0 == key) {
                continue;
            }
            values.sort_unstable();
            values.dedup();
            tree.record.entries += values.len() as u64;
            if let [value] = &values[..] {
                self.add(&mut tree, 0, key, value);
            } else if N * values.len() <= MOST_EMBEDDED {
                let page = packed_page(0, page_flag::EMBEDDED, &values, 0);
                self.add(&mut tree, node_flag::SEVERAL, key, &page);
            } else {
                let own = self.tree_of_values(&values).to_bytes();
                self.add(&mut tree, node_flag::SEVERAL | node_flag::TREE, key, &own);
            }
            values.clear();
        }
        let record = self.finish_tree(tree);
        self.tables.push((name, record));
    }

    fn tree_of_values<const N: usize>(&mut self, values: &[[u8; N]]) -> TreeRecord {
        let mut tree = OpenTree::new(FIXED_VALUES);
        for chunk in values.chunks((PAGE - PAGE_HEAD) / N) {
            let number = self.next_page();
            self.file.extend(packed_page(number, 0, chunk, PAGE));
            tree.closed.push((chunk[0].into(), number));
        }
        (tree.record.width, tree.record.entries) = (N as u32, values.len() as u64);
        self.finish_tree(tree)
    }

    pub fn finish(mut self) -> Vec<u8> {
        let (mut tables, mut tree) = (std::mem::take(&mut self.tables), OpenTree::new(0));
        tables.sort_by_key(|table| table.0);
        tree.record.entries = tables.len() as u64;
        for (name, record) in tables {
            let record = record.to_bytes();
            self.add(&mut tree, node_flag::TREE, name.as_bytes(), &record);
        }
        let directory = self.finish_tree(tree);
        // The record of the empty tree of free pages also holds the page size.
        let free_pages = TreeRecord {
            width: PAGE as u32,
            flags: NUMBER_KEYS,
            ..TreeRecord::default()
        };
        for number in 0..2 {
            let mut meta = page_head(number, 0, page_flag::META, 0, 0);
            meta.extend([MAGIC, 1].map(u32::to_le_bytes).concat());
            meta.extend([0, self.file.len() as u64].map(u64::to_le_bytes).concat());
            meta.extend([free_pages.to_bytes(), directory.to_bytes()].concat());
            let last_page = self.next_page() - 1;
            meta.extend([last_page, number].map(u64::to_le_bytes).concat());
            self.file[number as usize * PAGE..][..meta.len()].copy_from_slice(&meta);
        }
        self.file
    }
}
