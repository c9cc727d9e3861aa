//! The no-operations around a function's entry, which a tracer may later overwrite.

use rcc_asm::{Address, Contents, Directive, Section, Stream};
use rcc_base::Name;
use rcc_machine::Role;
use rcc_rtl::SymbolData;

use super::sections;
use crate::Context;

/// Lists the area's address, and writes the part that precedes the function's label.
pub fn before_entry(symbol: &SymbolData, context: &Context, stream: &mut dyn Stream) {
    let (count, before) = symbol.attributes.patchable_entry;
    if count == 0 {
        return;
    }
    let (start, size) = (stream.new_labels(1), context.target.word_bytes() as u8);
    stream.directive(Directive::Section(Section::new(Name::new("__patchable_function_entries"), Contents::Writable)));
    stream.directive(Directive::Align(size.into()));
    stream.directive(Directive::Address { size, address: Address::new(start, 0) });
    stream.directive(Directive::Section(sections::of_function(symbol, context)));
    stream.label(start.into());
    pad(before.min(count), context, stream);
}

pub fn after_entry(symbol: &SymbolData, context: &Context, stream: &mut dyn Stream) {
    let (count, before) = symbol.attributes.patchable_entry;
    pad(count.saturating_sub(before), context, stream);
}

fn pad(count: u16, context: &Context, stream: &mut dyn Stream) {
    for _ in 0..count {
        let opcode = context.machine.opcode_with_role(Role::NoOperation);
        stream.instruction(opcode.expect("every target has a no-operation"), &[]);
    }
}
