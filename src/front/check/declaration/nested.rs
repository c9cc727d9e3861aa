//! Nested functions, a GNU extension.
//!
//! The state of each enclosing function waits on a stack. When a nested function ends, its expressions are searched for
//! what belongs to those, which tells what each must share, and whether this one needs a static chain at all.
//!
//! A `goto` out of a nested function is `__builtin_longjmp`. The label's own function calls `__builtin_setjmp` on entry,
//! or on entering the statement expression that declares the label, and goes to the label when that returns again.

use cranelift_entity::EntityRef;
use rcc_base::{Location, Name, Warning};

use super::{Declarator, Derivation, Specifiers, StorageClass};
use crate::check::Checker;
use crate::check::scope::{Entity, Meaning};
use crate::check::statement::BodyState;
use crate::{
    ArrayLength, Builtin, ExpressionId, ExpressionKind, FunctionId, LabelId, Linkage, Nesting, ObjectId, StatementKind,
    Storage, Type,
};

/// The frame pointer, the address to resume at, and the stack pointer.
const JUMP_BUFFER_WORDS: u64 = 3;

impl Checker<'_> {
    /// Declares a function of the one at hand: by `auto`, or by defining it.
    pub(super) fn declare_nested_function(
        &mut self,
        parent: FunctionId,
        specifiers: &Specifiers,
        declarator: &Declarator,
        ty: Type,
        is_definition: bool,
    ) -> FunctionId {
        let Declarator { name, location, ref attributes, .. } = *declarator;
        self.pedantic(location, "ISO C forbids nested functions");
        let has_length = |derivation: &Derivation| match derivation {
            Derivation::Array(array) => array.length.is_some_and(|length| self.unit.constant(length).is_none()),
            _ => false,
        };
        if !matches!(specifiers.storage, None | Some(StorageClass::Auto)) || specifiers.is_thread_local {
            self.error(location, format!("invalid storage class for function '{name}'"));
        } else if declarator.derivations.iter().any(has_length) {
            self.error(location, "a variable length in a function's result is supported only through a typedef");
        }

        let function = self.redeclared_nested_function(name, ty, is_definition, location).unwrap_or_else(|| {
            let function = self.new_function(name, ty, Linkage::None, location);
            self.unit[function].symbol.name = Name::new(&format!("{name}.{}f", function.index()));
            self.unit[function].nesting = Some(Nesting { parent, has_chain: true });
            self.body.shared.functions.push(function);
            function
        });
        self.unit[function].is_inline |= specifiers.is_inline;
        self.unit[function].attributes.noreturn |= specifiers.is_noreturn;
        self.apply_to_function(function, attributes);
        self.apply_symbol_details(Entity::Function(function), declarator);
        self.bind(name, Meaning::Function(function), location, attributes);
        function
    }

    fn redeclared_nested_function(
        &mut self,
        name: Name,
        ty: Type,
        is_definition: bool,
        location: Location,
    ) -> Option<FunctionId> {
        let (meaning, previous) = self.scopes.ordinary_here(name).map(|binding| (binding.meaning, binding.location))?;
        let Meaning::Function(function) = meaning else {
            self.report_different_kind(name, location, previous);
            return None;
        };
        let old = self.unit[function].ty;
        if self.unit[function].nesting.is_none() {
            let message = format!("static declaration of '{name}' follows non-static declaration");
            self.report_conflict(message, location, name, previous);
        } else if !self.types().are_compatible_unqualified(old, ty) {
            let message = format!("conflicting types for '{name}'; have {}", self.quoted(ty));
            self.report_conflict(message, location, name, previous);
        } else if is_definition && self.functions[function].entity.is_defined {
            self.report_redefinition(name, location, previous);
        } else {
            self.unit[function].ty = self.unit.types.composite(ty, old);
            return Some(function);
        }
        None
    }

    /// At the end of a function, whose state is no longer the one at hand.
    pub(super) fn settle_nesting(&mut self, function: FunctionId, state: &BodyState) {
        for &inner in &state.shared.functions {
            let (name, location, facts) = (self.unit[inner].name, self.unit[inner].location, self.functions[inner]);
            if !facts.entity.is_defined {
                self.error(location, format!("nested function '{name}' declared but never defined"));
            } else if facts.entity.references == 0 && !facts.entity.may_be_unused && !self.unit[inner].symbol.is_used {
                self.warn(Warning::UnusedFunction, location, format!("'{name}' defined but not used"));
            }
        }
        let Some(nesting) = self.unit[function].nesting else { return };

        // The size of a record of variable size is one expression for all its uses, which the search would miss.
        let mut has_chain = self.has_variable_records;
        if self.has_variable_records {
            let first = self.outer_bodies.get(1).unwrap_or(&self.body).first_object;
            for object in (first..state.first_object).map(ObjectId::new) {
                if self.unit[object].name.is_empty() && self.unit[object].ty == self.types().size_type {
                    self.capture(object);
                }
            }
        }
        for index in state.first_expression..self.unit.expressions.len() {
            has_chain |= match self.kind_of(ExpressionId::new(index)) {
                ExpressionKind::Object(object) => self.capture(object),
                ExpressionKind::Function(other) => other != function && self.needs_outer_frame(other),
                _ => false,
            };
        }
        self.unit[function].nesting = Some(Nesting { has_chain, ..nesting });
    }

    /// The open functions, innermost first.
    fn open_bodies(&mut self) -> impl Iterator<Item = &mut BodyState> {
        std::iter::once(&mut self.body).chain(self.outer_bodies.iter_mut().rev())
    }

    /// Has an object shared, if it is a local of an open function, and says whether it is.
    fn capture(&mut self, object: ObjectId) -> bool {
        if self.unit[object].storage != Storage::Automatic || self.objects[object].has_finished_owner {
            return false;
        }
        self.unit[object].is_address_taken = true;
        if !std::mem::replace(&mut self.objects[object].is_shared, true)
            && let Some(owner) = self.open_bodies().find(|body| body.first_object <= object.index())
        {
            owner.shared.objects.push(object);
        }
        true
    }

    fn needs_outer_frame(&mut self, function: FunctionId) -> bool {
        let Some(Nesting { parent, has_chain }) = self.unit[function].nesting else { return false };
        has_chain && self.open_bodies().any(|body| body.function == Some(parent))
    }

    /// The label of this name that an enclosing function has declared with `__label__`.
    pub(in crate::check) fn outer_label(&self, name: Name) -> Option<LabelId> {
        let labels = self.outer_bodies.iter().flat_map(|body| &body.local_labels);
        labels.rev().find(|&&(other, _)| other == name).map(|&(_, label)| label)
    }

    /// The state of the enclosing function that a label belongs to, unless it is of the function at hand.
    pub(in crate::check) fn outer_owner(&mut self, label: LabelId) -> Option<&mut BodyState> {
        let function = Some(self.unit[label].function);
        self.outer_bodies.iter_mut().find(|body| body.function == function)
    }

    /// `goto` a label of an enclosing function.
    pub(in crate::check) fn leave_nested_function(&mut self, label: LabelId, location: Location) {
        let buffer = self.labels[label].jump_buffer.unwrap_or_else(|| self.new_jump_buffer(label, location));
        let (address, one) = (self.buffer_address(buffer, location), self.constant(1, Type::INT, location));
        let jump = self.builtin_node(Builtin::Longjmp, &[address, one], Type::VOID, location);
        self.add_statement(StatementKind::Expression(jump), location);
    }

    fn new_jump_buffer(&mut self, label: LabelId, location: Location) -> ObjectId {
        let ty = self.unit.types.array_of(Type::VOID_POINTER, ArrayLength::Fixed(JUMP_BUFFER_WORDS));
        let buffer = self.temporary(ty, location);
        (self.objects[buffer].is_shared, self.objects[buffer].is_jump_buffer) = (true, true);
        self.labels[label].jump_buffer = Some(buffer);
        if let Some(owner) = self.outer_owner(label) {
            owner.calls_returns_twice = true;
            owner.shared.objects.push(buffer);
            owner.shared.jump_buffers.push(buffer);
            owner.awaited_labels.push(label);
        }
        buffer
    }

    fn buffer_address(&mut self, buffer: ObjectId, location: Location) -> ExpressionId {
        let place = self.place_of(buffer, location);
        self.address_of(place)
    }

    /// Starts the statements from `position` on with the calls of `setjmp` for the labels from `first_label` on.
    pub(in crate::check) fn await_jumps(&mut self, position: usize, first_label: usize) {
        let labels: Vec<_> = self.body.awaited_labels.extract_if(.., |label| label.index() >= first_label).collect();
        for label in labels {
            let (Some(buffer), location) = (self.labels[label].jump_buffer, self.unit[label].location) else {
                continue;
            };
            let address = self.buffer_address(buffer, location);
            let condition = self.builtin_node(Builtin::Setjmp, &[address], Type::INT, location);
            let then = self.new_statement(StatementKind::Goto(label), location);
            let test = self.new_statement(StatementKind::If { condition, then, otherwise: None }, location);
            self.statements.insert(position, test);
        }
    }
}
