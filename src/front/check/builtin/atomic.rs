//! The `__atomic` and `__sync` builtins. All become a few operations on integers and pointers, or calls of libatomic.

use std::ops::RangeInclusive;

use rcc_base::Name;

use super::Call;
use super::table::Action;
use crate::check::Checker;
use crate::check::expression::Arguments;
use crate::check::scope::Entity;
use crate::{AtomicOperator, Builtin, ExpressionId, Linkage, Qualifiers, Type};

const ACQUIRE: u8 = 2;
const RELEASE: u8 = 3;
const SEQUENTIAL: u8 = 5;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operation {
    /// Its arguments are those of the builtin.
    Direct(Builtin),
    /// Every value is passed through a pointer, and may have any type.
    Indirect(Builtin),
    /// `(pointer, value)`, with an implied order.
    Sync(Builtin, u8),
    SyncCompareAndSwap {
        yields_value: bool,
    },
    SyncRelease,
    SyncFence,
    TestAndSet,
    Clear,
}

/// The roles of a builtin's arguments after the pointer: `v` value, `p` pointer to a value, `b` boolean, `o` order.
/// An `r` is a pointer to the result, which only the indirect form has.
fn roles(builtin: Builtin) -> &'static str {
    match builtin {
        Builtin::AtomicLoad => "ro",
        Builtin::AtomicExchange => "vro",
        Builtin::AtomicCompareExchange => "pvboo",
        _ => "vo",
    }
}

impl Operation {
    pub fn argument_counts(self) -> RangeInclusive<usize> {
        let count = match self {
            Operation::Direct(builtin) => 1 + roles(builtin).replace('r', "").len(),
            Operation::Indirect(builtin) => 1 + roles(builtin).len(),
            Operation::TestAndSet | Operation::Clear => 2,
            // The `__sync` builtins ignore further arguments.
            Operation::Sync(..) => return 2..=usize::MAX,
            Operation::SyncCompareAndSwap { .. } => return 3..=usize::MAX,
            Operation::SyncRelease => return 1..=usize::MAX,
            Operation::SyncFence => return 0..=usize::MAX,
        };
        count..=count
    }
}

/// `fetch_add` or `add_fetch`, with `joint` between the words.
fn read_modify_write(name: &str, joint: &str) -> Option<Builtin> {
    use AtomicOperator::*;
    let all = [("add", Add), ("sub", Subtract), ("and", And), ("or", Or), ("xor", Xor), ("nand", Nand)];
    let operator = |word: &str| all.iter().find(|row| row.0 == word).map(|row| row.1);
    match name.strip_prefix("fetch") {
        Some(rest) => operator(rest.strip_prefix(joint)?).map(Builtin::AtomicFetchThen),
        None => operator(name.strip_suffix("fetch")?.strip_suffix(joint)?).map(Builtin::AtomicThenFetch),
    }
}

pub fn find(name: &str) -> Option<(Action, &'static str)> {
    let (family, rest) =
        name.strip_prefix("__")?.split_once('_').filter(|(family, _)| matches!(*family, "atomic" | "sync"))?;
    let (stem, suffix) = rest
        .rsplit_once('_')
        .filter(|(_, last)| matches!(*last, "n" | "1" | "2" | "4" | "8" | "16"))
        .unwrap_or((rest, ""));
    let access = |builtin| if suffix.is_empty() { Operation::Indirect(builtin) } else { Operation::Direct(builtin) };
    let operation = match (family, stem) {
        ("atomic", "thread_fence") => return Some((Action::Emit(Builtin::AtomicThreadFence), "void (int)")),
        ("atomic", "signal_fence") => return Some((Action::Emit(Builtin::AtomicSignalFence), "void (int)")),
        ("atomic", "always_lock_free" | "is_lock_free") => {
            return Some((
                Action::LockFree { is_always: stem != "is_lock_free" },
                "_Bool (size_t, const volatile void *)",
            ));
        }
        ("atomic", "load") => access(Builtin::AtomicLoad),
        ("atomic", "store") => access(Builtin::AtomicStore),
        ("atomic", "exchange") => access(Builtin::AtomicExchange),
        ("atomic", "compare_exchange") => access(Builtin::AtomicCompareExchange),
        ("atomic", "test_and_set") => Operation::TestAndSet,
        ("atomic", "clear") => Operation::Clear,
        ("atomic", _) => Operation::Direct(read_modify_write(stem, "_")?),
        (_, "bool_compare_and_swap") => Operation::SyncCompareAndSwap { yields_value: false },
        (_, "val_compare_and_swap") => Operation::SyncCompareAndSwap { yields_value: true },
        (_, "lock_test_and_set") => Operation::Sync(Builtin::AtomicExchange, ACQUIRE),
        (_, "lock_release") => Operation::SyncRelease,
        (_, "synchronize") => Operation::SyncFence,
        _ => Operation::Sync(read_modify_write(stem, "_and_")?, SEQUENTIAL),
    };
    Some((Action::Atomic(operation, suffix.parse().ok()), ""))
}

impl Checker<'_> {
    pub(super) fn atomic(&mut self, operation: Operation, size: Option<u8>, call: Call) -> Option<ExpressionId> {
        let Call { arguments, location, .. } = call;
        let [zero, one, release, sequential] =
            [0, 1, RELEASE, SEQUENTIAL].map(|it| self.constant(it.into(), Type::INT, location));
        if operation == Operation::SyncFence {
            return Some(self.builtin_node(Builtin::AtomicThreadFence, &[sequential], Type::VOID, location));
        }
        let is_flag = matches!(operation, Operation::TestAndSet | Operation::Clear);
        let pointer = match if is_flag { Some(1) } else { size } {
            Some(size) => self.as_pointer_to_integer(arguments[0], size.into(), call)?,
            None => arguments[0],
        };
        let (builtin, rest): (_, &[ExpressionId]) = match operation {
            Operation::Indirect(builtin) => return self.indirect_atomic(builtin, call),
            Operation::SyncCompareAndSwap { yields_value } => {
                return self.compare_and_swap(pointer, yields_value, [zero, sequential], call);
            }
            Operation::Direct(builtin) => (builtin, &arguments[1..]),
            Operation::Sync(builtin, order) => {
                (builtin, &[arguments[1], self.constant(order.into(), Type::INT, location)])
            }
            Operation::SyncRelease | Operation::SyncFence => (Builtin::AtomicStore, &[zero, release]),
            Operation::TestAndSet => (Builtin::AtomicExchange, &[one, arguments[1]]),
            Operation::Clear => (Builtin::AtomicStore, &[zero, arguments[1]]),
        };
        let result = self.direct_atomic(builtin, pointer, rest, call)?;
        Some(if operation == Operation::TestAndSet { self.convert(result, Type::BOOL) } else { result })
    }

    /// A pointer to any object, as one to an unsigned integer that may alias it.
    fn as_pointer_to_integer(&mut self, pointer: ExpressionId, size: u64, call: Call) -> Option<ExpressionId> {
        let (Some(target), Some(integer)) =
            (self.types().pointee(self.type_of(pointer)), self.types().integer_of_size(size, false))
        else {
            return self.builtin_error(call, "needs a pointer to an object of a supported size");
        };
        let integer = self.relaxed(integer, self.types().alignment(target).min(size as u32), true);
        let ty = self
            .unit
            .types
            .pointer_to(integer.with(target.qualifiers().without(Qualifiers::RESTRICT | Qualifiers::ATOMIC)));
        let converted = self.convert(pointer, ty);
        Some(self.retyped(converted, ty))
    }

    /// The type of the object of a direct operation.
    fn atomic_operand_type(&self, pointer: ExpressionId, is_arithmetic: bool, call: Call) -> Option<Type> {
        let types = self.types();
        let suits = |&ty: &Type| {
            (types.is_integer(ty) || types.is_pointer(ty))
                && types.is_complete(ty)
                && !(is_arithmetic && types.is_bool(ty))
        };
        types.pointee(self.type_of(pointer)).filter(suits).map(Type::unqualified).or_else(|| {
            self.error(
                call.location,
                format!(
                    "operand type {} is incompatible with argument 1 of '{}'",
                    self.quoted(self.type_of(pointer)),
                    call.name
                ),
            );
            None
        })
    }

    fn direct_atomic(
        &mut self,
        builtin: Builtin,
        pointer: ExpressionId,
        rest: &[ExpressionId],
        call: Call,
    ) -> Option<ExpressionId> {
        let is_arithmetic = matches!(builtin, Builtin::AtomicFetchThen(_) | Builtin::AtomicThenFetch(_));
        let ty = self.atomic_operand_type(pointer, is_arithmetic, call)?;
        let mut arguments = Arguments::from_slice(&[pointer]);
        for (role, &value) in roles(builtin).chars().filter(|&role| role != 'r').zip(rest) {
            let wanted = match role {
                'v' => ty,
                'p' => self.unit.types.pointer_to(ty),
                'b' => Type::BOOL,
                _ => Type::INT,
            };
            let from = self.type_of(value);
            let is_loose =
                matches!(role, 'v' | 'p') && (self.types().is_integer(from) || self.types().is_pointer(from));
            arguments.push(if is_loose {
                self.convert(value, wanted)
            } else {
                self.argument(value, wanted, arguments.len() + 1, call.name)
            });
        }
        let result = match builtin {
            Builtin::AtomicStore => Type::VOID,
            Builtin::AtomicCompareExchange => Type::BOOL,
            _ => ty,
        };
        Some(self.builtin_node(builtin, &arguments, result, call.location))
    }

    fn indirect_atomic(&mut self, builtin: Builtin, call: Call) -> Option<ExpressionId> {
        let types = self.types();
        let size_of = |pointer: ExpressionId| {
            types.pointee(self.type_of(pointer)).filter(|&it| types.is_complete(it)).map(|it| types.size(it))
        };
        let operands = roles(builtin).chars().zip(&call.arguments[1..]);
        let is_uniform = |size: &u64| {
            *size > 0 && operands.clone().all(|(role, &it)| !"vpr".contains(role) || size_of(it) == Some(*size))
        };
        let Some(size) = size_of(call.arguments[0]).filter(is_uniform) else {
            return self.builtin_error(call, "needs pointers to complete types of one size");
        };
        if types.integer_of_size(size, false).is_none() {
            return self.generic_atomic_call(builtin, size, call);
        }
        let (mut rest, mut destination) = (Arguments::new(), None);
        for (role, &argument) in operands {
            let argument =
                if "vpr".contains(role) { self.as_pointer_to_integer(argument, size, call)? } else { argument };
            match role {
                'v' | 'r' => {
                    let place = self.dereference(argument, call.location);
                    if role == 'v' { rest.push(self.load(place)) } else { destination = Some(place) }
                }
                _ => rest.push(argument),
            }
        }
        let pointer = self.as_pointer_to_integer(call.arguments[0], size, call)?;
        let result = self.direct_atomic(builtin, pointer, &rest, call)?;
        let Some(destination) = destination else { return Some(result) };
        let store = self.store(destination, result, call.location);
        Some(self.convert(store, Type::VOID))
    }

    /// Calls libatomic, whose functions take the size first and have no `weak` argument.
    fn generic_atomic_call(&mut self, builtin: Builtin, size: u64, call: Call) -> Option<ExpressionId> {
        let mut arguments = Arguments::from_slice(&[self.size_constant(size, call.location), call.arguments[0]]);
        arguments.extend(
            roles(builtin).chars().zip(&call.arguments[1..]).filter(|&(role, _)| role != 'b').map(|(_, &it)| it),
        );
        let result = if builtin == Builtin::AtomicCompareExchange { "_Bool" } else { "void" };
        let parameter = |role| if role == 'o' { ", int" } else { ", const volatile void *" };
        let parameters: String =
            "p".chars().chain(roles(builtin).chars()).filter(|&role| role != 'b').map(parameter).collect();
        let prototype = format!("{result} (size_t{parameters})");
        self.libatomic_call(&prototype, &arguments, call)
    }

    /// Calls the library function that has the builtin's own name.
    fn libatomic_call(&mut self, prototype: &str, arguments: &[ExpressionId], call: Call) -> Option<ExpressionId> {
        let hidden = Name::new(&format!("{} in libatomic", call.name));
        let function = if let Some(Entity::Function(function)) = self.scopes.linked(hidden) {
            function
        } else {
            let ty = self.read_prototype(prototype, None)?;
            self.new_function(hidden, ty, Linkage::External, call.location)
        };
        self.unit[function].symbol.name = call.name;
        let callee = self.function_designator(function, call.location);
        Some(self.call(callee, arguments, call.location))
    }

    fn compare_and_swap(
        &mut self,
        pointer: ExpressionId,
        yields_value: bool,
        [zero, order]: [ExpressionId; 2],
        call: Call,
    ) -> Option<ExpressionId> {
        let (ty, location) = (self.atomic_operand_type(pointer, false, call)?, call.location);
        let expected = self.temporary(ty, location);
        let (place, old) = (self.place_of(expected, location), call.arguments[1]);
        let old = if self.types().is_scalar(self.type_of(old)) {
            self.convert(old, ty)
        } else {
            self.argument(old, ty, 2, call.name)
        };
        let (first, address) = (self.store(place, old, location), self.address_of(place));
        let mut result = self.direct_atomic(
            Builtin::AtomicCompareExchange,
            pointer,
            &[address, call.arguments[2], zero, order, order],
            call,
        )?;
        if yields_value {
            let found = self.read(expected, location);
            result = self.after(result, found);
        }
        Some(self.after(first, result))
    }

    pub(super) fn lock_free(&mut self, is_always: bool, call: Call) -> Option<ExpressionId> {
        let (size, pointer) = (self.unit.constant(call.arguments[0]), self.unit.constant(call.arguments[1]));
        let is_native = |size: u128| {
            size.is_power_of_two() && size <= self.target.word_bytes().into() && pointer.is_none_or(|it| it % size == 0)
        };
        match size.map(|size| self.target.isa.has_atomics() && is_native(size)) {
            None if is_always => self.builtin_error(call, "needs a constant size"),
            Some(holds) if holds || is_always => Some(self.constant(holds.into(), Type::BOOL, call.location)),
            _ => self.libatomic_call("_Bool (size_t, const volatile void *)", call.arguments, call),
        }
    }
}
