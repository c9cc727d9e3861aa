//! Carries out the placements: gives out spill slots, puts registers in the operands and inserts the moves.

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;
use rcc_base::Arrange;
use rcc_machine::{Mode, Register, RegisterSet};
use rcc_rtl::debug::Holder;
use rcc_rtl::{Builder, Function, Insn, Slot, Value};

use super::assign::Placements;
use super::cut::Network;
use super::program::Program;
use super::ranges::{AFTER, PHASES, Point, READ, Ranges, WRITE};
use super::stores::{self, Site};
use super::webs::{WebId, Webs};
use crate::constraints::{Demand, Operand, Role, Rules, register_of};
use crate::moves::{EdgeCode, Location, Mover, Source, narrower, new_spill_slot};
use crate::registers::Bank;

/// How many of the slots are tried for a web before it gets a new one.
const SLOT_SEARCH_LIMIT: usize = 48;

struct Rewriter<'a> {
    rules: &'a Rules<'a>,
    program: &'a Program,
    webs: &'a Webs,
    placements: &'a Placements,
    mover: Mover<'a>,
    slots: SecondaryMap<WebId, PackedOption<Slot>>,
    /// All sorted. A web gets a new register before an insn or on an edge, and is stored at a site.
    insn_moves: Vec<(Point, WebId)>,
    edge_moves: Vec<(u32, WebId)>,
    stores: Vec<(Site, WebId)>,
}

pub fn run(function: &mut Function, rules: &Rules, program: &Program, webs: &Webs, placements: &Placements) {
    let mut rewriter = Rewriter {
        rules,
        program,
        webs,
        placements,
        mover: Mover::new(rules),
        slots: SecondaryMap::new(),
        insn_moves: Vec::new(),
        edge_moves: Vec::new(),
        stores: Vec::new(),
    };
    rewriter.plan(function);
    if function.has_bindings() {
        rewriter.note_arrivals(function);
    }
    let mut edge_code = EdgeCode::default();
    for (number, stretch) in (0..).zip(program.stretches()) {
        let mut builder = Builder::new(function, stretch.block);
        let insns = builder.rebuild(stretch.block);
        builder.locate_at(insns[0]);
        if number == 0 {
            rewriter.receive_parameters(&mut builder);
        }
        rewriter.store(&mut builder, stretch.start + AFTER);
        for (&insn, start) in insns.iter().zip((stretch.start + PHASES..).step_by(PHASES as usize)) {
            builder.locate_at(insn);
            rewriter.insn(&mut builder, insn, start);
            if start + PHASES < stretch.end {
                rewriter.take_results(&mut builder, start);
            }
        }
        for (index, edge) in program.departures(number).enumerate() {
            edge_code.collect(&mut builder, index, |builder| {
                rewriter.take_results(builder, stretch.end - PHASES);
                rewriter.edge(builder, index, edge);
            });
        }
    }
    edge_code.place(function);
}

/// The webs that a sorted list has under `key`.
fn listed<K: Ord + Copy>(list: &[(K, WebId)], key: K) -> std::ops::Range<usize> {
    let start = list.partition_point(|entry| entry.0 < key);
    start..start + list[start..].iter().take_while(|entry| entry.0 == key).count()
}

impl Rewriter<'_> {
    fn plan(&mut self, function: &mut Function) {
        let mut network = Network::default();
        let mut spilled = Vec::new();
        for (id, web) in &self.webs.webs {
            let segments = &self.placements.segments[id];
            let is_always_held = self.placements.always_holds(id, web);
            if is_always_held && segments.iter().all(|segment| segment.register == segments[0].register) {
                continue;
            }
            self.plan_moves(id);
            if !is_always_held && web.recipe.is_none() {
                let sites = stores::place(self.program, web, segments, &mut network);
                self.stores.extend(sites.into_iter().map(|site| (site, id)));
                spilled.push(id);
            }
        }
        self.insn_moves.sort_unstable();
        self.edge_moves.arrange();
        self.stores.arrange();
        self.give_slots(function, spilled);
    }

    /// Tells the debugger where the parameters of blocks are.
    fn note_arrivals(&self, function: &mut Function) {
        let is_bound = function.bound_values();
        for stretch in &self.program.stretches()[1..] {
            let arrivals = function[stretch.block].parameters.iter().filter_map(|&parameter| {
                if !is_bound[parameter] {
                    return None;
                }
                let holder = match self.location(self.webs.of(parameter)?, stretch.start)? {
                    Location::Register(register) => Holder::Register(register),
                    Location::Slot(slot) => Holder::Slot(slot),
                };
                Some((holder, parameter))
            });
            let arrivals = arrivals.collect();
            if let Some(debug) = &mut function.debug {
                debug.arrivals[stretch.block] = arrivals;
            }
        }
    }

    fn plan_moves(&mut self, id: WebId) {
        let (program, web) = (self.program, &self.webs.webs[id]);
        for segment in &self.placements.segments[id] {
            for (number, start, _) in program.parts(segment.start, segment.end) {
                let is_new = |point| self.placements.register_at(id, point) != Some(segment.register);
                if start == program.stretch(number).start {
                    let edges = program
                        .arrivals(number)
                        .iter()
                        .filter(|&&edge| web.flows_along(edge) && is_new(program.ends_of(edge).0));
                    self.edge_moves.extend(edges.map(|&edge| (edge, id)));
                } else if start % PHASES == 0 && is_new(start - 1) {
                    self.insn_moves.push((start, id));
                }
            }
        }
    }

    /// The busiest webs get the first slots, which the shortest instructions can reach.
    fn give_slots(&mut self, function: &mut Function, mut spilled: Vec<WebId>) {
        spilled.arrange_by_key(|&id| std::cmp::Reverse(self.webs.webs[id].uses.len()));
        let mut slots: Vec<(Slot, Ranges)> = Vec::new();

        for id in spilled {
            let web = &self.webs.webs[id];
            let is_alone = function.calls_returns_twice || web.exposure.is_kept;
            let limit = if is_alone { 0 } else { SLOT_SEARCH_LIMIT };
            let fits = |(slot, lives): &&mut (Slot, Ranges)| {
                function[*slot].size >= web.mode.bytes().into() && !lives.overlaps(&web.ranges)
            };
            let skipped = slots.len().saturating_sub(limit);
            if let Some((slot, lives)) = slots.iter_mut().skip(skipped).find(fits) {
                *lives = lives.union(&web.ranges);
                self.slots[id] = (*slot).into();
            } else {
                let slot = new_spill_slot(function, web.mode);
                slots.extend((!is_alone).then(|| (slot, web.ranges.clone())));
                self.slots[id] = slot.into();
            }
        }
    }

    /// `None` if the web is not needed, or is a constant that is made again when it is.
    #[inline]
    fn location(&self, web: WebId, point: Point) -> Option<Location> {
        let register = self.placements.register_at(web, point);
        register.map(Location::Register).or(self.slots[web].map(Location::Slot))
    }

    fn source_of_web(&self, id: WebId, point: Point) -> Source {
        let web = &self.webs.webs[id];
        let recipe = || web.recipe.map(|insn| Source::Recipe(insn, web.bank));
        self.location(id, point).map(Source::At).or_else(recipe).expect("a live value is somewhere")
    }

    /// Moves a variable or a constant. Making a trivial constant again frees the move from the register's lifetime.
    fn move_value(&mut self, to: Location, value: Value, point: Point, mode: Mode) {
        let Some(id) = self.webs.of(value) else { return self.mover.add(to, Source::Constant(value), mode) };
        let web = &self.webs.webs[id];
        let from = match (self.source_of_web(id, point), web.recipe, to) {
            (from, Some(insn), Location::Register(_)) if web.is_trivial() && from != Source::At(to) => {
                Source::Recipe(insn, web.bank)
            }
            (from, ..) => from,
        };
        self.mover.add(to, from, narrower(mode, web.mode));
    }

    /// Makes the pending moves, which run just before `point`.
    #[inline]
    fn flush(&mut self, builder: &mut Builder, point: Point) {
        let (placements, callee_saved) = (self.placements, self.rules.registers.callee_saved);
        self.mover.flush(builder, || {
            let banks = Bank::all().filter(|bank| !placements.taken[bank.index()].is_unused());
            let busy = banks.flat_map(|bank| bank.members(placements.taken[bank.index()].between(point, point + 1)));
            busy.collect::<RegisterSet>() | callee_saved
        });
    }

    fn receive_parameters(&mut self, builder: &mut Builder) {
        for (&parameter, passed) in builder[builder.block].parameters.iter().zip(&builder.signature.parameters) {
            self.take_result(parameter, register_of(passed), AFTER);
        }
        self.flush(builder, AFTER);
    }

    fn take_result(&mut self, value: Value, register: Register, point: Point) {
        if let Some(web) = self.webs.of(value)
            && let Some(to) = self.location(web, point)
        {
            self.mover.add(to, register.into(), self.webs.webs[web].mode);
        }
    }

    fn take_results(&mut self, builder: &mut Builder, start: Point) {
        for operand in self.program.operands(start) {
            if let (Demand::Fixed(register), Role::Write | Role::EarlyWrite) = (operand.demand, operand.role) {
                self.take_result(operand.value, register, start + AFTER);
            }
        }
        self.flush(builder, start + AFTER);
        self.store(builder, start + AFTER);
    }

    fn store(&mut self, builder: &mut Builder, point: Point) {
        for index in listed(&self.stores, Site::After(point)) {
            let web = self.stores[index].1;
            self.mover.add(
                Location::Slot(self.slots[web].unwrap()),
                self.source_of_web(web, point),
                self.webs.webs[web].mode,
            );
            self.flush(builder, point);
        }
    }

    fn register_for(&self, operands: &[Operand], operand: &Operand, start: Point) -> Option<Register> {
        match operand.demand {
            Demand::Fixed(register) => Some(register),
            Demand::Tied(result) => {
                self.register_for(operands, operands.iter().find(|other| other.index == result)?, start)
            }
            Demand::Class(..) => {
                let point = start + if operand.role == Role::Read { READ } else { WRITE };
                self.placements.register_at(self.webs.of(operand.value)?, point)
            }
        }
    }

    fn insn(&mut self, builder: &mut Builder, insn: Insn, start: Point) {
        for index in listed(&self.insn_moves, start) {
            let web = self.insn_moves[index].1;
            let to = self.location(web, start).expect("it moves to a register");
            self.mover.add(to, self.source_of_web(web, start - 1), self.webs.webs[web].mode);
        }
        self.flush(builder, start);
        let operands = self.program.operands(start);
        for operand in operands {
            // Only a constant that is made again elsewhere has no register at its definition.
            let Some(register) = self.register_for(operands, operand, start) else { return };
            if operand.role == Role::Read && !matches!(operand.demand, Demand::Class(..)) {
                let receiver = if let Demand::Tied(result) = operand.demand {
                    operands.iter().find(|other| other.index == result)
                } else {
                    None
                };
                let mode = self.rules.storage_mode(builder, receiver.unwrap_or(operand).value);
                self.move_value(Location::Register(register), operand.value, start, mode);
            }
            builder[insn].operands[operand.index as usize] = builder.register(register);
        }
        self.flush(builder, start + READ);
        builder.keep(insn);
    }

    fn edge(&mut self, builder: &mut Builder, index: usize, edge: u32) {
        let (departure, arrival) = self.program.ends_of(edge);
        let stored = listed(&self.stores, Site::Edge(edge));
        let data = &builder[builder.block].edges[index];
        for (&argument, &parameter) in data.arguments.iter().zip(&builder[data.target].parameters) {
            let Some(web) = self.webs.of(parameter).filter(|&web| self.webs.of(argument) != Some(web)) else {
                continue;
            };
            let is_stored = self.stores[stored.clone()].binary_search(&(Site::Edge(edge), web)).is_ok();
            let slot = if is_stored { self.slots[web].expand().map(Location::Slot) } else { None };
            for to in self.location(web, arrival).into_iter().chain(slot) {
                self.move_value(to, argument, departure, self.webs.webs[web].mode);
            }
        }
        for index in listed(&self.edge_moves, edge) {
            let web = self.edge_moves[index].1;
            let to = self.location(web, arrival).expect("it moves to a register");
            self.mover.add(to, self.source_of_web(web, departure), self.webs.webs[web].mode);
        }
        for &(_, web) in self.stores[stored].iter().filter(|&&(_, web)| self.webs.webs[web].flows_along(edge)) {
            self.mover.add(
                Location::Slot(self.slots[web].unwrap()),
                self.source_of_web(web, departure),
                self.webs.webs[web].mode,
            );
        }
        self.flush(builder, arrival);
    }
}
