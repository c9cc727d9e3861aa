//! The register allocators of rcc and their checker.
