//! The lines that aliases, macros and compressed instructions stand for.

use rcc_machine::{
    Compression, Effects, ExpansionLine, Expression, FieldKind, Flow, Guard, Id, Machine, Opcode, OpcodeKind, Register,
    RegisterSet, Span, Supply,
};

use super::Operands;
use super::lines::{Argument, Placeholder, resolve};
use crate::Generator;
use crate::syntax::{Form, Node, Result};

/// Compiles an expansion, and gives the condition under which its first line can be assembled.
pub fn compile(
    generator: &mut Generator<'_>,
    lines: &[Node],
    operands: &Operands,
) -> Result<(Span<ExpansionLine>, Id<Guard>)> {
    let mut rows = Vec::new();
    let mut test = Expression::FALSE;
    for line in lines {
        let (opcodes, supplies) = compile_line(generator, line, operands)?;
        if rows.is_empty() {
            for &opcode in opcodes.iter() {
                let guard = generator.machine[opcode].guard;
                test = generator.or(test, generator.machine[guard].test);
            }
        }
        rows.push(ExpansionLine { opcode: opcodes[0], operands: supplies });
    }
    Ok((generator.machine.add_all(rows), generator.guard(test)))
}

fn compile_line(
    generator: &mut Generator<'_>,
    line: &Node,
    operands: &Operands,
) -> Result<(Vec<Id<Opcode>>, Span<Supply>)> {
    let placeholder = |word: &str| match operands.fields[operands.position(generator, word)?].kind {
        FieldKind::Register => Some(Placeholder::Register),
        _ => Some(Placeholder::Value),
    };
    let (mut opcodes, arguments) =
        resolve(generator, line.string()?, line.location, &placeholder).map_err(|text| line.error(text))?;
    let operand = |name: &str| match operands.position(generator, name) {
        Some(index) => Ok(index as u8),
        None => Err(line.unknown("operand", name, operands.names(generator))),
    };
    let supply = |argument: &Argument<'_>| {
        Ok(match *argument {
            Argument::Register(register) => Supply::Register(register),
            Argument::Integer(value) => Supply::Integer(value),
            Argument::Relocated(relocation, ".") => Supply::RelocatedStart(relocation),
            Argument::Relocated(relocation, name) => Supply::Relocated { relocation, operand: operand(name)? },
            Argument::Text(name) | Argument::Base(name) | Argument::Displacement(name) => {
                Supply::Operand(operand(name)?)
            }
        })
    };
    let supplies = arguments.iter().map(supply).collect::<Result<Vec<_>>>()?;

    // A symbol that is passed on whole rules out the variants that take a number.
    let is_symbol = |supply: &Supply| match *supply {
        Supply::Operand(index) => operands.fields[usize::from(index)].kind == FieldKind::Symbol,
        _ => false,
    };
    opcodes.retain(|&id| {
        let mut pairs = generator.machine.opcode_fields(id).zip(&supplies);
        pairs.all(|(field, supply)| !is_symbol(supply) || field.kind != FieldKind::Integer)
    });
    if opcodes.is_empty() {
        return Err(line.error("this instruction needs an operator, such as %lo, to take a symbol"));
    }
    Ok((opcodes, generator.share(&supplies)))
}

/// Offers a compressed instruction to each opcode that it `compresses`, after those that are on offer already.
pub fn add_compressions(
    generator: &mut Generator<'_>,
    clause: Form<'_>,
    operands: &Operands,
    short: Id<Opcode>,
) -> Result<()> {
    for line in clause.rest {
        let (opcodes, pattern) = compile_line(generator, line, operands)?;
        let machine = &mut *generator.machine;
        for (index, field) in (0..).zip(&operands.fields) {
            if !machine[pattern].contains(&Supply::Operand(index)) {
                return Err(line.error(format!("this line does not use '{}'", &machine[field.name])));
            }
        }
        for long in opcodes {
            if machine[long].kind == OpcodeKind::Macro || long == short {
                continue;
            }
            let added = Some(machine.add(Compression { short, pattern, next: None }));
            match std::iter::successors(machine[long].compression, |&id| machine[id].next).last() {
                Some(last) => machine.row_mut(last).next = added,
                None => machine.row_mut(long).compression = added,
            }
        }
    }
    Ok(())
}

/// The effects of lines run in order, in terms of the operands of what they expand.
pub fn infer(machine: &Machine, lines: Span<ExpansionLine>) -> Effects {
    let mut all = Effects::NONE;
    for line in &machine[lines] {
        let mut own = machine[machine[line.opcode].effects];
        let (read_operands, written_operands) = (own.read_operands, own.written_operands);
        (own.read_operands, own.written_operands) = (0, 0);
        for (index, supply) in machine[line.operands].iter().enumerate() {
            let uses = [
                (read_operands, &mut own.read_operands, &mut own.reads),
                (written_operands, &mut own.written_operands, &mut own.writes),
            ];
            for (_, operands, registers) in uses.into_iter().filter(|(mask, ..)| mask >> index & 1 != 0) {
                match *supply {
                    Supply::Operand(operand) => *operands |= 1 << operand,
                    Supply::Register(register) => registers.insert(register),
                    _ => {}
                }
            }
        }
        let zero = RegisterSet::only(Register::ZERO);
        all = Effects {
            read_operands: all.read_operands | (own.read_operands & !all.written_operands),
            written_operands: all.written_operands | own.written_operands,
            reads: all.reads | (own.reads - all.writes - zero),
            writes: all.writes | (own.writes - zero),
            loads: all.loads || own.loads,
            stores: all.stores || own.stores,
            flow: if own.flow == Flow::Next { all.flow } else { own.flow },
            is_volatile: all.is_volatile || own.is_volatile,
        };
    }
    all
}
