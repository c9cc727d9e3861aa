//! The C parser and checker of rcc.
