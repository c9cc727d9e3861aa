//! The stream as an ELF object, for `-c`.

use std::rc::Rc;

use rcc_base::{Diagnostics, Location, Name};
use rcc_machine::{OpcodeId, TargetMachine};

use crate::aliases::Aliases;
use crate::assembler::Assembler;
use crate::encodings::{Encodings, Key};
use crate::object::{AttributeValue, Attributes, Definition, Pattern, Site, Value};
use crate::{Address, Directive, InlineAsm, Label, Operand, Options, Stream, Symbol, instruction_text, text_writer};

/// Assembles a file of assembly. The result means nothing if an error has been reported.
pub fn assemble(
    machine: &TargetMachine<'_>,
    options: &Options,
    name: Name,
    text: Rc<[u8]>,
    diagnostics: &Diagnostics,
) -> Vec<u8> {
    assemble_with_reports(machine, options, name, text, diagnostics).object
}

#[derive(Default)]
pub struct Assembled {
    pub object: Vec<u8>,
    /// Empty unless the options ask for one.
    pub listing: Vec<u8>,
    /// Those that `.include` and `.incbin` read.
    pub files: Vec<std::path::PathBuf>,
}

/// Like [`assemble`], with what can be said about the source besides.
pub fn assemble_with_reports(
    machine: &TargetMachine<'_>,
    options: &Options,
    name: Name,
    text: Rc<[u8]>,
    diagnostics: &Diagnostics,
) -> Assembled {
    let mut assembler = Assembler::new(machine, options, diagnostics);
    assembler.read_file(name, text);
    assembler.report_slips();
    assembler.finish()
}

pub struct ObjectWriter<'m> {
    assembler: Assembler<'m>,
    aliases: Aliases,
    encodings: Encodings,
}

impl<'m> ObjectWriter<'m> {
    pub fn new(machine: &TargetMachine<'m>, options: &Options, diagnostics: &'m Diagnostics) -> ObjectWriter<'m> {
        let mut assembler = Assembler::new(machine, options, diagnostics);
        if options.attributes {
            assembler.object.attributes.0.extend([
                (Attributes::STACK_ALIGNMENT, AttributeValue::Number(machine.target.abi.stack_alignment())),
                (Attributes::UNALIGNED_ACCESS, AttributeValue::Number((!machine.target.strict_alignment).into())),
            ]);
        }
        ObjectWriter { assembler, aliases: Aliases::compressible(machine), encodings: Encodings::new() }
    }

    fn report(&self, outcome: Result<(), String>) {
        if let Err(message) = outcome {
            self.assembler.diagnostics.error(self.assembler.object.latest_definition.location, message);
        }
    }

    #[cold]
    fn report_misfit(&self, opcode: OpcodeId, operands: &[Operand]) {
        let line = instruction_text(self.assembler.machine(), opcode, operands);
        self.report(Err(format!("cannot assemble '{line}', which the compiler generated")));
    }

    fn apply(&mut self, directive: Directive<'_>) -> Result<(), String> {
        let site = self.assembler.object.latest_definition;
        let assembler = &mut self.assembler;
        let object = &mut assembler.object;
        match directive {
            Directive::File(name) => object.file_name = Some(Name::from_bytes(name)),
            Directive::Ident(ident) => object.comment(ident.as_bytes()),
            Directive::Comment(_) => {}
            Directive::Option(change) => assembler.change_option(change)?,
            // A `section` attribute may bring its own flags, and end in `#` to hide those that the compiler adds.
            Directive::Section(section) if section.name.as_bytes().iter().any(|byte| b",\"#\n".contains(byte)) => {
                let mut text = Vec::new();
                text_writer::section_directive(&mut text, section);
                assembler.read_inline(&InlineAsm { text: &text, location: Location::NONE, substitutions: &[] });
            }
            Directive::Section(section) => {
                let part = object.part_of(section);
                assembler.switch_to(part);
                // Constants and variables may be put in one section by name, and asm may have named it first.
                assembler.object.widen_permissions(section);
            }
            Directive::Align(bytes) => {
                object.align(bytes.next_power_of_two(), None, u64::MAX, assembler.settings.relaxes)
            }
            Directive::Bytes(bytes) => object.data(bytes),
            Directive::Zeros(count) => object.fill(Value::constant(count as i64), Pattern::ZERO, site),
            Directive::Integer { size, value } => object.datum(size, Value::constant(value), site),
            Directive::Cfi(cfi) => object.frames.apply(cfi, object.here())?,
            Directive::CfiSections { eh_frame, debug_frame } => {
                (object.frames.omits_eh_frame, object.frames.has_debug_frame) = (!eh_frame, debug_frame);
            }
            Directive::DebugFile { number, directory, name } => object.lines.add_file(number, directory, name)?,
            Directive::Line(line) => object.lines.add_row(object.here(), line)?,
            Directive::Address { size, address } => {
                let value = object.value(address);
                object.datum(size, value, site);
            }
            Directive::Difference { size, address, base } => {
                let value = Value { minus: Some(object.symbol(base, object.here())), ..object.value(address) };
                object.datum(size, value, site);
            }
            Directive::ThreadOffset { size, address } => {
                let value = object.value(address);
                object.thread_offset(size, value);
            }
            Directive::Binding(name, binding) => object.symbols.entry(name).set_binding(binding),
            Directive::VariantConvention(name) => {
                object.symbols.entry(name).other |= crate::directive::VARIANT_CALLING_CONVENTION
            }
            Directive::Visibility(name, visibility) => object.symbols.entry(name).set_visibility(visibility),
            Directive::Type(name, kind) => object.symbols.entry(name).kind = kind,
            Directive::Size(name, size) => object.symbols.set_size(name, Value::constant(size as i64), site),
            Directive::SizeToHere(name) => {
                let size =
                    Value { minus: Some(object.symbols.named(name)), ..object.value(Address::new(Symbol::Here, 0)) };
                object.symbols.set_size(name, size, site);
            }
            Directive::Common { name, size, alignment } => {
                object.symbols.common(name, size, alignment.next_power_of_two())?
            }
            Directive::Set(symbol, address) => {
                let (id, value) = (object.symbol(symbol, object.here()), object.value(address));
                object.symbols.define(id, Definition::Equal(value), true)?;
            }
            Directive::Weakref { alias, target } => object.symbols.weakref(alias, target)?,
        }
        Ok(())
    }
}

impl ObjectWriter<'_> {
    /// Its encoding is remembered under `key`, if it has one and comes to a single instruction.
    #[inline(never)]
    fn new_instruction(&mut self, opcode: OpcodeId, operands: &[Operand], key: Option<Key>) {
        let encoder = &self.assembler.settings.encoder;
        let alias = self.aliases.prefer(encoder, opcode, operands);
        let (opcode, operands) = alias.as_ref().map_or((opcode, operands), |(alias, operands)| (*alias, operands));
        if let Some(key) = key
            && let Some(only) = encoder.as_one_instruction(opcode, operands)
        {
            let size = encoder.machine[only.opcode].size;
            self.encodings.insert(key, only.word, size);
            self.assembler.raw_instruction(only.word, size);
        } else if self.assembler.instruction(opcode, operands, Site::default()).is_err() {
            self.report_misfit(opcode, operands);
        }
    }

    #[inline(never)]
    fn instruction_with_address(&mut self, opcode: OpcodeId, operands: &[Operand], key: Key, address: Address) {
        let encoder = &self.assembler.settings.encoder;
        let encode = || match self.aliases.prefer(encoder, opcode, operands) {
            Some((alias, operands)) => encoder.as_one_reference(alias, &operands, address),
            None => encoder.as_one_reference(opcode, operands, address),
        };
        match self.encodings.reference(key, encode) {
            Some(reference) => self.assembler.referring_instruction(reference, address),
            None => self.new_instruction(opcode, operands, None),
        }
    }
}

impl Stream for ObjectWriter<'_> {
    fn new_labels(&mut self, count: usize) -> Label {
        self.assembler.object.symbols.new_labels(count)
    }

    fn locate(&mut self, location: Location) {
        self.assembler.object.latest_definition = Site { location, string_offset: None };
    }

    fn label(&mut self, symbol: Symbol) {
        self.assembler.check_closed();
        let id = self.assembler.object.symbol(symbol, self.assembler.object.here());
        let outcome = self.assembler.define_label(id);
        self.report(outcome);
    }

    fn instruction(&mut self, opcode: OpcodeId, operands: &[Operand]) {
        self.assembler.check_closed();
        match Encodings::key(opcode, operands) {
            Some((key, None)) => match self.encodings.find(key) {
                Some((word, size)) => self.assembler.raw_instruction(word, size),
                None => self.new_instruction(opcode, operands, Some(key)),
            },
            Some((key, Some(&address))) => self.instruction_with_address(opcode, operands, key, address),
            None => self.new_instruction(opcode, operands, None),
        }
    }

    fn directive(&mut self, directive: Directive<'_>) {
        if matches!(directive, Directive::Option(_)) {
            self.encodings.forget();
        }
        let outcome = self.apply(directive);
        self.report(outcome);
    }

    fn inline_asm(&mut self, asm: &InlineAsm<'_>) {
        self.encodings.forget();
        self.assembler.read_inline(asm);
    }

    fn finish(self: Box<Self>) -> Vec<u8> {
        self.assembler.finish().object
    }
}
