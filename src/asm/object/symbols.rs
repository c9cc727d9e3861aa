//! The symbol table.

use std::num::NonZeroU32;
use std::ops::{Index, IndexMut};

use rcc_base::Name;

use super::{BinaryOperator, Object, Pattern, Place, Site, Value};
use crate::{Address, Binding, Label, Section, Symbol, SymbolType, Visibility};

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) struct SymbolId(NonZeroU32);

impl SymbolId {
    fn new(index: usize) -> SymbolId {
        SymbolId(NonZeroU32::MIN.saturating_add(index as u32))
    }

    #[inline]
    pub(super) fn index(self) -> usize {
        self.0.get() as usize - 1
    }
}

impl From<SymbolId> for Symbol {
    fn from(id: SymbolId) -> Symbol {
        Symbol::Entry(id.index() as u32)
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Definition {
    Undefined,
    Place(Place),
    Equal(Value),
    /// An expression that is more than a sum. Only a nameless symbol has one.
    Operation(Box<(BinaryOperator, Value, Value)>),
    Common {
        size: u64,
        alignment: u64,
    },
    /// `.weakref`: using this symbol uses the other, weakly.
    Weakref(SymbolId),
}

pub(crate) struct Entry {
    /// Empty for a numbered label or a temporary.
    pub name: Name,
    pub definition: Definition,
    /// If none is given, a defined symbol is local and an undefined one global.
    pub binding: Option<Binding>,
    pub kind: SymbolType,
    /// ELF's `st_other`, which holds the visibility.
    pub other: u8,
    /// It was defined by `.set`, and may be again.
    pub is_variable: bool,
    /// It is common by `.lcomm`, and so has its room here even if it is global.
    pub is_allocated_here: bool,
    /// A relocation names it, itself or only through a `.weakref`.
    pub is_used: bool,
    pub is_used_weakly: bool,
}

impl Entry {
    #[inline]
    pub fn is_defined(&self) -> bool {
        !matches!(self.definition, Definition::Undefined)
    }

    /// `.weak` outranks `.globl`, in either order.
    pub fn set_binding(&mut self, binding: Binding) {
        if !(self.binding == Some(Binding::Weak) && binding == Binding::Global) {
            self.binding = Some(binding);
        }
    }

    pub fn set_visibility(&mut self, visibility: Visibility) {
        self.other = self.other & !3 | visibility as u8;
    }
}

/// What `.symver` does with the name that has no version.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Fate {
    Local,
    Hidden,
    Removed,
}

#[derive(Default)]
pub(crate) struct Symbols {
    pub(super) entries: Vec<Entry>,
    by_name: Vec<Option<SymbolId>>,
    by_label: Vec<Option<SymbolId>>,
    pub(super) sizes: Vec<(SymbolId, Value, Site)>,
    /// From `.symver`: a symbol, and its name with a version.
    pub versions: Vec<(SymbolId, Name, Option<Fate>)>,
}

impl Symbols {
    /// A symbol that no name or label leads to.
    #[inline]
    pub fn add(&mut self, name: Name, definition: Definition) -> SymbolId {
        self.entries.push(Entry {
            name,
            definition,
            binding: None,
            kind: SymbolType::None,
            other: 0,
            is_variable: false,
            is_allocated_here: false,
            is_used: false,
            is_used_weakly: false,
        });
        SymbolId::new(self.entries.len() - 1)
    }

    pub fn new_labels(&mut self, count: usize) -> Label {
        let first = self.by_label.len().max(1);
        self.by_label.resize(first + count, None);
        Label(first as u32)
    }

    #[inline]
    pub fn find(&self, name: Name) -> Option<SymbolId> {
        self.by_name.get(name.index()).copied().flatten()
    }

    #[inline]
    pub fn named(&mut self, name: Name) -> SymbolId {
        self.find(name).unwrap_or_else(|| {
            // Inline asm knows the compiler's labels by the names that they would have in text.
            let number = if self.by_label.is_empty() { "" } else { name.as_str() }
                .strip_prefix(".L")
                .filter(|digits| !digits.starts_with(['0', '+']));
            let id = match number.and_then(|digits| digits.parse::<u32>().ok()) {
                Some(number) if (number as usize) < self.by_label.len() => self.labelled(Label(number)),
                _ => self.add(name, Definition::Undefined),
            };
            self.bind(name, id)
        })
    }

    fn bind(&mut self, name: Name, id: SymbolId) -> SymbolId {
        if self.by_name.len() <= name.index() {
            self.by_name.resize(name.index() + 1, None);
        }
        self.by_name[name.index()] = Some(id);
        id
    }

    #[inline]
    fn labelled(&mut self, label: Label) -> SymbolId {
        let index = label.0 as usize;
        if self.by_label.len() <= index {
            self.by_label.resize(index + 1, None);
        }
        self.by_label[index].unwrap_or_else(|| {
            let id = self.add(Name::EMPTY, Definition::Undefined);
            *self.by_label[index].insert(id)
        })
    }

    /// Defines a symbol. A variable that already has a value gives its name to a new entry, so that what has been
    /// written so far keeps the old one.
    #[inline]
    pub fn define(&mut self, mut id: SymbolId, definition: Definition, is_variable: bool) -> Result<(), String> {
        if self[id].is_defined() {
            let Entry { name, binding, kind, other, .. } = self[id];
            if !self[id].is_variable {
                return Err(format!("symbol '{name}' is already defined"));
            }
            (self[id].name, self[id].binding) = (Name::EMPTY, None);
            id = self.add(name, Definition::Undefined);
            self.bind(name, id);
            (self[id].binding, self[id].kind, self[id].other) = (binding, kind, other);
        }
        (self[id].definition, self[id].is_variable) = (definition, is_variable);
        Ok(())
    }

    pub fn entry(&mut self, name: Name) -> &mut Entry {
        let id = self.named(name);
        &mut self[id]
    }

    pub fn set_size(&mut self, name: Name, size: Value, site: Site) {
        let id = self.named(name);
        self.sizes.push((id, size, site));
    }

    pub fn common(&mut self, name: Name, size: u64, alignment: u64) -> Result<(), String> {
        let id = self.named(name);
        let entry = &mut self[id];
        entry.kind = if entry.kind == SymbolType::None { SymbolType::Object } else { entry.kind };
        if let Definition::Common { size: old_size, alignment: old_alignment } = &mut entry.definition {
            (*old_size, *old_alignment) = (size.max(*old_size), alignment.max(*old_alignment));
            return Ok(());
        }
        self.define(id, Definition::Common { size, alignment }, false)
    }

    pub fn weakref(&mut self, alias: Name, target: Name) -> Result<(), String> {
        let (alias, target) = (self.named(alias), self.named(target));
        self.define(alias, Definition::Weakref(target), false)
    }
}

impl Index<SymbolId> for Symbols {
    type Output = Entry;
    #[inline]
    fn index(&self, id: SymbolId) -> &Entry {
        &self.entries[id.index()]
    }
}

impl IndexMut<SymbolId> for Symbols {
    #[inline]
    fn index_mut(&mut self, id: SymbolId) -> &mut Entry {
        &mut self.entries[id.index()]
    }
}

impl Object<'_> {
    /// The entry for a symbol of the stream. `here` is what `.` means.
    #[inline]
    pub fn symbol(&mut self, symbol: Symbol, here: Place) -> SymbolId {
        match symbol {
            Symbol::Named(name) => self.symbols.named(name),
            Symbol::Label(label) => self.symbols.labelled(label),
            Symbol::Here => self.mark(here),
            Symbol::Entry(index) => SymbolId::new(index as usize),
        }
    }

    pub(super) fn symbol_ids(&self) -> impl Iterator<Item = SymbolId> + use<> {
        (0..self.symbols.entries.len()).map(SymbolId::new)
    }

    pub fn value(&mut self, address: Address) -> Value {
        Value::symbol(self.symbol(address.symbol, self.here()), address.addend)
    }

    /// Gives local common symbols their room, after everything else in `.bss`.
    pub(super) fn allocate_local_commons(&mut self) {
        self.current = self.part_of(Section::named(Name::new(".bss")));
        self.current = self.subsection(1);
        for id in self.symbol_ids() {
            let entry = &self.symbols[id];
            if let Definition::Common { size, alignment } = entry.definition
                && (entry.is_allocated_here || entry.binding == Some(Binding::Local))
            {
                self.align(alignment, None, u64::MAX, false);
                self.symbols[id].definition = Definition::Place(self.here());
                self.symbols.sizes.push((id, Value::constant(size as i64), Site::default()));
                self.fill(Value::constant(size as i64), Pattern::ZERO, Site::default());
            }
        }
    }
}
