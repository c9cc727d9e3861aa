//! Which of the free registers suits a piece best: one that makes a move needless, or an instruction shorter.
//!
//! That depends on the registers of its neighbours, so once all have one, the pieces are visited again. Each moves to a
//! better register if that is free, or if those who have it lose less by making way.

use rcc_base::Arrange;
use rcc_machine::Register;
use smallvec::SmallVec;

use super::assign::{Assigner, PieceId, Standing, uses_within};
use super::ranges::{Point, READ, WRITE, floor};
use super::webs::{Hint, Use, UseKind, WebId};
use crate::constraints::{Operand, Role};
use crate::registers::{Bank, Mask, bit};
use rcc_rtl::Value;

/// What the two bytes that compression saves are worth.
const SHORTENING_FOR_SPEED: f32 = 1e-4;
const SHORTENING_FOR_SIZE: f32 = 0.9;
/// The share of that for a choice that allows compression but does not yet bring it about.
const HOPE: f32 = 0.3;
/// Beyond this many pieces, a web's register at some point is not worth looking up.
const SEARCH_LIMIT: usize = 8;
/// How many pieces may make way for one, and for how many of its favourite registers that is tried.
const MOST_DISPLACED: usize = 4;
const MOST_ATTEMPTS: usize = 3;
/// A web with more uses does not make way. It has many neighbours, and each would weigh them all again.
const MOST_DISPLACED_USES: usize = 200;

/// What each register of a bank would save.
#[derive(Default)]
struct Preferences {
    savings: [f32; 32],
    /// Those that save anything.
    liked: Mask,
}

impl Preferences {
    #[inline]
    fn add(&mut self, registers: Mask, saving: f32) {
        self.liked |= registers;
        Bank::INTEGER.members(registers).for_each(|number| self.savings[number.index()] += saving);
    }

    #[inline]
    fn of(&self, register: Register) -> f32 {
        self.savings[register.index() % 32]
    }
}

impl Assigner<'_> {
    fn register_of(&self, value: Value, point: Point) -> Option<Register> {
        let pieces = &self.pieces_of[self.webs.of(value)?];
        if let [only] = pieces[..] {
            return self.pieces[only].register;
        }
        let mut latest = pieces.iter().rev().take(SEARCH_LIMIT).map(|&piece| &self.pieces[piece]);
        latest.find(|piece| piece.ranges.contains(point))?.register
    }

    fn preferences(&self, id: PieceId, counts_bytes: bool) -> Preferences {
        let (web, piece) = (self.web(id), &self.pieces[id]);
        let mut preferences = Preferences::default();
        for used in uses_within(web, &piece.ranges) {
            let wished = match used.hint {
                Hint::None => None,
                Hint::Follow(value, point)
                    if self.webs.of(value) == Some(piece.web) && piece.ranges.contains(point) =>
                {
                    None
                }
                Hint::Follow(value, point) => self.register_of(value, point),
                Hint::Register(register) => Some(register),
            };
            if let Some(register) = wished.filter(|&register| Bank::of(register) == web.bank) {
                preferences.add(bit(register), used.saving);
            }
            if counts_bytes && used.needs_register() {
                self.add_shortening(id, used, &mut preferences);
            }
        }
        preferences
    }

    fn add_shortening(&self, id: PieceId, used: &Use, preferences: &mut Preferences) {
        let form = self.program.short_form(used.point);
        if form.ties | form.narrow == 0 {
            return;
        }
        let (bank, compressible) = (self.web(id).bank, self.rules.registers.compressible);
        let is_own = |operand: &Operand| self.webs.of(operand.value) == Some(self.pieces[id].web);
        let register = |operand: &Operand| {
            self.register_of(operand.value, floor(used.point) + if operand.role == Role::Read { READ } else { WRITE })
        };
        let operands = self.program.operands(used.point);
        let among = |set: u8| operands.iter().filter(move |operand| set >> operand.index & 1 != 0);
        // An insn that both reads and writes the web is counted at the write.
        if used.kind == UseKind::Read && operands[0].role != Role::Read && is_own(&operands[0]) {
            return;
        }
        let narrowed = if among(form.narrow).any(is_own) { bank.mask(&compressible) } else { Mask::MAX };
        let mut others = among(form.narrow).filter(|operand| !is_own(operand));
        let is_blocked =
            others.any(|operand| register(operand).is_some_and(|register| !compressible.contains(register)));
        let mask_of = |operand: &Operand| register(operand).map_or(0, bit);
        let tied = match (form.ties, used.kind) {
            (0, _) => Mask::MAX,
            (ties, UseKind::Write) => {
                among(ties).fold(0, |mask, operand| mask | if is_own(operand) { Mask::MAX } else { mask_of(operand) })
            }
            (ties, _)
                if among(ties).any(|operand| !is_own(operand) && mask_of(operand) & mask_of(&operands[0]) != 0) =>
            {
                Mask::MAX
            }
            (ties, _) if among(ties).any(is_own) => mask_of(&operands[0]),
            _ => 0,
        };
        let worth = if self.program.for_size { SHORTENING_FOR_SIZE } else { SHORTENING_FOR_SPEED };
        if narrowed != Mask::MAX {
            preferences.add(narrowed, worth * HOPE);
        }
        if !is_blocked && narrowed & tied != Mask::MAX {
            preferences.add(narrowed & tied, worth * if narrowed == Mask::MAX { 1.0 } else { 1.0 - HOPE });
        }
    }

    /// The most preferred of `free`, and of equals the first in the allocation order.
    fn favourite(&self, bank: Bank, preferences: &Preferences, free: Mask) -> Option<Register> {
        let liked = free & preferences.liked;
        let most = bank.members(liked).map(|register| preferences.of(register)).fold(0.0, f32::max);
        let best = bank.members(liked).filter(|&register| preferences.of(register) == most).map(bit).sum();
        self.rules.registers.first(bank, if liked == 0 { free } else { best })
    }

    /// The first choice among `free`. A long piece leaves the compressible registers to the short ones that follow it.
    pub fn choose(&self, id: PieceId, free: Mask) -> Option<Register> {
        let (bank, registers) = (self.web(id).bank, self.rules.registers);
        if free & free.wrapping_sub(1) == 0 {
            return bank.members(free).next();
        }
        let is_local = self.is_local(&self.pieces[id]);
        let mut preferences = self.preferences(id, is_local);
        let volatile = free & !bank.mask(&registers.callee_saved);
        if volatile != 0 {
            // A callee-saved register in a new place could move the prologue, which only a move saved makes up for.
            let is_slight =
                |&register: &Register| !self.program.for_size && preferences.of(register) < 10.0 * SHORTENING_FOR_SPEED;
            preferences.liked &= !bank.members(preferences.liked & !volatile).filter(is_slight).map(bit).sum::<Mask>();
        }
        let modest = volatile & !bank.mask(&registers.compressible);
        self.favourite(
            bank,
            &preferences,
            if preferences.liked & free == 0 && !is_local && modest != 0 { modest } else { free },
        )
    }

    pub fn improve(&mut self) {
        self.webs.webs.keys().for_each(|web| self.reunite(web));
        self.rename_callee_saved();
        let mut order: Vec<PieceId> =
            self.pieces.iter().filter(|(_, piece)| piece.register.is_some()).map(|(id, _)| id).collect();
        order.sort_by_key(|&id| std::cmp::Reverse(self.pieces[id].density.to_bits()));
        for _ in 0..if self.program.for_size { 3 } else { 1 } {
            if order.iter().filter(|&&id| self.improve_piece(id)).count() == 0 {
                break;
            }
        }
    }

    /// Undoes the splitting of a web, if what it was split around has since gone elsewhere.
    fn reunite(&mut self, id: WebId) {
        if self.pieces_of[id].len() < 2 {
            return;
        }
        let (web, callee_saved) = (&self.webs.webs[id], self.rules.registers.callee_saved);
        let held: Vec<_> =
            self.pieces_of[id].iter().filter_map(|&piece| Some((piece, self.pieces[piece].register?))).collect();
        let is_spreading = !self.program.for_size && !held.iter().any(|&(_, register)| callee_saved.contains(register));
        let barred = web.bank.mask(if is_spreading { &callee_saved } else { &self.untouched });
        let allowed =
            web.uses.iter().fold(self.rules.whole(web.bank) & !barred, |allowed, used| allowed & used.allowed);
        // A constant may have been split just to be made in a better place.
        if web.recipe.is_some() || self.reserved[web.bank.index()].free(&web.ranges, allowed) == 0 {
            return;
        }
        held.iter().for_each(|&(piece, _)| self.displace(piece));
        match self.taken[web.bank.index()].free(&web.ranges, allowed) {
            0 => held.into_iter().for_each(|(piece, register)| self.place(piece, register)),
            free => {
                self.pieces_of[id].clear();
                let whole = self.add_piece(id, web.ranges.clone(), Standing::Whole, 0);
                self.place(whole, self.choose(whole, free).expect("one is free"));
            }
        }
    }

    /// The registers that a piece may move to. It brings no callee-saved register to a place where none was needed.
    fn alternatives(&self, id: PieceId, current: Register) -> Mask {
        let (bank, callee_saved) = (self.web(id).bank, self.rules.registers.callee_saved);
        let barred =
            if self.program.for_size || callee_saved.contains(current) { self.untouched } else { callee_saved };
        self.pieces[id].allowed & !bank.mask(&barred) & !bit(current)
    }

    fn improve_piece(&mut self, id: PieceId) -> bool {
        let (bank, Some(current)) = (self.web(id).bank, self.pieces[id].register) else { return false };
        let preferences = self.preferences(id, true);
        let gain = |register| preferences.of(register) - preferences.of(current);
        let candidates = bank.members(self.alternatives(id, current) & preferences.liked);
        let better: Mask = candidates.filter(|&register| gain(register) > 0.0).map(bit).sum();
        if better == 0 {
            return false;
        }
        let free = self.taken[bank.index()].free(&self.pieces[id].ranges, better);
        let easy = self.favourite(bank, &preferences, free);
        let floor = easy.map_or(0.0, gain) + if self.program.for_size { 0.0 } else { 100.0 * SHORTENING_FOR_SPEED };
        let contested = bank.members(better & !free).filter(|&register| gain(register) > floor).map(bit).sum();
        let mut contested = self.reserved[bank.index()].free(&self.pieces[id].ranges, contested);
        for _ in 0..MOST_ATTEMPTS {
            let Some(register) = self.favourite(bank, &preferences, contested) else { break };
            if self.take_over(id, current, register, gain(register) - floor) {
                return true;
            }
            contested &= !bit(register);
        }
        easy.inspect(|&register| self.shift(id, register)).is_some()
    }

    fn shift(&mut self, id: PieceId, register: Register) {
        self.displace(id);
        self.place(id, register);
    }

    /// Moves a piece to `register`, if all who have it can go elsewhere and together lose less than `gain`.
    fn take_over(&mut self, id: PieceId, current: Register, register: Register, mut gain: f32) -> bool {
        self.index_owners();
        let bank = Bank::of(register);
        let mut others: SmallVec<[PieceId; MOST_DISPLACED]> = SmallVec::new();
        for other in self.occupants(register, &self.pieces[id].ranges) {
            match others.contains(&other) {
                true => {}
                false if others.len() == MOST_DISPLACED || self.web(other).uses.len() > MOST_DISPLACED_USES => {
                    return false;
                }
                false => others.push(other),
            }
        }
        self.displace(id);
        let mut moves: SmallVec<[Register; MOST_DISPLACED]> = SmallVec::new();
        for &other in &others {
            let free = self.taken[bank.index()].free(&self.pieces[other].ranges, self.alternatives(other, register));
            let Some(preferences) = (free != 0 && gain > 0.0).then(|| self.preferences(other, true)) else { break };
            let refuge = self.favourite(bank, &preferences, free).expect("one is free");
            gain -= preferences.of(register) - preferences.of(refuge);
            moves.push(refuge);
        }
        // The others shared a register, so they do not overlap one another.
        let succeeds = moves.len() == others.len() && gain > 0.0;
        if succeeds {
            for (other, refuge) in others.into_iter().zip(moves) {
                self.shift(other, refuge);
            }
        }
        self.place(id, if succeeds { register } else { current });
        succeeds
    }

    /// Only two callee-saved registers are compressible. They go to the contents that make the most of them.
    fn rename_callee_saved(&mut self) {
        let (bank, registers) = (Bank::INTEGER, self.rules.registers);
        let used = bank.mask(&(registers.callee_saved - self.untouched)) & !bit(Register::RETURN_ADDRESS);
        let Some(narrow) = bank.members(used & bank.mask(&registers.compressible)).next() else { return };
        if used & !bank.mask(&registers.compressible) == 0
            || self.reserved[bank.index()].between(0, self.program.end()) & used != 0
        {
            return;
        }
        let is_tenant = |register: Register| Bank::of(register) == bank && used & bit(register) != 0;
        let tenants: Vec<(PieceId, Register)> = self
            .pieces
            .iter()
            .filter_map(|(id, piece)| Some((id, piece.register.filter(|&register| is_tenant(register))?)))
            .collect();
        if tenants.iter().any(|&(id, _)| self.pieces[id].allowed & used != used) {
            return;
        }
        let mut needs = Preferences::default();
        for &(id, register) in &tenants {
            let mut own = Preferences::default();
            let uses = uses_within(self.web(id), &self.pieces[id].ranges).filter(|used| used.needs_register());
            uses.for_each(|used| self.add_shortening(id, used, &mut own));
            needs.add(bit(register), own.of(narrow));
        }
        let mut ranked: SmallVec<[Register; 16]> = bank.members(used).collect();
        ranked.arrange_by(|&first, &second| needs.of(second).total_cmp(&needs.of(first)));
        tenants.iter().for_each(|&(id, _)| self.displace(id));
        for (id, old) in tenants {
            let new = ranked.iter().zip(bank.members(used)).find_map(|(&ranked, new)| (ranked == old).then_some(new));
            self.place(id, new.expect("it is ranked"));
        }
    }
}
