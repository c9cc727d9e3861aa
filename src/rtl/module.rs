//! A translation unit: its symbols, their data and their functions.

use std::ops::{Index, IndexMut};

use cranelift_entity::{PrimaryMap, SecondaryMap};
pub use rcc_base::{Binding, TlsModel, Visibility};
use rcc_base::{Location, Name, Request};
use rcc_machine::{PositionIndependence, RegisterSet, Target};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::declarations::Declarations;
use crate::{Function, StackProtector, Symbol};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum SymbolKind {
    Function,
    Object,
    /// A string literal or a pooled constant: local, read-only, and free to share storage with an equal one.
    Literal,
    /// `&&label`.
    Label,
}

/// What a call may do, from most to least.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug, Default)]
pub enum Purity {
    #[default]
    Impure,
    /// It only reads memory, but may never return.
    Endless,
    /// It only reads memory.
    Pure,
    /// Its results depend on its arguments alone.
    Const,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub enum Inlining {
    Never,
    #[default]
    Default,
    /// Declared `inline`.
    Hinted,
    Always,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Interrupt {
    Supervisor,
    Machine,
    /// In machine mode, on a core that itself stacks the integer registers that calls do not preserve.
    Stacked,
}

#[derive(Clone, Debug, Default)]
pub struct FunctionAttributes {
    pub inlining: Inlining,
    pub purity: Purity,
    /// The body is for inlining only: the real definition is in another unit.
    pub inline_only: bool,
    /// `noipa`: callers assume nothing about the body, nor the body about its callers. `-fno-builtin-NAME` says the same of a
    /// function of the library.
    pub opaque: bool,
    /// `noclone`: its interface stays as it is.
    pub keeps_interface: bool,
    /// It follows the vector calling convention, and so gives some vector registers back unchanged.
    pub keeps_vectors: bool,
    /// `no_icf`: it shares its code with no other function.
    pub keeps_code: bool,
    pub flatten: bool,
    pub noreturn: bool,
    pub cold: bool,
    /// It returns memory that nothing else points to.
    pub allocates: bool,
    pub naked: bool,
    pub interrupt: Option<Interrupt>,
    /// The priorities of the `constructor` and `destructor` attributes; 65535 if none was given.
    pub constructor: Option<u16>,
    pub destructor: Option<u16>,
    /// The messages of the `error` and `warning` attributes, shown if a call survives optimization.
    pub error: Option<Name>,
    pub warning: Option<Name>,
    pub request: Request,
    pub stack_protector: StackProtector,
    /// It calls the profiler on entry.
    pub is_profiled: bool,
    /// The no-operations left for patching: how many in all, and how many of those come before the entry.
    pub patchable_entry: (u16, u16),
}

/// A part of an initial value.
#[derive(Clone, PartialEq, Eq, Debug)]
pub enum Piece {
    Bytes(Vec<u8>),
    Zeros(u64),
    /// A pointer.
    Address(Symbol, i64),
    /// `first - second + addend`, in `size` bytes.
    Difference {
        first: Symbol,
        second: Symbol,
        addend: i64,
        size: u8,
    },
}

/// An initial value: pieces laid end to end, followed by zeros up to the symbol's size.
#[derive(Clone, PartialEq, Eq, Debug, Default)]
pub struct Data {
    pub pieces: Vec<Piece>,
}

/// What the optimizer has found of the uses of a symbol. The default assumes nothing.
#[derive(Clone, Copy, Debug, Default)]
pub struct Usage {
    /// Only this unit names it, and only to call, load or store it: no pointer to it is kept or passed.
    pub is_private: bool,
    /// The direct calls of it in this unit.
    pub calls: u32,
}

#[derive(Clone, Debug)]
pub struct SymbolData {
    /// The name in assembly.
    pub name: Name,
    pub kind: SymbolKind,
    pub binding: Binding,
    pub visibility: Visibility,
    pub location: Location,
    pub section: Option<Name>,
    /// For a thread-local symbol, the slowest model that may be used.
    pub tls: Option<TlsModel>,
    /// 0 where it is unknown.
    pub size: u64,
    /// What this unit's definition is given. Only [`SymbolData::sure_alignment`] may be relied on.
    pub alignment: u64,
    /// What its type and attributes promise of any definition.
    pub declared_alignment: u64,
    /// Its position among the unit's definitions and file-scope asms.
    pub position: u32,
    /// Nothing writes it while the program runs.
    pub read_only: bool,
    pub common: bool,
    /// It stays out of `.bss` even if it is all zeros.
    pub has_written_zeros: bool,
    /// It may be used in ways that the compiler cannot see.
    pub used: bool,
    /// An asm or a later call of the library may name it, so no pass sees all its uses.
    pub is_named_unseen: bool,
    /// This unit defines it, as a function, as data or as an alias.
    pub is_defined: bool,
    /// The module is one part of a program, and another part writes this definition out.
    pub is_elsewhere: bool,
    /// With `is_defined` the `alias` attribute, and without it `weakref`.
    pub alias_of: Option<Symbol>,
    /// `ifunc`: the loader calls `alias_of` to find the function.
    pub is_indirect: bool,
    /// `retain`: the linker keeps it even if nothing refers to it.
    pub is_retained: bool,
    pub data: Option<Data>,
    /// `None` also while a pass is working on it, and once it has been written out.
    pub function: Option<Box<Function>>,
    pub attributes: FunctionAttributes,
    pub usage: Usage,
}

impl SymbolData {
    /// An undefined global symbol.
    pub fn new(name: Name, kind: SymbolKind) -> SymbolData {
        SymbolData {
            name,
            kind,
            binding: Binding::Global,
            visibility: Visibility::Default,
            location: Location::NONE,
            section: None,
            tls: None,
            size: 0,
            alignment: 1,
            declared_alignment: 1,
            position: 0,
            is_named_unseen: false,
            read_only: false,
            common: false,
            has_written_zeros: false,
            used: false,
            is_defined: false,
            is_elsewhere: false,
            alias_of: None,
            is_indirect: false,
            is_retained: false,
            data: None,
            function: None,
            attributes: FunctionAttributes::default(),
            usage: Usage::default(),
        }
    }

    /// The alignment of whichever definition the program will use.
    pub fn sure_alignment(&self, target: &Target) -> u64 {
        if self.is_definitive(target) { self.alignment } else { self.declared_alignment }
    }

    /// Whether its address may be zero. A linker script can give that value to an object that is only declared here.
    pub fn may_be_null(&self) -> bool {
        self.may_be_absent() || !self.is_defined && self.kind == SymbolKind::Object
    }

    /// Whether the program may have no definition of it.
    pub fn may_be_absent(&self) -> bool {
        !self.is_defined && (self.binding == Binding::Weak || self.alias_of.is_some())
    }

    /// Whether it is sure to be in the executable or library that this unit goes into.
    pub fn binds_locally(&self, target: &Target) -> bool {
        if self.may_be_absent() || self.is_indirect {
            return false;
        }
        self.binding == Binding::Local
            || self.visibility != Visibility::Default
            || self.is_defined && !self.common && target.position_independence != PositionIndependence::Library
    }

    /// Whether the definition here is the one that the program will use.
    pub fn is_definitive(&self, target: &Target) -> bool {
        self.is_defined && self.binding != Binding::Weak && !self.common && self.binds_locally(target)
    }
}

/// Whether code generation may add calls of a function of this name: to move memory, or for an operation that the
/// machine lacks.
pub fn is_runtime_routine(name: &[u8]) -> bool {
    const OPERATIONS: [&[u8]; 21] = [
        b"add",
        b"sub",
        b"mul",
        b"div",
        b"udiv",
        b"mod",
        b"umod",
        b"extend",
        b"trunc",
        b"float",
        b"fix",
        b"eq",
        b"ne",
        b"lt",
        b"le",
        b"gt",
        b"ge",
        b"unord",
        b"clz",
        b"popcount",
        b"bswap",
    ];
    // Only the names of modes and a count follow the operation's.
    let is_operation = |rest: &[u8]| {
        OPERATIONS.iter().any(|operation| rest.starts_with(operation)) && rest.iter().all(u8::is_ascii_alphanumeric)
    };
    matches!(name, b"memcpy" | b"memset" | b"_mcount" | b"__tls_get_addr" | b"__stack_chk_fail" | b"__stack_chk_guard")
        || name.strip_prefix(b"__").is_some_and(is_operation)
}

#[derive(Clone, Copy, Debug)]
pub struct FileScopeAsm {
    pub text: Name,
    pub location: Location,
    /// As [`SymbolData::position`].
    pub position: u32,
}

#[derive(Clone, Debug, Default)]
pub struct Module {
    pub source_name: Name,
    pub symbols: PrimaryMap<Symbol, SymbolData>,
    /// In order of position.
    pub asms: Vec<FileScopeAsm>,
    /// The source has asked that some definitions keep their order, so all do.
    pub keeps_order: bool,
    /// The registers of global register variables.
    pub reserved_registers: RegisterSet,
    pub declarations: Declarations,
    /// Which part of a divided module it is. The passes that look across calls have then been run.
    pub part: Option<usize>,
    by_name: FxHashMap<Name, Symbol>,
}

impl Module {
    pub fn lookup(&self, name: Name) -> Option<Symbol> {
        self.by_name.get(&name).copied()
    }

    /// The symbol that `symbol` is, through any chain of aliases, another name for.
    pub fn aliased(&self, symbol: Symbol) -> Symbol {
        let chain = std::iter::successors(Some(symbol), |&alias| self.symbols[alias].alias_of);
        chain.take(self.symbols.len()).last().unwrap_or(symbol)
    }

    /// Whatever in the text of an asm could be a symbol's name.
    pub fn asm_words(&self) -> FxHashSet<&'static [u8]> {
        let functions = self.symbols.values().filter_map(|symbol| symbol.function.as_deref());
        let templates = functions.flat_map(|function| function.asms.values().map(|asm| asm.template));
        let texts: FxHashSet<Name> = templates.chain(self.asms.iter().map(|asm| asm.text)).collect();
        let is_apart = |byte: &u8| byte.is_ascii() && !byte.is_ascii_alphanumeric() && !b"_.$".contains(byte);
        texts.into_iter().flat_map(|text| text.as_bytes().split(is_apart)).collect()
    }

    /// The symbol of this name, which is declared if it is new.
    pub fn declare(&mut self, name: Name, kind: SymbolKind) -> Symbol {
        *self.by_name.entry(name).or_insert_with(|| self.symbols.push(SymbolData::new(name, kind)))
    }

    pub fn rename(&mut self, symbol: Symbol, name: Name) {
        let old = std::mem::replace(&mut self.symbols[symbol].name, name);
        self.by_name.remove(&old);
        self.by_name.insert(name, symbol);
    }

    /// `owners` gives the part that writes out each symbol. What belongs to no symbol stays in the first.
    pub fn become_part(&mut self, part: usize, owners: &SecondaryMap<Symbol, usize>) {
        self.part = Some(part);
        for (symbol, data) in self.symbols.iter_mut() {
            data.is_elsewhere = data.is_defined && owners[symbol] != part;
        }
        if part > 0 {
            self.declarations.own_types.clear();
        }
    }

    /// Whether it falls to this module to describe a variable at file scope, which may have been optimized out.
    pub fn describes(&self, name: Option<Name>) -> bool {
        match name.and_then(|name| self.lookup(name)).map(|symbol| &self.symbols[symbol]) {
            Some(data) if data.is_defined => !data.is_elsewhere,
            _ => self.part.is_none_or(|part| part == 0),
        }
    }

    /// A new literal or label, with a name that stays out of the object's symbol table.
    pub fn anonymous(&mut self, kind: SymbolKind) -> Symbol {
        let prefix = if kind == SymbolKind::Label { ".LA" } else { ".LC" };
        let symbol = self.declare(Name::new(&format!("{prefix}{}", self.symbols.len())), kind);
        let data = &mut self.symbols[symbol];
        data.binding = Binding::Local;
        data.is_defined = true;
        data.read_only = true;
        symbol
    }

    /// A new literal that holds `bytes`.
    pub fn literal(&mut self, bytes: Vec<u8>, alignment: u64) -> Symbol {
        let symbol = self.anonymous(SymbolKind::Literal);
        let data = &mut self.symbols[symbol];
        data.size = bytes.len() as u64;
        data.alignment = alignment;
        data.data = Some(Data { pieces: vec![Piece::Bytes(bytes)] });
        symbol
    }
}

impl Index<Symbol> for Module {
    type Output = SymbolData;
    #[inline]
    fn index(&self, symbol: Symbol) -> &SymbolData {
        &self.symbols[symbol]
    }
}

impl IndexMut<Symbol> for Module {
    #[inline]
    fn index_mut(&mut self, symbol: Symbol) -> &mut SymbolData {
        &mut self.symbols[symbol]
    }
}
