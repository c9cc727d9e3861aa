//! What the back end's passes are given: the common context, and what they keep from function to function.

use std::cell::{OnceCell, RefCell};
use std::ops::{Deref, DerefMut};

use cranelift_entity::SecondaryMap;
use rcc_machine::{Id, Mode, RegisterSet, Relocation};
use rcc_rtl::{Module, Symbol};
use rustc_hash::FxHashMap;

use crate::notes::{FunctionNotes, StackUsage};
use crate::{allocate, anchors, combine, debug, frame, inline_asm, output, rewrite, riscv, select};

pub struct Context<'a> {
    pub common: rcc_rtl::Context<'a>,
    pub unit: &'a mut Unit,
    pub facts: &'a Facts,
}

/// What has been decided and written of the translation unit.
#[derive(Default)]
pub struct Unit {
    pub asm_checks: inline_asm::hazards::Checks,
    pub stack_usage: SecondaryMap<Symbol, Option<StackUsage>>,
    pub call_sites: SecondaryMap<Symbol, crate::notes::CallSites>,
    /// The symbols that the output so far defines or refers to.
    pub is_in_output: SecondaryMap<Symbol, bool>,
    pub records: debug::Records,
    /// The instruction that `-fwhy-not` asks about has been used on its line.
    pub is_question_moot: std::cell::Cell<bool>,
    pub(crate) has_thread_locals: bool,
    /// The registers that a call of a finished function changes, if that is known.
    pub(crate) clobbers: SecondaryMap<Symbol, Option<RegisterSet>>,
    pub(crate) notes: SecondaryMap<Symbol, FunctionNotes>,
    pub(crate) anchors: anchors::Anchors,
    /// The literals that hold constants.
    pub(crate) constant_pool: FxHashMap<(Mode, u128), Symbol>,
    pub(crate) count_tables: FxHashMap<(rcc_machine::Code, Mode), Symbol>,
    pub(crate) written_functions: Vec<Symbol>,
    /// The position before which asms and objects have been written out, where the source's order is kept.
    pub(crate) written_up_to: u32,
}

impl Unit {
    pub fn new(module: &Module) -> Unit {
        Unit { has_thread_locals: module.symbols.values().any(|symbol| symbol.tls.is_some()), ..Unit::default() }
    }
}

/// What has been looked up in the description, for one target. Each is found when it is first wanted.
#[derive(Default)]
pub struct Facts {
    hooks: OnceCell<riscv::Hooks>,
    pushes: OnceCell<frame::Pushes>,
    pub(crate) controls: OnceCell<output::Controls>,
    pub(crate) low_part: OnceCell<Id<Relocation>>,
    pub(crate) has_wide_patterns: OnceCell<bool>,
    /// For each insn, the position of the builtin that stands for it.
    pub(crate) builtins: OnceCell<rustc_hash::FxHashMap<rcc_machine::InsnCode, usize>>,
    pub(crate) readings: OnceCell<combine::Readings>,
    pub(crate) reach: OnceCell<rewrite::Reach>,
    pub(crate) matches: select::Matches,
    pub(crate) choices: select::Remembered,
    pub(crate) prices: RefCell<select::estimate::Prices>,
    pub(crate) transfers: frame::FoundTransfers,
    pub(crate) short_forms: RefCell<allocate::ShortForms>,
}

impl<'a> Context<'a> {
    pub(crate) fn hooks(&self) -> &'a riscv::Hooks {
        self.facts.hooks.get_or_init(|| riscv::Hooks::new(self.machine))
    }

    pub(crate) fn pushes(&self) -> &'a frame::Pushes {
        self.facts.pushes.get_or_init(|| frame::Pushes::new(self.machine))
    }
}

impl<'a> Deref for Context<'a> {
    type Target = rcc_rtl::Context<'a>;

    #[inline]
    fn deref(&self) -> &Self::Target {
        &self.common
    }
}

impl DerefMut for Context<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.common
    }
}
