//! Which definition each global symbol gets: from an object, from a script, or as common storage.

use object::elf;
use rcc_base::Arrange;
use rustc_hash::FxHashMap;

use crate::Result;
use crate::script::{Assignment, Expression, Query, Statement, Term, Unary};
use crate::state::{Link, Place, Section, Symbol, SymbolId};

/// Definitions of a higher strength replace those of a lower.
fn strength(symbol: &Symbol) -> u8 {
    match symbol.place {
        Place::Undefined => 0,
        Place::Common => 2,
        _ if symbol.binding == elf::STB_WEAK => 1,
        _ => 3,
    }
}

impl Link {
    /// Makes a symbol one that archives are searched for.
    pub fn want(&mut self, name: &'static str) -> SymbolId {
        let id = self.global(name);
        let symbol = &mut self.symbols[id];
        symbol.is_referenced = true;
        if symbol.place == Place::Undefined {
            symbol.binding = elf::STB_GLOBAL;
        }
        id
    }

    /// Takes in an object's definition or use of a global symbol.
    pub fn add_global(&mut self, new: Symbol) -> SymbolId {
        let id = self.global(new.name);
        let old = self.symbols[id];
        let file = |symbol: &Symbol| symbol.file.map_or_else(String::new, |file| self.files[file].to_string());
        if self.options.traced_symbols.contains(&new.name) {
            let what = if new.place == Place::Undefined { "reference to" } else { "definition of" };
            self.printed += &format!("{}: {what} {}\n", file(&new), new.name);
        }
        let is_thread_local = |symbol: &Symbol| symbol.kind == elf::STT_TLS;
        if old.kind != elf::STT_NOTYPE && new.kind != elf::STT_NOTYPE && is_thread_local(&old) != is_thread_local(&new)
        {
            let (yes, no) = if is_thread_local(&old) { (&old, &new) } else { (&new, &old) };
            self.errors.push(format!("'{}' is thread-local in {}, and not in {}", new.name, file(yes), file(no)));
        }
        let strengths = (strength(&old), strength(&new));
        if self.options.warns_of_commons && matches!(strengths, (2, 2 | 3) | (3, 2)) {
            self.warnings.push(format!(
                "'{}' is common in one of {} and {}, and defined in both",
                new.name,
                file(&old),
                file(&new)
            ));
        }
        let mut merged = if strengths.1 > strengths.0 { new } else { old };
        match strengths {
            (0, 0) => {
                merged.file = old.file.or(new.file);
                merged.kind = old.kind.max(new.kind);
                merged.binding = if new.binding == elf::STB_WEAK { old.binding } else { elf::STB_GLOBAL };
            }
            (2, 2) => {
                merged = Symbol { value: old.value.max(new.value), ..if new.size > old.size { new } else { old } }
            }
            (3, 3) if !self.options.allows_duplicates && (old.place, old.value) != (new.place, new.value) => {
                let place = |symbol: &Symbol| match symbol.place {
                    Place::Section(section) => {
                        format!("{}:({}+{:#x})", file(symbol), self.sections[section].name, symbol.value)
                    }
                    _ => file(symbol),
                };
                self.errors.push(format!(
                    "{}: multiple definition of '{}'; it is first defined at {}",
                    place(&new),
                    new.name,
                    place(&old)
                ));
            }
            _ => {}
        }
        // The default is 0, and of the others the lowest hides most.
        let visibility = [old.visibility(), new.visibility()].into_iter().filter(|&it| it != elf::STV_DEFAULT).min();
        merged.other = (old.other | new.other) & !3 | visibility.unwrap_or(elf::STV_DEFAULT);
        merged.is_referenced = old.is_referenced || new.place == Place::Undefined;
        merged.is_assigned = old.is_assigned;
        self.symbols[id] = merged;
        id
    }

    /// Calls `visit` with each symbol whose value an expression may need. `DEFINED (x) ? x : 0` does not need an
    /// undefined `x`.
    pub fn visit_needs(&self, term: Term, visit: &mut impl FnMut(&'static str)) {
        let (name, then, otherwise) = match *term {
            Expression::Symbol(name) => return visit(name),
            Expression::Conditional(&Expression::Query(Query::Defined, name), then, otherwise)
            | Expression::Conditional(
                &Expression::Unary(Unary::Not, &Expression::Query(Query::Defined, name)),
                otherwise,
                then,
            ) => (name, then, otherwise),
            _ => return term.operands().into_iter().for_each(|operand| self.visit_needs(operand, visit)),
        };
        let symbol = self.lookup(name).map(|id| &self.symbols[id]);
        if symbol.is_some_and(Symbol::is_defined) {
            self.visit_needs(then, visit);
        }
        if symbol.is_none_or(|symbol| symbol.place == Place::Undefined) {
            self.visit_needs(otherwise, visit);
        }
    }

    fn want_needs(&mut self, term: Term) {
        let mut names = Vec::new();
        self.visit_needs(term, &mut |name| names.push(name));
        for name in names {
            self.want(name);
        }
    }

    fn is_missing(&self, name: &str) -> bool {
        self.lookup(name).is_some_and(|id| self.symbols[id].is_referenced && !self.symbols[id].is_defined())
    }

    /// What a statement means for the archives that come after it.
    pub fn meet_statement(&mut self, statement: Statement) {
        statement.other_terms().into_iter().for_each(|term| self.want_needs(term));
        for assignment in statement.assignments() {
            if !assignment.is_provided || self.is_missing(assignment.name) {
                self.want_needs(assignment.value);
            }
            if !assignment.is_provided && assignment.name != "." {
                let id = self.global(assignment.name);
                self.symbols[id].is_assigned = true;
            }
        }
    }

    /// Whether an assignment takes effect.
    pub fn holds(&self, assignment: &Assignment) -> bool {
        !assignment.is_provided
            || self.script.providers.get(assignment.name).is_some_and(|&it| std::ptr::eq(it, assignment))
    }

    /// Every expression of the scripts that is evaluated, with the symbol that it is assigned to.
    pub fn live_terms(&self) -> Vec<(Option<&'static str>, Term)> {
        let script = &self.script;
        let assignments =
            script.statements.iter().flat_map(|statement| statement.assignments()).filter(|it| self.holds(it));
        let others = script.statements.iter().flat_map(|statement| statement.other_terms());
        let others = others.chain(script.regions.iter().flat_map(|region| [region.origin, region.length]));
        let others =
            others.chain(script.segments.iter().flat_map(|segment| [segment.load_address, segment.flags]).flatten());
        assignments.map(|it| (Some(it.name), it.value)).chain(others.map(|term| (None, term))).collect()
    }

    pub fn settle_symbols(&mut self) -> Result {
        let assignments: Vec<_> = self.script.statements.iter().flat_map(|statement| statement.assignments()).collect();
        self.live_terms().into_iter().for_each(|(_, term)| self.want_needs(term));
        // One `PROVIDE` may want another, before it or after.
        let mut has_grown = true;
        while std::mem::take(&mut has_grown) {
            for &assignment in assignments.iter().rev().chain(&assignments) {
                if assignment.is_provided && self.is_missing(assignment.name) {
                    let is_first = |it: &&&Assignment| it.name == assignment.name;
                    let first = *assignments.iter().find(is_first).unwrap_or(&assignment);
                    self.script.providers.insert(first.name, first);
                    self.want_needs(first.value);
                    let id = self.global(first.name);
                    (self.symbols[id].is_assigned, has_grown) = (true, true);
                }
            }
        }
        if !self.is_relocatable() || self.options.allocates_commons {
            self.allocate_commons();
        }
        for assignment in assignments {
            if assignment.name == "." || !self.holds(assignment) {
                continue;
            }
            let id = self.global(assignment.name);
            let symbol = &mut self.symbols[id];
            if symbol.place != Place::Undefined {
                self.script.replaced.insert(id, *symbol);
            }
            (symbol.place, symbol.binding, symbol.file) = (Place::Undefined, elf::STB_GLOBAL, None);
            if assignment.is_hidden {
                (symbol.other, symbol.is_localized) = (elf::STV_HIDDEN, true);
            }
        }
        for &name in &self.options.required {
            if self.is_missing(name) {
                self.errors.push(format!("the required symbol '{name}' is not defined"));
            }
        }
        self.warn_of_uses();
        self.check()
    }

    /// A section `.gnu.warning.NAME` has a warning for those who use the symbol.
    fn warn_of_uses(&mut self) {
        for section in self.sections.values() {
            let symbol = section.name.strip_prefix(".gnu.warning.").and_then(|name| self.lookup(name));
            if let Some(user) =
                symbol.and_then(|symbol| self.files.values().find(|file| file.imports.contains(&symbol)))
            {
                self.warnings.push(format!("{user}: {}", String::from_utf8_lossy(section.data).trim_end_matches('\0')));
            }
        }
    }

    /// Sorts global symbols as GNU ld happens to visit them, so that common storage and the GOT come out the same. That
    /// is by their places in its hash table, and within one place the latest first.
    pub fn sort_traditionally(&self, symbols: &mut [SymbolId]) {
        const TABLE_SIZES: [usize; 8] = [4051, 8191, 16381, 32749, 65521, 131_071, 262_139, 524_287];
        let size = TABLE_SIZES.into_iter().find(|size| self.globals.len() <= size * 3 / 4).unwrap_or(TABLE_SIZES[7]);
        let mix = |hash: u64, value: u64| {
            let sum = hash.wrapping_add(value + (value << 17));
            sum ^ sum >> 2
        };
        symbols.arrange_by_cached_key(|&id| {
            let name = self.symbols[id].name;
            (mix(name.bytes().map(u64::from).fold(0, mix), name.len() as u64) % size as u64, std::cmp::Reverse(id))
        });
    }

    /// Each file's common symbols go into a section of its own, named `COMMON`.
    fn allocate_commons(&mut self) {
        let mut commons: Vec<_> =
            self.globals.values().copied().filter(|&id| self.symbols[id].place == Place::Common).collect();
        self.sort_traditionally(&mut commons);
        if let Some(is_descending) = self.options.sorts_commons {
            const LARGEST_SORTED: u64 = 16;
            commons.arrange_by_key(|&id| {
                self.symbols[id].value.min(LARGEST_SORTED) as i64 * if is_descending { -1 } else { 1 }
            });
        }
        let mut homes = FxHashMap::default();
        for id in commons {
            let Symbol { file: Some(file), kind, value, size, .. } = self.symbols[id] else { continue };
            let (name, flags) = if kind == elf::STT_TLS { (".tcommon", elf::SHF_TLS) } else { ("COMMON", 0) };
            let blank = Section::new(file, name, elf::SHT_NOBITS, flags | elf::SHF_ALLOC | elf::SHF_WRITE, 1, 0);
            let home = *homes.entry((file, name)).or_insert_with(|| self.add_section(blank));
            let (section, alignment) = (&mut self.sections[home], value.next_power_of_two());
            let offset = section.size.next_multiple_of(alignment);
            (section.size, section.original_size) = (offset + size, offset + size);
            section.alignment = section.alignment.max(alignment);
            let symbol = &mut self.symbols[id];
            (symbol.place, symbol.value) = (Place::Section(home), offset);
            symbol.kind = if kind == elf::STT_TLS { kind } else { elf::STT_OBJECT };
        }
    }
}
