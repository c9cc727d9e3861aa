//! The blocks and variables that the debugger is told of.

mod declarations;
mod types;

pub use declarations::Described;
use gimli::constants::{DW_TAG_formal_parameter, DW_TAG_lexical_block, DW_TAG_variable};
use rcc_front::{ArrayLength, FunctionId, ObjectId, StatementId, StatementKind, Type, TypeKind};
use rcc_rtl::debug::{Binding, Held, Home, ScopeData};
use rcc_rtl::declarations::Declaration;
use rcc_rtl::{Lexical, Scope, ValueKind};

use crate::body::Lowering;

impl Lowering<'_, '_> {
    /// Opens the function's outermost block. The default scope is left for the prologue.
    pub fn open_outermost_block(&mut self, function: FunctionId) {
        if self.input.options.debug.level == 0 {
            return;
        }
        let declaration = self.symbols.function_declaration(function);
        let block = self.symbols.module.declarations.add_block(declaration, None);
        self.rtl.start_debugging(block);
        self.enter_lexical(block);
        self.unit[self.body.parameters].iter().for_each(|&parameter| self.add_variable(parameter, true));
    }

    /// Binds each parameter that stays in the caller's copy to the address of that.
    pub fn bind_parameters(&mut self) {
        if self.rtl.debug.is_none() {
            return;
        }
        let debug = &self.symbols.module.declarations;
        let bindings = debug.blocks[self.lexical()].variables.iter().filter_map(|&variable| {
            let address = *self.locals.get(&self.symbols.described.objects[variable])?;
            let (owner, size) = ((Scope::default(), variable), self.word.bytes() as u8);
            let binding = Binding { owner, offset: 0, size, is_address: true, held: Held::Value(address) };
            self.rtl.is_variable(address).then_some(binding)
        });
        let bindings: Vec<Binding> = bindings.collect();
        [Scope::default(), self.rtl.scope].into_iter().for_each(|scope| self.rtl.set_bindings(scope, &bindings));
    }

    /// Opens a block for the statements if they declare something, and then returns the scope to go back to.
    pub fn open_block(&mut self, statements: &[StatementId], is_outermost: bool) -> Option<Scope> {
        if self.input.options.debug.level < 2 {
            return None;
        }
        let (unit, outer) = (self.unit, self.rtl.scope);
        let declared = statements.iter().filter_map(|&statement| match unit[statement].kind {
            StatementKind::Declare(object) => Some(object),
            _ => None,
        });
        if !is_outermost {
            declared.clone().next()?;
            let parent = self.lexical();
            let block =
                self.symbols.module.declarations.add_block(Declaration::new(DW_TAG_lexical_block), Some(parent));
            self.enter_lexical(block);
        }
        declared.for_each(|object| self.add_variable(object, false));
        Some(outer)
    }

    /// Records where the block's variables live, which is known only once they have been used.
    pub fn close_block(&mut self, outer: Scope) {
        let debug = &self.symbols.module.declarations;
        let homes = debug.blocks[self.lexical()].variables.iter().filter_map(|&variable| {
            let object = self.symbols.described.objects[variable];
            let pointer = self.parameter_addresses.iter().find(|&&(parameter, _)| parameter == object);
            let address = pointer.map(|(_, address)| address).or(self.locals.get(&object))?;
            let ValueKind::Frame(slot, offset) = self.rtl.kind(*address) else { return None };
            let is_address = pointer.is_some() || self.unit[object].variable_size.is_some();
            Some(Home { owner: (Scope::default(), variable), slot, offset, is_address })
        });
        let homes: Vec<Home> = homes.collect();
        self.rtl.debug.iter_mut().for_each(|debug| debug.homes.extend(&homes));
        self.rtl.scope = outer;
    }

    fn lexical(&self) -> Lexical {
        self.rtl.scopes[self.rtl.scope].block
    }

    fn enter_lexical(&mut self, block: Lexical) {
        let mut scope: ScopeData = self.rtl.scopes[self.rtl.scope].clone();
        scope.block = block;
        self.rtl.scope = self.rtl.scopes.push(scope);
    }

    fn add_variable(&mut self, object: ObjectId, is_parameter: bool) {
        if self.input.options.debug.level < 2 {
            return;
        }
        self.add_lengths(self.unit[object].ty);
        let block = self.lexical();
        let tag = if is_parameter { DW_TAG_formal_parameter } else { DW_TAG_variable };
        self.symbols.declare_variable(object, tag, Some(block));
    }

    /// The length of a variable-length array is a variable too.
    fn add_lengths(&mut self, ty: Type) {
        match self.types.kind(ty) {
            TypeKind::Pointer(target) => self.add_lengths(target),
            TypeKind::Array { element, length } => {
                if let ArrayLength::Variable(length) = length {
                    self.add_variable(length, false);
                }
                self.add_lengths(element);
            }
            _ => {}
        }
    }
}
