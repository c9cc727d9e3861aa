//! GNU ld's command line. An option that is not in the table is unsupported, and is never passed over.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use super::{BuildId, Format, Input, Locals, Mode, Options, Product, Reaction};
use crate::script::Sort;
use crate::{Failure, Result, keep_text};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Takes {
    Nothing,
    Value(&'static str),
    /// It has a value only after `=`.
    Optional(&'static str),
}

struct Value<'a> {
    option: &'a str,
    raw: &'a OsStr,
}

struct Row {
    /// Parted by spaces, without dashes.
    names: &'static str,
    takes: Takes,
    help: &'static str,
    apply: fn(&mut Options, &Value) -> Result,
}

impl Value<'_> {
    fn path(&self) -> PathBuf {
        self.raw.into()
    }

    fn text(&self) -> &'static str {
        keep_text(self.raw.display())
    }

    fn unsupported(&self) -> Failure {
        let (dashes, joint) = if self.option.len() == 1 { ("-", " ") } else { ("--", "=") };
        Failure::Unsupported(format!("{dashes}{}{joint}{}", self.option, self.raw.display()))
    }

    fn choose<T: Clone>(&self, choices: &[(&str, T)]) -> Result<T> {
        choices
            .iter()
            .find(|choice| self.raw == choice.0)
            .map(|choice| choice.1.clone())
            .ok_or_else(|| self.unsupported())
    }

    fn parse(&self, text: &str, radix: u32) -> Result<u64> {
        let (digits, radix) =
            text.strip_prefix("0x").or_else(|| text.strip_prefix("0X")).map_or((text, radix), |digits| (digits, 16));
        u64::from_str_radix(digits, radix)
            .map_err(|_| format!("'{text}' is not a number, in option '{}'", self.option).into())
    }

    fn number(&self) -> Result<u64> {
        self.parse(self.text(), 10)
    }

    fn address(&self) -> Result<u64> {
        self.parse(self.text(), 16)
    }

    fn build_id(&self) -> Result<Option<BuildId>> {
        let Some(digits) = self.text().strip_prefix("0x") else {
            let (sha1, short) = (Some(BuildId::Digest(20)), Some(BuildId::Digest(16)));
            return self.choose(&[
                ("", sha1.clone()),
                ("sha1", sha1),
                ("md5", short),
                ("uuid", Some(BuildId::Random)),
                ("none", None),
            ]);
        };
        let digits = digits.replace(['-', ':'], "");
        let bytes = digits
            .as_bytes()
            .chunks(2)
            .map(|pair| self.parse(&String::from_utf8_lossy(pair), 16).map(|byte| byte as u8));
        Ok(Some(BuildId::Bytes(bytes.collect::<Result<_>>()?)))
    }
}

macro_rules! rows {
    ($options:ident $value:ident; $($names:literal $($kind:ident $what:literal)?: $help:literal => $action:expr;)*) => {
        &[$(Row {
            names: $names,
            takes: [Takes::Nothing $(, Takes::$kind($what))?][[0 $(, $what.len())?].len() - 1],
            help: $help,
            apply: |$options, $value| {
                let _ = (&$options, $value);
                let () = $action;
                Ok(())
            },
        },)*]
    };
}

#[rustfmt::skip]
const ROWS: &[Row] = rows! { o v;
    "o output" Value "FILE": "Name the output." => o.output = Some(v.path());
    "l library" Value "NAME": "Link libNAME.a, or with :NAME that file."
        => o.inputs.push(Input::Library(v.raw.into(), o.mode));
    "L library-path" Value "FOLDER": "Look there for libraries and scripts." => o.directories.push(v.path());
    "sysroot" Value "FOLDER": "Stand for a leading = or $SYSROOT in paths." => o.sysroot = v.path();
    "T script" Value "FILE": "Use a script." => o.inputs.push(Input::Script(v.path(), o.mode));
    "dT default-script" Value "FILE": "Use a script if -T gives none." => o.default_script = Some(v.path());
    "fmd md" Value "FILE": "Load a machine description, for its relocations." => o.descriptions.push(v.path());
    "m" Value "EMULATION": "elf32lriscv or elf64lriscv." => o.set_emulation(v)?;
    "( start-group": "Search the archives that follow until none gives more." => o.inputs.push(Input::StartGroup);
    ") end-group": "End that." => o.inputs.push(Input::EndGroup);
    "whole-archive": "Take every member of the archives that follow." => o.mode.takes_whole_archive = true;
    "no-whole-archive": "End that." => o.mode.takes_whole_archive = false;
    "static Bstatic dn non_shared": "Look for no shared library." => o.mode.is_static = true;
    "Bdynamic dy call_shared": "End that." => o.mode.is_static = false;
    "push-state": "Remember the options that hold for the files that follow." => o.saved_modes.push(o.mode);
    "pop-state": "Bring them back." => o.mode = o.saved_modes.pop().ok_or("--pop-state has no --push-state")?;
    "b format" Value "FORMAT": "With binary, take the files that follow as data."
        => o.mode.is_binary = input_is_binary(v)?;
    "R just-symbols" Value "FILE": "Take only the addresses of a file's symbols." => o.add_symbol_file(v);

    "r i relocatable": "Make an object, to be linked again." => o.product = Product::Object;
    "shared Bshareable": "Make a shared object that needs no other." => o.product = Product::Shared;
    "oformat" Value "FORMAT": "Write binary or ihex, in place of ELF." => o.format = Some(o.named_format(v.text())?);
    "write-binary" Value "FILE": "Write a raw image too." => o.images.push((Format::Binary, v.path()));
    "write-ihex" Value "FILE": "Write Intel HEX too." => o.images.push((Format::IntelHex, v.path()));
    "gap-fill" Value "BYTE": "Fill the gaps of a raw image."
        => o.gap_fill = v.number()?.try_into().map_err(|_| "--gap-fill needs a byte")?;
    "q emit-relocs": "Keep the relocations in the output." => o.emits_relocations = true;
    "build-id" Optional "STYLE": "Add a note that identifies the output." => o.build_id = v.build_id()?;
    "eh-frame-hdr": "Add an index of .eh_frame." => o.indexes_frames = true;
    "no-eh-frame-hdr": "Do not." => o.indexes_frames = false;
    "s strip-all": "Leave out all symbols." => (o.strips_symbols, o.strips_debug) = (true, true);
    "S strip-debug": "Leave out debugging information." => o.strips_debug = true;
    "x discard-all": "Leave out local symbols." => o.locals = Locals::None;
    "X discard-locals": "Leave out .L labels (the default)." => o.locals = Locals::NoLabels;
    "discard-none": "Keep them." => o.locals = Locals::All;

    "e entry" Value "SYMBOL": "Start there." => o.entry = Some(v.text());
    "u undefined" Value "SYMBOL": "Want a symbol, and keep it." => o.wanted.push(v.text());
    "require-defined" Value "SYMBOL": "Likewise, and fail without it." => o.required.push(v.text());
    "defsym" Value "SYMBOL=EXPRESSION": "Define a symbol." => o.inputs.push(Input::Definition(v.text()));
    "wrap" Value "SYMBOL": "Send its uses to __wrap_SYMBOL, and those of __real_SYMBOL to it."
        => o.wrapped.push(v.text());
    "allow-multiple-definition": "Take the first of two definitions." => o.allows_duplicates = true;
    "no-undefined error-unresolved-symbols": "Refuse undefined symbols." => o.on_undefined = Some(Reaction::Refuse);
    "warn-unresolved-symbols": "Only warn of them." => o.on_undefined = Some(Reaction::Warn);
    "unresolved-symbols" Value "METHOD": "ignore-all or report-all." => o.on_undefined = Some(v.choose(UNRESOLVED)?);
    "d dc dp": "Give common symbols space, even with -r." => o.allocates_commons = true;
    "sort-common" Optional "ORDER": "Sort them by alignment."
        => o.sorts_commons = Some(v.choose(&[("", true), ("descending", true), ("ascending", false)])?);
    "warn-common": "Warn when one meets another definition." => o.warns_of_commons = true;
    "no-warn-mismatch": "Link objects whose ABIs differ." => o.ignores_mismatch = true;

    "gc-sections": "Leave out sections that nothing uses." => o.collects = true;
    "no-gc-sections": "Do not." => o.collects = false;
    "gc-keep-exported": "Keep those with visible global symbols." => o.keeps_exported = true;
    "relax": "Shorten code (the default)." => o.never_relaxes = false;
    "no-relax": "Do not." => o.never_relaxes = true;
    "relax-gp": "Reach data from gp (the default)." => o.avoids_global_pointer = false;
    "no-relax-gp": "Do not." => o.avoids_global_pointer = true;
    "sort-section" Value "KEY": "Sort every pattern by name or alignment."
        => o.sort = Some(v.choose(&[("name", Sort::Name), ("alignment", Sort::Alignment)])?);
    "orphan-handling" Value "MODE": "place, warn, error or discard." => o.on_orphan = Some(v.choose(ORPHANS)?);
    "section-start" Value "SECTION=ADDRESS": "Put a section there." => o.set_section_start(v)?;
    "Ttext Tdata Tbss" Value "ADDRESS": "Put .text, .data or .bss there."
        => o.section_addresses.push((keep_text(v.option.replacen('T', ".", 1)), v.address()?));
    "Ttext-segment Trodata-segment Tldata-segment" Value "ADDRESS": "Set SEGMENT_START."
        => o.segment_addresses.push((keep_text(&v.option[1..]), v.address()?));
    "check-sections": "Refuse sections that overlap (the default)." => o.allows_overlap = false;
    "no-check-sections": "Do not." => o.allows_overlap = true;
    "n nmagic": "Do not align segments to pages." => (o.is_unpaged, o.mode.is_static) = (true, true);
    "N omagic": "Likewise, and make code writable."
        => (o.is_unpaged, o.has_writable_code, o.mode.is_static) = (true, true, true);
    "z" Value "KEYWORD": "[no]execstack, [no]relro, [no]start-stop-gc, defs, muldefs, now, max-page-size=, common-page-size=, stack-size=."
        => o.set_keyword(v)?;

    "h soname" Value "NAME": "Name a shared object." => o.soname = Some(v.text());
    "version-script" Value "FILE": "Say what it exports." => o.version_scripts.push(v.path());
    "hash-style" Value "STYLE": "sysv, gnu or both."
        => (o.lacks_sysv_hash, o.has_gnu_hash) = v.choose(&[("sysv", (false, false)), ("gnu", (true, true)), ("both", (false, true))])?;
    "Bsymbolic": "Bind its references to its own definitions." => o.is_symbolic = true;
    "rpath" Value "FOLDER": "Have it look there." => o.run_paths.push(v.text());

    "Map" Value "FILE": "Write a map." => o.map = Some(v.path());
    "M print-map": "Print it." => o.map = Some("-".into());
    "cref": "List which files define and use each symbol." => o.prints_references = true;
    "print-memory-usage": "Print how full each region is." => o.prints_usage = true;
    "print-stack-usage": "Print the deepest path from each entry point and interrupt handler." => o.prints_stack = true;
    "stack-limit" Value "BYTES": "Fail unless the stack is sure to take no more. A symbol may give the number."
        => o.stack_limit = Some(v.text());
    "stack-entry" Value "FUNCTION": "Count it as one more entry point." => o.stack_entries.push(v.text());
    "stack-trust-pointers": "Promise that pointers lead only to the program's own functions."
        => o.trusts_pointers = true;
    "print-gc-sections": "List what --gc-sections leaves out." => o.prints_collected = true;
    "no-print-gc-sections": "Do not." => o.prints_collected = false;
    "dependency-file" Value "FILE": "Write a rule for make." => o.dependency_file = Some(v.path());
    "t trace": "List the files as they are read." => o.traces_files = true;
    "y trace-symbol" Value "SYMBOL": "List those that mention a symbol." => o.traced_symbols.push(v.text());
    "fatal-warnings": "Fail on a warning." => o.has_fatal_warnings = true;
    "no-fatal-warnings": "Do not." => o.has_fatal_warnings = false;
    "w no-warnings": "Print no warnings." => o.is_quiet = true;
    "v V": "Print the version." => o.prints_version = true;
    "verbose": "Print the version and the default script."
        => (o.prints_version, o.prints_script, o.traces_files) = (true, true, true);
    "version": "Print the version, and stop." => (o.prints_version, o.stops_early) = (true, true);
    "help": "Print this, and stop." => (o.prints_help, o.stops_early) = (true, true);

    "EL g nostdlib no-pie no-omagic as-needed no-as-needed E export-dynamic no-export-dynamic no-dynamic-linker \
     allow-shlib-undefined no-allow-shlib-undefined no-copy-dt-needed-entries enable-new-dtags disable-new-dtags \
     no-warn-rwx-segments no-warn-execstack warn-once demangle no-demangle no-keep-memory reduce-memory-overheads \
     no-undefined-version undefined-version": "These change nothing in the links that rcc-ld makes." => {};
    "O G dynamic-linker I rpath-link plugin plugin-opt hash-size" Value "WORD": "Nor do these." => {};
};

const UNRESOLVED: &[(&str, Reaction)] = &[
    ("ignore-all", Reaction::Allow),
    ("ignore-in-object-files", Reaction::Allow),
    ("report-all", Reaction::Refuse),
    ("ignore-in-shared-libs", Reaction::Refuse),
];

const ORPHANS: &[(&str, Reaction)] = &[
    ("place", Reaction::Allow),
    ("warn", Reaction::Warn),
    ("error", Reaction::Refuse),
    ("discard", Reaction::Discard),
];

fn input_is_binary(value: &Value) -> Result<bool> {
    value.choose(&[("binary", true), ("default", false), ("elf32-littleriscv", false), ("elf64-littleriscv", false)])
}

/// The row of a name. With `may_be_short`, a beginning that only one row has will do.
fn find_row(name: &str, may_be_short: bool) -> Option<(&'static str, &'static Row)> {
    let all = || ROWS.iter().flat_map(|row| row.names.split(' ').map(move |name| (name, row)));
    all().find(|found| found.0 == name).or_else(|| {
        let mut longer = all().filter(|found| may_be_short && found.0.starts_with(name));
        if let (only, None) = (longer.next(), longer.next()) { only } else { None }
    })
}

/// These are GNU ld's, and must not be read as a letter with its value: `-exclude-libs` is not `-e xclude-libs`.
const OTHER_LONG_NAMES: [&str; 10] = [
    "exclude-libs",
    "export-dynamic-",
    "enable-",
    "error-",
    "embedded-",
    "unique",
    "ld-generated",
    "init",
    "map-",
    "hash-",
];

impl Options {
    pub fn parse(words: Vec<OsString>) -> Result<Options> {
        let (mut options, mut words) = (Options::default(), words.into_iter());
        while let Some(word) = words.next() {
            let Some(rest) = word.as_bytes().strip_prefix(b"-").filter(|rest| !rest.is_empty()) else {
                options.inputs.push(Input::File(word.into(), options.mode));
                continue;
            };
            let (is_long, rest) = rest.strip_prefix(b"-").map_or((false, rest), |rest| (true, rest));
            let mut parts = rest.splitn(2, |&byte| byte == b'=');
            let (name, value) = (String::from_utf8_lossy(parts.next().unwrap_or_default()), parts.next());
            // With one dash, a word that starts with `o` is always -o.
            let may_be_long = is_long || (name.len() > 1 && !name.starts_with('o'));
            let long = if may_be_long { find_row(&name, is_long && name.len() > 2) } else { None };
            let letter = || {
                let (letter, row) = find_row(name.get(..1)?, false)?;
                let is_other = is_long || OTHER_LONG_NAMES.iter().any(|other| name.starts_with(other));
                let value = Some(&rest[1..]).filter(|value| !value.is_empty());
                (!is_other && (value.is_none() || row.takes != Takes::Nothing)).then_some(((letter, row), value))
            };
            let found = long.map(|found| (found, value)).or_else(letter);
            let ((option, row), value) =
                found.ok_or_else(|| Failure::Unsupported(format!("the option {}", word.display())))?;
            let raw = match (row.takes, value) {
                (Takes::Nothing, Some(_)) => {
                    return Err(Failure::Unsupported(format!("the option {}", word.display())));
                }
                (Takes::Value(_), None) => words.next().ok_or_else(|| format!("{} needs a value", word.display()))?,
                (_, value) => OsStr::from_bytes(value.unwrap_or_default()).to_owned(),
            };
            (row.apply)(&mut options, &Value { option, raw: &raw })?;
        }
        Ok(options)
    }

    /// Also notes the size of address that the name of an ELF format states.
    pub fn named_format(&mut self, name: &str) -> Result<Format> {
        match name {
            "binary" => return Ok(Format::Binary),
            "ihex" => return Ok(Format::IntelHex),
            "elf32-littleriscv" => self.is_64_bit = Some(false),
            "elf64-littleriscv" => self.is_64_bit = Some(true),
            _ => return Err(Failure::Unsupported(format!("the output format '{name}'"))),
        }
        Ok(Format::Elf)
    }

    fn set_emulation(&mut self, value: &Value) -> Result {
        self.is_64_bit = Some(match value.text().split('_').next() {
            Some("elf32lriscv") => false,
            Some("elf64lriscv") => true,
            _ => return Err(value.unsupported()),
        });
        Ok(())
    }

    fn add_symbol_file(&mut self, value: &Value) {
        if value.path().is_dir() {
            self.run_paths.push(value.text());
        } else {
            self.inputs.push(Input::File(value.path(), Mode { gives_only_symbols: true, ..Mode::default() }));
        }
    }

    fn set_section_start(&mut self, value: &Value) -> Result {
        let (name, address) = value.text().rsplit_once('=').ok_or("--section-start needs SECTION=ADDRESS")?;
        self.section_addresses.push((name, value.parse(address, 16)?));
        Ok(())
    }

    fn set_keyword(&mut self, value: &Value) -> Result {
        let (keyword, number) = value.text().split_once('=').unwrap_or((value.text(), ""));
        let page = || match value.parse(number, 10)? {
            size if size.is_power_of_two() => Ok(Some(size)),
            _ => Err(Failure::from(format!("-z {keyword} needs a power of two"))),
        };
        match keyword {
            "execstack" | "noexecstack" => self.has_executable_stack = Some(keyword == "execstack"),
            "relro" | "norelro" => self.has_relro = keyword == "relro",
            "start-stop-gc" | "nostart-stop-gc" => self.collects_bounded = keyword == "start-stop-gc",
            "now" | "lazy" => self.binds_now = keyword == "now",
            "defs" => self.on_undefined = Some(Reaction::Refuse),
            "undefs" => self.on_undefined = Some(Reaction::Allow),
            "muldefs" => self.allows_duplicates = true,
            "max-page-size" => self.page_size = page()?,
            "common-page-size" => self.common_page_size = page()?,
            "stack-size" => self.stack_size = value.parse(number, 10)?,
            "text" | "notext" | "combreloc" | "nocombreloc" | "noseparate-code" | "nocopyreloc" => {}
            _ => return Err(value.unsupported()),
        }
        Ok(())
    }
}

/// For each row of the table: its spellings, how its value is written, and what it does.
pub fn described_options() -> impl Iterator<Item = (Vec<String>, String, &'static str)> {
    ROWS.iter().map(|row| {
        let dashed = |name: &str| if name.len() == 1 { format!("-{name}") } else { format!("--{name}") };
        let value = match row.takes {
            Takes::Nothing => String::new(),
            Takes::Value(what) => format!(" {what}"),
            Takes::Optional(what) => format!("[={what}]"),
        };
        (row.names.split(' ').map(dashed).collect(), value, row.help)
    })
}

pub fn help() -> String {
    let mut text =
        "Usage: rcc-ld [OPTION | FILE]...\nLinks RISC-V objects. It takes the options and scripts of GNU ld.\n\n"
            .to_owned();
    for (names, value, help) in described_options() {
        let usage = names.join(", ") + &value;
        let gap = if usage.len() > 38 { format!("\n{:40}", "") } else { String::new() };
        text += &format!("  {usage:38}{gap} {help}\n");
    }
    // libtool looks for this line.
    text + "\nrcc-ld: supported targets: elf32-littleriscv elf64-littleriscv binary ihex\n"
}
