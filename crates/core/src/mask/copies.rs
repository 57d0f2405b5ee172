//! Counts the copies of a letter or a triplet in a sliding window, as both maskers must.
//!
//! A table of counts would be read and written at every step, and each step would wait for the
//! last. Comparing shifted copies of the sequence needs no table, and compiles to vector code.

/// The positions that are counted at once.
const LANES: usize = 64;

/// For each window of `width` codes, at most 256, how many others equal the one at `target`.
pub fn in_windows(codes: &[u8], width: usize, target: usize) -> Vec<u8> {
    let windows = (codes.len() + 1).saturating_sub(width);
    let mut counts = Vec::with_capacity(windows + LANES);
    while counts.len() < windows {
        let rest = &codes[counts.len()..];
        counts.extend(match rest.get(..width + LANES - 1) {
            Some(block) => in_block(block, target),
            None => {
                let mut padded = [0; 256 + LANES];
                padded[..rest.len()].copy_from_slice(rest);
                in_block(&padded[..width + LANES - 1], target)
            }
        });
    }
    counts.truncate(windows);
    counts
}

#[inline]
fn in_block(block: &[u8], target: usize) -> [u8; LANES] {
    let targets = &block[target..target + LANES];
    // Starting at −1 leaves out the target itself.
    let mut counts = [u8::MAX; LANES];
    for shifted in block.windows(LANES) {
        for lane in 0..LANES {
            counts[lane] = counts[lane].wrapping_add(u8::from(shifted[lane] == targets[lane]));
        }
    }
    counts
}
