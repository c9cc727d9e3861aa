//! `rcc-md show` for opcodes, and the reference page for instructions.

use indexmap::IndexMap;
use rcc_base::Arrange;
use rcc_machine::{Field, FieldKind, Flow, Id, Machine, Mode, Opcode, OpcodeKind, TargetMachine, Term, TermKind};

use super::{availability, flagged, register_ranges, section};

pub fn show(machine: &TargetMachine<'_>, id: Id<Opcode>) -> String {
    let opcode = &machine[id];
    let (effects, notes) = (&machine[opcode.effects], &machine[opcode.notes]);
    let operands = |is_wanted: &dyn Fn(usize, &Field) -> bool| {
        let fields = machine.opcode_fields(id).enumerate().filter(|&(index, field)| is_wanted(index, field));
        fields.map(|(_, field)| field_text(machine, field)).collect::<Vec<_>>().join("\n")
    };
    let tied = machine
        .opcode_fields(id)
        .enumerate()
        .filter(|&(index, _)| effects.reads_operand(index) && effects.writes_operand(index));
    let properties = [
        (effects.loads, "loads"),
        (effects.stores, "stores"),
        (effects.flow == Flow::Branch, "branches"),
        (effects.flow == Flow::Jump, "jumps"),
        (effects.is_volatile, "volatile"),
    ];
    let facts = [
        ("outputs", operands(&|index, _| effects.writes_operand(index))),
        ("inputs", operands(&|index, field| effects.reads_operand(index) || field.kind != FieldKind::Register)),
        (
            "ties",
            tied.map(|(_, field)| format!("{} is read and written", &machine[field.name]))
                .collect::<Vec<_>>()
                .join("\n"),
        ),
        ("also reads", register_ranges(machine, effects.reads)),
        ("also writes", register_ranges(machine, effects.writes)),
        ("properties", flagged(&properties)),
        ("meaning", meaning(machine, id).join("\n")),
        ("type", machine[notes.type_name].to_owned()),
        ("latency", notes.latency.map_or(String::new(), |latency| latency.to_string())),
        ("builtin", machine[notes.builtin].to_owned()),
        ("deprecated", machine[notes.deprecation].to_owned()),
        ("encoding", drawing(machine, opcode)),
        ("available", availability(machine, opcode.guard)),
        ("defined at", machine.origin_text(opcode.origin)),
    ];
    let kind = match opcode.kind {
        OpcodeKind::Instruction => "opcode",
        OpcodeKind::Alias => "alias",
        OpcodeKind::Macro => "macro",
        OpcodeKind::Format => "format",
    };
    section(&format!("{kind} {}", machine.opcode_syntax(id)), &facts)
}

fn field_text(machine: &Machine, field: &Field) -> String {
    let (low, high) = field.written_range();
    let values = match field.kind {
        FieldKind::Register => register_ranges(machine, field.registers),
        FieldKind::Integer if field.alignment > 1 => format!("{low} to {high}, a multiple of {}", field.alignment),
        FieldKind::Integer => format!("{low} to {high}"),
        FieldKind::Keyword => {
            machine[field.keywords].iter().map(|keyword| &machine[keyword.name]).collect::<Vec<_>>().join(" ")
        }
        FieldKind::PcRelative => format!("a label from {low} to {high} bytes away"),
        FieldKind::Symbol => "an address".into(),
    };
    format!("{}: {values}", &machine[field.name])
}

/// Each effect, or the mnemonic of each instruction that the opcode stands for.
fn meaning(machine: &Machine, id: Id<Opcode>) -> Vec<String> {
    let effects = machine[machine[id].semantics].iter().map(|term| term_text(machine, id, term));
    let lines =
        machine[machine[id].expansion].iter().map(|line| format!("as {}", &machine[machine[line.opcode].mnemonic]));
    effects.chain(lines).collect()
}

fn term_text(machine: &Machine, id: Id<Opcode>, term: &Term) -> String {
    let mode = term.mode.filter(|&mode| mode != Mode::Void).map_or(String::new(), |mode| format!(":{mode}"));
    let operands =
        || machine[term.operands].iter().map(|operand| term_text(machine, id, operand)).collect::<Vec<_>>().join(" ");
    match term.kind {
        TermKind::Operand(index) => {
            format!("{}{mode}", &machine[machine[machine[machine[id].operands][usize::from(index)].field].name])
        }
        TermKind::Register(register) => format!("{}{mode}", machine.register_name(register)),
        TermKind::Integer(value) => value.to_string(),
        TermKind::Pc => "pc".into(),
        TermKind::NextPc => "next_pc".into(),
        TermKind::Operation(code) => {
            format!("({code}{} {})", if term.mode.is_none() { ":X" } else { &mode }, operands())
        }
        TermKind::Primitive { name, .. } => format!("(unspec{mode} [{}] {})", operands(), &machine[name]),
    }
}

/// The highest and lowest bit of each piece of the encoding, with what it holds, from the top down.
fn pieces(machine: &Machine, opcode: &Opcode) -> Vec<(u8, u8, String)> {
    let mut pieces: Vec<(u8, u8, String)> = Vec::new();
    for operand in &machine[opcode.operands] {
        let (runs, name) = (&machine[operand.runs], &machine[machine[operand.field].name]);
        pieces.extend(runs.iter().map(|run| {
            let label = match (runs.len(), run.from, run.width) {
                (1, 0, _) => name.to_owned(),
                (_, from, 1) => format!("{name}[{from}]"),
                (_, from, width) => format!("{name}[{}:{from}]", from + width - 1),
            };
            (run.to + run.width - 1, run.to, label)
        }));
    }
    let operand_pieces = pieces.len();
    for bit in (0..opcode.size * 8).rev().filter(|bit| opcode.mask >> bit & 1 != 0) {
        let digit = if opcode.bits >> bit & 1 != 0 { '1' } else { '0' };
        match pieces[operand_pieces..].last_mut().filter(|(_, low, _)| *low == bit + 1) {
            Some((_, low, digits)) => (*low, _) = (bit, digits.push(digit)),
            None => pieces.push((bit, bit, digit.into())),
        }
    }
    pieces.arrange_by_key(|&(high, ..)| std::cmp::Reverse(high));
    pieces
}

fn drawing(machine: &Machine, opcode: &Opcode) -> String {
    let [mut numbers, mut rule, mut labels] = [String::new(), String::new(), String::new()];
    for (high, low, label) in pieces(machine, opcode) {
        let width = label.len().max(5) + 2;
        let high = if high == low { String::new() } else { high.to_string() };
        numbers += &format!(" {high}{low:>room$}", room = width - high.len());
        rule += &format!("+{}", "-".repeat(width));
        labels += &format!("|{label:^width$}");
    }
    if rule.is_empty() { rule } else { format!("{numbers}\n{rule}+\n{labels}|\n{rule}+") }
}

/// A page of Markdown, with a table for each file of the description.
pub fn instruction_reference(machine: &Machine) -> String {
    let mut files: IndexMap<&str, String> = IndexMap::new();
    for (id, opcode) in machine.rows::<Opcode>() {
        let encoding: Vec<_> = pieces(machine, opcode).into_iter().map(|(_, _, label)| label).collect();
        let code = |text: String| if text.is_empty() { text } else { format!("`{text}`") };
        let cells = [machine.opcode_syntax(id), encoding.join(" "), meaning(machine, id).join(" ")].map(code);
        *files.entry(&machine[opcode.origin.file]).or_default() += &format!("| {} |\n", cells.join(" | "));
    }
    let tables = files
        .iter()
        .map(|(file, rows)| format!("\n## {file}\n\n| syntax | encoding | meaning |\n|---|---|---|\n{rows}"));
    let heading = "# Instructions\n\n`rcc-md doc instructions` writes this page from the machine description.\n";
    std::iter::once(heading.to_owned()).chain(tables).collect()
}
