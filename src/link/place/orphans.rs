//! Sections that no rule matches. Each joins the output section of its name, or starts one after those most like it.

use object::elf;
use rustc_hash::FxHashMap;

use crate::keep;
use crate::options::Reaction;
use crate::script::{Expression, Item, Position, SectionDescription, Statement};
use crate::state::{Fate, Link, OutputId, SectionId};

/// What sections are compared by, one bit each.
const ALLOCATED: u8 = 1;
const CONTENTS: u8 = 2;
const READ_ONLY: u8 = 4;
const CODE: u8 = 8;
const THREAD_LOCAL: u8 = 16;

/// The kinds of orphan. Those of one kind go one after another.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Class {
    Code,
    Constants,
    ThreadLocal,
    Data,
    Zeros,
    Note,
}

/// The section that each kind follows, if the script has one of that name, with the traits that it usually has.
const LEADERS: [(Class, &str, u8); 6] = [
    (Class::Code, ".text", ALLOCATED | CONTENTS | READ_ONLY | CODE),
    (Class::Constants, ".rodata", ALLOCATED | CONTENTS | READ_ONLY),
    (Class::ThreadLocal, ".tdata", ALLOCATED | CONTENTS | THREAD_LOCAL),
    (Class::Data, ".data", ALLOCATED | CONTENTS),
    (Class::Zeros, ".bss", ALLOCATED),
    (Class::Note, ".interp", ALLOCATED | CONTENTS | READ_ONLY),
];

fn traits(kind: u32, flags: u64) -> u8 {
    let has = |flag: u32| flags & u64::from(flag) != 0;
    let all = [
        (has(elf::SHF_ALLOC), ALLOCATED),
        (kind != elf::SHT_NOBITS, CONTENTS),
        (!has(elf::SHF_WRITE), READ_ONLY),
        (has(elf::SHF_EXECINSTR), CODE),
        (has(elf::SHF_TLS), THREAD_LOCAL),
    ];
    all.into_iter().filter(|entry| entry.0).map(|entry| entry.1).sum()
}

fn class(kind: u32, traits: u8) -> Option<Class> {
    let has = |wanted: u8| traits & wanted != 0;
    Some(match () {
        () if !has(ALLOCATED) => return None,
        () if kind == elf::SHT_NOTE => Class::Note,
        () if has(THREAD_LOCAL) => Class::ThreadLocal,
        () if !has(CONTENTS) => Class::Zeros,
        () if !has(READ_ONLY) => Class::Data,
        () if has(CODE) => Class::Code,
        () => Class::Constants,
    })
}

/// Where a section goes that is to follow the statement at `after`, or with none to be first. Assignments to symbols
/// belong to the section before them, and one to the location counter belongs to the next, if that `is_allocated`.
pub fn position_after(
    statements: &[Statement],
    after: Option<usize>,
    is_allocated: impl Fn(&Statement) -> bool,
) -> usize {
    let start = after.map_or(0, |index| index + 1);
    let next = (start..statements.len()).find(|&index| matches!(statements[index], Statement::Section(_)));
    let Some(next) = next else { return statements.len() };
    let mut moves = (start..next).filter(|&index| matches!(statements[index], Statement::Assign(it) if it.name == "."));
    // The very first sets the start of the image.
    let first_move = moves.nth(usize::from(after.is_none()));
    if is_allocated(&statements[next]) { first_move.unwrap_or(next) } else { next }
}

impl Link {
    pub(super) fn place_orphans(&mut self, orphans: &[SectionId]) {
        let mut latest = FxHashMap::default();
        let mut namesakes: FxHashMap<&str, Vec<OutputId>> = FxHashMap::default();
        self.ordered_outputs().for_each(|id| namesakes.entry(self.outputs[id].name()).or_default().push(id));
        for &id in orphans {
            let section = &self.sections[id];
            let name = match section.name {
                "COMMON" => ".bss",
                ".tcommon" => ".tbss",
                name => name,
            };
            let is_exempt =
                section.size == 0 || section.kind == elf::SHT_RISCV_ATTRIBUTES || name == crate::DESCRIPTIONS;
            let complaint = || format!("{} is an orphan: no rule of the script places it", self.section_text(id));
            match self.options.on_orphan {
                Some(Reaction::Discard) if name != crate::DESCRIPTIONS => {
                    self.sections[id].fate = Fate::Discarded;
                    continue;
                }
                Some(Reaction::Warn) if !is_exempt => self.warnings.push(complaint()),
                Some(Reaction::Refuse) if !is_exempt => self.errors.push(complaint()),
                _ => {}
            }
            let is_apart = self.is_relocatable() && section.has(elf::SHF_GROUP | elf::SHF_LINK_ORDER);
            let own = traits(section.kind, section.flags);
            let suits = |other: &OutputId| {
                let other = &self.outputs[*other];
                let is_alike = (traits(other.kind, other.flags) ^ own) & (ALLOCATED | CONTENTS) == 0;
                other.kind == elf::SHT_NULL || is_alike || other.description.has_no_contents
            };
            let known = namesakes.entry(name).or_default();
            let output = match known.iter().copied().find(suits) {
                Some(output) if !is_apart => output,
                _ => {
                    let output = self.start_output(name, section.kind, own, &mut latest);
                    known.extend((!is_apart).then_some(output));
                    output
                }
            };
            let inputs = &mut self.outputs[output].inputs;
            self.sections[id].home = Some((output, inputs.len() as u32 - 1));
            inputs.last_mut().expect("there is a list for orphans").push(id);
            self.add_traits(output, id);
            self.obey_type(output);
        }
    }

    /// `latest` has the last new section of each kind.
    fn start_output(
        &mut self,
        name: &'static str,
        kind: u32,
        own: u8,
        latest: &mut FxHashMap<Class, OutputId>,
    ) -> OutputId {
        let mut description = SectionDescription::new(name, Position { file: "an orphan", line: 0 });
        if own & ALLOCATED == 0 {
            description.address = Some(keep(Expression::Number(0)));
        }
        // One that the command line gives an address goes last, so that the others do not follow it there.
        let is_placed = self.options.section_addresses.iter().any(|entry| entry.0 == name);
        // So does one that is not allocated, since its address of zero must not become the location counter's.
        let class = if self.is_relocatable() || is_placed { None } else { class(kind, own) };
        let (mut after, mut at) = (None, self.script.statements.len());
        if let Some(class) = class {
            let leader = LEADERS.iter().find(|row| row.0 == class).and_then(|row| self.output_named(row.1));
            let previous = latest.get(&class).copied();
            // Thread-local data must come before its zeros, whichever is met first.
            let previous = previous.filter(|&id| !self.outputs[id].is_thread_zeros());
            let is_note = |&id: &OutputId| self.outputs[id].kind == kind && self.outputs[id].has(elf::SHF_ALLOC);
            let last_note = if class == Class::Note { self.ordered_outputs().rfind(is_note) } else { None };
            after = previous.or(last_note).or(leader).or_else(|| self.most_alike(kind, own));
            let statements = &self.script.statements;
            let index = after.map(|after| self.outputs[after].description).and_then(|after| {
                statements.iter().rposition(|it| matches!(*it, Statement::Section(it) if std::ptr::eq(it, after)))
            });
            let is_allocated = |statement: &Statement| {
                self.output_at(statement)
                    .map(|id| &self.outputs[id])
                    .is_none_or(|it| it.kind == elf::SHT_NULL || it.has(elf::SHF_ALLOC))
            };
            at = match (previous, index) {
                (Some(_), Some(index)) => index + 1,
                _ => position_after(statements, index, is_allocated),
            };
        }
        let neighbour = if own & ALLOCATED != 0 { after.map(|id| &self.outputs[id]) } else { None };
        let regions = neighbour.map_or((None, None), |it| (it.region, it.load_region));
        description.segments = neighbour.map_or_else(Vec::new, |it| it.description.segments.clone());
        let description = keep(description);
        let id = self.add_output(description);
        (self.outputs[id].region, self.outputs[id].load_region) = regions;
        self.layout.by_name.entry(name).or_insert(id);
        self.script.statements.insert(at, Statement::Section(description));
        latest.extend(class.map(|class| (class, id)));
        id
    }

    /// The last output section with the same traits, or failing that with those that matter most. One of the same type
    /// is preferred.
    fn most_alike(&self, kind: u32, own: u8) -> Option<OutputId> {
        let describe = |id: OutputId| {
            let output = &self.outputs[id];
            // One with no inputs has the traits of its name, unless it has statements of its own.
            let has_statements =
                output.description.items.iter().any(|item| matches!(item, Item::Assign(_) | Item::Data(..)));
            match output.kind {
                _ if has_statements && output.all_inputs().next().is_none() => (id, Some(elf::SHT_NULL), 0),
                elf::SHT_NULL => (id, None, LEADERS.iter().find(|row| row.1 == output.name()).map_or(0, |row| row.2)),
                _ => (id, Some(output.kind), traits(output.kind, output.flags)),
            }
        };
        let all: Vec<_> = self.ordered_outputs().map(describe).collect();
        let last = |mask: u8, needs_kind: bool| {
            let is_alike = |it: &&(_, Option<u32>, u8)| {
                (it.2 ^ own) & mask == 0 && !(needs_kind && it.1.is_some_and(|it| it != kind))
            };
            all.iter().rfind(is_alike).map(|it| it.0)
        };
        let exact = ALLOCATED | CONTENTS | READ_ONLY | CODE | THREAD_LOCAL;
        let near = match own {
            _ if own & CODE != 0 => ALLOCATED | CONTENTS | CODE | THREAD_LOCAL,
            _ if own & READ_ONLY != 0 => ALLOCATED | CONTENTS | READ_ONLY,
            _ if own & THREAD_LOCAL != 0 => {
                // The thread-local sections stay together, and otherwise come after the data.
                let first = all.iter().position(|it| it.2 & THREAD_LOCAL != 0);
                let end = first.map_or(all.len(), |first| {
                    first + usize::from(own & CONTENTS == 0 || all[first].2 & CONTENTS != 0)
                });
                let may_precede = |it: &&(_, _, u8)| {
                    it.2 & THREAD_LOCAL != 0 || it.2 & (ALLOCATED | CONTENTS) == ALLOCATED | CONTENTS
                };
                return last(exact, true).or_else(|| all[..end].iter().rfind(may_precede).map(|it| it.0));
            }
            _ if own & CONTENTS != 0 => ALLOCATED | CONTENTS | THREAD_LOCAL,
            _ => ALLOCATED,
        };
        // A note that finds no other goes first, where a reader of a core dump looks for it.
        let tries = if kind == elf::SHT_NOTE { &[true][..] } else { &[true, false] };
        tries.iter().find_map(|&needs_kind| last(exact, needs_kind).or_else(|| last(near, needs_kind)))
    }
}
