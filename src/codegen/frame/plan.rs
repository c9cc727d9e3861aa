//! Where everything is in the frame.
//!
//! ```text
//! incoming arguments
//! ------------------------------  the caller's stack pointer, from which unwinding measures
//! argument registers, if variadic
//! ------------------------------  the frame pointer
//! ra, s0, s1, …, then floats
//! locals
//! spill slots                     nearer, since compressed loads and stores have a short reach
//! ------------------------------  what `alloca` gives comes in here
//! outgoing arguments
//! ------------------------------  the stack pointer
//! ```

use cranelift_entity::SecondaryMap;
use rcc_base::Diagnostic;
use rcc_machine::{Mode, Register, RegisterSet};
use rcc_regalloc::{FrameRegisters, saves_vectors};
use rcc_rtl::debug::FrameAddress;
use rcc_rtl::{Function, Interrupt, Level, Op, Slot, SlotKind, ValueKind};

use super::interrupt::VECTOR_WORDS;
use crate::Context;

use super::transfer::Transfers;
use crate::emit::standard_insn;
use crate::liveness;
use crate::notes::is_vast;
use crate::riscv::is_small;

/// The most that one add-immediate can move the stack pointer either way, leaving it aligned.
pub const LONGEST_STEP: i64 = 2032;
/// How many words above the stack pointer compressed loads and stores reach.
const COMPRESSED_REACH: i64 = 64;

#[derive(Clone, Copy)]
pub struct Save {
    pub register: Register,
    pub mode: Mode,
    /// From the caller's stack pointer.
    pub offset: i64,
}

/// Saves ra and the first `count` saved registers at a stroke, in `size` bytes.
#[derive(Clone, Copy)]
pub struct SaveGroup {
    pub count: usize,
    pub size: i64,
    /// By one instruction, rather than by a library routine of `-msave-restore`.
    pub is_pushed: bool,
}

/// A push moves the stack pointer in such steps, and by up to three more than its registers need.
const PUSH_STEP: i64 = 16;

impl SaveGroup {
    /// How much of the first step it takes.
    pub fn depth(self, first_step: i64) -> i64 {
        if self.is_pushed { (first_step & -PUSH_STEP).min(self.size + 3 * PUSH_STEP) } else { self.size }
    }
}

pub struct Frame {
    pub registers: FrameRegisters,
    pub size: i64,
    /// How much of it the prologue allocates before it saves registers.
    pub first_step: i64,
    pub alignment: i64,
    pub variadic_size: i64,
    pub outgoing_size: i64,
    pub saves: Vec<Save>,
    /// Where an interrupt handler keeps the floating-point flags and rounding mode.
    pub float_state: Option<i64>,
    /// Where it keeps the state of the vector unit, and which vector registers it saves.
    pub vector_state: Option<(i64, RegisterSet)>,
    pub group: Option<SaveGroup>,
    /// The integer registers that may be overwritten when they are not live.
    pub temporaries: RegisterSet,
    /// From the stack pointer after the prologue.
    offsets: SecondaryMap<Slot, i64>,
    is_used: SecondaryMap<Slot, bool>,
}

impl Frame {
    /// The bytes that locals and spills span, without saved registers and arguments.
    pub fn size_of_slots(&self, function: &Function) -> u64 {
        let locals = self.outgoing_size..self.size - self.variadic_size;
        let slots =
            function.slots.iter().filter(|&(slot, _)| self.is_used[slot] && locals.contains(&self.offsets[slot]));
        let spans = slots.map(|(slot, data)| (self.offsets[slot] as u64, self.offsets[slot] as u64 + data.size));
        spans.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).map_or(0, |(start, end)| end - start)
    }
}

/// What the body does that bears on the frame.
struct Survey {
    changed: RegisterSet,
    is_used: SecondaryMap<Slot, bool>,
}

fn survey(function: &Function, context: &Context) -> Survey {
    let changed = is_vast(function).then_some(Register::RETURN_ADDRESS).into_iter().collect();
    let mut survey = Survey { changed, is_used: rcc_rtl::side_table(function.slots.len()) };
    for &block in &function.layout {
        for &insn in &function[block].insns {
            let data = &function[insn];
            let (results, arguments) = data.operands.split_at(data.result_count.into());
            match (data.op, results) {
                (Op::Machine(code, _), [] | [_]) if context.machine[code].clobbers.is_none() => {
                    if let Some(register) = results.first().and_then(|&it| liveness::register_of(function, it)) {
                        survey.changed.insert(register);
                    }
                }
                _ => survey.changed |= to_be_saved(function, insn, context),
            }
            for &argument in arguments {
                if let ValueKind::Frame(slot, _) = function.kind(argument) {
                    survey.is_used[slot] = true;
                }
            }
        }
    }
    // Where floats are kept in integer registers, nothing else shows that a handler may raise their flags.
    let machine = context.machine;
    if context.module[function.symbol].attributes.interrupt.is_some()
        && !machine.is_present(Register::float(0))
        && machine.abilities().has_float_state
        && (!function.calls.is_empty() || function.modes().any(Mode::is_float))
    {
        survey.changed |= machine.registers_named(&["fflags"]);
    }
    survey
}

/// The registers that must be saved before an insn runs, if the function is to preserve them.
pub fn to_be_saved(function: &Function, insn: rcc_rtl::Insn, context: &Context) -> RegisterSet {
    let link = RegisterSet::only(Register::RETURN_ADDRESS);
    match function[insn].op {
        Op::TailCall(_) => RegisterSet::EMPTY,
        Op::ReturnAddress => liveness::writes(function, insn) | link,
        Op::Call(_) if context.module[function.symbol].attributes.interrupt.is_none() => link,
        _ => liveness::changes(function, insn, context),
    }
}

/// Leaves out the registers of a user's file that no instruction can read or write, unless one may be in use.
fn only_savable(function: &Function, saved: RegisterSet, context: &Context) -> Result<RegisterSet, Diagnostic> {
    let transfers = Transfers::new(context);
    let added = saved - RegisterSet::INTEGER - RegisterSet::FLOAT;
    let stuck: RegisterSet = added.iter().filter(|&register| !transfers.can_save(register)).collect();
    if stuck.is_empty() {
        return Ok(saved);
    }
    // A callee may change those for which rcc itself chooses instructions.
    let machine = context.machine;
    let selectable = machine.meanings.iter().flat_map(|meaning| machine[meaning.pattern].insns().ids());
    let results = selectable.filter(|&code| machine.holds(machine[code].guard)).flat_map(|code| machine.results(code));
    let wide = results.filter(|result| machine.holds_wide(result.constraints));
    let chosen: RegisterSet = wide.flat_map(|result| machine.registers(result.constraints).iter()).collect();
    for &insn in function.layout.iter().flat_map(|&block| &function[block].insns) {
        let at_risk = if matches!(function[insn].op, Op::Call(_)) { stuck & chosen } else { stuck };
        if let Some(register) = (liveness::changes(function, insn, context) & at_risk).first() {
            let name = context.machine.register_name(register);
            let message = format!("this function must preserve {name}, and the description has no way to save it");
            return Err(Diagnostic::error(function[insn].location, message));
        }
    }
    Ok(saved - stuck)
}

fn align(size: i64, alignment: i64) -> i64 {
    (size + alignment - 1) & -alignment
}

impl Frame {
    pub fn plan(function: &Function, registers: FrameRegisters, context: &Context) -> Result<Frame, Diagnostic> {
        let symbol = &context.module[function.symbol];
        let word = i64::from(context.target.word_bytes());
        let stack_alignment = i64::from(context.target.abi.stack_alignment());
        let Survey { changed, is_used } = survey(function, context);
        let unnamed = function.variadic_from.map_or(0, |named| context.target.abi.integer_argument_registers() - named);
        let mut frame = Frame {
            registers,
            size: 0,
            first_step: 0,
            alignment: stack_alignment,
            variadic_size: align(i64::from(unnamed) * word, stack_alignment),
            outgoing_size: 0,
            saves: Vec::new(),
            float_state: None,
            vector_state: None,
            group: None,
            temporaries: (registers.allocatable(context) & RegisterSet::INTEGER)
                - context.machine.callee_saved_registers(),
            offsets: SecondaryMap::new(),
            is_used: SecondaryMap::new(),
        };
        let objects =
            frame.place_slots(function, &is_used, stack_alignment).filter(|&size| size < 1 << (8 * word - 1).min(62));
        let objects =
            objects.ok_or_else(|| Diagnostic::error(symbol.location, "total size of local objects is too large"))?;
        frame.is_used = is_used;
        if symbol.attributes.naked {
            if objects > 0 || registers.is_dynamic {
                let message = format!("'{}' is naked, so it has no frame, and its code needs one", symbol.name);
                return Err(Diagnostic::error(symbol.location, message));
            }
            return Ok(frame);
        }
        let saved = frame.choose_saves(function, changed, objects, context);
        let saved = only_savable(function, saved, context)?;
        let mut top = frame.place_saves(function, saved, context);
        if symbol.attributes.interrupt.is_some() {
            top = frame.place_states(function, top, changed, context);
        }
        frame.size = align(top + objects, stack_alignment);
        let least = align(top, stack_alignment);
        let is_compact = context.options.for_size && frame.saves.len() > 2 && frame.size > COMPRESSED_REACH * word;
        frame.first_step = match frame.size {
            _ if frame.group.is_some() && frame.size > LONGEST_STEP => least,
            size if is_compact && size - least <= LONGEST_STEP => least,
            size if size <= 2 * LONGEST_STEP => size.min(LONGEST_STEP),
            _ => least,
        };
        Ok(frame)
    }

    /// Returns the size of the slots, unless it overflows.
    fn place_slots(
        &mut self,
        function: &Function,
        is_used: &SecondaryMap<Slot, bool>,
        stack_alignment: i64,
    ) -> Option<i64> {
        let of_kind = |kind| function.slots.iter().filter(move |&(slot, data)| data.kind == kind && is_used[slot]);
        let mut end = of_kind(SlotKind::Outgoing).map(|(_, data)| data.size as i64).max().unwrap_or(0);
        if self.registers.is_dynamic {
            end = align(end, stack_alignment);
        }
        self.outgoing_size = end;
        for (slot, data) in of_kind(SlotKind::Spill).chain(of_kind(SlotKind::Local)) {
            if data.kind == SlotKind::Local {
                self.alignment = self.alignment.max(data.alignment as i64);
            }
            self.offsets[slot] = align(end, (data.alignment as i64).max(1));
            end = self.offsets[slot].checked_add(i64::try_from(data.size).ok()?).filter(|&end| end < i64::MAX / 2)?;
        }
        Some(end)
    }

    fn choose_saves(
        &mut self,
        function: &Function,
        mut changed: RegisterSet,
        objects: i64,
        context: &Context,
    ) -> RegisterSet {
        let link = RegisterSet::only(Register::RETURN_ADDRESS);
        let allocatable = self.registers.allocatable(context);
        let mut kept = context.machine.callee_saved_registers() & allocatable;
        if let Some(interrupt) = context.module[function.symbol].attributes.interrupt {
            let stacked =
                if interrupt == Interrupt::Stacked { RegisterSet::INTEGER - kept } else { RegisterSet::EMPTY };
            kept = allocatable - RegisterSet::VECTOR - stacked;
            let is_plain = (changed - RegisterSet::INTEGER).is_empty() && !self.registers.is_realigned;
            let scratches = match () {
                () if saves_vectors(function, context) || context.options.probes_stack => 2,
                () if objects > LONGEST_STEP / 2 || !is_plain => 1,
                () => 0,
            };
            changed |= self.temporaries.iter().take(scratches).collect();
            self.temporaries &= changed;
        }
        let frame_record =
            if self.registers.has_frame_pointer { self.registers.registers() | link } else { RegisterSet::EMPTY };
        (changed & (kept | link)) | frame_record
    }

    fn choose_group(&self, function: &Function, saved: RegisterSet, context: &Context) -> Option<SaveGroup> {
        let (machine, target) = (context.machine, context.target);
        let sequence = machine.callee_saved_registers() & RegisterSet::INTEGER;
        // As in GCC, unoptimized code does without the routines: configure scripts link their probes with no libgcc.
        let is_ordinary = context.options.level > Level::O0
            && context.module[function.symbol].attributes.interrupt.is_none()
            && function.variadic_from.is_none()
            && (sequence - self.registers.allocatable(context) - self.registers.registers()).is_empty();
        if !is_ordinary {
            return None;
        }
        let needed = sequence.iter().enumerate().filter(|&(_, register)| saved.contains(register)).last();
        let (needed, word) = (needed.map_or(0, |(index, _)| index + 1), i64::from(target.word_bytes()));
        let saves_link = saved.contains(Register::RETURN_ADDRESS);
        // A push puts ra lowest, which is not where a frame record has it.
        let can_push = !self.registers.has_frame_pointer && (saves_link || needed > 0);
        let pushes = context.pushes();
        if let Some(count) = (needed..=sequence.len()).find(|&count| can_push && pushes.of(count).is_some()) {
            return Some(SaveGroup { count, size: align((1 + count as i64) * word, PUSH_STEP), is_pushed: true });
        }
        // With the embedded ABI there is one routine under three names.
        let words = 1 + if sequence.len() == 2 { 2 } else { needed as i64 };
        let size = align(words * word, target.abi.stack_alignment().into());
        let group = SaveGroup { count: needed, size, is_pushed: false };
        let has_linkage = (context.set_aside() & machine.clobbers(standard_insn(machine, "private_call"))).is_empty();
        let jumps_on = |&block: &rcc_rtl::Block| matches!(function[function.terminator(block)].op, Op::TailCall(_));
        let suits = saves_link && has_linkage;
        (context.options.save_restore && suits && !function.layout.iter().any(jumps_on)).then_some(group)
    }

    /// Returns the size of everything above the locals.
    fn place_saves(&mut self, function: &Function, mut saved: RegisterSet, context: &Context) -> i64 {
        let (machine, target) = (context.machine, context.target);
        let is_interrupt = context.module[function.symbol].attributes.interrupt.is_some();
        self.group = self.choose_group(function, saved, context);
        if let Some(group) = self.group {
            saved |= (machine.callee_saved_registers() & RegisterSet::INTEGER).iter().take(group.count).collect();
            saved.insert(Register::RETURN_ADDRESS);
        }
        let mut order: Vec<Register> = saved.iter().collect();
        if let Some(group) = self.group.filter(|group| group.is_pushed) {
            order[..=group.count].reverse();
        }
        let mut top = self.variadic_size;
        for register in order {
            let mode = match register.is_float() {
                true if !is_interrupt && target.abi.flen() == 32 => Mode::SF,
                _ => machine.register_mode(register),
            };
            if register.is_float() {
                top = top.max(self.group.map_or(0, |group| group.size));
            }
            top = align(top + i64::from(mode.bytes()), mode.bytes().into());
            self.saves.push(Save { register, mode, offset: -top });
        }
        top.max(self.group.map_or(0, |group| group.size))
    }

    /// Finds room below `top` for a handler's control registers, and returns the new top.
    fn place_states(&mut self, function: &Function, mut top: i64, changed: RegisterSet, context: &Context) -> i64 {
        let (machine, word) = (context.machine, i64::from(context.target.word_bytes()));
        let floats = RegisterSet::FLOAT | machine.registers_named(&["fflags", "frm"]);
        if !(changed & floats).is_empty() && machine.abilities().has_float_state {
            top = align(top + word, word);
            self.float_state = Some(-top);
        }
        if saves_vectors(function, context) {
            top = align(top + VECTOR_WORDS * word, word);
            self.vector_state = Some((-top, changed & RegisterSet::VECTOR));
        }
        top
    }

    pub fn saved(&self) -> RegisterSet {
        self.saves.iter().map(|save| save.register).collect()
    }

    /// The register and displacement of an address within a slot.
    pub fn address(&self, function: &Function, slot: Slot, offset: i64) -> (Register, i64) {
        match function[slot].kind {
            SlotKind::Incoming => self.address_from_top(offset),
            SlotKind::Outgoing => (Register::STACK_POINTER, offset),
            _ if self.registers.is_realigned => (
                self.registers.base_pointer.unwrap_or(Register::STACK_POINTER),
                self.offsets[slot].wrapping_add(offset),
            ),
            _ => self.address_from_top((self.offsets[slot] - self.size).wrapping_add(offset)),
        }
    }

    /// How a debugger finds a slot anywhere in the body, if it has been given room.
    pub fn lasting_address(&self, function: &Function, slot: Slot) -> Option<FrameAddress> {
        match function[slot].kind {
            SlotKind::Incoming => Some((None, 0)),
            _ if !self.is_used[slot] => None,
            _ if self.registers.is_realigned => Some((Some(self.address(function, slot, 0).0), self.offsets[slot])),
            _ => Some((None, self.offsets[slot] - self.size)),
        }
    }

    /// The register and displacement of an address that is measured from the caller's stack pointer.
    pub fn address_from_top(&self, offset: i64) -> (Register, i64) {
        let from_stack = offset.wrapping_add(self.size);
        let FrameRegisters { has_frame_pointer, is_dynamic, is_realigned, .. } = self.registers;
        if has_frame_pointer && (is_dynamic || is_realigned || !is_small(from_stack)) {
            (Register::FRAME_POINTER, offset.wrapping_add(self.variadic_size))
        } else {
            (Register::STACK_POINTER, from_stack)
        }
    }
}
