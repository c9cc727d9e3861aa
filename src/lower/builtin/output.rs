//! Calls of `printf` and its kin whose format needs no interpreting, and whose result nothing wants.

use rcc_front::Type;

use crate::abi::Argument;
use crate::body::Lowering;

impl Lowering<'_, '_> {
    /// Does the work of the call by a simpler one, or returns `None` and does nothing.
    pub fn simpler_output(&mut self, name: &str, arguments: &[Argument]) -> Option<()> {
        // The checking forms have a flag before the format, and the `v` forms a list after it.
        let checked = name.strip_prefix("__").and_then(|name| name.strip_suffix("_chk"));
        let (stream, has_list) = match checked.unwrap_or(name) {
            "printf" => (None, false),
            "vprintf" => (None, true),
            "fprintf" => (Some(*arguments.first()?), false),
            "vfprintf" => (Some(*arguments.first()?), true),
            _ => return None,
        };
        let skipped = usize::from(stream.is_some()) + usize::from(checked.is_some());
        let (&format, rest) = arguments.get(skipped..)?.split_first()?;
        let rest = if has_list { &[] } else { rest };
        match (self.known_string(format.value.scalar())?, rest) {
            (b"%s\n", &[line]) if stream.is_none() && self.types.is_pointer(line.ty) => {
                self.call_output("puts", line, None)
            }
            (b"%s", &[string]) if self.types.is_pointer(string.ty) => self.output_string(string, stream),
            (b"%c", &[character]) if self.types.canonical(character.ty) == Type::INT => {
                self.output_character(character, stream)
            }
            (text, []) if !text.contains(&b'%') => self.output_string(format, stream),
            _ => None,
        }
    }

    fn output_string(&mut self, string: Argument, stream: Option<Argument>) -> Option<()> {
        match (self.known_string(string.value.scalar()), stream) {
            (Some([]), _) => Some(()),
            (Some(&[byte]), _) => {
                let character = Argument::scalar(Type::INT, self.int_constant(byte.into()));
                self.output_character(character, stream)
            }
            (_, Some(_)) => self.call_output("fputs", string, stream),
            (Some([line @ .., b'\n']), None) => {
                let line = [line, &[0]].concat();
                let literal = self.symbols.module.literal(line, 1);
                let line = Argument::pointer(self.rtl.symbol_address(literal, 0));
                self.call_output("puts", line, None)
            }
            _ => None,
        }
    }

    fn output_character(&mut self, character: Argument, stream: Option<Argument>) -> Option<()> {
        self.call_output(if stream.is_some() { "fputc" } else { "putchar" }, character, stream)
    }

    fn call_output(&mut self, name: &str, argument: Argument, stream: Option<Argument>) -> Option<()> {
        self.may_substitute(name).then(|| {
            self.call_library(name, &[&[argument], stream.as_slice()].concat(), Type::INT);
        })
    }
}
