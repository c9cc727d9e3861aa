//! The text form of RTL: S-expressions in GCC's notation, which read back.
//!
//! ```text
//! (function "increment" generic (signature ((SI a0)) ((SI a0)) 0)
//!   (block 0 ((reg:SI 0))
//!     (insn 0 (set (reg:SI 2) (plus:SI (reg:SI 0) (const_int 1))) no_signed_wrap)
//!     (jump_insn 1 (return (reg:SI 2)))))
//! ```
//!
//! A constant without a mode has that of the operand before it. A selected insn is shown as its pattern's RTL,
//! followed by the pattern's name and alternative.
//!
//! The *whole* form adds what a reader of dumps can do without: places in the source, declarations and scopes for the
//! debugger, exact probabilities, and the numbering of values, insns and blocks, on which ties in the passes depend.

mod declarations;
mod join;
mod list;
mod print;
mod print_function;
mod read;
mod read_function;

use std::fmt::Debug;
use std::sync::LazyLock;

pub use join::{Joiner, Part};
pub use print::{print_function, print_module, print_parts, print_stored_module, print_symbols, print_whole_module};
pub use read::read_module;

use rcc_machine::{ArgumentKind, Code, InsnCode, Machine, Rtx};

use rcc_rtl::{AtomicOperation, Op};
use rustc_hash::FxHashMap;

/// The operations that need only their name and operands to be written down.
const PLAIN_OPERATIONS: [Op; 25] = {
    use AtomicOperation::*;
    use Op::*;
    [
        BlockCopy,
        BlockSet,
        Atomic(Exchange),
        Atomic(Add),
        Atomic(And),
        Atomic(Ior),
        Atomic(Xor),
        Atomic(Nand),
        CompareAndSwap,
        Fence,
        StackAllocate,
        StackSave,
        StackRestore,
        FrameAddress,
        ReturnAddress,
        IsConstant,
        Opaque,
        ThreadAddress,
        VectorJoin,
        Jump,
        IndirectJump,
        Return,
        Trap,
        Unreachable,
        Nop,
    ]
};

fn plain_operation(word: &str) -> Option<Op> {
    static NAMED: LazyLock<FxHashMap<String, Op>> =
        LazyLock::new(|| PLAIN_OPERATIONS.into_iter().map(|op| (keyword(&op), op)).collect());
    NAMED.get(word).copied()
}

/// The insns whose patterns have this name. A selected insn is written as its index among them.
fn insns_named<'m>(machine: &'m Machine, name: &'m str) -> impl Iterator<Item = InsnCode> + 'm {
    let patterns = machine.patterns.iter().filter(move |pattern| machine.is_text(pattern.name, name));
    patterns.flat_map(|pattern| pattern.insns().ids())
}

/// An opcode is written as its mnemonic, and its index among those that have it.
fn opcode_form(machine: &Machine, opcode: rcc_machine::OpcodeId) -> [lexpr::Value; 2] {
    let mnemonic = &machine[machine[opcode].mnemonic];
    let index = machine.opcodes_named(mnemonic).take_while(|&other| other != opcode).count() as u64;
    [lexpr::Value::string(mnemonic), index.into()]
}

/// Where a pattern's `match_operand`, `match_scratch` or `match_dup` is among the operands of a selected insn.
enum Position {
    Value(usize),
    /// The base, which the displacement follows.
    Memory(usize),
    Label,
}

fn position(machine: &Machine, code: InsnCode, leaf: &Rtx) -> Position {
    let insn = &machine[code];
    let operand = machine[insn.operands][leaf.value as usize];
    match (operand.result, operand.argument.map(usize::from)) {
        (Some(result), argument) if argument.is_none() || leaf.code != Code::MatchDup => Position::Value(result.into()),
        (_, Some(slot)) if machine[insn.arguments][slot].kind == ArgumentKind::Base => {
            Position::Memory(insn.results.len() + slot)
        }
        (_, Some(slot)) => Position::Value(insn.results.len() + slot),
        (_, None) => Position::Label,
    }
}

/// The word for an enumerator: `Atomic(Add)` is `atomic_add`.
fn keyword(value: &dyn Debug) -> String {
    let mut word = String::new();
    for character in format!("{value:?}").chars().filter(char::is_ascii_alphanumeric) {
        if character.is_ascii_uppercase() && !word.is_empty() {
            word.push('_');
        }
        word.push(character.to_ascii_lowercase());
    }
    word
}

/// Lists the boolean fields of each structure once, for the printer to read and the reader to set.
macro_rules! flags {
    (symbol $($access:tt)*) => {
        $crate::flags!(@ [$($access)*] read_only common used is_defined has_written_zeros is_named_unseen
            is_indirect is_retained)
    };
    (attributes $($access:tt)*) => {
        $crate::flags!(@ [$($access)*] inline_only opaque flatten noreturn cold allocates naked keeps_interface
            keeps_code is_profiled keeps_vectors)
    };
    (usage $($access:tt)*) => { $crate::flags!(@ [$($access)*] is_private) };
    (function $($access:tt)*) => { $crate::flags!(@ [$($access)*] calls_returns_twice converts_addresses for_size) };
    (passed $($access:tt)*) => {
        $crate::flags!(@ [$($access)*] signed restrict)
    };
    (asm $($access:tt)*) => {
        $crate::flags!(@ [$($access)*] is_basic is_volatile clobbers_memory)
    };
    (@ [mut $owner:expr] $($field:ident)*) => { [$((stringify!($field), &mut $owner.$field)),*] };
    (@ [$owner:expr] $($field:ident)*) => { [$((stringify!($field), $owner.$field)),*] };
}
use flags;
