//! What a pass is given besides the function.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::rc::Rc;

use rcc_base::Diagnostics;
use rcc_machine::{RegisterSet, Target, TargetMachine};

use crate::{Module, Options};

pub struct Context<'a> {
    pub module: &'a mut Module,
    pub machine: &'a TargetMachine<'a>,
    pub target: &'a Target,
    pub options: &'a Options,
    pub diagnostics: &'a Diagnostics,
    /// The optional rewrites that may still be made.
    fuel: Cell<u64>,
    cache: RefCell<Vec<Rc<dyn Any>>>,
}

impl<'a> Context<'a> {
    pub fn new(
        module: &'a mut Module,
        machine: &'a TargetMachine<'a>,
        options: &'a Options,
        diagnostics: &'a Diagnostics,
    ) -> Context<'a> {
        let fuel = Cell::new(options.fuel.unwrap_or(u64::MAX));
        Context { module, machine, target: &machine.target, options, diagnostics, fuel, cache: RefCell::default() }
    }

    /// The registers that the program keeps for itself, by global register variables and by `-ffixed-REG`.
    pub fn set_aside(&self) -> RegisterSet {
        self.module.reserved_registers | self.options.fixed_registers
    }

    /// Asks leave for one optional rewrite. With `-fopt-fuel=N` only the first N get it, so that bisecting on N finds
    /// a faulty one.
    #[inline]
    pub fn spend_fuel(&self) -> bool {
        let fuel = self.fuel.get();
        self.fuel.set(fuel.saturating_sub(1));
        fuel > 0
    }

    /// The one `T` that is kept from function to function: facts worked out from the machine, or scratch buffers.
    pub fn cached<T: Any>(&self, make: impl FnOnce() -> T) -> Rc<T> {
        let found = self.cache.borrow().iter().find(|entry| entry.is::<T>()).cloned();
        found.and_then(|entry| entry.downcast().ok()).unwrap_or_else(|| {
            let made = Rc::new(make());
            self.cache.borrow_mut().push(made.clone());
            made
        })
    }
}
