//! Checks a literal format, and the arguments that follow it.

use rcc_base::{Location, Standard, Warning};

use super::format_rules::{self, Rule, Takes};
use super::shape::SEARCH_DEPTH;
use crate::check::Checker;
use crate::constant::Value;
use crate::{Address, Amount, Conversion, ExpressionId, ExpressionKind, Format, FormatKind, Type};

/// One of the things that a format argument may be.
enum Text {
    /// With the terminator, if it has one.
    Literal(Vec<u8>, Location),
    Wide,
    Null,
    Unknown,
}

/// The state of the check of one format.
struct Reading<'a> {
    kind: FormatKind,
    location: Location,
    /// The variable arguments, unless they are in a `va_list`, and how many come before them.
    arguments: Option<&'a [ExpressionId]>,
    skipped: usize,
    /// Which arguments have been used.
    used: Vec<bool>,
    is_numbered: Option<bool>,
}

/// The greatest `N$` that POSIX's `NL_ARGMAX` allows in glibc.
const OPERAND_LIMIT: usize = 4096;

fn flag_name(flag: u8) -> String {
    match flag {
        b'w' => "field width".to_owned(),
        b'p' => "precision".to_owned(),
        b'*' => "assignment suppression".to_owned(),
        b'E' | b'O' => format!("'{}' modifier", char::from(flag)),
        _ => format!("'{}' flag", char::from(flag)),
    }
}

impl Checker<'_> {
    pub(super) fn lint_formats(&mut self, callee: ExpressionId, arguments: &[ExpressionId], location: Location) {
        let declared = self.unit.contract(callee).map(|it| it.formats.clone()).filter(|formats| !formats.is_empty());
        let standard = self.unit.direct_callee(callee).and_then(|function| self.functions[function].format);
        for format in declared.unwrap_or_else(|| standard.into_iter().collect()) {
            if format.string < arguments.len() && format.first_argument.is_none_or(|first| first <= arguments.len()) {
                self.lint_format(format, arguments, location);
            }
        }
    }

    fn lint_format(&mut self, format: Format, arguments: &[ExpressionId], call: Location) {
        let mut texts = Vec::new();
        self.find_texts(arguments[format.string], 0, &mut texts);
        let first = if !self.forwards_arguments(arguments) { format.first_argument } else { None };
        let variable = first.map(|first| &arguments[first..]);
        let (mut leaves_some, mut uses_all) = (None, false);
        for text in &texts {
            match text {
                Text::Literal(bytes, location) => {
                    let is_foreign = self.diagnostics.sources().is_in_system_header(*location);
                    let location = if is_foreign { call } else { *location };
                    let skipped = first.unwrap_or(0);
                    let mut reading = Reading {
                        kind: format.kind,
                        location,
                        arguments: variable,
                        skipped,
                        used: Vec::new(),
                        is_numbered: None,
                    };
                    let is_whole = self.read_format(&mut reading, bytes, texts.len() == 1).is_some();
                    if is_whole && variable.is_some_and(|all| reading.used.len() < all.len()) {
                        leaves_some = Some(location);
                    } else {
                        uses_all = true;
                    }
                }
                Text::Wide => self.warn(Warning::Format, call, "format is a wide character string"),
                Text::Null if texts.len() == 1 && variable.is_some_and(|all| !all.is_empty()) => {
                    leaves_some = Some(call)
                }
                Text::Null => {}
                Text::Unknown => {
                    uses_all = true;
                    self.report_unknown_format(format.kind, variable, call);
                }
            }
        }
        if let (Some(location), false) = (leaves_some, uses_all) {
            self.warn(Warning::FormatExtraArgs, location, "too many arguments for format");
        }
    }

    fn report_unknown_format(&self, kind: FormatKind, arguments: Option<&[ExpressionId]>, call: Location) {
        let (warning, problem) = match arguments {
            _ if kind == FormatKind::Strftime => (Warning::FormatNonliteral, ", format string not checked"),
            None => return,
            Some([]) if self.wants(Warning::FormatSecurity, call) => {
                (Warning::FormatSecurity, " and no format arguments")
            }
            Some([]) => (Warning::FormatNonliteral, " and no format arguments"),
            Some(_) => (Warning::FormatNonliteral, ", argument types not checked"),
        };
        self.warn(warning, call, format!("format not a string literal{problem}"));
    }

    fn find_texts(&self, value: ExpressionId, depth: u32, texts: &mut Vec<Text>) {
        let mut search = |inner| self.find_texts(inner, depth + 1, texts);
        let text = match self.kind_of(value) {
            _ if depth == SEARCH_DEPTH => return,
            ExpressionKind::Constant(_) => Text::Null,
            ExpressionKind::Convert(inner) | ExpressionKind::Comma(_, inner) => return search(inner),
            ExpressionKind::Conditional { then, otherwise, .. } => {
                return [then, otherwise].into_iter().for_each(search);
            }
            ExpressionKind::Call { callee, arguments } => {
                let function = if self.dialect.gnu { self.unit.direct_callee(callee) } else { None };
                let by_name = function.and_then(|it| match self.unit[it].name.as_str() {
                    "gettext" => Some(vec![0]),
                    "dgettext" | "dcgettext" => Some(vec![1]),
                    _ => None,
                });
                let declared = self.unit.contract(callee).map(|it| it.format_arguments.clone());
                match declared.filter(|it| !it.is_empty()).or(by_name) {
                    Some(positions) => {
                        return positions
                            .into_iter()
                            .filter_map(|it| self.unit[arguments].get(it).copied())
                            .for_each(search);
                    }
                    None => Text::Unknown,
                }
            }
            ExpressionKind::Load(place) if let Some(initial) = self.initial_value(place) => return search(initial),
            _ => self.constant_text(value),
        };
        texts.push(text);
    }

    /// What a `const` local was initialized with.
    pub(super) fn initial_value(&self, place: ExpressionId) -> Option<ExpressionId> {
        let ExpressionKind::Object(object) = self.kind_of(place) else { return None };
        match self.unit[object].initializer {
            crate::Initializer::Automatic { stores, .. } if self.unit[object].is_read_only => {
                self.unit[stores].first().map(|store| store.value)
            }
            _ => None,
        }
    }

    /// What a constant pointer points to, if that is a literal or a `const` array.
    fn constant_text(&self, pointer: ExpressionId) -> Text {
        let Some(Value::Address { base, addend, .. }) = self.evaluator().value(pointer) else { return Text::Unknown };
        let bytes = match base {
            Address::String(string) if self.unit[string].element_size > 1 => return Text::Wide,
            Address::String(string) => Some(self.unit[self.unit[string].bytes].to_vec()),
            Address::Object(id) => self.unit.constant_bytes(id).map(|mut bytes| {
                // An array may be longer than its string.
                while bytes.ends_with(&[0, 0]) {
                    bytes.pop();
                }
                bytes
            }),
            _ => None,
        };
        match bytes.as_ref().and_then(|bytes| bytes.get(usize::try_from(addend).ok()?..)) {
            Some(rest @ [_, ..]) => Text::Literal(rest.to_vec(), self.location_of(pointer)),
            _ => Text::Unknown,
        }
    }

    /// Yields nothing if it has lost track of the arguments.
    fn read_format(&mut self, reading: &mut Reading, bytes: &[u8], is_alone: bool) -> Option<()> {
        let Some(end) = bytes.iter().position(|&byte| byte == 0) else {
            self.warn(Warning::Format, reading.location, "unterminated format string");
            return None;
        };
        if end + 1 < bytes.len() {
            self.warn(Warning::FormatContainsNul, reading.location, "embedded '\\0' in format");
        } else if end == 0 && is_alone {
            self.warn(Warning::FormatZeroLength, reading.location, "zero-length format string");
        }
        (reading.kind != FormatKind::Other).then_some(())?;
        let mut rest = &bytes[..end];
        while let Some(start) = rest.iter().position(|&byte| byte == b'%') {
            rest = &rest[start..];
            let conversion = Conversion::read(&mut rest, reading.kind, !self.is_at_least(Standard::C99));
            if conversion.spelling != b"%%" {
                self.check_conversion(reading, &conversion)?;
            }
        }
        let is_pointer =
            |index: usize| reading.arguments.is_none_or(|all| self.types().is_pointer(self.type_of(all[index])));
        let is_gap = |&index: &usize| !(reading.used[index] || reading.kind == FormatKind::Scanf && is_pointer(index));
        if let Some(gap) = (0..reading.used.len()).find(is_gap) {
            let (gap, last) = (gap + 1, reading.used.len());
            self.complain(
                reading,
                format!("format argument {gap} unused before used argument {last} in '$'-style format"),
            );
        } else if reading.used.contains(&false) && reading.arguments.is_some() {
            self.warn(Warning::FormatExtraArgs, reading.location, "unused arguments in '$'-style format");
        }
        Some(())
    }

    fn complain(&self, reading: &Reading, message: String) {
        self.warn(Warning::Format, reading.location, message);
    }

    /// Under `-pedantic`, reports a feature that came with a later standard, or with none.
    fn check_standard(&self, reading: &Reading, since: Option<Standard>, feature: impl Fn() -> String) {
        if self.wants(Warning::Pedantic, reading.location) && since.is_none_or(|since| !self.is_at_least(since)) {
            let which = if since.is_some() { "this version of " } else { "" };
            self.complain(reading, format!("{which}ISO C does not support {}", feature()));
        }
    }

    fn check_conversion(&mut self, reading: &mut Reading, conversion: &Conversion) -> Option<()> {
        let Some(letter) = conversion.letter else {
            let problem = if conversion.spelling == b"%" {
                "spurious trailing '%' in format"
            } else {
                "conversion lacks type at end of format"
            };
            self.complain(reading, problem.to_owned());
            return None;
        };
        let Some(rule) = format_rules::find(reading.kind, letter) else {
            self.complain(reading, format!("unknown conversion type character '{}' in format", letter.escape_ascii()));
            return (reading.kind == FormatKind::Strftime).then_some(());
        };
        let shown = String::from_utf8_lossy(conversion.spelling);
        self.check_standard(reading, rule.since, || format!("the '%{}' format", char::from(letter)));
        self.check_flags(reading, conversion, rule, letter);
        for amount in [conversion.width, conversion.precision] {
            if let Amount::Argument(operand) = amount {
                let argument = self.take_argument(reading, operand, "'*'", Type::INT)?;
                self.check_format_argument(reading, "'*'", Type::INT, argument);
            }
        }
        let Some(wanted) = self.format_argument_type(reading.kind, conversion, rule.takes) else {
            let (length, letter) = (conversion.length.escape_ascii(), char::from(letter));
            self.complain(reading, format!("use of '{length}' length modifier with '{letter}' type character has either no effect or undefined behavior"));
            return None;
        };
        let since = format_rules::length_since(reading.kind, conversion.length, rule.takes);
        if conversion.length != b"ll" || self.is_on(Warning::LongLong) {
            self.check_standard(reading, since, || format!("the length modifier in '{shown}'"));
        }
        if wanted == Type::VOID || conversion.has(b'*') {
            if conversion.operand.is_some() {
                self.complain(reading, format!("operand number specified for '{shown}', which takes no argument"));
            }
            return Some(());
        }
        let subject = format!("format '{shown}'");
        let argument = self.take_argument(reading, conversion.operand, &subject, wanted)?;
        self.check_format_argument(reading, &subject, wanted, argument);
        if let Some((value, position)) = argument
            && let Some(target) = self.types().pointee(self.type_of(value))
        {
            let is_written = reading.kind == FormatKind::Scanf || rule.takes == Takes::Count;
            if self.unit.constant(value) == Some(0) && (is_written || rule.takes != Takes::Pointer) {
                let verb = if is_written { "writing" } else { "reading" };
                self.complain(reading, format!("{verb} through null pointer (argument {position})"));
            } else if is_written && target.is_const() {
                self.complain(reading, format!("writing into constant object (argument {position})"));
            }
        }
        Some(())
    }

    fn check_flags(&self, reading: &Reading, conversion: &Conversion, rule: &Rule, letter: u8) {
        let (kind, shown) = (reading.kind, char::from(letter));
        let mut flags = conversion.flags.clone();
        flags.extend((conversion.width != Amount::Absent).then_some(b'w'));
        flags.extend((conversion.precision != Amount::Absent).then_some(b'p'));
        for (index, &flag) in flags.iter().enumerate() {
            if flags[..index].contains(&flag) {
                return self.complain(reading, format!("repeated {} in format", flag_name(flag)));
            } else if !rule.flags.contains(&flag) {
                self.complain(reading, format!("{} used with '%{shown}' format", flag_name(flag)));
            } else {
                let since = format_rules::flag_since(kind, flag, letter);
                self.check_standard(reading, since, || format!("the {} with '%{shown}'", flag_name(flag)));
            }
        }
        let is_integer = matches!(rule.takes, Takes::Signed | Takes::Unsigned);
        for &&[first, second] in format_rules::conflicts(kind).iter().chain(is_integer.then_some(&b"0p")) {
            if [first, second].iter().all(|flag| flags.contains(flag) && rule.flags.contains(flag)) {
                self.complain(reading, format!("{} ignored with {} in format", flag_name(first), flag_name(second)));
            }
        }
        let problem = match kind {
            FormatKind::Scanf if conversion.is_unclosed => "no closing ']' for '%[' format",
            FormatKind::Scanf if conversion.width == Amount::Fixed(0) => "zero width in scanf format",
            FormatKind::Scanf if conversion.has(b'*') && !conversion.length.is_empty() => {
                "use of assignment suppression and length modifier together in scanf format"
            }
            FormatKind::Strftime if b"cxDgy".contains(&letter) && !(letter == b'y' && conversion.has(b'E')) => {
                let message = format!("'%{shown}' may yield only the last 2 digits of the year");
                return self.warn(Warning::FormatY2k, reading.location, message);
            }
            _ => return,
        };
        self.complain(reading, problem.to_owned());
    }

    /// The next argument or the numbered one, with its position in the call, if the arguments can be seen.
    fn take_argument(
        &self,
        reading: &mut Reading,
        operand: Option<usize>,
        subject: &str,
        wanted: Type,
    ) -> Option<Option<(ExpressionId, usize)>> {
        if reading.is_numbered.is_none() && operand.is_some() {
            self.check_standard(reading, None, || "'%n$' operand number formats".to_owned());
        }
        let index = operand.map_or(reading.used.len(), |number| number.wrapping_sub(1));
        let is_missing =
            reading.arguments.map_or(operand.is_some() && index >= OPERAND_LIMIT, |all| index >= all.len());
        let problem = if *reading.is_numbered.get_or_insert(operand.is_some()) != operand.is_some() {
            "format has operand numbers for only some of its arguments".to_owned()
        } else if is_missing && operand.is_some() {
            "operand number out of range in format".to_owned()
        } else if is_missing {
            format!("{subject} expects a matching {} argument", self.quoted(wanted))
        } else {
            reading.used.resize(reading.used.len().max(index + 1), false);
            if std::mem::replace(&mut reading.used[index], true) && reading.kind == FormatKind::Scanf {
                self.complain(reading, format!("format argument {} used more than once in scanf format", index + 1));
            }
            return Some(reading.arguments.map(|all| (all[index], reading.skipped + index + 1)));
        };
        self.complain(reading, problem);
        None
    }

    fn check_format_argument(
        &self,
        reading: &Reading,
        subject: &str,
        wanted: Type,
        argument: Option<(ExpressionId, usize)>,
    ) {
        let Some((value, position)) = argument else { return };
        let (types, given) = (self.types(), self.type_of(value));
        let has_wrong_sign = || {
            types.is_integer(wanted)
                && types.is_signed(wanted) != types.is_signed(given)
                && self
                    .narrowest(value)
                    .is_some_and(|(_, format)| format.is_signed || u64::from(format.width) == 8 * types.size(given))
        };
        if !self.suits_format(wanted, given, 0, reading.location)
            || self.wants(Warning::FormatSignedness, reading.location) && has_wrong_sign()
        {
            let (wanted, given) = (self.quoted(wanted), self.quoted(given));
            self.complain(
                reading,
                format!("{subject} expects argument of type {wanted}, but argument {position} has type {given}"),
            );
        }
    }
}
