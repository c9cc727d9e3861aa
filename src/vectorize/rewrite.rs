//! Constructors that simplify, and that find minima, saturation and the like in what were branches.

use rcc_machine::evaluate::evaluate;
use rcc_machine::{Code, Mode};
use rcc_rtl::analysis::Known;

use crate::graph::{Class, Graph, INTEGERS, Kind, MASK, Node, bounds, fits, scaled};

impl Graph {
    /// Extends or truncates an integer.
    pub fn resize(&mut self, node: Node, mode: Mode, is_signed: bool) -> Node {
        let own = self[node].mode;
        if own == mode {
            return node;
        } else if let Some(value) = self.integer(node) {
            return self.constant(mode, if is_signed || mode < own { value } else { own.unsigned(value) as i64 });
        }
        if self[node].kind == Kind::Spread {
            let scalar = self.resize(self[node].operands[0], mode, is_signed);
            return self.vector(scalar);
        }
        if let Some((inner, was_signed)) = self.as_extension(node)
            && (mode < own || is_signed || !was_signed)
        {
            return self.resize(inner, mode, was_signed);
        }
        if let Some([inner]) = self.as_operation(node, Code::Truncate)
            && (mode < own || fits(self.known(inner), own, is_signed))
        {
            return self.resize(inner, mode, is_signed);
        }
        let extension = if is_signed { Code::SignExtend } else { Code::ZeroExtend };
        self.plain(if mode < own { Code::Truncate } else { extension }, mode, &[node])
    }

    pub fn binary(&mut self, code: Code, left: Node, right: Node) -> Node {
        self.operation(code, self[left].mode, &[left, right])
    }

    pub fn with_constant(&mut self, code: Code, left: Node, right: i64) -> Node {
        let right = self.constant(self[left].mode, right);
        self.binary(code, left, right)
    }

    pub fn not(&mut self, mask: Node) -> Node {
        self.as_operation(mask, Code::Not).map_or_else(|| self.plain(Code::Not, MASK, &[mask]), |[inner]| inner)
    }

    /// `None` is the mask of all lanes.
    pub fn both(&mut self, first: Option<Node>, second: Node) -> Node {
        match first {
            Some(first) if first != second => self.plain(Code::And, MASK, &[first, second]),
            _ => second,
        }
    }

    /// The mask of a value that is 1 in some lanes and 0 in the others.
    fn as_truth(&mut self, node: Node) -> Option<Node> {
        let [mask, then, otherwise] = self.as_operation(node, Code::IfThenElse)?;
        match (self.integer(then)?, self.integer(otherwise)?) {
            (1, 0) => Some(mask),
            (0, 1) => Some(self.not(mask)),
            _ => None,
        }
    }

    pub fn truth(&mut self, mask: Node, mode: Mode) -> Node {
        let [one, zero] = [1, 0].map(|value| self.constant(mode, value));
        self.select(mask, one, zero)
    }

    pub fn compare(&mut self, code: Code, left: Node, right: Node) -> Node {
        if self.is_scalar(left) && !self.is_scalar(right) {
            return self.compare(code.swapped(), right, left);
        }
        if let (Code::Eq | Code::Ne, Some(0), Some(mask)) = (code, self.integer(right), self.as_truth(left)) {
            return if code == Code::Ne { mask } else { self.not(mask) };
        }
        match code {
            Code::Unlt | Code::Unle | Code::Ungt | Code::Unge => {
                let opposite = self.compare(code.reversed(true), left, right);
                self.not(opposite)
            }
            _ => self.plain(code, MASK, &[left, right]),
        }
    }

    /// The comparison that a mask is, as its code and its operands.
    pub fn as_comparison(&self, mask: Node) -> Option<(Code, Node, Node)> {
        if let Some([inner]) = self.as_operation(mask, Code::Not) {
            let (code, left, right) = self.as_comparison(inner)?;
            return (!self[left].mode.is_float() || self.has_plain_floats).then(|| (code.reversed(false), left, right));
        }
        match (self[mask].kind, &self[mask].operands[..]) {
            (Kind::Operation(code), &[left, right]) if code.is_comparison() && self[left].mode != MASK => {
                Some((code, left, right))
            }
            _ => None,
        }
    }

    pub fn select(&mut self, mask: Node, then: Node, otherwise: Node) -> Node {
        if then == otherwise {
            return then;
        } else if let Some([inner]) = self.as_operation(mask, Code::Not) {
            return self.select(inner, otherwise, then);
        } else if let Some(extremum) = self.extremum(mask, then, otherwise) {
            return extremum;
        }
        for (is_reversed, nested, other) in [(false, then, otherwise), (true, otherwise, then)] {
            let Some([inner, first, second]) = self.as_operation(nested, Code::IfThenElse) else { continue };
            if other == first || other == second {
                let outer = if is_reversed { self.not(mask) } else { mask };
                let (inner, chosen) = if other == second { (inner, first) } else { (self.not(inner), second) };
                let both = self.both(Some(outer), inner);
                return self.select(both, chosen, other);
            }
        }
        self.plain(Code::IfThenElse, self[then].mode, &[mask, then, otherwise])
    }

    fn extremum(&mut self, mask: Node, then: Node, otherwise: Node) -> Option<Node> {
        use Code::*;
        let (code, left, right) = self.as_comparison(mask)?;
        let mode = self[then].mode;
        if self[left].mode != mode || mode.is_float() && !self.has_plain_floats {
            return None;
        }
        // As `tested < bound ? low : high`, or with `<=`.
        let (code, low, high) = match code {
            Lt | Le | Ltu | Leu => (code, then, otherwise),
            Gt | Ge | Gtu | Geu => (code.reversed(false), otherwise, then),
            _ => return None,
        };
        let [least, most] = if code == code.unsigned() { [Umin, Umax] } else { [Smin, Smax] };
        let slack = if matches!(code, Lt | Ltu) { -1 } else { 1 };
        let is_bound = |graph: &Graph, node: Node| {
            let next = graph
                .integer(right)
                .and_then(|it| it.checked_add(slack).filter(|next| least == Smin || (*next < 0) == (it < 0)));
            node == right || next.is_some() && graph.integer(node) == next
        };
        if low == left && is_bound(self, high) {
            return Some(self.binary(least, left, high));
        } else if high == left && is_bound(self, low) {
            return Some(self.binary(most, left, low));
        }
        // The other half of a clamp, which tests the value as it was before the first.
        for (outer, inner, clamped, bound) in [(Smin, Smax, low, high), (Smax, Smin, high, low)] {
            if let Some([value, limit]) = self.as_operation(clamped, inner)
                && let (Some(limit), Some(own)) = (self.integer(limit), self.integer(bound))
                && least == Smin
                && value == left
                && is_bound(self, bound)
                && (if outer == Smin { limit <= own } else { limit >= own })
            {
                return Some(self.binary(outer, clamped, bound));
            }
        }
        let is_negation = self.as_operation(low, Neg) == Some([left]) && high == left;
        (is_negation && least == Smin && self[right].kind == Kind::Constant(0))
            .then(|| self.operation(Abs, mode, &[left]))
    }

    pub fn operation(&mut self, code: Code, mode: Mode, operands: &[Node]) -> Node {
        let rank = |node: Node| (self.is_scalar(node), self.integer(node).is_some());
        match (code, operands) {
            (Code::SignExtend | Code::ZeroExtend | Code::Truncate, &[value]) => {
                self.resize(value, mode, code == Code::SignExtend)
            }
            (Code::IfThenElse, &[mask, then, otherwise]) => self.select(mask, then, otherwise),
            (_, &[left, right]) if code.is_commutative() && rank(left) > rank(right) => {
                self.operation(code, mode, &[right, left])
            }
            (_, &[left, right]) if mode.is_integer() => {
                self.integer_operation(code, mode, left, right).unwrap_or_else(|| self.plain(code, mode, operands))
            }
            (Code::Neg, &[value]) if mode.is_integer() => match self.as_truth(value) {
                Some(mask) => {
                    let [ones, zero] = [-1, 0].map(|value| self.constant(mode, value));
                    self.select(mask, ones, zero)
                }
                None => self.plain(code, mode, operands),
            },
            (Code::Abs, &[value]) if mode.is_integer() => {
                self.distance(value).unwrap_or_else(|| self.plain(code, mode, operands))
            }
            _ => self.plain(code, mode, operands),
        }
    }

    fn integer_operation(&mut self, code: Code, mode: Mode, left: Node, right: Node) -> Option<Node> {
        use Code::*;
        let constant = self.integer(right);
        if let Some((first, second)) = self.integer(left).zip(constant) {
            let bits = evaluate(code, mode, mode, &[first, second].map(|it| mode.unsigned(it).into()))?.bits;
            return Some(self.constant(mode, bits as i64));
        }
        match (code, constant) {
            (Plus | Minus | Ior | Xor | Ashift | Ashiftrt | Lshiftrt, Some(0)) | (Mult, Some(1)) => return Some(left),
            (Mult, Some(0)) => return Some(right),
            (Minus, Some(value)) => return Some(self.with_constant(Plus, left, value.wrapping_neg())),
            _ if self.is_scalar(left) && self.is_scalar(right) => return None,
            _ => {}
        }
        let narrower = |bits: i64| INTEGERS.into_iter().find(|&it| it < mode && i64::from(it.bits()) == bits);
        match (code, constant) {
            (And, Some(ones)) if ones > 0 && ones & ones.wrapping_add(1) == 0 => {
                let low = self.resize(left, narrower(ones.count_ones().into())?, false);
                Some(self.resize(low, mode, false))
            }
            (Lshiftrt, Some(count)) if count == i64::from(mode.bits()) - 1 => {
                let zero = self.constant(mode, 0);
                let is_negative = self.compare(Lt, left, zero);
                Some(self.truth(is_negative, mode))
            }
            (Ashiftrt, Some(count)) => {
                let [value, _] = self.as_operation(left, Ashift).filter(|&[_, other]| other == right)?;
                let low = self.resize(value, narrower(i64::from(mode.bits()) - count)?, true);
                Some(self.resize(low, mode, true))
            }
            (Smin | Smax | Umin, Some(bound)) => self.saturation(code, mode, left, bound),
            (And | Ior | Xor, _) => {
                let (first, second) = (self.as_truth(left)?, self.as_truth(right));
                let mask = match second {
                    Some(second) => self.plain(code, MASK, &[first, second]),
                    None if (code, constant) == (Xor, Some(1)) => self.not(first),
                    None => return None,
                };
                Some(self.truth(mask, mode))
            }
            (Plus | Minus, _) => self.sum(code, mode, left, right),
            _ => None,
        }
    }

    /// Scalars move outwards, where they gather. What is added only in some lanes is added under a mask.
    fn sum(&mut self, code: Code, mode: Mode, left: Node, right: Node) -> Option<Node> {
        for (value, counted) in [(left, right), (right, left)].into_iter().take(if code == Code::Plus { 2 } else { 1 })
        {
            if let Some(mask) = self.as_truth(counted)
                && !self.is_scalar(value)
            {
                let stepped = self.with_constant(code, value, 1);
                return Some(self.select(mask, stepped, value));
            }
        }
        let [vector, scalar] = self.as_operation(left, Code::Plus).filter(|&[_, it]| self.is_scalar(it))?;
        if mode < Mode::SI || !self.is_scalar(right) {
            return None;
        }
        let known = Known::of_operation(code, mode, &[self.known(left), self.known(right)], false);
        let gathered = self.binary(code, scalar, right);
        let sum = self.binary(Code::Plus, vector, gathered);
        self.learn(sum, known);
        Some(sum)
    }

    fn saturation(&mut self, code: Code, mode: Mode, clamped: Node, bound: i64) -> Option<Node> {
        let (code, known) = (
            if code == Code::Umin && self.known(clamped).is_nonnegative() { Code::Smin } else { code },
            self.known(clamped),
        );
        let opposite = if code == Code::Smin { Code::Smax } else { Code::Smin };
        let inner = self.as_operation(clamped, opposite).and_then(|[value, limit]| Some((value, self.integer(limit)?)));
        let kinds = INTEGERS.into_iter().filter(|&it| it < mode).flat_map(|it| [(it, true), (it, false)]);
        if code != Code::Umin {
            for (narrow, is_signed) in kinds {
                let (low, high) = bounds(narrow, is_signed);
                let (own, other) = if code == Code::Smin { (high, low) } else { (low, high) };
                let is_within =
                    if code == Code::Smin { i128::from(known.min) >= low } else { i128::from(known.max) <= high };
                let value = match inner {
                    _ if own != bound.into() => continue,
                    Some((value, limit)) if other == limit.into() => value,
                    _ if is_within => clamped,
                    _ => continue,
                };
                let saturated = self.saturate(value, narrow, is_signed);
                return Some(self.resize(saturated, mode, is_signed));
            }
        }
        None
    }

    /// An instruction halves the width, so this may take several steps.
    fn saturate(&mut self, value: Node, mode: Mode, is_signed: bool) -> Node {
        let double = scaled(mode, 1).expect("it is narrower than the value");
        let is_narrow = fits(self.known(value), double, true);
        let source = if is_narrow { self.resize(value, double, true) } else { self.saturate(value, double, true) };
        self.node(Kind::Saturate { is_signed }, mode, Class::Vector, &[source])
    }

    /// The magnitude of a difference of narrow values is no wider than they are.
    fn distance(&mut self, difference: Node) -> Option<Node> {
        let [left, right] = self.as_operation(difference, Code::Minus)?;
        let (mode, both) = (self[left].mode, self.known(left).join(self.known(right)));
        let half = scaled(mode, -1)?;
        if self.is_scalar(difference) || !fits(both, half, true) && !fits(both, half, false) {
            return None;
        }
        let [most, least] = [Code::Smax, Code::Smin].map(|code| self.plain(code, mode, &[left, right]));
        let distance = self.plain(Code::Minus, mode, &[most, least]);
        self.learn(distance, Known::range(mode.max(Mode::SI), 0, both.max - both.min));
        Some(distance)
    }
}
