//! The passes that guess, remove and rearrange branches.

pub mod chains;
pub mod common_code;
pub mod conditions;
pub mod early_returns;
pub mod if_conversion;
pub mod lookup_tables;
pub mod probability;
pub mod sink;
pub mod threading;
