//! Checks an asm statement against what its instructions really do.
//!
//! The [`interface`] is what the statement declares. The assembler runs over the template with a stand-in register for
//! each operand, and the description turns what comes out into a [`program`] of reads, writes and jumps. [`flow`]
//! follows what each register holds along every path of that, and the [`rules`] compare the two.
//!
//! Findings never change the code, since some programs patch their templates at run time. A false alarm is worse than a
//! miss, so whatever cannot be followed makes the statement unknown, and silent.

mod flow;
mod interface;
mod program;
mod report;
mod rules;
mod surroundings;

use rcc_asm::Tracer;
use rcc_base::{Location, Warning};
use rcc_rtl::{AsmVerdict, Context, Function, Insn, Op};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Statement;
use interface::Interface;

const WARNINGS: [Warning; 7] = [
    Warning::AsmClobber,
    Warning::AsmEarlyclobber,
    Warning::AsmInputWritten,
    Warning::AsmMemory,
    Warning::AsmUninitialized,
    Warning::AsmUnwrittenOutput,
    Warning::AsmVolatile,
];

/// Checks each statement that has no verdict yet. It runs before inlining, when a statement is seen once and as it was
/// written, and again afterwards for those that needed the value of a constant.
pub fn run(context: &mut Context) {
    let mut checker = Checker { context, tracer: None, harmless: FxHashSet::default(), reported: FxHashSet::default() };
    let mut verdicts = FxHashMap::default();
    let mut functions: Vec<_> = context.module.symbols.values().filter(|symbol| !symbol.attributes.naked).collect();
    functions.sort_by_key(|symbol| symbol.location);
    for function in
        functions.iter().filter_map(|symbol| symbol.function.as_deref()).filter(|function| !function.asms.is_empty())
    {
        for &insn in function.layout.iter().flat_map(|&block| &function[block].insns) {
            let Op::Asm(asm) = function[insn].op else { continue };
            let (location, template) = (function[insn].location, function[asm].template_location);
            let is_open =
                context.module.asm_verdicts.get(&location).is_none_or(|&verdict| verdict == AsmVerdict::Unknown);
            if location != Location::NONE
                && is_open
                && WARNINGS.iter().any(|&warning| context.diagnostics.is_enabled(warning, template))
            {
                let verdict = checker.check(function, insn);
                verdicts.entry(location).and_modify(|known| *known = verdict.max(*known)).or_insert(verdict);
            }
        }
    }
    context.module.asm_verdicts.extend(verdicts);
}

struct Checker<'c, 'a> {
    context: &'c Context<'a>,
    tracer: Option<Tracer<'a>>,
    /// The statements that are clean whatever surrounds them. A macro makes the same one many times.
    harmless: FxHashSet<Interface>,
    /// By where the statement is spelled.
    reported: FxHashSet<(Location, Warning)>,
}

impl Checker<'_, '_> {
    fn check(&mut self, function: &Function, insn: Insn) -> AsmVerdict {
        let context = self.context;
        let Op::Asm(asm) = function[insn].op else { return AsmVerdict::Unknown };
        let statement = Statement { function, insn, asm: &function[asm] };
        if statement.asm.template.is_empty() {
            return AsmVerdict::Clean;
        }
        let Some(interface) = Interface::new(statement, context) else { return AsmVerdict::Unknown };
        if self.harmless.contains(&interface) {
            return AsmVerdict::Clean;
        }
        let tracer = self.tracer.get_or_insert_with(|| {
            // File-scope asm may define macros.
            let mut tracer = Tracer::new(context.machine, &rcc_asm::Options::default(), context.diagnostics);
            context.module.asms.iter().for_each(|(text, _)| drop(tracer.trace(text.as_bytes(), &[])));
            tracer
        });
        let steps = tracer.trace(&interface.text, &interface.stand_in_classes());
        let Some(program) = steps.and_then(|steps| program::build(&steps, &interface, context.machine)) else {
            return AsmVerdict::Unknown;
        };
        let mut findings = rules::findings(&program, &interface, context);
        if findings.is_empty() {
            self.harmless.insert(interface);
            return AsmVerdict::Clean;
        }
        findings.retain(|finding| {
            context.diagnostics.is_enabled(finding.warning(), statement.asm.template_location)
                && surroundings::matters(finding, statement)
        });
        let spelling = context.diagnostics.sources().spelling(function[insn].location);
        for finding in findings.iter().filter(|finding| self.reported.insert((spelling, finding.warning()))) {
            context.diagnostics.report(report::diagnostic(finding, &findings, statement, &interface, context));
        }
        if findings.is_empty() { AsmVerdict::Clean } else { AsmVerdict::Faulty }
    }
}
