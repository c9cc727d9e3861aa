//! The command line of the test runner.

fn main() -> std::process::ExitCode {
    rcc_tools::test_command::main()
}
