//! What can be wrong with a reference, said so that the user can find it.

use std::fmt::Write;

use object::elf;
use rcc_base::closest_spelling;
use rcc_machine::AddressPart;
use rustc_hash::FxHashMap;

use super::Site;
use crate::options::Reaction;
use crate::state::{Link, Place, Relocation, SectionId, Symbol, SymbolId};

/// How many of the references to one missing symbol are shown.
const SHOWN_REFERENCES: usize = 4;
/// How many missing symbols get a search for a name like theirs.
const SUGGESTIONS: usize = 10;

impl Site<'_> {
    pub(super) fn is_undefined(&self) -> bool {
        self.link.is_unresolved(self.target())
    }

    fn fault(&self, message: String) -> String {
        format!("{}: {message}", self.link.place_text(self.section, self.relocation.offset))
    }

    pub(super) fn misuse(&self, is_lost: bool) -> Option<String> {
        let (link, kind, symbol) = (self.link, self.kind, self.target());
        let (section, name) = (&link.sections[self.section], || link.symbol_name(symbol));
        if !section.has(elf::SHF_ALLOC) {
            return None;
        }
        let is_thread_local = || link.output_of(symbol).is_none_or(|output| link.outputs[output].has(elf::SHF_TLS));
        let message = match link.lost_section(symbol) {
            Some(_) if section.name.starts_with(".gcc_except_table") || section.name == ".eh_frame" => return None,
            Some(lost) if is_lost => {
                format!("'{}' is defined in the discarded section {}", name(), link.section_text(lost))
            }
            _ if kind.slot.is_some() && link.tables.got.is_none_or(|got| !link.sections[got].is_live()) => {
                format!("'{}' is reached through .got, which the script discards", name())
            }
            _ if kind.is_thread_local && symbol.kind != elf::STT_TLS && !is_thread_local() => {
                format!("{} needs a thread-local variable, and '{}' is not one", kind.name, name())
            }
            _ if kind.is_paired => match self.pair() {
                None => format!("{} names '{}', where there is no high part for it", kind.name, name()),
                Some(_) if self.addend == 0 => return None,
                Some(pair) => {
                    let high = |value| self.part(Some(AddressPart::High), value);
                    if high(pair.resolved().value()) == high(self.value()) && pair.kind.slot.is_none() {
                        return None;
                    }
                    format!("the addend of this {} takes it out of the reach of its high part", kind.name)
                }
            },
            _ => return None,
        };
        Some(self.fault(message))
    }

    pub(super) fn overflow(&self, value: i64) -> String {
        let (link, kind, symbol) = (self.link, self.kind, self.target());
        let mut text = format!("relocation truncated to fit: {} against '{}'", kind.name, link.symbol_name(symbol));
        let sign = if value < 0 { "-" } else { "" };
        let _ = write!(text, "; its value is {sign}{:#x}", value.unsigned_abs());
        if value.trailing_zeros() < kind.lowest.into() {
            let _ = write!(text, ", which is not a multiple of {}", 1 << kind.lowest);
        } else if kind.is_high() && !kind.is_pc_relative && !kind.is_thread_local {
            text += "; compile with -mcmodel=medany";
        } else if symbol.place == Place::Undefined {
            text += ", since the symbol is weak and undefined";
        } else if kind.width < 64 {
            let _ = write!(text, ", and there is room for {} bits", kind.width + if kind.is_high() { 12 } else { 0 });
        }
        self.fault(text)
    }
}

impl Link {
    pub fn symbol_name(&self, symbol: &Symbol) -> &'static str {
        match symbol.place {
            Place::Section(section) if symbol.kind == elf::STT_SECTION => self.sections[section].name,
            _ => symbol.name,
        }
    }

    /// `FILE:(SECTION+OFFSET)`, and the function or variable that is there.
    pub fn place_text(&self, id: SectionId, offset: u32) -> String {
        let (section, offset) = (&self.sections[id], u64::from(offset));
        let file = &self.files[section.file];
        let is_around = |symbol: &&Symbol| {
            symbol.place == Place::Section(id)
                && offset.checked_sub(symbol.value).is_some_and(|inside| inside < symbol.size)
        };
        let owner = file.symbols.iter().map(|&symbol| &self.symbols[symbol]).find(is_around);
        let owner = owner.map_or_else(String::new, |owner| match owner.kind {
            elf::STT_FUNC => format!(", in function '{}'", owner.name),
            _ => format!(", in '{}'", owner.name),
        });
        format!("{file}:({}+{offset:#x}){owner}", section.name)
    }

    fn is_unresolved(&self, symbol: &Symbol) -> bool {
        symbol.place == Place::Undefined && symbol.binding != elf::STB_WEAK
    }

    /// Reports each symbol that is used and not defined. `lines` makes the means to find the source line of an address.
    pub fn report_undefined<Lines: Fn(u64) -> Option<String>>(&mut self, lines: impl FnOnce(&Link) -> Lines) {
        let reaction =
            self.options.on_undefined.unwrap_or(if self.is_shared() { Reaction::Allow } else { Reaction::Refuse });
        // A faulty assignment has been reported already.
        let is_missing =
            |symbol: &Symbol| self.is_unresolved(symbol) && (!symbol.is_assigned || self.errors.is_empty());
        if reaction == Reaction::Allow || !self.globals.values().any(|&id| is_missing(&self.symbols[id])) {
            return;
        }
        let (mut order, mut uses) = (Vec::new(), FxHashMap::<SymbolId, Vec<(SectionId, u32)>>::default());
        for (id, section) in self.sections.iter().filter(|(_, section)| section.is_live() && !section.is_debug()) {
            for relocation in section
                .relocations
                .iter()
                .filter(|it| it.kind != Relocation::MARKER && is_missing(&self.symbols[it.symbol]))
            {
                let list = uses.entry(relocation.symbol).or_default();
                order.extend(list.is_empty().then_some(relocation.symbol));
                list.push((id, relocation.offset));
            }
        }
        if order.is_empty() {
            return;
        }
        let line_at = lines(self);
        let mut messages = Vec::new();
        for (index, id) in order.into_iter().enumerate() {
            let (name, mut text) = (self.symbols[id].name, String::new());
            for &(section, offset) in uses[&id].iter().take(SHOWN_REFERENCES) {
                let is_code = self.sections[section].has(elf::SHF_EXECINSTR);
                let line = if is_code { line_at(self.locate(section, offset.into()).1) } else { None };
                let place = self.place_text(section, offset);
                let _ = match line {
                    _ if !text.is_empty() => {
                        write!(text, "\n  also from {}{place}", line.map_or_else(String::new, |line| line + ": "))
                    }
                    Some(line) => write!(text, "{line}: undefined reference to '{name}', from {place}"),
                    None => write!(text, "{place}: undefined reference to '{name}'"),
                };
            }
            if let Some(more @ 1..) = uses[&id].len().checked_sub(SHOWN_REFERENCES) {
                let _ = write!(text, "\n  and from {more} more places");
            }
            if index < SUGGESTIONS {
                text += &self.advice(name).map_or_else(String::new, |advice| format!("\n  {advice}"));
            }
            messages.push(text);
        }
        if reaction == Reaction::Warn { &mut self.warnings } else { &mut self.errors }.extend(messages);
    }

    fn advice(&self, name: &str) -> Option<String> {
        let local = self
            .symbols
            .values()
            .find(|symbol| symbol.is_local() && symbol.name == name && symbol.kind != elf::STT_FILE);
        if let Some(file) = local.and_then(|symbol| symbol.file) {
            return Some(format!("{} has a '{name}', but it is static", self.files[file]));
        } else if let Some(archive) = self.passed_over.get(name) {
            return Some(format!("{archive} defines it, but comes too early: a library must follow what uses it"));
        }
        let defined = self.symbols.values().filter(|symbol| !symbol.is_local() && symbol.is_defined());
        closest_spelling(name, defined.map(|symbol| symbol.name)).map(|other| format!("did you mean '{other}'?"))
    }
}
