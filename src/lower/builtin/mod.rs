//! Builtins, and the library functions that are expanded in line.

mod described;
mod float;
mod integer;
mod jump_buffer;
mod library;
mod output;
mod padding;
mod vector;

use rcc_front::{Builtin, ExpressionId, Type};
use rcc_machine::{Code, Mode, Register, System};
use rcc_rtl::{Effects, Op, SizeQuery, Value};

use crate::abi::Argument;
use crate::body::Lowering;
use crate::operation::Rvalue;

impl Lowering<'_, '_> {
    pub fn builtin(&mut self, builtin: Builtin, arguments: &[ExpressionId], ty: Type) -> Rvalue {
        use Builtin::*;
        let location = self.rtl.location;
        Rvalue::Scalar(match builtin {
            Clz | Ctz | Clrsb | Ffs | Popcount | Parity => self.count_bits(builtin, arguments[0]),
            Bswap => self.swap_bytes(arguments[0]),
            Vector(number) => return self.vector_intrinsic(number, arguments, ty),
            AddOverflow => self.checked_arithmetic(Code::Plus, arguments),
            SubOverflow => self.checked_arithmetic(Code::Minus, arguments),
            MulOverflow => self.checked_arithmetic(Code::Mult, arguments),

            Expect | AssumeAligned => {
                let value = self.scalar(arguments[0]);
                arguments[1..].iter().for_each(|&hint| self.discard(hint));
                value
            }
            ConstantP => self.is_constant(arguments[0]),
            ObjectSize | DynamicObjectSize => {
                let query = SizeQuery::from_bits(self.constant_argument(arguments[1]) as u8);
                self.object_size(arguments[0], SizeQuery { is_dynamic: builtin == DynamicObjectSize, ..query })
            }
            AssociationBarrier => {
                let (value, mode) = (self.scalar(arguments[0]), self.mode(ty));
                self.rtl.value(Op::Opaque, mode, &[value])
            }

            Alloca => {
                let size = self.scalar(arguments[0]);
                self.scopes.keep_stack();
                self.allocate(size, self.constant_argument(arguments[1]) as u32)
            }
            // Frames are not chained, so there is no way to an outer one. GCC documents zero for that.
            FrameAddress | ReturnAddress if self.constant_argument(arguments[0]) > 0 => self.word_constant(0),
            FrameAddress => self.rtl.value(Op::FrameAddress, self.word, &[]),
            ReturnAddress => self.rtl.value(Op::ReturnAddress, self.word, &[]),
            ThreadPointer => self.rtl.value(Op::ReadRegister(Register::THREAD_POINTER), self.word, &[]),

            VaStart => self.first_variable_argument(),
            VaArg => return self.next_variable_argument(arguments[0], ty),
            VaArgPack => {
                self.error(location, "invalid use of '__builtin_va_arg_pack ()'");
                self.int_constant(0)
            }
            VaArgPackLength => {
                let length = self.argument_pack(location).len();
                self.int_constant(length as i64)
            }

            IsNan | IsInfinite | IsInfiniteSign | IsFinite | IsNormal | SignBit => self.classify(builtin, arguments[0]),
            IsSignaling => self.is_signaling(arguments[0]),
            IsEqualSignaling => self.equal_signaling(arguments[0], arguments[1]),
            IsGreater | IsGreaterEqual | IsLess | IsLessEqual | IsLessGreater | IsUnordered => {
                self.compare_quietly(builtin, arguments[0], arguments[1])
            }

            AtomicLoad
            | AtomicStore
            | AtomicExchange
            | AtomicCompareExchange
            | AtomicFetchThen(_)
            | AtomicThenFetch(_) => return self.atomic_builtin(builtin, arguments),

            Setjmp => self.set_jump(arguments[0]),
            CheckedIndex => self.checked_index(arguments),
            CheckedLength => self.checked_length(arguments[0]),
            StackSave => self.rtl.value(Op::StackSave, self.word, &[]),
            ApplyArguments => self.saved_arguments(),
            Apply => self.forward_call(arguments[0], arguments[1], self.constant_argument(arguments[2]) as u32),
            WithStaticChain => {
                let chain = self.scalar(arguments[1]);
                return self.call_with_chain(arguments[0], Some(chain), None, true);
            }
            Described(index) => return self.described_builtin(index, arguments, ty),
            Unreachable | Trap | Longjmp | StackRestore | Return | ClearPadding | Prefetch | ClearCache
            | UnwindInit | AtomicThreadFence | AtomicSignalFence => {
                self.void_builtin(builtin, arguments);
                return Rvalue::Void;
            }
        })
    }

    fn void_builtin(&mut self, builtin: Builtin, arguments: &[ExpressionId]) {
        match builtin {
            Builtin::Unreachable => {
                self.check_unreachable();
                let op = if self.input.options.unreachable_traps { Op::Trap } else { Op::Unreachable };
                self.terminate(op, &[], Vec::new());
            }
            Builtin::Prefetch => self.prefetch(arguments),
            Builtin::Trap => self.terminate(Op::Trap, &[], Vec::new()),
            Builtin::Longjmp => self.long_jump(arguments[0]),
            Builtin::ClearCache => {
                let [begin, end] = [arguments[0], arguments[1]].map(|bound| self.scalar(bound));
                self.clear_cache(begin, end);
            }
            Builtin::StackRestore => {
                let state = self.scalar(arguments[0]);
                self.rtl.insn(Op::StackRestore, &[], &[state]);
            }
            Builtin::Return => self.forward_results(arguments[0]),
            Builtin::ClearPadding => self.clear_padding(arguments[0], arguments[1]),
            Builtin::UnwindInit => self.clobber(self.input.machine.callee_saved_registers()),
            Builtin::AtomicThreadFence => self.fence(arguments[0], true),
            Builtin::AtomicSignalFence => self.fence(arguments[0], false),
            _ => arguments.iter().for_each(|&argument| self.discard(argument)),
        }
    }

    pub fn clear_cache(&mut self, begin: Value, end: Value) {
        let [begin, end] = [begin, end].map(Argument::pointer);
        if self.target.system == System::Linux {
            let all_threads = Argument::scalar(Type::UNSIGNED_LONG, self.word_constant(0));
            self.call_library("__riscv_flush_icache", &[begin, end, all_threads], Type::VOID);
        } else if let Some(code) = self.input.machine.named_insn("clear_cache") {
            self.rtl.insn(Op::Machine(code, Effects::ALL), &[], &[]);
        } else {
            self.call_library("__clear_cache", &[begin, end], Type::VOID);
        }
    }

    fn unsupported(&mut self, subject: &str, ty: Type) -> Rvalue {
        self.error(self.rtl.location, format!("{subject} not supported"));
        let nothing = self.temporary(ty);
        self.load_memory(nothing, ty)
    }

    fn constant_argument(&self, argument: ExpressionId) -> u128 {
        self.unit.constant(argument).expect("the checker requires a constant here")
    }

    fn is_constant(&mut self, operand: ExpressionId) -> Value {
        if !self.is_optimizing() {
            return self.int_constant(0);
        }
        let value = self.scalar(operand);
        match self.rtl.bits(value) {
            Some(_) => self.int_constant(1),
            None => self.rtl.value(Op::IsConstant, Mode::SI, &[value]),
        }
    }

    fn object_size(&mut self, pointer: ExpressionId, query: SizeQuery) -> Value {
        if !self.is_optimizing() {
            return self.word_constant(if query.is_least { 0 } else { u64::MAX });
        }
        let pointer = self.scalar(pointer);
        self.rtl.value(Op::ObjectSize(query), self.word, &[pointer])
    }
}
