//! The options of the functions that have their own, by the attributes and pragmas `optimize` and `target`.

use rcc_base::{Dialect, Request};
use rcc_machine::TargetMachine;
use rustc_hash::FxHashMap;

use crate::Options;

/// What a request comes to, given the command line.
pub struct Override<'m> {
    pub machine: TargetMachine<'m>,
    pub options: Options,
    pub dialect: Dialect,
}

/// The driver works these out, since only it can read options.
pub type Overrides<'m> = FxHashMap<Request, Override<'m>>;
