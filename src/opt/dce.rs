//! Removes insns and block parameters that nothing with an effect depends on, so dead cycles go too.
//! It works in every stage before allocation, and leaves the function tidy and without unreachable blocks.
//!
//! It assumes that an insn's effects say all that it does. A floating-point flag is no effect, unless the operation is
//! strict.

use cranelift_entity::EntityRef;
use rcc_rtl::{Context, Function, Insn, Op, SlotKind, Stage, Value, ValueKind};

use crate::cfg;

pub fn run(function: &mut Function, _context: &mut Context) {
    sweep(function);
}

struct Marks {
    values: Vec<bool>,
    insns: Vec<bool>,
    slots: Vec<bool>,
    pending: Vec<Value>,
    /// Something that is kept is a removed insn, or reads an alias.
    is_untidy: bool,
}

impl Marks {
    #[inline]
    fn value(&mut self, function: &Function, value: Value) {
        let (written, value) = (value, function.resolve(value));
        self.is_untidy |= written != value;
        if !std::mem::replace(&mut self.values[value.index()], true) {
            self.pending.push(value);
        }
    }

    #[inline]
    fn insn(&mut self, function: &Function, insn: Insn) {
        if !std::mem::replace(&mut self.insns[insn.index()], true) {
            self.is_untidy |= matches!(function[insn].op, Op::Nop);
            function[insn].arguments().iter().for_each(|&argument| self.value(function, argument));
        }
    }
}

pub fn sweep(function: &mut Function) {
    let flow = cfg::remove_unreachable(function);
    let mut marks = Marks {
        values: vec![false; function.value_count()],
        insns: vec![false; function.insns.len()],
        slots: vec![false; function.slots.len()],
        pending: Vec::with_capacity(function.layout.len()),
        is_untidy: false,
    };
    let mut columns = vec![0u32; function.value_count()];
    for &block in &flow.order {
        for (column, parameter) in function[block].parameters.iter().enumerate() {
            columns[parameter.index()] = column as u32;
        }
        marks.insn(function, function.terminator(block));
        for &insn in &function[block].insns {
            let sets_register = |&result: &Value| matches!(function.kind(result), ValueKind::Register(_));
            if !function.effects(insn).is_removable() || function[insn].results().iter().any(sets_register) {
                marks.insn(function, insn);
            }
        }
    }
    while let Some(value) = marks.pending.pop() {
        match function.kind(value) {
            ValueKind::Result(insn) => marks.insn(function, insn),
            ValueKind::Parameter(block) => {
                for from in flow.predecessors(block) {
                    let arguments = &function[from.block].edges[from.edge as usize].arguments;
                    marks.value(function, arguments[columns[value.index()] as usize]);
                }
            }
            ValueKind::Frame(slot, _) => marks.slots[slot.index()] = true,
            _ => {}
        }
    }

    let is_generic = function.stage == Stage::Generic;
    for &block in &flow.order {
        let Function { blocks, insns, .. } = function;
        blocks[block].insns.retain(|&insn| match insns[insn].op {
            Op::LifetimeStart(slot) | Op::LifetimeEnd(slot) if is_generic => marks.slots[slot.index()],
            _ => marks.insns[insn.index()],
        });
        let is_live = |parameter: &Value| marks.values[parameter.index()];
        if block != function.entry() && !function[block].parameters.iter().all(is_live) {
            let parameters = function[block].parameters.clone();
            cfg::retain_parameters(function, &flow, block, |index| is_live(&parameters[index]));
        }
    }
    for (slot, data) in function.slots.iter_mut() {
        if is_generic && data.kind == SlotKind::Local && !marks.slots[slot.index()] {
            (data.size, data.alignment) = (0, 1);
        }
    }
    if marks.is_untidy {
        function.tidy();
    }
}
