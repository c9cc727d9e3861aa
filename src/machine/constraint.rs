//! Predicates, which decide whether a pattern matches, and constraints, which decide where an operand may live.

use crate::table::plain;
use crate::{Code, Expression, Id, Machine, Origin, RegisterClass, Span, Subject, TargetMachine, Text};

plain! {
    pub struct CodeSet {
        pub words: [u64; 2],
    }

    pub struct Predicate {
        pub name: Text,
        /// The codes that can pass. `Reg` stands for any value.
        pub codes: CodeSet,
        /// Every value passes, so the test need not run.
        pub takes_any_value: bool,
        pub test: Id<Expression>,
        pub origin: Origin,
    }

    pub enum ConstraintType {
        /// The name is not a constraint.
        Unknown,
        Register,
        ConstInt,
        Memory,
        Address,
        /// Any other test of the operand: a symbol, a float, or several kinds at once, as `g` is.
        FixedForm,
    }

    pub struct Constraint {
        pub name: Text,
        pub kind: ConstraintType,
        pub documentation: Text,
        /// The class expression or the test, as it was written.
        pub source: Text,
        /// An expression of the target that gives a register class, which is `NO_REGS` unless registers are allowed.
        pub class: Id<Expression>,
        /// What an operand that is not put in a register must pass.
        pub test: Id<Expression>,
        /// The codes that can pass. `Reg` stands for any value.
        pub codes: CodeSet,
        /// The lowest and highest integer, if the test is just that.
        pub range: Option<(i64, i64)>,
        /// Of memory: whether the address may be more than a register.
        pub allows_displacement: bool,
        /// The operand takes an even register and the next one.
        pub is_pair: bool,
        pub origin: Origin,
    }

    /// The constraints that one operand has in one alternative, such as `rJ`.
    pub struct ConstraintSet {
        pub members: Span<Id<Constraint>>,
    }
}

impl CodeSet {
    pub const EMPTY: CodeSet = CodeSet { words: [0; 2] };
    pub const ALL: CodeSet = CodeSet { words: [u64::MAX; 2] };
    pub const CONSTANTS: CodeSet = CodeSet::of(&[Code::ConstInt, Code::ConstDouble, Code::SymbolRef, Code::LabelRef]);

    pub const fn of(codes: &[Code]) -> CodeSet {
        let mut set = CodeSet::EMPTY;
        let mut index = 0;
        while index < codes.len() {
            set.words[codes[index] as usize / 64] |= 1 << (codes[index] as usize % 64);
            index += 1;
        }
        set
    }

    #[inline]
    pub fn contains(self, code: Code) -> bool {
        self.words[code as usize / 64] >> (code as usize % 64) & 1 != 0
    }

    pub fn union(self, other: CodeSet) -> CodeSet {
        CodeSet { words: [self.words[0] | other.words[0], self.words[1] | other.words[1]] }
    }

    pub fn intersection(self, other: CodeSet) -> CodeSet {
        CodeSet { words: [self.words[0] & other.words[0], self.words[1] & other.words[1]] }
    }

    pub fn is_subset(self, other: CodeSet) -> bool {
        self.intersection(other) == self
    }

    pub fn iter(self) -> impl Iterator<Item = Code> {
        Code::ALL.iter().copied().filter(move |&code| self.contains(code))
    }

    /// The member, if there is exactly one.
    pub fn only(self) -> Option<Code> {
        (self.words[0].count_ones() + self.words[1].count_ones() == 1).then(|| self.iter().next()).flatten()
    }
}

impl Constraint {
    pub fn allows_register(&self) -> bool {
        self.class != Expression::FALSE
    }

    pub fn allows_memory(&self) -> bool {
        self.codes.contains(Code::Mem)
    }

    pub fn allows_constant(&self) -> bool {
        self.codes.intersection(CodeSet::CONSTANTS) != CodeSet::EMPTY
    }
}

impl Machine {
    /// The constraint whose name begins `text`. The longest wins, so `vr` and a user's `v` coexist.
    pub fn lookup_constraint(&self, text: &str) -> Option<Id<Constraint>> {
        let candidates = self.rows::<Constraint>().filter(|(_, constraint)| text.starts_with(&self[constraint.name]));
        candidates.max_by_key(|(_, constraint)| constraint.name.len()).map(|(id, _)| id)
    }

    pub fn get_constraint_type(&self, constraint: Option<Id<Constraint>>) -> ConstraintType {
        constraint.map_or(ConstraintType::Unknown, |id| self[id].kind)
    }
}

impl TargetMachine<'_> {
    /// `RegisterClass::NO_REGS` if the constraint allows no register on this target.
    pub fn reg_class_for_constraint(&self, constraint: Id<Constraint>) -> Id<RegisterClass> {
        let class = self.target_value(self.machine[constraint].class) as usize;
        if class < self.machine.register_classes.len() { Id::new(class) } else { RegisterClass::NO_REGS }
    }

    /// Whether the node satisfies the constraint as it is, without being loaded into a register.
    pub fn satisfies<S: Subject>(&self, constraint: Id<Constraint>, subject: &S, node: S::Node) -> bool {
        let row = &self.machine[constraint];
        if row.kind != ConstraintType::Register {
            return self.evaluate(row.test, subject, &[node]) != 0;
        }
        let registers = self.machine[self.reg_class_for_constraint(constraint)].registers;
        match subject.hard_register(node) {
            Some(register) => registers.contains(register),
            None => subject.code(node) == Code::Reg && !registers.is_empty(),
        }
    }

    #[inline]
    pub fn passes<S: Subject>(&self, predicate: Id<Predicate>, subject: &S, node: S::Node) -> bool {
        let predicate = &self.machine[predicate];
        if predicate.takes_any_value && subject.is_value(node) {
            return true;
        }
        (predicate.codes.contains(Code::Reg) || predicate.codes.contains(subject.code(node)))
            && self.evaluate(predicate.test, subject, &[node]) != 0
    }
}
