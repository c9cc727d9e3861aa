//! Program points, and sorted lists of the ranges between them.

use smallvec::SmallVec;

/// Four times the index of an insn or a block's label, plus a phase.
pub type Point = u32;

/// Reloads and other moves have happened, and the arguments that may live anywhere are moved into place.
pub const BEFORE: Point = 0;
/// Arguments are read from registers, and early results are written.
pub const READ: Point = 1;
/// Results are written, and calls do their damage.
pub const WRITE: Point = 2;
/// Results that may live anywhere are moved there.
pub const AFTER: Point = 3;
pub const PHASES: Point = 4;

/// The first point of the same insn.
#[inline]
pub fn floor(point: Point) -> Point {
    point & !(PHASES - 1)
}

/// Includes its start and not its end.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Range {
    pub start: Point,
    pub end: Point,
}

/// Sorted, and neither overlapping nor touching.
#[derive(Clone, Default, Debug)]
pub struct Ranges(pub SmallVec<[Range; 2]>);

impl Ranges {
    /// Adds a range that starts no earlier than the last one.
    #[inline]
    pub fn push(&mut self, start: Point, end: Point) {
        match self.0.last_mut() {
            Some(last) if last.end >= start => last.end = last.end.max(end),
            _ => self.0.push(Range { start, end }),
        }
    }

    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = Range> + '_ {
        self.0.iter().copied()
    }

    /// The first range that ends after `point`.
    #[inline]
    fn following(&self, point: Point) -> Option<&Range> {
        self.0.get(self.0.partition_point(|range| range.end <= point))
    }

    #[inline]
    pub fn contains(&self, point: Point) -> bool {
        self.following(point).is_some_and(|range| range.start <= point)
    }

    /// The number of points covered.
    pub fn size(&self) -> u32 {
        self.iter().map(|range| range.end - range.start).sum()
    }

    pub fn overlaps(&self, other: &Ranges) -> bool {
        let (few, many) = if self.0.len() < other.0.len() { (self, other) } else { (other, self) };
        few.iter().any(|range| many.following(range.start).is_some_and(|next| next.start < range.end))
    }

    pub fn union(&self, other: &Ranges) -> Ranges {
        let mut union = Ranges(SmallVec::with_capacity(self.0.len() + other.0.len()));
        let mut others = other.iter().peekable();
        for range in self.iter() {
            while let Some(earlier) = others.next_if(|next| next.start < range.start) {
                union.push(earlier.start, earlier.end);
            }
            union.push(range.start, range.end);
        }
        others.for_each(|range| union.push(range.start, range.end));
        union
    }

    /// What is left without `part`, each of whose ranges lies within one of these.
    pub fn without(&self, part: &Ranges) -> Ranges {
        let mut rest = Ranges::default();
        let mut holes = part.iter().peekable();
        for Range { mut start, end } in self.iter() {
            while let Some(hole) = holes.next_if(|hole| hole.start < end) {
                if start < hole.start {
                    rest.push(start, hole.start);
                }
                start = hole.end;
            }
            if start < end {
                rest.push(start, end);
            }
        }
        rest
    }
}
