//! Moves webs to memory. The values of a web never get in each other's way, so they share one place there, and the copies
//! among them go.

use rcc_rtl::{Access, Builder, Function, Insn, Op, Slot, SlotData, SlotKind, Value, ValueKind};
use rustc_hash::FxHashMap;

use super::isolate::Notes;
use super::webs::Webs;

pub struct Spiller {
    pub area: Slot,
    /// In registers.
    pub size: u32,
}

impl Spiller {
    pub fn new(function: &mut Function) -> Spiller {
        Spiller { area: function.slots.push(SlotData::new(SlotKind::Spill, 0, 1)), size: 0 }
    }

    pub fn spill(&mut self, function: &mut Function, webs: &Webs, spilled: &[usize], notes: &mut Notes) {
        let mut homes = FxHashMap::default();
        for web in spilled.iter().map(|&web| &webs.webs[web]) {
            homes.extend(web.values.iter().map(|value| (*value, self.size + webs.homes[value].1)));
            self.size += web.occupancy.width();
        }
        let entry = function.entry();
        let mut rewriter = Rewriter { builder: Builder::new(function, entry), area: self.area, homes, notes };
        for block in rewriter.builder.layout.clone() {
            let Rewriter { builder, homes, .. } = &mut rewriter;
            builder[block].parameters.retain(|parameter| !homes.contains_key(parameter));
            builder[block].edges.iter_mut().for_each(|edge| edge.arguments.retain(|it| !homes.contains_key(it)));
            for insn in builder.rebuild(block) {
                rewriter.builder.locate_at(insn);
                rewriter.insn(insn);
            }
        }
    }
}

struct Rewriter<'f> {
    builder: Builder<'f>,
    area: Slot,
    homes: FxHashMap<Value, u32>,
    notes: &'f mut Notes,
}

impl Rewriter<'_> {
    fn load(&mut self, value: Value, home: u32) {
        let address = self.builder.frame_address(self.area, home.into());
        let load = self.builder.insn_defining(Op::Load, &[value], &[address]);
        self.builder[load].access = Access::new(self.builder.mode(value));
    }

    fn store(&mut self, value: Value, home: u32) {
        let (address, mode) = (self.builder.frame_address(self.area, home.into()), self.builder.mode(value));
        self.builder.store(address, value, Access::new(mode));
    }

    fn stand_in(&mut self, value: Value) -> Value {
        let mode = self.builder.mode(value);
        let brief = self.builder.new_variable(mode);
        self.notes.is_brief[brief] = true;
        brief
    }

    fn insn(&mut self, insn: Insn) {
        let data = self.builder[insn].clone();
        if !data.operands.iter().any(|operand| self.homes.contains_key(operand)) {
            return self.builder.keep(insn);
        }
        let index = match data.op {
            Op::VectorJoin => return,
            Op::Copy => 0,
            Op::VectorPart(index) => u32::from(index),
            _ => return self.other(insn),
        };
        let (result, source) = (data.result(), data.argument(0));
        let offset = index * self.builder.mode(result).vector_registers();
        match (self.homes.get(&result).copied(), self.homes.get(&source).map(|home| home + offset)) {
            (None, Some(from)) => self.load(result, from),
            (Some(to), None) if data.op == Op::Copy => self.store(source, to),
            (Some(to), Some(from)) if to != from => {
                let brief = self.stand_in(result);
                self.load(brief, from);
                self.store(brief, to);
            }
            (Some(_), None) => self.other(insn),
            _ => {}
        }
    }

    fn other(&mut self, insn: Insn) {
        let (operands, results) = (self.builder[insn].operands.clone(), self.builder[insn].results().len());
        let mut stores = Vec::new();
        for (index, &operand) in operands.iter().enumerate() {
            let Some(&home) = self.homes.get(&operand) else { continue };
            let earlier = operands[..index].iter().position(|&other| other == operand);
            let brief = match earlier {
                Some(earlier) => self.builder[insn].operands[earlier],
                None => self.stand_in(operand),
            };
            if index < results {
                self.builder.redefine(brief, ValueKind::Result(insn));
                stores.push((brief, home));
            } else if earlier.is_none() {
                self.load(brief, home);
            }
            self.builder[insn].operands[index] = brief;
        }
        self.builder.keep(insn);
        stores.into_iter().for_each(|(brief, home)| self.store(brief, home));
    }
}
