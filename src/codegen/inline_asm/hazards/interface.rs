//! What a statement declares, and its text with a stand-in for each operand.

use std::io::Write;

use rcc_asm::Tracer;
use rcc_machine::{Constraint, Id, Leaf, Leaves, Register, RegisterSet};
use rcc_rtl::{AsmOperandKind, Pointee, TemplatePart, ValueKind};

use super::super::Statement;
use crate::Context;

/// What the labels of an `asm goto` are called, with their numbers after it.
pub const EXIT_PREFIX: &str = "__exit";

/// With one of these in the template, the value of a constant may decide which instructions there are.
const COMPUTING_DIRECTIVES: [&str; 8] = [".if", ".rep", ".insn", ".word", ".long", ".4byte", ".2byte", ".half"];

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Role {
    Constant,
    Input,
    /// An input in the register of that output.
    Tied(usize),
    Output {
        is_early: bool,
        has_value: bool,
    },
    /// Its register holds the address.
    Memory {
        read: bool,
        written: bool,
    },
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Operand {
    pub role: Role,
    /// The register that it is pinned to, or else its stand-in.
    pub register: Register,
    /// Where the compiler may put it.
    pub class: RegisterSet,
    pub is_pinned: bool,
    /// It takes two registers, of which the template can name only the first.
    pub is_wide: bool,
    pub pointee: Pointee,
}

#[derive(PartialEq, Eq, Hash)]
pub struct Interface {
    pub operands: Vec<Operand>,
    pub clobbers: RegisterSet,
    /// The second registers of the pairs that have a value at the start.
    pub high_inputs: RegisterSet,
    pub clobbers_memory: bool,
    pub is_volatile: bool,
    pub text: Vec<u8>,
    /// For each part of the template, where it starts in the text and in the template.
    parts: Vec<(usize, usize)>,
    /// An instruction word is built from register numbers, which are not known yet.
    pub builds_words: bool,
}

impl Interface {
    pub fn new(statement: Statement, context: &Context) -> Option<Interface> {
        let asm = statement.asm;
        let mut operands = Vec::new();
        for index in 0..asm.written_operands().len() {
            operands.push(operand(statement, index, &operands, context)?);
        }
        for index in 0..operands.len() {
            if let Role::Tied(output) = operands[index].role
                && let Role::Output { has_value, .. } = &mut operands[output].role
            {
                *has_value = true;
            }
        }
        // The high word of a pinned pair cannot be an operand of the template, but is declared all the same.
        let high_words =
            asm.operands[operands.len()..].iter().filter(|word| matches!(word.kind, AsmOperandKind::Output { .. }));
        let mut interface = Interface {
            clobbers: asm.clobbers | high_words.filter_map(|word| word.pinned).collect(),
            high_inputs: asm.operands[operands.len()..]
                .iter()
                .filter(|word| !matches!(word.kind, AsmOperandKind::Output { initial: None, .. }))
                .filter_map(|word| word.pinned)
                .collect(),
            operands,
            clobbers_memory: asm.clobbers_memory,
            is_volatile: asm.is_volatile,
            text: Vec::new(),
            parts: Vec::new(),
            builds_words: false,
        };
        for (part, range) in asm.template_parts().ok()? {
            interface.parts.push((interface.text.len(), range.start));
            match part {
                TemplatePart::Text(bytes) => interface.text.extend_from_slice(bytes),
                TemplatePart::UniqueNumber => interface.text.push(b'0'),
                TemplatePart::Label(label) => write!(interface.text, "{EXIT_PREFIX}{}", label + 1).ok()?,
                TemplatePart::Operand { index, modifier } => {
                    let spelling = interface.spelling(statement, index, modifier, context)?;
                    interface.text.extend(spelling.bytes());
                }
            }
        }
        Some(interface)
    }

    pub fn stand_in_classes(&self) -> Vec<RegisterSet> {
        self.operands.iter().map(|operand| operand.class).collect()
    }

    /// Where in the template the byte at this offset of the text came from.
    pub fn template_offset(&self, offset: usize) -> usize {
        let part = self.parts.partition_point(|&(start, _)| start <= offset).saturating_sub(1);
        self.parts.get(part).map_or(0, |&(start, template)| template + offset - start)
    }

    /// The operands in a register, with their numbers. Several may be pinned or tied to the same one.
    pub fn in_register(&self, register: Register) -> impl Iterator<Item = (usize, &Operand)> {
        self.operands
            .iter()
            .enumerate()
            .filter(move |(_, operand)| operand.register == register && operand.role != Role::Constant)
    }

    fn spelling(
        &mut self,
        statement: Statement,
        index: usize,
        modifier: Option<char>,
        context: &Context,
    ) -> Option<String> {
        let (operand, machine) = (*self.operands.get(index)?, context.machine);
        let register = match operand.register.index().checked_sub(machine.registers.len()) {
            Some(stand_in) => Tracer::stand_in_name(stand_in),
            None => machine.register_name(operand.register).to_owned(),
        };
        self.builds_words |= modifier == Some('N');
        Some(match (operand.role, modifier, statement.integer(index)) {
            (Role::Constant | Role::Memory { .. }, Some('i'), _) => "i".to_owned(),
            (_, Some('i'), _) => String::new(),
            (Role::Constant, Some('z'), Some(0)) => machine.register_name(Register::ZERO).to_owned(),
            (Role::Constant, Some('n'), Some(integer)) => integer.wrapping_neg().to_string(),
            (Role::Constant, _, Some(integer)) => integer.to_string(),
            (Role::Constant, ..) => {
                let is_address = matches!(statement.function.kind(statement.value(index)), ValueKind::Symbol(..));
                let template = statement.asm.template.as_str();
                match is_address || operand.pointee != Pointee::None {
                    true => "__symbol".to_owned(),
                    false if COMPUTING_DIRECTIVES.iter().any(|directive| template.contains(directive)) => return None,
                    false => "0".to_owned(),
                }
            }
            (Role::Memory { .. }, ..) | (_, Some('a'), _) => format!("0({register})"),
            (_, Some('N'), _) => machine.register_number(operand.class.iter().last()?).to_string(),
            _ => register,
        })
    }
}

fn operand(statement: Statement, index: usize, earlier: &[Operand], context: &Context) -> Option<Operand> {
    let (machine, written) = (context.machine, statement.asm.written_operands());
    let constraint = &written[index].constraint;
    if constraint.unknown.is_some() {
        return None;
    }
    let pointee = written[index].pointee;
    let column = constraint.columns.first()?;
    let mut class = column.registers(machine);
    let is_immediate = || {
        let leaf = statement.leaf(index);
        let takes =
            |member: Id<Constraint>| machine[member].allows_constant() && machine.satisfies(member, &Leaves, leaf);
        !matches!(leaf, Leaf::Value(_)) && column.members.iter().copied().any(takes)
    };
    let role = match (written[index].kind, column.tie) {
        (AsmOperandKind::Memory { read, written, .. }, _) => {
            class = RegisterSet::INTEGER;
            Role::Memory { read, written }
        }
        (AsmOperandKind::Output { initial, .. }, _) => {
            Role::Output { is_early: column.early_clobber, has_value: initial.is_some() }
        }
        (_, Some(output)) => {
            return earlier.get(output).map(|&shared| Operand { role: Role::Tied(output), pointee, ..shared });
        }
        _ if class.is_empty() || written[index].pinned.is_none() && is_immediate() => Role::Constant,
        _ => Role::Input,
    };
    let pinned = written[index].pinned.filter(|&register| class.contains(register));
    let register = pinned.or(u8::try_from(machine.registers.len() + index).ok().map(Register))?;
    let is_output = |operand: &Operand| operand.register == register && matches!(operand.role, Role::Output { .. });
    let role = if role == Role::Input { earlier.iter().position(is_output).map_or(role, Role::Tied) } else { role };
    let class = pinned.map_or((class & machine.allocatable_registers()) - statement.asm.clobbers, RegisterSet::only);
    Some(Operand {
        role,
        register,
        class,
        is_pinned: pinned.is_some(),
        is_wide: statement.asm.high_word(index).is_some(),
        pointee,
    })
}
