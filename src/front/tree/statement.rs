//! Statements.

use rcc_base::{Location, Name};

use crate::{AsmId, ExpressionId, FunctionId, LabelId, List, ObjectId, StatementId, SwitchId};

#[derive(Clone, Copy, Debug)]
pub struct Statement {
    pub kind: StatementKind,
    pub location: Location,
    /// It is or holds a label (`case` too), so code may be needed for it even where it cannot be reached from above.
    pub has_label: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum StatementKind {
    Empty,
    /// Evaluates a value of any type.
    Expression(ExpressionId),
    /// Reaches the declaration of an automatic object: allocates it if its size is variable, and runs its initializer.
    /// The object lives until the innermost `Block` or statement expression is left. A jump may bypass this, unless the
    /// size is variable. For a static object it does nothing, and only shows the scope.
    Declare(ObjectId),
    Block(List<StatementId>),
    If {
        condition: ExpressionId,
        then: StatementId,
        otherwise: Option<StatementId>,
    },
    /// `while` and `for`. The first clause of a `for` comes before it, in a block that holds both.
    Loop {
        condition: Option<ExpressionId>,
        step: Option<ExpressionId>,
        body: StatementId,
        hints: rcc_base::LoopHints,
    },
    DoWhile {
        body: StatementId,
        condition: ExpressionId,
        hints: rcc_base::LoopHints,
    },
    Switch(SwitchId),
    /// Marks a point in a block: a named label, `case` or `default`.
    Label(LabelId),
    Goto(LabelId),
    /// Jumps to a pointer, which is one of the function's [`Body::address_taken_labels`](crate::Body).
    ComputedGoto(ExpressionId),
    /// Leaves the innermost loop or switch whose *body* holds it; so too `Continue`, for loops.
    Break,
    Continue,
    /// The value has the function's result type. A function that has a result may still return none.
    Return(Option<ExpressionId>),
    Asm(AsmId),
}

#[derive(Clone, Copy, Debug)]
pub struct Label {
    /// Empty for `case` and `default`.
    pub name: Name,
    pub location: Location,
    pub function: FunctionId,
    /// The objects in scope here that have a cleanup or a variable size, outermost first. A `goto` releases those in
    /// scope at the jump that are not among them.
    pub guarded_objects: List<ObjectId>,
    pub is_address_taken: bool,
    pub is_cold: bool,
}

#[derive(Clone, Debug)]
pub struct Switch {
    /// An integer, promoted.
    pub value: ExpressionId,
    pub body: StatementId,
    /// Disjoint, and ascending in the order of the value's type.
    pub cases: Vec<Case>,
    pub default: Option<LabelId>,
}

/// The bounds are inclusive, and extended as a constant of the controlling type is.
#[derive(Clone, Copy, Debug)]
pub struct Case {
    pub low: u128,
    pub high: u128,
    pub label: LabelId,
}

/// An asm statement. Its syntax is checked; what its template and constraints mean is not.
#[derive(Clone, Debug, Default)]
pub struct Asm {
    /// The bytes of the string, without a terminator.
    pub template: Name,
    pub template_location: Location,
    /// It has no colon, so `%` means nothing in the template.
    pub is_basic: bool,
    /// As written. Basic asm, `asm goto` and asm without outputs are volatile whatever this says.
    pub is_volatile: bool,
    pub is_inline: bool,
    pub is_goto: bool,
    pub outputs: Vec<AsmOperand>,
    pub inputs: Vec<AsmOperand>,
    pub clobbers: Vec<(Name, Location)>,
    /// A template names a label by its [`Label::name`].
    pub labels: Vec<LabelId>,
}

#[derive(Clone, Debug)]
pub struct AsmOperand {
    /// The `[name]`, or empty.
    pub name: Name,
    pub spelling: Name,
    pub constraint: rcc_machine::AsmConstraint,
    /// Of the constraint.
    pub location: Location,
    /// A place for an output. An input that is an lvalue is left a place too, to be loaded or addressed as its
    /// constraint asks; an array decays unless the constraint allows only memory. An object is marked as having its
    /// address taken in that case alone.
    pub expression: ExpressionId,
}
