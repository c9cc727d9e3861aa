//! Makes one store of two that put constants side by side, where they are aligned and the constant stays cheap.
//! A float constant is stored as an integer, if that can be made without a load.
//!
//! It assumes that the two are plain accesses, and that the alignment which they state is true.

use rcc_machine::Mode;
use rcc_rtl::{Access, Context, Effects, Function, Insn, Op};

use super::bytes;
use crate::analysis::{Base, split_address};
use crate::dce;
use crate::simplify::is_small;

/// How many earlier stores a store looks among for its neighbour.
const WINDOW: usize = 16;

#[derive(Clone, Copy)]
struct Store {
    insn: Insn,
    offset: i64,
    size: i64,
    /// `None` if it is not of a constant.
    bits: Option<u128>,
}

pub fn run(function: &mut Function, context: &mut Context) {
    let mut is_changed = false;
    // Stores to one base with no other access between them, and none overlapping, so that their order is free.
    let mut stores: Vec<Store> = Vec::new();
    for block in function.layout.clone() {
        let mut run_base = None;
        for position in 0..function[block].insns.len() {
            let insn = function[block].insns[position];
            if function.effects(insn) == Effects::NONE {
                continue;
            }
            let Some((base, mut store)) = as_store(function, insn) else {
                run_base = None;
                continue;
            };
            store_as_integer(function, context, store);
            let overlaps =
                |other: &Store| other.offset - store.offset < store.size && store.offset - other.offset < other.size;
            if run_base.replace(base) != Some(base) || stores.len() == WINDOW || stores.iter().any(overlaps) {
                stores.clear();
            }
            while let Some(index) = stores.iter().position(|&other| can_merge(function, context, base, other, store))
                && context.spend_fuel()
            {
                store = merge(function, stores.swap_remove(index), store);
                is_changed = true;
            }
            stores.push(store);
        }
    }
    if is_changed {
        dce::sweep(function);
    }
}

fn as_store(function: &Function, insn: Insn) -> Option<(Base, Store)> {
    let data = Some(&function[insn]).filter(|data| data.op == Op::Store && data.access.is_plain())?;
    let (base, offset) = split_address(function, data.argument(0));
    let bits = function.bits(data.argument(1)).map(|bits| bits & data.access.mode.mask());
    i32::try_from(offset).is_ok().then(|| (base, Store { insn, offset, size: data.access.mode.bytes().into(), bits }))
}

fn store_as_integer(function: &mut Function, context: &Context, store: Store) {
    /// Any 32 bits take two instructions to make, and so do this many at the top of a longer word.
    const UPPER_BITS: u32 = 20;
    let (Some(bits), mode @ (Mode::SF | Mode::DF)) = (store.bits, function[store.insn].access.mode) else { return };
    let integer = bytes::container(mode);
    let is_quick = integer == Mode::SI || bits.trailing_zeros() >= integer.bits() - UPPER_BITS;
    if is_quick && integer <= function.word_mode() && context.spend_fuel() {
        function[store.insn].arguments_mut()[1] = function.constant_bits(integer, bits);
        function[store.insn].access.mode = integer;
    }
}

/// The lower store of two neighbours of one size, and the bits of both together.
fn combined(first: Store, second: Store) -> Option<(Store, u128)> {
    let (low, high) = if first.offset < second.offset { (first, second) } else { (second, first) };
    let are_neighbours = low.size == high.size && low.offset + low.size == high.offset && low.size <= 4;
    if are_neighbours { Some((low, low.bits? | high.bits? << (low.size * 8))) } else { None }
}

fn can_merge(function: &Function, context: &Context, base: Base, first: Store, second: Store) -> bool {
    let Some((low, bits)) = combined(first, second) else { return false };
    let size = 2 * low.size as u64;
    let base_alignment = match base {
        Base::Slot(slot) => function[slot].alignment,
        Base::Symbol(symbol) => context.module[symbol].sure_alignment(context.target),
        _ => 1,
    };
    let is_aligned =
        function[low.insn].access.alignment() >= size || (base_alignment | low.offset as u64).is_multiple_of(size);
    // Any 32 bits take two instructions at most, which is no more than the store and the constant that go.
    is_aligned && size <= context.target.word_bytes().into() && (size <= 4 || is_small(bits as i64) || bits >> 31 == 0)
}

/// Turns `later` into the store of both.
fn merge(function: &mut Function, earlier: Store, later: Store) -> Store {
    let (low, bits) = combined(earlier, later).expect("they were found to be neighbours");
    let mode = Mode::integer_of_bytes(2 * low.size as u64).expect("twice a small integer's size is one too");
    let value = function.constant(mode.max(Mode::SI), mode.wrap(bits as i64));
    let (address, lower) = (function[low.insn].argument(0), function[low.insn].access);
    function.remove(earlier.insn);
    function[later.insn].rewrite(Op::Store, &[address, value]);
    let natural = Access::new(mode);
    function[later.insn].access =
        Access { alignment_log2: natural.alignment_log2.max(lower.alignment_log2), ..natural };
    Store { insn: later.insn, offset: low.offset, size: 2 * low.size, bits: Some(bits) }
}
