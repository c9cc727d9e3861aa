//! `rcc`: the compiler's command.

fn main() -> std::process::ExitCode {
    rcc_driver::main(std::env::args_os().collect())
}
