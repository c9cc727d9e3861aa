//! The options that steer optimization and code generation.

use rcc_machine::RegisterSet;

use crate::Visibility;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug, Default)]
pub enum Level {
    #[default]
    O0,
    O1,
    O2,
    O3,
}

#[derive(Clone, Debug)]
pub struct Options {
    /// `-Os` and `-Oz` are `O2` with `for_size`.
    pub level: Level,
    pub for_size: bool,
    /// `-fno-inline` clears it; `always_inline` functions are inlined all the same.
    pub inline: bool,
    pub sibling_calls: bool,
    pub jump_tables: bool,
    /// Library functions have their standard meaning, and loops may become calls of them.
    pub builtins: bool,
    /// `-fdelete-null-pointer-checks`.
    pub null_is_invalid: bool,
    /// `-ffp-contract=fast`.
    pub fuse_multiply_add: bool,
    pub rounding_math: bool,
    pub keep_frame_pointer: bool,
    /// `-ffixed-REG`.
    pub fixed_registers: RegisterSet,
    /// `-fvisibility`: for the definitions that do not say.
    pub visibility: Visibility,
    /// `-march` as it was written, for messages.
    pub arch: Option<String>,
    pub save_restore: bool,
    pub linker_relaxation: bool,
    pub function_sections: bool,
    pub data_sections: bool,
    /// Objects of at most this size go into the small data sections.
    pub small_data_limit: u64,
    pub unwind_tables: bool,
    /// `-dp`.
    pub name_patterns: bool,
    /// `-fopt-info-md`.
    pub report_patterns: bool,
    /// `-fverify-rtl`: runs the verifier after every pass, and the allocation checker.
    pub verify: bool,
    /// `-fopt-fuel=N`.
    pub fuel: Option<u64>,
    /// The names after `-fdump-rtl-`, and the path that dumps' names start with.
    pub dumps: Vec<String>,
    pub dump_stem: String,
    /// The names after `-fdisable-rtl-`.
    pub disabled_passes: Vec<String>,
    /// The names after `-frun-rtl-`. With any, only those passes run, and the output is RTL.
    pub only_passes: Vec<String>,
    pub time_report: bool,
    /// `--check-asm`: even the functions that nothing refers to are lowered.
    pub lowers_unused: bool,
}

impl Default for Options {
    fn default() -> Options {
        Options {
            level: Level::O0,
            for_size: false,
            inline: true,
            sibling_calls: true,
            jump_tables: true,
            builtins: true,
            null_is_invalid: true,
            fuse_multiply_add: true,
            rounding_math: false,
            keep_frame_pointer: false,
            fixed_registers: RegisterSet::EMPTY,
            visibility: Visibility::Default,
            arch: None,
            save_restore: false,
            linker_relaxation: true,
            function_sections: false,
            data_sections: false,
            small_data_limit: 8,
            unwind_tables: false,
            name_patterns: false,
            report_patterns: false,
            verify: false,
            fuel: None,
            dumps: Vec::new(),
            dump_stem: String::new(),
            disabled_passes: Vec::new(),
            only_passes: Vec::new(),
            time_report: false,
            lowers_unused: false,
        }
    }
}

impl Options {
    pub fn is_optimizing(&self) -> bool {
        self.level > Level::O0
    }
}
