//! A unit as a number: two bits for each base, with the first base highest.

pub const LONGEST_UNIT: usize = 16;

/// How many different units there are of this length.
pub fn unit_count(length: usize) -> u64 {
    1 << (2 * length)
}

pub fn reverse_complement(unit: u32, length: usize) -> u32 {
    let bits = (!unit).reverse_bits();
    ((bits >> 1 & 0x5555_5555) | (bits & 0x5555_5555) << 1) >> (32 - 2 * length)
}

/// The last unit of the bases so far, on both strands.
pub struct Strands {
    forward: u32,
    reverse: u32,
    spare_bits: usize,
}

impl Strands {
    pub fn new(length: usize) -> Self {
        Self {
            forward: 0,
            reverse: 0,
            spare_bits: 32 - 2 * length,
        }
    }

    /// Adds a base, and gives the lesser strand. That means nothing until a whole unit has come.
    #[inline]
    pub fn push(&mut self, base: u8) -> u32 {
        let base = u32::from(base & 3);
        self.forward = self.forward << 2 | base;
        self.reverse = self.reverse >> 2 | !base << 30;
        (self.forward & u32::MAX >> self.spare_bits).min(self.reverse >> self.spare_bits)
    }
}

/// The stretches that hold only A, C, G and T, each with its start.
pub fn unambiguous(residues: &[u8]) -> impl Iterator<Item = (usize, &[u8])> {
    let mut next = 0;
    residues.split(|&code| code > 3).map(move |stretch| {
        let start = next;
        next += stretch.len() + 1;
        (start, stretch)
    })
}
