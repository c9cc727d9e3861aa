//! What the linker does for a type of relocation, and how it may shorten the code that has one.

use crate::table::plain;
use crate::{AddressPart, Code, ExpansionLine, Expression, Id, Mode, RelocationType, Span, Subject, TargetMachine};

/// It comes before a relocation whose number is a vendor's own, and its symbol names the vendor.
pub const R_RISCV_VENDOR: u32 = 191;

plain! {
    pub struct RelocationAction {
        /// An expression of the [`LinkVariable`]s.
        pub value: Id<Expression>,
        /// Only this part of the value is stored.
        pub part: Option<AddressPart>,
        pub range: RelocationRange,
        pub data: RelocationData,
        /// The bits of the instruction that are overwritten whatever the value, and what with.
        pub mask: u64,
        pub bits: u64,
        /// The next instruction is given the same value, in the way of that type.
        pub followed_by: Option<Id<RelocationType>>,
        /// Another type, which takes this one's place where the condition holds.
        pub instead: Option<(Id<RelocationType>, Id<Expression>)>,
    }

    /// Which values a relocation's bits can hold.
    pub enum RelocationRange {
        Signed,
        Unsigned,
        Either,
        /// Any: the upper bits are dropped.
        Wraps,
    }

    pub enum RelocationData {
        /// It patches an instruction.
        None,
        Bits(u8),
        Uleb128,
    }

    /// From `define_relaxation`.
    pub struct Relaxation {
        pub of: Id<RelocationType>,
        pub condition: Id<Expression>,
        /// The instructions at the relocation, and those that replace them. Both are empty if only the type changes.
        /// A [`crate::Supply::Operand`] is a register that is the same wherever it appears, or else [`Relaxation::ANY`].
        pub from: Span<ExpansionLine>,
        pub to: Span<ExpansionLine>,
        /// With none, the instruction is deleted, once no low part depends on it.
        pub becomes: Option<Id<RelocationType>>,
        /// The type that the upper half of the pair must have. Its symbol becomes this relocation's.
        pub pair: Option<Id<RelocationType>>,
    }
}

impl Relaxation {
    /// The operand `_`.
    pub const ANY: u8 = u8::MAX;
}

/// What the formula of a relocation, or the condition of a relaxation, may name.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum LinkVariable {
    Symbol,
    Addend,
    Place,
    /// What the place holds already.
    Contents,
    GlobalPointer,
    /// The start of the image of thread-local storage.
    ThreadBlock,
    /// The slot of the GOT that holds the symbol's address.
    AddressSlot,
    /// The slot that holds its offset from the thread pointer.
    OffsetSlot,
    /// The two slots that `__tls_get_addr` takes.
    ModuleSlots,
    /// The value of the relocation that the symbol labels.
    Pair,
    /// The symbol's entries in Zcmt's table, for a jump and for a call, or -1.
    JumpIndex,
    CallIndex,
    /// The symbol is weak and undefined.
    IsAbsent,
    IsCode,
}

impl LinkVariable {
    pub const NAMES: [(&str, LinkVariable); 14] = [
        ("S", LinkVariable::Symbol),
        ("A", LinkVariable::Addend),
        ("P", LinkVariable::Place),
        ("V", LinkVariable::Contents),
        ("GP", LinkVariable::GlobalPointer),
        ("TLS", LinkVariable::ThreadBlock),
        ("GOT_ADDRESS", LinkVariable::AddressSlot),
        ("GOT_TPREL", LinkVariable::OffsetSlot),
        ("GOT_TLSGD", LinkVariable::ModuleSlots),
        ("PAIR", LinkVariable::Pair),
        ("JUMP_INDEX", LinkVariable::JumpIndex),
        ("CALL_INDEX", LinkVariable::CallIndex),
        ("IS_ABSENT", LinkVariable::IsAbsent),
        ("IS_CODE", LinkVariable::IsCode),
    ];

    /// In a compiled formula, each variable is the operand of its own number.
    const OPERANDS: [LinkVariable; LinkVariable::NAMES.len()] = {
        let mut all = [LinkVariable::Symbol; LinkVariable::NAMES.len()];
        let mut index = 0;
        while index < all.len() {
            all[LinkVariable::NAMES[index].1 as usize] = LinkVariable::NAMES[index].1;
            index += 1;
        }
        all
    };
}

/// The subject whose nodes are the variables, each worked out only when a formula asks for it.
struct Variables<F>(F);

impl<F: Fn(LinkVariable) -> i64> Subject for Variables<F> {
    type Node = LinkVariable;

    fn code(&self, _: LinkVariable) -> Code {
        Code::ConstInt
    }

    fn mode(&self, _: LinkVariable) -> Mode {
        Mode::Void
    }

    fn child(&self, variable: LinkVariable, _: usize) -> LinkVariable {
        variable
    }

    fn integer(&self, variable: LinkVariable) -> i64 {
        self.0(variable)
    }

    fn is_value(&self, _: LinkVariable) -> bool {
        true
    }

    fn alignment(&self, _: LinkVariable) -> u32 {
        0
    }

    fn same(&self, left: LinkVariable, right: LinkVariable) -> bool {
        left == right
    }
}

impl TargetMachine<'_> {
    #[inline]
    pub fn evaluate_formula(&self, formula: Id<Expression>, variable: impl Fn(LinkVariable) -> i64) -> i64 {
        self.evaluate(formula, &Variables(variable), &LinkVariable::OPERANDS)
    }
}

impl crate::Machine {
    pub fn formula_names(&self, formula: Id<Expression>, variable: LinkVariable) -> bool {
        self[formula] == Expression::Operand(variable as u8)
            || self[formula].children().any(|child| self.formula_names(child, variable))
    }
}
