//! The expressions that say where a variable is.

use gimli::constants::*;
use rcc_asm::{Address, Directive, dwarf_number};
use rcc_base::Name;
use rcc_codegen::debug::records::{Fragment, Residence, Whereabouts};
use rcc_machine::Register;
use rcc_rtl::debug::FrameAddress;

use crate::Describer;
use crate::buffer::Buffer;
use crate::entries::{Attribute, Entry};

impl Describer<'_> {
    /// An object that the output lacks gets no location, and so is said to be optimized out.
    pub fn with_static_location(&self, entry: Entry, name: Name) -> Entry {
        let is_written = |&symbol: &_| self.module[symbol].is_defined && self.unit.is_in_output[symbol];
        let Some(symbol) = self.module.lookup(name).filter(is_written) else { return entry };
        let (mut expression, size, address) = (Buffer::default(), self.word, Address::new(name, 0));
        if self.module[symbol].tls.is_some() {
            // The relocation counts from this far into the thread's block.
            const BIAS: i64 = 0x800;
            expression.byte(if size == 8 { DW_OP_const8u.0 } else { DW_OP_const4u.0 });
            expression.relocated(size, Directive::ThreadOffset { size, address: Address { addend: BIAS, ..address } });
            expression.byte(DW_OP_form_tls_address.0);
        } else {
            expression.byte(DW_OP_addr.0);
            expression.address(size, address);
        }
        entry.with(DW_AT_location, Attribute::Expression(expression))
    }

    pub fn with_residences(&mut self, entry: Entry, size: u64, residences: &[Residence]) -> Entry {
        let mut locations = Vec::new();
        for residence in residences {
            let expression = self.expression(&residence.fragments, size);
            match residence.range {
                _ if expression.bytes.is_empty() => {}
                Some(range) => locations.push((range, expression)),
                None => return entry.with(DW_AT_location, Attribute::Expression(expression)),
            }
        }
        if locations.is_empty() { entry } else { entry.with(DW_AT_location, self.lists.locations(&locations)) }
    }

    fn expression(&self, fragments: &[Fragment], size: u64) -> Buffer {
        let (mut expression, mut covered) = (Buffer::default(), 0);
        let mut end_piece = |expression: &mut Buffer, end: u64| {
            if end > covered {
                expression.byte(DW_OP_piece.0);
                expression.unsigned(end - std::mem::replace(&mut covered, end));
            }
        };
        for fragment in fragments.iter().filter(|fragment| self.can_express(fragment)) {
            if fragment.size == 0 || u64::from(fragment.size) == size {
                self.fragment(&mut expression, fragment);
                return expression;
            }
            end_piece(&mut expression, fragment.offset.into());
            self.fragment(&mut expression, fragment);
            end_piece(&mut expression, u64::from(fragment.offset) + u64::from(fragment.size));
        }
        if !expression.bytes.is_empty() {
            end_piece(&mut expression, size);
        }
        expression
    }

    /// An expression that yields a fragment's value, and not its place. That is how the address of something is given.
    pub fn value_of(&self, fragment: &Fragment) -> Option<Attribute> {
        let mut expression = Buffer::default();
        self.can_express(fragment).then(|| {
            self.fragment(&mut expression, &Fragment { is_address: true, ..*fragment });
            Attribute::Expression(expression)
        })
    }

    /// The debugging sections must not be the only ones to refer to a symbol.
    fn can_express(&self, fragment: &Fragment) -> bool {
        let Whereabouts::SymbolAddress(symbol, _) = fragment.place else { return true };
        let data = &self.module[symbol];
        self.unit.is_in_output[symbol]
            && data.tls.is_none()
            && !data.is_indirect
            && data.kind != rcc_rtl::SymbolKind::Label
    }

    fn fragment(&self, expression: &mut Buffer, &Fragment { place, is_address, size, .. }: &Fragment) {
        match place {
            Whereabouts::Register(register) if is_address => return frame_address(expression, (Some(register), 0)),
            Whereabouts::Register(register) => return in_register(expression, register),
            Whereabouts::Memory(address) => {
                frame_address(expression, address);
                return expression.bytes.extend(is_address.then_some(DW_OP_deref.0));
            }
            // The stack of an expression holds only a word.
            Whereabouts::Number(number) if size > self.word => {
                expression.bytes.extend([DW_OP_implicit_value.0, size]);
                return expression.integer(size, number);
            }
            Whereabouts::Number(number) => {
                expression.byte(DW_OP_constu.0);
                expression.unsigned(number);
            }
            Whereabouts::SymbolAddress(symbol, offset) => {
                expression.byte(DW_OP_addr.0);
                expression.address(self.word, Address::new(self.module[symbol].name, offset));
            }
            Whereabouts::FrameAddress(address) => frame_address(expression, address),
            Whereabouts::AtEntry(register) => {
                let mut place = Buffer::default();
                in_register(&mut place, register);
                expression.byte(self.by_version(DW_OP_entry_value, DW_OP_GNU_entry_value).0);
                expression.unsigned(place.bytes.len() as u64);
                expression.append(&place);
            }
        }
        expression.bytes.extend((!is_address).then_some(DW_OP_stack_value.0));
    }
}

pub fn in_register(expression: &mut Buffer, register: Register) {
    match dwarf_number(register) {
        number @ 0..32 => expression.byte(DW_OP_reg0.0 + number as u8),
        number => {
            expression.byte(DW_OP_regx.0);
            expression.unsigned(number.into());
        }
    }
}

fn frame_address(expression: &mut Buffer, (base, offset): FrameAddress) {
    match base {
        Some(register) => {
            expression.byte(DW_OP_bregx.0);
            expression.unsigned(dwarf_number(register).into());
        }
        None => expression.byte(DW_OP_fbreg.0),
    }
    expression.signed(offset);
}
