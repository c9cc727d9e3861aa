//! Data and functions that instrumentation adds, and that no declaration stands for.

use rcc_base::Name;
use rcc_machine::Mode;
use rcc_rtl::{Binding, Builder, CallData, Data, Function, Module, Op, Piece, Signature, Symbol, SymbolKind};

use crate::symbols::Symbols;

/// A C structure, member by member.
pub struct Layout {
    word_bytes: u32,
    size: u64,
    pieces: Vec<Piece>,
}

impl Layout {
    pub fn new(word: Mode) -> Layout {
        Layout { word_bytes: word.bytes(), size: 0, pieces: Vec::new() }
    }

    /// Where the next pointer would go.
    pub fn next_word(&self) -> u64 {
        self.size.next_multiple_of(self.word_bytes.into())
    }

    fn add(&mut self, bytes: u32, piece: Piece) {
        let start = self.size.next_multiple_of(bytes.into());
        self.pieces.extend((start > self.size).then(|| Piece::Zeros(start - self.size)));
        self.pieces.push(piece);
        self.size = start + u64::from(bytes);
    }

    pub fn integer(&mut self, bytes: u32, value: u64) {
        self.add(bytes, Piece::Bytes(value.to_le_bytes()[..bytes as usize].to_vec()));
    }

    pub fn pointer(&mut self, target: Option<Symbol>) {
        match target {
            Some(target) => self.pointer_into(target, 0),
            None => self.integer(self.word_bytes, 0),
        }
    }

    pub fn pointer_into(&mut self, target: Symbol, offset: u64) {
        self.add(self.word_bytes, Piece::Address(target, offset as i64));
    }

    /// Makes it the contents of a new, writable object.
    pub fn define(self, module: &mut Module) -> Symbol {
        let symbol = module.anonymous(SymbolKind::Object);
        self.fill(symbol, module);
        symbol
    }

    pub fn fill(self, symbol: Symbol, module: &mut Module) {
        let data = &mut module[symbol];
        (data.size, data.read_only, data.position) = (self.next_word(), false, u32::MAX - 1);
        (data.alignment, data.declared_alignment) = (self.word_bytes.into(), self.word_bytes.into());
        data.data = Some(Data { pieces: self.pieces });
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Moment {
    Start,
    Exit,
}

impl Symbols<'_> {
    /// A string that ends with a zero.
    pub fn text(&mut self, text: &[u8]) -> Symbol {
        *self.texts.entry(Name::from_bytes(text)).or_insert_with(|| self.module.literal([text, b"\0"].concat(), 1))
    }

    /// Adds a constructor or a destructor that makes one call.
    pub fn call_at(&mut self, moment: Moment, priority: u16, name: &str, table: Option<Symbol>, count: Option<u64>) {
        let (target, callee) = (&self.input.machine.target, self.library_function(name));
        let symbol = self.module.declare(Name::new(&format!("{name}.call")), SymbolKind::Function);
        let word = target.word_mode();
        let mut function = Function::new(symbol, Signature::default(), word);
        let entry = function.entry();
        let mut builder = Builder::new(&mut function, entry);
        let mut arguments = Vec::from_iter(table.map(|table| builder.symbol_address(table, 0)));
        arguments.extend(count.map(|count| builder.constant(word, count as i64)));
        let signature = Signature::of_scalars(target.abi, &vec![word; arguments.len()], None);
        let callee = builder.symbol_address(callee, 0);
        builder.call(CallData { signature, ..CallData::default() }, callee, &arguments);
        builder.terminate(Op::Return, &[], Vec::new());

        let data = &mut self.module[symbol];
        (data.binding, data.is_defined, data.position) = (Binding::Local, true, u32::MAX - 1);
        data.function = Some(Box::new(function));
        match moment {
            Moment::Start => data.attributes.constructor = Some(priority),
            Moment::Exit => data.attributes.destructor = Some(priority),
        }
    }
}
