//! The programs beside the compiler, and the parts of them that the driver shares.

pub mod descriptions;
pub mod manual;
pub mod md_command;
pub mod objdump_command;
pub mod report;
pub mod sim_command;
pub mod simulate;
pub mod test_command;
mod verifier;
pub mod verify;
