//! The callee's end: receiving parameters and returning.

use rcc_front::{ExpressionId, Type};
use rcc_rtl::{Op, Value};

use super::Argument;
use super::call::Scalars;
use super::convention::Passing;
use crate::body::Lowering;
use crate::memory::{Destination, Memory};

impl Lowering<'_, '_> {
    pub fn receive_parameters(&mut self) {
        let convention = self.convention;
        let received = self.rtl[self.rtl.entry()].parameters.clone();
        let mut rest = &received[usize::from(matches!(convention.result, Passing::Reference))..];
        for (&id, passing) in self.unit[self.body.parameters].iter().zip(&convention.parameters) {
            let object = &self.unit[id];
            let scalars;
            (scalars, rest) = rest.split_at(passing.count());
            let is_aligned = object.alignment <= self.types.alignment(self.types.canonical(object.ty));
            let is_shared = self.locals.contains_key(&id);
            if object.variable_size.is_some() {
                let home = Memory::new(self.local(id), self.word.bytes());
                self.store_scalar(home, Type::VOID_POINTER, scalars[0]);
            } else if matches!(passing, Passing::Reference) && self.is_aggregate(object.ty) && is_aligned && !is_shared
            {
                // The caller's copy is ours to change.
                self.locals.insert(id, scalars[0]);
                if !self.is_optimizing() {
                    let kept = self.temporary(Type::VOID_POINTER);
                    self.store_scalar(kept, Type::VOID_POINTER, scalars[0]);
                    self.parameter_addresses.push((id, kept.base));
                }
            } else {
                let memory = Memory { is_volatile: object.ty.is_volatile(), ..self.automatic(id) };
                self.put_together(memory, object.ty, passing, scalars);
            }
        }
    }

    pub fn return_statement(&mut self, value: Option<ExpressionId>) {
        if !self.expansions.is_empty() {
            return self.return_from_expansion(value);
        }
        let (convention, location) = (self.convention, self.rtl.location);
        let mut scalars = Scalars::new();
        match (value, &convention.result) {
            (Some(value), _) if self.symbols.module[self.rtl.symbol].attributes.naked => {
                self.error(self.unit[value].location, "a 'naked' function has no code with which to return a value");
            }
            (Some(value), Passing::Reference) => {
                let address = self.rtl[self.rtl.entry()].parameters[0];
                let alignment = self.types.alignment(self.types.canonical(self.unit[value].ty));
                self.value_into(value, Destination::private(Memory::new(address, alignment).untyped()));
            }
            (Some(value), Passing::Parts(parts)) if parts.is_empty() => self.discard(value),
            (Some(id), passing) => {
                let value = self.value(id);
                self.take_apart(Argument { ty: self.unit[id].ty, value }, passing, &mut scalars);
            }
            (None, _) => {}
        }
        self.rtl.location = location;
        self.check_result(&scalars);
        self.leave_function(&scalars);
    }

    /// Returns, with zeros for the results that are not given.
    pub fn leave_function(&mut self, results: &[Value]) {
        let (location, mut results) = (self.rtl.location, Scalars::from_slice(results));
        let missing = self.convention.signature.results.iter().skip(results.len());
        results.extend(missing.map(|result| self.rtl.constant(result.mode, 0)));
        self.run_cleanups();
        self.rtl.location = location;
        self.report_call("__cyg_profile_func_exit");
        self.mark_zones(false);
        self.terminate(Op::Return, &results, Vec::new());
    }

    /// Under `-finstrument-functions`, tells a hook of this function and its caller.
    pub fn report_call(&mut self, hook: &str) {
        let (options, function) = (&self.input.options.instrumentation, &self.unit[self.function]);
        if !options.reports_calls || function.attributes.no_instrument_function || function.attributes.naked {
            return;
        }
        let file = self.input.diagnostics.sources().position(function.location).map(|it| it.file).unwrap_or_default();
        let is_listed = |parts: &[String], text: String| parts.iter().any(|part| text.contains(part));
        if is_listed(&options.unreported_functions, function.name.to_string())
            || is_listed(&options.unreported_files, file.to_string())
        {
            return;
        }
        let symbol = self.symbols.function(self.function);
        let addresses = [self.rtl.symbol_address(symbol, 0), self.rtl.value(Op::ReturnAddress, self.word, &[])];
        self.call_library(hook, &addresses.map(Argument::pointer), Type::VOID);
    }
}
