//! Finds what a unit's formats can ask of `printf` and `scanf`.
//!
//! The answer is the set of the characters in their conversions, which `runtime/libc/stdio/formats.h` reads. Any use of
//! these functions that is not a call with formats that can be read here gives the full set.

use std::collections::HashSet;

use rcc_base::Binding;
use rcc_machine::Target;
use rcc_rtl::{Function, Module, Op, Piece, SlotKind, Symbol, SymbolData, SymbolKind, Value, ValueKind};

/// A bit for each character of ASCII.
pub type Characters = u128;

pub const ALL: Characters = Characters::MAX;

/// The sources in `runtime/libc/stdio` that can be compiled for a set.
pub const FAMILIES: [&str; 2] = ["printf", "scanf"];

/// Each step back from a format that is not written in its call reads a whole function.
const MOST_STEPS: u32 = 500;

/// What may stand between a `%` and its conversion, and the conversions.
const MODIFIERS: &[u8] = b"-+ #0123456789'*.hljztL";
const CONVERSIONS: &[u8] = b"diuoxXbBcspnfFeEgGaA%";

const fn bit(character: u8) -> Characters {
    1 << character
}

/// In the set of a family that is used at all.
const USED: Characters = bit(0);
const TO_STREAM: Characters = bit(b'>');

pub struct Entry {
    pub family: usize,
    /// The format's place among the arguments.
    format: usize,
    needs: Characters,
}

/// The function of either family that has this name.
pub fn entry(name: &[u8]) -> Option<Entry> {
    let name = name.strip_prefix(b"v").unwrap_or(name);
    let family = FAMILIES.iter().position(|family| name.ends_with(family.as_bytes()))?;
    let (format, needs) = match &name[..name.len() - FAMILIES[family].len()] {
        b"" => (0, TO_STREAM),
        b"f" => (1, TO_STREAM),
        b"s" | b"as" => (1, 0),
        b"sn" => (2, 0),
        _ => return None,
    };
    Some(Entry { family, format, needs: needs | USED })
}

fn characters_of(mut format: &[u8], is_scanned: bool) -> Characters {
    let mut set = 0;
    while let Some(start) = format.iter().position(|&byte| byte == b'%') {
        let rest = &format[start + 1..];
        let length = rest.iter().take_while(|byte| MODIFIERS.contains(byte)).count();
        let (modifiers, conversion) = (&rest[..length], rest.get(length).copied().unwrap_or(0));
        format = rest.get(length + 1..).unwrap_or_default();
        if conversion == b'[' && is_scanned {
            let members = format.strip_prefix(b"^").unwrap_or(format);
            let Some(end) = members.iter().skip(1).position(|&byte| byte == b']') else { return ALL };
            format = &members[end + 2..];
        } else if !CONVERSIONS.contains(&conversion) {
            return ALL;
        }
        // A zero is a flag only before the width and the precision.
        let flags = modifiers.iter().take_while(|byte| b"-+ #0'".contains(byte)).count();
        let longs = modifiers.iter().filter(|&&byte| byte == b'l').count();
        let implied = [
            (b'0', modifiers[..flags].contains(&b'0')),
            (b'1', modifiers.get(flags).is_some_and(u8::is_ascii_digit)),
            (b'j', longs > 1 || modifiers.contains(&b'L')),
            (b'S', longs > 0 && b"cs[".contains(&conversion)),
        ];
        let marks = modifiers.iter().copied().filter(|byte| !byte.is_ascii_digit()).chain([conversion]);
        set |=
            marks.chain(implied.into_iter().filter(|row| row.1).map(|row| row.0)).map(bit).fold(0, |all, it| all | it);
    }
    set
}

/// The string at an offset in an object, if nothing can change it.
fn string_in(symbol: &SymbolData, offset: i64, target: &Target) -> Option<Vec<u8>> {
    if symbol.kind != SymbolKind::Literal
        && !(symbol.read_only && symbol.section.is_none() && symbol.is_definitive(target))
    {
        return None;
    }
    let bytes = match &symbol.data.as_ref()?.pieces[..] {
        [Piece::Bytes(bytes)] | [Piece::Bytes(bytes), Piece::Zeros(_)] => bytes,
        _ => return None,
    };
    Some(bytes.get(usize::try_from(offset).ok()?..)?.iter().copied().take_while(|&byte| byte != 0).collect())
}

/// If a value is loaded from a local variable whose address is not taken, all that is stored in the variable.
fn stored_for(function: &Function, value: Value) -> Option<Vec<Value>> {
    let load = function.definition(value).filter(|insn| insn.op == Op::Load)?;
    let ValueKind::Frame(slot, 0) = function.kind(function.resolve(load.argument(0))) else { return None };
    let is_in_slot =
        |&value: &Value| matches!(function.kind(function.resolve(value)), ValueKind::Frame(it, _) if it == slot);
    let is_scalar = function.slots[slot].kind == SlotKind::Local
        && function.slots[slot].size == u64::from(load.access.mode.bytes());
    let mut stored = Vec::new();
    for block in function.layout.iter().map(|&block| &function.blocks[block]) {
        if !is_scalar || block.edges.iter().flat_map(|edge| &edge.arguments).any(is_in_slot) {
            return None;
        }
        for insn in
            block.insns.iter().map(|&insn| &function[insn]).filter(|insn| insn.arguments().iter().any(is_in_slot))
        {
            match insn.op {
                Op::Load => {}
                Op::Store if insn.access.mode == load.access.mode && !is_in_slot(&insn.argument(1)) => {
                    stored.push(insn.argument(1))
                }
                _ => return None,
            }
        }
    }
    Some(stored)
}

/// A function, and one of its values.
type Use = (Symbol, Value);

/// The calling function, and the arguments.
type Call<'m> = (Symbol, &'m [Value]);

struct Unit<'m> {
    module: &'m Module,
    /// The calls of each symbol, or `None` if it has other uses.
    calls: Vec<Option<Vec<Call<'m>>>>,
}

impl<'m> Unit<'m> {
    fn new(module: &'m Module) -> Unit<'m> {
        let mut unit = Unit { module, calls: vec![Some(Vec::new()); module.symbols.len()] };
        let mut templates: Vec<_> = module.asms.iter().map(|asm| asm.text).collect();
        for data in module.symbols.values() {
            let pieces = data.data.iter().flat_map(|data| &data.pieces);
            let named = pieces.flat_map(|piece| match *piece {
                Piece::Address(symbol, _) => [Some(symbol), None],
                Piece::Difference { first, second, .. } => [Some(first), Some(second)],
                _ => [None, None],
            });
            named.chain([data.alias_of]).flatten().for_each(|symbol| unit.calls[symbol.as_u32() as usize] = None);
            if let Some(function) = &data.function {
                templates.extend(function.asms.values().map(|asm| asm.template));
                unit.note_uses(function);
            }
        }
        let words: HashSet<_> = templates
            .iter()
            .flat_map(|text| text.as_bytes().split(|&byte| !byte.is_ascii_alphanumeric() && byte != b'_'))
            .collect();
        for (calls, data) in unit.calls.iter_mut().zip(module.symbols.values()) {
            if data.used || words.contains(data.name.as_bytes()) {
                *calls = None;
            }
        }
        unit
    }

    fn note_uses(&mut self, function: &'m Function) {
        let symbol_of = |&value: &Value| match function.kind(function.resolve(value)) {
            ValueKind::Symbol(symbol, _) => Some(symbol.as_u32() as usize),
            _ => None,
        };
        for block in function.layout.iter().map(|&block| &function.blocks[block]) {
            for insn in block.insns.iter().map(|&insn| &function[insn]) {
                let (callee, arguments) =
                    insn.arguments().split_at(matches!(insn.op, Op::Call(_) | Op::TailCall(_)).into());
                if let Some(calls) = callee.first().and_then(symbol_of).and_then(|index| self.calls[index].as_mut()) {
                    calls.push((function.symbol, arguments));
                }
                arguments.iter().filter_map(symbol_of).for_each(|index| self.calls[index] = None);
            }
            let passed = block.edges.iter().flat_map(|edge| &edge.arguments);
            passed.filter_map(symbol_of).for_each(|index| self.calls[index] = None);
        }
    }

    /// What every call of a function passes in one place.
    fn arguments(&self, callee: Symbol, place: usize) -> Option<Vec<Use>> {
        let calls = self.calls[callee.as_u32() as usize].as_ref()?;
        calls.iter().map(|&(caller, arguments)| Some((caller, *arguments.get(place)?))).collect()
    }

    /// Follows the formats of a function's calls back through choices and variables, and through the parameters of static functions.
    fn characters(&self, callee: Symbol, entry: &Entry, target: &Target) -> Option<Characters> {
        let (mut pending, mut seen, mut set) = (self.arguments(callee, entry.format)?, HashSet::new(), 0);
        let mut budget = MOST_STEPS;
        while let Some((owner, value)) = pending.pop() {
            let function = self.module[owner].function.as_ref()?;
            let value = function.resolve(value);
            if !seen.insert((owner, value)) {
                continue;
            }
            if !matches!(function.kind(value), ValueKind::Symbol(..)) {
                budget = budget.checked_sub(1)?;
            }
            match function.kind(value) {
                ValueKind::Symbol(symbol, offset) => {
                    let format = string_in(&self.module[symbol], offset, target)?;
                    set |= entry.needs | characters_of(&format, FAMILIES[entry.family] == "scanf");
                }
                ValueKind::Parameter(block) => {
                    let place = function.blocks[block].parameters.iter().position(|&other| other == value)?;
                    if block != function.entry() {
                        let edges = function.layout.iter().flat_map(|&from| &function.blocks[from].edges);
                        pending.extend(
                            edges.filter(|edge| edge.target == block).map(|edge| (owner, edge.arguments[place])),
                        );
                    } else if self.module[owner].binding == Binding::Local {
                        pending.extend(self.arguments(owner, place)?);
                    } else {
                        return None;
                    }
                }
                _ => pending.extend(stored_for(function, value)?.into_iter().map(|stored| (owner, stored))),
            }
        }
        Some(set)
    }
}

/// The set for each family. One that is empty says nothing: an asm may still name the functions.
pub fn of_module(module: &Module, target: &Target) -> [Characters; 2] {
    let (mut sets, mut unit) = ([0; 2], None);
    for (symbol, data) in module.symbols.iter().filter(|(_, data)| !data.is_defined) {
        if let Some(entry) = entry(data.name.as_bytes()) {
            let unit = unit.get_or_insert_with(|| Unit::new(module));
            sets[entry.family] |= unit.characters(symbol, &entry, target).unwrap_or(ALL);
        }
    }
    let asms =
        module.symbols.values().filter_map(|data| data.function.as_ref()).flat_map(|function| function.asms.values());
    for text in asms.map(|asm| asm.template).chain(module.asms.iter().map(|asm| asm.text)) {
        for (set, family) in sets.iter_mut().zip(FAMILIES) {
            if memchr::memmem::find(text.as_bytes(), family.as_bytes()).is_some() {
                *set = ALL;
            }
        }
    }
    sets
}
