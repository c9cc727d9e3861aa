//! What link-time optimization needs of a link: it is shown the objects that have been loaded, and gives back the objects
//! for each set of them that it has compiled as a whole.
//!
//! All of that happens once the inputs have been chosen from their ordinary code, so the choice of archive members and of
//! definitions is the same with it and without.

use object::elf;
use rustc_hash::FxHashSet;

use super::Loader;
use crate::Result;
use crate::options::Product;
use crate::script::{Expression, InputRule, Item, Query, Term};
use crate::state::{Fate, File, FileId, Link, Place, Section, Symbol, SymbolId};

pub type Optimizer<'a> = &'a dyn Fn(&Program) -> Vec<Replacement>;

pub struct Program<'l>(&'l Link);

/// An object that has bytes after its end, and that another may stand for.
pub struct Candidate {
    pub id: FileId,
    pub name: String,
    pub trailer: &'static [u8],
    /// It is equal for objects that no pattern of the scripts tells apart.
    pub class: Vec<bool>,
    /// The global symbols of which it has the definition that counts.
    pub won: Vec<&'static str>,
    /// Its symbols whose own sections the scripts keep, or place by name.
    pub placed: Vec<&'static str>,
}

pub struct Replacement {
    /// In the order of the link. The new objects all take the name of the first, and the first of them its place.
    pub members: Vec<FileId>,
    pub objects: Vec<Vec<u8>>,
    /// The global symbols of the new objects that are local to them as a whole.
    pub shared: Vec<String>,
}

fn visit_symbols(term: Term, names: &mut FxHashSet<&'static str>) {
    match *term {
        Expression::Symbol(name) | Expression::Query(Query::Defined, name) => _ = names.insert(name),
        _ => term.operands().into_iter().for_each(|operand| visit_symbols(operand, names)),
    }
}

impl Program<'_> {
    pub fn candidates(&self) -> Vec<Candidate> {
        let items = self.0.script.sections.iter().flat_map(|section| &section.items);
        let rules: Vec<&InputRule> =
            items.filter_map(|item| if let Item::Inputs(rule) = *item { Some(rule) } else { None }).collect();
        self.0.files.iter().filter_map(|(id, file)| self.candidate(id, file, &rules)).collect()
    }

    fn candidate(&self, id: FileId, file: &File, rules: &[&InputRule]) -> Option<Candidate> {
        if file.trailer.is_empty() || !file.groups.is_empty() {
            return None;
        }
        let link = self.0;
        let imports: FxHashSet<SymbolId> = file.imports.iter().copied().collect();
        // Under `--wrap`, a file may both import a symbol and define it.
        let is_own = |symbol: &Symbol| symbol.file == Some(id) && symbol.place != Place::Undefined;
        let defined = file.symbols.iter().filter(|&&it| !imports.contains(&it) || is_own(&link.symbols[it]));
        let defined = || defined.clone().map(|&it| &link.symbols[it]);
        // A use of such a symbol does not mean the definition beside it.
        let is_diverted =
            |symbol: &Symbol| !symbol.is_local() && (symbol.is_assigned || link.options.wrapped.contains(&symbol.name));
        if defined().any(is_diverted) {
            return None;
        }
        let own = || defined().filter(|symbol| is_own(symbol));
        Some(Candidate {
            id,
            name: file.to_string(),
            trailer: file.trailer,
            class: rules.iter().flat_map(|rule| distinctions(rule, file)).collect(),
            won: own().filter(|symbol| !symbol.is_local()).map(|symbol| symbol.name).collect(),
            placed: own().filter(|symbol| self.is_placed(symbol, file, rules)).map(|symbol| symbol.name).collect(),
        })
    }

    fn is_placed(&self, symbol: &Symbol, file: &File, rules: &[&InputRule]) -> bool {
        let (Place::Section(section), elf::STT_FUNC | elf::STT_OBJECT | elf::STT_TLS) = (symbol.place, symbol.kind)
        else {
            return false;
        };
        let name = self.0.sections[section].name;
        let unnamed = name.strip_suffix(symbol.name).map(|family| format!("{family}\u{1}"));
        rules.iter().any(|rule| {
            let is_kept = rule.is_kept && distinctions(rule, file).take(2).any(|takes_file| takes_file);
            rule.sections.iter().any(|pattern| {
                pattern.name.matches(name)
                    && (is_kept || unnamed.as_ref().is_some_and(|unnamed| !pattern.name.matches(unnamed)))
            })
        })
    }

    pub fn has_global(&self, name: &str) -> bool {
        self.0.lookup(name).is_some()
    }

    /// The global symbols that the other files, the scripts or the command line name.
    pub fn named_outside(&self, members: &[FileId]) -> FxHashSet<&'static str> {
        let (link, members) = (self.0, members.iter().collect::<FxHashSet<_>>());
        let others = link.files.iter().filter(|(id, _)| !members.contains(id)).flat_map(|(_, file)| &file.symbols);
        let mut names: FxHashSet<_> =
            others.map(|&id| &link.symbols[id]).filter(|symbol| !symbol.is_local()).map(|symbol| symbol.name).collect();
        names.extend(link.options.wanted.iter().chain(&link.options.required).copied());
        names.extend(link.entry_name().into_iter().chain(["_start", crate::DEFAULT_ENTRY]));
        names.extend(link.options.wrapped.iter().map(|&name| super::object::wrapped(name, &link.options.wrapped)));
        let assigned = link.script.statements.iter().flat_map(|it| it.assignments()).map(|it| it.value);
        for term in assigned.chain(link.live_terms().into_iter().map(|(_, term)| term)) {
            visit_symbols(term, &mut names);
        }
        names
    }
}

/// All that a rule asks about a file. If it takes the file, one of the first two answers is yes.
fn distinctions(rule: &InputRule, file: &File) -> impl Iterator<Item = bool> {
    let path = file.archive.unwrap_or(file.name);
    let is_named = rule.file.file.is_plain() && path.ends_with(rule.file.file.text);
    let exclusions = rule.excluded.iter().chain(rule.sections.iter().flat_map(|pattern| &pattern.excluded));
    [rule.file.matches(file.archive, file.name), is_named]
        .into_iter()
        .chain(exclusions.map(|excluded| excluded.excludes(file.archive, file.name)))
}

impl Loader<'_> {
    /// Sets `Link::misfit` if the new objects turn out not to serve.
    pub(super) fn optimize(&mut self, optimizer: Optimizer) -> Result {
        let link = &*self.link;
        let has_trailers = link.files.values().any(|file| !file.trailer.is_empty());
        if !has_trailers
            || link.options.product != Product::Program
            || link.options.keeps_exported
            || !link.errors.is_empty()
            || Program(link).candidates().iter().all(|candidate| !candidate.trailer.starts_with(crate::MODULE_MARK))
        {
            return Ok(());
        }
        // As with GCC, a library may then come before those who use it.
        self.search_all_archives()?;
        let is_missing = |link: &Link, id: SymbolId| !link.symbols[id].is_defined() && link.symbols[id].is_referenced;
        let link = &*self.link;
        let missing: FxHashSet<_> = link.globals.values().copied().filter(|&id| is_missing(link, id)).collect();

        let mut hidden = Vec::new();
        for Replacement { members, objects, shared } in optimizer(&Program(link)) {
            let won = self.retire(&members);
            self.read_parts(members[0], objects, shared)?;
            hidden.extend(won.into_iter().filter(|&id| !self.link.symbols[id].is_defined()));
        }
        // The new code may call routines of the library that the old did not, and those may want what is now hidden.
        self.search_all_archives()?;
        let link = &*self.link;
        let is_revived = |id: &SymbolId| link.symbols[*id].is_referenced || link.symbols[*id].is_defined();
        let is_lacking = |id: &SymbolId| is_missing(link, *id) && !missing.contains(id);
        let misfits = hidden.into_iter().filter(is_revived).chain(link.globals.values().copied().filter(is_lacking));
        self.link.misfit = misfits.map(|id| link.symbols[id].name).min();
        Ok(())
    }

    fn read_parts(&mut self, first: FileId, objects: Vec<Vec<u8>>, shared: Vec<String>) -> Result {
        for name in shared.into_iter().map(crate::keep_text) {
            self.shared.insert(name, self.link.symbols.push(Symbol::new(name, elf::STB_LOCAL)));
        }
        for (index, object) in objects.into_iter().enumerate() {
            let File { name, archive, is_thin, .. } = self.link.files[first];
            let file =
                if index == 0 { first } else { self.link.files.push(File { is_thin, ..File::new(name, archive) }) };
            self.read_object(file, object.leak(), false)?;
        }
        self.shared.clear();
        Ok(())
    }

    fn search_all_archives(&mut self) -> Result {
        let indexed: Vec<_> = (0..self.archives.len()).filter(|&index| self.archives[index].has_index()).collect();
        while indexed.iter().try_fold(false, |took, &index| self.search_archive(index).map(|more| took || more))? {}
        Ok(())
    }

    /// Takes the files' sections and symbols out of the link, and returns the global symbols that they defined.
    fn retire(&mut self, members: &[FileId]) -> Vec<SymbolId> {
        let outside = Program(&*self.link).named_outside(members);
        let (link, mut won, mut named) = (&mut *self.link, Vec::new(), Vec::new());
        for &member in members {
            link.files[member].imports.clear();
            for id in std::mem::take(&mut link.files[member].sections) {
                link.sections[id] =
                    Section { fate: Fate::Discarded, ..Section::new(member, "", elf::SHT_NULL, 0, 1, 0) };
            }
            for id in std::mem::take(&mut link.files[member].symbols) {
                let symbol = &mut link.symbols[id];
                if symbol.is_local() {
                    continue;
                } else if symbol.file == Some(member) && symbol.place != Place::Undefined {
                    let blank = Symbol::new(symbol.name, elf::STB_WEAK);
                    *symbol = Symbol { is_referenced: symbol.is_referenced, other: symbol.other, ..blank };
                    won.push(id);
                }
                named.push(id);
            }
        }
        for id in named {
            let symbol = &mut link.symbols[id];
            if !symbol.is_defined() && !outside.contains(symbol.name) {
                *symbol = Symbol::new(symbol.name, elf::STB_WEAK);
            }
        }
        won
    }
}
