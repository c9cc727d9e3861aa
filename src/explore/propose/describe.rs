//! Writes candidates as a description. A small one gets semantics, and any other a model in C.

use std::fmt::Write;

use rcc_machine::Code::*;
use rcc_machine::{Machine, Mode};
use rcc_meaning::formula::{Formula, Kind, NodeId};

use super::candidates::{Candidate, FIELD_BITS, input_modes};
use crate::format::{FORMAT, mask};

/// Semantics are a tree, and a larger one is hard to read.
const LARGEST_TREE: u32 = 16;
/// Lanes can only be written as a tree.
const LARGEST_TREE_OF_LANES: u32 = 64;
/// From this many cycles on, an instruction is priced as a multiplication.
const SLOW_CYCLES: u32 = 3;

/// A major opcode and a value of funct3.
pub type Slot = (u32, u32);

pub struct Described {
    pub description: String,
    /// Empty if no instruction needs a model.
    pub models: String,
}

/// The slots that the opcodes from `first` on leave free.
pub fn free_slots(machine: &Machine, first: usize) -> Vec<Slot> {
    let is_free = |&(major, minor): &Slot| {
        let mut added = machine.opcodes[first..].iter().filter(|opcode| opcode.size == 4);
        added.all(|opcode| {
            (opcode.bits ^ u64::from(minor << FORMAT.minor.to | major))
                & opcode.mask
                & u64::from(mask(FORMAT.major) | mask(FORMAT.minor))
                != 0
        })
    };
    FORMAT
        .custom
        .iter()
        .flat_map(|&major| (0..1 << FORMAT.minor.width).map(move |minor| (major, minor)))
        .filter(is_free)
        .collect()
}

/// It is named after the function where it gains most.
pub fn name(candidate: &Candidate, number: usize) -> String {
    let function = candidate.uses.first().map_or("", |first| &first.function);
    format!("{}_{}", crate::identifier(function).trim_start_matches(|it: char| !it.is_ascii_alphabetic()), number + 1)
}

fn operand_names(candidate: &Candidate, number: usize) -> Vec<String> {
    let registers = (1..=candidate.registers).map(|register| format!("rs{register}"));
    registers.chain(candidate.field.map(|_| format!("k{}", number + 1))).collect()
}

/// A table makes any formula too large.
fn tree_size(formula: &Formula) -> u32 {
    let mut sizes: Vec<u32> = Vec::new();
    for node in &formula.nodes {
        let own = if matches!(node.kind, Kind::Lookup(_)) { u32::MAX } else { 1 };
        sizes.push(node.operands().iter().fold(own, |size, &operand| size.saturating_add(sizes[operand as usize])));
    }
    sizes[sizes.len() - 1]
}

pub fn suits_lanes(each: &Formula) -> bool {
    tree_size(each) <= LARGEST_TREE_OF_LANES
}

fn number(mode: Mode, bits: u128) -> String {
    match mode.wrap(bits as i64) {
        small @ -255..=255 => small.to_string(),
        negative @ ..0 => format!("-{:#x}", negative.unsigned_abs()),
        positive => format!("{positive:#x}"),
    }
}

/// `lanes` goes before each mode, as `V4` does in `V4QI`.
fn tree(formula: &Formula, id: NodeId, operands: &[String], lanes: &str) -> String {
    let node = &formula.nodes[id as usize];
    match node.kind {
        Kind::Input(index) => format!("{}:{lanes}{}", operands[index as usize], node.mode),
        Kind::Constant(bits) => number(node.mode, bits),
        Kind::Operation(code) => {
            let mut parts: Vec<_> =
                node.operands().iter().map(|&operand| tree(formula, operand, operands, lanes)).collect();
            let first = formula.nodes[node.operands()[0] as usize].kind;
            if code == IfThenElse && !matches!(first, Kind::Operation(test) if test.is_comparison()) {
                parts[0] = format!("(ne:{lanes}SI {} 0)", parts[0]);
            }
            format!("({code}:{lanes}{} {})", node.mode, parts.join(" "))
        }
        Kind::Lookup(_) | Kind::Unknown(_) => unreachable!("such a formula gets a model"),
    }
}

/// The instruction's meaning, as a function in C.
pub fn function(candidate: &Candidate, number: usize) -> String {
    let (formula, operands) = (&candidate.formula, operand_names(candidate, number));
    let unsigned = |mode: Mode| format!("uint{}_t", mode.bits());
    let spelling = |&id: &NodeId| match formula.nodes[id as usize].kind {
        Kind::Constant(bits) if formula.nodes[id as usize].mode == Mode::DI => format!("{bits:#x}ull"),
        Kind::Constant(bits @ ..=255) => format!("{bits}u"),
        Kind::Constant(bits) => format!("{bits:#x}u"),
        Kind::Input(index) => operands[index as usize].clone(),
        _ => format!("t{}", formula.nodes[..id as usize].iter().filter(|node| !node.operands().is_empty()).count()),
    };
    let parameters =
        input_modes(formula).into_iter().zip(&operands).map(|(mode, name)| format!("{} {name}", unsigned(mode)));
    let parameters = parameters.collect::<Vec<_>>().join(", ");
    let mut text = format!("{} x_{}({parameters})\n{{\n", unsigned(formula.root().mode), name(candidate, number));
    for (id, node) in (0..).zip(&formula.nodes).filter(|(_, node)| !node.operands().is_empty()) {
        let parts: Vec<String> = node.operands().iter().map(spelling).collect();
        let value = match node.kind {
            Kind::Lookup(table) => {
                lookup(&mut text, &formula.tables[table as usize], (&spelling(&id), node.mode), &parts[0])
            }
            _ => expression(formula, id, &parts),
        };
        let _ = writeln!(text, "    {} {} = {value};", unsigned(node.mode), spelling(&id));
    }
    text + &format!("    return {};\n}}\n", spelling(&(formula.nodes.len() as NodeId - 1)))
}

/// It takes the offset to be aligned. If the code's is not, no proof will put the instruction there.
fn lookup(text: &mut String, table: &[u8], (name, mode): (&str, Mode), offset: &str) -> String {
    let (size, rows) = (mode.bytes() as usize, table.len().next_power_of_two().div_ceil(mode.bytes() as usize));
    let _ = writeln!(text, "    static const uint{}_t {name}_table[{rows}] = {{", mode.bits());
    let values: Vec<_> = (0..table.len())
        .step_by(size)
        .map(|at| format!("{:#x},", rcc_meaning::formula::read_table(table, at, mode)))
        .collect();
    values.chunks(8).for_each(|line| _ = writeln!(text, "        {}", line.join(" ")));
    text.push_str("    };\n");
    format!("{name}_table[{offset} / {size} % {rows}]")
}

fn expression(formula: &Formula, id: NodeId, parts: &[String]) -> String {
    let node = &formula.nodes[id as usize];
    let Kind::Operation(code) = node.kind else { unreachable!("only operations have operands") };
    let [a, b, c] = [0, 1, 2].map(|index| parts.get(index).map_or("", String::as_str));
    let width = formula.nodes[node.operands()[0] as usize].mode.bits();
    let [signed_a, signed_b] = [a, b].map(|part| format!("(int{width}_t){part}"));
    let (count, back) = match node.operands().get(1).map(|&count| formula.nodes[count as usize].kind) {
        Some(Kind::Constant(count)) => {
            ((count as u32 % width).to_string(), ((count as u32).wrapping_neg() % width).to_string())
        }
        _ => (format!("({b} & {})", width - 1), format!("(-{b} & {})", width - 1)),
    };
    let long = if width == 64 { "ll" } else { "" };
    let infix = [(Plus, "+"), (Minus, "-"), (Mult, "*"), (And, "&"), (Ior, "|"), (Xor, "^"), (Eq, "=="), (Ne, "!=")];
    let orders = [(Lt, Ltu, "<"), (Le, Leu, "<="), (Gt, Gtu, ">"), (Ge, Geu, ">=")];
    let mut infix = infix.into_iter().chain(orders.map(|(_, code, operator)| (code, operator)));
    if let Some((_, operator)) = infix.find(|it| it.0 == code) {
        return format!("{a} {operator} {b}");
    } else if let Some((_, _, operator)) = orders.iter().find(|it| it.0 == code) {
        return format!("{signed_a} {operator} {signed_b}");
    }
    match code {
        Not => format!("~{a}"),
        Neg => format!("-{a}"),
        Abs => format!("{signed_a} < 0 ? -{a} : {a}"),
        Ashift => format!("{a} << {count}"),
        Lshiftrt => format!("{a} >> {count}"),
        Ashiftrt => format!("{signed_a} >> {count}"),
        Rotate => format!("{a} << {count} | {a} >> {back}"),
        Rotatert => format!("{a} >> {count} | {a} << {back}"),
        Umin => format!("{a} < {b} ? {a} : {b}"),
        Umax => format!("{a} > {b} ? {a} : {b}"),
        Smin => format!("{signed_a} < {signed_b} ? {a} : {b}"),
        Smax => format!("{signed_a} > {signed_b} ? {a} : {b}"),
        IfThenElse => format!("{a} ? {b} : {c}"),
        SignExtend => signed_a,
        ZeroExtend | Truncate => a.to_owned(),
        SmulHighpart => format!("(int64_t){signed_a} * {signed_b} >> 32"),
        UmulHighpart => format!("(uint64_t){a} * {b} >> 32"),
        Popcount => format!("__builtin_popcount{long}({a})"),
        Clz | Ctz => format!("{a} ? __builtin_{code}{long}({a}) : {width}"),
        Bswap => format!("__builtin_bswap{width}({a})"),
        _ => unreachable!("'{code}' is in no candidate"),
    }
}

/// `models` is the name of the file that the models will be in.
pub fn describe(chosen: &[&Candidate], slots: &[Slot], extension: &str, models: &str) -> Described {
    let (mut opcodes, mut functions) = (String::new(), String::new());
    for (number, (&candidate, (major, minor))) in chosen.iter().zip(slots).enumerate() {
        let (name, operands) = (name(candidate, number), operand_names(candidate, number));
        let (formula, estimate) = (&candidate.formula, &candidate.estimate);
        let _ = writeln!(
            opcodes,
            "\n;; About {} gates, with {} on the longest path of a cycle.",
            estimate.gates, estimate.delay
        );
        let top = match candidate.field {
            Some((bits, is_signed)) => {
                let field = &operands[candidate.registers];
                let _ = writeln!(
                    opcodes,
                    "(define_field {field} ({} {bits}))",
                    if is_signed { "signed" } else { "unsigned" }
                );
                format!("{} {field}", "0".repeat((FIELD_BITS - bits) as usize)).trim_start().to_owned()
            }
            None if candidate.registers == 3 => "rs3 00".to_owned(),
            None => "0".repeat(FIELD_BITS as usize),
        };
        let meaning = if let Some((each, packing)) = &candidate.lanes {
            let (lanes, mode) = (format!("V{}", packing.word.bits() / packing.lane.bits()), each.root().mode);
            let value = tree(each, each.nodes.len() as NodeId - 1, &operands, &lanes);
            match packing.is_summed {
                true => format!("(semantics (set rd:{mode} (vec_sum:{mode} {value})))"),
                false => format!("(semantics (set rd:{lanes}{mode} {value}))"),
            }
        } else if tree_size(formula) <= LARGEST_TREE {
            let root = formula.nodes.len() as NodeId - 1;
            format!("(semantics (set rd:{} {}))", formula.root().mode, tree(formula, root, &operands, ""))
        } else {
            functions += &format!("\n{}", function(candidate, number));
            format!("(model     \"x_{name}\")")
        };
        let _ = writeln!(
            opcodes,
            "(define_opcode \"x.{name}\" \"TARGET_{}\"\n  (syntax    \"rd,{}\")\n  \
             (encoding  \"{top} {} rs1 {minor:03b} rd {major:07b}\")\n  {meaning}\n  (type {}) (latency {}) (select))",
            extension.to_uppercase(),
            operands.join(","),
            if candidate.registers > 1 { "rs2" } else { "00000" },
            if estimate.cycles() < SLOW_CYCLES { "arith" } else { "imul" },
            estimate.cycles(),
        );
    }
    let mut description = format!(";; Proposed by rcc-md.\n(define_extension \"{extension}\" (version 1 0))\n");
    if !functions.is_empty() {
        let _ = writeln!(description, "(define_models \"{}\")", models.replace('\\', "\\\\").replace('"', "\\\""));
        functions.insert_str(0, "/* Proposed by rcc-md.  */\n#include <stdint.h>\n");
    }
    Described { description: description + &opcodes, models: functions }
}
