//! The builtins and library calls whose values can be known while checking, as constant expressions need.

use rcc_base::{Location, Name};
use rcc_machine::Mode;

use super::Call;
use super::prototype::split_real_suffix;
use super::table::SourcePosition;
use crate::check::Checker;
use crate::constant::{Evaluator, Value, fold, mathematics};
use crate::types::BIGGEST_ALIGNMENT;
use crate::{
    Address, BinaryOperator, Builtin, Comparison, ExpressionFlags, ExpressionId, ExpressionKind, Field, IntegerFormat,
    Type, TypeKind, UnaryOperator,
};

/// The masks of the fields of a real.
struct Fields {
    sign: u128,
    exponent: u128,
    fraction: u128,
}

fn fields(mode: Mode) -> Fields {
    let fraction_bits = match mode {
        Mode::HF => 10,
        Mode::SF => 23,
        Mode::DF => 52,
        _ => 112,
    };
    let (sign, fraction) = (1 << (mode.bits() - 1), (1 << fraction_bits) - 1);
    Fields { sign, exponent: sign - 1 - fraction, fraction }
}

impl Checker<'_> {
    pub(super) fn infinity(&mut self, ty: Type, location: Location) -> ExpressionId {
        self.constant(fields(self.types().mode(ty)).exponent, ty, location)
    }

    /// The NaN whose payload a literal string gives.
    pub(super) fn nan(&mut self, payload: ExpressionId, ty: Type, is_quiet: bool) -> Option<ExpressionId> {
        let text = str::from_utf8(self.literal_text(payload)?).ok()?;
        let (digits, radix) = match text.strip_prefix("0x").or(text.strip_prefix("0X")) {
            Some(digits) => (digits, 16),
            None => (text, if text.starts_with('0') { 8 } else { 10 }),
        };
        let Fields { exponent, fraction, .. } = fields(self.types().mode(ty));
        let quiet = fraction / 2 + 1;
        let number = if text.is_empty() { 0 } else { u128::from_str_radix(digits, radix).ok()? & (quiet - 1) };
        let fraction = if is_quiet {
            number | quiet
        } else if number == 0 {
            quiet / 2
        } else {
            number
        };
        Some(self.constant(exponent | fraction, ty, self.location_of(payload)))
    }

    pub(super) fn source_position(&mut self, wanted: SourcePosition, ty: Type, location: Location) -> ExpressionId {
        let position = self.diagnostics.sources().position(location);
        let text = match wanted {
            SourcePosition::Line => return self.constant(position.map_or(0, |it| it.line).into(), ty, location),
            SourcePosition::File => position.map_or(Name::EMPTY, |it| it.file),
            SourcePosition::Function => self.body.function.map_or(Name::EMPTY, |function| self.unit[function].name),
        };
        let string = self.narrow_string(text.as_bytes(), location);
        let pointer = self.value(string);
        self.convert(pointer, ty)
    }

    /// A builtin of constants.
    pub(super) fn fold_builtin(&mut self, builtin: Builtin, call: Call) -> Option<ExpressionId> {
        let (&first, &last) = (call.arguments.first()?, call.arguments.last()?);
        let (types, ty, bits, other) =
            (self.types(), self.type_of(first), self.unit.constant(first)?, self.unit.constant(last)?);
        let result = match types.integer_format(ty) {
            Some(format) => count_bits(builtin, bits, format.width)?,
            None if types.is_real(ty) => {
                let holds = |comparison| fold::compare(types, comparison, ty, bits, other);
                classify(builtin, bits, fields(types.mode(ty)))
                    .or_else(|| compare_quietly(builtin, holds).map(u128::from))?
            }
            None => return None,
        };
        Some(self.folded(result, call.result, call.arguments, call.location))
    }

    pub(super) fn constant_p(&mut self, call: Call) -> ExpressionId {
        let (types, value) = (self.types(), call.arguments[0]);
        let is_number = types.is_integer(self.type_of(value)) && !types.is_wide(self.type_of(value))
            || types.is_real(self.type_of(value));
        let evaluator = Evaluator { unit: &self.unit, reads_objects: self.dialect.optimizing };
        let is_constant = match evaluator.value(value) {
            Some(Value::Address { base, addend, .. }) => matches!(base, Address::String(_)) && addend == 0,
            other => other.is_some(),
        };
        if !is_constant
            && is_number
            && !self.has_side_effects(value)
            && self.dialect.optimizing
            && self.is_in_function()
        {
            return self.builtin_node(Builtin::ConstantP, &[value], Type::INT, call.location);
        }
        self.constant(is_constant.into(), Type::INT, call.location)
    }

    pub(super) fn classify_type(&mut self, call: Call) -> ExpressionId {
        let types = self.types();
        let class = match types.kind(self.type_of(call.arguments[0])) {
            TypeKind::Void => 0,
            TypeKind::Pointer(_) | TypeKind::NullPointer => 5,
            TypeKind::Real(_) => 8,
            TypeKind::Complex(_) => 9,
            TypeKind::Record(id) => 12 + i128::from(types.records[id].is_union),
            TypeKind::Vector { .. } => -1,
            _ => 1,
        };
        self.constant(class as u128, Type::INT, call.location)
    }

    pub(super) fn association_barrier(&mut self, call: Call) -> Option<ExpressionId> {
        let &[argument] = call.arguments else { return None };
        let value = self.value(argument);
        let ty = self.type_of(value);
        let is_computed = self.types().is_real(ty) && self.unit.constant(value).is_none();
        Some(if is_computed {
            self.builtin_node(Builtin::AssociationBarrier, &[value], ty, call.location)
        } else {
            value
        })
    }

    pub(super) fn object_size(&mut self, builtin: Builtin, call: Call) -> Option<ExpressionId> {
        let (pointer, kind) = (call.arguments[0], self.constant_argument(call, 1, 3, 0)?);
        let bits = self.unit.constant(kind)?;
        let unknown = if bits < 2 { 2 * self.types().size_limit() + 1 } else { 0 };
        let size = match self.bytes_after(pointer, bits & 1 == 1) {
            _ if self.has_side_effects(pointer) => unknown,
            Some((size, offset)) => u64::try_from(offset).map_or(0, |offset| size.saturating_sub(offset)),
            None if self.dialect.optimizing && self.is_in_function() => {
                return Some(self.builtin_node(builtin, &[pointer, kind], call.result, call.location));
            }
            None => unknown,
        };
        Some(self.size_constant(size, call.location))
    }

    /// The size of the object, or of the closest member, that a pointer plainly points into, and its offset there.
    fn bytes_after(&self, expression: ExpressionId, in_member: bool) -> Option<(u64, i64)> {
        let moved = |base, bytes: i64| {
            self.bytes_after(base, in_member).map(|(size, offset)| (size, offset.saturating_add(bytes)))
        };
        match self.kind_of(expression) {
            ExpressionKind::AddressOf(inner) | ExpressionKind::Dereference(inner) => moved(inner, 0),
            ExpressionKind::Convert(inner) if self.types().is_pointer(self.type_of(inner)) => moved(inner, 0),
            ExpressionKind::Offset { pointer, bytes } => moved(pointer, self.unit.constant(bytes)? as i64),
            // The linker may put a larger one in the place of a weak or a common object.
            ExpressionKind::Object(object) if self.unit[object].symbol.is_weak => None,
            ExpressionKind::Object(object) => Some((self.unit[object].size, 0)).filter(|&(size, _)| size > 0),
            ExpressionKind::String(string) => Some((self.unit[self.unit[string].bytes].len() as u64, 0)),
            ExpressionKind::Member { base, field } => {
                let Field { ty, offset, record, .. } = self.types().fields[field];
                let length = || self.types().size(ty).checked_div(self.types().size(self.types().target(ty)?));
                let is_trailing_array = self.types().is_array(ty)
                    && length().is_none_or(|length| length < self.dialect.flexible_length_limit)
                    && (self.types().records[record].is_union
                        || self.types().records[record].fields().next_back() == Some(field));
                let is_bounded = !is_trailing_array || self.root_object(base).is_some() && self.types().size(ty) > 0;
                if in_member && is_bounded { Some((self.types().size(ty), 0)) } else { moved(base, offset as i64) }
            }
            _ => None,
        }
    }

    /// An object of a type at address zero, for `__builtin_offsetof`.
    pub fn object_at_zero(&mut self, ty: Type, location: Location) -> ExpressionId {
        let pointer = self.unit.types.pointer_to(ty);
        let null = self.constant(0, pointer, location);
        self.dereference(null, location)
    }

    pub fn offset_of(&mut self, member: ExpressionId, location: Location) -> ExpressionId {
        let address = self.address(member, location);
        match self.unit.constant(address) {
            Some(bits) => self.constant(bits, self.types().size_type, location),
            None => self.convert(address, self.types().size_type),
        }
    }

    /// What a call of a library function can be replaced by, if anything.
    pub(in crate::check) fn simplify_library_call(
        &mut self,
        name: &str,
        arguments: &[ExpressionId],
        result: Type,
        location: Location,
    ) -> Option<ExpressionId> {
        let &first = arguments.first()?;
        let text = |index: usize| self.literal_text(*arguments.get(index)?);
        let bits = match name {
            "alloca" => {
                let alignment = self.size_constant(BIGGEST_ALIGNMENT.into(), location);
                return Some(self.builtin_node(Builtin::Alloca, &[first, alignment], result, location));
            }
            "strlen" => text(0)?.len() as u128,
            "strcmp" => text(0)?.cmp(text(1)?) as i128 as u128,
            "strncmp" | "memcmp" => {
                let (left, right, limit) =
                    (text(0)?, text(1)?, usize::try_from(self.unit.constant(arguments[2])?).ok()?);
                (name == "strncmp" || limit <= left.len().min(right.len()) + 1).then_some(())?;
                left.iter().take(limit).cmp(right.iter().take(limit)) as i128 as u128
            }
            "abs" | "labs" | "llabs" | "imaxabs" => (self.unit.constant(first)? as i128).unsigned_abs(),
            "ffs" => count_bits(Builtin::Ffs, self.unit.constant(first)?, 32)?,
            _ => {
                return split_real_suffix(name)
                    .find_map(|(stem, _)| self.simplify_mathematics(stem, arguments, result, location));
            }
        };
        let bits = self.types().integer_format(result)?.wrap(bits);
        Some(self.folded(bits, result, arguments, location))
    }

    fn simplify_mathematics(
        &mut self,
        stem: &str,
        arguments: &[ExpressionId],
        result: Type,
        location: Location,
    ) -> Option<ExpressionId> {
        let bits = |index: usize| self.unit.constant(*arguments.get(index)?);
        let sign = || fields(self.types().mode(result)).sign;
        let folded = match stem {
            "nan" => return self.nan(arguments[0], result, true),
            "conj" => {
                return Some(self.node(
                    ExpressionKind::Unary(UnaryOperator::Complement, arguments[0]),
                    result,
                    location,
                ));
            }
            "creal" | "cimag" => {
                let part = self.complex_part(arguments[0], (stem == "cimag").into(), location);
                return Some(self.value(part));
            }
            "nextafter" => next_after(bits(0)?, bits(1)?, self.types().mode(result))?,
            "fabs" => bits(0)? & !sign(),
            "copysign" => bits(0)? & !sign() | bits(1)? & sign(),
            _ => self.fold_mathematics(stem, arguments, result)?,
        };
        Some(self.folded(folded, result, arguments, location))
    }

    fn fold_mathematics(&self, stem: &str, arguments: &[ExpressionId], result: Type) -> Option<u128> {
        let types = self.types();
        let widen = |&argument: &ExpressionId| {
            let (bits, ty) = (self.unit.constant(argument)?, self.type_of(argument));
            (types.is_real(ty) || types.is_integer(ty)).then_some(())?;
            Some(fold::convert(types, bits, ty, Type::LONG_DOUBLE)?.bits)
        };
        let arguments = arguments.iter().map(widen).collect::<Option<Vec<u128>>>()?;
        let wide = match mathematics::exact(stem, &arguments) {
            None if !self.may_change_rounding() => mathematics::rounded(stem, &arguments),
            exact => exact,
        }?;
        let narrow = fold::convert(types, wide, Type::LONG_DOUBLE, result).filter(|narrow| !narrow.exceptional)?.bits;
        let is_in_range = !types.is_real(result)
            || !fold::is_nonzero(types, Type::LONG_DOUBLE, wide)
            || classify(Builtin::IsNormal, narrow, fields(types.mode(result))) == Some(1);
        is_in_range.then_some(narrow)
    }

    /// Whether an operation on two constants overflows a format.
    pub(super) fn fold_overflow(
        &mut self,
        builtin: Builtin,
        call: Call,
        format: IntegerFormat,
    ) -> Option<ExpressionId> {
        let number = |value: ExpressionId| {
            if self.types().size(self.type_of(value)) <= 8 { self.unit.constant(value) } else { None }
        };
        let operator = match builtin {
            Builtin::AddOverflow => BinaryOperator::Add,
            Builtin::SubOverflow => BinaryOperator::Subtract,
            _ => BinaryOperator::Multiply,
        };
        let exact =
            fold::binary(self.types(), operator, Type::INT128, number(call.arguments[0])?, number(call.arguments[1])?)?;
        let overflows =
            exact.exceptional || !fold::fits(exact.bits, IntegerFormat { width: 128, is_signed: true }, format);
        let result = self.constant(overflows.into(), Type::BOOL, call.location);
        (format.width <= 64).then(|| self.flagged(result, ExpressionFlags::CHOSEN))
    }
}

fn count_bits(builtin: Builtin, extended: u128, width: u32) -> Option<u128> {
    let unused = 128 - width;
    let bits = extended << unused >> unused;
    Some(match builtin {
        Builtin::Clz => (bits.leading_zeros() - unused).into(),
        Builtin::Ctz => bits.trailing_zeros().min(width).into(),
        Builtin::Clrsb => (extended.leading_zeros().max(extended.leading_ones()) - unused - 1).into(),
        Builtin::Ffs => ((bits.trailing_zeros() + 1) % 129).into(),
        Builtin::Popcount => bits.count_ones().into(),
        Builtin::Parity => (bits.count_ones() % 2).into(),
        Builtin::Bswap => bits.swap_bytes() >> unused,
        _ => return None,
    })
}

fn classify(builtin: Builtin, bits: u128, Fields { sign, exponent, fraction }: Fields) -> Option<u128> {
    let magnitude = bits & !sign;
    Some(match builtin {
        Builtin::IsInfiniteSign if bits == sign | exponent => u128::MAX,
        Builtin::IsInfinite | Builtin::IsInfiniteSign => (magnitude == exponent).into(),
        Builtin::IsNan => (magnitude > exponent).into(),
        Builtin::IsSignaling => (magnitude > exponent && magnitude <= exponent | (fraction / 2)).into(),
        Builtin::IsFinite => (magnitude < exponent).into(),
        Builtin::IsNormal => (magnitude < exponent && bits & exponent != 0).into(),
        Builtin::SignBit => (bits & sign != 0).into(),
        _ => return None,
    })
}

/// The neighbour of `from` on the side of `to`, where finding it raises no exception.
fn next_after(from: u128, to: u128, mode: Mode) -> Option<u128> {
    let is = |class, bits| classify(class, bits, fields(mode)) == Some(1);
    let sign = fields(mode).sign;
    let rank = |bits: u128| if bits & sign == 0 { bits as i128 } else { -((bits & !sign) as i128) };
    if is(Builtin::IsNan, from) || is(Builtin::IsNan, to) {
        return None;
    } else if rank(from) == rank(to) {
        return Some(to);
    }
    let grows = (rank(to) > rank(from)) == (from & sign == 0);
    let next = if grows { from + 1 } else { from.wrapping_sub(1) };
    (is(Builtin::IsNormal, from) && is(Builtin::IsNormal, next)).then_some(next)
}

fn compare_quietly(builtin: Builtin, holds: impl Fn(Comparison) -> Option<bool>) -> Option<bool> {
    match builtin {
        Builtin::IsGreater => holds(Comparison::Greater),
        Builtin::IsGreaterEqual => holds(Comparison::GreaterEqual),
        Builtin::IsLess => holds(Comparison::Less),
        Builtin::IsLessEqual => holds(Comparison::LessEqual),
        Builtin::IsLessGreater => Some(holds(Comparison::Less)? || holds(Comparison::Greater)?),
        Builtin::IsEqualSignaling if holds(Comparison::Less)? || holds(Comparison::GreaterEqual)? => {
            holds(Comparison::Equal)
        }
        Builtin::IsUnordered => Some(!holds(Comparison::Less)? && !holds(Comparison::GreaterEqual)?),
        _ => None,
    }
}
