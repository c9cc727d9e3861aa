//! The types and the intrinsics of `riscv_vector.h`. A name is decoded from the description when it is first met.

use rcc_base::{Location, Name};
use rcc_machine::{
    ElementKind, FieldKind, IntrinsicAction, IntrinsicUse, Parameter, RoundingParameter, TypeForm, VectorType,
};

use super::table::Action;
use super::{Call, Row};
use crate::check::Checker;
use crate::check::expression::Arguments;
use crate::check::scope::Meaning;
use crate::{Builtin, ExpressionId, Qualifiers, RealKind, SignatureForm, Type, TypeKind};

pub(super) const PREFIX: &str = "__riscv_";
/// The greatest values of `vxrm` and of `frm` that an intrinsic takes.
const LAST_FIXED_ROUNDING: u128 = 3;
const LAST_FLOAT_ROUNDING: u128 = 4;

/// In memory, a mask is bytes.
fn stored_element(ty: VectorType) -> (ElementKind, u32) {
    if ty.kind == ElementKind::Mask { (ElementKind::Unsigned, 8) } else { (ty.kind, ty.shape.element_bits()) }
}

impl Checker<'_> {
    /// `#pragma riscv intrinsic "vector"`.
    pub fn declare_vector_types(&mut self) {
        if std::mem::replace(&mut self.has_vector_intrinsics, true) {
            return;
        }
        for vector in VectorType::all() {
            let ty = self.unit.types.intern(TypeKind::Scalable(vector));
            self.scopes.bind(Name::new(&vector.to_string()), Meaning::Typedef(ty), Location::NONE);
        }
    }

    /// The type of the intrinsic of this name, and how its calls are checked.
    pub(super) fn vector_intrinsic(&mut self, name: Name, location: Location) -> Option<(Type, Row)> {
        let stem = name.as_str().strip_prefix(PREFIX)?;
        if !self.has_vector_intrinsics {
            return None;
        }
        if let Some(function) = self.machine.intrinsic_named(stem) {
            let (ty, builtin) = self.use_intrinsic(function, location)?;
            return Some((ty, Row { action: Action::Emit(builtin), has_prototype: true }));
        }
        let candidates = self.machine.overloads(stem).into_iter();
        let overloads: std::rc::Rc<[_]> = candidates.filter_map(|it| Some((it, self.machine.prototype(it)?))).collect();
        if overloads.is_empty() {
            return None;
        }
        self.overloads.insert(name, overloads);
        let ty = self.unit.types.function(Type::INT, &[], SignatureForm::Variadic);
        Some((ty, Row { action: Action::Overloaded, has_prototype: false }))
    }

    fn use_intrinsic(&mut self, function: IntrinsicUse, location: Location) -> Option<(Type, Builtin)> {
        let types: Vec<Type> =
            self.machine.prototype(function)?.into_iter().map(|it| self.parameter_type(it)).collect();
        let Ok(number) = u16::try_from(self.unit.intrinsics.insert_full(function).0) else {
            self.error(location, format!("a file may use at most {} different vector intrinsics", u16::MAX));
            return None;
        };
        Some((self.unit.types.function(types[0], &types[1..], SignatureForm::Fixed), Builtin::Vector(number)))
    }

    pub(in crate::check) fn lane_type(&mut self, kind: ElementKind, bits: u32) -> Type {
        match (kind, bits) {
            (ElementKind::Float, 16) => self.unit.types.intern(TypeKind::Real(RealKind::Float16)),
            (ElementKind::Float, 32) => Type::FLOAT,
            (ElementKind::Float, _) => Type::DOUBLE,
            _ => {
                let sign = if kind == ElementKind::Signed { "" } else { "u" };
                self.standard_type(&format!("{sign}int{bits}_t")).unwrap_or(Type::ERROR)
            }
        }
    }

    fn parameter_type(&mut self, parameter: Parameter) -> Type {
        let size = self.types().size_type;
        match parameter {
            Parameter::Vector(ty) | Parameter::Mask(ty) | Parameter::Destination(ty) => {
                self.unit.types.intern(TypeKind::Scalable(ty))
            }
            Parameter::Element(kind, bits) => self.lane_type(kind, bits),
            Parameter::Pointer { kind, bits, is_const } => {
                let element = self.lane_type(kind, bits);
                self.unit.types.pointer_to(element.with(if is_const { Qualifiers::CONST } else { Qualifiers::NONE }))
            }
            Parameter::Rounding => Type::UNSIGNED_INT,
            Parameter::Plain(TypeForm::Stride) => self.types().difference_type,
            Parameter::Plain(TypeForm::Long) => Type::LONG,
            Parameter::Plain(TypeForm::UnsignedLong) => Type::UNSIGNED_LONG,
            Parameter::Plain(TypeForm::NewLength) => self.unit.types.pointer_to(size),
            Parameter::Plain(TypeForm::Void) => Type::VOID,
            Parameter::Plain(_) => size,
        }
    }

    /// Applies `riscv_rvv_vector_bits`, which makes a GNU vector of the same bytes.
    pub(in crate::check) fn fixed_form(&mut self, ty: Type, asked: u32, location: Location) -> Type {
        let problem = match (self.types().scalable(ty).filter(|it| it.fields == 1), self.dialect.vector_bits) {
            (None, _) => "applies only to a type of 'riscv_vector.h' that is not a tuple".to_owned(),
            (_, None) => "needs '-mrvv-vector-bits=zvl'".to_owned(),
            (Some(vector), Some(bits)) if vector.bits(bits) != asked => {
                format!("must be {} for '{vector}'", vector.bits(bits))
            }
            (Some(vector), _) => {
                let (kind, width) = stored_element(vector);
                let element = self.lane_type(kind, width);
                return self
                    .unit
                    .types
                    .intern(TypeKind::Vector { element, length: asked.div_ceil(width) })
                    .with(ty.qualifiers());
            }
        };
        self.error(location, format!("attribute 'riscv_rvv_vector_bits' {problem}"));
        Type::ERROR
    }

    /// Whether a GNU vector stands for a scalable one, as it may where the size of a register is fixed.
    pub(in crate::check) fn is_fixed_form(&self, fixed: Type, scalable: VectorType) -> bool {
        let (Some(bits), Some((element, _))) = (self.dialect.vector_bits, self.types().vector(fixed)) else {
            return false;
        };
        let is_sized = self.types().size(fixed) == u64::from(scalable.bits(bits).div_ceil(8));
        let (kind, width) = stored_element(scalable);
        scalable.fields == 1 && is_sized && self.is_element(element, kind, width)
    }

    pub(in crate::check) fn converts_with_scalable(&self, from: Type, to: Type) -> bool {
        let is_form = |fixed, other| self.types().scalable(other).is_some_and(|it| self.is_fixed_form(fixed, it));
        is_form(from, to) || is_form(to, from)
    }

    fn is_element(&self, ty: Type, kind: ElementKind, bits: u32) -> bool {
        let types = self.types();
        let has_kind = match kind {
            ElementKind::Float => types.is_real(ty),
            _ => types.is_integer(ty) && types.is_signed(ty) == (kind == ElementKind::Signed),
        };
        has_kind && types.size(ty) * 8 == u64::from(bits)
    }

    fn suits(&self, argument: Type, parameter: Parameter) -> bool {
        let types = self.types();
        match (parameter.vector(), parameter) {
            (Some(wanted), _) => types.scalable(argument) == Some(wanted) || self.is_fixed_form(argument, wanted),
            (_, Parameter::Pointer { kind, bits, .. }) => types
                .pointee(argument)
                .is_some_and(|target| types.is_void(target) || self.is_element(target, kind, bits)),
            (_, Parameter::Plain(TypeForm::NewLength)) => types.is_pointer(argument),
            _ => types.is_arithmetic(argument),
        }
    }

    pub(super) fn overloaded_intrinsic(&mut self, call: Call) -> Option<ExpressionId> {
        let overloads = self.overloads[&call.name].clone();
        let given: Vec<Type> = call.arguments.iter().map(|&argument| self.type_of(argument)).collect();
        let likeness = |prototype: &[Parameter]| {
            let suiting = given.iter().zip(&prototype[1..]).filter(|&(&ty, &parameter)| self.suits(ty, parameter));
            if prototype.len() == given.len() + 1 { suiting.count() + 1 } else { 0 }
        };
        let mut fitting = overloads.iter().filter(|overload| likeness(&overload.1) == given.len() + 1);
        let function = match (fitting.next(), fitting.next()) {
            (Some(only), None) => only.0,
            (Some(_), Some(_)) => {
                return self
                    .builtin_error(call, "cannot tell its types from these arguments; use the name that states them");
            }
            (None, _) => {
                let nearest = overloads.iter().rev().max_by_key(|overload| likeness(&overload.1))?;
                let expected: Vec<Type> = nearest.1[1..].iter().map(|&it| self.parameter_type(it)).collect();
                let [given, expected] = [given, expected]
                    .map(|types| types.iter().map(|&ty| self.types().spelling(ty)).collect::<Vec<_>>().join(", "));
                return self
                    .builtin_error(call, &format!("has no form that takes ({given}); the nearest takes ({expected})"));
            }
        };
        let (ty, builtin) = self.use_intrinsic(function, call.location)?;
        let signature = self.types().signature(ty)?;
        let arguments = self.arguments(signature, call.name, call.arguments, call.location)?;
        self.emit_builtin(builtin, Call { arguments: &arguments, result: signature.result, ..call })
    }

    /// Replaces the arguments that must be constants with their values.
    pub(super) fn settle_intrinsic(&mut self, number: u16, call: Call, arguments: &mut Arguments) -> Option<()> {
        let (machine, function) = (self.machine, self.unit.intrinsics[usize::from(number)]);
        let row = &machine[function.row];
        for (index, parameter) in machine.prototype(function)?[1..].iter().enumerate() {
            let limit = match (parameter, row.action) {
                (Parameter::Rounding, _) if row.rounding == RoundingParameter::Fixed => LAST_FIXED_ROUNDING,
                (Parameter::Rounding, _) => LAST_FLOAT_ROUNDING,
                (Parameter::Plain(TypeForm::Constant), IntrinsicAction::Instruction(opcode)) => {
                    machine.vector_inputs(opcode).find(|field| field.kind == FieldKind::Integer)?.written_range().1
                        as u128
                }
                (Parameter::Plain(TypeForm::Constant), _) => (function.part_count() - 1).into(),
                _ => continue,
            };
            arguments[index] = self.constant_argument(call, index, limit, 0)?;
        }
        Some(())
    }

    /// Reports a type that has no size where one is needed, and says whether it did.
    pub(in crate::check) fn rejects_sizeless(&self, ty: Type, location: Location, what: &str) -> bool {
        let is_sizeless = self.types().scalable(ty).is_some();
        if is_sizeless {
            self.error(location, format!("{} has no fixed size, so it cannot be {what}", self.quoted(ty)));
        }
        is_sizeless
    }
}
