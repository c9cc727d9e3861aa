//! Function definitions (6.9.1).

use cranelift_entity::EntityRef;
use rcc_base::{Location, Name, Standard};

use super::{Context, Declarator, Parameters, Specifiers};
use crate::check::Checker;
use crate::check::scope::{Entity, Meaning};
use crate::check::statement::{BlockMark, BodyState};
use crate::{
    ArrayLength, Body, FunctionId, Initializer, ObjectId, SignatureForm, StatementKind, Storage, Store, Type, TypeKind,
};

impl Checker<'_> {
    /// Declares a function, and opens the block that holds its parameters and body. Their lengths are left pending.
    pub fn begin_function(
        &mut self,
        specifiers: &Specifiers,
        declarator: &Declarator,
        parameters: &Parameters,
    ) -> BlockMark {
        let location = declarator.location;
        let ty = self.declared_type(specifiers, declarator, Context::Definition);
        self.evaluate_lengths();
        if !self.is_in_function() {
            self.lint_definition(specifiers, declarator, parameters.form);
        }
        let function = self.declare_function(specifiers, declarator, ty, true);
        let mut result = self.types().signature(ty).map_or(Type::ERROR, |signature| signature.result);
        if !self.types().is_void(result) && !self.types().is_complete(result) {
            self.error(location, "return type is an incomplete type");
            result = Type::ERROR;
        }
        self.unit[function].location = location;
        let request = &mut self.unit.functions[function].attributes.request;
        *request = self.pragmas.request.then(*request);
        self.functions[function].entity.is_defined = true;
        self.functions[function].is_defined_inline = specifiers.is_inline;
        self.list_entity(Entity::Function(function));
        let state = BodyState::new(function, result, parameters.first_object, parameters.first_expression);
        self.outer_bodies.push(std::mem::replace(&mut self.body, state));
        if self.is_variable_record(result) {
            let address = self.temporary(Type::VOID_POINTER, location);
            self.objects[address].is_parameter = true;
            self.body.parameters.push(address);
            self.body.result_address = Some(address);
        }
        let mark = self.open_block();
        for binding in &parameters.other_bindings {
            self.scopes.bind(binding.name, binding.meaning, binding.location);
        }
        for (index, &object) in parameters.objects.iter().enumerate() {
            let (name, location) = (self.unit[object].name, self.unit[object].location);
            if name.is_empty() {
                self.since(Standard::C23, location, "omitting parameter names in function definitions");
            } else {
                self.bind(name, Meaning::Object(object), location, &[]);
            }
            self.check_defined_parameter(object, index);
        }
        self.body.parameters.extend(&parameters.objects);
        self.pending_lengths.extend(&parameters.lengths);
        mark
    }

    fn check_defined_parameter(&mut self, object: ObjectId, index: usize) {
        let (name, mut ty, location) = (self.unit[object].name, self.unit[object].ty, self.unit[object].location);
        if !self.types().is_complete(ty) {
            self.error(location, format!("parameter {} ('{name}') has incomplete type", index + 1));
            self.unit[object].ty = Type::ERROR;
        } else if self.is_variable_record(ty) {
            self.unit[object].variable_size = Some(self.size_expression(ty, location));
        }
        self.lay_out(object);
        while let Some(inner) = self.types().target(ty) {
            if matches!(self.types().kind(ty), TypeKind::Array { length: ArrayLength::Unspecified, .. }) {
                return self.error(location, "'[*]' not allowed in other than function prototype scope");
            }
            ty = inner;
        }
    }

    /// Pairs an identifier list with the declarations that followed it, and with any earlier prototype.
    pub fn old_style_parameters(&mut self, identifiers: &[(Name, Location)], declared: &[ObjectId]) {
        let Some(function) = self.body.function else { return };
        self.functions[function].old_style_parameters = Some(identifiers.len() as u32);
        let signature =
            self.types().signature(self.unit[function].ty).filter(|it| it.form != SignatureForm::Unprototyped);
        let mut prototype = signature.map(|signature| self.types().parameters(signature).to_vec());
        if prototype.take_if(|prototype| prototype.len() != identifiers.len()).is_some() {
            self.error(self.unit[function].location, "number of arguments doesn't match prototype");
        }
        for &object in declared {
            let (name, location) = (self.unit[object].name, self.unit[object].location);
            if !identifiers.iter().any(|&(other, _)| other == name) {
                self.error(location, format!("declaration for parameter '{name}' but no such parameter"));
            }
        }
        for (index, &(name, location)) in identifiers.iter().enumerate() {
            if identifiers[..index].iter().any(|&(other, _)| other == name) {
                self.error(location, format!("multiple parameters named '{name}'"));
            }
            let object = declared.iter().copied().find(|&object| self.unit[object].name == name).unwrap_or_else(|| {
                self.report_implicit_int(location, format!("type of '{name}' defaults to 'int'"));
                if !self.is_at_least(Standard::C99) {
                    self.warn(
                        rcc_base::Warning::MissingParameterType,
                        location,
                        format!("type of '{name}' defaults to 'int'"),
                    );
                }
                let object = self.new_object(name, Type::INT, Storage::Automatic, location);
                self.objects[object].is_parameter = true;
                self.bind(name, Meaning::Object(object), location, &[]);
                object
            });
            self.check_defined_parameter(object, index);
            let passed = self.passed_type(object, prototype.as_ref().map(|prototype| prototype[index]));
            self.receive(object, passed);
        }
    }

    fn passed_type(&self, object: ObjectId, in_prototype: Option<Type>) -> Type {
        let (name, ty, location) = (self.unit[object].name, self.unit[object].ty, self.unit[object].location);
        let promoted = self.types().promoted_argument(ty.unqualified());
        match in_prototype {
            Some(wanted) if self.types().are_compatible(wanted, promoted) => {}
            Some(wanted) if self.types().are_compatible_unqualified(wanted, ty) => {
                self.pedantic(location, format!("promoted argument '{name}' doesn't match prototype"));
                return wanted;
            }
            Some(_) => self.error(location, format!("argument '{name}' doesn't match prototype")),
            None => {}
        }
        promoted
    }

    /// Makes an object a parameter whose argument may arrive as another type.
    fn receive(&mut self, object: ObjectId, passed: Type) {
        let (ty, location) = (self.unit[object].ty, self.unit[object].location);
        if self.types().are_compatible_unqualified(ty, passed) {
            return self.body.parameters.push(object);
        }
        let incoming = self.temporary(passed, location);
        self.objects[incoming].is_parameter = true;
        self.body.parameters.push(incoming);
        self.body.converted_parameters.push(object);
        let value = self.read(incoming, location);
        let value = self.convert(value, ty);
        let stores = self.unit.list([Store { offset: 0, bit_field: None, value, is_big_endian: false }]);
        self.unit[object].initializer = Initializer::Automatic { clear_first: false, stores };
        self.add_statement(StatementKind::Declare(object), location);
    }

    pub fn end_function(&mut self, mark: BlockMark, end: Location) {
        let Some(function) = self.body.function else { return };
        self.await_jumps(mark.statements, 0);
        let is_nested = self.unit[function].nesting.is_some();
        if !is_nested && self.is_main(self.unit[function].name) && self.types().canonical(self.body.result) == Type::INT
        {
            let zero = self.constant(0, Type::INT, end);
            self.add_statement(StatementKind::Return(Some(zero)), end);
            self.body.has_return = true;
        }
        let statements = self.close_block_into_list(mark);
        let block = self.new_statement(StatementKind::Block(statements), self.unit[function].location);
        self.check_jumps();
        self.lint_end_of_function(function, block, end);
        if self.unit[function].attributes.interrupt.is_some() {
            self.check_interrupt_handler(function);
        }
        let state = std::mem::replace(&mut self.body, self.outer_bodies.pop().unwrap_or_default());
        let is_local = |object: &ObjectId| {
            self.unit[*object].storage == Storage::Automatic
                && !self.objects[*object].has_finished_owner
                && !self.objects[*object].is_jump_buffer
                && (!self.objects[*object].is_parameter || state.converted_parameters.contains(object))
        };
        let locals: Vec<_> =
            (state.first_object..self.unit.objects.len()).map(ObjectId::new).filter(is_local).collect();
        if is_nested {
            // A jump buffer is made here for the function that has the label.
            for object in (state.first_object..self.unit.objects.len()).map(ObjectId::new) {
                let is_outer = self.objects[object].is_jump_buffer && !state.shared.jump_buffers.contains(&object);
                self.objects[object].has_finished_owner |= !is_outer;
            }
        }
        self.settle_nesting(function, &state);
        self.has_variable_records &= is_nested;
        self.unit[function].body = Some(Box::new(Body {
            parameters: self.unit.list(state.parameters),
            locals: self.unit.list(locals),
            block,
            address_taken_labels: state.address_taken_labels,
            has_static_label_address: state.has_static_label_address,
            calls_returns_twice: state.calls_returns_twice,
            forwards_registers: state.forwards_registers,
            shared: state.shared,
            expression_count: self.unit.expressions.len() - state.first_expression,
            end,
        }));
    }

    fn check_interrupt_handler(&self, function: FunctionId) {
        let location = self.unit[function].location;
        if self.unit[function].attributes.naked {
            self.error(location, "function attributes 'interrupt' and 'naked' are mutually exclusive");
        } else if !self.types().is_void(self.body.result) {
            self.error(location, "'interrupt' function cannot return a value");
        } else if !self.body.parameters.is_empty() {
            self.error(location, "'interrupt' function cannot have arguments");
        }
    }
}
