//! Writes the nodes of a schedule as insns of the vector unit.

use rcc_machine::{Code, Mode, Policy, TargetMachine, VectorShape};
use rcc_rtl::{Builder, Operands, Value, VectorOp, vector};

use crate::emit::{Emitter, Lanes};
use crate::graph::{Class, Kind, MASK, Node};
use crate::program::Program;
use crate::schedule::{Schedule, access_opcode};
use crate::select::{Choice, Method};

pub struct Unit<'a> {
    pub machine: &'a TargetMachine<'a>,
    pub schedule: &'a Schedule,
}

impl Unit<'_> {
    /// An instruction that touches only a first lane may have elements of a width that no group has.
    fn shape(&self, bits: u32) -> VectorShape {
        let shape = VectorShape::with_ratio(bits, self.schedule.ratio).or(VectorShape::new(bits, 0));
        shape.expect("an element has a width that the unit takes")
    }

    fn in_register(&self, emitter: &mut Emitter, node: Node) -> Value {
        let (value, word) = (emitter.value(node), emitter.program.word);
        let mode = emitter.builder.mode(value);
        if mode.is_integer() && mode > word { emitter.builder.resize(value, word, true) } else { value }
    }

    fn instruction(&self, emitter: &mut Emitter, node: Node, choice: &Choice) -> Value {
        let (program, mode) = (emitter.program, self.mode(emitter.program, node));
        let policy = match (choice.mask, choice.keeps_tail, choice.keeps_inactive) {
            (None, false, _) => Policy::Plain,
            (None, true, _) => Policy::KeepsTail,
            (Some(_), false, false) => Policy::Masked,
            (Some(_), false, true) => Policy::KeepsInactive,
            (Some(_), true, _) => Policy::KeepsBoth,
        };
        let op = VectorOp::new(self.machine, choice.opcode, self.shape(choice.element_bits));
        let mut sources: Operands = choice.sources.iter().map(|&source| self.in_register(emitter, source)).collect();
        let [mask, old] = [choice.mask, choice.old].map(|node| node.map(|node| emitter.value(node)));
        let mut lanes = vector::Lanes { length: emitter.length, mask, old };
        let mut op = op.with_policy(policy);
        op.rounding = choice.rounding;
        match program.graph[node].kind {
            // A group that has been cut may be empty, and its reduction then writes nothing.
            Kind::Reduce { .. } => {
                sources[1] = emitter.builder.vector_part(sources[1], Mode::VR1, 0);
                if program.stages.iter().any(|stage| matches!(stage, crate::program::Stage::Cut(_))) {
                    lanes.old = Some(sources[1]);
                    op.policy = if mask.is_some() { Policy::MaskedKeepingTail } else { Policy::KeepsTail };
                }
            }
            Kind::Role(rcc_machine::VectorRole::ToFirst) => lanes.length = emitter.builder.constant(program.word, 1),
            _ => {}
        }
        // An integer arrives extended to the register.
        let arriving = if mode.is_integer() { program.word } else { mode };
        let value = emitter.builder.vector(op, arriving, lanes, &sources);
        if mode.is_integer() { emitter.builder.resize(value, mode, true) } else { value }
    }

    fn access(&self, emitter: &mut Emitter, node: Node, opcode: rcc_machine::OpcodeId) -> Value {
        let (program, data) = (emitter.program, &emitter.program.graph[node]);
        let mut sources: Operands = data.operands.iter().map(|&operand| emitter.value(operand)).collect();
        let lanes = vector::Lanes { length: emitter.length, mask: data.guard.map(|it| emitter.value(it)), old: None };
        let policy = if lanes.mask.is_some() { Policy::Masked } else { Policy::Plain };
        let op = VectorOp::new(self.machine, opcode, self.shape(data.mode.bits())).with_policy(policy);
        match data.kind {
            Kind::Store { fields, .. } => {
                let values: Operands = sources.drain(..usize::from(fields)).collect();
                sources.insert(0, emitter.builder.vector_join(&values));
                emitter.builder.vector_insn(op, &[], lanes, &sources);
                sources[0]
            }
            Kind::Load { access, .. } if program.accesses[access].trims => {
                let load = emitter.builder.vector_insn(op, &[self.mode(program, node), program.word], lanes, &sources);
                emitter.length = emitter.builder[load].results()[1];
                emitter.builder[load].result()
            }
            _ => emitter.builder.vector(op, self.mode(program, node), lanes, &sources),
        }
    }
}

impl Lanes for Unit<'_> {
    fn mode(&self, program: &Program, node: Node) -> Mode {
        let data = &program.graph[node];
        match (data.class, data.kind) {
            (Class::Scalar, _) if data.mode.is_integer() => data.mode.max(Mode::SI),
            (Class::Scalar, _) => data.mode,
            (Class::Vector, Kind::Load { fields, .. }) => self.shape(data.mode.bits()).mode(fields.into()),
            (Class::Vector, _) if data.mode != MASK => self.shape(data.mode.bits()).mode(1),
            _ => Mode::VR1,
        }
    }

    fn length(&self, builder: &mut Builder, remaining: Option<Value>) -> Value {
        let mut wanted = remaining.unwrap_or_else(|| builder.all_lanes());
        if self.schedule.is_single {
            return wanted;
        } else if let Some(most) = self.schedule.program.most_lanes {
            wanted = builder.binary_constant(Code::Umin, wanted, most as i64);
        }
        builder.vector_length(self.shape(8), wanted)
    }

    fn longest_length(&self, builder: &mut Builder) -> Value {
        let all = builder.all_lanes();
        builder.vector_length(self.shape(8), all)
    }

    fn node(&self, emitter: &mut Emitter, node: Node) -> Option<Value> {
        let program = emitter.program;
        if let Some(opcode) = access_opcode(program, self.machine, node) {
            return Some(self.access(emitter, node, opcode));
        }
        match (self.schedule.methods.get(&node), program.graph[node].kind) {
            (Some(Method::Instruction(choice)), _) => Some(self.instruction(emitter, node, choice)),
            (Some(&Method::Same(other)), _) => Some(emitter.value(other)),
            (_, Kind::Field(field)) => {
                let whole = emitter.value(program.graph[node].operands[0]);
                Some(emitter.builder.vector_part(whole, self.mode(program, node), field.into()))
            }
            _ => None,
        }
    }

    fn schedule(&self) -> &Schedule {
        self.schedule
    }
}
