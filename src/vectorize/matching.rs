//! Matches the meaning of one instruction against a node.
//!
//! A meaning says "exactly" by computing in TI mode. That is matched by a node of twice the element's width, which is
//! exact for the sums and differences of extended elements.

use rcc_machine::{Code, Field, LaneKind, LaneQuantity, LaneTerm, Mode, OPERAND_LIMIT, OpcodeId, VectorGroup};
use rcc_rtl::Rounding;

use crate::graph::{Kind, MASK, Node, fits, scaled};
use crate::select::Selector;

#[derive(Clone)]
pub struct Bindings {
    pub operands: [Option<Node>; OPERAND_LIMIT],
    pub rounding: Rounding,
    pub element_bits: u32,
    pub widest_bits: u32,
}

pub struct Attempt<'s, 'a> {
    selector: &'s mut Selector<'a>,
    opcode: OpcodeId,
    bits: u32,
    root: Node,
    /// What a reduction starts from.
    total: Option<Node>,
}

impl<'s, 'a> Attempt<'s, 'a> {
    /// `None` if the opcode's result is not of the node's sort.
    pub fn new(selector: &'s mut Selector<'a>, opcode: OpcodeId, root: Node) -> Option<Self> {
        let (data, result) = (&selector.graph[root], selector.machine.opcode_fields(opcode).next()?);
        let bits = match result.group {
            _ if !result.is_vector() => return None,
            VectorGroup::Scaled(power @ 0..) if data.mode != MASK => data.mode.bits() >> power,
            VectorGroup::Count(1) if data.mode == MASK => selector.graph[data.operands[0]].mode.bits().max(8),
            _ => return None,
        };
        Some(Attempt { selector, opcode, bits, root, total: None })
    }

    pub fn for_total(selector: &'s mut Selector<'a>, opcode: OpcodeId, bits: u32, root: Node, total: Node) -> Self {
        Attempt { selector, opcode, bits, root, total: Some(total) }
    }

    fn mode(&self, term: &LaneTerm) -> Option<Mode> {
        match term.mode?.resolve(self.bits, self.selector.machine.target.word_mode())? {
            Mode::TI => Mode::integer_of_bytes((self.bits / 4).into()),
            mode => Some(mode),
        }
    }

    fn is_exact(term: &LaneTerm) -> bool {
        term.mode == Some(rcc_machine::LaneMode::Fixed(Mode::TI))
    }

    pub fn root(&mut self, term: &LaneTerm) -> Vec<Bindings> {
        if self.bits < 8 {
            return Vec::new();
        }
        let (graph, mut node) = (&*self.selector.graph, self.root);
        let own = graph[node].mode;
        let widest_bits = if own == MASK || self.total.is_some() { 1 } else { own.bits() };
        let mut start = Bindings {
            operands: [None; OPERAND_LIMIT],
            rounding: Rounding::Current,
            element_bits: self.bits,
            widest_bits,
        };
        start.operands[2] = self.total;
        // A value that is wider than the result is cut to fit.
        if own.is_integer() && self.mode(term).is_some_and(|mode| mode.is_integer() && mode > own) {
            let Some([wide]) = graph.as_operation(node, Code::Truncate) else { return Vec::new() };
            node = wide;
        }
        self.term(term, node, true, start)
    }

    /// `is_signed` is how the node's bits are read where the meaning is exact.
    fn term(&mut self, term: &LaneTerm, node: Node, is_signed: bool, so_far: Bindings) -> Vec<Bindings> {
        let machine = self.selector.machine;
        let (node, operands) = (self.selector.graph.resolve(node), &machine.machine[term.operands]);
        let data = self.selector.graph[node].clone();
        let has_mode = self.mode(term) == Some(data.mode);
        match term.kind {
            LaneKind::Operand(index) if term.mode.is_none() || has_mode => {
                Vec::from_iter(self.operand(index.into(), node, so_far))
            }
            LaneKind::Integer(value) if data.kind == Kind::Constant(value) => vec![so_far],
            LaneKind::Quantity(LaneQuantity::Total) if self.total == Some(node) => vec![so_far],
            LaneKind::Operation(code @ (Code::SignExtend | Code::ZeroExtend)) if has_mode => {
                self.extension(term, code == Code::SignExtend, (node, is_signed), so_far)
            }
            LaneKind::Primitive(name) if has_mode => match (&machine[name], data.kind, operands) {
                ("saturate_signed", Kind::Saturate { is_signed: true }, [source])
                | ("saturate_unsigned", Kind::Saturate { is_signed: false }, [source])
                    if self.may_swallow(node) =>
                {
                    self.term(source, data.operands[0], true, so_far)
                }
                ("shift_rounding", _, [source, count]) => self.rounding_shift([source, count], node, so_far),
                _ => Vec::new(),
            },
            LaneKind::Operation(code) if data.kind == Kind::Operation(code) && self.may_swallow(node) => {
                let graph = &*self.selector.graph;
                let is_float = data.operands.iter().any(|&operand| graph[operand].mode.is_float());
                let wants_float = operands.iter().any(|operand| self.mode(operand).is_some_and(Mode::is_float));
                let suits = match code {
                    _ if code.is_comparison() => is_float == wants_float,
                    _ if data.mode == MASK => term.mode == Some(rcc_machine::LaneMode::Fixed(Mode::QI)),
                    // Choosing does not look at the elements.
                    Code::IfThenElse => {
                        has_mode
                            || self.mode(term).is_some_and(|mode| mode.is_integer() && mode.bits() == data.mode.bits())
                    }
                    Code::SmulHighpart | Code::UmulHighpart => {
                        has_mode && data.mode.bits() <= self.selector.unit.widest_high_product
                    }
                    _ => has_mode && (!Self::is_exact(term) || is_signed || graph.known(node).is_nonnegative()),
                };
                let swapped = (code.is_commutative() || code == Code::Fma).then(|| {
                    let mut swapped = data.operands.clone();
                    swapped.swap(0, 1);
                    swapped
                });
                if !suits {
                    return Vec::new();
                }
                let orders = [data.operands].into_iter().chain(swapped);
                orders.flat_map(|nodes| self.all(operands, &nodes, so_far.clone())).collect()
            }
            _ => Vec::new(),
        }
    }

    fn may_swallow(&self, node: Node) -> bool {
        let graph = &*self.selector.graph;
        let is_free = matches!(graph[node].kind, Kind::Operation(Code::Neg | Code::FloatExtend));
        node == self.root || is_free || !self.selector.is_shared(node) && !graph.is_scalar(node)
    }

    fn all(&mut self, terms: &[LaneTerm], nodes: &[Node], start: Bindings) -> Vec<Bindings> {
        terms.iter().zip(nodes).fold(vec![start], |found, (term, &node)| {
            found.into_iter().flat_map(|so_far| self.term(term, node, true, so_far)).collect()
        })
    }

    fn field(&self, index: usize) -> Option<&'a Field> {
        self.selector.machine.machine.opcode_fields(self.opcode).nth(index)
    }

    /// 0 for a mask.
    fn width(&self, field: &Field) -> Option<u32> {
        match field.group {
            _ if !field.is_vector() => Some(self.bits),
            VectorGroup::Scaled(power) => Some((self.bits << 3) >> (3 - power)),
            VectorGroup::Count(1) => Some(0),
            _ => None,
        }
    }

    fn operand(&mut self, index: usize, node: Node, mut so_far: Bindings) -> Option<Bindings> {
        let (field, mode) = (self.field(index)?, self.selector.graph[node].mode);
        let is_scalar = self.selector.graph.is_scalar(node);
        if self.width(field)? != mode.bits() || mode != MASK && !self.selector.unit.computes_with(mode) {
            return None;
        }
        let node = if field.is_vector() {
            so_far.widest_bits = so_far.widest_bits.max(mode.bits());
            self.selector.graph.vector(node)
        } else {
            (is_scalar && field.is_float_register() == mode.is_float() && self.selector.fits_register(node))
                .then_some(node)?
        };
        (*so_far.operands[index].get_or_insert(node) == node).then_some(so_far)
    }

    fn extension(
        &mut self,
        term: &LaneTerm,
        by_sign: bool,
        (node, is_signed): (Node, bool),
        so_far: Bindings,
    ) -> Vec<Bindings> {
        let source = &self.selector.machine.machine[term.operands][0];
        let width = match source.kind {
            LaneKind::Operand(index) => self.field(index.into()).and_then(|field| self.width(field)),
            _ => self.mode(source).map(Mode::bits),
        };
        let Some(narrow) = width.and_then(|bits| Mode::integer_of_bytes((bits / 8).into())) else { return Vec::new() };
        let graph = &mut *self.selector.graph;
        let inner = match graph.as_extension(node) {
            _ if narrow == graph[node].mode => {
                (Self::is_exact(term) && (by_sign == is_signed || graph.known(node).is_nonnegative())).then_some(node)
            }
            _ if graph.is_scalar(node) => {
                fits(graph.known(node), narrow, by_sign).then(|| graph.resize(node, narrow, by_sign))
            }
            Some((inner, own)) if graph[inner].mode <= narrow => {
                let is_alike =
                    own == by_sign || graph.known(inner).is_nonnegative() || !own && graph[inner].mode < narrow;
                is_alike.then(|| graph.resize(inner, narrow, own))
            }
            _ => None,
        };
        inner.map_or(Vec::new(), |inner| self.term(source, inner, true, so_far))
    }

    /// A plain shift rounds down, and one of a value to which half its last bit has been added rounds to the nearest.
    fn rounding_shift(&mut self, [source, count]: [&LaneTerm; 2], node: Node, so_far: Bindings) -> Vec<Bindings> {
        let graph = &*self.selector.graph;
        let mode = graph[node].mode;
        let mut readings = vec![(node, 0, true, Rounding::Current)];
        for code in [Code::Ashiftrt, Code::Lshiftrt] {
            let Some([value, amount]) = graph.as_operation(node, code) else { continue };
            if !self.may_swallow(node) {
                continue;
            }
            let Some(amount) = graph.integer(amount).filter(|it| (1..mode.bits().into()).contains(it)) else {
                continue;
            };
            readings.push((value, amount, code == Code::Ashiftrt, Rounding::FixedDown));
            if let Some([unrounded, half]) = graph.as_operation(value, Code::Plus)
                && graph.integer(half) == Some(1 << (amount - 1))
                && self.may_swallow(value)
                && let known = graph.known(unrounded)
                && i128::from(known.max) + (1 << (amount - 1)) <= crate::graph::bounds(mode, true).1
                && (code == Code::Ashiftrt || known.is_nonnegative())
            {
                readings.push((unrounded, amount, true, Rounding::FixedNearestUp));
            }
        }
        let mut found = Vec::new();
        for (value, amount, is_signed, rounding) in readings {
            let counted = match (count.kind, &self.selector.machine.machine[count.operands]) {
                (LaneKind::Integer(fixed), _) => (fixed == amount).then(|| so_far.clone()),
                (LaneKind::Operation(Code::Umod), [LaneTerm { kind: LaneKind::Operand(index), .. }, modulus]) => {
                    let is_of_element = modulus.kind == LaneKind::Quantity(LaneQuantity::ElementBits);
                    let constant = scaled(mode, -1).map(|half| self.selector.graph.constant(half, amount));
                    if is_of_element {
                        None
                    } else {
                        constant.and_then(|it| self.operand((*index).into(), it, so_far.clone()))
                    }
                }
                _ => None,
            };
            found.extend(
                counted
                    .into_iter()
                    .flat_map(|counted| self.term(source, value, is_signed, Bindings { rounding, ..counted })),
            );
        }
        found
    }
}
