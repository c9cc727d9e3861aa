//! The hooks: what RISC-V needs that patterns cannot say. They name operations and patterns, never instructions.

pub mod addresses;
pub mod atomics;
mod constants;

use rcc_machine::{Code, InsnCode, Leaf, Rtx, TargetMachine};

use crate::emit::standard_insn;

pub use rcc_machine::immediate::{is_small, low_part};

/// Whether the RTL sets two things, to values that C can express.
fn is_pair(machine: &TargetMachine, rtx: &Rtx) -> bool {
    let is_plain_set = |effect: &&Rtx| match machine[effect.children] {
        [place, value] => {
            effect.code == Code::Set
                && place.code != Code::Reg
                && !matches!(value.code, Code::Unspec | Code::UnspecVolatile)
        }
        _ => false,
    };
    rtx.code == Code::Parallel && machine[rtx.children].iter().filter(is_plain_set).count() >= 2
}

/// The insns that hooks are built from, found once for the target. All work on words.
pub struct Hooks {
    pub add: InsnCode,
    pub add_immediate: InsnCode,
    pub subtract: InsnCode,
    pub and_immediate: InsnCode,
    shift_left: InsnCode,
    shift_right: InsnCode,
    pub small_constant: InsnCode,
    high: InsnCode,
    absolute_address: InsnCode,
    pub relative_address: InsnCode,
    pub relative_high: InsnCode,
    got_address: InsnCode,
    pub literal_address: InsnCode,
    /// Both halves of the product of two words can be had.
    pub has_multiply: bool,
    /// Some pattern has two effects that code could have.
    pub has_pair_patterns: bool,

    chains: constants::Chains,
}

impl Hooks {
    pub fn new(machine: &TargetMachine) -> Hooks {
        let word = machine.target.word_mode();
        let find = |code: Code, leaves: &[Leaf]| {
            machine.find_insn(code, word, leaves).unwrap_or_else(|| panic!("no insn does '{code}' on {leaves:?}"))
        };
        let (register, immediate) = (Leaf::Value(word), Leaf::Integer(17));
        let named = |name| standard_insn(machine, name);
        Hooks {
            add: find(Code::Plus, &[register, register]),
            add_immediate: find(Code::Plus, &[register, immediate]),
            subtract: find(Code::Minus, &[register, register]),
            and_immediate: find(Code::And, &[register, immediate]),
            shift_left: find(Code::Ashift, &[register, immediate]),
            shift_right: find(Code::Lshiftrt, &[register, immediate]),
            small_constant: find(Code::Set, &[immediate]),
            high: named("high"),
            absolute_address: named("address_absolute"),
            relative_address: named("address_relative"),
            relative_high: named("high_relative"),
            got_address: named("address_got"),
            literal_address: named("address_literal"),
            has_multiply: [Code::Mult, Code::SmulHighpart, Code::UmulHighpart]
                .into_iter()
                .all(|code| machine.can(code, word)),
            has_pair_patterns: machine
                .patterns
                .iter()
                .any(|pattern| machine.holds(pattern.guard) && is_pair(machine, &machine[pattern.rtl])),
            chains: Default::default(),
        }
    }
}
