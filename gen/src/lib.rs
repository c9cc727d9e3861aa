//! The machine description reader and table generators of rcc.
