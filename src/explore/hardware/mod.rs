//! `rcc-md export`: what others need of a description's instructions, as Verilog or as C.

mod bench;
pub(crate) mod estimate;
mod header;
mod logic;
mod units;

use std::path::Path;

use rcc_base::{Diagnostics, Location};
use rcc_machine::{
    Code, FieldKind, Machine, Mode, Notation, Opcode, OpcodeId, OpcodeKind, OpcodeOperand, Register, RegisterSet,
    Target, TargetMachine,
};
use rcc_meaning::formula::{Formula, Graph, Kind, NodeId};

use crate::format::{FORMAT, mask, register_index};

/// The longest path of one cycle, in estimated gates. It keeps a unit faster than PicoRV32 with its multiplier.
pub const USUAL_DELAY: u32 = 48;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Interface {
    /// PicoRV32's interface for coprocessors.
    Pcpi,
    /// VexRiscv's custom function unit.
    Cfu,
}

#[derive(Clone, Copy)]
pub enum Product {
    Unit(Interface),
    Bench(Interface),
    Header,
}

struct Instruction {
    opcode: OpcodeId,
    name: String,
    mask: u32,
    bits: u32,
    /// Of the instruction's bits and its two registers.
    formula: Formula,
}

impl Interface {
    /// The bits of an instruction that a unit is shown.
    fn visible_bits(self) -> u32 {
        if self == Interface::Pcpi { u32::MAX } else { mask(FORMAT.function) | mask(FORMAT.minor) | mask(FORMAT.major) }
    }
}

/// If an operand is an x register in the place of rd, rs1 or rs2, which of those it is.
fn register_place(machine: &Machine, operand: &OpcodeOperand) -> Option<usize> {
    let field = &machine[operand.field];
    if field.is_indexed || !(field.registers - RegisterSet::INTEGER).is_empty() {
        return None;
    }
    register_index(&machine[operand.runs])
}

/// The number that an immediate's bits stand for.
fn decoded(graph: &mut Graph, machine: &Machine, operand: &OpcodeOperand) -> NodeId {
    let (field, word) = (&machine[operand.field], graph.input(0, Mode::SI));
    let (word, mut stored) = (graph.resize(word, Mode::DI, false), graph.integer(Mode::DI, 0));
    for run in &machine[operand.runs] {
        let steps =
            [(Code::Lshiftrt, run.to.into()), (Code::And, (1 << run.width) - 1), (Code::Ashift, run.from.into())];
        let part = steps.into_iter().fold(word, |value, (code, constant)| graph.with_constant(code, value, constant));
        stored = graph.operation(Code::Ior, Mode::DI, &[stored, part]);
    }
    let unused = 64 - i64::from(field.bits);
    let mut steps = if field.is_signed() { vec![(Code::Ashift, unused), (Code::Ashiftrt, unused)] } else { Vec::new() };
    match field.notation {
        Notation::Plain => {}
        Notation::Biased(bias) => steps.push((Code::Plus, bias)),
        Notation::Negated(bias) => steps.extend([(Code::Xor, -1), (Code::Plus, 1_i64.wrapping_sub(bias))]),
        Notation::Wrapped(bits) => steps.push((Code::And, (1 << bits) - 1)),
    }
    steps.into_iter().fold(stored, |value, (code, constant)| graph.with_constant(code, value, constant))
}

/// The error says what the interface cannot carry.
fn carried(machine: &TargetMachine, opcode: OpcodeId, interface: Interface) -> Result<Instruction, String> {
    let (row, operands) = (&machine[opcode], &machine[machine[opcode].operands]);
    let effects = &machine[row.effects];
    if row.size != 4 {
        return Err("it is not of 32 bits".into());
    } else if effects.loads || effects.stores {
        return Err("it uses memory".into());
    } else if effects.is_volatile || !effects.writes.is_empty() || effects.reads.iter().any(|it| it != Register::ZERO) {
        return Err("it has state beyond its operands".into());
    } else if interface == Interface::Cfu && row.bits as u32 & mask(FORMAT.major) != FORMAT.custom[0] {
        return Err("it is not in the opcode space custom-0".into());
    }
    if !matches!(machine.opcode_outputs(opcode)[..], [only] if register_place(machine, &operands[only]) == Some(0)) {
        return Err("it must write one x register, named where rd is".into());
    }
    let mut graph = Graph::default();
    let input = |index: usize| {
        let operand = &operands[index];
        let name = &machine[machine[operand.field].name];
        let bits = rcc_machine::BitRun::scatter(&machine[operand.runs], -1) as u32;
        match (machine[operand.field].kind, register_place(machine, operand)) {
            (FieldKind::Register, Some(source @ 1..)) => Ok(graph.input(source as _, Mode::SI)),
            (FieldKind::Register, _) => Err(format!("it reads '{name}', and a unit is given only rs1 and rs2")),
            _ if bits & !interface.visible_bits() != 0 => Err(format!("'{name}' lies outside funct3 and funct7")),
            _ => Ok(decoded(&mut graph, machine, operand)),
        }
    };
    let inputs: Vec<NodeId> = machine.opcode_inputs(opcode).into_iter().map(input).collect::<Result<_, _>>()?;
    let is_known = |formula: &Formula| !formula.nodes.iter().any(|node| matches!(node.kind, Kind::Unknown(_)));
    let formula = rcc_meaning::catalogue::result_of(machine, opcode)
        .filter(|formula| is_known(formula) && formula.root().mode.is_integer())
        .ok_or("its meaning is not a function of integers")?;
    let result = graph.apply(&formula, &inputs);
    let result = graph.resize(result, Mode::SI, true);
    let name = crate::identifier(&machine[row.mnemonic]);
    Ok(Instruction { opcode, name, mask: row.mask as u32, bits: row.bits as u32, formula: graph.extract(result) })
}

/// `base` is the machine that the file extends. The text counts for nothing if `diagnostics` then has errors.
pub fn export(
    product: Product,
    (file, base): (&Path, &Machine),
    target: &Target,
    most_delay: u32,
    diagnostics: &Diagnostics,
) -> Result<String, String> {
    let mut machine = base.clone();
    let description = rcc_gen::load(&mut machine, file, diagnostics);
    if diagnostics.has_errors() {
        return Ok(String::new());
    }
    // A model gets a formula only if it is to be selected.
    for notes in machine.models.iter().map(|model| machine[model.opcode].notes).collect::<Vec<_>>() {
        machine.row_mut(notes).select |= !matches!(product, Product::Header);
    }
    let target = Target { isa: machine.parse_arch(&target.isa.arch_string())?, ..target.clone() };
    rcc_model::settle(&mut machine, &target, diagnostics);
    let machine = TargetMachine::new(&machine, target);
    let is_wanted = |row: &Opcode| row.kind == OpcodeKind::Instruction && machine.holds(row.guard);
    let opcodes = machine.rows::<Opcode>().skip(base.opcodes.len()).filter(|(_, row)| is_wanted(row)).map(|(id, _)| id);
    let refuse = |opcode: OpcodeId, reason: String| {
        let mnemonic = &machine[machine[opcode].mnemonic];
        let mut definitions = description.definitions.iter();
        let definition = definitions.find(|it| it.head() == "define_opcode" && it.definition_name() == Some(mnemonic));
        let location = definition.map_or(Location::NONE, |definition| definition.location);
        diagnostics.error(location, format!("'{mnemonic}' cannot be exported: {reason}"));
    };

    let (Product::Unit(interface) | Product::Bench(interface)) = product else {
        let (mut text, mut names) = (header::START.to_owned(), rustc_hash::FxHashSet::default());
        for opcode in opcodes {
            let mut name = format!("insn_{}", crate::identifier(&machine[machine[opcode].mnemonic]));
            while !names.insert(name.clone()) {
                name.push('_');
            }
            text +=
                &header::wrapper(&machine, opcode, &name).map_err(|reason| refuse(opcode, reason)).unwrap_or_default();
        }
        return Ok(text);
    };
    if machine.target.is_64_bit() {
        return Err("these interfaces are for RV32".into());
    }
    let mut instructions: Vec<Instruction> = Vec::new();
    for opcode in opcodes {
        let is_alike = |one: &Instruction, other: &Instruction| {
            (one.bits ^ other.bits) & one.mask & other.mask & interface.visible_bits() == 0
        };
        match carried(&machine, opcode, interface) {
            // It is another name for that one.
            Ok(new)
                if instructions
                    .iter()
                    .any(|old| (old.mask, old.bits, &old.formula) == (new.mask, new.bits, &new.formula)) => {}
            Ok(new) if instructions.iter().any(|old| is_alike(old, &new)) => {
                refuse(opcode, "a unit cannot tell it from an earlier instruction".into());
            }
            Ok(new) => instructions.push(new),
            Err(reason) => refuse(opcode, reason),
        }
    }
    match product {
        _ if diagnostics.has_errors() => Ok(String::new()),
        Product::Bench(_) => bench::bench(interface, &instructions, &machine, file),
        _ => Ok(units::module(interface, &instructions, most_delay)),
    }
}
