//! `rcc-ld`: the linker, with GNU ld's command line.

fn main() -> std::process::ExitCode {
    rcc_base::launch("rcc-ld")
}
