//! Lowering of checked C to RTL for rcc.
