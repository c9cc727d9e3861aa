//! The intermediate representation of rcc.
