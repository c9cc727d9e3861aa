//! The rcc driver.
