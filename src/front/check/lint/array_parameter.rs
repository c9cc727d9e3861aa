//! Parameters that are declared as arrays: what their bounds ask of callers, and declarations that disagree on them.

use rcc_base::{Arrange, Warning};

use crate::check::Checker;
use crate::check::declaration::{Declarator, Derivation};
use crate::{
    Access, AccessMode, ArrayLength, Contract, ExpressionId, ExpressionKind, Extent, FunctionId, ObjectId, Type,
    TypeKind,
};

#[derive(Clone, Copy)]
enum Bound {
    Empty,
    Fixed(u64),
    Star,
    Variable(ExpressionId),
}

#[derive(Clone, Default)]
pub(super) struct Bounds {
    /// From the outermost. It is `Empty` for a pointer, which may point to arrays.
    list: Vec<Bound>,
    is_static: bool,
    /// A typedef holds some variable bounds.
    is_partial: bool,
}

impl Bounds {
    fn variable(&self) -> impl Iterator<Item = Bound> {
        self.list.iter().copied().filter(|bound| matches!(bound, Bound::Star | Bound::Variable(_)))
    }
}

impl Checker<'_> {
    /// `declared` is the parameter's type before it was adjusted.
    #[inline]
    pub(in crate::check) fn note_parameter(&mut self, object: ObjectId, declared: Type, declarator: &Declarator) {
        let has_array = self.types().is_array(declared)
            || declarator.derivations.iter().any(|it| matches!(it, Derivation::Array(_)));
        if !has_array || !self.reads_contracts() {
            return;
        }
        let mut bounds = Bounds::default();
        for derivation in &declarator.derivations {
            bounds.list.push(match derivation {
                Derivation::Array(array) => {
                    bounds.is_static |= array.is_static;
                    match array.length.map(|length| (length, self.known_integer(length))) {
                        Some((_, Some(number))) => Bound::Fixed(number as u64),
                        Some((length, None)) => Bound::Variable(length),
                        None if array.is_star => Bound::Star,
                        None => Bound::Empty,
                    }
                }
                Derivation::Pointer(..) => Bound::Empty,
                Derivation::Function(_) => break,
            });
        }
        let rest = bounds.list.iter().try_fold(declared, |ty, _| self.types().target(ty));
        bounds.is_partial = rest.is_some_and(|ty| self.types().is_variably_modified(ty));
        if bounds.is_partial {
            bounds.list.push(Bound::Empty);
        } else if bounds.list.is_empty() {
            let TypeKind::Array { length: ArrayLength::Fixed(length), .. } = self.types().kind(declared) else {
                return;
            };
            bounds.list.push(Bound::Fixed(length));
        }
        self.notes.array_parameters.insert(object, bounds);
    }

    fn parameter_position(&self, value: ExpressionId, parameters: &[ObjectId]) -> Option<usize> {
        parameters.iter().position(|&parameter| self.kind_of(value) == ExpressionKind::Object(parameter))
    }

    /// Adds what the parameters' own declarations say.
    pub(super) fn add_parameter_contracts(&self, contract: &mut Contract, parameters: &[ObjectId]) {
        for (pointer, &parameter) in parameters.iter().enumerate() {
            let ty = self.unit[parameter].ty;
            let Some(target) = self.types().pointee(ty) else { continue };
            if ty.is_restrict() && !target.is_const() && !contract.restricted.contains(&pointer) {
                contract.restricted.push(pointer);
            }
            let Some(bounds) = self.notes.array_parameters.get(&parameter) else { continue };
            let extent = match bounds.list[0] {
                Bound::Fixed(length) => Some(Extent::Fixed(length)),
                Bound::Variable(length) => self.parameter_position(length, parameters).map(Extent::Argument),
                _ => None,
            };
            if bounds.is_static {
                contract.nonnull.push(pointer);
            }
            if let Some(extent) = extent
                && contract.accesses.iter().all(|access| access.pointer != pointer)
            {
                let mode = if target.is_const() { AccessMode::ReadOnly } else { AccessMode::ReadWrite };
                contract.accesses.push(Access { pointer, mode, extent, is_from_array: true });
            }
        }
    }

    /// A prototype of a function, which is compared with the first one.
    pub(super) fn lint_array_parameters(&mut self, function: FunctionId, parameters: &[ObjectId]) {
        if !self.is_on(Warning::ArrayParameter) && !self.is_on(Warning::VlaParameter) {
            return;
        }
        let Some(first) = self.notes.first_parameters.get(&function) else {
            self.notes.first_parameters.insert(function, parameters.to_vec());
            return;
        };
        let pointer = Bounds { list: vec![Bound::Empty], ..Bounds::default() };
        for (position, (&old, &new)) in (1..).zip(first.iter().zip(parameters)) {
            let [before, now] = [old, new].map(|it| self.notes.array_parameters.get(&it).unwrap_or(&pointer));
            let location = self.unit[new].location;
            let is_same_variable = |(a, b): (Bound, Bound)| match (a, b) {
                (Bound::Variable(a), Bound::Variable(b)) => self.names_in(a, first) == self.names_in(b, parameters),
                _ => matches!((a, b), (Bound::Star, Bound::Star)),
            };
            let fixed = |bounds: &Bounds| if let Bound::Fixed(length) = bounds.list[0] { length } else { 0 };
            let is_outer_variable = |bounds: &Bounds| matches!(bounds.list[0], Bound::Star | Bound::Variable(_));

            let level = self.diagnostics.value(Warning::ArrayParameter, location).unwrap_or(0);
            let (warning, problem) = if before.is_partial || now.is_partial {
                continue;
            } else if before.variable().count() != now.variable().count()
                || is_outer_variable(before) != is_outer_variable(now)
            {
                (Warning::VlaParameter, "other variable bounds")
            } else if !before.variable().zip(now.variable()).all(is_same_variable) {
                (Warning::VlaParameter, "mismatched bound")
            } else if fixed(before) != fixed(now) && (level > 1 || before.is_static || now.is_static) {
                (Warning::ArrayParameter, "mismatched bound")
            } else {
                continue;
            };
            let message = format!("argument {position} declared with {problem}");
            let diagnostic = rcc_base::Diagnostic::new(rcc_base::Severity::Warning(warning), location, message);
            self.diagnostics.report(diagnostic.with_note(self.unit[old].location, "previously declared here"));
        }
    }

    /// The names and constants in a bound, in an order that does not depend on how it is written. A parameter is
    /// known by its position.
    fn names_in(&self, bound: ExpressionId, parameters: &[ObjectId]) -> Vec<String> {
        let (mut pending, mut names) = (vec![bound], Vec::new());
        while let Some(value) = pending.pop() {
            match (self.kind_of(value), self.parameter_position(value, parameters)) {
                (_, Some(position)) => names.push(format!("${position}")),
                (ExpressionKind::Object(_) | ExpressionKind::Function(_) | ExpressionKind::Constant(_), _) => {
                    names.push(self.spelled(value))
                }
                (ExpressionKind::Binary(operator, ..), _) => names.push(format!("{operator:?}")),
                (ExpressionKind::Member { field, .. }, _) => names.push(format!("{field:?}")),
                _ => {}
            }
            self.unit.for_each_operand(value, |operand| pending.push(operand));
        }
        names.arrange();
        names
    }
}
