//! Where a template and its statement's declarations disagree.

use rcc_base::Warning;
use rcc_machine::{Register, RegisterSet};
use rcc_rtl::Pointee;

use super::flow::{self, Content, Rules, State};
use super::interface::{Interface, Operand, Role};
use super::program::{Instruction, Kind, Next, Program, Source};
use crate::Context;

/// Operands are given by their numbers.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Fault {
    Clobbered {
        register: Register,
        exit: usize,
    },
    /// It is put back in the end, but the compiler may have placed the operand there.
    Borrowed {
        register: Register,
        operand: usize,
    },
    UnbalancedStack {
        exit: usize,
    },
    InputWritten {
        input: usize,
        exit: Option<usize>,
    },
    InputStoredTo {
        input: usize,
    },
    /// An output that has a value of its own shares a register only with an input that has the same.
    EarlyClobber {
        output: usize,
        input: usize,
        has_value: bool,
    },
    OutputRead {
        output: usize,
    },
    RegisterRead {
        register: Register,
    },
    UnwrittenOutput {
        output: usize,
        exit: usize,
    },
    /// Nothing writes the second register of a wide output.
    HalfWritten {
        output: usize,
        exit: usize,
    },
    UndeclaredAccess {
        stores: bool,
        pointer: Option<usize>,
    },
    PointerToSystemCall {
        pointer: usize,
    },
    NotVolatile {
        kind: Kind,
    },
}

#[derive(Clone, Copy, Debug)]
pub struct Finding {
    pub fault: Fault,
    /// Of the instruction at fault, in the text.
    pub offset: usize,
}

impl Finding {
    pub fn warning(&self) -> Warning {
        match self.fault {
            Fault::Clobbered { .. } | Fault::Borrowed { .. } | Fault::UnbalancedStack { .. } => Warning::AsmClobber,
            Fault::InputWritten { .. } | Fault::InputStoredTo { .. } => Warning::AsmInputWritten,
            Fault::EarlyClobber { .. } => Warning::AsmEarlyclobber,
            Fault::OutputRead { .. } | Fault::RegisterRead { .. } => Warning::AsmUninitialized,
            Fault::UnwrittenOutput { .. } | Fault::HalfWritten { .. } => Warning::AsmUnwrittenOutput,
            Fault::UndeclaredAccess { .. } | Fault::PointerToSystemCall { .. } => Warning::AsmMemory,
            Fault::NotVolatile { .. } => Warning::AsmVolatile,
        }
    }
}

struct Judge<'a> {
    program: &'a Program,
    interface: &'a Interface,
    /// The hard registers that the compiler relies on, and that the statement does not declare.
    undeclared: RegisterSet,
    findings: indexmap::IndexMap<Fault, usize, rustc_hash::FxBuildHasher>,
}

pub fn findings(program: &Program, interface: &Interface, context: &Context) -> Vec<Finding> {
    let machine = context.machine;
    let registers_of = |is_wanted: fn(Role) -> bool| -> RegisterSet {
        interface.operands.iter().filter(|operand| is_wanted(operand.role)).map(|operand| operand.register).collect()
    };
    let allocated = machine.allocatable_registers() - context.set_aside();
    let scalar = allocated & (RegisterSet::INTEGER | RegisterSet::FLOAT);
    let vector_state = machine.registers_named(&["vl", "vtype"]);
    let operands = registers_of(|role| role != Role::Constant);
    let always_valid: RegisterSet = [Register::RETURN_ADDRESS, Register::FRAME_POINTER].into_iter().collect();
    let without_value =
        registers_of(|role| matches!(role, Role::Output { has_value: false, .. } | Role::Memory { read: false, .. }));
    let rules = Rules {
        declared_outputs: registers_of(|role| matches!(role, Role::Output { .. } | Role::Memory { .. }))
            | interface.clobbers,
        caller_saved: scalar - machine.callee_saved_registers(),
    };
    let start = State::new((scalar - operands - always_valid - interface.high_inputs) | without_value);
    let undeclared = (allocated | vector_state) - operands - interface.clobbers;
    let mut judge = Judge { program, interface, undeclared, findings: Default::default() };
    for (index, (instruction, state)) in
        program.instructions.iter().zip(flow::states(program, start, &rules)).enumerate()
    {
        let Some(mut state) = state else { continue };
        judge.reads(instruction, &state);
        judge.sharing(instruction, &state);
        judge.memory(instruction, &state);
        state.execute(instruction, index, &rules);
        for next in &instruction.next {
            if let &Next::Exit(exit) = next {
                judge.exit(exit, instruction, &state);
            }
        }
    }
    if program.has_false_paths {
        judge.findings.retain(|fault, _| matches!(fault, Fault::Clobbered { .. }));
    }
    judge.findings.into_iter().map(|(fault, offset)| Finding { fault, offset }).collect()
}

fn can_share(first: &Operand, second: &Operand) -> bool {
    first.register != second.register && !(first.class & second.class).is_empty()
}

impl Judge<'_> {
    fn find(&mut self, fault: Fault, offset: usize) {
        self.findings.entry(fault).or_insert(offset);
    }

    fn reads(&mut self, instruction: &Instruction, state: &State) {
        let is_only_moved = |register: Register| {
            let is_saved = instruction.saves.is_some_and(|save| save.0 == register);
            is_saved || instruction.writes.iter().any(|write| write.1 == Source::Copy(register, 0))
        };
        for &register in instruction.reads.iter().filter(|&&register| state.undefined.contains(register)) {
            match self.interface.in_register(register).next() {
                Some((output, Operand { role: Role::Memory { .. }, .. })) => {
                    if instruction.loads && state.unwritten.contains(register) {
                        self.find(Fault::OutputRead { output }, instruction.offset);
                    }
                }
                Some((output, _)) => self.find(Fault::OutputRead { output }, instruction.offset),
                None if is_only_moved(register)
                    || instruction.stores && instruction.address.is_none_or(|address| address.0 != register) => {}
                None => self.find(Fault::RegisterRead { register }, instruction.offset),
            }
        }
    }

    /// Finds operands that the instruction uses, and whose register may be one that has been changed.
    fn sharing(&mut self, instruction: &Instruction, state: &State) {
        let interface = self.interface;
        let reads = instruction.reads.iter().map(|&register| (register, true));
        for (register, is_read) in reads.chain(instruction.writes.iter().map(|write| (write.0, false))) {
            let Some((number, used)) = interface.in_register(register).next() else { continue };
            let is_input = is_read && matches!(used.role, Role::Input | Role::Memory { .. });
            for (changed, by) in state.changes() {
                let fault = match interface.in_register(changed).next() {
                    None if self.undeclared.contains(changed) && used.class.contains(changed) => {
                        Fault::Borrowed { register: changed, operand: number }
                    }
                    Some((_, other)) if !can_share(other, used) => continue,
                    Some((output, &Operand { role: Role::Output { is_early: false, has_value }, .. })) if is_input => {
                        Fault::EarlyClobber { output, input: number, has_value }
                    }
                    Some((input, Operand { role: Role::Input, .. })) => Fault::InputWritten { input, exit: None },
                    _ => continue,
                };
                self.find(fault, self.program.instructions[by].offset);
            }
        }
    }

    fn memory(&mut self, instruction: &Instruction, state: &State) {
        let interface = self.interface;
        let has_memory = |wanted: fn(bool, bool) -> bool| {
            interface
                .operands
                .iter()
                .any(|operand| matches!(operand.role, Role::Memory { read, written } if wanted(read, written)))
        };
        if !interface.is_volatile && matches!(instruction.kind, Kind::Volatile | Kind::SystemCall | Kind::Breakpoint) {
            self.find(Fault::NotVolatile { kind: instruction.kind }, instruction.offset);
        }
        if instruction.kind == Kind::SystemCall && !interface.clobbers_memory && !has_memory(|_, _| true) {
            let is_pointer = |operand: &Operand| {
                operand.pointee != Pointee::None
                    && !matches!(operand.role, Role::Constant | Role::Output { has_value: false, .. })
            };
            if let Some(pointer) = interface.operands.iter().position(is_pointer) {
                self.find(Fault::PointerToSystemCall { pointer }, instruction.offset);
            }
        }
        if !instruction.loads && !instruction.stores {
            return;
        }
        let address = instruction.address.map_or(Content::Unknown, |(base, _)| state.content(base));
        let holders = || address.origin().into_iter().flat_map(|origin| interface.in_register(origin));
        let operand = holders().last();
        if address.origin() == Some(Register::STACK_POINTER) || address == (Content::Symbol { is_own: true }) {
            return;
        }
        let is_described =
            if instruction.stores { has_memory(|_, written| written) } else { has_memory(|read, _| read) };
        if instruction.stores && !is_described && !interface.is_volatile {
            self.find(Fault::NotVolatile { kind: Kind::Plain }, instruction.offset);
        }
        let fault = match operand {
            _ if interface.clobbers_memory => return,
            Some((input, Operand { role: Role::Memory { written: false, .. }, .. })) if instruction.stores => {
                Fault::InputStoredTo { input }
            }
            Some((_, Operand { role: Role::Memory { .. }, .. })) => return,
            _ if is_described => return,
            _ => {
                // A volatile statement may well be reaching a device, unless it is plainly handed an object.
                let is_object = matches!(address, Content::Symbol { .. })
                    || operand.is_some_and(|(_, operand)| operand.pointee == Pointee::Plain);
                if interface.is_volatile && !is_object {
                    return;
                }
                Fault::UndeclaredAccess { stores: instruction.stores, pointer: operand.map(|(number, _)| number) }
            }
        };
        self.find(fault, instruction.offset);
    }

    fn may_write_high_word(&self, operand: &Operand, state: &State) -> bool {
        let is_named = operand.is_pinned && !state.unwritten.contains(Register(operand.register.0 + 1));
        let hides_writes = |instruction: &Instruction| {
            instruction.takes_pairs || !matches!(instruction.kind, Kind::Plain | Kind::Volatile)
        };
        is_named || self.program.instructions.iter().any(hides_writes)
    }

    fn exit(&mut self, exit: usize, last: &Instruction, state: &State) {
        for (register, by) in state.changes() {
            let fault = match (self.interface.in_register(register).next(), state.content(register)) {
                (Some((input, Operand { role: Role::Input, .. })), _) => {
                    Fault::InputWritten { input, exit: Some(exit) }
                }
                (None, Content::Initial(..)) if register == Register::STACK_POINTER => Fault::UnbalancedStack { exit },
                (None, _) if self.undeclared.contains(register) => Fault::Clobbered { register, exit },
                _ => continue,
            };
            self.find(fault, self.program.instructions[by].offset);
        }
        for (output, operand) in self.interface.operands.iter().enumerate() {
            if matches!(operand.role, Role::Output { has_value: false, .. })
                && state.unwritten.contains(operand.register)
            {
                self.find(Fault::UnwrittenOutput { output, exit }, last.offset);
            } else if matches!(operand.role, Role::Output { has_value: false, .. })
                && operand.is_wide
                && !self.may_write_high_word(operand, state)
            {
                self.find(Fault::HalfWritten { output, exit }, last.offset);
            }
        }
    }
}
