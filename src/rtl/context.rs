//! What a pass is given besides the function.

use std::cell::Cell;
use std::rc::Rc;

use rcc_base::Diagnostics;
use rcc_machine::{RegisterSet, Target, TargetMachine};

use crate::{Level, Module, Options, Overrides, Symbol};

/// While a pass works on a function, the machine and the options are that function's own.
pub struct Context<'a> {
    pub module: &'a mut Module,
    pub machine: &'a TargetMachine<'a>,
    pub target: &'a Target,
    pub options: &'a Options,
    pub diagnostics: &'a Diagnostics,
    /// Those of the command line.
    unit: (&'a TargetMachine<'a>, &'a Options),
    overrides: Option<&'a Overrides<'a>>,
    /// The command line's options, as they hold for a function that seldom runs.
    for_cold_code: &'a Options,
    /// The optional rewrites that may still be made.
    fuel: Rc<Cell<u64>>,
}

impl<'a> Context<'a> {
    pub fn new(
        module: &'a mut Module,
        machine: &'a TargetMachine<'a>,
        options: &'a Options,
        diagnostics: &'a Diagnostics,
    ) -> Context<'a> {
        let fuel = Rc::new(Cell::new(options.fuel.unwrap_or(u64::MAX)));
        let unit = (machine, options);
        let has_cold_code = || module.symbols.values().any(|data| data.attributes.cold && data.function.is_some());
        let for_cold_code = if options.level >= Level::O2 && !options.for_size && has_cold_code() {
            Box::leak(Box::new(Options { level: Level::O2, for_size: true, ..options.clone() }))
        } else {
            options
        };
        let target = &machine.target;
        Context { module, machine, target, options, diagnostics, unit, overrides: None, for_cold_code, fuel }
    }

    pub fn with_overrides(self, overrides: &'a Overrides<'a>) -> Context<'a> {
        Context { overrides: Some(overrides), ..self }
    }

    /// The context in which to work on a function, or with `None` on the whole module.
    pub fn focused_on(&mut self, function: Option<Symbol>) -> Context<'_> {
        let (machine, options) = function.map_or(self.unit, |function| self.choices_of(function));
        let (target, fuel) = (&machine.target, self.fuel.clone());
        Context { module: self.module, machine, target, options, fuel, ..*self }
    }

    /// What a function is compiled for, and how.
    pub fn choices_of(&self, function: Symbol) -> (&'a TargetMachine<'a>, &'a Options) {
        let attributes = &self.module[function].attributes;
        match self.overrides.and_then(|overrides| overrides.get(&attributes.request)) {
            Some(own) => (&own.machine, &own.options),
            None if attributes.cold => (self.unit.0, self.for_cold_code),
            None => self.unit,
        }
    }

    /// The options of the command line, and those of every function that has its own.
    pub fn all_options(&self) -> impl Iterator<Item = &'a Options> + use<'a> {
        let own = self.overrides.into_iter().flat_map(|overrides| overrides.values());
        own.map(|own| &own.options).chain([self.unit.1])
    }

    /// Whether definitions and asms are written out in the source's order.
    pub fn keeps_order(&self) -> bool {
        self.unit.1.keeps_order || self.module.keeps_order
    }

    /// The name of a function that is the C library's if the library has such a name, and so means what the standard says.
    pub fn library_name(&self, function: Symbol) -> Option<&'static [u8]> {
        let data = &self.module[function];
        (self.options.builtins && !data.is_defined && !data.attributes.opaque).then(|| data.name.as_bytes())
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
}
