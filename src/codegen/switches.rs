//! Turns each `Switch` into tables, bit tests and comparisons.
//!
//! The sorted cases are first gathered into clusters: dense runs become a table, and runs within one word that have few
//! destinations become tests of a mask. A search tree, balanced by probability, then leads to the clusters. It knows the
//! range that the value has at each node, and so leaves out the checks that cannot fail.
//!
//! It assumes that the cases are sorted and disjoint.

use rcc_machine::{Code, CodeModel, Mode, PositionIndependence};
use rcc_rtl::{Access, Block, Builder, Case, Edge, Function, Op, SwitchData, SymbolKind, Value};
use rustc_hash::FxHashMap;

use crate::Context;

/// With fewer cases, comparing is quicker than an indirect jump.
const FEWEST_TABLE_CASES: usize = 5;
const LARGEST_TABLE: u128 = 1 << 16;
/// Bounds the search for the longest dense run, which would otherwise be quadratic.
const CLUSTER_SEARCH_BUDGET: usize = 1 << 20;

pub fn run(function: &mut Function, context: &mut Context) {
    let is_switch = |function: &Function, block| matches!(function[function.terminator(block)].op, Op::Switch(_));
    if !function.layout.iter().any(|&block| is_switch(function, block)) {
        return;
    }
    for block in std::mem::take(&mut function.layout) {
        function.layout.push(block);
        let terminator = function.terminator(block);
        let Op::Switch(switch) = function[terminator].op else { continue };
        let value = function[terminator].argument(0);
        let mut cases = std::mem::take(&mut function[switch].cases);
        let edges = std::mem::take(&mut function[block].edges);
        cases.retain(|case| {
            edges[case.edge as usize].target != edges[0].target
                || edges[case.edge as usize].arguments != edges[0].arguments
        });
        function[block].insns.pop();
        let mut builder = Builder::new(function, block);
        builder.locate_at(terminator);
        Lowering::new(builder, context, value, edges, &cases).lower(&cases);
    }
    // A full table or an exhaustive tree leaves the default behind.
    let flow = rcc_rtl::analysis::ControlFlow::of(function);
    function.layout.retain(|&block| flow.is_reachable(block));
}

#[derive(Clone, Copy, PartialEq)]
enum Method {
    Compare,
    Table,
    Mask,
}

struct Cluster<'c> {
    method: Method,
    cases: &'c [Case],
    weight: f32,
}

impl Cluster<'_> {
    fn bounds(&self) -> (i64, i64) {
        (self.cases[0].low, self.cases[self.cases.len() - 1].high)
    }
}

fn span(cases: &[Case]) -> u128 {
    u128::from(cases[cases.len() - 1].high.abs_diff(cases[0].low)) + 1
}

struct Lowering<'f, 'c, 'a> {
    builder: Builder<'f>,
    context: &'c mut Context<'a>,
    value: Value,
    edges: Vec<Edge>,
    /// The probability of each one of an edge's cases.
    case_weights: Vec<f32>,
    default_is_impossible: bool,
}

impl<'f, 'c, 'a> Lowering<'f, 'c, 'a> {
    fn new(builder: Builder<'f>, context: &'c mut Context<'a>, value: Value, edges: Vec<Edge>, cases: &[Case]) -> Self {
        let mut counts = vec![0.0_f32; edges.len()];
        cases.iter().for_each(|case| counts[case.edge as usize] += 1.0);
        let case_weights =
            edges.iter().zip(counts).map(|(edge, count)| edge.probability.max(1e-4) / count.max(1.0)).collect();
        let default_is_impossible =
            builder[edges[0].target].insns.first().is_some_and(|&first| builder[first].op == Op::Unreachable);
        Lowering { builder, context, value, edges, case_weights, default_is_impossible }
    }

    fn lower(mut self, cases: &[Case]) {
        let clusters = self.clusters(cases);
        let range = self.known_range();
        self.search(&clusters, range, self.case_weights[0]);
    }

    fn known_range(&self) -> (i64, i64) {
        let of_bits =
            |bits: u32, signed| if signed { (-1 << (bits - 1), !(-1 << (bits - 1))) } else { (0, (1 << bits) - 1) };
        let mode = self.builder.mode(self.value);
        let whole = of_bits(mode.bits(), true);
        let Some(data) = self.builder.definition(self.value) else { return whole };
        match (data.op, data.arguments().last().and_then(|&last| self.builder.integer(last))) {
            (Op::Load, _) if data.access.mode < mode => of_bits(data.access.mode.bits(), data.access.signed),
            (Op::Pure(Code::And), Some(mask @ 0..)) => (0, mask),
            (Op::Pure(Code::Lshiftrt), Some(count @ 2..32)) => of_bits(mode.bits() - count as u32, false),
            _ => whole,
        }
    }

    fn clusters<'k>(&self, mut cases: &'k [Case]) -> Vec<Cluster<'k>> {
        let mut clusters = Vec::new();
        let mut budget = CLUSTER_SEARCH_BUDGET;
        while !cases.is_empty() {
            let (masked, tabled) = (self.mask_length(cases), self.table_length(cases, &mut budget));
            let (method, length) = match (masked, tabled) {
                (0, 0) => (Method::Compare, 1),
                _ if masked >= tabled => (Method::Mask, masked),
                _ => (Method::Table, tabled),
            };
            let (first, rest) = cases.split_at(length);
            let weight = first.iter().map(|case| self.case_weights[case.edge as usize]).sum();
            clusters.push(Cluster { method, cases: first, weight });
            cases = rest;
        }
        clusters
    }

    /// How many of the first cases are worth a table, or 0.
    fn table_length(&self, cases: &[Case], budget: &mut usize) -> usize {
        let options = self.context.options;
        if !options.jump_tables || self.builder.mode(self.value) > self.builder.word_mode() {
            return 0;
        }
        let entries_per_case = if options.for_size { 3 } else { 10 };
        let reach = cases.partition_point(|case| u128::from(case.high.abs_diff(cases[0].low)) < LARGEST_TABLE);
        let reach = reach.min((*budget).max(64));
        let is_dense = |&length: &usize| span(&cases[..length]) <= entries_per_case * length as u128;
        let length = (FEWEST_TABLE_CASES..=reach).rev().find(is_dense).unwrap_or(0);
        *budget = budget.saturating_sub(reach - length);
        length
    }

    /// How many of the first cases are worth testing as masks, or 0.
    fn mask_length(&self, cases: &[Case]) -> usize {
        let width = self.builder.mode(self.value).min(self.builder.word_mode()).bits();
        let tests_per_mask = if self.context.options.for_size { 3 } else { 2 };
        let mut destinations = Vec::new();
        let mut best = 0;
        for length in (1..=cases.len()).take_while(|&length| span(&cases[..length]) <= width.into()) {
            if !destinations.contains(&cases[length - 1].edge) {
                destinations.push(cases[length - 1].edge);
            }
            if destinations.len() <= 2
                && length > tests_per_mask * destinations.len()
                && self.context.options.is_optimizing()
            {
                best = length;
            }
        }
        best
    }

    fn edge(&self, index: u32) -> Edge {
        self.edges[index as usize].clone()
    }

    fn jump(&mut self, edge: Edge) {
        self.builder.jump(edge.target, &edge.arguments);
    }

    /// Takes `taken` if the comparison holds, and otherwise goes on in a new block.
    fn branch(&mut self, code: Code, left: Value, right: i64, mut taken: Edge, weights: (f32, f32)) {
        let next = self.builder.append_block();
        taken.probability = (weights.0 / (weights.0 + weights.1).max(1e-9)).clamp(0.001, 0.999);
        let otherwise = Edge::new(next, &[], 1.0 - taken.probability);
        let mode = self.builder.mode(left);
        let right = self.builder.constant(mode, right);
        self.builder.branch(code, left, right, taken, otherwise);
        self.builder.block = next;
    }

    /// Ends the current block, given that the value is within `range`.
    fn search(&mut self, clusters: &[Cluster], mut range: (i64, i64), default_weight: f32) {
        let mut remaining: f32 = clusters.iter().map(|cluster| cluster.weight).sum();
        if clusters.len() > 3 {
            let mut below = 0.0;
            let is_below_half = |cluster: &&Cluster| {
                below += cluster.weight;
                below - cluster.weight / 2.0 < remaining / 2.0
            };
            let balanced = clusters.iter().take_while(is_below_half).count();
            let (left, right) = clusters.split_at(balanced.clamp(clusters.len().div_ceil(8), clusters.len() * 7 / 8));
            let pivot = right[0].bounds().0;
            let left_weight: f32 = left.iter().map(|cluster| cluster.weight).sum();
            let upper: Block = self.builder.new_block();
            let weights = (remaining - left_weight + default_weight / 2.0, left_weight + default_weight / 2.0);
            self.branch(Code::Ge, self.value, pivot, Edge::new(upper, &[], 0.0), weights);
            self.search(left, (range.0, range.1.min(pivot - 1)), default_weight / 2.0);
            self.builder.layout.push(upper);
            self.builder.block = upper;
            return self.search(right, (range.0.max(pivot), range.1), default_weight / 2.0);
        }
        for (index, cluster) in clusters.iter().enumerate() {
            let (low, high) = cluster.bounds();
            remaining -= cluster.weight;
            let is_last = index + 1 == clusters.len();
            if is_last && self.default_is_impossible {
                range = (low, high);
            }
            let weights = (cluster.weight, remaining.max(0.0) + default_weight);
            if !self.cluster(cluster, range, weights, is_last) {
                return;
            }
            if low <= range.0 && high < range.1 {
                range.0 = range.0.max(high + 1);
            }
        }
        self.jump(self.edge(0));
    }

    /// Handles the values of one cluster. Returns whether others go on in the current block.
    fn cluster(&mut self, cluster: &Cluster, range: (i64, i64), weights: (f32, f32), is_last: bool) -> bool {
        let (mut low, high) = cluster.bounds();
        let is_certain = low <= range.0 && range.1 <= high;
        if cluster.method == Method::Compare {
            let edge = self.edge(cluster.cases[0].edge);
            match () {
                () if is_certain => self.jump(edge),
                () if low == high => self.branch(Code::Eq, self.value, low, edge, weights),
                () if low <= range.0 => self.branch(Code::Le, self.value, high, edge, weights),
                () if range.1 <= high => self.branch(Code::Ge, self.value, low, edge, weights),
                () => {
                    let index = self.builder.binary_constant(Code::Plus, self.value, low.wrapping_neg());
                    self.branch(Code::Leu, index, high.wrapping_sub(low), edge, weights);
                }
            }
            return !is_certain;
        }

        // Starting from zero saves a subtraction, but then the gap below belongs to this cluster.
        let width = self.builder.mode(self.value).min(self.builder.word_mode()).bits();
        let is_near_zero = if cluster.method == Method::Mask { high < width.into() } else { low <= 3 };
        if low > 0 && is_near_zero && is_last {
            low = 0;
        }
        let is_certain = low <= range.0 && range.1 <= high;
        let index = self.builder.binary_constant(Code::Plus, self.value, low.wrapping_neg());
        let outside = (!is_certain).then(|| self.builder.new_block());
        if let Some(outside) = outside {
            self.branch(Code::Gtu, index, high.wrapping_sub(low), Edge::new(outside, &[], 0.0), (weights.1, weights.0));
        }
        if cluster.method == Method::Table {
            self.table(cluster.cases, index, low);
        } else {
            self.masks(cluster, index, low, weights.1);
        }
        outside
            .inspect(|&outside| {
                self.builder.layout.push(outside);
                self.builder.block = outside;
            })
            .is_some()
    }

    fn masks(&mut self, cluster: &Cluster, index: Value, low: i64, default_weight: f32) {
        let mut masks: Vec<(u32, u64, f32)> = Vec::new();
        for case in cluster.cases {
            if !masks.iter().any(|mask| mask.0 == case.edge) {
                masks.push((case.edge, 0, 0.0));
            }
            for (_, mask, weight) in masks.iter_mut().filter(|mask| mask.0 == case.edge) {
                *mask |= (case.low..=case.high).fold(0, |bits, value| bits | 1 << (value - low));
                *weight += self.case_weights[case.edge as usize];
            }
        }
        let mode = self.builder.mode(index).min(self.builder.word_mode());
        let index = self.builder.resize(index, mode, true);
        let mut remaining = cluster.weight;
        for (edge, mask, weight) in masks {
            let mask = self.builder.constant(mode, mask as i64);
            let shifted = self.builder.binary(Code::Lshiftrt, mask, index);
            let bit = self.builder.binary_constant(Code::And, shifted, 1);
            remaining -= weight;
            self.branch(Code::Ne, bit, 0, self.edge(edge), (weight, remaining.max(0.0) + default_weight));
        }
        self.jump(self.edge(0));
    }

    fn table(&mut self, cases: &[Case], index: Value, low: i64) {
        let mut edges: Vec<Edge> = Vec::new();
        let mut renumbered = FxHashMap::default();
        let mut entries = Vec::new();
        let mut add = |first: i64, last: i64, edge: u32| {
            let number = *renumbered.entry(edge).or_insert_with(|| {
                edges.push(Edge { probability: 0.0, ..self.edges[edge as usize].clone() });
                edges.len() - 1
            });
            edges[number].probability +=
                self.case_weights[edge as usize] / if edge == 0 { cases.len() as f32 } else { 1.0 };
            entries.push(Case { low: first, high: last, edge: number as u32 });
        };
        let mut next = 0;
        for case in cases {
            if case.low - low > next {
                add(next, case.low - low - 1, 0);
            }
            add(case.low - low, case.high - low, case.edge);
            next = case.high - low + 1;
        }
        let total: f32 = edges.iter().map(|edge| edge.probability).sum();
        edges.iter_mut().for_each(|edge| edge.probability /= total);

        let target = self.context.target;
        let is_relative =
            target.code_model != CodeModel::Medlow || target.position_independence != PositionIndependence::None;
        let symbol = self.context.module.anonymous(SymbolKind::Label);
        self.context.module[symbol].alignment = 4;
        let builder = &mut self.builder;
        let table = builder.symbol_address(symbol, 0);
        let index = builder.resize(index, target.word_mode(), true);
        let offset = builder.binary_constant(Code::Ashift, index, 2);
        let entry = builder.binary(Code::Plus, offset, table);
        let mut address =
            builder.load(target.word_mode(), entry, Access { signed: target.is_64_bit(), ..Access::new(Mode::SI) });
        if is_relative {
            address = builder.binary(Code::Plus, address, table);
        }
        let switch = builder.switches.push(SwitchData { cases: entries, table: Some(symbol), is_relative });
        builder.terminate(Op::TableJump(switch), &[address], edges);
    }
}
