//! The options that rcc acts on. A row has its form, spellings, placeholder, help and action.
//!
//! A row whose action is `{}` is read later, by a spec, among the switches.

use rcc_base::WarningRequest;
use rcc_gen::syntax::parse_integer;
use rcc_machine::{Abi, CodeModel, PositionIndependence};
use rcc_preprocess::{MacroListing, MacroOption};
use rcc_rtl::{StackProtector, TlsModel, Visibility};

use super::meaning::{pass_name, pass_or_gcc_pass, patch_area, prefix_mapping};
use super::{Form, Group, Row, Stage, letters};
use crate::dependencies::escaped;
use crate::input::{Input, Kind};
use crate::query::Query;
use rcc_tools::manual::Document;

macro_rules! options {
    (|$settings:ident, $value:ident| $($title:literal {
        $($form:ident $($name:literal)+ $(<$placeholder:literal>)?: $help:literal => $action:expr;)*
    })*) => {
        pub(super) const GROUPS: &[Group] = &[$(Group { title: $title, letters: letters(&[$($($name,)+)*]), rows: &[$(Row {
            form: Form::$form,
            names: &[$($name),+],
            letters: letters(&[$($name),+]),
            placeholder: concat!($($placeholder)?),
            help: $help,
            action: |$settings, $value| {
                let _ = (&$settings, $value);
                $action;
                Ok(())
            },
        },)*] },)*];
    };
}

options! { |s, v|
    "Stages and files" {
        Flag "-E": "Stop after preprocessing." => s.stop_at(Stage::Preprocess);
        Flag "-fsyntax-only": "Stop after checking." => s.stop_at(Stage::Check);
        Flag "-S": "Stop after writing assembly." => s.stop_at(Stage::Compile);
        Flag "-c": "Stop after writing an object file." => s.stop_at(Stage::Assemble);
        Valued "-o" "--output" <"FILE">: "Name the output; `-` is standard output." => s.output = Some(v.path());
        Valued "-x" <"LANGUAGE">:
            "Read later files as `c`, `c-header`, `cpp-output`, `assembler`, `assembler-with-cpp` or `rtl`, or \
             give them to GCC as `c++` and so on; \
             `none` goes by their extensions again." => s.kind = Kind::from_name(v.text()?)?;
        Flag "-save-temps" "--save-temps" "-save-temps=obj": "Keep `.i`, `.s` and `.o` files beside the output."
            => s.saves_temporaries = true;
        Flag "-save-temps=cwd": "Keep them in the current directory."
            => (s.saves_temporaries, s.auxiliary_prefix) = (true, Some("./".into()));
        Valued "-dumpdir" <"PREFIX">: "Start the names of such files, and of dumps, with this."
            => s.auxiliary_prefix = Some(v.raw.into());
        Separate "-dumpbase" <"NAME">: "Name them after this, less its extension." => s.auxiliary_stem = Some(v.path());
        Separate "-dumpbase-ext" <"EXTENSION">: "That extension, which rcc finds by itself." => {};
        Flag "-run": "Link statically, and run the program in the simulator with the words after `--`."
            => s.runs = true;
        Flag "--check-asm": "Only check the inline asm, even in unused functions, and sum up." => s.checks_asm = true;
        Separate "-p" <"PATH">: "Check the files of this `compile_commands.json`, or of the one in this folder."
            => s.database = Some(v.path());
        Valued "--make-toolchain" <"FOLDER">:
            "Lay out links with GCC's names, the headers, and files for CMake, Meson and \
            clangd, all for the other options." => s.toolchain_folder = Some(v.path());
        Flag "-v" "--verbose": "Show the version, the search path and each program that is run." => s.is_verbose = true;
        Flag "-###": "Like `-v`, but do nothing." => (s.is_verbose, s.is_dry_run) = (true, true);
    }
    "Questions, in which `--print` may stand for `-print`" {
        Flag "--help" "--target-help": "List the options." => s.queries.push(Query::Help);
        Valued "--generate" <"KIND">: "Print the `man` page, or completions for `bash`, `fish` or `zsh`."
            => s.queries.push(Query::Document(v.choice(&[
                ("man", Document::Man), ("bash", Document::Bash), ("fish", Document::Fish), ("zsh", Document::Zsh),
            ])?));
        Joined "--completion=" <"[START]">: "List the options that start so."
            => s.queries.push(Query::Completions(v.string()?));
        Joined "--help=" <"CLASS">: "The same." => s.queries.push(Query::Help);
        Flag "-march=help" "-print-supported-extensions": "List the extensions." => s.queries.push(Query::Extensions);
        Flag "--version": "Show the version." => s.queries.push(Query::Version);
        Flag "-dumpversion" "-dumpfullversion": "Show the version of GCC that rcc stands in for."
            => s.queries.push(Query::GccVersion);
        Flag "-dumpmachine": "Show the target's triple." => s.queries.push(Query::Triple);
        Flag "-print-multiarch": "Show Debian's name for the target." => s.queries.push(Query::Multiarch);
        Joined "-print-file-name=" <"[NAME]">: "Show where a library or start file is; `include` gives a name for \
            the embedded headers that `-isystem` takes." => s.queries.push(Query::File(v.path()));
        Flag "-print-libgcc-file-name": "Show where libgcc is." => s.queries.push(Query::File("libgcc.a".into()));
        Joined "-print-prog-name=" <"NAME">: "Show where a program such as `ld` is."
            => s.queries.push(Query::Program(v.string()?));
        Flag "-print-search-dirs": "Show where programs and libraries are looked for."
            => s.queries.push(Query::SearchDirectories);
        Flag "-print-sysroot": "Show the sysroot." => s.queries.push(Query::Sysroot);
        Flag "-print-multi-directory" "-print-multi-os-directory": "Show which multilib suits the target."
            => s.queries.push(Query::Multilib);
        Flag "-print-multi-lib": "List the installed multilibs." => s.queries.push(Query::Multilibs);
    }
    "Target" {
        Valued "--target" "-target" <"TRIPLE">: "Such as `riscv64-linux-gnu` or `riscv32-unknown-elf`."
            => s.target.triple = Some(v.string()?);
        Joined "-march=" <"ISA">: "The instruction set, such as `rv32imac_zicsr`, or a profile."
            => s.target.arch = Some(v.string()?);
        Joined "-mabi=" <"ABI">: "`ilp32`, `ilp32e`, `ilp32f`, `ilp32d`, `lp64`, `lp64e`, `lp64f` or `lp64d`."
            => s.target.abi = Some(v.choice(&Abi::ALL.map(|abi| (abi.name(), abi)))?);
        Joined "-mcpu=" <"CORE">: "Take the default of `-march` from a core, such as `sifive-u74`."
            => s.target.cpu = Some(v.string()?);
        Joined "-mtune=" <"CORE">:
            "Take costs and latencies from a core of the description, such as `rocket` or `sifive-7-series`."
            => s.target.tune = Some(v.string()?);
        Joined "-misa-spec=" <"VERSION">: "With `2.2`, the base ISA includes Zicsr and Zifencei."
            => s.target.has_old_base = v.choice(&[("2.2", true), ("20190608", false), ("20191213", false)])?;
        Joined "-mcmodel=" <"MODEL">: "`medlow` (the default), `medany` or `large`."
            => s.target.code_model = Some(v.choice(&[
                ("medlow", CodeModel::Medlow), ("medany", CodeModel::Medany), ("large", CodeModel::Large),
            ])?);
        Joined "-mtls-dialect=" <"DIALECT">:
            "A library reaches thread-local storage by `trad` (the default), or through \
            descriptors with `desc`." => s.code.has_tls_descriptors = v.choice(&[("trad", false), ("desc", true)])?;
        Toggle "-minline-atomics" "-finline-atomics":
            "Update atomic objects of 8 and 16 bits in line (the default), and not \
            through libatomic." => s.code.inlines_narrow_atomics = v.on;
        Toggle "-fpic" "-fPIC": "Make code for a shared library."
            => s.set_independence(PositionIndependence::Library, v);
        Toggle "-fpie" "-fPIE": "Make code for a position-independent executable."
            => s.set_independence(PositionIndependence::Executable, v);
        Toggle "-mstrict-align": "Make no misaligned access (the default)."
            => (s.target.allows_misalignment, s.code.insists_on_alignment) = (!v.on, v.on);
        Joined "-mrvv-vector-bits=" <"BITS">:
            "With `zvl`, a vector register has just the bits that `-march` promises, and \
            `riscv_rvv_vector_bits` may be used. The default is `scalable`."
            => s.target.has_fixed_vectors = v.choice(&[("scalable", false), ("zvl", true)])?;
        Joined "-mrvv-max-lmul=" <"GROUP">:
            "The vectorizer uses groups of at most `m1`, `m2`, `m4` or `m8` registers. The \
            default is `dynamic`."
            => s.code.largest_vector_group = v.choice(&[("m1", 1), ("m2", 2), ("m4", 4), ("m8", 8), ("dynamic", 8)])?;
        Toggle "-mdiv": "Divide integers with instructions, where there are any (the default)."
            => s.target.avoids_division = !v.on;
        Toggle "-mfdiv": "The same for the division and square root of floats."
            => s.target.avoids_float_division = !v.on;
        Toggle "-mrelax": "Let the linker shorten code (the default)." => s.code.linker_relaxation = v.on;
        Toggle "-mriscv-attribute": "Record the architecture in the object (the default)."
            => s.omits_attributes = !v.on;
        Toggle "-moutline": "At `-Os` and `-Oz`, make routines of repeated runs of instructions (the default)."
            => s.outlines = Some(v.on);
        Toggle "-msave-restore": "Save registers through libgcc's routines." => s.code.save_restore = v.on;
        Joined "-msmall-data-limit=" <"BYTES">: "Put objects of at most this size in the small data sections."
            => s.small_data_limit = Some(v.number()?);
        Joined "-fmd=" <"FILE">: "Extend the machine description." => s.descriptions.push(v.path());
        Toggle "-fmd-insn": "Write added and vendors' instructions as `.insn`, as `-fno-integrated-as` does."
            => s.spells_added_instructions = v.on;
    }
    "Language" {
        Joined "-std=" "--std=" <"STANDARD">: "`c89` to `c23`, or `gnu89` to `gnu23`. The default is `gnu17`."
            => s.set_standard(v.text()?)?;
        Flag "-ansi": "`-std=c89`." => s.set_standard("c89")?;
        Toggle "-ffreestanding": "Assume no C library." => (s.dialect.hosted, s.dialect.builtins) = (!v.on, !v.on);
        Toggle "-fhosted": "Assume a C library (the default)." => (s.dialect.hosted, s.dialect.builtins) = (v.on, v.on);
        Toggle "-fbuiltin": "Library functions have their standard meaning." => s.dialect.builtins = v.on;
        Joined "-fno-builtin-" <"NAME">: "That function does not." => s.dialect.not_builtin.push(v.string()?);
        Toggle "-fgnu89-inline": "Give `inline` its old GNU meaning." => s.gnu89_inline = Some(v.on);
        Toggle "-fcommon": "Let tentative definitions be shared between files." => s.dialect.common = v.on;
        Toggle "-fsigned-char": "Make `char` signed." => s.dialect.signed_char = v.on;
        Toggle "-funsigned-char": "Make `char` unsigned (the default)." => s.dialect.signed_char = !v.on;
        Toggle "-fshort-enums": "Give an enumeration the smallest type that holds it." => s.dialect.short_enums = v.on;
        Toggle "-fshort-wchar": "Make `wchar_t` an `unsigned short`." => s.dialect.short_wchar = v.on;
        Toggle "-fsingle-precision-constant": "A floating constant with no suffix is a `float`."
            => s.dialect.float_constants = v.on;
        Toggle "-fms-extensions": "A tag or a typedef name alone declares an anonymous member."
            => s.dialect.named_anonymous_members = v.on;
        Toggle "-fpack-struct": "Every structure and union is `packed`." => s.dialect.packs_records = v.on;
        Joined "-fsso-struct=" <"ORDER">:
            "The scalars of structures and unions are `big-endian`, or `little-endian` (the default)."
            => s.dialect.big_endian_records = v.choice(&[("big-endian", true), ("little-endian", false), ("native", false)])?;
        Joined "-fpack-struct=" <"BYTES">: "No member is aligned to more than this." => s.set_packing(v)?;
        Toggle "-funsigned-bitfields": "A bit-field that does not say `signed` is unsigned."
            => s.dialect.unsigned_bit_fields = v.on;
        Toggle "-fsigned-bitfields": "It is as its type is (the default)." => s.dialect.unsigned_bit_fields = !v.on;
        Toggle "-fasm": "`asm`, `typeof` and `inline` are keywords in GNU dialects (the default)."
            => s.dialect.hides_gnu_keywords = !v.on;
        Toggle "-flax-vector-conversions": "Vectors of one size convert to each other without a cast."
            => s.dialect.converts_vectors = v.on;
        Joined "-fstrict-flex-arrays=" <"LEVEL">: "A record's last array may be longer than it says: `0` whatever its \
            length (the default), `1` up to one element, `2` or `3` only with none."
            => s.dialect.flexible_length_limit = v.choice(&[("0", u64::MAX), ("1", 2), ("2", 1), ("3", 1)])?;
        Toggle "-fstrict-flex-arrays": "Level 3." => s.dialect.flexible_length_limit = if v.on { 1 } else { u64::MAX };
        Toggle "-fwrapv": "Signed overflow wraps." => s.dialect.wrapping_overflow = v.on;
        Toggle "-fwrapv-pointer": "Pointers wrap, and with them signed integers."
            => s.dialect.wrapping_overflow |= v.on;
        Toggle "-ftrapv": "Signed overflow in a sum, a difference, a product or a negation aborts. It undoes `-fwrapv`."
            => (s.dialect.trapping_overflow, s.dialect.wrapping_overflow) = (v.on, s.dialect.wrapping_overflow && !v.on);
        Toggle "-fstrict-overflow": "The opposite of `-fwrapv`." => s.dialect.wrapping_overflow = !v.on;
        Toggle "-fstrict-aliasing": "Accesses of different types are to different objects (from `-O2`)."
            => s.strict_aliasing = Some(v.on);
        Toggle "-fdelete-null-pointer-checks": "No object is at address 0 (the default)."
            => s.code.null_is_invalid = v.on;
        Toggle "-fmath-errno": "Math functions set `errno` (the default)." => s.math.errno = Some(v.on);
        Toggle "-ftrapping-math": "Raise no floating-point flag that the source does not (the default)."
            => s.math.trapping = Some(v.on);
        Toggle "-ffinite-math-only": "No float is an infinity or a NaN." => s.math.finite_only = Some(v.on);
        Toggle "-fassociative-math": "The vectorizer may change the order of a sum or a product of floats."
            => s.math.associative = Some(v.on);
        Toggle "-funsafe-math-optimizations": "`-fassociative-math -fno-trapping-math`."
            => (s.math.associative, s.math.trapping) = (Some(v.on), Some(!v.on));
        Toggle "-ffinite-loops": "A loop that has a way out, and does nothing visible, ends."
            => s.code.finite_loops = v.on;
        Toggle "-frounding-math": "The rounding mode may change." => s.dialect.rounding_math = v.on;
        Toggle "-fsignaling-nans": "Keep the operations that only make a signaling NaN quiet."
            => s.code.signaling_nans = v.on;
        Toggle "-ffast-math": "`-fno-math-errno -fno-trapping-math -ffinite-math-only -fassociative-math`, and define \
            `__FAST_MATH__`. Each operation stays exact." => s.set_fast_math(v.on);
        Joined "-ffp-contract=" <"MODE">: "`fast` fuses multiplies and adds, as GNU dialects do; `on` and `off` do not."
            => s.fuse_multiply_add = Some(v.choice(&[("fast", true), ("on", false), ("off", false)])?);
    }
    "Preprocessor" {
        Valued "-D" <"NAME[=BODY]">: "Define a macro." => s.preprocessor.macros.push(MacroOption::Define(v.bytes()));
        Valued "-U" <"NAME">: "Undefine a macro." => s.preprocessor.macros.push(MacroOption::Undefine(v.bytes()));
        Valued "-A" <"QUESTION=ANSWER">: "Make an assertion."
            => s.preprocessor.macros.push(MacroOption::Assert(v.bytes()));
        Flag "-undef": "Predefine only the standard's macros." => s.only_standard_macros = true;
        Valued "-include" "--include" <"FILE">: "Read a file first." => s.preprocessor.forced_includes.push(v.bytes());
        Valued "-imacros" "--imacros" <"FILE">: "Read a file first, for its macros alone."
            => s.preprocessor.macro_files.push(v.bytes());
        Valued "-iquote" <"DIRECTORY">: "Search here for `#include \"…\"`." => s.directories.quoted.push(v.bytes());
        Valued "-I" <"DIRECTORY">: "Then here, for both forms." => s.add_include_directory(v.bytes())?;
        Valued "-isystem" <"DIRECTORY">: "Then here, for system headers." => s.directories.system.push(v.bytes());
        Valued "-idirafter" <"DIRECTORY">: "And here, after the standard places." => s.directories.last.push(v.bytes());
        Valued "-iprefix" <"PREFIX">: "Set the prefix of `-iwithprefix`." => s.directories.prefix = v.bytes();
        Valued "-iwithprefix" <"DIRECTORY">: "`-isystem`, after that prefix."
            => s.directories.system.push([s.directories.prefix.clone(), v.bytes()].concat());
        Valued "-iwithprefixbefore" <"DIRECTORY">: "`-I`, after that prefix."
            => s.directories.angled.push([s.directories.prefix.clone(), v.bytes()].concat());
        Valued "-imultilib" "-imultiarch" <"DIRECTORY">: "Nothing: the embedded headers serve every multilib." => {};
        Flag "-nostdinc": "Search neither the embedded headers nor the C library's."
            => s.directories.omits_standard = true;
        Flag "-P": "Print no line markers." => s.print.omit_line_markers = true;
        Flag "-C" "-CC": "Print the comments that are outside directives." => s.print.keep_comments = true;
        Flag "-dM": "Print only the macros that are defined at the end." => s.print.macros = MacroListing::Only;
        Flag "-dD": "Print definitions among the text." => s.print.macros = MacroListing::InPlace;
        Flag "-dN": "The same, with only their names." => s.print.macros = MacroListing::Names;
        Flag "-M" "-MM": "Print a rule for `make` in place of the text; `-MM` omits system headers."
            => s.want_rule(v.name);
        Flag "-MD" "-MMD": "Write that rule to a `.d` file while compiling." => s.want_rule(v.name);
        Valued "-MF" <"FILE">: "Write the rule here." => s.dependencies.file = Some(v.path());
        Valued "-MT" <"TARGET">: "Name the rule's target." => s.dependencies.targets.push(v.bytes());
        Valued "-MQ" <"TARGET">: "The same, escaped for `make`." => s.dependencies.targets.push(escaped(&v.bytes()));
        Flag "-MP": "Add an empty rule for each header." => s.dependencies.has_phony_targets = true;
        Flag "-MG": "Take a missing header for one that will be made." => s.preprocessor.allow_missing_headers = true;
        Flag "-H": "List the headers as they are included." => s.lists_headers = true;
        Flag "-trigraphs": "Replace trigraphs, as ISO dialects before C23 do." => s.preprocessor.trigraphs = true;
        Toggle "-fdollars-in-identifiers": "Allow `$` in names (the default in C)."
            => s.preprocessor.dollars = Some(v.on);
        Toggle "-fpreprocessed": "The input has been preprocessed." => s.is_preprocessed = v.on;
        Joined "-fmax-include-depth=" <"N">: "Limit the nesting of `#include`."
            => s.preprocessor.include_depth = v.number()?;
        Joined "-fmacro-prefix-map=" <"OLD=NEW">: "Change the start of `__FILE__`."
            => s.preprocessor.prefix_map.0.push(prefix_mapping(v)?);
        Joined "-Wp," <"OPTIONS">: "Preprocessor options, parted by commas. They come after all others."
            => s.preprocessor_words.extend(v.list());
        Valued "-Xpreprocessor" <"OPTION">: "One preprocessor option." => s.preprocessor_words.push(v.raw.into());
    }
    "Diagnostics" {
        Flag "-w" "--no-warnings": "Give no warnings." => s.warnings.hide_all = true;
        Joined "-W" <"[NAME]">: "Give a warning or a set of them, such as `all` or `extra`; `-Wno-NAME` does not."
            => s.set_warning(v.text()?)?;
        Toggle "-Werror": "Make warnings errors." => s.warnings.all_are_errors = v.on;
        Joined "-Werror=" "-Werror-" <"NAME">: "Make one warning an error."
            => s.request_warning(v.text()?, WarningRequest::Error)?;
        Joined "-Wno-error=" <"NAME">: "Leave one a warning."
            => s.request_warning(v.text()?, WarningRequest::NotError)?;
        Flag "-pedantic" "--pedantic": "Warn of what ISO C forbids." => s.set_warning("pedantic")?;
        Flag "-pedantic-errors" "--pedantic-errors": "Reject what ISO C forbids." => s.reject_extensions()?;
        Toggle "-Wsystem-headers": "Warn in system headers too." => s.warnings.in_system_headers = v.on;
        Joined "-fmax-errors=" <"N">: "Stop after this many errors; 0 is no limit."
            => s.error_limit = Some(v.number()?);
        Flag "-Wfatal-errors": "Stop after one." => s.error_limit = Some(1);
        Joined "-fdiagnostics-format=" <"FORMAT">: "`text` (the default), or `sarif` for SARIF 2.1 with fixes."
            => s.journal = v.choice(&[("text", false), ("sarif", true), ("sarif-stderr", true)])?.then(Default::default);
        Toggle "-fdiagnostics-color": "Use colour." => s.color = Some(v.on);
        Joined "-fdiagnostics-color=" <"WHEN">: "`always`, `never` or `auto`, which heeds `NO_COLOR`."
            => s.color = v.choice(&[("always", Some(true)), ("never", Some(false)), ("auto", None)])?;
        Toggle "-fdiagnostics-show-caret": "Quote the source line (the default)." => s.appearance.source_lines = v.on;
        Toggle "-fdiagnostics-show-option": "Name a warning's option (the default)."
            => s.appearance.option_names = v.on;
        Flag "-fdiagnostics-plain-output": "No colour and no source lines."
            => (s.color, s.appearance.source_lines) = (Some(false), false);
        Joined "-ftrack-macro-expansion=" <"LEVEL">: "With 0, place messages about a macro's body at its use."
            => s.preprocessor.track_expansions = v.number::<u8>()? != 0;
    }
    "Code" {
        Joined "-O" <"[LEVEL]">:
            "`0` (the default), `1`, `2` or `3`; `s` for size, and `z` for size even in small loops; `g` for debugging; `fast` is `3` with \
            `-ffast-math`." => s.set_level(v.text()?)?;
        Valued "--param" <"NAME=VALUE">:
            "Only `ssp-buffer-size`, `lto-min-partition`, `asan-globals` and `asan-stack` have an effect."
            => s.set_parameter(v)?;
        Toggle "-finline": "Inline functions that are not `always_inline` (the default)." => s.code.inline = v.on;
        Toggle "-foptimize-sibling-calls": "Make tail calls (from `-O2`)." => s.sibling_calls = Some(v.on);
        Toggle "-funroll-loops" "-funroll-all-loops": "Unroll loops though that adds code (the default, from `-O2`)."
            => s.code.unrolls_loops = v.on;
        Toggle "-fjump-tables": "Use constant tables for `switch`, local arrays and counting zeros (the default)."
            => s.code.jump_tables = v.on;
        Toggle "-ftree-vectorize": "Both of the next two."
            => (s.code.vectorizes_loops, s.code.vectorizes_blocks) = (Some(v.on), Some(v.on));
        Toggle "-ftree-loop-vectorize":
            "Vectorize loops as freely as `-O3` does. `-O2` does so only where it surely pays."
            => s.code.vectorizes_loops = Some(v.on);
        Toggle "-ftree-slp-vectorize":
            "Vectorize straight-line code, and copies and searches of bytes (the default from `-O2`)."
            => s.code.vectorizes_blocks = Some(v.on);
        Toggle "-fopenmp-simd": "Obey `#pragma omp simd`." => s.dialect.has_simd_pragmas = v.on;
        Toggle "-ftree-switch-conversion": "Turn a `switch` into a table of its results (the default)."
            => s.code.switch_conversion = v.on;
        Toggle "-ftree-loop-distribute-patterns": "Turn loops into calls of `memset` and `memcpy` (the default)."
            => s.code.loop_patterns = v.on;
        Toggle "-ftoplevel-reorder" "-funit-at-a-time":
            "Definitions and asms may leave the source's order (from `-O1`)."
            => s.reorders_definitions = Some(v.on);
        Toggle "-fipa-icf" "-fipa-icf-functions": "Functions with the same code may become one (the default)."
            => s.code.folds_identical_code = v.on;
        Toggle "-fipa-ra": "Keep values in registers that a callee is seen to leave alone (the default)."
            => s.code.knows_clobbers = v.on;
        Joined "-fstack-reuse=" <"KIND">:
            "With `all` (the default), objects whose lives are apart share the stack; with \
            `named_vars` or `none`, they do not."
            => s.code.reuses_stack = v.choice(&[("all", true), ("named_vars", false), ("none", false)])?;
        Joined "-malign-data=" <"RULE">:
            "Arrays and structures start on a word with `xlen` (the default), but not with \
            `natural`." => s.code.aligns_aggregates = v.choice(&[("xlen", true), ("natural", false)])?;
        Toggle "-fomit-frame-pointer": "Keep a frame pointer only where one is needed (the default)."
            => s.code.keep_frame_pointer = !v.on;
        Toggle "-momit-leaf-frame-pointer":
            "Even with `-fno-omit-frame-pointer`, keep none in a function that calls nothing."
            => s.code.omits_leaf_frame_pointer = v.on;
        Joined "-ffixed-" <"REGISTER">: "Leave a register alone." => s.target.fixed_registers.push(v.string()?);
        Toggle "-ffunction-sections": "Give each function its own section." => s.code.function_sections = v.on;
        Toggle "-fdata-sections": "Give each object its own section." => s.code.data_sections = v.on;
        Toggle "-funwind-tables": "Describe frames for the unwinder." => s.code.unwind_tables = v.on;
        Toggle "-fasynchronous-unwind-tables": "The same; either option is enough."
            => s.asynchronous_unwind_tables = v.on;
        Toggle "-fexceptions": "The same, and run cleanups when an exception or a thread's cancellation passes through."
            => s.code.exceptions = v.on;
        Toggle "-fnon-call-exceptions":
            "The same, where a signal's handler may throw. The `cleanup` attribute is then an error."
            => (s.code.traps_throw, s.code.exceptions) = (v.on, s.code.exceptions || v.on);
        Joined "-falign-functions=" <"BYTES">: "Start functions on such a boundary." => s.align_functions(v)?;
        Toggle "-falign-functions": "Give functions only the alignment that the target needs (the default)."
            => s.code.function_alignment = 1;
        Joined "-fmin-function-alignment=" <"BYTES">: "Align functions at least so, whatever else is said."
            => s.least_function_alignment = u64::from(v.number::<u16>()?).next_power_of_two();
        Toggle "-fzero-initialized-in-bss": "Put objects that are initialized to zero in `.bss` (the default)."
            => s.code.zeros_in_bss = v.on;
        Toggle "-fkeep-static-functions": "Write out unused `static` functions."
            => s.dialect.keeps_static_functions = v.on;
        Toggle "-fkeep-inline-functions": "Write out unused `static inline` functions."
            => s.dialect.keeps_inline_functions = v.on;
        Joined "-fvisibility=" <"KIND">:
            "For definitions that do not say: `default`, `protected`, `hidden` or `internal`."
            => s.code.visibility = v.choice(&Visibility::NAMES)?;
        Joined "-ftls-model=" <"MODEL">: "`global-dynamic`, `local-dynamic`, `initial-exec` or `local-exec`."
            => s.tls_model = Some(v.choice(&TlsModel::NAMES)?);
    }
    "Debugging" {
        Flag "-g" "-ggdb" "-gdwarf": "Describe lines, frames, types and variables."
            => s.code.debug.level = s.code.debug.level.max(2);
        Flag "-g2" "-ggdb2": "The same, even after `-g3`." => s.code.debug.level = 2;
        Flag "-g3" "-ggdb3": "Describe macros too." => s.code.debug.level = 3;
        Flag "-g1" "-ggdb1" "-gline-tables-only": "Describe only lines, frames and functions."
            => s.code.debug.level = 1;
        Flag "-g0" "-ggdb0": "Describe nothing (the default)." => s.code.debug.level = 0;
        Joined "-gdwarf-" <"VERSION">: "`-g`, in DWARF `5` (the default) or `4`; `2` and `3` give 4."
            => s.set_dwarf_version(v)?;
        Joined "-fdebug-prefix-map=" <"OLD=NEW">: "Change the start of the paths that are described."
            => s.code.debug.prefix_map.0.push(prefix_mapping(v)?);
        Joined "-ffile-prefix-map=" <"OLD=NEW">: "That, and `-fmacro-prefix-map`." => s.map_all_paths(v)?;
    }
    "Hardening and instrumentation" {
        Toggle "-fstack-protector": "Guard the frames that have `alloca` or a character array of 8 bytes or more."
            => s.protect_stack(StackProtector::Buffers, v);
        Toggle "-fstack-protector-strong": "Also those with any array, or a local whose address is taken."
            => s.protect_stack(StackProtector::Strong, v);
        Toggle "-fstack-protector-all": "Guard every frame." => s.protect_stack(StackProtector::All, v);
        Toggle "-fstack-protector-explicit": "Guard only the functions with the `stack_protect` attribute."
            => s.protect_stack(StackProtector::Explicit, v);
        Joined "-mstack-protector-guard=" <"PLACE">:
            "The secret is `global`, in `__stack_chk_guard` (the default), or `tls`."
            => s.target.has_thread_guard = v.choice(&[("global", false), ("tls", true)])?;
        Joined "-mstack-protector-guard-reg=" <"REGISTER">: "With `tls`, it is addressed from this register."
            => s.target.guard_register = Some(v.string()?);
        Joined "-mstack-protector-guard-offset=" <"BYTES">: "At this offset."
            => s.target.guard_offset = Some(parse_integer(v.text()?).ok_or("the value must be an integer")?);
        Joined "-ftrivial-auto-var-init=" <"VALUE">: "Locals start `uninitialized` (the default), as `zero`, or as a \
            `pattern` of bytes 0xfe."
            => s.code.local_filling = v.choice(&[("uninitialized", None), ("zero", Some(0)), ("pattern", Some(0xfe))])?;
        Toggle "-fstack-clash-protection" "-fstack-check":
            "Touch a large frame or `alloca` every 2 KiB, so that it cannot \
            step over a guard page." => s.code.probes_stack = v.on;
        Joined "-fstack-check=" <"KIND">: "The same, unless it is `no`."
            => s.code.probes_stack = v.choice(&[("no", false), ("generic", true), ("specific", true)])?;
        Toggle "-funreachable-traps": "`__builtin_unreachable` traps." => s.code.unreachable_traps = v.on;
        Flag "-fhardened": "`-D_FORTIFY_SOURCE=3 -ftrivial-auto-var-init=zero -fstack-protector-strong \
            -fstack-clash-protection -fPIE -pie -z relro -z now`." => s.harden()?;
        Toggle "-fstack-usage": "List each function's frame size in a `.su` file." => s.lists_stack_usage = v.on;
        Flag "-fcallgraph-info": "List each function's calls in a `.ci` file." => s.code.records_calls = true;
        Joined "-fcallgraph-info=" <"su,da">: "Likewise, with its frame's size, its dynamic allocations or both."
            => (s.code.records_calls, s.call_graph) = (true, crate::call_graph::Markers::parse(&v.string()?)?);
        Joined "-fpatchable-function-entry=" <"N[,M]">:
            "Leave N `nop`s at each function, M of them before its entry, and \
            list them in the section `__patchable_function_entries`." => s.code.patchable_entry = patch_area(v)?;
        Joined "-fzero-call-used-regs=" <"CHOICE">:
            "On return, clear the scratch registers that were `used`, or `all`; `leafy` \
            is `used` in a leaf. Add `-gpr` for integer ones only, and `-arg` for arguments'. The default is `skip`."
            => s.set_zeroing(v.text()?)?;
        Toggle "-finstrument-functions":
            "Call `__cyg_profile_func_enter` and `__cyg_profile_func_exit` in each function."
            => s.code.instrumentation.reports_calls = v.on;
        Joined "-finstrument-functions-exclude-function-list=" <"WORDS">: "But not if its name holds one of these."
            => s.code.instrumentation.unreported_functions.extend(v.text()?.split(',').map(String::from));
        Joined "-finstrument-functions-exclude-file-list=" <"WORDS">: "Nor if its file's name does."
            => s.code.instrumentation.unreported_files.extend(v.text()?.split(',').map(String::from));
        Flag "-pg": "Call `_mcount` on entering a function, and link for `gprof`." => s.code.profile = true;
    }
    "Sanitizers and coverage" {
        Joined "-fsanitize=" <"CHECKS">:
            "Test for `undefined` behaviour or for single kinds of it, or call the hooks of \
            `kernel-address`." => s.set_sanitizers(v.text()?, true)?;
        Joined "-fno-sanitize=" <"CHECKS">: "Do not; `all` stands for every one."
            => s.set_sanitizers(v.text()?, false)?;
        Joined "-fsanitize-recover=" <"CHECKS">: "Go on after their reports (the default)."
            => s.set_recovery(v.text()?, true)?;
        Joined "-fno-sanitize-recover=" <"CHECKS">: "End the program at their first."
            => s.set_recovery(v.text()?, false)?;
        Toggle "-fsanitize-recover": "The same choice, for all." => s.set_recovery("all", v.on)?;
        Joined "-fsanitize-trap=" <"CHECKS">: "Trap in place of a report, which needs no handlers."
            => s.set_trapping(v.text()?, true)?;
        Joined "-fno-sanitize-trap=" <"CHECKS">: "Report (the default)." => s.set_trapping(v.text()?, false)?;
        Toggle "-fsanitize-trap" "-fsanitize-undefined-trap-on-error": "The same choice, for all."
            => s.set_trapping("all", v.on)?;
        Joined "-fasan-shadow-offset=" <"ADDRESS">: "Where the shadow of address 0 is."
            => s.set_shadow_offset(v.text()?)?;
        Flag "--coverage" "-coverage": "`-fprofile-arcs -ftest-coverage`."
            => (s.code.instrumentation.counts_edges, s.code.instrumentation.writes_notes) = (true, true);
        Toggle "-fprofile-arcs": "Count the edges that are taken, and add the counts to a `.gcda` file at exit."
            => s.code.instrumentation.counts_edges = v.on;
        Toggle "-fprofile-values": "With `-fprofile-arcs`, also record where each indirect call mostly goes."
            => s.code.instrumentation.counts_targets = v.on;
        Toggle "-fprofile-generate": "`-fprofile-arcs -fprofile-values`."
            => s.code.instrumentation.generate_profile(v.on);
        Toggle "-ftest-coverage": "Write the `.gcno` file that `gcov` needs."
            => s.code.instrumentation.writes_notes = v.on;
        Toggle "-fprofile-use" "-fbranch-probabilities": "Optimize by the counts of earlier runs."
            => s.code.instrumentation.uses_profile = v.on;
        Joined "-fprofile-dir=" <"DIRECTORY">: "Keep the counts here, rather than beside the object."
            => s.code.instrumentation.profile_path = Some(v.path());
        Joined "-fprofile-generate=" <"DIRECTORY">: "`-fprofile-generate` and `-fprofile-dir`."
            => { s.code.instrumentation.generate_profile(true); s.code.instrumentation.profile_path = Some(v.path()) };
        Joined "-fprofile-use=" <"PATH">: "`-fprofile-use`, from this directory or `.gcda` file."
            => (s.code.instrumentation.uses_profile, s.code.instrumentation.profile_path) = (true, Some(v.path()));
        Joined "-fprofile-update=" <"METHOD">: "`single` (the default), or `atomic` for programs with threads."
            => s.code.instrumentation.counts_atomically = v.choice(&[("single", false), ("atomic", true)])?;
        Flag "-fprofile-info-section":
            "List the counters in the section `.gcov_info`, and leave it to the program to write them."
            => s.code.instrumentation.counter_section = Some(".gcov_info".into());
        Joined "-fprofile-info-section=" <"NAME">: "The same, in this section."
            => s.code.instrumentation.counter_section = Some(v.string()?);
    }
    "Looking inside" {
        Joined "-fdump-rtl-" <"PASS">: "Write the RTL after a pass, or after `all`."
            => s.code.dumps.extend(pass_or_gcc_pass(v)?);
        Joined "-fdisable-rtl-" <"PASS">: "Skip a pass." => s.code.disabled_passes.extend(pass_or_gcc_pass(v)?);
        Joined "-frun-rtl-" <"PASS">: "Run only such passes, and write RTL." => s.code.only_passes.push(pass_name(v)?);
        Toggle "-fverify-rtl": "Check the RTL after every pass." => s.code.verify = v.on;
        Joined "-fopt-fuel=" <"N">: "Stop optimizing after this many rewrites." => s.code.fuel = Some(v.number()?);
        Toggle "-ftime-report": "Time the passes." => s.code.time_report = v.on;
        Flag "-fopt-info-vec" "-fopt-info-vec-optimized": "Say what was vectorized."
            => s.code.reports_vectorized = true;
        Flag "-fopt-info-vec-missed": "Say why a loop stayed scalar, and what would change that."
            => s.code.reports_not_vectorized = true;
        Flag "-fopt-info-vec-all": "Both." => (s.code.reports_vectorized, s.code.reports_not_vectorized) = (true, true);
        Flag "-fopt-info-md": "Say where the patterns of -fmd were used, and why not." => s.code.report_patterns = true;
        Joined "-fsurvey-cuts=" <"FOLDER">: "List candidates for new instructions. Only `rcc-md propose` gives it."
            => s.code.survey = Some(v.path());
        Joined "-fwhy-not=" <"INSTRUCTION:LINE">: "Say why an added instruction was not chosen for a line." => {
            let question = v.text()?.rsplit_once(':').and_then(|(name, line)| Some((name.to_owned(), line.parse().ok()?)));
            s.code.question = Some(question.ok_or("expected an instruction and a line, as in x.mac:12")?);
        };
        Flag "-dp": "Name the pattern behind each instruction." => s.code.name_patterns = true;
    }
    "Assembling and linking" {
        Toggle "-fintegrated-as": "Assemble in process (the default), rather than with GNU `as`."
            => s.uses_external_assembler = !v.on;
        Joined "-Wa," <"OPTIONS">: "Assembler options, parted by commas." => s.assembler_arguments.extend(v.list());
        Valued "-Xassembler" <"OPTION">: "One assembler option." => s.assembler_arguments.push(v.raw.into());
        Joined "-Wl," <"OPTIONS">: "Linker options, parted by commas."
            => s.inputs.extend(v.list().map(Input::LinkerArgument));
        Valued "-Xlinker" <"OPTION">: "One linker option." => s.inputs.push(Input::LinkerArgument(v.raw.into()));
        Valued "-l" <"NAME">: "Link a library." => s.add_library(v.raw);
        Valued "-L" <"DIRECTORY">: "Search here for libraries." => s.library_directories.push(v.path());
        Valued "-T" <"SCRIPT">: "Use a linker script." => s.linker_scripts.push(v.path());
        Valued "-Ttext" "-Tdata" "-Tbss" <"ADDRESS">: "Place a section." => s.place_section(v);
        Valued "-e" "--entry" "-u" "-z" <"WORD">: "Passed to the linker."
            => s.linker_arguments.extend([v.name.into(), v.raw.into()]);
        Flag "-symbolic": "Bind a shared library's references to its own definitions."
            => s.linker_arguments.push("-Bsymbolic".into());
        Flag "-s" "-r" "-N" "-n" "-t" "-export-dynamic": "Passed to the linker."
            => s.linker_arguments.push(v.name.into());
        Flag "-static": "Link no shared library." => {};
        Flag "-shared": "Make a shared library. `-fPIC` becomes the default." => {};
        Flag "-pie" "-static-pie":
            "Make a position-independent executable, as is the default for Linux. `-fPIE` becomes \
            the default." => s.choose_executable(v.name);
        Flag "-no-pie": "Do not." => s.choose_executable(v.name);
        Flag "-rdynamic": "Export every symbol." => {};
        Flag "-pthread": "Define `_REENTRANT`, and link the thread library." => {};
        Flag "-static-libgcc" "-shared-libgcc": "Choose a form of libgcc." => {};
        Flag "-nostartfiles": "Link no start files." => {};
        Flag "-nolibc": "Link no C library." => {};
        Flag "-nodefaultlibs": "Link neither the C library nor libgcc." => {};
        Flag "-nostdlib": "Link none of those." => {};
        Toggle "-flto": "Store the module in the object, so that the link [optimizes across files](whole-programs.md)."
            => s.optimizes_whole_programs = Some(v.on);
        Flag "-flto=auto" "-flto=jobserver": "The same."
            => (s.optimizes_whole_programs, s.link_threads) = (Some(true), None);
        Joined "-flto=" <"N">: "The same, with at most this many threads in the link."
            => (s.optimizes_whole_programs, s.link_threads) = (Some(true), Some(v.number()?));
        Joined "-fuse-ld=" <"NAME">: "Link with `rcc`, `bfd`, `lld`, `mold` or the program at a path."
            => s.linker = Some(v.string()?);
        Joined "--libc=" <"NAME">:
            "Use the C library and runtime of `rcc` itself, or those that are `installed`. The default \
            is the installed ones if they suit the target."
            => s.uses_own_libc = Some(v.choice(&[("rcc", true), ("installed", false)])?);
        Valued "--specs" "-specs" <"FILE">: "Read a spec file, such as picolibc's or newlib's." => s.add_spec_file(v);
        Joined "--oslib=" "--crt0=" "--picolibc-prefix=" "--picolibc-buildtype=" <"NAME">: "For picolibc's spec file."
            => {};
        Valued "--sysroot" "-isysroot" <"DIRECTORY">: "Find the C library under this directory."
            => s.sysroot = Some(v.path());
        Valued "-B" <"PREFIX">: "Look here first for programs, start files and libraries."
            => s.tool_prefixes.push(v.path());
    }
}
