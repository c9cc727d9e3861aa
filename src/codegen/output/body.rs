//! Writes a function's blocks, with the labels and jumps that their order calls for, and its jump tables.

use crate::debug::Records;
use cranelift_entity::{EntityRef, SecondaryMap};
use rcc_asm::{Address, Directive, InlineAsm, Label, Operand, OptionChange, Stream};
use rcc_base::Warning;
use rcc_machine::{FieldKind, InsnCode, Role, TargetMachine};
use rcc_rtl::{AsmData, Block, Function, Insn, Interrupt, Op, Symbol, Value, ValueKind};

use super::instructions::Instructions;
use super::landings::Landings;
use super::unwind::Unwinder;
use super::{patch_area, sections};
use crate::Context;
use crate::debug::Recorder;
use crate::emit::standard_insn;
use crate::notes::{Outlined, is_vast};

use crate::hardware_loops::{self, CountedLoop};
use crate::inline_asm;

/// A plain jump reaches 1 MiB. This leaves room for what the estimate of distances misses.
const JUMP_REACH: u64 = 900 << 10;

/// The insns that the remaining generic operations become.
pub(crate) struct Controls {
    jump: InsnCode,
    far_jump: InsnCode,
    indirect_jump: InsnCode,
    /// Of a symbol, and through a register.
    calls: [InsnCode; 2],
    tail_calls: [InsnCode; 2],
    private_call: InsnCode,
    plain_return: InsnCode,
    trap: InsnCode,
}

impl Controls {
    fn new(machine: &TargetMachine) -> Controls {
        let named = |name| standard_insn(machine, name);
        Controls {
            jump: named("jump"),
            far_jump: named("far_jump"),
            indirect_jump: named("indirect_jump"),
            calls: ["call", "call_indirect"].map(named),
            tail_calls: ["sibcall", "indirect_jump"].map(named),
            private_call: named("private_call"),
            plain_return: named("return"),
            trap: named("trap"),
        }
    }
}

struct Body<'a> {
    function: &'a Function,
    context: &'a Context<'a>,
    out: Instructions<'a>,
    controls: &'a Controls,
    first_label: Label,
    /// Only for a vast function: at most how far from its start each block starts and ends.
    extents: SecondaryMap<Block, (u64, u64)>,
}

/// Returns the label of block 0, which the others follow.
pub fn write(
    function: &Function,
    mut landings: Option<Landings>,
    context: &Context,
    stream: &mut dyn Stream,
    is_referenced: &mut SecondaryMap<Symbol, bool>,
    debug: &mut Records,
) -> Label {
    let controls = context.facts.controls.get_or_init(|| Controls::new(context.machine));
    let notes = &context.unit.notes[function.symbol];
    let first_label = stream.new_labels(function.blocks.len() + 1);
    let mut recorder = Recorder::start(function, debug, context, stream);
    let mut unwinder = context.options.describes_frames().then(|| Unwinder::start(function, &notes.unwind, stream));
    patch_area::after_entry(&context.module[function.symbol], context, stream);
    if !function.labels.is_empty() {
        let placed: rustc_hash::FxHashSet<Symbol> =
            function.layout.iter().filter_map(|&block| function[block].label).collect();
        for &label in function.labels.iter().filter(|label| !placed.contains(label)) {
            stream.label(context.module[label].name.into());
        }
    }
    let out = Instructions::new(function, context, stream, is_referenced);
    let mut body = Body { function, context, out, controls, first_label, extents: extents(function, context) };
    let is_target = jump_targets(function, context.machine);
    for (position, &block) in function.layout.iter().enumerate() {
        if is_target[block] {
            body.out.stream.label(body.label(block).into());
        }
        if let Some(label) = function[block].label {
            body.out.stream.label(context.module[label].name.into());
        }
        unwinder.iter_mut().for_each(|unwinder| unwinder.enter(block, body.out.stream));
        let next = function.layout.get(position + 1).copied();
        recorder.iter_mut().for_each(|recorder| recorder.enter(block));
        let returning_pop = body.returning_pop(block);
        let counted = hardware_loops::counted(function, block, context).map(|it| (body.open_loop(&it), it));
        for &insn in &function[block].insns {
            let outlined = notes.outlined.get(&insn);
            let is_done = returning_pop.is_some() && function[insn].op == Op::Return
                || outlined == Some(&Outlined::Later)
                || counted.as_ref().is_some_and(|it| insn == it.1.step || insn == function.terminator(block));
            if let Some(recorder) = &mut recorder {
                let falls_through = function[insn].op == Op::Jump && Some(function[block].edges[0].target) == next;
                let is_empty = is_done || falls_through || function[insn].op == Op::Unreachable;
                recorder.pass(insn, !is_empty, body.out.stream);
            }
            match (returning_pop, outlined) {
                (Some((pop, code)), _) if pop == insn => body.out.write(code, &function[pop].operands, None),
                (_, Some(&Outlined::First { callee, ends_in_call })) => {
                    let call = if ends_in_call { controls.calls[0] } else { controls.private_call };
                    body.out.write(call, &[callee], None)
                }
                _ if is_done => {}
                _ => match (&mut landings, function[insn].op) {
                    (Some(landings), Op::Call(call)) if function[call].signature.catches() => {
                        landings.before_call(body.out.stream);
                        body.insn(block, insn, next);
                        landings.after_call(&mut body.out);
                    }
                    (_, op) => {
                        body.insn(block, insn, next);
                        if let (Some(recorder), Op::Call(_) | Op::TailCall(_)) = (&mut recorder, op) {
                            recorder.after_call(insn, body.out.stream);
                        }
                    }
                },
            }
            unwinder.iter_mut().for_each(|unwinder| unwinder.pass(insn, body.out.stream));
        }
        if let Some((end, counted)) = counted {
            body.close_loop(&counted, end);
            body.jump(block, counted.exit, next);
        }
    }
    if context.module[function.symbol].attributes.naked {
        body.out.stream.label(body.end_label().into());
    }
    landings.into_iter().for_each(|landings| landings.finish(controls.jump, &mut body.out));
    unwinder.into_iter().for_each(|unwinder| unwinder.finish(body.out.stream));
    recorder.into_iter().for_each(|recorder| recorder.finish(body.out.stream));
    body.out.write_literals();
    first_label
}

/// The blocks that need a label.
fn jump_targets(function: &Function, machine: &TargetMachine) -> SecondaryMap<Block, bool> {
    let mut is_target = rcc_rtl::side_table(function.blocks.len());
    for (position, &block) in function.layout.iter().enumerate() {
        let edges = &function[block].edges;
        let next = function.layout.get(position + 1).copied();
        let falling = match function[function.terminator(block)].op {
            Op::IndirectJump => continue,
            _ if edges.iter().any(|edge| edge.target == block) && machine.loop_usage().is_some() => None,
            Op::Machine(code, _) if machine[code].reversed.is_none() && edges.len() == 2 => {
                (Some(edges[1].target) == next).then_some(1)
            }
            Op::Jump | Op::Machine(..) => edges.iter().rposition(|edge| Some(edge.target) == next),
            _ => None,
        };
        for (index, edge) in edges.iter().enumerate() {
            is_target[edge.target] |= falling != Some(index);
        }
    }
    is_target
}

fn extents(function: &Function, context: &Context) -> SecondaryMap<Block, (u64, u64)> {
    const LONGEST_CONTROL: u64 = 20;
    let mut extents = SecondaryMap::new();
    let mut offset = 0;
    for &block in function.layout.iter().take(if is_vast(function) { usize::MAX } else { 0 }) {
        let lengths = function[block].insns.iter().map(|&insn| match function[insn].op {
            Op::Machine(code, _) if !context.machine[code].flags.is_branch => context.machine[code].length.into(),
            Op::Asm(asm) => {
                LONGEST_CONTROL + rcc_asm::size_bound(function[asm].template.as_bytes()).min(2 * JUMP_REACH)
            }
            _ => LONGEST_CONTROL,
        });
        let start = offset;
        offset += lengths.sum::<u64>();
        extents[block] = (start, offset);
    }
    extents
}

impl Body<'_> {
    fn label(&self, block: Block) -> Label {
        self.first_label.plus(block.index())
    }

    fn end_label(&self) -> Label {
        self.first_label.plus(self.function.blocks.len())
    }

    /// A pop just before the block's return, and the insn that does both.
    fn returning_pop(&self, block: Block) -> Option<(Insn, InsnCode)> {
        let &[.., pop, last] = &self.function[block].insns[..] else { return None };
        match (self.function[pop].op, self.function[last].op) {
            (Op::Machine(code, _), Op::Return) => Some((pop, self.context.pushes().returning(code)?)),
            _ => None,
        }
    }

    /// Returns the label for its end.
    fn open_loop(&mut self, counted: &CountedLoop) -> Label {
        let (stream, setup) = (&mut *self.out.stream, counted.usage.setup);
        let end = stream.new_labels(1);
        let operand = |field: &rcc_machine::Field| match field.kind {
            FieldKind::Register => Operand::Register(counted.counter),
            FieldKind::PcRelative => end.into(),
            _ => Operand::Integer(counted.usage.number),
        };
        stream.directive(Directive::Align(hardware_loops::INSTRUCTION_BYTES));
        stream.directive(Directive::Option(OptionChange::Push));
        stream.directive(Directive::Option(OptionChange::Compress(false)));
        stream.instruction(setup, &self.context.machine.opcode_fields(setup).map(operand).collect::<Vec<_>>());
        end
    }

    fn close_loop(&mut self, counted: &CountedLoop, end: Label) {
        let nothing = self.context.machine.opcode_with_role(Role::NoOperation).expect("the description has a nop");
        (0..counted.padding).for_each(|_| self.out.stream.instruction(nothing, &[]));
        self.out.stream.label(end.into());
        self.out.stream.directive(Directive::Option(OptionChange::Pop));
    }

    fn is_far(&self, from: Block, to: Block) -> bool {
        self.extents[from].1.abs_diff(self.extents[to].0) > JUMP_REACH
    }

    fn insn(&mut self, block: Block, insn: Insn, next: Option<Block>) {
        let (function, controls) = (self.function, self.controls);
        let (data, edges) = (&function[insn], &function[block].edges);
        let is_last = insn == function.terminator(block);
        match data.op {
            Op::Machine(code, _) if is_last && edges.len() == 2 => self.branch(block, code, &data.operands, next),
            Op::Machine(code, _) => self.out.write(code, &data.operands, None),
            Op::Placed(op) => {
                let operands: smallvec::SmallVec<[_; 6]> =
                    data.operands.iter().map(|&it| self.out.operand(it)).collect();
                self.out.stream.instruction(op.opcode(), &operands);
            }
            Op::Jump => self.jump(block, edges[0].target, next),
            Op::Call(_) => self.call(insn, controls.calls),
            Op::TailCall(_) => self.call(insn, controls.tail_calls),
            Op::TableJump(_) | Op::IndirectJump => self.out.write(controls.indirect_jump, &data.operands, None),
            Op::Return => self.leave(next),
            Op::Trap => self.out.write(controls.trap, &[], None),
            Op::Unreachable => {}
            Op::Asm(asm) => {
                self.asm(block, insn, &function[asm]);
                edges.iter().take(usize::from(is_last)).for_each(|edge| self.jump(block, edge.target, next));
            }
            op => panic!("{op:?} is left for output"),
        }
    }

    fn jump(&mut self, from: Block, to: Block, next: Option<Block>) {
        if Some(to) != next {
            let code = if self.is_far(from, to) { self.controls.far_jump } else { self.controls.jump };
            self.out.write(code, &[], Some(self.label(to)));
        }
    }

    /// Branches to the block that does not follow, or if neither does to the likelier.
    fn branch(&mut self, block: Block, mut code: InsnCode, operands: &[Value], next: Option<Block>) {
        let [mut taken, mut other] = [0, 1].map(|index| &self.function[block].edges[index]);
        let is_backwards =
            Some(other.target) != next && (Some(taken.target) == next || taken.probability < other.probability);
        if let Some(reversed) = self.context.machine[code].reversed
            && is_backwards
        {
            (code, taken, other) = (reversed, other, taken);
        }
        if self.is_far(block, taken.target) {
            let detour = self.out.stream.new_labels(1);
            self.out.write(code, operands, Some(detour));
            let resumption = self.out.stream.new_labels(1);
            self.out.write(self.controls.jump, &[], Some(resumption));
            self.out.stream.label(detour.into());
            self.jump(block, taken.target, None);
            self.out.stream.label(resumption.into());
        } else {
            self.out.write(code, operands, Some(self.label(taken.target)));
        }
        self.jump(block, other.target, next);
    }

    fn call(&mut self, insn: Insn, [direct, indirect]: [InsnCode; 2]) {
        let data = &self.function[insn];
        let callee = &data.arguments()[..1];
        let ValueKind::Symbol(symbol, _) = self.function.kind(callee[0]) else {
            return self.out.write(indirect, callee, None);
        };
        let (symbol, diagnostics) = (&self.context.module[symbol], self.context.diagnostics);
        let complaint = |kind, text| format!("call to '{}' declared with attribute {kind}: {text}", symbol.name);
        if let Some(text) = symbol.attributes.error {
            diagnostics.error(data.location, complaint("error", text));
        }
        if let Some(text) = symbol.attributes.warning {
            diagnostics.warning(Warning::AttributeWarning, data.location, complaint("warning", text));
        }
        self.out.write(direct, callee, None);
    }

    fn leave(&mut self, next: Option<Block>) {
        let attributes = &self.context.module[self.function.symbol].attributes;
        let code = match attributes.interrupt {
            // It goes on to whatever the linker puts after it.
            _ if attributes.naked && next.is_none() => return,
            _ if attributes.naked => return self.out.write(self.controls.jump, &[], Some(self.end_label())),
            Some(Interrupt::Machine | Interrupt::Stacked) => standard_insn(self.context.machine, "machine_return"),
            Some(Interrupt::Supervisor) => standard_insn(self.context.machine, "supervisor_return"),
            None => self.controls.plain_return,
        };
        self.out.write(code, &[], None);
    }

    fn asm(&mut self, block: Block, insn: Insn, asm: &AsmData) {
        let function = self.function;
        for &argument in function[insn].arguments() {
            if let ValueKind::Symbol(symbol, _) = function.kind(argument) {
                self.out.is_referenced[symbol] = true;
            }
        }
        let (unique, mut text) = (self.out.stream.new_labels(1).0, Vec::new());
        let write_label = |edge: usize, text: &mut Vec<u8>| {
            text.extend_from_slice(format!(".L{}", self.label(function[block].edges[edge].target).0).as_bytes());
        };
        let substitutions = inline_asm::substitute(function, insn, asm, self.context, unique, write_label, &mut text);
        self.out.stream.inline_asm(&InlineAsm {
            text: &text,
            location: asm.template_location,
            substitutions: &substitutions,
        });
    }
}

pub fn write_tables(function: &Function, first_label: Label, context: &Context, stream: &mut dyn Stream) {
    const ENTRY_SIZE: u8 = 4;
    // Copies of a table jump share its table.
    let mut is_written = SecondaryMap::new();
    for &block in &function.layout {
        let Op::TableJump(switch) = function[function.terminator(block)].op else { continue };
        if std::mem::replace(&mut is_written[switch], true) {
            continue;
        }
        let switch = &function[switch];
        let base = context.module[switch.table.expect("a table jump has a table")].name.into();
        stream.directive(Directive::Section(sections::of_tables(&context.module[function.symbol], context)));
        stream.directive(Directive::Align(ENTRY_SIZE.into()));
        stream.label(base);
        for case in &switch.cases {
            let address = Address::new(first_label.plus(function[block].edges[case.edge as usize].target.index()), 0);
            let entry = if switch.is_relative {
                Directive::Difference { size: ENTRY_SIZE, address, base }
            } else {
                Directive::Address { size: ENTRY_SIZE, address }
            };
            (case.low..=case.high).for_each(|_| stream.directive(entry));
        }
    }
}
