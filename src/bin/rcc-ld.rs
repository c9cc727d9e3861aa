//! `rcc-ld`: the linker, with GNU ld's command line.

fn main() -> std::process::ExitCode {
    rcc_driver::linker_main(std::env::args_os().collect())
}
