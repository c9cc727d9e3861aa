//! Gives vector values their registers.
//!
//! Copies are first merged into [webs](super::webs) wherever that is possible. The webs are then placed one at a time,
//! the largest first, since those are the hardest to align. If some do not fit, they are placed again with the busiest
//! first, those that are left go to memory, and all starts over.

use rcc_base::{Arrange, Diagnostic};
use rcc_machine::Register;
use rcc_rtl::{Function, Op, Slot, Value};
use rustc_hash::FxHashMap;

use super::isolate::{self, Notes};
use super::ranges::{self, Ranges};
use super::spill::Spiller;
use super::webs::{Occupancy, Web, Webs};
use super::{Registers, members, preserved};
use crate::Context;

pub struct Allocation {
    /// The number of each value's first register.
    pub places: FxHashMap<Value, u32>,
    /// An offset in this slot counts registers. It stands for an area that is not yet on the stack.
    pub spills: Slot,
    pub spilled_registers: u32,
    /// Those that the function changes and must give back.
    pub saved: Registers,
}

impl Allocation {
    /// Where a copy or a part comes from and goes to.
    pub fn ends(&self, function: &Function, insn: rcc_rtl::Insn) -> Option<[u32; 2]> {
        let data = &function[insn];
        let index = match data.op {
            Op::Copy if function.mode(data.result()).is_scalable() => 0,
            Op::VectorPart(index) => u32::from(index),
            _ => return None,
        };
        let offset = index * function.mode(data.result()).vector_registers();
        Some([self.places[&data.argument(0)] + offset, self.places[&data.result()]])
    }
}

pub fn run(function: &mut Function, context: &Context) -> Result<Allocation, Diagnostic> {
    let mut notes = isolate::run(function, context);
    let mut spiller = Spiller::new(function);
    let kept = if context.module[function.symbol].attributes.keeps_vectors { preserved(context) } else { 0 };
    loop {
        let ranges = ranges::survey(function, context, &notes);
        let webs = Webs::new(&ranges);
        let placer = Placer::new(&ranges, &webs, &notes, (members(context.set_aside()), kept));
        let mut outcome = placer.place(|web| (web.occupancy.width(), 0));
        if outcome.iter().any(Option::is_none) {
            let other =
                placer.place(|web| if placer.is_brief(web) { (u32::MAX, web.occupancy.width()) } else { (0, 0) });
            if placer.loss(&other) <= placer.loss(&outcome) {
                outcome = other;
            }
        }
        let left: Vec<usize> = (0..outcome.len()).filter(|&web| outcome[web].is_none()).collect();
        if let Some(&stuck) = left.iter().find(|&&web| placer.is_brief(&webs.webs[web])) {
            let location = function.definition(webs.webs[stuck].values[0]).map_or(function.end, |data| data.location);
            return Err(Diagnostic::error(location, "too few vector registers are left for this operation"));
        } else if left.is_empty() {
            let place = |(&value, &(web, offset)): (&Value, &(usize, u32))| (value, outcome[web].unwrap_or(0) + offset);
            let places: FxHashMap<Value, u32> = webs.homes.iter().map(place).collect();
            let group =
                |(&value, &first): (&Value, &u32)| ((1 << function.mode(value).vector_registers()) - 1) << first;
            let changed = places.iter().map(group).chain(ranges.clobbers.iter().map(|clobber| clobber.1));
            let saved = changed.fold(0, |all, group| all | group) & kept;
            return Ok(Allocation { places, spills: spiller.area, spilled_registers: spiller.size, saved });
        }
        spiller.spill(function, &webs, &left, &mut notes);
    }
}

struct Placer<'a> {
    webs: &'a Webs,
    notes: &'a Notes,
    /// What calls and asms overwrite, and what the program has set aside.
    fixed: Occupancy,
    /// Using one of these costs a save and a restore.
    dear: Registers,
    /// For each web, the others that it copies to or from, and how far beyond each it would have to start.
    partners: Vec<Vec<(usize, i32)>>,
}

type Outcome = Vec<Option<u32>>;

impl<'a> Placer<'a> {
    fn new(ranges: &Ranges, webs: &'a Webs, notes: &'a Notes, (set_aside, dear): (Registers, Registers)) -> Placer<'a> {
        let mut fixed = Occupancy::default();
        let stretches = ranges.clobbers.iter().map(|&(position, registers)| ((position, position + 1), registers));
        for (stretch, registers) in stretches.chain([((0, u32::MAX), set_aside)]) {
            (0..32).filter(|register| registers >> register & 1 != 0).for_each(|it| fixed.occupy(it, stretch, None));
        }
        let mut partners = vec![Vec::new(); webs.webs.len()];
        let mut copies = ranges.copies.clone();
        copies.arrange_by(|first, second| second.weight.total_cmp(&first.weight));
        for copy in copies {
            let ((inner, inner_offset), (outer, outer_offset)) = (webs.homes[&copy.inner], webs.homes[&copy.outer]);
            let distance = (outer_offset + copy.offset) as i32 - inner_offset as i32;
            partners[inner].push((outer, distance));
            partners[outer].push((inner, -distance));
        }
        Placer { webs, notes, fixed, dear, partners }
    }

    fn is_brief(&self, web: &Web) -> bool {
        web.starts.count_ones() <= 1 && web.values.len() == 1
            || web.values.iter().all(|&value| self.notes.is_brief[value])
    }

    fn loss(&self, outcome: &Outcome) -> f32 {
        let left = self.webs.webs.iter().zip(outcome).filter(|(_, place)| place.is_none());
        left.map(|(web, _)| if self.is_brief(web) { f32::INFINITY } else { web.weight * web.occupancy.width() as f32 })
            .sum()
    }

    /// Places the webs that have no choice, and then the others by rank and by weight.
    fn place(&self, rank: impl Fn(&Web) -> (u32, u32)) -> Outcome {
        let webs = &self.webs.webs;
        let is_fixed = |web: usize| webs[web].starts.count_ones() == 1;
        let key = |web: usize| (is_fixed(web), rank(&webs[web]), self.partners[web].iter().any(|it| is_fixed(it.0)));
        let mut order: Vec<_> =
            (0..webs.len()).filter(|&web| !webs[web].values.is_empty()).map(|it| (key(it), it)).collect();
        order.arrange_by(|first, second| {
            second.0.cmp(&first.0).then(webs[second.1].weight.total_cmp(&webs[first.1].weight))
        });
        let mut outcome: Outcome = webs.iter().map(|web| web.values.is_empty().then_some(0)).collect();
        let mut file = self.fixed.clone();
        for (_, index) in order {
            let web = &webs[index];
            let group = |start: u32| ((1_u64 << web.occupancy.width()) - 1) << start;
            let fits =
                |&start: &u32| start < 32 && web.starts >> start & 1 != 0 && file.admits(&web.occupancy, start as i32);
            let hints = self.partners[index].iter().filter_map(|&(other, it)| outcome[other]?.checked_add_signed(it));
            // The mask's register is left for last.
            let mask = super::number(Register::vector(0));
            let starts = || (mask + 1..32).chain([mask]);
            let cheap = starts().filter(|&start| group(start) & u64::from(self.dear) == 0);
            let found = hints.chain(cheap).chain(starts()).find(fits);
            found.into_iter().for_each(|start| file.add(&web.occupancy, start));
            outcome[index] = found;
        }
        outcome
    }
}
