//! Compiles the runtime's sources, in this process and on every core.
//!
//! A source holds a family of functions, and yet a program must get only those that it calls, and may define any of them
//! itself. So a library's sources are *split*: each global symbol becomes a member of the archive, with its aliases and
//! its own copy of the static functions and constants that it uses. State that functions share must be global.

use std::path::Path;

use object::{Object, ObjectSection, ObjectSymbol, RelocationTarget, SymbolKind};
use rcc_base::{Binding, Diagnostics};
use rcc_machine::{CodeModel, PositionIndependence, System};
use rcc_preprocess::{PrintOptions, RUNTIME_DIRECTORY};
use rcc_rtl::{Context, Level, Module, Symbol, SymbolData};

use super::FILES;
use super::archive::{self, Member};
use crate::input::{Kind, Source};
use crate::options::{self, Settings, TargetOptions};
use crate::{Invocation, Result, flush, threads};

/// How a file of the cache is made. Its name must tell one recipe from another.
pub enum Recipe {
    /// Of the sources whose paths start with `prefix`.
    Archive {
        prefix: String,
        is_split: bool,
        options: Vec<String>,
    },
    EmptyArchive,
    Object {
        source: &'static str,
        options: &'static [&'static str],
    },
    Text(&'static str),
    Given(String),
}

/// The library's functions are not builtins here, or one could compile into a call of itself.
const OPTIONS: &str = "-c --libc=rcc -std=gnu23 -w -fno-builtin -fno-tree-loop-distribute-patterns -fno-strict-aliasing \
    -fno-math-errno -ffp-contract=off -ffunction-sections -fdata-sections";

fn source_named(name: &str) -> Source {
    let kind = if name.ends_with(".S") { Kind::AssemblyWithMacros } else { Kind::C };
    Source { path: Path::new(RUNTIME_DIRECTORY).join(name), kind }
}

fn is_exported(symbol: &SymbolData) -> bool {
    symbol.is_defined && symbol.binding != Binding::Local
}

/// The module in which every exported symbol, but for `kept` and its aliases, is only declared.
fn only(declared: &Module, whole: &Module, kept: Symbol) -> Module {
    let mut module = declared.clone();
    for (symbol, data) in whole.symbols.iter().filter(|&(symbol, _)| whole.aliased(symbol) == kept) {
        module[symbol] = data.clone();
    }
    // A program may define one of the names, and still call another.
    for (symbol, _) in whole.symbols.iter().filter(|(_, data)| data.alias_of == Some(kept)) {
        (module[kept].binding, module[symbol].binding) = (Binding::Weak, Binding::Weak);
    }
    module
}

fn without_exports(whole: &Module) -> Module {
    let mut module = whole.clone();
    for symbol in module.symbols.values_mut().filter(|symbol| is_exported(symbol)) {
        (symbol.is_defined, symbol.used, symbol.binding) = (false, false, Binding::Global);
        (symbol.function, symbol.data, symbol.alias_of) = (None, None, None);
    }
    module
}

/// No exported function is recursive in the source. One that the compiler has made so, because a core lacks what the source
/// counts on, would never return. Without it, only a program that needs it fails, and does so when it is linked.
fn calls_itself(object: &[u8]) -> bool {
    let Ok(file) = object::File::parse(object) else { return false };
    let is_own = |index| {
        file.symbol_by_index(index)
            .is_ok_and(|it| it.is_global() && it.kind() == SymbolKind::Text && it.is_definition())
    };
    let mut targets =
        file.sections().flat_map(|section| section.relocations()).map(|(_, relocation)| relocation.target());
    targets.any(|target| matches!(target, RelocationTarget::Symbol(index) if is_own(index)))
}

impl Invocation<'_> {
    pub(super) fn runtime_target(&self) -> TargetOptions {
        let (mut options, target) = (self.settings.target.clone(), self.target());
        let is_linux = target.system == System::Linux && !self.toolchain.libc.is_own;
        options.triple = Some(format!("riscv{}-{}", target.isa.xlen, if is_linux { "linux-gnu" } else { "elf" }));
        options.abi = Some(target.abi);
        options.arch.get_or_insert_with(|| target.isa.arch_string());
        // A link's command seldom repeats how its objects were compiled, so the runtime can be put anywhere.
        if target.is_64_bit() && target.code_model == CodeModel::Medlow {
            options.code_model = Some(CodeModel::Medany);
        }
        if is_linux {
            options.position_independence = Some((PositionIndependence::Library, 2));
        }
        options
    }

    pub(super) fn runtime_options(&self) -> Vec<String> {
        let settings = &self.settings;
        let is_for_speed = settings.code.level >= Level::O2 && !settings.code.for_size;
        let mut words = vec![if is_for_speed { "-O2" } else { "-Os" }.to_owned()];
        let flags = [
            ("-msave-restore", !is_for_speed && self.toolchain.libc.is_own),
            ("-mno-relax", !settings.code.linker_relaxation),
            ("-fshort-wchar", settings.dialect.short_wchar),
            ("-fsigned-char", settings.dialect.signed_char),
        ];
        words.extend(flags.into_iter().filter(|flag| flag.1).map(|flag| flag.0.to_owned()));
        words.extend(settings.small_data_limit.map(|limit| format!("-msmall-data-limit={limit}")));
        words
    }

    pub(super) fn follow(&self, recipe: &Recipe) -> Result<Vec<u8>> {
        match recipe {
            Recipe::Archive { prefix, is_split, options } => {
                let is_source =
                    |name: &&str| name.starts_with(prefix) && (name.ends_with(".c") || name.ends_with(".S"));
                let names: Vec<_> = FILES.iter().map(|file| file.0).filter(is_source).collect();
                archive::write(&self.compile_sources(&names, *is_split, options)?)
            }
            Recipe::EmptyArchive => archive::write(&[]),
            Recipe::Object { source, options } => {
                let options: Vec<_> = options.iter().map(|&option| option.to_owned()).collect();
                Ok(self.compile_sources(&[source], false, &options)?.remove(0).object)
            }
            Recipe::Text(name) => source_named(name).read(),
            Recipe::Given(text) => Ok(text.clone().into_bytes()),
        }
    }

    /// The members, in the order of their sources however the threads ran.
    fn compile_sources(&self, names: &[&str], is_split: bool, more_options: &[String]) -> Result<Vec<Member>> {
        let (machine, descriptions, target) = (self.machine, &self.description_files, self.runtime_target());
        let mut words = [&self.runtime_options(), more_options].concat();
        words.extend(OPTIONS.split_whitespace().map(str::to_owned));
        words.push(format!("-iquote{RUNTIME_DIRECTORY}"));
        let prepare = || {
            let mut settings = Settings { target: target.clone(), is_for_runtime: true, ..Settings::default() };
            options::parse(&mut settings, words.iter().map(Into::into).collect())?;
            Invocation::new(settings, machine, descriptions.clone())
        };
        let members = threads::share(names.len(), None, prepare, |this, index| this.members(names[index], is_split))?;
        Ok(members.into_iter().flatten().collect())
    }

    fn members(&self, name: &str, is_split: bool) -> Result<Vec<Member>> {
        let (source, diagnostics) = (source_named(name), self.settings.diagnostics());
        let path = source.product("o");
        let whole = |object| vec![Member { name: path.display().to_string(), object }];
        let members = match source.kind {
            Kind::C if is_split => self.split(&source, &path, &diagnostics),
            Kind::C => self.compile(&source, &path, &diagnostics).map(whole),
            _ => {
                let text = self.preprocess(&source, PrintOptions::default(), &diagnostics)?;
                self.assemble(&source, text, &path, &diagnostics).map(whole)
            }
        };
        flush(&diagnostics).and(members)
    }

    fn split(&self, source: &Source, path: &Path, diagnostics: &Diagnostics) -> Result<Vec<Member>> {
        let members = self.with_module(source, diagnostics, |this, context| {
            let (whole, declared) = (&*context.module, without_exports(context.module));
            let roots = whole.symbols.iter().filter(|(_, data)| is_exported(data) && data.alias_of.is_none());
            let members = roots.map(|(symbol, data)| {
                let mut module = only(&declared, whole, symbol);
                let mut context = Context::new(&mut module, &this.target_machine, context.options, diagnostics);
                Ok(Member { name: format!("{}.o", data.name), object: this.generate(source, path, &mut context)? })
            });
            members.collect::<Result<Vec<_>>>()
        })?;
        Ok(members.into_iter().flatten().filter(|member| !calls_itself(&member.object)).collect())
    }
}
