//! The frames that a window of a sequence is searched in, for queries and subjects alike.

use crate::plan::options::Strand;
use karlin_core::mask::merged;
use karlin_core::{Frame, Molecule};
use std::ops::Range;

/// The frames of a `stored` sequence that is aligned as `aligned`, in BLAST+'s order.
pub(crate) fn frames(stored: Molecule, aligned: Molecule, strand: Strand) -> Vec<Frame> {
    let mut frames = match (stored, aligned) {
        (Molecule::Protein, _) => return vec![Frame::Protein],
        (_, Molecule::Dna) => vec![Frame::Plus, Frame::Minus],
        _ => [1, 2, 3, -1, -2, -3].map(Frame::Translated).to_vec(),
    };
    frames.retain(|frame| match strand {
        Strand::Both => true,
        Strand::Plus => !frame.is_reverse(),
        Strand::Minus => frame.is_reverse(),
    });
    frames
}

/// The part of a sequence that is searched.
#[derive(Clone, Debug)]
pub(crate) struct Window {
    pub range: Range<usize>,
    pub sequence_length: usize,
}

impl Window {
    pub fn new(wanted: Option<&Range<usize>>, sequence_length: usize) -> Self {
        let Range { start, end } = wanted.cloned().unwrap_or(0..sequence_length);
        let end = end.min(sequence_length);
        Self {
            range: start.min(end)..end,
            sequence_length,
        }
    }

    pub fn length(&self) -> usize {
        self.range.len()
    }

    /// The whole sequence's frame that a frame of the window lies in, and where it starts there.
    pub fn place(&self, frame: Frame) -> (Frame, usize) {
        let skipped = if frame.is_reverse() {
            self.sequence_length - self.range.end
        } else {
            self.range.start
        };
        let Frame::Translated(number) = frame else {
            return (frame, skipped);
        };
        let first_base = skipped + usize::from(number.unsigned_abs()) - 1;
        let number = number.signum() * (first_base % 3 + 1) as i8;
        (Frame::Translated(number), first_base / 3)
    }

    /// Masks of the stored sequence, as the letters of a frame of the window that they touch.
    #[inline]
    pub fn masks_in(&self, frame: Frame, masks: &[Range<usize>]) -> Vec<Range<usize>> {
        if masks.is_empty() {
            return Vec::new();
        }
        let (step, shift) = match frame {
            Frame::Translated(number) => (3, usize::from(number.unsigned_abs()) - 1),
            _ => (1, 0),
        };
        let Range { start, end } = self.range;
        let letter = |base: usize| base.saturating_sub(shift) / step;
        let in_frame = |mask: &Range<usize>| {
            let (from, to) = (mask.start.max(start), mask.end.min(end));
            let bases = match frame.is_reverse() {
                _ if from >= to => return None,
                true => end - to..end - from,
                false => from - start..to - start,
            };
            let last = (letter(bases.end - 1) + 1).min(frame.length(self.length()));
            Some(letter(bases.start)..last).filter(|letters| !letters.is_empty())
        };
        merged(masks.iter().filter_map(in_frame).collect())
    }
}

/// What ordered `masks` leave of `0..length`.
pub(crate) fn unmasked(
    masks: &[Range<usize>],
    length: usize,
) -> impl Iterator<Item = Range<usize>> {
    let starts = std::iter::once(0).chain(masks.iter().map(|mask| mask.end));
    let ends = masks.iter().map(|mask| mask.start).chain([length]);
    let ranges = starts.zip(ends).map(|(start, end)| start..end);
    ranges.filter(|range| !range.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_frame_of_a_window_covers_the_same_bases_in_the_whole_sequence() {
        let window = Window::new(Some(&(7..38)), 52);
        for frame in frames(Molecule::Dna, Molecule::Protein, Strand::Both) {
            let (whole, shift) = window.place(frame);
            let inside = frame.on_sequence(2..5, window.length());
            let bases = whole.on_sequence(shift + 2..shift + 5, 52);
            assert_eq!(bases, inside.start + 7..inside.end + 7, "{frame:?}");
        }
    }

    #[test]
    fn masks_follow_the_strand_and_the_window() {
        let window = Window::new(Some(&(10..40)), 50);
        let masks = [0..12, 20..26, 45..50];
        assert_eq!(window.masks_in(Frame::Plus, &masks), [0..2, 10..16]);
        assert_eq!(window.masks_in(Frame::Minus, &masks), [14..20, 28..30]);
        assert_eq!(window.masks_in(Frame::Translated(2), &masks), [0..1, 3..5]);
        assert!(unmasked(&[0..2, 10..16], 30).eq([2..10, 16..30]));
    }
}
