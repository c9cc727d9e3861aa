//! Prologues and epilogues, with the notes from which unwinding tables are made.

use std::cell::RefCell;

use cranelift_entity::SecondaryMap;
use rcc_base::{Arrange, Name};
use rcc_machine::{Code, Leaf, Register, RegisterSet};
use rcc_regalloc::FrameRegisters;
use rcc_rtl::{ArgumentAssigner, Block, Builder, CallData, Function, Insn, Op, Scope, SymbolKind, Value};
use rustc_hash::FxHashMap;

use super::interrupt::Handler;
use super::plan::{Frame, Save};
use super::pushes::Push;
use super::shrink_wrap::Region;
use super::transfer::{Route, Transfers, word};
use crate::Context;
use crate::emit::{self, standard_insn};
use crate::liveness;
use crate::notes::{UnwindNote, UnwindNotes};
use crate::riscv::is_small;

const STACK_POINTER: Register = Register::STACK_POINTER;
const FRAME_POINTER: Register = Register::FRAME_POINTER;

struct Writer<'a> {
    frame: &'a Frame,
    transfers: Transfers<'a>,
    /// Of the region at hand.
    saves: Vec<Save>,
    makes_frame: bool,
    /// The routines of `-msave-restore`.
    millicode: Option<[Value; 2]>,
    push: Option<Push>,
    /// `None` if nothing will read them.
    notes: Option<RefCell<UnwindNotes>>,
    probes_stack: bool,
}

pub fn insert(function: &mut Function, frame: &Frame, regions: &[Region], context: &mut Context) {
    let pushed = frame.group.filter(|group| group.is_pushed);
    let push = pushed.and_then(|group| context.pushes().of(group.count));
    let millicode = frame.group.filter(|group| !group.is_pushed).map(|group| {
        ["save", "restore"].map(|verb| {
            let name = Name::new(&format!("__riscv_{verb}_{}", group.count));
            function.symbol_address(context.module.declare(name, SymbolKind::Function), 0)
        })
    });
    let takes_notes = context.options.describes_frames() || context.options.outlines;
    let transfers = Transfers::new(context);
    let mut writer = Writer {
        frame,
        transfers,
        saves: Vec::new(),
        makes_frame: true,
        millicode,
        push,
        notes: takes_notes.then(RefCell::default),
        probes_stack: context.options.probes_stack,
    };
    let mut owners: SecondaryMap<Block, usize> = SecondaryMap::with_default(usize::MAX);
    // The blocks made for a region's exits, with its head. They belong to every region that the head is in.
    let mut added: Vec<(Block, Block)> = Vec::new();
    for (number, region) in regions.iter().enumerate() {
        let (head, mut blocks) = (region.blocks[0], region.blocks.clone());
        blocks.iter().for_each(|&block| owners[block] = number);
        for &(block, inner_head) in &added {
            if owners[inner_head] == number {
                owners[block] = number;
                blocks.push(block);
            }
        }
        writer.saves = frame.saves.iter().copied().filter(|save| region.saved.contains(save.register)).collect();
        writer.makes_frame = region.makes_frame;
        let count = function.layout.len();
        writer.close(function, &blocks, |block| owners[block] == number);
        added.extend(function.layout[count..].iter().map(|&block| (block, head)));
        let mut builder = Builder::new(function, head);
        let body = builder.rebuild(head);
        if head == builder.entry() {
            builder.location = context.module[builder.symbol].location;
        } else {
            builder.locate_at(body[0]);
        }
        if region.makes_frame {
            writer.prologue(&mut builder);
        } else {
            writer.save(&mut builder, None);
        }
        builder[head].insns.extend(body);
    }
    if let Some(notes) = writer.notes {
        context.unit.notes[function.symbol].unwind = notes.into_inner();
    }
}

impl Writer<'_> {
    /// Puts an epilogue on each way out of the region. Those that go on to the same place share one.
    fn close(&self, function: &mut Function, blocks: &[Block], is_inside: impl Fn(Block) -> bool) {
        let mut last_return = None;
        let mut exits: FxHashMap<Block, Block> = FxHashMap::default();
        for &block in blocks.iter().rev() {
            let terminator = function.terminator(block);
            match (function[terminator].op, last_return) {
                (Op::Return, Some(earlier)) => {
                    let shared =
                        *exits.entry(function.entry()).or_insert_with(|| split_off_terminator(function, earlier));
                    let mut builder = Builder::new(function, block);
                    builder.locate_at(terminator);
                    builder[block].insns.pop();
                    builder.jump(shared, &[]);
                    let exit = builder.terminator(shared);
                    builder[exit].scope = builder.function.common_scope(builder.function[exit].scope, builder.scope);
                }
                (Op::Return, None) => last_return = Some(block),
                (Op::TailCall(_), _) => self.add_epilogue(function, block),
                _ => {
                    for index in 0..function[block].edges.len() {
                        let target = function[block].edges[index].target;
                        if !is_inside(target) {
                            function[block].edges[index].target = *exits.entry(target).or_insert_with(|| {
                                let middle = function.split_edge(block, index);
                                self.add_epilogue(function, middle);
                                middle
                            });
                        }
                    }
                }
            }
        }
        if let Some(block) = exits.get(&function.entry()).copied().or(last_return) {
            self.add_epilogue(function, block);
        }
    }

    fn add_epilogue(&self, function: &mut Function, block: Block) {
        let terminator = function.terminator(block);
        // The epilogue may serve several returns, so it belongs to the closing brace.
        if function[terminator].op == Op::Return {
            let bindings = function.scopes[function[terminator].scope].bindings().to_vec();
            function[terminator].scope = function.scope_with(Scope::default(), &bindings);
            function[terminator].location = function.end;
        }
        let mut builder = Builder::new(function, block);
        builder.locate_at(terminator);
        builder[block].insns.pop();
        if self.makes_frame {
            self.epilogue(&mut builder, terminator);
        } else {
            self.restore(&mut builder, |_| true);
        }
        builder.keep(terminator);
    }

    fn note(&self, insn: Insn, note: UnwindNote) {
        if let Some(notes) = &self.notes {
            notes.borrow_mut().entry(insn).or_default().push(note);
        }
    }

    /// A register that carries no argument or result, nor the target of a tail call.
    fn scratch(&self, live: RegisterSet) -> Register {
        let arguments: RegisterSet = (0..8).map(ArgumentAssigner::integer_register).collect();
        let free = self.frame.temporaries - live;
        (free - arguments).first().or(free.iter().last()).expect("a large frame needs a temporary register")
    }

    /// Moves the stack pointer, which is `from` below the caller's, to be `to` below it.
    fn step(&self, builder: &mut Builder, from: i64, to: i64, is_base: bool, live: RegisterSet) {
        if from != to {
            let insn = self.transfers.add(builder, STACK_POINTER, STACK_POINTER, from - to, || self.scratch(live));
            if is_base {
                self.note(insn, UnwindNote::Base(STACK_POINTER, to));
            }
        }
    }

    /// The address of what is `offset` from the caller's stack pointer, after the first step.
    fn slot(&self, offset: i64) -> (Register, i64) {
        (STACK_POINTER, self.frame.first_step + offset)
    }

    /// `saving_call`, which may be a push, has saved the integer registers already.
    fn save(&self, builder: &mut Builder, saving_call: Option<Insn>) {
        for save in &self.saves {
            let insn = if save.register.is_integer() { saving_call } else { None };
            let insn = insn.unwrap_or_else(|| {
                let middle = self.go_between(save);
                middle
                    .into_iter()
                    .for_each(|middle| _ = self.transfers.copy(builder, middle, save.register, save.mode));
                self.transfers.store(builder, self.slot(save.offset), middle.unwrap_or(save.register), save.mode)
            });
            self.note(insn, UnwindNote::Saved(save.register, save.offset));
        }
    }

    /// The integer register through which a register with no loads and stores of its own is saved.
    fn go_between(&self, save: &Save) -> Option<Register> {
        let routes = [Route::Load(save.register), Route::Store(save.register)];
        let is_direct = routes.into_iter().all(|route| self.transfers.find(route, save.mode).is_some());
        (!is_direct).then(|| self.scratch(RegisterSet::EMPTY))
    }

    fn handler(&self) -> Handler<'_> {
        let first = self.scratch(RegisterSet::EMPTY);
        let second = (self.frame.temporaries - RegisterSet::only(first)).first().unwrap_or(first);
        Handler { frame: self.frame, transfers: &self.transfers, scratch: [first, second] }
    }

    fn restore(&self, builder: &mut Builder, is_wanted: impl Fn(Register) -> bool) {
        let mut saves: Vec<&Save> = self.saves.iter().filter(|save| is_wanted(save.register)).collect();
        // Those that need another register come back before that one does.
        saves.arrange_by_key(|save| self.go_between(save).is_none());
        for save in saves {
            let middle = self.go_between(save);
            let mut insn =
                self.transfers.load(builder, middle.unwrap_or(save.register), self.slot(save.offset), save.mode);
            if let Some(middle) = middle {
                insn = self.transfers.copy(builder, save.register, middle, save.mode);
            }
            self.note(insn, UnwindNote::Restored(save.register));
            if self.frame.registers.has_frame_pointer && save.register == FRAME_POINTER {
                self.note(insn, UnwindNote::Base(STACK_POINTER, self.frame.first_step));
            }
        }
    }

    fn prologue(&self, builder: &mut Builder) {
        let (frame, transfers, none) = (self.frame, &self.transfers, RegisterSet::EMPTY);
        let depth = frame.group.map_or(0, |group| group.depth(frame.first_step));
        let saver = match (self.push, self.millicode) {
            (Some(push), _) => Some((push.push, word(builder, -depth))),
            (None, routines) => routines.map(|[save, _]| (standard_insn(transfers.machine, "private_call"), save)),
        };
        let saving_call = saver.map(|(code, operand)| emit::insn(builder, transfers.machine, code, &[], &[operand]));
        saving_call.into_iter().for_each(|insn| self.note(insn, UnwindNote::Base(STACK_POINTER, depth)));
        self.step(builder, depth, frame.first_step, true, none);
        self.save(builder, saving_call);
        let mode = builder.word_mode();
        if let Some(offset) = frame.float_state {
            self.handler().save_float_state(builder, self.slot(offset));
        }
        let count = transfers.machine.target.abi.integer_argument_registers();
        for index in builder.variadic_from.unwrap_or(count)..count {
            let offset = -i64::from(count - index) * i64::from(mode.bytes());
            transfers.store(builder, self.slot(offset), ArgumentAssigner::integer_register(index), mode);
        }
        if frame.registers.has_frame_pointer {
            let insn =
                transfers.add(builder, FRAME_POINTER, STACK_POINTER, frame.first_step - frame.variadic_size, || {
                    FRAME_POINTER
                });
            self.note(insn, UnwindNote::Base(FRAME_POINTER, frame.variadic_size));
        }
        self.probe(builder);
        self.step(builder, frame.first_step, frame.size, !frame.registers.has_frame_pointer, none);
        if frame.registers.is_realigned {
            self.realign(builder);
        }
        if let Some(base_pointer) = frame.registers.base_pointer {
            transfers.copy(builder, base_pointer, STACK_POINTER, mode);
        }
        if let Some((offset, registers)) = frame.vector_state {
            self.handler().save_vectors(builder, offset, registers);
        }
    }

    /// The first step is less than the distance between probes, and so needs none.
    fn probe(&self, builder: &mut Builder) {
        let slack = if self.frame.registers.is_realigned { self.frame.alignment } else { 0 };
        let depth = self.frame.size - self.frame.first_step + slack;
        if self.probes_stack && depth > 0 {
            let [limit, cursor] = self.handler().scratch;
            self.transfers.add(builder, limit, STACK_POINTER, -depth, || limit);
            let (code, [cursor, limit]) =
                (standard_insn(self.transfers.machine, "probe_stack"), [cursor, limit].map(|it| builder.register(it)));
            emit::insn(builder, self.transfers.machine, code, &[cursor], &[limit]);
        }
    }

    fn realign(&self, builder: &mut Builder) {
        let (transfers, mask, mode) = (&self.transfers, -self.frame.alignment, builder.word_mode());
        let (code, operand) = if is_small(mask) {
            (transfers.hooks.and_immediate, word(builder, mask))
        } else {
            let scratch = builder.register(self.scratch(RegisterSet::EMPTY));
            transfers.hooks.load_integer(builder, transfers.machine, scratch, mask);
            (
                transfers.machine.find_insn(Code::And, mode, &[Leaf::Value(mode); 2]).expect("every target has 'and'"),
                scratch,
            )
        };
        transfers.operate(builder, code, STACK_POINTER, STACK_POINTER, operand);
    }

    /// The return address comes back first, so that it has arrived by the time of the jump.
    fn epilogue(&self, builder: &mut Builder, terminator: Insn) {
        let (frame, transfers) = (self.frame, &self.transfers);
        let live = liveness::reads(builder, terminator);
        let FrameRegisters { has_frame_pointer, is_dynamic, is_realigned, .. } = frame.registers;
        if let Some((offset, registers)) = frame.vector_state {
            self.handler().restore_vectors(builder, offset, registers);
        }
        let millicode = if builder[terminator].op == Op::Return { self.millicode } else { None };
        let group = if millicode.is_some() || self.push.is_some() { frame.group } else { None };
        if is_dynamic || is_realigned || has_frame_pointer && frame.size != frame.first_step {
            transfers.add(builder, STACK_POINTER, FRAME_POINTER, frame.variadic_size - frame.first_step, || {
                self.scratch(live)
            });
        } else {
            self.step(builder, frame.size, frame.first_step, !has_frame_pointer, live);
        }
        if let Some(offset) = frame.float_state {
            self.handler().restore_float_state(builder, self.slot(offset));
        }
        let depth = group.map_or(0, |group| group.depth(frame.first_step));
        self.restore(builder, |register| group.is_none() || !register.is_integer());
        self.step(builder, frame.first_step, depth, true, live);
        if let Some(push) = self.push {
            let depth = word(builder, depth);
            let insn = emit::insn(builder, transfers.machine, push.pop, &[], &[depth]);
            self.note(insn, UnwindNote::Base(STACK_POINTER, 0));
            for save in self.saves.iter().filter(|save| save.register.is_integer()) {
                self.note(insn, UnwindNote::Restored(save.register));
            }
        }
        if let Some([_, routine]) = millicode {
            builder[terminator].op = Op::TailCall(builder.calls.push(CallData::default()));
            builder[terminator].operands.insert(0, routine);
        }
    }
}

/// Moves a block's terminator, which has no edges, to a new block that follows it.
fn split_off_terminator(function: &mut Function, block: Block) -> Block {
    let (terminator, rest) = (function.terminator(block), function.append_block());
    let mut builder = Builder::new(function, rest);
    builder.locate_at(terminator);
    builder.keep(terminator);
    builder.block = block;
    builder[block].insns.pop();
    builder.jump(rest, &[]);
    rest
}
