//! How an expression was written: what the warnings have to recover from a tree that is folded and converted.

use rcc_base::{Location, Name, Warning};

use crate::check::Checker;
use crate::check::expression::Operator;
use crate::{ExpressionFlags, ExpressionId, ExpressionKind, IntegerFormat, Type, TypeKind, UnaryOperator};

/// How deep into an expression a warning looks.
pub(super) const SEARCH_DEPTH: u32 = 24;

/// What a constant was before it was folded.
#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    Enumerator(Type),
    /// With the operand, unless that is a type name.
    Sizeof(Type, Option<ExpressionId>),
    Character,
    /// `!`, of this operand.
    Not(ExpressionId),
}

impl Checker<'_> {
    /// Yields `constant`, which must be the latest node.
    #[inline]
    pub(in crate::check) fn note_origin(&mut self, constant: ExpressionId, origin: Origin) -> ExpressionId {
        use Warning::*;
        let readers: &[Warning] = match origin {
            Origin::Enumerator(_) => &[EnumCompare, EnumConversion],
            Origin::Sizeof(..) => &[SizeofPointerMemaccess, SizeofPointerDiv, SizeofArrayDiv, CallocTransposedArgs],
            Origin::Character => &[PointerCompare],
            Origin::Not(_) => &[LogicalNotParentheses, Parentheses],
        };
        if readers.iter().any(|&it| self.is_on(it)) && self.notes.origins.last().is_none_or(|last| last.0 < constant) {
            self.notes.origins.push((constant, origin));
        }
        constant
    }

    pub(super) fn origin(&self, value: ExpressionId) -> Option<Origin> {
        self.unit.constant(value)?;
        let origins = &self.notes.origins;
        origins.binary_search_by_key(&value, |entry| entry.0).ok().map(|index| origins[index].1)
    }

    #[inline]
    pub(in crate::check) fn note_enumerator(&mut self, name: Name, ty: Type, location: Location) {
        if self.is_on(Warning::EnumCompare) || self.is_on(Warning::EnumConversion) {
            self.notes.enumerations.insert((name, location), ty);
        }
    }

    /// Yields `constant`, which is a use of the enumerator that was declared at `declared`.
    #[inline]
    pub(in crate::check) fn note_enumerator_use(
        &mut self,
        constant: ExpressionId,
        name: Name,
        declared: Location,
    ) -> ExpressionId {
        match self.notes.enumerations.get(&(name, declared)) {
            Some(&ty) => self.note_origin(constant, Origin::Enumerator(ty)),
            None => constant,
        }
    }

    /// The enumeration that a value belongs to, though an enumerator's own type is `int`.
    pub(super) fn enumeration_of(&self, value: ExpressionId) -> Option<Type> {
        let ty = if let Some(Origin::Enumerator(ty)) = self.origin(value) { ty } else { self.type_of(value) };
        matches!(self.types().kind(ty), TypeKind::Enum(_)).then(|| self.types().canonical(ty))
    }

    /// The number that an integer constant stands for.
    pub(super) fn known_number(&self, value: ExpressionId) -> Option<i128> {
        let ty = self.type_of(value);
        if self.types().is_integer(ty) { self.unit.constant(value).map(|bits| self.number_of(bits, ty)) } else { None }
    }

    /// The same, or what a `const` variable holds, where the optimizer would fold that.
    pub(super) fn settled_number(&self, value: ExpressionId) -> Option<i128> {
        let narrowest = if self.dialect.optimizing { self.narrowest(value) } else { None };
        let Some((source, _)) = narrowest else {
            return self.known_number(value);
        };
        let (ExpressionKind::Load(place), ty) = (self.kind_of(source), self.type_of(source)) else {
            return self.known_number(value);
        };
        let ExpressionKind::Object(object) = self.kind_of(place) else { return None };
        if self.type_of(place).is_volatile() {
            return None;
        }
        let of_static = || {
            let bytes = self.unit.constant_bytes(object)?;
            let bits = bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u128::from(byte));
            Some(self.number_of(self.types().integer_format(ty)?.wrap(bits), ty))
        };
        self.initial_value(place).map_or_else(of_static, |initial| self.known_number(initial))
    }

    pub(super) fn is_cast(&self, value: ExpressionId) -> bool {
        self.has_flag(value, ExpressionFlags::CAST)
    }

    /// A value without the conversions that no cast asked for.
    pub(super) fn as_written(&self, mut value: ExpressionId) -> ExpressionId {
        while let ExpressionKind::Convert(inner) = self.kind_of(value)
            && !self.is_cast(value)
        {
            value = inner;
        }
        value
    }

    /// A pointer without the conversions from other pointers.
    pub(super) fn without_pointer_casts(&self, mut value: ExpressionId) -> ExpressionId {
        while let ExpressionKind::Convert(inner) = self.kind_of(value)
            && self.types().is_pointer(self.type_of(inner))
        {
            value = inner;
        }
        value
    }

    /// The integer that a value was widened from without a change, and the values that it can have.
    pub(super) fn narrowest(&self, value: ExpressionId) -> Option<(ExpressionId, IntegerFormat)> {
        let mut format = self.types().integer_format(self.type_of(value))?;
        if let Some(width) = self.bit_field_width(value) {
            format.width = width.into();
        } else if let ExpressionKind::Convert(inner) = self.kind_of(value)
            && let Some((source, narrow)) = self.narrowest(inner)
            && contains(format, narrow)
        {
            return Some((source, narrow));
        }
        Some((value, format))
    }

    /// Whether a value can only be 0 or 1, by its type or its operator.
    pub(super) fn is_boolean(&self, value: ExpressionId) -> bool {
        use ExpressionKind::*;
        let value = self.as_written(value);
        self.types().is_bool(self.type_of(value))
            || match self.kind_of(value) {
                _ if self.is_cast(value) || self.types().is_vector(self.type_of(value)) => false,
                Compare(..) | Not(_) | And(..) | Or(..) => true,
                Comma(_, right) => self.is_boolean(right),
                _ => false,
            }
    }

    /// The operand of `!`, if that is what a value is.
    pub(super) fn negated(&self, value: ExpressionId) -> Option<ExpressionId> {
        match (self.kind_of(value), self.origin(value)) {
            (ExpressionKind::Not(operand), _) | (_, Some(Origin::Not(operand))) if !self.is_cast(value) => {
                Some(operand)
            }
            _ => None,
        }
    }

    /// Whether two expressions are the same, and have no side effects.
    pub(super) fn are_equal(&self, left: ExpressionId, right: ExpressionId) -> bool {
        !self.has_side_effects(left) && self.are_alike(left, right, 0)
    }

    pub(super) fn are_alike(&self, left: ExpressionId, right: ExpressionId, depth: u32) -> bool {
        use ExpressionKind::*;
        let types = self.types();
        if depth == SEARCH_DEPTH || types.canonical(self.type_of(left)) != types.canonical(self.type_of(right)) {
            return false;
        }
        let same = |a, b| self.are_alike(a, b, depth + 1);
        match (self.kind_of(left), self.kind_of(right)) {
            (first @ (Constant(_) | Object(_) | Function(_) | OldValue | Operand), second) => first == second,
            (String(a), String(b)) => self.unit[self.unit[a].bytes] == self.unit[self.unit[b].bytes],
            (Dereference(a), Dereference(b))
            | (Load(a), Load(b))
            | (AddressOf(a), AddressOf(b))
            | (Convert(a), Convert(b))
            | (Discard(a), Discard(b))
            | (Not(a), Not(b)) => same(a, b),
            (Member { base: a, field }, Member { base: b, field: other }) => field == other && same(a, b),
            (Unary(operator, a), Unary(other, b)) => operator == other && same(a, b),
            (Binary(operator, a, c), Binary(other, b, d)) => operator == other && same(a, b) && same(c, d),

            (Compare(operator, a, c), Compare(other, b, d)) => operator == other && same(a, b) && same(c, d),
            (Offset { pointer: a, bytes: c }, Offset { pointer: b, bytes: d })
            | (Assign { target: a, value: c }, Assign { target: b, value: d })
            | (And(a, c), And(b, d))
            | (Or(a, c), Or(b, d))
            | (Comma(a, c), Comma(b, d)) => same(a, b) && same(c, d),
            (Conditional { condition, then, otherwise }, Conditional { condition: a, then: b, otherwise: c }) => {
                same(condition, a) && same(then, b) && same(otherwise, c)
            }
            (
                Update { target, operand, result, yields_old },
                Update { target: a, operand: b, result: c, yields_old: d },
            ) => yields_old == d && same(target, a) && same(operand, b) && same(result, c),
            (Call { callee, arguments }, Call { callee: other, arguments: others }) => {
                let mut pairs = self.unit[arguments].iter().zip(&self.unit[others]);
                same(callee, other) && arguments.len() == others.len() && pairs.all(|(&a, &b)| same(a, b))
            }
            _ => false,
        }
    }

    /// An expression in a few words of C, for a message.
    pub(super) fn spelled(&self, value: ExpressionId) -> String {
        self.spelled_from(value, 0)
    }

    fn spelled_from(&self, value: ExpressionId, depth: u32) -> String {
        use ExpressionKind::*;
        let inner = |operand| self.spelled_from(operand, depth + 1);
        match self.kind_of(value) {
            _ if depth == SEARCH_DEPTH => "...".to_owned(),
            Constant(bits) => (bits.get() as i128).to_string(),
            Object(object) => self.unit[object].name.to_string(),
            Function(function) => self.unit[function].name.to_string(),
            Load(operand) | Convert(operand) | AddressOf(operand) => inner(operand),
            Dereference(pointer) => match self.kind_of(pointer) {
                Offset { pointer, .. } => format!("{}[...]", inner(pointer)),
                _ => format!("*{}", inner(pointer)),
            },
            Member { base, field } => match self.kind_of(base) {
                Dereference(pointer) => format!("{}->{}", inner(pointer), self.types().fields[field].name),
                _ => format!("{}.{}", inner(base), self.types().fields[field].name),
            },
            Unary(UnaryOperator::Negate, operand) => format!("-{}", inner(operand)),
            Binary(operator, left, right) => {
                format!("{} {} {}", inner(left), Operator::Arithmetic(operator).spelling(), inner(right))
            }
            Call { callee, .. } => format!("{}(...)", inner(callee)),
            _ => "...".to_owned(),
        }
    }
}

/// Whether every value of `narrow` is one of `wide`.
pub(super) fn contains(wide: IntegerFormat, narrow: IntegerFormat) -> bool {
    (wide.is_signed || !narrow.is_signed) && narrow.width + u32::from(wide.is_signed && !narrow.is_signed) <= wide.width
}
