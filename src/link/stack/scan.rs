//! Following every path through one function, with what is known of each integer register.
//!
//! Paths are kept apart by their depth, and meet otherwise. A routine that is called with a link register other than ra, as
//! those of `-msave-restore` and the outliner are, is followed as part of its caller, and so is a jump that is no tail call.
//! A callee is taken to keep sp and the saved registers, as the ABI says, and a jump through ra to be a return.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::DEPTH_LIMIT;
use super::program::Program;
use super::step::{GP, RA, Registers, SP, Step};
use super::value::Value;

/// sp, gp, tp and the saved registers, a bit each.
const PRESERVED: u32 = 0x0ffc_031d;
/// A loop that is met at more depths than this allocates as it goes.
const DEPTHS_AT_ONE_PLACE: usize = 16;
/// These go back to a place that has been counted already.
const NONLOCAL_JUMPS: [&str; 4] = ["longjmp", "_longjmp", "__longjmp", "siglongjmp"];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Doubt {
    Allocation,
    NewStack,
    Unbalanced,
    Outside,
    ForeignPointer,
    Undecodable,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Call {
    pub callee: u64,
    /// How much of the stack the caller has taken by then.
    pub depth: u64,
    /// It is through a pointer whose value is not known.
    pub is_open: bool,
}

#[derive(Default)]
pub struct Summary {
    pub depth: u64,
    pub calls: Vec<Call>,
    /// The greatest depth from which it calls through an unknown pointer.
    pub open_depth: Option<u64>,
    pub doubts: Vec<(u64, Doubt)>,
    pub returns_from_trap: bool,
    /// The trap vectors that it installs.
    pub vectors: Vec<u64>,
    returns: bool,
    /// It points sp somewhere of its own, as start-up code does.
    makes_stack: bool,
    /// The registers that it or its callees may change, a bit each.
    written: u32,
}

pub struct Scanner<'p> {
    pub program: &'p Program<'p>,
    /// A function that is being scanned has none yet.
    summaries: FxHashMap<u64, Option<Rc<Summary>>>,
    nesting: usize,
}

#[derive(Clone, PartialEq)]
struct State {
    registers: Registers,
    depth: i64,
    /// Where the routine that is being followed goes back to.
    resumption: Option<u64>,
}

struct Walk<'s, 'p> {
    scanner: &'s mut Scanner<'p>,
    start: u64,
    summary: Summary,
    states: FxHashMap<(u64, Option<u64>), Vec<State>>,
    pending: Vec<(u64, State)>,
}

impl Doubt {
    pub fn text(self) -> &'static str {
        match self {
            Doubt::Allocation => "takes an amount that is not known, as alloca and arrays of variable length do",
            Doubt::NewStack => "calls asm that moves to another stack",
            Doubt::Unbalanced => "has asm that returns with sp changed",
            Doubt::Outside => "goes to code that is not in the program, or is overlaid",
            Doubt::ForeignPointer => "calls through an unknown pointer from outside the program",
            Doubt::Undecodable => "has asm with an instruction whose effect is not known",
        }
    }
}

impl<'p> Scanner<'p> {
    pub fn new(program: &'p Program<'p>) -> Scanner<'p> {
        Scanner { program, summaries: FxHashMap::default(), nesting: 0 }
    }

    pub fn summary(&mut self, start: u64) -> Rc<Summary> {
        let unfinished = || Rc::new(Summary { returns: true, written: u32::MAX, ..Summary::default() });
        if let Some(known) = self.summaries.get(&start) {
            return known.clone().unwrap_or_else(unfinished);
        } else if self.nesting >= DEPTH_LIMIT {
            return unfinished();
        } else if NONLOCAL_JUMPS.contains(&self.program.name(start).as_str()) {
            return Rc::default();
        }
        self.summaries.insert(start, None);
        self.nesting += 1;
        let mut registers = [Value::Unknown; 32];
        registers[..=SP].copy_from_slice(&[Value::Constant(0, None), Value::Return, Value::Stack(0)]);
        registers[GP] =
            self.program.link.layout.global_pointer.map_or(Value::Unknown, |address| Value::Constant(address, None));
        let pending = vec![(start, State { registers, depth: 0, resumption: None })];
        let mut walk =
            Walk { scanner: self, start, summary: Summary::default(), states: FxHashMap::default(), pending };
        while let Some((address, state)) = walk.pending.pop() {
            walk.run(address, state);
        }
        let summary = Rc::new(walk.summary);
        self.nesting -= 1;
        self.summaries.insert(start, Some(summary.clone()));
        summary
    }
}

impl Walk<'_, '_> {
    fn doubt(&mut self, address: u64, doubt: Doubt) {
        if !self.summary.doubts.iter().any(|known| known.1 == doubt) {
            self.summary.doubts.push((address, doubt));
        }
    }

    /// Goes on from there, unless all that this state says is already known there.
    fn go(&mut self, address: u64, mut state: State) {
        let known = self.states.entry((address, state.resumption)).or_default();
        if let Some(old) = known.iter_mut().find(|old| old.depth == state.depth) {
            state.registers.iter_mut().zip(old.registers).for_each(|(new, old)| *new = new.join(old));
            if std::mem::replace(old, state.clone()) == state {
                return;
            }
        } else if known.len() >= DEPTHS_AT_ONE_PLACE {
            return self.doubt(address, Doubt::Allocation);
        } else {
            known.push(state.clone());
        }
        self.pending.push((address, state));
    }

    /// Runs to the next change of flow.
    fn run(&mut self, mut address: u64, mut state: State) {
        let (program, mut is_setting_stack) = (self.scanner.program, false);
        loop {
            let (decoded, length) = match program.instruction(address) {
                None => return self.doubt(address, Doubt::Outside),
                Some((_, 0)) => return,
                Some((None, _)) => return self.doubt(address, Doubt::Undecodable),
                Some((Some(decoded), length)) => (decoded, length),
            };
            let next = address + length;
            let step = Step::new(program, decoded, address, next, &state.registers);
            self.summary.vectors.extend(step.vector.filter(|&vector| program.is_start(vector)));
            let was_setting_stack = std::mem::take(&mut is_setting_stack);
            for &(register, value) in &step.writes {
                self.summary.written |= 1 << register;
                if register == SP {
                    let value = if was_setting_stack { Value::Unknown } else { value };
                    is_setting_stack = self.set_stack(&step, value, &mut state) && !was_setting_stack;
                } else {
                    state.registers[register] = value;
                }
            }
            if step.target.is_some() {
                return self.transfer(&step, state);
            } else if self.falls_out(address, next, &state) {
                return;
            }
            address = next;
        }
    }

    /// Compiled code just ends after a trap, or where it is sure never to get. Assembly may fall into the function that
    /// follows, and then has no frame of its own.
    fn falls_out(&self, address: u64, next: u64, state: &State) -> bool {
        let program = self.scanner.program;
        let is_last = program.function_around(address).is_some_and(|extent| extent.end == next);
        is_last && (state.depth != 0 || !program.is_one_section(address, next))
    }

    /// Returns whether this is the upper part of a new stack's address, which the next instruction may complete.
    fn set_stack(&mut self, step: &Step, value: Value, state: &mut State) -> bool {
        match value {
            Value::Stack(offset) => state.depth = offset.saturating_neg(),
            Value::Allocated => self.doubt(step.address, Doubt::Allocation),
            // After an allocation, this is the old stack pointer coming back.
            _ if self.summary.doubts.iter().any(|doubt| doubt.1 == Doubt::Allocation) => {}
            _ => {
                // `la sp, top - 16` has taken 16 bytes.
                state.depth = step.reference.map_or(0, |reference| reference.addend.saturating_neg().max(0));
                self.summary.makes_stack = true;
            }
        }
        state.registers[SP] = Value::Stack(-state.depth);
        self.summary.depth = self.summary.depth.max(state.depth.max(0) as u64);
        matches!(value, Value::Constant(_, None))
    }

    fn transfer(&mut self, step: &Step, state: State) {
        let program = self.scanner.program;
        if step.is_conditional {
            self.go(step.next, state.clone());
        }
        let is_return = step.link.is_none() && (step.is_return || step.target == Some(Value::Return));
        let targets = match step.target {
            _ if step.is_trap_return => return self.summary.returns_from_trap = true,
            Some(Value::Constant(target, _)) => vec![target],
            _ if is_return => {
                if state.depth != 0 && !self.summary.makes_stack && self.summary.doubts.is_empty() {
                    self.doubt(step.address, Doubt::Unbalanced);
                }
                return self.summary.returns = true;
            }
            Some(Value::LoadedFrom(table)) if let Some(targets) = program.table(table) => targets,
            _ => return self.transfer_blindly(step, state),
        };
        if targets.is_empty() && step.link.is_some() {
            self.resume(step, state.clone(), 0);
        }
        targets.into_iter().for_each(|target| self.transfer_to(step, target, state.clone()));
    }

    fn transfer_to(&mut self, step: &Step, target: u64, mut state: State) {
        let program = self.scanner.program;
        let is_tail = step.link.is_none()
            && state.resumption.is_none()
            && state.depth == 0
            && target != self.start
            && program.is_start(target)
            && program.function_around(step.address).is_none_or(|extent| !extent.contains(&target))
            && !matches!(state.registers[RA], Value::Constant(..))
            && (program.function_around(target).is_some() || self.summary.makes_stack);
        // Code tests a weak function before it calls it.
        if target == 0 && (program.instruction(0).is_none() || program.calls_absent(step.address)) {
            return if step.link.is_some() { self.resume(step, state, 0) } else { self.summary.returns = true };
        } else if program.instruction(target).is_none() {
            self.doubt(step.address, Doubt::Outside);
            return if step.link.is_some() { self.resume(step, state, u32::MAX) } else { self.summary.returns = true };
        } else if step.link != Some(RA) && !is_tail {
            state.resumption = if step.link.is_some() {
                Some(step.next)
            } else {
                state.resumption.filter(|&resumption| resumption != target)
            };
            return self.go(target, state);
        }
        let call = Call { callee: target, depth: state.depth.max(0) as u64, is_open: false };
        if !self.summary.calls.contains(&call) {
            self.summary.calls.push(call);
        }
        let callee = self.scanner.summary(target);
        self.summary.written |= callee.written;
        if is_tail {
            self.summary.returns |= callee.returns;
            self.summary.makes_stack |= callee.makes_stack;
            self.summary.returns_from_trap |= callee.returns_from_trap;
        } else {
            if callee.makes_stack {
                self.doubt(step.address, Doubt::NewStack);
            }
            if callee.returns || !callee.doubts.is_empty() {
                self.resume(step, state, callee.written);
            }
        }
    }

    /// With a frame, a jump through an unknown pointer is to a label. With none, it may be a tail call too.
    fn transfer_blindly(&mut self, step: &Step, state: State) {
        let labels = if step.link.is_none() { self.scanner.program.labels_around(step.address) } else { Vec::new() };
        labels.iter().for_each(|&label| self.go(label, state.clone()));
        if step.target == Some(Value::Foreign) {
            self.doubt(step.address, Doubt::ForeignPointer);
        } else if step.link.is_none() && state.depth > 0 && labels.is_empty() {
            self.doubt(step.address, Doubt::Outside);
        }
        if labels.is_empty() || state.depth == 0 {
            self.summary.open_depth = self.summary.open_depth.max(Some(state.depth.max(0) as u64));
            self.summary.written = u32::MAX;
            if step.link.is_some() { self.resume(step, state, u32::MAX) } else { self.summary.returns = true }
        }
    }

    /// Goes on after a call.
    fn resume(&mut self, step: &Step, mut state: State, written: u32) {
        for (register, value) in state.registers.iter_mut().enumerate() {
            if (written & !PRESERVED | 1 << RA) >> register & 1 != 0 {
                *value = Value::Unknown;
            }
        }
        // After a call that ends a function, or the text of one, nothing is meant to run.
        let program = self.scanner.program;
        if program.function_around(step.address).is_none_or(|extent| extent.end != step.next)
            && program.instruction(step.next).is_some()
        {
            self.go(step.next, state);
        }
    }
}
