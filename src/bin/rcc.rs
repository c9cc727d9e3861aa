//! `rcc`: the compiler's command.
#![cfg_attr(all(target_os = "linux", target_env = "gnu", not(test)), no_main)]

/// Rust's own start-up reads `/proc/self/maps`, to guard a stack that the compiler leaves at once. That is a hundredth of a small
/// compilation. With glibc, the standard library finds the arguments without it.
#[cfg(all(target_os = "linux", target_env = "gnu", not(test)))]
#[allow(unsafe_code)]
// SAFETY: `no_main` leaves the name free, and C's start-up may call a `main` that takes nothing.
#[unsafe(no_mangle)]
extern "C" fn main() -> std::ffi::c_int {
    // SAFETY: no handler is installed. A closed pipe is then an error, as in other Rust programs, and temporary files are removed.
    unsafe { libc::signal(libc::SIGPIPE, libc::SIG_IGN) };
    #[cfg(gathers_hot_code)]
    use_huge_pages();
    rcc_driver::main(std::env::args_os().collect())
}

/// Asks the kernel to keep the tables and the hot code in huge pages. That copies them once, and later runs then map them with
/// a few faults and not with eighty.
#[cfg(all(gathers_hot_code, not(test)))]
#[allow(unsafe_code)]
fn use_huge_pages() {
    const HUGE_PAGE_BYTES: usize = 2 << 20;
    // The linker defines the first, and `dist/hot-code.ld` the others. Only their addresses are used.
    unsafe extern "C" {
        static __ehdr_start: u8;
        static hot_code_start: u8;
        static hot_code_end: u8;
    }
    let hot_bytes = (&raw const hot_code_end).addr() - (&raw const hot_code_start).addr();
    for (start, bytes) in [(&raw const hot_code_start, hot_bytes), (&raw const __ehdr_start, HUGE_PAGE_BYTES)] {
        // SAFETY: this advice changes neither what the memory holds nor who may access it. A kernel that refuses leaves the
        // pages small, which is only slower.
        unsafe { libc::madvise(start.cast_mut().cast(), bytes.next_multiple_of(HUGE_PAGE_BYTES), libc::MADV_COLLAPSE) };
    }
}

#[cfg(not(all(target_os = "linux", target_env = "gnu", not(test))))]
fn main() {
    rcc_driver::main(std::env::args_os().collect())
}
