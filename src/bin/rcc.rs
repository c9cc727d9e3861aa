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
    rcc_driver::main(std::env::args_os().collect())
}

#[cfg(not(all(target_os = "linux", target_env = "gnu", not(test))))]
fn main() {
    rcc_driver::main(std::env::args_os().collect())
}
