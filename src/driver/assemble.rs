//! From assembly text to an object file.

use std::borrow::Cow;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::rc::Rc;

use rcc_asm::{ListingStyle, Options, SourcePaths};
use rcc_base::Diagnostics;
use rcc_machine::{Abi, PositionIndependence, TargetMachine};

use super::input::{Kind, Source};
use super::output::{self, failure};
use super::target::OLD_BASE;
use super::{Invocation, Result, dependencies, scratch};

/// The beginnings of GNU as's options that change nothing which is loaded.
const IMMATERIAL_OPTIONS: [&str; 12] = [
    "-g",
    "--gdwarf",
    "-mpriv-spec=",
    "-mcsr-check",
    "-mno-csr-check",
    "-mlittle-endian",
    "--warn",
    "--traditional-format",
    "--compress-debug-sections",
    "--nocompress-debug-sections",
    "--listing-",
    "--statistics",
];

/// The files that the assembler writes besides the object.
#[derive(Default)]
pub struct Reports<'a> {
    listing: Option<ListingStyle>,
    /// Without one, the listing goes to standard output.
    listing_file: Option<&'a Path>,
    /// `--MD`.
    rule_file: Option<&'a Path>,
}

impl Reports<'_> {
    pub fn are_wanted(&self) -> bool {
        self.listing.is_some() || self.rule_file.is_some()
    }
}

/// The letters and the file of an option such as `-adhln=main.lst`.
fn listing_option(word: &[u8]) -> Option<(&[u8], Option<&[u8]>)> {
    let mut parts = word.strip_prefix(b"-a")?.splitn(2, |&byte| byte == b'=');
    Some((parts.next().filter(|letters| letters.iter().all(|letter| b"cdghilmns".contains(letter)))?, parts.next()))
}

impl<'m> Invocation<'m> {
    pub fn assemble(
        &self,
        source: &Source,
        text: Vec<u8>,
        destination: &Path,
        diagnostics: &Diagnostics,
    ) -> Result<Vec<u8>> {
        let text: Rc<[u8]> = text.into();
        self.with_vendors([&*text], diagnostics, |this| {
            this.assemble_loaded(source, text.clone(), destination, diagnostics)
        })
    }

    fn assemble_loaded(
        &self,
        source: &Source,
        text: Rc<[u8]>,
        destination: &Path,
        diagnostics: &Diagnostics,
    ) -> Result<Vec<u8>> {
        match self.integrated_assembler()? {
            Some((machine, mut options)) => {
                let debug = &self.settings.code.debug;
                if debug.level > 0 || self.settings.assembler_arguments.iter().any(|word| is_debug_option(word)) {
                    let (directory, prefix_map) = (debug.directory.clone(), debug.prefix_map.clone());
                    options.source_lines = Some(SourcePaths { directory, prefix_map });
                }
                let reports = self.assembler_reports();
                options.listing = reports.listing;
                let assembled = rcc_asm::assemble_with_reports(&machine, &options, source.name(), text, diagnostics);
                if reports.listing.is_some() && !diagnostics.has_errors() {
                    let path = reports.listing_file.unwrap_or(Path::new("-"));
                    self.refuse_overwriting(path).and_then(|()| output::write(path, &assembled.listing))?;
                }
                if let (Some(path), false) = (reports.rule_file, diagnostics.has_errors()) {
                    let needs = [&source.path].into_iter().chain(&assembled.files).chain(&self.description_files);
                    let rule = dependencies::simple_rule(destination, needs);
                    self.refuse_overwriting(path).and_then(|()| output::write(path, &rule))?;
                }
                Ok(assembled.object)
            }
            None => self.run_gnu_assembler(source, &text, destination),
        }
    }

    pub fn assembler_options(&self) -> Options {
        let settings = &self.settings;
        Options {
            relax: settings.code.linker_relaxation,
            attributes: !settings.omits_attributes,
            include_directories: settings
                .directories
                .angled
                .iter()
                .map(|path| OsStr::from_bytes(path).into())
                .collect(),
            carried: settings.carried_descriptions.clone().map(|strings| (rcc_gen::carried::SECTION, strings)),
            first_spelled_opcode: (settings.spells_added_instructions || settings.uses_external_assembler)
                .then_some(rcc_tables::MACHINE.opcodes.len()),
            ..Options::default()
        }
    }

    /// The target and options once `-Wa,` has had its say. `None` if it asks for something that only GNU as does,
    /// or if that assembler was asked for.
    pub fn integrated_assembler(&self) -> Result<Option<(TargetMachine<'m>, Options)>> {
        if self.settings.uses_external_assembler {
            return Ok(None);
        }
        let (machine, mut target, mut options) =
            (self.target_machine.machine, self.target().clone(), self.assembler_options());
        let mut has_old_base = self.settings.target.has_old_base;
        let mut words = self.settings.assembler_arguments.iter().map(|word| word.to_string_lossy());
        while let Some(word) = words.next() {
            let (name, joined) = word.split_once('=').map_or((&*word, None), |(name, value)| (name, Some(value)));
            let mut value =
                || joined.map(str::to_owned).or_else(|| words.next().map(Cow::into_owned)).unwrap_or_default();
            match name {
                "-march" => {
                    target.isa = machine.parse_arch(&value()).map_err(|error| format!("-Wa,{word}: {error}"))?
                }
                "-mabi" => target.abi = Abi::from_name(&value()).ok_or_else(|| format!("-Wa,{word}: unknown ABI"))?,
                "-misa-spec" => has_old_base = value() == "2.2",
                "-mrelax" | "-mno-relax" => options.relax = name == "-mrelax",
                "-march-attr" | "-mno-arch-attr" => options.attributes = name == "-march-attr",
                "-fpic" | "-fPIC" => target.position_independence = PositionIndependence::Library,
                "-fno-pic" => target.position_independence = PositionIndependence::None,
                "--execstack" | "--noexecstack" => options.executable_stack = Some(name == "--execstack"),
                "-W" | "--no-warn" => options.hides_warnings = true,
                "--fatal-warnings" => options.rejects_warnings = true,
                "--defsym" | "-defsym" => {
                    options.definitions.push(definition(&value()).ok_or("-Wa,--defsym needs NAME=NUMBER")?)
                }
                "-I" => options.include_directories.push(value().into()),
                "--alternate" => options.has_alternate_macros = true,
                "--MD" | "-MD" => _ = value(),
                "-mbig-endian" => return Err("-Wa,-mbig-endian: rcc is little-endian only".into()),
                _ if listing_option(word.as_bytes()).is_some() => {}
                _ if word.starts_with("-I") => options.include_directories.push(word[2..].into()),
                _ if IMMATERIAL_OPTIONS.iter().any(|start| word.starts_with(start)) => {}
                _ => return Ok(None),
            }
        }
        if has_old_base {
            target.isa = machine.modify_arch(&target.isa, OLD_BASE)?;
        }
        let is_unchanged = target == *self.target();
        Ok(Some((
            if is_unchanged { self.target_machine.clone() } else { TargetMachine::new(machine, target) },
            options,
        )))
    }

    pub fn assembler_reports(&self) -> Reports<'_> {
        let mut reports = Reports { rule_file: self.assembler_rule_file(), ..Reports::default() };
        let mut letters = Vec::new();
        for (own, file) in self.settings.assembler_arguments.iter().filter_map(|word| listing_option(word.as_bytes())) {
            letters.extend(own);
            reports.listing_file = file.map(|file| Path::new(OsStr::from_bytes(file))).or(reports.listing_file);
            let (has, is_plain) = (|letter| letters.contains(letter), !letters.iter().any(|it| b"hls".contains(it)));
            reports.listing = Some(ListingStyle {
                has_assembly: is_plain || has(&b'l'),
                has_source: is_plain || has(&b'h'),
                has_symbols: is_plain || has(&b's'),
                has_expansions: has(&b'm'),
                omits_skipped: has(&b'c'),
                omits_debugging: has(&b'd'),
            });
        }
        reports
    }

    /// The file that `-Wa,--MD` names.
    fn assembler_rule_file(&self) -> Option<&Path> {
        let mut words = self.settings.assembler_arguments.iter().map(|word| word.as_bytes());
        let rest = words.find_map(|word| word.strip_prefix(b"--MD").or(word.strip_prefix(b"-MD")))?;
        Some(Path::new(OsStr::from_bytes(rest.strip_prefix(b"=").or_else(|| words.next())?)))
    }

    fn run_gnu_assembler(&self, source: &Source, text: &[u8], destination: &Path) -> Result<Vec<u8>> {
        let (settings, target) = (&self.settings, self.target());
        let missing =
            || format!("cannot find GNU as for RISC-V; on Debian, install {}", self.toolchain.packages().binutils);
        let program = self.toolchain.find_program("as").ok_or_else(missing)?;
        let mut input = source.path.clone();
        if source.kind != Kind::Assembly || source.is_standard_input() {
            input = scratch::file(source.product("s"))?;
            output::write(&input, text)?;
        }
        let object = scratch::file(source.product("o"))?;
        let mut words: Vec<OsString> = vec![format!("-march={}", target.isa.arch_string()).into()];
        words.push(format!("-mabi={}", target.abi.name()).into());
        words.extend((target.position_independence != PositionIndependence::None).then(|| "-fpic".into()));
        words.extend((!settings.code.linker_relaxation).then(|| "-mno-relax".into()));
        words.extend(settings.omits_attributes.then(|| "-mno-arch-attr".into()));
        let is_assembly = matches!(source.kind, Kind::Assembly | Kind::AssemblyWithMacros);
        words.extend((is_assembly && settings.code.debug.level > 0).then(|| "-g".into()));
        // GNU as gives the last mapping that fits, as the compiler does.
        for (old, new) in &settings.code.debug.prefix_map.0 {
            words.extend(["--debug-prefix-map".into(), OsStr::from_bytes(&[&old[..], new].join(&b'=')).into()]);
        }
        words.extend(settings.warnings.hide_all.then(|| "-W".into()));
        words.extend(settings.directories.angled.iter().flat_map(|path| ["-I".into(), OsStr::from_bytes(path).into()]));
        words.extend(settings.assembler_arguments.iter().cloned());
        words.extend(["-o".into(), object.clone().into(), input.clone().into()]);
        self.run_tool(&program, &words)?;
        if let Some(rule) = self.assembler_rule_file() {
            dependencies::rename_in_rule(rule, &[(&object, destination), (&input, &source.path)])?;
        }
        match std::fs::read(&object) {
            // An option such as `--version` makes it write nothing.
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(Vec::new()),
            read => read.map_err(|error| failure(&object, &error)),
        }
    }
}

fn is_debug_option(word: &OsStr) -> bool {
    word == "-g" || word.as_bytes().starts_with(b"--gdwarf") || word.as_bytes().starts_with(b"-gdwarf")
}

fn definition(text: &str) -> Option<(String, i64)> {
    let (name, value) = text.split_once('=')?;
    Some((name.into(), rcc_gen::syntax::parse_integer(value)?))
}
