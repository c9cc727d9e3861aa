//! What becomes of a piece that cannot have one register throughout, or only at the price of saving another.

use rcc_base::Arrange;
use rcc_machine::Register;
use smallvec::SmallVec;

use super::assign::{Assigner, PieceId, Standing, uses_within};
use super::cost;
use super::ranges::{PHASES, Ranges};
use super::region::{Answer, Question, benefit};
use super::webs::UseKind;
use crate::registers::{Bank, Mask, bit};

/// A piece that is this many splits from its web is not split again.
const GENERATION_LIMIT: u8 = 5;
/// The steps that cuts may take, for each insn and in any case. After that, pieces are simply spilled.
const WORK_BUDGET_PER_INSN: u64 = 150;
const WORK_BUDGET: u64 = 200_000;
/// A piece is cut down to its busy parts, to compete again, if the free registers give less than this share of its worth.
const GOOD_SHARE: f32 = 0.8;
/// Lowers a bound on a gain, so that an offer which just meets it is not lost to rounding.
const ROUNDING_MARGIN: f32 = 0.999;

/// A register that is free in places, and where the piece should have it.
struct Offer {
    register: Register,
    gain: f32,
    parts: Vec<Ranges>,
}

impl Assigner<'_> {
    fn may_cut(&self, id: PieceId) -> bool {
        self.pieces[id].generation < GENERATION_LIMIT
            && self.region.network.work < WORK_BUDGET + WORK_BUDGET_PER_INSN * u64::from(self.program.end() / PHASES)
    }

    /// What saving and restoring one more register costs. On a cold path it is done there.
    fn opening_cost(&self, id: PieceId) -> f32 {
        let program = self.program;
        let parts = self.pieces[id].ranges.iter().flat_map(|range| program.parts(range.start, range.end));
        let hottest = parts.map(|(number, ..)| program.stretch(number).frequency).fold(0.0, f32::max);
        let bank = self.web(id).bank;
        if program.for_size && self.rules.registers.saves_in_groups && bank == Bank::of(Register::RETURN_ADDRESS) {
            return 0.0;
        }
        hottest.min(program.stretch(0).frequency) * 2.0 * cost::STORE - self.forgone[bank.index()]
    }

    /// What the piece saves by having a register throughout, hints apart.
    fn worth(&self, id: PieceId) -> f32 {
        let web = self.web(id);
        let saved = uses_within(web, &self.pieces[id].ranges).map(|used| {
            let is_stored = (used.defines() || used.kind == UseKind::Arrival) && web.recipe.is_none();
            used.frequency * (benefit(web, used) + if is_stored { cost::STORE } else { 0.0 })
        });
        saved.sum()
    }

    /// Gives the piece a callee-saved register that is not yet in use, unless it does nearly as well without.
    pub fn open_or_split(&mut self, id: PieceId, register: Register) {
        let bank = self.web(id).bank.index();
        if self.pieces[id].standing != Standing::Minimal && self.may_cut(id) {
            let (worth, opening_cost) = (self.worth(id), self.opening_cost(id));
            let least = (ROUNDING_MARGIN * (worth - opening_cost)).max(0.0);
            let offer = self.best_offer(id, !self.web(id).bank.mask(&self.untouched), least);
            let loss = worth - offer.as_ref().map_or(0.0, |offer| offer.gain);
            if loss < opening_cost {
                self.forgone[bank] += loss.max(0.0);
                return self.accept(id, offer);
            }
        }
        self.forgone[bank] = 0.0;
        self.place(id, register);
    }

    pub fn split(&mut self, id: PieceId) {
        if !self.may_cut(id) {
            return self.spill(id);
        }
        let offer = self.best_offer(id, Mask::MAX, 0.0);
        let gain = offer.as_ref().map_or(0.0, |offer| offer.gain);
        if gain >= GOOD_SHARE * self.worth(id) || !self.concentrate(id, gain) {
            self.accept(id, offer);
        }
    }

    /// Asks about the most promising registers: the best that calls change, and the best two that they do not. An offer
    /// must gain more than `least`.
    fn best_offer(&mut self, id: PieceId, usable: Mask, least: f32) -> Option<Offer> {
        let (web, registers) = (self.web(id), self.rules.registers);
        let bank = web.bank;
        self.region.build(self.program, web, &self.pieces[id].ranges, &self.taken[bank.index()]);
        let usable = usable & self.rules.whole(bank);
        let promise = self.region.promise(usable);
        let promise = |register: &Register| promise[register.index() % 32];
        let mut ranked: SmallVec<[Register; 32]> =
            registers.order(bank).iter().copied().filter(|&register| usable & bit(register) != 0).collect();
        ranked.sort_by(|first, second| promise(second).total_cmp(&promise(first)));
        let volatile = ranked.iter().find(|&&register| !registers.callee_saved.contains(register));
        let mut preserved: SmallVec<[&Register; 2]> =
            ranked.iter().filter(|&&register| registers.callee_saved.contains(register)).take(2).collect();
        preserved.dedup_by_key(|register| promise(register).to_bits());
        let mut best: Option<(Register, Answer)> = None;
        for &register in volatile.into_iter().chain(preserved) {
            let cost = if self.untouched.contains(register) { self.opening_cost(id).max(0.0) } else { 0.0 };
            let to_beat = best.as_ref().map_or(least, |(_, answer)| answer.gain);
            if self.region.greatest_gain(bit(register)) - cost <= to_beat {
                continue;
            }
            let mut answer = self.region.ask(Question { registers: bit(register), rent: 0.0, least: to_beat + cost });
            answer.gain -= cost;
            if answer.gain > to_beat {
                best = Some((register, answer));
            }
        }
        best.map(|(register, answer)| Offer { register, gain: answer.gain, parts: self.region.parts(&answer, 0.0) })
    }

    fn accept(&mut self, id: PieceId, offer: Option<Offer>) {
        let Some(Offer { register, parts, .. }) = offer else { return self.spill(id) };
        for part in self.divide(id, parts) {
            self.place(part, register);
        }
    }

    /// Makes pieces of the parts that are used more densely than the whole, and which may therefore evict what it could
    /// not. Declines if that promises no more than `gain`.
    fn concentrate(&mut self, id: PieceId, gain: f32) -> bool {
        let (web, piece) = (self.web(id), &self.pieces[id]);
        self.region.build(self.program, web, &piece.ranges, &self.reserved[web.bank.index()]);
        let (size, rent) = (piece.ranges.size(), piece.density);
        let answer =
            self.region.ask(Question { registers: self.rules.whole(web.bank), rent, least: f32::NEG_INFINITY });
        let parts = self.region.parts(&answer, rent);
        let kept: u32 = parts.iter().map(Ranges::size).sum();
        let is_progress =
            !parts.is_empty() && kept < size - size / 4 && GOOD_SHARE * (answer.gain + rent * kept as f32) > gain;
        if is_progress {
            self.divide(id, parts).into_iter().for_each(|part| self.enqueue(part));
        }
        is_progress
    }

    /// Replaces a piece with its parts, which are returned, and a remainder, which is queued.
    fn divide(&mut self, id: PieceId, parts: Vec<Ranges>) -> Vec<PieceId> {
        let (web, generation) = (self.pieces[id].web, self.pieces[id].generation + 1);
        let mut covered = Ranges(parts.iter().flat_map(Ranges::iter).collect());
        covered.0.arrange_by_key(|range| range.start);
        let rest = std::mem::take(&mut self.pieces[id].ranges).without(&covered);
        let needs = uses_within(self.web(id), &rest).filter(|used| used.needs_register()).count();
        if needs > 0 {
            // One use gains nothing from a register beyond what it must have.
            let is_hopeless = needs == 1
                && uses_within(self.web(id), &rest).all(|used| used.frequency <= self.program.stretch(0).frequency);
            let remainder =
                self.add_piece(web, rest, Standing::Remainder, if is_hopeless { GENERATION_LIMIT } else { generation });
            self.enqueue(remainder);
        }
        parts.into_iter().map(|ranges| self.add_piece(web, ranges, Standing::Whole, generation)).collect()
    }

    /// Leaves the piece in memory, but for a register at each insn that needs one.
    fn spill(&mut self, id: PieceId) {
        let (web, ranges) = (self.web(id), std::mem::take(&mut self.pieces[id].ranges));
        let needed =
            uses_within(web, &ranges).filter(|used| used.needs_register() && !(used.defines() && web.recipe.is_some()));
        let mut spans: Vec<_> = needed.map(|used| used.span()).collect();
        spans.dedup();
        for (start, end) in spans {
            let mut ranges = Ranges::default();
            ranges.push(start, end);
            let piece = self.add_piece(self.pieces[id].web, ranges, Standing::Minimal, GENERATION_LIMIT);
            self.enqueue(piece);
        }
    }
}
