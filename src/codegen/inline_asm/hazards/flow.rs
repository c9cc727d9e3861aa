//! Follows what each register holds, along every path through a template.

use rcc_machine::{Register, RegisterSet};
use smallvec::SmallVec;

use super::program::{Instruction, Kind, Next, Program, Shelf, Source};

/// What is known of a value. Two that differ join to the nearest thing that is true of both.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Content {
    /// What that register held at the start, plus a number.
    Initial(Register, i64),
    /// Some arithmetic on what that register held at the start, and on nothing else but numbers.
    From(Register),
    Number,
    Symbol {
        is_own: bool,
    },
    Unknown,
}

impl Content {
    /// The register whose first value this one comes from.
    pub fn origin(self) -> Option<Register> {
        if let Content::Initial(register, _) | Content::From(register) = self { Some(register) } else { None }
    }

    fn join(self, other: Content) -> Content {
        match self.origin() {
            _ if self == other => self,
            Some(origin) if other.origin() == Some(origin) => Content::From(origin),
            _ => Content::Unknown,
        }
    }
}

/// At most this many are remembered, which keeps the work for each instruction bounded.
const MOST_SHELVES: usize = 80;

#[derive(Clone, PartialEq)]
pub struct State {
    /// Those that may differ from their first values, sorted, each with the instruction that last changed it.
    changed: SmallVec<[(Register, Content, usize); 8]>,
    /// What has been put aside, by a shelf whose base is the register that the address first came from.
    shelves: Vec<(Shelf, Content)>,
    /// Those that hold on some path a value that nothing has defined.
    pub undefined: RegisterSet,
    /// Those that on some path no instruction has written. For a memory operand, that nothing has been stored through.
    pub unwritten: RegisterSet,
}

/// What is the same for every instruction of a statement.
pub struct Rules {
    /// What an opaque instruction is trusted to write.
    pub declared_outputs: RegisterSet,
    pub caller_saved: RegisterSet,
}

impl State {
    pub fn new(undefined: RegisterSet) -> State {
        State { changed: SmallVec::new(), shelves: Vec::new(), undefined, unwritten: RegisterSet([u64::MAX; 4]) }
    }

    pub fn content(&self, register: Register) -> Content {
        match self.changed.binary_search_by_key(&register, |entry| entry.0) {
            Ok(index) => self.changed[index].1,
            Err(_) if register == Register::ZERO => Content::Number,
            Err(_) => Content::Initial(register, 0),
        }
    }

    /// Each register that may differ from its first value, and the instruction that changed it.
    pub fn changes(&self) -> impl Iterator<Item = (Register, usize)> {
        self.changed.iter().map(|&(register, _, by)| (register, by))
    }

    fn set(&mut self, register: Register, content: Content, by: usize) {
        match (self.changed.binary_search_by_key(&register, |entry| entry.0), content == Content::Initial(register, 0))
        {
            (Ok(index), true) => drop(self.changed.remove(index)),
            (Ok(index), false) => self.changed[index].1 = content,
            (Err(index), false) => self.changed.insert(index, (register, content, by)),
            (Err(_), true) => {}
        }
    }

    fn resolve(&self, shelf: Shelf) -> Option<Shelf> {
        let Shelf::Memory { base, offset } = shelf else { return Some(shelf) };
        let Content::Initial(base, start) = self.content(base) else { return None };
        Some(Shelf::Memory { base, offset: start.wrapping_add(offset) })
    }

    fn computed(&self, reads: &[Register]) -> Content {
        let mut inputs = reads.iter().map(|&read| self.content(read)).filter(|&content| content != Content::Number);
        match (inputs.next(), inputs.next()) {
            (None, _) => Content::Number,
            // An index or a size added to the stack pointer or to a symbol leaves it in the same area.
            (Some(first), second) => {
                let is_base = |content: &Content| {
                    content.origin() == Some(Register::STACK_POINTER) || matches!(content, Content::Symbol { .. })
                };
                let only = second.map_or(Some(first), |second| [first, second].into_iter().find(is_base));
                only.map_or(Content::Unknown, |only| only.origin().map_or(only, Content::From))
            }
        }
    }

    pub fn execute(&mut self, instruction: &Instruction, index: usize, rules: &Rules) {
        let value = |source: Source| match source {
            Source::Copy(register, step) => match self.content(register) {
                Content::Initial(origin, offset) => Content::Initial(origin, offset.wrapping_add(step)),
                other => other,
            },
            Source::Shelf(shelf) => {
                let held = self.shelves.iter().find(|held| Some(held.0) == self.resolve(shelf));
                held.map_or(Content::Unknown, |held| held.1)
            }
            Source::Number => Content::Number,
            Source::Symbol { is_own } => Content::Symbol { is_own },
            Source::Computed => self.computed(&instruction.reads),
            Source::Unknown => Content::Unknown,
        };
        let writes: SmallVec<[_; 2]> =
            instruction.writes.iter().map(|&(register, source)| (register, value(source))).collect();
        if let Some((saved, shelf, is_whole)) = instruction.saves
            && let Some(shelf) = self.resolve(shelf)
        {
            self.shelves.retain(|held| held.0 != shelf);
            if is_whole && self.shelves.len() < MOST_SHELVES {
                self.shelves.push((shelf, self.content(saved)));
            }
        }
        if let Some((base, _)) = instruction.address
            && instruction.stores
        {
            self.unwritten.remove(base);
        }
        let mut defined: RegisterSet = writes.iter().map(|write| write.0).collect();
        writes.into_iter().for_each(|(register, content)| self.set(register, content, index));
        match instruction.kind {
            Kind::Call => {
                rules.caller_saved.iter().for_each(|register| self.set(register, Content::Unknown, index));
                defined |= rules.caller_saved | rules.declared_outputs;
            }
            Kind::Opaque | Kind::SystemCall | Kind::Breakpoint => defined |= rules.declared_outputs,
            Kind::Plain | Kind::Volatile => {}
        }
        (self.undefined, self.unwritten) = (self.undefined - defined, self.unwritten - defined);
    }

    /// Adds another path's state. Returns whether that changed anything.
    fn join(&mut self, other: &State) -> bool {
        let before = self.clone();
        for (register, by) in before.changes().chain(other.changes()) {
            self.set(register, before.content(register).join(other.content(register)), by);
        }
        self.shelves.retain(|held| other.shelves.contains(held));
        self.undefined |= other.undefined;
        self.unwritten |= other.unwritten;
        *self != before
    }
}

/// The state before each instruction that can be reached.
pub fn states(program: &Program, start: State, rules: &Rules) -> Vec<Option<State>> {
    let mut states: Vec<Option<State>> = vec![None; program.instructions.len()];
    let mut pending = std::collections::BTreeSet::new();
    if let Next::Instruction(first) = program.entry {
        states[first] = Some(start);
        pending.insert(first);
    }
    while let Some(index) = pending.pop_first() {
        let Some(mut state) = states[index].clone() else { continue };
        state.execute(&program.instructions[index], index, rules);
        for next in &program.instructions[index].next {
            let &Next::Instruction(next) = next else { continue };
            if states[next].as_mut().is_none_or(|known| known.join(&state)) {
                states[next].get_or_insert_with(|| state.clone());
                pending.insert(next);
            }
        }
    }
    states
}
