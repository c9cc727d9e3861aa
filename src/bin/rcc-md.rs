//! `rcc-md`: the machine description explains itself.

fn main() -> std::process::ExitCode {
    rcc_tools::md_command::main()
}
