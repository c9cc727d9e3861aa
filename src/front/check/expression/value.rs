//! Places and values (6.3.2): loading, decay, taking addresses, promotion, conditions and required constants.

use rcc_base::{Location, Warning};

use crate::check::Checker;
use crate::constant::{Evaluator, Value, fold};
use crate::{
    Comparison, Expression, ExpressionFlags, ExpressionId, ExpressionKind, Field, ObjectId, Storage, Type, TypeKind,
};

impl Checker<'_> {
    /// Lvalue conversion and decay.
    #[inline]
    pub fn value(&mut self, expression: ExpressionId) -> ExpressionId {
        let value = if self.unit[expression].kind.is_place() { self.value_of_place(expression) } else { expression };
        if self.hardened_types.is_empty() { value } else { self.decoded(value, self.bit_field_width(value)) }
    }

    fn value_of_place(&mut self, place: ExpressionId) -> ExpressionId {
        let Expression { kind, ty, location, .. } = self.unit[place];
        match self.types().kind(ty) {
            TypeKind::Error => self.error_expression(location),
            TypeKind::Array { element, .. } => self.decay(place, element.with(ty.qualifiers())),
            TypeKind::Function(_) => self.address_of(place),
            TypeKind::Void => match kind {
                ExpressionKind::Dereference(pointer) => self.convert(pointer, Type::VOID),
                _ => self.nothing(location),
            },
            TypeKind::Record(_) | TypeKind::Enum(_) if !self.types().is_complete(ty) => {
                self.reject(location, format!("invalid use of undefined type {}", self.quoted(ty)))
            }
            _ if ty.is_const() => self.named_constant(place).unwrap_or_else(|| self.load(place)),
            _ => self.load(place),
        }
    }

    /// The value of a `constexpr` object, or of a member of one.
    fn named_constant(&mut self, place: ExpressionId) -> Option<ExpressionId> {
        let Expression { ty, location, .. } = self.unit[place];
        self.root_object(place).filter(|&object| self.objects[object].is_constexpr)?;
        let Value::Bits(bits) = self.evaluator().load(place)? else { return None };
        Some(self.constant(bits, ty.unqualified(), location))
    }

    /// A pointer to the first element. Its type remembers what the path to the array knew, and an access through the
    /// pointer would not: that the array is packed, or shares a union with other types.
    fn decay(&mut self, array: ExpressionId, mut element: Type) -> ExpressionId {
        if !matches!(self.kind_of(array), ExpressionKind::Object(_) | ExpressionKind::String(_)) {
            let natural = self.types().alignment(element);
            let alignment = self.place_alignment(array).min(natural);
            let may_alias = self.is_punned(array);
            if alignment < natural || may_alias {
                element = self.relaxed(element, alignment, may_alias);
            }
        }
        let pointer = self.unit.types.pointer_to(element);
        self.address_as(array, pointer)
    }

    pub(in crate::check) fn relaxed(&mut self, ty: Type, alignment: u32, may_alias: bool) -> Type {
        *self.relaxed_types.entry((ty, alignment, may_alias)).or_insert_with(|| {
            self.unit.types.new_variant(ty, |variant| {
                variant.alignment = Some(alignment);
                variant.may_alias |= may_alias;
            })
        })
    }

    /// The alignment that a place is known to have.
    fn place_alignment(&self, place: ExpressionId) -> u32 {
        match self.kind_of(place) {
            ExpressionKind::Object(object) => {
                self.unit[object].alignment.max(self.types().alignment(self.unit[object].ty))
            }
            ExpressionKind::Member { base, field } => {
                self.types().fields[field].alignment.min(self.place_alignment(base))
            }
            _ => self.types().alignment(self.type_of(place)),
        }
    }

    fn is_punned(&self, place: ExpressionId) -> bool {
        self.types().may_alias(self.type_of(place))
            || matches!(self.kind_of(place), ExpressionKind::Member { base, field }
                if self.types().records[self.types().fields[field].record].is_union || self.is_punned(base))
    }

    /// What a place is a part of.
    pub(in crate::check) fn root_place(&self, mut place: ExpressionId) -> ExpressionId {
        while let ExpressionKind::Member { base, .. }
        | ExpressionKind::ComplexPart { base, .. }
        | ExpressionKind::VectorElement { base, .. } = self.kind_of(place)
        {
            place = base;
        }
        place
    }

    pub(in crate::check) fn root_object(&self, place: ExpressionId) -> Option<ObjectId> {
        match self.kind_of(self.root_place(place)) {
            ExpressionKind::Object(object) | ExpressionKind::CompoundLiteral(object) => Some(object),
            _ => None,
        }
    }

    pub(in crate::check) fn is_lvalue(&self, expression: ExpressionId) -> bool {
        let root = self.root_place(expression);
        self.kind_of(root).is_place() && !self.types().is_function(self.type_of(root))
    }

    pub(in crate::check) fn address_of(&mut self, place: ExpressionId) -> ExpressionId {
        self.allow_end_of_array(place);
        let pointer = self.unit.types.pointer_to(self.type_of(place));
        self.address_as(place, pointer)
    }

    fn address_as(&mut self, place: ExpressionId, pointer: Type) -> ExpressionId {
        let location = self.location_of(place);
        if let ExpressionKind::Dereference(value) = self.kind_of(place) {
            let converted = self.convert(value, pointer);
            let address = self.retyped(converted, pointer);
            return self.flagged(address, ExpressionFlags::IMPURE);
        }
        match self.kind_of(self.root_place(place)) {
            ExpressionKind::Object(object) | ExpressionKind::CompoundLiteral(object) => {
                self.take_address(object, location)
            }
            // The traditional `offsetof`.
            ExpressionKind::Dereference(base) if self.unit.constant(base).is_some() => {
                if let Some(Value::Bits(bits)) = (Evaluator { unit: &self.unit, reads_objects: false }).address(place) {
                    return self.folded(bits, pointer, &[], location);
                }
            }
            ExpressionKind::Function(function) if self.functions[function].builtin.is_some() => {
                let name = self.unit[function].name;
                return self.reject(location, format!("built-in function '{name}' must be directly called"));
            }
            _ => {}
        }
        self.node(ExpressionKind::AddressOf(place), pointer, location)
    }

    pub(in crate::check) fn take_address(&mut self, object: ObjectId, location: Location) {
        self.unit[object].is_address_taken = true;
        if self.objects[object].is_register {
            let scope = if self.unit[object].storage == Storage::Register { "global " } else { "" };
            self.error(location, format!("address of {scope}register variable '{}' requested", self.unit[object].name));
        }
    }

    /// The bit-field that a place is.
    pub(in crate::check) fn bit_field(&self, place: ExpressionId) -> Option<&Field> {
        let ExpressionKind::Member { field, .. } = self.kind_of(place) else { return None };
        Some(&self.types().fields[field]).filter(|field| field.bit_field.is_some())
    }

    /// The width of the bit-field that a place is, or that a value comes straight from.
    pub(in crate::check) fn bit_field_width(&self, expression: ExpressionId) -> Option<u16> {
        use ExpressionKind::*;
        let place = match self.kind_of(expression) {
            _ if self.has_flag(expression, ExpressionFlags::CAST) => return None,
            Load(target) | Assign { target, .. } | Update { target, .. } => target,
            Comma(_, value) | Statements { value: Some(value), .. } => return self.bit_field_width(value),
            _ => expression,
        };
        Some(self.bit_field(place)?.bit_field?.width)
    }

    /// The type that the integer promotions give an expression.
    #[inline]
    pub(in crate::check) fn promoted_type(&mut self, expression: ExpressionId) -> Type {
        let ty = self.type_of(expression).unqualified();
        let Some(width) = self.bit_field_width(expression) else { return self.types().promoted(ty) };
        let is_signed = self.types().is_signed(ty);
        match width {
            _ if matches!(self.types().kind(ty), TypeKind::BitInt { .. }) => ty,
            ..32 => Type::INT,
            _ if u64::from(width) == 8 * self.types().size(ty) => self.types().promoted(ty),
            32 if is_signed => Type::INT,
            32 => Type::UNSIGNED_INT,
            _ => self.unit.types.intern(TypeKind::BitInt { width, is_signed }),
        }
    }

    /// The value of an expression, after the integer promotions.
    pub(in crate::check) fn promote(&mut self, expression: ExpressionId) -> ExpressionId {
        let value = self.value(expression);
        let ty = self.promoted_type(value);
        self.convert(value, ty)
    }

    /// The value of an expression that controls something.
    pub fn condition(&mut self, expression: ExpressionId) -> ExpressionId {
        let value = self.value(expression);
        let Expression { ty, location, .. } = self.unit[value];
        self.lint_condition(value);
        let what = match self.types().kind(ty) {
            TypeKind::BitInt { .. } if !self.types().is_wide(ty) => return value,
            TypeKind::Real(_) | TypeKind::Complex(_) | TypeKind::BitInt { .. } => {
                let zero = self.constant(0, Type::INT, location);
                let zero = self.convert(zero, ty);
                return self.comparison(Comparison::NotEqual, value, zero, location);
            }
            TypeKind::Void => return self.reject_void(location),
            TypeKind::Record(id) if self.types().records[id].is_union => "union type value",
            TypeKind::Record(_) => "struct type value",
            TypeKind::Vector { .. } => "vector type",
            _ => return value,
        };
        self.reject(location, format!("used {what} where scalar is required"))
    }

    pub(in crate::check) fn reject_void(&mut self, location: Location) -> ExpressionId {
        self.reject(location, "void value not ignored as it ought to be")
    }

    /// Whether a condition is a constant that holds, or one that does not.
    pub fn known_truth(&self, condition: ExpressionId) -> Option<bool> {
        Some(fold::is_nonzero(self.types(), self.type_of(condition), self.unit.constant(condition)?))
    }

    /// 6.3.2.3.
    pub(in crate::check) fn is_null_pointer_constant(&self, value: ExpressionId) -> bool {
        let (types, ty) = (self.types(), self.type_of(value));
        types.kind(ty) == TypeKind::NullPointer
            || self.unit.constant(value) == Some(0)
                && !self.has_flag(value, ExpressionFlags::TAINTS)
                && (types.is_integer(ty) || types.canonical(ty) == Type::VOID_POINTER)
    }

    /// The bits of an integer value that can be computed now, whether or not the standard calls it a constant.
    pub(in crate::check) fn known_integer(&self, value: ExpressionId) -> Option<u128> {
        let evaluator = Evaluator { unit: &self.unit, reads_objects: self.dialect.optimizing };
        self.types().is_integer(self.type_of(value)).then(|| evaluator.bits(value))?
    }

    /// The bits and type of an integer constant expression. Otherwise it reports that `subject` is not one.
    pub fn integer_constant(&mut self, expression: ExpressionId, subject: &str) -> Option<(u128, Type)> {
        let value = self.value(expression);
        let Expression { ty, location, flags, .. } = self.unit[value];
        let Some(bits) = self.known_integer(value) else {
            if !self.is_error(value) {
                self.error(location, format!("{subject} is not an integer constant"));
            }
            return None;
        };
        if flags.has(ExpressionFlags::IMPURE) || self.unit.constant(value).is_none() {
            self.pedantic(location, format!("{subject} is not an integer constant expression"));
        }
        self.check_constant_overflow(value);
        Some((bits, ty))
    }

    pub(in crate::check) fn check_constant_overflow(&self, value: ExpressionId) {
        let location = self.location_of(value);
        if self.has_flag(value, ExpressionFlags::OVERFLOWED) && self.wants(Warning::Pedantic, location) {
            self.violation(Warning::Overflow, location, "overflow in constant expression");
        }
    }

    /// An integer constant expression as a number, saturated.
    pub fn integer_value(&mut self, expression: ExpressionId, subject: &str) -> Option<i128> {
        let (bits, ty) = self.integer_constant(expression, subject)?;
        Some(self.number_of(bits, ty))
    }

    /// The number that the bits of an integer constant stand for, saturated.
    pub(in crate::check) fn number_of(&self, bits: u128, ty: Type) -> i128 {
        if self.types().is_signed(ty) { bits as i128 } else { i128::try_from(bits).unwrap_or(i128::MAX) }
    }
}
