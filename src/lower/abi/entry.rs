//! The callee's end: receiving parameters and returning.

use rcc_front::{ExpressionId, Type};
use rcc_rtl::Op;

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
            if matches!(passing, Passing::Reference) && self.is_aggregate(object.ty) && is_aligned {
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
            (None, _) => {
                scalars.extend(convention.signature.results.iter().map(|result| self.rtl.constant(result.mode, 0)))
            }
        }
        self.run_cleanups();
        self.rtl.location = location;
        self.terminate(Op::Return, &scalars, Vec::new());
    }
}
