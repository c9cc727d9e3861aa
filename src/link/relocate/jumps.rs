//! Zcmt's table of jumps. The targets that save most get its entries, and the rules of the description then use them.
//!
//! Only a program that names `__jvt_base$`, and so sets the CSR `jvt`, gets a table.

use object::elf;
use rcc_base::Arrange;
use rcc_machine::LinkVariable;
use rustc_hash::FxHashMap;

use super::relax::Sites;
use super::{Rules, Site};
use crate::place::tables::Automatic;
use crate::state::{FileId, Link, Section, SectionId, SymbolId};

const BASE: &str = "__jvt_base$";
const ALIGNMENT: u64 = 64;
/// The first entries are for jumps, and the rest for calls.
const JUMP_ENTRIES: usize = 32;
const ALL_ENTRIES: usize = 256;

/// A symbol and an addend.
type Destination = (SymbolId, i64);

#[derive(Default)]
pub struct JumpTable {
    pub section: Option<SectionId>,
    /// The sections that set the CSR, which cannot count on it.
    setters: Vec<SectionId>,
    /// By the destination, and whether it is called.
    indices: FxHashMap<(Destination, bool), usize>,
}

impl Site<'_> {
    /// The index of the symbol's entry of that kind, or -1.
    pub(super) fn table_index(&self, is_call: bool) -> i64 {
        let table = &self.link.tables.jumps;
        let index = table.indices.get(&((self.symbol, self.addend), is_call));
        match index {
            Some(&index) if !table.setters.contains(&self.section) => index as i64,
            _ => -1,
        }
    }
}

impl Link {
    pub fn make_jump_table(&mut self, file: FileId) {
        let Some(base) = self.lookup(BASE).filter(|&id| !self.symbols[id].is_defined()) else { return };
        self.tables.jumps.setters = self.users_of(base).collect();
        if !self.tables.jumps.setters.is_empty() && !self.is_shared() {
            let section =
                Section::new(file, ".riscv.jvt", elf::SHT_PROGBITS, elf::SHF_ALLOC | elf::SHF_EXECINSTR, 1, 0);
            let section = self.add_section(section);
            self.tables.jumps.section = Some(section);
            self.symbols[base].is_assigned = true;
            self.tables.automatic.push((base, Automatic::Table(section)));
        }
    }

    /// Done once all else is relaxed, when it is known what each entry would save. Returns whether there is a table.
    pub fn fill_jump_table(&mut self, rules: &Rules, sites: &Sites) -> bool {
        let Some(table) = self.tables.jumps.section.filter(|&table| self.sections[table].is_live()) else {
            return false;
        };
        let (word, mut savings) = (self.word_bytes(), FxHashMap::<(Destination, bool), u64>::default());
        for site in sites.all(self, rules).filter(|site| !self.tables.jumps.setters.contains(&site.section)) {
            for (is_call, variable) in [(false, LinkVariable::JumpIndex), (true, LinkVariable::CallIndex)] {
                if let Some(rule) =
                    site.open_shortenings().find(|it| rules.machine.formula_names(it.rule.condition, variable))
                {
                    let now = site.shortening().map_or(rule.from_size, |shortening| shortening.to_size);
                    *savings.entry(((site.symbol, site.addend), is_call)).or_default() +=
                        u64::from(now.saturating_sub(rule.to_size));
                }
            }
        }
        let mut ranked: Vec<_> = savings.into_iter().filter(|entry| entry.1 > 0).collect();
        ranked.arrange_by_key(|&(key, saving)| (std::cmp::Reverse(saving), key));
        let (calls, jumps): (Vec<_>, Vec<_>) = ranked.into_iter().partition(|entry| entry.0.1);
        let paying =
            |entries: &[(_, u64)], most: usize| entries.iter().take(most).take_while(|entry| entry.1 > word).count();
        // With any call, the entries for jumps are there whether or not they are used.
        let call_count = paying(&calls, ALL_ENTRIES - JUMP_ENTRIES);
        let plans = [
            (paying(&jumps, JUMP_ENTRIES), 0, paying(&jumps, JUMP_ENTRIES)),
            (jumps.len().min(JUMP_ENTRIES), call_count, JUMP_ENTRIES + call_count),
        ];
        let gain = |&(jump_count, call_count, length): &(usize, usize, usize)| {
            let saved: u64 = jumps[..jump_count].iter().chain(&calls[..call_count]).map(|entry| entry.1).sum();
            saved.saturating_sub(length as u64 * word + ALIGNMENT)
        };
        let Some((jump_count, call_count, length)) = plans.into_iter().filter(|plan| gain(plan) > 0).max_by_key(gain)
        else {
            return false;
        };
        let entries = jumps[..jump_count].iter().zip(0..).chain(calls[..call_count].iter().zip(JUMP_ENTRIES..));
        self.tables.jumps.indices = entries.map(|(entry, index)| (entry.0, index)).collect();
        (self.sections[table].size, self.sections[table].alignment) = (length as u64 * word, ALIGNMENT);
        true
    }

    pub fn jump_table_contents(&self, table: SectionId) -> Vec<u8> {
        let (word, mut bytes) = (self.word_bytes() as usize, vec![0; self.sections[table].size as usize]);
        for (&((symbol, addend), _), &index) in &self.tables.jumps.indices {
            super::write_word(&mut bytes[index * word..][..word], self.target(&self.symbols[symbol], addend));
        }
        bytes
    }
}
