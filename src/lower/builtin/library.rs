//! Calls of the C library that can be done in line, or by a simpler function.

use rcc_front::{Emission, Function, Type};
use rcc_machine::{Code, Mode};
use rcc_rtl::{Data, Op, Piece, SymbolKind, Value, ValueKind};
use smallvec::SmallVec;

use crate::abi::Argument;
use crate::body::Lowering;
use crate::memory::Memory;
use crate::operation::Rvalue;

impl Lowering<'_, '_> {
    /// The value of a call, or `None` if it has to be made.
    pub fn library_call(
        &mut self,
        callee: &Function,
        arguments: &[Argument],
        ty: Type,
        is_used: bool,
    ) -> Option<Rvalue> {
        // A header's inline wrapper may have checks to make, and a renamed function is the one that its author wants.
        let name = callee.library.filter(|&name| callee.symbol.name.as_bytes() == name.as_bytes())?;
        if callee.symbol.emission == Emission::InlineOnly && callee.attributes.always_inline {
            return None;
        }
        if !is_used && self.is_optimizing() && self.simpler_output(name, arguments).is_some() {
            return Some(Rvalue::Void);
        }
        let values = arguments.iter().map(|argument| match argument.value {
            Rvalue::Scalar(value) => Some(value),
            _ => None,
        });
        let values: SmallVec<[Value; 4]> = values.collect::<Option<_>>()?;
        self.mathematics(name, &values, ty)
            .or_else(|| self.narrower_rounding(name, &values, ty))
            .or_else(|| self.memory_function(name, &values))
            .or_else(|| self.string_copy(name, &values))
            .or_else(|| self.character_function(name, &values))
            .map(Rvalue::Scalar)
    }

    fn mathematics(&mut self, name: &str, values: &[Value], ty: Type) -> Option<Value> {
        let mode = self.mode(ty);
        let machine = self.input.machine;
        let code = match name {
            "abs" | "labs" | "llabs" | "imaxabs" => Code::Abs,
            // These have a suffix for each of the many real types.
            _ if mode.is_float() && name.starts_with("fabs") => Code::Abs,
            _ if mode.is_float() && name.starts_with("copysign") => Code::Copysign,
            "fma" | "fmaf" if machine.can(Code::Fma, mode) => Code::Fma,
            "fmin" | "fminf" if machine.can(Code::Smin, mode) => Code::Smin,
            "fmax" | "fmaxf" if machine.can(Code::Smax, mode) => Code::Smax,
            "sqrt" | "sqrtf" if machine.can(Code::Sqrt, mode) => Code::Sqrt,
            _ => return None,
        };
        if values.len() != code.format().len() || values.iter().any(|&value| self.rtl.mode(value) != mode) {
            return None;
        }
        let is_rounded = matches!(code, Code::Fma | Code::Sqrt);
        let result = if is_rounded { self.rounded(code, mode, values) } else { self.rtl.pure(code, mode, values) };
        if code != Code::Sqrt || !self.input.dialect.math_errno {
            return Some(result);
        }
        // Only the library can set errno.
        let is_nan = self.rtl.compare(Code::Ne, result, result);
        let arguments = [Argument::scalar(ty, values[0])];
        Some(self.unless(is_nan, [result], |this| [this.call_library(name, &arguments, ty).scalar()])[0])
    }

    fn memory_function(&mut self, name: &str, values: &[Value]) -> Option<Value> {
        let &[destination, source, size] = values else { return None };
        let known_size = self.rtl.integer(size);
        // A kernel's own routines check their ranges.
        if self.checks(rcc_base::Sanitizers::KERNEL_ADDRESS)
            || known_size.is_none() && !self.is_optimizing()
            || self.rtl.mode(size) != self.word
        {
            return None;
        }
        let target = self.bytes_at(destination);
        match name {
            "memset" => self.fill(target, source, size),
            "memcpy" => self.copy(target, self.bytes_at(source), size),
            "mempcpy" if known_size.is_some() => {
                self.copy(target, self.bytes_at(source), size);
                return Some(self.rtl.binary(Code::Plus, destination, size));
            }
            "memmove" => {
                let mode = Mode::integer_of_bytes(known_size? as u64).filter(|&mode| mode <= self.word)?;
                let value = self.load_raw(self.bytes_at(source), mode, self.word);
                self.store_raw(target, mode, value);
            }
            _ => return None,
        }
        Some(destination)
    }

    /// Those that no locale affects. Freestanding programs use them as builtins, and have no definitions.
    fn character_function(&mut self, name: &str, values: &[Value]) -> Option<Value> {
        let &[character] = values else { return None };
        match name {
            _ if self.rtl.mode(character) != Mode::SI => None,
            "isdigit" => {
                let digit = self.rtl.offset(character, -i64::from(b'0'));
                Some(self.compare_constant(Code::Leu, digit, 9))
            }
            "isascii" => Some(self.compare_constant(Code::Leu, character, 0x7f)),
            "toascii" => Some(self.rtl.binary_constant(Code::And, character, 0x7f)),
            _ => None,
        }
    }

    fn string_copy(&mut self, name: &str, values: &[Value]) -> Option<Value> {
        let ("strcpy", &[destination, source]) = (name, values) else { return None };
        if !self.is_optimizing() || self.input.options.for_size {
            return None;
        }
        let length = self.known_string(source)?.len();
        let size = self.word_constant(length as u64 + 1);
        self.copy(self.bytes_at(destination), self.bytes_at(source), size);
        Some(destination)
    }

    /// Rounds a `float` to an integer as a `float`, which is exact, rather than as the `double` that it was made.
    fn narrower_rounding(&mut self, name: &str, values: &[Value], ty: Type) -> Option<Value> {
        let ("ceil" | "floor" | "nearbyint" | "rint" | "round" | "trunc", &[wide]) = (name, values) else {
            return None;
        };
        let extension = self.rtl.definition(wide).filter(|insn| insn.op == Op::Pure(Code::FloatExtend))?;
        let (narrow, name) = (extension.argument(0), format!("{name}f"));
        if self.rtl.mode(narrow) != Mode::SF || !self.is_optimizing() || !self.may_substitute(&name) {
            return None;
        }
        let rounded = self.call_library(&name, &[Argument::scalar(Type::FLOAT, narrow)], Type::FLOAT).scalar();
        Some(self.convert_scalar(rounded, Type::FLOAT, ty))
    }

    /// Whether a library function may be called in another's place. It may be the very one being defined, or have been
    /// denied its standard meaning.
    pub fn may_substitute(&self, name: &str) -> bool {
        let dialect = self.input.dialect;
        let is_ours = self.symbols.module[self.rtl.symbol].name.as_bytes() == name.as_bytes();
        dialect.builtins && !is_ours && !dialect.not_builtin.iter().any(|other| other == name)
    }

    /// The bytes at a pointer. Its type is no promise of alignment here, since `memcpy` is how C reads misaligned data.
    fn bytes_at(&self, pointer: Value) -> Memory {
        let (alignment, offset) = match self.rtl.kind(pointer) {
            ValueKind::Frame(slot, offset) => (self.rtl[slot].alignment, offset),
            ValueKind::Symbol(symbol, offset) if self.symbols.module[symbol].is_definitive(self.target) => {
                (self.symbols.module[symbol].alignment, offset)
            }
            _ => (1, 0),
        };
        Memory::new(pointer, Memory::new(pointer, alignment as u32).at(offset as u64).alignment).untyped()
    }

    /// The characters of the string literal that a pointer points into.
    pub fn known_string(&self, pointer: Value) -> Option<&[u8]> {
        let ValueKind::Symbol(symbol, offset) = self.rtl.kind(pointer) else { return None };
        let symbol = &self.symbols.module[symbol];
        let (SymbolKind::Literal, Some(Data { pieces })) = (symbol.kind, &symbol.data) else { return None };
        let [Piece::Bytes(bytes)] = &pieces[..] else { return None };
        let rest = bytes.get(usize::try_from(offset).ok()?..)?;
        Some(&rest[..rest.iter().position(|&byte| byte == 0)?])
    }
}
