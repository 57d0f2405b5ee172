//! What the integer kernels share: cells of 8 or 16 bits, and score lookup by byte shuffle.

use fearless_simd::{Level, Simd, SimdIntElement, i8x16, i16x8, prelude::*, u8x16};
use karlin_core::scoring::Row;

/// The bytes that a shuffle reaches.
pub(crate) const BLOCK: usize = 16;

/// Like `dispatch!`, but only for the levels whose byte shuffle gives 0 for an index with the top
/// bit set. The others give `None`, and compile no kernel.
macro_rules! with_shuffles {
    ($level:expr, $simd:ident => $work:expr) => {
        match $level {
            #[cfg(target_arch = "x86_64")]
            fearless_simd::Level::Avx512($simd) => with_shuffles!($simd => $work),
            #[cfg(target_arch = "x86_64")]
            fearless_simd::Level::Avx2($simd) => with_shuffles!($simd => $work),
            #[cfg(target_arch = "x86_64")]
            fearless_simd::Level::Sse4_2($simd) => with_shuffles!($simd => $work),
            #[cfg(target_arch = "aarch64")]
            fearless_simd::Level::Neon($simd) => with_shuffles!($simd => $work),
            _ => None,
        }
    };
    ($simd:ident => $work:expr) => {
        Some(fearless_simd::Simd::vectorize(
            $simd,
            #[inline(always)]
            || $work,
        ))
    };
}
pub(crate) use with_shuffles;

#[inline(always)]
pub(crate) fn has_shuffle(level: Level) -> bool {
    with_shuffles!(level, _simd => ()).is_some()
}

/// Moves a vector's lanes up by `$by`, and fills in from the top of `$below`. The library's own
/// shifts compile every possible distance for each use.
macro_rules! shift_up {
    ($type:ty, $vector:expr, $by:literal, $below:expr) => {
        shift_up!($type, $vector, $by, $below, 4 8 16 32 64)
    };
    ($type:ty, $vector:expr, $by:literal, $below:expr, $($lanes:literal)+) => {
        $(if const { <$type>::LEN == $lanes } {
            $below.slide::<{ usize::saturating_sub($lanes, $by) }>($vector)
        } else)+ {
            unreachable!()
        }
    };
}
pub(crate) use shift_up;

/// A letter's code as [`ByteTable::look_up`] takes it: the top bit picks the table's half.
#[inline(always)]
pub(crate) const fn shuffle_index(code: u8) -> u8 {
    code & 15 | (code & 16) << 3
}

/// The index of the last code, which no alphabet uses; it pads sequences, and pairs with nothing.
pub(crate) const PADDING: u8 = shuffle_index(31);

/// A byte for each code.
#[derive(Clone, Copy)]
pub(crate) struct ByteTable<S: Simd>([S::u8s; 2]);

impl<S: Simd> ByteTable<S> {
    #[inline(always)]
    fn new(halves: [u8x16<S>; 2]) -> Self {
        Self([
            S::u8s::block_splat(halves[0]),
            S::u8s::block_splat(halves[1]),
        ])
    }

    /// A row's scores, saturated to signed bytes.
    #[inline(always)]
    pub fn saturated(simd: S, row: &Row) -> Self {
        let [a, b, c, d] = quarters(simd, row);
        let halves: [i8x16<S>; 2] = [a.saturating_narrow(b), c.saturating_narrow(d)];
        Self::new([halves[0].bitcast(), halves[1].bitcast()]).with_padding(simd)
    }

    /// The low and the high bytes of a row's scores.
    #[inline(always)]
    pub fn split(simd: S, row: &Row) -> [Self; 2] {
        let [a, b, c, d] = quarters(simd, row);
        let first = a.to_bytes().deinterleave(b.to_bytes());
        let second = c.to_bytes().deinterleave(d.to_bytes());
        [
            Self::new([first.0, second.0]),
            Self::new([first.1, second.1]).with_padding(simd),
        ]
    }

    #[inline(always)]
    fn with_padding(self, simd: S) -> Self {
        let mut limits = [i8::MAX; BLOCK];
        limits[BLOCK - 1] = i8::MIN;
        let limits = S::i8s::block_splat(i8x16::simd_from(simd, limits));
        let upper = self.0[1].cast_signed().min(limits);
        Self([self.0[0], upper.cast_unsigned()])
    }

    /// Signed bytes whose maximum is the table's.
    #[inline(always)]
    pub fn peaks(self) -> S::i8s {
        self.0[0].cast_signed().max(self.0[1].cast_signed())
    }

    #[inline(always)]
    pub fn look_up(self, indices: S::u8s) -> S::u8s {
        self.0[0].swizzle_dyn_within_blocks(indices)
            | self.0[1].swizzle_dyn_within_blocks(indices ^ 0x80)
    }
}

#[inline(always)]
fn quarters<S: Simd>(simd: S, row: &Row) -> [i16x8<S>; 4] {
    [
        i16x8::from_slice(simd, &row[..8]),
        i16x8::from_slice(simd, &row[8..16]),
        i16x8::from_slice(simd, &row[16..24]),
        i16x8::from_slice(simd, &row[24..]),
    ]
}

/// An unsigned lane. Kernels keep it below its top bit, so that signed scores can be added.
pub(crate) trait Cell: SimdIntElement + Into<i32> {
    const BYTES: usize = size_of::<Self>();
    const LIMIT: i32 = (1 << (8 * Self::BYTES - 1)) - 1;

    type Vector<S: Simd>: SimdInt<S, Element = Self, ByteVector = S::u8s, Unsigned = Self::Vector<S>>;

    /// The low bits of `value`.
    fn of(value: i32) -> Self;

    #[inline(always)]
    fn splat<S: Simd>(simd: S, value: i32) -> Self::Vector<S> {
        SimdBase::splat(simd, Self::of(value.min(Self::LIMIT)))
    }
}

impl Cell for u8 {
    type Vector<S: Simd> = S::u8s;

    #[inline(always)]
    fn of(value: i32) -> Self {
        value as u8
    }
}

impl Cell for u16 {
    type Vector<S: Simd> = S::u16s;

    #[inline(always)]
    fn of(value: i32) -> Self {
        value as u16
    }
}

/// A row of scores, ready to be looked up into lanes of type `C`.
#[derive(Clone, Copy)]
pub(crate) struct ScoreTable<S: Simd> {
    low: ByteTable<S>,
    /// The top byte of each score: for 8-bit lanes, the only one.
    pub high: ByteTable<S>,
}

impl<S: Simd> ScoreTable<S> {
    #[inline(always)]
    pub fn new<C: Cell>(simd: S, row: &Row) -> Self {
        let [low, high] = match C::BYTES {
            1 => [ByteTable::saturated(simd, row); 2],
            _ => ByteTable::split(simd, row),
        };
        Self { low, high }
    }

    /// The scores of the letter in each byte of the lanes: one vector for 8-bit lanes (given
    /// twice), two for 16-bit lanes.
    #[inline(always)]
    pub fn look_up<C: Cell>(self, letters: C::Vector<S>) -> [C::Vector<S>; 2] {
        let high = self.high.look_up(letters.to_bytes());
        if C::BYTES == 1 {
            return [high.bitcast(); 2];
        }
        let high: S::u16s = high.bitcast();
        let low: S::u16s = self.low.look_up(letters.to_bytes()).bitcast();
        [
            (high << 8 | low & 0xff).bitcast(),
            (high & 0xff00 | low >> 8).bitcast(),
        ]
    }
}

#[inline(always)]
pub(crate) fn signed_max<S: Simd, V: SimdInt<S>>(a: V, b: V) -> V {
    a.cast_signed().max(b.cast_signed()).bitcast()
}

#[inline(always)]
pub(crate) fn signed_greater<S: Simd, V: SimdInt<S>>(a: V, b: V) -> V::Mask {
    a.cast_signed().simd_gt(b.cast_signed())
}

/// Running maxima across the lanes of a vector, of values that fade by a step from each lane
/// to the next.
#[derive(Clone, Copy)]
pub(crate) struct Scan<S: Simd, C: Cell> {
    /// What is lost over 1, 2 and 3 bytes, and over 4, 8 and 12.
    losses: [[C::Vector<S>; 3]; 2],
    /// What is lost on the way to each lane of a block, from the end of the block before it and of
    /// the two before that.
    ramps: [C::Vector<S>; 3],
}

impl<S: Simd, C: Cell> Scan<S, C> {
    #[inline(always)]
    pub fn new(simd: S, step: i32) -> Self {
        let step = step.min(C::LIMIT);
        let zero = C::splat(simd, 0);
        let (mut losses, mut ramps) = ([[zero; 3]; 2], [zero; 3]);
        let places = S::u8s::from_fn(simd, |byte| (byte % BLOCK) as u8);
        for power in 0..BLOCK.ilog2() {
            let loss = C::splat(simd, step * ((1 << power) / C::BYTES) as i32);
            let share = (places & (1 << power))
                .simd_eq(0)
                .select(S::u8s::splat(simd, 0), loss.to_bytes());
            ramps[0] = ramps[0].saturating_add(share.bitcast::<C::Vector<S>>());
        }
        for index in 0..3 {
            losses[0][index] = C::splat(simd, step * ((index + 1) / C::BYTES) as i32);
            losses[1][index] = C::splat(simd, step * (4 * (index + 1) / C::BYTES) as i32);
            let blocks = C::splat(simd, step * (index * BLOCK / C::BYTES) as i32);
            ramps[index] = ramps[0].saturating_add(blocks);
        }
        Self { losses, ramps }
    }

    /// For each lane, the best that the lanes before it hand on; its neighbour's has not faded.
    #[inline(always)]
    pub fn before(&self, values: C::Vector<S>) -> C::Vector<S> {
        self.run::<true>(values).0
    }

    /// The same with no fading, and the maximum of all lanes in every lane.
    #[inline(always)]
    pub fn unfaded(&self, values: C::Vector<S>) -> (C::Vector<S>, C::Vector<S>) {
        let (before, ends) = self.run::<false>(values);
        let mut all = ends;
        if const { S::u8s::LEN > BLOCK } {
            all = all.max(
                all.to_bytes()
                    .slide::<16>(all.to_bytes())
                    .bitcast::<C::Vector<S>>(),
            );
        }
        if const { S::u8s::LEN > 2 * BLOCK } {
            all = all.max(
                all.to_bytes()
                    .slide::<32>(all.to_bytes())
                    .bitcast::<C::Vector<S>>(),
            );
        }
        (before, all)
    }

    #[inline(always)]
    fn faded<const FADE: bool>(moved: S::u8s, loss: C::Vector<S>) -> C::Vector<S> {
        let moved: C::Vector<S> = moved.bitcast();
        if FADE {
            moved.saturating_sub(loss)
        } else {
            moved
        }
    }

    /// The best of each lane's own value and of three that were moved to it.
    #[inline(always)]
    fn join<const FADE: bool>(
        own: C::Vector<S>,
        moved: [S::u8s; 3],
        losses: &[C::Vector<S>; 3],
    ) -> C::Vector<S> {
        let near = own.max(Self::faded::<FADE>(moved[0], losses[0]));
        let far =
            Self::faded::<FADE>(moved[1], losses[1]).max(Self::faded::<FADE>(moved[2], losses[2]));
        near.max(far)
    }

    /// Also returns each block's own result, in all of its lanes. Each row of a table waits for the
    /// scan of the row before, so a step joins four values and not two: that takes more operations,
    /// but half as long.
    #[inline(always)]
    fn run<const FADE: bool>(&self, values: C::Vector<S>) -> (C::Vector<S>, C::Vector<S>) {
        let simd = values.token();
        let zero = S::u8s::splat(simd, 0);
        macro_rules! moved_by {
            ($values:expr, $($bytes:literal),+) => {
                [$(zero.slide_within_blocks::<{ 16 - $bytes }>($values.to_bytes())),+]
            };
        }
        let x = match C::BYTES {
            1 => Self::join::<FADE>(values, moved_by!(values, 1, 2, 3), &self.losses[0]),
            _ => values.max(Self::faded::<FADE>(
                moved_by!(values, 2)[0],
                self.losses[0][1],
            )),
        };
        let x = Self::join::<FADE>(x, moved_by!(x, 4, 8, 12), &self.losses[1]);

        let within: C::Vector<S> = match C::BYTES {
            1 => zero.slide_within_blocks::<15>(x.to_bytes()).bitcast(),
            _ => zero.slide_within_blocks::<14>(x.to_bytes()).bitcast(),
        };
        let last_lane = S::u8s::from_fn(simd, |byte| (BLOCK - C::BYTES + byte % C::BYTES) as u8);
        let ends = x.swizzle_dyn_within_blocks(last_lane.bitcast::<S::u8s>());
        let before = if const { S::u8s::LEN == BLOCK } {
            within
        } else if const { S::u8s::LEN == 2 * BLOCK } {
            within.max(Self::faded::<FADE>(
                shift_up!(S::u8s, ends.to_bytes(), 16, zero),
                self.ramps[0],
            ))
        } else {
            let blocks = [
                shift_up!(S::u8s, ends.to_bytes(), 16, zero),
                shift_up!(S::u8s, ends.to_bytes(), 32, zero),
                shift_up!(S::u8s, ends.to_bytes(), 48, zero),
            ];
            Self::join::<FADE>(within, blocks, &self.ramps)
        };
        (before, ends)
    }
}

/// Makes room for `length` values that start on a cache line, and returns where they start.
/// What the buffer held is lost. Fresh memory costs nothing until it is written.
pub(crate) fn aligned<T: Copy + Default>(buffer: &mut Vec<T>, length: usize) -> usize {
    const LINE: usize = 64;
    if buffer.len() < length + LINE {
        *buffer = vec![T::default(); length + LINE];
    }
    buffer.as_ptr().align_offset(LINE) % LINE
}
