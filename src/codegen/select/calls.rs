//! The insns whose operands have fixed places: calls, asm statements and global registers.

use rcc_machine::{CodeModel, Mode, Register};
use rcc_rtl::{
    Access, AsmData, AsmId, AsmOperandKind, Builder, CallId, Function, Insn, Op, Place, Purity, SlotKind, ValueKind,
};

use super::Selector;

/// Replaces each parameter that arrives on the stack with a load.
pub fn load_stack_parameters(function: &mut Function) {
    if !function.signature.parameters.iter().any(|passed| matches!(passed.place, Place::Stack(_))) {
        return;
    }
    let (entry, area) = (function.entry(), function.argument_area(SlotKind::Incoming));
    let parameters = std::mem::take(&mut function[entry].parameters);
    let places = std::mem::take(&mut function.signature.parameters);
    let mut builder = Builder::new(function, entry);
    let body = builder.rebuild(entry);
    builder.locate_at(body[0]);
    for (parameter, passed) in parameters.into_iter().zip(places) {
        if let Place::Stack(offset) = passed.place {
            let address = builder.frame_address(area, offset.into());
            let load = builder.insn_defining(Op::Load, &[parameter], &[address]);
            builder[load].access = Access::new(passed.mode);
        } else {
            builder[entry].parameters.push(parameter);
            builder.signature.parameters.push(passed);
        }
    }
    builder[entry].insns.extend(body);
}

impl Selector<'_, '_, '_> {
    pub(super) fn call(&mut self, insn: Insn, call: CallId) {
        if self.builder[call].signature.parameters.iter().any(|passed| matches!(passed.place, Place::Stack(_))) {
            self.store_stack_arguments(insn, call);
        }
        let is_direct = match self.builder.kind(self.builder[insn].argument(0)) {
            // A call that is to be complained of must still name its callee.
            ValueKind::Symbol(symbol, 0) => {
                self.context.target.code_model != CodeModel::Large
                    || self.context.module[symbol].attributes.error.is_some()
            }
            _ => false,
        };
        if !is_direct {
            self.builder[insn].arguments_mut()[0] = self.in_register(self.builder[insn].argument(0));
        }
        self.load_arguments(insn, 1, true);
        self.finish(insn);
    }

    fn store_stack_arguments(&mut self, insn: Insn, call: CallId) {
        let mut data = self.builder[call].clone();
        let area = self.builder.argument_area(SlotKind::Outgoing);
        self.builder[area].size = self.builder[area].size.max(data.signature.stack_bytes.into());
        let first = usize::from(self.builder[insn].result_count) + 1;
        let arguments: Vec<_> = self.builder[insn].operands.drain(first..).collect();
        for (argument, passed) in arguments.into_iter().zip(std::mem::take(&mut data.signature.parameters)) {
            if let Place::Stack(offset) = passed.place {
                let mode = if passed.mode == Mode::SI { self.builder.word_mode() } else { passed.mode };
                let value = self.builder.resize(argument, mode, true);
                let address = self.builder.frame_address(area, offset.into());
                self.builder.store(address, value, Access::new(mode));
            } else {
                self.builder[insn].operands.push(argument);
                data.signature.parameters.push(passed);
            }
        }
        // The call now reads those stores, and may overwrite them.
        data.purity = Purity::Impure;
        self.builder[insn].op = Op::Call(self.builder.calls.push(data));
    }

    pub(super) fn asm(&mut self, insn: Insn, asm: AsmId) {
        for index in 0..self.builder[asm].operands.len() {
            let operand = &self.builder[asm].operands[index];
            match operand.kind {
                AsmOperandKind::Input { tied_result: None, .. } if operand.registers.is_empty() => {}
                AsmOperandKind::Input { argument, .. } | AsmOperandKind::Output { initial: Some(argument), .. } => {
                    let loaded = self.in_register(self.builder[insn].argument(argument.into()));
                    self.builder[insn].arguments_mut()[usize::from(argument)] = loaded;
                }
                AsmOperandKind::Output { .. } => {}
                AsmOperandKind::Memory { argument, .. } => {
                    let (slot, may_displace) = (usize::from(argument), operand.may_displace);
                    let address = self.builder[insn].argument(slot);
                    // A frame offset is not final yet, and the template has no way to reach a far one.
                    let is_in_frame = matches!(self.builder.kind(address), ValueKind::Frame(..));
                    let [base, displacement] = self.address(address, may_displace && !is_in_frame);
                    let base = self.in_register(base);
                    self.builder[insn].arguments_mut()[slot..slot + 2].copy_from_slice(&[base, displacement]);
                }
            }
        }
        self.finish(insn);
    }

    pub(super) fn global_register(&mut self, insn: Insn, register: Register) {
        self.load_arguments(insn, 0, false);
        let register = self.builder.register(register);
        let data = &mut self.builder[insn];
        data.operands.insert(data.result_count.into(), register);
        (data.op, data.result_count, data.access.volatile) = (Op::Copy, 1, true);
        self.finish(insn);
    }

    pub(super) fn compiler_barrier(&mut self, insn: Insn) {
        let barrier = AsmData { is_volatile: true, clobbers_memory: true, ..AsmData::default() };
        self.builder[insn].op = Op::Asm(self.builder.asms.push(barrier));
        self.builder[insn].access = Access::default();
        self.finish(insn);
    }
}
