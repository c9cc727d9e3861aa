//! Labels, assignments, and the directives that describe symbols.

use rcc_base::Name;

use super::cursor::Cursor;
use super::explain::unknown;
use super::{Origin, Parser, Result, fault_at, lossy};
use crate::object::{Definition, Entry, Fate, Knowledge, Pattern, SymbolId, Value};
use crate::{Binding, Event, SymbolType};

const TYPES: [(&str, &str, SymbolType); 7] = [
    ("gnu_unique_object", "STT_GNU_UNIQUE", SymbolType::Object),
    ("function", "STT_FUNC", SymbolType::Function),
    ("object", "STT_OBJECT", SymbolType::Object),
    ("notype", "STT_NOTYPE", SymbolType::None),
    ("tls_object", "STT_TLS", SymbolType::ThreadLocal),
    ("common", "STT_COMMON", SymbolType::Object),
    ("gnu_indirect_function", "STT_GNU_IFUNC", SymbolType::IndirectFunction),
];

/// What `1b` and `1f` mean at present.
#[derive(Default)]
pub(super) struct NumericLabel {
    backward: Option<SymbolId>,
    forward: Option<SymbolId>,
}

fn label_number(digits: &[u8]) -> Option<u64> {
    digits.first().filter(|first| first.is_ascii_digit()).and_then(|_| lossy(digits).parse().ok())
}

impl Parser<'_, '_> {
    pub(super) fn label(&mut self, name: &[u8]) -> Result {
        let symbols = &mut self.assembler.object.symbols;
        let id = match label_number(name) {
            Some(number) => {
                let label = self.assembler.reader.numeric_labels.entry(number).or_default();
                *label
                    .backward
                    .insert(label.forward.take().unwrap_or_else(|| symbols.add(Name::EMPTY, Definition::Undefined)))
            }
            None => symbols.named(Name::from_bytes(name)),
        };
        self.assembler.watch.note_label(self.assembler.object.current, id);
        let symbol = self.assembler.traced_symbol(id);
        if let Some(trace) = &mut self.assembler.trace {
            trace.push(Event::Label(symbol));
        }
        self.assembler.define_label(id).map_err(|_| self.redefinition(name))
    }

    fn redefinition(&self, name: &[u8]) -> Box<super::Fault> {
        let advice = match self.origin {
            Origin::Template(_) => "; an asm statement may be copied, so use a numeric label or '%='",
            _ => "",
        };
        self.fault(format!("symbol '{}' is already defined{advice}", lossy(name)))
    }

    /// `1b` or `1f`.
    pub(super) fn numeric_reference(&mut self, word: &[u8]) -> std::result::Result<SymbolId, String> {
        let (digits, direction) = word.split_at(word.len() - 1);
        let number = if matches!(direction, b"b" | b"f") { label_number(digits) } else { None };
        let number = number.ok_or_else(|| format!("'{}' is not a number", lossy(word)))?;
        let (label, symbols) =
            (self.assembler.reader.numeric_labels.entry(number).or_default(), &mut self.assembler.object.symbols);
        match direction {
            b"b" => label.backward.ok_or_else(|| format!("there is no label '{number}:' before this")),
            _ => Ok(*label.forward.get_or_insert_with(|| symbols.add(Name::EMPTY, Definition::Undefined))),
        }
    }

    /// A symbol in an expression. One that is already known to be a constant is replaced at once.
    #[inline]
    pub(super) fn symbol_value(&mut self, name: Name) -> Value {
        let object = &mut self.assembler.object;
        if name.as_bytes() == b"." {
            if let Some(offset) = self.assembler.absolute_offset {
                return Value::constant(offset);
            }
            return Value::symbol(*self.assembler.reader.dot.insert(object.mark(object.here())), 0);
        }
        let id = object.symbols.named(name);
        match object.symbols[id].definition {
            Definition::Equal(value)
                if value.as_constant().is_some() && object.symbols[id].binding != Some(Binding::Weak) =>
            {
                value
            }
            _ => Value::symbol(id, 0),
        }
    }

    #[inline]
    pub(super) fn symbol_name(&mut self) -> Result<Name> {
        let name = match self.cursor.peek() {
            Some(b'"') => Name::from_bytes(&self.string()?),
            _ => Name::from_bytes(self.cursor.word()),
        };
        if name.is_empty() { Err(self.expected("a symbol")) } else { Ok(name) }
    }

    /// A symbol and the comma after it.
    pub(super) fn subject(&mut self) -> Result<Name> {
        let name = self.symbol_name()?;
        self.expect(b',').map(|()| name)
    }

    pub(super) fn each_symbol(&mut self, change: impl Fn(&mut Entry)) -> Result {
        self.list(|parser| parser.symbol_name().map(|name| change(parser.assembler.object.symbols.entry(name))))
    }

    pub(super) fn set(&mut self, is_variable: bool) -> Result {
        let name = self.subject()?;
        self.assign(name.as_bytes(), is_variable)
    }

    /// Gives a symbol the value of the expression that comes next.
    pub(super) fn assign(&mut self, name: &[u8], is_variable: bool) -> Result {
        let value = self.expression()?;
        let is_variable = is_variable || self.assembler.trace.is_some();
        if name == b"." {
            return self.move_to(value, Pattern::ZERO);
        }
        let object = &mut self.assembler.object;
        let id = object.symbols.named(Name::from_bytes(name));
        if !is_variable && object.symbols[id].is_defined() {
            return Err(self.redefinition(name));
        }
        // Working out what can be known now keeps `.set next, next + 4` from making a chain.
        let flat = object
            .evaluate(value, Knowledge::CERTAIN)
            .filter(|flat| flat.as_constant().is_some() || value.plus == Some(id));
        let outcome = object.symbols.define(id, Definition::Equal(flat.unwrap_or(value)), is_variable);
        self.check(outcome)
    }

    /// Names the expression that comes next, which is then worked out afresh at each use.
    pub(super) fn name_formula(&mut self, name: &[u8]) -> Result {
        let text = self.cursor.rest().into();
        self.assign(name, false)?;
        self.assembler.reader.formulas.insert(Name::from_bytes(name), text);
        Ok(())
    }

    /// The present value of a symbol, or of the expression that it names.
    pub(super) fn named_value(&mut self, name: Name, depth: u32) -> Result<Value> {
        let Some(text) = self.assembler.reader.formulas.get(&name).cloned() else { return Ok(self.symbol_value(name)) };
        self.spend(text.len())?;
        let (origin, cursor) = (Origin::Expansion(self.site(self.start), &[]), Cursor::new(&text, 0));
        let mut inner = Parser {
            assembler: self.assembler,
            machine: self.machine,
            origin,
            depth: self.depth,
            cursor,
            start: 0,
            line: 0,
        };
        let outcome = inner.binary(0, depth + 1).map_err(|fault| fault.message);
        self.check(outcome)
    }

    /// `.type NAME, @function`, in any of its spellings.
    pub(super) fn symbol_type(&mut self) -> Result {
        let name = self.symbol_name()?;
        self.cursor.eat(b',');
        let (start, text) = (self.cursor.position, lossy(self.cursor.take_rest()));
        let word = text.trim_matches(['@', '%', '"']).trim_start();
        let row = TYPES.iter().find(|row| row.0 == word || row.1 == word);
        let row = row.ok_or_else(|| fault_at(start, unknown("symbol type", word, "", TYPES.map(|row| row.0))))?;
        let entry = self.assembler.object.symbols.entry(name);
        entry.kind = row.2;
        // One instance in a program is what a weak symbol gives too.
        if row.0 == "gnu_unique_object" {
            entry.set_binding(Binding::Weak);
        }
        Ok(())
    }

    pub(super) fn symbol_size(&mut self) -> Result {
        let (name, site, size) = (self.subject()?, self.site(self.cursor.position), self.expression()?);
        self.assembler.object.symbols.set_size(name, size, site);
        Ok(())
    }

    /// `.comm NAME, SIZE, ALIGNMENT`. With no alignment, a symbol has its natural one, up to a point.
    pub(super) fn common(&mut self, is_local: bool) -> Result {
        let (name, size) = (self.subject()?, self.constant_in(0..=1 << 40)? as u64);
        let natural = if is_local { 1 << size.clamp(1, 8).ilog2() } else { size.next_power_of_two().min(16) };
        let alignment = if self.cursor.eat(b',') { self.constant_in(0..=1 << 31)?.max(1) as u64 } else { natural };
        if !alignment.is_power_of_two() {
            return Err(self.fault(format!("the alignment {alignment} is not a power of two")));
        }
        let symbols = &mut self.assembler.object.symbols;
        symbols.entry(name).is_allocated_here |= is_local;
        let outcome = symbols.common(name, size, alignment);
        self.check(outcome)
    }

    pub(super) fn weakref(&mut self) -> Result {
        let (alias, target) = (self.subject()?, self.symbol_name()?);
        let outcome = self.assembler.object.symbols.weakref(alias, target);
        self.check(outcome)
    }

    /// `.symver NAME, OTHER@VERSION, VISIBILITY`
    pub(super) fn symbol_version(&mut self) -> Result {
        let (name, start) = (self.subject()?, self.cursor.position);
        let versioned: Vec<u8> = self.cursor.item().iter().copied().filter(|&byte| byte != b'"').collect();
        if !versioned.contains(&b'@') {
            return Err(fault_at(start, "expected a name with a version, such as 'open@V2'"));
        }
        let symbols = &mut self.assembler.object.symbols;
        let id = symbols.named(name);
        let (mut visibility, start) = (None, self.cursor.position);
        if self.cursor.eat(b',') {
            let word = self.cursor.word();
            let fate = [(&b"local"[..], Fate::Local), (b"hidden", Fate::Hidden), (b"remove", Fate::Removed)];
            let found = fate.into_iter().find(|row| row.0 == word);
            visibility = Some(found.ok_or_else(|| fault_at(start, "expected 'local', 'hidden' or 'remove'"))?.1);
        }
        symbols.versions.push((id, Name::from_bytes(&versioned), visibility));
        Ok(())
    }
}
