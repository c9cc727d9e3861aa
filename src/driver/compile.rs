//! From C or RTL to assembly or an object file.

use std::path::Path;

use rcc_asm::{ObjectWriter, Stream, TextWriter};
use rcc_base::{Arrange, Diagnostics};
use rcc_codegen::Unit;
use rcc_front::{Item, TranslationUnit};
use rcc_machine::{PositionIndependence, System};
use rcc_preprocess::{Preprocessor, PrintOptions};
use rcc_rtl::{Context, Module, TlsModel};

use super::input::{Kind, Source};
use super::options::Stage;
use super::vendors::names_architecture;
use super::{Error, Invocation, Result, flush, output};

/// The text of a `.su` file: a line for each function that was written out, in the order of the source.
fn stack_usage(module: &Module, unit: &Unit, diagnostics: &Diagnostics) -> String {
    let sources = diagnostics.sources();
    let mut functions: Vec<_> =
        unit.stack_usage.iter().filter_map(|(symbol, &usage)| Some((&module[symbol], usage?))).collect();
    functions.arrange_by_key(|(symbol, _)| sources.expansion_point(symbol.location));
    let lines = functions.into_iter().map(|(symbol, usage)| {
        let position = sources.position(sources.expansion_point(symbol.location));
        let place = position.map(|it| format!("{}:{}:{}:", it.file, it.line, it.column)).unwrap_or_default();
        format!("{place}{}\t{}\t{}\n", symbol.name, usage.bytes, if usage.is_dynamic { "dynamic" } else { "static" })
    });
    lines.collect()
}

/// The texts in which the unit may change the instruction set.
fn architecture_texts(unit: &TranslationUnit) -> impl Iterator<Item = &[u8]> {
    let targets = unit.functions.values().filter_map(|function| function.attributes.request.target);
    let at_file_scope =
        unit.items.iter().filter_map(|item| if let Item::Asm { text, .. } = item { Some(*text) } else { None });
    targets.chain(at_file_scope).chain(unit.asms.values().map(|asm| asm.template)).map(|text| text.as_bytes())
}

impl Invocation<'_> {
    /// The contents of the output file for `source`. Errors may be left in `diagnostics`.
    pub fn compile(&self, source: &Source, destination: &Path, diagnostics: &Diagnostics) -> Result<Vec<u8>> {
        let generate = |invocation: &Invocation, context: &mut Context| {
            let is_object = self.settings.stage > Stage::Compile && self.settings.code.only_passes.is_empty();
            let record = if is_object { self.record_of(context.module, diagnostics) } else { Vec::new() };
            let draft = if is_object { invocation.draft_of(context.module, diagnostics) } else { None };
            let mut product = invocation.generate(source, destination, context)?;
            if let Some(draft) = draft {
                draft.append_to(&mut product);
            }
            product.extend(record);
            Ok(product)
        };
        Ok(self.with_module(source, diagnostics, generate)?.unwrap_or_default())
    }

    /// Reads a file, and unless checking it is all that was asked, hands its module to `action`. That is also given the
    /// invocation with the vendors' descriptions that the file names.
    pub fn with_module<T>(
        &self,
        source: &Source,
        diagnostics: &Diagnostics,
        action: impl FnOnce(&Invocation, &mut Context) -> Result<T>,
    ) -> Result<Option<T>> {
        let run = |this: &Invocation, mut module: Module, overrides: rcc_rtl::Overrides| {
            flush(diagnostics)?;
            if this.settings.stage == Stage::Check {
                return Ok(None);
            }
            this.choose_tls_models(&mut module);
            let dump_stem = this.auxiliary(source, "").to_string_lossy().into_owned();
            let options = rcc_rtl::Options { dump_stem, ..this.settings.code.clone() };

            let context = Context::new(&mut module, &this.target_machine, &options, diagnostics);
            action(this, &mut context.with_overrides(&overrides)).map(Some)
        };
        if source.kind == Kind::Rtl {
            let bytes = source.read()?;
            return self.with_vendors([&bytes[..]], diagnostics, |this| {
                let module = this.read_rtl(source, &bytes, diagnostics)?;
                let requests = module.symbols.values().map(|symbol| (symbol.attributes.request, symbol.location));
                let overrides = this.overrides(requests, &this.settings.dialect, diagnostics);
                run(this, module, overrides)
            });
        }
        let unit = self.read_c(source, diagnostics)?;
        if self.settings.stage == Stage::Check {
            return Ok(None);
        }
        let texts: Vec<Vec<u8>> =
            architecture_texts(&unit).filter(|text| names_architecture(text)).map(Vec::from).collect();
        self.with_vendors(texts.iter().map(Vec::as_slice), diagnostics, |this| {
            let defined = unit.functions.values().filter(|function| function.body.is_some());
            let requests = defined.map(|function| (function.attributes.request, function.location));
            let overrides = this.overrides(requests, &unit.dialect, diagnostics);
            flush(diagnostics)?;
            let (machine, options) = (&this.target_machine, &this.settings.code);
            let coverage = this.coverage(source, diagnostics)?;
            let (module, coverage) = rcc_lower::lower_with_coverage(
                &unit,
                source.name(),
                machine,
                options,
                &overrides,
                diagnostics,
                coverage,
            );
            flush(diagnostics)?;
            this.write_notes(source, &coverage)?;
            drop(unit);
            run(this, module, overrides)
        })
    }

    pub fn generate(&self, source: &Source, destination: &Path, context: &mut Context) -> Result<Vec<u8>> {
        let (settings, machine, diagnostics) = (&self.settings, &self.target_machine, context.diagnostics);
        if !settings.code.only_passes.is_empty() {
            rcc_pipeline::run_only(context);
            return Ok(rcc_text::print_module(context.module, machine).into_bytes());
        }
        let wants_text = settings.stage == Stage::Compile || settings.saves_temporaries;
        let direct = self.integrated_assembler()?.take_if(|_| !wants_text && !self.assembler_reports().are_wanted());
        let mut stream: Box<dyn Stream> = match &direct {
            Some((machine, options)) => Box::new(ObjectWriter::new(machine, options, diagnostics)),
            None => {
                let mut options = self.assembler_options();
                // An option that only GNU as has sends the text there, and it knows no added instruction.
                if settings.stage != Stage::Compile && self.integrated_assembler()?.is_none() {
                    options.first_spelled_opcode = Some(rcc_tables::MACHINE.opcodes.len());
                }
                Box::new(TextWriter::new(machine, &options))
            }
        };
        let unit = rcc_pipeline::compile(context, &mut *stream);
        let text = stream.finish();
        if settings.lists_stack_usage && !diagnostics.has_errors() {
            output::write(&self.auxiliary(source, "su"), stack_usage(context.module, &unit, diagnostics).as_bytes())?;
        }
        if settings.code.records_calls && !diagnostics.has_errors() {
            let graph = super::call_graph::text(
                source.name().as_str(),
                context.module,
                &unit,
                settings.call_graph,
                diagnostics,
            );
            output::write(&self.auxiliary(source, "ci"), graph.as_bytes())?;
        }
        if settings.stage == Stage::Compile || direct.is_some() {
            return Ok(text);
        }
        flush(diagnostics)?;
        self.save_temporary(source, "s", &text)?;
        self.assemble(source, text, destination, diagnostics)
    }

    pub fn read_c(&self, source: &Source, diagnostics: &Diagnostics) -> Result<TranslationUnit> {
        for option in &self.settings.other_languages_options {
            let message = format!("command-line option '{option}' is valid for another language, but not for C");
            diagnostics.warning(rcc_base::Warning::Unnamed, rcc_base::Location::NONE, message);
        }
        let (preprocessing, bytes) = (self.preprocessor_options(source)?, source.read()?);
        if self.settings.saves_temporaries {
            // The second reading gives the same messages, so those of this one are dropped.
            let unheard = Diagnostics::default();
            let (text, _) =
                Preprocessor::print(source.name(), bytes.clone(), &preprocessing, PrintOptions::default(), &unheard);
            self.save_temporary(source, "i", &text)?;
        }
        for name in self.settings.lacking_warnings.iter().take_while(|_| !self.settings.warnings.hide_all) {
            diagnostics.note(
                rcc_base::Location::NONE,
                &format!("'-Werror={name}' has no effect, as rcc never gives that warning"),
            );
        }
        let mut preprocessor = Preprocessor::new(source.name(), bytes, &preprocessing, diagnostics);
        let mut unit = rcc_front::parse(&mut preprocessor, &self.settings.dialect, &self.target_machine, diagnostics);
        unit.macros = preprocessor.take_macro_notes();
        flush(diagnostics)?;
        rcc_flow::check(&unit, diagnostics);
        flush(diagnostics)?;
        self.write_dependencies(source, preprocessor.dependencies())?;
        Ok(unit)
    }

    fn read_rtl(&self, source: &Source, bytes: &[u8], diagnostics: &Diagnostics) -> Result<Module> {
        let outcome = rcc_text::read_module(
            &String::from_utf8_lossy(bytes),
            &self.target_machine,
            &mut diagnostics.sources_mut(),
        );
        let mut module = outcome.map_err(|(line, message)| {
            let start = diagnostics.sources_mut().add_file(source.name(), bytes.into());
            let offset =
                bytes.split_inclusive(|&byte| byte == b'\n').take(line.saturating_sub(1)).map(<[u8]>::len).sum();
            diagnostics.error(start.advanced(offset), message);
            Error::Reported
        })?;
        if self.settings.code.debug.level == 0 {
            module.declarations = Default::default();
            module.symbols.values_mut().filter_map(|symbol| symbol.function.as_mut()).for_each(|it| it.debug = None);
        }
        Ok(module)
    }

    /// Applies `-ftls-model`. A bare-metal program has no libraries to load, so the fastest model is its default.
    fn choose_tls_models(&self, module: &mut Module) {
        let target = self.target();
        let is_alone = target.system == System::BareMetal && target.position_independence == PositionIndependence::None;
        let Some(slowest) = self.settings.tls_model.or(is_alone.then_some(TlsModel::LocalExec)) else { return };
        for model in module.symbols.values_mut().filter_map(|symbol| symbol.tls.as_mut()) {
            *model = slowest.max(*model);
        }
    }
}
