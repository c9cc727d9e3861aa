//! `-fsurvey-cuts`: lists the cuts of the hot code, as candidates for new instructions.
//!
//! The folder that the option names has a [`Request`], and each compilation appends its [`Finding`]s to another file there,
//! as lines of JSON. Both last only for one search.

use std::hash::BuildHasher;
use std::io::Write;
use std::path::Path;

use rcc_base::Location;
use rcc_codegen::Context;
use rcc_codegen::select::estimate::Estimator;
use rcc_machine::{Code, Mode, SIMPLE_COST};
use rcc_rtl::analysis::{ControlFlow, Dominators, Loops, use_counts};
use rcc_rtl::{Function, Insn, Op, ValueKind};
use rustc_hash::{FxBuildHasher, FxHashSet};
use serde_json::{Value, json};

use crate::cuts::{Cutter, Goal, Limits, Part};
use crate::flatten::Reader;
use crate::formula::{Formula, Graph, Kind, NodeId, Table};
use crate::regions;
use crate::select::weight;

const REQUEST: &str = "request";
const FINDINGS: &str = "findings";
const MOST_PARTS: usize = 96;
/// What a turn of a loop is worth, in instructions of the loop that does several at once.
const WORTH_OF_A_LANE: f64 = 1.5;

/// The name of a file, without its folder, and a line of it.
pub type Line = (String, u32);

pub struct Request {
    pub inputs: usize,
    pub hot_lines: FxHashSet<Line>,
}

/// An insn on a hot line, and how often it runs by a rough guess.
pub struct Share {
    pub line: Line,
    pub weight: f64,
}

/// How several turns of a loop would share a register.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Packing {
    pub lane: Mode,
    pub word: Mode,
    /// The turns' results are added up, and not stored.
    pub is_summed: bool,
}

pub struct Site {
    pub function: String,
    /// What the insns that would go are known by, in the whole program.
    pub insns: Vec<u64>,
    pub shares: Vec<Share>,
    /// What those cost, in simple instructions.
    pub worth: f64,
    pub formula: Formula,
    /// If this is given, the formula is that of one lane, and the insns are those of the whole loop.
    pub packing: Option<Packing>,
}

pub enum Finding {
    /// Every insn of a function that is on a hot line.
    Code(Vec<Share>),
    Cut(Site),
}

impl Request {
    pub fn write(&self, folder: &Path) -> std::io::Result<()> {
        std::fs::write(folder.join(REQUEST), json!([self.inputs, Vec::from_iter(&self.hot_lines)]).to_string())
    }

    fn read(folder: &Path) -> std::io::Result<Request> {
        let (inputs, lines): (usize, Vec<Line>) = serde_json::from_slice(&std::fs::read(folder.join(REQUEST))?)?;
        Ok(Request { inputs, hot_lines: lines.into_iter().collect() })
    }
}

pub fn line_named(path: &str, line: u32) -> Line {
    (path.rsplit('/').next().unwrap_or(path).to_owned(), line)
}

pub fn run(function: &mut Function, context: &mut Context) {
    let Some(folder) = &context.options.survey else { return };
    let outcome = Request::read(folder).and_then(|request| {
        let mut file = std::fs::File::options().create(true).append(true).open(folder.join(FINDINGS))?;
        file.write_all(survey(function, context, &request).as_bytes())
    });
    if let Err(error) = outcome {
        context.diagnostics.error(Location::NONE, format!("{}: {error}", folder.display()));
    }
}

fn survey(function: &Function, context: &Context, request: &Request) -> String {
    let flow = ControlFlow::of(function);
    let dominators = Dominators::of(&flow);
    let (loops, uses) = (Loops::of(&flow), use_counts(function));
    let share = |&insn: &Insn| {
        let sources = context.diagnostics.sources();
        let position = sources.position(sources.expansion_point(function[insn].location))?;
        let line = line_named(position.file.as_str(), position.line);
        request.hot_lines.contains(&line).then(|| json!([line, weight(&loops, function[insn].block, context)]))
    };
    let code: Vec<_> = flow.order.iter().flat_map(|&block| &function[block].insns).filter_map(share).collect();
    if code.is_empty() {
        return String::new();
    }
    let mut text = format!("{}\n", json!([code]));

    let reader = Reader::new(function, context, &flow, &loops);
    let regions = regions::find(&reader, &dominators, &uses);
    let mut cutter = Cutter::new(&reader, &regions, &uses, Estimator::new(function, context, &loops));
    let insns_of = |part: &Part| match *part {
        Part::Insn(insn) => vec![insn],
        Part::Region(index) => {
            let inner = regions[index].blocks.iter().flat_map(|&block| &function[block].insns);
            inner.copied().chain([function.terminator(regions[index].head)]).collect()
        }
    };
    let (name, word) = (context.module[function.symbol].name.as_str(), function.word_mode());
    let source = context.module.source_name.as_str();
    let mut write = |insns: &[Insn], worth: f64, formula: &Formula, packing: Option<Packing>| {
        let Some(formula) = encode(formula) else { return };
        let names: Vec<u64> = insns.iter().map(|insn| FxBuildHasher.hash_one((source, name, insn))).collect();
        let shares: Vec<_> = insns.iter().filter_map(share).collect();
        let packing = packing.map(|it| (it.lane.bytes(), it.word.bytes(), it.is_summed));
        text += &format!("{}\n", json!([shares, name, names, worth, formula, packing]));
    };
    let terms = terms_of_sums(function, &flow);
    for (root, goal) in cutter.roots() {
        if insns_of(&root).iter().all(|it| share(it).is_none()) {
            continue;
        }
        let id = loops.loop_of(function[cutter.place(root)].block);
        if id.is_some()
            && (matches!(goal, Goal::Stored(_)) || cutter.value_of(root).is_some_and(|it| terms.contains(&it)))
        {
            let blocks = flow.order.iter().filter(|&&block| loops.loop_of(block) == id);
            let insns: Vec<Insn> = blocks.flat_map(|&block| &function[block].insns).copied().collect();
            for mut cut in cutter.cuts(root, Limits { leaves: request.inputs, parts: MOST_PARTS }, 0) {
                let formula = cutter.formula(root, &mut cut.leaves);
                if let Some((each, packing)) = in_lanes(function, &formula, &cut.leaves, goal) {
                    write(&insns, WORTH_OF_A_LANE * f64::from(word.bits() / packing.lane.bits()), &each, Some(packing));
                }
            }
        }
        if !matches!(goal, Goal::Value(mode) if mode <= word) {
            continue;
        }
        for mut cut in cutter.cuts(root, Limits { leaves: request.inputs, parts: MOST_PARTS }, 0) {
            let saving = cutter.saving(&cut);
            if saving <= SIMPLE_COST || cut.leaves.iter().any(|&leaf| !(Mode::SI..=word).contains(&function.mode(leaf)))
            {
                continue;
            }
            let insns: Vec<Insn> = cut.dying.iter().flat_map(insns_of).collect();
            write(&insns, f64::from(saving) / f64::from(SIMPLE_COST), &cutter.formula(root, &mut cut.leaves), None);
        }
    }
    text
}

/// The values that are added to a block's parameter, as the terms of a running sum are.
fn terms_of_sums(function: &Function, flow: &ControlFlow) -> FxHashSet<rcc_rtl::Value> {
    let insns = flow.order.iter().flat_map(|&block| &function[block].insns).map(|&insn| &function[insn]);
    let sums = insns.filter(|data| data.op == Op::Pure(Code::Plus));
    let pairs = sums.flat_map(|sum| [(sum.argument(0), sum.argument(1)), (sum.argument(1), sum.argument(0))]);
    pairs.filter(|&(total, _)| matches!(function.kind(total), ValueKind::Parameter(_))).map(|(_, term)| term).collect()
}

/// A cut as a formula of the elements that it loads, if those have one narrow mode, which any that it stores has too.
fn in_lanes(
    function: &Function,
    formula: &Formula,
    leaves: &[rcc_rtl::Value],
    goal: Goal,
) -> Option<(Formula, Packing)> {
    let access = |&leaf| function.definition(leaf).filter(|data| data.op == Op::Load).map(|data| data.access);
    let accesses: Vec<_> = leaves.iter().map(access).collect::<Option<_>>()?;
    let (lane, word, is_summed) = (accesses.first()?.mode, function.word_mode(), goal == Goal::Value(Mode::SI));
    if lane >= Mode::SI || accesses.iter().any(|it| it.mode != lane) || !is_summed && goal != Goal::Stored(lane) {
        return None;
    }
    let mut graph = Graph::default();
    let loaded = |(index, access): (usize, &rcc_rtl::Access)| {
        let element = graph.input(index, lane);
        graph.resize(element, function.mode(leaves[index]), access.signed)
    };
    let inputs: Vec<NodeId> = accesses.iter().enumerate().map(loaded).collect();
    let value = graph.apply(formula, &inputs);
    Some((graph.extract(value), Packing { lane, word, is_summed }))
}

/// Gives nothing for a formula that depends on a loop that may not end.
fn encode(formula: &Formula) -> Option<Value> {
    let nodes = formula.nodes.iter().map(|node| {
        let (kind, number) = match node.kind {
            Kind::Input(index) => ("input", index.into()),
            Kind::Constant(bits) => ("constant", u64::try_from(bits).ok()?),
            Kind::Lookup(table) => ("lookup", table.into()),
            Kind::Operation(code) => (code.name(), 0),
            Kind::Unknown(_) => return None,
        };
        Some(json!([kind, node.mode.bytes(), number, node.operands()]))
    });
    let tables: Vec<&[u8]> = formula.tables.iter().map(|table| &table[..]).collect();
    Some(json!([nodes.collect::<Option<Vec<_>>>()?, tables]))
}

fn decode(value: Value) -> Option<Formula> {
    type Encoded = (Vec<(String, u64, u64, Vec<usize>)>, Vec<Vec<u8>>);
    let (nodes, tables): Encoded = serde_json::from_value(value).ok()?;
    let tables: Vec<Table> = tables.into_iter().map(Table::from).collect();
    let (mut graph, mut made) = (Graph::default(), Vec::<NodeId>::new());
    for (kind, bytes, number, operands) in nodes {
        let mode = Mode::integer_of_bytes(bytes)?;
        let operands: Vec<NodeId> = operands.iter().map(|&index| made.get(index).copied()).collect::<Option<_>>()?;
        made.push(match kind.as_str() {
            "input" => graph.input(number as usize, mode),
            "constant" => graph.bits(mode, number.into()),
            "lookup" => graph.lookup(tables.get(number as usize)?, *operands.first()?, mode),
            name => graph.operation(Code::from_name(name)?, mode, &operands),
        });
    }
    Some(graph.extract(*made.last()?))
}

/// All that the compilations have found.
pub fn findings(folder: &Path) -> Vec<Finding> {
    let finding = |line: &str| {
        let mut items = serde_json::from_str::<Vec<Value>>(line).ok()?.into_iter();
        let shares: Vec<(Line, f64)> = serde_json::from_value(items.next()?).ok()?;
        let shares = shares.into_iter().map(|(line, weight)| Share { line, weight }).collect();
        let Some(function) = items.next() else { return Some(Finding::Code(shares)) };
        Some(Finding::Cut(Site {
            function: function.as_str()?.to_owned(),
            insns: serde_json::from_value(items.next()?).ok()?,
            shares,
            worth: items.next()?.as_f64()?,
            formula: decode(items.next()?)?,
            packing: match serde_json::from_value(items.next()?).ok()? {
                Some((lane, word, is_summed)) => Some(Packing {
                    lane: Mode::integer_of_bytes(lane)?,
                    word: Mode::integer_of_bytes(word)?,
                    is_summed,
                }),
                None => None,
            },
        }))
    };
    // A program with no hot code in C leaves no file.
    std::fs::read_to_string(folder.join(FINDINGS)).unwrap_or_default().lines().filter_map(finding).collect()
}
