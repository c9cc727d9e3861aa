//! The rcc driver.

pub mod machine_tables;
