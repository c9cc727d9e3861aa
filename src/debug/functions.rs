//! Functions, with their blocks, inlined calls and variables.
//!
//! A function that has been inlined anywhere has an abstract entry, with all that its copies share. Each copy then says
//! only where its code and variables are.

use gimli::constants::*;
use indexmap::IndexSet;
use rcc_codegen::debug::records::{FunctionRecord, Region};
use rcc_rtl::{Lexical, Variable};
use rustc_hash::FxBuildHasher;

use crate::buffer::{Buffer, address_of};
use crate::entries::{Attribute, Entry};
use crate::{Describer, Key};

impl Describer<'_> {
    pub fn functions(&mut self, records: &[FunctionRecord]) {
        let regions = records.iter().flat_map(|record| &record.regions);
        let inlined: IndexSet<Lexical, FxBuildHasher> =
            regions.filter(|region| region.call.is_some()).map(|region| region.block).collect();
        inlined.into_iter().for_each(|block| self.abstract_block(block));
        records.iter().for_each(|record| self.region(record, &record.regions[0]));
    }

    pub fn variable_entry(&mut self, variable: Variable) -> Entry {
        let data = &self.module.declarations.variables[variable];
        let entry = self.entry(&data.declaration);
        match data.symbol {
            Some(name) => self.with_static_location(entry, name),
            None => entry,
        }
    }

    fn abstract_block(&mut self, block: Lexical) {
        let data = &self.module.declarations.blocks[block];
        let entry = self.entry(&data.declaration).known_as(Key::Block(block));
        self.entries.open(if data.parent.is_none() { entry.number(DW_AT_inline, DW_INL_inlined.0) } else { entry });
        for &variable in &data.variables {
            let entry = self.variable_entry(variable).known_as(Key::Variable(variable));
            self.entries.add(entry);
        }
        self.add_children(&data.declaration);
        data.children.iter().for_each(|&child| self.abstract_block(child));
        self.entries.close();
    }

    fn region(&mut self, record: &FunctionRecord, region: &Region) {
        let has_origin = self.entries.has(Key::Block(region.block));
        let data = &self.module.declarations.blocks[region.block];
        let is_function = data.parent.is_none() && region.call.is_none();
        let from_origin =
            |tag| Entry::new(tag).with(DW_AT_abstract_origin, Attribute::Reference(Key::Block(region.block)));
        let mut entry = match region.call {
            Some(call) => self.located(
                from_origin(DW_TAG_inlined_subroutine),
                [DW_AT_call_file, DW_AT_call_line, DW_AT_call_column],
                call,
            ),
            None if has_origin => from_origin(if is_function { DW_TAG_subprogram } else { DW_TAG_lexical_block }),
            None => self.entry(&data.declaration),
        };
        entry = match region.ranges[..] {
            [(start, end)] => entry
                .with(DW_AT_low_pc, Attribute::Address(Some(address_of(start))))
                .with(DW_AT_high_pc, Attribute::Address(Some(address_of(end)))),
            _ => entry.with(DW_AT_ranges, self.lists.ranges(&region.ranges)),
        };
        if is_function {
            let mut base = Buffer::default();
            base.byte(DW_OP_call_frame_cfa.0);
            entry = entry.with(DW_AT_frame_base, Attribute::Expression(base)).known_as(Key::Function(record.symbol));
            if !record.calls.is_empty() {
                entry = entry.with(
                    self.by_version(DW_AT_call_all_tail_calls, DW_AT_GNU_all_tail_call_sites),
                    Attribute::Present,
                );
            }
        }
        self.entries.open(entry);
        for &variable in &data.variables {
            self.variable(record, region, variable, has_origin);
        }
        if !has_origin {
            self.add_children(&data.declaration);
        }
        region.children.iter().for_each(|&child| self.region(record, &record.regions[child]));
        if is_function {
            record.calls.iter().for_each(|call| self.call_site(call));
        }
        self.entries.close();
    }

    fn variable(&mut self, record: &FunctionRecord, region: &Region, variable: Variable, has_origin: bool) {
        let data = &self.module.declarations.variables[variable];
        let origin = Attribute::Reference(Key::Variable(variable));
        let mut entry = match (has_origin, data.length_number) {
            (true, _) if data.symbol.is_some() => return,
            (true, _) => Entry::new(data.declaration.tag).with(DW_AT_abstract_origin, origin),
            (false, Some(number)) => self.variable_entry(variable).known_as(Key::Length(number)),
            (false, None) => self.variable_entry(variable),
        };
        if let Some(residences) = record.residences.get(&(region.body, variable)) {
            entry = self.with_residences(entry, data.size, residences);
        }
        self.entries.add(entry);
    }
}
