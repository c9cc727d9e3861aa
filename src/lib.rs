//! The rcc driver.

pub mod driver;
pub mod machine_tables;
pub mod pipeline;
pub mod simulate;
pub mod verify;
