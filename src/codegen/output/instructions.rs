//! Fills in an insn's template.

use cranelift_entity::SecondaryMap;
use rcc_asm::{Address, Directive, Label, Operand, Stream};
use rcc_machine::{ArgumentKind, Id, InsnCode, Recipe, Register, Relocation, TemplateLine};
use rcc_rtl::{Function, Symbol, Value, ValueKind};
use smallvec::SmallVec;

use crate::Context;
use crate::riscv::addresses::{Reach, reach};

/// A template's own labels are single digits.
const LOCAL_LABELS: usize = 10;
/// An instruction with more takes the general way.
const MOST_PLAIN_FIELDS: usize = 3;

pub struct Instructions<'a> {
    pub function: &'a Function,
    pub context: &'a Context<'a>,
    pub stream: &'a mut dyn Stream,
    pub is_referenced: &'a mut SecondaryMap<Symbol, bool>,
    /// The addresses that the large code model loads, with the label of each one's literal.
    literals: std::collections::BTreeMap<Value, Label>,
    /// For each register that has had the high part of a pc-relative address, the label of the latest.
    high_parts: rustc_hash::FxHashMap<Value, Label>,
}

impl<'a> Instructions<'a> {
    pub fn new(
        function: &'a Function,
        context: &'a Context<'a>,
        stream: &'a mut dyn Stream,
        is_referenced: &'a mut SecondaryMap<Symbol, bool>,
    ) -> Instructions<'a> {
        Instructions {
            function,
            context,
            stream,
            is_referenced,
            literals: Default::default(),
            high_parts: Default::default(),
        }
    }

    /// `operands` are the results and then the arguments.
    pub fn write(&mut self, code: InsnCode, operands: &[Value], target: Option<Label>) {
        if self.context.options.name_patterns || self.write_if_plain(code, operands).is_none() {
            self.write_template(code, operands, target);
        }
    }

    /// Most templates are one instruction, with a few registers and numbers that are taken as they are.
    #[inline]
    fn write_if_plain(&mut self, code: InsnCode, operands: &[Value]) -> Option<()> {
        let (machine, function) = (self.context.machine.machine, self.function);
        let insn = &machine[code];
        let &[TemplateLine::Instruction { opcodes, operands: recipes }] = &machine[insn.template] else { return None };
        let mut room = [Operand::Integer(0); MOST_PLAIN_FIELDS];
        let fields = room.get_mut(..recipes.len())?;
        for (field, &recipe) in fields.iter_mut().zip(&machine[recipes]) {
            let (Recipe::Result(index) | Recipe::Argument(index) | Recipe::ArgumentOrZero(index)) = recipe else {
                return None;
            };
            let (index, is_result) = (usize::from(index), matches!(recipe, Recipe::Result(_)));
            let takes_number =
                || matches!(recipe, Recipe::Argument(_)) && !machine[insn.arguments][index].kind.can_be_register();
            *field = match function.kind(operands[index + usize::from(!is_result) * insn.results.len()]) {
                ValueKind::Register(register) => Operand::Register(register),
                ValueKind::Integer(integer) if integer != 0 || takes_number() => Operand::Integer(integer),
                _ => return None,
            };
        }
        let chosen = if opcodes.len() > 1 { self.context.machine.line_opcode(opcodes) } else { None };
        self.stream.instruction(chosen.unwrap_or(machine[opcodes][0]), fields);
        Some(())
    }

    #[inline(never)]
    fn write_template(&mut self, code: InsnCode, operands: &[Value], target: Option<Label>) {
        let machine = self.context.machine;
        if self.context.options.name_patterns {
            let name = format!("{}/{}", machine.insn_name(code), machine[code].alternative);
            self.stream.directive(Directive::Comment(&name));
        }
        let (results, arguments) = operands.split_at(machine[code].results.len());
        if code == self.context.hooks().relative_high {
            let label = self.stream.new_labels(1);
            self.stream.label(label.into());
            self.high_parts.insert(results[0], label);
        }
        let mut first_label = None;
        let mut label = |stream: &mut dyn Stream, number: u8| {
            first_label.get_or_insert_with(|| stream.new_labels(LOCAL_LABELS)).plus(number.into())
        };
        let mut fields: SmallVec<[Operand; 4]> = SmallVec::new();
        for &line in &machine[machine[code].template] {
            let (opcodes, recipes) = match line {
                TemplateLine::Instruction { opcodes, operands } => (opcodes, operands),
                TemplateLine::Label(number) => {
                    let label = label(self.stream, number);
                    self.stream.label(label.into());
                    continue;
                }
            };
            fields.clear();
            for &recipe in &machine[recipes] {
                fields.push(match recipe {
                    Recipe::Result(index) => self.operand(results[index as usize]),
                    Recipe::Argument(index) => self.argument(code, index.into(), arguments),
                    Recipe::ArgumentOrZero(index) => match self.operand(arguments[index as usize]) {
                        Operand::Integer(0) => Operand::Register(Register::ZERO),
                        other => other,
                    },
                    Recipe::Computed(expression) => {
                        Operand::Integer(machine.compute(code, expression, |slot| self.number(arguments[slot])))
                    }
                    Recipe::Register(register) => Operand::Register(register),
                    Recipe::Integer(integer) => Operand::Integer(integer),
                    Recipe::Relocated { relocation, argument } if code == self.context.hooks().literal_address => {
                        let literal = self.literals.entry(arguments[argument as usize]);
                        under((*literal.or_insert_with(|| self.stream.new_labels(1))).into(), relocation)
                    }
                    Recipe::Relocated { relocation, argument } => {
                        under(self.operand(arguments[argument as usize]), relocation)
                    }
                    Recipe::RelocatedLabel { relocation, label: number } => {
                        under(label(self.stream, number).into(), relocation)
                    }
                    Recipe::LocalLabel(number) => label(self.stream, number).into(),
                    Recipe::BranchTarget => target.expect("a branch has a target").into(),
                });
            }
            let chosen = if opcodes.len() > 1 { machine.line_opcode(opcodes) } else { None };
            self.stream.instruction(chosen.unwrap_or(machine[opcodes][0]), &fields);
        }
    }

    /// Writes the literals that the instructions so far have loaded, where no code runs into them.
    pub fn write_literals(&mut self) {
        let size = self.context.target.word_bytes();
        for (index, (value, label)) in std::mem::take(&mut self.literals).into_iter().enumerate() {
            if index == 0 {
                self.stream.directive(Directive::Align(size.into()));
            }
            self.stream.label(label.into());
            if let Operand::Address(address) = self.operand(value) {
                self.stream.directive(Directive::Address { size: size as u8, address });
            }
        }
    }

    fn is_relative(&self, address: Value) -> bool {
        matches!(self.function.kind(address), ValueKind::Symbol(symbol, _)
            if reach(&self.context.module[symbol], self.context.target) == Reach::Relative)
    }

    fn number(&self, value: Value) -> Option<i64> {
        self.function.integer(value).or_else(|| self.function.bits(value).map(|bits| bits as i64))
    }

    #[inline]
    fn argument(&mut self, code: InsnCode, slot: usize, arguments: &[Value]) -> Operand {
        let value = arguments[slot];
        let (machine, operand) = (self.context.machine, self.operand(value));
        if let Operand::Register(_) = operand {
            return operand;
        }
        match (machine.arguments(code)[slot].kind, operand) {
            (ArgumentKind::Displacement { .. }, Operand::Address(_)) if self.is_relative(value) => {
                let relocation = machine.find("pcrel_lo").expect("the description defines %pcrel_lo");
                under(self.high_parts[&arguments[slot - 1]].into(), relocation)
            }
            (ArgumentKind::Displacement { .. }, Operand::Address(_)) => under(
                operand,
                *self.context.facts.low_part.get_or_init(|| machine.find("lo").expect("the description defines %lo")),
            ),
            (kind, Operand::Integer(0)) if kind.can_be_register() => Operand::Register(Register::ZERO),
            _ => operand,
        }
    }

    #[inline]
    pub fn operand(&mut self, value: Value) -> Operand {
        match self.function.kind(value) {
            ValueKind::Register(register) => Operand::Register(register),
            ValueKind::Symbol(symbol, offset) => {
                self.is_referenced[symbol] = true;
                Operand::Address(Address::new(self.context.module[symbol].name, offset))
            }
            kind => Operand::Integer(self.number(value).unwrap_or_else(|| panic!("{kind:?} is left for output"))),
        }
    }
}

fn under(operand: Operand, relocation: Id<Relocation>) -> Operand {
    if let Operand::Address(address) = operand { Operand::Address(address.under(relocation)) } else { operand }
}
