//! Counts leading and trailing zeros where the machine has no instruction for that.
//!
//! Either count is turned into the length of a run of low ones. A product with a de Bruijn sequence has different high bits
//! for each such run, and those index a table.

use rcc_machine::{Code, Cost, Mode};
use rcc_rtl::{Access, Builder, Level, Value};

use crate::Context;

/// A slower multiplier loses to the library's search.
const SLOWEST_MULTIPLIER: u32 = 6;

/// The trailing zeros of the value, as the only ones.
pub fn trailing_ones(builder: &mut Builder, value: Value) -> Value {
    let (mode, below) = (builder.mode(value), builder.binary_constant(Code::Plus, value, -1));
    let inverse = builder.unary(Code::Not, mode, value);
    builder.binary(Code::And, below, inverse)
}

/// There is no such code where size comes first, or where counting ones is quicker. Nor is there under the options by
/// which code that runs from RAM keeps tables out of flash.
pub fn by_table(builder: &mut Builder, context: &mut Context, code: Code, value: Value) -> Option<Value> {
    let (mode, word, machine) = (builder.mode(value), builder.word_mode(), context.machine);
    let pays = context.options.level >= Level::O2
        && !context.options.for_size
        && context.options.jump_tables
        && context.options.switch_conversion
        && mode <= word
        && machine.cost(Code::Mult, mode, mode).is_some_and(|cost| cost.cycles <= SLOWEST_MULTIPLIER)
        && (code == Code::Clz
            || machine.cost(Code::Popcount, mode, mode).is_none_or(|it| it.bytes > Cost::SIMPLE.bytes));
    if !pays {
        return None;
    }
    let run = if code == Code::Ctz {
        trailing_ones(builder, value)
    } else {
        (0..mode.bits().ilog2()).fold(value, |run, step| {
            let shifted = builder.binary_constant(Code::Lshiftrt, run, 1 << step);
            builder.binary(Code::Ior, run, shifted)
        })
    };
    let (sequence, shift) = hash(mode);
    let product = builder.binary_constant(Code::Mult, run, sequence as i64);
    let index = builder.binary_constant(Code::Lshiftrt, product, shift.into());
    let index = builder.resize(index, word, true);
    let Context { common, unit, .. } = context;
    let table = *unit.count_tables.entry((code, mode)).or_insert_with(|| common.module.literal(table(code, mode), 1));
    let table = builder.symbol_address(table, 0);
    let address = builder.binary(Code::Plus, index, table);
    Some(builder.load(mode, address, Access::new(Mode::QI)))
}

/// The factor, and the shift that leaves an index. That has a bit to spare, which sets the empty run apart.
fn hash(mode: Mode) -> (u64, u32) {
    let sequence = if mode == Mode::SI { 0x07c4_acdd } else { 0x03f7_9d71_b4cb_0a89 };
    (sequence, mode.bits() - mode.bits().ilog2() - 1)
}

fn table(code: Code, mode: Mode) -> Vec<u8> {
    let ((sequence, shift), bits) = (hash(mode), mode.bits());
    let mut table = vec![0; 2 * bits as usize];
    for length in 0..=bits {
        let product = (((1 << length) - 1) * u128::from(sequence)) & mode.mask();
        table[(product >> shift) as usize] = if code == Code::Clz { bits - length } else { length } as u8;
    }
    table
}
