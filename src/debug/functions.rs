//! Functions, with their blocks, inlined calls and variables.
//!
//! A function that has been inlined anywhere has an abstract entry, with all that its copies share. Each copy then says
//! only where its code and variables are.

use gimli::constants::*;
use indexmap::IndexSet;
use rcc_front::{FunctionId, Linkage, ObjectId, SignatureForm, Storage};
use rcc_rtl::debug::{FunctionRecord, Region};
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

    fn function_of(&self, block: Lexical) -> FunctionId {
        FunctionId::from_u32(self.module.debug.blocks[block].function)
    }

    /// What the source says of a block, or of the function whose outermost block it is.
    fn block_entry(&mut self, block: Lexical) -> Entry {
        if self.module.debug.blocks[block].parent.is_some() {
            return Entry::new(DW_TAG_lexical_block);
        }
        let function = &self.unit[self.function_of(block)];
        let mut entry = Entry::new(DW_TAG_subprogram).named(function.name);
        if function.symbol.name != function.name {
            entry = entry.with(DW_AT_linkage_name, Attribute::Text(function.symbol.name));
        }
        entry = self
            .declared_at(entry, function.location)
            .flag(DW_AT_external, function.symbol.linkage == Linkage::External);
        entry = entry.flag(DW_AT_noreturn, function.attributes.noreturn);
        match self.unit.types.signature(function.ty).filter(|_| self.options.level >= 2) {
            Some(signature) => self.signed_as(entry, signature),
            None => entry,
        }
    }

    fn object_of(&self, variable: Variable) -> (DwTag, ObjectId) {
        let data = self.module.debug.variables[variable];
        (if data.is_parameter { DW_TAG_formal_parameter } else { DW_TAG_variable }, ObjectId::from_u32(data.object))
    }

    fn variable_entry(&mut self, variable: Variable) -> Entry {
        let (tag, object) = self.object_of(variable);
        let entry = self.declaration(tag, object);
        if self.unit[object].storage == Storage::Automatic { entry } else { self.with_static_location(entry, object) }
    }

    fn add_ellipsis(&mut self, block: Lexical) {
        let signature = self.unit.types.signature(self.unit[self.function_of(block)].ty);
        if self.module.debug.blocks[block].parent.is_none()
            && signature.is_some_and(|it| it.form == SignatureForm::Variadic)
        {
            self.entries.add(Entry::new(DW_TAG_unspecified_parameters));
        }
    }

    fn abstract_block(&mut self, block: Lexical) {
        let (entry, data) =
            (self.block_entry(block).known_as(Key::Block(block)), self.module.debug.blocks[block].clone());
        self.entries.open(if data.parent.is_none() { entry.number(DW_AT_inline, DW_INL_inlined.0) } else { entry });
        for variable in data.variables {
            let entry = self.variable_entry(variable).known_as(Key::Variable(variable));
            self.entries.add(entry);
        }
        self.add_ellipsis(block);
        data.children.into_iter().for_each(|child| self.abstract_block(child));
        self.entries.close();
    }

    fn region(&mut self, record: &FunctionRecord, region: &Region) {
        let has_origin = self.entries.has(Key::Block(region.block));
        let is_function = self.module.debug.blocks[region.block].parent.is_none() && region.call.is_none();
        let from_origin =
            |tag| Entry::new(tag).with(DW_AT_abstract_origin, Attribute::Reference(Key::Block(region.block)));
        let mut entry = match region.call {
            Some(call) => self.located(
                from_origin(DW_TAG_inlined_subroutine),
                [DW_AT_call_file, DW_AT_call_line, DW_AT_call_column],
                call,
            ),
            None if has_origin => from_origin(if is_function { DW_TAG_subprogram } else { DW_TAG_lexical_block }),
            None => self.block_entry(region.block),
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
            entry = entry.with(DW_AT_frame_base, Attribute::Expression(base));
        }
        self.entries.open(entry);
        for variable in self.module.debug.blocks[region.block].variables.clone() {
            self.variable(record, region, variable, has_origin);
        }
        if !has_origin {
            self.add_ellipsis(region.block);
        }
        region.children.iter().for_each(|&child| self.region(record, &record.regions[child]));
        self.entries.close();
    }

    fn variable(&mut self, record: &FunctionRecord, region: &Region, variable: Variable, has_origin: bool) {
        let (tag, id) = self.object_of(variable);
        let object = &self.unit[id];
        let mut entry = match has_origin {
            true if object.storage != Storage::Automatic => return,
            true => Entry::new(tag).with(DW_AT_abstract_origin, Attribute::Reference(Key::Variable(variable))),
            false if object.name.is_empty() => self.variable_entry(variable).known_as(Key::Length(id)),
            false => self.variable_entry(variable),
        };
        if let Some(residences) = record.residences.get(&(region.body, variable)) {
            entry = self.with_residences(entry, object.size, residences);
        }
        self.entries.add(entry);
    }
}
