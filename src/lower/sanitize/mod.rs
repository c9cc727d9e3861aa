//! `-fsanitize=`: tests for undefined behaviour, made just before the operations that could have it.
//!
//! A failed test calls a handler with a description of the place, and the values at fault. The handlers' names and the
//! layout of the descriptions are those that GCC uses, so a kernel's own handlers serve as well as `runtime/sanitizer`.
//! An operation that has been tested makes no promise, since the program may go on after the report.

mod access;
mod arithmetic;
mod redzones;

pub use access::Use;
pub use redzones::guard_globals;

use rcc_base::{Location, Sanitizers};
use rcc_front::{ExpressionId, Type, TypeKind};
use rcc_rtl::{Op, Symbol, Value};
use rustc_hash::FxHashMap;

use crate::abi::Argument;
use crate::body::Lowering;
use crate::operation::Rvalue;
use crate::synthetic::Layout;

/// The kinds of type that a description tells apart.
const INTEGER_TYPE: u64 = 0;
const REAL_TYPE: u64 = 1;
const OTHER_TYPE: u64 = 0xffff;

#[derive(Default)]
pub struct Sanitizing {
    /// Those that hold in this function.
    pub checks: Sanitizers,
    /// What is about to be done through each of these dereferences.
    uses: FxHashMap<ExpressionId, Use>,
    /// The slot whose objects lie between redzones, and those zones' offsets in it with their shadow bytes.
    pub guarded_frame: Option<Value>,
    poison: Vec<(u64, u8)>,
}

impl Sanitizing {
    pub fn new(checks: Sanitizers) -> Sanitizing {
        Sanitizing { checks, ..Sanitizing::default() }
    }
}

/// What a handler is told, after the place.
#[derive(Clone, Copy)]
enum Detail {
    Type(Type),
    Byte(u8),
    Int(u32),
    /// Of an attribute, which is not recorded.
    UnknownPlace,
}

/// One test, and how its failure is reported.
#[derive(Clone, Copy)]
struct Fault<'a> {
    check: Sanitizers,
    handler: &'a str,
    details: &'a [Detail],
    values: &'a [(Value, Type)],
}

impl Lowering<'_, '_> {
    #[inline]
    pub fn checks(&self, check: Sanitizers) -> bool {
        self.sanitizing.checks.has(check)
    }

    fn report_if(&mut self, is_faulty: Value, fault: Fault) {
        if self.rtl.integer(is_faulty) != Some(0) && self.is_reachable() {
            self.unless(is_faulty, [], |this| {
                this.report(fault);
                []
            });
        }
    }

    fn report(&mut self, Fault { check, handler, details, values }: Fault) {
        let options = &self.input.options.instrumentation;
        if options.trapping.has(check) {
            return self.terminate(Op::Trap, &[], Vec::new());
        }
        let mut arguments = vec![self.description(self.rtl.location, details)];
        if check == Sanitizers::NONNULL_RESULT {
            arguments.insert(0, self.description(Location::NONE, &[]));
        }
        arguments.extend(values.iter().map(|&(value, ty)| self.handle(value, ty)));
        let is_fatal = options.fatal.has(check);
        let suffix = if is_fatal && check != Sanitizers::UNREACHABLE { "_abort" } else { "" };
        self.call_library(&format!("__ubsan_handle_{handler}{suffix}"), &arguments, Type::VOID);
        if is_fatal {
            self.terminate(Op::Unreachable, &[], Vec::new());
        }
    }

    /// It is writable, since a handler notes there that it has spoken of the place.
    fn description(&mut self, location: Location, details: &[Detail]) -> Argument {
        let mut layout = Layout::new(self.word);
        let position = self.input.diagnostics.sources().position(location);
        layout.pointer(position.map(|it| self.symbols.text(it.file.as_bytes())));
        layout.integer(4, position.map_or(0, |it| it.line.into()));
        layout.integer(4, position.map_or(0, |it| it.column.into()));
        for &detail in details {
            match detail {
                Detail::Type(ty) => layout.pointer(Some(self.type_description(ty))),
                Detail::Byte(byte) => layout.integer(1, byte.into()),
                Detail::Int(number) => layout.integer(4, number.into()),
                Detail::UnknownPlace => {
                    layout.pointer(None);
                    layout.integer(8, 0);
                }
            }
        }
        let symbol = layout.define(&mut self.symbols.module);
        Argument::pointer(self.rtl.symbol_address(symbol, 0))
    }

    fn type_description(&mut self, ty: Type) -> Symbol {
        let (types, ty) = (self.types, self.types.canonical(ty));
        let element = types.innermost_element(ty);
        let bits = 8 * types.size(element);
        let (kind, detail) = match types.kind(element) {
            TypeKind::Real(_) => (REAL_TYPE, bits),
            _ if types.is_integer(element) => {
                (INTEGER_TYPE, u64::from(bits.ilog2()) << 1 | u64::from(types.is_signed(element)))
            }
            _ => (OTHER_TYPE, 0),
        };
        let mut name = types.spelling(ty);
        if let Some(bracket) = name.find('[').filter(|&at| types.is_array(ty) && !name[..at].contains('*')) {
            name.insert(bracket, ' ');
        }
        let numbers = [kind, detail].map(|number| (number as u16).to_le_bytes());
        let symbol = self.symbols.text(&[&numbers.concat()[..], b"'", name.as_bytes(), b"'"].concat());
        self.symbols.module[symbol].alignment = 2;
        symbol
    }

    /// A value that fits a word is passed as its bits, and any other by its address.
    fn handle(&mut self, value: Value, ty: Type) -> Argument {
        let size = self.types.size(ty);
        if size > self.word.bytes().into() {
            return Argument::pointer(self.private_copy(Rvalue::Scalar(value), ty).base);
        }
        let bits = match Self::unsigned_type(size) {
            Some(integer) if self.types.is_real(ty) => self.reinterpret(Rvalue::Scalar(value), ty, integer).scalar(),
            _ => value,
        };
        Argument::pointer(self.rtl.resize(bits, self.word, self.types.is_signed(ty)))
    }

    /// `__builtin_unreachable`.
    pub fn check_unreachable(&mut self) {
        let check = Sanitizers::UNREACHABLE;
        if self.checks(check) {
            self.report(Fault { check, handler: "builtin_unreachable", details: &[], values: &[] });
        }
    }
}
