//! Gives `__builtin_constant_p` and `__builtin_object_size` their final answers, once inlining can tell no more.
//!
//! It assumes that an address lies in the object that it was derived from. It takes no size from a definition that the
//! linker may replace.

use rcc_machine::Code;
use rcc_rtl::{Builder, Context, Function, Op, SizeQuery, SlotKind, Value, ValueKind};

use crate::memory::sroa;
use crate::{cfg, dce, gvn};

/// How many sums an address is followed through to its object.
const MOST_SUMS: u32 = 6;

pub fn run(function: &mut Function, context: &mut Context) {
    // Without optimization, lowering has answered them.
    if !context.options.is_optimizing() || !has_queries(function) {
        return;
    }
    // Linux compiles only if every constant has been found by now.
    sroa::run(function, context);
    gvn::run_thorough(function, context);
    if !has_queries(function) {
        return;
    }
    let entry = function.entry();
    let mut builder = Builder::new(function, entry);
    for block in builder.layout.clone() {
        for insn in builder.rebuild(block) {
            let answer = match builder[insn].op {
                Op::IsConstant => {
                    let is_constant = builder.bits(builder.resolve(builder[insn].argument(0))).is_some();
                    builder.constant(rcc_machine::Mode::SI, is_constant.into())
                }
                Op::ObjectSize(query) => {
                    builder.locate_at(insn);
                    let address = builder[insn].argument(0);
                    object_size(&mut builder, context, query, address)
                }
                _ => {
                    builder.keep(insn);
                    continue;
                }
            };
            let result = builder[insn].result();
            builder.replace(result, answer);
        }
    }
    cfg::clean(function);
    dce::sweep(function);
}

fn has_queries(function: &Function) -> bool {
    let mut insns = function.layout.iter().flat_map(|&block| &function[block].insns);
    insns.any(|&insn| matches!(function[insn].op, Op::IsConstant | Op::ObjectSize(_)))
}

fn object_size(builder: &mut Builder, context: &Context, query: SizeQuery, address: Value) -> Value {
    let word = builder.word_mode();
    // The size of the whole object is an upper bound for a member's, but no lower one.
    if !(query.is_least && query.is_of_member)
        && let Some((size, offset)) = position(builder, context, address, MOST_SUMS)
    {
        let is_inside = builder.compare(Code::Leu, offset, size);
        let (rest, zero) = (builder.binary(Code::Minus, size, offset), builder.constant(word, 0));
        let left = builder.select(is_inside, rest, zero);
        if query.is_dynamic || builder.integer(left).is_some() {
            return left;
        }
    }
    builder.constant(word, if query.is_least { 0 } else { -1 })
}

/// The size of the object that an address lies in, and its offset there.
fn position(builder: &mut Builder, context: &Context, address: Value, depth: u32) -> Option<(Value, Value)> {
    let word = builder.word_mode();
    let (size, offset) = match builder.kind(builder.resolve(address)) {
        ValueKind::Frame(slot, offset) if builder[slot].kind == SlotKind::Local => (builder[slot].size, offset),
        ValueKind::Symbol(symbol, offset) => {
            let data = &context.module[symbol];
            (data.data.is_some() && data.is_definitive(context.target)).then_some((data.size, offset))?
        }
        ValueKind::Result(insn) => {
            let data = builder[insn].clone();
            let size = match data.op {
                Op::Pure(Code::Plus) if depth > 0 => {
                    return [(0, 1), (1, 0)].into_iter().find_map(|(base, index)| {
                        let (size, offset) = position(builder, context, data.argument(base), depth - 1)?;
                        Some((size, builder.binary(Code::Plus, offset, data.argument(index))))
                    });
                }
                Op::StackAllocate => data.argument(0),
                Op::Call(call) if !builder[call].size_arguments.is_empty() => {
                    let one = builder.constant(word, 1);
                    builder[call].size_arguments.clone().into_iter().fold(one, |product, index| {
                        let factor = builder.resize(data.argument(usize::from(index) + 1), word, false);
                        builder.binary(Code::Mult, product, factor)
                    })
                }
                _ => return None,
            };
            return Some((size, builder.constant(word, 0)));
        }
        _ => return None,
    };
    Some((builder.constant(word, size as i64), builder.constant(word, offset)))
}
