//! `-Map`, `--cref` and `--print-memory-usage`, in GNU ld's columns, since other programs read them.

use std::fmt::Write;

use cranelift_entity::SecondaryMap;
use rcc_base::Arrange;

use crate::layout::Event;
use crate::script::{Assignment, Expression};
use crate::state::{FileId, Link, Place, SectionId, SymbolId};

/// The width of the column of sections' names, and that of members and symbols.
const NAME_WIDTH: usize = 16;
const MEMBER_WIDTH: usize = 30;
const SYMBOL_WIDTH: usize = 50;

/// `text` in a column, or on a line of its own if it leaves less than `gap` free.
fn column(text: &str, width: usize, gap: usize) -> String {
    if text.len() + gap > width { format!("{text}\n{:width$}", "") } else { format!("{text:width$}") }
}

fn assignment_text(assignment: &Assignment) -> String {
    let text = format!("{} = {}", assignment.name, assignment.value);
    if assignment.is_provided { format!("PROVIDE ({text})") } else { text }
}

impl Link {
    fn address_text(&self, address: u64) -> String {
        if self.is_64_bit() { format!("{address:#018x}") } else { format!("{:#010x}", address as u32) }
    }

    fn span_text(&self, name: &str, address: u64, size: u64) -> String {
        format!("{}{} {size:#10x}", column(name, NAME_WIDTH, 2), self.address_text(address))
    }

    fn input_text(&self, id: SectionId, address: u64) -> String {
        let section = &self.sections[id];
        format!(
            "{} {}\n",
            self.span_text(&format!(" {}", section.name), address, section.size),
            self.files[section.file]
        )
    }

    pub(super) fn map(&self) -> String {
        let mut text = String::new();
        for file in self.files.values().filter(|file| file.archive.is_some()) {
            if text.is_empty() {
                text += "Archive member included to satisfy reference by file (symbol)\n\n";
            }
            let reason = file.reason.map_or("(--whole-archive)".to_owned(), |(symbol, user)| {
                format!(
                    "{}({})",
                    user.map_or_else(String::new, |user| format!("{} ", self.files[user])),
                    self.symbols[symbol].name
                )
            });
            let _ = writeln!(text, "{}{reason}", column(&file.to_string(), MEMBER_WIDTH, 2));
        }
        let lost = self
            .sections
            .keys()
            .filter(|&id| !self.sections[id].is_live() && !["", ".note.GNU-stack"].contains(&self.sections[id].name));
        let lost: String = lost.map(|id| self.input_text(id, 0)).collect();
        if !lost.is_empty() {
            let _ = write!(text, "\nDiscarded input sections\n\n{lost}");
        }
        let _ = writeln!(text, "\nMemory Configuration\n\n{:16} {:18} {:18} Attributes", "Name", "Origin", "Length");
        for (index, region) in self.layout.regions.iter().enumerate() {
            let described = self.script.regions.get(index);
            let letters = |letters: &str| {
                "axrwl".chars().filter(|&letter| letters.replace('i', "l").contains(letter)).collect::<String>()
            };
            let attributes = described.map_or_else(String::new, |it| match letters(it.unwanted) {
                unwanted if unwanted.is_empty() => letters(it.wanted),
                unwanted => format!("{}!{unwanted}", letters(it.wanted)),
            });
            let (origin, length) = (self.address_text(region.origin), self.address_text(region.length));
            let line =
                format!("{:16} {origin:18} {length:18} {attributes}", described.map_or("*default*", |it| it.name));
            let _ = writeln!(text, "{}", line.trim_end());
        }
        text += "\nLinker script and memory map\n\n";
        self.loaded.iter().for_each(|line| _ = writeln!(text, "{line}"));
        self.write_events(&mut text);
        text
    }

    fn write_events(&self, text: &mut String) {
        let mut symbols = SecondaryMap::<SectionId, Vec<(u64, &str)>>::new();
        for &id in self.globals.values() {
            if let Place::Section(section) = self.symbols[id].place {
                symbols[section].push((self.address(id), self.symbols[id].name));
            }
        }
        let (blank, width) = (" ".repeat(NAME_WIDTH), self.address_text(0).len());
        // Readers take this line for the end of what is loaded.
        let mut ending =
            Some(format!("OUTPUT({} elf{}-littleriscv)\n", self.output_path().display(), self.word_bytes() * 8));
        let is_allocated =
            |event: &Event| matches!(*event, Event::Output(id) if self.outputs[id].has(object::elf::SHF_ALLOC));
        let last_allocated = self.layout.events.iter().rposition(is_allocated);
        for (index, event) in self.layout.events.iter().enumerate() {
            let _ = match *event {
                Event::Assignment(assignment, value) => {
                    let value = value.map_or("[!provide]".to_owned(), |value| self.address_text(value));
                    writeln!(text, "{blank}{value:width$}{:24}{}", "", assignment_text(assignment))
                }
                Event::Output(id) => {
                    if Some(index) > last_allocated {
                        text.extend(ending.take());
                    }
                    let output = &self.outputs[id];
                    let is_unused = output.is_dropped && output.all_inputs().next().is_none();
                    let mut line = if is_unused {
                        output.name().to_owned()
                    } else {
                        self.span_text(output.name(), output.address, output.size)
                    };
                    if output.load_address != output.address && !is_unused {
                        line += &format!(" load address {}", self.address_text(output.load_address));
                    }
                    writeln!(text, "\n{line}")
                }
                Event::Rule(rule) => writeln!(text, " {rule}"),
                Event::Input(id) => {
                    let section = &self.sections[id];
                    *text += &self.input_text(id, section.address);
                    if section.size != section.original_size && section.original_size > 0 {
                        let _ = writeln!(
                            text,
                            "{blank}{:width$} {:#10x} (size before relaxing)",
                            "", section.original_size
                        );
                    }
                    symbols[id].arrange();
                    symbols[id].iter().try_for_each(|&(address, name)| {
                        writeln!(text, "{blank}{}{blank}{name}", self.address_text(address))
                    })
                }
                Event::Gap { address, size, fill } => {
                    let digits: String = fill.bytes().iter().map(|byte| format!("{byte:02x}")).collect();
                    writeln!(text, "{} {digits}", self.span_text(" *fill*", address, size))
                }
                Event::Data { address, size, value, term } => {
                    let name = ["BYTE", "SHORT", "LONG", "QUAD"][size.trailing_zeros() as usize];
                    let source = if matches!(term, Expression::Number(_)) { String::new() } else { format!(" {term}") };
                    writeln!(text, "{} {name} {value:#x}{source}", self.span_text("", address, size.into()))
                }
                Event::Text { address, bytes } => {
                    writeln!(text, "{} ASCIZ", self.span_text("", address, bytes.len() as u64))
                }
            };
        }
        text.extend(ending);
    }

    /// For each symbol, the file that defines it and then those that use it.
    pub(super) fn cross_references(&self) -> String {
        let mut mentions = SecondaryMap::<SymbolId, Vec<FileId>>::new();
        for (id, file) in self.files.iter().rev() {
            for &symbol in file.symbols.iter().filter(|&&symbol| !self.symbols[symbol].is_local()) {
                let defines = self.symbols[symbol].file == Some(id) && self.symbols[symbol].place != Place::Undefined;
                let at = if defines { 0 } else { mentions[symbol].len() };
                mentions[symbol].insert(at, id);
            }
        }
        let mut names: Vec<_> = self.globals.iter().collect();
        names.arrange();
        let mut text = format!("\nCross Reference Table\n\n{:SYMBOL_WIDTH$}File\n", "Symbol");
        for (&name, &id) in names {
            for (index, &file) in mentions[id].iter().enumerate() {
                let _ =
                    writeln!(text, "{:1$} {2}", if index == 0 { name } else { "" }, SYMBOL_WIDTH - 1, self.files[file]);
            }
        }
        text
    }

    pub(super) fn memory_usage(&self) -> String {
        let size_text = |size: u64| {
            let unit = [(30, "GB"), (20, "MB"), (10, "KB")].into_iter().find(|unit| size.trailing_zeros() >= unit.0);
            unit.map_or_else(|| format!(" {size:10} B"), |(shift, name)| format!("{:10} {name}", size >> shift))
        };
        let mut text = "Memory region         Used Size  Region Size  %age Used\n".to_owned();
        for (described, region) in self.script.regions.iter().zip(&self.layout.regions) {
            let used = region.next.wrapping_sub(region.origin);
            let _ = write!(text, "{:>16}: {}{}", described.name, size_text(used), size_text(region.length));
            if region.length > 0 {
                let _ = write!(text, "    {:6.2}%", used as f64 * 100.0 / region.length as f64);
            }
            text.push('\n');
        }
        text
    }
}
