//! Insns: the alternatives of patterns, in the flat form that selected code has.
//!
//! A selected insn has results (its register outputs and scratches, in operand order) and argument slots (its inputs, in
//! operand order). A `+` operand is a result and a tied argument. A memory operand, read or written, takes two slots,
//! base then displacement. A label takes none.

use crate::table::plain;
use crate::{
    Code, ConstraintSet, Expression, Guard, Id, Leaf, Leaves, MAX_OPERANDS, Mode, Pattern, Register, RegisterSet, Span,
    Subject, TargetMachine, TemplateLine,
};

/// One alternative of one pattern.
pub type InsnCode = Id<Insn>;

plain! {
    pub struct Insn {
        pub pattern: Id<Pattern>,
        /// Which of the alternatives that were written. One such as `rI` gives an insn for each kind of operand.
        pub alternative: u8,
        pub guard: Id<Guard>,
        pub results: Span<InsnResult>,
        pub arguments: Span<InsnArgument>,
        /// Indexed by operand number.
        pub operands: Span<InsnOperand>,
        /// Hard registers that it writes besides its results.
        pub clobbers: Option<Id<crate::RegisterClass>>,
        pub flags: InsnFlags,
        /// Of a conditional branch, the one with the same arguments and the opposite condition.
        pub reversed: Option<Id<Insn>>,
        pub template: Span<TemplateLine>,
        /// An index among the values of the attribute `type`.
        pub kind: u8,
        /// A simple instruction costs 4.
        pub cost: u16,
        /// In bytes, before compression.
        pub length: u16,
        /// [`TargetMachine::timing`] gives its latency.
        pub class: Id<crate::InsnClass>,
    }

    pub struct InsnFlags {
        pub loads: bool,
        pub stores: bool,
        /// It has an effect that its RTL does not show, so it may be neither deleted nor moved.
        pub is_volatile: bool,
        /// It sets `pc`, or returns.
        pub is_branch: bool,
        pub is_call: bool,
        /// It copies one register to another, and may be dropped if they are the same.
        pub is_copy: bool,
        /// Some operand is a group of registers.
        pub has_groups: bool,
        /// Its template is `#`: a `define_split` must replace it before it is printed.
        pub must_split: bool,
    }

    pub struct InsnResult {
        pub operand: u8,
        pub mode: Mode,
        /// [`TargetMachine::registers`] gives its class.
        pub constraints: Id<ConstraintSet>,
        /// It is written before every argument has been read.
        pub is_early_clobber: bool,
        pub is_scratch: bool,
        pub word: GroupWord,
    }

    /// An operand that is wider than a register is in a group of them, and has a slot for each. The first register is a
    /// multiple of the count.
    pub struct GroupWord {
        pub index: u8,
        pub count: u8,
    }

    pub struct InsnArgument {
        pub operand: u8,
        pub kind: ArgumentKind,
        /// [`TargetMachine::registers`] gives its class, which is empty unless the slot can hold a register.
        pub constraints: Id<ConstraintSet>,
        pub word: GroupWord,
    }

    pub enum ArgumentKind {
        Register,
        /// As `rJ` printed by `%z`.
        RegisterOrZero,
        /// In the same register as that result.
        Tied(u8),
        /// An integer, a float or a symbol.
        Immediate,
        Base,
        /// An integer or a symbol's `%lo`. If none is allowed, it must be 0.
        Displacement { is_allowed: bool },
    }

    /// Where an operand of the pattern is in the insn.
    pub struct InsnOperand {
        pub result: Option<u8>,
        /// Of memory, the base's slot.
        pub argument: Option<u8>,
        pub constraints: Id<ConstraintSet>,
    }

    pub enum TransferKind {
        Copy,
        Load,
        Store,
    }

    /// An insn that only moves a value, which is how the allocator copies, fills and spills registers.
    pub struct Transfer {
        pub kind: TransferKind,
        pub mode: Mode,
        pub insn: Id<Insn>,
    }
}

/// The [cost](Insn::cost) of a simple instruction.
pub const SIMPLE_COST: u32 = 4;

impl GroupWord {
    pub const ALONE: GroupWord = GroupWord { index: 0, count: 1 };

    #[inline]
    pub fn is_alone(self) -> bool {
        self.count == 1
    }

    /// Whether it is the first of several.
    #[inline]
    pub fn leads(self) -> bool {
        self.count > 1 && self.index == 0
    }
}

impl ArgumentKind {
    #[inline]
    pub fn can_be_register(self) -> bool {
        !matches!(self, ArgumentKind::Immediate | ArgumentKind::Displacement { .. })
    }
}

/// What it costs, in the units of [`Insn::cost`], to make an operand fit an alternative.
const CONSTANT_LOAD_PENALTY: u32 = 4;
const CROSS_FILE_PENALTY: u32 = 8;

impl<'m> TargetMachine<'m> {
    #[inline]
    pub fn results(&self, code: InsnCode) -> &'m [InsnResult] {
        &self.machine[self.machine[code].results]
    }

    #[inline]
    pub fn arguments(&self, code: InsnCode) -> &'m [InsnArgument] {
        &self.machine[self.machine[code].arguments]
    }

    /// Whether an operand is in a file whose registers are integers wider than a word.
    pub fn holds_wide(&self, constraints: Id<ConstraintSet>) -> bool {
        let mode = self.registers(constraints).first().map(|register| self.register_mode(register));
        mode.is_some_and(|mode| mode.is_integer() && mode > self.target.word_mode())
    }

    /// Whether some operand of the insn is in such a file.
    pub fn has_wide_registers(&self, code: InsnCode) -> bool {
        let results = self.results(code).iter().map(|slot| slot.constraints);
        results.chain(self.arguments(code).iter().map(|slot| slot.constraints)).any(|class| self.holds_wide(class))
    }

    /// The name of the insn's pattern.
    pub fn insn_name(&self, code: InsnCode) -> &'m str {
        &self.machine[self.machine[self.machine[code].pattern].name]
    }

    #[inline]
    pub fn clobbers(&self, code: InsnCode) -> RegisterSet {
        self.machine[code].clobbers.map_or(RegisterSet::EMPTY, |class| self.machine[class].registers)
    }

    /// The first enabled alternative of the first enabled pattern of that name. This is a scan.
    pub fn named_insn(&self, name: &str) -> Option<InsnCode> {
        self.machine[self.enabled_pattern(name)?].insns().ids().find(|&code| self.holds(self.machine[code].guard))
    }

    /// The cheapest enabled alternative that the operands fit. Hard registers must be in their classes. Any other value
    /// fits any class, at a price if it is a constant or would rather be in another file.
    pub fn choose_alternative<S: Subject>(
        &self,
        pattern: Id<Pattern>,
        subject: &S,
        operands: &[S::Node],
    ) -> Option<InsnCode> {
        let mut best = None;
        for code in self.machine[pattern].insns().ids() {
            let insn = &self.machine[code];
            if self.holds(insn.guard)
                && let Some(price) = self.misfit(insn, subject, operands).map(|misfit| misfit + u32::from(insn.cost))
                && best.is_none_or(|(_, lowest)| price < lowest)
            {
                best = Some((code, price));
            }
        }
        best.map(|(code, _)| code)
    }

    fn misfit<S: Subject>(&self, insn: &Insn, subject: &S, operands: &[S::Node]) -> Option<u32> {
        let in_register = |node, constraints| match subject.hard_register(node) {
            Some(register) => self.registers(constraints).contains(register).then_some(0),
            None if (subject.preferred_registers(node) & self.registers(constraints)).is_empty() => {
                Some(CROSS_FILE_PENALTY)
            }
            None => Some(0),
        };
        let results = &self.machine[insn.results];
        let mut total = 0;
        for result in results.iter().filter(|result| !result.is_scratch) {
            let node = operands[result.operand as usize];
            if subject.code(node) == Code::Mem {
                return None;
            }
            total += in_register(node, result.constraints)?;
        }
        for argument in &self.machine[insn.arguments] {
            let node = operands[argument.operand as usize];
            let code = subject.code(node);
            let is_number = matches!(code, Code::ConstInt | Code::ConstDouble);
            total += match argument.kind {
                ArgumentKind::Displacement { .. } => 0,
                ArgumentKind::Base => (code == Code::Mem).then_some(0)?,
                ArgumentKind::Immediate => self.satisfies_any(argument.constraints, subject, node).then_some(0)?,
                ArgumentKind::RegisterOrZero if is_number && subject.integer(node) == 0 => 0,
                _ if !subject.is_value(node) => return None,
                ArgumentKind::Tied(result) if !results[result as usize].is_scratch => {
                    let output = subject.hard_register(operands[results[result as usize].operand as usize]);
                    (output.is_none() || output == subject.hard_register(node)).then_some(0)?
                }
                _ => in_register(node, argument.constraints)? + if is_number { CONSTANT_LOAD_PENALTY } else { 0 },
            };
        }
        Some(total)
    }

    /// Whether the node satisfies one of the constraints as it is.
    pub fn satisfies_any<S: Subject>(&self, constraints: Id<ConstraintSet>, subject: &S, node: S::Node) -> bool {
        self.machine[self.machine[constraints].members].iter().any(|&member| self.satisfies(member, subject, node))
    }

    /// The value of a template's `%{EXPRESSION}`, given the integer in each immediate slot.
    pub fn compute(&self, code: InsnCode, expression: Id<Expression>, slot: impl Fn(usize) -> Option<i64>) -> i64 {
        let mut operands = [Leaf::Value(Mode::Void); MAX_OPERANDS];
        let modes = &self.machine[self.machine[self.machine[code].pattern].operands];
        for (index, argument) in self.arguments(code).iter().enumerate() {
            let mode = modes[argument.operand as usize].mode;
            operands[argument.operand as usize] = slot(index).map_or(Leaf::Value(mode), Leaf::Integer);
        }
        self.evaluate(expression, &Leaves, &operands)
    }

    /// The insn that copies a value of `mode` between two registers. It has one result and one argument.
    pub fn copy_insn(&self, mode: Mode, to: Register, from: Register) -> Option<InsnCode> {
        self.transfers(TransferKind::Copy, mode).find(|&code| {
            self.registers(self.results(code)[0].constraints).contains(to)
                && self.registers(self.arguments(code)[0].constraints).contains(from)
        })
    }

    /// The insn that loads a value of `mode`. It has one result, and the arguments base and displacement.
    pub fn load_insn(&self, mode: Mode, to: Register) -> Option<InsnCode> {
        self.transfers(TransferKind::Load, mode)
            .find(|&code| self.registers(self.results(code)[0].constraints).contains(to))
    }

    /// The insn that stores a value of `mode`. Its arguments are base, displacement and value.
    pub fn store_insn(&self, mode: Mode, from: Register) -> Option<InsnCode> {
        self.transfers(TransferKind::Store, mode)
            .find(|&code| self.registers(self.arguments(code)[2].constraints).contains(from))
    }

    fn transfers(&self, kind: TransferKind, mode: Mode) -> impl Iterator<Item = InsnCode> {
        let wanted =
            self.machine.transfers.iter().filter(move |transfer| transfer.kind == kind && transfer.mode == mode);
        wanted.map(|transfer| transfer.insn).filter(|&code| self.holds(self.machine[code].guard))
    }
}
