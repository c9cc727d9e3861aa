//! The keywords by which GCC's tests ask about a target.
//!
//! Answers are facts about the target, never probes of the compiler, so a feature that it lacks shows as a failure.

use crate::Target;
use crate::pattern::glob_matches;

const ALWAYS: &str = "
    4byte_wchar_t alias alloca ascii_locale bitint bswap c c99_runtime double64 double64plus elf exceptions float128
    float128_runtime float32 float32_runtime float32x float32x_runtime float64 float64_runtime float64x
    float64x_runtime fpic gas gld global_constructor indirect_calls indirect_jumps inf inff init_priority int32
    int32plus inttypes_types label_values large_double large_long_double le long_double128 longlong64 lra
    naked_functions named_sections non_bionic nonlocal_goto nonpic pcc_bitfield_type_matters ptr32plus ptr_eq_long
    return_address scheduling size20plus size24plus size32plus stack_size stdint_types string_merging tls tls_native
    tls_runtime trampolines trapping ucn ucn_nocache untyped_assembly unwrapped visibility wchar weak weak_override
    weak_undefined";

const ON_LINUX: &str = "
    fenv fenv_exceptions fenv_exceptions_double fenv_exceptions_long_double fileio fork fstack_protector glibc iconv
    issignaling libc_has_complex_functions linux mempcpy mmap pie posix_memalign pthread pthread_h shared signal
    static stpcpy sysconf tgmath_h ucontext_h";

/// Other architectures, other languages, and parts of GCC's own machinery.
const NEVER: &str = "
    __float128 aarch64* arm* autoincdec avr* avx* be bitint575 bitint65535 c++* callee_realigns_stack
    caller_implicit_probes cet default_packed dfp* divmod* dll fixed_point float128x* float16* fopenacc fopenmp
    frame_pointer_for_non_leaf freestanding freorder host_local ia32 ifunc int16 keeps_null_pointer_checks
    linker_plugin llp64 lto* mips* msp430* native newlib_nano_io non_strict_align offload* pie_enabled powerpc*
    profiling ptr_eq_short run_expensive_tests s390* section_anchors short_enums short_eq_int simulator split_stack
    sse* stabs stack_check store_merge supports_stack_clash_protection sync_char_short sync_int_128*
    sync_int_long_stack ti_c67x vect* vmx_hw vxworks* wchar_t_char16_t_compatible wchar_t_char32_t_compatible x32";

pub fn holds(keyword: &str, target: &Target) -> Result<bool, String> {
    let listed = |list: &str| list.split_whitespace().any(|pattern| glob_matches(pattern, keyword));
    Ok(match keyword {
        "rv32" | "ilp32" => target.xlen() == 32,
        "rv64" | "lp64" | "int128" | "bitint128" => target.xlen() == 64,
        "rv32e" => target.has("e"),
        "hard_float" | "sqrt_insn" | "scalar_all_fma" => target.has("d"),
        "sync_int_long" => target.has("a"),
        "sync_long_long" | "sync_long_long_runtime" => target.has("a") && target.xlen() == 64,
        "newlib" => !target.linux,
        _ if listed(ALWAYS) => true,
        _ if listed(ON_LINUX) => target.linux,
        _ if listed(NEVER) => false,
        _ => target.has(keyword.strip_prefix("riscv_").ok_or(format!("unknown effective target '{keyword}'"))?),
    })
}
