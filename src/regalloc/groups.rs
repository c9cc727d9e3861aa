//! Chooses the registers of the operands that are groups, such as the pair that holds a double on RV32.
//!
//! The words of a group are separate variables, which may live anywhere. Before either allocator runs, each group operand
//! is given a first register, and its words are then fixed operands like the arguments of a call. Any choice is right so
//! long as the groups of one insn do not collide. A good one needs no moves: values that flow into each other form a
//! *family* with one place, and families that are in use together get different places.

use cranelift_entity::SecondaryMap;
use rcc_base::{Arrange, Diagnostic};
use rcc_machine::{ArgumentKind, Register, RegisterSet};
use rcc_rtl::{Function, Insn, Op, Passed, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::constraints::{Role, Rules, register_of};

/// The first register of each group, by its insn and the position of its first word among the operands.
pub type Places = FxHashMap<(Insn, usize), Register>;

#[derive(Clone, Copy)]
struct Group {
    index: usize,
    words: u8,
    role: Role,
    starts: RegisterSet,
    /// Of a result, the position of the argument that is tied to it.
    tied: Option<usize>,
}

#[derive(Clone, Copy, Default)]
struct Family {
    parent: Option<Value>,
    /// The number of the last insn that uses it.
    end: u32,
    hint: Option<Register>,
    place: Option<Register>,
}

struct Planner<'a> {
    function: &'a Function,
    rules: &'a Rules<'a>,
    /// By the value of a group's first word.
    families: SecondaryMap<Value, Family>,
    /// For each register, the number of the insn up to which a family wants it.
    busy_until: [u32; Register::LIMIT],
}

pub fn plan(function: &Function, rules: &Rules) -> Result<Places, Diagnostic> {
    let mut planner = Planner { function, rules, families: SecondaryMap::new(), busy_until: [0; Register::LIMIT] };
    let insns = || (1..).zip(function.layout.iter().flat_map(|&block| &function[block].insns).copied());
    planner.join_families();
    planner.hint(&function[function.entry()].parameters, &function.signature.parameters);
    insns().for_each(|(number, insn)| planner.survey(number, insn));

    let mut places = Places::default();
    for (number, insn) in insns() {
        planner.place(number, insn, &mut places).ok_or_else(|| {
            Diagnostic::error(function[insn].location, "too few pairs of registers are left for this operation")
        })?;
    }
    Ok(places)
}

fn members(first: Register, words: u8) -> RegisterSet {
    (0..words).map(|word| Register(first.0 + word)).collect()
}

impl Planner<'_> {
    /// The groups that are chosen freely. Those that an insn reads come first.
    fn groups(&self, insn: Insn) -> SmallVec<[Group; 4]> {
        let Op::Machine(code, _) = self.function[insn].op else { return SmallVec::new() };
        let machine = self.rules.registers.machine;
        let (results, arguments) = (machine.results(code), machine.arguments(code));
        let slots = || (results.len()..).zip(arguments);
        let read = slots().filter(|(_, slot)| slot.word.leads() && slot.kind == ArgumentKind::Register).map(
            |(index, slot)| Group {
                index,
                words: slot.word.count,
                role: Role::Read,
                starts: machine.registers(slot.constraints),
                tied: None,
            },
        );
        let written = results.iter().enumerate().filter(|(_, slot)| slot.word.leads()).map(|(index, slot)| {
            let tied = slots().find(|(_, argument)| argument.kind == ArgumentKind::Tied(index as u8)).map(|it| it.0);
            let role = if slot.is_early_clobber || tied.is_some() { Role::EarlyWrite } else { Role::Write };
            Group { index, words: slot.word.count, role, starts: machine.registers(slot.constraints), tied }
        });
        read.chain(written).collect()
    }

    fn head(&mut self, value: Value) -> Value {
        let head = std::iter::successors(Some(value), |&member| self.families[member].parent).last().unwrap_or(value);
        if head != value {
            self.families[value].parent = Some(head);
        }
        head
    }

    fn family(&mut self, value: Value) -> &mut Family {
        let head = self.head(value);
        &mut self.families[head]
    }

    fn join(&mut self, first: Value, second: Value) {
        let heads = [self.head(first), self.head(second)];
        if heads[0] != heads[1] && self.function.is_variable(first) && self.function.is_variable(second) {
            self.families[heads[0].max(heads[1])].parent = Some(heads[0].min(heads[1]));
        }
    }

    fn join_families(&mut self) {
        let function = self.function;
        for &block in &function.layout {
            for &insn in &function[block].insns {
                for group in self.groups(insn) {
                    if let Some(tied) = group.tied {
                        self.join(function[insn].operands[group.index], function[insn].operands[tied]);
                    }
                }
            }
            for edge in &function[block].edges {
                for (&argument, &parameter) in edge.arguments.iter().zip(&function[edge.target].parameters) {
                    self.join(argument, parameter);
                }
            }
        }
    }

    fn hint(&mut self, values: &[Value], places: &[Passed]) {
        for (&value, passed) in values.iter().zip(places) {
            self.family(value).hint.get_or_insert(register_of(passed));
        }
    }

    fn survey(&mut self, number: u32, insn: Insn) {
        let function = self.function;
        let data = &function[insn];
        for &operand in &data.operands {
            self.family(operand).end = number;
        }
        match data.op {
            Op::Return => self.hint(data.arguments(), &function.signature.results),
            Op::Call(call) | Op::TailCall(call) => {
                self.hint(&data.arguments()[1..], &function[call].signature.parameters);
                self.hint(data.results(), &function[call].signature.results);
            }
            _ => {}
        }
    }

    fn place(&mut self, number: u32, insn: Insn, places: &mut Places) -> Option<()> {
        let (function, registers) = (self.function, self.rules.registers);
        let Op::Machine(code, _) = function[insn].op else { return Some(()) };
        let usable = registers.allocatable - registers.machine.clobbers(code) - self.only_choices(insn);
        let (mut read, mut written) = (RegisterSet::EMPTY, RegisterSet::EMPTY);
        let mut groups = self.groups(insn);
        // A tied result is also read, and is the costliest to move.
        groups.arrange_by_key(|group| group.tied.is_none());

        for group in groups {
            let free = match group.role {
                Role::Read => usable - read,
                Role::Write => usable - written,
                Role::EarlyWrite => usable - read - written,
            };
            let fits = |first: &Register| {
                group.starts.contains(*first)
                    && first.0.is_multiple_of(group.words)
                    && (members(*first, group.words) - free).is_empty()
            };
            let value = function[insn].operands[group.index];
            let family = *self.family(value);
            let dying = u32::from(group.role == Role::Write);
            let is_idle = |first: &Register| self.busy_until[first.index()] < number + dying;
            let choices = || family.hint.into_iter().chain(registers.machine.allocation_order()).filter(fits);
            let first = family.place.filter(fits).or_else(|| choices().find(is_idle)).or_else(|| choices().next())?;

            if family.place.is_none() {
                self.family(value).place = Some(first);
                self.busy_until[first.index()] = self.busy_until[first.index()].max(family.end);
            }
            if group.role != Role::Write {
                read |= members(first, group.words);
            }
            if group.role != Role::Read {
                written |= members(first, group.words);
            }
            places.insert((insn, group.index), first);
        }
        Some(())
    }

    /// The registers that the insn's other operands cannot do without.
    fn only_choices(&self, insn: Insn) -> RegisterSet {
        let Op::Machine(code, _) = self.function[insn].op else { return RegisterSet::EMPTY };
        let machine = self.rules.registers.machine;
        let results = machine.results(code).iter().map(|slot| (slot.word, slot.constraints));
        let slots = results.chain(machine.arguments(code).iter().map(|slot| (slot.word, slot.constraints)));
        let classes = slots.filter(|slot| slot.0.is_alone()).map(|slot| machine.registers(slot.1));
        classes.filter(|class| class.len() == 1).fold(RegisterSet::EMPTY, |all, class| all | class)
    }
}
