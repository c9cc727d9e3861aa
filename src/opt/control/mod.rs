//! The passes that guess, remove and rearrange branches.

pub mod common_code;
pub mod if_conversion;
pub mod lookup_tables;
pub mod probability;
pub mod sink;
pub mod threading;
