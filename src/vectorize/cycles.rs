//! Explains the values that one turn hands to the next, other than counters. Each must be one of these:
//!
//! - a *recurrence*, which the next turn only reads, and so is its successor moved up by a lane;
//! - a *reduction*, into which each turn folds some terms and which nothing else reads;
//! - a *pick*, which some turns overwrite, perhaps because they have found a new extreme.

use rcc_machine::{Code, Mode, VectorRole};
use rustc_hash::FxHashMap;

use crate::graph::{Class, Graph, INTEGERS, Kind, Node, NodeData, bounds, fits};
use crate::program::{GROUP, Outcome, Program, Stage, Test, refusal};

const MOST_TERMS: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Strategy {
    /// Each lane has its own running value, and those are combined in the end.
    InLanes,
    EachGroup,
}

#[derive(Clone, Copy)]
pub struct Terms {
    pub strategy: Strategy,
    pub may_reorder_floats: bool,
    /// The lanes are the turns in order, and no group is empty.
    pub is_in_order: bool,
    pub leaves_early: bool,
    /// The most turns that there can be.
    pub most_turns: u64,
    /// A bit for each carry that starts where the loop around this one does, and the most turns that that makes.
    pub held: (u64, u64),
    /// Every group has at least two lanes to spare.
    pub has_several_lanes: bool,
}

/// What stands for a carry once the loop has ended. It is made after the stage that ends the loop.
pub enum Ending {
    Final(usize),
    Reduced(Reduction),
}

pub struct Reduction {
    code: Code,
    carry: usize,
    /// The value before the loop, where the carry does not start from that.
    outside: Option<Node>,
    /// How the carry is extended to that value's mode, and any narrower mode in which the variable is kept.
    is_signed: bool,
    wrap: Option<(Mode, bool)>,
}

#[derive(Clone, Copy, PartialEq)]
struct Part {
    term: Node,
    mask: Option<Node>,
    is_subtracted: bool,
}

/// `carries` are those to explain. Returns their endings, in order.
pub fn explain(program: &mut Program, carries: &[usize], terms: Terms, others: &[Node]) -> Outcome<Vec<Ending>> {
    let mut explainer =
        Explainer { program, terms, open: carries.iter().map(|carry| 1 << carry).sum(), endings: FxHashMap::default() };
    while let Some(&carry) =
        carries.iter().find(|&&it| explainer.is_open(it) && explainer.open_in(explainer.program.carries[it].next) == 0)
    {
        explainer.recurrence(carry)?;
    }
    let stores = explainer.program.accesses.iter().filter(|access| access.is_store).map(|access| access.node);
    if stores.chain(others.iter().copied()).any(|root| explainer.open_in(root) != 0) {
        return Err(refusal("each turn needs a value that the one before it computed", None));
    }
    let mut picks = Vec::new();
    for &carry in carries.iter().filter(|&&carry| explainer.is_open(carry)).collect::<Vec<_>>() {
        let is_read = |&other: &usize| {
            other != carry && explainer.open_in(explainer.program.carries[other].next) >> carry & 1 != 0
        };
        if carries.iter().any(is_read) || !explainer.reduction(carry)? {
            picks.push(carry);
        }
    }
    while !picks.is_empty() {
        explainer.pick(&mut picks)?;
    }
    Ok(carries.iter().filter_map(|carry| explainer.endings.remove(carry)).collect())
}

struct Explainer<'p> {
    program: &'p mut Program,
    terms: Terms,
    /// A bit for each carry that is not a recurrence.
    open: u64,
    endings: FxHashMap<usize, Ending>,
}

/// What changes nothing when it is combined by this operation.
fn identity(graph: &mut Graph, code: Code, mode: Mode) -> Node {
    let value = match (code, mode) {
        (Code::Mult, Mode::HF) => 0x3c00,
        (Code::Mult, Mode::SF) => 1_f32.to_bits().into(),
        (Code::Mult, Mode::DF) => 1_f64.to_bits() as i64,
        (Code::Mult, _) => 1,
        (Code::And | Code::Umin, _) => -1,
        (Code::Smin, _) => bounds(mode, true).1 as i64,
        (Code::Smax, _) => bounds(mode, true).0 as i64,
        _ => 0,
    };
    graph.constant(mode, value)
}

impl Explainer<'_> {
    fn is_open(&self, carry: usize) -> bool {
        self.open >> carry & 1 != 0
    }

    fn open_in(&self, node: Node) -> u64 {
        self.program.graph.carries(node) & self.open
    }

    /// The scalar that a carry starts as.
    fn initial(&self, carry: usize) -> Node {
        self.program.graph[self.program.carries[carry].initial].operands[0]
    }

    fn lane_of(&mut self, vector: Node, lane: Node) -> Node {
        let slid = self.program.slid_down(vector, lane);
        self.program.first_lane(slid)
    }

    fn recurrence(&mut self, carry: usize) -> Outcome<()> {
        if !self.terms.is_in_order || self.terms.leaves_early {
            return Err(refusal(
                "each turn needs a value from the one before it, and the loop may be left early",
                None,
            ));
        }
        let (own, initial) = (self.program.carries[carry], self.initial(carry));
        let (held, next) = (self.program.carry(initial, Class::Scalar, GROUP), self.program.graph.vector(own.next));
        let length = self.program.length();
        let last = self.program.graph.with_constant(Code::Minus, length, 1);
        self.program.carries[held].next = self.lane_of(next, last);
        let (mode, operands) = (self.program.graph[next].mode, [next, self.program.carries[held].node]);
        let previous = self.program.graph.node(Kind::Role(VectorRole::SlideIn), mode, Class::Vector, &operands);
        self.program.graph.alias(own.node, previous);
        self.open &= !(1 << carry);
        self.endings.insert(carry, Ending::Final(held));
        Ok(())
    }

    /// The terms that `node` has folded into the carry.
    fn parts(&mut self, node: Node, carry: usize, code: &mut Option<Code>, budget: &mut usize) -> Option<Vec<Part>> {
        use Code::*;
        let data = self.program.graph[node].clone();
        *budget = budget.checked_sub(1)?;
        let depends: Vec<bool> = data.operands.iter().map(|&operand| self.open_in(operand) != 0).collect();
        match (data.kind, &depends[..]) {
            (Kind::Carried(index), _) if index == carry => Some(Vec::new()),
            (Kind::Operation(IfThenElse), [false, true, true]) => {
                let then = self.parts(data.operands[1], carry, code, budget)?;
                let otherwise = self.parts(data.operands[2], carry, code, budget)?;
                let common = then.iter().zip(&otherwise).take_while(|(first, second)| first == second).count();
                let (mut all, graph) = (then[..common].to_vec(), &mut self.program.graph);
                for (mask, parts) in [(data.operands[0], then), (graph.not(data.operands[0]), otherwise)] {
                    all.extend(
                        parts[common..].iter().map(|part| Part { mask: Some(graph.both(part.mask, mask)), ..*part }),
                    );
                }
                Some(all)
            }
            (Kind::Operation(own), &[is_left, is_right]) if is_left != is_right => {
                let is_subtracted = own == Minus && is_left;
                let own = if is_subtracted { Plus } else { own };
                if !matches!(own, Plus | Mult | And | Ior | Xor | Smin | Smax | Umin | Umax)
                    || *code.get_or_insert(own) != own
                {
                    return None;
                }
                let mut all = self.parts(data.operands[usize::from(is_right)], carry, code, budget)?;
                all.push(Part { term: data.operands[usize::from(is_left)], mask: None, is_subtracted });
                Some(all)
            }
            _ => None,
        }
    }

    /// Returns whether the carry is a reduction.
    fn reduction(&mut self, carry: usize) -> Outcome<bool> {
        let (graph, mut next, initial) = (&self.program.graph, self.program.carries[carry].next, self.initial(carry));
        let mut wrap = None;
        if let Some((narrow, is_signed)) = graph.as_extension(next)
            && let Some([whole]) = graph.as_operation(narrow, Code::Truncate)
            && graph[whole].mode == graph[next].mode
        {
            (next, wrap) = (whole, Some((graph[narrow].mode, is_signed)));
        }
        let (mut code, whole) = (None, graph[next].mode);
        let parts = self.parts(next, carry, &mut code, &mut (MOST_TERMS * MOST_TERMS));
        let (Some(parts), Some(code)) = (parts, code) else { return Ok(false) };
        let is_extremum = matches!(code, Code::Smin | Code::Smax | Code::Umin | Code::Umax);
        if wrap.is_some() && is_extremum || parts.len() > MOST_TERMS {
            return Ok(false);
        }
        let is_ordered = whole.is_float() && !is_extremum && !self.terms.may_reorder_floats;
        if is_ordered && (code != Code::Plus || parts.len() > 1 || !self.terms.is_in_order) {
            let reason = "the order of its floating-point operations would change; '-ffast-math', '-fassociative-math' or \
                          '#pragma omp simd' would allow that";
            return Err(refusal(reason, None));
        } else if code == Code::Mult && !self.terms.has_several_lanes {
            return Err(refusal("the vector unit is too small for a running product", None));
        }
        let is_held = self.terms.held.0 >> carry & 1 != 0;
        let turns = self.terms.most_turns.saturating_mul(if is_held { self.terms.held.1 } else { 1 });
        let (mode, is_signed) = self.accumulator(code, [wrap.map_or(whole, |wrap| wrap.0), whole], &parts, turns);
        let lane_code = lane_operation(code, is_signed, mode != whole);
        let is_in_lanes = code == Code::Mult || !is_ordered && self.terms.strategy == Strategy::InLanes;
        let starts_inside = mode == whole && (!is_in_lanes || is_extremum);
        let graph = &mut self.program.graph;
        let start = if starts_inside { initial } else { identity(graph, lane_code, mode) };
        let own = if is_in_lanes {
            self.program.carry(start, Class::Vector, GROUP)
        } else {
            let first = self.program.in_first_lane(start);
            self.program.carry(first, Class::First, GROUP)
        };
        let (graph, mut running) = (&mut self.program.graph, self.program.carries[own].node);
        for part in parts {
            let term = graph.resize(part.term, mode, true);
            let (kind, class, operands) = if is_in_lanes {
                let new = graph.plain(if part.is_subtracted { Code::Minus } else { lane_code }, mode, &[running, term]);
                (Kind::Update, Class::Vector, [new, running])
            } else {
                let term = graph.vector(term);
                let term = if part.is_subtracted { graph.plain(Code::Neg, mode, &[term]) } else { term };
                (Kind::Reduce { code: lane_code, is_ordered }, Class::First, [term, running])
            };
            running = graph.add(NodeData { kind, mode, class, operands: operands[..].into(), guard: part.mask });
        }
        self.program.carries[own].next = running;
        self.program.held.extend(is_held.then_some(own));
        let outside = (!starts_inside).then_some(initial);
        self.endings.insert(carry, Ending::Reduced(Reduction { code, carry: own, outside, is_signed, wrap }));
        Ok(true)
    }

    /// The narrowest mode in which the terms can be combined, and whether that is extended by its sign.
    fn accumulator(&self, code: Code, [widest, whole]: [Mode; 2], parts: &[Part], turns: u64) -> (Mode, bool) {
        let ranges = parts.iter().map(|part| self.program.graph.known(part.term));
        let Some(terms) = ranges.reduce(|all, one| all.join(one)) else { return (whole, true) };
        if !whole.is_integer() {
            return (whole, true);
        }
        let is_signed = !terms.is_nonnegative() || parts.iter().any(|part| part.is_subtracted);
        let holds = |&mode: &Mode| match code {
            Code::Plus => {
                let reach = i128::from(terms.min).abs().max(terms.max.into());
                let total = reach.saturating_mul(turns.into()).saturating_mul(parts.len() as i128);
                total <= bounds(mode, is_signed).1
            }
            Code::Ior | Code::Xor => fits(terms, mode, is_signed),
            // With no term at all, the identity of a narrow mode would count as one.
            Code::Smin | Code::Smax | Code::Umin | Code::Umax => {
                let is_sure = !self.terms.leaves_early && parts.iter().any(|part| part.mask.is_none());
                is_sure && !is_signed && fits(terms, mode, false)
                    || is_sure && is_signed && matches!(code, Code::Smin | Code::Smax) && fits(terms, mode, true)
            }
            _ => false,
        };
        (INTEGERS.into_iter().filter(|&mode| mode < widest).find(holds).unwrap_or(widest), is_signed)
    }

    /// The mask under which a carry is overwritten, and with what.
    fn as_pick(&mut self, carry: usize) -> Option<(Node, Node)> {
        let (own, graph) = (self.program.carries[carry], &mut self.program.graph);
        let [mask, then, otherwise] = graph.as_operation(own.next, Code::IfThenElse)?;
        let pick = if otherwise == own.node { (mask, then) } else { (graph.not(mask), otherwise) };
        ([then, otherwise].contains(&own.node) && self.open_in(pick.1) == 0).then_some(pick)
    }

    /// Explains some of the carries that are overwritten together, and takes those from the list.
    fn pick(&mut self, carries: &mut Vec<usize>) -> Outcome<()> {
        let failure = || refusal("a value is carried from one turn to the next in a way that lanes cannot share", None);
        if !self.terms.is_in_order {
            return Err(failure());
        }
        let (mask, _) = carries.iter().find_map(|&carry| self.as_pick(carry)).ok_or_else(failure)?;
        let mut members: Vec<(usize, Node)> = Vec::new();
        for &carry in carries.iter() {
            members.extend(self.as_pick(carry).filter(|pick| pick.0 == mask).map(|pick| (carry, pick.1)));
        }
        let extreme = match self.open_in(mask) {
            0 => None,
            open => Some(
                self.extreme(mask, open.trailing_zeros() as usize)
                    .filter(|it| open.is_power_of_two() && carries.contains(&it.carry))
                    .ok_or_else(failure)?,
            ),
        };
        members.extend(
            extreme.filter(|it| members.iter().all(|member| member.0 != it.carry)).map(|it| (it.carry, it.term)),
        );
        carries.retain(|carry| members.iter().all(|member| member.0 != *carry));
        let held: Vec<usize> =
            members.iter().map(|&(carry, _)| self.program.carry(self.initial(carry), Class::Scalar, GROUP)).collect();
        let own = extreme
            .and_then(|extreme| Some((extreme, held[members.iter().position(|member| member.0 == extreme.carry)?])));
        let (stage, lane) = match own {
            Some((extreme, carry)) => self.lane_of_extreme(extreme, self.program.carries[carry].node),
            None => self.last_lane(mask),
        };
        for (&(carry, value), held) in members.iter().zip(held) {
            let next = self.at_lane(value, lane).unwrap_or_else(|| self.lane_of(value, lane));
            (self.program.carries[held].next, self.program.carries[held].condition) = (next, Some(stage));
            self.endings.insert(carry, Ending::Final(held));
        }
        Ok(())
    }

    /// Reads a mask as the test of a term against the extreme so far.
    fn extreme(&mut self, mask: Node, carry: usize) -> Option<Extreme> {
        let own = self.program.carries[carry];
        let (within, test) = match self.program.graph.as_operation(mask, Code::And) {
            Some([within, test]) if self.open_in(within) == 0 => (Some(within), test),
            _ => (None, mask),
        };
        let (code, left, right) = self.program.graph.as_comparison(test)?;
        let (code, term) = if right == own.node { (code, left) } else { (code.swapped(), right) };
        let is_order =
            matches!(code, Code::Lt | Code::Le | Code::Gt | Code::Ge | Code::Ltu | Code::Leu | Code::Gtu | Code::Geu);
        let is_kept = self.program.graph.select(mask, term, own.node) == own.next;
        (is_order && is_kept && [left, right].contains(&own.node) && self.open_in(term) == 0).then_some(Extreme {
            carry,
            code,
            term,
            within,
        })
    }

    fn lane_of_extreme(&mut self, Extreme { code, term, within, .. }: Extreme, so_far: Node) -> (usize, Node) {
        let combination = match code {
            Code::Lt | Code::Le => Code::Smin,
            Code::Gt | Code::Ge => Code::Smax,
            Code::Ltu | Code::Leu => Code::Umin,
            _ => Code::Umax,
        };
        let (term, start) = (self.program.graph.vector(term), self.program.in_first_lane(so_far));
        let (kind, mode) = (Kind::Reduce { code: combination, is_ordered: false }, self.program.graph[term].mode);
        let reduced = self.program.graph.add(NodeData {
            kind,
            mode,
            class: Class::First,
            operands: [term, start][..].into(),
            guard: within,
        });
        let best = self.program.first_lane(reduced);
        let is_best = |graph: &mut Graph, best: Node| {
            let is_equal = graph.compare(Code::Eq, term, best);
            graph.both(within, is_equal)
        };
        if matches!(code, Code::Lt | Code::Gt | Code::Ltu | Code::Gtu) {
            let stage = self.program.add_stage(Stage::Conditional(Test { code, operands: [best, so_far] }));
            let best = self.program.graph.later(best, stage);
            let mask = is_best(&mut self.program.graph, best);
            return (stage, self.program.first_set(mask));
        }
        // What has been a NaN stays one.
        let graph = &mut self.program.graph;
        let (mask, beats) = (is_best(graph, best), graph.compare(code, term, so_far));
        let beats = graph.guarded(beats, within);
        let mask = graph.both(Some(mask), beats);
        self.last_lane(mask)
    }

    /// A stage that runs if any lane is set, and the number of the last such.
    fn last_lane(&mut self, mask: Node) -> (usize, Node) {
        let operands = [self.program.first_set(mask), self.program.word_constant(0)];
        let stage = self.program.add_stage(Stage::Conditional(Test { code: Code::Ge, operands }));
        let graph = &mut self.program.graph;
        // No group has more lanes than half words can number.
        let (lanes, zero) = (graph.node(Kind::Lane, Mode::HI, Class::Vector, &[]), graph.constant(Mode::HI, 0));
        let (guard, start) = (Some(graph.later(mask, stage)), self.program.in_first_lane(zero));
        let kind = Kind::Reduce { code: Code::Umax, is_ordered: false };
        let reduced = self.program.graph.add(NodeData {
            kind,
            mode: Mode::HI,
            class: Class::First,
            operands: [lanes, start][..].into(),
            guard,
        });
        let last = self.program.first_lane(reduced);
        (stage, self.program.graph.resize(last, self.program.word, false))
    }

    /// The value in one lane, if scalar arithmetic can find it.
    fn at_lane(&mut self, node: Node, lane: Node) -> Option<Node> {
        let data = self.program.graph[node].clone();
        match data.kind {
            _ if data.class == Class::Scalar => Some(node),
            _ if !matches!(data.mode, Mode::SI | Mode::DI) => None,
            Kind::Lane => Some(self.program.graph.resize(lane, data.mode, false)),
            Kind::Operation(code @ (Code::Plus | Code::Mult)) if self.program.graph.is_scalar(data.operands[1]) => {
                let left = self.at_lane(data.operands[0], lane)?;
                Some(self.program.graph.binary(code, left, data.operands[1]))
            }
            _ => None,
        }
    }
}

#[derive(Clone, Copy)]
struct Extreme {
    carry: usize,
    /// The term takes the carry's place if it compares so with it.
    code: Code,
    term: Node,
    within: Option<Node>,
}

impl Ending {
    pub fn value(&self, program: &mut Program) -> Node {
        let own = match self {
            Ending::Final(carry) => return program.final_value(*carry),
            Ending::Reduced(reduction) => reduction,
        };
        let mut running = program.final_value(own.carry);
        let mode = program.graph[running].mode;
        let code =
            lane_operation(own.code, own.is_signed, own.outside.is_some_and(|it| program.graph[it].mode != mode));
        if own.code == Code::Mult {
            running = fold_halves(program, running);
        } else if program.graph[running].class == Class::Vector {
            // A start of its own is needed only where counting the first lane twice would matter.
            let zero = program.graph.constant(mode, 0);
            let start = if matches!(code, Code::Plus | Code::Xor) { program.in_first_lane(zero) } else { running };
            running =
                program.graph.node(Kind::Reduce { code, is_ordered: false }, mode, Class::First, &[running, start]);
        }
        let result = program.first_lane(running);
        let Some(outside) = own.outside else { return result };
        let (whole, graph) = (program.graph[outside].mode, &mut program.graph);
        let result = graph.resize(result, whole, own.is_signed);
        let combined = graph.plain(own.code, whole, &[outside, result]);
        own.wrap.map_or(combined, |(narrow, is_signed)| {
            let low = graph.resize(combined, narrow, is_signed);
            graph.resize(low, whole, is_signed)
        })
    }
}

/// Narrow terms that are never negative are compared as unsigned.
fn lane_operation(code: Code, is_signed: bool, is_narrow: bool) -> Code {
    match code {
        Code::Smin if is_narrow && !is_signed => Code::Umin,
        Code::Smax if is_narrow && !is_signed => Code::Umax,
        _ => code,
    }
}

/// No instruction multiplies all lanes, so the upper half is folded onto the lower until one lane is left.
fn fold_halves(program: &mut Program, vector: Node) -> Node {
    let stage = program.add_stage(Stage::Inner(None, 4.0));
    let (lanes, one) = (program.longest_length(), program.word_constant(1));
    let (count, running) =
        (program.counter(lanes, (Code::Lshiftrt, one), stage), program.carry(vector, Class::Vector, stage));
    let (half, own) = (program.carries[count].next, program.carries[running].node);
    let upper = program.slid_down(own, half);
    program.carries[running].next = program.graph.binary(Code::Mult, own, upper);
    program.stages[stage] = Stage::Inner(Some(Test { code: Code::Gtu, operands: [half, one] }), 4.0);
    let after = program.add_stage(Stage::Straight);
    program.graph.later(program.carries[running].next, after)
}
