//! Webs: values that are placed together, each at an offset from the web's first register.
//!
//! Two values may have a register at the same time if it holds the same for both. That is what lets a part of a group
//! stay where it is. The register file itself is one more [`Occupancy`], to which placing a web adds it.

use std::collections::BTreeMap;

use rcc_base::Arrange;
use rcc_rtl::Value;
use rustc_hash::FxHashMap;

use super::Registers;
use super::ranges::{Content, Link, Ranges};

/// For each register, its stretches by their starts, each with its end and its content. A clobber has none.
#[derive(Clone, Default)]
pub struct Occupancy(Vec<BTreeMap<u32, (u32, Option<Content>)>>);

impl Occupancy {
    pub fn width(&self) -> u32 {
        self.0.len() as u32
    }

    /// Whether `other` can be added from this register on, which may lie before the first.
    pub fn admits(&self, other: &Occupancy, offset: i32) -> bool {
        other.0.iter().zip(offset..).all(|(theirs, index)| {
            let Some(own) = usize::try_from(index).ok().and_then(|index| self.0.get(index)) else { return true };
            theirs.iter().all(|(&start, &(end, content))| {
                let mut overlapping = own.range(..end).rev().take_while(|(_, stretch)| stretch.0 > start);
                overlapping.all(|(_, stretch)| stretch.1 == content)
            })
        })
    }

    pub fn occupy(&mut self, register: u32, (mut start, mut end): (u32, u32), content: Option<Content>) {
        if self.width() <= register {
            self.0.resize_with(register as usize + 1, BTreeMap::new);
        }
        let stretches = &mut self.0[register as usize];
        while let Some((&from, &(to, _))) = stretches.range(..end).next_back().filter(|(_, stretch)| stretch.0 > start)
        {
            stretches.remove(&from);
            (start, end) = (start.min(from), end.max(to));
        }
        stretches.insert(start, (end, content));
    }

    pub fn add(&mut self, other: &Occupancy, offset: u32) {
        for (stretches, register) in other.0.iter().zip(offset..) {
            stretches.iter().for_each(|(&start, &(end, content))| self.occupy(register, (start, end), content));
        }
    }
}

#[derive(Default)]
pub struct Web {
    pub values: Vec<Value>,
    pub occupancy: Occupancy,
    pub starts: Registers,
    pub weight: f32,
}

pub struct Webs {
    /// One that has been merged into another has no values.
    pub webs: Vec<Web>,
    /// Each value's web, and its offset there.
    pub homes: FxHashMap<Value, (usize, u32)>,
}

impl Webs {
    pub fn new(ranges: &Ranges) -> Webs {
        let mut all = Webs { webs: Vec::new(), homes: FxHashMap::default() };
        for (&value, life) in &ranges.lives {
            let mut occupancy = Occupancy::default();
            for (register, &content) in (0..).zip(&life.contents) {
                life.stretches.iter().for_each(|&stretch| occupancy.occupy(register, stretch, Some(content)));
            }
            all.homes.insert(value, (all.webs.len(), 0));
            all.webs.push(Web { values: vec![value], occupancy, starts: life.starts, weight: life.weight });
        }
        ranges.ties.iter().for_each(|&tie| all.merge(tie, true));
        let mut copies = ranges.copies.clone();
        copies.arrange_by(|first, second| second.weight.total_cmp(&first.weight));
        copies.into_iter().for_each(|copy| all.merge(copy, false));
        all
    }

    /// A web with one place is merged only where it must be: it would tie all the rest down.
    fn merge(&mut self, link: Link, is_forced: bool) {
        let ((inner, inner_offset), (outer, outer_offset)) = (self.homes[&link.inner], self.homes[&link.outer]);
        let distance = (outer_offset + link.offset) as i32 - inner_offset as i32;
        let is_smaller = self.webs[inner].values.len() <= self.webs[outer].values.len();
        let (kept, added, distance) = if distance > 0 || distance == 0 && is_smaller {
            (outer, inner, distance)
        } else {
            (inner, outer, -distance)
        };
        let starts = self.webs[kept].starts & self.webs[added].starts >> distance;
        let is_possible =
            || starts.count_ones() > 1 && self.webs[kept].occupancy.admits(&self.webs[added].occupancy, distance);
        if kept == added || !is_forced && !is_possible() {
            return;
        }
        let added = std::mem::take(&mut self.webs[added]);
        for value in &added.values {
            self.homes.entry(*value).and_modify(|home| *home = (kept, home.1 + distance as u32));
        }
        let web = &mut self.webs[kept];
        web.occupancy.add(&added.occupancy, distance as u32);
        web.values.extend(added.values);
        // The copy no longer reads or writes anything.
        let saved = 2.0 * link.weight / added.occupancy.width() as f32;
        (web.starts, web.weight) = (starts, (web.weight + added.weight - saved).max(0.0));
    }
}
