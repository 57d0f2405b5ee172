//! Reads the rows of one table of an SQLite 3 file, without locks and without SQL.

use crate::cursor::Cursor;

const MAGIC: &[u8] = b"SQLite format 3\0";
const FILE_HEAD: usize = 100;
const INTERIOR_INDEX: u8 = 0x02;
const INTERIOR_TABLE: u8 = 0x05;
const LEAF_INDEX: u8 = 0x0a;
const LEAF_TABLE: u8 = 0x0d;

enum Value<'a> {
    Null,
    Integer(i64),
    Other(&'a [u8]),
}

fn varint(input: &mut Cursor) -> Option<u64> {
    let mut number = 0;
    for _ in 0..8 {
        let byte = input.byte()?;
        number = number << 7 | u64::from(byte & 0x7f);
        if byte < 0x80 {
            return Some(number);
        }
    }
    Some(number << 8 | u64::from(input.byte()?))
}

/// One column of a stored row.
fn column(record: &[u8], index: usize) -> Option<Value<'_>> {
    let mut types = Cursor(record);
    let mut body = Cursor(record.get(varint(&mut types)? as usize..)?);
    let mut next = || {
        let kind = varint(&mut types)? as usize;
        let size = [0, 1, 2, 3, 4, 6, 8, 8, 0, 0].get(kind).copied();
        let bytes = body.take(size.or_else(|| Some(kind.checked_sub(12)? / 2))?)?;
        Some(match kind {
            0 => Value::Null,
            1..=6 => {
                let sign = -i64::from(bytes[0] >> 7);
                Value::Integer(bytes.iter().fold(sign, |n, &byte| n << 8 | i64::from(byte)))
            }
            8 | 9 => Value::Integer(kind as i64 - 8),
            _ => Value::Other(bytes),
        })
    };
    (0..index).try_for_each(|_| next().map(drop))?;
    next()
}

/// Every method gives `None` if the file is malformed.
pub struct Sqlite<'a> {
    bytes: &'a [u8],
    page_size: usize,
    usable: usize,
}

impl<'a> Sqlite<'a> {
    pub fn new(bytes: &'a [u8]) -> Option<Self> {
        let mut head = Cursor(bytes.strip_prefix(MAGIC)?);
        let page_size = match u16::from_be_bytes(head.array()?) {
            1 => 1 << 16,
            size => usize::from(size),
        };
        let [_, _, reserved] = head.array()?;
        let usable = page_size
            .checked_sub(reserved.into())
            .filter(|&size| size >= 480)?;
        Some(Self {
            bytes,
            page_size,
            usable,
        })
    }

    fn page(&self, number: u32) -> Option<&'a [u8]> {
        let start = (number.checked_sub(1)? as usize) * self.page_size;
        self.bytes.get(start..start + self.usable)
    }

    /// Reads a row of `size` bytes, whose end may lie in a chain of other pages.
    fn row(&self, mut cell: Cursor, size: usize, kind: u8, row: &mut Vec<u8>) -> Option<()> {
        let share = |parts: usize| (self.usable - 12) * parts / 255 - 23;
        let most = if kind == LEAF_TABLE {
            self.usable - 35
        } else {
            share(64)
        };
        row.clear();
        if size <= most {
            row.extend(cell.take(size)?);
            return Some(());
        }
        (size <= self.bytes.len()).then_some(())?;
        let local = share(32) + (size - share(32)) % (self.usable - 4);
        row.extend(cell.take(if local <= most { local } else { share(32) })?);
        let mut next = cell.big_u32()?;
        while row.len() < size {
            let mut page = Cursor(self.page(next)?);
            next = page.big_u32()?;
            row.extend(page.0.iter().take(size - row.len()));
        }
        Some(())
    }

    /// Calls `visit` with the id, if it has one, and the record of each row of a tree.
    fn each_row(&self, root: u32, mut visit: impl FnMut(u64, &[u8]) -> Option<()>) -> Option<()> {
        let (mut waiting, mut row) = (vec![root], Vec::new());
        // A damaged tree may lead in a circle.
        let mut allowance = self.bytes.len() / self.page_size;
        while let Some(number) = waiting.pop() {
            allowance = allowance.checked_sub(1)?;
            let page = self.page(number)?;
            let mut head = Cursor(&page[if number == 1 { FILE_HEAD } else { 0 }..]);
            let [kind, _, _, high, low, _, _, _] = head.array()?;
            let is_interior = match kind {
                INTERIOR_INDEX | INTERIOR_TABLE => true,
                LEAF_INDEX | LEAF_TABLE => false,
                _ => return None,
            };
            if is_interior {
                waiting.push(head.big_u32()?);
            }
            for _ in 0..u16::from_be_bytes([high, low]) {
                let mut cell = Cursor(page.get(u16::from_be_bytes(head.array()?).into()..)?);
                if is_interior {
                    waiting.push(cell.big_u32()?);
                }
                if kind != INTERIOR_TABLE {
                    let size = varint(&mut cell)? as usize;
                    let id = if kind == LEAF_TABLE {
                        varint(&mut cell)?
                    } else {
                        0
                    };
                    self.row(cell, size, kind, &mut row)?;
                    visit(id, &row)?;
                }
            }
        }
        Some(())
    }

    /// A table's root page and the names of its columns, in lower case.
    fn table(&self, name: &str) -> Option<(u32, Vec<String>)> {
        let mut found = None;
        self.each_row(1, |_, row| {
            if let (Value::Other(own), Value::Integer(root), Value::Other(sql)) =
                (column(row, 1)?, column(row, 3)?, column(row, 4)?)
                && own.eq_ignore_ascii_case(name.as_bytes())
            {
                found = Some((
                    root as u32,
                    String::from_utf8_lossy(sql).to_ascii_lowercase(),
                ));
            }
            Some(())
        })?;
        let (root, sql) = found?;
        let code: Vec<_> = sql
            .lines()
            .filter_map(|line| line.split("--").next())
            .collect();
        let (code, mut depth) = (code.join(" "), 0);
        let ends_column = |c: char| {
            depth += i32::from(c == '(') - i32::from(c == ')');
            c == ',' && depth == 0
        };
        let first_word = |definition: &str| {
            let mut words = definition.split(|c: char| !c.is_alphanumeric() && c != '_');
            words
                .find(|word| !word.is_empty())
                .unwrap_or_default()
                .to_owned()
        };
        Some((
            root,
            code.split_once('(')?
                .1
                .split(ends_column)
                .map(first_word)
                .collect(),
        ))
    }

    /// The rows of a table in which both a key column and another column hold whole numbers.
    pub fn pairs(&self, table: &str, key: &str, other: &str) -> Option<Vec<(i64, i64)>> {
        let (root, names) = self.table(table)?;
        let place = |wanted: &str| names.iter().position(|name| name == wanted);
        let (key, other, mut pairs) = (place(key)?, place(other)?, Vec::new());
        self.each_row(root, |id, row| {
            match (column(row, key)?, column(row, other)?) {
                (Value::Integer(key), Value::Integer(other)) => pairs.push((key, other)),
                // A primary key is stored as the row's id.
                (Value::Null, Value::Integer(other)) => pairs.push((id as i64, other)),
                _ => {}
            }
            Some(())
        })?;
        Some(pairs)
    }
}
