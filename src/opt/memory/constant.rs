//! Reads the initial values of objects that never change.

use rcc_machine::Mode;
use rcc_rtl::{Builder, Context, Function, Insn, Piece, Symbol, Value, ValueKind};

use super::bytes::{extend, raw_mode};

/// The search for an offset is linear, so it gives up in a table with very many pointers.
const MOST_PIECES: usize = 4096;

fn pieces_of<'a>(context: &'a Context, symbol: Symbol) -> Option<&'a [Piece]> {
    let data = &context.module[symbol];
    // A constant in another library may be interposed, but only by an equal one.
    let is_final = data.is_defined && data.binding != rcc_rtl::Binding::Weak && !data.common;
    if data.read_only && is_final { data.data.as_ref().map(|data| &data.pieces[..]) } else { None }
}

/// Builds the value of a plain load from a constant.
pub fn value_of(builder: &mut Builder, context: &Context, load: Insn) -> Option<Value> {
    let data = &builder[load];
    let ValueKind::Symbol(symbol, offset) = builder.kind(data.argument(0)) else { return None };
    let (access, mode) = (data.access, builder.mode(data.result()));
    let raw = read(builder, context, symbol, offset, access.mode)?;
    Some(extend(builder, raw, access, mode))
}

/// The raw value of `mode` that lies at `offset` in `symbol`, if that is a constant.
pub fn read(function: &mut Function, context: &Context, symbol: Symbol, offset: i64, mode: Mode) -> Option<Value> {
    let pieces = pieces_of(context, symbol)?;
    if mode.is_scalable() {
        return None;
    }
    let start = u64::try_from(offset).ok()?;
    let end = Some(start + u64::from(mode.bytes())).filter(|&end| end <= context.module[symbol].size)?;
    let mut bytes = [0; 16];
    let mut position = 0;
    for (index, piece) in pieces.iter().enumerate() {
        if position >= end {
            break;
        }
        let next = position
            + match piece {
                _ if index == MOST_PIECES => return None,
                Piece::Bytes(bytes) => bytes.len() as u64,
                Piece::Zeros(size) => *size,
                Piece::Address(..) => context.target.word_bytes().into(),
                Piece::Difference { size, .. } => (*size).into(),
            };
        match piece {
            _ if next <= start => {}
            Piece::Zeros(_) => {}
            Piece::Bytes(content) => {
                for at in position.max(start)..next.min(end) {
                    bytes[(at - start) as usize] = content[(at - position) as usize];
                }
            }
            &Piece::Address(target, addend) if position == start && mode == function.word_mode() => {
                return Some(function.symbol_address(target, addend));
            }
            _ => return None,
        }
        position = next;
    }
    Some(function.constant_bits(raw_mode(mode), u128::from_le_bytes(bytes)))
}

/// All of a constant object that holds no address, and has no more than `limit` bytes.
pub fn bytes(context: &Context, symbol: Symbol, limit: u64) -> Option<Vec<u8>> {
    let size = Some(context.module[symbol].size).filter(|size| (1..=limit).contains(size))?;
    let mut bytes = Vec::new();
    for piece in pieces_of(context, symbol)? {
        match piece {
            Piece::Bytes(content) => bytes.extend(content),
            Piece::Zeros(count) => bytes.resize(bytes.len() + *count as usize, 0),
            Piece::Address(..) | Piece::Difference { .. } => return None,
        }
    }
    bytes.resize(bytes.len().max(size as usize), 0);
    Some(bytes)
}

/// The constant string that starts at `offset` in `symbol`, without its terminator.
pub fn string<'a>(context: &'a Context, symbol: Symbol, offset: i64) -> Option<&'a [u8]> {
    let (content, rest) = match pieces_of(context, symbol)? {
        [Piece::Bytes(content), rest @ ..] => (content, rest),
        _ => return None,
    };
    let text = content.get(usize::try_from(offset).ok()?..)?;
    let ends_in_zeros =
        matches!(rest, [] | [Piece::Zeros(1..), ..]) && context.module[symbol].size > content.len() as u64;
    text.iter().position(|&byte| byte == 0).map(|length| &text[..length]).or(ends_in_zeros.then_some(text))
}
