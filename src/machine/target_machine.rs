//! The machine as one target sees it: every condition that depends only on the target is evaluated once, here.

use std::ops::Deref;
use std::sync::OnceLock;

use bitvec::vec::BitVec;
use rcc_base::Arrange;

use crate::core::Timings;
use crate::{
    Abilities, BinaryOperator, ConstraintSet, Core, DescribedBuiltin, Expression, ExtensionDefinition, FieldKind,
    Guard, Id, Leaves, Machine, Mode, Register, RegisterRole, RegisterSet, Target,
};

/// Making one takes microseconds, so a change of ISA within a file simply makes another.
#[derive(Clone)]
pub struct TargetMachine<'m> {
    pub machine: &'m Machine,
    pub target: Target,
    pub(crate) tune: Id<Core>,
    pub(crate) timings: Timings,
    pub(crate) abilities: OnceLock<Abilities>,
    pub(crate) selections: OnceLock<crate::Selections>,
    pub(crate) costs: crate::operations::KnownCosts,
    extensions: BitVec,
    guards: Vec<bool>,
    constraint_sets: Vec<RegisterSet>,
    present: RegisterSet,
    fixed: RegisterSet,
    callee_saved: RegisterSet,
}

/// Why a condition is false for a target.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub struct Lack<'m> {
    /// The outermost named condition that is false, such as `TARGET_VECTOR`.
    pub condition: Option<&'m str>,
    /// An extension that is wanted, in lower case.
    pub extension: Option<&'m str>,
    /// The XLEN that is wanted.
    pub xlen: Option<u32>,
}

impl<'m> TargetMachine<'m> {
    pub fn new(machine: &'m Machine, target: Target) -> TargetMachine<'m> {
        let mut this = TargetMachine {
            extensions: machine.extensions.iter().map(|extension| target.isa.has(&machine[extension.name])).collect(),
            machine,
            target,
            tune: Id::new(0),
            timings: machine.unknown_timings(),
            abilities: OnceLock::new(),
            selections: OnceLock::new(),
            costs: Default::default(),
            guards: Vec::new(),
            constraint_sets: Vec::new(),
            present: RegisterSet::EMPTY,
            fixed: RegisterSet::EMPTY,
            callee_saved: RegisterSet::EMPTY,
        };
        this.guards = machine.guards.iter().map(|guard| this.target_value(guard.test) != 0).collect();
        let files = machine.register_files.iter().filter(|file| this.holds(file.guard));
        this.present = files.fold(RegisterSet::EMPTY, |set, file| set | file.registers());
        this.present = this.present - this.with_role(RegisterRole::Absent);
        this.fixed = this.with_role(RegisterRole::Fixed);
        this.callee_saved = this.with_role(RegisterRole::CalleeSaved) & this.present;
        this.constraint_sets = machine.constraint_sets.iter().map(|set| this.union_of_classes(set)).collect();
        this
    }

    /// Chooses the core that costs are taken from. Returns whether there is one of that name.
    pub fn set_tune(&mut self, name: &str) -> bool {
        let Some(core) = self.machine.core_named(name) else { return false };
        (self.tune, self.timings, self.costs) = (core, self.machine.unknown_timings(), Default::default());
        true
    }

    /// The same core and reserved registers, with another target or with a description that extends this one.
    pub fn retargeted<'n>(&self, machine: &'n Machine, target: Target) -> TargetMachine<'n> {
        let mut changed = TargetMachine { tune: self.tune, ..TargetMachine::new(machine, target) };
        changed.fixed |= self.fixed;
        changed
    }

    /// The machine that a `target` attribute such as `arch=+zbb;tune=rocket` asks for.
    pub fn with_target_attribute(&self, attribute: &str) -> Result<TargetMachine<'m>, String> {
        let mut changed = self.clone();
        let mut settings: Vec<_> = attribute.split(';').map(str::trim).filter(|setting| !setting.is_empty()).collect();
        // A processor only supplies what the other settings leave unsaid.
        settings.arrange_by_key(|setting| !setting.starts_with("cpu="));
        for setting in settings {
            match setting.split_once('=') {
                Some(("cpu", name)) => {
                    let arch = self.processor_arch(name, |_| false).ok_or(format!("there is no core '{name}'"))?;
                    changed = changed.with_target_attribute(&format!("arch={arch};tune={name}"))?;
                }
                Some(("arch", changes)) => {
                    let isa = self.modify_arch(&changed.target.isa, changes)?;
                    if isa.xlen != self.target.isa.xlen || isa.flen() < self.target.abi.flen() {
                        return Err(format!("it does not suit the ABI {}", self.target.abi.name()));
                    }
                    changed = changed.retargeted(self.machine, Target { isa, ..self.target.clone() });
                }
                Some(("tune", core)) if changed.set_tune(core) => {}
                Some(("tune", core)) => return Err(format!("there is no core '{core}' to tune for")),
                _ => return Err(format!("'{setting}' is not 'arch=', 'cpu=' or 'tune='")),
            }
        }
        Ok(changed)
    }

    /// What is wrong with an argument of a builtin, which is the constant `integer` or no constant.
    pub fn builtin_argument_fault(
        &self,
        builtin: &DescribedBuiltin,
        number: usize,
        integer: Option<i64>,
    ) -> Option<String> {
        let field = &self[self[builtin.parameters][number]];
        let fits = |integer| field.store(integer, self.target.isa.xlen).is_some();
        if field.kind == FieldKind::Register || integer.is_some_and(fits) {
            return None;
        }
        let ((low, high), name) = (field.written_range(), &self[builtin.name]);
        let step = if field.alignment > 1 { format!(", and a multiple of {}", field.alignment) } else { String::new() };
        Some(format!("argument {} of '{name}' must be a constant from {low} to {high}{step}", number + 1))
    }

    /// Keeps the allocator from a register, as `-ffixed-REG` and a global register variable do.
    pub fn fix_register(&mut self, register: Register) {
        self.fixed.insert(register);
    }

    #[inline]
    pub fn holds(&self, guard: Id<Guard>) -> bool {
        self.guards[guard.index()]
    }

    #[inline]
    pub fn has_extension(&self, extension: Id<ExtensionDefinition>) -> bool {
        self.extensions[extension.index()]
    }

    /// The value of an expression that has no operands.
    pub fn target_value(&self, expression: Id<Expression>) -> i64 {
        self.evaluate(expression, &Leaves, &[])
    }

    /// The registers that an operand may be in. Fixed ones are among them.
    #[inline]
    pub fn registers(&self, constraints: Id<ConstraintSet>) -> RegisterSet {
        self.constraint_sets[constraints.index()]
    }

    /// The registers that the target has.
    #[inline]
    pub fn present_registers(&self) -> RegisterSet {
        self.present
    }

    #[inline]
    pub fn is_present(&self, register: Register) -> bool {
        self.present.contains(register)
    }

    #[inline]
    pub fn fixed_registers(&self) -> RegisterSet {
        self.fixed
    }

    #[inline]
    pub fn allocatable_registers(&self) -> RegisterSet {
        self.present - self.fixed
    }

    /// The registers that a function must give back as it found them. Of a floating-point register, that is as many
    /// bits as the ABI passes in one.
    #[inline]
    pub fn callee_saved_registers(&self) -> RegisterSet {
        self.callee_saved
    }

    /// The registers in which a value of `mode` survives a call.
    pub fn preserved_registers(&self, mode: Mode) -> RegisterSet {
        if mode.bits() > self.target.abi.flen() { self.callee_saved - RegisterSet::FLOAT } else { self.callee_saved }
    }

    /// The allocatable registers, most preferred first.
    pub fn allocation_order(&self) -> impl Iterator<Item = Register> {
        let listed: RegisterSet = self.machine.allocation_order.iter().copied().collect();
        let allocatable = self.allocatable_registers();
        let order = self.machine.allocation_order.iter().copied().chain((allocatable - listed).iter());
        order.filter(move |&register| allocatable.contains(register))
    }

    /// The widest mode that the register holds on this target.
    pub fn register_mode(&self, register: Register) -> Mode {
        match self.machine.register_file(register).mode {
            Mode::Void => self.target.word_mode(),
            Mode::DF if register.is_float() && self.target.isa.flen() == 32 => Mode::SF,
            mode => mode,
        }
    }

    /// What the target lacks, for a guard's test that is false or a constraint's class that is `NO_REGS`.
    pub fn lack(&self, expression: Id<Expression>) -> Lack<'m> {
        let machine = self.machine;
        match machine[expression] {
            Expression::Extension(extension) => {
                let name = &machine[machine[extension].name];
                Lack { extension: (!name.is_empty()).then_some(name), ..Lack::default() }
            }
            Expression::Named(id) => {
                Lack { condition: Some(&machine[machine[id].name]), ..self.lack(machine[id].value) }
            }
            Expression::Binary { operator: BinaryOperator::And, left, right } => {
                self.lack(if self.target_value(left) == 0 { left } else { right })
            }
            Expression::Binary { operator: BinaryOperator::Or, left, .. } => self.lack(left),
            Expression::Conditional { test, then, .. } => {
                self.lack(if self.target_value(test) == 0 { test } else { then })
            }
            _ if self.depends_on_xlen(expression) => Lack { xlen: Some(96 - self.target.isa.xlen), ..Lack::default() },
            _ => Lack::default(),
        }
    }

    fn depends_on_xlen(&self, expression: Id<Expression>) -> bool {
        match self.machine[expression] {
            Expression::Setting(setting) => setting == crate::Setting::Xlen,
            Expression::Named(id) => self.depends_on_xlen(self.machine[id].value),
            other => other.children().any(|child| self.depends_on_xlen(child)),
        }
    }

    fn with_role(&self, role: RegisterRole) -> RegisterSet {
        let uses = self.machine.register_uses.iter().filter(|row| row.role == role && self.holds(row.guard));
        uses.fold(RegisterSet::EMPTY, |set, row| set | row.registers)
    }

    fn union_of_classes(&self, set: &ConstraintSet) -> RegisterSet {
        let classes = self.machine[set.members].iter().map(|&member| self.reg_class_for_constraint(member));
        classes.fold(RegisterSet::EMPTY, |set, class| set | self.machine[class].registers) & self.present
    }
}

impl Deref for TargetMachine<'_> {
    type Target = Machine;
    #[inline]
    fn deref(&self) -> &Machine {
        self.machine
    }
}
