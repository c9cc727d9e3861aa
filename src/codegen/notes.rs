//! What the frame and the outliner leave beside a function, for the output.

use rcc_base::Location;
use rcc_machine::Register;
use rcc_rtl::{Function, Insn, Op, Symbol, Value, ValueKind};
use rustc_hash::FxHashMap;

/// No function of fewer insns grows beyond a jump's reach.
const VAST_INSN_COUNT: usize = 30_000;
const VAST_ASM_BYTES: u64 = 256 << 10;

/// Whether some jump may need the long form, which overwrites ra.
pub fn is_vast(function: &Function) -> bool {
    let counted = || function.layout.iter().map(|&block| function[block].insns.len()).sum::<usize>();
    let asm_bytes = function.asms.values().map(|asm| rcc_asm::size_bound(asm.template.as_bytes()));
    (function.insns.len() >= VAST_INSN_COUNT && counted() >= VAST_INSN_COUNT)
        || asm_bytes.fold(0, u64::saturating_add) >= VAST_ASM_BYTES
}

/// Holds the return address of an outlined run that ends in no call.
pub const OUTLINE_LINK: Register = Register::integer(5);

/// What holds after each insn of the prologue and epilogues.
pub type UnwindNotes = FxHashMap<Insn, Vec<UnwindNote>>;

#[derive(Clone, Default)]
pub struct FunctionNotes {
    /// Empty unless unwinding tables or the outliner need it.
    pub unwind: UnwindNotes,
    /// The insns that a call of a shared routine stands for.
    pub outlined: FxHashMap<Insn, Outlined>,
    /// The routines that this function's insns are written as.
    pub routines: Vec<(Symbol, Vec<Insn>)>,
}

/// A change in how to find the caller's state. Offsets are from the caller's stack pointer.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum UnwindNote {
    /// That pointer is this register plus this.
    Base(Register, i64),
    Saved(Register, i64),
    Restored(Register),
}

/// An insn's part in a run that has been outlined.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Outlined {
    /// The call is written in its place.
    First {
        callee: Value,
        ends_in_call: bool,
    },
    Later,
}

/// The stack that a function takes for itself.
#[derive(Clone, Copy, Debug)]
pub struct StackUsage {
    pub bytes: u64,
    /// It takes more by `alloca` or for an array of variable length.
    pub is_dynamic: bool,
}

/// For `-fcallgraph-info`.
#[derive(Clone, Default)]
pub struct CallSites {
    /// One through a pointer has no symbol.
    pub calls: Vec<(Option<Symbol>, Location)>,
    /// Where it takes more of the stack as it runs.
    pub allocations: Vec<Location>,
}

impl CallSites {
    pub fn of(function: &Function) -> CallSites {
        let mut sites = CallSites::default();
        for data in function.layout.iter().flat_map(|&block| &function[block].insns).map(|&insn| &function[insn]) {
            match data.op {
                Op::Call(_) | Op::TailCall(_) => match function.kind(data.arguments()[0]) {
                    ValueKind::Symbol(callee, _) => sites.calls.push((Some(callee), data.location)),
                    _ => sites.calls.push((None, data.location)),
                },
                Op::StackAllocate => sites.allocations.push(data.location),
                _ => {}
            }
        }
        sites
    }
}
