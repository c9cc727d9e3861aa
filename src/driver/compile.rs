//! From C or RTL to assembly or an object file.

use std::path::Path;

use rcc_asm::{ObjectWriter, Stream, TextWriter};
use rcc_base::Diagnostics;
use rcc_front::TranslationUnit;
use rcc_machine::{PositionIndependence, System};
use rcc_preprocess::{Preprocessor, PrintOptions};
use rcc_rtl::{Module, TlsModel};

use super::input::{Kind, Source};
use super::options::Stage;
use super::{Error, Invocation, Result, flush, output};

/// The text of a `.su` file: a line for each function that was written out, in the order of the source.
fn stack_usage(module: &Module, diagnostics: &Diagnostics) -> String {
    let sources = diagnostics.sources();
    let mut functions: Vec<_> =
        module.symbols.values().filter_map(|symbol| Some((symbol, symbol.stack_usage?))).collect();
    functions.sort_by_key(|(symbol, _)| sources.expansion_point(symbol.location));
    let lines = functions.into_iter().map(|(symbol, usage)| {
        let position = sources.position(sources.expansion_point(symbol.location));
        let place = position.map(|it| format!("{}:{}:{}:", it.file, it.line, it.column)).unwrap_or_default();
        format!("{place}{}\t{}\t{}\n", symbol.name, usage.bytes, if usage.is_dynamic { "dynamic" } else { "static" })
    });
    lines.collect()
}

impl Invocation<'_> {
    /// The contents of the output file for `source`. Errors may be left in `diagnostics`.
    pub fn compile(&self, source: &Source, destination: &Path, diagnostics: &Diagnostics) -> Result<Vec<u8>> {
        let (settings, machine) = (&self.settings, &self.target_machine);
        let dump_stem = self.auxiliary(source, "").to_string_lossy().into_owned();
        let mut options = rcc_rtl::Options { dump_stem, ..settings.code.clone() };
        let (unit, module) = match source.kind {
            Kind::Rtl => (None, Some(self.read_rtl(source, diagnostics)?)),
            _ => self.read_c(source, &options, diagnostics)?.unzip(),
        };
        options.keeps_order |= unit.as_ref().is_some_and(|unit| unit.dialect.keeps_order);
        // Only the debugging information needs the tree from here on.
        let unit = unit.filter(|_| options.debug.level > 0);
        flush(diagnostics)?;
        let Some(mut module) = module.filter(|_| settings.stage != Stage::Check) else { return Ok(Vec::new()) };
        self.choose_tls_models(&mut module);
        if !options.only_passes.is_empty() {
            return Ok(rcc_pipeline::run_only(&mut module, machine, &options, diagnostics).into_bytes());
        }
        let direct =
            self.integrated_assembler()?.filter(|_| settings.stage != Stage::Compile && !settings.saves_temporaries);
        let mut stream: Box<dyn Stream> = match &direct {
            Some((machine, options)) => Box::new(ObjectWriter::new(machine, options, diagnostics)),
            None => Box::new(TextWriter::new(machine, &self.assembler_options())),
        };
        rcc_pipeline::compile(&mut module, machine, &options, diagnostics, &mut *stream);
        if let Some(unit) = unit.filter(|_| !diagnostics.has_errors()) {
            rcc_debug::describe(&unit, &mut module, self.target(), &options.debug, diagnostics, &mut *stream);
        }
        let text = stream.finish();
        if settings.lists_stack_usage && !diagnostics.has_errors() {
            output::write(&self.auxiliary(source, "su"), stack_usage(&module, diagnostics).as_bytes())?;
        }
        if settings.stage == Stage::Compile || direct.is_some() {
            return Ok(text);
        }
        flush(diagnostics)?;
        self.save_temporary(source, "s", &text)?;
        self.assemble(source, text, destination, diagnostics)
    }

    /// Parses and checks a file, and lowers it unless that is all that was asked.
    pub fn read_c(
        &self,
        source: &Source,
        options: &rcc_rtl::Options,
        diagnostics: &Diagnostics,
    ) -> Result<Option<(TranslationUnit, Module)>> {
        let (preprocessing, bytes) = (self.preprocessor_options(source)?, source.read()?);
        if self.settings.saves_temporaries {
            // The second reading gives the same messages, so those of this one are dropped.
            let unheard = Diagnostics::default();
            let (text, _) =
                Preprocessor::print(source.name(), bytes.clone(), &preprocessing, PrintOptions::default(), &unheard);
            self.save_temporary(source, "i", &text)?;
        }
        let mut preprocessor = Preprocessor::new(source.name(), bytes, &preprocessing, diagnostics);

        let unit = rcc_front::parse(&mut preprocessor, &self.settings.dialect, &self.target_machine, diagnostics);
        flush(diagnostics)?;
        self.write_dependencies(source, preprocessor.dependencies())?;
        drop(preprocessor);
        if self.settings.stage == Stage::Check {
            return Ok(None);
        }
        let mut module = rcc_lower::lower(&unit, &unit.dialect, &self.target_machine, options, diagnostics);
        module.source_name = source.name();
        Ok(Some((unit, module)))
    }

    fn read_rtl(&self, source: &Source, diagnostics: &Diagnostics) -> Result<Module> {
        let bytes = source.read()?;
        rcc_rtl::text::read_module(&String::from_utf8_lossy(&bytes), &self.target_machine).map_err(|(line, message)| {
            let start = diagnostics.sources_mut().add_file(source.name(), bytes[..].into());
            let offset =
                bytes.split_inclusive(|&byte| byte == b'\n').take(line.saturating_sub(1)).map(<[u8]>::len).sum();
            diagnostics.error(start.advanced(offset), message);
            Error::Reported
        })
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
