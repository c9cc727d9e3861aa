//! Block scopes, and what must be done on leaving them.

use rcc_front::{ExpressionId, List, ObjectId, StatementId, StatementKind, Storage, Type};
use rcc_machine::{Code, Mode};
use rcc_rtl::{Block, Op, Slot, Value, ValueKind};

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
    /// The landings of the cleanups in scope, each with the position of its guard.
    landings: Vec<(usize, Block)>,
    nesting: u32,
    /// A jump may bypass or repeat the declarations of the innermost scope.
    pub has_label: bool,
    /// What is being lowered is a loop's test or step, which may meet the objects that it made in the turn before.
    pub is_repeated: bool,
}

/// Without optimization, a smaller object keeps bytes of its own, as in GCC.
const LEAST_SHARED_UNOPTIMIZED: u64 = 32;

/// A `goto` ends no more lives than this. One that does not end is merely longer.
const MOST_ENDS_PER_JUMP: usize = 16;

impl Scopes {
    pub fn depth(&self) -> usize {
        self.guards.len()
    }

    /// Where an exception goes from here.
    pub fn landing(&self) -> Option<Block> {
        self.landings.last().map(|&(_, block)| block)
    }

    /// Takes the landings of all but the first `depth` guards out of scope.
    fn close_landings(&mut self, depth: usize) -> Vec<(usize, Block)> {
        self.landings.split_off(self.landings.partition_point(|&(position, _)| position < depth))
    }

    /// Whether a statement is being lowered.
    pub fn is_open(&self) -> bool {
        self.nesting > 0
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
        let outer_is_repeated = std::mem::take(&mut self.scopes.is_repeated);
        let start = self.lifetimes.now();
        // Any declaration may be bypassed, so the lives start together at the top.
        let slots: Vec<Slot> = if has_label {
            let unit = self.unit;
            let objects = statements.iter().filter_map(|&statement| match unit[statement].kind {
                StatementKind::Declare(object) => Some(object),
                _ => None,
            });
            objects.filter_map(|object| self.start_brief_life(object)).collect()
        } else {
            Vec::new()
        };
        statements.iter().for_each(|&statement| self.statement(statement));
        let result = last(self);
        self.lifetimes.note_scope(&slots, start);
        self.scopes.is_repeated = outer_is_repeated;
        self.release_to(depth);
        self.scopes.guards.truncate(depth);
        self.scopes.close_landings(depth);
        self.scopes.nesting -= 1;
        outer_scope.into_iter().for_each(|scope| self.close_block(scope));
        self.scopes.has_label = outer_has_label;
        result
    }

    /// Starts the life of an object that ends with the innermost scope, if its bytes are worth sharing.
    fn start_brief_life(&mut self, id: ObjectId) -> Option<Slot> {
        let object = &self.unit[id];
        let is_in_memory = object.is_address_taken || self.types.mode(object.ty) == Mode::BLK;
        let is_worthwhile = is_in_memory && (self.is_optimizing() || object.size >= LEAST_SHARED_UNOPTIMIZED);
        let is_fixed = object.storage == Storage::Automatic && object.variable_size.is_none();
        if !(is_worthwhile && is_fixed && self.scopes.nesting > 1 && self.marks_lives()) {
            return None;
        }
        let address = self.local(id);
        let ValueKind::Frame(slot, _) = self.rtl.kind(address) else { return None };
        if self.is_in_closure(address) {
            return None;
        }
        self.start_life(slot);
        self.scopes.guards.push(Guard { object: id, release: Release::Lifetime(slot) });
        Some(slot)
    }

    pub fn compound_literal(&mut self, id: ObjectId) {
        if !self.scopes.has_label && !self.scopes.is_repeated {
            self.start_brief_life(id);
        }
        self.initialize(id);
    }

    pub fn declare(&mut self, id: ObjectId) {
        let object = &self.unit[id];
        if object.storage != Storage::Automatic {
            return;
        }
        if let Some(size) = object.variable_size {
            self.allocate_array(id, size);
        } else if !self.scopes.has_label {
            self.start_brief_life(id);
        }
        if self.is_reachable() {
            if let Some(byte) = self.input.options.local_filling {
                self.fill_local(id, byte);
            }
            self.initialize(id);
        }
        if let Some(call) = object.cleanup {
            let landing = self.new_landing(call, object.location);
            self.scopes.landings.extend(landing.map(|block| (self.scopes.guards.len(), block)));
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
        self.update_jump_buffers();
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

    /// Releases what a `goto` to `target` leaves behind.
    pub fn release_all_but(&mut self, kept: &[ObjectId], target: Block) {
        let depth = self.expansions.last().map_or(0, |expansion| expansion.depth);
        self.release(depth, |guard| !matches!(guard.release, Release::Lifetime(_)) && !kept.contains(&guard.object));
        for index in (depth..self.scopes.depth()).rev().take(MOST_ENDS_PER_JUMP) {
            if let Release::Lifetime(slot) = self.scopes.guards[index].release {
                self.end_life_unless_within(slot, target);
            }
        }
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
                Release::Cleanup(call) => {
                    let passed = self.scopes.close_landings(index);
                    self.discard(call);
                    self.scopes.landings.extend(passed);
                }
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
