//! Call frame information. The prologue's and epilogues' notes are followed along the edges to find how each block is
//! entered, since the block that precedes it in the text may have left the frame quite otherwise.

use cranelift_entity::SecondaryMap;
use rcc_asm::{Cfi, Directive, Stream, dwarf_number};
use rcc_machine::Register;
use rcc_rtl::{Block, Function, Insn};

use crate::notes::{UnwindNote, UnwindNotes};

#[derive(Clone, PartialEq)]
struct State {
    base: (Register, i64),
    saved: Vec<(Register, i64)>,
}

impl State {
    const AT_ENTRY: State = State { base: (Register::STACK_POINTER, 0), saved: Vec::new() };

    fn apply(&mut self, notes: &[UnwindNote]) {
        for &note in notes {
            match note {
                UnwindNote::Base(register, offset) => self.base = (register, offset),
                UnwindNote::Saved(register, offset) => self.saved.push((register, offset)),
                UnwindNote::Restored(register) => self.saved.retain(|&(saved, _)| saved != register),
            }
        }
    }
}

pub struct Unwinder<'a> {
    notes: &'a UnwindNotes,
    entries: SecondaryMap<Block, Option<State>>,
    current: State,
}

impl<'a> Unwinder<'a> {
    pub fn start(function: &Function, notes: &'a UnwindNotes, stream: &mut dyn Stream) -> Unwinder<'a> {
        stream.directive(Directive::Cfi(Cfi::StartProcedure));
        let mut entries: SecondaryMap<Block, Option<State>> = SecondaryMap::new();
        let mut pending = vec![(function.entry(), State::AT_ENTRY)];
        while let Some((block, mut state)) = pending.pop() {
            if entries[block].is_none() {
                entries[block] = Some(state.clone());
                function[block].insns.iter().filter_map(|insn| notes.get(insn)).for_each(|notes| state.apply(notes));
                pending.extend(function.successors(block).map(|successor| (successor, state.clone())));
            }
        }
        Unwinder { notes, entries, current: State::AT_ENTRY }
    }

    pub fn enter(&mut self, block: Block, stream: &mut dyn Stream) {
        if let Some(state) = self.entries[block].take() {
            self.change_to(state, stream);
        }
    }

    pub fn pass(&mut self, insn: Insn, stream: &mut dyn Stream) {
        if let Some(notes) = self.notes.get(&insn) {
            let mut state = self.current.clone();
            state.apply(notes);
            self.change_to(state, stream);
        }
    }

    pub fn finish(self, stream: &mut dyn Stream) {
        stream.directive(Directive::Cfi(Cfi::EndProcedure));
    }

    fn change_to(&mut self, new: State, stream: &mut dyn Stream) {
        let old = std::mem::replace(&mut self.current, new);
        let (new, mut say) = (&self.current, |cfi| stream.directive(Directive::Cfi(cfi)));
        match new.base {
            _ if new.base == old.base => {}
            (register, offset) if register == old.base.0 => say(Cfi::DefineCfaOffset(offset)),
            (register, offset) => say(Cfi::DefineCfa { register: dwarf_number(register), offset }),
        }
        for &(register, _) in old.saved.iter().filter(|save| !new.saved.contains(save)) {
            say(Cfi::Restore(dwarf_number(register)));
        }
        for &(register, offset) in new.saved.iter().filter(|save| !old.saved.contains(save)) {
            say(Cfi::Offset { register: dwarf_number(register), offset });
        }
    }
}
