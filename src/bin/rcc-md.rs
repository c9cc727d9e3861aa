//! `rcc-md`: the machine description explains itself.

fn main() -> std::process::ExitCode {
    rcc_base::launch("rcc-md")
}
