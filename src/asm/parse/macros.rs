//! `.macro`, `.rept`, `.irp` and `.irpc`.
//!
//! Each starts a [`Recording`], which takes the statements that follow until its terminator. So a body may be spread
//! over several asm statements.

use std::rc::Rc;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::arguments::{Binding, Counters, substitute};
use super::conditionals::directive_after_labels;
use super::cursor::{Cursor, is_blank};
use super::{Origin, Parser, Result, Unwinding, fault_at, lossy};
use crate::object::Site;

/// How many parameters a macro may have.
const PARAMETER_LIMIT: usize = 256;

#[derive(Default)]
pub(super) struct Macros {
    /// By name, in lower case.
    definitions: IndexMap<String, Rc<Macro>, FxBuildHasher>,
    pub is_alternate: bool,
    invocation_count: u32,
    /// How many are being expanded.
    open_count: u32,
}

impl Macros {
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.definitions.keys().map(String::as_str)
    }
}

pub(super) struct Macro {
    name: String,
    parameters: Vec<Parameter>,
    /// From `LOCAL`: names that are new in each expansion.
    locals: Vec<Vec<u8>>,
    body: Vec<u8>,
    /// Where each line of the body was written.
    lines: Vec<Site>,
    /// How often it has been expanded.
    use_count: std::cell::Cell<u32>,
}

struct Parameter {
    name: Vec<u8>,
    default: Vec<u8>,
    is_required: bool,
    takes_rest: bool,
}

pub(super) struct Recording {
    purpose: Purpose,
    pub site: Site,
    /// How many blocks with the same terminator are open inside it.
    depth: u32,
    body: Vec<u8>,
    lines: Vec<Site>,
}

enum Purpose {
    /// `None` if its heading had an error.
    Macro(Option<Macro>),
    Repeat(u64),
    Iterate {
        parameter: Vec<u8>,
        values: Vec<Vec<u8>>,
    },
}

impl Recording {
    pub fn terminator(&self) -> &'static str {
        if matches!(self.purpose, Purpose::Macro(_)) { ".endm" } else { ".endr" }
    }
}

impl<'a> Parser<'a, '_> {
    /// Starts to record. If the heading has an error, the body is still passed over.
    fn begin(&mut self, purpose: Result<Purpose>, otherwise: Purpose) -> Result {
        let (purpose, outcome) = purpose.map_or_else(|fault| (otherwise, Err(fault)), |purpose| (purpose, Ok(())));
        self.assembler.reader.recording =
            Some(Recording { purpose, site: self.site(self.start), depth: 0, body: Vec::new(), lines: Vec::new() });
        outcome
    }

    pub(super) fn begin_macro(&mut self) -> Result {
        let purpose = self.macro_heading().map(|definition| Purpose::Macro(Some(definition)));
        self.begin(purpose, Purpose::Macro(None))
    }

    pub(super) fn begin_repeat(&mut self) -> Result {
        let purpose = self.constant_in(0..=i64::MAX).map(|count| Purpose::Repeat(count as u64));
        self.begin(purpose, Purpose::Repeat(0))
    }

    pub(super) fn begin_iteration(&mut self, is_by_character: bool) -> Result {
        let purpose = self.iteration_heading(is_by_character);
        self.begin(purpose, Purpose::Repeat(0))
    }

    /// `NAME PARAMETER:req=DEFAULT, ...`, with commas or without.
    fn macro_heading(&mut self) -> Result<Macro> {
        let name = lossy(self.required_word("a macro's name")?).to_ascii_lowercase();
        if self.assembler.reader.macros.definitions.contains_key(&name) && self.assembler.trace.is_none() {
            return Err(self.fault(format!("macro '{name}' is already defined")));
        }
        self.cursor.eat(b',');
        let mut parameters: Vec<Parameter> = Vec::new();
        while !self.cursor.is_at_end() {
            let (start, name) = (self.cursor.position, self.required_word("a parameter")?.to_vec());
            if parameters.iter().any(|parameter| parameter.name == name) {
                return Err(fault_at(start, format!("there is already a parameter '{}'", lossy(&name))));
            } else if parameters.len() == PARAMETER_LIMIT {
                return Err(fault_at(start, format!("a macro may have at most {PARAMETER_LIMIT} parameters")));
            }
            let is_qualified = self.cursor.eat(b':');
            let is_required = is_qualified && self.cursor.eat_word(b"req");
            let takes_rest = is_qualified && !is_required && self.cursor.eat_word(b"vararg");
            if is_qualified && !is_required && !takes_rest {
                return Err(self.expected("'req' or 'vararg'"));
            }
            let default = if self.cursor.eat(b'=') { self.argument()? } else { Vec::new() };
            self.cursor.eat(b',');
            parameters.push(Parameter { name, default, is_required, takes_rest });
        }
        Ok(Macro {
            name,
            parameters,
            locals: Vec::new(),
            body: Vec::new(),
            lines: Vec::new(),
            use_count: Default::default(),
        })
    }

    fn required_word(&mut self, what: &str) -> Result<&'a [u8]> {
        Some(self.cursor.word()).filter(|word| !word.is_empty()).ok_or_else(|| self.expected(what))
    }

    fn iteration_heading(&mut self, is_by_character: bool) -> Result<Purpose> {
        let parameter = self.required_word("a parameter")?.to_vec();
        self.cursor.eat(b',');
        let mut values = Vec::new();
        if is_by_character {
            let text = self.cursor.take_rest();
            let is_quoted = text.starts_with(b"\"");
            values.extend(
                text.iter().filter(|&&byte| byte != b'"' && (is_quoted || !is_blank(byte))).map(|&byte| vec![byte]),
            );
        }
        while !self.cursor.is_at_end() {
            values.push(self.argument()?);
        }
        // With no values, the body is read once.
        values.resize(values.len().max(1), Vec::new());
        Ok(Purpose::Iterate { parameter, values })
    }

    /// Adds the statement to the body that is being recorded, or acts on the body if this ends it.
    pub(super) fn record(&mut self) -> Result {
        let Some(mut recording) = self.assembler.reader.recording.take() else { return Ok(()) };
        let (statement, is_alternate) = (self.cursor.rest(), self.assembler.reader.macros.is_alternate);
        let name = directive_after_labels(&mut self.cursor).unwrap_or_default();
        match (recording.terminator(), name.as_str()) {
            (".endm", "macro") | (".endr", "rept" | "rep" | "irp" | "irep" | "irpc" | "irepc") => recording.depth += 1,
            (".endm", "endm") | (".endr", "endr") if recording.depth > 0 => recording.depth -= 1,
            (".endm", "endm") | (".endr", "endr") => {
                recording.body.extend(&statement[..statement.len() - self.cursor.rest().len()]);
                return self.finish_recording(recording);
            }
            _ => {}
        }
        let mut cursor = Cursor::new(statement, 0);
        match &mut recording.purpose {
            Purpose::Macro(Some(definition))
                if is_alternate && recording.depth == 0 && cursor.word().eq_ignore_ascii_case(b"local") =>
            {
                let names = cursor.rest().split(|&byte| byte == b',' || is_blank(byte)).filter(|name| !name.is_empty());
                definition.locals.extend(names.take(PARAMETER_LIMIT - definition.locals.len()).map(<[u8]>::to_vec));
            }
            _ => {
                recording.body.extend(statement.iter().chain(b"\n"));
                recording.lines.push(self.written_site());
            }
        }
        self.assembler.reader.recording = Some(recording);
        Ok(())
    }

    fn finish_recording(&mut self, Recording { purpose, site, body, lines, .. }: Recording) -> Result {
        let (errors, is_alternate) = (self.assembler.reader.error_count, self.assembler.reader.macros.is_alternate);
        // Each further round would most likely give the same error again.
        let goes_on = |parser: &Self| {
            parser.assembler.reader.unwinding.is_none() && parser.assembler.reader.error_count == errors
        };
        match purpose {
            Purpose::Macro(definition) => {
                let definitions = &mut self.assembler.reader.macros.definitions;
                definitions.extend(
                    definition
                        .map(|definition| (definition.name.clone(), Rc::new(Macro { body, lines, ..definition }))),
                );
            }
            Purpose::Repeat(count) => {
                let is_counted = memchr::memmem::find(&body, b"\\+").is_some();
                let mut turn = 0;
                while turn < count && goes_on(self) {
                    let counters = Counters { all: None, own: turn as u32 };
                    let text = is_counted.then(|| substitute(&body, &[], counters, false));
                    self.read_nested(text.as_ref().unwrap_or(&body), Origin::Expansion(site, &lines))?;
                    turn += 1;
                }
            }
            Purpose::Iterate { parameter, values } => {
                for (own, value) in (0..).zip(values) {
                    if !goes_on(self) {
                        break;
                    }
                    self.spend(body.len())?;
                    self.read_nested(
                        &substitute(&body, &[(&parameter, value)], Counters { all: None, own }, is_alternate),
                        Origin::Expansion(site, &lines),
                    )?;
                }
            }
        }
        Ok(())
    }

    #[inline]
    pub(super) fn find_macro(&self, name: &[u8]) -> Option<Rc<Macro>> {
        let definitions = &self.assembler.reader.macros.definitions;
        if definitions.is_empty() { None } else { definitions.get(&lossy(name).to_ascii_lowercase()).cloned() }
    }

    pub(super) fn invoke(&mut self, definition: &Macro) -> Result {
        let mut bindings = self.bind(definition)?;
        let macros = &mut self.assembler.reader.macros;
        let count = macros.invocation_count;
        macros.invocation_count += 1;
        bindings.extend(
            definition
                .locals
                .iter()
                .enumerate()
                .map(|(index, name)| (&name[..], format!(".LL{count}_{index}").into_bytes())),
        );
        let counters = Counters { all: Some(count), own: definition.use_count.replace(definition.use_count.get() + 1) };
        let text = substitute(&definition.body, &bindings, counters, macros.is_alternate);
        self.spend(definition.body.len() + bindings.len())?;

        let open_conditionals = self.assembler.reader.conditionals.len();
        self.assembler.reader.macros.open_count += 1;
        let outcome = self.read_nested(&text, Origin::Expansion(self.site(self.start), &definition.lines));
        let reader = &mut self.assembler.reader;
        reader.macros.open_count -= 1;
        if reader.unwinding.take_if(|unwinding| *unwinding == Unwinding::Macro).is_some() {
            reader.conditionals.truncate(open_conditionals);
        }
        outcome
    }

    /// Reads the arguments, which are given in order or as `NAME=VALUE`.
    fn bind<'d>(&mut self, definition: &'d Macro) -> Result<Vec<Binding<'d>>> {
        let parameters = &definition.parameters;
        let mut bindings: Vec<Binding<'d>> =
            parameters.iter().map(|parameter| (&parameter.name[..], Vec::new())).collect();
        let mut positions = 0..parameters.len();
        while !self.cursor.is_at_end() {
            let mut after = self.cursor;
            let word = after.word();
            let is_named = after.eat(b'=') && after.peek() != Some(b'=');
            let named = parameters
                .iter()
                .position(|parameter| is_named && parameter.name == word)
                .inspect(|_| self.cursor = after);
            let too_many =
                || fault_at(self.cursor.position, format!("too many arguments for macro '{}'", definition.name));
            let index = named.or_else(|| positions.next()).ok_or_else(too_many)?;
            bindings[index].1 =
                if parameters[index].takes_rest { self.cursor.take_rest().to_vec() } else { self.argument()? };
        }
        for (parameter, (name, argument)) in
            parameters.iter().zip(&mut bindings).filter(|(_, binding)| binding.1.is_empty())
        {
            if parameter.is_required {
                return Err(self.fault(format!("macro '{}' needs a value for '{}'", definition.name, lossy(name))));
            }
            argument.clone_from(&parameter.default);
        }
        Ok(bindings)
    }

    pub(super) fn exit_macro(&mut self) -> Result {
        if self.assembler.reader.macros.open_count == 0 {
            return Err(self.fault("this .exitm is not in a macro"));
        }
        self.assembler.reader.unwinding = Some(Unwinding::Macro);
        Ok(())
    }

    pub(super) fn purge_macros(&mut self) -> Result {
        self.list(|parser| {
            let name = lossy(parser.required_word("a macro's name")?).to_ascii_lowercase();
            parser.assembler.reader.macros.definitions.swap_remove(&name);
            Ok(())
        })
    }

    pub(super) fn set_alternate_macros(&mut self, is_alternate: bool) -> Result {
        self.assembler.reader.macros.is_alternate = is_alternate;
        Ok(())
    }
}
