//! Follows a function as it is written out, and puts a label wherever its block or the place of a variable changes.

use cranelift_entity::SecondaryMap;
use rcc_asm::Stream;
use rcc_base::Arrange;
use rcc_rtl::debug::{Binding, FrameAddress, FunctionDebug, Held, Holder, Owner};
use rcc_rtl::{Block, Function, Insn, Lexical, Op, Scope, Slot};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::arguments::passed_in;
use super::holdings::Holdings;
use super::lines::Lines;
use super::records::{CallSite, Fragment, FunctionRecord, Mark, Records, Region, Residence, Whereabouts};
use crate::Context;
use crate::liveness;

type Fragments = SmallVec<[Fragment; 1]>;

pub struct Recorder<'a> {
    function: &'a Function,
    debug: &'a FunctionDebug,
    records: &'a mut Records,
    context: &'a Context<'a>,
    lines: Lines,
    entries: SecondaryMap<Block, Option<Holdings>>,
    holdings: Holdings,
    record: FunctionRecord,
    numbers: FxHashMap<(Scope, Lexical), usize>,
    parents: Vec<usize>,
    scope: Scope,
    /// The regions that the code is in, outermost first, and where each was entered.
    open_regions: Vec<(usize, Mark)>,
    /// Where the variables are now, sorted, and since when.
    open_residences: Vec<(Owner, Fragments, Mark)>,
    /// The label before the insn at hand, once it has one.
    label: Option<u32>,
}

impl<'a> Recorder<'a> {
    pub fn start(
        function: &'a Function,
        records: &'a mut Records,
        context: &'a Context<'a>,
        stream: &mut dyn Stream,
    ) -> Option<Recorder<'a>> {
        let debug = function.debug.as_deref()?;
        let location = context.module[function.symbol].location;
        let mut recorder = Recorder {
            function,
            debug,
            records,
            context,
            lines: Lines::new(location),
            entries: if function.has_bindings() {
                Holdings::on_entry(function, debug, context)
            } else {
                SecondaryMap::new()
            },
            holdings: Holdings::default(),
            record: FunctionRecord {
                symbol: function.symbol,
                regions: Vec::new(),
                residences: FxHashMap::default(),
                calls: Vec::new(),
            },
            numbers: FxHashMap::default(),
            parents: Vec::new(),
            scope: Scope::default(),
            open_regions: Vec::new(),
            open_residences: Vec::new(),
            label: None,
        };
        recorder.enter_regions(stream);
        recorder.lines.reach(location, Scope::default(), recorder.records, context, stream);
        Some(recorder)
    }

    pub fn enter(&mut self, block: Block) {
        self.lines.enter_block();
        self.holdings = self.entries[block].take().unwrap_or_default();
    }

    /// Comes just before an insn is written. `has_code` is false for a jump to the next block, and its like.
    pub fn pass(&mut self, insn: Insn, has_code: bool, stream: &mut dyn Stream) {
        let (function, data) = (self.function, &self.function[insn]);
        self.holdings.reach(insn, self.debug);
        if has_code {
            if data.location != rcc_base::Location::NONE {
                if std::mem::replace(&mut self.scope, data.scope) != data.scope {
                    self.enter_regions(stream);
                }
                self.lines.reach(data.location, function.scopes[data.scope].body, self.records, self.context, stream);
            }
            self.update_residences(0, stream);
            // A debugger looks at a caller from within the call insn, by which time the callee has taken its registers.
            if let Op::Call(_) = data.op {
                self.holdings.lose(liveness::changes(function, insn, self.context));
                self.update_residences(1, stream);
            }
            self.label = None;
        }
        if function.has_bindings() {
            self.holdings.pass(function, insn, self.debug, self.context);
        }
    }

    /// Comes just after a call has been written as itself.
    pub fn after_call(&mut self, insn: Insn, stream: &mut dyn Stream) {
        let (function, options) = (self.function, self.context.options);
        let data = &function[insn];
        if options.debug.level < 2 || !options.is_optimizing() {
            return;
        }
        let is_tail = matches!(data.op, Op::TailCall(_));
        let callee = if let rcc_rtl::ValueKind::Symbol(symbol, 0) = function.kind(data.argument(0)) {
            Some(symbol)
        } else {
            None
        };
        let mut site = CallSite { end: self.mark(0, stream), is_tail, callee, target: None, arguments: Vec::new() };
        // The results have come by now, but no argument can be among them. A tail call leaves no frame to look in.
        let holdings = if is_tail { Holdings::default() } else { self.holdings.clone() };
        let holdings = std::mem::replace(&mut self.holdings, holdings);
        for binding in function.scopes[data.scope].bindings() {
            match (passed_in(binding), self.fragment(binding)) {
                (Some(rcc_machine::Register::ZERO), target) => site.target = target,
                (Some(register), Some(fragment)) => site.arguments.push((register, fragment)),
                _ => {}
            }
        }
        self.holdings = holdings;
        self.record.calls.push(site);
    }

    pub fn finish(mut self, stream: &mut dyn Stream) {
        let end = self.mark(0, stream);
        self.leave_regions(0, end);
        for (owner, fragments, start) in std::mem::take(&mut self.open_residences) {
            self.close_residence(owner, fragments, (start, end));
        }
        for home in &self.debug.homes {
            if let Some(address) = self.frame_address(home.slot, home.offset) {
                let whole =
                    Fragment { offset: 0, size: 0, is_address: home.is_address, place: Whereabouts::Memory(address) };
                self.record.residences.insert(home.owner, vec![Residence { range: None, fragments: [whole].into() }]);
            }
        }
        self.records.functions.push(self.record);
    }

    fn mark(&mut self, offset: u8, stream: &mut dyn Stream) -> Mark {
        let label = self.label.get_or_insert_with(|| {
            let label = stream.new_labels(1);
            stream.label(label.into());
            label.0
        });
        (*label, offset)
    }

    fn region(&mut self, body: Scope, block: Lexical) -> usize {
        if let Some(&number) = self.numbers.get(&(body, block)) {
            return number;
        }
        let (scopes, outer) = (&self.function.scopes, self.context.module.declarations.blocks[block].parent);
        let call = if outer.is_none() { scopes[body].call } else { None };
        let parent =
            outer.map(|outer| (body, outer)).or(call.map(|(_, caller)| (scopes[caller].body, scopes[caller].block)));
        let parent = parent.map(|(body, block)| self.region(body, block));
        let (number, call) = (self.record.regions.len(), call.map(|(location, _)| location));
        self.record.regions.push(Region { body, block, call, children: Vec::new(), ranges: Vec::new() });
        parent.into_iter().for_each(|parent| self.record.regions[parent].children.push(number));
        self.parents.push(parent.unwrap_or(number));
        self.numbers.insert((body, block), number);
        number
    }

    fn enter_regions(&mut self, stream: &mut dyn Stream) {
        let scope = &self.function.scopes[self.scope];
        let innermost = self.region(scope.body, scope.block);
        if self.open_regions.last().is_some_and(|open| open.0 == innermost) {
            return;
        }
        let mut path: SmallVec<[usize; 8]> =
            std::iter::successors(Some(innermost), |&region| (region > 0).then(|| self.parents[region])).collect();
        path.reverse();
        let shared = path.iter().zip(&self.open_regions).take_while(|(region, open)| **region == open.0).count();
        let here = self.mark(0, stream);
        self.leave_regions(shared, here);
        self.open_regions.extend(path[shared..].iter().map(|&region| (region, here)));
    }

    fn leave_regions(&mut self, kept: usize, end: Mark) {
        for (region, start) in self.open_regions.drain(kept..) {
            self.record.regions[region].ranges.push((start, end));
        }
    }

    fn frame_address(&self, slot: Slot, offset: i64) -> Option<FrameAddress> {
        self.debug.slot_addresses[slot].map(|(base, start)| (base, start.wrapping_add(offset)))
    }

    fn fragment(&self, &Binding { offset, size, is_address, held, .. }: &Binding) -> Option<Fragment> {
        let place = match held {
            Held::Number(number) => Whereabouts::Number(number),
            Held::Symbol(symbol, offset) => Whereabouts::SymbolAddress(symbol, offset),
            Held::Frame(slot, offset) => Whereabouts::FrameAddress(self.frame_address(slot, offset)?),
            Held::Value(value) => self.holder_of(value).or_else(|| self.at_entry(value))?,
        };
        Some(Fragment { offset, size: if is_address { 0 } else { size }, is_address, place })
    }

    fn holder_of(&self, value: rcc_rtl::Value) -> Option<Whereabouts> {
        self.holdings.holders(value).find_map(|holder| match holder {
            // DWARF has no numbers for a user's registers.
            Holder::Register(register) => {
                (register.is_integer() || register.is_float()).then_some(Whereabouts::Register(register))
            }
            Holder::Slot(slot) => self.frame_address(slot, 0).map(Whereabouts::Memory),
        })
    }

    fn at_entry(&self, value: rcc_rtl::Value) -> Option<Whereabouts> {
        self.debug.arrivals[self.function.entry()].iter().find_map(|&arrival| match arrival {
            (Holder::Register(register), parameter) if parameter == value && register.is_integer() => {
                Some(Whereabouts::AtEntry(register))
            }
            _ => None,
        })
    }

    fn update_residences(&mut self, offset: u8, stream: &mut dyn Stream) {
        let bindings =
            self.function.scopes[self.scope].bindings().iter().filter(|binding| passed_in(binding).is_none());
        let mut found: SmallVec<[(Owner, Fragment); 16]> =
            bindings.filter_map(|binding| Some((binding.owner, self.fragment(binding)?))).collect();
        found.arrange_by_key(|(owner, fragment)| (*owner, fragment.offset));
        let mut old = std::mem::take(&mut self.open_residences).into_iter().peekable();
        for run in found.chunk_by(|first, second| first.0 == second.0) {
            let (owner, fragments): (Owner, Fragments) = (run[0].0, run.iter().map(|found| found.1).collect());
            while let Some((owner, fragments, start)) =
                old.next_if(|old| old.0 < owner || old.0 == owner && old.1 != fragments)
            {
                let end = self.mark(offset, stream);
                self.close_residence(owner, fragments, (start, end));
            }
            let open =
                old.next_if(|old| old.0 == owner).unwrap_or_else(|| (owner, fragments, self.mark(offset, stream)));
            self.open_residences.push(open);
        }
        for (owner, fragments, start) in old {
            let end = self.mark(offset, stream);
            self.close_residence(owner, fragments, (start, end));
        }
    }

    fn close_residence(&mut self, owner: Owner, fragments: Fragments, range: (Mark, Mark)) {
        self.record.residences.entry(owner).or_default().push(Residence { range: Some(range), fragments });
    }
}
