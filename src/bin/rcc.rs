//! The compiler's command, and under their names the programs that launch it.

fn main() -> std::process::ExitCode {
    let arguments: Vec<_> = std::env::args_os().collect();
    match arguments.first().and_then(|name| name.to_str()) {
        Some("rcc-ld") => rcc_driver::linker_main(arguments),
        Some("rcc-md") => rcc_tools::md_command::main(),
        Some("rcc-objdump") => rcc_tools::objdump_command::main(),
        Some("rcc-sim") => rcc_tools::sim_command::main(),
        Some("rcc-test") => rcc_tools::test_command::main(),
        _ => rcc_driver::main(arguments),
    }
}
