//! Calls.

use rcc_front::{Builtin, ExpressionId, ExpressionKind, FunctionId, SignatureForm, Type};
use rcc_rtl::{CallData, Op, Purity, Value};
use smallvec::SmallVec;

use super::convention::{Convention, Passing};
use crate::body::Lowering;
use crate::memory::{Destination, Memory};
use crate::operation::Rvalue;

#[derive(Clone, Copy)]
pub struct Argument {
    pub ty: Type,
    pub value: Rvalue,
}

impl Argument {
    pub fn scalar(ty: Type, value: Value) -> Argument {
        Argument { ty, value: Rvalue::Scalar(value) }
    }

    pub fn pointer(value: Value) -> Argument {
        Argument::scalar(Type::VOID_POINTER, value)
    }
}

pub type Scalars = SmallVec<[Value; 8]>;

/// What is called.
#[derive(Clone, Copy)]
struct Callee {
    address: Value,
    declaration: Option<FunctionId>,
    result: Type,
    /// How many arguments are not variable ones.
    named: usize,
    chain: Option<Value>,
    may_throw: bool,
}

impl Lowering<'_, '_> {
    /// Lowers a `Call`. An aggregate result may have been put in `destination`.
    pub fn call(&mut self, id: ExpressionId, destination: Option<Destination>, is_used: bool) -> Rvalue {
        self.call_with_chain(id, None, destination, is_used)
    }

    pub fn call_with_chain(
        &mut self,
        id: ExpressionId,
        chain: Option<Value>,
        destination: Option<Destination>,
        is_used: bool,
    ) -> Rvalue {
        let expression = &self.unit[id];
        let ExpressionKind::Call { callee, arguments } = expression.kind else { unreachable!("this is a call") };
        let signature = self.types.signature(self.unit[callee].ty).expect("a callee points to a function");
        let direct = self.unit.direct_callee(callee);
        let computed = if direct.is_none() { Some(self.scalar(callee)) } else { None };
        let arguments = self.arguments(&self.unit[arguments]);
        self.rtl.location = expression.location;

        self.check_call(callee, &arguments);
        let address = match (direct, computed) {
            (Some(function), _) => {
                if self.is_expanded(function) {
                    return self.expand_call(function, &arguments, expression.ty);
                }
                if signature.form != SignatureForm::Unprototyped
                    && let Some(value) = self.library_call(&self.unit[function], &arguments, expression.ty, is_used)
                {
                    return value;
                }
                let symbol = self.symbols.callee(function);
                self.rtl.symbol_address(symbol, 0)
            }
            (None, computed) => computed.expect("an indirect callee has been evaluated"),
        };
        let is_variadic = signature.form == SignatureForm::Variadic;
        let named = if is_variadic { self.types.parameters(signature).len() } else { usize::MAX };

        let chain = direct.and_then(|function| self.chain_for(function)).or(chain);
        let may_throw = direct.is_none_or(|function| !self.unit[function].attributes.nothrow);
        self.emit_call(
            Callee { address, declaration: direct, result: expression.ty, named, chain, may_throw },
            &arguments,
            destination,
        )
    }

    /// Calls a function that has a fixed number of parameters, by name.
    pub fn call_library(&mut self, name: &str, arguments: &[Argument], result: Type) -> Rvalue {
        let symbol = self.symbols.library_function(name);
        let address = self.rtl.symbol_address(symbol, 0);
        self.emit_call(
            Callee { address, declaration: None, result, named: usize::MAX, chain: None, may_throw: false },
            arguments,
            None,
        )
    }

    fn arguments(&mut self, expressions: &[ExpressionId]) -> SmallVec<[Argument; 6]> {
        let mut arguments = SmallVec::new();
        for &id in expressions {
            let expression = &self.unit[id];
            match expression.kind {
                ExpressionKind::Builtin { builtin: Builtin::VaArgPack, .. } => {
                    arguments.extend(self.argument_pack(expression.location).iter().copied());
                }
                _ => arguments.push(Argument { ty: expression.ty, value: self.value(id) }),
            }
        }
        arguments
    }

    fn emit_call(&mut self, callee: Callee, arguments: &[Argument], destination: Option<Destination>) -> Rvalue {
        let types = arguments.iter().map(|argument| argument.ty);
        let mut convention = Convention::new(self.types, self.target.abi, callee.result, types, callee.named);
        let mut scalars = Scalars::new();
        let mut result_memory = None;
        if let Passing::Reference = convention.result {
            let alignment = self.types.alignment(callee.result);
            let direct = destination.filter(|&place| self.is_private(place) && place.memory.alignment >= alignment);
            let memory = direct.map_or_else(|| self.temporary(callee.result), |place| place.memory.at(0));
            scalars.push(self.address(memory));
            result_memory = Some(memory);
        }
        let (temporaries, mut starts) = (self.lifetimes.temporaries.len(), SmallVec::<[u8; 8]>::new());
        for (argument, passing) in arguments.iter().zip(&convention.parameters) {
            starts.push(scalars.len() as u8);
            self.take_apart(*argument, passing, &mut scalars);
        }

        if let Some(chain) = callee.chain {
            convention.take_static_chain(self.word);
            scalars.push(chain);
        }
        let attributes = callee.declaration.map(|function| &self.unit[function].attributes);
        let promised = callee.declaration.map_or(Purity::Impure, |function| self.symbols.purity(function));
        // Under a mode that may change, equal arguments need not give equal results.
        let mut passed = convention.signature.parameters.iter().chain(&convention.signature.results);
        let is_rounded = self.input.dialect.rounding_math && passed.any(|passed| passed.mode.is_float());
        let purity = if is_rounded { Purity::Impure } else { convention.limit_purity(promised) };
        let size_argument = |position: u8| {
            let argument = arguments.get(usize::from(position))?;
            (self.types.is_integer(argument.ty) && scalars.len() <= u8::MAX.into())
                .then(|| starts[usize::from(position)])
        };
        let factors = attributes.and_then(|attributes| attributes.alloc_size).into_iter();
        let factors = factors.flat_map(|(size, count)| [Some(size), count]).flatten();
        let size_arguments = factors.map(size_argument).collect::<Option<_>>().unwrap_or_default();
        let returns_twice = attributes.is_some_and(|attributes| attributes.returns_twice);
        let Convention { mut signature, result, .. } = convention;
        let landing = if callee.may_throw && purity == Purity::Impure { self.scopes.landing() } else { None };
        if landing.is_some() {
            signature.catch(self.word);
        }
        let insn = self.rtl.call(
            CallData { likely_target: None, clobbers: None, signature, purity, returns_twice, size_arguments },
            callee.address,
            &scalars,
        );
        self.end_temporaries(temporaries);
        let results = Scalars::from_slice(self.rtl[insn].results());
        if let Some(landing) = landing {
            self.land_if_thrown(results[results.len() - 1], landing);
        }
        if attributes.is_some_and(|attributes| attributes.noreturn) {
            self.terminate(Op::Unreachable, &[], Vec::new());
        }

        let memory = match (&result, result_memory) {
            (_, Some(memory)) => memory,
            (Passing::Scalar, _) => return Rvalue::Scalar(results[0]),
            _ if self.types.is_void(callee.result) => return Rvalue::Void,
            _ => {
                let memory = destination.map_or_else(|| self.temporary(callee.result), |place| place.memory.at(0));
                self.put_together(memory, callee.result, &result, &results);
                memory
            }
        };
        self.load_memory(memory.untyped(), callee.result)
    }

    /// Adds the scalars that a value travels as.
    pub fn take_apart(&mut self, Argument { ty, value }: Argument, passing: &Passing, scalars: &mut Scalars) {
        match passing {
            Passing::Scalar => scalars.push(value.scalar()),
            Passing::Reference => scalars.push(self.private_copy(value, ty).base),
            Passing::Parts(parts) if parts.is_empty() => {}
            Passing::Parts(parts) => {
                let value = self.read_once(value, ty);
                let memory = self.spill(value, ty);
                for part in parts {
                    scalars.push(match part.mode.is_float() {
                        true => self.load_raw(memory.at(part.offset), part.mode, part.mode),
                        false => self.load_bytes(memory.at(part.offset), part.size),
                    });
                }
            }
        }
    }

    /// Stores the value that travelled as `scalars`.
    pub fn put_together(&mut self, memory: Memory, ty: Type, passing: &Passing, scalars: &[Value]) {
        match passing {
            Passing::Scalar => self.store_scalar(memory, ty, scalars[0]),
            Passing::Reference => {
                let source = Memory::new(scalars[0], self.types.alignment(self.types.canonical(ty)));
                let value = self.load_memory(source.untyped(), ty);
                self.store_memory(memory, ty, value);
            }
            Passing::Parts(parts) => {
                for (part, &scalar) in parts.iter().zip(scalars) {
                    match part.mode.is_float() {
                        true => self.store_raw(memory.at(part.offset), part.mode, scalar),
                        false => self.store_bytes(memory.at(part.offset), part.size, scalar),
                    }
                }
            }
        }
    }
}
