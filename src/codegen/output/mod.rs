//! The last passes, which hand functions and data to the assembler's stream as structured items.

mod body;
mod data;
mod instructions;
mod landings;
mod patch_area;
mod routines;

mod unwind;

use std::mem::take;

use rcc_asm::{Directive, InlineAsm, OptionChange, Stream, SymbolType};
use rcc_machine::{Mode, Register, RegisterSet};
use rcc_rtl::{Binding, Block, FileScopeAsm, Function, Op, SymbolData, Visibility};

pub(crate) use body::Controls;
pub use data::finish;

use crate::Context;
use crate::notes::OUTLINE_LINK;
use crate::{liveness, sections};

/// Starts the file. Unless the source's order is kept, the file-scope asms come first, so that every function sees their
/// macros.
pub fn start(context: &mut Context, stream: &mut dyn Stream) {
    let name = context.module.source_name.as_bytes();
    stream.directive(Directive::File(name.rsplit(|&byte| byte == b'/').next().unwrap_or(name)));
    if context.options.debug.level > 0 {
        crate::debug::start_file(context, stream);
    }
    if !context.keeps_order() {
        context.module.asms.iter().for_each(|asm| file_scope_asm(asm, stream));
    }
}

fn file_scope_asm(asm: &FileScopeAsm, stream: &mut dyn Stream) {
    stream.inline_asm(&InlineAsm { text: asm.text.as_bytes(), location: asm.location, substitutions: &[] });
}

pub fn function(function: &mut Function, context: &mut Context, stream: &mut dyn Stream) {
    data::catch_up(context.module[function.symbol].position, context, stream);
    let has_own_target = context.module[function.symbol].attributes.request.target.is_some();
    if has_own_target {
        enter_own_target(context, stream);
    }
    let symbol = &context.module[function.symbol];
    stream.locate(symbol.location);
    stream.directive(Directive::Section(sections::of_function(symbol, context)));
    let least = context.options.function_alignment.max(least_alignment(context));
    stream.directive(Directive::Align(symbol.alignment.max(least)));
    patch_area::before_entry(symbol, context, stream);
    declare(symbol, stream);
    stream.directive(Directive::Type(symbol.name, SymbolType::Function));
    stream.label(symbol.name.into());
    let name = symbol.name;
    let (mut is_referenced, mut debug) = (take(&mut context.unit.is_in_output), take(&mut context.unit.records));
    let landings = landings::Landings::of(function, stream);
    let first_label = body::write(function, landings, context, stream, &mut is_referenced, &mut debug);

    context.unit.written_functions.push(function.symbol);
    stream.directive(Directive::SizeToHere(name));
    body::write_tables(function, first_label, context, stream);
    if !context.unit.notes[function.symbol].routines.is_empty() {
        let link = function.register(OUTLINE_LINK);
        routines::write(function, link, context, stream, &mut is_referenced);
    }
    (context.unit.is_in_output, context.unit.records) = (is_referenced, debug);
    context.unit.notes[function.symbol] = Default::default();
    if has_own_target {
        stream.directive(Directive::Option(OptionChange::Pop));
    }
}

/// A function with the `target` attribute is assembled for an instruction set of its own.
fn enter_own_target(context: &mut Context, stream: &mut dyn Stream) {
    stream.directive(Directive::Option(OptionChange::Push));
    stream.directive(Directive::Option(OptionChange::Arch(&context.target.isa.arch_string())));
    // The linker compresses whatever it relaxes, if the object as a whole may have compressed instructions.
    if !context.target.isa.has_compressed() && context.focused_on(None).target.isa.has_compressed() {
        stream.directive(Directive::Option(OptionChange::Relax(false)));
    }
}

fn least_alignment(context: &Context) -> u64 {
    if context.target.isa.has_compressed() { 2 } else { 4 }
}

pub fn record_clobbers(function: &mut Function, context: &mut Context) {
    context.unit.clobbers[function.symbol] = known_clobbers(function, context);
}

/// States a symbol's binding and visibility.
fn declare(symbol: &SymbolData, stream: &mut dyn Stream) {
    if symbol.attributes.keeps_vectors {
        stream.directive(Directive::VariantConvention(symbol.name));
    }
    match symbol.binding {
        Binding::Local => return,
        Binding::Global if !symbol.is_defined || symbol.common => {}
        binding => stream.directive(Directive::Binding(symbol.name, binding)),
    }
    if symbol.visibility != Visibility::Default {
        stream.directive(Directive::Visibility(symbol.name, symbol.visibility));
    }
}

/// The registers that a call of the function changes, if callers may rely on this very code. An asm may be patched, or
/// may call something without saying so.
fn known_clobbers(function: &Function, context: &Context) -> Option<RegisterSet> {
    let (symbol, machine) = (&context.module[function.symbol], context.machine);
    let leaves_by_jump = |&block: &Block| {
        function[function.terminator(block)].op == Op::IndirectJump && function[block].edges.is_empty()
    };
    let is_reliable = context.options.knows_clobbers
        && !function.layout.iter().any(leaves_by_jump)
        && symbol.is_definitive(context.target)
        && !symbol.attributes.opaque
        && !symbol.attributes.naked
        && symbol.attributes.patchable_entry.0 == 0
        && function.asms.is_empty();
    is_reliable.then(|| {
        let insns = function.layout.iter().flat_map(|&block| &function[block].insns);
        let outlining = context.options.outlines.then_some(OUTLINE_LINK);
        let linkage = [Register::RETURN_ADDRESS, Register::CALL_TEMPORARY].into_iter().chain(outlining).collect();
        let changed =
            insns.fold(linkage, |changed: RegisterSet, &insn| changed | liveness::changes(function, insn, context));
        let widest_float = if context.target.isa.flen() == 64 { Mode::DF } else { Mode::SF };
        changed - machine.preserved_registers(widest_float) - machine.fixed_registers()
    })
}
