//! `rcc-md show` for patterns, and `rcc-md check`.

use rcc_machine::{
    Action, ArgumentKind, Code, ConstraintSet, Id, Insn, InsnCode, Machine, Mode, Pattern, Rtx, TargetMachine,
    TemplateLine,
};

use super::{availability, flagged, lack_text, section};

fn rtl_text(machine: &Machine, pattern: &Pattern, rtl: Id<Rtx>) -> String {
    let mut text = String::new();
    machine.write_rtx(&mut text, &machine[rtl], &mut |text, operand| {
        let is_output = machine[pattern.operands][operand.value as usize].role == rcc_machine::OperandRole::Scratch;
        *text += &format!("{}%{}", if is_output { "scratch" } else { "" }, operand.value);
        *text += &if operand.mode == Mode::Void { String::new() } else { format!(":{}", operand.mode) };
    });
    text
}

fn heading(machine: &Machine, pattern: &Pattern) -> String {
    let kind = match pattern.action {
        Action::Insns(_) => "insn",
        Action::Expand(_) => "expander",
        Action::Split(_) => "split",
        Action::Peephole(_) => "peephole",
    };
    if pattern.name.is_empty() { kind.into() } else { format!("{kind} {}", &machine[pattern.name]) }
}

pub fn show(machine: &TargetMachine<'_>, pattern: &Pattern) -> String {
    let predicates = machine[pattern.operands].iter().enumerate();
    let predicates = predicates
        .filter_map(|(number, operand)| Some(format!("%{number}: {}", &machine[machine[operand.predicate?].name])));
    let steps = if let Action::Expand(steps) = pattern.action { &machine[steps] } else { &[] };
    let facts = [
        ("rtl", rtl_text(machine, pattern, pattern.rtl)),
        ("predicates", predicates.collect::<Vec<_>>().join("\n")),
        ("condition", machine[pattern.condition_source].split_whitespace().collect::<Vec<_>>().join(" ")),
        ("emits", steps.iter().map(|step| format!("{}:{}", step.code, step.mode)).collect::<Vec<_>>().join(", ")),
        ("available", availability(machine, pattern.guard)),
        ("defined at", machine.origin_text(pattern.origin)),
    ];
    let is_shown = |&code: &InsnCode| machine.holds(machine[code].guard) || !machine.holds(pattern.guard);
    let alternatives = pattern.insns().ids().filter(is_shown).map(|code| alternative(machine, code));
    std::iter::once(section(&heading(machine, pattern), &facts)).chain(alternatives).collect()
}

fn constraint_text(machine: &Machine, constraints: Id<ConstraintSet>) -> String {
    machine[machine[constraints].members].iter().map(|&id| &machine[machine[id].name]).collect()
}

fn alternative(machine: &TargetMachine<'_>, code: InsnCode) -> String {
    let insn: &Insn = &machine[code];
    let outputs = machine.results(code).iter().map(|result| {
        let mark = if result.is_early_clobber { "&" } else { "" };
        format!("%{} {mark}{}", result.operand, constraint_text(machine, result.constraints))
    });
    let inputs = machine.arguments(code).iter().filter_map(|argument| {
        let place = match argument.kind {
            ArgumentKind::Base => return None,
            ArgumentKind::Tied(result) => format!("tied to %{}", machine.results(code)[usize::from(result)].operand),
            ArgumentKind::RegisterOrZero => constraint_text(machine, argument.constraints) + " or zero",
            _ => constraint_text(machine, argument.constraints),
        };
        Some(format!("%{} {place}", argument.operand))
    });
    let mnemonics = machine[insn.template].iter().filter_map(|line| match *line {
        TemplateLine::Instruction { opcodes, .. } => Some(&machine[machine[machine[opcodes][0]].mnemonic]),
        TemplateLine::Label(_) => None,
    });
    let flags = insn.flags;
    let properties = [
        (flags.loads, "loads"),
        (flags.stores, "stores"),
        (flags.is_volatile, "volatile"),
        (flags.is_branch, "branches"),
        (flags.is_call, "calls"),
        (flags.is_copy, "copies"),
    ];
    let kind = machine.attribute_values("type").nth(insn.kind.into()).unwrap_or_default();
    let facts = [
        ("  outputs", outputs.collect::<Vec<_>>().join(", ")),
        ("  inputs", inputs.collect::<Vec<_>>().join(", ")),
        ("  clobbers", super::register_ranges(machine, machine.clobbers(code))),
        ("  properties", flagged(&properties)),
        (
            "  attributes",
            format!("type {kind}, cost {}, length {}, latency {}", insn.cost, insn.length, machine.latency(code)),
        ),
    ];
    section(&format!("  alternative {}: {}", insn.alternative, mnemonics.collect::<Vec<_>>().join("; ")), &facts)
}

/// Says of each pattern from `first` on whether code can ever be given it. `meanings` has those that have a meaning, and
/// whether they can be selected by it.
pub fn check(machine: &TargetMachine<'_>, first: usize, meanings: &[(Id<Pattern>, bool)]) -> String {
    let is_opaque =
        |pattern: &Pattern| machine.meanings.iter().any(|it| it.opcode.is_some() && machine[it.pattern] == *pattern);
    let mut report = String::new();
    for copies in machine.patterns[first..].chunk_by(|left, right| left.origin == right.origin) {
        let has_meaning = meanings.iter().any(|&(id, is_usable)| is_usable && copies.contains(&machine[id]));
        let is_builtin =
            |pattern: &Pattern| machine.described_builtins.iter().any(|it| machine[it.pattern] == *pattern);
        // The shapes of one that is found by its meaning are of no interest unless code can have them.
        let is_shown = |pattern: &&Pattern| match is_opaque(pattern) {
            true => has_meaning || copies.len() == 1,
            false => {
                !has_meaning
                    || !copies.iter().any(is_opaque)
                    || is_builtin(pattern)
                    || obstacle(machine, pattern).is_none()
            }
        };
        let enabled = copies.iter().filter(|pattern| machine.holds(pattern.guard)).filter(is_shown);
        let fallback = if enabled.clone().next().is_none() { copies.first() } else { None };
        for pattern in enabled.chain(fallback) {
            if is_opaque(pattern) && machine.holds(pattern.guard) {
                let verdict = match pattern.insns().ids().any(|code| machine.has_wide_registers(code)) {
                    _ if !has_meaning => "never selected: its operands are not integers in x registers or accumulators",
                    true => "selected by its meaning, where other instructions can bring its values in and out",
                    false => "selected by its meaning",
                };
                report +=
                    &format!("{}: {}: {verdict}\n", machine.origin_text(pattern.origin), heading(machine, pattern));
                continue;
            }
            let verdict = match obstacle(machine, pattern) {
                Some(_) if has_meaning && !is_builtin(pattern) => "selected by its meaning".into(),
                _ if is_builtin(pattern) => "reached by its builtin".into(),
                Some(_) if is_opaque(pattern) => {
                    format!("off for this target: {}", lack_text(machine.lack(machine[pattern.guard].test)))
                }
                Some(obstacle) => format!("never selected: {obstacle}"),
                None if !machine.holds(pattern.guard) => {
                    format!("off for this target: {}", lack_text(machine.lack(machine[pattern.guard].test)))
                }
                None if pattern.written == pattern.rtl => "reachable".into(),
                None => "reachable, once put in canonical form".to_owned(),
            };
            report += &format!("{}: {}: {verdict}\n", machine.origin_text(pattern.origin), heading(machine, pattern));
            if pattern.written != pattern.rtl {
                report += &format!("  written  {}\n", rtl_text(machine, pattern, pattern.written));
            }
            report += &format!("  matches  {}\n", rtl_text(machine, pattern, pattern.rtl));
        }
    }
    report
}

/// What keeps the selector from ever seeing this shape.
fn obstacle(machine: &TargetMachine<'_>, pattern: &Pattern) -> Option<String> {
    if matches!(pattern.action, Action::Split(_) | Action::Peephole(_)) {
        return None;
    }
    let root = &machine[pattern.rtl];
    let effects = if root.code == Code::Parallel { &machine[root.children] } else { std::slice::from_ref(root) };
    let effects: Vec<_> = effects.iter().filter(|effect| effect.code != Code::Clobber).collect();
    if effects.len() > 2 {
        return Some("at most two effects are matched together".into());
    }
    if let Some(obstacle) = width_obstacle(machine, pattern, effects.len()) {
        return Some(obstacle.into());
    }
    effects.iter().find_map(|effect| match (effect.code, &machine[effect.children]) {
        (Code::Set, [_, source])
            if source.code == Code::Mem && effects.len() == 2 && effects.iter().all(|it| has_memory(machine, it)) =>
        {
            Some("two accesses to memory are not matched together".into())
        }
        (Code::Set, [destination, source]) => {
            let is_extension = matches!(source.code, Code::SignExtend | Code::ZeroExtend);
            let accessed = if is_extension { &machine[source.children][0] } else { source };
            let is_stored = destination.code == Code::Mem || is_only(machine, pattern, destination, Code::Mem);
            let is_plain = accessed.code == Code::Mem
                || accessed.code == Code::MatchOperand && (is_stored || is_only(machine, pattern, accessed, Code::Mem));
            let values = if is_plain { &machine[accessed.children] } else { std::slice::from_ref(source) };
            let hard =
                (destination.code == Code::Reg).then(|| "code names no hard registers until it is allocated".into());
            hard.or_else(|| {
                values
                    .iter()
                    .chain(&machine[destination.children])
                    .find_map(|value| value_obstacle(machine, pattern, value))
            })
        }
        (code, _) => Some(format!("C code has no '{code}' to match")),
    })
}

fn has_memory(machine: &Machine, rtx: &Rtx) -> bool {
    rtx.code == Code::Mem || machine[rtx.children].iter().any(|child| has_memory(machine, child))
}

fn size_of(machine: &Machine, rtx: &Rtx) -> usize {
    let own = usize::from(!matches!(rtx.code, Code::MatchOperand | Code::MatchDup | Code::MatchScratch));
    own + machine[rtx.children].iter().map(|child| size_of(machine, child)).sum::<usize>()
}

/// The selector sees only values that fit one register.
fn width_obstacle(machine: &TargetMachine<'_>, pattern: &Pattern, effects: usize) -> Option<&'static str> {
    fn has_illegal(machine: &TargetMachine<'_>, rtx: &Rtx) -> bool {
        !machine.abilities().is_legal(rtx.mode) || machine[rtx.children].iter().any(|child| has_illegal(machine, child))
    }
    let rtl = &machine[pattern.rtl];
    if size_of(machine, rtl) > rcc_machine::MAX_PLACES {
        return Some("it is too large to be matched by its shape");
    } else if !machine.holds(pattern.guard) || !has_illegal(machine, rtl) {
        return None;
    }
    let has_wide_operand = machine[pattern.operands].iter().any(|operand| !machine.abilities().is_legal(operand.mode));
    let has_groups = pattern.insns().ids().any(|code| machine[code].flags.has_groups);
    let is_one_float_operation = machine[rtl.children].last().is_some_and(|source| {
        machine[source.children].iter().all(|it| it.code == Code::MatchOperand)
            && machine[pattern.operands].iter().any(|it| it.mode.is_float())
    });
    match (effects, has_wide_operand) {
        (2.., _) => Some("two effects are matched together only if every value in them fits one register"),
        (_, true) if !has_groups => {
            Some("an operand is wider than a register; give it a pair, with (group 2) or the constraint R")
        }
        (_, true) if !has_memory(machine, rtl) && !is_one_float_operation => {
            Some("a pair is matched by its shape only in a load, a store or one operation on floats")
        }
        _ => None,
    }
}

fn is_only(machine: &Machine, pattern: &Pattern, rtx: &Rtx, code: Code) -> bool {
    let predicate =
        (rtx.code == Code::MatchOperand).then(|| machine[pattern.operands][rtx.value as usize].predicate).flatten();
    predicate.is_some_and(|predicate| machine[predicate].codes.only() == Some(code))
}

fn value_obstacle(machine: &Machine, pattern: &Pattern, rtx: &Rtx) -> Option<String> {
    let children = &machine[rtx.children];
    let has_constant = children
        .last()
        .is_some_and(|last| last.code == Code::ConstInt || is_only(machine, pattern, last, Code::ConstInt));
    let obstacle = match rtx.code {
        Code::Unspec | Code::UnspecVolatile => "C code has no unspecs; give the opcode a builtin",
        Code::Reg => "code names no hard registers until it is allocated",
        _ if rtx.code == Code::Mem || is_only(machine, pattern, rtx, Code::Mem) => {
            "a load is an insn of its own, which may only be extended"
        }
        _ if matches!(rtx.mode, Mode::QI | Mode::HI) => {
            "no value is narrower than SI; code has (and x MASK), or (ashiftrt (ashift x N) N)"
        }
        Code::ZeroExtract => "code has (and (lshiftrt x POSITION) MASK)",
        Code::SignExtract => "code has (ashiftrt (ashift x M) N)",
        Code::Minus if has_constant => "x - C becomes (plus x -C)",
        Code::Rotate if has_constant => "a rotation by a constant becomes rotatert",
        Code::Neg | Code::Not if children[0].code == rtx.code => "doing it twice becomes doing nothing",
        Code::Plus if children[1].code == Code::Neg => "(plus x (neg y)) becomes (minus x y)",
        Code::Minus if children[1].code == Code::Neg => "(minus x (neg y)) becomes (plus x y)",
        _ => return children.iter().find_map(|child| value_obstacle(machine, pattern, child)),
    };
    Some(obstacle.into())
}
