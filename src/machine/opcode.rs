//! Machine instructions, and the aliases and macros that stand for them.
//!
//! All three are [`Opcode`]s, so that a template or a line of assembly may name any of them. An instruction has an
//! encoding and semantics. An alias or a macro has an expansion instead, and a compressed instruction has an encoding
//! and an expansion, from which its meaning comes.

use crate::table::plain;
use crate::{
    BitRun, Effects, Field, Guard, Id, Machine, Origin, Register, Relocation, RelocationType, Span, Term, Text,
};

/// The most operands that an opcode may have.
pub const OPERAND_LIMIT: usize = 8;

pub type OpcodeId = Id<Opcode>;

plain! {
    pub struct Opcode {
        pub mnemonic: Text,
        pub guard: Id<Guard>,
        pub kind: OpcodeKind,
        /// In the order of the syntax.
        pub operands: Span<OpcodeOperand>,
        /// The punctuation after the last operand.
        pub suffix: Text,
        /// In bytes, or 0 if there is no encoding.
        pub size: u8,
        /// The bits that no operand supplies, and their values.
        pub mask: u64,
        pub bits: u64,
        pub expansion: Span<ExpansionLine>,
        /// The first of the shorter instructions that may stand for this one.
        pub compression: Option<Id<Compression>>,
        /// The next opcode with this mnemonic and punctuation, to be tried if this one is off or its operands do not fit.
        pub variant: Option<Id<Opcode>>,
        /// Effects that happen together. Empty if there is an expansion, or if only `effects` were declared.
        pub semantics: Span<Term>,
        pub effects: Id<Effects>,
        pub notes: Id<OpcodeNotes>,
        pub origin: Origin,
    }

    pub enum OpcodeKind {
        Instruction,
        /// Another spelling of one instruction, which the disassembler prefers.
        Alias,
        /// Any number of instructions. The disassembler never shows one.
        Macro,
        /// A layout of bits that `.insn` fills in. Its mnemonic is `.insn` and its name, and nothing is known of its meaning.
        Format,
    }

    pub struct OpcodeOperand {
        /// The punctuation before it.
        pub prefix: Text,
        pub field: Id<Field>,
        pub runs: Span<BitRun>,
        /// Those that patch exactly these bits.
        pub relocations: Span<Id<RelocationType>>,
    }

    /// What is seldom stated or seldom wanted. A text is empty where its clause is absent.
    pub struct OpcodeNotes {
        /// A value of the attribute `type`.
        pub type_name: Text,
        pub latency: Option<u8>,
        pub select: bool,
        /// A C prototype.
        pub builtin: Text,
        pub deprecation: Text,
        /// The mnemonic of an instruction of whose encodings this one takes some, as a hint does.
        pub refines: Text,
        /// A macro's expansion under `.option pic`, where that differs.
        pub pic_expansion: Span<ExpansionLine>,
        /// How many consecutive register groups the data of a vector load or store takes.
        pub segments: u8,
    }

    pub struct ExpansionLine {
        pub opcode: Id<Opcode>,
        pub operands: Span<Supply>,
    }

    /// Where an operand of an [`ExpansionLine`] comes from.
    pub enum Supply {
        /// That operand of the opcode being expanded.
        Operand(u8),
        Register(Register),
        Integer(i64),
        Relocated { relocation: Id<Relocation>, operand: u8 },
        /// `%pcrel_lo(.)`: an operator applied to the address of the expansion's first line.
        RelocatedStart(Id<Relocation>),
    }

    /// A compressed instruction may stand for a longer one whose operands look like `pattern`.
    pub struct Compression {
        pub short: Id<Opcode>,
        pub pattern: Span<Supply>,
        pub next: Option<Id<Compression>>,
    }

    /// A part that an opcode plays in code that the assembler makes up itself.
    pub enum Role {
        /// The macro that loads any constant. It is built from the next four.
        LoadConstant,
        LoadUpper,
        AddImmediate,
        AddWordImmediate,
        ShiftLeft,
        /// Pads code.
        NoOperation,
        /// Goes where a branch cannot reach.
        Jump,
    }

    pub struct RoleHolder {
        pub role: Role,
        pub opcode: Id<Opcode>,
    }
}

impl Machine {
    /// Every opcode with this mnemonic, in the order in which they are tried. This is a scan.
    pub fn opcodes_named(&self, mnemonic: &str) -> impl Iterator<Item = OpcodeId> {
        self.rows::<Opcode>().filter(move |(_, opcode)| self.is_text(opcode.mnemonic, mnemonic)).map(|(id, _)| id)
    }

    /// The opcode and those after it that are written the same way.
    #[inline]
    pub fn variants(&self, opcode: OpcodeId) -> impl Iterator<Item = OpcodeId> {
        std::iter::successors(Some(opcode), |&id| self[id].variant)
    }

    #[inline]
    pub fn compressions(&self, opcode: &Opcode) -> impl Iterator<Item = &Compression> {
        std::iter::successors(opcode.compression.map(|id| &self[id]), |row| row.next.map(|id| &self[id]))
    }

    pub fn opcode_with_role(&self, role: Role) -> Option<OpcodeId> {
        self.role_holders.iter().find(|holder| holder.role == role).map(|holder| holder.opcode)
    }

    #[inline]
    pub fn opcode_fields(&self, opcode: OpcodeId) -> impl ExactSizeIterator<Item = &Field> + Clone {
        self[self[opcode].operands].iter().map(|operand| &self[operand.field])
    }

    /// An operand's prefix in two parts: what is always written, and the comma that goes if the operand is left out.
    #[inline]
    pub fn split_prefix(&self, operand: &OpcodeOperand) -> (&str, &str) {
        let prefix = &self[operand.prefix];
        match prefix.strip_suffix(',') {
            Some(before) if self[operand.field].default.is_some() => (before, ","),
            _ => (prefix, ""),
        }
    }

    /// How the opcode is written: `lw rd,imm(rs1)`.
    pub fn opcode_syntax(&self, opcode: OpcodeId) -> String {
        let opcode = &self[opcode];
        let mut text = format!("{} ", &self[opcode.mnemonic]);
        for operand in &self[opcode.operands] {
            text.extend([&self[operand.prefix], &self[self[operand.field].name]]);
        }
        text.trim_end().to_owned() + &self[opcode.suffix]
    }
}
