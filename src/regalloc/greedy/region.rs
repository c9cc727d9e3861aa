//! The graph on which a piece is split.
//!
//! Its nodes are the piece's uses and the ends of the blocks that it crosses, and its links are the stretches of code and
//! the edges between them. Each knows which registers are taken there. For one register, a minimum cut then says where the
//! value should be in it: a use gains by that, and a link that is cut or blocked costs a store or a reload.

use super::cost;
use super::cut::Network;
use super::occupancy::Occupancy;
use super::program::Program;
use super::ranges::{PHASES, Point, Ranges};
use super::webs::{Hint, Use, UseKind, Web};
use crate::registers::{Bank, Mask, bit};

const ABSENT: u32 = u32::MAX;

struct Node {
    start: Point,
    end: Point,
    blocked: Mask,
    /// What a register saves here, less what it costs to come from or go to another piece.
    benefit: f32,
    /// The same for stores, which count only if the value is not stored as soon as it is defined.
    stores_saved: f32,
    /// A register that saves more.
    hinted: Mask,
    hint_saving: f32,
}

struct Link {
    from: u32,
    to: u32,
    blocked: Mask,
    frequency: f32,
    detour: f32,
    /// The number of points between the nodes, which is 0 for an edge.
    length: u32,
}

/// What is asked of the cut.
#[derive(Clone, Copy)]
pub struct Question {
    /// A place is blocked if all of these are taken there.
    pub registers: Mask,
    /// What holding a register for one point costs.
    pub rent: f32,
    /// An answer that gains less is of no interest.
    pub least: f32,
}

pub struct Answer {
    /// Over having the value in memory throughout.
    pub gain: f32,
    is_inside: Vec<bool>,
    registers: Mask,
}

#[derive(Default)]
pub struct Region {
    nodes: Vec<Node>,
    links: Vec<Link>,
    /// By block, the nodes at its ends. They are `ABSENT` between uses of the region.
    entries: Vec<u32>,
    exits: Vec<u32>,
    blocks: Vec<u32>,
    reload_cost: f32,
    /// What storing the value at every definition costs.
    definitions: f32,
    pub network: Network,
}

impl Region {
    pub fn build(&mut self, program: &Program, web: &Web, ranges: &Ranges, taken: &Occupancy) {
        self.nodes.clear();
        self.links.clear();
        self.entries.resize(program.stretches().len(), ABSENT);
        self.exits.resize(program.stretches().len(), ABSENT);
        self.reload_cost = web.reload_cost;
        self.definitions = 0.0;
        let mut uses = &web.uses[..];
        for (number, start, end) in ranges.iter().flat_map(|range| program.parts(range.start, range.end)) {
            if uses.first().is_some_and(|used| used.point < start) {
                uses = &uses[uses.partition_point(|used| used.point < start)..];
            }
            let (own, rest) = uses.split_at(uses.iter().take_while(|used| used.point < end).count());
            self.add_part(program, web, number, (start, end), own, taken);
            uses = rest;
        }
        for node in &mut self.nodes {
            node.blocked |= taken.between(node.start, node.end);
        }
        self.link_blocks(program, web);
        if web.recipe.is_some() {
            self.definitions = 0.0;
        }
        self.network.work += self.nodes.len() as u64;
    }

    /// Adds the nodes of one range within one block, and links them in a chain.
    fn add_part(
        &mut self,
        program: &Program,
        web: &Web,
        number: u32,
        (start, end): (Point, Point),
        uses: &[Use],
        taken: &Occupancy,
    ) {
        let stretch = program.stretch(number);
        let frequency = stretch.frequency;
        let first = self.nodes.len();
        let add = |region: &mut Region, (start, end): (Point, Point), defines: bool| {
            let index = region.nodes.len() as u32;
            let mut benefit = 0.0;
            match region.nodes[first..].last_mut() {
                Some(previous) if start < previous.end => {
                    previous.end = previous.end.max(end);
                    return;
                }
                _ if defines || start == stretch.start => {}
                Some(previous) => {
                    let (blocked, length) = (taken.between(previous.end, start), start - previous.end);
                    region.links.push(Link { from: index - 1, to: index, blocked, frequency, detour: 0.0, length });
                }
                None => benefit = -frequency * web.reload_cost,
            }
            region.nodes.push(Node { start, end, blocked: 0, benefit, stores_saved: 0.0, hinted: 0, hint_saving: 0.0 });
        };
        if start == stretch.start {
            self.entries[number as usize] = first as u32;
            add(self, (start, start + PHASES), false);
        }
        for used in uses {
            let span = used.span();
            if span.0 >= start {
                add(self, span, used.defines());
                self.weigh(web, used);
            }
        }
        // A part may also start after the terminator has read the value, and then it is too late for a reload.
        if end == stretch.end && (start <= end - PHASES || self.nodes.len() > first) {
            add(self, (end - PHASES, end), false);
            self.exits[number as usize] = self.nodes.len() as u32 - 1;
        } else if let Some(last) = self.nodes[first..].last_mut()
            && (last.end < end || web.ranges.contains(end))
        {
            last.stores_saved -= frequency;
        }
        if self.blocks.last() != Some(&number) {
            self.blocks.push(number);
        }
    }

    /// Adds a use to the last node.
    fn weigh(&mut self, web: &Web, used: &Use) {
        let Some(node) = self.nodes.last_mut() else { return };
        node.blocked |= !used.allowed;
        node.benefit += used.frequency * benefit(web, used);
        if used.defines() || used.kind == UseKind::Arrival {
            node.stores_saved += used.frequency;
            self.definitions += used.frequency;
        }
        if let Hint::Register(register) = used.hint
            && Bank::of(register) == web.bank
        {
            (node.hinted, node.hint_saving) = (bit(register), used.saving);
        }
    }

    fn link_blocks(&mut self, program: &Program, web: &Web) {
        for &number in &self.blocks {
            let (entry, exit) = (self.entries[number as usize], self.exits[number as usize]);
            for &edge in program.arrivals(number).iter().filter(|&&edge| entry != ABSENT && web.flows_along(edge)) {
                let arc = program.edge(edge);
                let (frequency, detour) = (arc.frequency, arc.detour);
                match self.exits[arc.from as usize] {
                    ABSENT => self.nodes[entry as usize].benefit -= frequency * web.reload_cost + detour,
                    from => self.links.push(Link { from, to: entry, blocked: 0, frequency, detour, length: 0 }),
                }
            }
            if exit != ABSENT {
                for edge in program.departures(number) {
                    let arc = program.edge(edge);
                    if self.entries[arc.to as usize] == ABSENT
                        && web.flows_along(edge)
                        && web.ranges.contains(program.ends_of(edge).1)
                    {
                        self.nodes[exit as usize].stores_saved -= arc.frequency + arc.detour;
                    }
                }
            }
        }
        for number in self.blocks.drain(..) {
            (self.entries[number as usize], self.exits[number as usize]) = (ABSENT, ABSENT);
        }
    }

    /// A rough measure of how well each register of the bank suits the piece, for choosing which to ask about.
    pub fn promise(&self, candidates: Mask) -> [f32; 32] {
        let mut promise = [0.0; 32];
        let mut charge = |blocked: Mask, amount: f32| {
            Bank::INTEGER.members(blocked & candidates).for_each(|number| promise[number.index()] -= amount);
        };
        for node in self.nodes.iter().filter(|node| node.benefit > 0.0 || node.hinted != 0) {
            charge(node.blocked, 2.0 * node.benefit);
            charge(node.hinted & !node.blocked, -node.hint_saving);
        }
        self.links.iter().for_each(|link| charge(link.blocked, link.frequency));
        promise
    }

    /// No cut for these registers gains more than this.
    pub fn greatest_gain(&self, registers: Mask) -> f32 {
        let free = self.nodes.iter().filter(|node| registers & !node.blocked != 0);
        let gain = |node: &Node| {
            let hint_saving = if node.hinted & registers != 0 { node.hint_saving.max(0.0) } else { 0.0 };
            (node.benefit + node.stores_saved.max(0.0) * cost::STORE + hint_saving).max(0.0)
        };
        free.map(gain).sum()
    }

    pub fn ask(&mut self, Question { registers, rent, least }: Question) -> Answer {
        let is_blocked = |blocked: Mask| registers & !blocked == 0;
        let is_cut = |link: &&Link| {
            let [from, to] = [link.from, link.to].map(|node| is_blocked(self.nodes[node as usize].blocked));
            !from && (to || is_blocked(link.blocked))
        };
        // Stores go wherever the value leaves the register, unless storing it at its definitions is cheaper.
        let departures: f32 = self.links.iter().filter(is_cut).map(|link| link.frequency).sum();
        let store_cost = if departures < self.definitions { cost::STORE } else { 0.0 };
        let network = &mut self.network;
        network.clear();
        for node in &self.nodes {
            let hint_saving = if node.hinted & registers & !node.blocked != 0 { node.hint_saving } else { 0.0 };
            let bias =
                node.benefit + node.stores_saved * store_cost + hint_saving - rent * (node.end - node.start) as f32;
            network.add_node(if is_blocked(node.blocked) { f32::NEG_INFINITY } else { bias });
        }
        for link in &self.links {
            let store = (link.frequency + link.detour) * store_cost;
            let reload = link.frequency * self.reload_cost + link.detour;
            let rent = rent * link.length as f32;
            if is_blocked(link.blocked) || rent > store + reload {
                network.add_bias(link.from, -store);
                network.add_bias(link.to, -reload);
            } else if is_blocked(self.nodes[link.from as usize].blocked) {
                network.add_bias(link.to, -reload);
            } else if is_blocked(self.nodes[link.to as usize].blocked) {
                network.add_bias(link.from, -store);
            } else {
                // The rent is due only if both ends are inside, so a reload spares it.
                network.add_bias(link.to, -rent.min(reload));
                network.add_bias(link.from, -(rent - reload).max(0.0));
                network.join(link.from, link.to, store - (rent - reload).max(0.0), reload - rent.min(reload));
            }
        }
        let gain = network.solve(least);
        let is_inside = (0..self.nodes.len() as u32).map(|node| network.is_inside(node)).collect();
        Answer { gain, is_inside, registers }
    }

    /// The ranges of each connected part of the inside.
    pub fn parts(&self, answer: &Answer, rent: f32) -> Vec<Ranges> {
        let holds = |link: &&Link| {
            answer.is_inside[link.from as usize]
                && answer.is_inside[link.to as usize]
                && answer.registers & !link.blocked != 0
                && rent * link.length as f32 <= link.frequency * (self.reload_cost + cost::STORE)
        };
        let mut parents: Vec<u32> = (0..self.nodes.len() as u32).collect();
        let mut starts: Vec<Point> = self.nodes.iter().map(|node| node.start).collect();
        for link in self.links.iter().filter(holds) {
            starts[link.to as usize] -= link.length;
            let [from, to] = [link.from, link.to].map(|node| find_root(&mut parents, node));
            parents[from.max(to) as usize] = from.min(to);
        }
        let mut parts: Vec<Ranges> = Vec::new();
        let mut part_of_root = vec![0; self.nodes.len()];
        for (index, node) in self.nodes.iter().enumerate().filter(|&(index, _)| answer.is_inside[index]) {
            let root = find_root(&mut parents, index as u32) as usize;
            if root == index {
                part_of_root[root] = parts.len();
                parts.push(Ranges::default());
            }
            parts[part_of_root[root]].push(starts[index], node.end);
        }
        parts
    }
}

/// What having the value in some register saves each time that a use runs, stores and hints apart.
pub fn benefit(web: &Web, used: &Use) -> f32 {
    match used.kind {
        UseKind::Read => web.reload_cost,
        // A constant that is not kept in a register is not made here at all.
        UseKind::Write if web.recipe.is_some() => -web.reload_cost,
        UseKind::Write => 0.0,
        UseKind::Source if matches!(used.hint, Hint::Register(_)) => web.reload_cost - cost::MOVE,
        UseKind::Target => -cost::MOVE,
        // The other end of the move may well get the same register.
        UseKind::Source | UseKind::Departure => web.reload_cost - cost::MOVE / 2.0,
        UseKind::Arrival => -cost::MOVE / 2.0,
    }
}

fn find_root(parents: &mut [u32], mut node: u32) -> u32 {
    while parents[node as usize] != node {
        parents[node as usize] = parents[parents[node as usize] as usize];
        node = parents[node as usize];
    }
    node
}
