//! Which registers of a bank are in use at each point.
//!
//! There is a mask for every point, and one for every chunk of points that is the union of theirs. One pass over a range
//! therefore finds all the registers that are free throughout it.

use super::ranges::{Point, Range, Ranges};
use crate::registers::Mask;

const CHUNK: usize = 64;

#[derive(Clone, Default)]
pub struct Occupancy {
    points: Vec<Mask>,
    chunks: Vec<Mask>,
}

#[inline]
fn union(masks: &[Mask]) -> Mask {
    masks.iter().fold(0, |all, mask| all | mask)
}

impl Occupancy {
    pub fn new(end: Point) -> Occupancy {
        let chunks = (end as usize).div_ceil(CHUNK);
        Occupancy { points: vec![0; chunks * CHUNK], chunks: vec![0; chunks] }
    }

    /// Whether this is the default, which stands for a bank that no variable lives in.
    pub fn is_unused(&self) -> bool {
        self.points.is_empty()
    }

    #[inline]
    pub fn between(&self, start: Point, end: Point) -> Mask {
        let (start, end) = (start as usize, end as usize);
        let (first, last) = (start.div_ceil(CHUNK), end / CHUNK);
        if first >= last {
            return union(&self.points[start..end]);
        }
        union(&self.points[start..first * CHUNK])
            | union(&self.chunks[first..last])
            | union(&self.points[last * CHUNK..end])
    }

    /// The registers of `wanted` that are free throughout the ranges.
    #[inline]
    pub fn free(&self, ranges: &Ranges, wanted: Mask) -> Mask {
        let narrow =
            |free: Mask, range: Range| Some(free & !self.between(range.start, range.end)).filter(|&free| free != 0);
        ranges.iter().try_fold(wanted, narrow).unwrap_or(0)
    }

    #[inline]
    pub fn occupy(&mut self, start: Point, end: Point, mask: Mask) {
        let (start, end) = (start as usize, end as usize);
        self.points[start..end].iter_mut().for_each(|point| *point |= mask);
        self.chunks[start / CHUNK..end.div_ceil(CHUNK)].iter_mut().for_each(|chunk| *chunk |= mask);
    }

    pub fn vacate(&mut self, start: Point, end: Point, mask: Mask) {
        let (start, end) = (start as usize, end as usize);
        self.points[start..end].iter_mut().for_each(|point| *point &= !mask);
        self.chunks[start / CHUNK..end.div_ceil(CHUNK)].iter_mut().for_each(|chunk| *chunk &= !mask);
        for chunk in [start / CHUNK, (end - 1) / CHUNK] {
            self.chunks[chunk] = union(&self.points[chunk * CHUNK..][..CHUNK]);
        }
    }
}
