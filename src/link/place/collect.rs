//! `--gc-sections`: only what the roots reach through relocations is linked.

use cranelift_entity::EntitySet;
use object::elf;
use rustc_hash::FxHashMap;

use super::tables::bounded_section;
use crate::Result;
use crate::state::{Fate, Link, Place, Section, SectionId, Symbol};

struct Marker<'l> {
    link: &'l Link,
    marked: EntitySet<SectionId>,
    pending: Vec<SectionId>,
    /// The sections that `__start_NAME` and `__stop_NAME` would keep.
    by_name: FxHashMap<&'static str, Vec<SectionId>>,
}

impl Marker<'_> {
    fn mark(&mut self, id: SectionId) {
        if self.link.sections[id].is_live() && self.marked.insert(id) {
            self.pending.push(id);
        }
    }

    fn mark_symbol(&mut self, symbol: &Symbol) {
        match symbol.place {
            Place::Section(section) => self.mark(section),
            Place::Undefined if !symbol.is_assigned => {
                let bounded = bounded_section(symbol.name).and_then(|(name, _)| self.by_name.remove(name));
                bounded.into_iter().flatten().for_each(|id| self.mark(id));
            }
            _ => {}
        }
    }

    /// Only the assignment that replaces an object's definition can still use it.
    fn mark_name(&mut self, name: &str, assigned: Option<&str>) {
        if let Some(id) = self.link.lookup(name) {
            let replaced = if assigned == Some(name) { self.link.script.replaced.get(&id) } else { None };
            self.mark_symbol(replaced.unwrap_or(&self.link.symbols[id]));
        }
    }

    fn spread(&mut self) {
        let link = self.link;
        let mut describers: FxHashMap<SectionId, Vec<SectionId>> = FxHashMap::default();
        for (id, section) in link.sections.iter() {
            section.link.inspect(|&described| describers.entry(described).or_default().push(id));
        }
        let unwinding = link.unwinding_needs();
        while let Some(id) = self.pending.pop() {
            let section = &link.sections[id];
            // A frame's description does not keep its function; the function keeps what the description needs.
            // Start-up code is often in a section without flags, which the script puts among the loaded ones.
            if !section.name.starts_with(".debug") && !link.is_frame_table(id) {
                section.relocations.iter().for_each(|relocation| self.mark_symbol(&link.symbols[relocation.symbol]));
            }
            unwinding.get(&id).into_iter().flatten().for_each(|&symbol| self.mark_symbol(&link.symbols[symbol]));
            let group = section.group.map_or(&[][..], |group| &link.files[section.file].groups[group as usize].members);
            group.iter().chain(describers.get(&id).into_iter().flatten()).for_each(|&other| self.mark(other));
        }
    }
}

fn is_root(section: &Section) -> bool {
    section.is_kept
        || section.has(elf::SHF_GNU_RETAIN)
        || section.name == crate::DESCRIPTIONS
        || (section.kind == elf::SHT_NOTE && section.group.is_none() && section.link.is_none())
}

impl Link {
    pub fn entry_name(&self) -> Option<&'static str> {
        self.options.entry.or(self.script.entry)
    }

    pub fn collect_garbage(&mut self) -> Result {
        let options = &self.options;
        if !options.collects {
            return Ok(());
        } else if self.is_relocatable()
            && self.entry_name().is_none()
            && options.wanted.is_empty()
            && !options.keeps_exported
        {
            return Err("--gc-sections with -r needs a root, from -e or -u".into());
        }
        let mut marker =
            Marker { link: self, marked: EntitySet::new(), pending: Vec::new(), by_name: FxHashMap::default() };
        for (id, section) in self.sections.iter() {
            let is_array = matches!(section.kind, elf::SHT_INIT_ARRAY | elf::SHT_FINI_ARRAY | elf::SHT_PREINIT_ARRAY);
            if is_root(section) || (self.is_relocatable() && (is_array || self.is_frame_table(id))) {
                marker.mark(id);
            } else if !options.collects_bounded && !section.name.starts_with('.') {
                marker.by_name.entry(section.name).or_default().push(id);
            }
        }
        let entry = self.entry_name().unwrap_or(crate::DEFAULT_ENTRY);
        options.wanted.iter().chain(&options.required).chain([&entry]).for_each(|name| marker.mark_name(name, None));
        for (assigned, term) in self.live_terms() {
            self.visit_needs(term, &mut |name| marker.mark_name(name, assigned));
        }
        if options.keeps_exported || self.is_shared() {
            let exported = self.globals.values().filter(|&&id| self.is_exportable(id));
            exported.for_each(|&id| marker.mark_symbol(&self.symbols[id]));
        }
        marker.spread();

        // What is not loaded, such as debugging information, stays if any of its file does.
        let mut marked = marker.marked;
        for file in self.files.values() {
            let is_loaded = |id: &SectionId| self.sections[*id].has(elf::SHF_ALLOC);
            let is_used =
                |id: &SectionId| marked.contains(*id) && is_loaded(id) && self.sections[*id].kind != elf::SHT_NOTE;
            if file.sections.iter().any(is_used) {
                for &id in file.sections.iter().filter(|id| !is_loaded(id) && self.sections[**id].link.is_none()) {
                    if self.sections[id]
                        .group
                        .is_none_or(|group| !file.groups[group as usize].members.iter().any(is_loaded))
                    {
                        marked.insert(id);
                    }
                }
            }
        }
        for (_, section) in self.sections.iter_mut().filter(|(id, section)| section.is_live() && !marked.contains(*id))
        {
            section.fate = Fate::Collected;
            if self.options.prints_collected && section.size > 0 {
                self.notes
                    .push(format!("removing unused section '{}' in file '{}'", section.name, self.files[section.file]));
            }
        }
        Ok(())
    }
}
