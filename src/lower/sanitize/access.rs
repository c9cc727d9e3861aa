//! The tests of pointers, and of the accesses made through them.

use rcc_base::Sanitizers;
use rcc_front::{ExpressionId, ExpressionKind, Type, TypeKind};
use rcc_machine::Code;
use rcc_rtl::{Op, SizeQuery, Value};

use super::{Detail, Fault};
use crate::abi::Argument;
use crate::body::Lowering;
use crate::memory::{Memory, Place};

/// Why a pointer is followed, by the handlers' numbers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Use {
    Load = 0,
    Store = 1,
    Member = 3,
}

/// The largest access that has a hook of its own size.
const LARGEST_SIZED_HOOK: u64 = 16;

impl Lowering<'_, '_> {
    /// Before the address of a place is taken. `&*p` and `&p[i]` follow no pointer, but `&p->member` does.
    #[inline]
    pub fn check_addressed(&mut self, place: ExpressionId) {
        if self.checks(Sanitizers::NULL | Sanitizers::ALIGNMENT)
            && matches!(self.unit[place].kind, ExpressionKind::Member { .. })
        {
            self.mark_uses(place, Use::Member);
        }
    }

    /// Finds a place that is about to be loaded or stored.
    #[inline]
    pub fn accessed_place(&mut self, id: ExpressionId, usage: Use) -> Place {
        if self.sanitizing.checks == Sanitizers::NONE { self.place(id) } else { self.checked_place(id, usage) }
    }

    fn checked_place(&mut self, id: ExpressionId, usage: Use) -> Place {
        let (is_indirect, ty) = (self.mark_uses(id, usage), self.unit[id].ty);
        let place = self.place(id);
        let (memory, size) = match place {
            Place::Memory(memory) => (memory, self.types.size(ty)),
            Place::BitField(record, field) => {
                let field = &self.types.fields[field];
                let bits = field.bit_field.map_or(0, |bits| u64::from(bits.shift) + u64::from(bits.width));
                (record.at(field.offset), bits.div_ceil(8))
            }
            Place::Register(_) => return place,
        };
        if is_indirect && size > 0 {
            let outer = std::mem::replace(&mut self.rtl.location, self.unit[id].location);
            self.check_room(memory, size, ty, usage);
            self.check_shadow(memory, size, usage);
            self.rtl.location = outer;
        }
        place
    }

    /// Notes the dereferences on the way to a place, and says whether there are any.
    fn mark_uses(&mut self, place: ExpressionId, usage: Use) -> bool {
        use ExpressionKind::*;
        match self.unit[place].kind {
            Member { base, .. } => self.mark_uses(base, Use::Member),
            ComplexPart { base, .. } | VectorElement { base, .. } => self.mark_uses(base, usage),
            Dereference(mut pointer) => {
                // An element of an array is as valid and as aligned as the array, unless smaller steps led to it.
                let element = |ty: Type| self.types.canonical(self.types.innermost_element(ty));
                let (own, mut has_whole_steps) = (element(self.unit[place].ty), true);
                while let Offset { pointer: inner, .. } | Convert(inner) = self.unit[pointer].kind {
                    has_whole_steps &= self.types.pointee(self.unit[pointer].ty).map(element) == Some(own);
                    pointer = inner;
                }
                if let AddressOf(whole) = self.unit[pointer].kind {
                    let is_element = has_whole_steps && element(self.unit[whole].ty) == own;
                    self.mark_uses(whole, usage);
                    if is_element {
                        return true;
                    }
                }
                self.sanitizing.uses.insert(place, usage);
                true
            }
            _ => false,
        }
    }

    /// As a `Dereference` is lowered.
    pub fn check_dereference(&mut self, id: ExpressionId, memory: Memory) {
        let Some(usage) = self.sanitizing.uses.remove(&id) else { return };
        let (address, ty) = (self.address(memory), self.unit[id].ty);
        let alignment = if self.checks(Sanitizers::ALIGNMENT) { self.types.alignment(ty) } else { 1 };
        let details = &[Detail::Type(ty), Detail::Byte(alignment.ilog2() as u8), Detail::Byte(usage as u8)];
        let values = &[(address, Type::VOID_POINTER)];
        let fault = Fault { check: Sanitizers::NULL, handler: "type_mismatch_v1", details, values };
        let outer = std::mem::replace(&mut self.rtl.location, self.unit[id].location);
        if self.checks(fault.check) {
            let is_null = self.compare_constant(Code::Eq, address, 0);
            self.report_if(is_null, fault);
        }
        let excess = self.rtl.binary_constant(Code::And, address, i64::from(alignment) - 1);
        let is_misaligned = self.compare_constant(Code::Ne, excess, 0);
        self.report_if(is_misaligned, Fault { check: Sanitizers::ALIGNMENT, ..fault });
        self.rtl.location = outer;
    }

    /// The optimizer may find which object the access is in.
    fn check_room(&mut self, memory: Memory, size: u64, ty: Type, usage: Use) {
        if !self.checks(Sanitizers::OBJECT_SIZE) || !self.is_optimizing() {
            return;
        }
        let (address, query) =
            (self.address(memory), SizeQuery { is_of_member: false, is_least: false, is_dynamic: true });
        let room = self.rtl.value(Op::ObjectSize(query), self.word, &[address]);
        let is_short = self.compare_constant(Code::Ltu, room, size as i64);
        let (details, values) =
            (&[Detail::Type(ty), Detail::Byte(0), Detail::Byte(usage as u8)], &[(address, Type::VOID_POINTER)]);
        self.report_if(
            is_short,
            Fault { check: Sanitizers::OBJECT_SIZE, handler: "type_mismatch_v1", details, values },
        );
    }

    /// Under `-fsanitize=kernel-address`, asks the kernel whether the bytes may be used.
    pub fn check_shadow(&mut self, memory: Memory, size: u64, usage: Use) {
        if !self.checks(Sanitizers::KERNEL_ADDRESS) {
            return;
        }
        let verb = if usage == Use::Store { "store" } else { "load" };
        let is_fatal = self.input.options.instrumentation.fatal.has(Sanitizers::KERNEL_ADDRESS);
        let suffix = if is_fatal { "" } else { "_noabort" };
        let address = Argument::pointer(self.address(memory));
        if size.is_power_of_two() && size <= LARGEST_SIZED_HOOK && size <= memory.alignment.into() {
            self.call_library(&format!("__asan_{verb}{size}{suffix}"), &[address], Type::VOID);
        } else {
            let size = Argument::pointer(self.word_constant(size));
            self.call_library(&format!("__asan_{verb}N{suffix}"), &[address, size], Type::VOID);
        }
    }

    /// A `_Bool` that has been loaded from memory.
    pub fn check_loaded(&mut self, value: Value, ty: Type) {
        if self.types.kind(ty) == TypeKind::Bool {
            let (is_invalid, details) = (self.compare_constant(Code::Gtu, value, 1), &[Detail::Type(ty)]);
            let fault =
                Fault { check: Sanitizers::BOOL, handler: "load_invalid_value", details, values: &[(value, ty)] };
            self.report_if(is_invalid, fault);
        }
    }

    /// `result` is `pointer` plus `bytes`, and must not have gone round the address space.
    pub fn check_offset(&mut self, pointer: Value, bytes: Value, result: Value) {
        let (is_lower, is_backward) =
            (self.rtl.compare(Code::Ltu, result, pointer), self.compare_constant(Code::Lt, bytes, 0));
        let wraps = self.rtl.binary(Code::Xor, is_lower, is_backward);
        let values = &[pointer, result].map(|value| (value, Type::VOID_POINTER));
        self.report_if(
            wraps,
            Fault { check: Sanitizers::POINTER_OVERFLOW, handler: "pointer_overflow", details: &[], values },
        );
    }

    /// Before a call.
    pub fn check_call(&mut self, callee: ExpressionId, arguments: &[Argument]) {
        let check = Sanitizers::NONNULL_ARGUMENT;
        let contract = if self.checks(check) { self.unit.contract(callee) } else { None };
        for (index, argument) in arguments.iter().enumerate() {
            if contract.is_some_and(|it| it.are_all_nonnull || it.nonnull.contains(&index))
                && self.types.is_pointer(argument.ty)
            {
                let is_null = self.compare_constant(Code::Eq, argument.value.scalar(), 0);
                let details = &[Detail::UnknownPlace, Detail::Int(index as u32 + 1)];
                self.report_if(is_null, Fault { check, handler: "nonnull_arg", details, values: &[] });
            }
        }
        // The frames that it abandons would keep their redzones.
        if self.checks(Sanitizers::KERNEL_ADDRESS)
            && self.unit.direct_callee(callee).is_some_and(|it| self.unit[it].attributes.noreturn)
        {
            self.call_library("__asan_handle_no_return", &[], Type::VOID);
        }
    }

    /// The value of a `return`.
    pub fn check_result(&mut self, results: &[Value]) {
        let check = Sanitizers::NONNULL_RESULT;
        if let (&[pointer], true) = (results, self.checks(check) && self.unit[self.function].attributes.returns_nonnull)
        {
            let is_null = self.compare_constant(Code::Eq, pointer, 0);
            self.report_if(is_null, Fault { check, handler: "nonnull_return_v1", details: &[], values: &[] });
        }
    }
}
