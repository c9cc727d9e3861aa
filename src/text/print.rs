//! Writes a module as text.

use std::collections::BTreeSet;
use std::fmt::{Debug, Display, Write};

use cranelift_entity::{EntityRef, SecondaryMap};
use lexpr::Value as Form;
use rcc_base::{Location, Name, PrefixMap, SourceMap};
use rcc_machine::{Machine, Register, RegisterSet};

use crate::{flags, keyword};
use rcc_rtl::declarations::{Declaration, Fact};
use rcc_rtl::{Function, Module, Piece, StackProtector, Symbol, SymbolData};

pub(crate) fn list(head: impl Display, rest: impl IntoIterator<Item = Form>) -> Form {
    Form::list(std::iter::once(Form::symbol(head.to_string())).chain(rest))
}

/// Twice as quick as a form's `Display`, which checks each token's UTF-8.
pub(crate) fn spelled(form: &Form) -> String {
    lexpr::to_string(form).expect("memory takes any text")
}

pub(crate) fn number(id: impl EntityRef) -> Form {
    Form::from(id.index() as u64)
}

pub(crate) fn word(value: impl Debug) -> Form {
    Form::symbol(keyword(&value))
}

/// What is not UTF-8 is written as a list of bytes.
pub(crate) fn string(name: Name) -> Form {
    str::from_utf8(name.as_bytes()).map_or_else(|_| bytes(name.as_bytes()), Form::string)
}

fn bytes(bytes: &[u8]) -> Form {
    list("bytes", bytes.iter().map(|&byte| byte.into()))
}

pub(crate) fn set_flags<const N: usize>(flags: [(&'static str, bool); N]) -> impl Iterator<Item = Form> {
    flags.into_iter().filter(|&(_, is_set)| is_set).map(|(name, _)| Form::symbol(name))
}

/// A line for each symbol and each file-scope asm.
pub fn print_symbols(module: &Module, machine: &Machine) -> String {
    Writer { module, machine, places: None, needs: None }.symbols()
}

pub fn print_function(function: &Function, module: &Module, machine: &Machine) -> String {
    Writer { module, machine, places: None, needs: None }.function(function)
}

/// The code and the data, without what only the debugger needs.
pub fn print_module(module: &Module, machine: &Machine) -> String {
    Writer { module, machine, places: None, needs: None }.symbols_and_functions()
}

/// Everything, so that compiling the text gives the same object as compiling the module.
pub fn print_whole_module(module: &Module, machine: &Machine, sources: &SourceMap) -> String {
    print_stored_module(module, machine, sources, &PrefixMap::default())
}

/// The same, with the paths of the sources rewritten.
pub fn print_stored_module(module: &Module, machine: &Machine, sources: &SourceMap, paths: &PrefixMap) -> String {
    let (writer, start) = start_whole_module(module, machine, sources, paths);
    start + &writer.symbols_and_functions()
}

/// The start that the texts of all the parts of a module share, and the rest of each. A part has the code and the contents
/// of only the symbols that it needs.
pub fn print_parts(
    module: &Module,
    machine: &Machine,
    sources: &SourceMap,
    needs: &[SecondaryMap<Symbol, bool>],
) -> (String, Vec<String>) {
    let (mut writer, start) = start_whole_module(module, machine, sources, &PrefixMap::default());
    let rests = needs.iter().map(|needs| {
        writer.needs = Some(needs);
        writer.symbols_and_functions()
    });
    (start, rests.collect())
}

fn start_whole_module<'a>(
    module: &'a Module,
    machine: &'a Machine,
    sources: &SourceMap,
    paths: &PrefixMap,
) -> (Writer<'a>, String) {
    let path = |name: Name| string(Name::from_bytes(&paths.apply(name.as_bytes())));
    let located = |location| Some((location, sources.position(location)?));
    let (places, positions): (Vec<_>, Vec<_>) = locations(module).into_iter().filter_map(located).unzip();
    let mut text = format!("{}\n", list("source", [path(module.source_name)]));
    for run in positions.chunk_by(|first, second| first.file == second.file) {
        let numbers = run.iter().map(|position| Form::list([position.line, position.column]));
        let _ = writeln!(text, "{}", spelled(&list("places", [path(run[0].file)].into_iter().chain(numbers))));
    }
    let writer = Writer { module, machine, places: Some(places), needs: None };
    text += &writer.declarations();
    (writer, text)
}

/// Every location that the module refers to. Their order matters, since it is that of the output.
fn locations(module: &Module) -> BTreeSet<Location> {
    fn of_declaration(declaration: &Declaration, all: &mut BTreeSet<Location>) {
        for &(_, fact) in &declaration.facts {
            if let Fact::Place(location) = fact {
                all.insert(location);
            }
        }
        declaration.children.iter().for_each(|child| of_declaration(child, all));
    }
    let mut all: BTreeSet<Location> = module.symbols.values().map(|symbol| symbol.location).collect();
    all.extend(module.asms.iter().map(|asm| asm.location));
    for function in module.symbols.values().filter_map(|symbol| symbol.function.as_deref()) {
        all.extend(function.insns.values().map(|insn| insn.location).chain([function.end]));
        all.extend(function.scopes.values().filter_map(|scope| Some(scope.call?.0)));
        for asm in function.asms.values() {
            all.extend(asm.operands.iter().map(|operand| operand.location).chain([asm.template_location]));
        }
    }
    let declarations = &module.declarations;
    let of_blocks = declarations.blocks.values().map(|block| &block.declaration);
    let of_variables = declarations.variables.values().map(|variable| &variable.declaration);
    of_blocks.chain(of_variables).chain(declarations.types.values()).for_each(|it| of_declaration(it, &mut all));
    all
}

pub(crate) struct Writer<'a> {
    pub module: &'a Module,
    pub machine: &'a Machine,
    /// Sorted. `None` for the brief form.
    places: Option<Vec<Location>>,
    needs: Option<&'a SecondaryMap<Symbol, bool>>,
}

impl Writer<'_> {
    fn is_needed(&self, symbol: Symbol) -> bool {
        self.needs.is_none_or(|needs| needs[symbol])
    }

    pub fn is_whole(&self) -> bool {
        self.places.is_some()
    }

    pub fn place(&self, head: &str, location: Location) -> Option<Form> {
        let index = self.places.as_ref()?.binary_search(&location).ok()?;
        Some(list(head, [Form::from(index as u64)]))
    }

    /// A body that is only for inlining shares its name with the real function.
    pub fn symbol(&self, symbol: Symbol) -> Form {
        let name = self.module[symbol].name;
        if self.module.lookup(name) == Some(symbol) { string(name) } else { list("body", [string(name)]) }
    }

    pub fn register(&self, register: Register) -> Form {
        Form::symbol(self.machine.register_name(register))
    }

    pub fn registers(&self, head: &str, set: RegisterSet) -> Option<Form> {
        (!set.is_empty()).then(|| list(head, set.iter().map(|register| self.register(register))))
    }

    fn symbols_and_functions(&self) -> String {
        let functions = self.module.symbols.values().filter_map(|symbol| symbol.function.as_deref());
        let needed = functions.filter(|function| self.is_needed(function.symbol));
        needed.fold(self.symbols(), |text, function| text + &self.function(function))
    }

    fn symbols(&self) -> String {
        let module = self.module;
        let order = module.keeps_order.then(|| list("keeps_order", []));
        let asms = module.asms.iter().map(|asm| {
            list("asm", [string(asm.text), asm.position.into()].into_iter().chain(self.place("at", asm.location)))
        });
        let symbols = module.symbols.iter().map(|(symbol, data)| self.symbol_form(symbol, data));
        let forms =
            order.into_iter().chain(self.registers("reserved", module.reserved_registers)).chain(asms).chain(symbols);
        forms.map(|form| spelled(&form) + "\n").collect()
    }

    fn symbol_form(&self, symbol: Symbol, data: &SymbolData) -> Form {
        let attributes = &data.attributes;
        let mut items = vec![self.symbol(symbol), word(data.kind), word(data.binding), word(data.visibility)];
        items.extend([data.size.into(), data.alignment.into(), word(attributes.inlining), word(attributes.purity)]);
        items.extend(set_flags(flags!(symbol data)).chain(set_flags(flags!(attributes attributes))));
        if self.needs.is_some() {
            items.extend(set_flags(flags!(usage data.usage)));
        }
        let texts = [
            ("section", data.section),
            ("error", attributes.error),
            ("warning", attributes.warning),
            ("optimize", attributes.request.optimize),
            ("target", attributes.request.target),
        ];
        items.extend(texts.into_iter().filter_map(|(head, text)| Some(list(head, [string(text?)]))));
        let numbers = [
            ("constructor", attributes.constructor.map(u64::from)),
            ("destructor", attributes.destructor.map(u64::from)),
            ("declared_alignment", (data.declared_alignment != data.alignment).then_some(data.declared_alignment)),
            ("position", (data.position > 0 && self.is_whole()).then_some(data.position.into())),
        ];
        items.extend(numbers.into_iter().filter_map(|(head, value)| Some(list(head, [value?.into()]))));
        items.extend(data.tls.map(|model| list("tls", [word(model)])));
        items.extend(data.alias_of.map(|target| list("alias", [self.symbol(target)])));
        items.extend(attributes.interrupt.map(|level| list("interrupt", [word(level)])));
        if attributes.stack_protector != StackProtector::Off {
            items.push(list("stack_protector", [word(attributes.stack_protector)]));
        }
        if let (all @ 1.., before) = attributes.patchable_entry {
            items.push(list("patchable_entry", [all.into(), before.into()]));
        }
        items.extend(self.place("at", data.location));
        if let Some(contents) = &data.data
            && self.is_needed(symbol)
        {
            items.push(list("data", contents.pieces.iter().map(|piece| self.piece(piece))));
        }
        list("symbol", items)
    }

    fn piece(&self, piece: &Piece) -> Form {
        match *piece {
            Piece::Bytes(ref contents) => bytes(contents),
            Piece::Zeros(count) => list("zeros", [count.into()]),
            Piece::Address(symbol, offset) => list("address", [self.symbol(symbol), offset.into()]),
            Piece::Difference { first, second, addend, size } => {
                list("difference", [self.symbol(first), self.symbol(second), addend.into(), size.into()])
            }
        }
    }
}
