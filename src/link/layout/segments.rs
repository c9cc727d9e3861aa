//! The program headers: those of `PHDRS`, or else as few as will load the sections.

use object::elf;
use rcc_base::Arrange;

use super::{PT_RISCV_ATTRIBUTES, align};
use crate::state::{Link, Output, OutputId};

#[derive(Clone, Default)]
pub struct Segment {
    pub kind: u32,
    pub flags: u32,
    pub sections: Vec<OutputId>,
    pub has_file_header: bool,
    pub has_program_headers: bool,
    pub address: u64,
    pub load_address: u64,
    pub file_size: u64,
    pub memory_size: u64,
    pub alignment: u64,
    /// How far into the segment its first section starts.
    pub lead: u64,
}

const STACK_ALIGNMENT: u64 = 16;

/// What a section takes up in the segment that loads it.
fn extent(output: &Output) -> u64 {
    if output.is_thread_zeros() { 0 } else { output.size }
}

impl Link {
    /// The sizes of the file header, and of one program header.
    pub fn header_sizes(&self) -> (u64, u64) {
        if self.is_64_bit() { (64, 56) } else { (52, 32) }
    }

    pub fn headers_size(&self) -> u64 {
        let (file, program) = self.header_sizes();
        file + program * self.layout.header_count as u64
    }

    pub fn written_outputs(&self) -> Vec<OutputId> {
        self.ordered_outputs().filter(|&id| !self.outputs[id].is_dropped).collect()
    }

    pub(super) fn plan_segments(&mut self) -> Vec<Segment> {
        if self.is_relocatable() {
            return Vec::new();
        }
        let mut segments =
            if self.script.segments.is_empty() { self.default_segments() } else { self.described_segments() };
        let attributes =
            self.written_outputs().into_iter().find(|&id| self.outputs[id].kind == elf::SHT_RISCV_ATTRIBUTES);
        if let Some(id) = attributes
            && !segments.iter().any(|segment| segment.kind == PT_RISCV_ATTRIBUTES)
        {
            let at =
                segments.iter().take_while(|segment| matches!(segment.kind, elf::PT_PHDR | elf::PT_INTERP)).count();
            segments.insert(at, self.segment(PT_RISCV_ATTRIBUTES, vec![id], [false; 2]));
        }
        let headers = segments.iter().find(|segment| segment.has_program_headers && segment.kind == elf::PT_LOAD);
        let start = headers.map(|it| {
            [it.address, it.load_address]
                .map(|start| start.wrapping_add(if it.has_file_header { self.header_sizes().0 } else { 0 }))
        });
        for segment in segments.iter_mut().filter(|segment| segment.kind == elf::PT_PHDR) {
            [segment.address, segment.load_address] = start.unwrap_or_default();
        }
        segments
    }

    fn segment(
        &self,
        kind: u32,
        sections: Vec<OutputId>,
        [has_file_header, has_program_headers]: [bool; 2],
    ) -> Segment {
        let outputs = || sections.iter().map(|&id| &self.outputs[id]);
        let any = |flag, permission| if outputs().any(|output| output.has(flag)) { permission } else { 0 };
        let mut alignment = outputs().map(|output| output.alignment).max().unwrap_or(self.word_bytes());
        if kind == elf::PT_LOAD && !self.options.is_unpaged {
            alignment = alignment.max(self.page_size());
        }
        let (address, load_address) = outputs().next().map_or((0, 0), |first| (first.address, first.load_address));
        let headers = match (has_file_header, has_program_headers) {
            (true, _) => self.headers_size(),
            (false, true) => self.headers_size() - self.header_sizes().0,
            (false, false) => 0,
        };
        // The file header is at offset zero, so the segment starts on a page.
        let lead = match sections.first() {
            None => headers,
            Some(_) if headers == 0 => 0,
            Some(_) => address.wrapping_sub(self.headers_size()) % alignment + headers,
        };
        let end = |output: &Output, start: u64, first: u64| {
            start.wrapping_sub(first).saturating_add(lead).saturating_add(if kind == elf::PT_TLS {
                output.size
            } else {
                extent(output)
            })
        };
        let in_file = outputs().filter(|output| output.kind != elf::SHT_NOBITS && output.size > 0);
        let file_size = in_file.map(|output| end(output, output.load_address, load_address)).max().unwrap_or(headers);
        let in_memory = outputs().filter(|output| output.has(elf::SHF_ALLOC) && output.address >= address);
        let memory_size = in_memory.map(|output| end(output, output.address, address)).max().unwrap_or(headers);
        let before = if sections.is_empty() { 0 } else { lead };
        Segment {
            kind,
            flags: if sections.is_empty() && headers == 0 { 0 } else { elf::PF_R }
                | any(elf::SHF_WRITE, elf::PF_W)
                | any(elf::SHF_EXECINSTR, elf::PF_X),
            address: address.wrapping_sub(before),
            load_address: load_address.wrapping_sub(before),
            memory_size: if kind == elf::PT_LOAD { memory_size.max(file_size) } else { memory_size },
            file_size,
            alignment,
            lead,
            sections,
            has_file_header,
            has_program_headers,
        }
    }

    /// A section that names no segment goes where the one before it does.
    fn described_segments(&mut self) -> Vec<Segment> {
        let mut members = vec![Vec::new(); self.script.segments.len()];
        let order: Vec<_> = self.ordered_outputs().collect();
        let own = |id: OutputId| &self.outputs[id].description.segments[..];
        let mut names = order.iter().map(|&id| own(id)).find(|names| !names.is_empty()).unwrap_or_default();
        for id in order {
            let output = &self.outputs[id];
            names = if own(id).is_empty() { names } else { own(id) };
            for &name in names.iter().filter(|&&name| name != "NONE" && !output.is_dropped) {
                match self.script.segments.iter().position(|segment| segment.name == name) {
                    Some(index) if own(id).is_empty() && self.script.segments[index].kind == elf::PT_INTERP => {}
                    Some(index) if output.has(elf::SHF_ALLOC) => members[index].push(id),
                    Some(index) if !own(id).is_empty() && self.script.segments[index].kind != elf::PT_LOAD => {
                        members[index].push(id)
                    }
                    Some(_) => {}
                    None => self
                        .layout
                        .faults
                        .push(format!("{}: there is no segment '{name}' in PHDRS", output.description.position)),
                }
            }
        }
        let described = self.script.segments.iter().zip(members).zip(&self.layout.segment_settings);
        let segments = described.map(|((description, mut sections), &[load_address, flags])| {
            self.sort_for_loading(&mut sections);
            let has_table = description.has_program_headers || description.kind == elf::PT_PHDR;
            let segment = self.segment(description.kind, sections, [description.has_file_header, has_table]);
            let flags = flags.map_or(segment.flags, |flags| flags as u32);
            Segment { load_address: load_address.unwrap_or(segment.load_address), flags, ..segment }
        });
        segments.collect()
    }

    fn sort_for_loading(&self, sections: &mut [OutputId]) {
        sections.arrange_by_key(|&id| {
            let output = &self.outputs[id];
            let is_last = !output.is_loaded() && !output.has(elf::SHF_TLS) && output.size > 0;
            (output.load_address, output.address, is_last, if output.is_loaded() { output.size } else { 0 })
        });
    }

    /// Whether `next` cannot join the segment that ends with `last`.
    fn needs_new_segment(&self, last: &Output, next: &Output, is_writable: bool) -> bool {
        let page = self.page_size();
        let end = last.load_address.wrapping_add(extent(last));
        let has_bytes = |output: &Output| output.is_loaded() || output.has(elf::SHF_TLS);
        if last.load_address.wrapping_sub(last.address) != next.load_address.wrapping_sub(next.address)
            || next.load_address < end
        {
            return true;
        } else if !self.options.is_unpaged && end.wrapping_sub(1) / page == next.load_address / page {
            return false;
        }
        align(end, page).saturating_add(page) <= next.load_address
            || (!has_bytes(last) && has_bytes(next))
            || (!self.options.is_unpaged && !is_writable && next.has(elf::SHF_WRITE))
    }

    fn default_segments(&self) -> Vec<Segment> {
        let mut sections = self.written_outputs();
        sections.retain(|&id| self.outputs[id].has(elf::SHF_ALLOC));
        self.sort_for_loading(&mut sections);
        let (mut runs, mut is_writable) = (Vec::<Vec<OutputId>>::new(), false);
        for &id in &sections {
            let joins = |run: &&mut Vec<OutputId>| {
                run.last()
                    .is_some_and(|&last| !self.needs_new_segment(&self.outputs[last], &self.outputs[id], is_writable))
            };
            match runs.last_mut().filter(joins) {
                Some(run) => run.push(id),
                None => {
                    runs.push(vec![id]);
                    is_writable = false;
                }
            }
            is_writable |= self.outputs[id].has(elf::SHF_WRITE);
        }
        let has_room = |first: &Output| {
            let size = self.headers_size();
            let is_wanted = self.layout.loads_headers || first.load_address % self.page_size() >= size;
            is_wanted && !self.options.is_unpaged && first.address >= size && first.load_address >= size
        };
        let loads_headers = sections.first().is_some_and(|&first| has_room(&self.outputs[first]));
        let runs = runs.into_iter().enumerate();
        let mut segments: Vec<_> =
            runs.map(|(index, run)| self.segment(elf::PT_LOAD, run, [loads_headers && index == 0; 2])).collect();

        let mut add = |kind, members: Vec<OutputId>| {
            if !members.is_empty() {
                segments.push(self.segment(kind, members, [false; 2]));
            }
        };
        let those = |test: &dyn Fn(&Output) -> bool| {
            sections.iter().copied().filter(|&id| test(&self.outputs[id])).collect::<Vec<_>>()
        };
        add(elf::PT_DYNAMIC, those(&|output| output.kind == elf::SHT_DYNAMIC));
        let is_next_note = |&left: &OutputId, &right: &OutputId| {
            let (left, right) = (&self.outputs[left], &self.outputs[right]);
            left.alignment == right.alignment
                && align(left.address.wrapping_add(left.size), right.alignment) == right.address
        };
        those(&|output| output.kind == elf::SHT_NOTE)
            .chunk_by(is_next_note)
            .for_each(|run| add(elf::PT_NOTE, run.to_vec()));
        add(elf::PT_TLS, those(&|output| output.has(elf::SHF_TLS)));
        let index = self.frames.index.and_then(|index| self.sections[index].home);
        add(elf::PT_GNU_EH_FRAME, index.into_iter().map(|home| home.0).collect());
        segments.extend(self.stack_segment());
        if let (Some(start), Some(end)) = (self.layout.data_segment.start, self.layout.data_segment.relro_end)
            && let [first, ..] =
                those(&|output| (start..end).contains(&output.address) && !output.is_thread_zeros())[..]
        {
            let segment = self.segment(elf::PT_GNU_RELRO, vec![first], [false; 2]);
            let size = end - segment.address;
            segments.push(Segment { flags: elf::PF_R, file_size: size, memory_size: size, alignment: 1, ..segment });
        }
        segments.iter_mut().filter(|segment| segment.kind == elf::PT_TLS).for_each(|segment| segment.flags = elf::PF_R);
        segments
    }

    /// Says whether the stack is executable, if an option or an object does.
    fn stack_segment(&self) -> Option<Segment> {
        let is_executable = self.options.has_executable_stack.or(self.stack_is_executable);
        let is_executable = is_executable.or((self.options.stack_size > 0).then_some(false))?;
        Some(Segment {
            kind: elf::PT_GNU_STACK,
            flags: elf::PF_R | elf::PF_W | if is_executable { elf::PF_X } else { 0 },
            memory_size: self.options.stack_size,
            alignment: STACK_ALIGNMENT,
            ..Segment::default()
        })
    }
}
