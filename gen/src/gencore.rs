//! Cores, their units, and the reservations that say how insns pass through them.

use rcc_machine::{Attribute, Cache, Core, Expression, Id, Reservation, Span, Unit, UnitUse};

use crate::Generator;
use crate::genattr;
use crate::syntax::{Form, Node, Result, comma_list};

/// How many parts the units of one reservation may have, with those of the reservations that it names.
const MOST_PARTS: u32 = 200;

const CLAUSES: [&str; 9] = [
    "issue",
    "taken_branch",
    "backward_branch",
    "jump",
    "indirect_jump",
    "straddling_target",
    "code_cache",
    "data_cache",
    "aliases",
];

fn cycles(clause: &mut Form<'_>) -> Result<u8> {
    Ok(clause.take("a number of cycles")?.integer_in(0..=255)? as u8)
}

/// `BYTES LINE CYCLES`
fn cache(clause: &mut Form<'_>) -> Result<Cache> {
    let bytes = clause.take("a size in bytes")?.integer_in(4..=1 << 24)?;
    let line_bytes = clause.take("the bytes of a line")?.integer_in(4..=bytes.min(4096))?;
    Ok(Cache { lines: (bytes / line_bytes) as u32, line_bytes: line_bytes as u16, miss: cycles(clause)?.into() })
}

/// `(define_core "NAME" CLAUSE...)`
pub fn define_core(generator: &mut Generator<'_>, form: &mut Form<'_>) -> Result<()> {
    let name = form.take("a name")?;
    let (name, origin) =
        (generator.new_name("core", name, |old: &Core| Some(old.origin))?, generator.origin(name.location));
    let (mut issue, mut taken_branch, mut straddling_target, mut aliases) = (1, 1, 0, Span::EMPTY);
    let (mut backward, mut jump, mut indirect_jump) = (None, None, None);
    let [mut code_cache, mut data_cache] = [Cache { lines: 0, line_bytes: 0, miss: 0 }; 2];
    for clause in form.remaining() {
        let mut clause = clause.form()?;
        match clause.name {
            "issue" => issue = clause.take("a number of instructions")?.integer_in(1..=16)? as u8,
            "taken_branch" => taken_branch = cycles(&mut clause)?,
            "backward_branch" => backward = Some((cycles(&mut clause)?, cycles(&mut clause)?)),
            "jump" => jump = Some(cycles(&mut clause)?),
            "indirect_jump" => indirect_jump = Some(cycles(&mut clause)?),
            "straddling_target" => straddling_target = cycles(&mut clause)?,
            "code_cache" => code_cache = cache(&mut clause)?,
            "data_cache" => data_cache = cache(&mut clause)?,
            "aliases" => {
                let names: Vec<_> = comma_list(clause.take("names")?.string()?).map(|it| generator.text(it)).collect();
                aliases = generator.machine.add_all(names);
            }
            other => return Err(clause.node.unknown("clause", other, CLAUSES)),
        }
        clause.finish()?;
    }
    let (backward_branch, untaken_backward_branch) = backward.unwrap_or((taken_branch, 0));
    let [jump, indirect_jump] = [jump, indirect_jump].map(|cycles| cycles.unwrap_or(taken_branch));
    generator.machine.add(Core {
        name,
        aliases,
        issue,
        taken_branch,
        backward_branch,
        untaken_backward_branch,
        jump,
        indirect_jump,
        straddling_target,
        code_cache,
        data_cache,
        origin,
    });
    let names: Vec<_> = generator.machine.cores.iter().map(|core| core.name).collect();
    let values = generator.machine.add_all(names);
    let tune = generator.machine.find::<Attribute>("tune").unwrap_or_else(|| {
        let name = generator.text("tune");
        generator.machine.add(Attribute { name, values, default: Expression::FALSE })
    });
    generator.machine.row_mut(tune).values = values;
    Ok(())
}

/// `(define_cpu_unit "NAME,NAME" "AUTOMATON")`
pub fn define_cpu_unit(generator: &mut Generator<'_>, form: &mut Form<'_>) -> Result<()> {
    comma_list(form.take("names")?.word()?).for_each(|name| _ = unit_named(generator, name));
    form.optional();
    Ok(())
}

/// `(define_reservation "NAME" "UNITS")`
pub fn define_reservation(generator: &mut Generator<'_>, form: &mut Form<'_>) -> Result<()> {
    let unit = unit_named(generator, form.take("a name")?.word()?);
    generator.machine.row_mut(unit).expansion = generator.text(form.take("units")?.string()?);
    Ok(())
}

/// `(define_insn_reservation "NAME" LATENCY TEST "UNITS")`
pub fn define_insn_reservation(generator: &mut Generator<'_>, form: &mut Form<'_>) -> Result<()> {
    let name = generator.new_name("reservation", form.take("a name")?, |_: &Reservation| None)?;
    let latency = form.take("a latency")?.integer_in(0..=255)? as u8;
    let condition = genattr::test(generator, form.take("a test")?)?;
    let uses = match form.optional() {
        Some(units) => UnitReader { generator, node: units, budget: MOST_PARTS }.read(units.string()?)?.uses,
        None => Vec::new(),
    };
    let tune = generator.machine.find::<Attribute>("tune").map(Expression::Attribute);
    let names_core = generator.mentions(condition, &|part| Some(part) == tune);
    let rank = 2 * u8::from(names_core) + u8::from(generator.is_extension);
    let uses = generator.share(&uses);
    generator.machine.add(Reservation { name, latency, condition, uses, rank });
    Ok(())
}

/// A unit need not have been declared.
fn unit_named(generator: &mut Generator<'_>, name: &str) -> Id<Unit> {
    generator.machine.find(name).unwrap_or_else(|| {
        let name = generator.text(name);
        generator.machine.add(Unit { name, expansion: Span::EMPTY })
    })
}

/// The units that are used over some cycles.
#[derive(Default)]
struct Stretch {
    uses: Vec<UnitUse>,
    cycles: u16,
}

/// Reads GCC's notation. From the loosest to the tightest, `,` goes on to the next cycle, `|` offers a choice, `+` takes
/// both, and `*` repeats.
struct UnitReader<'a, 'g> {
    generator: &'a mut Generator<'g>,
    node: &'a Node,
    budget: u32,
}

impl UnitReader<'_, '_> {
    fn read(&mut self, text: &str) -> Result<Stretch> {
        self.budget = self.budget.checked_sub(1).ok_or_else(|| self.node.error("these units have too many parts"))?;
        let text = text.trim();
        for operator in [',', '|', '+'] {
            if let Some((left, right)) = split_outside_parentheses(text, operator) {
                return Ok(combine(operator, self.read(left)?, self.read(right)?));
            }
        }
        if let Some((repeated, count)) = split_outside_parentheses(text, '*') {
            let count: u16 = count.trim().parse().map_err(|_| self.node.error("expected a number after '*'"))?;
            // A unit counts as busy from its first turn to its last.
            let mut stretch = self.read(repeated)?;
            let added = stretch.cycles.saturating_mul(count.saturating_sub(1));
            stretch.uses.iter_mut().for_each(|used| used.cycles = used.cycles.saturating_add(added));
            stretch.cycles = stretch.cycles.saturating_add(added);
            return Ok(stretch);
        }
        if let Some(inner) = text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')) {
            return self.read(inner);
        }
        if matches!(text, "" | "nothing") {
            return Ok(Stretch { uses: Vec::new(), cycles: 1 });
        }
        let unit = unit_named(self.generator, text);
        match self.generator.machine[self.generator.machine[unit].expansion].to_owned() {
            expansion if !expansion.is_empty() => self.read(&expansion),
            _ => {
                let choices = 1_u64.rotate_left(unit.index() as u32);
                Ok(Stretch { uses: vec![UnitUse { choices, start: 0, cycles: 1 }], cycles: 1 })
            }
        }
    }
}

fn combine(operator: char, mut left: Stretch, right: Stretch) -> Stretch {
    match operator {
        ',' => {
            let delay = left.cycles;
            left.uses
                .extend(right.uses.iter().map(|used| UnitUse { start: used.start.saturating_add(delay), ..*used }));
            left.cycles = delay.saturating_add(right.cycles);
        }
        // The choices are taken to have the shape of the first.
        '|' => left.uses.iter_mut().zip(right.uses).for_each(|(first, other)| first.choices |= other.choices),
        _ => {
            left.uses.extend(right.uses);
            left.cycles = left.cycles.max(right.cycles);
        }
    }
    left
}

/// Splits at the last such operator.
fn split_outside_parentheses(text: &str, operator: char) -> Option<(&str, &str)> {
    let mut depth = 0;
    let (position, _) = text.char_indices().rev().find(|&(_, character)| {
        depth += i32::from(character == ')') - i32::from(character == '(');
        depth == 0 && character == operator
    })?;
    Some((&text[..position], &text[position + 1..]))
}
