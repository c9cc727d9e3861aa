//! Describes a translation unit in DWARF. It joins the front end's types and declarations to what code generation
//! recorded of blocks and variables, and so depends on both. The line and frame tables are the assembler's.
//!
//! The linker shrinks code, so every address is a relocation and no distance between two is ever written.

mod buffer;
mod entries;
mod functions;
mod lists;
mod location;
mod types;

use gimli::constants::*;
use rcc_asm::Stream;
use rcc_base::{Diagnostics, Location, Name, Standard};
use rcc_front::{Item, Linkage, ObjectId, TranslationUnit, Type};
use rcc_machine::Target;
use rcc_rtl::{DebugOptions, Lexical, Module, Variable};
use rustc_hash::FxHashSet;

use entries::{Attribute, Entries, Entry};
use lists::Lists;

/// What an entry may be referred to by.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key {
    Type(Type),
    /// The parts of the abstract entry of a function that has been inlined.
    Block(Lexical),
    Variable(Variable),
    /// The length of a variable-length array.
    Length(ObjectId),
}

struct Describer<'a> {
    unit: &'a TranslationUnit,
    module: &'a mut Module,
    options: &'a DebugOptions,
    diagnostics: &'a Diagnostics,
    stream: &'a mut dyn Stream,
    word: u8,
    entries: Entries,
    lists: Lists,
    /// The types that have been referred to, and those of them that are not yet described.
    known_types: FxHashSet<Type>,
    pending_types: Vec<Type>,
}

/// Writes the debugging sections, once all the code and data have been written.
pub fn describe(
    unit: &TranslationUnit,
    module: &mut Module,
    target: &Target,
    options: &DebugOptions,
    diagnostics: &Diagnostics,
    stream: &mut dyn Stream,
) {
    let word = target.word_bytes() as u8;
    let (entries, lists) = (Entries::new(options.version, word, stream), Lists::new(options.version, word, stream));
    let (known_types, pending_types) = Default::default();
    Describer { unit, module, options, diagnostics, stream, word, entries, lists, known_types, pending_types }.run();
}

impl Describer<'_> {
    fn run(mut self) {
        let functions = std::mem::take(&mut self.module.debug.functions);
        let path = |path: &[u8]| Name::from_bytes(&self.options.prefix_map.apply(path));
        let language = match self.unit.dialect.standard {
            Standard::C89 => DW_LANG_C89,
            standard if standard >= Standard::C11 && self.options.version >= 5 => DW_LANG_C11,
            _ => DW_LANG_C99,
        };
        let mut entry = Entry::new(DW_TAG_compile_unit)
            .with(DW_AT_producer, Attribute::Text(Name::new(concat!("rcc ", env!("CARGO_PKG_VERSION")))))
            .number(DW_AT_language, language.0)
            .named(path(self.module.source_name.as_bytes()))
            .with(DW_AT_comp_dir, Attribute::Text(path(&self.options.directory)))
            .with(DW_AT_stmt_list, Attribute::Offset(self.entries.line_table()));
        let ranges: Vec<_> = functions.iter().flat_map(|function| function.regions[0].ranges.clone()).collect();
        if !ranges.is_empty() {
            entry = entry.with(DW_AT_low_pc, Attribute::Address(None)).with(DW_AT_ranges, self.lists.ranges(&ranges));
        }
        self.entries.open(entry);
        self.functions(&functions);
        if self.options.level >= 2 {
            self.globals();
            self.types();
        }
        self.entries.close();
        self.entries.finish(self.stream);
        self.lists.finish(self.stream);
    }

    fn globals(&mut self) {
        for &item in &self.unit.items {
            let Item::Object(id) = item else { continue };
            if self.unit[id].symbol.linkage != Linkage::None && self.is_wanted_global(id) {
                let entry = self.declaration(DW_TAG_variable, id);
                let entry = self.with_static_location(entry, id);
                self.entries.add(entry);
            }
        }
    }

    /// What a header defines and nothing uses is left out.
    fn is_wanted_global(&self, id: ObjectId) -> bool {
        self.module.lookup(self.unit[id].symbol.name).is_some() || self.is_in_main_file(self.unit[id].location)
    }

    fn is_in_main_file(&self, location: Location) -> bool {
        self.diagnostics.sources().line_mark(location).is_some_and(|mark| mark.file == self.module.source_name)
    }

    /// An object's name, type and place in the source.
    fn declaration(&mut self, tag: DwTag, id: ObjectId) -> Entry {
        let object = &self.unit[id];
        let entry = Entry::new(tag).named(object.name).flag(DW_AT_artificial, object.name.is_empty());
        let entry = self.declared_at(entry, object.location);
        self.typed(entry, object.ty).flag(DW_AT_external, object.symbol.linkage == Linkage::External)
    }

    fn declared_at(&mut self, entry: Entry, location: Location) -> Entry {
        self.located(entry, [DW_AT_decl_file, DW_AT_decl_line, DW_AT_decl_column], location)
    }

    fn located(&mut self, entry: Entry, [file, line, column]: [DwAt; 3], location: Location) -> Entry {
        let Some(position) = self.diagnostics.sources().position(location) else { return entry };
        let number = rcc_codegen::debug::file_number(position.file, &mut self.module.debug, self.options, self.stream);
        entry.number(file, number).number(line, position.line).number(column, position.column)
    }
}
