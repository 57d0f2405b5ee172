//! A set of OIDs, one bit each.

#[derive(Clone, Debug, Default)]
pub struct OidSet(Vec<u64>);

impl OidSet {
    #[inline]
    pub fn contains(&self, oid: u32) -> bool {
        let word = self.0.get(oid as usize / 64);
        word.is_some_and(|word| word >> (oid % 64) & 1 == 1)
    }

    pub fn insert(&mut self, oid: u32) {
        let at = oid as usize / 64;
        if at >= self.0.len() {
            self.0.resize(at + 1, 0);
        }
        self.0[at] |= 1 << (oid % 64);
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = u32> {
        let words = (0u32..).zip(&self.0).filter(|(_, word)| **word != 0);
        words.flat_map(|(at, word)| {
            let bits = (0..64).filter(move |bit| word >> bit & 1 == 1);
            bits.map(move |bit| at * 64 + bit)
        })
    }
}

impl Extend<u32> for OidSet {
    fn extend<I: IntoIterator<Item = u32>>(&mut self, oids: I) {
        oids.into_iter().for_each(|oid| self.insert(oid));
    }
}
