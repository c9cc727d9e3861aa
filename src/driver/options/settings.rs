//! What the command line asks for. A choice whose default depends on other options is an `Option` until all are read.

use std::ffi::OsString;
use std::io::IsTerminal;
use std::path::PathBuf;

use rcc_base::{Appearance, Diagnostics, Dialect, Journal, Standard, WarningPolicy};
use rcc_machine::{Abi, CodeModel, PositionIndependence, Target};
use rcc_preprocess::PrintOptions;
use rcc_rtl::{Level, TlsModel};

use crate::Result;
use crate::dependencies::DependencyOptions;
use crate::input::{Input, Kind};
use crate::query::Query;

/// Where to stop.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug, Default)]
pub enum Stage {
    Preprocess,
    Check,
    Compile,
    Assemble,
    #[default]
    Link,
}

/// An option as it was given, for the conditions of spec files.
#[derive(Clone, Debug)]
pub struct Switch {
    /// Without its first dash. It is empty for a negated option, or one without effect, whose whole word is the value.
    pub name: &'static str,
    pub value: String,
}

/// The directories of `-iquote`, `-I`, `-isystem` and `-idirafter`.
#[derive(Clone, Debug, Default)]
pub struct IncludeDirectories {
    pub quoted: Vec<Vec<u8>>,
    pub angled: Vec<Vec<u8>>,
    pub system: Vec<Vec<u8>>,
    pub last: Vec<Vec<u8>>,
    /// `-iprefix`.
    pub prefix: Vec<u8>,
    /// `-nostdinc`.
    pub omits_standard: bool,
}

#[derive(Clone, Debug, Default)]
pub struct TargetOptions {
    pub triple: Option<String>,
    pub arch: Option<String>,
    pub abi: Option<Abi>,
    pub cpu: Option<String>,
    pub tune: Option<String>,
    pub code_model: Option<CodeModel>,
    /// With the value of `__PIC__`: 1 for the lower-case options, and 2 for the others.
    pub position_independence: Option<(PositionIndependence, u8)>,
    pub allows_misalignment: bool,
    /// `-mrvv-vector-bits=zvl`.
    pub has_fixed_vectors: bool,
    pub avoids_division: bool,
    pub avoids_float_division: bool,
    /// `-misa-spec=2.2`, in which the base ISA holds the CSR instructions and `fence.i`.
    pub has_old_base: bool,
    pub fixed_registers: Vec<String>,
    /// `-mstack-protector-guard=tls`.
    pub has_thread_guard: bool,
    pub guard_register: Option<String>,
    pub guard_offset: Option<i64>,
}

/// What `-Ofast` and `-ffast-math` choose, unless another option does.
#[derive(Clone, Copy, Debug, Default)]
pub struct MathOptions {
    /// The last level is `-Ofast`.
    pub has_fast_level: bool,
    pub fast: Option<bool>,
    pub errno: Option<bool>,
    pub trapping: Option<bool>,
    pub finite_only: Option<bool>,
    pub associative: Option<bool>,
}

#[derive(Clone, Debug, Default)]
pub struct Settings {
    pub inputs: Vec<Input>,
    /// `-x`, which holds for the files after it.
    pub kind: Option<Kind>,
    pub output: Option<PathBuf>,
    pub stage: Stage,
    pub queries: Vec<Query>,
    /// The name of the link through which rcc was started, if that has a triple.
    pub alias: Option<String>,
    pub switches: Vec<Switch>,
    /// The options so far that a later one may override, to be said again after a spec file's defaults.
    pub overriding_words: Vec<OsString>,
    pub has_read_specs: bool,
    /// The options that GCC is given with a file in another language.
    pub gcc_words: Vec<OsString>,
    pub other_languages_options: Vec<String>,
    /// The file of options beside the link that was run.
    pub defaults_file: Option<PathBuf>,
    /// `--make-toolchain`.
    pub toolchain_folder: Option<PathBuf>,
    /// The program is called `g++` or `c++`.
    pub is_for_cxx: bool,
    /// The program was started as `cpp`.
    pub is_preprocessor: bool,
    /// `-dumpdir` and `-dumpbase`.
    pub auxiliary_prefix: Option<OsString>,
    pub auxiliary_stem: Option<PathBuf>,
    /// The words of `-Wp,` and `-Xpreprocessor`, which are read after all others.
    pub preprocessor_words: Vec<OsString>,
    pub is_verbose: bool,
    pub is_dry_run: bool,
    pub saves_temporaries: bool,
    pub runs: bool,
    /// The words after `--`.
    pub program_arguments: Vec<OsString>,
    pub checks_asm: bool,
    /// `-p`.
    pub database: Option<PathBuf>,
    /// The command was written for another compiler.
    pub skips_faulty_options: bool,

    pub warnings: WarningPolicy,
    /// What `-Werror=` has named, and rcc never gives.
    pub lacking_warnings: Vec<String>,
    pub appearance: Appearance,
    pub color: Option<bool>,
    pub error_limit: Option<u32>,
    /// Where diagnostics go if they are not printed at once.
    pub journal: Option<Journal>,

    /// Its dialect, search path and predefined macros are filled in for each file.
    pub preprocessor: rcc_preprocess::Options,
    pub directories: IncludeDirectories,
    pub print: PrintOptions,
    pub dependencies: DependencyOptions,
    pub only_standard_macros: bool,
    pub is_preprocessed: bool,
    pub lists_headers: bool,

    pub dialect: Dialect,
    pub gnu89_inline: Option<bool>,
    pub strict_aliasing: Option<bool>,
    pub math: MathOptions,

    pub target: TargetOptions,
    pub descriptions: Vec<PathBuf>,
    /// What objects carry of those, once they have been read.
    pub carried_descriptions: Option<std::rc::Rc<[u8]>>,
    pub code: rcc_rtl::Options,
    pub fuse_multiply_add: Option<bool>,
    pub sibling_calls: Option<bool>,
    pub outlines: Option<bool>,
    pub reorders_definitions: Option<bool>,
    pub asynchronous_unwind_tables: bool,
    pub lists_stack_usage: bool,
    pub call_graph: crate::call_graph::Markers,
    pub small_data_limit: Option<u64>,
    pub tls_model: Option<TlsModel>,
    /// `-fmin-function-alignment`.
    pub least_function_alignment: u64,

    pub uses_external_assembler: bool,
    pub spells_added_instructions: bool,
    pub omits_attributes: bool,
    pub assembler_arguments: Vec<OsString>,
    /// `--libc`.
    pub uses_own_libc: Option<bool>,
    /// The command is rcc's own, for a source of the runtime. The environment has no say in it.
    pub is_for_runtime: bool,
    /// `-flto`. A link optimizes the modules that it finds unless this says no.
    pub optimizes_whole_programs: Option<bool>,
    /// `-flto=N`.
    pub link_threads: Option<usize>,
    pub linker: Option<String>,
    /// Those whose place among the files does not matter.
    pub linker_arguments: Vec<OsString>,
    pub library_directories: Vec<PathBuf>,
    pub linker_scripts: Vec<PathBuf>,
    pub spec_files: Vec<PathBuf>,
    pub sysroot: Option<PathBuf>,
    /// `-B`.
    pub tool_prefixes: Vec<PathBuf>,
}

impl Settings {
    pub fn has_switch(&self, name: &str) -> bool {
        self.switches.iter().any(|switch| switch.name == name)
    }

    pub fn diagnostics(&self) -> Diagnostics {
        let is_set = |variable| std::env::var_os(variable).is_some_and(|value| !value.is_empty());
        let is_capable = || std::env::var_os("TERM").is_some_and(|name| name != "dumb");
        let color =
            self.color.unwrap_or_else(|| !is_set("NO_COLOR") && is_capable() && std::io::stderr().is_terminal());
        let error_limit = self.error_limit.unwrap_or(rcc_base::DEFAULT_ERROR_LIMIT);
        Diagnostics::new(self.warnings.clone(), Appearance { color, ..self.appearance }, error_limit)
            .with_journal(self.journal.clone())
    }

    pub fn has_fast_math(&self) -> bool {
        self.math.fast.unwrap_or(self.math.has_fast_level)
    }

    /// Settles the defaults of the options that a function may change for itself.
    pub fn settle_function_options(&mut self) {
        let is_fast = self.has_fast_math();
        let (dialect, code) = (&mut self.dialect, &mut self.code);
        dialect.optimizing = code.is_optimizing();
        dialect.strict_aliasing = self.strict_aliasing.unwrap_or(code.level >= Level::O2);
        dialect.math_errno = self.math.errno.unwrap_or(!is_fast);
        code.trapping_math = self.math.trapping.unwrap_or(!is_fast) || code.signaling_nans;
        code.reassociates = self.math.associative.unwrap_or(is_fast);
        code.finite_math = self.math.finite_only.unwrap_or(is_fast);
        code.builtins = dialect.builtins;
        code.function_alignment = code.function_alignment.max(self.least_function_alignment);
        // A shared routine could be out of a call's reach.
        code.outlines =
            code.for_size && self.outlines.unwrap_or(true) && self.target.code_model != Some(CodeModel::Large);
        code.fuse_multiply_add = self.fuse_multiply_add.unwrap_or(dialect.gnu);
        code.sibling_calls = self.sibling_calls.unwrap_or(code.level >= Level::O2);
    }

    /// Settles the choices that were left to GCC's defaults.
    pub fn apply_defaults(&mut self, target: &Target) -> Result {
        self.read_preprocessor_words()?;
        if !self.is_for_runtime {
            self.dependencies.read_environment();
        }
        self.settle_instrumentation()?;
        self.settle_function_options();
        let is_position_independent = target.position_independence != PositionIndependence::None;
        let (dialect, code) = (&mut self.dialect, &mut self.code);

        dialect.gnu89_inline = self.gnu89_inline.unwrap_or(dialect.standard < Standard::C99);

        code.arch = self.target.arch.clone();

        code.keeps_order = !self.reorders_definitions.unwrap_or(code.is_optimizing());
        code.unwind_tables |= code.exceptions || self.asynchronous_unwind_tables;
        if code.debug.level > 0 || !self.assembler_arguments.is_empty() {
            code.debug.directory = working_directory().into_os_string().into_encoded_bytes();
        }

        code.small_data_limit =
            if is_position_independent { 0 } else { self.small_data_limit.unwrap_or(code.small_data_limit) };
        Ok(())
    }
}

/// As the user's shell spells it, links and all, since that is what a prefix map is written against.
pub fn working_directory() -> PathBuf {
    let real = std::env::current_dir().unwrap_or_else(|_| ".".into());
    let spelled = std::env::var_os("PWD").map(PathBuf::from);
    spelled.filter(|path| path.is_absolute() && path.canonicalize().is_ok_and(|path| path == real)).unwrap_or(real)
}
