//! Making nodes and unnamed objects. Nothing here reports an error: the operands are known to suit.

use rcc_base::{Location, Name};
use rcc_machine::evaluate::Outcome;

use super::Checker;
use crate::constant::fold;
use crate::{
    ArrayLength, BinaryOperator, Bits, Builtin, Comparison, Emission, Expression, ExpressionFlags, ExpressionId,
    ExpressionKind, Initializer, Linkage, Object, ObjectId, Storage, Store, Symbol, Type, TypeKind,
};

impl ExpressionFlags {
    pub(crate) const NONE: ExpressionFlags = ExpressionFlags(0);
    pub(crate) const PARENTHESIZED: ExpressionFlags = ExpressionFlags(4);
    /// A constant that is not made only of what an integer constant expression (6.6) may hold.
    pub(crate) const IMPURE: ExpressionFlags = ExpressionFlags(8);
    /// A constant whose computation overflowed.
    pub(crate) const OVERFLOWED: ExpressionFlags = ExpressionFlags(16);
    /// The result of a cast, which may have needed no node of its own.
    pub const CAST: ExpressionFlags = ExpressionFlags(32);
    /// It was chosen by a constant condition, so warnings about its shape would mislead.
    pub(crate) const CHOSEN: ExpressionFlags = ExpressionFlags(64);

    const INHERITED: ExpressionFlags = ExpressionFlags::SIDE_EFFECTS.with(ExpressionFlags::HAS_LABEL);
    pub(crate) const TAINTS: ExpressionFlags = ExpressionFlags::IMPURE.with(ExpressionFlags::OVERFLOWED);

    pub(crate) const fn with(self, other: ExpressionFlags) -> ExpressionFlags {
        ExpressionFlags(self.0 | other.0)
    }

    pub(crate) fn only(self, other: ExpressionFlags) -> ExpressionFlags {
        ExpressionFlags(self.0 & other.0)
    }
}

impl Builtin {
    fn has_side_effects(self) -> bool {
        use Builtin::*;
        let counts_bits = matches!(self, Clz | Ctz | Clrsb | Ffs | Popcount | Parity | Bswap);
        let classifies =
            matches!(self, IsNan | IsSignaling | IsInfinite | IsInfiniteSign | IsFinite | IsNormal | SignBit);
        let compares = matches!(self, IsGreater | IsGreaterEqual | IsLess | IsLessEqual | IsLessGreater | IsUnordered);
        let informs = matches!(self, Expect | CheckedIndex | AssumeAligned | ConstantP | ObjectSize | VaArgPackLength);
        !(counts_bits || classifies || compares || informs)
    }
}

impl Symbol {
    pub(super) fn new(name: Name, linkage: Linkage) -> Symbol {
        Symbol {
            name,
            linkage,
            emission: Emission::Never,
            visibility: None,
            section: None,
            alias: None,
            is_ifunc: false,
            is_weak: false,
            is_used: false,
            is_retained: false,
        }
    }
}

impl Checker<'_> {
    #[inline]
    pub fn type_of(&self, expression: ExpressionId) -> Type {
        self.unit[expression].ty
    }

    #[inline]
    pub(super) fn kind_of(&self, expression: ExpressionId) -> ExpressionKind {
        self.unit[expression].kind
    }

    #[inline]
    pub fn location_of(&self, expression: ExpressionId) -> Location {
        self.unit[expression].location
    }

    #[inline]
    pub(super) fn has_flag(&self, expression: ExpressionId, flags: ExpressionFlags) -> bool {
        self.unit[expression].flags.has(flags)
    }

    pub(super) fn has_side_effects(&self, expression: ExpressionId) -> bool {
        self.has_flag(expression, ExpressionFlags::SIDE_EFFECTS)
    }

    #[inline]
    pub(super) fn is_error(&self, expression: ExpressionId) -> bool {
        self.types().is_error(self.type_of(expression))
    }

    /// Adds flags to a node that nothing else refers to.
    pub(super) fn flagged(&mut self, expression: ExpressionId, flags: ExpressionFlags) -> ExpressionId {
        let node = &mut self.unit[expression];
        node.flags = node.flags.with(flags);
        expression
    }

    #[inline]
    pub(super) fn node(&mut self, kind: ExpressionKind, ty: Type, location: Location) -> ExpressionId {
        let flags = self.inherited_flags(kind).only(ExpressionFlags::INHERITED);
        self.unit.expressions.push(Expression { kind, ty, location, flags })
    }

    #[inline]
    fn inherited_flags(&self, kind: ExpressionKind) -> ExpressionFlags {
        use ExpressionKind::*;
        const EFFECTS: ExpressionFlags = ExpressionFlags::SIDE_EFFECTS;
        const NONE: ExpressionFlags = ExpressionFlags::NONE;
        let of = |operand: ExpressionId| self.unit[operand].flags;
        let all = |first, rest: &[ExpressionId]| rest.iter().map(|&one| of(one)).fold(first, ExpressionFlags::with);
        match kind {
            Error | Constant(_) | Object(_) | Function(_) | String(_) | LabelAddress(_) | OldValue | Operand => NONE,
            Load(place) if self.type_of(place).is_volatile() || self.type_of(place).is_atomic() => {
                of(place).with(EFFECTS)
            }
            Dereference(one) | Load(one) | AddressOf(one) | Convert(one) | Bitcast(one) | Splat(one) => of(one),
            Member { base: one, .. } | ComplexPart { base: one, .. } | Unary(_, one) | Not(one) | Discard(one) => {
                of(one)
            }
            Binary(_, left, right) | Compare(_, left, right) | And(left, right) | Or(left, right) => {
                of(left).with(of(right))
            }
            Comma(left, right)
            | VectorElement { base: left, index: right }
            | MakeComplex { real: left, imaginary: right }
            | Offset { pointer: left, bytes: right } => of(left).with(of(right)),
            Conditional { condition, then, otherwise } => all(of(condition), &[then, otherwise]),
            Assign { target, value } | Update { target, operand: value, .. } => all(EFFECTS, &[target, value]),
            Call { callee, arguments } => all(of(callee).with(EFFECTS), &self.unit[arguments]),
            Builtin { builtin, arguments } => {
                all(if builtin.has_side_effects() { EFFECTS } else { NONE }, &self.unit[arguments])
            }
            CompoundLiteral(object) => match self.unit[object].initializer {
                Initializer::Automatic { stores, .. } => {
                    self.unit[stores].iter().map(|store| of(store.value)).fold(NONE, ExpressionFlags::with)
                }
                _ => NONE,
            },
            Statements { statements, value } => {
                let has_label = self.unit[statements].iter().any(|&statement| self.unit[statement].has_label);
                all(if has_label { ExpressionFlags::INHERITED } else { EFFECTS }, value.as_slice())
            }
        }
    }

    pub fn error_expression(&mut self, location: Location) -> ExpressionId {
        self.node(ExpressionKind::Error, Type::ERROR, location)
    }

    /// Reports an error, and yields what stands for the expression.
    #[cold]
    pub fn reject(&mut self, location: Location, message: impl Into<String>) -> ExpressionId {
        self.error(location, message);
        self.error_expression(location)
    }

    #[inline]
    pub fn constant(&mut self, bits: u128, ty: Type, location: Location) -> ExpressionId {
        self.node(ExpressionKind::Constant(Bits::new(bits)), ty, location)
    }

    pub(super) fn size_constant(&mut self, size: u64, location: Location) -> ExpressionId {
        self.constant(size.into(), self.types().size_type, location)
    }

    /// A constant that was computed from `operands`.
    pub(super) fn folded(
        &mut self,
        bits: u128,
        ty: Type,
        operands: &[ExpressionId],
        location: Location,
    ) -> ExpressionId {
        let mut flags = if self.types().is_integer(ty) { ExpressionFlags::NONE } else { ExpressionFlags::IMPURE };
        for &operand in operands {
            let node = &self.unit[operand];
            let is_pure = matches!(node.kind, ExpressionKind::Constant(_)) && self.types().is_integer(node.ty);
            flags = flags.with(node.flags.only(ExpressionFlags::TAINTS));
            flags = if is_pure { flags } else { flags.with(ExpressionFlags::IMPURE) };
        }
        self.unit.expressions.push(Expression { kind: ExpressionKind::Constant(Bits::new(bits)), ty, location, flags })
    }

    /// Whether a floating result is the same in any environment, and leaves no trace in it that matters.
    pub(super) fn can_fold_real(&self, outcome: Outcome) -> bool {
        !(outcome.exceptional || outcome.inexact && self.may_change_rounding())
    }

    /// An expression of type `void` that does nothing.
    pub(super) fn nothing(&mut self, location: Location) -> ExpressionId {
        let zero = self.constant(0, Type::INT, location);
        self.convert(zero, Type::VOID)
    }

    /// A copy of a node, with another type of the same representation.
    pub(super) fn retyped(&mut self, expression: ExpressionId, ty: Type) -> ExpressionId {
        self.unit.expressions.push(Expression { ty, ..self.unit[expression] })
    }

    /// Converts a value to `void`, or to a type that it can be converted to.
    #[inline]
    pub(super) fn convert(&mut self, value: ExpressionId, to: Type) -> ExpressionId {
        if self.types().canonical(self.type_of(value)) == self.types().canonical(to) {
            return value;
        }
        self.convert_to_other(value, to.unqualified())
    }

    fn convert_to_other(&mut self, value: ExpressionId, to: Type) -> ExpressionId {
        if !self.hardened_types.is_empty()
            && let Some(number) = self.encoded(value, to)
        {
            return number;
        }
        let Expression { kind, ty: from, location, flags } = self.unit[value];
        let types = self.types();
        match kind {
            _ if types.is_error(from) || types.is_error(to) => return self.error_expression(location),
            _ if types.is_void(to) => return self.node(ExpressionKind::Discard(value), Type::VOID, location),
            ExpressionKind::Constant(bits) if !types.is_complex(to) => {
                let outcome = fold::convert(types, bits.get(), from, to);
                if let Some(outcome) = outcome.filter(|&it| types.is_integer(to) || self.can_fold_real(it)) {
                    let is_pure = types.is_integer(to) && types.is_arithmetic(from);
                    let flags = flags.only(ExpressionFlags::TAINTS);
                    let converted = self.constant(outcome.bits, to, location);
                    return self.flagged(converted, if is_pure { flags } else { flags.with(ExpressionFlags::IMPURE) });
                }
            }
            ExpressionKind::AddressOf(_) if types.is_pointer(to) && types.signature(from).is_none() => {
                return self.retyped(value, to);
            }
            _ => {}
        }
        let node = self.node(ExpressionKind::Convert(value), to, location);
        if self.types().is_vast(from) { self.folded_from_vast(node) } else { node }
    }

    /// An operation on integers that the checker itself needs, in the type of `left`.
    pub(super) fn compute(
        &mut self,
        operator: BinaryOperator,
        left: ExpressionId,
        right: ExpressionId,
    ) -> ExpressionId {
        let Expression { ty, location, .. } = self.unit[left];
        let right = self.convert(right, ty);
        match (self.unit.constant(left), self.unit.constant(right)) {
            (Some(first), Some(second)) => {
                if let Some(outcome) = fold::binary(self.types(), operator, ty, first, second) {
                    return self.folded(outcome.bits, ty, &[left, right], location);
                }
            }
            (_, Some(1)) if matches!(operator, BinaryOperator::Multiply | BinaryOperator::ExactDivide) => return left,
            _ => {}
        }
        let node = self.node(ExpressionKind::Binary(operator, left, right), ty, location);
        self.flagged(node, ExpressionFlags::IMPLIED)
    }

    /// Compares two scalars of one representation.
    pub(super) fn comparison(
        &mut self,
        comparison: Comparison,
        left: ExpressionId,
        right: ExpressionId,
        location: Location,
    ) -> ExpressionId {
        if let (Some(first), Some(second)) = (self.unit.constant(left), self.unit.constant(right))
            && let Some(holds) = fold::compare(self.types(), comparison, self.type_of(left), first, second)
        {
            return self.folded(holds.into(), Type::INT, &[left, right], location);
        }
        let node = self.node(ExpressionKind::Compare(comparison, left, right), Type::INT, location);
        if self.types().is_vast(self.type_of(left)) { self.folded_from_vast(node) } else { node }
    }

    /// The size of a complete type, as a `size_t`.
    pub(super) fn size_expression(&mut self, ty: Type, location: Location) -> ExpressionId {
        match self.types().kind(ty) {
            TypeKind::Array { element, length } if self.types().has_variable_size(ty) => {
                let length = match length {
                    ArrayLength::Fixed(length) => self.size_constant(length, location),
                    ArrayLength::Variable(object) => self.read(object, location),
                    ArrayLength::Unknown | ArrayLength::Unspecified => {
                        let unknown = self.temporary(self.types().size_type, location);
                        self.read(unknown, location)
                    }
                };
                let size = self.size_expression(element, location);
                self.compute(BinaryOperator::Multiply, length, size)
            }
            _ => {
                let variable = self.types().record(ty).and_then(|record| record.variable_size);
                variable.unwrap_or_else(|| self.size_constant(self.types().size(ty), location))
            }
        }
    }

    /// Evaluates `first` for its side effects, if it has any, and then `value`.
    pub(super) fn after(&mut self, first: ExpressionId, value: ExpressionId) -> ExpressionId {
        if !self.has_side_effects(first) {
            return value;
        }
        self.node(ExpressionKind::Comma(first, value), self.type_of(value), self.location_of(value))
    }

    pub(super) fn builtin_node(
        &mut self,
        builtin: Builtin,
        arguments: &[ExpressionId],
        ty: Type,
        location: Location,
    ) -> ExpressionId {
        self.lint_builtin(builtin, arguments, location);
        let arguments = self.unit.list(arguments.iter().copied());
        self.node(ExpressionKind::Builtin { builtin, arguments }, ty, location)
    }

    pub(super) fn new_object(&mut self, name: Name, ty: Type, storage: Storage, location: Location) -> ObjectId {
        self.unit.objects.push(Object {
            name,
            ty,
            location,
            storage,
            symbol: Symbol::new(name, Linkage::None),
            alignment: self.unit.types.alignment(ty),
            size: self.unit.types.size(ty),
            variable_size: None,
            initializer: Initializer::None,
            cleanup: None,
            register: None,
            tls_model: None,
            is_address_taken: false,
            is_common: false,
            is_read_only: ty.is_const() && !ty.is_volatile(),
            stays_uninitialized: false,
            has_own_alignment: false,
        })
    }

    pub(super) fn temporary(&mut self, ty: Type, location: Location) -> ObjectId {
        self.new_object(Name::EMPTY, ty.unqualified(), Storage::Automatic, location)
    }

    pub(super) fn place_of(&mut self, object: ObjectId, location: Location) -> ExpressionId {
        self.node(ExpressionKind::Object(object), self.unit[object].ty, location)
    }

    pub(super) fn load(&mut self, place: ExpressionId) -> ExpressionId {
        self.node(ExpressionKind::Load(place), self.type_of(place).unqualified(), self.location_of(place))
    }

    pub(super) fn read(&mut self, object: ObjectId, location: Location) -> ExpressionId {
        let place = self.place_of(object, location);
        self.load(place)
    }

    pub(super) fn store(&mut self, target: ExpressionId, value: ExpressionId, location: Location) -> ExpressionId {
        self.node(ExpressionKind::Assign { target, value }, self.type_of(target).unqualified(), location)
    }

    /// Makes a value usable many times. Yields an expression to evaluate first, and one to use from then on; both have
    /// the value.
    pub(super) fn save(&mut self, value: ExpressionId) -> (ExpressionId, ExpressionId) {
        if self.unit.constant(value).is_some() {
            return (value, value);
        }
        let location = self.location_of(value);
        let temporary = self.temporary(self.type_of(value), location);
        let place = self.place_of(temporary, location);
        (self.store(place, value, location), self.read(temporary, location))
    }

    /// The value of a compound literal with values at these offsets.
    pub(super) fn assemble(&mut self, ty: Type, parts: &[(u64, ExpressionId)], location: Location) -> ExpressionId {
        let object = self.temporary(ty, location);
        let covered: u64 = parts.iter().map(|&(_, value)| self.types().size(self.type_of(value))).sum();
        let stores = self.unit.list(parts.iter().map(|&(offset, value)| Store {
            offset,
            bit_field: None,
            value,
            is_big_endian: false,
        }));
        self.unit[object].initializer = Initializer::Automatic { clear_first: covered < self.types().size(ty), stores };
        let literal = self.node(ExpressionKind::CompoundLiteral(object), ty.unqualified(), location);
        self.load(literal)
    }
}
