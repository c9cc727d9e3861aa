//! The optimization passes of rcc.
