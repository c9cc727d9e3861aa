//! Describes a module in DWARF. It joins the module's declarations to what code generation recorded of blocks and
//! variables. The line and frame tables are the assembler's.
//!
//! The linker shrinks code, so every address is a relocation and no distance between two is ever written.

mod buffer;
mod calls;
mod entries;
mod functions;
mod lists;
mod location;
mod macros;

use cranelift_entity::SecondaryMap;
use gimli::constants::*;
use rcc_asm::Stream;
use rcc_base::{Diagnostics, Location, Name};
use rcc_codegen::{Context, Unit};
use rcc_rtl::declarations::{Declaration, Fact};
use rcc_rtl::{DebugOptions, Lexical, Module, SourceType, Variable};

use entries::{Attribute, Entries, Entry};
use lists::Lists;

/// What an entry may be referred to by.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key {
    Type(SourceType),
    /// The parts of the abstract entry of a function that has been inlined.
    Block(Lexical),
    Variable(Variable),
    /// The length of a variable-length array.
    Length(u32),
    /// The entry that has a function's code, or else its declaration.
    Function(rcc_rtl::Symbol),
}

struct Describer<'a> {
    module: &'a Module,
    unit: &'a mut Unit,
    options: &'a DebugOptions,
    diagnostics: &'a Diagnostics,
    stream: &'a mut dyn Stream,
    word: u8,
    entries: Entries,
    lists: Lists,
    /// The types that have been referred to, and those of them that are not yet described.
    is_wanted: SecondaryMap<SourceType, bool>,
    pending_types: Vec<SourceType>,
}

/// Writes the debugging sections, once all the code and data have been written.
pub fn describe(context: &mut Context, stream: &mut dyn Stream) {
    let Context { common, unit, .. } = context;
    let (module, options, word) = (&*common.module, &common.options.debug, common.target.word_bytes() as u8);
    let Some(language) = module.declarations.language else { return };
    let (entries, lists) = (Entries::new(options.version, word, stream), Lists::new(options.version, word, stream));
    let (diagnostics, (is_wanted, pending_types)) = (common.diagnostics, Default::default());
    Describer { module, unit, options, diagnostics, stream, word, entries, lists, is_wanted, pending_types }
        .run(language);
}

impl Describer<'_> {
    fn run(mut self, language: DwLang) {
        let (functions, declarations) = (std::mem::take(&mut self.unit.records.functions), &self.module.declarations);
        let path = |path: &[u8]| Name::from_bytes(&self.options.prefix_map.apply(path));
        let mut entry = Entry::new(DW_TAG_compile_unit)
            .with(DW_AT_producer, Attribute::Text(Name::new(concat!("rcc ", env!("CARGO_PKG_VERSION")))))
            .number(DW_AT_language, language.0)
            .with(DW_AT_name, Attribute::Text(path(self.module.source_name.as_bytes())))
            .with(DW_AT_comp_dir, Attribute::Text(path(&self.options.directory)))
            .with(DW_AT_stmt_list, Attribute::Offset(self.entries.line_table()));
        let ranges: Vec<_> = functions.iter().flat_map(|function| function.regions[0].ranges.clone()).collect();
        if !ranges.is_empty() {
            entry = entry.with(DW_AT_low_pc, Attribute::Address(None)).with(DW_AT_ranges, self.lists.ranges(&ranges));
        }
        let entry = self.with_macros(entry);
        self.entries.open(entry);
        self.functions(&functions);
        self.declare_callees(&functions);
        let (module, variables) = (self.module, declarations.variables.iter());
        for (variable, _) in variables.filter(|(_, data)| data.block.is_none() && module.describes(data.symbol)) {
            let entry = self.variable_entry(variable);
            self.entries.add(entry);
        }
        declarations.own_types.iter().for_each(|&id| self.want(id));
        while let Some(id) = self.pending_types.pop() {
            let entry = self.entry(&declarations.types[id]).known_as(Key::Type(id));
            self.entries.open(entry);
            self.close_after_children(&declarations.types[id]);
        }
        self.entries.close();
        self.entries.finish(self.stream);
        self.lists.finish(self.stream);
    }

    fn want(&mut self, id: SourceType) {
        if !std::mem::replace(&mut self.is_wanted[id], true) {
            self.pending_types.push(id);
        }
    }

    /// The declaration without its children.
    fn entry(&mut self, declaration: &Declaration) -> Entry {
        declaration.facts.iter().fold(Entry::new(declaration.tag), |entry, &(name, fact)| match fact {
            Fact::Present => entry.with(name, Attribute::Present),
            Fact::Unsigned(number) => entry.number(name, number),
            Fact::Signed(number) => entry.with(name, Attribute::Signed(number)),
            Fact::Text(text) => entry.with(name, Attribute::Text(text)),
            Fact::Place(location) => {
                self.located(entry, [DW_AT_decl_file, DW_AT_decl_line, DW_AT_decl_column], location)
            }
            Fact::Type(id) => {
                self.want(id);
                entry.with(name, Attribute::Reference(Key::Type(id)))
            }
            Fact::Length(number) if self.entries.has(Key::Length(number)) => {
                entry.with(name, Attribute::Reference(Key::Length(number)))
            }
            Fact::Length(_) => entry,
            Fact::Lanes(ratio) => {
                // The psABI numbers `vlenb` so.
                const VECTOR_BYTES: u64 = 0x1c22;
                let mut count = buffer::Buffer::default();
                count.byte(DW_OP_bregx.0);
                count.unsigned(VECTOR_BYTES);
                count.signed(0);
                [DW_OP_lit8, DW_OP_mul, DW_OP_constu].into_iter().for_each(|operation| count.byte(operation.0));
                count.unsigned(ratio.into());
                count.byte(DW_OP_div.0);
                entry.with(name, Attribute::Expression(count))
            }
        })
    }

    fn add_children(&mut self, declaration: &Declaration) {
        for child in &declaration.children {
            let entry = self.entry(child);
            self.entries.open(entry);
            self.close_after_children(child);
        }
    }

    fn close_after_children(&mut self, declaration: &Declaration) {
        self.add_children(declaration);
        self.entries.close();
    }

    fn located(&mut self, entry: Entry, [file, line, column]: [DwAt; 3], location: Location) -> Entry {
        let Some(position) = self.diagnostics.sources().position(location) else { return entry };
        let number = rcc_codegen::debug::file_number(position.file, &mut self.unit.records, self.options, self.stream);
        entry.number(file, number).number(line, position.line).number(column, position.column)
    }
}
