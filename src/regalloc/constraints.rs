//! What each insn asks of its operands' registers: the contract between selection, the allocators and the checker.

use std::cell::Cell;

use cranelift_entity::SecondaryMap;
use rcc_machine::{ArgumentKind, GroupWord, InsnCode, Mode, Register, RegisterSet};
use rcc_rtl::{
    AsmData, AsmOperandKind, Context, Effects, Function, Insn, InsnData, Op, Passed, Place, Value, ValueKind,
};
use smallvec::SmallVec;

use crate::registers::{Bank, Mask, Registers, call_clobbers};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Role {
    Read,
    Write,
    /// Written while arguments may still be read.
    EarlyWrite,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Demand {
    Class(Bank, Mask),
    /// The value may live anywhere, and is moved to this register before the insn, or from it afterwards.
    Fixed(Register),
    /// The value may live anywhere, and is moved to the register of this result, which is an early write.
    Tied(u16),
}

/// An operand that needs a register. It is a variable, unless it is an argument that is fixed or tied.
#[derive(Clone, Copy, Debug)]
pub struct Operand {
    pub value: Value,
    /// Its position among the insn's results and arguments.
    pub index: u16,
    pub role: Role,
    pub demand: Demand,
}

#[derive(Default)]
pub struct Constraints {
    pub operands: SmallVec<[Operand; 8]>,
    /// Whether either set has members.
    pub reserves: bool,
    /// While the arguments are read, these hold nothing but the arguments that are fixed to them.
    pub reserved_before: RegisterSet,
    /// Once the results are written, these hold nothing but the results that are fixed to them.
    pub reserved_after: RegisterSet,
}

/// A jump through ra or t0 is predicted as a return.
const LINK_REGISTERS: [Register; 2] = [Register::RETURN_ADDRESS, Register::integer(5)];

/// More than most functions use.
const RECENT_PATTERNS: usize = 128;

pub struct Rules<'a> {
    pub registers: &'a Registers<'a>,
    pub context: &'a Context<'a>,
    /// The variables that do not live in their mode's default bank.
    banks: SecondaryMap<Value, Option<Bank>>,
    /// Empty until the function has been prepared.
    pub groups: crate::groups::Places,
    /// What [`Rules::plain_operands`] gave.
    recent_patterns: [Cell<Option<(InsnCode, u16)>>; RECENT_PATTERNS],
}

impl<'a> Rules<'a> {
    pub fn new(registers: &'a Registers<'a>, context: &'a Context<'a>) -> Rules<'a> {
        let recent_patterns = [const { Cell::new(None) }; RECENT_PATTERNS];
        Rules { registers, context, banks: SecondaryMap::new(), groups: Default::default(), recent_patterns }
    }

    #[inline]
    pub fn bank(&self, function: &Function, value: Value) -> Bank {
        self.banks[value].unwrap_or_else(|| self.registers.default_bank(function.mode(value)))
    }

    pub fn set_bank(&mut self, value: Value, bank: Bank) {
        self.banks[value] = Some(bank);
    }

    #[inline]
    pub fn storage_mode(&self, function: &Function, value: Value) -> Mode {
        self.registers.storage_mode(function.mode(value), self.bank(function, value))
    }

    /// Every register of the bank that may be allocated.
    #[inline]
    pub fn whole(&self, bank: Bank) -> Mask {
        bank.mask(&self.registers.allocatable)
    }

    /// If the value is a constant that one insn can make again anywhere, that insn.
    pub fn recipe(&self, function: &Function, value: Value) -> Option<Insn> {
        let ValueKind::Result(insn) = function.kind(value) else { return None };
        let data = &function[insn];
        let is_constant = |&argument: &Value| match function.kind(argument) {
            ValueKind::Register(register) => register == Register::ZERO,
            _ => !function.is_variable(argument),
        };
        let Op::Machine(code, Effects::NONE) = data.op else { return None };
        let machine = self.registers.machine;
        let bank = self.bank(function, value);
        (data.result_count == 1
            && data.arguments().iter().all(is_constant)
            && machine.clobbers(code).is_empty()
            && self.whole(bank) & !bank.mask(&machine.registers(machine.results(code)[0].constraints)) == 0)
            .then_some(insn)
    }

    /// Whether the insn asks only that each of its variables be in some integer register, as most do.
    #[inline]
    pub fn is_plain(&self, function: &Function, insn: Insn) -> bool {
        let data = &function[insn];
        let Op::Machine(code, _) = data.op else { return false };
        let recent = &self.recent_patterns[code.index() % RECENT_PATTERNS];
        let plain = match recent.get() {
            Some((known, plain)) if known == code => plain,
            _ => self.plain_operands(code),
        };
        recent.set(Some((code, plain)));
        plain != 0
            && data.operands.iter().enumerate().all(|(index, &value)| {
                if function.is_variable(value) {
                    plain >> index & 1 != 0 && self.bank(function, value) == Bank::INTEGER
                } else {
                    index >= data.result_count.into()
                }
            })
    }

    /// A bit for each operand that takes any integer register, and one more. It is zero if the pattern is never plain.
    #[cold]
    fn plain_operands(&self, code: InsnCode) -> u16 {
        let (machine, whole) = (self.registers.machine, self.whole(Bank::INTEGER));
        let takes_any = |constraints| whole & !Bank::INTEGER.mask(&machine.registers(constraints)) == 0;
        let (results, arguments) = (machine.results(code), machine.arguments(code));
        let may_be_plain = machine[code].clobbers.is_none()
            && !machine[code].flags.has_groups
            && whole != 0
            && results.len() + arguments.len() < u16::BITS as usize
            && results.iter().all(|slot| !slot.is_early_clobber)
            && !arguments.iter().any(|slot| matches!(slot.kind, ArgumentKind::Tied(_)));
        if !may_be_plain {
            return 0;
        }
        let results = results.iter().map(|slot| takes_any(slot.constraints));
        let arguments = arguments.iter().map(|slot| slot.kind == ArgumentKind::Base || takes_any(slot.constraints));
        results.chain(arguments).rfold(1, |bits, is_plain| bits << 1 | u16::from(is_plain))
    }

    /// Replaces `constraints` with those of `insn`. Results come first.
    pub fn describe(&self, function: &Function, insn: Insn, constraints: &mut Constraints) {
        constraints.operands.clear();
        if constraints.reserves {
            constraints.reserved_before = RegisterSet::EMPTY;
            constraints.reserved_after = RegisterSet::EMPTY;
            constraints.reserves = false;
        }
        let data = &function[insn];
        if self.is_plain(function, insn) {
            let demand = Demand::Class(Bank::INTEGER, self.whole(Bank::INTEGER));
            for (index, &value) in (0..).zip(&data.operands).filter(|&(_, &value)| function.is_variable(value)) {
                let role = if index < data.result_count.into() { Role::Write } else { Role::Read };
                constraints.operands.push(Operand { value, index, role, demand });
            }
            return;
        }
        let mut describer = Describer { rules: self, function, data, constraints };
        match data.op {
            Op::Machine(code, _) => describer.machine(insn, code),
            Op::Copy => describer.copy(),
            Op::Placed(_) => {
                for (index, &operand) in data.operands.iter().enumerate() {
                    let role = if index < data.result_count.into() { Role::Write } else { Role::Read };
                    let is_float = function.mode(operand).is_float();
                    describer.in_class(index, role, if is_float { RegisterSet::FLOAT } else { RegisterSet::INTEGER });
                }
            }
            Op::Asm(asm) => describer.asm(&function[asm]),
            Op::Call(call) => {
                let call = &function[call];
                describer.passed(0, &call.signature.results, Role::Write);
                describer.call(&call.signature.parameters, self.registers.allocatable);
                let clobbers = if call.returns_twice {
                    self.registers.allocatable
                } else {
                    call_clobbers(call, self.context) - self.registers.preserved
                };
                constraints.reserved_after |= clobbers | constraints.reserved_before;
                constraints.reserves = true;
            }
            // The callee-saved registers have been restored by the time of the jump.
            Op::TailCall(call) => describer
                .call(&function[call].signature.parameters, self.registers.allocatable - self.registers.callee_saved),
            Op::Return => describer.passed(0, &function.signature.results, Role::Read),
            Op::TableJump(_) | Op::IndirectJump => describer.jump_target(0, self.registers.allocatable),
            _ => {
                for index in 0..data.operands.len() {
                    let role = if index < data.result_count.into() { Role::Write } else { Role::Read };
                    describer.in_class(index, role, RegisterSet::INTEGER);
                }
            }
        }
    }
}

/// The register of a parameter or result, now that legalization has dealt with every other kind of place.
pub fn register_of(passed: &Passed) -> Register {
    match passed.place {
        Place::Register(register) => register,
        place => panic!("a value is still passed in {place:?}"),
    }
}

struct Describer<'a> {
    rules: &'a Rules<'a>,
    function: &'a Function,
    data: &'a InsnData,
    constraints: &'a mut Constraints,
}

impl Describer<'_> {
    #[inline]
    fn push(&mut self, index: usize, role: Role, demand: Demand) {
        self.constraints.operands.push(Operand { value: self.data.operands[index], index: index as u16, role, demand });
    }

    #[inline]
    fn in_class(&mut self, index: usize, role: Role, class: RegisterSet) {
        let value = self.data.operands[index];
        if !self.function.is_variable(value) {
            return;
        }
        let bank = self.rules.bank(self.function, value);
        match bank.mask(&class) & self.rules.whole(bank) {
            0 => self.in_other_bank(index, role, class),
            usable => self.push(index, role, Demand::Class(bank, usable)),
        }
    }

    #[cold]
    fn in_other_bank(&mut self, index: usize, role: Role, class: RegisterSet) {
        let usable = |bank: Bank| bank.mask(&class) & self.rules.whole(bank);
        let bank = Bank::all().rev().max_by_key(|&bank| usable(bank).count_ones()).unwrap_or(Bank::INTEGER);
        self.push(index, role, Demand::Class(bank, usable(bank)));
    }

    /// An operand that has only one integer register to go in is moved there, as an argument of a call is.
    #[inline]
    fn in_own_class(&mut self, index: usize, role: Role, class: RegisterSet) {
        let choices = Bank::INTEGER.mask(&class);
        if choices.is_power_of_two()
            && choices & self.rules.whole(Bank::INTEGER) != 0
            && let Some(only) = class.first().filter(|&first| class == RegisterSet::only(first))
            && self.function.is_variable(self.data.operands[index])
        {
            return self.fixed(index, role, only);
        }
        self.in_class(index, role, class);
    }

    fn fixed(&mut self, index: usize, role: Role, register: Register) {
        self.push(index, role, Demand::Fixed(register));
        self.constraints.reserves = true;
        if role != Role::Write {
            self.constraints.reserved_before.insert(register);
        }
        if role != Role::Read {
            self.constraints.reserved_after.insert(register);
        }
    }

    /// Puts an argument in the register of a result that has been described.
    fn tie(&mut self, index: usize, result: u8) {
        if let ValueKind::Register(register) = self.function.kind(self.data.operands[result as usize]) {
            // Vector operands have been placed already.
            if register.is_vector() {
                return;
            }
            return self.fixed(index, Role::Read, register);
        }
        let mut operands = self.constraints.operands.iter_mut();
        let output = operands.find(|operand| operand.index == u16::from(result)).expect("a tie names a result");
        if let Demand::Fixed(register) = output.demand {
            return self.fixed(index, Role::Read, register);
        }
        output.role = Role::EarlyWrite;
        self.push(index, Role::Read, Demand::Tied(result.into()));
    }

    fn clobber(&mut self, clobbers: RegisterSet) {
        self.constraints.reserves = true;
        self.constraints.reserved_before |= clobbers;
        self.constraints.reserved_after |= clobbers;
    }

    #[cold]
    fn in_group(&mut self, (insn, index): (Insn, usize), role: Role, word: GroupWord) {
        match self.rules.groups.get(&(insn, index - usize::from(word.index))) {
            Some(first) => self.fixed(index, role, Register(first.0 + word.index)),
            None => self.in_class(index, role, RegisterSet::INTEGER),
        }
    }

    #[inline]
    fn machine(&mut self, insn: Insn, code: InsnCode) {
        let machine = self.rules.registers.machine;
        let results = machine.results(code);
        for (index, result) in results.iter().enumerate() {
            let role = if result.is_early_clobber { Role::EarlyWrite } else { Role::Write };
            if result.word.is_alone() {
                self.in_own_class(index, role, machine.registers(result.constraints));
            } else {
                self.in_group((insn, index), role, result.word);
            }
        }
        for (index, argument) in (results.len()..).zip(machine.arguments(code)) {
            match argument.kind {
                ArgumentKind::Tied(result) => self.tie(index, result),
                ArgumentKind::Base => self.in_class(index, Role::Read, RegisterSet::INTEGER),
                _ if !argument.word.is_alone() => self.in_group((insn, index), Role::Read, argument.word),
                _ => self.in_own_class(index, Role::Read, machine.registers(argument.constraints)),
            }
        }
        if machine.machine[code].clobbers.is_some() {
            self.clobber(machine.clobbers(code));
        }
    }

    /// A copy's operands all get the same register, so the moves around it do its work.
    fn copy(&mut self) {
        let [result, source] = [self.data.result(), self.data.argument(0)];
        match (self.function.kind(result), self.function.kind(source)) {
            (ValueKind::Register(_), _) => self.tie(1, 0),
            (_, ValueKind::Register(register)) if Bank::of(register) == self.rules.bank(self.function, result) => {
                self.fixed(0, Role::Write, register);
            }
            _ => {
                self.in_class(0, Role::Write, self.rules.registers.allocatable);
                self.tie(1, 0);
            }
        }
    }

    fn passed(&mut self, first: usize, passed: &[Passed], role: Role) {
        for (index, passed) in (first..).zip(passed) {
            self.fixed(index, role, register_of(passed));
        }
    }

    fn call(&mut self, parameters: &[Passed], callee_class: RegisterSet) {
        let callee = self.data.result_count.into();
        self.passed(callee + 1, parameters, Role::Read);
        self.jump_target(callee, callee_class - self.constraints.reserved_before);
    }

    fn jump_target(&mut self, index: usize, class: RegisterSet) {
        self.in_class(index, Role::Read, (class & RegisterSet::INTEGER) - LINK_REGISTERS.into_iter().collect());
    }

    fn asm(&mut self, asm: &AsmData) {
        let slot = |argument: u8| usize::from(self.data.result_count) + usize::from(argument);
        for operand in &asm.operands {
            let AsmOperandKind::Output { result, .. } = operand.kind else { continue };
            let tied_input = asm.operands.iter().find(
                |input| matches!(input.kind, AsmOperandKind::Input { tied_result, .. } if tied_result == Some(result)),
            );
            let role = if operand.early_clobber { Role::EarlyWrite } else { Role::Write };
            match operand.pinned.or(tied_input.and_then(|input| input.pinned)) {
                Some(register) => self.fixed(result.into(), role, register),
                None => self.in_class(result.into(), role, operand.registers),
            }
        }
        for operand in &asm.operands {
            match (operand.kind, operand.pinned) {
                (AsmOperandKind::Output { initial: None, .. }, _) => {}
                (AsmOperandKind::Output { result, initial: Some(argument) }, _)
                | (AsmOperandKind::Input { argument, tied_result: Some(result) }, _) => {
                    self.tie(slot(argument), result)
                }
                (AsmOperandKind::Input { argument, .. }, Some(register)) if operand.registers.contains(register) => {
                    self.fixed(slot(argument), Role::Read, register);
                }
                (AsmOperandKind::Input { argument, .. }, _) => {
                    self.in_class(slot(argument), Role::Read, operand.registers)
                }
                (AsmOperandKind::Memory { argument, .. }, _) => {
                    self.in_class(slot(argument), Role::Read, RegisterSet::INTEGER)
                }
            }
        }
        self.clobber(asm.clobbers);
    }
}
