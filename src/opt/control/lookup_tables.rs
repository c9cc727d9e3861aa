//! Turns a switch whose cases only choose constants into a range check and loads from tables.
//!
//! It assumes that the cases' blocks do nothing but choose, and that read-only data can be reached from the function.

use rcc_machine::{Code, Mode, PositionIndependence};
use rcc_rtl::{
    Access, Block, Builder, Context, Data, Edge, Function, Op, Operands, Piece, SwitchId, SymbolKind, Value, ValueKind,
};

use crate::cfg;

const FEWEST_CASES: usize = 4;
const LARGEST_TABLE: u64 = 1024;
/// How many bytes of tables a case is worth, for speed and for size.
const BYTES_PER_CASE: u64 = 32;
const BYTES_PER_CASE_FOR_SIZE: u64 = 10;

pub fn run(function: &mut Function, context: &mut Context) {
    let mut is_changed = false;
    for position in 0..function.layout.len() {
        let block = function.layout[position];
        if let Op::Switch(switch) = function[function.terminator(block)].op
            && let Some(lookup) = Lookup::find(function, context, block, switch)
            && context.spend_fuel()
        {
            lookup.apply(function, context, block);
            is_changed = true;
        }
    }
    if is_changed {
        cfg::clean(function);
    }
}

/// How one of the chosen values follows from the index.
enum Column {
    Same(Value),
    Linear { mode: Mode, first: i64, step: i64 },
    Table { entries: Vec<Value>, access: Access },
}

struct Lookup {
    low: i64,
    length: u64,
    /// Where the cases go, or `None` if they all return.
    join: Option<Block>,
    columns: Vec<Column>,
}

/// Where an edge leads, and the values that it takes there.
fn destination<'f>(function: &'f Function, edge: &'f Edge) -> (Option<Block>, &'f [Value]) {
    let target = &function[edge.target];
    match target.insns[..] {
        [only] if function[only].op == Op::Return && target.parameters.is_empty() => (None, function[only].arguments()),
        _ => (Some(edge.target), &edge.arguments),
    }
}

impl Lookup {
    fn find(function: &Function, context: &Context, block: Block, switch: SwitchId) -> Option<Lookup> {
        let (table, edges) = (&function[switch], &function[block].edges);
        let (low, high) = (table.cases.first()?.low, table.cases.last()?.high);
        let is_native = function.mode(function[function.terminator(block)].argument(0)) <= function.word_mode();
        if table.cases.len() < FEWEST_CASES || high.abs_diff(low) >= LARGEST_TABLE || !is_native {
            return None;
        }
        let (join, first) = destination(function, &edges[table.cases[0].edge as usize]);
        let row = |value: i64| {
            Some(destination(function, &edges[table.edge_for(value)])).filter(|row| row.0 == join).map(|row| row.1)
        };
        let rows: Vec<&[Value]> = (low..=high).map(row).collect::<Option<_>>()?;
        let column = |index: usize| Column::of(function, context, rows.iter().map(|row| row[index]).collect());
        let columns: Vec<Column> = (0..first.len()).map(column).collect::<Option<_>>()?;
        let bytes: u64 = columns.iter().map(Column::bytes).sum();
        // Code that is built without tables may have to run while constant data is out of reach.
        if bytes > 0 && !(context.options.switch_conversion && context.options.jump_tables) {
            return None;
        }
        let allowance = if context.options.for_size { BYTES_PER_CASE_FOR_SIZE } else { BYTES_PER_CASE };
        (bytes <= allowance * table.cases.len() as u64).then_some(Lookup {
            low,
            length: rows.len() as u64,
            join,
            columns,
        })
    }

    fn apply(&self, function: &mut Function, context: &mut Context, block: Block) {
        let terminator = function.terminator(block);
        let (value, default) = (function[terminator].argument(0), function[block].edges[0].clone());
        function[block].insns.pop();
        let inside = function.append_block();
        let mut builder = Builder::new(function, block);
        builder.locate_at(terminator);
        let index = builder.offset(value, self.low.wrapping_neg());
        let mode = builder.mode(index);
        let last = builder.constant(mode, self.length as i64 - 1);
        builder.branch(Code::Leu, index, last, Edge::new(inside, &[], (1.0 - default.probability).max(0.0)), default);
        builder.block = inside;
        let values: Operands = self.columns.iter().map(|column| column.emit(&mut builder, context, index)).collect();
        match self.join {
            Some(join) => builder.jump(join, &values),
            None => builder.terminate(Op::Return, &values, Vec::new()),
        };
    }
}

impl Column {
    fn of(function: &Function, context: &Context, entries: Vec<Value>) -> Option<Column> {
        let mode = function.mode(entries[0]);
        if entries.iter().all(|&entry| entry == entries[0]) {
            return Some(Column::Same(entries[0]));
        }
        let Some(integers) = entries.iter().map(|&entry| function.integer(entry)).collect::<Option<Vec<i64>>>() else {
            // A table of addresses would have to be relocated when the program is loaded.
            let is_fixed = context.target.position_independence == PositionIndependence::None;
            let is_address = |entry| match function.kind(entry) {
                ValueKind::Symbol(symbol, _) => is_fixed && context.module[symbol].tls.is_none(),
                _ => false,
            };
            let is_constant = entries.iter().all(|&entry| function.bits(entry).is_some() || is_address(entry));
            return is_constant.then_some(Column::Table { entries, access: Access::new(mode) });
        };
        let step = integers[1].wrapping_sub(integers[0]);
        if integers.windows(2).all(|pair| pair[1].wrapping_sub(pair[0]) == step) {
            return Some(Column::Linear { mode, first: integers[0], step });
        }
        let holds = |&(narrow, signed): &(Mode, bool)| {
            narrow < mode
                && integers.iter().all(|&integer| {
                    integer == if signed { narrow.wrap(integer) } else { narrow.unsigned(integer) as i64 }
                })
        };
        let mut narrower =
            [Mode::QI, Mode::HI, Mode::SI].into_iter().flat_map(|narrow| [(narrow, false), (narrow, true)]);
        let (stored, signed) = narrower.find(holds).unwrap_or((mode, false));
        Some(Column::Table { entries, access: Access { signed, ..Access::new(stored) } })
    }

    fn bytes(&self) -> u64 {
        if let Column::Table { entries, access } = self {
            entries.len() as u64 * u64::from(access.mode.bytes())
        } else {
            0
        }
    }

    fn emit(&self, builder: &mut Builder, context: &mut Context, index: Value) -> Value {
        match *self {
            Column::Same(value) => value,
            Column::Linear { mode, first, step } => {
                let index = builder.resize(index, mode, true);
                let multiple = builder.binary_constant(Code::Mult, index, step);
                builder.offset(multiple, first)
            }
            Column::Table { ref entries, access } => {
                let symbol = context.module.anonymous(SymbolKind::Literal);
                let data = &mut context.module[symbol];
                (data.size, data.alignment) = (self.bytes(), access.alignment());
                data.data = Some(contents(builder, entries, access.mode.bytes() as usize));
                let (word, table) = (builder.word_mode(), builder.symbol_address(symbol, 0));
                let index = builder.resize(index, word, true);
                let offset = builder.binary_constant(Code::Ashift, index, access.alignment_log2.into());
                let (address, mode) = (builder.binary(Code::Plus, offset, table), builder.mode(entries[0]));
                builder.load(mode, address, access)
            }
        }
    }
}

fn contents(function: &Function, entries: &[Value], width: usize) -> Data {
    let mut pieces = Vec::new();
    for &entry in entries {
        let bytes = &function.bits(entry).unwrap_or_default().to_le_bytes()[..width];
        match (function.kind(entry), pieces.last_mut()) {
            (ValueKind::Symbol(symbol, offset), _) => pieces.push(Piece::Address(symbol, offset)),
            (_, Some(Piece::Bytes(earlier))) => earlier.extend_from_slice(bytes),
            _ => pieces.push(Piece::Bytes(bytes.to_vec())),
        }
    }
    Data { pieces }
}
