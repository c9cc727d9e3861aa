//! Turns formulas into circuits. Each node is asked only for the low bits that are needed of it, so that a cast which
//! changes none of those makes no difference.

use std::rc::Rc;

use rcc_machine::{Code, Mode};
use rustc_hash::{FxHashMap, FxHashSet};

use super::circuit::{Bit, Circuit};
use super::weights::{Weights, signed_digits};
use crate::formula::{Graph, Kind, NodeId, read_table};

/// A circuit of more gates is given up.
const MOST_GATES: usize = 200_000;
/// A factor with more terms than this for each of its bits is added up before it is multiplied.
const TERMS_PER_BIT: usize = 3;
/// A product by a constant of more digits is as hard as any other.
const EASY_DIGITS: usize = 2;

pub type Word = Rc<[Bit]>;

/// What is replaced by variables. If two circuits are equal then, they are equal anyway.
#[derive(Default)]
pub struct Veil {
    pub products: bool,
    pub nodes: FxHashSet<NodeId>,
}

pub struct Blaster<'a> {
    graph: &'a Graph,
    veil: &'a Veil,
    pub circuit: Circuit,
    words: FxHashMap<NodeId, Vec<Word>>,
    weights: FxHashMap<(NodeId, u32), Rc<Weights>>,
    inputs: FxHashMap<(Kind, u32), Bit>,
    /// The variable that stands for each hidden bit.
    stand_ins: FxHashMap<Bit, Bit>,
    /// Division is not built. Its results are variables, which are the same for the same operands.
    quotients: FxHashMap<(Code, Word, Word), Word>,
}

fn extended(bits: &[Bit], width: u32, is_signed: bool) -> Vec<Bit> {
    let filler = if is_signed { bits[bits.len() - 1] } else { Bit::FALSE };
    bits.iter().copied().chain(std::iter::repeat(filler)).take(width as usize).collect()
}

impl<'a> Blaster<'a> {
    pub fn new(graph: &'a Graph, veil: &'a Veil) -> Blaster<'a> {
        Blaster {
            graph,
            veil,
            circuit: Circuit::new(),
            words: FxHashMap::default(),
            weights: FxHashMap::default(),
            inputs: FxHashMap::default(),
            stand_ins: FxHashMap::default(),
            quotients: FxHashMap::default(),
        }
    }

    pub fn whole(&mut self, id: NodeId) -> Option<Word> {
        self.low(id, self.graph[id].mode.bits())
    }

    /// `None` if the circuit is too large, or an operation has no circuit.
    fn low(&mut self, id: NodeId, width: u32) -> Option<Word> {
        // A narrower sum may have a simpler form than the low bits of a wide one.
        let serves =
            |word: &&Word| word.len() == width as usize || word.len() > width as usize && !self.is_arithmetic(id);
        if let Some(word) = self.words.get(&id).and_then(|words| words.iter().find(serves)) {
            return Some(word[..width as usize].into());
        } else if self.circuit.gates.len() > MOST_GATES {
            return None;
        }
        let mut bits = match self.is_arithmetic(id) {
            true => self.arithmetic(id, width)?.bits(&mut self.circuit),
            false => self.logic(id, width)?,
        };
        bits.truncate(width as usize);
        if self.veil.nodes.contains(&id) {
            self.hide(&mut bits);
        }
        let word: Word = bits.into();
        self.words.entry(id).or_default().push(word.clone());
        Some(word)
    }

    fn hide(&mut self, bits: &mut [Bit]) {
        for (position, bit) in (0..).zip(bits).filter(|(_, bit)| !bit.is_constant()) {
            let stand_in = *self.stand_ins.entry(bit.plain()).or_insert_with(|| self.circuit.variable(None, position));
            *bit = stand_in.inverted_if(bit.is_inverted());
        }
    }

    fn is_arithmetic(&self, id: NodeId) -> bool {
        matches!(self.graph[id].kind, Kind::Operation(Code::Plus | Code::Minus | Code::Neg | Code::Mult))
    }

    fn count_of(&self, id: NodeId) -> Option<u32> {
        let node = &self.graph[id];
        self.graph.constant_of(*node.operands().get(1)?).map(|count| count as u32 & (node.mode.bits() - 1))
    }

    /// If the node extends the low bits of another: that node, how many bits, and whether by their sign.
    fn extension(&self, id: NodeId) -> Option<(NodeId, u32, bool)> {
        let node = &self.graph[id];
        let (Kind::Operation(code), first) = (node.kind, *node.operands().first()?) else { return None };
        match code {
            Code::SignExtend | Code::ZeroExtend => {
                Some((first, self.graph[first].mode.bits(), code == Code::SignExtend))
            }
            Code::Truncate | Code::Lo => Some((first, node.mode.bits(), false)),
            Code::And => {
                let mask = self.graph.constant_of(node.operands()[1])?;
                (mask != 0 && mask & mask.wrapping_add(1) == 0).then_some((first, mask.count_ones(), false))
            }
            Code::Ashiftrt | Code::Lshiftrt if self.graph[first].kind == Kind::Operation(Code::Ashift) => {
                let count = self.count_of(id).filter(|&count| self.count_of(first) == Some(count))?;
                Some((self.graph[first].operands()[0], node.mode.bits() - count, code == Code::Ashiftrt))
            }
            _ => None,
        }
    }

    fn weights(&mut self, id: NodeId, width: u32) -> Option<Rc<Weights>> {
        if let Some(known) = self.weights.get(&(id, width)) {
            return Some(known.clone());
        }
        let node = self.graph[id];
        let seen_through = match (node.kind, self.extension(id), self.count_of(id)) {
            _ if self.veil.nodes.contains(&id) => None,
            _ if self.is_arithmetic(id) => Some(self.arithmetic(id, width)?),
            (_, Some((inner, bits, _)), _) if bits >= width => Some((*self.weights(inner, width)?).clone()),
            (_, Some((inner, bits, is_signed)), _) => self.weights(inner, bits)?.extended(width, is_signed),
            (Kind::Operation(Code::Not), ..) => Some(self.sum(width, u128::MAX, &[(node.operands()[0], u128::MAX)])?),
            (Kind::Operation(Code::Ashift), _, Some(count)) if count < width => {
                let mut shifted = Weights::constant(width, 0);
                shifted.add(&*self.weights(node.operands()[0], width - count)?, 1 << count);
                Some(shifted)
            }
            _ => None,
        };
        let weights = Rc::new(match seen_through {
            Some(weights) => weights,
            None => Weights::of_bits(&self.low(id, width)?),
        });
        self.weights.insert((id, width), weights.clone());
        Some(weights)
    }

    fn sum(&mut self, width: u32, constant: u128, terms: &[(NodeId, u128)]) -> Option<Weights> {
        let mut sum = Weights::constant(width, constant);
        for &(id, factor) in terms {
            sum.add(&*self.weights(id, width)?, factor);
        }
        Some(sum)
    }

    fn arithmetic(&mut self, id: NodeId, width: u32) -> Option<Weights> {
        let node = self.graph[id];
        match (node.kind, node.operands()) {
            (Kind::Operation(Code::Plus), &[left, right]) => self.sum(width, 0, &[(left, 1), (right, 1)]),
            (Kind::Operation(Code::Minus), &[left, right]) => self.sum(width, 0, &[(left, 1), (right, u128::MAX)]),
            (_, &[only]) => self.sum(width, 0, &[(only, u128::MAX)]),
            (_, operands) => {
                let (left, right) = (self.weights(operands[0], width)?, self.weights(operands[1], width)?);
                Some(self.product([&left, &right]))
            }
        }
    }

    fn product(&mut self, factors: [&Weights; 2]) -> Weights {
        let width = factors[0].width;
        let constant = factors.iter().find(|factor| factor.terms.is_empty()).map(|factor| factor.constant);
        let [left, right] = factors.map(|factor| {
            let is_long = constant.is_none() && factor.terms.len() > TERMS_PER_BIT * width as usize;
            if is_long { Weights::of_bits(&factor.bits(&mut self.circuit)) } else { factor.clone() }
        });
        let product = left.times(&right, &mut self.circuit);
        let is_easy =
            constant.is_some_and(|it| signed_digits(it, width).filter(|&digit| digit != 0).count() <= EASY_DIGITS);
        if is_easy || !self.veil.products {
            return product;
        }
        let mut bits = product.bits(&mut self.circuit);
        self.hide(&mut bits);
        Weights::of_bits(&bits)
    }

    fn logic(&mut self, id: NodeId, width: u32) -> Option<Vec<Bit>> {
        let node = self.graph[id];
        if let Some((inner, bits, is_signed)) = self.extension(id) {
            return Some(extended(&self.low(inner, bits.min(width))?, width, is_signed));
        }
        match node.kind {
            Kind::Constant(bits) => Some((0..width).map(|position| Bit::of(bits >> position & 1 != 0)).collect()),
            Kind::Input(_) | Kind::Unknown(_) => {
                let input = if let Kind::Input(index) = node.kind { Some(index) } else { None };
                let bit = |position| {
                    *self.inputs.entry((node.kind, position)).or_insert_with(|| self.circuit.variable(input, position))
                };
                Some((0..width).map(bit).collect())
            }
            Kind::Lookup(table) => {
                let table = self.graph.table(table);
                let index = self.steering(node.operands()[0], table.len().next_power_of_two().ilog2())?;
                Some(self.look_up(table, node.mode, &index, 0))
            }
            Kind::Operation(code) => self.operation(id, code, width),
        }
    }

    fn steering(&mut self, id: NodeId, width: u32) -> Option<Vec<Bit>> {
        let bits = extended(&self.low(id, width.clamp(1, self.graph[id].mode.bits()))?, width, false);
        bits.iter().for_each(|&bit| self.circuit.mark(bit, |variable| variable.steers = true));
        Some(bits)
    }

    fn look_up(&mut self, table: &[u8], mode: Mode, index: &[Bit], offset: usize) -> Vec<Bit> {
        let Some((&top, rest)) = index.split_last() else {
            let entry = read_table(table, offset, mode);
            return (0..mode.bits()).map(|position| Bit::of(entry >> position & 1 != 0)).collect();
        };
        let mut half = |is_upper: bool| self.look_up(table, mode, rest, offset + (usize::from(is_upper) << rest.len()));
        if top.is_constant() {
            return half(top == Bit::TRUE);
        }
        let (upper, lower) = (half(true), half(false));
        self.choose(top, &upper, &lower)
    }

    fn choose(&mut self, condition: Bit, then: &[Bit], otherwise: &[Bit]) -> Vec<Bit> {
        then.iter().zip(otherwise).map(|(&then, &otherwise)| self.circuit.choose(condition, then, otherwise)).collect()
    }

    fn operation(&mut self, id: NodeId, code: Code, width: u32) -> Option<Vec<Bit>> {
        use Code::*;
        let node = self.graph[id];
        let (first, last) = (node.operands()[0], node.operands()[node.operands().len() - 1]);
        Some(match code {
            Not => self.low(first, width)?.iter().map(|&bit| !bit).collect(),
            And | Ior | Xor => {
                let combine =
                    [Circuit::and, Circuit::or, Circuit::xor][usize::from(code == Ior) + 2 * usize::from(code == Xor)];
                let (left, right) = (self.low(first, width)?, self.low(last, width)?);
                left.iter().zip(&*right).map(|(&left, &right)| combine(&mut self.circuit, left, right)).collect()
            }
            IfThenElse => {
                let condition = self.whole(first)?;
                let condition = self.circuit.any(&condition);
                let (then, otherwise) = (self.low(node.operands()[1], width)?, self.low(last, width)?);
                self.choose(condition, &then, &otherwise)
            }
            Ashift | Ashiftrt | Lshiftrt | Rotate | Rotatert => self.shift(id, code, width)?,
            ZeroExtract | SignExtract => {
                let size = self.graph.constant_of(node.operands()[1]).filter(|size| (1..=128).contains(size))?;
                let position = self.graph.constant_of(last).filter(|&position| position < 128)?;
                let all = extended(&self.whole(first)?, 256, false);
                extended(&all[position as usize..][..size as usize], width, code == SignExtract)
            }
            Clz | Ctz | Popcount | Abs | Bswap | Hi => {
                let bits = self.whole(first)?;
                self.unary(code, &bits)
            }
            _ => {
                let (left, right) = (self.whole(first)?, self.whole(last)?);
                extended(&self.binary(code, left, right)?, width, false)
            }
        })
    }

    fn shift(&mut self, id: NodeId, code: Code, width: u32) -> Option<Vec<Bit>> {
        let node = self.graph[id];
        let all = node.mode.bits();
        let needed = match (code, self.count_of(id)) {
            (Code::Ashift, count) => width.saturating_sub(count.unwrap_or(0)).max(1),
            (Code::Ashiftrt | Code::Lshiftrt, Some(count)) => all.min(width + count),
            _ => all,
        };
        let mut bits = extended(&self.low(node.operands()[0], needed)?, all, false);
        for (stage, moves) in self.steering(node.operands()[1], all.ilog2())?.into_iter().enumerate() {
            let (step, all) = (1 << stage, all as usize);
            let moved = |position: usize| match code {
                Code::Ashift => position.checked_sub(step).map_or(Bit::FALSE, |from| bits[from]),
                Code::Lshiftrt => bits.get(position + step).copied().unwrap_or(Bit::FALSE),
                Code::Ashiftrt => bits[(position + step).min(all - 1)],
                Code::Rotate => bits[(position + all - step) % all],
                _ => bits[(position + step) % all],
            };
            let moved: Vec<Bit> = (0..all).map(moved).collect();
            bits = self.choose(moves, &moved, &bits);
        }
        Some(bits)
    }

    fn unary(&mut self, code: Code, bits: &[Bit]) -> Vec<Bit> {
        let width = bits.len();
        let number =
            |value: usize| (0..width).map(|position| Bit::of(value as u128 >> position & 1 != 0)).collect::<Vec<_>>();
        let mut sum = Weights::constant(width as u32, 0);
        match code {
            Code::Hi => return bits[width / 2..].to_vec(),
            Code::Bswap => return bits.rchunks(8).flatten().copied().collect(),
            Code::Popcount => bits.iter().for_each(|&bit| sum.add_bit(bit, 1)),
            Code::Abs => {
                sum.add(&Weights::of_bits(bits), u128::MAX);
                let negated = sum.bits(&mut self.circuit);
                return self.choose(bits[width - 1], &negated, bits);
            }
            _ => {
                let tested = |count: usize| bits[if code == Code::Ctz { count } else { width - 1 - count }];
                return (0..width)
                    .rev()
                    .fold(number(width), |rest, count| self.choose(tested(count), &number(count), &rest));
            }
        }
        sum.bits(&mut self.circuit)
    }

    fn binary(&mut self, code: Code, left: Word, right: Word) -> Option<Vec<Bit>> {
        use Code::*;
        let width = left.len() as u32;
        Some(match code {
            Concat => [&left[..], &right].concat(),
            Smin | Umin | Smax | Umax => {
                let is_less = self.is_less(&left, &right, matches!(code, Smin | Smax));
                self.choose(is_less.inverted_if(matches!(code, Smax | Umax)), &left, &right)
            }
            SmulHighpart | UmulHighpart if width <= 64 => {
                let [left, right] =
                    [left, right].map(|bits| Weights::of_bits(&extended(&bits, 2 * width, code == SmulHighpart)));
                self.product([&left, &right]).bits(&mut self.circuit).split_off(width as usize)
            }
            Div | Udiv | Mod | Umod => {
                let fresh = || (0..width).map(|position| self.circuit.variable(None, position)).collect();
                self.quotients.entry((code, left, right)).or_insert_with(fresh).to_vec()
            }
            Eq | Ne => {
                let differences: Vec<Bit> =
                    left.iter().zip(&*right).map(|(&left, &right)| self.circuit.xor(left, right)).collect();
                self.mark_columns(&differences);
                vec![self.circuit.any(&differences).inverted_if(code == Eq)]
            }
            Lt | Ltu | Ge | Geu => {
                vec![self.is_less(&left, &right, matches!(code, Lt | Ge)).inverted_if(matches!(code, Ge | Geu))]
            }
            Gt | Gtu | Le | Leu => return self.binary(code.swapped(), right, left),
            _ => return None,
        })
    }

    fn mark_columns(&mut self, bits: &[Bit]) {
        for (column, &bit) in (0..).zip(bits) {
            self.circuit.mark(bit, |variable| _ = variable.column.get_or_insert(column));
        }
    }

    fn is_less(&mut self, left: &[Bit], right: &[Bit], is_signed: bool) -> Bit {
        self.mark_columns(left);
        self.mark_columns(right);
        left.iter().zip(right).zip(1..).fold(Bit::FALSE, |so_far, ((&own, &other), count)| {
            let is_sign = is_signed && count == left.len();
            self.circuit.majority([own.inverted_if(!is_sign), other.inverted_if(is_sign), so_far])
        })
    }
}
