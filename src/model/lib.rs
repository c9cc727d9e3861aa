//! Models: functions in C that say what instructions do.
//!
//! rcc [compiles](compile) a file of models as it would any other, with a wrapper for each that takes its opcode's operands.
//! The simulator [runs](run) the RTL as it was lowered, so that a wrong model is caught at its line. Once it has been
//! optimized, the same RTL shows which [`effects`] the instruction has, and is flattened into the formula by which it is
//! selected.

mod compile;
mod effects;
mod interface;
mod objects;
mod run;

use rcc_base::{Diagnostics, Location};
use rcc_gen::Description;
use rcc_machine::{FieldKind, Id, Machine, Mode, Model, ModelFile, OPERAND_LIMIT, OpcodeId, Target, TargetMachine};
use rcc_rtl::{Module, Symbol};

pub use compile::check_prototypes;
use interface::Interface;
pub use objects::Memory;
pub use run::{Fault, State};

/// How many times a model is run before it is trusted for selection, and when it is checked.
const QUICK_TRIALS: usize = 4;
const THOROUGH_TRIALS: usize = 200;

/// The models of one file.
pub struct Program {
    module: Module,
    entries: Vec<Entry>,
    headers: Vec<std::path::PathBuf>,
}

struct Entry {
    model: Id<Model>,
    interface: Interface,
    location: Location,
    wrapper: Symbol,
}

/// A register that an instruction writes: its position in the syntax, and a value with its mode.
pub type Written = (usize, Mode, u64);

/// Runs the models of a machine, each file of which is compiled when it is first needed.
pub struct Models<'m> {
    machine: &'m TargetMachine<'m>,
    diagnostics: Diagnostics,
    programs: Vec<(Program, State)>,
}

impl<'m> Models<'m> {
    pub fn new(machine: &'m TargetMachine<'m>) -> Models<'m> {
        Models { machine, diagnostics: Diagnostics::default(), programs: Vec::new() }
    }

    /// `operands` has the value of each of the opcode's operands. The text of a fault is a message with its place.
    pub fn run(
        &mut self,
        model: Id<Model>,
        operands: &[u64; OPERAND_LIMIT],
        memory: &mut dyn Memory,
    ) -> Result<Vec<Written>, Fault<String>> {
        let has_model = |(program, _): &(Program, State)| program.entries.iter().any(|entry| entry.model == model);
        if !self.programs.iter().any(has_model) {
            let programs = compile::programs(self.machine, self.machine[model].files, &self.diagnostics);
            self.programs.extend(programs.into_iter().map(|program| (program, State::default())));
        }
        let Some((program, state)) = self.programs.iter_mut().find(|it| has_model(it)) else {
            return Err(Fault::Wrong(self.diagnostics.take_output()));
        };
        program.run(model, state, operands, memory).map_err(|fault| match fault {
            Fault::Access => Fault::Access,
            Fault::Wrong(error) => {
                self.diagnostics.report(error);
                Fault::Wrong(self.diagnostics.take_output())
            }
        })
    }
}

fn files_of_models(machine: &TargetMachine, is_wanted: impl Fn(&Model) -> bool) -> Vec<rcc_machine::Span<ModelFile>> {
    let enabled = machine.models.iter().filter(|model| is_wanted(model) && machine.holds(machine[model.opcode].guard));
    let mut files: Vec<_> = enabled.map(|model| model.files).collect();
    files.dedup();
    files
}

/// Whether some opcode's effects, builtin and patterns wait for its model to be compiled.
pub fn has_unsettled(machine: &Machine) -> bool {
    machine.models.iter().any(|model| !model.is_settled)
}

/// Compiles the models that a target has, and completes their opcodes. Returns the headers that they include.
pub fn settle(machine: &mut Machine, target: &Target, diagnostics: &Diagnostics) -> Vec<std::path::PathBuf> {
    let (mut settled, mut formulas, mut headers) = (Vec::new(), Vec::new(), Vec::new());
    let target_machine = TargetMachine::new(machine, target.clone());
    for files in files_of_models(&target_machine, |model| !model.is_settled) {
        for program in compile::programs(&target_machine, files, diagnostics) {
            let mut optimized = compile::optimize(&program.module, &target_machine, diagnostics);
            for entry in &program.entries {
                let opcode = target_machine[entry.model].opcode;
                let effects = effects::infer(&optimized, entry);
                settled.push((entry.model, effects, entry.location));
                let is_function = !(effects.loads || effects.stores || effects.is_volatile);
                if target_machine[target_machine[opcode].notes].select && is_function {
                    program.try_out(&target_machine, entry, QUICK_TRIALS, diagnostics);
                    formulas
                        .push((entry.model, compile::formulas(&mut optimized, &target_machine, entry, diagnostics)));
                }
            }
            headers.extend(program.headers);
        }
    }
    if !diagnostics.has_errors() {
        for (model, formulas) in formulas {
            let stored: Vec<_> = formulas.iter().map(|formula| formula.store(machine)).collect();
            machine.row_mut(model).formulas = machine.add_all(stored);
        }
        rcc_gen::settle_models(machine, &settled, diagnostics);
    }
    headers
}

/// Runs each model from the one numbered `first` on, with many operands, and reports any that goes wrong. Returns the
/// opcodes that were tried.
pub fn try_out(machine: &TargetMachine, first: usize, diagnostics: &Diagnostics) -> Vec<OpcodeId> {
    let mut tried = Vec::new();
    let is_new = |model: &Model| machine.models[first..].contains(model);
    for program in
        files_of_models(machine, is_new).into_iter().flat_map(|files| compile::programs(machine, files, diagnostics))
    {
        for entry in &program.entries {
            program.try_out(machine, entry, THOROUGH_TRIALS, diagnostics);
            tried.push(machine[entry.model].opcode);
        }
    }
    tried
}

/// What an object must carry of the descriptions that it is compiled with. Their models are preprocessed for the target.
pub fn records(description: &Description, target: &Target) -> Vec<u8> {
    rcc_gen::carried::records(description, |path, source| compile::preprocessed(path, source, target))
}

/// Memory that holds zeros everywhere, and forgets what is stored.
struct Void;

impl Memory for Void {
    fn load(&mut self, _address: u64, _bytes: u32) -> Option<u64> {
        Some(0)
    }

    fn store(&mut self, _address: u64, _bytes: u32, _bits: u64) -> Option<()> {
        Some(())
    }
}

impl Program {
    fn try_out(&self, machine: &TargetMachine, entry: &Entry, trials: usize, diagnostics: &Diagnostics) {
        let (mut random, mut state) = (fastrand::Rng::with_seed(0), State::default());
        for _ in 0..trials {
            let mut operands = [0; OPERAND_LIMIT];
            for (operand, field) in operands.iter_mut().zip(machine.opcode_fields(machine[entry.model].opcode)) {
                let any = (random.i64(..) >> [0, 0, random.u32(..64), 63][random.usize(..4)]) as u64;
                let written =
                    |_| Some(field.written(random.u64(..) & Mode::DI.unsigned(-1) >> (64 - field.bits.max(1))));
                let fits = |&value: &i64| {
                    field.kind != FieldKind::Integer || field.store(value, machine.target.isa.xlen).is_some()
                };
                *operand = match field.kind {
                    FieldKind::Register => any,
                    _ => (0..THOROUGH_TRIALS).filter_map(written).find(fits).unwrap_or(field.minimum) as u64,
                };
            }
            if let Err(Fault::Wrong(error)) = self.run(entry.model, &mut state, &operands, &mut Void) {
                let read = entry.interface.inputs.iter().map(|&index| (index, operands[index]));
                let named = read.map(|(index, bits)| {
                    let field = &machine[machine[machine[machine[entry.model].opcode].operands][index].field];
                    format!("{} = {:#x}", &machine[field.name], machine.target.word_mode().unsigned(bits as i64))
                });
                return diagnostics.report(error.with_note(
                    entry.location,
                    format!("when it is run with {}", named.collect::<Vec<_>>().join(", ")),
                ));
            }
        }
    }
}
