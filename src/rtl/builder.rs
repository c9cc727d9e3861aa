//! Appends insns to a block, folding what is plainly constant.

use std::ops::{Deref, DerefMut};

use rcc_base::Location;
use rcc_machine::evaluate::evaluate;
use rcc_machine::{Code, Mode};
use smallvec::SmallVec;

use crate::{Access, Block, CallData, Edge, Function, Insn, InsnData, Op, Operands, Scope, Value, ValueKind};

pub struct Builder<'f> {
    pub function: &'f mut Function,
    pub block: Block,
    pub location: Location,
    pub scope: Scope,
}

impl Deref for Builder<'_> {
    type Target = Function;
    #[inline]
    fn deref(&self) -> &Function {
        self.function
    }
}

impl DerefMut for Builder<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Function {
        self.function
    }
}

impl<'f> Builder<'f> {
    pub fn new(function: &'f mut Function, block: Block) -> Builder<'f> {
        Builder { function, block, location: Location::NONE, scope: Scope::default() }
    }

    /// Returns what `build` appends, at the source position of `insn`, for [`Function::insert_before`].
    pub fn aside(function: &mut Function, insn: Insn, build: impl FnOnce(&mut Builder)) -> Vec<Insn> {
        let block = function[insn].block;
        let length = function[block].insns.len();
        let mut builder = Builder::new(function, block);
        builder.locate_at(insn);
        build(&mut builder);
        function[block].insns.split_off(length)
    }

    /// Gives what follows the source position of `insn`.
    #[inline]
    pub fn locate_at(&mut self, insn: Insn) {
        self.location = self.function[insn].location;
        self.scope = self.function[insn].scope;
    }

    /// Moves to `block` and empties it, returning the insns that it had.
    pub fn rebuild(&mut self, block: Block) -> Vec<Insn> {
        self.block = block;
        let insns = &mut self.function[block].insns;
        std::mem::replace(insns, Vec::with_capacity(insns.len() + insns.len() / 4))
    }

    /// Appends an insn that is in no block's list.
    #[inline]
    pub fn keep(&mut self, insn: Insn) {
        self.function[insn].block = self.block;
        self.function[self.block].insns.push(insn);
    }

    /// Appends an insn whose results exist already: hard registers, or variables that it now defines.
    #[inline]
    pub fn insn_defining(&mut self, op: Op, results: &[Value], arguments: &[Value]) -> Insn {
        // A call of `memcpy` would take longer than so few pushes.
        let mut operands = Operands::new();
        results.iter().chain(arguments).for_each(|&operand| operands.push(operand));
        let insn = self.append(op, operands, results.len());
        for &result in results {
            if self.function.is_variable(result) {
                self.function.redefine(result, ValueKind::Result(insn));
            }
        }
        insn
    }

    /// Appends an insn with new results of the given modes.
    #[inline]
    pub fn insn(&mut self, op: Op, result_modes: &[Mode], arguments: &[Value]) -> Insn {
        let kind = ValueKind::Result(self.function.insns.next_key());
        // The operands are written in place. A processor stalls on copying what it has just written piece by piece.
        let insn = self.append(op, Operands::new(), result_modes.len());
        for &mode in result_modes {
            let result = self.function.new_value(kind, mode);
            self.function[insn].operands.push(result);
        }
        let operands = &mut self.function[insn].operands;
        arguments.iter().for_each(|&argument| operands.push(argument));
        insn
    }

    #[inline]
    fn append(&mut self, op: Op, operands: Operands, result_count: usize) -> Insn {
        let insn = self.function.insns.push(InsnData {
            op,
            operands,
            result_count: result_count as u8,
            no_signed_wrap: false,
            hints: Default::default(),
            access: Access::default(),
            block: self.block,
            location: self.location,
            scope: self.scope,
        });
        self.function[self.block].insns.push(insn);
        insn
    }

    /// Appends an insn with one result, and returns that.
    #[inline]
    pub fn value(&mut self, op: Op, mode: Mode, arguments: &[Value]) -> Value {
        let insn = self.insn(op, &[mode], arguments);
        self.function[insn].result()
    }

    /// A pure operation, or the value that it folds to.
    pub fn pure(&mut self, code: Code, mode: Mode, arguments: &[Value]) -> Value {
        self.function.fold(code, mode, arguments).unwrap_or_else(|| self.value(Op::Pure(code), mode, arguments))
    }

    pub fn unary(&mut self, code: Code, mode: Mode, operand: Value) -> Value {
        self.pure(code, mode, &[operand])
    }

    /// An operation in the mode of its operands. A constant goes second where the order is free.
    pub fn binary(&mut self, code: Code, left: Value, right: Value) -> Value {
        let swap = code.is_commutative() && self.function.constancy(left) > self.function.constancy(right);
        self.pure(code, self.function.mode(left), &if swap { [right, left] } else { [left, right] })
    }

    pub fn binary_constant(&mut self, code: Code, left: Value, right: i64) -> Value {
        let right = self.function.constant(self.function.mode(left), right);
        self.binary(code, left, right)
    }

    /// A comparison in SI mode.
    pub fn compare(&mut self, code: Code, left: Value, right: Value) -> Value {
        let (code, operands) = self.function.order_comparison(code, left, right);
        self.pure(code, Mode::SI, &operands)
    }

    pub fn select(&mut self, condition: Value, then: Value, otherwise: Value) -> Value {
        self.pure(Code::IfThenElse, self.function.mode(then), &[condition, then, otherwise])
    }

    /// Extends or truncates an integer to `mode`.
    pub fn resize(&mut self, value: Value, mode: Mode, signed: bool) -> Value {
        match self.function.mode(value).bits().cmp(&mode.bits()) {
            std::cmp::Ordering::Equal => value,
            std::cmp::Ordering::Greater => self.unary(Code::Truncate, mode, value),
            std::cmp::Ordering::Less => {
                self.unary(if signed { Code::SignExtend } else { Code::ZeroExtend }, mode, value)
            }
        }
    }

    /// Extends the low `bits` of an integer across its mode, in the canonical form: a mask, or two shifts.
    pub fn extend_low_bits(&mut self, value: Value, bits: u32, signed: bool) -> Value {
        let mode = self.function.mode(value);
        let unused = mode.bits() - bits;
        if signed {
            let raised = self.binary_constant(Code::Ashift, value, unused.into());
            self.binary_constant(Code::Ashiftrt, raised, unused.into())
        } else {
            let mask = self.function.constant_bits(mode, mode.mask() >> unused);
            self.binary(Code::And, value, mask)
        }
    }

    pub fn offset(&mut self, address: Value, bytes: i64) -> Value {
        self.binary_constant(Code::Plus, address, bytes)
    }

    pub fn load(&mut self, mode: Mode, address: Value, access: Access) -> Value {
        let insn = self.insn(Op::Load, &[mode], &[address]);
        self.function[insn].access = access;
        self.function[insn].result()
    }

    pub fn store(&mut self, address: Value, value: Value, access: Access) -> Insn {
        let insn = self.insn(Op::Store, &[], &[address, value]);
        self.function[insn].access = access;
        insn
    }

    pub fn call(&mut self, call: CallData, callee: Value, arguments: &[Value]) -> Insn {
        let modes: SmallVec<[Mode; 4]> = call.signature.results.iter().map(|result| result.mode).collect();
        let call = self.function.calls.push(call);
        let insn = self.insn(Op::Call(call), &modes, &[callee]);
        self.function[insn].operands.extend_from_slice(arguments);
        insn
    }

    /// Ends the block.
    pub fn terminate(&mut self, op: Op, arguments: &[Value], edges: Vec<Edge>) -> Insn {
        self.function[self.block].edges = edges;
        self.insn(op, &[], arguments)
    }

    pub fn jump(&mut self, target: Block, arguments: &[Value]) -> Insn {
        self.terminate(Op::Jump, &[], vec![Edge::new(target, arguments, 1.0)])
    }

    /// Ends the block with a branch, or with a jump if the outcome is known.
    pub fn branch(&mut self, code: Code, left: Value, right: Value, then: Edge, otherwise: Edge) -> Insn {
        let (code, operands) = self.function.order_comparison(code, left, right);
        match self.function.fold(code, Mode::SI, &operands).and_then(|outcome| self.function.integer(outcome)) {
            Some(0) => self.jump(otherwise.target, &otherwise.arguments),
            Some(_) => self.jump(then.target, &then.arguments),
            None => self.terminate(Op::Branch(code), &operands, vec![then, otherwise]),
        }
    }
}

impl Function {
    /// Puts each list of insns ahead of its key.
    pub fn insert_before(&mut self, mut lists: rustc_hash::FxHashMap<Insn, Vec<Insn>>) {
        let blocks: rustc_hash::FxHashSet<Block> = lists.keys().map(|&insn| self[insn].block).collect();
        for block in blocks {
            let old = std::mem::take(&mut self[block].insns).into_iter();
            self[block].insns = old.flat_map(|insn| lists.remove(&insn).into_iter().flatten().chain([insn])).collect();
        }
    }

    /// Ranks operands for the canonical order: variables, then addresses, then numbers.
    #[inline]
    pub fn constancy(&self, value: Value) -> u8 {
        match self.kind(value) {
            ValueKind::Integer(_) | ValueKind::Bits(_) => 2,
            ValueKind::Symbol(..) | ValueKind::Frame(..) => 1,
            _ => 0,
        }
    }

    fn order_comparison(&self, code: Code, left: Value, right: Value) -> (Code, [Value; 2]) {
        if self.constancy(left) > self.constancy(right) {
            (code.swapped(), [right, left])
        } else {
            (code, [left, right])
        }
    }

    /// The existing value or constant that an operation yields, judging by its constant operands alone.
    /// A floating operation is folded only if it is exact, so that this holds under any rounding mode.
    pub fn fold(&mut self, code: Code, mode: Mode, arguments: &[Value]) -> Option<Value> {
        if let (Code::IfThenElse, &[condition, then, otherwise]) = (code, arguments) {
            return self.bits(condition).map(|bits| if bits != 0 { then } else { otherwise });
        }
        let last = *arguments.last()?;
        if self.constancy(last) < 2 {
            return None;
        }
        if let (&[left, _], Some(right)) = (arguments, self.integer(last))
            && let Some(value) = self.fold_right_constant(code, left, right)
        {
            return Some(value);
        }
        let operands: SmallVec<[u128; 3]> = arguments.iter().map(|&value| self.bits(value)).collect::<Option<_>>()?;
        let outcome = evaluate(code, mode, self.mode(arguments[0]), &operands)?;
        (!outcome.inexact && !outcome.exceptional).then(|| self.constant_bits(mode, outcome.bits))
    }

    fn fold_right_constant(&mut self, code: Code, left: Value, right: i64) -> Option<Value> {
        use Code::*;
        let addend = if code == Minus { right.wrapping_neg() } else { right };
        match (code, right, self.kind(left)) {
            (Plus | Minus | Ior | Xor | Ashift | Ashiftrt | Lshiftrt, 0, _) | (Mult, 1, _) | (And, -1, _) => Some(left),
            (And | Mult, 0, _) => Some(self.constant(self.mode(left), 0)),
            (Plus | Minus, _, ValueKind::Symbol(symbol, offset)) => {
                Some(self.symbol_address(symbol, offset.wrapping_add(addend)))
            }
            (Plus | Minus, _, ValueKind::Frame(slot, offset)) => {
                Some(self.frame_address(slot, offset.wrapping_add(addend)))
            }
            _ => None,
        }
    }
}
