//! Chooses the instruction set at run time, so that one program serves every processor.

use crate::{Error, Result};
pub use fearless_simd::Level;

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
