//! Loads and stores the bytes that are wanted, where that is less work than moving the whole and shifting it.
//!
//! - `*p >> 16` is a load of the upper half, and `*p >> 8 & 255` of one byte.
//! - What may be misaligned goes byte by byte anyway, so its bytes can be swapped on the way for nothing.
//!
//! It assumes that the machine is little-endian. It touches only plain accesses, and each new one stands where the old one did.

use cranelift_entity::SecondaryMap;
use rcc_machine::{Code, Mode};
use rcc_rtl::analysis::use_counts;
use rcc_rtl::{Access, Builder, Context, Function, Insn, Op, Value, ValueKind};
use rustc_hash::FxHashMap;

use super::bytes;
use crate::simplify::has_quick_swap;

/// A change to an access. `user` is the value that a new load stands for.
#[derive(Clone, Copy)]
enum Change {
    LoadPart { user: Value, offset: u64, mode: Mode, signed: bool },
    LoadBytes { user: Value, is_swapped: bool },
    StoreBytes { value: Value, is_swapped: bool },
}

struct Finder<'f> {
    function: &'f Function,
    context: &'f Context<'f>,
    uses: std::cell::OnceCell<SecondaryMap<Value, u32>>,
}

pub fn run(function: &mut Function, context: &mut Context) {
    let finder = Finder { function, context, uses: Default::default() };
    // A mask comes after its shift, and so replaces what was found for that.
    let mut changes = indexmap::IndexMap::<Insn, Change, rustc_hash::FxBuildHasher>::default();
    for &insn in function.layout.iter().flat_map(|&block| &function[block].insns) {
        changes.extend(finder.change_for(insn));
    }
    let mut added = FxHashMap::default();
    for (access, change) in changes {
        if context.spend_fuel() {
            added.insert(access, Builder::aside(function, access, |builder| apply(builder, access, change)));
        }
    }
    if !added.is_empty() {
        let stores: Vec<Insn> = added.keys().copied().filter(|&insn| function[insn].op == Op::Store).collect();
        function.insert_before(added);
        stores.into_iter().for_each(|store| function.remove(store));
        function.tidy();
    }
}

impl Finder<'_> {
    fn is_used_once(&self, value: Value) -> bool {
        self.uses.get_or_init(|| use_counts(self.function))[value] == 1
    }

    fn goes_by_bytes(&self, access: Access) -> bool {
        self.context.target.strict_alignment && access.alignment() == 1 && access.mode.is_integer()
    }

    fn plain_load(&self, value: Value) -> Option<(Insn, Access)> {
        let ValueKind::Result(load) = self.function.kind(value) else { return None };
        let data = &self.function[load];
        (data.op == Op::Load && data.access.is_plain()).then_some((load, data.access))
    }

    fn change_for(&self, insn: Insn) -> Option<(Insn, Change)> {
        let (function, data) = (self.function, &self.function[insn]);
        match data.op {
            Op::Store if data.access.is_plain() => Some((insn, self.for_store(data.access, data.argument(1))?)),
            Op::Pure(Code::Lshiftrt | Code::Ashiftrt) => self.for_part(data.result(), data.result(), None),
            Op::Pure(Code::And) => {
                let mask = function.integer(data.argument(1))?;
                let mode = [Mode::QI, Mode::HI].into_iter().find(|mode| mode.mask() == mask as u128)?;
                self.for_part(data.result(), data.argument(0), Some(mode))
            }
            Op::Pure(Code::Bswap) => {
                let (load, access) = self.plain_load(data.argument(0))?;
                let pays = self.swaps_by_bytes(access, data.argument(0)) && self.is_used_once(data.argument(0));
                pays.then_some((load, Change::LoadBytes { user: data.result(), is_swapped: true }))
            }
            _ => None,
        }
    }

    fn swaps_by_bytes(&self, access: Access, value: Value) -> bool {
        self.goes_by_bytes(access)
            && access.mode == self.function.mode(value)
            && access.mode <= Mode::DI
            && !has_quick_swap(self.context, access.mode)
    }

    /// For the value `user`, which is a load that has been `shifted` down, and perhaps masked to a narrower mode.
    fn for_part(&self, user: Value, shifted: Value, masked: Option<Mode>) -> Option<(Insn, Change)> {
        let function = self.function;
        let shift = function.definition(shifted)?;
        let Op::Pure(code @ (Code::Lshiftrt | Code::Ashiftrt)) = shift.op else { return None };
        let (whole, count) = (shift.argument(0), function.integer(shift.argument(1))?);
        let (load, access) = self.plain_load(whole)?;
        if count % 8 != 0 || !(8..access.mode.bits().into()).contains(&count) || access.mode > Mode::DI {
            return None;
        }
        if !self.is_used_once(whole) {
            // Once a half word is in bytes, simplification sees through a swap of them.
            let splits = access.mode == Mode::HI && !access.signed && self.goes_by_bytes(access);
            return splits.then_some((load, Change::LoadBytes { user: whole, is_swapped: false }));
        }
        let offset = count as u64 / 8;
        let rest = u64::from(access.mode.bytes()) - offset;
        let is_extended = access.mode < function.mode(whole);
        let (mode, signed) = match masked {
            Some(mode) if u64::from(mode.bytes()) <= rest && self.is_used_once(shifted) => (mode, false),
            Some(_) => return None,
            None if is_extended && access.signed && code == Code::Lshiftrt => return None,
            None => (Mode::integer_of_bytes(rest)?, if is_extended { access.signed } else { code == Code::Ashiftrt }),
        };
        offset.is_multiple_of(mode.bytes().into()).then_some((load, Change::LoadPart { user, offset, mode, signed }))
    }

    fn for_store(&self, access: Access, value: Value) -> Option<Change> {
        let data = self.function.definition(value)?;
        match data.op {
            Op::Pure(Code::Bswap) if self.swaps_by_bytes(access, value) => {
                Some(Change::StoreBytes { value: data.argument(0), is_swapped: true })
            }
            Op::Pure(Code::Ior) if access.mode == Mode::HI && self.goes_by_bytes(access) => {
                Some(Change::StoreBytes { value, is_swapped: false })
            }
            _ => None,
        }
    }
}

fn apply(builder: &mut Builder, insn: Insn, change: Change) {
    let (address, access) = (builder[insn].argument(0), builder[insn].access);
    let size = u64::from(access.mode.bytes());
    let significance = |offset: u64, is_swapped: bool| if is_swapped { size - 1 - offset } else { offset };
    let load = |builder: &mut Builder, result: Mode, offset: u64, mode: Mode, signed: bool| {
        let address = builder.offset(address, offset as i64);
        builder.load(result, address, Access { signed, ..access.part(mode, offset) })
    };
    match change {
        Change::LoadPart { user, offset, mode, signed } => {
            let part = load(builder, mode.max(Mode::SI), offset, mode, signed && mode < Mode::SI);
            let part = builder.resize(part, builder.mode(user), signed);
            replace(builder, user, part);
        }
        Change::LoadBytes { user, is_swapped } => {
            let mode = builder.mode(user);
            let mut whole = builder.constant(mode, 0);
            for offset in 0..size {
                let byte = load(builder, Mode::SI, offset, Mode::QI, false);
                let byte = builder.resize(byte, mode, false);
                let placed = builder.binary_constant(Code::Ashift, byte, 8 * significance(offset, is_swapped) as i64);
                whole = builder.binary(Code::Ior, placed, whole);
            }
            replace(builder, user, whole);
        }
        Change::StoreBytes { value, is_swapped } => {
            for offset in 0..size {
                let byte = bytes::extract(builder, value, significance(offset, is_swapped), Mode::QI);
                let address = builder.offset(address, offset as i64);
                builder.store(address, byte, access.part(Mode::QI, offset));
            }
        }
    }
}

fn replace(function: &mut Function, old: Value, new: Value) {
    let ValueKind::Result(definition) = function.kind(old) else { unreachable!("an insn was found to make it") };
    function.replace(old, new);
    function.remove(definition);
}
