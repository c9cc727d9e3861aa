//! The module that `-flto` stores with an object.
//!
//! It follows the end of the ELF file, where `ar` keeps it and any tool that changes the object drops it. So it is never
//! about other code than the object has. After the mark come the format's version and the length of the rest on one
//! line, a line of JSON, and the text of the RTL.

use std::hash::{DefaultHasher, Hash, Hasher};

use object::{Object, ObjectSymbol};
use rcc_base::{Arrange, Binding, Diagnostics, Name};
use rcc_link::MODULE_MARK;
use rcc_machine::{PositionIndependence, System};
use rcc_rtl::Module;
use serde_json::{Value, json};

use crate::Invocation;

const VERSION: &str = "1";
/// A digest of the sources that decide what the text of RTL means.
const BUILD: &str = env!("RCC_RTL_DIGEST");

/// The starts of the options that may bear on the code, and parts of those among them that only concern files.
const CODE_OPTIONS: [&str; 9] = ["-f", "-m", "-O", "-g", "-std=", "-ansi", "-pg", "--coverage", "-coverage"];
const FILE_OPTIONS: [&str; 7] =
    ["-fmd=", "prefix-map=", "-fdump-", "-fstack-usage", "-fcallgraph-info", "-fuse-ld=", "-fdiagnostics-"];

pub struct Stored {
    pub options: Vec<String>,
    /// What those options came to.
    pub digest: String,
    /// Where the compiler ran, if there is debugging information.
    pub directory: String,
    pub globals: Vec<String>,
    pub locals: Vec<String>,
    /// The words of its asm statements.
    pub words: Vec<String>,
    pub text: &'static str,
}

/// A module that is ready to be stored, once its object is known to define nothing more.
pub struct Draft {
    defined: Vec<Name>,
    bytes: Vec<u8>,
}

impl Stored {
    /// Gives nothing for a trailer with no module, and the reason for one that cannot be used.
    pub fn read(trailer: &'static [u8]) -> Option<Result<Stored, &'static str>> {
        let rest = trailer.strip_prefix(MODULE_MARK)?;
        Some(Stored::parse(rest).ok_or("its module is from another version of rcc"))
    }

    fn parse(bytes: &'static [u8]) -> Option<Stored> {
        let (line, rest) = bytes.split_at(memchr::memchr(b'\n', bytes)? + 1);
        let length = str::from_utf8(line).ok()?.trim_end().strip_prefix(VERSION)?.strip_prefix(' ')?.parse().ok()?;
        let (header, text) = str::from_utf8(rest.get(..length)?).ok()?.split_once('\n')?;
        let header: Value = serde_json::from_str(header).ok()?;
        if header["build"] != BUILD {
            return None;
        }
        let string = |value: &Value| value.as_str().map(str::to_owned);
        let list = |name: &str| header[name].as_array()?.iter().map(string).collect::<Option<Vec<_>>>();
        Some(Stored {
            options: list("options")?,
            digest: string(&header["digest"])?,
            directory: string(&header["directory"])?,
            globals: list("globals")?,
            locals: list("locals")?,
            words: list("words")?,
            text,
        })
    }
}

impl Draft {
    /// An asm that defines a global symbol would take it along, should its function be removed or copied.
    pub fn append_to(self, object: &mut Vec<u8>) {
        let defined: rustc_hash::FxHashSet<&[u8]> = self.defined.iter().map(|name| name.as_bytes()).collect();
        let is_whole = object::File::parse(&object[..]).is_ok_and(|file| {
            let mut globals = file.symbols().filter(|symbol| symbol.is_global() && !symbol.is_undefined());
            globals.all(|symbol| symbol.name_bytes().is_ok_and(|name| defined.contains(name)))
        });
        if is_whole {
            object.extend(self.bytes);
        }
    }
}

impl Invocation<'_> {
    /// Two invocations with the same digest make the same code of a module.
    pub(super) fn code_digest(&self) -> String {
        let mut code = self.settings.code.clone();
        (code.debug.directory, code.debug.prefix_map, code.arch, code.dumps) = Default::default();
        let mut hasher = DefaultHasher::new();
        (format!("{code:?} {:?}", self.target()), &self.settings.carried_descriptions).hash(&mut hasher);
        format!("{:016x}", hasher.finish())
    }

    fn code_options(&self) -> Vec<String> {
        let (settings, target) = (&self.settings, self.target());
        let system = if target.system == System::Linux { "linux-gnu" } else { "elf" };
        let mut words = vec![format!("--target=riscv{}-{system}", target.isa.xlen)];
        for switch in &settings.switches {
            let word = format!("-{}{}", switch.name, switch.value);
            if switch.name == "-param" {
                words.push(format!("--param={}", switch.value));
            } else if CODE_OPTIONS.iter().any(|start| word.starts_with(start))
                && !FILE_OPTIONS.iter().any(|part| word.contains(part))
            {
                words.push(word);
            }
        }
        words.extend(settings.target.arch.iter().map(|arch| format!("-march={arch}")));
        words.push(format!("-mabi={}", target.abi.name()));
        // The default follows from options of the link too, such as `-static`.
        words.push(String::from(match settings.position_independence(target.system) {
            (PositionIndependence::None, _) => "-fno-pie",
            (PositionIndependence::Executable, 1) => "-fpie",
            (PositionIndependence::Executable, _) => "-fPIE",
            (PositionIndependence::Library, 1) => "-fpic",
            (PositionIndependence::Library, _) => "-fPIC",
        }));
        words
    }

    /// Gives nothing for a module whose meaning depends on being assembled alone, or in the source's order.
    pub fn draft_of(&self, module: &Module, diagnostics: &Diagnostics) -> Option<Draft> {
        let (settings, code) = (&self.settings, &self.settings.code);
        let is_apart = !module.asms.is_empty()
            || module.keeps_order
            || code.keeps_order
            || !code.is_optimizing()
            || code.for_debugging
            || !module.reserved_registers.is_empty()
            || !settings.assembler_arguments.is_empty()
            || settings.uses_external_assembler;
        if settings.optimizes_whole_programs != Some(true) || is_apart {
            return None;
        }
        let names = |is_local: bool| -> Vec<String> {
            let symbols = module.symbols.values().filter(|symbol| (symbol.binding == Binding::Local) == is_local);
            symbols.map(|symbol| symbol.name.to_string()).filter(|name| !name.starts_with(".L")).collect()
        };
        let mut words: Vec<_> = module.asm_words().into_iter().map(String::from_utf8_lossy).collect();
        words.arrange();
        let header = json!({
            "build": BUILD,
            "options": self.code_options(),
            "digest": self.code_digest(),
            "directory": String::from_utf8_lossy(&code.debug.prefix_map.apply(&code.debug.directory)),
            "globals": names(false),
            "locals": names(true),
            "words": words,
        });
        let rtl = rcc_text::print_stored_module(module, self.machine, &diagnostics.sources(), &code.debug.prefix_map);
        let rest = format!("{header}\n{rtl}");
        Some(Draft {
            defined: module.symbols.values().filter(|symbol| symbol.is_defined).map(|symbol| symbol.name).collect(),
            bytes: [MODULE_MARK, format!("{VERSION} {}\n", rest.len()).as_bytes(), rest.as_bytes()].concat(),
        })
    }
}
