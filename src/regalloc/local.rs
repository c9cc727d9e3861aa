//! The local allocator: one pass over each block, for `-O0` and for functions too large for the greedy one.
//!
//! No register is live between blocks. A variable that another block reads is stored in a slot of its own as soon as it
//! is defined, and a block parameter lives in one. The rest stay in registers until their last use, and are stored only
//! if a call or a shortage takes the register away.

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;
use rcc_base::Diagnostic;
use rcc_machine::{Register, RegisterSet};
use rcc_rtl::{Block, Builder, Function, Insn, Op, Slot, Value};
use smallvec::SmallVec;

use crate::constraints::{Constraints, Demand, Operand, Role, Rules, register_of};
use crate::moves::{EdgeCode, Location, Move, Mover, Source, narrower, new_spill_slot};
use crate::registers::{Bank, Mask, bit};

/// An insn that reads more variables takes the general way.
const MOST_PLAIN_ARGUMENTS: usize = 2;

#[derive(Clone, Copy, Default)]
struct Variable {
    /// The number of the last insn of its block that reads it. The edges count as one more insn.
    last_use: u32,
    is_global: bool,
    register: Option<Register>,
    /// Where a call or a return will want it.
    hint: Option<Register>,
    slot: PackedOption<Slot>,
}

struct Allocator<'a> {
    rules: &'a Rules<'a>,
    mover: Mover<'a>,
    edge_code: EdgeCode,
    variables: SecondaryMap<Value, Variable>,
    holders: [Value; Register::LIMIT],
    occupied: RegisterSet,
    spare_slots: Vec<Slot>,
    /// The number of the insn being allocated.
    now: u32,
}

/// The registers that the operands of one insn have been given so far.
struct Claims {
    before: RegisterSet,
    after: RegisterSet,
}

/// The insns that are marked in `is_plain` are known to be so.
pub fn allocate(function: &mut Function, rules: &Rules, is_plain: &SecondaryMap<Insn, bool>) -> Result<(), Diagnostic> {
    let mut allocator = Allocator {
        rules,
        mover: Mover::new(rules),
        edge_code: EdgeCode::default(),
        variables: survey(function),
        holders: [Value::default(); Register::LIMIT],
        occupied: RegisterSet::EMPTY,
        spare_slots: Vec::new(),
        now: 0,
    };
    let mut constraints = Constraints::default();
    for position in 0..function.layout.len() {
        let block = function.layout[position];
        let mut builder = Builder::new(function, block);
        let insns = builder.rebuild(block);
        if position == 0 {
            builder.locate_at(insns[0]);
            allocator.receive_parameters(&mut builder);
        }
        for (index, &insn) in insns.iter().enumerate() {
            builder.locate_at(insn);
            if index + 1 < insns.len()
                && (is_plain[insn] || rules.is_plain(&builder, insn))
                && allocator.without_moves(&mut builder, insn)
            {
                continue;
            }
            rules.describe(&builder, insn, &mut constraints);
            allocator.insn(&mut builder, insn, &mut constraints)?;
            if index + 1 < insns.len() {
                allocator.retire(&mut builder, &constraints);
            }
        }
        allocator.leave(&mut builder, block, &constraints);
    }
    allocator.edge_code.place(function);
    Ok(())
}

fn survey(function: &Function) -> SecondaryMap<Value, Variable> {
    let mut variables: SecondaryMap<Value, Variable> = SecondaryMap::new();
    variables.resize(function.value_count());
    let mut now = 0;
    for &block in &function.layout {
        let note_use = |variables: &mut SecondaryMap<Value, Variable>, value, now| match function.defining_block(value)
        {
            Some(home) if home == block => variables[value].last_use = now,
            Some(_) => variables[value].is_global = true,
            None => {}
        };
        if block != function.entry() {
            function[block].parameters.iter().for_each(|&parameter| variables[parameter].is_global = true);
        }
        for &insn in &function[block].insns {
            now += 1;
            let arguments = function[insn].arguments();
            arguments.iter().for_each(|&argument| note_use(&mut variables, argument, now));
            let passed = match function[insn].op {
                Op::Call(call) | Op::TailCall(call) => &function[call].signature.parameters[..],
                Op::Return => &function.signature.results,
                _ => continue,
            };
            for (&argument, passed) in arguments.iter().rev().zip(passed.iter().rev()) {
                variables[argument].hint = Some(register_of(passed));
            }
        }
        now += 1;
        for &argument in function[block].edges.iter().flat_map(|edge| &edge.arguments) {
            note_use(&mut variables, argument, now);
        }
    }
    variables
}

impl Allocator<'_> {
    fn receive_parameters(&mut self, builder: &mut Builder) {
        for index in 0..builder.signature.parameters.len() {
            let parameter = builder[builder.block].parameters[index];
            self.hold(register_of(&builder.signature.parameters[index]), parameter);
            self.settle(builder, parameter, Role::Write);
        }
    }

    /// Allocates and retires a plain insn, if its arguments are in registers and one is free for any result.
    fn without_moves(&mut self, builder: &mut Builder, insn: Insn) -> bool {
        let (data, whole, now) = (&builder[insn], self.rules.whole(Bank::INTEGER), self.now + 1);
        let (&[] | &[_]) = data.results() else { return false };
        let mut free = whole & !Bank::INTEGER.mask(&self.occupied);
        let mut read = [(0, Value::default(), Register::ZERO); MOST_PLAIN_ARGUMENTS];
        let mut count = 0;
        for (index, &value) in data.operands.iter().enumerate().skip(data.result_count.into()) {
            if builder.is_variable(value) {
                let variable = &self.variables[value];
                let is_usable = |&register: &Register| register.is_integer() && whole & bit(register) != 0;
                let (Some(register), Some(place)) = (variable.register.filter(is_usable), read.get_mut(count)) else {
                    return false;
                };
                (*place, count) = ((index, value, register), count + 1);
                free |= if variable.last_use <= now { bit(register) } else { 0 };
            }
        }
        let mut written = None;
        if let &[result] = data.results() {
            let hint = self.variables[result].hint.filter(|&hint| hint.is_integer() && free & bit(hint) != 0);
            let Some(register) = hint.or_else(|| self.rules.registers.first(Bank::INTEGER, free)) else { return false };
            written = Some((result, register));
        }
        self.now = now;
        builder.keep(insn);
        for &(index, value, register) in &read[..count] {
            builder[insn].operands[index] = builder.register(register);
            self.settle(builder, value, Role::Read);
        }
        if let Some((result, register)) = written {
            builder[insn].operands[0] = builder.register(register);
            self.hold(register, result);
            self.settle(builder, result, Role::Write);
        }
        true
    }

    fn insn(&mut self, builder: &mut Builder, insn: Insn, constraints: &mut Constraints) -> Result<(), Diagnostic> {
        self.now += 1;
        // The choosiest operands go first, and arguments before the results that may reuse their registers.
        constraints.operands.sort_by_key(|operand| match operand.demand {
            Demand::Class(_, mask) => (mask.count_ones(), operand.role != Role::Read),
            Demand::Fixed(_) => (0, false),
            Demand::Tied(_) => (u32::MAX, false),
        });
        let mut claims = Claims { before: constraints.reserved_before, after: constraints.reserved_after };
        let mut chosen: SmallVec<[Register; 8]> = SmallVec::new();
        for operand in &constraints.operands {
            let same = |other: &Operand| (other.value, other.demand) == (operand.value, operand.demand);
            let register = match operand.demand {
                Demand::Fixed(register) => register,
                Demand::Tied(result) => {
                    chosen[constraints.operands.iter().take_while(|other| other.index != result).count()]
                }
                Demand::Class(bank, mask) => match constraints.operands[..chosen.len()].iter().position(same) {
                    Some(earlier) => chosen[earlier],
                    None => self.choose(operand, bank, mask, &mut claims).ok_or_else(|| shortage(builder, insn))?,
                },
            };
            chosen.push(register);
        }

        let mut overwritten = constraints.reserved_before | constraints.reserved_after;
        for (operand, &register) in constraints.operands.iter().zip(&chosen) {
            if operand.role == Role::Read {
                let from = self.source(builder, operand.value);
                if from == register.into() && !matches!(operand.demand, Demand::Tied(_)) {
                    continue;
                }
                let mut mode = self.rules.storage_mode(builder, operand.value);
                if let Demand::Tied(result) = operand.demand {
                    mode = narrower(mode, self.rules.storage_mode(builder, builder[insn].operands[result as usize]));
                }
                self.mover.add(Location::Register(register), from, mode);
            }
            overwritten.insert(register);
        }
        for register in (overwritten & self.occupied).iter() {
            self.evict(builder, register);
        }
        self.mover.flush(builder, || self.occupied | claims.before | claims.after);

        for (operand, &register) in constraints.operands.iter().zip(&chosen) {
            builder[insn].operands[operand.index as usize] = builder.register(register);
            if operand.role != Role::Read {
                self.hold(register, operand.value);
            }
        }
        builder.keep(insn);
        Ok(())
    }

    /// Picks a register of the class: the one that holds the value, else a free one, else the one needed latest.
    fn choose(&self, operand: &Operand, bank: Bank, class: Mask, claims: &mut Claims) -> Option<Register> {
        let variable = &self.variables[operand.value];
        let mut allowed = class;
        if operand.role != Role::Write {
            allowed &= !bank.mask(&claims.before);
        }
        if operand.role != Role::Read {
            allowed &= !bank.mask(&claims.after);
        }
        let mut free = allowed & !bank.mask(&self.occupied);
        if operand.role == Role::Write {
            let is_dying = |&register: &Register| self.variables[self.holders[register.index()]].last_use <= self.now;
            let read = allowed & bank.mask(&claims.before) & !free;
            free |= bank.members(read).filter(is_dying).map(bit).sum::<Mask>();
        }
        let within = |mask: Mask| move |&register: &Register| Bank::of(register) == bank && mask & bit(register) != 0;
        let register = (variable.register.filter(within(allowed)))
            .or(variable.hint.filter(within(free)))
            .or_else(|| self.rules.registers.first(bank, free))
            .or_else(|| bank.members(allowed).max_by_key(|held| self.variables[self.holders[held.index()]].last_use))?;
        if operand.role != Role::Write {
            claims.before.insert(register);
        }
        if operand.role != Role::Read {
            claims.after.insert(register);
        }
        Some(register)
    }

    fn retire(&mut self, builder: &mut Builder, constraints: &Constraints) {
        for operand in &constraints.operands {
            self.settle(builder, operand.value, operand.role);
        }
    }

    /// Stores a new global variable, and frees what a variable holds once its block has no more use for it.
    #[inline]
    fn settle(&mut self, builder: &mut Builder, value: Value, role: Role) {
        let Variable { last_use, is_global, register, slot, .. } = self.variables[value];
        if let Some(register) = register {
            let is_fixed = !self.rules.registers.allocatable.contains(register);
            if role != Role::Read && (is_global || is_fixed && last_use > self.now) {
                self.store(builder, value, register);
            }
            if last_use <= self.now || is_fixed {
                self.release(register);
            }
        }
        // After a second return from `setjmp`, a variable is read again beyond its last use.
        if last_use == self.now && !is_global && !builder.calls_returns_twice {
            self.spare_slots.extend(slot.expand());
            self.variables[value].slot = None.into();
        }
    }

    fn leave(&mut self, builder: &mut Builder, block: Block, terminator: &Constraints) {
        let mut edge_code = std::mem::take(&mut self.edge_code);
        for index in 0..builder[block].edges.len() {
            edge_code.collect(builder, index, |builder| {
                for operand in terminator.operands.iter().filter(|operand| operand.role != Role::Read) {
                    if let Variable { is_global: true, register: Some(register), .. } = self.variables[operand.value] {
                        self.store(builder, operand.value, register);
                    }
                }
                let target = builder[block].edges[index].target;
                for position in 0..builder[target].parameters.len() {
                    let parameter = builder[target].parameters[position];
                    let argument = builder[block].edges[index].arguments[position];
                    let from = self.source(builder, argument);
                    let to = Location::Slot(self.slot(builder, parameter));
                    self.mover.add(to, from, self.rules.storage_mode(builder, parameter));
                }
                self.mover.flush(builder, || self.occupied);
            });
        }
        self.edge_code = edge_code;
        self.now += 1;
        self.occupied.iter().for_each(|register| self.release(register));
    }

    fn source(&mut self, function: &mut Function, value: Value) -> Source {
        match self.variables[value].register {
            Some(register) => register.into(),
            None if function.is_variable(value) => Source::At(Location::Slot(self.slot(function, value))),
            None => Source::Constant(value),
        }
    }

    /// A global variable's slot is new, since a block that comes later may run in between.
    fn slot(&mut self, function: &mut Function, value: Value) -> Slot {
        let variable = &mut self.variables[value];
        if variable.slot.is_none() {
            let mode = self.rules.storage_mode(function, value);
            let spare =
                self.spare_slots.pop_if(|&mut slot| !variable.is_global && function[slot].size >= mode.bytes().into());
            variable.slot = spare.unwrap_or_else(|| new_spill_slot(function, mode)).into();
        }
        variable.slot.unwrap()
    }

    fn store(&mut self, builder: &mut Builder, value: Value, register: Register) {
        let to = Location::Slot(self.slot(builder, value));
        self.mover.emit(builder, Move { to, from: register.into(), mode: self.rules.storage_mode(builder, value) });
    }

    fn evict(&mut self, builder: &mut Builder, register: Register) {
        let value = self.holders[register.index()];
        let variable = self.variables[value];
        if variable.last_use > self.now && variable.slot.is_none() {
            self.store(builder, value, register);
        }
        self.release(register);
    }

    fn hold(&mut self, register: Register, value: Value) {
        self.holders[register.index()] = value;
        self.occupied.insert(register);
        self.variables[value].register = Some(register);
    }

    fn release(&mut self, register: Register) {
        self.variables[self.holders[register.index()]].register = None;
        self.occupied.remove(register);
    }
}

fn shortage(function: &Function, insn: Insn) -> Diagnostic {
    let message = match function[insn].op {
        Op::Asm(_) => "'asm' operand has impossible constraints: there are too few registers for all its operands",
        _ => "too few registers are left for this operation",
    };
    Diagnostic::error(function[insn].location, message)
}
