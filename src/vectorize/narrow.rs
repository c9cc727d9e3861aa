//! Does integer arithmetic in the narrowest lanes that give the same result. C does it all in `int`, and a vector
//! operation takes as long as its elements are wide.
//!
//! A node needs only as many bits as its users read, and only as many as its range takes. Going backwards finds the
//! first. Going forwards then builds each node at the lesser of the two, from operands that are cut or extended to suit.

use cranelift_entity::SecondaryMap;
use rcc_machine::{Code, Mode};
use rcc_rtl::analysis::Known;

use crate::graph::{Class, Graph, INTEGERS, Kind, MASK, Node, NodeData, Nodes, fits, scaled};
use crate::program::Program;

/// How a node is computed.
#[derive(Clone, Default)]
struct Plan {
    /// Its mode now, and whether a wider one follows by its sign.
    mode: Mode,
    is_signed: bool,
    code: Option<Code>,
    /// The mode in which it reads each operand.
    reads: smallvec::SmallVec<[Mode; 3]>,
    /// Its low bits follow from those of its operands alone, so it may as well be done in a wider mode.
    is_modular: bool,
}

pub fn run(program: &mut Program) -> Option<()> {
    let order = program.needed(&|program, node| program.graph.inputs(node))?;
    let mut demands: SecondaryMap<Node, Mode> = SecondaryMap::new();
    let mut roots: Vec<Node> = program.roots_mut().map(|root| *root).collect();
    let is_needed = |node: &Node| order.contains(node) && program.graph.resolve(*node) == *node;
    let carries: Vec<usize> = (0..program.carries.len()).filter(|&it| is_needed(&program.carries[it].node)).collect();
    roots.extend(carries.iter().flat_map(|&carry| [program.carries[carry].initial, program.carries[carry].next]));
    let graph = &mut program.graph;
    roots.iter().for_each(|&root| demands[graph.resolve(root)] = graph[root].mode);
    let mut plans: SecondaryMap<Node, Plan> = SecondaryMap::new();
    for &node in order.iter().rev() {
        plans[node] = plan(graph, node, demands[node]);
        for (&operand, &mode) in graph[node].operands.iter().zip(&plans[node].reads) {
            let demand = &mut demands[graph.resolve(operand)];
            *demand = mode.max(*demand);
        }
    }
    let mut builder = Builder { graph, built: SecondaryMap::new() };
    order.iter().for_each(|&node| builder.build(node, &plans[node]));
    let mut graph = std::mem::take(builder.graph);
    let mut builder = Builder { built: builder.built, graph: &mut graph };
    let mut renew = |node: &mut Node| *node = builder.whole(*node);
    program.roots_mut().for_each(&mut renew);
    for carry in carries {
        let carry = &mut program.carries[carry];
        [&mut carry.initial, &mut carry.next].into_iter().for_each(&mut renew);
    }
    let built = |node: Node| builder.built[builder.graph.resolve(node)].map(|built| built.0);
    program.order = program.order.iter().filter_map(|&(first, second)| built(first).zip(built(second))).collect();
    program.graph = graph;
    Some(())
}

/// The narrowest mode that holds a range, and whether it is then signed.
fn fit(known: Known) -> (Mode, bool) {
    let is_signed = !known.is_nonnegative();
    (INTEGERS.into_iter().find(|&mode| fits(known, mode, is_signed)).unwrap_or(Mode::DI), is_signed)
}

fn unsigned(code: Code) -> Code {
    match code {
        Code::Smin => Code::Umin,
        Code::Smax => Code::Umax,
        Code::Div => Code::Udiv,
        Code::Mod => Code::Umod,
        Code::Ashiftrt => Code::Lshiftrt,
        Code::Float => Code::UnsignedFloat,
        _ => code.unsigned(),
    }
}

fn plan(graph: &Graph, node: Node, demand: Mode) -> Plan {
    use Code::*;
    let data = &graph[node];
    let modes = data.operands.iter().map(|&operand| graph[operand].mode);
    let mut plan = Plan { mode: data.mode, is_signed: true, code: None, reads: modes.collect(), is_modular: false };
    let known = |index: usize| graph.known(data.operands[index]);
    let (own, is_signed) = fit(graph.known(node));
    let least = own.min(demand).clamp(Mode::QI, data.mode.max(Mode::QI));
    // The narrowest mode that a count cannot exceed.
    let for_count = |count: Known| {
        INTEGERS
            .into_iter()
            .find(|mode| count.is_nonnegative() && count.max < mode.bits().into())
            .unwrap_or(Mode::DI)
            .min(data.mode)
    };
    let modular = |mode: Mode, plan: Plan| {
        let reads = plan.reads.iter().map(|&read| if read == MASK { MASK } else { mode }).collect();
        Plan { mode, is_signed, reads, is_modular: true, ..plan }
    };
    let code = match data.kind {
        _ if data.class == Class::Scalar => return plan,
        Kind::Lane | Kind::Spread | Kind::Later(_) if data.mode.is_integer() && data.class == Class::Vector => {
            return modular(least, plan);
        }
        Kind::Load { .. } | Kind::Store { .. } => {
            let last = data.operands.len() - 1;
            if !graph.is_scalar(data.operands[last]) && known(last).is_nonnegative() {
                plan.reads[last] = fit(known(last)).0;
            }
            return plan;
        }
        Kind::Operation(code) if plan.reads.last().is_some_and(|mode| mode.is_integer()) => code,
        _ => return plan,
    };
    let sources = (0..data.operands.len()).map(known).reduce(Known::join).unwrap_or(known(0));
    let in_whole = |(mode, is_signed): (Mode, bool), plan: Plan| {
        let reads = plan.reads.iter().map(|_| mode).collect();
        let result = if data.mode.is_integer() { mode } else { data.mode };
        Plan { mode: result, is_signed, code: (!is_signed).then(|| unsigned(code)), reads, ..plan }
    };
    match code {
        Plus | Minus | Mult | And | Ior | Xor | Not | Neg | IfThenElse => modular(least, plan),
        Ashift => Plan { is_modular: false, ..modular(least.max(for_count(known(1))), plan) },
        SignExtend | ZeroExtend | Truncate => {
            let is_signed = is_signed && code != ZeroExtend;
            Plan { is_modular: false, is_signed, ..modular(least.min(plan.reads[0]), plan) }
        }
        Ashiftrt | Lshiftrt => {
            let (whole, is_signed) =
                if code == Lshiftrt && !known(0).is_nonnegative() { (data.mode, false) } else { fit(known(0)) };
            let whole = whole.max(for_count(known(1)));
            let holds = |mode: &Mode| {
                known(1).is_nonnegative()
                    && known(1).max < 64
                    && i64::from(demand.bits()) + known(1).max <= mode.bits().into()
            };
            let mode = INTEGERS.into_iter().find(holds).map_or(whole, |enough| enough.min(whole));
            in_whole((mode, is_signed), plan)
        }
        Smin | Smax | Umin | Umax => in_whole(fit(sources), plan),
        _ if code.is_comparison() => in_whole(fit(sources), plan),
        Div | Mod | Udiv | Umod if sources.is_nonnegative() && known(1).min > 0 => in_whole(fit(sources), plan),
        Float | UnsignedFloat if code == Float || sources.is_nonnegative() => {
            let ((mode, is_signed), half) = (fit(sources), scaled(data.mode, -1).unwrap_or(Mode::QI));
            let mode = mode.max(half).min(plan.reads[0]);
            in_whole((mode, is_signed), plan)
        }
        _ => plan,
    }
}

struct Builder<'g> {
    graph: &'g mut Graph,
    /// A node that has the low bits of each, and whether the rest follow by its sign.
    built: SecondaryMap<Node, Option<(Node, bool)>>,
}

impl Builder<'_> {
    fn at(&mut self, node: Node, mode: Mode) -> Node {
        let (built, is_signed) = self.built[self.graph.resolve(node)].expect("an operand is built before its user");
        if mode.is_integer() { self.graph.resize(built, mode, is_signed) } else { built }
    }

    fn whole(&mut self, node: Node) -> Node {
        self.at(node, self.graph[node].mode)
    }

    fn build(&mut self, node: Node, plan: &Plan) {
        let data = self.graph[node].clone();
        let mut operands: Nodes = data.operands.iter().zip(&plan.reads).map(|(&it, &mode)| self.at(it, mode)).collect();
        let guard = data.guard.map(|guard| self.whole(guard));
        let built = match data.kind {
            Kind::Operation(Code::SignExtend | Code::ZeroExtend | Code::Truncate) if data.class != Class::Scalar => {
                operands[0]
            }
            kind => {
                let kind = plan.code.map_or(kind, Kind::Operation);
                let mode = self.widen(plan, &mut operands).unwrap_or(plan.mode);
                self.graph.add(NodeData { kind, mode, operands, guard, ..data })
            }
        };
        self.built[node] = Some((self.graph.resize(built, plan.mode, false), plan.is_signed));
    }

    /// Where two operands would each have to be cut, it is cheaper to cut the result. Returns their mode.
    fn widen(&mut self, plan: &Plan, operands: &mut Nodes) -> Option<Mode> {
        let (count, graph) = (operands.len(), &*self.graph);
        let last = operands.get(count.checked_sub(2)?..)?;
        if !plan.is_modular {
            return None;
        }
        let [[left], [right]] =
            [graph.as_operation(last[0], Code::Truncate)?, graph.as_operation(last[1], Code::Truncate)?];
        let is_alike = graph[left].mode == graph[right].mode && !graph.is_scalar(left) && !graph.is_scalar(right);
        is_alike.then(|| {
            operands[count - 2..].copy_from_slice(&[left, right]);
            graph[left].mode
        })
    }
}
