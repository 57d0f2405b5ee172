//! A small trained network that reads a window of columns of an alignment, or of one sequence.
//! `train/train.py` makes the files, and `train/network.py` has the same arithmetic.
//!
//! Most inputs and most rectified values are 0, so a layer adds up only the rows of weights that
//! count. Each sum has a fixed order, so every instruction set gives the same bits.

use fearless_simd::{Level, Simd, dispatch, f32x16, prelude::*};
use karlin_core::alphabet::CODES;
use karlin_core::alphabet::protein::{GAP, STANDARD};

/// The twenty amino acids, any other letter, a gap, and a place beyond the ends.
pub const SYMBOLS: usize = 23;
pub const OTHER: usize = 20;
const OUTSIDE: usize = 22;

/// The symbol of each code.
pub const SYMBOL_OF: [usize; CODES] = {
    let (mut symbols, mut index) = ([OTHER; CODES], 0);
    while index < STANDARD.len() {
        symbols[STANDARD[index] as usize] = index;
        index += 1;
    }
    symbols[GAP as usize] = OTHER + 1;
    symbols
};

/// The width of a layer is padded to a multiple of this, and the last has no more.
pub const OUTPUTS: usize = 32;
const LANES: usize = 16;

#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Lanes([f32; LANES]);

/// An input that is not 0: its row of weights, and its value.
type Term = (usize, f32);

struct Layer {
    /// The vectors in a row.
    width: usize,
    bias: Vec<Lanes>,
    rows: Vec<Lanes>,
}

impl Layer {
    fn new(size: usize, rows: &[f32], bias: &[f32]) -> Self {
        let width = size.next_multiple_of(OUTPUTS) / LANES;
        let padded = |row: &[f32]| {
            let mut vectors = vec![Lanes::default(); width];
            for (vector, numbers) in vectors.iter_mut().zip(row.chunks(LANES)) {
                vector.0[..numbers.len()].copy_from_slice(numbers);
            }
            vectors
        };
        Self {
            width,
            bias: padded(bias),
            rows: rows.chunks(size).flat_map(padded).collect(),
        }
    }

    /// The rows of the terms count from `first`. `N` vectors of sums stay in registers at a time.
    #[inline(always)]
    fn add_up<S: Simd, const N: usize>(
        &self,
        simd: S,
        (terms, first): (&[Term], usize),
        values: &mut [f32],
    ) {
        for start in (0..self.width).step_by(N) {
            let mut sums = [f32x16::splat(simd, 0.0); N];
            for (sum, bias) in sums.iter_mut().zip(&self.bias[start..]) {
                *sum = f32x16::from_slice(simd, &bias.0);
            }
            for &(row, value) in terms {
                let weights = &self.rows[(row - first) * self.width + start..][..N];
                for (sum, weights) in sums.iter_mut().zip(weights) {
                    *sum += f32x16::from_slice(simd, &weights.0) * value;
                }
            }
            for (index, sum) in sums.iter().enumerate() {
                sum.store_slice(&mut values[(start + index) * LANES..][..LANES]);
            }
        }
    }
}

pub struct Network {
    window: usize,
    /// The first has a row for each symbol at each place of the window.
    layers: Vec<Layer>,
}

impl Network {
    /// From a bundled file. The embedding of the symbols is multiplied into the first layer.
    pub fn new(file: &[u8]) -> Self {
        let mut words = file.as_chunks().0.iter();
        let mut count = || u32::from_le_bytes(*words.next().expect("the shape is whole")) as usize;
        let [window, own, embedded, depth] = [(); 4].map(|()| count());
        let sizes = Vec::from_iter((0..depth).map(|_| count()));
        let mut numbers = |count| {
            let taken = words.by_ref().take(count);
            Vec::from_iter(taken.map(|&word| f32::from_le_bytes(word)))
        };
        let (embedding, size) = (numbers(SYMBOLS * embedded), sizes[0]);
        let (by_place, of_own) = (numbers(window * embedded * size), numbers(SYMBOLS * size));
        let mut rows = vec![0.0; window * SYMBOLS * size];
        rows[own * SYMBOLS * size..][..of_own.len()].copy_from_slice(&of_own);
        for (index, row) in rows.chunks_mut(size).enumerate() {
            let weights = by_place[index / SYMBOLS * embedded * size..].chunks(size);
            let values = &embedding[index % SYMBOLS * embedded..][..embedded];
            for (weights, value) in weights.zip(values) {
                (row.iter_mut().zip(weights)).for_each(|(sum, weight)| *sum += weight * value);
            }
        }
        let mut layers = vec![Layer::new(size, &rows, &numbers(size))];
        for sizes in sizes.windows(2) {
            let rows = numbers(sizes[0] * sizes[1]);
            layers.push(Layer::new(sizes[1], &rows, &numbers(sizes[1])));
        }
        Self { window, layers }
    }

    pub fn window(&self) -> usize {
        self.window
    }

    /// For each column, given as the values of its symbols, the outputs for the window that starts
    /// `before` places ahead of it.
    pub fn run<C: IntoIterator<Item = Term>>(
        &self,
        level: Level,
        columns: impl ExactSizeIterator<Item = C>,
        before: usize,
    ) -> Vec<[f32; OUTPUTS]> {
        let mut outputs = vec![[0.0; OUTPUTS]; columns.len()];
        let (mut terms, mut starts) = (Vec::new(), vec![0]);
        let outside = |count| (0..count).map(|_| None);
        let padded = outside(before).chain(columns.map(Some));
        for (place, column) in padded.chain(outside(self.window - before)).enumerate() {
            let placed = |(symbol, value)| (place * SYMBOLS + symbol, value);
            match column {
                Some(column) => terms.extend(column.into_iter().map(placed)),
                None => terms.push(placed((OUTSIDE, 1.0))),
            }
            starts.push(terms.len());
        }
        dispatch!(level, simd => self.sweep(simd, &terms, &starts, &mut outputs));
        outputs
    }

    #[inline(always)]
    fn sweep<S: Simd>(
        &self,
        simd: S,
        terms: &[Term],
        starts: &[usize],
        outputs: &mut [[f32; OUTPUTS]],
    ) {
        let widest = self.layers.iter().map(|layer| layer.width * LANES).max();
        let mut values = vec![0.0; widest.unwrap_or(0)];
        let mut active = vec![(0, 0.0); values.len()];
        for (place, outputs) in outputs.iter_mut().enumerate() {
            let window = &terms[starts[place]..starts[place + self.window]];
            let mut count = None;
            for layer in &self.layers {
                let inputs = count.map_or((window, place * SYMBOLS), |count| (&active[..count], 0));
                match layer.width % 4 {
                    0 => layer.add_up::<S, 4>(simd, inputs, &mut values),
                    _ => layer.add_up::<S, 2>(simd, inputs, &mut values),
                }
                let mut kept = 0;
                for (first, chunk) in values.chunks(LANES).take(layer.width).enumerate() {
                    let mut positive = f32x16::from_slice(simd, chunk).simd_gt(0.0).to_bitmask();
                    while positive != 0 {
                        let lane = positive.trailing_zeros() as usize;
                        active[kept] = (first * LANES + lane, chunk[lane]);
                        (kept, positive) = (kept + 1, positive & (positive - 1));
                    }
                }
                count = Some(kept);
            }
            outputs.copy_from_slice(&values[..OUTPUTS]);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;

    #[test]
    fn every_level_has_the_outputs_of_the_plain_sums() {
        let (window, own, embedded, sizes) = (5, 1, 3, [64, 32, 21]);
        let random = &mut Random::new(1, 0);
        let mut drawn = |count| Vec::from_iter((0..count).map(|_| random.uniform() as f32 - 0.5));
        let inputs = [window * embedded + SYMBOLS, sizes[0], sizes[1]];
        let embedding = drawn(SYMBOLS * embedded);
        let layers = [0, 1, 2].map(|at| [drawn(inputs[at] * sizes[at]), drawn(sizes[at])]);
        let shape = [window, own, embedded, sizes.len()]
            .into_iter()
            .chain(sizes);
        let mut file = Vec::from_iter(shape.flat_map(|count| (count as u32).to_le_bytes()));
        let numbers = embedding.iter().chain(layers.iter().flatten().flatten());
        file.extend(numbers.flat_map(|number| number.to_le_bytes()));

        let columns = Vec::from_iter((0..window).map(|_| drawn(SYMBOLS)));
        let product = |values: &[f32], weights: &[f32], bias: &[f32]| {
            let mut sums = bias.to_vec();
            for (value, row) in values.iter().zip(weights.chunks(bias.len())) {
                (sums.iter_mut().zip(row)).for_each(|(sum, weight)| *sum += weight * value);
            }
            sums
        };
        let embed = |column: &Vec<f32>| product(column, &embedding, &[0.0; 3]);
        let mut values = Vec::from_iter(columns.iter().flat_map(embed));
        values.extend(&columns[own]);
        let mut expected = Vec::new();
        for [weights, bias] in &layers {
            expected = product(&values, weights, bias);
            values = expected.iter().map(|sum| sum.max(0.0)).collect();
        }

        let network = Network::new(&file);
        let run = |(_, level)| {
            let terms = columns.iter().map(|one| one.iter().copied().enumerate());
            network.run(level, terms, 2)[2]
        };
        let by_level = Vec::from_iter(karlin_core::simd::available().into_iter().map(run));
        assert!(by_level.iter().all(|outputs| *outputs == by_level[0]));
        for (found, expected) in by_level[0].iter().zip(expected) {
            assert!((found - expected).abs() < 1e-4, "{found} for {expected}");
        }
    }
}
