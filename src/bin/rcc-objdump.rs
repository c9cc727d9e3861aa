//! `rcc-objdump`: disassembles RISC-V ELF files from the machine description.

fn main() -> std::process::ExitCode {
    rcc_tools::objdump_command::main()
}
