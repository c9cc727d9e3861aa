//! Judges the slips that the assembler suspects in a template, with what the C around it shows.

use rcc_asm::{Slip, TRAP_VECTOR_ALIGNMENT};
use rcc_base::Name;
use rcc_machine::Code;
use rcc_rtl::{Function, Op, SymbolData, SymbolKind, Value, ValueKind};

use super::super::Statement;
use super::interface::{Interface, Role};
use crate::Context;

/// `verdict` is the assembler's, which it lacks for a symbol of the C program.
pub fn is_real(
    slip: Slip,
    verdict: Option<bool>,
    statement: Option<(Statement, &Interface)>,
    context: &Context,
) -> bool {
    let named = |name: Name| context.module.symbols.values().find(|symbol| symbol.name == name);
    match slip {
        Slip::UnloadedCode(_) => true,
        Slip::RegisterAsTarget(name) => verdict.unwrap_or_else(|| named(name).is_none()),
        Slip::TrapVector(name) => {
            verdict.unwrap_or_else(|| named(name).is_some_and(|it| may_be_unaligned(it, context)))
        }
        Slip::TrapVectorFrom(register) => statement.is_some_and(|(statement, interface)| {
            let mut inputs = interface
                .in_register(register)
                .filter(|(_, operand)| matches!(operand.role, Role::Input | Role::Tied(_)));
            inputs.any(|(number, _)| is_unaligned_function(statement.function, statement.value(number), context))
        }),
    }
}

fn may_be_unaligned(symbol: &SymbolData, context: &Context) -> bool {
    symbol.kind == SymbolKind::Function
        && symbol.is_defined
        && context.target.isa.has_compressed()
        && symbol.alignment.max(context.options.function_alignment) < TRAP_VECTOR_ALIGNMENT
        // A linker script may align a section that has a name.
        && symbol.section.is_none()
}

/// Looks through conversions, and through the bits that choose the vector's mode.
fn is_unaligned_function(function: &Function, value: Value, context: &Context) -> bool {
    if let ValueKind::Symbol(symbol, _) = function.kind(value) {
        return may_be_unaligned(&context.module[symbol], context);
    }
    let is_mode = |value| function.integer(value).is_some_and(|bits| (0..TRAP_VECTOR_ALIGNMENT as i64).contains(&bits));
    match function.definition(value).map(|data| (data.op, data.arguments())) {
        Some((Op::Pure(Code::Ior | Code::Plus), &[address, mode])) if is_mode(mode) => {
            is_unaligned_function(function, address, context)
        }
        Some((Op::Pure(Code::SignExtend | Code::ZeroExtend | Code::Truncate), &[address])) => {
            is_unaligned_function(function, address, context)
        }
        _ => false,
    }
}
