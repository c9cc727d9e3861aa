//! The queue of pieces: taking a free register, and evicting others for one.

use std::collections::{BTreeMap, BinaryHeap};

use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};
use rcc_base::Arrange;
use rcc_machine::{Register, RegisterSet};
use smallvec::SmallVec;

use super::occupancy::Occupancy;
use super::program::Program;
use super::ranges::{PHASES, Point, Ranges};
use super::region::Region;
use super::webs::{Hint, Use, UseKind, Web, WebId, Webs};
use crate::constraints::Rules;
use crate::registers::{BANKS, Bank, Mask, bit};

/// Added to a piece's size, so that a short one is not dense by that alone.
const SIZE_BIAS: f32 = 20.0 * PHASES as f32;
/// How many points may be taken from pieces, in any case and for each point. After that only minimal pieces evict.
const EVICTION_BUDGET: u64 = 2_000_000;
const EVICTIONS_PER_POINT: u64 = 200;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct PieceId(u32);
entity_impl!(PieceId, "piece");

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    /// It may take a register as a whole.
    Whole,
    /// It found none, and has waited for the others to settle.
    Deferred,
    /// What a split left over. It starts and ends where no move can be put, so it can only be split again.
    Remainder,
    /// It serves one insn, and cannot do without a register.
    Minimal,
}

pub struct Piece {
    pub web: WebId,
    pub ranges: Ranges,
    pub standing: Standing,
    /// How many splits it is from its web.
    pub generation: u8,
    pub allowed: Mask,
    /// How much it is used for its size. It may evict only pieces of less.
    pub density: f32,
    pub register: Option<Register>,
}

/// A range over which a web is in a register.
#[derive(Clone, Copy)]
pub struct Segment {
    pub start: Point,
    pub end: Point,
    pub register: Register,
}

pub struct Placements {
    /// In order.
    pub segments: SecondaryMap<WebId, SmallVec<[Segment; 1]>>,
    pub taken: [Occupancy; BANKS],
}

impl Placements {
    /// Whether the web is in some register wherever it is live.
    pub fn always_holds(&self, id: WebId, web: &super::webs::Web) -> bool {
        self.segments[id].iter().map(|segment| segment.end - segment.start).sum::<u32>() == web.ranges.size()
    }

    #[inline]
    pub fn register_at(&self, web: WebId, point: Point) -> Option<Register> {
        let segments = &self.segments[web];
        let segment = segments.get(segments.partition_point(|segment| segment.end <= point))?;
        (segment.start <= point).then_some(segment.register)
    }
}

pub struct Assigner<'a> {
    pub program: &'a Program,
    pub webs: &'a Webs,
    pub rules: &'a Rules<'a>,
    pub pieces: PrimaryMap<PieceId, Piece>,
    pub pieces_of: SecondaryMap<WebId, SmallVec<[PieceId; 2]>>,
    queue: BinaryHeap<(u64, PieceId)>,
    /// What the insns reserve, and that together with what the pieces have.
    pub reserved: [Occupancy; BANKS],
    pub taken: [Occupancy; BANKS],
    /// By register, the piece and start of each range, keyed by its end. Not kept until the first eviction needs it.
    owners: Vec<BTreeMap<Point, (Point, PieceId)>>,
    /// The callee-saved registers that nothing has used yet.
    pub untouched: RegisterSet,
    /// By bank, what has been lost by not opening another callee-saved register.
    pub forgone: [f32; BANKS],
    pub region: Region,
    /// The points that evictions have taken from pieces.
    evicted: u64,
}

/// `None` if some insn needs more registers than there are.
pub fn run(program: &Program, webs: &Webs, rules: &Rules) -> Option<Placements> {
    let mut assigner = Assigner::new(program, webs, rules);
    for (id, web) in webs.webs.iter().filter(|(_, web)| !web.ranges.0.is_empty()) {
        let piece = assigner.add_piece(id, web.ranges.clone(), Standing::Whole, 0);
        assigner.enqueue(piece);
    }
    while let Some((_, piece)) = assigner.queue.pop() {
        assigner.serve(piece)?;
    }
    assigner.improve();
    Some(assigner.finish())
}

impl<'a> Assigner<'a> {
    fn new(program: &'a Program, webs: &'a Webs, rules: &'a Rules<'a>) -> Assigner<'a> {
        let reserved = std::array::from_fn(|index| {
            let bank = Bank(index as u8);
            if rules.whole(bank) == 0 || !webs.webs.values().any(|web| web.bank == bank) {
                return Occupancy::default();
            }
            let mut reserved = Occupancy::new(program.end());
            program.reservations.iter().for_each(|(point, set)| reserved.occupy(*point, point + 1, bank.mask(set)));
            reserved
        });
        Assigner {
            program,
            webs,
            rules,
            pieces: PrimaryMap::with_capacity(webs.webs.len()),
            pieces_of: rcc_rtl::side_table(webs.webs.len()),
            queue: BinaryHeap::with_capacity(webs.webs.len()),
            taken: reserved.clone(),
            reserved,
            owners: Vec::new(),
            untouched: rules.registers.callee_saved,
            forgone: [0.0; BANKS],
            region: Region::default(),
            evicted: 0,
        }
    }

    pub fn web(&self, piece: PieceId) -> &'a Web {
        &self.webs.webs[self.pieces[piece].web]
    }

    pub fn add_piece(&mut self, id: WebId, ranges: Ranges, standing: Standing, generation: u8) -> PieceId {
        let web = &self.webs.webs[id];
        let (mut allowed, mut worth) = (self.rules.whole(web.bank), 0.0);
        for used in uses_within(web, &ranges) {
            allowed &= used.allowed;
            worth += used.frequency
                * match used.kind {
                    UseKind::Read => web.reload_cost,
                    UseKind::Write if web.recipe.is_some() => 0.0,
                    UseKind::Write => super::cost::STORE,
                    _ => super::cost::MOVE / 2.0,
                };
        }
        let density =
            if standing == Standing::Minimal { f32::INFINITY } else { worth / (ranges.size() as f32 + SIZE_BIAS) };
        let piece = self.pieces.push(Piece { web: id, ranges, standing, generation, allowed, density, register: None });
        self.pieces_of[id].push(piece);
        piece
    }

    pub fn is_local(&self, piece: &Piece) -> bool {
        match piece.ranges.0[..] {
            [range] => self.program.number_at(range.start) == self.program.number_at(range.end - 1),
            _ => false,
        }
    }

    /// Pieces that cross blocks go first, largest first. The rest go in order, which packs them as tightly as can be,
    /// those that want a certain register ahead of the others. Splitting waits for all of them.
    pub fn enqueue(&mut self, id: PieceId) {
        let piece = &self.pieces[id];
        let is_hinted = || uses_within(self.web(id), &piece.ranges).any(|used| matches!(used.hint, Hint::Register(_)));
        let (rank, order) = match piece.standing {
            Standing::Deferred | Standing::Remainder => (0, piece.density.to_bits()),
            Standing::Whole if !self.is_local(piece) => (3, piece.ranges.size()),
            _ => (1 + u64::from(is_hinted()), !piece.ranges.0[0].start),
        };
        self.queue.push((rank << 32 | u64::from(order), id));
    }

    fn serve(&mut self, id: PieceId) -> Option<()> {
        let (bank, piece) = (self.web(id).bank, &self.pieces[id]);
        let standing = piece.standing;
        if standing == Standing::Remainder {
            self.split(id);
            return Some(());
        }
        let free = self.taken[bank.index()].free(&piece.ranges, piece.allowed);
        if let Some(register) = self.choose(id, free & !bank.mask(&self.untouched)) {
            self.place(id, register);
        } else if let Some(register) = self.rules.registers.first(bank, free) {
            self.open_or_split(id, register);
        } else if let Some(register) = self.evict_for(id) {
            self.place(id, register);
        } else if standing == Standing::Whole {
            self.pieces[id].standing = Standing::Deferred;
            self.enqueue(id);
        } else if standing == Standing::Deferred {
            self.split(id);
        } else {
            return None;
        }
        Some(())
    }

    pub fn place(&mut self, id: PieceId, register: Register) {
        let piece = &mut self.pieces[id];
        piece.register = Some(register);
        self.untouched.remove(register);
        for range in piece.ranges.iter() {
            self.taken[Bank::of(register).index()].occupy(range.start, range.end, bit(register));
            if let Some(owners) = self.owners.get_mut(register.index()) {
                owners.insert(range.end, (range.start, id));
            }
        }
    }

    pub fn displace(&mut self, id: PieceId) {
        let piece = &mut self.pieces[id];
        let Some(register) = piece.register.take() else { return };
        for range in piece.ranges.iter() {
            self.taken[Bank::of(register).index()].vacate(range.start, range.end, bit(register));
            if let Some(owners) = self.owners.get_mut(register.index()) {
                owners.remove(&range.end);
            }
        }
    }

    pub fn index_owners(&mut self) {
        if !self.owners.is_empty() {
            return;
        }
        self.owners.resize_with(Register::LIMIT, BTreeMap::new);
        for (id, piece) in &self.pieces {
            let Some(register) = piece.register else { continue };
            self.owners[register.index()].extend(piece.ranges.iter().map(|range| (range.end, (range.start, id))));
        }
    }

    /// The pieces that hold `register` somewhere in `ranges`. One may come several times.
    pub fn occupants<'s>(&'s self, register: Register, ranges: &'s Ranges) -> impl Iterator<Item = PieceId> + 's {
        ranges.iter().flat_map(move |range| {
            let later = self.owners[register.index()].range(range.start + 1..).map(|(_, &owner)| owner);
            later.take_while(move |&(start, _)| start < range.end).map(|(_, piece)| piece)
        })
    }

    /// Frees the register whose densest occupant is least dense, if that is less dense than the piece.
    fn evict_for(&mut self, id: PieceId) -> Option<Register> {
        let is_spent = self.evicted > EVICTION_BUDGET + EVICTIONS_PER_POINT * u64::from(self.program.end());
        if is_spent && self.pieces[id].standing != Standing::Minimal {
            return None;
        }
        self.index_owners();
        let (bank, piece) = (self.web(id).bank, &self.pieces[id]);
        let (mut best, mut limit) = (None, piece.density);
        for register in bank.members(self.reserved[bank.index()].free(&piece.ranges, piece.allowed)) {
            let mut densities = self.occupants(register, &piece.ranges).map(|other| self.pieces[other].density);
            if let Some(greatest) =
                densities.try_fold(0.0, |greatest, density| (density < limit).then(|| density.max(greatest)))
            {
                (best, limit) = (Some(register), greatest);
            }
        }
        let victims: Vec<PieceId> = self.occupants(best?, &piece.ranges).collect();
        for victim in victims {
            if self.pieces[victim].register.is_some() {
                self.evicted += u64::from(self.pieces[victim].ranges.size());
                self.displace(victim);
                self.enqueue(victim);
            }
        }
        best
    }

    fn finish(mut self) -> Placements {
        let mut segments: SecondaryMap<WebId, SmallVec<[Segment; 1]>> = rcc_rtl::side_table(self.webs.webs.len());
        for piece in self.pieces.values() {
            let Some(register) = piece.register else { continue };
            segments[piece.web].extend(piece.ranges.iter().map(|range| Segment {
                start: range.start,
                end: range.end,
                register,
            }));
        }
        for (id, segments) in segments.iter_mut().filter(|&(id, _)| self.pieces_of[id].len() > 1) {
            segments.arrange_by_key(|segment| segment.start);
            let web = &self.webs.webs[id];
            bridge_gaps(self.program, web, segments, &mut self.taken[web.bank.index()]);
        }
        Placements { segments, taken: self.taken }
    }
}

pub fn uses_within<'a>(web: &'a Web, ranges: &'a Ranges) -> impl Iterator<Item = &'a Use> {
    ranges.iter().flat_map(|range| web.uses_between(range.start, range.end))
}

/// Lets a value stay in its register until its next segment in the block, if nothing else came to need the register.
fn bridge_gaps(program: &Program, web: &Web, segments: &mut [Segment], taken: &mut Occupancy) {
    for index in 1..segments.len() {
        let (Segment { end, register, .. }, next) = (segments[index - 1], segments[index].start);
        if end < next
            && next % PHASES == 0
            && program.number_at(end - 1) == program.number_at(next)
            && !web.uses_between(end, next).iter().any(Use::defines)
            && taken.between(end, next) & bit(register) == 0
        {
            taken.occupy(end, next, bit(register));
            segments[index - 1].end = next;
        }
    }
}
