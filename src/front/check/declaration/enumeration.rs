//! Enumerations (6.7.2.2).

use rcc_base::{Location, Name, Standard, Warning};

use crate::check::Checker;
use crate::check::attribute::{self, Attribute, AttributeKind, Subject};
use crate::check::scope::Meaning;
use crate::constant::fold;
use crate::{Bits, ExpressionId, IntegerFormat, Type, TypeKind};

impl Checker<'_> {
    /// Whether a number is a value of an integer type.
    pub(in crate::check) fn holds(&self, ty: Type, value: i128) -> bool {
        let widest = IntegerFormat { width: 128, is_signed: true };
        self.types().integer_format(ty).is_some_and(|format| fold::fits(value as u128, widest, format))
    }

    /// `enum tag : underlying`.
    pub fn fix_underlying_type(&mut self, ty: Type, underlying: Type, location: Location) {
        let TypeKind::Enum(id) = self.types().kind(ty) else { return };
        self.since(Standard::C23, location, "specifying 'enum' underlying types");
        let underlying = self.types().canonical(underlying);
        if !matches!(self.types().kind(underlying), TypeKind::Bool | TypeKind::Char | TypeKind::Integer { .. }) {
            return self.error(location, "invalid 'enum' underlying type");
        }
        let enumeration = &mut self.unit.types.enums[id];
        enumeration.has_fixed_type = true;
        if enumeration.underlying.replace(underlying).is_some_and(|old| old != underlying) {
            self.error(location, "'enum' underlying type incompatible with previous declaration");
        }
    }

    pub fn enumerator(
        &mut self,
        enum_type: Type,
        name: Name,
        given: Option<ExpressionId>,
        attributes: &[Attribute],
        location: Location,
    ) {
        let TypeKind::Enum(id) = self.types().kind(enum_type) else { return };
        let given = given.and_then(|value| self.integer_constant(value, "enumerator value"));
        let enumeration = &self.types().enums[id];
        let previous = enumeration.enumerators.last().and_then(|&(name, _)| self.scopes.ordinary(name));
        let (value, mut ty) = match (given, previous.map(|binding| binding.meaning)) {
            (Some((bits, ty)), _) => (self.number_of(bits, ty), self.types().promoted(ty)),
            (None, Some(Meaning::Enumerator { value, ty })) => {
                let next = (value.get() as i128).saturating_add(1);
                let wider = if self.is_at_least(Standard::C23) {
                    &[Type::LONG_LONG, Type::UNSIGNED_LONG_LONG][..]
                } else {
                    &[]
                };
                let holder = [ty].iter().chain(wider).copied().find(|&ty| self.holds(ty, next));
                if holder.is_none() {
                    self.error(location, "overflow in enumeration values");
                }
                (next, holder.unwrap_or(ty))
            }
            (None, _) => (0, Type::INT),
        };
        if enumeration.has_fixed_type {
            if !self.holds(enum_type, value) {
                self.error(location, "enumerator value outside the range of underlying type");
            }
            ty = enum_type;
        } else if self.holds(Type::INT, value) {
            ty = Type::INT;
        } else if !self.is_at_least(Standard::C23) {
            self.pedantic(location, "ISO C restricts enumerator values to range of 'int'");
        }
        match self.scopes.ordinary_here(name).map(|binding| (binding.meaning, binding.location)) {
            None => {}
            Some((Meaning::Enumerator { .. }, _)) if self.redefined_tags.contains_key(&enum_type) => {}
            Some((Meaning::Enumerator { .. }, previous)) => {
                self.report_conflict(format!("redeclaration of enumerator '{name}'"), location, name, previous)
            }
            Some((_, previous)) => self.report_different_kind(name, location, previous),
        }
        self.check_subject(attributes, Subject::ENUMERATOR);
        self.note_enumerator(name, enum_type, location);
        self.bind(name, Meaning::Enumerator { value: Bits::new(value as u128), ty }, location, attributes);
        self.unit.types.enums[id].enumerators.push((name, value as u128));
    }

    pub fn finish_enumeration(&mut self, ty: Type, attributes: &[Attribute], location: Location) {
        let TypeKind::Enum(id) = self.types().kind(ty) else { return };
        self.apply_to_tag(self.types().enums[id].tag, attributes);
        let enumeration = &self.types().enums[id];
        if enumeration.has_fixed_type {
            return;
        }
        let values = enumeration.enumerators.iter().map(|&(_, value)| value as i128);
        let (least, greatest) = (values.clone().min().unwrap_or(0), values.max().unwrap_or(0));
        let is_short = self.dialect.short_enums || attribute::has(attributes, AttributeKind::Packed);
        let sizes = [1, 2, 4, 8].into_iter().skip(if is_short { 0 } else { 2 });
        let mut candidates = sizes.filter_map(|size| self.types().integer_of_size(size, least < 0));
        let underlying =
            candidates.find(|&ty| self.holds(ty, least) && self.holds(ty, greatest)).unwrap_or_else(|| {
                self.violation(Warning::Unnamed, location, "enumeration values exceed range of largest integer");
                Type::LONG_LONG
            });
        let underlying = self.with_mode(underlying, attributes);
        self.unit.types.enums[id].underlying =
            Some(if self.types().is_integer(underlying) { underlying } else { Type::INT });
        if self.holds(Type::INT, least) && self.holds(Type::INT, greatest) {
            return;
        }
        let (retypes_all, format) = (self.is_at_least(Standard::C23), self.types().integer_format(ty));
        for (name, bits) in &mut self.unit.types.enums[id].enumerators {
            *bits = format.map_or(*bits, |format| format.wrap(*bits));
            if let Some(binding) = self.scopes.ordinary_mut(*name)
                && matches!(binding.meaning, Meaning::Enumerator { ty, .. } if retypes_all || ty != Type::INT)
            {
                binding.meaning = Meaning::Enumerator { value: Bits::new(*bits), ty };
            }
        }
    }
}
