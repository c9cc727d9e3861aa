//! What may be wrong with a finished layout.

use std::cmp::Reverse;
use std::fmt::Write;

use object::elf;
use rcc_base::Arrange;

use crate::state::{Link, Output, OutputId};

/// How many of the largest inputs the message about a full region names.
const CULPRITS: usize = 8;

impl Link {
    pub(super) fn check_layout(&mut self) {
        if self.is_relocatable() {
            return;
        }
        for index in 0..self.script.regions.len() {
            self.errors.extend(self.overflow(index));
        }
        let mut outputs = self.written_outputs();
        outputs.retain(|&id| self.outputs[id].has(elf::SHF_ALLOC) && self.outputs[id].size > 0);
        for &id in &outputs {
            let output = &self.outputs[id];
            let limit = if self.is_64_bit() { u64::MAX - 1 } else { 1 << 32 };
            // On RV32 a script may write a high address as a negative number.
            let fits = |start: u64| {
                start.saturating_add(output.size) <= limit || (!self.is_64_bit() && start >= i32::MIN as u64)
            };
            if !fits(output.address) || (output.is_loaded() && !fits(output.load_address)) {
                self.errors.push(format!("section '{}' runs past the end of the address space", output.name()));
            }
        }
        if !self.options.allows_overlap && self.errors.is_empty() {
            self.check_overlaps(outputs);
        }
        for segment in self.layout.segments.iter().filter(|segment| segment.has_program_headers) {
            if segment.sections.first().is_some_and(|&first| self.outputs[first].address < segment.lead) {
                self.errors.push("there is not enough room for the program headers before the first section".into());
            }
        }
        // Real scripts have names here that nothing defines, and GNU ld lets them pass.
        for (segment, [_, flags]) in self.script.segments.iter().zip(&self.layout.segment_settings) {
            if segment.flags.is_some() && flags.is_none() {
                self.warnings
                    .push(format!("{}: these FLAGS have no value, so the sections decide them", segment.position));
            }
        }
        self.check_cross_references();
    }

    fn overflow(&self, index: usize) -> Option<String> {
        let (region, name) = (self.layout.regions[index], self.script.regions[index].name);
        let misfit = &self.outputs[region.misfit?];
        let excess = region.next.wrapping_sub(region.origin).wrapping_sub(region.length);
        let mut text = format!(
            "section '{}' will not fit in region '{name}': region '{name}' overflowed by {excess} bytes",
            misfit.name()
        );
        let is_inside = |output: &&Output| {
            let starts = [Some(output.address), output.is_loaded().then_some(output.load_address)];
            output.is_written()
                && output.has(elf::SHF_ALLOC)
                && starts.into_iter().flatten().any(|start| (region.origin..region.next).contains(&start))
        };
        let mut inputs: Vec<_> = self.outputs.values().filter(is_inside).flat_map(Output::all_inputs).collect();
        inputs.retain(|&id| self.sections[id].size > 0);
        inputs.arrange_by_key(|&id| Reverse(self.sections[id].size));
        if !inputs.is_empty() {
            let _ = write!(text, "\n  it has {} bytes, and its largest inputs are:", region.length);
        }
        for &id in inputs.iter().take(CULPRITS) {
            let _ = write!(text, "\n  {:>9}  {}", self.sections[id].size, self.section_text(id));
        }
        Some(text)
    }

    fn check_overlaps(&mut self, mut outputs: Vec<OutputId>) {
        outputs.retain(|&id| !self.outputs[id].is_thread_zeros());
        let spans = |is_load: bool| {
            let all = outputs.iter().map(|&id| &self.outputs[id]).filter(|output| !is_load || output.is_loaded());
            let mut spans: Vec<_> =
                all.map(|it| (if is_load { it.load_address } else { it.address }, it.size, it.name())).collect();
            spans.arrange_by_key(|span| span.0);
            spans
        };
        let (loaded, mut running) = (spans(true), spans(false));
        // Sections that start at one address are taken for overlays.
        if running.windows(2).any(|pair| pair[0].0 == pair[1].0) {
            running.clear();
        }
        for (what, spans) in [("LMA", loaded), ("VMA", running)] {
            let text = |(start, size, name): (u64, u64, &str)| {
                format!("section {name} {what} [{start:#x},{:#x}]", start.wrapping_add(size - 1))
            };
            let faults = spans.windows(2).filter(|pair| pair[1].0 - pair[0].0 < pair[0].1);
            self.errors.extend(faults.map(|pair| format!("{} overlaps {}", text(pair[1]), text(pair[0]))));
            if !self.errors.is_empty() {
                break;
            }
        }
    }

    /// For `NOCROSSREFS`.
    fn check_cross_references(&mut self) {
        for (names, is_one_way) in &self.script.forbidden_references {
            let (sources, targets) = if *is_one_way {
                (names.get(1..).unwrap_or_default(), names.get(..1).unwrap_or_default())
            } else {
                (&names[..], &names[..])
            };
            for source in self.outputs.values().filter(|output| sources.contains(&output.name())) {
                for id in source.all_inputs() {
                    for relocation in &self.sections[id].relocations {
                        let symbol = &self.symbols[relocation.symbol];
                        let target = self.output_of(symbol).map(|output| self.outputs[output].name());
                        if let Some(target) =
                            target.filter(|&target| target != source.name() && targets.contains(&target))
                        {
                            let place = self.place_text(id, relocation.offset);
                            self.errors.push(format!(
                                "{place}: prohibited cross reference from {} to '{}' in {target}",
                                source.name(),
                                self.symbol_name(symbol)
                            ));
                        }
                    }
                }
            }
        }
    }
}
