//! Reads the text form of a module.

use lexpr::Value as Form;
use rcc_base::{Location, Name, Position, Request, SourceMap};
use rcc_machine::TargetMachine;
use rustc_hash::FxHashMap;

use crate::flags;
use crate::join::{Joining, Offsets};
use crate::list::{List, Outcome};
use crate::read_function::read_function;
use rcc_rtl::{
    Binding, Data, FileScopeAsm, Inlining, Interrupt, Module, Piece, Purity, StackProtector, Symbol, SymbolData,
    SymbolKind, TlsModel, Visibility,
};

pub(crate) const PURITIES: [Purity; 4] = [Purity::Impure, Purity::Endless, Purity::Pure, Purity::Const];

/// The places that the text lists are added to `sources`. An error comes with the line on which its top-level form starts.
pub fn read_module(text: &str, machine: &TargetMachine, sources: &mut SourceMap) -> Result<Module, (usize, String)> {
    read_into(Reader::new(Module::default(), machine, None, Offsets::default()), text, sources)
}

pub(crate) fn read_into(mut reader: Reader, text: &str, sources: &mut SourceMap) -> Result<Module, (usize, String)> {
    let forms: Result<Vec<_>, _> = lexpr::Parser::from_str(text).value_iter().collect();
    let forms = forms.map_err(|error| (error.location().map_or(1, |at| at.line()), error.to_string()))?;
    let each = |read: &mut dyn FnMut(&str, List) -> Outcome<()>| {
        forms.iter().enumerate().try_for_each(|(index, form)| {
            let outcome = List::of(form).and_then(|mut list| read(list.word()?, list));
            outcome.map_err(|message| (line_of_form(text, index), message))
        })
    };
    reader.text_size = text.len();
    if let Some(joining) = &mut reader.joining {
        each(&mut |head, list| if head == "symbol" { joining.meet(list, &mut reader.module) } else { Ok(()) })?;
    }

    // What may be referred to ahead of its own form is numbered first.
    let mut positions = Vec::new();
    each(&mut |head, mut list| {
        match head {
            "symbol" => _ = reader.symbol(&mut list)?,
            "type" => reader.type_count += 1,
            "places" => positions.extend(read_positions(list)?),
            _ => {}
        }
        Ok(())
    })?;
    if let Some(joining) = &reader.joining {
        for run in positions.chunk_by_mut(|first: &Position, second: &Position| first.file == second.file) {
            let file = (joining.part.locate)(run[0].file);
            run.iter_mut().for_each(|position| position.file = file);
        }
    }
    let count = positions.len();
    reader.places = (sources.add_positions(Name::EMPTY, positions), count);
    each(&mut |head, list| reader.form(head, list))?;
    Ok(reader.module)
}

/// Parsing with places takes several times as long, so only an error asks for them.
fn line_of_form(text: &str, index: usize) -> usize {
    // The parser of a string would count its lines again for every item.
    let found = lexpr::Parser::from_reader(text.as_bytes()).datum_iter().nth(index);
    found.and_then(Result::ok).map_or(1, |datum| datum.span().start().line())
}

fn read_positions(mut list: List) -> Outcome<Vec<Position>> {
    let file = list.name()?;
    list.rest(|list| {
        list.list().and_then(|mut pair| Ok(Position { file, line: pair.number()?, column: pair.number()? }))
    })
}

pub(crate) struct Reader<'a> {
    pub module: Module,
    pub machine: &'a TargetMachine<'a>,
    pub text_size: usize,
    pub type_count: usize,
    /// The symbols of the bodies that are only for inlining.
    bodies: FxHashMap<Name, Symbol>,
    /// The first, and how many there are.
    places: (Location, usize),
    /// The text is one of several that go into the module.
    joining: Option<Joining<'a>>,
    pub offsets: Offsets,
}

impl<'a> Reader<'a> {
    pub fn new(module: Module, machine: &'a TargetMachine<'a>, joining: Option<Joining<'a>>, offsets: Offsets) -> Self {
        let (bodies, places) = (FxHashMap::default(), (Location::NONE, 0));
        Reader { module, machine, text_size: 0, type_count: offsets.types, bodies, places, joining, offsets }
    }

    fn form(&mut self, head: &str, mut list: List) -> Outcome<()> {
        match head {
            "source" if !self.module.source_name.is_empty() => {}
            "source" => self.module.source_name = list.name()?,
            "places" => {}
            "keeps_order" => self.module.keeps_order = true,
            "reserved" => {
                self.module.reserved_registers = list.rest(|list| list.register(self.machine))?.into_iter().collect();
            }
            "asm" => {
                let asm =
                    FileScopeAsm { text: list.name()?, position: list.number()?, location: self.place(&list, "at")? };
                self.module.asms.push(asm);
            }
            "symbol" => self.symbol_form(list)?,
            "function" => read_function(list, self)?,
            "language" | "type" | "macro" | "own_types" | "lexical" | "variable" => {
                self.declaration_form(head, list)?
            }
            other => return Err(format!("expected 'symbol' or 'function', found '{other}'")),
        }
        Ok(())
    }

    /// The location that the list has under `head`, if any.
    pub fn place(&self, list: &List, head: &str) -> Outcome<Location> {
        Ok(list.property(head, |list| self.location(list))?.unwrap_or_default())
    }

    pub fn location(&self, list: &mut List) -> Outcome<Location> {
        let (first, count) = self.places;
        list.take("the number of a place", |form| form.as_u64().filter(|&index| index < count as u64))
            .map(|index| first.advanced(index as usize))
    }

    pub fn is_at_body(list: &List) -> bool {
        list.0.as_slice().first().is_some_and(|form| form.get(0).and_then(Form::as_symbol) == Some("body"))
    }

    /// The symbol that holds this text's own definition of a name, if that is not the module's symbol of the name.
    pub fn own_symbol(&self, name: Name) -> Option<Symbol> {
        let joining = self.joining.as_ref()?;
        joining.locals.get(&name).or(joining.overridden.get(&name)).copied()
    }

    /// As [`Reader::symbol`], where this text's own definition is meant, even if another overrides it.
    pub fn definition(&mut self, list: &mut List) -> Outcome<Symbol> {
        let own = List(list.0.clone()).name().ok().and_then(|name| self.own_symbol(name));
        let named = self.symbol(list)?;
        Ok(own.unwrap_or(named))
    }

    pub fn symbol(&mut self, list: &mut List) -> Outcome<Symbol> {
        if !Reader::is_at_body(list) {
            let name = list.name()?;
            let local = self.joining.as_ref().and_then(|joining| joining.locals.get(&name).copied());
            return Ok(local.unwrap_or_else(|| self.module.declare(name, SymbolKind::Object)));
        }
        let mut body = list.list()?;
        body.word()?;
        let name = body.name()?;
        Ok(*self
            .bodies
            .entry(name)
            .or_insert_with(|| self.module.symbols.push(SymbolData::new(name, SymbolKind::Function))))
    }

    fn symbol_form(&mut self, mut list: List) -> Outcome<()> {
        let name = if Reader::is_at_body(&list) { None } else { Some(List(list.0.clone()).name()?) };
        let symbol = self.definition(&mut list)?;
        let (Some(name), true) = (name, self.joining.is_some()) else { return self.fill_symbol(symbol, list) };
        let blank = SymbolData::new(self.module[symbol].name, SymbolKind::Object);
        let earlier = std::mem::replace(&mut self.module[symbol], blank);
        self.fill_symbol(symbol, list)?;
        if let Some(joining) = &mut self.joining {
            joining.reconcile(name, symbol, earlier, &mut self.module);
        }
        Ok(())
    }

    fn fill_symbol(&mut self, symbol: Symbol, mut list: List) -> Outcome<()> {
        let is_defined = list.has("is_defined");
        let pieces = list.all("data").pop().map(|data| data.rest(|data| self.piece(data.list()?))).transpose()?;
        let alias_of =
            list.property("alias", |alias| if is_defined { self.definition(alias) } else { self.symbol(alias) })?;
        let location = self.place(&list, "at")?;
        let data = &mut self.module[symbol];
        (data.alias_of, data.location, data.data) = (alias_of, location, pieces.map(|pieces| Data { pieces }));
        data.kind = list.choice(&[SymbolKind::Function, SymbolKind::Object, SymbolKind::Literal, SymbolKind::Label])?;
        data.binding = list.choice(&[Binding::Local, Binding::Global, Binding::Weak])?;
        data.visibility = list.choice(&Visibility::NAMES.map(|entry| entry.1))?;
        (data.size, data.alignment) = (list.number()?, list.alignment()?);
        data.declared_alignment = list.property("declared_alignment", List::alignment)?.unwrap_or(data.alignment);
        data.position = self.offsets.positions.saturating_add(list.property("position", List::number)?.unwrap_or(0));
        data.section = list.property("section", List::name)?;
        let models = [TlsModel::GlobalDynamic, TlsModel::InitialExec, TlsModel::LocalExec];
        data.tls = list.property("tls", |tls| tls.choice(&models))?;
        list.set_flags(flags!(symbol mut data));
        list.set_flags(flags!(usage mut data.usage));

        let attributes = &mut data.attributes;
        attributes.inlining = list.choice(&[Inlining::Never, Inlining::Default, Inlining::Hinted, Inlining::Always])?;
        attributes.purity = list.choice(&PURITIES)?;
        list.set_flags(flags!(attributes mut attributes));
        let text = |head| list.property(head, List::name);
        (attributes.error, attributes.warning) = (text("error")?, text("warning")?);
        attributes.request = Request { optimize: text("optimize")?, target: text("target")? };
        attributes.interrupt = list
            .property("interrupt", |it| it.choice(&[Interrupt::Supervisor, Interrupt::Machine, Interrupt::Stacked]))?;
        attributes.constructor = list.property("constructor", List::number)?;
        attributes.destructor = list.property("destructor", List::number)?;
        let levels = [StackProtector::Explicit, StackProtector::Buffers, StackProtector::Strong, StackProtector::All];
        attributes.stack_protector = list.property("stack_protector", |it| it.choice(&levels))?.unwrap_or_default();
        let (all, before) =
            list.property("patchable_entry", |it| Ok((it.number()?, it.number()?)))?.unwrap_or_default();
        attributes.patchable_entry = (all, u16::min(before, all));
        Ok(())
    }

    fn piece(&mut self, mut list: List) -> Outcome<Piece> {
        Ok(match list.word()? {
            "bytes" => Piece::Bytes(list.rest(List::number)?),
            "zeros" => Piece::Zeros(list.number()?),
            "address" => Piece::Address(self.symbol(&mut list)?, list.number()?),
            "difference" => Piece::Difference {
                first: self.symbol(&mut list)?,
                second: self.symbol(&mut list)?,
                addend: list.number()?,
                size: list.number()?,
            },
            other => return Err(format!("unknown kind of data '{other}'")),
        })
    }
}
