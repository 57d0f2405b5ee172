//! Large arrays that are read at random. They are kept in huge pages, and fetched ahead of their
//! use.

use bytemuck::Pod;
use karlin_core::simd::prefetch_address;
use memmap2::MmapMut;
use std::alloc::{Layout, handle_alloc_error};
use std::ops::{Deref, DerefMut, Range};

const HUGE_PAGE: usize = 2 << 20;
/// How many items ahead a loop asks for what it will need.
pub(crate) const LOOKAHEAD: usize = 24;

/// An array of numbers. With small pages, most look-ups would also miss the address cache.
pub(crate) enum HugePageArray<T> {
    Small(Vec<T>),
    Large(MmapMut, Range<usize>),
}

impl<T: Pod> HugePageArray<T> {
    pub fn zeroed(length: usize) -> Self {
        let size = length * size_of::<T>();
        if size < HUGE_PAGE / 4 {
            return Self::Small(vec![T::zeroed(); length]);
        }
        let Ok(map) = MmapMut::map_anon(size.next_multiple_of(HUGE_PAGE) + HUGE_PAGE) else {
            handle_alloc_error(Layout::array::<T>(length).unwrap_or(Layout::new::<T>()));
        };
        // A system that declines is only slower.
        #[cfg(target_os = "linux")]
        let _ = map.advise(memmap2::Advice::HugePage);
        let start = map.as_ptr().addr().wrapping_neg() % HUGE_PAGE;
        Self::Large(map, start..start + size)
    }

    /// The first `length` items, of no certain value, in this memory if it is large enough.
    pub fn reuse(&mut self, length: usize) -> &mut [T] {
        if self.len() < length {
            *self = Self::zeroed(length + length / 8);
        }
        &mut self[..length]
    }
}

impl<T> Default for HugePageArray<T> {
    fn default() -> Self {
        Self::Small(Vec::new())
    }
}

impl<T: Pod> Deref for HugePageArray<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        match self {
            Self::Small(items) => items,
            Self::Large(map, bytes) => bytemuck::cast_slice(&map[bytes.clone()]),
        }
    }
}

impl<T: Pod> DerefMut for HugePageArray<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        match self {
            Self::Small(items) => items,
            Self::Large(map, bytes) => bytemuck::cast_slice_mut(&mut map[bytes.clone()]),
        }
    }
}

/// Bytes in a [`HugePageArray`] that grows.
#[derive(Default)]
pub(crate) struct GrowingBuffer {
    table: HugePageArray<u8>,
    length: usize,
}

impl GrowingBuffer {
    pub fn clear(&mut self) {
        self.length = 0;
    }

    pub fn reserve(&mut self, more: usize) {
        if self.table.len() < self.length + more {
            let mut larger = HugePageArray::zeroed((self.length + more).max(2 * self.length));
            larger[..self.length].copy_from_slice(self);
            self.table = larger;
        }
    }

    /// Appends `count` bytes of no certain value, to be filled.
    pub fn grow(&mut self, count: usize) -> &mut [u8] {
        self.reserve(count);
        self.length += count;
        &mut self.table[self.length - count..self.length]
    }
}

impl Deref for GrowingBuffer {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.table[..self.length]
    }
}

impl DerefMut for GrowingBuffer {
    fn deref_mut(&mut self) -> &mut [u8] {
        &mut self.table[..self.length]
    }
}

/// Starts to load a short list into the cache.
#[inline(always)]
pub(crate) fn prefetch_all<T>(items: &[T]) {
    let per_line = 64 / size_of::<T>();
    (0..=items.len().div_ceil(per_line).min(16)).for_each(|line| prefetch(items, line * per_line));
}

/// Starts to load all of a value of a few lines into the cache.
#[inline(always)]
pub(crate) fn prefetch_value<T>(value: &T) {
    let (start, last) = (std::ptr::from_ref(value).cast::<u8>(), size_of::<T>() - 1);
    for offset in (0..last).step_by(64).chain([last]) {
        prefetch_address(start.wrapping_add(offset));
    }
}

/// Starts to load an item into the cache. Any index will do.
#[inline(always)]
pub(crate) fn prefetch<T>(items: &[T], index: usize) {
    prefetch_address(items.as_ptr().wrapping_add(index));
}
