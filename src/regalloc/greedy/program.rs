//! The function laid out in a line, in reverse postorder, with what the allocator asks about it in flat tables.

use cranelift_entity::SecondaryMap;
use rcc_machine::RegisterSet;
use rcc_rtl::analysis::{ControlFlow, Loops, frequencies};
use rcc_rtl::{Block, Function};

use super::cost;
use super::ranges::{PHASES, Point, READ, WRITE};
use crate::constraints::{Constraints, Operand, Rules};
use crate::{ShortForm, ShortForms};

/// A block. Blocks are numbered by their order in the line.
pub struct Stretch {
    pub block: Block,
    /// The first point of its label, which has an index of its own and is where parameters are defined.
    pub start: Point,
    pub end: Point,
    pub frequency: f32,
    /// Its own edges are numbered from this.
    pub first_edge: u32,
    first_arrival: u32,
}

pub struct Arc {
    pub from: u32,
    pub to: u32,
    pub frequency: f32,
    /// What the first insn put on it costs besides itself.
    pub detour: f32,
}

pub struct Program {
    /// With one more at the end, which only marks where the last one stops.
    stretches: Vec<Stretch>,
    pub numbers: SecondaryMap<Block, u32>,
    pub edges: Vec<Arc>,
    arrivals: Vec<u32>,
    /// By index: the number of the block, and where the operands start.
    owners: Vec<u32>,
    operand_starts: Vec<u32>,
    operands: Vec<Operand>,
    short_forms: Vec<ShortForm>,
    /// The registers that no variable may occupy at each of these points.
    pub reservations: Vec<(Point, RegisterSet)>,
    pub for_size: bool,
}

/// Frequencies only break ties when optimizing for size, and otherwise size does.
fn weight(frequency: f32, for_size: bool) -> f32 {
    if for_size { 1.0 + frequency.min(100.0) / 2000.0 } else { frequency + 1e-4 }
}

impl Program {
    pub fn new(function: &Function, rules: &Rules, short_form: ShortForms) -> Program {
        let flow = ControlFlow::of(function);
        let frequencies = frequencies(function, &flow, &Loops::of(&flow));
        let for_size = rules.context.options.for_size;
        let mut program = Program {
            stretches: Vec::with_capacity(flow.order.len() + 1),
            numbers: rcc_rtl::side_table(function.blocks.len()),
            edges: Vec::new(),
            arrivals: Vec::new(),
            owners: Vec::new(),
            operand_starts: Vec::new(),
            operands: Vec::new(),
            short_forms: Vec::new(),
            reservations: Vec::new(),
            for_size,
        };
        let mut first_arrival = 0;
        for (number, &block) in (0..).zip(&flow.order) {
            let (start, first_edge) = (program.end(), program.edges.len() as u32);
            program.add_insns(function, rules, block, number);
            program.short_forms.push(ShortForm::default());
            program.short_forms.extend(function[block].insns.iter().map(|&insn| short_form(function, insn)));
            let frequency = weight(frequencies[block], for_size);
            program.stretches.push(Stretch { block, start, end: program.end(), frequency, first_edge, first_arrival });
            program.numbers[block] = number;
            first_arrival += flow.predecessors(block).len() as u32;
            for edge in &function[block].edges {
                let frequency = weight(frequencies[block] * edge.probability, for_size);
                let is_critical = function[block].edges.len() > 1 && flow.predecessors(edge.target).len() > 1;
                let detour = if is_critical { frequency * cost::DETOUR } else { 0.0 };
                program.edges.push(Arc { from: number, to: flow.position(edge.target), frequency, detour });
            }
        }
        let (end, first_edge) = (program.end(), program.edges.len() as u32);
        program.stretches.push(Stretch {
            block: Block::default(),
            start: end,
            end,
            frequency: 0.0,
            first_edge,
            first_arrival,
        });
        program.operand_starts.push(program.operands.len() as u32);
        let predecessors = flow.order.iter().flat_map(|&block| flow.predecessors(block));
        program.arrivals =
            predecessors.map(|from| program.stretch(flow.position(from.block)).first_edge + from.edge).collect();
        program
    }

    fn add_insns(&mut self, function: &Function, rules: &Rules, block: Block, number: u32) {
        let mut constraints = Constraints::default();
        self.owners.push(number);
        self.operand_starts.push(self.operands.len() as u32);
        for &insn in &function[block].insns {
            rules.describe(function, insn, &mut constraints);
            if constraints.reserves {
                self.reservations.push((self.end() + READ, constraints.reserved_before));
                self.reservations.push((self.end() + WRITE, constraints.reserved_after));
            }
            self.owners.push(number);
            self.operand_starts.push(self.operands.len() as u32);
            self.operands.extend_from_slice(&constraints.operands);
        }
    }

    #[inline]
    pub fn end(&self) -> Point {
        self.owners.len() as u32 * PHASES
    }

    pub fn stretches(&self) -> &[Stretch] {
        &self.stretches[..self.stretches.len() - 1]
    }

    #[inline]
    pub fn stretch(&self, number: u32) -> &Stretch {
        &self.stretches[number as usize]
    }

    #[inline]
    pub fn number_at(&self, point: Point) -> u32 {
        self.owners[(point / PHASES) as usize]
    }

    /// The operands of the insn that `point` belongs to.
    #[inline]
    pub fn operands(&self, point: Point) -> &[Operand] {
        let index = (point / PHASES) as usize;
        &self.operands[self.operand_starts[index] as usize..self.operand_starts[index + 1] as usize]
    }

    #[inline]
    pub fn short_form(&self, point: Point) -> ShortForm {
        self.short_forms[(point / PHASES) as usize]
    }

    #[inline]
    pub fn edge(&self, edge: u32) -> &Arc {
        &self.edges[edge as usize]
    }

    /// The numbers of the edges out of a block.
    #[inline]
    pub fn departures(&self, number: u32) -> std::ops::Range<u32> {
        self.stretch(number).first_edge..self.stretch(number + 1).first_edge
    }

    /// The numbers of the edges into a block.
    #[inline]
    pub fn arrivals(&self, number: u32) -> &[u32] {
        &self.arrivals[self.stretch(number).first_arrival as usize..self.stretch(number + 1).first_arrival as usize]
    }

    /// The last point before an edge, and the first after it.
    #[inline]
    pub fn ends_of(&self, edge: u32) -> (Point, Point) {
        let Arc { from, to, .. } = *self.edge(edge);
        (self.stretch(from).end - 1, self.stretch(to).start)
    }

    /// Cuts a range at the blocks' boundaries, and gives each part with its block's number.
    #[inline]
    pub fn parts(&self, start: Point, end: Point) -> impl Iterator<Item = (u32, Point, Point)> + '_ {
        (self.number_at(start)..=self.number_at(end - 1)).map(move |number| {
            let stretch = self.stretch(number);
            (number, start.max(stretch.start), end.min(stretch.end))
        })
    }
}
