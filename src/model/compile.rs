//! From the source of models to RTL, and from that to formulas.

use std::os::unix::ffi::OsStrExt;

use rcc_base::{Diagnostic, Diagnostics, Dialect, Location, Name};
use rcc_front::TranslationUnit;
use rcc_machine::{Id, Mode, Model, ModelFile, Span, Target, TargetMachine};
use rcc_meaning::flatten::{self, Reader};
use rcc_meaning::formula::{Formula, Graph};
use rcc_preprocess::{EMBEDDED_DIRECTORY, Language, Preprocessor, PrintOptions, SearchPath, predefined_macros};
use rcc_rtl::analysis::{ControlFlow, Loops};
use rcc_rtl::{Context, Level, Module, Options, Overrides};

use crate::interface::{Interface, run_wrapper, value_wrapper};
use crate::{Entry, Program, run};

/// How many insns a model may take, with its loops unrolled, if it is to be selected.
const MOST_STEPS: u32 = 20_000;

fn dialect() -> Dialect {
    Dialect { hosted: false, strict_aliasing: false, wrapping_overflow: true, optimizing: true, ..Dialect::default() }
}

fn options() -> Options {
    Options { level: Level::O2, ..Options::default() }
}

fn preprocessing(target: &Target) -> rcc_preprocess::Options {
    rcc_preprocess::Options {
        dialect: dialect(),
        predefined: predefined_macros(Language::C, &dialect(), target, false),
        search_path: SearchPath::new(&[], &[], &[EMBEDDED_DIRECTORY.into()]),
        missing_header_advice: Some("a model is freestanding, and has only the compiler's own headers".into()),
        has_feature: rcc_front::has_feature,
        ..Default::default()
    }
}

/// The source with its headers in it, and no folder's name. A fault in it is reported where it is compiled.
pub fn preprocessed(path: &str, source: &str, target: &Target) -> String {
    let (options, unheard) = (preprocessing(target), Diagnostics::default());
    let (text, _) = Preprocessor::print(Name::new(path), source.into(), &options, PrintOptions::default(), &unheard);
    let without_folder = |line: &str| match (line.starts_with("# "), line.find('"'), line.rfind('/')) {
        (true, Some(quote), Some(slash)) => format!("{}{}\n", &line[..=quote], &line[slash + 1..]),
        _ => format!("{line}\n"),
    };
    String::from_utf8_lossy(&text).lines().map(without_folder).collect()
}

fn parse(
    machine: &TargetMachine,
    path: &str,
    source: String,
    diagnostics: &Diagnostics,
) -> (TranslationUnit, Vec<std::path::PathBuf>) {
    let options = preprocessing(&machine.target);
    let mut preprocessor = Preprocessor::new(Name::new(path), source.into_bytes(), &options, diagnostics);
    let unit = rcc_front::parse(&mut preprocessor, &dialect(), machine, diagnostics);
    let headers = preprocessor.dependencies().iter().filter(|header| !header.is_system);
    (unit, headers.map(|header| std::ffi::OsStr::from_bytes(header.path.as_bytes()).into()).collect())
}

/// Reports each builtin, from the one numbered `first` on, whose prototype cannot be read.
pub fn check_prototypes(machine: &TargetMachine, first: usize, diagnostics: &Diagnostics) {
    for builtin in
        machine.described_builtins[first..].iter().filter(|builtin| machine.holds(machine[builtin.opcode].guard))
    {
        let (name, prototype, heard) = (&machine[builtin.name], &machine[builtin.prototype], Diagnostics::default());
        parse(machine, name, format!("void __rcc_use(void) {{ {name}(); }}"), &heard);
        if heard.take_output().contains("cannot read the prototype") {
            let place = machine.origin_text(machine[builtin.opcode].origin);
            diagnostics
                .error(Location::NONE, format!("{place}: the prototype '{prototype}' has a type that is not known"));
        }
    }
}

/// Compiles the files of one description, with the models that the target has. Gives none after an error.
pub fn programs(machine: &TargetMachine, files: Span<ModelFile>, diagnostics: &Diagnostics) -> Vec<Program> {
    let enabled =
        machine.rows::<Model>().filter(|(_, model)| model.files == files && machine.holds(machine[model.opcode].guard));
    let mut missing: Vec<Id<Model>> = enabled.map(|(id, _)| id).collect();
    let programs: Vec<Program> =
        machine[files].iter().filter_map(|file| program(machine, file, &mut missing, diagnostics)).collect();
    if let (Some(&model), false) = (missing.first(), diagnostics.has_errors()) {
        let (place, name) = (machine.origin_text(machine[model].origin), &machine[machine[model].function]);
        diagnostics.error(Location::NONE, format!("{place}: no file of models defines a function '{name}'"));
    }
    if diagnostics.has_errors() { Vec::new() } else { programs }
}

/// Takes the models that the file defines out of `missing`.
fn program(
    machine: &TargetMachine,
    file: &ModelFile,
    missing: &mut Vec<Id<Model>>,
    diagnostics: &Diagnostics,
) -> Option<Program> {
    let (path, source) = (&machine[file.path], &machine[file.source]);
    let (unit, headers) = parse(machine, path, source.to_owned(), diagnostics);
    let mut found = Vec::new();
    for (function, definition) in unit.functions.iter().filter(|(_, function)| function.body.is_some()) {
        for model in missing.extract_if(.., |model| machine.is_text(machine[*model].function, definition.name.as_str()))
        {
            match Interface::new(machine, machine[model].opcode, &unit, function) {
                Ok(interface) => found.push((model, interface, definition.location)),
                Err(error) => diagnostics.report(error),
            }
        }
    }
    if diagnostics.has_errors() || found.is_empty() {
        return None;
    }

    let wrappers: String =
        found.iter().map(|(model, interface, _)| interface.wrappers(machine[*model].opcode)).collect();
    let (unit, _) = parse(machine, path, format!("{source}\n\n{wrappers}"), diagnostics);
    if diagnostics.has_errors() {
        return None;
    }
    let module = rcc_lower::lower(&unit, Name::new(path), machine, &options(), &Overrides::default(), diagnostics);
    check_freestanding(&module, diagnostics);
    let entry = |(model, interface, location): (Id<Model>, _, _)| {
        Some(Entry {
            model,
            interface,
            location,
            wrapper: module.lookup(Name::new(&run_wrapper(machine[model].opcode)))?,
        })
    };
    Some(Program { entries: found.into_iter().map(entry).collect::<Option<_>>()?, module, headers })
}

fn check_freestanding(module: &Module, diagnostics: &Diagnostics) {
    for function in module.symbols.values().filter_map(|symbol| symbol.function.as_deref()) {
        for data in function.layout.iter().flat_map(|&block| &function[block].insns).map(|&insn| &function[insn]) {
            let is_foreign =
                |symbol: &rcc_rtl::SymbolData| !symbol.is_defined && !run::is_provided(symbol.name.as_bytes());
            let named = data.arguments().iter().filter_map(|&argument| match function.kind(argument) {
                rcc_rtl::ValueKind::Symbol(symbol, _) => Some(&module[symbol]),
                _ => None,
            });
            if let Some(symbol) = named.into_iter().find(|symbol| is_foreign(symbol)) {
                return diagnostics.error(
                    data.location,
                    format!("a model is freestanding, and this file does not define '{}'", symbol.name),
                );
            } else if !run::can_run(data.op) {
                return diagnostics.error(
                    data.location,
                    "a model is plain C, with no asm, atomics, builtins of the target or variable arguments",
                );
            }
        }
    }
}

/// With every call inlined and every variable in a register that can be, but with its loops as they were.
pub fn optimize(module: &Module, machine: &TargetMachine, diagnostics: &Diagnostics) -> Module {
    let (mut module, options) = (module.clone(), options());
    rcc_pipeline::run_before(
        "meaning-early",
        &mut Context::new(&mut module, machine, &options, diagnostics),
        &mut |_, _, _| {},
    );
    module
}

/// What the model gives each register that it writes, from its opcode's inputs.
pub fn formulas(
    module: &mut Module,
    machine: &TargetMachine,
    entry: &Entry,
    diagnostics: &Diagnostics,
) -> Vec<Formula> {
    let (opcode, options) = (machine[entry.model].opcode, options());
    let context = Context::new(module, machine, &options, diagnostics);
    let is_input = |(index, field): &(usize, &rcc_machine::Field)| {
        entry.interface.inputs.contains(index)
            || matches!(field.kind, rcc_machine::FieldKind::Integer | rcc_machine::FieldKind::Keyword)
    };
    let inputs: Vec<usize> =
        machine.opcode_fields(opcode).enumerate().filter(is_input).map(|(index, _)| index).collect();

    let formula = |output: usize| {
        let function =
            context.module[context.module.lookup(Name::new(&value_wrapper(opcode, output)))?].function.as_deref()?;
        let flow = ControlFlow::of(function);
        let loops = Loops::of(&flow);
        let mut reader = Reader::new(function, &context, &flow, &loops);
        reader.checks_bounds = true;
        let flattened = reader.flatten(&flatten::Span {
            start: function.entry(),
            is_whole: true,
            end: None,
            kept: &[],
            budget: MOST_STEPS,
        })?;

        let (mut graph, parameters) = (Graph::default(), &function[function.entry()].parameters);
        let operand = |value: &rcc_rtl::Value| {
            let field = parameters.iter().position(|parameter| parameter == value)?;
            Some(graph.input(inputs.iter().position(|&input| input == field)?, Mode::DI))
        };
        let operands: Vec<_> = flattened.inputs.iter().map(operand).collect::<Option<_>>()?;
        let root = graph.apply(&flattened.graph.extract(*flattened.outputs.first()?), &operands);
        (entry.interface.outputs[output].1 == Mode::DI).then(|| graph.extract(root))
    };
    let formulas: Option<Vec<Formula>> = (0..entry.interface.outputs.len()).map(formula).collect();
    if formulas.is_none() && !diagnostics.has_errors() {
        let message = format!(
            "this model cannot be selected: that takes integers alone, tables that are static and constant, no other array, \
             and at most {MOST_STEPS} steps"
        );
        diagnostics.report(Diagnostic::error(entry.location, message));
    }
    formulas.unwrap_or_default()
}
