//! Block scopes, and what must be done on leaving them.

use rcc_front::{ExpressionId, List, ObjectId, StatementId, Storage, Type};
use rcc_machine::{Code, Mode};
use rcc_rtl::{Op, Slot, Value, ValueKind};

use crate::body::Lowering;
use crate::memory::Memory;

#[derive(Clone, Copy)]
enum Release {
    Cleanup(ExpressionId),
    /// Frees a variable-length array, by restoring the stack to the state kept here.
    Stack(Memory),
    Lifetime(Slot),
    Nothing,
}

#[derive(Clone, Copy)]
struct Guard {
    object: ObjectId,
    release: Release,
}

#[derive(Default)]
pub struct Scopes {
    guards: Vec<Guard>,
    nesting: u32,
    /// A jump may bypass or repeat the declarations of the innermost scope.
    pub has_label: bool,
}

impl Scopes {
    pub fn depth(&self) -> usize {
        self.guards.len()
    }

    /// Lets the stack grow for good. What `alloca` gives outlives the arrays beneath it.
    pub fn keep_stack(&mut self) {
        for guard in self.guards.iter_mut().filter(|guard| matches!(guard.release, Release::Stack(_))) {
            guard.release = Release::Nothing;
        }
    }
}

impl Lowering<'_, '_> {
    /// Lowers statements and then `last` in a scope of their own.
    pub fn scoped<T>(&mut self, statements: List<StatementId>, last: impl FnOnce(&mut Self) -> T) -> T {
        let statements = &self.unit[statements];
        let has_label = statements.iter().any(|&statement| self.unit[statement].has_label);
        let outer_has_label = std::mem::replace(&mut self.scopes.has_label, has_label);
        let depth = self.scopes.depth();
        let outer_scope = self.open_block(statements, self.scopes.nesting == 0);
        self.scopes.nesting += 1;
        statements.iter().for_each(|&statement| self.statement(statement));
        let result = last(self);
        self.release_to(depth);
        self.scopes.guards.truncate(depth);
        self.scopes.nesting -= 1;
        outer_scope.into_iter().for_each(|scope| self.close_block(scope));
        self.scopes.has_label = outer_has_label;
        result
    }

    pub fn declare(&mut self, id: ObjectId) {
        let object = &self.unit[id];
        if object.storage != Storage::Automatic {
            return;
        }
        let is_in_memory = object.is_address_taken || self.types.mode(object.ty) == Mode::BLK;
        let is_brief = self.scopes.nesting > 1 && !self.scopes.has_label && !self.body.calls_returns_twice;
        if let Some(size) = object.variable_size {
            self.allocate_array(id, size);
        } else if is_in_memory && is_brief && self.is_optimizing() {
            let address = self.local(id);
            if let ValueKind::Frame(slot, _) = self.rtl.kind(address) {
                self.rtl.insn(Op::LifetimeStart(slot), &[], &[]);
                self.scopes.guards.push(Guard { object: id, release: Release::Lifetime(slot) });
            }
        }
        if self.is_reachable() {
            if self.input.options.clears_locals {
                self.clear_local(id);
            }
            self.initialize(id);
            self.note_declaration(id);
        }
        if let Some(call) = object.cleanup {
            if self.input.options.exceptions {
                self.error(object.location, "'cleanup' is not supported with -fexceptions: unwinding would skip it");
            }
            self.scopes.guards.push(Guard { object: id, release: Release::Cleanup(call) });
        }
    }

    /// The state and the address are kept in slots, since a computed goto hides that the declaration comes first.
    fn allocate_array(&mut self, object: ObjectId, size: ExpressionId) {
        let size = self.scalar(size);
        let state = self.rtl.value(Op::StackSave, self.word, &[]);
        let saved = self.temporary(Type::VOID_POINTER);
        self.store_scalar(saved, Type::VOID_POINTER, state);
        self.scopes.guards.push(Guard { object, release: Release::Stack(saved) });
        let address = self.allocate(size, self.unit[object].alignment);
        let home = Memory::new(self.local(object), self.word.bytes());
        self.store_scalar(home, Type::VOID_POINTER, address);
    }

    /// Takes `size` bytes from the stack.
    pub fn allocate(&mut self, size: Value, alignment: u32) -> Value {
        let slack = alignment.saturating_sub(self.target.abi.stack_alignment());
        let size = self.rtl.offset(size, slack.into());
        let address = self.rtl.value(Op::StackAllocate, self.word, &[size]);
        if slack == 0 { address } else { self.align_up(address, alignment) }
    }

    pub fn align_up(&mut self, address: Value, alignment: u32) -> Value {
        let raised = self.rtl.offset(address, i64::from(alignment) - 1);
        self.rtl.binary_constant(Code::And, raised, -i64::from(alignment))
    }

    /// Releases all but the first `depth` guards.
    pub fn release_to(&mut self, depth: usize) {
        self.release(depth, |_| true);
    }

    /// Releases what a `goto` leaves behind. A lifetime that does not end is merely longer.
    pub fn release_all_but(&mut self, kept: &[ObjectId]) {
        let depth = self.expansions.last().map_or(0, |expansion| expansion.depth);
        self.release(depth, |guard| !matches!(guard.release, Release::Lifetime(_)) && !kept.contains(&guard.object));
    }

    /// Releases what returning would not.
    pub fn run_cleanups(&mut self) {
        self.release(0, |guard| matches!(guard.release, Release::Cleanup(_)));
    }

    fn release(&mut self, depth: usize, is_wanted: impl Fn(&Guard) -> bool) {
        for index in (depth..self.scopes.depth()).rev() {
            let guard = self.scopes.guards[index];
            if !self.is_reachable() || !is_wanted(&guard) {
                continue;
            }
            match guard.release {
                Release::Cleanup(call) => self.discard(call),
                Release::Stack(saved) => {
                    let state = self.load_scalar(saved, Type::VOID_POINTER);
                    self.rtl.insn(Op::StackRestore, &[], &[state]);
                }
                Release::Lifetime(slot) => _ = self.rtl.insn(Op::LifetimeEnd(slot), &[], &[]),
                Release::Nothing => {}
            }
        }
    }
}
