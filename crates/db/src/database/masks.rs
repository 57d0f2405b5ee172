//! The masks that a database stores, by the id or the name of their algorithm.

use crate::database::Database;
use crate::format::masks::{MaskAlgorithm, Masks};
use karlin_core::{Error, Result};
use std::ops::Range;

/// The masking algorithm under which a database in memory keeps its records' lower case.
pub const LOWER_CASE: u32 = u32::MAX;

impl Database {
    fn stored_masks(&self) -> Result<&Masks> {
        let open = || Masks::open(&self.volumes);
        self.masks.get_or_init(open).as_ref().map_err(Error::clone)
    }

    pub fn mask_algorithms(&self) -> Result<&[MaskAlgorithm]> {
        Ok(&self.stored_masks()?.algorithms)
    }

    /// The id of the algorithm that a user gave by its id or its name.
    pub fn mask_algorithm(&self, wanted: &str) -> Result<u32> {
        if self.has_gi_masks {
            return Err(Error::database(format!(
                "database {} has its masks indexed by GI (MASKLIST), which karlin does not read; \
                 build it again with -mask_data and without -gi_mask",
                self.name()
            )));
        }
        let algorithms = self.mask_algorithms()?;
        let is_meant = |it: &&MaskAlgorithm| wanted.parse() == Ok(it.id) || it.name == wanted;
        if let Some(meant) = algorithms.iter().find(is_meant) {
            return Ok(meant.id);
        }
        let known = Vec::from_iter(
            algorithms
                .iter()
                .map(|it| format!("{} ({})", it.id, it.name)),
        );
        let known = match &known[..] {
            [] => "it was built without -mask_data".into(),
            _ => format!("it has {}", known.join(", ")),
        };
        let message = format!("database {} has no masks {wanted}; {known}", self.name());
        Err(Error::input(message))
    }

    /// The stretches that a masking algorithm marked: in order, apart, and inside the sequence.
    pub fn masks(&self, oid: u32, algorithm: u32) -> Result<Vec<Range<usize>>> {
        if algorithm == LOWER_CASE {
            let ranges = self.lower_case.get(oid as usize);
            return Ok(ranges.cloned().unwrap_or_default());
        }
        let (volume, local) = self.volumes.locate(oid)?;
        match &self.stored_masks()?.columns[self.volumes.volume_of(oid)] {
            Some(column) => column.ranges(local, algorithm, volume.length(local)?),
            None => Ok(Vec::new()),
        }
    }
}
