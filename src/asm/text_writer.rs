//! The stream as text, for `-S`. It follows GCC's layout, and keeps to what GNU as 2.40 accepts.

use ::object::elf;
use rcc_machine::{ExtensionDefinition, OpcodeId, TargetMachine};

use rustc_hash::FxHashMap;

use crate::aliases::Aliases;
use crate::directive::{SECTION_FLAGS, SECTION_KINDS};
use crate::print::{self, Quoted, put};
use crate::spelling::Speller;
use crate::{
    Binding, Cfi, Directive, Encoder, InlineAsm, Label, Line, Operand, OptionChange, Options, Section, Stream, Symbol,
    SymbolType, Visibility,
};

pub struct TextWriter<'m> {
    text: Vec<u8>,
    encoder: Encoder<'m>,
    aliases: Aliases,
    speller: Option<Speller>,
    /// For each opcode that has been written, the first that is written in the same way.
    first_variants: FxHashMap<OpcodeId, OpcodeId>,
    label_count: u32,
    is_statement: bool,
}

impl<'m> TextWriter<'m> {
    pub fn new(machine: &TargetMachine<'m>, options: &Options) -> TextWriter<'m> {
        let (encoder, aliases) = (Encoder::new(machine.clone()), Aliases::all(machine));
        let speller = options.first_spelled_opcode.map(|first_added| Speller { first_added });
        let mut writer = TextWriter {
            text: Vec::new(),
            encoder,
            aliases,
            speller,
            first_variants: FxHashMap::default(),
            label_count: 1,
            is_statement: true,
        };
        writer.directive(Directive::Option(OptionChange::Pic(writer.encoder.is_pic)));
        if !options.relax {
            writer.directive(Directive::Option(OptionChange::Relax(false)));
        }
        let (text, target) = (&mut writer.text, &machine.target);
        if options.attributes {
            put!(
                text,
                "\t.attribute arch, ",
                Quoted(shortest_arch(machine, writer.speller.is_none()).as_bytes()),
                "\n"
            );
            put!(text, "\t.attribute unaligned_access, ", u32::from(!target.strict_alignment), "\n");
            put!(text, "\t.attribute stack_align, ", target.abi.stack_alignment(), "\n");
        }
        put!(text, "\t.text\n");
        writer
    }

    /// Whether an assembler would read the instruction's text as an earlier one of the same name.
    fn is_shadowed(&mut self, opcode: OpcodeId, operands: &[Operand]) -> bool {
        let (encoder, machine) = (&self.encoder, &self.encoder.machine);
        let first = *self.first_variants.entry(opcode).or_insert_with(|| {
            let mut namesakes = machine.opcodes_named(&machine[machine[opcode].mnemonic]);
            namesakes.find(|&other| machine.variants(other).any(|variant| variant == opcode)).unwrap_or(opcode)
        });
        let words = |opcode| {
            let mut words = Vec::new();
            _ = encoder.lower(opcode, operands, &mut |piece| words.push(piece.encoded.word));
            words
        };
        first != opcode
            && encoder.choose(first, operands).is_some_and(|read| read.opcode != opcode)
            && words(first) != words(opcode)
    }

    fn line(&mut self, line: Line) {
        let text = &mut self.text;
        put!(text, ".loc ", line.file, " ", line.line, " ", line.column);
        put!(text, if line.is_prologue_end { " prologue_end" } else { "" });
        put!(text, if line.is_epilogue_begin { " epilogue_begin" } else { "" });
        if std::mem::replace(&mut self.is_statement, line.is_statement) != line.is_statement {
            put!(text, " is_stmt ", u32::from(line.is_statement));
        }
        if line.discriminator != 0 {
            put!(text, " discriminator ", line.discriminator);
        }
    }
}

/// Leaves out the longer names that other extensions imply, which an older assembler may not know.
fn shortest_arch(machine: &TargetMachine<'_>, names_vendors: bool) -> String {
    let mut isa = machine.target.isa.clone();
    isa.extensions.retain(|extension| names_vendors || !extension.name.starts_with('x'));
    let is_implied = |name: &str| {
        let named = machine.target.isa.extensions.iter().filter(|extension| !extension.is_derived);
        let mut rows = named.filter_map(|extension| machine.find::<ExtensionDefinition>(&extension.name));
        rows.any(|id| machine[machine[id].implies].iter().any(|&implied| machine.is_text(implied, name)))
    };
    isa.extensions
        .retain(|extension| extension.name.len() == 1 || extension.name == "zicsr" || !is_implied(&extension.name));
    isa.arch_string()
}

impl Stream for TextWriter<'_> {
    fn new_labels(&mut self, count: usize) -> Label {
        self.label_count += count as u32;
        Label(self.label_count - count as u32)
    }

    fn label(&mut self, symbol: Symbol) {
        put!(&mut self.text, symbol, ":\n");
    }

    fn instruction(&mut self, opcode: OpcodeId, operands: &[Operand]) {
        if self
            .speller
            .as_ref()
            .is_some_and(|speller| speller.instruction(&mut self.text, &self.encoder, opcode, operands))
        {
            return;
        }
        let opcode = self.encoder.choose(opcode, operands).map_or(opcode, |encoded| encoded.opcode);
        if self.is_shadowed(opcode, operands) {
            if !(Speller { first_added: 0 }).instruction(&mut self.text, &self.encoder, opcode, operands) {
                put!(
                    &mut self.text,
                    "\t.error \"two instructions have this name, and .insn cannot spell the second\"\n"
                );
            }
            return;
        }
        let alias = self.aliases.prefer(&self.encoder, opcode, operands);
        let (opcode, operands) = alias.as_ref().map_or((opcode, operands), |(alias, operands)| (*alias, operands));
        self.text.push(b'\t');
        print::instruction(&mut self.text, &self.encoder.machine, opcode, operands, print::plain_number);
        self.text.push(b'\n');
    }

    fn directive(&mut self, directive: Directive<'_>) {
        let text = &mut self.text;
        if matches!(
            directive,
            Directive::Visibility(_, Visibility::Default) | Directive::Bytes([]) | Directive::Zeros(0)
        ) {
            return;
        }
        text.push(b'\t');
        match directive {
            Directive::File(name) => put!(text, ".file\t", Quoted(name)),
            Directive::Ident(ident) => put!(text, ".ident\t", Quoted(ident.as_bytes())),
            Directive::Comment(comment) => put!(text, "# ", comment.replace('\n', "\n\t# ").as_str()),
            Directive::Option(change) => option(text, change),
            Directive::Section(section) => section_directive(text, section),
            Directive::Align(bytes) => put!(text, ".align\t", bytes.max(1).trailing_zeros()),
            Directive::Binding(name, Binding::Local) => put!(text, ".local\t", name),
            Directive::Binding(name, Binding::Global) => put!(text, ".globl\t", name),
            Directive::Binding(name, Binding::Weak) => put!(text, ".weak\t", name),
            Directive::VariantConvention(name) => put!(text, ".variant_cc\t", name),
            Directive::Visibility(name, Visibility::Internal) => put!(text, ".internal\t", name),
            Directive::Visibility(name, Visibility::Protected) => put!(text, ".protected\t", name),
            Directive::Visibility(name, _) => put!(text, ".hidden\t", name),
            Directive::Type(name, kind) => put!(text, ".type\t", name, ", @", type_name(kind)),
            Directive::Size(name, size) => put!(text, ".size\t", name, ", ", size),
            Directive::SizeToHere(name) => put!(text, ".size\t", name, ", .-", name),
            Directive::Common { name, size, alignment } => put!(text, ".comm\t", name, ",", size, ",", alignment),
            Directive::Set(symbol, address) => put!(text, ".set\t", symbol, ",", address),
            Directive::Weakref { alias, target } => put!(text, ".weakref\t", alias, ",", target),
            Directive::Bytes(bytes) => string(text, bytes),
            Directive::Zeros(count) => put!(text, ".zero\t", count),
            Directive::Integer { size, value } => put!(text, data_name(size), value),
            Directive::Address { size, address } => put!(text, data_name(size), address),
            Directive::Difference { size, address, base } => put!(text, data_name(size), address, "-", base),
            Directive::ThreadOffset { size: 8, address } => put!(text, ".dtpreldword\t", address),
            Directive::ThreadOffset { address, .. } => put!(text, ".dtprelword\t", address),
            Directive::Cfi(cfi) => cfi_directive(text, cfi),
            Directive::CfiSections { eh_frame, debug_frame } => {
                let names = [(eh_frame, ".eh_frame"), (debug_frame, ".debug_frame")];
                let names: Vec<&str> = names.iter().filter(|row| row.0).map(|row| row.1).collect();
                put!(text, ".cfi_sections\t", names.join(", ").as_str());
            }
            Directive::DebugFile { number, directory: [], name } => put!(text, ".file ", number, " ", Quoted(name)),
            Directive::DebugFile { number, directory, name } => {
                put!(text, ".file ", number, " ", Quoted(directory), " ", Quoted(name))
            }
            Directive::Line(line) => self.line(line),
        }
        self.text.push(b'\n');
    }

    fn inline_asm(&mut self, asm: &InlineAsm<'_>) {
        let spelled = self.speller.as_ref().map(|speller| speller.template(&self.encoder, asm.text));
        put!(&mut self.text, "#APP\n\t", spelled.as_deref().unwrap_or(asm.text), "\n#NO_APP\n");
    }

    fn finish(self: Box<Self>) -> Vec<u8> {
        self.text
    }
}

fn option(text: &mut Vec<u8>, change: OptionChange<'_>) {
    let negation = |is_on| if is_on { "" } else { "no" };
    put!(text, ".option ");
    match change {
        OptionChange::Push => put!(text, "push"),
        OptionChange::Pop => put!(text, "pop"),
        OptionChange::Compress(is_on) => put!(text, negation(is_on), "rvc"),
        OptionChange::Relax(is_on) => put!(text, negation(is_on), "relax"),
        OptionChange::Pic(is_on) => put!(text, negation(is_on), "pic"),
        OptionChange::Exact(is_on) => put!(text, negation(is_on), "exact"),
        OptionChange::Arch(changes) => put!(text, "arch, ", changes),
    }
}

pub(crate) fn section_directive(text: &mut Vec<u8>, section: Section) {
    if section == Section::named(section.name) && matches!(section.name.as_bytes(), b".text" | b".data" | b".bss") {
        return put!(text, section.name);
    }
    put!(text, ".section\t", section.name, ",\"");
    text.extend(SECTION_FLAGS.iter().filter(|row| section.flags & row.1 != 0).map(|row| row.0));
    put!(text, "\",@", SECTION_KINDS.iter().find(|row| row.1 == section.kind).map_or("progbits", |row| row.0));
    if section.flags & elf::SHF_MERGE != 0 {
        put!(text, ",", section.entry_size);
    }
    if !section.group.is_empty() {
        put!(text, ",", section.group, if section.is_comdat { ",comdat" } else { "" });
    }
}

fn type_name(kind: SymbolType) -> &'static str {
    match kind {
        SymbolType::None => "notype",
        SymbolType::Object => "object",
        SymbolType::Function => "function",
        SymbolType::ThreadLocal => "tls_object",
        SymbolType::IndirectFunction => "gnu_indirect_function",
    }
}

fn data_name(size: u8) -> &'static str {
    match size {
        1 => ".byte\t",
        2 => ".half\t",
        4 => ".word\t",
        _ => ".dword\t",
    }
}

fn string(text: &mut Vec<u8>, mut bytes: &[u8]) {
    const LINE_LENGTH: usize = 128;
    while bytes.len() > LINE_LENGTH {
        put!(text, ".ascii\t", Quoted(&bytes[..LINE_LENGTH]), "\n\t");
        bytes = &bytes[LINE_LENGTH..];
    }
    match bytes.strip_suffix(b"\0") {
        Some(characters) => put!(text, ".string\t", Quoted(characters)),
        None => put!(text, ".ascii\t", Quoted(bytes)),
    }
}

fn cfi_directive(text: &mut Vec<u8>, cfi: Cfi) {
    put!(text, ".cfi_");
    match cfi {
        Cfi::StartProcedure => put!(text, "startproc"),
        Cfi::EndProcedure => put!(text, "endproc"),
        Cfi::DefineCfa { register, offset } => put!(text, "def_cfa ", register, ", ", offset),
        Cfi::DefineCfaRegister(register) => put!(text, "def_cfa_register ", register),
        Cfi::DefineCfaOffset(offset) => put!(text, "def_cfa_offset ", offset),
        Cfi::Offset { register, offset } => put!(text, "offset ", register, ", ", offset),
        Cfi::ValueOffset { register, offset } => put!(text, "val_offset ", register, ", ", offset),
        Cfi::HeldIn { register, holder } => put!(text, "register ", register, ", ", holder),
        Cfi::ReturnColumn(register) => put!(text, "return_column ", register),
        Cfi::SameValue(register) => put!(text, "same_value ", register),
        Cfi::Restore(register) => put!(text, "restore ", register),
        Cfi::Undefined(register) => put!(text, "undefined ", register),
        Cfi::RememberState => put!(text, "remember_state"),
        Cfi::RestoreState => put!(text, "restore_state"),
    }
}
