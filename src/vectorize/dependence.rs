//! Makes sure that doing several turns at once keeps the order of every two accesses that may touch the same bytes.
//!
//! A vector access does all its lanes before the next access starts. If a later access of the body meets what an earlier
//! one touches some turns on, the two must change places, or else a group must have fewer lanes than that distance. What
//! cannot be told now is tested before the loop.

use rcc_base::Arrange;
use rcc_machine::Code;
use rcc_opt::loops::linear::Linear;

use crate::graph::{Kind, Node, fits};
use crate::program::{Access, Outcome, Program, Walk, refusal};

/// A distance of more turns than this is no limit on any group.
const MOST_LANES: i128 = 1 << 16;

/// Accesses that stay in place are tested together if they are this near.
const NEIGHBOURHOOD: i128 = 64;

#[derive(Clone, Copy)]
pub struct Terms<'a> {
    /// The number of the last turn, and the most that it can be.
    pub count: Option<(&'a Linear, u64)>,
    pub may_reorder: bool,
    /// A pragma says that what cannot be told apart is apart.
    pub is_independent: bool,
    pub is_nest: bool,
}

/// Returns how many tests it has added.
pub fn check(program: &mut Program, terms: Terms) -> Outcome<usize> {
    let (accesses, before) = (program.accesses.clone(), program.preconditions.len());
    let mut checker = Checker { program, terms, accesses: &accesses };
    for (index, later) in accesses.iter().enumerate() {
        if later.is_store {
            checker.alone(later)?;
        }
        for earlier in accesses[..index].iter().filter(|earlier| earlier.is_store || later.is_store) {
            checker.pair(earlier, later)?;
        }
    }
    Ok(program.preconditions.len() - before)
}

struct Checker<'p, 'a> {
    program: &'p mut Program,
    terms: Terms<'a>,
    accesses: &'p [Access],
}

/// The bytes that an access and its neighbours touch in one turn. One test then serves all the fields of a structure.
struct Record {
    walk: Walk,
    size: i128,
    /// The position of the first of those accesses.
    rank: usize,
}

fn size(access: &Access) -> i128 {
    access.scalar.mode.bytes().into()
}

fn greatest_divisor(first: i128, second: i128) -> i128 {
    if second == 0 { first.abs() } else { greatest_divisor(second, first % second) }
}

/// The constant that `form` is `unit` times.
fn multiple(form: &Linear, unit: &Linear) -> Option<i64> {
    let &(term, factor) = unit.terms.first()?;
    let times = form.terms.iter().find(|own| own.0 == term).map_or(0, |own| own.1).checked_div(factor)?;
    (unit.times(times) == *form).then_some(times)
}

impl Checker<'_, '_> {
    fn most_turns(&self) -> i128 {
        self.terms.count.map_or(u64::MAX, |count| count.1).into()
    }

    fn limit(&mut self, distance: i128, access: &Access) -> Outcome<()> {
        if distance < 2 {
            return Err(refusal("a turn touches memory that its neighbour stores to", Some(access.location)));
        } else if distance <= self.most_turns().min(MOST_LANES) {
            self.program.most_lanes =
                Some(self.program.most_lanes.map_or(distance as u64, |most| most.min(distance as u64)));
        }
        Ok(())
    }

    /// The lanes of a store with a stride are written in no particular order.
    fn alone(&mut self, store: &Access) -> Outcome<()> {
        let Some(walk) = &store.walk else {
            return if self.terms.is_nest { Err(self.unknown(store)) } else { Ok(()) };
        };
        match walk.step.as_constant() {
            Some(step) if i128::from(step).abs() < size(store) => return Err(self.unknown(store)),
            Some(_) => {}
            None => {
                let step = self.program.form(&walk.step);
                let shifted = self.program.graph.with_constant(Code::Plus, step, size(store) as i64 - 1);
                let span = self.program.word_constant(2 * size(store) as i64 - 1);
                self.program.require(Code::Geu, shifted, span);
            }
        }
        if walk.inner.is_some() {
            self.in_nest(store, store).unwrap_or_else(|| self.unless_independent(store))
        } else {
            Ok(())
        }
    }

    fn unknown(&self, access: &Access) -> crate::program::Refusal {
        let reason =
            "a store may touch what another turn uses; 'restrict' or '#pragma GCC ivdep' would say that it does not";
        refusal(reason, Some(access.location))
    }

    fn unless_independent(&self, access: &Access) -> Outcome<()> {
        if self.terms.is_independent { Ok(()) } else { Err(self.unknown(access)) }
    }

    fn pair(&mut self, earlier: &Access, later: &Access) -> Outcome<()> {
        let (Some(first), Some(second)) = (&earlier.reference, &later.reference) else {
            return Err(self.unknown(later));
        };
        let in_order = (earlier.node, later.node);
        if first.base != second.base && !first.untyped().may_alias(&second.untyped()) {
            return Ok(());
        }
        // Types show only that a load does not need an earlier store.
        let has_load_first = !earlier.is_store || !later.is_store && self.terms.may_reorder;
        if first.base != second.base && !first.may_alias(second) && has_load_first && !self.terms.is_nest {
            self.program.order.push(if earlier.is_store { (later.node, earlier.node) } else { in_order });
            return Ok(());
        }
        if let (Some(own), Some(other)) = (&earlier.walk, &later.walk) {
            let distance = other.base.minus(&own.base);
            if self.are_apart(earlier, later, &distance) {
                return Ok(());
            } else if self.terms.is_nest {
                if let Some(outcome) = self.in_nest(earlier, later) {
                    self.program.order.push(in_order);
                    return outcome;
                }
            } else if own.step == other.step
                && let Some(outcome) = self
                    .as_records(earlier, later, &distance)
                    .or_else(|| self.in_step(earlier, later, &own.step, &distance))
            {
                return outcome;
            }
        }
        if self.terms.is_independent {
            self.program.order.push(in_order);
            return Ok(());
        }
        let mut pair = [earlier, later];
        pair.arrange_by_key(|access| self.record(access).map(|record| record.rank));
        let [Some((own_start, own_size)), Some((other_start, other_size))] = pair.map(|access| self.extent(access))
        else {
            return Err(self.unknown(if later.is_store { later } else { earlier }));
        };
        let graph = &mut self.program.graph;
        let (gap, span) =
            (graph.binary(Code::Minus, own_start, other_start), graph.binary(Code::Plus, own_size, other_size));
        let gap = graph.binary(Code::Plus, gap, own_size);
        let [gap, span] = [gap, span].map(|it| graph.with_constant(Code::Minus, it, 1));
        self.program.require(Code::Geu, gap, span);
        Ok(())
    }

    fn record(&self, access: &Access) -> Option<Record> {
        let walk = access.walk.as_ref()?;
        let window =
            walk.step.as_constant().map_or(0, |step| if step == 0 { NEIGHBOURHOOD } else { i128::from(step).abs() });
        let (mut start, mut end, mut rank) = (0, size(access), usize::MAX);
        for (index, other) in self.accesses.iter().enumerate() {
            if let Some(theirs) = other.walk.as_ref().filter(|it| (&it.step, &it.inner) == (&walk.step, &walk.inner))
                && let Some(offset) = theirs.base.beyond(&walk.base).map(i128::from)
                && (offset == 0 || offset.abs() < window)
            {
                (start, end, rank) = (start.min(offset), end.max(offset + size(other)), rank.min(index));
            }
        }
        Some(Record { walk: Walk { base: walk.base.offset(start as i64), ..walk.clone() }, size: end - start, rank })
    }

    /// For fields of two arrays that move by one step. If a group's records do not meet, they may be accessed in any order.
    fn as_records(&mut self, earlier: &Access, later: &Access, distance: &Linear) -> Option<Outcome<()>> {
        let mut records = [self.record(earlier)?, self.record(later)?];
        let step = records[0].walk.step.as_constant().filter(|&step| step > 0)?;
        let are_single = records[0].size == size(earlier) && records[1].size == size(later);
        if are_single || distance.as_constant().is_some() || self.terms.is_independent {
            return None;
        }
        records.arrange_by_key(|record| record.rank);
        let [own_excess, other_excess] = [0, 1].map(|index| (records[index].size as i64 - step).max(0));
        let gap = self.program.form(&records[0].walk.base.minus(&records[1].walk.base).offset(own_excess - 1));
        let (lanes, graph) = (self.program.longest_length(), &mut self.program.graph);
        let travel = graph.with_constant(Code::Mult, lanes, step);
        let (gap, span) = (graph.binary(Code::Plus, gap, travel), graph.binary(Code::Plus, travel, travel));
        let span = graph.with_constant(Code::Plus, span, own_excess + other_excess - 1);
        self.program.require(Code::Geu, gap, span);
        Some(Ok(()))
    }

    /// The least and the greatest offset from its base that a walk reaches, if its steps are constants.
    fn reach(&self, walk: &Walk) -> Option<(i128, i128)> {
        let outer = i128::from(walk.step.as_constant()?).saturating_mul(self.most_turns());
        let inner = match &walk.inner {
            Some((_, step, last)) => i128::from(step.as_constant()?)
                .saturating_mul(last.as_constant().map_or(u64::MAX, |it| it as u64).into()),
            None => 0,
        };
        Some((outer.min(0).saturating_add(inner.min(0)), outer.max(0).saturating_add(inner.max(0))))
    }

    /// No object goes round the end of the address space, so neither does a walk.
    fn are_apart(&self, first: &Access, second: &Access, distance: &Linear) -> bool {
        let reach = |access: &Access| self.reach(access.walk.as_ref()?);
        let (Some(distance), Some(own), Some(other)) =
            (distance.as_constant().map(i128::from), reach(first), reach(second))
        else {
            return false;
        };
        own.1.saturating_add(size(first)) <= other.0.saturating_add(distance)
            || other.1.saturating_add(distance + size(second)) <= own.0
    }

    /// For two accesses that move by one step.
    fn in_step(&mut self, earlier: &Access, later: &Access, step: &Linear, distance: &Linear) -> Option<Outcome<()>> {
        // The later access of turn `n` meets the earlier one of turn `n + ahead`, for each `ahead` in this range.
        let (least, most) = match (step.as_constant().map(i128::from), distance.as_constant().map(i128::from)) {
            (Some(0), _) => return None,
            (Some(step), Some(distance)) => {
                let (low, high) = (distance - size(earlier) + 1, distance + size(later) - 1);
                let (low, high) = if step > 0 { (low, high) } else { (-high, -low) };
                (-(-low).div_euclid(step.abs()), high.div_euclid(step.abs()))
            }
            (Some(step), None) => {
                self.program.order.push((earlier.node, later.node));
                if !self.terms.is_independent {
                    self.test_distance([size(earlier), size(later)], step, distance);
                }
                return Some(Ok(()));
            }
            (None, _) if size(earlier) == size(later) => multiple(distance, step).map(|it| (it.into(), it.into()))?,
            (None, _) => return None,
        };
        if least > most {
            return Some(Ok(()));
        } else if least > 0 && self.terms.may_reorder {
            self.program.order.push((later.node, earlier.node));
            return Some(Ok(()));
        }
        self.program.order.push((earlier.node, later.node));
        Some(if most > 0 { self.limit(least.max(1), later) } else { Ok(()) })
    }

    /// The later access must not meet the earlier one of another lane of its group that is ahead of it.
    fn test_distance(&mut self, sizes: [i128; 2], step: i128, distance: &Linear) {
        let (distance, [earlier, later]) =
            if step > 0 { (distance.clone(), sizes) } else { (distance.times(-1), [sizes[1], sizes[0]]) };
        let nearest = self.program.form(&distance.offset((later - step.abs() - 1) as i64));
        let lanes = self.program.longest_length();
        let span = self.program.graph.with_constant(Code::Mult, lanes, step.abs() as i64);
        let span = self.program.graph.with_constant(Code::Plus, span, (earlier + later - 2 * step.abs()).max(0) as i64);
        self.program.require(Code::Geu, nearest, span);
    }

    /// Around inner loops, lanes must not meet at all. They meet where their distance is a multiple of every inner step.
    fn in_nest(&mut self, earlier: &Access, later: &Access) -> Option<Outcome<()>> {
        let (own, other) = (earlier.walk.as_ref()?, later.walk.as_ref()?);
        if own.step != other.step {
            return None;
        }
        let step = i128::from(own.step.as_constant()?);
        let distance = i128::from(other.base.beyond(&own.base)?);
        let mut period = 0;
        for (_, inner_step, _) in [own, other].into_iter().filter_map(|walk| walk.inner.as_ref()) {
            period = greatest_divisor(period, inner_step.as_constant()?.into());
        }
        let meets = |ahead: i128| {
            let gap = distance - step * ahead;
            let gaps = if period == 0 { [gap; 2] } else { [gap.rem_euclid(period), gap.rem_euclid(period) - period] };
            gaps.into_iter().any(|gap| -size(later) < gap && gap < size(earlier))
        };
        let nearest = (1..=self.most_turns().min(MOST_LANES)).find(|&ahead| meets(ahead) || meets(-ahead));
        Some(nearest.map_or(Ok(()), |nearest| self.limit(nearest, later)))
    }

    /// The lowest address that an access touches in the whole loop, and how many bytes it spans from there.
    fn extent(&mut self, access: &Access) -> Option<(Node, Node)> {
        let record = self.record(access);
        let mut span = self.program.word_constant(record.as_ref().map_or(size(access), |record| record.size) as i64);
        let Some(Record { walk, .. }) = &record else {
            let data = self.program.graph[access.node].clone();
            let (&[.., base, offsets], graph) = (&data.operands[..], &mut self.program.graph) else { return None };
            let known = graph.known(offsets);
            let is_table = fits(known, rcc_machine::Mode::SI, true)
                && i128::from(known.max) - i128::from(known.min) < MOST_LANES << 3;
            let is_fixed = matches!(graph[base].kind, Kind::Fixed(_) | Kind::Form(_));
            return (is_table && is_fixed).then(|| {
                (
                    graph.with_constant(Code::Plus, base, known.min),
                    graph.with_constant(Code::Plus, span, known.max - known.min),
                )
            });
        };
        let mut start = self.program.form(&walk.base);
        let outer = (walk.step.as_constant() != Some(0)).then_some((&walk.step, self.terms.count.map(|count| count.0)));
        for (step, last) in outer.into_iter().chain(walk.inner.as_ref().map(|(_, step, last)| (step, Some(last)))) {
            let (last, size) = (self.program.form(last?), self.program.form(step));
            let (word, graph) = (self.program.word, &mut self.program.graph);
            let travel = graph.binary(Code::Mult, last, size);
            let (back, length) = match step.as_constant() {
                Some(0..) => (None, travel),
                Some(_) => (Some(travel), graph.plain(Code::Neg, word, &[travel])),
                None => (Some(graph.with_constant(Code::Smin, travel, 0)), graph.plain(Code::Abs, word, &[travel])),
            };
            start = back.map_or(start, |back| graph.binary(Code::Plus, start, back));
            span = graph.binary(Code::Plus, length, span);
        }
        Some((start, span))
    }
}
