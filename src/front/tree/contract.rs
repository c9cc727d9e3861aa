//! What declarations say of how a function must be called. Only warnings read this, and it is kept only for them.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::{ExpressionId, ExpressionKind, FieldId, FunctionId, ObjectId, SignatureId, TranslationUnit, TypeKind};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum FormatKind {
    Printf,
    Scanf,
    Strftime,
    Strfmon,
    /// One that GCC knows, and whose conversions are not checked here.
    Other,
}

/// What the `format` attribute says. Here and below, positions count from 0.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Format {
    pub kind: FormatKind,
    pub string: usize,
    /// There is none if the arguments come in a `va_list`.
    pub first_argument: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum AccessMode {
    None,
    ReadOnly,
    WriteOnly,
    ReadWrite,
}

/// How many elements a function may touch.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Extent {
    Unstated,
    Fixed(u64),
    Argument(usize),
}

/// What the `access` attribute, or a parameter that is declared as an array, says.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Access {
    pub pointer: usize,
    pub mode: AccessMode,
    pub extent: Extent,
    pub is_from_array: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Contract {
    pub are_all_nonnull: bool,
    pub nonnull: Vec<usize>,
    pub restricted: Vec<usize>,
    pub formats: Vec<Format>,
    /// The arguments of which the result is a translation.
    pub format_arguments: Vec<usize>,
    /// How far from the end the null pointer is.
    pub sentinel: Option<usize>,
    pub accesses: Vec<Access>,
    /// The arguments whose product is the size of the object returned.
    pub allocation_size: Option<(usize, Option<usize>)>,
    pub allocation_alignment: Option<usize>,
    /// The functions that may release the result, with the argument that they take it as.
    pub deallocators: Vec<(FunctionId, usize)>,
    /// The argument that it releases.
    pub releases: Option<usize>,
}

#[derive(Default)]
pub struct Contracts {
    pub of_functions: FxHashMap<FunctionId, Contract>,
    /// For pointers to functions, and typedefs.
    pub of_signatures: FxHashMap<SignatureId, Contract>,
    /// What has the `nonstring` attribute.
    pub nonstring_objects: FxHashSet<ObjectId>,
    pub nonstring_fields: FxHashSet<FieldId>,
}

impl TranslationUnit {
    /// A callee without the conversion that a constant condition leaves, as in `(1 ? f : g)(x)`.
    pub fn chosen_callee(&self, callee: ExpressionId) -> ExpressionId {
        match self[callee].kind {
            ExpressionKind::Convert(inner) if self.types.are_compatible(self[callee].ty, self[inner].ty) => inner,
            _ => callee,
        }
    }

    pub fn contract(&self, callee: ExpressionId) -> Option<&Contract> {
        let of_function = self.direct_callee(callee).and_then(|it| self.contracts.of_functions.get(&it));
        of_function.or_else(|| match self.types.kind(self.types.pointee(self[callee].ty)?) {
            TypeKind::Function(signature) => self.contracts.of_signatures.get(&signature),
            _ => None,
        })
    }

    /// The library function that is called, with `memcpy` for `__memcpy_chk`.
    pub fn library_callee(&self, callee: ExpressionId) -> Option<&'static str> {
        let name = self[self.direct_callee(callee)?].library?;
        Some(name.strip_prefix("__").and_then(|name| name.strip_suffix("_chk")).unwrap_or(name))
    }

    /// Whether a callee must not be given a null pointer at a position.
    pub fn needs_nonnull(&self, callee: ExpressionId, position: usize) -> bool {
        let count = self.types.signature(self[callee].ty).map_or(0, |it| self.types.parameters(it).len());
        let by_library = |name: &str| match name {
            "free" | "realloc" => false,
            "strftime" => position == 2,
            "snprintf" | "vsnprintf" if position == 0 => false,
            // The last parameter of `vprintf` and its like is a `va_list`.
            _ => position + usize::from(name.starts_with('v')) < count,
        };
        self.library_callee(callee).is_some_and(by_library)
            || self.contract(callee).is_some_and(|it| it.are_all_nonnull || it.nonnull.contains(&position))
    }

    /// The arguments whose product is the size of what a callee allocates.
    pub fn allocation_size(&self, callee: ExpressionId) -> Option<(usize, Option<usize>)> {
        if self.library_callee(callee) == Some("realloc") {
            return Some((1, None));
        }
        self.contract(callee).and_then(|contract| contract.allocation_size).or_else(|| {
            let (size, count) = self[self.direct_callee(callee)?].attributes.alloc_size?;
            Some((size.into(), count.map(usize::from)))
        })
    }
}
