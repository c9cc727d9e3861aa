//! Which accesses may touch the same memory.
//!
//! Three things tell accesses apart. Those with one base are told apart by their offsets. Each address has an origin,
//! the object that it was derived from, and an address of unknown origin cannot reach an object whose own address has
//! not escaped. Last come the type and member tags that the front end gave.
//!
//! RTL has no pointer type, so the sum of an object's address and an unknown value is taken to lie in the object, as
//! C requires. A difference may lead from one object to another, so a sum with one has no known origin. Where a
//! function treats addresses as integers, any computed address may *stray* from its object to one that has escaped. So
//! may an address in a symbol that a linker script could have defined, which marks a place and is no object.
//!
//! Storage can be reused for another type, so tags show only that a load does not need an earlier store. A pass that
//! changes the order of two writes compares them [untyped](Reference::untyped).

use cranelift_entity::EntityRef;
use rcc_machine::Code;
use rcc_rtl::analysis::ControlFlow;
use rcc_rtl::{Context, Effects, Function, Insn, InsnData, Op, Slot, SlotKind, Symbol, SymbolKind, Value, ValueKind};
use rustc_hash::FxHashSet;

/// Memory that is distinct from every other `Object`.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Object {
    Slot(Slot),
    Symbol(Symbol),
    /// What `malloc` or `alloca` returned.
    Allocation(Value),
    /// What a `restrict` parameter points to.
    Restricted(Value),
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Origin {
    Object(Object),
    /// A parameter of the function: it points to something that was there before the call.
    Caller,
    /// It may point into any object that has escaped.
    Unknown,
    /// Like `Unknown`, and so is its sum with an object's address.
    Distance,
    /// It may point into any object at all.
    Anywhere,
}

impl Origin {
    fn join(self, other: Origin) -> Origin {
        match (self, other) {
            _ if self == other => self,
            (Origin::Anywhere, _) | (_, Origin::Anywhere) => Origin::Anywhere,
            (Origin::Distance, _) | (_, Origin::Distance) => Origin::Distance,
            _ => Origin::Unknown,
        }
    }

    fn plus(self, other: Origin) -> Origin {
        match (self, other) {
            (Origin::Object(_), Origin::Object(_)) => Origin::Distance,
            (object @ Origin::Object(_), Origin::Unknown | Origin::Caller)
            | (Origin::Unknown | Origin::Caller, object @ Origin::Object(_)) => object,
            _ => self.join(other).join(Origin::Unknown),
        }
    }
}

/// An address without its constant offset.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Base {
    Slot(Slot),
    Symbol(Symbol),
    Value(Value),
    Absolute,
}

/// Splits an address into a base and a constant offset.
pub fn split_address(function: &Function, address: Value) -> (Base, i64) {
    let (mut address, mut offset) = (function.resolve(address), 0i64);
    // Canonical addresses need one step. The limit keeps a long chain of increments linear.
    for _ in 0..4 {
        let Some(data) = function.definition(address).filter(|data| matches!(data.op, Op::Pure(Code::Plus))) else {
            break;
        };
        let Some(addend) = function.integer(function.resolve(data.argument(1))) else { break };
        (address, offset) = (function.resolve(data.argument(0)), offset.wrapping_add(addend));
    }
    let (base, start) = match function.kind(address) {
        ValueKind::Frame(slot, start) => (Base::Slot(slot), start),
        ValueKind::Symbol(symbol, start) => (Base::Symbol(symbol), start),
        ValueKind::Integer(start) => (Base::Absolute, start),
        _ => (Base::Value(address), 0),
    };
    (base, function.word_mode().wrap(offset.wrapping_add(start)))
}

/// The bytes that an access touches.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Reference {
    pub base: Base,
    pub offset: i64,
    /// [`Reference::UNBOUNDED`] where it is not a constant.
    pub size: u64,
    pub origin: Origin,
    /// No address of another origin can reach it.
    pub is_private: bool,
    /// It may also lie in any object that has escaped.
    pub may_stray: bool,
    pub is_read_only: bool,
    pub type_tag: u8,
    pub member_tag: u16,
}

impl Reference {
    pub const UNBOUNDED: u64 = 1 << 62;

    /// Offsets are compared if the bases are the same, so the base must not be redefined between the two accesses.
    #[inline]
    pub fn may_alias(&self, other: &Reference) -> bool {
        if self.base == other.base {
            return self.overlaps(other);
        }
        let differ = |first: u16, second: u16| first != second && first != 0 && second != 0;
        if differ(self.type_tag.into(), other.type_tag.into()) || differ(self.member_tag, other.member_tag) {
            return false;
        }
        if self.ends_before_member(other) || other.ends_before_member(self) {
            return false;
        }
        match (self.origin, other.origin) {
            (Origin::Anywhere, _) | (_, Origin::Anywhere) => true,
            (Origin::Object(first), Origin::Object(second)) if first == second => true,
            _ if self.may_stray || other.may_stray => {
                (self.may_stray || !self.is_private) && (other.may_stray || !other.is_private)
            }
            (Origin::Object(_), Origin::Object(_)) => false,
            (Origin::Object(object), Origin::Caller) | (Origin::Caller, Origin::Object(object))
                if !matches!(object, Object::Symbol(_)) =>
            {
                false
            }
            _ => !self.is_private && !other.is_private,
        }
    }

    /// A structure begins within its object, so a member lies at least as far into the object as into the structure.
    #[inline]
    fn ends_before_member(&self, member: &Reference) -> bool {
        let end = u64::try_from(self.offset).map_or(u64::MAX, |offset| offset + self.size);
        matches!(self.base, Base::Symbol(_) | Base::Slot(_)) && !self.may_stray && end < member.member_tag.into()
    }

    fn overlaps(&self, other: &Reference) -> bool {
        let distance = i128::from(other.offset) - i128::from(self.offset);
        distance < self.size.into() && -distance < other.size.into()
    }

    /// Where `inner` starts within this, if it lies wholly within.
    #[inline]
    pub fn position_of(&self, inner: &Reference) -> Option<u64> {
        let position = u64::try_from(inner.offset.checked_sub(self.offset)?).ok()?;
        let is_inside = self.size < Reference::UNBOUNDED && position + inner.size <= self.size;
        (self.base == inner.base && is_inside).then_some(position)
    }

    /// The same bytes, whatever type they are accessed as.
    pub fn untyped(self) -> Reference {
        Reference { type_tag: 0, member_tag: 0, ..self }
    }

    /// The object that it is sure to lie in.
    #[inline]
    pub fn object(&self) -> Option<Object> {
        match self.origin {
            Origin::Object(object) if !self.may_stray => Some(object),
            _ => None,
        }
    }

    /// Whether only this function's own accesses can touch it.
    #[inline]
    pub fn is_hidden_from_calls(&self) -> bool {
        self.is_private && matches!(self.object(), Some(Object::Slot(_) | Object::Allocation(_)))
    }
}

/// A symbol of a linker script is declared as an array of no size, or as a scalar of at most this many bytes.
const LARGEST_MARK: u64 = 8;

/// How far back the origin of a value newer than the analysis is sought.
const NEW_VALUE_DEPTH: u32 = 6;

pub struct Aliases<'a> {
    context: &'a Context<'a>,
    origins: Vec<Option<Origin>>,
    escaped: FxHashSet<Object>,
}

impl<'a> Aliases<'a> {
    pub fn new(function: &Function, context: &'a Context<'a>, flow: &ControlFlow) -> Aliases<'a> {
        let mut aliases = Aliases { context, origins: vec![None; function.value_count()], escaped: Default::default() };
        for (&parameter, passed) in function[function.entry()].parameters.iter().zip(&function.signature.parameters) {
            let origin = if passed.restrict { Origin::Object(Object::Restricted(parameter)) } else { Origin::Caller };
            aliases.origins[parameter.index()] = Some(origin);
        }
        while aliases.propagate(function, flow) {}
        aliases.find_escapes(function, flow);
        aliases
    }

    /// The objects whose addresses this function lets out of sight, in no fixed order.
    pub fn escaped(&self) -> impl Iterator<Item = Object> + '_ {
        self.escaped.iter().copied()
    }

    /// One sweep. Returns whether a backward edge changed the origin of a parameter.
    fn propagate(&mut self, function: &Function, flow: &ControlFlow) -> bool {
        let mut is_changed = false;
        for &block in &flow.order {
            for parameter in &function[block].parameters {
                self.origins[parameter.index()].get_or_insert(Origin::Unknown);
            }
            for data in function[block].insns.iter().map(|&insn| &function[insn]) {
                for &result in data.results() {
                    self.merge(result, self.derive(function, data, 0));
                }
            }
            for edge in &function[block].edges {
                let is_backward = flow.position(edge.target) <= flow.position(block);
                for (&parameter, &argument) in function[edge.target].parameters.iter().zip(&edge.arguments) {
                    if !self.is_null(function, argument) {
                        is_changed |= self.merge(parameter, self.origin(function, argument)) && is_backward;
                    }
                }
            }
        }
        is_changed
    }

    fn is_null(&self, function: &Function, value: Value) -> bool {
        function.integer(value) == Some(0) && self.context.options.null_is_invalid
    }

    fn merge(&mut self, value: Value, origin: Origin) -> bool {
        let entry = &mut self.origins[value.index()];
        let merged = entry.map_or(origin, |earlier| earlier.join(origin));
        entry.replace(merged) != Some(merged)
    }

    pub fn origin(&self, function: &Function, value: Value) -> Origin {
        self.origin_within(function, value, NEW_VALUE_DEPTH)
    }

    #[inline]
    fn origin_within(&self, function: &Function, value: Value, depth: u32) -> Origin {
        let value = function.resolve(value);
        if let Some(&Some(origin)) = self.origins.get(value.index()) {
            return origin;
        }
        match function.kind(value) {
            ValueKind::Frame(slot, _) => Origin::Object(Object::Slot(slot)),
            ValueKind::Symbol(symbol, _) => Origin::Object(Object::Symbol(self.context.module.aliased(symbol))),
            ValueKind::Result(insn) if depth > 0 => self.derive(function, &function[insn], depth - 1),
            ValueKind::Result(_) | ValueKind::Parameter(_) => Origin::Anywhere,
            _ => Origin::Unknown,
        }
    }

    /// The origin of the results of an insn.
    fn derive(&self, function: &Function, data: &InsnData, depth: u32) -> Origin {
        let origin = |index: usize| self.origin_within(function, data.argument(index), depth);
        let is_constant = |index: usize| function.integer(data.argument(index)).is_some();
        match data.op {
            Op::Pure(Code::Plus | Code::Minus) if is_constant(1) => origin(0),
            Op::Pure(Code::And) if function.integer(data.argument(1)).is_some_and(|mask| mask < 0) => origin(0),
            Op::Pure(Code::Plus) => origin(0).plus(origin(1)),
            Op::ThreadAddress => origin(0),
            Op::Pure(Code::Minus) if is_index(function, data.argument(1)) => origin(0).plus(Origin::Unknown),
            Op::Pure(Code::Minus) => match (origin(0), origin(1)) {
                (Origin::Object(left), Origin::Object(right)) if left == right => Origin::Unknown,
                (left, right) => left.join(right).join(Origin::Distance),
            },
            Op::Pure(Code::Neg | Code::Not) if !is_index(function, data.argument(0)) => Origin::Distance,
            Op::Pure(Code::IfThenElse) => origin(1).join(origin(2)),
            Op::StackAllocate => Origin::Object(Object::Allocation(data.result())),
            Op::Call(_) if data.result_count == 1 => match function.kind(data.argument(0)) {
                ValueKind::Symbol(callee, _) if self.context.module[callee].attributes.allocates => {
                    Origin::Object(Object::Allocation(data.result()))
                }
                _ => Origin::Unknown,
            },
            _ => Origin::Unknown,
        }
    }

    fn find_escapes(&mut self, function: &Function, flow: &ControlFlow) {
        for &block in &flow.order {
            for data in function[block].insns.iter().map(|&insn| &function[insn]) {
                let (arguments, derived) = match data.op {
                    Op::Pure(code) if code.is_comparison() => continue,
                    Op::Load | Op::BlockCopy | Op::Branch(_) | Op::IsConstant | Op::ObjectSize(_) => continue,
                    Op::Pure(Code::Minus) if self.is_distance(function, data) => continue,
                    Op::Store | Op::BlockSet => (&data.arguments()[1..], None),
                    // To call an object is to read it, but a function's own name gives nothing away.
                    Op::Call(_) | Op::TailCall(_) if self.is_function(function, data.argument(0)) => {
                        (&data.arguments()[1..], None)
                    }
                    Op::Pure(_) | Op::ThreadAddress => (data.arguments(), Some(data.result())),
                    _ => (data.arguments(), None),
                };
                arguments.iter().for_each(|&argument| self.note_use(function, argument, derived));
            }
            for edge in &function[block].edges {
                for (&parameter, &argument) in function[edge.target].parameters.iter().zip(&edge.arguments) {
                    self.note_use(function, argument, Some(parameter));
                }
            }
        }
    }

    fn is_function(&self, function: &Function, value: Value) -> bool {
        match function.kind(value) {
            ValueKind::Symbol(symbol, _) => self.context.module[symbol].kind == SymbolKind::Function,
            _ => false,
        }
    }

    fn is_distance(&self, function: &Function, difference: &InsnData) -> bool {
        self.origin(function, difference.argument(0)) == self.origin(function, difference.argument(1))
    }

    /// An address escapes unless it is used to derive another in the same object.
    #[inline]
    fn note_use(&mut self, function: &Function, value: Value, derived: Option<Value>) {
        if let origin @ Origin::Object(object) = self.origin(function, value)
            && derived.is_none_or(|derived| self.origins[derived.index()] != Some(origin))
        {
            self.escaped.insert(object);
        }
    }

    pub fn has_escaped(&self, function: &Function, object: Object) -> bool {
        let is_exposed = match object {
            Object::Symbol(symbol) => !self.context.module[symbol].usage.is_private,
            Object::Slot(slot) if function[slot].kind == SlotKind::Outgoing => true,
            // `StackRestore` frees it without naming it.
            Object::Allocation(value)
                if function.definition(value).is_some_and(|data| data.op == Op::StackAllocate) =>
            {
                true
            }
            _ => function.calls_returns_twice,
        };
        is_exposed || self.escaped.contains(&object)
    }

    /// `size` bytes at `address`, of any type.
    pub fn bytes_at(&self, function: &Function, address: Value, size: u64) -> Reference {
        let (base, offset) = split_address(function, address);
        let origin = self.origin(function, address);
        let (is_private, is_read_only) = match origin {
            Origin::Object(object @ Object::Symbol(symbol)) => {
                (!self.has_escaped(function, object), self.context.module[symbol].read_only)
            }
            Origin::Object(object) => (!self.has_escaped(function, object), false),
            _ => (false, false),
        };
        let may_stray = matches!(origin, Origin::Object(object) if self.may_stray(function, object, base, offset));
        let is_read_only = is_read_only && !may_stray;
        Reference { base, offset, size, origin, is_private, may_stray, is_read_only, type_tag: 0, member_tag: 0 }
    }

    /// Whether an address that was derived from `object` may lie in another.
    fn may_stray(&self, function: &Function, object: Object, base: Base, offset: i64) -> bool {
        let (size, may_be_mark) = match object {
            Object::Restricted(_) => return false,
            Object::Allocation(value) => return function.converts_addresses && base != Base::Value(value),
            Object::Slot(slot) => (function[slot].size, false),
            Object::Symbol(symbol) => {
                let data = &self.context.module[symbol];
                (data.size, !data.is_defined && data.size <= LARGEST_MARK)
            }
        };
        (function.converts_addresses || may_be_mark) && (matches!(base, Base::Value(_)) || offset as u64 >= size)
    }

    /// What a `Load` or a `BlockCopy` reads.
    pub fn read(&self, function: &Function, insn: Insn) -> Option<Reference> {
        let data = &function[insn];
        match data.op {
            Op::Load => Some(self.scalar(function, data)),
            Op::BlockCopy => Some(self.block(function, data, 1)),
            _ => None,
        }
    }

    /// What a `Store`, a `BlockCopy`, a `BlockSet` or a lifetime mark writes.
    pub fn written(&self, function: &Function, insn: Insn) -> Option<Reference> {
        let data = &function[insn];
        match data.op {
            Op::Store => Some(self.scalar(function, data)),
            Op::BlockCopy | Op::BlockSet => Some(self.block(function, data, 0)),
            Op::LifetimeStart(slot) | Op::LifetimeEnd(slot) => Some(Reference {
                base: Base::Slot(slot),
                offset: 0,
                size: function[slot].size,
                origin: Origin::Object(Object::Slot(slot)),
                is_private: !self.has_escaped(function, Object::Slot(slot)),
                may_stray: false,
                is_read_only: false,
                type_tag: 0,
                member_tag: 0,
            }),
            _ => None,
        }
    }

    fn scalar(&self, function: &Function, data: &InsnData) -> Reference {
        let size = if data.access.mode.is_scalable() { Reference::UNBOUNDED } else { data.access.mode.bytes().into() };
        let reference = self.bytes_at(function, data.argument(0), size);
        Reference { type_tag: data.access.type_tag, member_tag: data.access.member_tag, ..reference }
    }

    fn block(&self, function: &Function, data: &InsnData, address: usize) -> Reference {
        let size = function.integer(function.resolve(data.argument(2))).map_or(u64::MAX, |size| size as u64);
        self.bytes_at(function, data.argument(address), size.min(Reference::UNBOUNDED))
    }

    /// Whether `insn` may change the bytes of `reference`, or let another thread's change be seen.
    pub fn may_write(&self, function: &Function, insn: Insn, reference: &Reference) -> bool {
        let effects = function.effects(insn);
        if !effects.intersects(Effects::WRITES) || reference.is_read_only {
            return false;
        }
        if is_barrier(function, insn) && !reference.is_hidden_from_calls() {
            return true;
        }
        self.written(function, insn).is_some_and(|written| written.may_alias(reference))
    }

    /// Whether `insn` may read the bytes of `reference`. Leaving the function does not count.
    pub fn may_read(&self, function: &Function, insn: Insn, reference: &Reference) -> bool {
        if !function.effects(insn).intersects(Effects::READS) {
            return false;
        }
        if is_barrier(function, insn) && !reference.is_hidden_from_calls() {
            return true;
        }
        self.read(function, insn).is_some_and(|read| read.may_alias(reference))
    }

    /// Whether the bytes can be read anywhere in the function without a fault.
    pub fn is_dereferenceable(&self, function: &Function, reference: &Reference) -> bool {
        let size = match reference.base {
            Base::Slot(slot) => function[slot].size,
            Base::Symbol(symbol) if !self.context.module[symbol].may_be_absent() => self.context.module[symbol].size,
            _ => return false,
        };
        u64::try_from(reference.offset).is_ok_and(|offset| offset + reference.size <= size)
    }
}

/// Whether a value is plainly a number, and not an address.
fn is_index(function: &Function, value: Value) -> bool {
    let op = function.definition(value).map(|data| data.op);
    matches!(op, Some(Op::Pure(Code::Ashift | Code::Mult | Code::SignExtend | Code::ZeroExtend)))
}

/// Whether an insn that touches memory may touch more than its operands say.
pub fn is_barrier(function: &Function, insn: Insn) -> bool {
    match function[insn].op {
        Op::Load | Op::Store => function.effects(insn) == Effects::ALL,
        Op::BlockCopy | Op::BlockSet | Op::LifetimeStart(_) | Op::LifetimeEnd(_) => false,
        _ => true,
    }
}
