//! `rcc-md verify`: checks the patterns on each target that brings some to light.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use crate::verifier::{Solver, Verdict, Verifier, claims};
use rcc_base::Diagnostics;
use rcc_machine::{Isa, Machine, Model, Target, TargetMachine};

/// Some patterns are for the lack of an extension, so each XLEN is tried bare, general, and with all that will go in.
fn instruction_sets(machine: &Machine) -> Vec<Isa> {
    let starts = ["rv32i", "rv32gc", "rv32imac_zfinx", "rv64i", "rv64gc", "rv64imac_zdinx"];
    let starts: Vec<Isa> = starts.iter().filter_map(|arch| machine.parse_arch(arch).ok()).collect();
    let add = |isa: Isa, name: &str| machine.modify_arch(&isa, &format!("+{name}")).unwrap_or(isa);
    let names = || machine.extensions.iter().map(|extension| &machine[extension.name]).filter(|&name| name != "e");
    let general = starts.iter().filter(|isa| isa.has("d"));
    let full = general.map(|isa| names().fold(isa.clone(), add));
    starts.iter().cloned().chain(full).collect()
}

/// Checks the patterns and the models from these numbers on. Returns the report, and whether all patterns were found right.
pub fn verify(
    machine: &Machine,
    first: (usize, usize),
    only: Option<Isa>,
    is_verbose: bool,
    diagnostics: &Diagnostics,
) -> (String, bool) {
    let mut solver = Solver::start();
    let (mut verdicts, mut models) = (BTreeMap::new(), BTreeSet::new());
    for isa in only.map_or_else(|| instruction_sets(machine), |isa| vec![isa]) {
        let (xlen, target) = (isa.xlen, TargetMachine::new(machine, Target::bare(isa)));
        let is_untried =
            |model: &Model| target.holds(machine[model.opcode].guard) && !models.contains(&(model.opcode, xlen));
        if !diagnostics.has_errors() && machine.models[first.1..].iter().any(is_untried) {
            models.extend(rcc_model::try_out(&target, first.1, diagnostics).into_iter().map(|opcode| (opcode, xlen)));
        }
        let mut verifier = Verifier::new(&target);
        for claim in claims(&target, first.0) {
            verdicts
                .entry((claim.pattern, claim.insn, xlen))
                .or_insert_with(|| verifier.verify(claim, solver.as_mut()));
        }
    }

    let mut report = String::new();
    let [mut proved, mut tested, mut exempt, mut wrong] = [0; 4];
    for (&(pattern, insn, xlen), verdict) in &verdicts {
        let (count, words) = match verdict {
            Verdict::Proved => (&mut proved, "proved".to_owned()),
            Verdict::Tested => (&mut tested, "tested".to_owned()),
            Verdict::Exempt(reason) => (&mut exempt, format!("exempt: {reason}")),
            Verdict::Wrong(example) => (&mut wrong, format!("wrong: {example}")),
        };
        *count += 1;
        if is_verbose || matches!(verdict, Verdict::Wrong(_)) {
            let alternative =
                insn.map(|insn| format!(", alternative {}", machine[insn].alternative)).unwrap_or_default();
            let (origin, name) = (machine.origin_text(machine[pattern].origin), &machine[machine[pattern].name]);
            let _ = writeln!(report, "{origin}: {name}{alternative}, RV{xlen}: {words}");
        }
    }
    for &(opcode, xlen) in models.iter().take(if diagnostics.has_errors() { 0 } else { usize::MAX }) {
        tested += 1;
        if is_verbose {
            let (origin, name) = (machine.origin_text(machine[opcode].origin), &machine[machine[opcode].mnemonic]);
            let _ = writeln!(report, "{origin}: the model of {name}, RV{xlen}: tested");
        }
    }
    let hint = if solver.is_some() { "" } else { " (install z3 for proofs)" };
    let _ = writeln!(report, "{proved} proved{hint}, {tested} tested, {exempt} exempt, {wrong} wrong");
    (report, wrong == 0)
}
