//! Nested functions.
//!
//! What a function shares with those inside it lies in one slot, its *closure*. A nested function is passed the address
//! of its parent's as its *static chain*, and each closure starts with its own function's chain, which leads further
//! out. The address of a nested function is that of a *trampoline* in its parent's closure: a few instructions that load
//! the chain and jump. A function that needs no chain needs no trampoline either.

use std::rc::Rc;

use rcc_base::{Location, Name};
use rcc_front::{FunctionId, ObjectId, Type};
use rcc_machine::Code;
use rcc_rtl::{FileScopeAsm, Op, TRAMPOLINE, Value, ValueKind, Visibility};
use rustc_hash::FxHashMap;

use crate::body::Lowering;
use crate::memory::Memory;

/// The instructions of a trampoline. The chain and the function's address follow them.
const CODE_BYTES: u64 = 16;
const CODE_ALIGNMENT: u32 = 4;

/// Which word of a jump buffer holds the stack pointer.
const STACK_POINTER_WORD: u64 = 2;

/// Where things are in a closure.
#[derive(Default)]
pub struct Closure {
    objects: FxHashMap<ObjectId, u64>,
    trampolines: FxHashMap<FunctionId, u64>,
    size: u64,
    alignment: u32,
}

impl Closure {
    fn add(&mut self, size: u64, alignment: u32) -> u64 {
        let offset = self.size.next_multiple_of(alignment.into());
        (self.size, self.alignment) = (offset.saturating_add(size).min(i64::MAX as u64), self.alignment.max(alignment));
        offset
    }
}

/// The closures that a function can reach.
#[derive(Default)]
pub struct Frames {
    pub own: Option<Value>,
    pub chain: Option<Value>,
}

impl Lowering<'_, '_> {
    fn closure(&mut self, function: FunctionId) -> Rc<Closure> {
        if let Some(closure) = self.symbols.closures.get(&function) {
            return closure.clone();
        }
        let (word, mut closure) = (self.word.bytes(), Closure::default());
        closure.add(word.into(), word);
        let shared = &self.unit[function].body.as_ref().expect("a parent has a body").shared;
        for &id in &shared.objects {
            let object = &self.unit[id];
            let offset = match object.variable_size {
                Some(_) => closure.add(word.into(), word),
                None => closure.add(object.size, self.local_alignment(object)),
            };
            closure.objects.insert(id, offset);
        }
        for &inner in shared.functions.iter().filter(|&&inner| self.parent_to_pass(inner).is_some()) {
            let offset = closure.add(CODE_BYTES + 2 * u64::from(word), word);
            closure.trampolines.insert(inner, offset);
        }
        self.symbols.closures.entry(function).or_insert(closure.into()).clone()
    }

    /// The function whose closure this one takes as its chain.
    fn parent_to_pass(&self, function: FunctionId) -> Option<FunctionId> {
        self.unit[function].nesting.filter(|nesting| nesting.has_chain).map(|nesting| nesting.parent)
    }

    /// Comes before the parameters are received, since some may live in the closure.
    pub fn open_closure(&mut self) {
        if self.parent_to_pass(self.function).is_some() {
            self.frames.chain = self.rtl[self.rtl.entry()].parameters.last().copied();
        }
        let shared = &self.body.shared;
        if shared.functions.is_empty() {
            return;
        }
        let closure = self.closure(self.function);
        let memory = self.new_slot(closure.size, closure.alignment).untyped();
        self.frames.own = Some(memory.base);
        self.assess_closure(memory.base, &shared.objects);
        for id in &shared.objects {
            let address = self.address(memory.at(closure.objects[id]));
            self.locals.insert(*id, address);
        }
        if let Some(chain) = self.frames.chain {
            self.store_scalar(memory, Type::VOID_POINTER, chain);
        }
        // A trampoline is written when its address is first taken. Until then it has no chain.
        let null = self.word_constant(0);
        for offset in shared.functions.iter().filter_map(|inner| closure.trampolines.get(inner)) {
            self.store_scalar(memory.at(offset + CODE_BYTES), Type::VOID_POINTER, null);
        }
    }

    /// Whether an object shares its slot with others.
    pub fn is_in_closure(&self, address: Value) -> bool {
        let slot = |value| if let ValueKind::Frame(slot, _) = self.rtl.kind(value) { Some(slot) } else { None };
        [self.frames.own, self.sanitizing.guarded_frame].into_iter().flatten().any(|own| slot(own) == slot(address))
    }

    /// The closure of this function, or of one around it.
    fn closure_address(&mut self, owner: FunctionId) -> Value {
        if owner == self.function {
            return self.frames.own.expect("a parent has a closure");
        }
        let mut address = self.frames.chain.expect("what reaches outwards has a chain");
        let mut function = self.function;
        while let Some(parent) = self.parent_to_pass(function).filter(|&parent| parent != owner) {
            address = self.load_scalar(Memory::new(address, self.word.bytes()).untyped(), Type::VOID_POINTER);
            function = parent;
        }
        address
    }

    /// The address of a local of an enclosing function.
    pub fn outer_local(&mut self, id: ObjectId) -> Option<Value> {
        let mut function = self.function;
        loop {
            function = self.parent_to_pass(function)?;
            if let Some(&offset) = self.closure(function).objects.get(&id) {
                let address = self.closure_address(function);
                return Some(self.rtl.offset(address, offset as i64));
            }
        }
    }

    /// What a call of the function must pass as its chain.
    pub fn chain_for(&mut self, callee: FunctionId) -> Option<Value> {
        self.parent_to_pass(callee).map(|parent| self.closure_address(parent))
    }

    /// The address by which anything may call a function.
    pub fn function_address(&mut self, function: FunctionId) -> Value {
        let symbol = self.symbols.function(function);
        let entry = self.rtl.symbol_address(symbol, 0);
        let Some(parent) = self.parent_to_pass(function) else { return entry };

        let (chain, word) = (self.closure_address(parent), self.word.bytes());
        let trampoline = Memory::new(chain, word).untyped().at(self.closure(parent).trampolines[&function]);
        let start = self.address(trampoline);
        let stored_chain = self.load_scalar(trampoline.at(CODE_BYTES), Type::VOID_POINTER);
        let is_new = self.compare_constant(Code::Eq, stored_chain, 0);
        self.unless(is_new, [], |this| {
            let (code, size) = (this.trampoline_code(), this.word_constant(CODE_BYTES));
            this.copy(trampoline, code, size);
            this.store_scalar(trampoline.at(CODE_BYTES), Type::VOID_POINTER, chain);
            this.store_scalar(trampoline.at(CODE_BYTES + u64::from(word)), Type::VOID_POINTER, entry);
            let end = this.rtl.offset(start, CODE_BYTES as i64);
            this.clear_cache(start, end);
            []
        });
        start
    }

    /// The instructions that trampolines are copied from, which the unit carries with it.
    fn trampoline_code(&mut self) -> Memory {
        let module = &mut self.symbols.module;
        if module.lookup(Name::new(TRAMPOLINE)).is_none() {
            let text = format!(".set .Lword, {}\n{}", self.word.bytes(), include_str!("trampoline.s"));
            module.asms.push(FileScopeAsm { text: Name::new(&text), location: Location::NONE, position: u32::MAX - 1 });
        }
        let symbol = self.symbols.library_function(TRAMPOLINE);
        self.symbols.module[symbol].visibility = Visibility::Hidden;
        Memory::new(self.rtl.symbol_address(symbol, 0), CODE_ALIGNMENT)
    }

    /// After the stack has grown. A jump from a nested function must not take back what has been allocated.
    pub fn update_jump_buffers(&mut self) {
        for &buffer in &self.body.shared.jump_buffers {
            let (memory, top) = (self.automatic(buffer), self.rtl.value(Op::StackSave, self.word, &[]));
            let word = memory.untyped().at(STACK_POINTER_WORD * u64::from(self.word.bytes()));
            self.store_scalar(word, Type::VOID_POINTER, top);
        }
    }
}
