//! `rcc-sim`: runs a RISC-V program by executing the machine description.

fn main() -> std::process::ExitCode {
    rcc_base::launch("rcc-sim")
}
