//! Register allocation: from selected SSA to hard registers.
//!
//! [`constraints`] says what each insn asks of its operands, and is all that the allocators know of instructions.
//! [`local`] makes one quick pass and [`greedy`] works for good code; [`checker`] proves the result of either.
//!
//! Afterwards every variable has become a hard register and blocks have no parameters. What the allocators add is a
//! `Copy` into a register, a `Load` or `Store` at a spill slot's frame address, or a repeat of an insn that makes a
//! constant. The access's mode gives the size moved. A `Copy` of a register to itself may remain.
//!
//! It depends on `rcc-rtl`, and on what that does.

mod checker;
mod constraints;
mod debug;
mod greedy;
mod groups;
mod local;
mod moves;
mod prepare;
mod registers;

use rcc_rtl::{Context, Function, Insn, Stage};

pub use registers::{FrameRegisters, call_clobbers, saves_vectors};

use crate::constraints::Rules;
use crate::registers::Registers;

/// What an insn needs of its registers in order to be compressed. Each set has a bit for each operand.
#[derive(Clone, Copy, Default)]
pub struct ShortForm {
    pub exists: bool,
    /// The result must share the register of one of these, unless there are none.
    pub ties: u8,
    /// These must be in compressible registers.
    pub narrow: u8,
}

pub type ShortForms<'a> = &'a dyn Fn(&Function, Insn) -> ShortForm;

pub fn allocate(function: &mut Function, context: &Context, short_form: ShortForms) {
    allocate_and_alter(function, context, short_form, |_| {});
}

/// As [`allocate`], but `alter` may change the result before the checker sees it. That is how the checker is tested.
pub fn allocate_and_alter(
    function: &mut Function,
    context: &Context,
    short_form: ShortForms,
    alter: impl FnOnce(&mut Function),
) {
    let registers = Registers::new(function, context);
    let mut rules = Rules::new(&registers, context);
    let is_plain = prepare::run(function, &mut rules);
    if context.machine.abilities().has_groups {
        match groups::plan(function, &rules) {
            Ok(places) => rules.groups = places,
            Err(diagnostic) => return context.diagnostics.report(diagnostic),
        }
    }
    if function.has_bindings() {
        debug::note_definitions(function);
    }
    let original = context.options.verify.then(|| function.clone());
    // The local allocator keeps values in the frame between blocks, and a naked function has none.
    let is_thorough = context.options.is_optimizing() || context.module[function.symbol].attributes.naked;
    let outcome = if is_thorough && greedy::allocate(function, &rules, short_form) {
        Ok(())
    } else {
        local::allocate(function, &rules, &is_plain)
    };
    for &block in &function.layout {
        let data = &mut function.blocks[block];
        data.parameters.clear();
        data.edges.iter_mut().for_each(|edge| edge.arguments.clear());
    }
    function.stage = Stage::Allocated;
    alter(function);
    match (outcome, original) {
        (Err(diagnostic), _) => context.diagnostics.report(diagnostic),
        (Ok(()), Some(original)) => {
            if let Err(fault) = checker::check(&original, function, &rules) {
                panic!("the allocation is wrong: {fault}");
            }
        }
        (Ok(()), None) => {}
    }
}
