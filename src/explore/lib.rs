//! From a program to its best new instructions, and from a description to hardware.
//!
//! Both work on the formulas of `rcc-meaning`. Programs are built and run by the ordinary commands, in other processes.

mod format;
pub mod hardware;
mod programs;
pub mod propose;

/// A user's name, as one that C, Verilog and a description all take.
fn identifier(name: &str) -> String {
    name.chars().map(|letter| if letter.is_ascii_alphanumeric() { letter.to_ascii_lowercase() } else { '_' }).collect()
}
