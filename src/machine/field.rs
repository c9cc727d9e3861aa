//! The operands of opcodes: what values each takes, and how those become bits.

use crate::table::plain;
use crate::{Guard, Id, Machine, Origin, Register, RegisterClass, RegisterSet, Span, TargetMachine, Text, immediate};

plain! {
    pub struct Field {
        pub name: Text,
        pub kind: FieldKind,
        /// The width of the stored value, counting low bits that its alignment makes zero.
        pub bits: u8,

        pub class: Id<RegisterClass>,
        /// The class, less any exceptions.
        pub registers: RegisterSet,
        /// The registers to use instead when the guard holds, as under Zfinx.
        pub substitute: Option<(Id<Guard>, RegisterSet)>,
        /// A register is stored as its index within the class, and not as its number.
        pub is_indexed: bool,
        pub group: VectorGroup,

        /// The bounds of the stored value, which is signed if the first is negative.
        pub minimum: i64,
        pub maximum: i64,
        /// The stored value is a multiple of this power of two.
        pub alignment: u32,
        pub is_nonzero: bool,
        pub is_below_xlen: bool,
        pub notation: Notation,
        pub is_hexadecimal: bool,

        pub keywords: Span<Keyword>,
        /// The value if the operand is left out.
        pub default: Option<i64>,
        pub purpose: FieldPurpose,
        pub origin: Origin,
    }

    pub enum FieldKind {
        Register,
        /// A number, which may also have keywords.
        Integer,
        /// One of the keywords.
        Keyword,
        /// Written as an address, and stored as the distance to it.
        PcRelative,
        /// An address, which only a macro or a relocation can use.
        Symbol,
    }

    /// How the number that is written relates to the one that is stored.
    pub enum Notation {
        Plain,
        /// It is greater by this much.
        Biased(i64),
        /// It is the negative of the biased number.
        Negated(i64),
        /// It is the stored number's two's complement in this many bits.
        Wrapped(u8),
    }

    /// What an operand means to an instruction whose semantics do not mention it.
    pub enum FieldPurpose {
        Ordinary,
        /// It is the rounding mode of the floating-point operations.
        Rounding,
        /// When it is zero, the instruction reads its mask from this register.
        Masking(Register),
    }

    /// How many registers a vector operand takes, starting at the one named.
    pub enum VectorGroup {
        Count(u8),
        /// LMUL times two to this power.
        Scaled(i8),
        /// As many as hold VLMAX elements of this many bits.
        Elements(u8),
    }

    pub struct Keyword {
        pub name: Text,
        pub value: i64,
    }

    /// From `define_keywords`.
    pub struct KeywordSet {
        pub name: Text,
        pub keywords: Span<Keyword>,
    }

    /// Consecutive bits of a stored value, and where they are in the instruction.
    pub struct BitRun {
        pub from: u8,
        pub to: u8,
        pub width: u8,
    }

    /// An operator such as `%hi`, named without the `%`.
    pub struct Relocation {
        pub name: Text,
        /// What it makes of a constant, if it takes one.
        pub part: Option<AddressPart>,
        pub is_thread_local: bool,
    }

    pub enum AddressPart {
        High,
        Low,
    }

    /// One of ELF's relocation types.
    pub struct RelocationType {
        pub name: Text,
        pub number: u32,
        /// A branch target needs none.
        pub operator: Option<Id<Relocation>>,
        /// The size of the instruction that it patches, or 0 if it is for data.
        pub size: u8,
        pub runs: Span<BitRun>,
        /// The linker may shorten or delete the instruction.
        pub relaxes: bool,
        /// Few linkers know it, so a branch that can be lengthened does without.
        pub is_avoided: bool,
        /// For a number that is a vendor's own, the symbol of the `R_RISCV_VENDOR` that comes before it.
        pub vendor: Text,
        pub action: Option<Id<crate::RelocationAction>>,
    }
}

/// An operand as it is read from an instruction.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum FieldValue {
    Register(Register),
    /// As it is written, or for a branch target its distance.
    Integer(i64),
}

impl AddressPart {
    pub fn of(self, value: i64) -> i64 {
        match self {
            AddressPart::High => {
                value.wrapping_add(immediate::LIMIT) >> immediate::BITS & ((1 << (32 - immediate::BITS)) - 1)
            }
            AddressPart::Low => immediate::low_part(value),
        }
    }
}

impl BitRun {
    /// Spreads a stored value over its places in an instruction.
    #[inline]
    pub fn scatter(runs: &[BitRun], value: i64) -> u64 {
        runs.iter().fold(0, |word, run| word | (value as u64 >> run.from & run.mask()) << run.to)
    }

    /// The inverse of [`BitRun::scatter`], without sign extension.
    #[inline]
    pub fn gather(runs: &[BitRun], word: u64) -> u64 {
        runs.iter().fold(0, |value, run| value | (word >> run.to & run.mask()) << run.from)
    }

    #[inline]
    fn mask(self) -> u64 {
        u64::MAX >> (64 - self.width)
    }
}

impl Field {
    pub fn is_signed(&self) -> bool {
        self.minimum < 0
    }

    /// The least and greatest numbers that may be written for a self.
    pub fn written_range(&self) -> (i64, i64) {
        match self.notation {
            Notation::Plain => (self.minimum, self.maximum),
            Notation::Biased(bias) => (self.minimum.saturating_add(bias), self.maximum.saturating_add(bias)),
            Notation::Negated(bias) => {
                (self.maximum.saturating_add(bias).saturating_neg(), self.minimum.saturating_add(bias).saturating_neg())
            }
            Notation::Wrapped(_) => (0, self.maximum),
        }
    }

    /// What is stored for a number, if the field can hold it.
    #[inline]
    pub fn store(&self, written: i64, xlen: u32) -> Option<i64> {
        let stored = match self.notation {
            Notation::Plain => written,
            Notation::Biased(bias) => written.checked_sub(bias)?,
            Notation::Negated(bias) => written.checked_neg()?.checked_sub(bias)?,
            Notation::Wrapped(bits) if written >> bits == 0 => written << (64 - bits) >> (64 - bits),
            Notation::Wrapped(_) => return None,
        };
        let fits = (self.minimum..=self.maximum).contains(&stored)
            && stored & (i64::from(self.alignment) - 1) == 0
            && !(self.is_nonzero && stored == 0)
            && !(self.is_below_xlen && stored >= i64::from(xlen));
        fits.then_some(stored)
    }

    /// The number that is written for the field's bits.
    pub fn written(&self, bits: u64) -> i64 {
        let unused = (64 - self.bits) % 64;
        let stored = if self.is_signed() { (bits as i64) << unused >> unused } else { bits as i64 };
        match self.notation {
            Notation::Plain => stored,
            Notation::Biased(bias) => stored.wrapping_add(bias),
            Notation::Negated(bias) => stored.wrapping_add(bias).wrapping_neg(),
            Notation::Wrapped(bits) => stored & ((1 << bits) - 1),
        }
    }
}

impl Machine {
    /// What a register field stores for one of its registers.
    #[inline]
    pub fn store_register(&self, field: &Field, register: Register) -> i64 {
        if field.is_indexed {
            self[field.class].registers.count_below(register) as i64
        } else if register.is_integer() || register.is_float() {
            i64::from(register.0 % 32)
        } else {
            i64::from(self.register_number(register))
        }
    }

    pub fn keyword_value(&self, field: &Field, name: &str) -> Option<i64> {
        self[field.keywords].iter().find(|keyword| self.is_text(keyword.name, name)).map(|keyword| keyword.value)
    }

    /// Whether a keyword has this value, or leaving the operand out does.
    pub fn is_keyword(&self, field: &Field, value: i64) -> bool {
        field.default == Some(value) || self.keyword_name(field, value).is_some()
    }

    pub fn keyword_name(&self, field: &Field, value: i64) -> Option<&str> {
        self[field.keywords].iter().find(|keyword| keyword.value == value).map(|keyword| &self[keyword.name])
    }
}

impl TargetMachine<'_> {
    /// The registers that a field takes on this target.
    #[inline]
    pub fn field_registers(&self, field: &Field) -> RegisterSet {
        *self.field_class(field) & self.present_registers()
    }

    /// Whether `register` is among [`TargetMachine::field_registers`].
    #[inline]
    pub fn field_takes(&self, field: &Field, register: Register) -> bool {
        self.field_class(field).contains(register) && self.is_present(register)
    }

    /// The registers that a field would take, if the target had them all.
    #[inline]
    pub fn field_class<'f>(&self, field: &'f Field) -> &'f RegisterSet {
        match &field.substitute {
            Some((guard, registers)) if self.holds(*guard) => registers,
            _ => &field.registers,
        }
    }

    /// What a field's bits stand for, unless they are reserved.
    pub fn decode_field(&self, field: &Field, bits: u64) -> Option<FieldValue> {
        let written = field.written(bits);
        let is_valid = match field.kind {
            FieldKind::Register => {
                let is_stored =
                    |&register: &Register| field.bits == 0 || self.store_register(field, register) == written;
                return self.field_registers(field).iter().find(is_stored).map(FieldValue::Register);
            }
            FieldKind::Integer | FieldKind::PcRelative => field.store(written, self.target.isa.xlen).is_some(),
            FieldKind::Keyword => self.is_keyword(field, written),
            FieldKind::Symbol => false,
        };
        is_valid.then_some(FieldValue::Integer(written))
    }
}
