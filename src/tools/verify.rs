//! `rcc-md verify`: checks the patterns on each target that brings some to light.

use std::collections::BTreeMap;
use std::fmt::Write;

use rcc_machine::{Isa, Machine, Target, TargetMachine};
use rcc_simulator::verify::{Solver, Verdict, Verifier, claims};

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

/// Checks the patterns from number `first` on. Returns the report, and whether all were found right.
pub fn verify(machine: &Machine, first: usize, only: Option<Isa>, is_verbose: bool) -> (String, bool) {
    let mut solver = Solver::start();
    let mut verdicts = BTreeMap::new();
    for isa in only.map_or_else(|| instruction_sets(machine), |isa| vec![isa]) {
        let (xlen, target) = (isa.xlen, TargetMachine::new(machine, Target::bare(isa)));
        let mut verifier = Verifier::new(&target);
        for claim in claims(&target, first) {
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
    let hint = if solver.is_some() { "" } else { " (install z3 for proofs)" };
    let _ = writeln!(report, "{proved} proved{hint}, {tested} tested, {exempt} exempt, {wrong} wrong");
    (report, wrong == 0)
}
