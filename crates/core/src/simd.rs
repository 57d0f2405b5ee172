//! Chooses the instruction set at run time, so that one program serves every processor. The
//! two small tools that several crates need are here too.

use crate::alphabet::CODES;
use crate::{Error, Result};
pub use fearless_simd::Level;
use fearless_simd::{Simd, dispatch, prelude::*, u8x32};
use std::sync::LazyLock;

/// Every level that this processor runs, with its name, widest first.
pub fn available() -> Vec<(&'static str, Level)> {
    let best = Level::new();
    #[cfg(target_arch = "x86_64")]
    let levels = [
        ("avx512", best.as_avx512().map(Level::Avx512)),
        ("avx2", best.as_avx2().map(Level::Avx2)),
        ("sse4", best.as_sse4_2().map(Level::Sse4_2)),
        ("sse2", best.as_sse2().map(Level::Sse2)),
    ];
    #[cfg(target_arch = "aarch64")]
    let levels = [("neon", Some(best))];
    #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
    let levels = [("portable", Some(best))];
    let present = |(name, level): (&'static str, Option<Level>)| Some((name, level?));
    levels.into_iter().filter_map(present).collect()
}

/// The widest level that is no wider than `cap`.
pub fn capped(cap: &str) -> Result<Level> {
    const WIDEST_FIRST: [&str; 5] = ["avx512", "avx2", "sse4", "neon", "sse2"];
    let Some(rank) = WIDEST_FIRST.iter().position(|&name| name == cap) else {
        let message = format!("KARLIN_SIMD is '{cap}': use avx512, avx2 or sse4");
        return Err(Error::input(message));
    };
    let allowed = |(name, _): &(&str, Level)| !WIDEST_FIRST[..rank].contains(name);
    let level = available().into_iter().find(allowed);
    Ok(level.map_or_else(Level::new, |(_, level)| level))
}

/// The widest level that the processor has and `KARLIN_SIMD` allows.
pub fn chosen() -> Result<Level> {
    match std::env::var("KARLIN_SIMD") {
        Ok(cap) if !cap.is_empty() => capped(&cap.to_ascii_lowercase()),
        _ => Ok(Level::new()),
    }
}

/// Replaces each code by its entry in `table`.
pub fn look_up(table: &[u8; CODES], codes: &mut [u8]) {
    // A search reports a wrong `KARLIN_SIMD`; spelling out letters need not fail for it.
    static LEVEL: LazyLock<Level> = LazyLock::new(|| chosen().unwrap_or_else(|_| Level::new()));
    dispatch!(*LEVEL, simd => look_up_with(simd, table, codes));
}

#[inline(always)]
fn look_up_with<S: Simd>(simd: S, table: &[u8; CODES], codes: &mut [u8]) {
    let entries = u8x32::load_array_ref(simd, table);
    let (blocks, rest) = codes.as_chunks_mut();
    for block in blocks {
        let indices = u8x32::load_array_ref(simd, block) & (CODES as u8 - 1);
        *block = entries.swizzle_dyn(indices).to_array();
    }
    for code in rest {
        *code = table[usize::from(*code) % CODES];
    }
}

/// Starts to load a line into the cache. Any address will do.
#[inline(always)]
#[allow(unsafe_code)]
pub fn prefetch_address<T>(address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 has SSE, and a prefetch neither faults nor changes anything.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(address.cast());
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: a prefetch neither faults nor changes anything.
    unsafe {
        std::arch::asm!("prfm pldl1keep, [{}]", in(reg) address, options(nostack, readonly, preserves_flags));
    }
    #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
    let _ = address;
}

/// The bytes in a vector of this instruction set.
pub fn byte_lanes(level: Level) -> usize {
    fn lanes<S: Simd>(_: S) -> usize {
        S::u8s::LEN
    }
    dispatch!(level, simd => lanes(simd))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_level_looks_up_each_code() {
        let table = std::array::from_fn(|code| 255 - 7 * code as u8);
        let codes: Vec<u8> = (0..=255).chain(0..9).collect();
        let expected = Vec::from_iter(codes.iter().map(|&code| table[usize::from(code) % CODES]));
        for (name, level) in available() {
            let mut found = codes.clone();
            dispatch!(level, simd => look_up_with(simd, &table, &mut found));
            assert_eq!(found, expected, "{name}");
        }
    }
}
