//! The table of directives, and those that belong to no larger family.

use std::ffi::OsStr;
use std::io::Read;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use rcc_base::{Name, describe_io_error};
use rustc_apfloat::ieee::{BFloat, Double, Half, Single};

use super::explain::unknown;
use super::{Origin, Parser, Result, Unwinding, fault_at, lossy};
use crate::object::{ARCH_TAG, AttributeValue, TAGS};
use crate::{Binding, OptionChange, Visibility};

/// Makes both the dispatch and the list from which a misspelt directive is corrected.
macro_rules! directives {
    ($parser:ident; $($($name:literal)|+ => $action:expr,)*) => {
        const NAMES: &[&str] = &[$($($name,)+)*];

        fn dispatch($parser: &mut Parser<'_, '_>, name: &str) -> Option<Result> {
            Some(match name {
                $($($name)|+ => $action,)*
                _ => return None,
            })
        }
    };
}

directives! { parser;
    "byte" | "dc.b" => parser.integers(1),
    "2byte" | "half" | "short" | "hword" | "dc" | "dc.w" => parser.integers(2),
    "4byte" | "word" | "long" | "int" | "dc.l" => parser.integers(4),
    "8byte" | "dword" | "quad" => parser.integers(8),
    "dc.a" => parser.integers(if parser.assembler.object.is_64_bit { 8 } else { 4 }),
    "octa" => parser.octas(),
    "dtprelword" => parser.thread_offsets(4),
    "dtpreldword" => parser.thread_offsets(8),
    "uleb128" => parser.leb128s(false),
    "sleb128" => parser.leb128s(true),
    "float16" => parser.floats::<Half>(),
    "bfloat16" => parser.floats::<BFloat>(),
    "float" | "single" | "dc.s" => parser.floats::<Single>(),
    "double" | "dc.d" => parser.floats::<Double>(),
    "base64" => parser.base64(),
    "ds.b" | "dcb.b" => parser.block(1),
    "ds" | "ds.w" | "dcb" | "dcb.w" => parser.block(2),
    "ds.l" | "ds.s" | "dcb.l" => parser.block(4),
    "ds.d" => parser.block(8),
    "ds.x" | "ds.p" => parser.extended_block(),
    "dcb.s" => parser.float_block::<Single>(),
    "dcb.d" => parser.float_block::<Double>(),
    "ascii" => parser.strings(1, false),
    "string" | "asciz" | "string8" => parser.strings(1, true),
    "string16" => parser.strings(2, true),
    "string32" => parser.strings(4, true),
    "string64" => parser.strings(8, true),
    "zero" | "space" | "skip" => parser.space(),
    "fill" => parser.fill(),
    "nop" | "nops" => parser.nops(),
    "org" => parser.origin(),
    "align" | "p2align" => parser.align(true, 1),
    "p2alignw" => parser.align(true, 2),
    "p2alignl" => parser.align(true, 4),
    "balign" => parser.align(false, 1),
    "balignw" => parser.align(false, 2),
    "balignl" => parser.align(false, 4),
    "incbin" => parser.include_binary(),
    "reloc" => parser.relocation(),
    "insn" => parser.insn(),

    "text" => parser.standard_section(".text"),
    "data" => parser.standard_section(".data"),
    "bss" => parser.standard_section(".bss"),
    "section" | "sect" => parser.section(false),
    "struct" | "offset" => parser.enter_absolute_section(),
    "attach_to_group" => parser.attach_to_group(),
    "linkonce" => parser.link_once(),
    "pushsection" => parser.section(true),
    "popsection" => parser.pop_section(),
    "previous" => parser.previous_section(),
    "subsection" => parser.subsection(),

    "globl" | "global" | "xdef" => parser.each_symbol(|entry| entry.set_binding(Binding::Global)),
    "local" => parser.each_symbol(|entry| entry.set_binding(Binding::Local)),
    "weak" => parser.each_symbol(|entry| entry.set_binding(Binding::Weak)),
    "hidden" => parser.each_symbol(|entry| entry.set_visibility(Visibility::Hidden)),
    "protected" => parser.each_symbol(|entry| entry.set_visibility(Visibility::Protected)),
    "internal" => parser.each_symbol(|entry| entry.set_visibility(Visibility::Internal)),
    "variant_cc" => parser.each_symbol(|entry| entry.other |= crate::directive::VARIANT_CALLING_CONVENTION),
    "type" => parser.symbol_type(),
    "size" => parser.symbol_size(),
    "set" | "equ" => parser.set(true),
    "eqv" => parser.subject().and_then(|name| parser.name_formula(name.as_bytes())),
    "equiv" => parser.set(false),
    "comm" | "common" => parser.common(false),
    "lcomm" => parser.common(true),
    "tls_common" => parser.thread_common(),
    "weakref" => parser.weakref(),
    "symver" => parser.symbol_version(),

    "file" => parser.file(),
    "loc" => parser.line(),
    "ident" => parser.string().map(|text| parser.assembler.object.comment(&text)),
    "version" => parser.version_note(),
    "stabs" | "stabn" | "stabd" => parser.stabs(),
    "gnu_attribute" => parser.gnu_attribute(),
    "mri" | "bundle_align_mode" => parser.absent_mode(),
    "option" => parser.option(),
    "attribute" => parser.attribute(),

    "macro" => parser.begin_macro(),
    "rept" | "rep" => parser.begin_repeat(),
    "irp" | "irep" => parser.begin_iteration(false),
    "irpc" | "irepc" => parser.begin_iteration(true),
    "endm" => Err(parser.fault("this .endm has no .macro")),
    "endr" => Err(parser.fault("this .endr has no .rept or .irp")),
    "exitm" => parser.exit_macro(),
    "purgem" => parser.purge_macros(),
    "altmacro" => parser.set_alternate_macros(true),
    "noaltmacro" => parser.set_alternate_macros(false),
    "else" | "elsec" => parser.otherwise(false),
    "elseif" => parser.otherwise(true),
    "endif" | "endc" => parser.end_conditional(),
    "include" => parser.include(),
    "end" => parser.end(),

    "err" | "error" => parser.message().and_then(|message| Err(parser.fault(message))),
    "warning" | "print" => parser.message().and_then(|message| parser.warn(parser.start, message)),
    "fail" => parser.fail(),
    "errif" => parser.complain_if(true),
    "warnif" => parser.complain_if(false),
    "list" => parser.suppress_listing(-1),
    "nolist" => parser.suppress_listing(1),
    "abort" => Err(parser.stop("assembly was abandoned by .abort".into())),

    // These are for listings and other tools, and change nothing that is loaded.
    "extern" | "xref" | "func" | "endfunc" | "title" | "ttl" | "sbttl" | "psize" | "eject" | "page" | "nopage" | "lflags"
    | "line" | "ln" | "linefile" | "addrsig" | "addrsig_sym" | "loc_mark_labels" | "vtable_entry" | "vtable_inherit"
    | "cg_profile" => parser.ignore_rest(),
}

impl Parser<'_, '_> {
    pub(super) fn directive(&mut self, word: &[u8]) -> Result {
        let name = std::str::from_utf8(&word[1..]).unwrap_or_default();
        if let Some(outcome) = dispatch(self, name)
            .or_else(|| self.frame_directive(name.strip_prefix("cfi_")?))
            .or_else(|| self.conditional(name))
        {
            return outcome;
        } else if word.iter().any(u8::is_ascii_uppercase) {
            return self.directive(&word.to_ascii_lowercase());
        }
        let unknown = || self.fault(unknown("directive", &lossy(&word[1..]), ".", NAMES.iter().copied()));
        let definition = self.find_macro(word).ok_or_else(unknown)?;
        self.invoke(&definition)
    }

    pub(super) fn ignore_rest(&mut self) -> Result {
        self.cursor.take_rest();
        Ok(())
    }

    fn end(&mut self) -> Result {
        self.assembler.reader.unwinding = Some(Unwinding::Everything);
        self.ignore_rest()
    }

    fn message(&mut self) -> Result<String> {
        Ok(if self.cursor.is_at_end() {
            "the source asks for this message".into()
        } else {
            lossy(&self.string()?).into_owned()
        })
    }

    fn option(&mut self) -> Result {
        let (start, word) =
            (self.cursor.position, self.cursor.take_while(|byte| byte.is_ascii_alphanumeric() || byte == b'-'));
        let changes;
        let change = match word {
            b"push" => OptionChange::Push,
            b"pop" => OptionChange::Pop,
            b"rvc" | b"norvc" => OptionChange::Compress(word == b"rvc"),
            b"relax" | b"norelax" => OptionChange::Relax(word == b"relax"),
            b"pic" | b"nopic" => OptionChange::Pic(word == b"pic"),
            b"exact" | b"noexact" => OptionChange::Exact(word == b"exact"),
            b"arch" => {
                self.expect(b',')?;
                self.spend(if self.depth > 0 { 256 } else { 0 })?;
                changes = lossy(self.cursor.take_rest());
                OptionChange::Arch(&changes)
            }
            // They only ask for warnings.
            b"csr-check" | b"no-csr-check" => return Ok(()),
            _ => {
                let known =
                    ["push", "pop", "rvc", "norvc", "relax", "norelax", "pic", "nopic", "exact", "noexact", "arch"];
                return Err(fault_at(start, unknown("option", &lossy(word), "", known)));
            }
        };
        self.assembler.change_option(change).map_err(|message| fault_at(start, message))
    }

    /// `.attribute TAG, VALUE`
    fn attribute(&mut self) -> Result {
        let (start, name) = (self.cursor.position, lossy(self.cursor.peek_word()));
        let tag = match TAGS.iter().find(|row| row.0 == name.trim_start_matches("Tag_RISCV_")) {
            Some(&(_, tag)) => self.cursor.eat_word(name.as_bytes()).then_some(tag),
            None => self.unsigned().ok(),
        };
        let tag = tag.ok_or_else(|| fault_at(start, unknown("attribute", &name, "", TAGS.map(|row| row.0))))?;
        self.expect(b',')?;
        let start = self.cursor.position;
        if tag == ARCH_TAG {
            let isa = self.machine.parse_arch(&lossy(&self.string()?).to_ascii_lowercase());
            isa.and_then(|isa| self.assembler.set_architecture(isa)).map_err(|message| fault_at(start, message))?;
            self.assembler.record_architecture();
        } else {
            let value = if tag % 2 == 1 {
                AttributeValue::String(self.string()?)
            } else {
                AttributeValue::Number(self.unsigned()?)
            };
            self.assembler.object.attributes.0.insert(tag, value);
        }
        Ok(())
    }

    fn include(&mut self) -> Result {
        let (path, text) = self.read_named_file(super::EXPANSION_LIMIT as u64)?;
        let text = super::cursor::with_line_feeds(&text).unwrap_or(text);
        self.expect_end()?;
        let (name, from) = (Name::from_bytes(path.as_os_str().as_bytes()), self.location(self.start));
        let start = self.assembler.diagnostics.sources_mut().add_included_file(name, text[..].into(), from, false);
        self.read_nested(&text, Origin::File(start))
    }

    /// Reads a file's name, and then the file, which must have no more than `limit` bytes.
    pub(super) fn read_named_file(&mut self, limit: u64) -> Result<(PathBuf, Vec<u8>)> {
        let (start, name) = (self.cursor.position, self.string()?);
        self.spend(1024)?;
        let name = Path::new(OsStr::from_bytes(&name));
        let elsewhere = self.assembler.options.include_directories.iter().map(|directory| directory.join(name));
        let path = std::iter::once(name.to_owned())
            .chain(elsewhere)
            .find(|path| path.exists())
            .unwrap_or_else(|| name.to_owned());
        let mut bytes = Vec::new();
        let failure = match std::fs::File::open(&path).and_then(|file| file.take(limit + 1).read_to_end(&mut bytes)) {
            Ok(size) if size as u64 <= limit => {
                self.assembler.reader.files.push(path.clone());
                return Ok((path, bytes));
            }
            Ok(_) => format!("it is larger than {} MiB", limit >> 20),
            Err(error) => describe_io_error(&error),
        };
        Err(fault_at(start, format!("cannot read '{}': {failure}", name.display())))
    }
}
