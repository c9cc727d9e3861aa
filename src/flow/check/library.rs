//! Calls of the functions of `<string.h>`: what they write, what they read, and whether the two overlap.

use rcc_base::Warning;

use super::Judge;
use crate::graph::{Call, Event, EventKind, Node, Value};
use crate::memory::Base;
use crate::range::Range;

/// How many later events are searched for the store of a terminator.
const TERMINATOR_DISTANCE: usize = 64;

impl Judge<'_> {
    pub(super) fn check_library_call(&mut self, name: &str, call: &Call) {
        let bound_position = match name {
            "bzero" | "strnlen" | "strndup" => Some(1),
            _ if name.starts_with("mem")
                || name.starts_with("strn")
                || matches!(name, "bcmp" | "bcopy" | "stpncpy") =>
            {
                Some(2)
            }
            _ => None,
        };
        let bound =
            bound_position.and_then(|position| call.arguments.get(position)).map_or(Range::ANY, |&it| self.range(it));
        if bound.low > self.analysis.size_limit() {
            let reads =
                matches!(name, "memchr" | "memcmp" | "bcmp" | "strnlen" | "strndup" | "strncmp" | "strncasecmp");
            let warning = if reads { Warning::StringopOverread } else { Warning::StringopOverflow };
            return self.report_overrun(
                warning,
                format!("'{name}' specified bound {} exceeds maximum object size", bound.low),
            );
        }
        match (name, &call.arguments[..]) {
            ("memcpy" | "mempcpy" | "memmove", &[to, from, _]) | ("bcopy", &[from, to, _]) => {
                if self.check_write(name, to, bound, false)
                    && self.check_read(name, from, bound)
                    && name.ends_with("cpy")
                {
                    self.check_overlap(name, to, from, bound, bound);
                }
            }
            ("memset" | "bzero", &[to, ..]) => _ = self.check_write(name, to, bound, false),
            ("memchr", &[from, ..]) => _ = self.check_read(name, from, bound),
            ("memcmp" | "bcmp", &[left, right, _]) => {
                _ = self.check_read(name, left, bound) && self.check_read(name, right, bound)
            }
            ("strcpy" | "stpcpy" | "strcat", &[to, from]) => self.check_string_copy(name, to, from),
            ("strncpy" | "stpncpy", &[to, from, count]) => {
                let read = self.analysis.length(from, self.block()).range.plus(Range::exactly(1));
                let read = Range::new(read.low.min(bound.low), read.high.min(bound.high));
                if self.check_write(name, to, bound, true)
                    && self.check_string(name, from, Some(bound))
                    && self.check_overlap(name, to, from, bound, read)
                {
                    self.check_truncation(name, to, from, count);
                }
            }
            ("strncat", &[to, from, count]) => self.check_bounded_append(to, from, count),
            (
                "strlen" | "strchr" | "strrchr" | "index" | "rindex" | "strdup" | "puts" | "fputs" | "fputs_unlocked",
                &[text, ..],
            ) => {
                self.check_string(name, text, None);
            }
            ("strspn" | "strcspn" | "strpbrk" | "strstr", &[left, right]) => {
                _ = self.check_string(name, left, None) && self.check_string(name, right, None);
            }
            ("strnlen" | "strndup", &[text, _]) => _ = self.check_string(name, text, Some(bound)),
            ("strcmp" | "strcasecmp" | "strncmp" | "strncasecmp", &[left, right, ..]) => {
                // The comparison ends with the shorter string.
                let within = |other| {
                    let length = self.analysis.length(other, self.block());
                    let end = (length.is_read && !length.is_unterminated).then_some(length.range.low + 1);
                    end.into_iter().chain(bound_position.map(|_| bound.low)).min().map(Range::exactly)
                };
                let (first, second) = (within(right), within(left));
                _ = self.check_string(name, left, first) && self.check_string(name, right, second);
            }
            _ => self.check_formatted_output(name, call),
        }
    }

    /// Each of these checks says whether it found nothing.
    pub(super) fn check_write(&mut self, name: &str, to: Value, bytes: Range, is_text: bool) -> bool {
        let in_member = is_text && self.level(Warning::StringopOverflow) != Some(1);
        let room = self.analysis.most_room(to, in_member, self.block());
        let Some(room) = room.filter(|&room| room < bytes.low) else { return self.check_position(name, to) };
        let message = format!("'{name}' writing {bytes} bytes into a region of size {room} overflows the destination");
        self.report_overrun(Warning::StringopOverflow, message);
        false
    }

    fn check_read(&mut self, name: &str, from: Value, bytes: Range) -> bool {
        let room = self.analysis.most_room(from, false, self.block());
        let Some(room) = room.filter(|&room| room < bytes.low) else { return self.check_position(name, from) };
        self.report_overrun(
            Warning::StringopOverread,
            format!("'{name}' reading {bytes} bytes from a region of size {room}"),
        );
        false
    }

    /// A pointer that is outside its object, however little is done with it.
    fn check_position(&mut self, name: &str, pointer: Value) -> bool {
        let Some(target) = self.analysis.target(pointer, self.block()) else { return true };
        let size = self.analysis.size(target.base, self.block()).filter(|&size| size > 0);
        let Some(size) = size.filter(|&size| target.offset.meet(Range::new(0, size)).is_empty()) else { return true };
        let object = self.described(target.base);
        self.report(
            Warning::ArrayBounds,
            format!("'{name}' offset {} is out of the bounds [0, {size}] of {object}", target.offset),
        );
        false
    }

    /// An argument that is read up to its terminator, or up to a bound.
    pub(super) fn check_string(&mut self, name: &str, text: Value, bound: Option<Range>) -> bool {
        let (analysis, block) = (self.analysis, self.block());
        let room = analysis.most_room(text, true, block);
        let runs_over = bound.is_none_or(|bound| room.is_some_and(|room| bound.low > room));
        let problem = if analysis.most_room(text, false, block) == Some(0) && runs_over {
            self.report_overrun(
                Warning::StringopOverread,
                format!("'{name}' reading 1 or more bytes from a region of size 0"),
            );
            return false;
        } else if runs_over && analysis.length(text, block).is_unterminated {
            "argument missing terminating nul"
        } else if runs_over && analysis.targets(text, block).iter().all(|&target| analysis.is_nonstring(target)) {
            "argument declared attribute 'nonstring'"
        } else {
            return true;
        };
        self.report(Warning::StringopOverread, format!("'{name}' {problem}"));
        false
    }

    fn check_string_copy(&mut self, name: &str, to: Value, from: Value) {
        let (analysis, graph) = (self.analysis, &self.analysis.graph);
        let bytes = analysis.length(from, self.block()).range.plus(Range::exactly(1));
        if !self.check_string(name, from, None)
            || !self.check_write(name, to, bytes, true)
            || !self.check_overlap(name, to, from, bytes, bytes)
        {
            return;
        }
        let size = match graph.node(to) {
            Node::Stack(size, _) => Some(size),
            Node::Result(call) if graph.calls[call].library == Some("malloc") => Some(graph.calls[call].arguments[0]),
            _ => None,
        };
        if size.and_then(|size| analysis.measured_string(size)) == Some(graph.resolve(from)) {
            self.report(
                Warning::StringopOverflow,
                format!("'{name}' writing one too many bytes into a region of a size that depends on 'strlen'"),
            );
        }
    }

    fn check_bounded_append(&mut self, to: Value, from: Value, count: Value) {
        let (analysis, block, bound) = (self.analysis, self.block(), self.range(count));
        let length = analysis.length(from, block);
        let bytes =
            Range::new(length.range.low.min(bound.low), length.range.high.min(bound.high)).plus(Range::exactly(1));
        if !self.check_string("strncat", from, Some(bound))
            || !self.check_write("strncat", to, bytes, true)
            || !self.check_overlap("strncat", to, from, bytes, bytes)
        {
            return;
        }
        let room = analysis.most_room(to, true, block);
        let is_whole = analysis.target(to, block).is_some_and(|target| target.offset.constant().is_some());
        if is_whole && room.is_some_and(|room| bound.low >= room) && !length.is_read {
            let relation = if room == Some(bound.low) { "equals" } else { "exceeds" };
            self.report(
                Warning::StringopOverflow,
                format!("'strncat' specified bound {} {relation} destination size", bound.low),
            );
        } else if analysis.measured_string(count) == Some(analysis.graph.resolve(from)) {
            self.report(
                Warning::StringopOverflow,
                "'strncat' specified bound depends on the length of the source argument",
            );
        } else if length.is_read && bound.high < length.range.low && bound.low > 0 {
            let message =
                format!("'strncat' output truncated copying {bound} bytes from a string of length {}", length.range);
            self.report(Warning::StringopTruncation, message);
        }
    }

    pub(super) fn check_overlap(&mut self, name: &str, to: Value, from: Value, written: Range, read: Range) -> bool {
        let (analysis, block) = (self.analysis, self.block());
        let (Some(first), Some(second)) = (analysis.target(to, block), analysis.target(from, block)) else {
            return true;
        };
        if first.base != second.base || first.base == Base::Null || written.high == 0 {
            return true;
        }
        let inside = |offset: Range, bytes: Range| {
            analysis.size(first.base, block).map_or(offset, |size| offset.meet(Range::new(0, size - bytes.low)))
        };
        let (to_offset, from_offset) = (inside(first.offset, written), inside(second.offset, read));
        let is_same = analysis.graph.resolve(to) == analysis.graph.resolve(from);
        let message = if is_same {
            format!("'{name}' source argument is the same as destination")
        } else if to_offset.high < from_offset.low + read.low
            && from_offset.high < to_offset.low + written.low
            && !to_offset.is_empty()
            && !from_offset.is_empty()
        {
            format!("'{name}' accessing {written} bytes at offsets {to_offset} and {from_offset} overlaps")
        } else {
            return true;
        };
        self.report(Warning::Restrict, message);
        false
    }

    /// A `strncpy` that leaves no terminator, where nothing stores one soon after.
    fn check_truncation(&mut self, name: &str, to: Value, from: Value, count: Value) {
        let (analysis, block, bound) = (self.analysis, self.block(), self.range(count));
        let Some(target) = analysis.target(to, block).filter(|&target| !analysis.is_nonstring(target)) else { return };
        let length = analysis.length(from, block);

        let is_source_unknown = match analysis.target(from, block).map(|it| it.base) {
            Some(Base::Value(value)) => !matches!(analysis.graph.node(value), Node::Parameter(_)) || self.is_public(),
            Some(base) => analysis.local(base).is_none(),
            None => false,
        };
        let problem = if analysis.measured_string(count) == Some(analysis.graph.resolve(from)) {
            "output truncated before terminating nul copying as many bytes from a string as its length".to_owned()
        } else if length.is_read && !length.is_unterminated && bound.low > 0 && bound.high <= length.range.low {
            format!("output truncated copying {bound} bytes from a string of length {}", length.range)
        } else if !length.is_read
            && is_source_unknown
            && length.range.high >= bound.low
            && bound.constant().is_some()
            && analysis.room(target, true, block) == bound.constant()
        {
            format!("specified bound {bound} equals destination size")
        } else {
            return;
        };
        let may_terminate = |event: &Event| matches!(event.kind, EventKind::Store { size: 1, .. } | EventKind::Hidden);
        if !analysis.graph.events[self.time..].iter().take(TERMINATOR_DISTANCE).any(may_terminate) {
            self.report(Warning::StringopTruncation, format!("'{name}' {problem}"));
        }
    }

    /// A value that is compared with zero, and may be the result of `strcmp`.
    pub(super) fn check_string_test(&mut self, value: Value) {
        let (analysis, block) = (self.analysis, self.block());
        let Node::Result(call) = analysis.graph.node(value) else { return };
        let call = &analysis.graph.calls[call];
        let (Some(name @ ("strcmp" | "strncmp")), &[left, right, ..]) = (call.library, &call.arguments[..]) else {
            return;
        };
        let bound = call.arguments.get(2).map_or(i128::MAX, |&it| self.range(it).low);
        for (text, array) in [(left, right), (right, left)] {
            let length = analysis.length(text, block);
            if let Some(room @ 2..) = analysis.most_room(array, true, block)
                && length.is_read
                && !analysis.length(array, block).is_read
                && length.range.low >= room
                && bound > room
            {
                let message = format!(
                    "'{name}' of a string of length {} and an array of size {room} evaluates to nonzero",
                    length.range
                );
                self.report(Warning::StringCompare, message);
            }
        }
    }
}
