//! Compiles a joined module. A large one is divided once the passes across calls have run, and each part is compiled from
//! its own text, since a thread shares no names with another.

use std::path::PathBuf;

use rcc_base::{Diagnostics, Location, Name, Request};
use rcc_machine::Machine;
use rcc_rtl::{Context, Module, Override, Overrides};

use super::stored::Stored;
use crate::input::{Kind, Source};
use crate::options::{self, Settings};
use crate::{Error, Invocation, Result, threads};

/// What any thread needs in order to compile as the objects of a set were compiled.
pub struct Recollection<'a, 'm> {
    pub machine: &'m Machine,
    pub description_files: &'a [PathBuf],
    pub carried_descriptions: Option<&'a [u8]>,
    /// The first has the options for the module as a whole.
    pub units: Vec<&'a Stored>,
}

pub struct Compiled {
    pub objects: Vec<Vec<u8>>,
    /// The global symbols that only those objects may name.
    pub shared: Vec<String>,
}

/// A function from a file with other options than the first is taken to have asked for those itself.
pub fn request_within(unit: &Stored, asked: Request) -> Request {
    let optimize = format!("{},{}", unit.digest, asked.optimize.map_or("", Name::as_str));
    Request { optimize: Some(Name::new(&optimize)), ..asked }
}

fn check(diagnostics: &Diagnostics) -> Result {
    if !diagnostics.has_errors() {
        return Ok(());
    }
    Err(diagnostics.take_output().lines().find(|line| line.contains("error: ")).unwrap_or_default().into())
}

impl<'m> Recollection<'_, 'm> {
    pub fn invocation(&self, unit: &Stored) -> Result<Invocation<'m>> {
        let mut settings = Settings::default();
        options::parse(&mut settings, unit.options.iter().map(Into::into).collect())?;
        settings.carried_descriptions = self.carried_descriptions.map(Into::into);
        Invocation::new(settings, self.machine, self.description_files.to_vec())
    }

    fn whole_invocation(&self) -> Result<Invocation<'m>> {
        let mut invocation = self.invocation(self.units[0])?;
        invocation.settings.code.debug.directory = self.units[0].directory.clone().into_bytes();
        invocation.settings.code.is_linked = true;
        Ok(invocation)
    }

    /// The meanings of the requests that [`request_within`] has made.
    fn overrides(&self, module: &Module, whole: &Invocation, diagnostics: &Diagnostics) -> Result<Overrides<'m>> {
        let mut overrides = Overrides::default();
        for request in module.symbols.values().map(|symbol| symbol.attributes.request) {
            let Some((digest, optimize)) = request.optimize.and_then(|text| text.as_str().split_once(',')) else {
                continue;
            };
            let unit = self.units.iter().find(|unit| unit.digest == digest);
            let (Some(unit), false) = (unit, overrides.contains_key(&request)) else { continue };
            let asked = Request { optimize: (!optimize.is_empty()).then(|| Name::new(optimize)), ..request };
            let invocation = self.invocation(unit)?;
            let own =
                invocation.overrides([(asked, Location::NONE)].into_iter(), &invocation.settings.dialect, diagnostics);
            let Invocation { target_machine: machine, settings: Settings { code: options, dialect, .. }, .. } =
                invocation;
            let mut own = own.into_values().next().unwrap_or(Override { machine, options, dialect });
            own.options.debug = whole.settings.code.debug.clone();
            overrides.insert(request, own);
        }
        Ok(overrides)
    }

    fn with_context<T>(
        &self,
        whole: &Invocation,
        module: &mut Module,
        diagnostics: &Diagnostics,
        action: impl FnOnce(&mut Context) -> Result<T>,
    ) -> Result<T> {
        let overrides = self.overrides(module, whole, diagnostics)?;
        let context = Context::new(module, &whole.target_machine, &whole.settings.code, diagnostics);
        let outcome = action(&mut context.with_overrides(&overrides));
        check(diagnostics).and(outcome)
    }

    /// `link` has the options of the link's own command.
    pub fn compile(&self, mut module: Module, link: &Settings, diagnostics: &Diagnostics) -> Result<Compiled> {
        let mut whole = self.whole_invocation()?;
        whole.settings.code.part_size = link.code.part_size;
        self.with_context(&whole, &mut module, diagnostics, |context| {
            let Some(partition) = rcc_pipeline::divide(context) else {
                return Ok(Compiled { objects: vec![generate(&whole, context)?], shared: Vec::new() });
            };
            check(diagnostics)?;
            let (common, texts) =
                rcc_text::print_parts(context.module, self.machine, &diagnostics.sources(), &partition.needs);
            let compile_part = |whole: &Invocation, part: usize| {
                let (diagnostics, text) = (Diagnostics::default(), [&*common, &texts[part]].concat());
                let module = rcc_text::read_module(&text, &whole.target_machine, &mut diagnostics.sources_mut());
                let mut module = module.map_err(|(_, message)| Error::Message(message))?;
                module.become_part(part, &partition.owners);
                self.with_context(whole, &mut module, &diagnostics, |context| generate(whole, context))
            };
            let objects = threads::share(texts.len(), link.link_threads, || self.whole_invocation(), compile_part)?;
            Ok(Compiled { objects, shared: partition.shared.iter().map(Name::to_string).collect() })
        })
    }
}

fn generate(invocation: &Invocation, context: &mut Context) -> Result<Vec<u8>> {
    let source = Source { path: context.module.source_name.as_str().into(), kind: Kind::Rtl };
    invocation.generate(&source, &source.product("o"), context)
}
