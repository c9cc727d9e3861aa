//! The options that steer optimization and code generation.

use rcc_base::PrefixMap;
use rcc_machine::{Register, RegisterSet};

use crate::Visibility;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug, Default)]
pub enum Level {
    #[default]
    O0,
    O1,
    O2,
    O3,
}

/// Which functions get a stack guard.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
pub enum StackProtector {
    #[default]
    Off,
    /// Only those with the `stack_protect` attribute.
    Explicit,
    /// Those with a character buffer or with `alloca`.
    Buffers,
    /// Also those with any array, or a local whose address is taken.
    Strong,
    All,
}

#[derive(Clone, Debug)]
pub struct DebugOptions {
    /// As in `-g1`: 0 gives nothing, 1 lines and functions, 2 types and variables too, and 3 macros.
    pub level: u8,
    /// Of DWARF: 4 or 5.
    pub version: u16,
    /// Where the compiler ran.
    pub directory: Vec<u8>,
    pub prefix_map: PrefixMap,
}

#[derive(Clone, Debug)]
pub struct Options {
    /// `-Os` and `-Oz` are `O2` with `for_size`.
    pub level: Level,
    pub for_size: bool,
    /// `-Oz`.
    pub outlines: bool,
    /// Even small loops, which that slows most.
    pub outlines_loops: bool,
    /// The module is all that a link has of its kind, and any function that a script places has been marked `noinline`.
    pub is_linked: bool,
    /// `--param lto-min-partition`: the least number of insns in each part of a whole program.
    pub part_size: Option<usize>,
    /// `-Og`, which is `O1` with only the passes that leave every function, line and variable in sight.
    pub for_debugging: bool,
    /// `-fno-inline` clears it; `always_inline` functions are inlined all the same.
    pub inline: bool,
    pub sibling_calls: bool,
    pub jump_tables: bool,
    /// `-ftree-switch-conversion`: a switch may become a table of its results.
    pub switch_conversion: bool,
    /// `-ftree-loop-distribute-patterns`: a loop may become a call of `memset` or `memcpy`.
    pub loop_patterns: bool,
    /// `-funroll-loops`: a loop may be unrolled though that makes it larger.
    pub unrolls_loops: bool,
    /// `-ffinite-loops`: a loop that has a way out and does nothing visible is taken to end.
    pub finite_loops: bool,
    /// `-fno-toplevel-reorder`, which `-O0` implies: definitions and asms are written out in the source's order.
    pub keeps_order: bool,
    /// `-fipa-icf`.
    pub folds_identical_code: bool,
    /// `-fipa-ra`: callers keep values in the registers that a callee is seen to leave alone.
    pub knows_clobbers: bool,
    /// `-fstack-reuse`: objects whose lives are apart share bytes of the frame.
    pub reuses_stack: bool,
    /// `-malign-data=xlen`: arrays and records start on a word.
    pub aligns_aggregates: bool,
    /// Library functions have their standard meaning.
    pub builtins: bool,
    /// `-fdelete-null-pointer-checks`.
    pub null_is_invalid: bool,
    /// `-ffp-contract=fast`.
    pub fuse_multiply_add: bool,
    /// `-ftrapping-math`: no floating-point flag is raised that the source would not raise.
    pub trapping_math: bool,
    pub signaling_nans: bool,
    /// `-fassociative-math`: the terms of a floating-point sum or product may be taken in another order.
    pub reassociates: bool,
    /// `-ffinite-math-only`.
    pub finite_math: bool,
    /// `-ftree-loop-vectorize` and `-ftree-slp-vectorize`, where they are given. Otherwise the level decides.
    pub vectorizes_loops: Option<bool>,
    pub vectorizes_blocks: Option<bool>,
    /// `-mstrict-align` was given, and so holds even where a description says that the core does not need it.
    pub insists_on_alignment: bool,
    /// `-mrvv-max-lmul`, in registers.
    pub largest_vector_group: u32,
    /// `-fopt-info-vec` and its `-missed` form.
    pub reports_vectorized: bool,
    pub reports_not_vectorized: bool,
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
    pub debug: DebugOptions,
    /// `-fexceptions`: the stack may be unwound through this code.
    pub exceptions: bool,
    /// `-fnon-call-exceptions`.
    pub traps_throw: bool,
    pub instrumentation: crate::Instrumentation,
    /// `-fzero-call-used-regs`.
    pub zeroing: Option<crate::Zeroing>,
    /// `-falign-functions=N`.
    pub function_alignment: u64,
    /// `-fzero-initialized-in-bss`.
    pub zeros_in_bss: bool,
    pub stack_protector: StackProtector,
    /// The register and offset that address the protector's secret, if it is not in `__stack_chk_guard`.
    pub stack_guard: Option<(Register, i64)>,
    /// `--param ssp-buffer-size`.
    pub least_buffer: u64,
    /// `-ftrivial-auto-var-init`: the byte that locals start as.
    pub local_filling: Option<u8>,
    /// `-fstack-clash-protection`.
    pub probes_stack: bool,
    /// `-funreachable-traps`.
    pub unreachable_traps: bool,
    /// `-minline-atomics`.
    pub inlines_narrow_atomics: bool,
    /// `-mtls-dialect=desc`.
    pub has_tls_descriptors: bool,
    /// `-momit-leaf-frame-pointer`.
    pub omits_leaf_frame_pointer: bool,
    /// `-pg`.
    pub profile: bool,
    /// `-fcallgraph-info`.
    pub records_calls: bool,
    /// For the functions that have no such attribute.
    pub patchable_entry: (u16, u16),
    /// `-dp`.
    pub name_patterns: bool,
    /// `-fopt-info-md`.
    pub report_patterns: bool,
    /// `-fwhy-not`: an instruction, and a line of the source.
    pub question: Option<(String, u32)>,
    /// `-fsurvey-cuts`.
    pub survey: Option<std::path::PathBuf>,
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
            outlines: false,
            outlines_loops: false,
            is_linked: false,
            part_size: None,
            for_debugging: false,
            inline: true,
            sibling_calls: true,
            jump_tables: true,
            switch_conversion: true,
            loop_patterns: true,
            unrolls_loops: true,
            finite_loops: false,
            keeps_order: false,
            folds_identical_code: true,
            knows_clobbers: true,
            reuses_stack: true,
            aligns_aggregates: true,
            builtins: true,
            null_is_invalid: true,
            fuse_multiply_add: true,
            trapping_math: true,
            signaling_nans: false,
            reassociates: false,
            finite_math: false,
            vectorizes_loops: None,
            vectorizes_blocks: None,
            insists_on_alignment: false,
            largest_vector_group: 8,
            reports_vectorized: false,
            reports_not_vectorized: false,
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
            debug: DebugOptions { level: 0, version: 5, directory: Vec::new(), prefix_map: PrefixMap::default() },
            exceptions: false,
            traps_throw: false,
            instrumentation: Default::default(),
            zeroing: None,
            function_alignment: 1,
            zeros_in_bss: true,
            stack_protector: StackProtector::Off,
            stack_guard: None,
            least_buffer: 8,
            local_filling: None,
            probes_stack: false,
            unreachable_traps: false,
            inlines_narrow_atomics: true,
            has_tls_descriptors: false,
            omits_leaf_frame_pointer: false,
            profile: false,
            records_calls: false,
            patchable_entry: (0, 0),
            name_patterns: false,
            report_patterns: false,
            question: None,
            survey: None,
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
    /// Whether frames are described, for the unwinder or for the debugger.
    pub fn describes_frames(&self) -> bool {
        self.unwind_tables || self.debug.level > 0
    }

    /// Whether code that was written for `other` keeps its meaning under these options. The promises that insns carry
    /// for themselves, such as not to overflow, need no test.
    pub fn is_as_careful_as(&self, other: &Options) -> bool {
        let liberties = |options: &Options| {
            [
                options.fuse_multiply_add,
                options.null_is_invalid,
                options.finite_loops,
                options.builtins,
                options.loop_patterns,
                options.reuses_stack,
                !options.trapping_math,
                !options.signaling_nans,
                options.reassociates,
                options.finite_math,
            ]
        };
        liberties(self).into_iter().zip(liberties(other)).all(|(is_taken, is_granted)| is_granted || !is_taken)
    }

    pub fn is_optimizing(&self) -> bool {
        self.level > Level::O0
    }
}
