//! What the command line says to the preprocessor.

use rcc_base::{Dialect, Name, PrefixMap, Standard};

use crate::{SearchPath, limits};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Language {
    C,
    /// Assembly, in which `#` may start a comment and tokens need not be C's.
    Assembler,
    /// C that has been through a preprocessor: only line markers and pragmas count.
    Preprocessed,
}

#[derive(Clone, Debug)]
pub enum MacroOption {
    /// `-DNAME` or `-DNAME=BODY`.
    Define(Vec<u8>),
    /// `-A`, with what follows `#assert`.
    Assert(Vec<u8>),
    Undefine(Vec<u8>),
}

/// What a `__has_` operator asks about.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Feature {
    Attribute,
    StandardAttribute,
    Builtin,
}

/// A builtin of the machine description.
#[derive(Clone, Copy, Debug)]
pub struct DescribedBuiltin {
    pub name: Name,
    /// The embedded header that gives it a name without `__builtin`, or nothing.
    pub header: Name,
    /// The target has its instruction.
    pub is_on: bool,
}

#[derive(Clone, Debug)]
pub struct Options {
    pub language: Language,
    pub dialect: Dialect,
    /// Directives that are obeyed before all else.
    pub predefined: String,
    pub macros: Vec<MacroOption>,
    /// `-imacros`.
    pub macro_files: Vec<Vec<u8>>,
    /// A header that is read first if there is one: the C library's `stdc-predef.h`.
    pub implicit_include: Option<&'static str>,
    /// `-include`.
    pub forced_includes: Vec<Vec<u8>>,
    pub search_path: SearchPath,
    /// What is below [`RUNTIME_DIRECTORY`](crate::RUNTIME_DIRECTORY): each file's path from there, and its text.
    pub runtime_files: &'static [(&'static str, &'static str)],
    /// `-trigraphs`, which ISO dialects before C23 imply.
    pub trigraphs: bool,
    /// `-fdollars-in-identifiers`; by default, in C but not in assembly.
    pub dollars: Option<bool>,
    /// `-MG`: a missing header is one that the build will make.
    pub allow_missing_headers: bool,
    /// Said when a header in angle brackets is missing.
    pub missing_header_advice: Option<String>,
    /// Unless this is set, what a macro yields is all placed at its invocation.
    pub track_expansions: bool,
    /// `-g3`.
    pub logs_macros: bool,
    pub include_depth: usize,
    /// For `__FILE__`.
    pub prefix_map: PrefixMap,
    /// `SOURCE_DATE_EPOCH`.
    pub fixed_time: Option<u64>,
    /// Answers the `__has_` operators.
    pub has_feature: fn(Feature, &str, &Dialect) -> u32,
    pub builtins: Vec<DescribedBuiltin>,
}

impl Default for Options {
    fn default() -> Options {
        Options {
            language: Language::C,
            dialect: Dialect::default(),
            predefined: String::new(),
            macros: Vec::new(),
            macro_files: Vec::new(),
            implicit_include: None,
            forced_includes: Vec::new(),
            search_path: SearchPath::default(),
            runtime_files: &[],
            trigraphs: false,
            dollars: None,
            allow_missing_headers: false,
            missing_header_advice: None,
            track_expansions: true,
            logs_macros: false,
            include_depth: limits::INCLUDE_DEPTH,
            prefix_map: PrefixMap::default(),
            fixed_time: None,
            has_feature: |_, _, _| 0,
            builtins: Vec::new(),
        }
    }
}

impl Options {
    /// Whether the dialect is `standard` or later, or is a GNU one, which has the feature early.
    pub(crate) fn is_gnu_or(&self, standard: Standard) -> bool {
        self.dialect.gnu || self.dialect.standard >= standard
    }

    pub(crate) fn replaces_trigraphs(&self) -> bool {
        self.language != Language::Preprocessed && (self.trigraphs || !self.is_gnu_or(Standard::C23))
    }
}
