//! Which sections go into the output, where, and in what order.

mod collect;
pub mod frames;
mod merge;
pub mod orphans;
pub mod tables;

use std::cmp::Ordering;

use object::elf;
use rcc_base::Arrange;
use rustc_hash::FxHashMap;

use crate::Result;
use crate::options::Product;
use crate::script::{
    Constraint, Expression, InputRule, Item, Position, RegionDescription, SectionDescription, SectionPattern, Sort,
    Statement,
};
use crate::state::{Fate, Link, Output, OutputId, Section, SectionId};

/// One pattern of one rule of the scripts.
struct Candidate {
    home: (OutputId, u32),
    rule: &'static InputRule,
    pattern: &'static SectionPattern,
}

/// The order of a constructor, from the end of its section's name. The old sections run backwards.
fn priority(name: &str) -> Option<u32> {
    const LAST: u32 = 65535;
    let (stem, number) = name.rsplit_once('.')?;
    let number: u32 = number.parse().ok()?;
    if matches!(stem, ".ctors" | ".dtors") { LAST.checked_sub(number) } else { Some(number) }
}

fn compare(sorts: &[Sort], left: &Section, right: &Section) -> Ordering {
    let by = |sort: &Sort| match sort {
        Sort::Name => left.name.cmp(right.name),
        Sort::Alignment => right.alignment.cmp(&left.alignment),
        Sort::Priority => priority(left.name)
            .zip(priority(right.name))
            .map_or(Ordering::Equal, |(a, b)| a.cmp(&b))
            .then(left.name.cmp(right.name)),
        Sort::Never => Ordering::Equal,
    };
    sorts.iter().map(by).find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
}

impl Link {
    pub fn region_named(&self, name: &str) -> Option<usize> {
        let (mut name, script) = (name, &self.script);
        for &(alias, region) in script.aliases.iter().rev() {
            name = if alias == name { region } else { name };
        }
        script.regions.iter().position(|region| region.name == name)
    }

    /// A region that `MEMORY` lacks is all of memory.
    fn declared_region(&mut self, name: &'static str, position: Position) -> usize {
        self.region_named(name).unwrap_or_else(|| {
            self.warnings.push(format!("{position}: memory region '{name}' is not declared"));
            let (origin, length) = (&Expression::Number(0), &Expression::Number(u64::MAX));
            self.script.regions.push(RegionDescription { name, wanted: "", unwanted: "", origin, length, position });
            self.script.regions.len() - 1
        })
    }

    pub fn add_output(&mut self, description: &'static SectionDescription) -> OutputId {
        let mut region = |name: Option<&'static str>| Some(self.declared_region(name?, description.position));
        let (region, load_region) = (region(description.region), region(description.load_region));
        let id = self.outputs.push(Output {
            description,
            inputs: vec![Vec::new(); description.items.len() + 1],
            kind: elf::SHT_NULL,
            flags: 0,
            entry_size: 0,
            region: if description.address.is_none() { region.or(load_region) } else { region },
            load_region,
            is_void: description.name == SectionDescription::DISCARD,
            is_dropped: false,
            address: 0,
            load_address: 0,
            size: 0,
            alignment: 1,
        });
        self.layout.by_description.insert(description, id);
        id
    }

    pub fn make_outputs(&mut self) -> Result {
        for (index, region) in self.script.regions.iter().enumerate() {
            if self.region_named(region.name) != Some(index) {
                return Err(format!("{}: there is already a memory region '{}'", region.position, region.name).into());
            }
        }
        for &(alias, name) in &self.script.aliases {
            if self.region_named(name).is_none() {
                return Err(
                    format!("the alias '{alias}' is for the memory region '{name}', which is not declared").into()
                );
            }
        }
        for description in self.script.sections.clone() {
            let id = self.add_output(description);
            if let Some(constraint) = description.constraint {
                let is_matched =
                    |section: &Section| self.candidates_of(id).any(|it| self.is_match(it.rule, it.pattern, section));
                let is_writable =
                    self.sections.values().any(|it| it.has(elf::SHF_WRITE) && it.is_live() && is_matched(it));
                self.outputs[id].is_void = is_writable != (constraint == Constraint::OnlyIfWritable);
            }
            if !self.outputs[id].is_void {
                self.layout.by_name.entry(description.name).or_insert(id);
            }
        }
        Ok(())
    }

    fn candidates_of(&self, output: OutputId) -> impl Iterator<Item = Candidate> + use<> {
        let items = (0..).zip(&self.outputs[output].description.items);
        let rules =
            items.filter_map(|(index, item)| if let Item::Inputs(rule) = *item { Some((index, rule)) } else { None });
        rules.flat_map(move |(index, rule)| {
            rule.sections.iter().map(move |pattern| Candidate { home: (output, index), rule, pattern })
        })
    }

    fn is_match(&self, rule: &InputRule, pattern: &SectionPattern, section: &Section) -> bool {
        let file = &self.files[section.file];
        // A plain name may be that of an archive, or of a file that was found along `-L`.
        let is_named = |path: &str| {
            let name = rule.file.file.text;
            rule.file.archive.is_none() && self.script.found_files.get(name).unwrap_or(&name) == &path
        };
        pattern.name.matches(section.name)
            && (rule.file.matches(file.archive, file.name)
                || (rule.file.file.is_plain() && is_named(file.archive.unwrap_or(file.name))))
            && !rule.excluded.iter().chain(&pattern.excluded).any(|excluded| excluded.excludes(file.archive, file.name))
            && section.flags & rule.with_flags == rule.with_flags
            && section.flags & rule.without_flags == 0
    }

    /// Gives each section that has no home yet the first rule that matches it. Any rule with `KEEP` keeps it.
    pub fn match_sections(&mut self) {
        let is_usable =
            |id: &OutputId| !self.outputs[*id].is_void || self.outputs[*id].name() == SectionDescription::DISCARD;
        let candidates: Vec<_> = self.outputs.keys().filter(is_usable).flat_map(|id| self.candidates_of(id)).collect();
        let mut by_name: FxHashMap<&str, Vec<&Candidate>> = FxHashMap::default();
        for id in self.sections.keys().skip(std::mem::replace(&mut self.layout.matched, self.sections.len())) {
            let section = &self.sections[id];
            let fitting = by_name
                .entry(section.name)
                .or_insert_with(|| candidates.iter().filter(|it| it.pattern.name.matches(section.name)).collect());
            let mut matches = fitting.iter().filter(|it| self.is_match(it.rule, it.pattern, section));
            // The members of a group must stay apart until the last link.
            let is_apart = |it: &Candidate| {
                self.is_relocatable() && section.has(elf::SHF_GROUP) && !self.outputs[it.home.0].is_void
            };
            let Some(first) = matches.next().filter(|first| section.is_live() && !is_apart(first)) else { continue };
            let is_kept = first.rule.is_kept || matches.any(|other| other.rule.is_kept);
            let section = &mut self.sections[id];
            if !self.outputs[first.home.0].is_void {
                (section.home, section.is_kept) = (Some(first.home), section.is_kept || is_kept);
            } else if section.name != crate::DESCRIPTIONS {
                section.fate = Fate::Discarded;
            }
        }
    }

    pub fn place_sections(&mut self) -> Result {
        self.match_sections();
        for id in self.sections.keys() {
            if self.sections[id].link.is_some_and(|described| !self.sections[described].is_live())
                && self.sections[id].is_live()
            {
                self.sections[id].fate = Fate::Discarded;
            }
        }
        let live = self.files.values().flat_map(|file| &file.sections).filter(|&&id| self.sections[id].is_live());
        let mut orphans = Vec::new();
        for &id in live {
            match self.sections[id].home {
                Some((output, item)) => self.outputs[output].inputs[item as usize].push(id),
                None => orphans.push(id),
            }
        }
        for output in self.outputs.keys() {
            for (index, item) in self.outputs[output].description.items.iter().enumerate() {
                if let Item::Inputs(rule) = item {
                    let inputs = std::mem::take(&mut self.outputs[output].inputs[index]);
                    self.outputs[output].inputs[index] = self.sorted(rule, inputs);
                }
            }
            self.classify(output);
        }
        self.place_orphans(&orphans);
        self.inherit_load_regions();
        self.check()
    }

    /// A section that matches a sorted pattern goes before the first that should follow it, and any other goes last.
    fn sorted(&self, rule: &InputRule, mut inputs: Vec<SectionId>) -> Vec<SectionId> {
        let sorts_of = |pattern: &SectionPattern| match (&pattern.sorts[..], self.options.sort) {
            _ if matches!(pattern.name.text, ".init" | ".fini") && pattern.sorts.is_empty() => Vec::new(),
            ([] | [Sort::Name | Sort::Alignment], Some(extra)) => [&pattern.sorts[..], &[extra]].concat(),
            ([Sort::Never], _) => Vec::new(),
            (sorts, _) => sorts.to_vec(),
        };
        let orders: Vec<_> = rule.sections.iter().map(|pattern| (sorts_of(pattern), pattern.is_reversed)).collect();
        let order = |(sorts, is_reversed): &(Vec<Sort>, bool), left: SectionId, right: SectionId| {
            let (left, right) = (&self.sections[left], &self.sections[right]);
            let path = |section: &Section| {
                let file = &self.files[section.file];
                rule.sorts_files.then_some((file.archive.unwrap_or(file.name), file.name))
            };
            path(left)
                .cmp(&path(right))
                .then_with(|| if *is_reversed { compare(sorts, right, left) } else { compare(sorts, left, right) })
        };
        let has_total_order = |order: &(Vec<Sort>, bool)| {
            !order.0.contains(&Sort::Priority) || inputs.iter().all(|&id| priority(self.sections[id].name).is_some())
        };
        if let Some(first) =
            orders.first().filter(|first| orders.iter().all(|other| other == *first) && has_total_order(first))
        {
            inputs.arrange_by(|&left, &right| order(first, left, right));
            return inputs;
        }
        let mut result: Vec<SectionId> = Vec::new();
        for id in inputs {
            let own =
                &orders[rule.sections.iter().position(|it| self.is_match(rule, it, &self.sections[id])).unwrap_or(0)];
            let is_sorted = rule.sorts_files || !own.0.is_empty();
            let at = if is_sorted { result.iter().position(|&other| order(own, id, other).is_lt()) } else { None };
            result.insert(at.unwrap_or(result.len()), id);
        }
        result
    }

    /// Works out the type and the flags of an output section from what it holds. Layout may add to them.
    fn classify(&mut self, id: OutputId) {
        let output = &mut self.outputs[id];
        (output.kind, output.flags) = (elf::SHT_NULL, 0);
        for input in output.all_inputs().collect::<Vec<_>>() {
            self.add_traits(id, input);
        }
        let output = &mut self.outputs[id];
        if output.description.items.iter().any(|item| matches!(item, Item::Data(..) | Item::Text(_))) {
            if output.kind == elf::SHT_NULL {
                output.flags = (elf::SHF_ALLOC | elf::SHF_WRITE).into();
            }
            if matches!(output.kind, elf::SHT_NULL | elf::SHT_NOBITS) {
                output.kind = elf::SHT_PROGBITS;
            }
            (output.flags, output.entry_size) = (output.flags & !u64::from(elf::SHF_MERGE | elf::SHF_STRINGS), 0);
        }
        self.obey_type(id);
    }

    fn add_traits(&mut self, id: OutputId, input: SectionId) {
        const MERGING: u64 = (elf::SHF_MERGE | elf::SHF_STRINGS) as u64;
        const UNITED: u64 = (elf::SHF_ALLOC | elf::SHF_WRITE | elf::SHF_EXECINSTR | elf::SHF_TLS) as u64;
        let inherited = if self.is_relocatable() { u64::MAX } else { UNITED | MERGING };
        let (output, input) = (&mut self.outputs[id], &self.sections[input]);
        if output.kind == elf::SHT_NULL {
            (output.kind, output.flags, output.entry_size) = (input.kind, input.flags & inherited, input.entry_size);
        } else if (output.flags & MERGING, output.entry_size) != (input.flags & MERGING, input.entry_size) {
            (output.flags, output.entry_size) = (output.flags & !MERGING, 0);
        }
        output.flags |= input.flags & inherited & !MERGING;
        if output.kind == elf::SHT_NOBITS && input.kind != elf::SHT_NOBITS {
            output.kind = elf::SHT_PROGBITS;
        }
    }

    /// Applies `(NOLOAD)` and its kin.
    fn obey_type(&mut self, id: OutputId) {
        let output = &mut self.outputs[id];
        let description = output.description;
        if output.kind == elf::SHT_NULL {
            return;
        }
        output.kind =
            if description.has_no_contents { elf::SHT_NOBITS } else { description.kind.unwrap_or(output.kind) };
        // Scripts put tables of constructors into `.text`, which stays read-only all the same.
        let is_text = description.name == ".text" && self.options.product != Product::Object;
        if is_text && self.options.has_writable_code {
            output.flags |= u64::from(elf::SHF_WRITE);
        } else if is_text || description.is_read_only {
            output.flags &= !u64::from(elf::SHF_WRITE);
        }
        if description.is_unallocated {
            output.flags &= !u64::from(elf::SHF_ALLOC);
        }
    }

    /// The output sections in the order of layout, with those that are dropped.
    pub fn ordered_outputs(&self) -> impl DoubleEndedIterator<Item = OutputId> {
        let ids = self.script.statements.iter().filter_map(|statement| self.output_at(statement));
        ids.filter(|&id| !self.outputs[id].is_void)
    }

    pub fn output_at(&self, statement: &Statement) -> Option<OutputId> {
        let Statement::Section(description) = *statement else { return None };
        self.layout.by_description.get(&std::ptr::from_ref(description)).copied()
    }

    /// A section that says nothing of where it is loaded follows the one before it, if they share a region.
    fn inherit_load_regions(&mut self) {
        let order: Vec<_> = self.ordered_outputs().collect();
        for pair in order.windows(2) {
            let (region, load_region) = (self.outputs[pair[0]].region, self.outputs[pair[0]].load_region);
            let output = &mut self.outputs[pair[1]];
            if output.description.address.is_none()
                && output.description.load_address.is_none()
                && output.region == region
            {
                output.load_region = output.load_region.or(load_region);
            }
        }
    }
}
