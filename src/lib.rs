//! The programs of rcc: the driver, the table of passes, and the built-in machine description.
//!
//! It may depend on every other crate. Like them it is internal, and offers no Rust API.

pub mod driver;
pub mod machine_tables;
pub mod manual;
pub mod pipeline;
pub mod simulate;
pub mod verify;
