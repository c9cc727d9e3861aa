//! Builtins. None is declared until its name is first met: then [`table`] or [`library`] is consulted, and it becomes
//! a function whose calls have a rule of their own, or one with a library function's meaning.

mod atomic;
mod bits;
mod constant;
mod generic;
mod library;
mod prototype;
mod table;
mod untyped;
mod vector;

use rcc_base::{Dialect, Location, Name, Warning};

use self::table::Action;
use super::Checker;
use super::expression::Arguments;
use super::scope::Entity;
use crate::{Builtin, ExpressionId, FunctionId, Linkage, SignatureForm, Type};

/// How the calls of a builtin are checked.
#[derive(Clone, Copy)]
pub struct Row {
    action: Action,
    has_prototype: bool,
}

/// A call of a builtin, whose arguments are values.
#[derive(Clone, Copy)]
struct Call<'a> {
    name: Name,
    arguments: &'a [ExpressionId],
    result: Type,
    location: Location,
}

/// Whether `__has_builtin` holds for a name that is not a keyword.
pub fn has_builtin(name: &str, dialect: &Dialect) -> bool {
    table::find(name).is_some_and(|(action, ..)| action != Action::Unsupported)
        || name.strip_prefix("__builtin_").is_some_and(|rest| library::find(rest).is_some())
        || library::is_known(name, dialect)
}

/// Whether the name starts as those of the compiler's own functions do. A description may give its own any name.
fn is_spelled_as_builtin(name: &[u8]) -> bool {
    ["__builtin_", "__atomic_", "__sync_", vector::PREFIX].iter().any(|prefix| name.starts_with(prefix.as_bytes()))
}

impl Checker<'_> {
    /// The builtin of this name, if there is one.
    pub(super) fn builtin_function(&mut self, name: Name, location: Location) -> Option<FunctionId> {
        match self.scopes.linked(name) {
            Some(Entity::Function(function)) if self.functions[function].is_predeclared => return Some(function),
            Some(_) => return None,
            None => {}
        }
        let described = self.described_names.get(&name).copied();
        if described.is_none() && !is_spelled_as_builtin(name.as_bytes()) {
            return None;
        }
        let text = name.as_str();
        let row =
            described.map(|index| (Action::Emit(Builtin::Described(index as u16)), self.described[index].1, None));
        let function = if let Some((action, prototype, real)) = row.or_else(|| table::find(text)) {
            let has_prototype = !prototype.is_empty();
            let Some(ty) = self.read_prototype(if has_prototype { prototype } else { "int (...)" }, real) else {
                self.error(location, format!("cannot read the prototype '{prototype}' of built-in function '{name}'"));
                return None;
            };
            let function = self.new_function(name, ty, Linkage::External, location);
            self.functions[function].builtin = Some(Row { action, has_prototype });
            function
        } else if let Some((ty, row)) = self.vector_intrinsic(name, location) {
            let function = self.new_function(name, ty, Linkage::External, location);
            self.functions[function].builtin = Some(row);
            function
        } else {
            self.library_builtin(name, text.strip_prefix("__builtin_")?, location)?
        };
        self.functions[function].is_predeclared = true;
        Some(function)
    }

    pub(super) fn builtin_call(
        &mut self,
        row: Row,
        function: FunctionId,
        arguments: &[ExpressionId],
        location: Location,
    ) -> ExpressionId {
        self.checked_builtin_call(row, function, arguments, location).unwrap_or_else(|| self.error_expression(location))
    }

    /// Yields nothing after an error; so too every rule that it calls.
    fn checked_builtin_call(
        &mut self,
        row: Row,
        function: FunctionId,
        arguments: &[ExpressionId],
        location: Location,
    ) -> Option<ExpressionId> {
        let (name, signature) = (self.unit[function].name, self.types().signature(self.unit[function].ty)?);
        let arguments = if row.has_prototype {
            self.arguments(signature, name, arguments, location)?
        } else {
            self.check_argument_count(name, arguments, row.action.argument_counts(), location)?;
            if let Some(result) = self.variable_argument_builtin(row.action, name, arguments, location) {
                return Some(result);
            }
            let values: Arguments = arguments.iter().map(|&argument| self.value(argument)).collect();
            values.iter().all(|&value| !self.is_error(value)).then_some(values)?
        };
        self.apply_builtin(row.action, Call { name, arguments: &arguments, result: signature.result, location })
    }

    fn apply_builtin(&mut self, action: Action, call: Call) -> Option<ExpressionId> {
        let Call { name, arguments, result, location } = call;
        match action {
            Action::Emit(builtin) => self.emit_builtin(builtin, call),
            Action::Overloaded => self.overloaded_intrinsic(call),
            Action::First => Some(arguments[1..].iter().fold(arguments[0], |value, &other| self.after(other, value))),
            Action::Infinity => Some(self.infinity(result, location)),
            Action::SignalingNan => self
                .nan(arguments[0], result, false)
                .or_else(|| self.builtin_error(call, "needs a literal number as its argument")),
            Action::Position(position) => Some(self.source_position(position, result, location)),
            Action::ConstantP => Some(self.constant_p(call)),
            Action::ObjectSize(builtin) => self.object_size(builtin, call),
            Action::AssociationBarrier => self.association_barrier(call),
            Action::ClassifyType => Some(self.classify_type(call)),
            Action::Align(how) => self.align(how, call),
            Action::Complex => self.make_complex(call),
            Action::RealPredicate(builtin) => self.real_predicate(builtin, call),
            Action::FpClassify => self.fp_classify(call),
            Action::Overflow { builtin, is_predicate } => self.overflow(builtin, is_predicate, call),
            Action::Shuffle => self.shuffle(name, arguments, location),
            Action::ShuffleVector => self.shuffle_vector(name, arguments, location),
            Action::TypeGenericMath => self.type_generic_math(call),
            Action::Atomic(operation, size) => self.atomic(operation, size, call),
            Action::LockFree { is_always } => self.lock_free(is_always, call),
            Action::Unsupported => self.builtin_error(call, "is not supported"),
            Action::GenericCount(builtin) => self.generic_count(builtin, call),
            Action::BitQuery(query, complements) => self.bit_query(query, complements, call),
            Action::WithCarry(builtin) => self.with_carry(builtin, call),
            Action::Forwarding(builtin) => self.forwarding(builtin, call),
            Action::WithStaticChain => self.with_static_chain(call),
            Action::ClearPadding => self.clear_padding(call),
            Action::NextArgument | Action::VaStart | Action::VaCopy | Action::VaEnd => None,
        }
    }

    fn builtin_error<T>(&self, call: Call, problem: &str) -> Option<T> {
        self.error(call.location, format!("'{}' {problem}", call.name));
        None
    }

    /// An argument that must be a constant from 0 to `limit`, or the default for one that is left out.
    fn constant_argument(&mut self, call: Call, index: usize, limit: u128, default: u128) -> Option<ExpressionId> {
        let Some(&argument) = call.arguments.get(index) else {
            return Some(self.constant(default, Type::INT, call.location));
        };
        match self.known_integer(argument) {
            Some(bits) if bits <= limit => Some(self.constant(bits, self.type_of(argument), call.location)),
            _ => self.builtin_error(call, &format!("needs a constant from 0 to {limit} as argument {}", index + 1)),
        }
    }

    fn emit_builtin(&mut self, builtin: Builtin, call: Call) -> Option<ExpressionId> {
        let mut arguments = Arguments::from(call.arguments);
        match builtin {
            Builtin::Prefetch => {
                self.check_argument_count(call.name, call.arguments, 1..=3, call.location)?;
                arguments.truncate(1);
                arguments.extend([self.constant_argument(call, 1, 1, 0)?, self.constant_argument(call, 2, 3, 3)?]);
            }
            Builtin::FrameAddress | Builtin::ReturnAddress => {
                arguments[0] = self.constant_argument(call, 0, 0xffff, 0)?
            }
            Builtin::Alloca => {
                let bits = self
                    .known_integer(arguments[1])
                    .filter(|bits| bits.is_power_of_two() && (8..1 << 31).contains(bits));
                let bits = bits.or_else(|| {
                    self.builtin_error(call, "needs a constant power of 2, of at least 8, as argument 2")
                })?;
                arguments.truncate(1);
                arguments.push(self.size_constant(bits as u64 / 8, call.location));
            }
            Builtin::AssumeAligned => {
                self.check_argument_count(call.name, call.arguments, 2..=3, call.location)?;
                if let Some(offset) = arguments.get_mut(2) {
                    *offset = self.argument(*offset, self.types().size_type, 3, call.name);
                }
            }
            Builtin::Expect if self.unit.constant(arguments[0]).is_some() => {
                return self.apply_builtin(Action::First, call);
            }
            Builtin::Expect if arguments.get(2).is_some_and(|&it| self.unit.constant(it).is_none()) => {
                return self.builtin_error(call, "needs a constant probability");
            }
            Builtin::Vector(number) => self.settle_intrinsic(number, call, &mut arguments)?,
            Builtin::Setjmp => self.body.calls_returns_twice = true,
            _ => {}
        }
        let folded = self.fold_builtin(builtin, call);
        Some(folded.unwrap_or_else(|| self.builtin_node(builtin, &arguments, call.result, call.location)))
    }

    /// `va_start`, `va_copy` and `va_end`, whose first arguments are places. Yields nothing for any other.
    fn variable_argument_builtin(
        &mut self,
        action: Action,
        name: Name,
        arguments: &[ExpressionId],
        location: Location,
    ) -> Option<ExpressionId> {
        let value = match action {
            Action::VaStart | Action::NextArgument => {
                let signature = self.body.function.and_then(|function| self.types().signature(self.unit[function].ty));
                if signature.is_none_or(|signature| signature.form != SignatureForm::Variadic) {
                    self.error(location, "'va_start' used in function with fixed arguments");
                }
                arguments.get(1).into_iter().for_each(|&last| self.lint_last_parameter(last));
                self.builtin_node(Builtin::VaStart, &[], Type::VOID_POINTER, location)
            }
            Action::VaCopy => self.argument(arguments[1], Type::VOID_POINTER, 2, name),
            Action::VaEnd => {
                let list = self.value(arguments[0]);
                return Some(self.convert(list, Type::VOID));
            }
            _ => return None,
        };
        if action == Action::NextArgument {
            return Some(value);
        }
        let is_list = self.is_variable_argument_list(arguments[0]);
        let store = if is_list { self.store(arguments[0], value, location) } else { self.error_expression(location) };
        Some(self.convert(store, Type::VOID))
    }

    fn is_variable_argument_list(&self, list: ExpressionId) -> bool {
        let suits = self.is_lvalue(list) && self.types().canonical(self.type_of(list)) == Type::VOID_POINTER;
        if !suits && !self.is_error(list) {
            self.error(self.location_of(list), "first argument is not an lvalue of type 'va_list'");
        }
        suits
    }

    /// `__builtin_va_arg`.
    pub fn next_variable_argument(&mut self, list: ExpressionId, ty: Type, location: Location) -> ExpressionId {
        let (types, ty) = (self.types(), ty.unqualified());
        if !self.is_variable_argument_list(list) {
            return self.error_expression(location);
        } else if !types.is_complete(ty) && types.scalable(ty).is_none() || types.is_array(ty) {
            return self.reject(
                location,
                format!("second argument to 'va_arg' is of incomplete or array type {}", self.quoted(ty)),
            );
        }
        let passed = types.promoted_argument(ty);
        if !types.are_compatible(passed, ty) {
            let message =
                format!("{} is promoted to {} when passed through '...'", self.quoted(ty), self.quoted(passed));
            self.warn_if_evaluated(Warning::Unnamed, location, message);
        }
        let was_register =
            self.root_object(list).filter(|&object| std::mem::take(&mut self.objects[object].is_register));
        let address = self.address_of(list);
        was_register.into_iter().for_each(|object| self.objects[object].is_register = true);
        if self.is_variable_record(ty) {
            let copy = self.builtin_node(Builtin::VaArg, &[address], Type::VOID_POINTER, location);
            return self.record_at(copy, ty, location);
        }
        let value = self.builtin_node(Builtin::VaArg, &[address], passed, location);
        self.convert(value, ty)
    }
}
