//! Call sites. From them a debugger finds the frames that tail calls have left, and the value that a parameter had on
//! entry, once the callee has overwritten it.

use gimli::constants::*;
use indexmap::IndexSet;
use rcc_codegen::debug::records::{CallSite, FunctionRecord};
use rustc_hash::FxBuildHasher;

use crate::buffer::{Buffer, address_of};
use crate::entries::{Attribute, Entry};
use crate::location::in_register;
use crate::{Describer, Key};

impl Describer<'_> {
    /// DWARF 4 has these things only as GNU's extensions.
    pub fn by_version<T>(&self, standard: T, extension: T) -> T {
        if self.options.version >= 5 { standard } else { extension }
    }

    pub fn call_site(&mut self, call: &CallSite) {
        let after = Attribute::Address(Some(address_of(call.end)));
        let mut entry = Entry::new(self.by_version(DW_TAG_call_site, DW_TAG_GNU_call_site))
            .with(self.by_version(DW_AT_call_return_pc, DW_AT_low_pc), after);
        if call.is_tail {
            entry = entry.with(self.by_version(DW_AT_call_tail_call, DW_AT_GNU_tail_call), Attribute::Present);
        }
        if let Some(callee) = call.callee {
            let origin = Attribute::Reference(Key::Function(callee));
            entry = entry.with(self.by_version(DW_AT_call_origin, DW_AT_abstract_origin), origin);
        } else if let Some(target) = call.target.and_then(|target| self.value_of(&target)) {
            entry = entry.with(self.by_version(DW_AT_call_target, DW_AT_GNU_call_site_target), target);
        }
        self.entries.open(entry);
        for (register, argument) in &call.arguments {
            let Some(value) = self.value_of(argument) else { continue };
            let mut place = Buffer::default();
            in_register(&mut place, *register);
            let entry = Entry::new(self.by_version(DW_TAG_call_site_parameter, DW_TAG_GNU_call_site_parameter))
                .with(DW_AT_location, Attribute::Expression(place))
                .with(self.by_version(DW_AT_call_value, DW_AT_GNU_call_site_value), value);
            self.entries.add(entry);
        }
        self.entries.close();
    }

    /// Gives an entry to each callee that has none, by whose name a debugger can find it.
    pub fn declare_callees(&mut self, records: &[FunctionRecord]) {
        let callees = records.iter().flat_map(|record| &record.calls).filter_map(|call| call.callee);
        let mut callees: IndexSet<_, FxBuildHasher> = callees.collect();
        records.iter().for_each(|record| _ = callees.swap_remove(&record.symbol));
        for callee in callees {
            let entry = Entry::new(DW_TAG_subprogram)
                .known_as(Key::Function(callee))
                .with(DW_AT_name, Attribute::Text(self.module[callee].name))
                .with(DW_AT_external, Attribute::Present)
                .with(DW_AT_declaration, Attribute::Present);
            self.entries.add(entry);
        }
    }
}
