//! Scopes of identifiers (6.2.1).
//!
//! The bindings of all open scopes form one stack. A name's own slot points at its innermost binding, which points at
//! the one that it hides, so a look-up is two indexings.

use rcc_base::{Location, Name};

use super::attribute::Deprecation;
use crate::{Bits, FunctionId, ObjectId, Type};

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Meaning {
    Object(ObjectId),
    Function(FunctionId),
    Typedef(Type),
    Enumerator {
        value: Bits,
        ty: Type,
    },
    /// In the name space of tags.
    Tag(Type),
    /// It has been reported as undeclared.
    Undeclared,
}

#[derive(Clone, Copy)]
pub struct Binding {
    pub name: Name,
    pub meaning: Meaning,
    pub location: Location,
    pub deprecation: Option<Deprecation>,
    /// Kept for typedefs only.
    pub is_used: bool,
    depth: u32,
    hidden: u32,
}

impl Binding {
    pub fn is_at_file_scope(&self) -> bool {
        self.depth == 0
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Entity {
    Object(ObjectId),
    Function(FunctionId),
}

/// Zero stands for no binding.
#[derive(Clone, Copy, Default)]
struct Slot {
    ordinary: u32,
    tag: u32,
    linked: Option<Entity>,
    /// The last search for duplicates that met the name.
    search: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ScopeKind {
    File,
    Prototype,
    Block,
}

pub struct Scopes {
    slots: Vec<Slot>,
    bindings: Vec<Binding>,
    /// The kind and first binding of each scope.
    open: Vec<(ScopeKind, usize)>,
    search: u32,
}

impl Scopes {
    pub fn new() -> Scopes {
        let mut scopes =
            Scopes { slots: Vec::new(), bindings: Vec::new(), open: vec![(ScopeKind::File, 1)], search: 0 };
        scopes.bind(Name::EMPTY, Meaning::Undeclared, Location::NONE);
        scopes
    }

    #[inline]
    fn slot(&self, name: Name) -> Slot {
        self.slots.get(name.index()).copied().unwrap_or_default()
    }

    #[inline]
    fn slot_mut(&mut self, name: Name) -> &mut Slot {
        if name.index() >= self.slots.len() {
            self.slots.resize(name.index() + 256, Slot::default());
        }
        &mut self.slots[name.index()]
    }

    fn innermost(&mut self, name: Name, meaning: Meaning) -> &mut u32 {
        let slot = self.slot_mut(name);
        if matches!(meaning, Meaning::Tag(_)) { &mut slot.tag } else { &mut slot.ordinary }
    }

    #[inline]
    fn binding(&self, index: u32) -> Option<&Binding> {
        (index != 0).then(|| &self.bindings[index as usize])
    }

    fn binding_mut(&mut self, index: u32) -> Option<&mut Binding> {
        (index != 0).then(|| &mut self.bindings[index as usize])
    }

    pub fn kind(&self) -> ScopeKind {
        self.open.last().map_or(ScopeKind::File, |scope| scope.0)
    }

    #[inline]
    pub fn is_at_file_scope(&self) -> bool {
        self.open.len() == 1
    }

    fn depth(&self) -> u32 {
        self.open.len() as u32 - 1
    }

    pub fn open(&mut self, kind: ScopeKind) {
        self.open.push((kind, self.bindings.len()));
    }

    /// The bindings of the innermost scope.
    pub fn current(&self) -> &[Binding] {
        &self.bindings[self.open.last().map_or(0, |scope| scope.1)..]
    }

    pub fn close(&mut self) {
        let Some((_, first)) = self.open.pop() else { return };
        for index in (first..self.bindings.len()).rev() {
            let Binding { name, meaning, hidden, .. } = self.bindings[index];
            *self.innermost(name, meaning) = hidden;
        }
        self.bindings.truncate(first);
    }

    #[inline(always)]
    pub fn bind(&mut self, name: Name, meaning: Meaning, location: Location) -> &mut Binding {
        let (index, depth) = (self.bindings.len(), self.depth());
        let hidden = std::mem::replace(self.innermost(name, meaning), index as u32);
        self.bindings.push(Binding { name, meaning, location, deprecation: None, is_used: false, depth, hidden });
        &mut self.bindings[index]
    }

    #[inline]
    pub fn ordinary(&self, name: Name) -> Option<&Binding> {
        self.binding(self.slot(name).ordinary)
    }

    pub fn ordinary_mut(&mut self, name: Name) -> Option<&mut Binding> {
        self.binding_mut(self.slot(name).ordinary)
    }

    /// The binding that a declaration in the innermost scope would collide with.
    pub fn ordinary_here(&self, name: Name) -> Option<&Binding> {
        self.ordinary(name).filter(|binding| binding.depth == self.depth() && binding.meaning != Meaning::Undeclared)
    }

    pub fn tag(&self, name: Name) -> Option<&Binding> {
        self.binding(self.slot(name).tag)
    }

    pub fn tag_mut(&mut self, name: Name) -> Option<&mut Binding> {
        self.binding_mut(self.slot(name).tag)
    }

    pub fn tag_here(&self, name: Name) -> Option<&Binding> {
        self.tag(name).filter(|binding| binding.depth == self.depth())
    }

    #[inline]
    pub fn is_typedef(&self, name: Name) -> bool {
        matches!(self.ordinary(name), Some(Binding { meaning: Meaning::Typedef(_), .. }))
    }

    /// The entity with linkage of this name, visible or not.
    pub fn linked(&self, name: Name) -> Option<Entity> {
        self.slot(name).linked
    }

    pub fn link(&mut self, name: Name, entity: Entity) {
        self.slot_mut(name).linked = Some(entity);
    }

    pub fn start_search_for_duplicates(&mut self) {
        self.search += 1;
    }

    /// Whether the current search has met the name before.
    pub fn is_duplicate(&mut self, name: Name) -> bool {
        let search = self.search;
        std::mem::replace(&mut self.slot_mut(name).search, search) == search
    }
}
