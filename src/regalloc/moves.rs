//! Turns moves that happen all at once into a sequence of insns, and finds a place for the moves of an edge.

use cranelift_entity::EntityRef;
use rcc_machine::{Mode, Register, RegisterSet};
use rcc_rtl::{Access, Block, Builder, Function, Insn, Op, Slot, SlotData, SlotKind, Value};

use crate::constraints::Rules;
use crate::prepare::predecessor_counts;
use crate::registers::Bank;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Location {
    Register(Register),
    Slot(Slot),
}

impl Location {
    fn index(self) -> usize {
        match self {
            Location::Register(register) => register.index(),
            Location::Slot(slot) => Register::LIMIT + slot.index(),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Source {
    At(Location),
    /// A constant, or a register that is never allocated.
    Constant(Value),
    /// What the insn makes, in a register of the bank.
    Recipe(Insn, Bank),
}

impl From<Register> for Source {
    fn from(register: Register) -> Source {
        Source::At(Location::Register(register))
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Move {
    pub to: Location,
    pub from: Source,
    pub mode: Mode,
}

/// The mode of a move between two variables. Only a copy between banks has two to choose from.
pub fn narrower(first: Mode, second: Mode) -> Mode {
    if second.bytes() < first.bytes() { second } else { first }
}

pub fn new_spill_slot(function: &mut Function, mode: Mode) -> Slot {
    let size = u64::from(mode.bytes().max(function.word_mode().bytes()));
    function.slots.push(SlotData::new(SlotKind::Spill, size, size.min(8)))
}

pub struct Mover<'a> {
    rules: &'a Rules<'a>,
    pending: Vec<Move>,
    /// For each location, how many pending moves read it, and one more than the index of the one that writes it.
    readers: Vec<u32>,
    writers: Vec<u32>,
    /// Where a cycle's first value, and a borrowed register, wait when no register is free.
    cycle_slot: Option<Slot>,
    borrow_slot: Option<Slot>,
}

impl<'a> Mover<'a> {
    pub fn new(rules: &'a Rules<'a>) -> Mover<'a> {
        Mover {
            rules,
            pending: Vec::new(),
            readers: Vec::new(),
            writers: Vec::new(),
            cycle_slot: None,
            borrow_slot: None,
        }
    }

    /// Adds a move to those that [`Mover::flush`] will make. Two with the same destination must move the same value.
    #[inline]
    pub fn add(&mut self, to: Location, from: Source, mode: Mode) {
        if from != Source::At(to) {
            self.pending.push(Move { to, from, mode });
        }
    }

    /// Appends the pending moves. `busy` gives the registers that hold anything afterwards.
    #[inline]
    pub fn flush(&mut self, builder: &mut Builder, busy: impl FnOnce() -> RegisterSet) {
        match self.pending[..] {
            [] => return,
            [only] if self.is_direct(builder, only) => self.emit(builder, only),
            _ => self.sequence(builder, busy()),
        }
        self.pending.clear();
    }

    fn sequence(&mut self, builder: &mut Builder, busy: RegisterSet) {
        let mut moves = std::mem::take(&mut self.pending);
        let mut free = self.rules.registers.allocatable - busy;
        // Two more, for the slots that this may add.
        let locations = Register::LIMIT + builder.slots.len() + 2;
        self.readers.resize(locations, 0);
        self.writers.resize(locations, 0);
        let mut count = 0;
        moves.retain(|step| {
            let is_new = self.writers[step.to.index()] == 0;
            if is_new {
                count += 1;
                self.writers[step.to.index()] = count;
            }
            is_new
        });
        for step in &moves {
            if let Location::Register(register) = step.to {
                free.remove(register);
            }
            if let Source::At(from) = step.from {
                self.readers[from.index()] += 1;
                if let Location::Register(register) = from {
                    free.remove(register);
                }
            }
        }
        for index in 0..moves.len() {
            self.unwind(builder, &moves, index, free);
        }
        for index in 0..moves.len() {
            if self.writers[moves[index].to.index()] != 0 {
                self.break_cycle(builder, &mut moves, index, free);
            }
        }
        self.pending = moves;
    }

    /// Makes the move if nothing still reads its destination, and then those that this sets free.
    fn unwind(&mut self, builder: &mut Builder, moves: &[Move], mut index: usize, free: RegisterSet) {
        loop {
            let step = moves[index];
            if self.writers[step.to.index()] == 0 || self.readers[step.to.index()] != 0 {
                return;
            }
            self.writers[step.to.index()] = 0;
            self.emit_with_scratch(builder, step, free);
            let Source::At(from) = step.from else { return };
            self.readers[from.index()] -= 1;
            let Some(next) = self.writers[from.index()].checked_sub(1) else { return };
            index = next as usize;
        }
    }

    /// Sets the move's source aside, which turns its cycle into a chain that ends with this move.
    fn break_cycle(&mut self, builder: &mut Builder, moves: &mut [Move], index: usize, mut free: RegisterSet) {
        let Move { from: Source::At(from), mode, .. } = moves[index] else { unreachable!("a constant is in no cycle") };
        let bank = if let Location::Register(register) = from { Bank::of(register) } else { self.bank_for(mode) };
        let aside = match self.rules.registers.first(bank, bank.mask(&free)) {
            Some(register) => {
                free.remove(register);
                Location::Register(register)
            }
            None => Location::Slot(temporary_slot(&mut self.cycle_slot, builder, mode)),
        };
        self.emit_with_scratch(builder, Move { to: aside, from: Source::At(from), mode }, free);
        moves[index].from = Source::At(aside);
        self.readers[aside.index()] += 1;
        self.readers[from.index()] -= 1;
        self.unwind(builder, moves, self.writers[from.index()] as usize - 1, free);
    }

    fn bank_for(&self, mode: Mode) -> Bank {
        self.rules.registers.default_bank(mode)
    }

    /// Whether one insn makes the move.
    fn is_direct(&self, function: &Function, step: Move) -> bool {
        match (step.to, step.from) {
            (Location::Register(register), Source::Recipe(_, bank)) => Bank::of(register) == bank,
            (Location::Register(_), _) | (_, Source::At(Location::Register(_))) => true,
            (_, Source::Constant(value)) => {
                function.bits(value) == Some(0) && step.mode.bytes() <= function.word_mode().bytes()
            }
            _ => false,
        }
    }

    fn emit_with_scratch(&mut self, builder: &mut Builder, step: Move, free: RegisterSet) {
        if self.is_direct(builder, step) {
            return self.emit(builder, step);
        }
        let registers = self.rules.registers;
        let bank = if let Source::Recipe(_, bank) = step.from { bank } else { self.bank_for(step.mode) };
        let unused = registers.first(bank, bank.mask(&free));
        let register = unused.unwrap_or(registers.order(bank)[0]);
        let (scratch, mode) = (Location::Register(register), registers.machine.register_mode(register));
        let borrowed = unused.is_none().then(|| Location::Slot(temporary_slot(&mut self.borrow_slot, builder, mode)));
        if let Some(slot) = borrowed {
            self.emit(builder, Move { to: slot, from: Source::At(scratch), mode });
        }
        self.emit(builder, Move { to: scratch, ..step });
        self.emit(builder, Move { from: Source::At(scratch), ..step });
        if let Some(slot) = borrowed {
            self.emit(builder, Move { to: scratch, from: Source::At(slot), mode });
        }
    }

    /// Appends a move that one insn makes.
    pub fn emit(&mut self, builder: &mut Builder, step: Move) {
        let mut operand = |location| match location {
            Location::Register(register) => builder.register(register),
            Location::Slot(slot) => builder.frame_address(slot, 0),
        };
        let to = operand(step.to);
        let from = match step.from {
            Source::At(location) => operand(location),
            Source::Constant(value) => value,
            Source::Recipe(insn, _) => {
                let data = builder[insn].clone();
                let repeat = builder.insn_defining(data.op, &[to], data.arguments());
                builder[repeat].access = data.access;
                return;
            }
        };
        let insn = match (step.to, step.from) {
            (Location::Slot(_), _) => builder.insn_defining(Op::Store, &[], &[to, from]),
            (_, Source::At(Location::Slot(_))) => builder.insn_defining(Op::Load, &[to], &[from]),
            _ => builder.insn_defining(Op::Copy, &[to], &[from]),
        };
        builder[insn].access = Access::new(step.mode);
    }
}

fn temporary_slot(cache: &mut Option<Slot>, function: &mut Function, mode: Mode) -> Slot {
    let slot = cache.filter(|&slot| function[slot].size >= mode.bytes().into());
    *cache.insert(slot.unwrap_or_else(|| new_spill_slot(function, mode)))
}

/// The insns that run on edges, kept aside until every block has been rewritten.
#[derive(Default)]
pub struct EdgeCode(Vec<(Block, usize, Vec<Insn>)>);

impl EdgeCode {
    /// Gives an edge of the builder's block whatever `emit` appends to that block.
    pub fn collect(&mut self, builder: &mut Builder, edge: usize, emit: impl FnOnce(&mut Builder)) {
        let block = builder.block;
        let length = builder[block].insns.len();
        emit(builder);
        if builder[block].insns.len() == length {
            return;
        }
        if builder[builder[block].insns[length - 1]].op == Op::Jump {
            builder[block].insns[length - 1..].rotate_left(1);
        } else {
            self.0.push((block, edge, builder[block].insns.split_off(length)));
        }
    }

    pub fn place(self, function: &mut Function) {
        if self.0.is_empty() {
            return;
        }
        let counts = predecessor_counts(function);
        for (block, edge, insns) in self.0 {
            let target = function[block].edges[edge].target;
            let home = if counts[target] == 1 { target } else { function.split_edge(block, edge) };
            insns.iter().for_each(|&insn| function[insn].block = home);
            function[home].insns.splice(0..0, insns);
        }
    }
}
