//! What a function carries for the debugger. It all lies beside the code, so no pass behaves differently under `-g`.
//!
//! Every insn has a [`Scope`], which says what was true of the source where the insn came from: the inlined call, the
//! block, and the value of each variable that is not in memory. That stays true wherever the insn moves, and a replaced
//! value is followed through its alias. So only the passes that copy definitions, or that let a value change in bits
//! which nothing reads, have anything to keep up. After allocation, [`Note`]s say which registers the values are in.

use std::rc::Rc;

use cranelift_entity::SecondaryMap;
use rcc_base::Location;
use rcc_machine::Register;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::{Block, Function, Insn, Lexical, Scope, Slot, Symbol, Value, ValueKind, Variable};

/// How many bindings a scope may have, and all the scopes of a function. The variables beyond are optimized out.
pub const MOST_BINDINGS: usize = 200;
const BINDING_BUDGET: usize = 4_000_000;

#[derive(Clone, Debug)]
pub struct ScopeData {
    pub function: Symbol,
    /// The first scope of this copy of that function's body.
    pub body: Scope,
    /// The call that was inlined, and the scope that it stood in.
    pub call: Option<(Location, Scope)>,
    pub block: Lexical,
    /// They include those of the callers.
    bindings: Option<Rc<[Binding]>>,
}

impl ScopeData {
    pub fn new(function: Symbol, body: Scope, call: Option<(Location, Scope)>, block: Lexical) -> ScopeData {
        ScopeData { function, body, call, block, bindings: None }
    }

    pub fn bindings(&self) -> &[Binding] {
        self.bindings.as_deref().unwrap_or_default()
    }
}

/// A variable in one copy of its function's body.
pub type Owner = (Scope, Variable);

/// The value of some bytes of a variable.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Binding {
    pub owner: Owner,
    pub offset: u32,
    pub size: u8,
    /// The value is the address of the whole variable.
    pub is_address: bool,
    pub held: Held,
}

/// Constants are spelled out, since interning one for a binding could change the numbering of the code's values.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Held {
    Value(Value),
    Number(u64),
    Symbol(Symbol, i64),
    Frame(Slot, i64),
}

/// A variable that lives in the frame.
#[derive(Clone, Copy, Debug)]
pub struct Home {
    pub owner: Owner,
    pub slot: Slot,
    pub offset: i64,
    /// The slot holds its address.
    pub is_address: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Holder {
    Register(Register),
    Slot(Slot),
}

pub type Holdings = SmallVec<[(Holder, Value); 1]>;

/// What an allocated insn does to the whereabouts of values, besides overwriting registers.
#[derive(Clone, Debug, Default)]
pub struct Note {
    pub before: Holdings,
    /// A copy, a spill or a reload: to the first from the second.
    pub moves: Option<(Holder, Option<Holder>)>,
    pub after: Holdings,
}

/// An offset from a register, or else from the caller's stack pointer.
pub type FrameAddress = (Option<Register>, i64);

#[derive(Clone, Debug, Default)]
pub struct FunctionDebug {
    pub homes: Vec<Home>,
    /// The bound values that insns defined before allocation, each with its position among the results.
    pub definitions: Vec<(Insn, u8, Value)>,
    /// Where allocation put each block's parameters.
    pub arrivals: SecondaryMap<Block, Holdings>,
    pub notes: FxHashMap<Insn, Note>,
    pub slot_addresses: SecondaryMap<Slot, Option<FrameAddress>>,
    binding_count: usize,
}

impl Function {
    /// Starts keeping what the debugger needs. `block` is the function's outermost.
    pub fn start_debugging(&mut self, block: Lexical) {
        self.debug = Some(Box::default());
        self.scopes[Scope::default()].block = block;
    }

    /// A scope, and those of the inlined calls that it lies within.
    pub fn callers(&self, scope: Scope) -> impl Iterator<Item = &ScopeData> {
        std::iter::successors(Some(&self.scopes[scope]), |data| data.call.map(|(_, caller)| &self.scopes[caller]))
    }

    /// Whether some variable may be bound to a value.
    pub fn has_bindings(&self) -> bool {
        self.debug.as_ref().is_some_and(|debug| debug.binding_count > 0)
    }

    pub fn set_bindings(&mut self, scope: Scope, bindings: &[Binding]) {
        let Some(debug) = &mut self.debug else { return };
        let kept = &bindings[bindings.len().saturating_sub(MOST_BINDINGS)..];
        debug.binding_count += kept.len().saturating_sub(self.scopes[scope].bindings().len());
        self.scopes[scope].bindings = (!kept.is_empty() && debug.binding_count < BINDING_BUDGET).then(|| kept.into());
    }

    /// A scope that is `model` in all but its bindings.
    pub fn scope_with(&mut self, model: Scope, bindings: &[Binding]) -> Scope {
        if self.scopes[model].bindings() == bindings {
            return model;
        }
        let scope = self.scopes.push(ScopeData { bindings: None, ..self.scopes[model] });
        self.set_bindings(scope, bindings);
        scope
    }

    /// The scope of code that stands for code of both.
    pub fn common_scope(&mut self, first: Scope, second: Scope) -> Scope {
        let mut bindings = self.scopes[first].bindings().to_vec();
        bindings.retain(|binding| self.scopes[second].bindings().contains(binding));
        self.scope_with(first, &bindings)
    }

    /// Follows a binding's aliases, and spells out its constant. One that is too wide to spell is lost.
    pub fn settled(&self, binding: Binding) -> Option<Binding> {
        let Held::Value(value) = binding.held else { return Some(binding) };
        let value = self.resolve(value);
        let held = match (self.kind(value), self.bits(value)) {
            (_, Some(_)) if binding.size > 8 => return None,
            (_, Some(bits)) => Held::Number(u64::try_from(bits).ok()?),
            (ValueKind::Symbol(symbol, offset), _) => Held::Symbol(symbol, offset),
            (ValueKind::Frame(slot, offset), _) => Held::Frame(slot, offset),
            _ => Held::Value(value),
        };
        Some(Binding { held, ..binding })
    }

    /// Replaces every binding with those that `change` gives for it.
    pub fn rebind<I: IntoIterator<Item = Binding>>(&mut self, mut change: impl FnMut(&Function, Binding) -> I) {
        if !self.has_bindings() {
            return;
        }
        let mut is_used = SecondaryMap::with_capacity(self.scopes.len());
        is_used[Scope::default()] = true;
        self.layout.iter().flat_map(|&block| &self[block].insns).for_each(|&insn| is_used[self[insn].scope] = true);
        let mut changed = Vec::new();
        for scope in self.scopes.keys() {
            changed.clear();
            if is_used[scope] {
                changed.extend(self.scopes[scope].bindings().iter().flat_map(|&binding| change(self, binding)));
            }
            if changed != self.scopes[scope].bindings() {
                self.set_bindings(scope, &changed);
            }
        }
    }

    pub fn settle_bindings(&mut self) {
        self.rebind(Function::settled);
    }

    /// Drops the bindings to values whose lowest so many bits can no longer be trusted.
    pub fn unbind(&mut self, is_spoiled: impl Fn(Value, u32) -> bool) {
        self.rebind(|_, binding| match binding.held {
            Held::Value(value) if is_spoiled(value, 8 * u32::from(binding.size)) => None,
            _ => Some(binding),
        });
    }

    /// Whether each value is bound to a variable. It settles the bindings.
    pub fn bound_values(&mut self) -> SecondaryMap<Value, bool> {
        let mut is_bound = SecondaryMap::new();
        self.rebind(|function, binding| {
            function.settled(binding).inspect(|binding| {
                if let Held::Value(value) = binding.held {
                    is_bound[value] = true;
                }
            })
        });
        is_bound
    }

    /// Gives up the variable in a slot whose stores are no longer made where the source has them.
    pub fn distrust_slot(&mut self, slot: Slot) {
        self.debug.iter_mut().for_each(|debug| debug.homes.retain(|home| home.slot != slot));
    }

    pub(crate) fn move_homes(&mut self, new_place: impl Fn(Slot) -> Option<(Slot, i64)>) {
        let moved = |slot, offset: i64| {
            new_place(slot).map_or((slot, offset), |(area, start)| (area, start.wrapping_add(offset)))
        };
        for home in self.debug.iter_mut().flat_map(|debug| &mut debug.homes) {
            (home.slot, home.offset) = moved(home.slot, home.offset);
        }
        self.rebind(|_, binding| {
            let Held::Frame(slot, offset) = binding.held else { return [binding] };
            let (slot, offset) = moved(slot, offset);
            [Binding { held: Held::Frame(slot, offset), ..binding }]
        });
    }
}
