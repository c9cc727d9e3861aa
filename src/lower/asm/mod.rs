//! Asm statements.
//!
//! Lowering settles only whether each operand is a value or memory. Whether a value suits its constraint is left to
//! `vregs`, since inlining may yet make it a constant, or remove the statement.

mod operand;
mod syntax;

use rcc_base::Location;
use rcc_front::{Asm, AsmOperand as Written, ExpressionId, ExpressionKind, Type};
use rcc_machine::{Code, Column, Mode, Register, RegisterSet};
use rcc_rtl::{AsmData, AsmOperand, AsmOperandKind, Edge, Op, Pointee, Value};
use smallvec::SmallVec;

pub use self::syntax::variable_register;
use crate::body::Lowering;
use crate::memory::{Memory, Place};

/// How an operand reaches the template.
#[derive(Clone, Copy)]
enum Carrier {
    /// In a register or as a constant. An integer may be two words.
    Value(Mode),
    Memory,
}

/// An output, as what follows the statement and the inputs tied to it need to know it.
#[derive(Clone, Copy)]
struct Output {
    place: Place,
    ty: Type,
    carrier: Carrier,
    first_result: usize,
}

/// The insn, while its operands are gathered.
#[derive(Default)]
struct Statement {
    operands: Vec<AsmOperand>,
    high_words: Vec<AsmOperand>,
    results: SmallVec<[Mode; 4]>,
    arguments: SmallVec<[Value; 8]>,
    outputs: Vec<Output>,
}

impl Statement {
    fn argument(&mut self, value: Value) -> u8 {
        self.arguments.push(value);
        self.arguments.len() as u8 - 1
    }

    /// Adds an operand, with a kind for each of its words.
    fn add(&mut self, written: &Written, pinned: Option<Register>, kinds: &[AsmOperandKind]) {
        let operand = AsmOperand {
            name: written.name,
            spelling: written.spelling,
            constraint: written.constraint.clone(),
            location: written.location,
            kind: kinds[0],
            pinned,
            registers: RegisterSet::EMPTY,
            early_clobber: false,
            may_displace: false,
            access: None,
            high_word_of: None,
            pointee: Pointee::None,
        };
        if let Some(&kind) = kinds.get(1) {
            let (pinned, high_word_of) = (pinned.map(|low| Register(low.0 + 1)), Some(self.operands.len() as u8));
            self.high_words.push(AsmOperand { kind, pinned, high_word_of, ..operand.clone() });
        }
        self.operands.push(operand);
    }
}

impl Lowering<'_, '_> {
    pub fn asm_statement(&mut self, asm: &Asm, location: Location) {
        let plain = syntax::without_repeated_input(self.unit, asm);
        let asm = plain.as_ref().unwrap_or(asm);
        if !syntax::check_constraints(self.input, asm, location) {
            return;
        }
        let written: Vec<&Written> = asm.outputs.iter().chain(&asm.inputs).collect();
        let alternatives = written.first().map_or(0, |operand| operand.constraint.columns.len());
        let cost = |&column: &usize| -> u32 {
            written.iter().map(|operand| self.cost(operand, &operand.constraint.columns[column])).sum()
        };
        // It only says how the operands travel. `vregs` binds the statement to any alternative that takes them so.
        let column = (0..alternatives).min_by_key(cost).unwrap_or(0);
        let mut statement = Statement::default();
        for operand in &written {
            if operand.constraint.is_written {
                self.output(&mut statement, operand, column);
            } else {
                self.input_operand(&mut statement, operand, column);
            }
        }
        for (operand, written) in statement.operands.iter_mut().zip(&written) {
            let ty = self.unit[written.expression].ty;
            let is_memory = matches!(operand.kind, AsmOperandKind::Memory { .. });
            operand.pointee = match if is_memory { Some(ty) } else { self.types.pointee(ty) } {
                Some(object) if object.is_volatile() => Pointee::Volatile,
                Some(object) if !self.types.is_function(object) => Pointee::Plain,
                _ => Pointee::None,
            };
        }
        statement.operands.append(&mut statement.high_words);
        let (clobbers, clobbers_memory) = syntax::clobbers(self.input, asm);
        let id = self.rtl.asms.push(AsmData {
            template: asm.template,
            template_location: asm.template_location,
            is_basic: asm.is_basic,
            is_volatile: asm.is_volatile || asm.is_goto || asm.outputs.is_empty(),
            operands: statement.operands,
            labels: asm.labels.iter().map(|&label| self.unit[label].name).collect(),
            clobbers,
            // Basic asm has no way to say what it touches, so GCC assumes the worst.
            clobbers_memory: clobbers_memory || asm.is_basic && !asm.template.is_empty(),
        });
        self.rtl.location = location;
        let insn = self.rtl.insn(Op::Asm(id), &statement.results, &statement.arguments);
        let results = self.rtl[insn].results().to_vec();
        if !asm.labels.is_empty() {
            self.branch_to_labels(asm, &statement.outputs, &results);
        }
        self.store_outputs(&statement.outputs, &results);
    }

    /// An empty asm that changes registers.
    pub fn clobber(&mut self, clobbers: RegisterSet) {
        let id = self.rtl.asms.push(AsmData { is_volatile: true, clobbers, ..AsmData::default() });
        self.rtl.insn(Op::Asm(id), &[], &[]);
    }

    /// Ends the block with an `asm goto`. Each label gets a block on the way, in which the outputs are stored.
    fn branch_to_labels(&mut self, asm: &Asm, outputs: &[Output], results: &[Value]) {
        const FALLS_THROUGH: f32 = 0.9;
        let next = self.rtl.new_block();
        let stubs: Vec<_> = asm.labels.iter().map(|_| self.rtl.new_block()).collect();
        let taken = stubs.iter().map(|&stub| Edge::new(stub, &[], (1.0 - FALLS_THROUGH) / stubs.len() as f32));
        let head = self.rtl.block;
        self.rtl[head].edges = std::iter::once(Edge::new(next, &[], FALLS_THROUGH)).chain(taken).collect();
        self.leave_block();
        for (stub, &label) in stubs.into_iter().zip(&asm.labels) {
            self.start(stub);
            self.store_outputs(outputs, results);
            self.goto(label);
        }
        self.start(next);
    }

    /// A rank for choosing among alternatives: registers are best, then memory, and then a constant that may not come.
    fn cost(&self, operand: &Written, column: &Column) -> u32 {
        match self.carrier(operand, column) {
            Carrier::Memory => 1,
            Carrier::Value(_) if column.tie.is_some() || self.is_immediate(operand, column) => 0,
            Carrier::Value(_) => 2 * u32::from(column.registers(self.input.machine).is_empty()),
        }
    }

    fn output(&mut self, statement: &mut Statement, operand: &Written, column: usize) {
        let constraint = &operand.constraint;
        let (ty, place) = (self.unit[operand.expression].ty, self.place(operand.expression));
        let mut carrier = self.carrier(operand, &constraint.columns[column]);
        let first_result = statement.results.len();
        match &mut carrier {
            Carrier::Memory => {
                let memory = self.addressable(place, operand);
                self.memory_operand(statement, operand, memory, constraint.is_updated, true);
            }
            Carrier::Value(mode) => {
                // Nothing says that the template leaves an `int` sign-extended.
                if mode.is_integer() {
                    *mode = self.word.max(*mode);
                }
                let initial = constraint.is_updated.then(|| {
                    let value = self.load(place, ty);
                    self.operand_words(value, ty, *mode)
                });
                let (word, count) = self.word_shape(*mode);
                let kinds = (0..count).map(|index| {
                    statement.results.push(word);
                    let initial = initial.as_ref().map(|words| statement.argument(words[index]));
                    AsmOperandKind::Output { result: (first_result + index) as u8, initial }
                });
                let kinds: SmallVec<[_; 2]> = kinds.collect();
                statement.add(operand, self.pinned(operand.expression), &kinds);
            }
        }
        statement.outputs.push(Output { place, ty, carrier, first_result });
    }

    fn input_operand(&mut self, statement: &mut Statement, operand: &Written, column: usize) {
        let constraint = &operand.constraint;
        let ty = self.unit[operand.expression].ty;
        let partner = constraint.columns[column].tie.map(|output| statement.outputs[output]);
        match (
            partner.map_or_else(|| self.carrier(operand, &constraint.columns[column]), |output| output.carrier),
            partner,
        ) {
            (Carrier::Value(mode), _) => {
                let value = self.value(operand.expression);
                let words = self.operand_words(value, ty, mode).into_iter();
                let kinds: SmallVec<[_; 2]> = words
                    .map(|word| AsmOperandKind::Input { argument: statement.argument(word), tied_result: None })
                    .collect();
                statement.add(operand, self.pinned(operand.expression), &kinds);
            }
            (Carrier::Memory, None) => {
                let place = self.place(operand.expression);
                let memory = self.addressable(place, operand);
                self.memory_operand(statement, operand, memory, true, false);
            }
            (Carrier::Memory, Some(output)) => {
                let (value, memory) = (self.value(operand.expression), self.addressable(output.place, operand));
                self.store_memory(memory.untyped(), ty, value);
                self.memory_operand(statement, operand, memory, true, false);
            }
        }
    }

    fn memory_operand(
        &mut self,
        statement: &mut Statement,
        operand: &Written,
        memory: Memory,
        read: bool,
        written: bool,
    ) {
        let argument = statement.argument(self.address(memory));
        statement.argument(self.word_constant(0));
        statement.add(operand, None, &[AsmOperandKind::Memory { argument, read, written }]);
        let access = (self.types.mode(self.unit[operand.expression].ty), memory.alignment);
        statement.operands.last_mut().expect("it has just been added").access = Some(access);
    }

    fn addressable(&mut self, place: Place, operand: &Written) -> Memory {
        let Place::Memory(memory) = place else {
            self.error(operand.location, "a memory operand of 'asm' is not directly addressable");
            return self.temporary(self.unit[operand.expression].ty);
        };
        memory
    }

    /// The register of an operand that is a local register variable.
    fn pinned(&mut self, id: ExpressionId) -> Option<Register> {
        let expression = &self.unit[id];
        match expression.kind {
            ExpressionKind::Object(object) if self.home_register(object).is_none() => self.symbols.register(object),
            ExpressionKind::Load(inner) | ExpressionKind::Convert(inner)
                if self.types.mode(self.unit[inner].ty) == self.types.mode(expression.ty) =>
            {
                self.pinned(inner)
            }
            _ => None,
        }
    }

    fn store_outputs(&mut self, outputs: &[Output], results: &[Value]) {
        for &Output { place, ty, carrier, first_result } in outputs {
            let Carrier::Value(mode) = carrier else { continue };
            let whole = match self.word_shape(mode) {
                (_, 1) => results[first_result],
                _ => self.rtl.pure(Code::Concat, mode, &results[first_result..][..2]),
            };
            let value = self.operand_value(whole, ty);
            self.store(place, ty, value);
        }
    }
}
