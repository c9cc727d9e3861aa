//! The compiler's command.

fn main() -> std::process::ExitCode {
    rcc::driver::main(std::env::args_os().collect())
}
