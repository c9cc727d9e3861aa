//! Chooses an instruction for each node, by matching the graph against the meanings that `define_lanes` gives. So a
//! user's vector instruction is chosen like any other.
//!
//! A node is tried as it is and in a few other *views*, which are the spellings that RISC-V has instructions for. The
//! cheapest cover wins. A node with several users is not swallowed by any, unless it is only an extension.

use cranelift_entity::SecondaryMap;
use rcc_machine::{
    Code, Field, FieldKind, LaneKind, LaneQuantity, LaneRule, LaneTerm, Mode, OpcodeId, TargetMachine, VectorRole,
    VectorUnit,
};
use rcc_rtl::Rounding;
use rustc_hash::FxHashMap;

use crate::graph::{Graph, Kind, MASK, Node, Nodes, scaled};
use crate::matching::{Attempt, Bindings};

#[derive(Clone)]
pub struct Choice {
    pub opcode: OpcodeId,
    pub element_bits: u32,
    pub sources: Nodes,
    pub old: Option<Node>,
    pub mask: Option<Node>,
    pub keeps_inactive: bool,
    pub keeps_tail: bool,
    pub rounding: Rounding,
    /// Of the widest operand.
    pub widest_bits: u32,
}

impl Choice {
    pub fn inputs(&self) -> Nodes {
        self.old.iter().chain(&self.sources).chain(&self.mask).copied().collect()
    }
}

/// How a node is computed.
#[derive(Clone)]
pub enum Method {
    Instruction(Choice),
    /// It has the same bits as this node.
    Same(Node),
    /// By its kind alone.
    Direct,
}

pub struct Selector<'a> {
    pub machine: &'a TargetMachine<'a>,
    pub unit: VectorUnit,
    pub graph: &'a mut Graph,
    pub users: SecondaryMap<Node, u32>,
    pub may_fuse: bool,
    pub rules: &'a [(&'a LaneRule, &'a LaneTerm)],
    /// With the cost of what only this node needs. `None` if there is no way, or the node is being worked on.
    pub methods: FxHashMap<Node, Option<(Method, u32)>>,
}

/// The rules that give each lane, or a total, a value, each with the term of that value.
pub fn rules<'m>(machine: &TargetMachine<'m>) -> Vec<(&'m LaneRule, &'m LaneTerm)> {
    let tables = machine.machine;
    let usable = |rule: &'m LaneRule| {
        let [effect] = &tables[rule.each] else { return None };
        let [place, value] = &tables[effect.operands] else { return None };
        let is_result = place.kind == LaneKind::Operand(0) && rule.before.is_empty() && rule.after.is_empty();
        let is_plain = effect.kind == LaneKind::Operation(Code::Set)
            && (is_result || place.kind == LaneKind::Quantity(LaneQuantity::Total))
            && matches!(value.kind, LaneKind::Operation(_) | LaneKind::Primitive(_))
            && rule.count.is_none()
            && !tables[tables[rule.opcode].effects].loads
            && tables.opcode_fields(rule.opcode).all(|field| field.kind != FieldKind::Integer);
        (is_plain && machine.holds(tables[rule.opcode].guard)).then_some((rule, value))
    };
    tables.lane_rules.iter().filter_map(usable).collect()
}

impl Selector<'_> {
    pub fn is_shared(&self, node: Node) -> bool {
        self.users[node] > 1
    }

    /// Whether the node is the same in every group.
    fn is_fixed(&self, node: Node) -> bool {
        let kind = self.graph[node].kind;
        matches!(kind, Kind::Fixed(_) | Kind::Form(_) | Kind::Constant(_) | Kind::Lane)
            || kind == Kind::Spread && self.is_fixed(self.graph[node].operands[0])
    }

    /// What a user pays for having the node.
    fn price(&mut self, node: Node) -> Option<u32> {
        let cost = self.method(node)?.1;
        Some(if self.is_shared(node) || self.is_fixed(node) { 0 } else { cost })
    }

    pub fn method(&mut self, node: Node) -> Option<(Method, u32)> {
        if let Some(known) = self.methods.get(&node) {
            return known.clone();
        }
        self.methods.insert(node, None);
        let mut best: Option<(Method, u32)> = None;
        for method in self.candidates(node) {
            if let Some(cost) = self.cost(node, &method).filter(|&cost| best.as_ref().is_none_or(|best| cost < best.1))
            {
                best = Some((method, cost));
            }
        }
        self.methods.insert(node, best.clone());
        best
    }

    fn cost(&mut self, node: Node, method: &Method) -> Option<u32> {
        let (inputs, own) = match method {
            Method::Direct => (self.graph.inputs(node), 0),
            Method::Same(other) => (Nodes::from_slice(&[*other]), 0),
            Method::Instruction(choice) => {
                let needs_copy =
                    choice.old.is_some_and(|old| !choice.keeps_tail && (self.is_shared(old) || self.is_fixed(old)));
                let times = u32::from(self.machine.vector_cost(choice.opcode).times) + u32::from(needs_copy);
                // A vector that could be a scalar takes registers.
                let spread = choice.sources.iter().filter(|&&source| self.graph[source].kind == Kind::Spread).count();
                (choice.inputs(), 2 + choice.widest_bits * times + spread as u32)
            }
        };
        inputs.into_iter().try_fold(own, |total: u32, input| Some(total.saturating_add(self.price(input)?)))
    }

    fn candidates(&mut self, node: Node) -> Vec<Method> {
        let data = self.graph[node].clone();
        let is_computed = |mode: Mode| mode == MASK || self.unit.computes_with(mode);
        match data.kind {
            _ if !self.graph.is_scalar(node) && !is_computed(data.mode) => Vec::new(),
            Kind::Operation(_) if self.graph.is_scalar(node) => vec![Method::Direct],
            Kind::Operation(Code::Bitcast) if data.mode.bits() == self.graph[data.operands[0]].mode.bits() => {
                vec![Method::Same(data.operands[0])]
            }
            Kind::Operation(_) | Kind::Saturate { .. } => {
                let mut choices = self.choices(node);
                if let Some([mask, then, otherwise]) = self.graph.as_operation(node, Code::IfThenElse) {
                    let opposite = self.graph.not(mask);
                    choices.extend(self.merged(then, Some(mask), otherwise, false));
                    choices.extend(self.merged(otherwise, Some(opposite), then, false));
                }
                if choices.is_empty() {
                    return self.graph.in_longhand(node).map(Method::Same).into_iter().collect();
                }
                choices.into_iter().map(Method::Instruction).collect()
            }
            Kind::Update => self
                .merged(data.operands[0], data.guard, data.operands[1], true)
                .into_iter()
                .map(Method::Instruction)
                .collect(),
            Kind::Reduce { code, is_ordered } => self.reductions(node, code, is_ordered),
            Kind::Spread => self.by_role(node, VectorRole::Copy),
            Kind::Lane => self.by_role(node, VectorRole::LaneNumbers),
            Kind::Role(role) => self.by_role(node, role),
            _ => vec![Method::Direct],
        }
    }

    fn by_role(&mut self, node: Node, role: VectorRole) -> Vec<Method> {
        let (data, machine) = (self.graph[node].clone(), self.machine);
        let mode = if role == VectorRole::FirstSet { Mode::QI } else { data.mode };
        let opcode = match role {
            VectorRole::LaneNumbers | VectorRole::FirstSet | VectorRole::SlideDown => {
                machine.vector_opcode(role, |_| true)
            }
            _ => machine.vector_opcode_for(role, mode.is_float()),
        };
        let scalars = data.operands.iter().copied().chain([node]).filter(|&it| self.graph.is_scalar(it));
        if !scalars.into_iter().all(|scalar| self.fits_register(scalar)) {
            return Vec::new();
        }
        let widest_bits = if matches!(role, VectorRole::FirstSet | VectorRole::ToFirst | VectorRole::FromFirst) {
            1
        } else {
            mode.bits()
        };
        vec![Method::Instruction(Choice { sources: data.operands, widest_bits, ..Choice::new(opcode, mode.bits()) })]
    }

    /// An instruction extends the sign of a register that is narrower than its elements.
    pub fn fits_register(&self, scalar: Node) -> bool {
        let (mode, word) = (self.graph[scalar].mode, self.machine.target.word_mode());
        !mode.is_integer() || mode <= word || crate::graph::fits(self.graph.known(scalar), word, true)
    }

    /// The ways to compute `new` in the lanes of the mask, and to leave `old` in the others.
    fn merged(&mut self, new: Node, mask: Option<Node>, old: Node, keeps_tail: bool) -> Vec<Choice> {
        let (guard, old) = (self.graph[new].guard, self.graph.vector(old));
        // Where its own guard has fewer lanes, the others have no value that anything could want.
        let is_within = guard.is_none_or(|guard| {
            Some(guard) == mask || self.graph.as_operation::<2>(guard, Code::And).is_some_and(|it| Some(it[1]) == mask)
        });
        let is_operation =
            matches!(self.graph[new].kind, Kind::Operation(_) | Kind::Saturate { .. }) && !self.graph.is_scalar(new);
        if !is_within || !is_operation || self.is_shared(new) {
            return Vec::new();
        }
        let mut choices = self.choices(new);
        choices.retain(|choice| {
            choice.old.is_none_or(|own| own == old)
                && (mask.is_none() || self.machine.opcode_fields(choice.opcode).any(Field::is_masking))
        });
        let merge = |choice| Choice {
            old: Some(old),
            mask: guard.or(mask),
            keeps_inactive: mask.is_some(),
            keeps_tail,
            ..choice
        };
        choices.into_iter().map(merge).collect()
    }

    fn choices(&mut self, node: Node) -> Vec<Choice> {
        let mut choices = Vec::new();
        for view in [node].into_iter().chain(self.views(node)) {
            for &(rule, term) in self.rules.iter().filter(|(rule, _)| rule.after.is_empty()) {
                let found =
                    Attempt::new(self, rule.opcode, view).map(|mut attempt| attempt.root(term)).unwrap_or_default();
                choices.extend(
                    found.into_iter().filter_map(|it| {
                        self.choice(rule.opcode, it, self.graph[node].guard.or(self.graph[view].guard))
                    }),
                );
            }
        }
        choices
    }

    fn reductions(&mut self, node: Node, code: Code, is_ordered: bool) -> Vec<Method> {
        let data = self.graph[node].clone();
        let step = self.graph.plain(code, data.mode, &[data.operands[1], data.operands[0]]);
        let mut methods = Vec::new();
        for &(rule, term) in self.rules.iter().filter(|(rule, _)| !rule.before.is_empty() && !rule.after.is_empty()) {
            if self.machine.has_vector_role(rule.opcode, VectorRole::OrderedSum) == is_ordered {
                for bits in [data.mode.bits(), data.mode.bits() / 2] {
                    let found = Attempt::for_total(self, rule.opcode, bits, step, data.operands[1]).root(term);
                    methods.extend(
                        found
                            .into_iter()
                            .filter_map(|it| self.choice(rule.opcode, it, data.guard))
                            .map(Method::Instruction),
                    );
                }
            }
        }
        methods
    }

    fn choice(&self, opcode: OpcodeId, found: Bindings, guard: Option<Node>) -> Option<Choice> {
        let fields = self.machine.opcode_fields(opcode).enumerate().skip(1).filter(|(_, field)| !field.is_masking());
        let sources: Nodes = fields.map(|(index, _)| found.operands[index]).collect::<Option<_>>()?;
        let mask = if self.machine.opcode_fields(opcode).any(Field::is_masking) { guard } else { None };
        let (old, rounding, widest_bits) = (found.operands[0], found.rounding, found.widest_bits);
        Some(Choice { sources, old, mask, rounding, widest_bits, ..Choice::new(opcode, found.element_bits) })
    }

    /// Other spellings of a node.
    fn views(&mut self, node: Node) -> Vec<Node> {
        use Code::*;
        let data = self.graph[node].clone();
        let (mode, operands) = (data.mode, &data.operands[..]);
        let is_own: Vec<bool> = operands.iter().map(|&operand| !self.is_shared(operand)).collect();
        let graph = &mut *self.graph;
        let code = match data.kind {
            Kind::Operation(code) => code,
            Kind::Saturate { is_signed: false } if !graph.known(operands[0]).is_nonnegative() => {
                let zero = graph.constant(graph[operands[0]].mode, 0);
                let positive = graph.plain(Smax, graph[zero].mode, &[operands[0], zero]);
                return vec![graph.node(data.kind, mode, data.class, &[positive])];
            }
            _ => return Vec::new(),
        };
        let (from, zero) = (graph[operands[0]].mode, graph.constant(if mode == MASK { Mode::QI } else { mode }, 0));
        match (code, operands) {
            (Not, &[mask]) if mode == MASK => {
                let both = graph.plain(And, MASK, &[mask, mask]);
                let opposite = if is_own[0] && graph[mask].guard.is_none() { graph.as_comparison(node) } else { None };
                let opposites = opposite.map(|(code, left, right)| {
                    [graph.plain(code, MASK, &[left, right]), graph.plain(code.swapped(), MASK, &[right, left])]
                });
                [graph.plain(Eq, MASK, &[both, zero])].into_iter().chain(opposites.into_iter().flatten()).collect()
            }
            (And | Ior, &[left, right]) if mode == MASK => {
                let pairs = [(left, right), (right, left)]
                    .map(|(kept, other)| graph.as_operation(other, Not).map(|[inner]| [kept, inner]));
                pairs
                    .into_iter()
                    .flatten()
                    .map(|pair| graph.plain(if code == And { Gt } else { Ge }, MASK, &pair))
                    .collect()
            }
            (Ordered | Unordered, &[left, right]) => {
                let (test, join) = if code == Ordered { (Eq, And) } else { (Ne, Ior) };
                let tests = [left, right].map(|it| graph.plain(test, MASK, &[it, it]));
                vec![graph.plain(join, MASK, &tests)]
            }
            (_, &[left, right]) if code.is_comparison() => {
                let mut views = vec![graph.plain(code.swapped(), MASK, &[right, left])];
                if let (Ge | Geu, Some(bound)) = (code, graph.integer(right))
                    && bound != if code == Geu { 0 } else { crate::graph::bounds(from, true).0 as i64 }
                {
                    let below = graph.constant(from, bound.wrapping_sub(1));
                    views.push(graph.plain(if code == Ge { Gt } else { Gtu }, MASK, &[left, below]));
                }
                views
            }
            (Not, &[value]) => {
                let ones = graph.constant(mode, -1);
                vec![graph.plain(Xor, mode, &[value, ones])]
            }
            (Neg, &[value]) if mode.is_float() => vec![graph.plain(Copysign, mode, &[value, node])],
            (Neg, &[value]) => vec![graph.plain(Minus, mode, &[zero, value])],
            (Abs, &[value]) => {
                let negated = graph.plain(Neg, mode, &[value]);
                let integer = if mode.is_float() { scaled(mode, 0) } else { None };
                let Some(integer) = integer else {
                    return vec![graph.plain(Smax, mode, &[value, negated])];
                };
                let operands = [graph.plain(Bitcast, integer, &[value]), graph.constant(integer, 0)];
                let is_negative = graph.plain(Lt, MASK, &operands);
                vec![graph.plain(IfThenElse, mode, &[is_negative, negated, value])]
            }
            (Truncate, &[value]) => {
                let double = scaled(mode, 1).unwrap_or(from);
                let value = if from == double { value } else { graph.plain(Truncate, double, &[value]) };
                let count = graph.constant(double, 0);
                let shifted = graph.plain(Lshiftrt, double, &[value, count]);
                vec![graph.plain(Truncate, mode, &[shifted])]
            }
            (Ashift, &[value, count]) => {
                let factor =
                    graph.integer(count).map(|count| graph.constant(mode, 1 << (count & i64::from(mode.bits() - 1))));
                factor.map(|factor| graph.plain(Mult, mode, &[value, factor])).into_iter().collect()
            }
            (Rotate | Rotatert, &[value, count]) => {
                let back = graph.binary(Minus, zero, count);
                let [left, right] = if code == Rotate { [count, back] } else { [back, count] };
                let halves = [graph.plain(Ashift, mode, &[value, left]), graph.plain(Lshiftrt, mode, &[value, right])];
                vec![graph.plain(Ior, mode, &halves)]
            }
            (IfThenElse, &[mask, then, otherwise]) => {
                let opposite = graph.not(mask);
                vec![graph.plain(IfThenElse, mode, &[opposite, otherwise, then])]
            }
            (Plus | Minus, &[left, right]) if mode.is_float() && self.may_fuse => {
                let mut views = Vec::new();
                for (index, product, addend) in [(0, left, right), (1, right, left)] {
                    let Some([mut first, second]) = graph.as_operation(product, Mult) else { continue };
                    if !is_own[index] {
                        continue;
                    }
                    let mut factors = [first, second];
                    let addend = if code == Minus && index == 0 { graph.plain(Neg, mode, &[addend]) } else { addend };
                    if code == Minus && index == 1 {
                        factors.swap(0, usize::from(graph.is_scalar(second)));
                        first = graph.plain(Neg, mode, &factors[..1]);
                    }
                    views.push(graph.plain(Fma, mode, &[first, factors[1], addend]));
                }
                views
            }
            _ => Vec::new(),
        }
    }
}

impl Choice {
    pub fn new(opcode: OpcodeId, element_bits: u32) -> Choice {
        Choice {
            opcode,
            element_bits,
            sources: Nodes::new(),
            old: None,
            mask: None,
            keeps_inactive: false,
            keeps_tail: false,
            rounding: Rounding::Current,
            widest_bits: element_bits,
        }
    }
}
