//! Proves that an allocation keeps a function's meaning, knowing nothing of how it was made.
//!
//! The allocated function is run symbolically. Each register and spill slot holds a set of the original values: an
//! original insn puts its results in registers, a move copies a set, entering a block adds each parameter wherever its
//! argument is, and where paths meet only what all agree on is kept. Once that settles, every original insn must find
//! each argument in the register that it reads, and that register must be one that it accepts.

use cranelift_entity::{EntityRef, SecondaryMap};
use rcc_machine::{Register, RegisterSet};
use rcc_rtl::analysis::ControlFlow;
use rcc_rtl::{Block, Edge, Function, Insn, InsnData, Op, Operands, Slot, Value, ValueKind};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use crate::constraints::{Constraints, Demand, Role, Rules, register_of};
use crate::registers::{Bank, bit};

type Verdict = Result<(), String>;
type Names = SmallVec<[Value; 2]>;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
enum Cell {
    Register(Register),
    Slot(Slot),
}

type State = FxHashMap<Cell, Names>;

struct Checker<'a> {
    original: &'a Function,
    allocated: &'a Function,
    rules: &'a Rules<'a>,
    /// Insns that make the same constant go by the name of one result.
    constants: FxHashMap<(Op, Operands), Value>,
    constraints: Constraints,
}

pub fn check(original: &Function, allocated: &Function, rules: &Rules) -> Verdict {
    let mut checker =
        Checker { original, allocated, rules, constants: FxHashMap::default(), constraints: Constraints::default() };
    for &block in &original.layout {
        for &insn in original[block].insns.iter().filter(|&&insn| makes_constant(original, rules, insn)) {
            checker.constants.entry(key(&original[insn])).or_insert(original[insn].result());
        }
        checker.check_order(block)?;
    }
    let parameters = original.signature.parameters.iter().zip(&original[original.entry()].parameters);
    let mut states: SecondaryMap<Block, Option<State>> = SecondaryMap::new();
    states[allocated.entry()] =
        Some(parameters.map(|(passed, &value)| (Cell::Register(register_of(passed)), smallvec![value])).collect());

    // States only shrink, so what is missing on any visit is missing in the end.
    let flow = ControlFlow::of(allocated);
    let mut pending = std::collections::BTreeSet::from([0]);
    let mut arrivals: SecondaryMap<Block, Option<&Edge>> = SecondaryMap::new();
    while let Some(position) = pending.pop_first() {
        let block = flow.order[position as usize];
        let mut state = states[block].clone().unwrap_or_default();
        for &insn in &allocated[block].insns {
            checker.step(insn, &mut state).map_err(|fault| format!("{block}: {insn}: {fault}"))?;
        }
        for (index, edge) in allocated[block].edges.iter().enumerate() {
            // A new block stands for the original edge that it was put on.
            let taken = original.blocks.get(block).map_or(arrivals[block], |data| data.edges.get(index));
            let taken = taken.ok_or_else(|| format!("{block} has a new edge"))?;
            let mut leaving = state.clone();
            if !original.blocks.is_valid(edge.target) {
                arrivals[edge.target] = Some(taken);
            } else if edge.target == taken.target {
                checker.pass_arguments(taken, &mut leaving);
            } else {
                return Err(format!("an edge of {block} goes astray"));
            }
            if meet(&mut states[edge.target], leaving) {
                pending.insert(flow.position(edge.target));
            }
        }
    }
    Ok(())
}

fn makes_constant(function: &Function, rules: &Rules, insn: Insn) -> bool {
    function[insn].results().first().is_some_and(|&result| rules.recipe(function, result).is_some())
}

fn key(data: &InsnData) -> (Op, Operands) {
    (data.op, data.arguments().into())
}

/// Returns whether `state` changed.
fn meet(state: &mut Option<State>, other: State) -> bool {
    let Some(state) = state else {
        *state = Some(other);
        return true;
    };
    let mut has_changed = false;
    state.retain(|cell, names| {
        let count = names.len();
        names.retain(|name| other.get(cell).is_some_and(|others| others.contains(name)));
        has_changed |= names.len() != count;
        !names.is_empty()
    });
    has_changed
}

fn require(holds: bool, complaint: impl FnOnce() -> String) -> Verdict {
    if holds { Ok(()) } else { Err(complaint()) }
}

impl Checker<'_> {
    fn is_original(&self, insn: Insn) -> bool {
        insn.index() < self.original.insns.len()
    }

    /// Only an insn that makes a constant may be missing.
    fn check_order(&self, block: Block) -> Verdict {
        let counts = |&&insn: &&Insn| self.is_original(insn) && !makes_constant(self.original, self.rules, insn);
        let [before, after] =
            [self.original, self.allocated].map(|function| function[block].insns.iter().filter(counts));
        require(before.eq(after), || format!("{block} has lost or reordered insns"))
    }

    fn name(&self, value: Value) -> Value {
        self.rules.recipe(self.original, value).map_or(value, |insn| self.constants[&key(&self.original[insn])])
    }

    fn cell(&self, value: Value) -> Option<Cell> {
        match self.allocated.kind(value) {
            ValueKind::Register(register) => Some(Cell::Register(register)),
            ValueKind::Frame(slot, 0) => Some(Cell::Slot(slot)),
            _ => None,
        }
    }

    fn register(&self, value: Value) -> Result<Register, String> {
        match self.cell(value) {
            Some(Cell::Register(register)) => Ok(register),
            _ => Err(format!("{value} is not a register")),
        }
    }

    /// A value that no insn defines, be it a constant or a hard register, is also its own name.
    fn contents(&self, value: Value, state: &State) -> Names {
        let mut names = self.cell(value).and_then(|cell| state.get(&cell)).cloned().unwrap_or_default();
        let is_allocated =
            self.register(value).is_ok_and(|register| self.rules.registers.allocatable.contains(register));
        if value.index() < self.original.value_count() && !is_allocated {
            names.push(value);
        }
        names
    }

    fn pass_arguments(&self, edge: &Edge, state: &mut State) {
        if edge.arguments.is_empty() {
            return;
        }
        let mut receivers: FxHashMap<Value, Names> = FxHashMap::default();
        for (&argument, &parameter) in edge.arguments.iter().zip(&self.original[edge.target].parameters) {
            receivers.entry(self.name(argument)).or_default().push(parameter);
        }
        for names in state.values_mut() {
            let added: Names = names.iter().filter_map(|name| receivers.get(name)).flatten().copied().collect();
            names.retain(|name| self.original.kind(*name) != ValueKind::Parameter(edge.target));
            names.extend(added);
        }
    }

    fn step(&mut self, insn: Insn, state: &mut State) -> Verdict {
        if self.is_original(insn) {
            return self.run_original(insn, state);
        }
        let data = &self.allocated[insn];
        let names = match data.op {
            Op::Jump => return Ok(()),
            Op::Copy | Op::Load | Op::Store => self.contents(data.operands[1], state),
            _ => smallvec![*self.constants.get(&key(data)).ok_or("it repeats no original insn")?],
        };
        let cell = self.cell(data.operands[0]).ok_or("it moves to nowhere")?;
        if let Cell::Slot(slot) = cell {
            require(self.allocated[slot].size >= data.access.mode.bytes().into(), || format!("{slot} is too small"))?;
        }
        state.insert(cell, names);
        Ok(())
    }

    /// Reads the description, and not the constraints, since those rest on a choice that may be wrong.
    fn check_groups(&self, data: &InsnData) -> Verdict {
        let Op::Machine(code, _) = data.op else { return Ok(()) };
        let machine = self.rules.registers.machine;
        let results = machine.results(code).iter().map(|slot| (slot.word, slot.constraints));
        let slots = results.chain(machine.arguments(code).iter().map(|slot| (slot.word, slot.constraints)));
        for (index, (word, class)) in slots.enumerate().filter(|(_, slot)| !slot.0.is_alone()) {
            let (own, first) =
                (self.register(data.operands[index])?, self.register(data.operands[index - usize::from(word.index)])?);
            let is_placed =
                own.0 == first.0 + word.index && first.0 % word.count == 0 && machine.registers(class).contains(own);
            require(is_placed, || format!("{own:?} is not word {} of a group", word.index))?;
        }
        Ok(())
    }

    fn run_original(&mut self, insn: Insn, state: &mut State) -> Verdict {
        self.check_groups(&self.allocated[insn])?;
        self.rules.describe(self.original, insn, &mut self.constraints);
        let (before, after, constraints) = (&self.original[insn], &self.allocated[insn], &self.constraints);
        for (index, (old, new)) in before.operands.iter().zip(&after.operands).enumerate() {
            let is_described = constraints.operands.iter().any(|operand| usize::from(operand.index) == index);
            require(is_described || old == new && !self.original.is_variable(*old), || format!("{old} has no place"))?;
        }
        let mut written = RegisterSet::EMPTY;
        let mut written_early = RegisterSet::EMPTY;
        for operand in &constraints.operands {
            let (value, placed) = (operand.value, after.operands[operand.index as usize]);
            let register = self.register(placed)?;
            let is_accepted = match operand.demand {
                Demand::Fixed(fixed) => register == fixed,
                Demand::Tied(result) => placed == after.operands[result as usize],
                Demand::Class(bank, mask) => {
                    Bank::of(register) == bank
                        && mask & bit(register) != 0
                        && (operand.role == Role::Write || !constraints.reserved_before.contains(register))
                        && (operand.role == Role::Read || !constraints.reserved_after.contains(register))
                        && (operand.role != Role::Read || !written_early.contains(register))
                }
            };
            require(is_accepted, || format!("{value} may not be in {register:?}"))?;
            if operand.role == Role::Read {
                let names = self.contents(placed, state);
                require(names.contains(&self.name(value)), || format!("{register:?} holds {names:?}, not {value}"))?;
                continue;
            }
            require(!written.contains(register), || format!("two results are in {register:?}"))?;
            written.insert(register);
            if operand.role == Role::EarlyWrite {
                written_early.insert(register);
            }
        }
        for register in constraints.reserved_after.iter() {
            state.remove(&Cell::Register(register));
        }
        for operand in constraints.operands.iter().filter(|operand| operand.role != Role::Read) {
            let register = self.register(after.operands[operand.index as usize])?;
            state.insert(Cell::Register(register), smallvec![self.name(operand.value)]);
        }
        Ok(())
    }
}
