//! The state that the compiler's stream and parsed text share: the options in force, and the object being written.

use ::object::elf;
use rcc_base::{Diagnostics, Name};
use rcc_machine::{Abi, Flow, Isa, OpcodeId, RegisterSet, Role, Target, TargetMachine};

use crate::encoder::{Misfit, Reference};
use crate::object::{
    ARCH_TAG, AttributeValue, Branch, Definition, FixupKind, FragmentKind, Listing, Object, Place, Site, SymbolId,
    Value,
};
use crate::parse::Reader;
use crate::slips::Watch;
use crate::trace::Trace;
use crate::{Address, Assembled, Encoder, Operand, OptionChange, Options, Symbol};

/// What `.option push` saves.
#[derive(Clone)]
pub(crate) struct Settings<'m> {
    pub encoder: Encoder<'m>,
    pub relaxes: bool,
    pub has_short_instructions: bool,
    /// `.option exact`: no branch is made longer.
    pub is_exact: bool,
    /// The mapping symbol of code for this architecture.
    mapping: Name,
}

pub(crate) struct Assembler<'m> {
    pub diagnostics: &'m Diagnostics,
    pub options: Options,
    pub settings: Settings<'m>,
    saved_settings: Vec<Settings<'m>>,
    pub object: Object<'m>,
    /// The part that `.previous` returns to.
    pub previous_part: u32,
    /// Where the absolute section has got to, while that is the current one.
    pub absolute_offset: Option<i64>,
    pub listing: Option<Listing>,
    pub reader: Reader<'m>,
    pub watch: Watch,
    /// If there is one, instructions go here and errors are only counted.
    pub trace: Option<Trace>,
}

impl<'m> Assembler<'m> {
    /// `.option push` may nest this deeply.
    const PUSH_LIMIT: usize = 1000;

    pub fn new(machine: &TargetMachine<'m>, options: &Options, diagnostics: &'m Diagnostics) -> Assembler<'m> {
        let settings = Settings {
            encoder: Encoder::new(machine.clone()),
            relaxes: options.relax,
            has_short_instructions: false,
            is_exact: false,
            mapping: Name::EMPTY,
        };
        let mut assembler = Assembler {
            diagnostics,
            options: options.clone(),
            settings,
            saved_settings: Vec::new(),
            object: Object::new(machine.machine, machine.target.is_64_bit()),
            previous_part: 0,
            absolute_offset: None,
            listing: options.listing.map(Listing::new),
            reader: Reader::new(options),
            watch: Watch::default(),
            trace: None,
        };
        assembler.object.flags = abi_flags(machine.target.abi);
        assembler.adopt_architecture();
        assembler.record_architecture();
        assembler.object.raise_alignment(assembler.object.instruction_alignment());
        for (name, value) in &options.definitions {
            let id = assembler.object.symbols.named(Name::new(name));
            let _ = assembler.object.symbols.define(id, Definition::Equal(Value::constant(*value)), true);
        }
        assembler
    }

    pub fn machine(&self) -> &TargetMachine<'m> {
        &self.settings.encoder.machine
    }

    /// Makes the present architecture the one that the object claims.
    pub fn record_architecture(&mut self) {
        if self.options.attributes {
            let arch = self.machine().target.isa.arch_string();
            self.object.attributes.0.insert(ARCH_TAG, AttributeValue::String(arch.into_bytes()));
        }
    }

    pub fn set_architecture(&mut self, isa: Isa) -> Result<(), String> {
        let machine = self.machine();
        if isa.xlen != machine.target.isa.xlen {
            return Err(format!("this is for RV{}, and the object is for RV{}", isa.xlen, machine.target.isa.xlen));
        }
        self.settings.encoder.machine = TargetMachine::new(machine.machine, Target { isa, ..machine.target.clone() });
        self.adopt_architecture();
        Ok(())
    }

    fn adopt_architecture(&mut self) {
        let encoder = &mut self.settings.encoder;
        let fillers = &mut self.object.fillers;
        let (nop, jump) =
            (encoder.machine.opcode_with_role(Role::NoOperation), encoder.machine.opcode_with_role(Role::Jump));
        for compresses in [false, true] {
            encoder.compresses = compresses;
            let _ = nop.map(|nop| {
                encoder.lower(nop, &[], &mut |piece| match encoder.machine[piece.encoded.opcode].size {
                    2 => fillers.short_nop = piece.encoded.word as u16,
                    _ => fillers.nop = piece.encoded.word as u32,
                })
            });
        }
        let target = [Operand::Address(Address::new(Symbol::Here, 0))];
        let _ = jump.map(|jump| encoder.lower(jump, &target, &mut |piece| fillers.jump = Some(piece.encoded)));
        let isa = &encoder.machine.target.isa;
        self.settings.has_short_instructions = isa.has_compressed();
        self.object.has_short_instructions |= isa.has_compressed();
        // The flag lets the linker compress any code in the object, so what is pushed and popped must not set it.
        if isa.has_compressed() && self.saved_settings.is_empty() {
            self.object.flags |= elf::EF_RISCV_RVC;
        }
        self.object.flags |= if isa.has("ztso") { elf::EF_RISCV_TSO } else { 0 };
        self.settings.mapping = Name::new(&format!("$x{}", isa.arch_string()));
    }

    pub fn change_option(&mut self, change: OptionChange<'_>) -> Result<(), String> {
        match change {
            OptionChange::Push if self.saved_settings.len() == Self::PUSH_LIMIT => {
                return Err(format!(".option push nests more than {} deep", Self::PUSH_LIMIT));
            }
            OptionChange::Push => self.saved_settings.push(self.settings.clone()),
            OptionChange::Pop => self.settings = self.saved_settings.pop().ok_or(".option pop has no .option push")?,
            OptionChange::Compress(true) if !self.machine().target.isa.has_compressed() => {
                return self.change_option(OptionChange::Arch("+c"));
            }
            OptionChange::Compress(is_on) => self.settings.encoder.compresses = is_on,
            OptionChange::Relax(is_on) => self.settings.relaxes = is_on,
            OptionChange::Exact(is_on) => {
                let settings = &mut self.settings;
                (settings.is_exact, settings.relaxes, settings.encoder.compresses) = (is_on, !is_on, !is_on);
            }
            OptionChange::Pic(is_on) => self.settings.encoder.is_pic = is_on,
            OptionChange::Arch(changes) => {
                let compresses =
                    self.settings.encoder.compresses || changes.split(',').any(|change| change.trim() == "+c");
                self.set_architecture(self.machine().modify_arch(&self.machine().target.isa, changes)?)?;
                self.settings.encoder.compresses = compresses;
            }
        }
        Ok(())
    }

    /// The stand-ins belong to the template that is being traced, whichever options it pops.
    pub fn set_stand_ins(&mut self, stand_ins: &[RegisterSet]) {
        for settings in self.saved_settings.iter_mut().chain([&mut self.settings]) {
            stand_ins.clone_into(&mut settings.encoder.stand_ins);
        }
    }

    pub fn switch_to(&mut self, part: u32) {
        self.absolute_offset = None;
        self.previous_part = std::mem::replace(&mut self.object.current, part);
    }

    #[inline]
    pub fn define_label(&mut self, id: SymbolId) -> Result<(), String> {
        let here = self.object.here();
        let definition = match (self.absolute_offset, &self.object.symbols[id].definition) {
            (Some(offset), _) => Definition::Equal(Value::constant(offset)),
            // As in GNU as, saying the same again is no redefinition.
            (None, &Definition::Place(place)) if place == here => return Ok(()),
            (None, _) => Definition::Place(here),
        };
        // A template is traced once for each place where it is inlined, so its labels come round again.
        self.object.symbols.define(id, definition, self.trace.is_some())
    }

    #[inline]
    pub fn instruction(&mut self, opcode: OpcodeId, operands: &[Operand], site: Site) -> Result<(), Misfit> {
        let (settings, object) = (&self.settings, &mut self.object);
        object.begin_code(settings.mapping);
        let start = object.here();
        settings.encoder.lower(opcode, operands, &mut |piece| {
            let mut addresses = piece.operands.iter().enumerate().filter_map(|(index, operand)| match operand {
                Operand::Address(address) => Some((index, *address)),
                _ => None,
            });
            let reference = |index| Reference { encoded: piece.encoded, short: piece.short, index };
            if addresses.all(|(index, address)| settings.refer(object, reference(index), address, start, site)) {
                object.put(piece.encoded.word, settings.encoder.machine[piece.encoded.opcode].size);
            }
        })
    }

    pub fn referring_instruction(&mut self, reference: Reference, address: Address) {
        let (settings, object) = (&self.settings, &mut self.object);
        object.begin_code(settings.mapping);
        if settings.refer(object, reference, address, object.here(), Site::default()) {
            object.put(reference.encoded.word, settings.encoder.machine[reference.encoded.opcode].size);
        }
    }

    pub fn raw_instruction(&mut self, word: u64, size: u8) {
        self.object.begin_code(self.settings.mapping);
        self.object.put(word, size);
    }

    pub fn finish(mut self) -> Assembled {
        self.check_closed();
        if self.object.frames.is_open() {
            self.diagnostics.error(
                self.reader.procedure_site.location(self.diagnostics),
                "this .cfi_startproc has no .cfi_endproc",
            );
        }
        if let Some((name, strings)) = &self.options.carried {
            self.object.unloaded_strings(name, strings);
        }
        if let Some(is_executable) = self.options.executable_stack {
            let note = crate::Section::named(Name::new(".note.GNU-stack"));
            self.object.part_of(crate::Section { flags: if is_executable { elf::SHF_EXECINSTR } else { 0 }, ..note });
        }
        if self.diagnostics.has_errors() {
            return Assembled::default();
        }
        let object = self.object.finish(self.settings.relaxes, self.listing.as_mut(), self.diagnostics);
        Assembled {
            object,
            listing: self.listing.map(|listing| listing.text).unwrap_or_default(),
            files: self.reader.files,
        }
    }
}

impl Settings<'_> {
    /// Records an instruction's use of an address. Returns whether its size is fixed, so that it is still to be written.
    fn refer(
        &self,
        object: &mut Object<'_>,
        Reference { encoded, short, index }: Reference,
        address: Address,
        start: Place,
        site: Site,
    ) -> bool {
        let machine = &self.encoder.machine;
        let value = Value::symbol(object.symbol(address.symbol, start), address.addend);
        let opcode = &machine[encoded.opcode];
        let (operand, operator) = (&machine[opcode.operands][index], address.operator);
        if operator.is_none() && machine[operand.field].kind != rcc_machine::FieldKind::Integer {
            let is_fixed = short.is_none() && (self.is_exact || machine[opcode.effects].flow != Flow::Branch);
            if let (Some(short), true) = (short, self.is_exact) {
                object.fix(FixupKind::Target(short), value, site);
                object.put(short.word, machine[short.opcode].size);
                return false;
            }
            match is_fixed {
                true => object.fix(FixupKind::Target(encoded), value, site),
                false => object.fragment(FragmentKind::Branch(Branch::new(machine, encoded, short, value)), site),
            }
            return is_fixed;
        }
        let kind = object.relocation_type(operand, operator);
        let relaxes = self.relaxes && kind.is_some_and(|kind| kind.relaxes);
        object.fix(FixupKind::Operand { encoded, index: index as u8, operator, relaxes }, value, site);
        if relaxes {
            object.barrier();
        }
        true
    }
}

fn abi_flags(abi: Abi) -> u32 {
    match abi.flen() {
        64 => elf::EF_RISCV_FLOAT_ABI_DOUBLE,
        32 => elf::EF_RISCV_FLOAT_ABI_SINGLE,
        _ if abi.is_embedded() => elf::EF_RISCV_RVE,
        _ => elf::EF_RISCV_FLOAT_ABI_SOFT,
    }
}
