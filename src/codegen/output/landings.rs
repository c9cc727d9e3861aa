//! Lets an unwinder stop at the calls that catch exceptions.
//!
//! Such a call has one more result: the exception, or zero. So the passes see only ordinary control flow, and all that
//! is special is written here. The call is followed by an instruction that clears that result. Its landing pad, at the
//! end of the function, sets the result instead and jumps back.

use std::fmt::Write;

use rcc_asm::{InlineAsm, Label, Stream};
use rcc_base::Location;
use rcc_machine::InsnCode;
use rcc_rtl::{ArgumentAssigner, EXCEPTION_REGISTER, Function, Insn, Op, Value};

use super::instructions::Instructions;

/// The `DW_EH_PE_` encodings that the tables use.
const OMITTED: u8 = 0xff;
const WORD: u8 = 0x03;
const RELATIVE: u8 = 0x1b;
const RELATIVE_AND_INDIRECT: u8 = 0x9b;

/// The labels of a call: before it, after it, after the clearing, and its landing pad.
const LABELS_PER_CALL: usize = 4;
/// A row of the table has three words and an empty action.
const ROW_BYTES: usize = 13;

pub struct Landings {
    result: Value,
    thrown: Value,
    zero: Value,
    /// The start of the function, and then its table.
    own_labels: Label,
    calls: Vec<Label>,
}

fn write_text(text: &str, stream: &mut dyn Stream) {
    stream.inline_asm(&InlineAsm { text: text.as_bytes(), location: Location::NONE, substitutions: &[] });
}

impl Landings {
    /// Comes at the start of the function. There are none unless some call catches.
    pub fn of(function: &mut Function, stream: &mut dyn Stream) -> Option<Landings> {
        let catches = |&insn: &Insn| matches!(function[insn].op, Op::Call(call) if function[call].signature.catches());
        if !function.calls.values().any(|call| call.signature.catches())
            || !function.layout.iter().flat_map(|&block| &function[block].insns).any(catches)
        {
            return None;
        }
        let own_labels = stream.new_labels(2);
        stream.label(own_labels.into());
        Some(Landings {
            result: function.register(EXCEPTION_REGISTER),
            thrown: function.register(ArgumentAssigner::integer_register(0)),
            zero: function.constant(function.word_mode(), 0),
            own_labels,
            calls: Vec::new(),
        })
    }

    pub fn before_call(&mut self, stream: &mut dyn Stream) {
        let labels = stream.new_labels(LABELS_PER_CALL);
        stream.label(labels.into());
        self.calls.push(labels);
    }

    pub fn after_call(&self, out: &mut Instructions) {
        let Some(labels) = self.calls.last() else { return };
        out.stream.label(labels.plus(1).into());
        out.write(out.context.hooks().small_constant, &[self.result, self.zero], None);
        out.stream.label(labels.plus(2).into());
    }

    /// Writes the landing pads, and the table that C's personality routine reads.
    pub fn finish(self, jump: InsnCode, out: &mut Instructions) {
        for labels in &self.calls {
            out.stream.label(labels.plus(3).into());
            out.write(out.context.hooks().add_immediate, &[self.result, self.thrown, self.zero], None);
            out.write(jump, &[], Some(labels.plus(2)));
        }
        if !out.context.options.describes_frames() {
            return;
        }
        let [start, table] = [0, 1].map(|index| self.own_labels.plus(index).0);
        let suffix = if out.context.options.function_sections { format!(".{table}") } else { String::new() };
        let word = out.context.target.word_bytes();
        let mut text = format!(
            ".ifndef .Lpersonality\n.pushsection .data.rel.ro,\"aw\"\n.balign {word}\n\
             .Lpersonality: .{word}byte __gcc_personality_v0\n.popsection\n.endif\n\
             .cfi_personality {RELATIVE_AND_INDIRECT}, .Lpersonality\n.cfi_lsda {RELATIVE}, .L{table}\n\
             .pushsection .gcc_except_table{suffix},\"a\"\n\
             .L{table}: .byte {OMITTED}, {OMITTED}, {WORD}\n.uleb128 {}\n",
            ROW_BYTES * self.calls.len()
        );
        for labels in &self.calls {
            let [before, after, pad] = [0, 1, 3].map(|index| labels.plus(index).0);
            let _ = writeln!(text, ".4byte .L{before}-.L{start}, .L{after}-.L{before}, .L{pad}-.L{start}\n.byte 0");
        }
        write_text(&(text + ".popsection"), out.stream);
    }
}
