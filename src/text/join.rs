//! Reads the text of several modules into one, as a linker would put their objects together.
//!
//! Each part's local symbols become new symbols. So do the global ones of which another definition counts: the part's own
//! definition stays for the sake of its aliases, while every use by name goes to the one that counts.

use rcc_base::{Name, SourceMap};
use rcc_machine::TargetMachine;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::list::{List, Outcome};
use crate::read::{Reader, read_into};
use rcc_rtl::{Binding, Module, Symbol, SymbolData, SymbolKind, Visibility};

/// The numbers of the lengths of variable-length arrays are moved this far for each part.
const LENGTHS_PER_PART: u32 = 1 << 20;

/// What the link has decided for one part.
pub struct Part<'p> {
    /// Whether this part has the definition of a global symbol that counts.
    pub wins: &'p dyn Fn(Name) -> bool,
    /// Whether a local symbol of this part may have that name.
    pub may_name: &'p dyn Fn(Name) -> bool,
    /// The path by which the whole program knows a source file.
    pub locate: &'p dyn Fn(Name) -> Name,
}

#[derive(Default)]
pub struct Joiner {
    pub module: Module,
    /// The global symbols that some part has declared or defined.
    known: FxHashSet<Symbol>,
    parts: u32,
}

pub(crate) struct Joining<'a> {
    pub part: &'a Part<'a>,
    known: &'a mut FxHashSet<Symbol>,
    pub locals: FxHashMap<Name, Symbol>,
    pub overridden: FxHashMap<Name, Symbol>,
}

/// How many of each thing the earlier parts have.
#[derive(Clone, Copy, Default)]
pub(crate) struct Offsets {
    pub types: usize,
    pub blocks: usize,
    pub variables: usize,
    pub positions: u32,
    pub lengths: u32,
}

impl Joiner {
    /// Returns the functions that the part has brought. After an error, the module is of no use.
    pub fn add(
        &mut self,
        text: &str,
        part: &Part,
        machine: &TargetMachine,
        sources: &mut SourceMap,
    ) -> Result<Vec<Symbol>, String> {
        let (module, declarations) = (&self.module, &self.module.declarations);
        let offsets = Offsets {
            types: declarations.types.len(),
            blocks: declarations.blocks.len(),
            variables: declarations.variables.len(),
            positions: module.symbols.values().map(|symbol| symbol.position).max().map_or(0, |last| last + 1),
            lengths: self.parts.wrapping_mul(LENGTHS_PER_PART),
        };
        self.parts += 1;
        let had_body: FxHashSet<Symbol> = with_bodies(module).collect();
        let (locals, overridden) = Default::default();
        let joining = Joining { part, known: &mut self.known, locals, overridden };
        let reader = Reader::new(std::mem::take(&mut self.module), machine, Some(joining), offsets);
        self.module = read_into(reader, text, sources).map_err(|(_, message)| message)?;
        Ok(with_bodies(&self.module).filter(|symbol| !had_body.contains(symbol)).collect())
    }
}

fn with_bodies(module: &Module) -> impl Iterator<Item = Symbol> {
    module.symbols.iter().filter(|(_, data)| data.function.is_some()).map(|(symbol, _)| symbol)
}

impl Joining<'_> {
    /// Looks ahead at a symbol's form, and makes a symbol for it if it is not to have the global one of its name.
    pub fn meet(&mut self, mut list: List, module: &mut Module) -> Outcome<()> {
        let is_defined = list.has("is_defined");
        let is_weak_reference = !is_defined && !list.all("alias").is_empty();
        if Reader::is_at_body(&list) {
            return Ok(());
        }
        let name = list.name()?;
        let kind = list.choice(&[SymbolKind::Function, SymbolKind::Object, SymbolKind::Literal, SymbolKind::Label])?;
        if list.choice(&[Binding::Local, Binding::Global, Binding::Weak])? == Binding::Local || is_weak_reference {
            let symbol = self.new_local(name, kind, module);
            self.locals.insert(name, symbol);
        } else if is_defined && !(self.part.wins)(name) {
            let symbol = self.new_local(Name::new(&format!("{name}.overridden")), kind, module);
            self.overridden.insert(name, symbol);
        }
        Ok(())
    }

    fn new_local(&self, wanted: Name, kind: SymbolKind, module: &mut Module) -> Symbol {
        if wanted.as_bytes().starts_with(b".L") {
            return module.anonymous(kind);
        }
        let (mut name, mut number) = (wanted, 0);
        while module.lookup(name).is_some() || !(self.part.may_name)(name) {
            number += 1;
            name = Name::new(&format!("{wanted}.{}", module.symbols.len() + number));
        }
        module.declare(name, kind)
    }

    /// `symbol` now holds what this part says of the symbol that it calls `name`, and held `earlier` before.
    pub fn reconcile(&mut self, name: Name, symbol: Symbol, earlier: SymbolData, module: &mut Module) {
        if self.locals.contains_key(&name) {
            return;
        }
        if !self.overridden.contains_key(&name) {
            let later = std::mem::replace(&mut module[symbol], earlier);
            return self.combine(symbol, later, module);
        }
        let own = &mut module[symbol];
        let declared = SymbolData {
            tls: own.tls,
            declared_alignment: own.declared_alignment,
            alignment: if own.common { own.alignment } else { own.declared_alignment },
            ..SymbolData::new(name, own.kind)
        };
        (own.binding, own.visibility, own.common) = (Binding::Local, Visibility::Default, false);
        let global = module.declare(name, declared.kind);
        self.combine(global, declared, module);
    }

    fn combine(&mut self, symbol: Symbol, mut later: SymbolData, module: &mut Module) {
        let data = &mut module[symbol];
        if self.known.insert(symbol) {
            *data = later;
            return;
        }
        if later.is_defined {
            std::mem::swap(data, &mut later);
        }
        if data.visibility == Visibility::Default {
            data.visibility = later.visibility;
        }
        if data.is_defined {
            // Insns elsewhere rely on what their own declarations promised.
            if data.kind == SymbolKind::Object && data.section.is_none() && data.alias_of.is_none() {
                data.alignment = data.alignment.max(later.alignment);
            }
            return;
        }
        // Of two declarations, only what both promise holds.
        if later.binding != Binding::Weak {
            data.binding = later.binding;
        }
        data.size = if data.size == later.size { data.size } else { 0 };
        data.read_only &= later.read_only;
        data.alignment = data.alignment.min(later.alignment);
        data.declared_alignment = data.declared_alignment.min(later.declared_alignment);
        data.tls = data.tls.min(later.tls);
        let (attributes, other) = (&mut data.attributes, &later.attributes);
        attributes.purity = attributes.purity.min(other.purity);
        attributes.noreturn &= other.noreturn;
        attributes.allocates &= other.allocates;
        attributes.opaque |= other.opaque;
    }
}
