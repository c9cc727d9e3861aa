//! Writes the routines that the outliner has taken from a function.

use cranelift_entity::SecondaryMap;
use rcc_asm::{Cfi, Directive, Stream, SymbolType, dwarf_number};

use rcc_rtl::{Function, Op, Symbol, Value};

use super::instructions::Instructions;
use super::{least_alignment, sections};
use crate::Context;
use crate::emit::standard_insn;
use crate::notes::OUTLINE_LINK as LINK;

/// `link` is the value of [`LINK`].
pub fn write(
    function: &Function,
    link: Value,
    context: &Context,
    stream: &mut dyn Stream,
    is_referenced: &mut SecondaryMap<Symbol, bool>,
) {
    let mut out = Instructions::new(function, context, stream, is_referenced);
    for (routine, insns) in &context.unit.notes[function.symbol].routines {
        let routine = &context.module[*routine];
        let ends_in_call = insns.iter().any(|&insn| matches!(function[insn].op, Op::Call(_)));
        let describe = |stream: &mut dyn Stream, cfi| {
            if context.options.describes_frames() {
                stream.directive(Directive::Cfi(cfi));
            }
        };
        out.stream.directive(Directive::Section(sections::of_function(routine, context)));
        out.stream.directive(Directive::Align(least_alignment(context)));
        out.stream.directive(Directive::Type(routine.name, SymbolType::Function));
        out.stream.label(routine.name.into());
        describe(out.stream, Cfi::StartProcedure);
        if !ends_in_call {
            // The caller's own return address may still be in ra.
            describe(out.stream, Cfi::ReturnColumn(dwarf_number(LINK)));
        }
        for data in insns.iter().map(|&insn| &function[insn]) {
            match data.op {
                Op::Machine(code, _) => out.write(code, &data.operands, None),
                _ => out.write(standard_insn(context.machine, "sibcall"), &data.arguments()[..1], None),
            }
        }
        if !ends_in_call {
            out.write(standard_insn(context.machine, "indirect_jump"), &[link], None);
        }
        describe(out.stream, Cfi::EndProcedure);
        out.stream.directive(Directive::SizeToHere(routine.name));
    }
}
