//! One run through the script.

use std::hash::{Hash, Hasher};

use object::elf;
use rustc_hash::FxHasher;

use super::evaluate::{Base, Evaluated, Value};
use super::{Event, Filler, Region, align};
use crate::place::tables::{Automatic, GLOBAL_POINTER};
use crate::script::{Assignment, Binary, Expression, Fill, Function, Item, Position, Statement, Term};
use crate::state::{Link, OutputId, Place, SectionId, SymbolId, is_debug_name};

pub struct Pass<'l> {
    pub link: &'l mut Link,
    pub dot: u64,
    /// The output section that is being filled.
    pub current: Option<OutputId>,
    /// The symbol whose new value is being worked out.
    pub assigning: Option<SymbolId>,
    /// That value comes from the location counter.
    pub is_near_dot: bool,
    /// The types of the symbols that it comes from. If there is just one, it is passed on.
    pub sources: Vec<u8>,
    /// `DEFINED` holds for what the script assigns later, as it does in `MEMORY`.
    pub sees_all_symbols: bool,
    /// The index of the statement, and whether the location counter has been set since the last section.
    index: usize,
    has_moved: bool,
    previous: Option<OutputId>,
    fill: Filler,
    digest: FxHasher,
}

/// Whether an assignment to the location counter keeps a section that is otherwise empty.
fn keeps_section(value: Term) -> bool {
    use Expression::{Call, Conditional, Dot, Number};
    match *value {
        Number(0) | Dot | Expression::Binary(Binary::Add, Dot, Number(0)) => false,
        Call(Function::AlignDot, ref arguments) => {
            !matches!(arguments[0], Conditional(Expression::Binary(Binary::NotEqual, Dot, Number(0)), _, Number(1)))
        }
        _ => true,
    }
}

impl Link {
    /// Returns a digest of all that it has worked out.
    pub(super) fn run_pass(&mut self) -> u64 {
        self.layout.pass += 1;
        self.layout.events.clear();
        self.layout.faults.clear();
        let mut pass = Pass {
            link: self,
            dot: 0,
            current: None,
            assigning: None,
            is_near_dot: false,
            sources: Vec::new(),
            sees_all_symbols: false,
            index: 0,
            has_moved: false,
            previous: None,
            fill: Filler::Bytes(&[]),
            digest: FxHasher::default(),
        };
        pass.start_regions();
        while let Some(&statement) = pass.link.script.statements.get(pass.index) {
            match statement {
                Statement::Assign(assignment) => pass.assign(assignment),
                Statement::Check(term, position) => _ = pass.value_at(term, position),
                Statement::Section(_) => pass.link.output_at(&statement).into_iter().for_each(|id| pass.section(id)),
            }
            if !matches!(statement, Statement::Section(_)) {
                pass.region_mut(None).next = pass.dot;
            }
            pass.index += 1;
        }
        pass.finish();
        pass.digest.finish()
    }

    /// What the inputs ask for. The first section of thread-local storage is aligned for the whole block.
    fn natural_alignment(&self, id: OutputId) -> Option<u64> {
        let own = |id: OutputId| self.outputs[id].all_inputs().map(|input| self.sections[input].alignment).max();
        let block = || self.ordered_outputs().filter(|&other| self.outputs[other].has(elf::SHF_TLS));
        let leads_block = self.outputs[id].has(elf::SHF_TLS) && block().next() == Some(id);
        if leads_block { block().filter_map(own).max() } else { own(id) }
    }

    /// The first region whose attributes suit a section that names none.
    fn fitting_region(&self, id: OutputId) -> Option<usize> {
        let output = &self.outputs[id];
        let is_code = output.has(elf::SHF_EXECINSTR);
        let has = |letter| match letter {
            'r' => !output.has(elf::SHF_WRITE),
            'w' => (output.has(elf::SHF_WRITE) || output.is_loaded()) && !is_code || self.holds_loaded_data(id),
            'x' => is_code,
            'a' => true,
            _ => output.is_loaded(),
        };
        let regions = if output.has(elf::SHF_ALLOC) { &self.script.regions[..] } else { &[] };
        regions.iter().position(|region| region.wanted.chars().any(has) && !region.unwanted.chars().any(has))
    }

    fn holds_loaded_data(&self, id: OutputId) -> bool {
        let mut inputs = self.outputs[id].all_inputs().map(|input| &self.sections[input]);
        inputs.any(|input| input.kind != elf::SHT_NOBITS && !input.has(elf::SHF_EXECINSTR))
    }
}

impl Pass<'_> {
    fn noted<T>(&mut self, position: Position, outcome: Evaluated<T>) -> Option<T> {
        outcome.map_err(|message| self.link.layout.faults.push(format!("{position}: {message}"))).ok()
    }

    fn value_at(&mut self, term: Term, position: Position) -> Option<u64> {
        let outcome = self.evaluate_absolute(term);
        self.noted(position, outcome)
    }

    fn region_mut(&mut self, index: Option<usize>) -> &mut Region {
        &mut self.link.layout.regions[index.unwrap_or(self.link.script.regions.len())]
    }

    fn start_regions(&mut self) {
        let count = self.link.script.regions.len();
        self.link.layout.regions.resize(count + 1, Region::default());
        self.sees_all_symbols = true;
        for index in 0..count {
            let region = self.link.script.regions[index];
            let [origin, length] =
                [region.origin, region.length].map(|term| self.value_at(term, region.position).unwrap_or(0));
            (origin, length).hash(&mut self.digest);
            *self.region_mut(Some(index)) = Region { origin, length, next: origin, ..Region::default() };
        }
        *self.region_mut(None) = Region { length: u64::MAX, ..Region::default() };
        self.sees_all_symbols = false;
    }

    fn assign(&mut self, assignment: &'static Assignment) {
        if !self.link.holds(assignment) {
            return self.link.layout.events.push(Event::Assignment(assignment, None));
        }
        (self.assigning, self.is_near_dot) = (self.link.lookup(assignment.name), false);
        self.sources.clear();
        let outcome = self.evaluate(assignment.value);
        let symbol = self.assigning.take();
        let Some(Value(value, base)) = self.noted(assignment.position, outcome) else { return };
        let base = if base == Base::Number { self.current.map_or(Base::Absolute, Base::Section) } else { base };
        let address = self.absolute(Value(value, base));
        address.hash(&mut self.digest);
        self.link.layout.events.push(Event::Assignment(assignment, Some(address)));
        match symbol {
            Some(id) if assignment.name != "." => {
                let output = match base {
                    Base::Section(output) => Some(output),
                    _ if self.is_near_dot && self.current.is_none() => self.section_near_dot(),
                    _ => None,
                };
                let pass = self.link.layout.pass;
                let symbol = &mut self.link.symbols[id];
                (symbol.place, symbol.value, symbol.pass) =
                    (output.map_or(Place::Absolute, Place::Output), address, pass);
                symbol.is_between_sections = base == Base::Absolute;
                if let [kind] = self.sources[..] {
                    symbol.kind = kind;
                }
            }
            _ if self.current.is_none() => (self.dot, self.has_moved) = (address, true),
            _ if address < self.dot => {
                let message = format!("cannot move location counter backwards (from {:#x} to {address:#x})", self.dot);
                self.noted::<()>(assignment.position, Err(message));
            }
            _ => {
                if let Some(output) = self.current.map(|id| &mut self.link.outputs[id])
                    && address > self.dot
                {
                    let (description, is_bare) = (output.description, output.kind == elf::SHT_NULL);
                    if is_bare {
                        output.kind = description.kind.unwrap_or(if description.is_unallocated {
                            elf::SHT_PROGBITS
                        } else {
                            elf::SHT_NOBITS
                        });
                        output.flags = if description.is_read_only { 0 } else { elf::SHF_WRITE.into() };
                    }
                    output.flags |= if description.is_unallocated { 0 } else { u64::from(elf::SHF_ALLOC) };
                }
                self.pad_to(address);
            }
        }
    }

    /// The section before, or after a move of the location counter the one after.
    fn section_near_dot(&self) -> Option<OutputId> {
        let link = &*self.link;
        let is_fit = |id: &OutputId| {
            let output = &link.outputs[*id];
            output.is_written() && output.has(elf::SHF_ALLOC) && !output.has(elf::SHF_TLS)
        };
        let next = || link.script.statements[self.index..].iter().filter_map(|it| link.output_at(it)).find(is_fit);
        if self.has_moved || self.previous.is_none() { next().or(self.previous) } else { self.previous }
    }

    fn pad_to(&mut self, address: u64) {
        if address > self.dot {
            self.link.layout.events.push(Event::Gap { address: self.dot, size: address - self.dot, fill: self.fill });
            self.dot = address;
        }
    }

    fn advance(&mut self, size: u64) {
        self.dot = self.dot.saturating_add(size);
    }

    fn set_fill(&mut self, fill: Fill, position: Position) {
        self.fill = match fill {
            Fill::Bytes(bytes) => Filler::Bytes(bytes),
            Fill::Value(term) => Filler::Word((self.value_at(term, position).unwrap_or(0) as u32).to_be_bytes()),
        };
    }

    fn alignment_at(&mut self, term: Option<Term>, position: Position) -> Option<u64> {
        Some(self.value_at(term?, position)?.checked_next_power_of_two().unwrap_or(1))
    }

    fn section(&mut self, id: OutputId) {
        let link = &*self.link;
        let (output, entry_dot) = (&link.outputs[id], self.dot);
        let (description, position) = (output.description, output.description.position);
        if output.is_void {
            return;
        }
        let natural = link.natural_alignment(id);
        let commanded = link.options.section_addresses.iter().rfind(|it| it.0 == description.name).map(|it| it.1);
        let starts_at_zero = link.is_relocatable() || (is_debug_name(description.name) && !output.has(elf::SHF_ALLOC));

        let stated = self.alignment_at(description.alignment, position).unwrap_or(1);
        let forced = self.alignment_at(description.input_alignment, position);
        let alignment = natural.map_or(stated, |natural| natural.max(stated).max(forced.unwrap_or(1)));
        let given =
            commanded.or_else(|| description.address.map(|term| self.value_at(term, position).unwrap_or(entry_dot)));
        let given = given.or(starts_at_zero.then_some(0));
        let region =
            self.link.outputs[id].region.or_else(|| if given.is_none() { self.link.fitting_region(id) } else { None });
        let used_alignment = if given.is_some() { stated } else { alignment };
        let unaligned = given.unwrap_or(self.region_mut(region).next);
        let address = align(unaligned, used_alignment);
        let output = &mut self.link.outputs[id];
        (output.address, output.alignment) = (address, alignment);

        self.link.layout.events.push(Event::Output(id));
        self.fill = Filler::Bytes(&[]);
        description.fill.into_iter().for_each(|fill| self.set_fill(fill, position));
        (self.dot, self.current) = (address, Some(id));
        self.contents(id, forced);
        let size = self.dot - address;
        (self.dot, self.current) = (address, None);

        let link = &mut *self.link;
        let assignments = || Statement::Section(description).assignments();
        let keeps_empty =
            (link.is_relocatable() || link.options.emits_relocations) && link.outputs[id].all_inputs().next().is_some();
        let is_dropped =
            size == 0 && !keeps_empty && !assignments().any(|it| it.name == "." && keeps_section(it.value));
        let has_symbols = assignments().any(|it| it.name != "." && link.holds(it));
        let output = &mut link.outputs[id];
        (output.size, output.is_dropped, output.load_address) = (size, is_dropped, address);
        if is_dropped && !has_symbols && !description.is_overlaid {
            self.dot = entry_dot;
        } else {
            self.place_load_address(id, region, address.wrapping_sub(unaligned), [used_alignment, stated]);
            self.leave_section(id, region, given.is_some());
        }
        let output = &self.link.outputs[id];
        (address, size, output.load_address, output.flags).hash(&mut self.digest);
    }

    fn contents(&mut self, id: OutputId, forced: Option<u64>) {
        let items = &self.link.outputs[id].description.items;
        for index in 0..=items.len() {
            match items.get(index) {
                Some(&Item::Assign(assignment)) => self.assign(assignment),
                Some(&Item::Check(term, position)) => _ = self.value_at(term, position),
                Some(&Item::Fill(fill, position)) => self.set_fill(fill, position),
                Some(&Item::Inputs(rule)) => self.link.layout.events.push(Event::Rule(rule)),
                Some(&Item::Data(size, term, position)) => {
                    // Here addresses are absolute, as they are between sections.
                    self.current = None;
                    let value = self.value_at(term, position).unwrap_or(0);
                    self.current = Some(id);
                    self.link.layout.events.push(Event::Data { address: self.dot, size, value, term });
                    self.advance(size.into());
                }
                Some(&Item::Text(bytes)) => {
                    self.link.layout.events.push(Event::Text { address: self.dot, bytes });
                    self.advance(bytes.len() as u64);
                }
                None => {}
            }
            for position in 0..self.link.outputs[id].inputs[index].len() {
                self.input(self.link.outputs[id].inputs[index][position], forced);
            }
        }
    }

    fn input(&mut self, id: SectionId, forced: Option<u64>) {
        let section = &self.link.sections[id];
        let (size, is_merged_away) = (section.size, section.size == 0 && !section.pieces.is_empty());
        if !is_merged_away {
            self.pad_to(align(self.dot, forced.unwrap_or(section.alignment)));
        }
        self.link.sections[id].address = self.dot;
        self.dot.hash(&mut self.digest);
        self.link.layout.events.push(Event::Input(id));
        self.advance(size);
    }

    /// `padding` is what aligning the section's address skipped. The alignments are the one used for that, and that of
    /// `ALIGN`.
    fn place_load_address(&mut self, id: OutputId, region: Option<usize>, padding: u64, [used, stated]: [u64; 2]) {
        let output = &self.link.outputs[id];
        let (description, address, size, load_region) =
            (output.description, output.address, output.size, output.load_region);
        let (is_allocated, is_thread_zeros) = (output.has(elf::SHF_ALLOC), output.is_thread_zeros());
        let leader = self.region_mut(region).leader.map(|leader| &self.link.outputs[leader]);
        let leader = leader.map(|leader| (leader.address, leader.load_address));
        let load_address = match (description.load_address, load_region, leader) {
            (Some(term), ..) => self.value_at(term, description.position).unwrap_or(address),
            (_, Some(_), _) if description.aligns_with_input => self.region_mut(load_region).next.wrapping_add(padding),
            (_, Some(_), _) => {
                align(self.region_mut(load_region).next, if load_region == region { used } else { stated })
            }
            (.., Some((start, _))) if size > 0 && address.saturating_add(size) <= start => address,
            (.., Some((start, loaded))) if is_allocated => {
                align(address.wrapping_add(loaded).wrapping_sub(start), used)
            }
            _ => address,
        };
        self.link.outputs[id].load_address = load_address;
        let tells = size > 0 || leader.map_or(address != load_address, |(start, _)| address >= start);
        if ((is_allocated && !is_thread_zeros && tells) || description.is_overlaid) && load_region.is_none() {
            self.region_mut(region).leader = Some(id);
        }
    }

    fn leave_section(&mut self, id: OutputId, region: Option<usize>, has_address: bool) {
        let output = &self.link.outputs[id];
        let (description, load_region, load_address) = (output.description, output.load_region, output.load_address);
        let size = if output.is_thread_zeros() && !self.link.is_relocatable() { 0 } else { output.size };
        let (is_allocated, is_loaded) = (output.has(elf::SHF_ALLOC), output.is_loaded());
        if is_allocated && !output.is_dropped && !output.has(elf::SHF_TLS) {
            (self.previous, self.has_moved) = (Some(id), false);
        }
        self.advance(size);
        if let Some(end) = description.overlay_end {
            self.dot = self.value_at(end, description.position).unwrap_or(self.dot);
        }
        if is_allocated {
            self.fill_region(id, region, self.dot, has_address);
            if load_region.is_some() && load_region != region && (is_loaded || description.aligns_with_input) {
                self.fill_region(id, load_region, load_address.saturating_add(size), false);
            }
        }
    }

    fn fill_region(&mut self, id: OutputId, index: Option<usize>, next: u64, has_address: bool) {
        let region = self.region_mut(index);
        region.next = next;
        if next.checked_sub(region.origin).is_some_and(|used| used <= region.length) {
            return;
        }
        let (origin, length) = (region.origin, region.length);
        let output = &self.link.outputs[id];
        if has_address && output.address.wrapping_sub(origin) >= length {
            let name = index.map_or("", |index| self.link.script.regions[index].name);
            let message =
                format!("address {:#x} of section '{}' is not within region '{name}'", output.address, output.name());
            self.noted::<()>(output.description.position, Err(message));
        } else {
            self.region_mut(index).misfit.get_or_insert(id);
        }
    }

    /// Sets what the linker defines itself, and what relocations need to know.
    fn finish(&mut self) {
        for index in 0..self.link.tables.automatic.len() {
            let link = &mut *self.link;
            let (id, automatic) = link.tables.automatic[index];
            let in_output = |name, is_end: bool| {
                let id = link.output_named(name)?;
                Some((
                    Place::Output(id),
                    link.outputs[id].address.wrapping_add(if is_end { link.outputs[id].size } else { 0 }),
                ))
            };
            let found = match automatic {
                Automatic::Start(name) => in_output(name, false),
                Automatic::Stop(name) => in_output(name, true),
                Automatic::FileHeader => {
                    link.layout.segments.iter().find(|segment| segment.has_file_header).map(|segment| {
                        (
                            segment.sections.first().map_or(Place::Absolute, |&first| Place::Output(first)),
                            segment.address,
                        )
                    })
                }
                Automatic::Table(id) => match (&link.sections[id], link.sections[id].home) {
                    (table, Some((output, _))) if table.size > 0 => Some((Place::Output(output), table.address)),
                    _ => Some((Place::Absolute, 0)),
                },
                Automatic::Beside(None) => Some((Place::Absolute, 0)),
                Automatic::Beside(Some((anchor, addend))) => {
                    let anchor = &link.symbols[anchor];
                    Some((
                        link.output_of(anchor).map_or(Place::Absolute, Place::Output),
                        link.target(anchor, 0).wrapping_add_signed(addend),
                    ))
                }
            };
            let symbol = &mut link.symbols[id];
            (symbol.place, symbol.value) = found.unwrap_or((Place::Undefined, 0));
            symbol.value.hash(&mut self.digest);
        }
        for index in 0..self.link.script.segments.len() {
            let segment = self.link.script.segments[index];
            let load_address = segment.load_address.and_then(|term| self.value_at(term, segment.position));
            let settings = [load_address, segment.flags.and_then(|term| self.evaluate_absolute(term).ok())];
            self.link.layout.segment_settings.resize(self.link.script.segments.len(), [None; 2]);
            self.link.layout.segment_settings[index] = settings;
        }
        let link = &mut *self.link;
        let block = link
            .ordered_outputs()
            .map(|id| &link.outputs[id])
            .find(|output| output.has(elf::SHF_TLS) && output.is_written());
        link.layout.thread_block = block.map_or(0, |output| output.address);
        let pointer = link.lookup(GLOBAL_POINTER).filter(|&id| link.symbols[id].place != Place::Undefined);
        link.layout.global_pointer = pointer.map(|id| link.address(id));
    }
}
