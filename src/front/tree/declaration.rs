//! Objects and functions. All declarations of one entity are merged into one record.

use rcc_base::{Location, Name};
pub use rcc_base::{TlsModel, Visibility};

use crate::{ExpressionId, Initializer, LabelId, List, ObjectId, StatementId, Type};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Linkage {
    None,
    Internal,
    External,
}

/// Whether this unit's output defines a symbol.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Emission {
    /// Only declared here, or not a symbol at all.
    Never,
    /// The body may be inlined, but the symbol is defined elsewhere.
    InlineOnly,
    /// Needed only if something that is emitted refers to it.
    IfReferenced,
    Always,
}

/// What the assembler and linker are told of a function, or of an object that is not automatic.
#[derive(Clone, Copy, Debug)]
pub struct Symbol {
    /// The assembler's name, after asm labels and `#pragma redefine_extname`. A block-scope static or unnamed object
    /// has a unique one. Two functions can share a name, as `__builtin_memcpy` and `memcpy` do. A `weakref` has its
    /// target's name, with `is_weak` set unless the target is also used directly.
    pub name: Name,
    pub linkage: Linkage,
    pub emission: Emission,
    /// From an attribute or pragma. Without one, `-fvisibility` decides.
    pub visibility: Option<Visibility>,
    pub section: Option<Name>,
    /// It is defined as another name for this assembler name, whose definition is then emitted `Always`.
    pub alias: Option<Name>,
    /// With `alias`: the target is a resolver, and this is an indirect function.
    pub is_ifunc: bool,
    pub is_weak: bool,
    /// `used`: something unseen refers to it.
    pub is_used: bool,
    pub is_retained: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Storage {
    /// Parameters, locals, temporaries and compound literals in a function.
    Automatic,
    Static,
    Thread,
    /// A global register variable.
    Register,
}

#[derive(Clone, Debug)]
pub struct Object {
    /// Empty for what the checker made up.
    pub name: Name,
    pub ty: Type,
    pub location: Location,
    pub storage: Storage,
    pub symbol: Symbol,
    /// In bytes, with `_Alignas` and `aligned` applied.
    pub alignment: u32,
    /// The source has asked for that alignment, of the object or of its type.
    pub has_own_alignment: bool,
    /// More than the type's size if a flexible array member is initialized; 0 if unknown or variable.
    pub size: u64,
    /// For a variable-length array: its size in bytes, a `size_t` without side effects.
    pub variable_size: Option<ExpressionId>,
    pub initializer: Initializer,
    /// The call to make when the object goes out of scope.
    pub cleanup: Option<ExpressionId>,
    /// The name in `register int x asm("a0")`, unchecked.
    pub register: Option<Name>,
    pub tls_model: Option<TlsModel>,
    /// The address of it or of a part of it is taken, which an array's decay does too.
    pub is_address_taken: bool,
    /// A tentative definition under `-fcommon` or the `common` attribute.
    pub is_common: bool,
    /// It is `const` and not `volatile`, so a static one can go in read-only memory.
    pub is_read_only: bool,
    /// The `uninitialized` attribute exempts it from `-ftrivial-auto-var-init`.
    pub stays_uninitialized: bool,
}

#[derive(Clone, Debug)]
pub struct Function {
    pub name: Name,
    pub ty: Type,
    /// Of the definition, if there is one.
    pub location: Location,
    pub symbol: Symbol,
    pub attributes: FunctionAttributes,
    /// Some declaration says `inline`.
    pub is_inline: bool,
    /// The C library function whose standard meaning this has, such as `"memcpy"` for `memcpy` and `__builtin_memcpy`.
    /// Calls through a prototype may be expanded in line, and may always just be made.
    pub library: Option<&'static str>,
    pub body: Option<Box<Body>>,
    /// Only a nested function has this.
    pub nesting: Option<Nesting>,
}

#[derive(Clone, Copy, Debug)]
pub struct Nesting {
    pub parent: crate::FunctionId,
    /// It reaches into the frame of a function around it, and so is passed its parent's.
    pub has_chain: bool,
}

/// What a function shares with those that are nested in it.
#[derive(Clone, Debug, Default)]
pub struct Shared {
    pub functions: Vec<crate::FunctionId>,
    /// Its own automatic objects that those mention, at any depth.
    pub objects: Vec<ObjectId>,
    /// Those of the objects through which a `goto` comes back, as by `__builtin_longjmp`.
    pub jump_buffers: Vec<ObjectId>,
}

#[derive(Clone, Debug)]
pub struct Body {
    /// Each is passed as its own type says. An old-style definition receives promoted values in unnamed objects, and
    /// its block starts by converting them.
    pub parameters: List<ObjectId>,
    /// Every other automatic object, temporaries included.
    pub locals: List<ObjectId>,
    /// A `Block`. The `return 0` that ends `main` is explicit.
    pub block: StatementId,
    pub address_taken_labels: Vec<LabelId>,
    /// A static initializer holds the address of one of its labels, so it cannot be inlined or copied.
    pub has_static_label_address: bool,
    /// It calls a function that returns twice, such as `setjmp`.
    pub calls_returns_twice: bool,
    /// It uses `__builtin_apply_args` or `__builtin_return`.
    pub forwards_registers: bool,
    pub shared: Shared,
    /// How many expressions it holds, at every depth.
    pub expression_count: usize,
    /// Of the closing brace.
    pub end: Location,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Interrupt {
    User,
    Supervisor,
    Machine,
    /// WCH's fast interrupts.
    Stacked,
}

/// Library functions have those that the standard implies.
#[derive(Clone, Copy, Debug, Default)]
pub struct FunctionAttributes {
    pub always_inline: bool,
    /// Also set by `noipa` and `naked`.
    pub noinline: bool,
    pub noipa: bool,
    pub noclone: bool,
    /// `riscv_vector_cc`.
    pub keeps_vectors: bool,
    pub no_icf: bool,
    pub flatten: bool,
    pub noreturn: bool,
    pub returns_twice: bool,
    pub is_const: bool,
    pub pure: bool,
    pub malloc: bool,
    pub returns_nonnull: bool,
    pub cold: bool,
    pub hot: bool,
    pub naked: bool,
    pub no_instrument_function: bool,
    pub no_profile_instrument_function: bool,
    pub no_sanitize: rcc_base::Sanitizers,
    pub nothrow: bool,

    pub no_stack_protector: bool,
    pub stack_protect: bool,
    pub interrupt: Option<Interrupt>,
    /// The priority, which is 65535 if none is given.
    pub constructor: Option<u16>,
    pub destructor: Option<u16>,
    pub alignment: Option<u32>,
    /// The arguments, counted from 0, whose product is the size of the object returned.
    pub alloc_size: Option<(u8, Option<u8>)>,
    /// The numbers of `patchable_function_entry`: how many in all, and how many before the entry.
    pub patchable_entry: Option<(u16, u16)>,
    /// The message for a call that survives optimization.
    pub error: Option<Name>,
    pub warning: Option<Name>,
    /// What `optimize` and `target` ask for, as attributes or as pragmas.
    pub request: rcc_base::Request,
}
