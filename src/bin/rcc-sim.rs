//! `rcc-sim`: runs a RISC-V program by executing the machine description.

fn main() -> std::process::ExitCode {
    rcc_tools::sim_command::main()
}
