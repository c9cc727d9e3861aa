//! How much `sprintf` and its like write, against the room that they have.

use rcc_base::Warning;
use rcc_front::{Amount, Conversion, ExpressionId, FormatKind, IntegerFormat, Type};

use super::Judge;
use crate::graph::{Call, Value};
use crate::range::Range;

const DEFAULT_PRECISION: i128 = 6;
/// Stands for a length that nothing bounds.
const UNBOUNDED: i128 = 1 << 70;

/// The variable arguments that are still to be printed. A `va_list` has none that can be seen.
type Arguments<'a> = &'a mut dyn Iterator<Item = (Value, ExpressionId)>;

/// The characters of an integer.
fn integer_length(number: i128, conversion: &Conversion, precision: i128) -> i128 {
    let radix = match conversion.letter {
        Some(b'o') => 8,
        Some(b'x' | b'X') => 16,
        Some(b'b' | b'B') => 2,
        _ => 10,
    };
    let digits = number.unsigned_abs().checked_ilog(radix).map_or(0, |log| i128::from(log) + 1);
    let is_signed = matches!(conversion.letter, Some(b'd' | b'i'));
    let sign = number < 0 || is_signed && (conversion.has(b'+') || conversion.has(b' '));
    match radix {
        8 if conversion.has(b'#') => (digits + 1).max(precision),
        2 | 16 if conversion.has(b'#') && number != 0 => digits.max(precision) + 2,
        _ => digits.max(precision) + i128::from(sign),
    }
}

impl Judge<'_> {
    pub(super) fn check_formatted_output(&mut self, name: &str, call: &Call) {
        let (analysis, block) = (self.analysis, self.block());
        let position = match name.strip_prefix('v').unwrap_or(name).trim_end_matches("_unlocked") {
            "printf" => 0,
            "fprintf" | "sprintf" => 1,
            "snprintf" => 2,
            _ => return,
        };
        let Some(&format) = call.arguments.get(position) else { return };
        let (to, is_bounded) = (name.contains('s').then(|| call.arguments[0]), position == 2);
        let warning = if is_bounded { Warning::FormatTruncation } else { Warning::FormatOverflow };
        let mut room = to.and_then(|to| analysis.most_room(to, true, block));
        if let Some(size) = call.stated_size.map(|it| self.range(it).high).filter(|&it| it < analysis.size_limit()) {
            room = Some(size);
        }
        if is_bounded {
            let bound = self.range(call.arguments[1]);
            if let Some(room) = room.filter(|&room| bound.low > room) {
                return self.report(
                    Warning::StringopOverflow,
                    format!("'{name}' specified bound {} exceeds destination size {room}", bound.low),
                );
            } else if bound.low > i32::MAX.into() {
                return self.report(warning, format!("'{name}' specified bound {} exceeds 'INT_MAX'", bound.low));
            } else if bound.low > 0 && self.range(call.arguments[0]) == Range::ZERO {
                return self.report(warning, "null destination pointer");
            }
            room = (bound.high > 0).then_some(bound.high);
        }
        let Some(text) = analysis.text(format, block) else {
            self.check_string(name, format, None);
            return;
        };
        let visible = if name.starts_with('v') { 0 } else { usize::MAX };
        let mut arguments =
            call.arguments.iter().copied().zip(call.written.iter().copied()).skip(position + 1).take(visible);
        let (mut rest, mut total) = (&text[..], Range::ZERO);
        while let Some(start) = rest.iter().position(|&byte| byte == b'%') {
            rest = &rest[start..];
            let conversion = Conversion::read(&mut rest, FormatKind::Printf, false);
            let Some(length) = self.conversion_length(name, &conversion, to, &mut arguments) else { return };
            total = total.plus(length).plus(Range::exactly(start as i128));
        }
        total = total.plus(Range::exactly(rest.len() as i128));
        let is_eager = self.level(warning) > Some(1);
        let verb = match room {
            _ if total.low > i32::MAX.into() => {
                return self.report(warning, format!("'{name}' output of {total} bytes exceeds 'INT_MAX'"));
            }
            Some(room) if total.low >= room => "",
            Some(room) if is_eager && (room..UNBOUNDED).contains(&total.high) && room < i32::MAX.into() => "may be ",
            _ => return,
        };
        let (bytes, room) = (total.plus(Range::exactly(1)), room.unwrap_or(0));
        let message = match is_bounded {
            true => format!("'{name}' output {verb}truncated writing {bytes} bytes into a region of size {room}"),
            false => format!("'{name}' {verb}writing {bytes} bytes into a region of size {room}"),
        };
        self.report(warning, message);
    }

    /// The characters that a conversion makes, unless it is not understood.
    fn conversion_length(
        &mut self,
        name: &str,
        conversion: &Conversion,
        to: Option<Value>,
        arguments: Arguments,
    ) -> Option<Range> {
        let int = Range::new(i32::MIN.into(), i32::MAX.into());
        let mut amount = |amount| match amount {
            Amount::Absent => Some(Range::exactly(-1)),
            Amount::Fixed(number) => Some(Range::exactly(number.into())),
            Amount::Argument(None) => Some(arguments.next().map_or(int, |it| self.range(it.0).meet(int))),
            Amount::Argument(Some(_)) => None,
        };
        let (width, precision) = (amount(conversion.width)?, amount(conversion.precision)?);
        let width = match width {
            _ if conversion.width == Amount::Absent => Range::ZERO,
            Range { low: 0.., .. } => width,
            Range { high: ..0, .. } => width.negated(),
            _ => Range::new(0, width.high.max(-width.low)),
        };
        let letter = conversion.letter?;
        if conversion.operand.is_some() {
            return None;
        }
        let argument = if matches!(letter, b'%' | b'm') { None } else { arguments.next() };
        let length = match letter {
            b'%' => Range::exactly(1),
            b'n' => Range::ZERO,
            b'c' if conversion.length.is_empty() => Range::exactly(1),
            b'c' | b'C' | b'm' | b'p' => Range::new(i128::from(letter == b'p'), UNBOUNDED),
            b's' | b'S' => self.string_length(name, conversion, precision, argument, to),
            b'd' | b'i' | b'u' | b'o' | b'x' | b'X' | b'b' | b'B' => {
                self.number_length(conversion, precision, argument)
            }
            b'a' | b'A' | b'e' | b'E' | b'f' | b'F' | b'g' | b'G' => self.real_length(conversion, precision, argument),
            _ => return None,
        };
        let high = if width.high >= int.high { UNBOUNDED } else { length.high.max(width.high) };
        Some(Range::new(length.low.max(width.low), high))
    }

    fn string_length(
        &mut self,
        name: &str,
        conversion: &Conversion,
        precision: Range,
        argument: Option<(Value, ExpressionId)>,
        to: Option<Value>,
    ) -> Range {
        let (analysis, block) = (self.analysis, self.block());
        let mut length = Range::new(0, UNBOUNDED);
        if let Some((text, _)) = argument
            && conversion.length.is_empty()
            && conversion.letter == Some(b's')
        {
            let known = analysis.length(text, block);
            let bound = (precision.high >= 0).then_some(precision);
            let warning = if name.contains("snprintf") { Warning::FormatTruncation } else { Warning::FormatOverflow };
            if self.range(text) == Range::ZERO && precision != Range::ZERO {
                self.report(warning, "'%s' directive argument is null");
            } else if known.is_unterminated && bound.is_none_or(|bound| bound.low > known.range.high) {
                self.report(warning, "'%s' directive argument is not a nul-terminated string");
            } else if let Some(to) = to
                && precision != Range::ZERO
            {
                self.check_overlap(name, to, text, Range::new(1, UNBOUNDED), Range::new(1, UNBOUNDED));
            }
            length = Range::new(
                known.range.low,
                if known.range.high < i32::MAX.into() { known.range.high } else { UNBOUNDED },
            );
        }
        match precision {
            Range { high: ..0, .. } => length,
            Range { low: ..0, .. } => Range::new(0, length.high),
            _ => Range::new(
                length.low.min(precision.low),
                if length.high == UNBOUNDED { UNBOUNDED } else { length.high.min(precision.high) },
            ),
        }
    }

    fn number_length(
        &self,
        conversion: &Conversion,
        precision: Range,
        argument: Option<(Value, ExpressionId)>,
    ) -> Range {
        let width = match conversion.length {
            b"hh" => 8,
            b"h" => 16,
            b"" => 32,
            b"l" | b"z" | b"Z" | b"t" => 8 * self.analysis.unit.types.size(Type::LONG) as u32,
            _ => 64,
        };
        let format = IntegerFormat { width, is_signed: matches!(conversion.letter, Some(b'd' | b'i')) };
        let values = argument.map_or(Range::ANY, |it| self.range(it.0)).wrapped(format);
        let least = if precision.high < 0 { 1 } else { precision.low.max(0) };
        let most = if precision.low < 0 { precision.high.max(1) } else { precision.high };
        let longest = [values.low, values.high].map(|end| integer_length(end, conversion, most));
        let high = if most >= i32::MAX.into() { UNBOUNDED } else { longest[0].max(longest[1]) };
        Range::new(integer_length(0.clamp(values.low, values.high), conversion, least), high)
    }

    /// The least is that of a finite number.
    fn real_length(&self, conversion: &Conversion, precision: Range, argument: Option<(Value, ExpressionId)>) -> Range {
        /// More digits than these are zeros, and are counted without being made.
        const EXACT_DIGITS: i128 = 1100;
        let unit = self.analysis.unit;
        let letter = conversion.letter.map(|letter| letter.to_ascii_lowercase());
        let digits = if precision.high >= 0 {
            precision.low.max(0)
        } else if letter == Some(b'a') {
            0
        } else {
            DEFAULT_PRECISION
        };
        let fraction = digits + i128::from(digits > 0 || conversion.has(b'#'));
        let constant = argument
            .filter(|it| unit.types.canonical(unit[it.1].ty) == Type::DOUBLE)
            .and_then(|it| unit.constant(it.1));
        let number = constant.map(|bits| f64::from_bits(bits as u64));
        let sign =
            i128::from(conversion.has(b'+') || conversion.has(b' ') || number.is_some_and(f64::is_sign_negative));
        let (magnitude, shown) = (number.unwrap_or(0.0).abs(), digits.min(EXACT_DIGITS) as usize);
        let exponent_digits =
            || format!("{magnitude:.shown$e}").split(['e', '-']).next_back().map_or(2, |it| it.len().max(2)) as i128;
        let least = sign
            + match letter {
                _ if !magnitude.is_finite() => "inf".len() as i128,
                Some(b'f') => format!("{magnitude:.shown$}").split('.').next().map_or(1, str::len) as i128 + fraction,
                Some(b'e') => "0e+".len() as i128 + exponent_digits() + fraction,
                Some(b'a') => "0x0p+0".len() as i128 + fraction,
                _ if conversion.has(b'#') => digits.max(1) + 1,
                _ => 1,
            };
        let is_exact = number.is_some() && precision.constant().is_some() && matches!(letter, Some(b'e' | b'f'));
        Range::new(least, if is_exact { least } else { UNBOUNDED })
    }
}
