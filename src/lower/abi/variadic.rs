//! Variable arguments.
//!
//! A variadic function saves its unused argument registers just below the arguments on the stack, so a `va_list` is a
//! pointer that walks over both.
//!
//! `__builtin_va_arg_pack` stands for arguments that only a caller knows, with C types that RTL no longer has. So a
//! variadic `always_inline` function is inlined here, by lowering its body in place of the call.

use rcc_base::Location;
use rcc_front::{ExpressionId, FunctionId, SignatureForm, Type};
use rcc_rtl::{Block, SlotKind, Value};

use super::Argument;
use super::convention::passed_alignment;
use crate::body::Lowering;
use crate::memory::{Destination, Memory};
use crate::operation::Rvalue;

/// A call whose callee is being lowered in its place.
pub struct Expansion {
    function: FunctionId,
    pack: Vec<Argument>,
    result: Memory,
    end: Block,
    /// How many guards belong to the callers.
    pub depth: usize,
}

impl Lowering<'_, '_> {
    /// The address of the first variable argument.
    pub fn first_variable_argument(&mut self) -> Value {
        if let Some(expansion) = self.expansions.last() {
            let name = self.unit[expansion.function].name;
            let message = format!("function '{name}' can never be inlined because it uses variable argument lists");
            self.error(self.rtl.location, message);
        }
        let assigner = &self.convention.assigner;
        self.rtl.variadic_from = Some(assigner.integers_used);
        let saved = u32::from(assigner.integers_left()) * self.word.bytes();
        let incoming = self.rtl.argument_area(SlotKind::Incoming);
        self.rtl.frame_address(incoming, i64::from(assigner.stack_bytes) - i64::from(saved))
    }

    /// `va_arg`, given a pointer to the list.
    pub fn next_variable_argument(&mut self, list: ExpressionId, ty: Type) -> Rvalue {
        let list = self.pointed_to(list, Type::VOID_POINTER);
        let (size, word_bytes) = (self.types.size(ty), self.word.bytes());
        let natural = self.types.alignment(self.types.canonical(ty));
        let is_indirect = size > u64::from(2 * word_bytes) || self.types.scalable(ty).is_some();
        let (size, alignment) = match size {
            _ if is_indirect => (word_bytes.into(), word_bytes),
            0 => (0, word_bytes),
            _ => (size, passed_alignment(self.types, ty).clamp(word_bytes, self.target.abi.stack_alignment())),
        };
        let mut address = self.load_scalar(list, Type::VOID_POINTER);
        if alignment > word_bytes {
            address = self.align_up(address, alignment);
        }
        let next = self.rtl.offset(address, size.next_multiple_of(word_bytes.into()) as i64);
        self.store_scalar(list, Type::VOID_POINTER, next);
        let mut memory = Memory::new(address, alignment).untyped();
        if is_indirect {
            memory = Memory::new(self.load_scalar(memory, Type::VOID_POINTER), natural).untyped();
        }
        self.load_memory(memory, ty)
    }

    /// The variable arguments of the call that is being expanded.
    pub fn argument_pack(&mut self, location: Location) -> &[Argument] {
        if self.expansions.is_empty() {
            self.stray_argument_pack = Some(location);
        }
        self.expansions.last().map_or(&[], |expansion| &expansion.pack)
    }

    pub fn is_expanded(&self, id: FunctionId) -> bool {
        let function = &self.unit[id];
        let stands_alone = |body: &rcc_front::Body| {
            body.address_taken_labels.is_empty() && body.shared.functions.is_empty() && !body.forwards_registers
        };
        function.attributes.always_inline
            && function.body.as_deref().is_some_and(stands_alone)
            && function.nesting.is_none_or(|nesting| !nesting.has_chain)
            && self.types.signature(function.ty).is_some_and(|signature| signature.form == SignatureForm::Variadic)
            && !function.body.as_deref().is_some_and(|body| std::ptr::eq(body, self.body))
            && self.expansions.iter().all(|expansion| expansion.function != id)
    }

    pub fn expand_call(&mut self, function: FunctionId, arguments: &[Argument], ty: Type) -> Rvalue {
        let body = self.unit[function].body.as_ref().expect("only a definition is expanded");
        self.rtl.calls_returns_twice |= body.calls_returns_twice;
        let parameters = &self.unit[body.parameters];
        for object in parameters.iter().chain(&self.unit[body.locals]) {
            self.locals.remove(object);
        }
        for (&parameter, argument) in parameters.iter().zip(arguments) {
            let memory = self.automatic(parameter);
            self.store_memory(memory, argument.ty, argument.value);
        }
        let pack = arguments.iter().skip(parameters.len()).map(|&Argument { ty, value }| match value {
            // The body may pass it on more than once.
            Rvalue::Memory(_) => Argument { ty, value: Rvalue::Memory(self.private_copy(value, ty).at(0)) },
            _ => Argument { ty, value },
        });
        let pack = pack.collect();
        let (result, end) = (self.temporary(ty), self.rtl.new_block());
        self.expansions.push(Expansion { function, pack, result, end, depth: self.scopes.depth() });
        let outer_labels = std::mem::take(&mut self.jumps.labels);
        self.statement(body.block);
        self.jumps.labels = outer_labels;
        self.expansions.pop();
        self.start(end);
        self.load_memory(result, ty)
    }

    pub fn return_from_expansion(&mut self, value: Option<ExpressionId>) {
        let Some(&Expansion { result, end, depth, .. }) = self.expansions.last() else { return };
        if let Some(value) = value {
            self.value_into(value, Destination::private(result));
        }
        self.release_to(depth);
        self.jump(end, &[]);
    }
}
