//! Splits parameters, arguments and results into the words that travel in each register and stack slot.

use rcc_machine::{Code, Mode};
use rcc_rtl::{CallData, CallId, Function, Insn, Op, Operands, Passed, Place, Signature, Value, ValueKind};
use smallvec::{SmallVec, smallvec};

use super::{Legalizer, Parts};

fn is_split(passed: &Passed) -> bool {
    matches!(passed.place, Place::Pair(..) | Place::Split(_))
}

/// Whether some value travels in two places, as even a double with a register of its own may on RV32.
pub(super) fn has_split_places(function: &Function) -> bool {
    let mut signatures = function.calls.values().map(|call| &call.signature).chain([&function.signature]);
    signatures.any(|signature| signature.parameters.iter().chain(&signature.results).any(is_split))
}

/// The upper bits that make a half float a NaN when its register is read as a single.
const NAN_BOX: i64 = -1 << 16;

impl Legalizer<'_, '_, '_> {
    fn travels_whole(&self, passed: &Passed) -> bool {
        self.is_legal_mode(passed.mode) && !is_split(passed)
    }

    /// What a value travels as. A soft float takes a whole word, since its upper bits are unspecified.
    fn carriers(&self, passed: &Passed) -> SmallVec<[Passed; 2]> {
        let word = |place| Passed::new(self.word, place);
        match passed.place {
            _ if self.travels_whole(passed) => smallvec![*passed],
            Place::Register(register) if register.is_float() => smallvec![Passed::new(Mode::SF, passed.place)],
            Place::Register(_) => smallvec![word(passed.place)],
            Place::Pair(low, high) => smallvec![word(Place::Register(low)), word(Place::Register(high))],
            Place::Split(low) => smallvec![word(Place::Register(low)), word(Place::Stack(0))],
            Place::Stack(offset) => (0..self.shape(passed.mode).1)
                .map(|index| word(Place::Stack(offset + index * self.word.bytes())))
                .collect(),
        }
    }

    fn legal_signature(&self, signature: &Signature) -> Signature {
        Signature {
            parameters: signature.parameters.iter().flat_map(|passed| self.carriers(passed)).collect(),
            results: signature.results.iter().flat_map(|passed| self.carriers(passed)).collect(),
            stack_bytes: signature.stack_bytes,
        }
    }

    /// Appends to `sent` what carries each value.
    fn send(&mut self, values: &[Value], places: &[Passed], sent: &mut Operands) {
        for (&value, passed) in values.iter().zip(places) {
            if self.travels_whole(passed) {
                sent.push(value);
                continue;
            }
            for (part, carrier) in self.parts(value).into_iter().zip(self.carriers(passed)) {
                sent.push(if carrier.mode == Mode::SF {
                    let boxed = self.builder.binary_constant(Code::Ior, part, NAN_BOX);
                    self.builder.unary(Code::Bitcast, Mode::SF, boxed)
                } else {
                    self.builder.resize(part, carrier.mode, true)
                });
            }
        }
    }

    /// The values that arrive in place of `values`, each defined as `kind`.
    fn arrivals(&mut self, values: &[Value], places: &[Passed], kind: ValueKind) -> Operands {
        let mut arrivals = Operands::new();
        for (&value, passed) in values.iter().zip(places) {
            if self.travels_whole(passed) {
                arrivals.push(value);
            } else {
                let carriers = self.carriers(passed);
                arrivals.extend(carriers.iter().map(|carrier| self.builder.new_value(kind, carrier.mode)));
            }
        }
        arrivals
    }

    /// Defines `values` from what has arrived.
    fn receive(&mut self, values: &[Value], places: &[Passed], mut arrivals: &[Value]) {
        for (&value, passed) in values.iter().zip(places) {
            let carriers;
            (carriers, arrivals) = arrivals.split_at(self.carriers(passed).len());
            if !self.travels_whole(passed) {
                let words: Parts = carriers.iter().flat_map(|&carrier| self.parts(carrier)).collect();
                let parts = self.extend(words, passed.mode, true);
                self.define(value, parts);
            }
        }
    }

    pub(super) fn receive_parameters(&mut self) {
        let entry = self.builder.entry();
        let (parameters, places) = (self.builder[entry].parameters.clone(), self.builder.signature.parameters.clone());
        let arrivals = self.arrivals(&parameters, &places, ValueKind::Parameter(entry));
        self.receive(&parameters, &places, &arrivals);
        self.builder[entry].parameters = arrivals;
    }

    pub(super) fn return_values(&mut self, insn: Insn) {
        let (values, places) = (self.builder[insn].operands.clone(), self.builder.signature.results.clone());
        let mut sent = Operands::new();
        self.send(&values, &places, &mut sent);
        self.builder[insn].operands = sent;
        self.builder.keep(insn);
    }

    /// Changes the function's own signature, once every `Return` has been done.
    pub(super) fn finish_signature(&mut self) {
        self.builder.function.signature = self.legal_signature(&self.builder.signature);
    }

    pub(super) fn call(&mut self, insn: Insn, call: CallId) {
        let signature = &self.builder[call].signature;
        if signature.parameters.iter().chain(&signature.results).all(|passed| self.travels_whole(passed)) {
            return self.builder.keep(insn);
        }
        let (old, data) = (self.builder[call].clone(), self.builder[insn].clone());
        let arrivals = self.arrivals(data.results(), &old.signature.results, ValueKind::Result(insn));
        let mut operands = arrivals.clone();
        operands.push(data.argument(0));
        self.send(&data.arguments()[1..], &old.signature.parameters, &mut operands);

        // Copies of the insn may share its `CallId`.
        let signature = self.legal_signature(&old.signature);
        let call = self.builder.calls.push(CallData { signature, ..old.clone() });
        let new = &mut self.builder[insn];
        new.op = if matches!(data.op, Op::Call(_)) { Op::Call(call) } else { Op::TailCall(call) };
        new.operands = operands;
        new.result_count = arrivals.len() as u8;
        self.builder.keep(insn);
        self.receive(data.results(), &old.signature.results, &arrivals);
    }
}
