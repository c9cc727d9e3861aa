//! What a pass is given besides the function.

use std::cell::Cell;

use rcc_base::Diagnostics;
use rcc_machine::Target;

use crate::{Module, Options};

pub struct Context<'a> {
    pub module: &'a mut Module,
    pub target: &'a Target,
    pub options: &'a Options,
    pub diagnostics: &'a Diagnostics,
    /// The optional rewrites that may still be made.
    pub fuel: Cell<u64>,
}

impl Context<'_> {
    /// Asks leave for one optional rewrite. With `-fopt-fuel=N` only the first N get it, so that bisecting on N finds
    /// a faulty one.
    #[inline]
    pub fn spend_fuel(&self) -> bool {
        let fuel = self.fuel.get();
        self.fuel.set(fuel.saturating_sub(1));
        fuel > 0
    }
}
