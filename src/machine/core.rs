//! The model of a core, which the scheduler, the optimizer and the simulator share.
//!
//! An insn keeps the settings of its attributes, and not its latency. The reservations are tried on those settings when a
//! latency is first wanted, so a core or a reservation that is loaded later applies to the built-in insns too.

use std::sync::{Arc, OnceLock};

use crate::table::plain;
use crate::{Attribute, Expression, Id, InsnCode, Machine, Origin, Span, TargetMachine, Text};

plain! {
    /// From `define_core`. Its index is its value of the attribute `tune`.
    pub struct Core {
        pub name: Text,
        /// Other names that `-mtune` takes for it.
        pub aliases: Span<Text>,
        /// How many instructions may start in one cycle.
        pub issue: u8,
        /// The cycles that are added by a branch that is taken forward, by one that is taken backward, and by one that
        /// could go backward and does not.
        pub taken_branch: u8,
        pub backward_branch: u8,
        pub untaken_backward_branch: u8,
        /// The same for a jump to a label, and for one through a register.
        pub jump: u8,
        pub indirect_jump: u8,
        /// What is added where any of those leads to an instruction that lies across two words.
        pub straddling_target: u8,
        pub code_cache: Cache,
        pub data_cache: Cache,
        pub origin: Origin,
    }

    /// One with no lines never misses.
    pub struct Cache {
        pub lines: u32,
        pub line_bytes: u16,
        /// In cycles.
        pub miss: u16,
    }

    /// From `define_cpu_unit`, or from `define_reservation` if it has an expansion.
    pub struct Unit {
        pub name: Text,
        pub expansion: Text,
    }

    /// From `define_insn_reservation`.
    pub struct Reservation {
        pub name: Text,
        pub latency: u8,
        pub condition: Id<Expression>,
        pub uses: Span<UnitUse>,
        /// Of those whose conditions hold, the first of the highest rank counts.
        pub rank: u8,
    }

    /// One of some units is busy for a stretch of cycles, which are counted from the insn's issue.
    pub struct UnitUse {
        /// A bit for each row of the table of units.
        pub choices: u64,
        pub start: u16,
        pub cycles: u16,
    }

    /// What insns with the same attributes have in common.
    pub struct InsnClass {
        pub settings: Span<AttributeSetting>,
        pub alternative: u8,
    }

    pub struct AttributeSetting {
        pub attribute: Id<Attribute>,
        pub value: Id<Expression>,
    }
}

/// How an insn passes through the core.
#[derive(Clone, Copy, Debug)]
pub struct Timing {
    /// Cycles until its results are ready.
    pub latency: u8,
    pub uses: Span<UnitUse>,
}

impl Timing {
    pub const SIMPLE: Timing = Timing { latency: 1, uses: Span::EMPTY };
}

/// Indexed by class.
pub(crate) type Timings = Arc<[OnceLock<Timing>]>;

impl Machine {
    /// Every name that `-mtune` takes.
    pub fn core_names(&self) -> impl Iterator<Item = &str> {
        self.cores
            .iter()
            .flat_map(|core| std::iter::once(&core.name).chain(&self[core.aliases]))
            .map(|&name| &self[name])
    }

    /// A hyphen and an underscore are the same here, and `-series` may be left out.
    pub fn core_named(&self, name: &str) -> Option<Id<Core>> {
        let plain = |name: &str| name.trim_end_matches("-series").replace('-', "_");
        let is_named = |core: &Core| {
            std::iter::once(&core.name).chain(&self[core.aliases]).any(|&own| plain(&self[own]) == plain(name))
        };
        let of_processor = || self.find::<crate::Processor>(name).map(|id| self[id].core);
        self.cores.iter().rposition(is_named).map(Id::new).or_else(of_processor)
    }

    pub(crate) fn unknown_timings(&self) -> Timings {
        self.insn_classes.iter().map(|_| OnceLock::new()).collect()
    }
}

impl<'m> TargetMachine<'m> {
    /// The core that is tuned for.
    pub fn core(&self) -> &'m Core {
        &self.machine[self.tune]
    }

    #[inline]
    pub fn timing(&self, code: InsnCode) -> Timing {
        let class = self.machine[code].class;
        *self.timings[class.index()].get_or_init(|| self.find_timing(&self.machine[class], None))
    }

    /// What an insn like this one would take if it stated that latency.
    pub fn timing_with_latency(&self, code: InsnCode, latency: u8) -> Timing {
        self.find_timing(&self.machine[self.machine[code].class], Some(latency))
    }

    /// Cycles until the results are ready.
    #[inline]
    pub fn latency(&self, code: InsnCode) -> u32 {
        self.timing(code).latency.into()
    }

    /// The attribute `latency`, unless it is 0, overrules the reservation's.
    #[cold]
    fn find_timing(&self, class: &InsnClass, stated: Option<u8>) -> Timing {
        let mut values = AttributeValues { machine: self, class, known: vec![None; self.attributes.len()] };
        if let Some(tune) = self.find::<Attribute>("tune") {
            values.known[tune.index()] = Some(self.tune.index() as i64);
        }
        if let Some((latency, stated)) = self.find::<Attribute>("latency").zip(stated) {
            values.known[latency.index()] = Some(stated.into());
        }
        let fitting = self.reservations.iter().rev().filter(|reservation| values.of(reservation.condition) != 0);
        let mut timing = fitting
            .max_by_key(|reservation| reservation.rank)
            .map_or(Timing::SIMPLE, |reservation| Timing { latency: reservation.latency, uses: reservation.uses });
        let own = self.find("latency").map_or(0, |latency| values.attribute(latency));
        if own > 0 {
            timing.latency = own.min(u8::MAX.into()) as u8;
        }
        timing
    }
}

struct AttributeValues<'a> {
    machine: &'a TargetMachine<'a>,
    class: &'a InsnClass,
    known: Vec<Option<i64>>,
}

impl AttributeValues<'_> {
    fn attribute(&mut self, attribute: Id<Attribute>) -> i64 {
        if let Some(known) = self.known[attribute.index()] {
            return known;
        }
        // A setting that depends on itself finds this.
        self.known[attribute.index()] = Some(0);
        let setting = self.machine[self.class.settings].iter().find(|setting| setting.attribute == attribute);
        let value = self.of(setting.map_or(self.machine[attribute].default, |setting| setting.value));
        *self.known[attribute.index()].insert(value)
    }

    fn of(&mut self, expression: Id<Expression>) -> i64 {
        match self.machine[expression] {
            Expression::Attribute(attribute) => self.attribute(attribute),
            Expression::Alternative => self.class.alternative.into(),
            Expression::InRange { value, low, high } => (low..=high).contains(&self.of(value)).into(),
            Expression::Unary { operator, operand } => operator.apply(self.of(operand)),
            Expression::Binary { operator, left, right } => operator.apply(self.of(left), self.of(right)),
            Expression::Conditional { test, then, otherwise } => {
                let chosen = if self.of(test) != 0 { then } else { otherwise };
                self.of(chosen)
            }
            _ => self.machine.target_value(expression),
        }
    }
}
