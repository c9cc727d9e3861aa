//! Link-time optimization. The objects that have [stored] modules are put in *sets*, and each set is compiled as one module.
//!
//! Objects share a set if the linker's scripts cannot tell them apart, and if they agree on the options that hold for a
//! whole object. Each function keeps the other options of its own file. What nothing outside a set can name becomes
//! local, and the ordinary passes do the rest. A stored module is only a cache: whenever it cannot serve, the object's own
//! code is linked.

mod compile;
mod stored;

use std::path::Path;

use rcc_base::{Binding, Diagnostics, Name, Visibility};
use rcc_link::{Candidate, Program, Replacement};
use rcc_rtl::{Inlining, Module};
use rcc_text::{Joiner, Part};
use rustc_hash::{FxHashMap, FxHashSet};

use self::compile::{Compiled, Recollection, request_within};
use self::stored::Stored;
use crate::{Error, Invocation, Result, output};

struct Unit<'u, 'm> {
    candidate: &'u Candidate,
    stored: &'u Stored,
    /// As it was compiled.
    invocation: &'u Invocation<'m>,
}

impl Unit<'_, '_> {
    /// Its local symbols that must keep their names, since an asm or a script uses those.
    fn pinned(&self) -> impl Iterator<Item = &str> {
        let named: FxHashSet<&str> =
            self.stored.words.iter().map(String::as_str).chain(self.candidate.placed.iter().copied()).collect();
        self.stored.locals.iter().map(String::as_str).filter(move |name| named.contains(name))
    }

    fn can_join(&self, other: &Unit) -> bool {
        fn for_whole_object<'a>(unit: &Unit<'a, '_>) -> impl PartialEq + use<'a> {
            let (settings, code) = (&unit.invocation.settings, &unit.invocation.settings.code);
            let sections = (code.function_sections, code.data_sections, code.small_data_limit, code.zeros_in_bss);
            let tables = (code.unwind_tables, code.exceptions, code.debug.level, code.debug.version);
            let machine = (unit.invocation.target().clone(), settings.target.tune.clone(), code.fixed_registers);
            (sections, tables, machine, code.linker_relaxation, settings.omits_attributes, unit.candidate.class.clone())
        }
        for_whole_object(self) == for_whole_object(other)
    }
}

fn note(subject: &str, reason: &str) {
    output::print_error(&format!("rcc: note: {subject}: {reason}, so it is linked without -flto\n"));
}

impl<'m> Invocation<'m> {
    pub fn optimize_program(&self, program: &Program) -> Vec<Replacement> {
        let read = |candidate: Candidate| {
            let stored = Stored::read(candidate.trailer)?.inspect_err(|reason| note(&candidate.name, reason)).ok()?;
            Some((candidate, stored))
        };
        let objects: Vec<_> = program.candidates().into_iter().filter_map(read).collect();
        let options = objects.iter().flat_map(|(_, stored)| &stored.options).map(String::as_bytes);
        let texts = options.chain(objects.iter().map(|(_, stored)| stored.text.as_bytes()));
        self.with_vendors(texts, &Diagnostics::default(), |this| Ok(this.optimize_objects(&objects, program)))
            .unwrap_or_default()
    }

    fn optimize_objects(&self, objects: &[(Candidate, Stored)], program: &Program) -> Vec<Replacement> {
        let mut invocations = FxHashMap::default();
        for (_, stored) in objects {
            invocations.entry(&stored.options).or_insert_with(|| self.recollection(&[]).invocation(stored).ok());
        }
        let mut sets: Vec<Vec<Unit>> = Vec::new();
        for (candidate, stored) in objects {
            let Some(invocation) = invocations[&stored.options].as_ref().filter(|it| it.code_digest() == stored.digest)
            else {
                note(&candidate.name, "this link lacks a description or a spec file that it was compiled with");
                continue;
            };
            let unit = Unit { candidate, stored, invocation };
            match sets.iter_mut().find(|set| set[0].can_join(&unit)) {
                Some(set) => set.push(unit),
                None => sets.push(vec![unit]),
            }
        }
        sets.into_iter().filter_map(|set| self.optimize_set(set, program)).collect()
    }

    fn recollection<'a>(&'a self, units: &[Unit<'a, '_>]) -> Recollection<'a, 'm> {
        Recollection {
            machine: self.machine,
            description_files: &self.description_files,
            carried_descriptions: self.settings.carried_descriptions.as_deref(),
            units: units.iter().map(|unit| unit.stored).collect(),
        }
    }

    fn optimize_set(&self, mut units: Vec<Unit>, program: &Program) -> Option<Replacement> {
        // How many units have a claim to each name.
        let mut claims: FxHashMap<&str, u32> = FxHashMap::default();
        for stored in units.iter().map(|unit| unit.stored) {
            let names: FxHashSet<&str> = stored.globals.iter().chain(&stored.words).map(String::as_str).collect();
            names.into_iter().for_each(|name| *claims.entry(name).or_default() += 1);
        }
        let mut pinned_names = FxHashSet::default();
        units.retain(|unit| {
            unit.pinned().all(|name| {
                let own = u32::from(unit.stored.words.iter().any(|word| word == name));
                claims.get(name).is_none_or(|&count| count == own)
                    && !program.has_global(name)
                    && pinned_names.insert(name.to_owned())
            })
        });
        let first = units.first()?;
        let is_taken = |name: &str| {
            claims.contains_key(name)
                || pinned_names.contains(name)
                || program.has_global(name)
                || rcc_rtl::is_runtime_routine(name.as_bytes())
        };
        let members: Vec<_> = units.iter().map(|unit| unit.candidate.id).collect();
        match self.compile_set(&units, &is_taken, &program.named_outside(&members)) {
            Ok(Compiled { objects, shared }) => Some(Replacement { members, objects, shared }),
            Err(error) => {
                let reason = if let Error::Message(message) = error { message } else { String::new() };
                note(&first.candidate.name, &format!("it cannot be compiled with the other objects ({reason})"));
                None
            }
        }
    }

    fn compile_set(
        &self,
        units: &[Unit],
        is_taken: &dyn Fn(&str) -> bool,
        named_outside: &FxHashSet<&str>,
    ) -> Result<Compiled> {
        let (base, directory) = (units[0].invocation, &units[0].stored.directory);
        let (mut joiner, diagnostics) = (Joiner::default(), Diagnostics::default());
        for unit in units {
            let won: FxHashSet<&str> = unit.candidate.won.iter().copied().collect();
            let pinned: FxHashSet<&str> = unit.pinned().collect();
            let part = Part {
                wins: &|name| won.contains(name.as_str()),
                may_name: &|name| pinned.contains(name.as_str()) || !is_taken(name.as_str()),
                locate: &|file| match &unit.stored.directory {
                    own if own == directory || file.as_bytes().starts_with(b"<") => file,
                    own => Name::new(&Path::new(own).join(file.as_str()).to_string_lossy()),
                },
            };
            let functions =
                joiner.add(unit.stored.text, &part, &base.target_machine, &mut diagnostics.sources_mut())?;
            for function in functions {
                let request = &mut joiner.module[function].attributes.request;
                if !request.is_empty() || unit.stored.digest != units[0].stored.digest {
                    *request = request_within(unit.stored, *request);
                }
            }
        }
        let mut module = joiner.module;
        let placed = units.iter().flat_map(|unit| &unit.candidate.placed).copied().collect();
        hide_symbols(&mut module, named_outside, &placed);
        self.recollection(units).compile(module, &self.settings, &diagnostics)
    }
}

/// Makes local whatever only the module itself can name, and leaves in its place what the user has placed.
fn hide_symbols(module: &mut Module, named_outside: &FxHashSet<&str>, placed: &FxHashSet<&str>) {
    let words = module.asm_words();
    // A call of a body for inlining reaches the real function by its name alone.
    let bodies = module.symbols.values().filter(|symbol| symbol.attributes.inline_only);
    let inlined: FxHashSet<Name> = bodies.map(|symbol| symbol.name).collect();
    for symbol in module.symbols.values_mut() {
        // The ordinary compilation has given that warning.
        symbol.attributes.warning = None;
        let (name, is_global) = (symbol.name, symbol.binding != Binding::Local);
        let is_placed = placed.contains(name.as_str()) || is_global && symbol.section.is_some();
        if is_placed && symbol.is_defined && symbol.attributes.inlining != Inlining::Always {
            symbol.attributes.inlining = Inlining::Never;
        }
        let is_exposed = is_placed
            || symbol.used
            || symbol.is_retained
            || symbol.common
            || symbol.is_indirect
            || named_outside.contains(name.as_str())
            || words.contains(name.as_bytes())
            || inlined.contains(&name)
            || rcc_rtl::is_runtime_routine(name.as_bytes());
        if symbol.is_defined && is_global && !is_exposed {
            (symbol.binding, symbol.visibility) = (Binding::Local, Visibility::Default);
        }
    }
}
