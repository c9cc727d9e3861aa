//! GCC's vector extension: operators, subscripts and shuffles.

use rcc_base::{Location, Name};

use super::Operator;
use crate::check::Checker;
use crate::constant::fold;
use crate::{BinaryOperator, ExpressionId, ExpressionKind, Type, TypeKind};

impl Checker<'_> {
    pub(super) fn vector_element(
        &mut self,
        base: ExpressionId,
        index: ExpressionId,
        location: Location,
    ) -> ExpressionId {
        let index = self.value(index);
        let element = self.types().target(self.type_of(base)).unwrap_or(Type::ERROR);
        if !self.types().is_integer(self.type_of(index)) && !self.is_error(index) {
            return self.reject(location, "array subscript is not an integer");
        }
        let index = self.convert(index, self.types().difference_type);
        self.node(ExpressionKind::VectorElement { base, index }, element, location)
    }

    /// Whether two vector types have the same number of elements, which differ at most in sign or name.
    fn have_one_shape(&self, left: Type, right: Type) -> bool {
        let types = self.types();
        matches!((types.vector(left), types.vector(right)), (Some((first, length)), Some((second, other_length)))
            if length == other_length && types.mode(first) == types.mode(second))
    }

    /// Whether a value comes from comparing vectors, and so converts to any vector type of its size.
    pub(in crate::check) fn is_mask_for(&self, value: ExpressionId, ty: Type) -> bool {
        let types = self.types();
        self.is_mask(value) && types.is_vector(ty) && types.size(ty) == types.size(self.type_of(value))
    }

    /// Whether `-flax-vector-conversions` lets one vector stand for another.
    pub(in crate::check) fn converts_laxly(&self, from: Type, to: Type) -> bool {
        let types = self.types();
        let Some(((first, _), (second, _))) = types.vector(from).zip(types.vector(to)) else { return false };
        self.dialect.converts_vectors
            && types.size(from) == types.size(to)
            && types.mode(first).is_float() == types.mode(second).is_float()
    }

    fn is_mask(&self, value: ExpressionId) -> bool {
        use ExpressionKind::*;
        match self.kind_of(value) {
            _ if !self.types().is_vector(self.type_of(value)) => false,
            Compare(..) => true,
            Unary(_, inner) | Binary(_, inner, _) | Comma(_, inner) => self.is_mask(inner),
            _ => false,
        }
    }

    /// Yields nothing if the types do not suit.
    pub(super) fn vector_binary(
        &mut self,
        operator: Operator,
        left: ExpressionId,
        right: ExpressionId,
        location: Location,
    ) -> Option<ExpressionId> {
        let (types, left_type, right_type) = (self.types(), self.type_of(left), self.type_of(right));
        let takes_right = !types.is_vector(left_type) || self.is_mask(left) && types.is_vector(right_type);
        let ty = if takes_right { right_type } else { left_type };
        let (element, length) = types.vector(ty)?;
        if matches!(operator, Operator::Arithmetic(it) if it.needs_integers() && !types.is_integer(element)) {
            return None;
        }
        let is_shift = matches!(operator, Operator::Arithmetic(it) if it.is_shift());
        if let (Operator::Arithmetic(operator), true) = (operator, is_shift) {
            self.lint_shift_count(operator, element, right, location);
        }
        let (left, right) = (self.vector_operand(left, ty, false)?, self.vector_operand(right, ty, is_shift)?);
        match operator {
            Operator::Arithmetic(operator) => {
                Some(self.node(ExpressionKind::Binary(operator, left, right), ty, location))
            }
            Operator::Compare(comparison) => {
                let element = self.types().integer_of_size(self.types().size(element), true)?;
                let mask = self.unit.types.intern(TypeKind::Vector { element, length });
                Some(self.node(ExpressionKind::Compare(comparison, left, right), mask, location))
            }
            Operator::And | Operator::Or => None,
        }
    }

    fn vector_operand(&mut self, value: ExpressionId, ty: Type, is_shift_count: bool) -> Option<ExpressionId> {
        let (types, from, location) = (self.types(), self.type_of(value), self.location_of(value));
        if types.is_vector(from) {
            return self.have_one_shape(from, ty).then(|| self.bitcast(value, ty));
        }
        let (element, _) = types.vector(ty)?;
        if !(types.is_integer(from) || types.is_real(from) && types.is_real(element)) {
            return None;
        }
        if !is_shift_count && !self.converts_without_loss(value, element) {
            let (from, ty) = (self.quoted(from), self.quoted(ty));
            self.error(location, format!("conversion of scalar {from} to vector {ty} involves truncation"));
        }
        let scalar = self.convert(value, element);
        Some(self.node(ExpressionKind::Splat(scalar), ty, location))
    }

    fn converts_without_loss(&self, value: ExpressionId, to: Type) -> bool {
        use ExpressionKind::*;
        let (types, from) = (self.types(), self.type_of(value));
        match (self.kind_of(value), types.integer_format(to)) {
            _ if types.size(from) <= types.size(to) => true,
            (Constant(bits), Some(format)) => matches!((bits.get() as i128).unbounded_shr(format.width), -1 | 0),
            (Constant(bits), None) => fold::convert(types, bits.get(), from, to).is_some_and(|it| !it.inexact),
            (Convert(inner), _) => self.converts_without_loss(inner, to),
            (Compare(..) | Not(_) | And(..) | Or(..), _) => true,
            (Binary(BinaryOperator::And, left, right), _) => {
                self.converts_without_loss(left, to) || self.converts_without_loss(right, to)
            }
            _ => self.bit_field_width(value).is_some_and(|width| u64::from(width) <= 8 * types.size(to)),
        }
    }

    /// `__builtin_convertvector`.
    pub fn convert_vector(&mut self, operand: ExpressionId, to: Type, location: Location) -> ExpressionId {
        let value = self.value(operand);
        match (self.types().vector(self.type_of(value)), self.types().vector(to)) {
            _ if self.is_error(value) => value,
            (Some((_, length)), Some((_, other_length))) if length == other_length => self.convert(value, to),
            _ => self
                .reject(location, "'__builtin_convertvector' needs two vector types with the same number of elements"),
        }
    }

    /// `__builtin_shuffle (a, mask)` and `(a, b, mask)`, of values.
    pub(in crate::check) fn shuffle(
        &mut self,
        name: Name,
        arguments: &[ExpressionId],
        location: Location,
    ) -> Option<ExpressionId> {
        let (&mask, sources) = arguments.split_last()?;
        let (types, ty) = (self.types(), self.type_of(sources[0]));
        let (element, length) =
            match (types.vector(ty), types.vector(self.type_of(mask))) {
                (Some((element, length)), Some((index, count)))
                    if types.is_integer(index)
                        && (length, types.size(element)) == (count, types.size(index))
                        && sources.iter().all(|&source| self.have_one_shape(self.type_of(source), ty)) =>
                {
                    (element, length)
                }
                _ => {
                    return Some(self.reject(
                        location,
                        format!("'{name}' needs vectors of one type, and an integer vector like them"),
                    ));
                }
            };
        let (first, saved) = self.save(mask);
        let limit =
            self.constant(u128::from(length) * sources.len() as u128 - 1, self.types().difference_type, location);
        let mut indices = Vec::new();
        let mut is_constant = true;
        for position in 0..length {
            let position = self.constant(position.into(), Type::INT, location);
            let original = self.vector_element(mask, position, location);
            let original = self.load(original);
            let index = match self.evaluator().bits(original) {
                Some(bits) => self.constant(bits, self.type_of(original), location),
                None => {
                    is_constant = false;
                    self.element_of_saved(saved, position)
                }
            };
            let index = self.convert(index, self.types().difference_type);
            indices.push(self.compute(BinaryOperator::And, index, limit));
        }
        let result = self.gather(sources, &indices, element, ty, location);
        Some(if is_constant { result } else { self.after(first, result) })
    }

    /// `__builtin_shufflevector (a, b, index...)`, of values.
    pub(in crate::check) fn shuffle_vector(
        &mut self,
        name: Name,
        arguments: &[ExpressionId],
        location: Location,
    ) -> Option<ExpressionId> {
        let (sources, indices) = arguments.split_at(2);
        let types = self.types();
        let (element, total) = match (types.vector(self.type_of(sources[0])), types.vector(self.type_of(sources[1]))) {
            (Some((element, first)), Some((other, second)))
                if types.are_compatible(element, other) && indices.len().is_power_of_two() =>
            {
                (element, first + second)
            }
            _ => {
                let message = format!("'{name}' needs two vectors of one element type, and a power of two of indices");
                return Some(self.reject(location, message));
            }
        };
        let mut chosen = Vec::new();
        for &index in indices {
            let value = self.integer_value(index, "element index")?;
            if !(-1..total.into()).contains(&value) {
                return Some(self.reject(location, format!("invalid element index '{value}' to '{name}'")));
            }
            chosen.push(self.constant(value.max(0) as u128, self.types().difference_type, location));
        }
        let ty = self.unit.types.intern(TypeKind::Vector { element, length: indices.len() as u32 });
        Some(self.gather(sources, &chosen, element, ty, location))
    }

    /// Loads an element of a vector that is itself a load, without copying the rest.
    fn element_of_saved(&mut self, vector: ExpressionId, index: ExpressionId) -> ExpressionId {
        let base = if let ExpressionKind::Load(place) = self.kind_of(vector) { place } else { vector };
        let place = self.vector_element(base, index, self.location_of(vector));
        self.load(place)
    }

    /// A vector of type `ty`, whose elements are found by `indices` in the `sources` laid end to end.
    fn gather(
        &mut self,
        sources: &[ExpressionId],
        indices: &[ExpressionId],
        element: Type,
        ty: Type,
        location: Location,
    ) -> ExpressionId {
        let size = self.types().size(element);
        let mut end = 0;
        let mut parts = Vec::new();
        for &source in sources {
            parts.push((end, source));
            end += self.types().size(self.type_of(source));
        }
        let length = (end / size).next_power_of_two() as u32;
        let joined_type = self.unit.types.intern(TypeKind::Vector { element, length });
        let joined = self.assemble(joined_type, &parts, location);
        let (first, joined) = if self.body.function.is_some() { self.save(joined) } else { (joined, joined) };
        let parts: Vec<_> = (0..)
            .zip(indices)
            .map(|(position, &index)| (position * size, self.element_of_saved(joined, index)))
            .collect();
        let result = self.assemble(ty, &parts, location);
        self.after(first, result)
    }
}
