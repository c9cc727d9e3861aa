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
mod meaning;
mod program;
mod report;
mod rules;
mod slips;
mod surroundings;

use rcc_asm::{Slip, Tracer};
use rcc_base::{Arrange, Location, Warning};
use rcc_rtl::{AsmVerdict, Function, Insn, Op, SymbolData};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Statement;
use crate::Context;
use interface::Interface;

const WARNINGS: [Warning; 10] = [
    Warning::AsmJump,
    Warning::AsmSection,
    Warning::AsmTrapVector,
    Warning::AsmClobber,
    Warning::AsmEarlyclobber,
    Warning::AsmInputWritten,
    Warning::AsmMemory,
    Warning::AsmUninitialized,
    Warning::AsmUnwrittenOutput,
    Warning::AsmVolatile,
];

/// What the checker has found so far.
#[derive(Default)]
pub struct Checks {
    has_run: bool,
    /// By the location of each statement.
    pub verdicts: FxHashMap<Location, AsmVerdict>,
    /// The statements that set a trap vector to a value which inlining may yet make known.
    vector_asms: FxHashSet<Location>,
}

impl Checks {
    /// Whether inlining could show anything more.
    pub fn is_complete(&self) -> bool {
        self.vector_asms.is_empty() && self.verdicts.values().all(|&verdict| verdict != AsmVerdict::Unknown)
    }
}

/// Checks each statement that has no verdict yet. It runs before inlining, when a statement is seen once and as it was
/// written, and again afterwards for those that needed the value of a constant or the address of a handler.
pub fn run(context: &mut Context) {
    let mut checker = Checker {
        context,
        tracer: None,
        harmless: FxHashSet::default(),
        reported: FxHashSet::default(),
        vector_asms: FxHashSet::default(),
    };
    let mut verdicts = FxHashMap::default();
    if !context.unit.asm_checks.has_run && !context.module.asms.is_empty() {
        checker.tracer();
    }
    let has_asms = |symbol: &&SymbolData| symbol.function.as_ref().is_some_and(|function| !function.asms.is_empty());
    let mut functions: Vec<_> = context.module.symbols.values().filter(has_asms).collect();
    functions.arrange_by_key(|symbol| symbol.location);
    for function in functions.iter().filter_map(|symbol| symbol.function.as_deref()) {
        for &insn in function.layout.iter().flat_map(|&block| &function[block].insns) {
            let Op::Asm(asm) = function[insn].op else { continue };
            let (location, template) = (function[insn].location, function[asm].template_location);
            let is_open = match context.unit.asm_checks.verdicts.get(&location) {
                None => !context.unit.asm_checks.has_run || !context.module[function.symbol].attributes.naked,
                Some(&verdict) => {
                    verdict == AsmVerdict::Unknown || context.unit.asm_checks.vector_asms.contains(&location)
                }
            };
            if location != Location::NONE
                && is_open
                && WARNINGS.iter().any(|&warning| context.diagnostics.is_enabled(warning, template))
            {
                let verdict = checker.check(function, insn);
                if !context.module[function.symbol].attributes.naked {
                    verdicts.entry(location).and_modify(|known| *known = verdict.max(*known)).or_insert(verdict);
                }
            }
        }
    }
    context.unit.asm_checks.vector_asms = checker.vector_asms;
    context.unit.asm_checks.has_run = true;
    context.unit.asm_checks.verdicts.extend(verdicts);
}

struct Checker<'c, 'a> {
    context: &'c Context<'a>,
    tracer: Option<Tracer<'a>>,
    /// The statements that are clean whatever surrounds them. A macro makes the same one many times.
    harmless: FxHashSet<Interface>,
    /// By where the statement is spelled.
    reported: FxHashSet<(Location, Warning)>,
    vector_asms: FxHashSet<Location>,
}

impl<'a> Checker<'_, 'a> {
    /// File-scope asm is read first, since it may define macros and labels.
    fn tracer(&mut self) -> &mut Tracer<'a> {
        let context = self.context;
        self.tracer.get_or_insert_with(|| {
            let mut tracer = Tracer::new(context.machine, &rcc_asm::Options::default(), context.diagnostics);
            let mut suspected = Vec::new();
            for asm in &context.module.asms {
                tracer.trace(asm.text.as_bytes(), &[]);
                suspected.extend(tracer.suspicions().into_iter().map(|suspicion| (asm.location, suspicion)));
            }
            for (location, suspicion) in suspected {
                if !context.unit.asm_checks.has_run
                    && slips::is_real(suspicion.slip(), tracer.judge(&suspicion), None, context)
                {
                    let location = context.diagnostics.sources().location_in_string(location, suspicion.offset());
                    context.diagnostics.report(suspicion.slip().diagnostic(location));
                }
            }
            tracer
        })
    }

    /// Reports the slips in the template that has just been traced. Returns `None` if it is free of any suspicion.
    fn report_slips(&mut self, statement: Statement, interface: &Interface) -> Option<AsmVerdict> {
        let (context, location) = (self.context, statement.function[statement.insn].location);
        let mut verdict = None;
        for suspicion in self.tracer().suspicions() {
            let (slip, known) = (suspicion.slip(), self.tracer().judge(&suspicion));
            let offset = interface.template_offset(suspicion.offset());
            let place = context.diagnostics.sources().location_in_string(statement.asm.template_location, offset);
            let is_real = slips::is_real(slip, known, Some((statement, interface)), context)
                && context.diagnostics.is_enabled(slip.warning(), place);
            let spelling = context.diagnostics.sources().spelling(location);
            if is_real && self.reported.insert((spelling, slip.warning())) {
                context.diagnostics.report(slip.diagnostic(place));
            } else if !is_real && matches!(slip, Slip::TrapVectorFrom(_)) {
                self.vector_asms.insert(location);
            }
            verdict = verdict.max(Some(if is_real { AsmVerdict::Faulty } else { AsmVerdict::Clean }));
        }
        verdict
    }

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
        let steps = self.tracer().trace(&interface.text, &interface.stand_in_classes());
        let by_slips = self.report_slips(statement, &interface);
        let is_judged = context
            .unit
            .asm_checks
            .verdicts
            .get(&function[insn].location)
            .is_some_and(|&verdict| verdict != AsmVerdict::Unknown);
        if is_judged || context.module[function.symbol].attributes.naked {
            return by_slips
                .max(context.unit.asm_checks.verdicts.get(&function[insn].location).copied())
                .unwrap_or(AsmVerdict::Clean);
        }
        let Some(program) = steps.and_then(|steps| program::build(&steps, &interface, context.machine)) else {
            return AsmVerdict::Unknown;
        };
        let mut findings = rules::findings(&program, &interface, context);
        if findings.is_empty() && by_slips.is_none() {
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
        if findings.is_empty() { by_slips.unwrap_or(AsmVerdict::Clean) } else { AsmVerdict::Faulty }
    }
}
