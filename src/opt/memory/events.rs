//! What each block does to memory, in order, for the passes that search along paths.

use std::ops::Range;

use cranelift_entity::SecondaryMap;
use rcc_rtl::analysis::ControlFlow;
use rcc_rtl::{Block, Effects, Function, Insn};

use crate::analysis::{Aliases, Base, Reference, is_barrier};

#[derive(Clone, Copy)]
pub enum Action {
    Read(Reference),
    Write(Reference),
    /// It may have these effects on anything that calls can reach.
    Barrier(Effects),
}

#[derive(Clone, Copy)]
pub struct Event {
    pub insn: Insn,
    pub action: Action,
}

pub struct Events {
    pub list: Vec<Event>,
    blocks: SecondaryMap<Block, (u32, u32)>,
}

impl Events {
    pub fn new(function: &Function, flow: &ControlFlow, aliases: &Aliases) -> Events {
        let mut events = Events { list: Vec::new(), blocks: rcc_rtl::side_table(function.blocks.len()) };
        for &block in &flow.order {
            let start = events.list.len() as u32;
            for &insn in &function[block].insns {
                let effects = function.effects(insn);
                if effects.intersects(Effects::READS | Effects::WRITES) {
                    let event = |action| Event { insn, action };
                    events.list.extend(aliases.read(function, insn).map(Action::Read).map(event));
                    events.list.extend(is_barrier(function, insn).then_some(Action::Barrier(effects)).map(event));
                    events.list.extend(aliases.written(function, insn).map(Action::Write).map(event));
                }
            }
            events.blocks[block] = (start, events.list.len() as u32);
        }
        events
    }

    pub fn of(&self, block: Block) -> Range<usize> {
        let (start, end) = self.blocks[block];
        start as usize..end as usize
    }
}

/// Whether `block` gives the base a new value, so that a search must not cross its start.
pub fn redefines(function: &Function, block: Block, base: Base) -> bool {
    matches!(base, Base::Value(value) if function.defining_block(function.resolve(value)) == Some(block))
}
