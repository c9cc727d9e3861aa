//! The back end for the vector unit. It runs on selected code, ahead of the allocation of scalars.
//!
//! Vector values get their registers here, in [`allocate`], because they come in aligned groups that overlap, and their
//! spills have no fixed size. Then [`state`] finds where `vl`, `vtype` and the rounding mode must be set, and [`place`]
//! writes the instructions. What is left for the later passes is fixed instructions with some scalar operands.
//!
//! It assumes that every call and every asm changes `vl`, `vtype` and `vxrm`, and that nothing else does.

mod allocate;
mod isolate;
mod place;
mod ranges;
pub mod slots;
mod spill;
mod state;
mod webs;

use rcc_machine::Register;
use rcc_rtl::{Function, Op};

use crate::Context;

/// A set of vector registers.
type Registers = u32;

/// Those that a function of the vector calling convention gives back unchanged.
fn preserved(context: &Context) -> Registers {
    let class = context.machine.find::<rcc_machine::RegisterClass>("VECTOR_SAVED_REGS");
    class.map_or(0, |class| members(context.machine[class].registers))
}

fn members(set: rcc_machine::RegisterSet) -> Registers {
    set.iter().filter(|register| register.is_vector()).map(|register| 1 << number(register)).sum()
}

fn number(register: Register) -> u32 {
    u32::from(register.0 - Register::vector(0).0)
}

pub fn run(function: &mut Function, context: &mut Context) {
    let keeps_vectors = context.module[function.symbol].attributes.keeps_vectors;
    if !function.has_vectors() && !keeps_vectors {
        return;
    }
    note_conventions(function, context);
    if context.machine.vector_unit().is_none() {
        let insns = function.layout.iter().flat_map(|&block| &function[block].insns).map(|&insn| &function[insn]);
        let mut users = insns.filter(|data| data.operands.iter().any(|&it| function.mode(it).is_scalable()));
        let declared = function.signature.passes_vectors().then_some(context.module[function.symbol].location);
        if let Some(location) = users.next().map(|data| data.location).or(declared) {
            context.diagnostics.error(location, "a value of a vector type needs the 'v' extension, or a 'zve' one");
        }
        return;
    }
    if function.has_bindings() {
        let is_vector: Vec<bool> = function.modes().map(|mode| mode.is_scalable()).collect();
        function.unbind(|value, _| is_vector[cranelift_entity::EntityRef::index(value)]);
    }
    match allocate::run(function, context) {
        Ok(allocation) => {
            let settings = state::plan(function, context, &allocation);
            place::run(function, context, &allocation, &settings);
        }
        Err(diagnostic) => context.diagnostics.report(diagnostic),
    }
}

/// The dynamic linker must be told which functions follow the vector calling convention.
fn note_conventions(function: &Function, context: &mut Context) {
    context.module[function.symbol].attributes.keeps_vectors |= function.signature.passes_vectors();
    for data in function.layout.iter().flat_map(|&block| &function[block].insns).map(|&insn| &function[insn]) {
        if let Op::Call(call) | Op::TailCall(call) = data.op
            && let rcc_rtl::ValueKind::Symbol(callee, 0) = function.kind(data.argument(0))
            && !context.module[callee].is_defined
        {
            context.module[callee].attributes.keeps_vectors |= function[call].signature.passes_vectors();
        }
    }
}
