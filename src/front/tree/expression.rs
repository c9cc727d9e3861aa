//! Expressions.
//!
//! An expression is a *place* or a *value*. A place is read only by [`ExpressionKind::Load`], and wherever a place is
//! not asked for by name, an operand is a value. Every conversion is a node, operations on constants are already
//! folded, and `sizeof`, `_Generic`, subscripts, `->` and `a ?: b` have been rewritten into what is here.
//!
//! A *condition* is a value of integer or pointer type, which holds if it is not zero.

use rcc_base::Location;

use crate::{Builtin, ExpressionId, FieldId, FunctionId, LabelId, List, ObjectId, StatementId, StringId, Type};

#[derive(Clone, Copy, Debug)]
pub struct Expression {
    pub kind: ExpressionKind,
    /// The type of a place has its qualifiers, which say whether an access is volatile or atomic. A value's has none.
    pub ty: Type,
    pub location: Location,
    pub flags: ExpressionFlags,
}

const _: () = assert!(size_of::<Expression>() == 32);

/// A set of facts about an expression.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub struct ExpressionFlags(pub(crate) u16);

impl ExpressionFlags {
    /// Evaluating it may store, call, jump or read something volatile.
    pub const SIDE_EFFECTS: ExpressionFlags = ExpressionFlags(1);
    /// It holds a label, so code may be needed for it even where it cannot be reached from above.
    pub const HAS_LABEL: ExpressionFlags = ExpressionFlags(2);

    /// It is arithmetic that the source only implies, such as the scaling of an index.
    pub const IMPLIED: ExpressionFlags = ExpressionFlags(1 << 15);

    /// Whether any of `flags` is in the set.
    #[inline]
    pub fn has(self, flags: ExpressionFlags) -> bool {
        self.0 & flags.0 != 0
    }
}

/// A `u128` that needs only the alignment of a `u32`.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Bits([u32; 4]);

impl Bits {
    #[inline]
    pub fn new(bits: u128) -> Bits {
        Bits([0, 32, 64, 96].map(|shift| (bits >> shift) as u32))
    }

    #[inline]
    pub fn get(self) -> u128 {
        self.0.iter().rev().fold(0, |bits, &word| bits << 32 | u128::from(word))
    }
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum ExpressionKind {
    /// Stands for what could not be checked, after an error.
    Error,
    /// An integer or pointer, extended to 128 bits as its type's sign says; or the bits of a real floating value.
    Constant(Bits),

    /// A place. An automatic object without a name may be a temporary, which no statement declares.
    Object(ObjectId),
    /// A place, and only ever the operand of `AddressOf`.
    Function(FunctionId),
    /// A place: a read-only array.
    String(StringId),
    /// A place: an automatic object, whose initializer runs each time that this is evaluated.
    CompoundLiteral(ObjectId),
    /// A place. One of type `void` is never loaded.
    Dereference(ExpressionId),
    /// A place. The base is a record: a place, or a value (as in `f().x`), which then needs a temporary.
    /// Members of anonymous members take a node for each level.
    Member {
        base: ExpressionId,
        field: FieldId,
    },
    /// A place: `__real__` (index 0) or `__imag__` (1) of a complex place or value.
    ComplexPart {
        base: ExpressionId,
        index: u8,
    },
    /// A place: an element of a vector place or value. The index is a `ptrdiff_t`.
    VectorElement {
        base: ExpressionId,
        index: ExpressionId,
    },

    /// The value of a place. A bit-field is extended to its declared type, which is the node's.
    Load(ExpressionId),
    /// The address of a place, which is also how arrays and functions decay. The node may have any pointer type.
    AddressOf(ExpressionId),
    LabelAddress(LabelId),

    /// C's conversion between two scalar types (integer, `_Bool`, pointer, real, complex), or element by element
    /// between two vectors of equal length.
    Convert(ExpressionId),
    /// The same bytes as another type of equal size. One side is a vector.
    Bitcast(ExpressionId),
    /// A vector, all of whose elements are the operand.
    Splat(ExpressionId),
    /// Evaluates a value of any type, and yields `void`.
    Discard(ExpressionId),
    MakeComplex {
        real: ExpressionId,
        imaginary: ExpressionId,
    },

    /// The operand has the node's type: integer, real, complex or vector.
    Unary(UnaryOperator, ExpressionId),
    /// Both operands have the node's type, with two exceptions. The count of a scalar shift has any integer type.
    /// One operand of a floating complex operation may have the real type, as Annex G wants: never the dividend.
    Binary(BinaryOperator, ExpressionId, ExpressionId),
    /// The operands have one representation: integer, pointer (unsigned), real, or complex (equality only). The result
    /// is an `int`, 0 or 1. Of vectors, it is a vector of signed integers, 0 or -1.
    Compare(Comparison, ExpressionId, ExpressionId),
    /// Adds a `ptrdiff_t`, already scaled, to a pointer.
    Offset {
        pointer: ExpressionId,
        bytes: ExpressionId,
    },

    /// `!`, of a condition. Like `&&` and `||`, it yields an `int`.
    Not(ExpressionId),
    And(ExpressionId, ExpressionId),
    Or(ExpressionId, ExpressionId),
    /// Both arms have the node's type, which may be `void`.
    Conditional {
        condition: ExpressionId,
        then: ExpressionId,
        otherwise: ExpressionId,
    },
    /// The left operand is a value of any type.
    Comma(ExpressionId, ExpressionId),

    /// Stores a value in a place of its type, and yields what was stored: for a bit-field, after truncation.
    Assign {
        target: ExpressionId,
        value: ExpressionId,
    },
    /// Compound assignment, `++` and `--`. It evaluates `operand`, then finds the place `target` and loads it, then
    /// stores `result`, and yields as `Assign` does, or else the value loaded. `result` has no side effects and is made
    /// of `OldValue`, `Operand`, conversions and one `Binary` or `Offset`; an atomic update may evaluate it often.
    Update {
        target: ExpressionId,
        operand: ExpressionId,
        result: ExpressionId,
        yields_old: bool,
    },
    /// Within the `result` of an `Update`: what its target held.
    OldValue,
    /// Within the `result` of an `Update`: the value of its operand.
    Operand,

    /// The callee is a pointer to a function. Each argument is passed as its own type says; those beyond the parameters
    /// of a variadic signature are the variable ones. A call without a prototype may disagree with the definition.
    Call {
        callee: ExpressionId,
        arguments: List<ExpressionId>,
    },
    Builtin {
        builtin: Builtin,
        arguments: List<ExpressionId>,
    },
    /// `({ ... })`: a block. The value, if the type is not `void`, is evaluated last and inside the block.
    Statements {
        statements: List<StatementId>,
        value: Option<ExpressionId>,
    },
}

impl ExpressionKind {
    #[inline]
    pub fn is_place(&self) -> bool {
        use ExpressionKind::*;
        matches!(
            self,
            Object(_)
                | Function(_)
                | String(_)
                | CompoundLiteral(_)
                | Dereference(_)
                | Member { .. }
                | ComplexPart { .. }
                | VectorElement { .. }
        )
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum UnaryOperator {
    Negate,
    /// `~`, which conjugates a complex number.
    Complement,
}

/// The type says whether an operation is signed.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum BinaryOperator {
    Add,
    Subtract,
    Multiply,
    Divide,
    /// A signed division by a positive number that leaves no remainder, for the difference of pointers.
    ExactDivide,
    Remainder,
    ShiftLeft,
    ShiftRight,
    And,
    Or,
    Xor,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Comparison {
    Equal,
    NotEqual,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
}

#[derive(Clone, Copy, Debug)]
pub struct StringLiteral {
    /// Little-endian elements, with the terminator.
    pub bytes: List<u8>,
    /// The size of an element, which is also the alignment.
    pub element_size: u8,
}
