//! The current object of an initializer (6.7.9, paragraphs 17 to 20).

use cranelift_entity::EntityRef;
use rcc_base::{Location, Name, Standard, Warning};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::stores::{Stores, span};
use crate::check::Checker;
use crate::check::expression::Purpose;
use crate::check::lint::initializer::Filling;
use crate::{ArrayLength, ExpressionFlags, ExpressionId, ExpressionKind, FieldId, RecordId, Store, Type, TypeKind};

/// The most stores that ranges may make in one initializer.
const STORE_LIMIT: u64 = 1 << 24;
const UNBOUNDED: u64 = u64::MAX;

/// Something to be initialized.
#[derive(Clone, Copy)]
struct Slot {
    ty: Type,
    offset: u64,
    bit_field: Option<FieldId>,
    is_big_endian: bool,
}

/// Takes the initializers that there is no place for.
const NOWHERE: Slot = Slot { ty: Type::ERROR, offset: 0, bit_field: None, is_big_endian: false };

#[derive(Clone, Copy)]
enum Shape {
    /// One slot: the whole object, or a scalar in braces.
    Single,
    /// An array or vector of this element.
    Sequence(Type),
    /// The index is that of a field.
    Record(RecordId),
}

/// An object whose parts are being initialized.
#[derive(Clone, Copy)]
struct Frame {
    whole: Slot,
    shape: Shape,
    index: u64,
    end: u64,
    /// How many elements after the current one a range gives the same value.
    repeats: u64,
    is_braced: bool,
    filling: Filling,
}

pub struct InitializerState {
    /// The first is for the whole object.
    frames: SmallVec<[Frame; 4]>,
    is_static: bool,
    is_constexpr: bool,
    /// The member that was last initialized in the union of a type at an offset.
    union_members: FxHashMap<(RecordId, u64), u64>,
    /// Where braces were first left out.
    first_elision: Option<Location>,
    follows_designator: bool,
    pub(super) stores: Stores,
    /// The number of elements given to an array of unknown length, and the offset of their end.
    pub(super) length: u64,
    pub(super) extent: u64,
}

impl InitializerState {
    pub(super) fn new(ty: Type, is_static: bool, is_constexpr: bool) -> InitializerState {
        let whole = Slot { ty, offset: 0, bit_field: None, is_big_endian: false };
        let filling = Filling::default();
        InitializerState {
            frames: smallvec![Frame {
                whole,
                shape: Shape::Single,
                index: 0,
                end: 1,
                repeats: 0,
                is_braced: true,
                filling
            }],
            first_elision: None,
            follows_designator: false,
            is_static,
            is_constexpr,
            union_members: FxHashMap::default(),
            stores: Stores::default(),
            length: 0,
            extent: 0,
        }
    }

    fn top(&mut self) -> &mut Frame {
        let last = self.frames.len() - 1;
        &mut self.frames[last]
    }

    fn leave_elided_braces(&mut self) {
        while !self.top().is_braced {
            self.frames.pop();
        }
    }
}

impl Checker<'_> {
    fn enter(&self, state: &mut InitializerState, whole: Slot, is_braced: bool) {
        let types = self.types();
        let (shape, index, end) = match types.kind(whole.ty) {
            TypeKind::Array { element, length: ArrayLength::Fixed(length) } => (Shape::Sequence(element), 0, length),
            TypeKind::Array { element, .. } => (Shape::Sequence(element), 0, UNBOUNDED),
            TypeKind::Vector { element, length } => (Shape::Sequence(element), 0, length.into()),
            TypeKind::Record(id) => {
                let range = &types.records[id].field_range;
                (Shape::Record(id), range.start.into(), range.end.into())
            }
            TypeKind::Error => (Shape::Single, 0, UNBOUNDED),
            _ => (Shape::Single, 0, 1),
        };
        let filling = Filling::within(state.top().filling);
        state.frames.push(Frame { whole, shape, index, end, repeats: 0, is_braced, filling });
        self.skip_padding(state.top());
    }

    fn skip_padding(&self, frame: &mut Frame) {
        while matches!(frame.shape, Shape::Record(_)) && frame.index < frame.end {
            let field = &self.types().fields[FieldId::new(frame.index as usize)];
            if field.bit_field.is_none() || !field.name.is_empty() {
                break;
            }
            frame.index += 1;
        }
    }

    fn advance(&self, state: &mut InitializerState) {
        let frame = state.top();
        frame.index = match frame.shape {
            Shape::Record(id) if self.types().records[id].is_union => frame.end,
            _ => frame.index.saturating_add(1 + std::mem::take(&mut frame.repeats)),
        };
        self.skip_padding(frame);
    }

    /// The slot that the next initializer is for, after leaving any full objects whose braces were elided.
    fn next_slot(&self, state: &mut InitializerState, location: Location) -> Slot {
        while !state.top().is_braced && state.top().index >= state.top().end {
            state.frames.pop();
            self.advance(state);
        }
        self.current_slot(state, location)
    }

    fn current_slot(&self, state: &mut InitializerState, location: Location) -> Slot {
        let (types, frame) = (self.types(), *state.top());
        if frame.index >= frame.end {
            let kind = match frame.shape {
                Shape::Single => "scalar",
                Shape::Sequence(_) if types.is_vector(frame.whole.ty) => "vector",
                Shape::Sequence(_) => "array",
                Shape::Record(id) if types.records[id].is_union => "union",
                Shape::Record(_) => "struct",
            };
            self.violation(Warning::Unnamed, location, format!("excess elements in {kind} initializer"));
            return NOWHERE;
        }
        match frame.shape {
            Shape::Single => frame.whole,
            Shape::Sequence(_)
                if frame.end == UNBOUNDED
                    && !self.extend(state, frame.whole, frame.index + frame.repeats + 1, location) =>
            {
                NOWHERE
            }
            Shape::Sequence(ty) => {
                Slot { ty, offset: frame.whole.offset + frame.index * types.size(ty), ..frame.whole }
            }
            Shape::Record(id) => {
                if types.records[id].is_union
                    && state
                        .union_members
                        .insert((id, frame.whole.offset), frame.index)
                        .is_some_and(|old| old != frame.index)
                {
                    self.check_override(state, frame.whole, location);
                    state.stores.discard(&self.unit, frame.whole.offset, types.records[id].size);
                }
                let id = FieldId::new(frame.index as usize);
                let field = &types.fields[id];
                Slot {
                    ty: field.ty,
                    offset: frame.whole.offset + field.offset,
                    bit_field: field.bit_field.map(|_| id),
                    is_big_endian: types.is_big_endian(id),
                }
            }
        }
    }

    /// Notes that an array of unknown length has at least this many elements, if it may.
    fn extend(&self, state: &mut InitializerState, array: Slot, length: u64, location: Location) -> bool {
        let types = self.types();
        let enclosing = state.frames[1..].iter().filter(|frame| frame.whole.ty != array.ty);
        let size = types.target(array.ty).map_or(0, |element| types.size(element));
        let extent = array.offset.saturating_add(size.saturating_mul(length));
        let problem = match enclosing.count() {
            _ if extent > types.size_limit() => "array index in initializer exceeds array bounds",
            1.. if !state.is_static => "non-static initialization of a flexible array member",
            2.. if state.frames.iter().any(|frame| frame.whole.ty != array.ty && types.is_array(frame.whole.ty)) => {
                "initialization of flexible array member in a nested context"
            }
            depth => {
                if depth > 0 && state.length == 0 {
                    self.pedantic(location, "initialization of a flexible array member");
                }
                (state.length, state.extent) = (state.length.max(length), state.extent.max(extent));
                return true;
            }
        };
        self.error(location, problem);
        false
    }

    /// The offsets of a slot and of the copies that ranges make of it.
    fn copies(&self, state: &InitializerState, offset: u64, location: Location) -> SmallVec<[u64; 1]> {
        let mut offsets: SmallVec<[u64; 1]> = smallvec![offset];
        for frame in state.frames.iter().filter(|frame| frame.repeats > 0) {
            let Shape::Sequence(element) = frame.shape else { continue };
            if (offsets.len() as u64).saturating_mul(frame.repeats + 1).saturating_add(state.stores.len() as u64)
                > STORE_LIMIT
            {
                self.error(location, format!("ranges in an initializer may cover at most {STORE_LIMIT} elements"));
                break;
            }
            let stride = self.types().size(element);
            offsets = offsets
                .iter()
                .flat_map(|&first| (0..=frame.repeats).map(move |index| first + index * stride))
                .collect();
        }
        offsets
    }

    pub fn open_brace(&self, state: &mut InitializerState, location: Location) {
        self.check_designated(state, location);
        let slot = self.next_slot(state, location);
        if state.frames.len() > 1 && self.types().is_scalar(slot.ty) {
            self.warn(Warning::Unnamed, location, "braces around scalar initializer");
        }
        if !state.stores.is_empty() && slot.bit_field.is_none() && !self.types().is_error(slot.ty) {
            self.check_override(state, slot, location);
            for offset in self.copies(state, slot.offset, location) {
                state.stores.discard(&self.unit, offset, self.types().size(slot.ty));
            }
        }
        self.enter(state, slot, true);
    }

    fn check_designated(&self, state: &mut InitializerState, location: Location) {
        if let (false, Shape::Record(id)) = (std::mem::take(&mut state.follows_designator), state.top().shape) {
            self.lint_positional(id, location);
        }
    }

    fn check_override(&self, state: &mut InitializerState, slot: Slot, location: Location) {
        let start = 8 * u128::from(slot.offset);
        if let Some(earlier) =
            state.stores.overlapping(&self.unit, &(start..start + 8 * u128::from(self.types().size(slot.ty))))
        {
            self.lint_override(earlier, location);
        }
    }

    pub fn close_brace(&self, state: &mut InitializerState, location: Location) {
        if let Some(first) = state.first_elision
            && state.frames.iter().filter(|it| it.is_braced).count() == 2
        {
            self.lint_missing_braces(state.frames[0].filling, first);
        }
        let closed = state.frames.iter().rposition(|frame| frame.is_braced).unwrap_or(0);
        for (depth, frame) in state.frames.iter().enumerate().skip(closed) {
            // The index of an outer frame is still that of the member being filled.
            let next = frame.index + u64::from(depth + 1 < state.frames.len());
            if matches!(frame.shape, Shape::Record(id) if !self.types().records[id].is_union) && next < frame.end {
                let mut rest = (next..frame.end).map(|index| FieldId::new(index as usize));
                let is_member = |&field: &FieldId| {
                    self.types().fields[field].bit_field.is_none() || !self.types().fields[field].name.is_empty()
                };
                rest.find(is_member)
                    .into_iter()
                    .for_each(|field| self.lint_missing_member(frame.filling, field, location));
            }
        }
        state.leave_elided_braces();
        state.frames.pop();
        self.advance(state);
    }

    /// Moves to the object that a designator picks a part of.
    fn begin_designator(&self, state: &mut InitializerState, is_first: bool, location: Location) -> Frame {
        if is_first {
            state.leave_elided_braces();
            state.top().repeats = 0;
            state.top().filling.is_designated = true;
            state.follows_designator = true;
        } else {
            let slot = self.current_slot(state, location);
            self.enter(state, slot, false);
        }
        *state.top()
    }

    fn abandon_designator(&self, state: &mut InitializerState, message: Option<&str>, location: Location) {
        if let Some(message) = message
            && !self.types().is_error(state.top().whole.ty)
        {
            self.error(location, message);
        }
        self.enter(state, NOWHERE, false);
    }

    /// `.name`.
    pub fn designate_member(&self, state: &mut InitializerState, name: Name, is_first: bool, location: Location) {
        let frame = self.begin_designator(state, is_first, location);
        let Shape::Record(id) = frame.shape else {
            return self.abandon_designator(state, Some("field name not in record or union initializer"), location);
        };
        let Some(path) = self.types().find_member(id, name) else {
            let message = format!("{} has no member named '{name}'", self.quoted(frame.whole.ty));
            return self.abandon_designator(state, Some(&message), location);
        };
        for (depth, field) in path.into_iter().rev().enumerate() {
            if depth > 0 {
                self.begin_designator(state, false, location);
            }
            state.top().index = field.index() as u64;
        }
    }

    /// `[first]` or `[first ... last]`.
    pub fn designate_elements(
        &mut self,
        state: &mut InitializerState,
        first: ExpressionId,
        last: Option<ExpressionId>,
        is_first: bool,
    ) {
        let location = self.location_of(first);
        let frame = self.begin_designator(state, is_first, location);
        let first = self.integer_value(first, "array index in initializer");
        let last = last.map_or(first, |last| self.integer_value(last, "array index in initializer"));
        let problem = match (first, last) {
            _ if !self.types().is_array(frame.whole.ty) => Some("array index in non-array initializer"),
            (Some(first), Some(last)) if first > last => Some("empty index range in initializer"),
            (Some(first), Some(last)) if first < 0 || last >= frame.end.min(self.types().size_limit()).into() => {
                Some("array index in initializer exceeds array bounds")
            }
            (Some(first), Some(last)) => {
                let frame = state.top();
                (frame.index, frame.repeats) = (first as u64, (last - first) as u64);
                return;
            }
            _ => None,
        };
        self.abandon_designator(state, problem, location);
    }

    /// An initializer that is not in braces of its own.
    pub fn initialize_with(&mut self, state: &mut InitializerState, expression: ExpressionId) {
        let location = self.location_of(expression);
        let frame = *state.top();
        if frame.is_braced
            && frame.index == 0
            && matches!(frame.shape, Shape::Sequence(_))
            && self.is_string_for(expression, frame.whole.ty)
        {
            state.top().index = frame.end;
            return self.put(state, frame.whole, expression);
        }
        self.check_designated(state, location);
        let mut slot = self.next_slot(state, location);
        while state.frames.len() > 1 && self.elides_braces(expression, slot.ty) {
            state.first_elision.get_or_insert(location);
            self.enter(state, slot, false);
            slot = self.current_slot(state, location);
        }
        if self.is_on(Warning::MissingBraces) || self.is_on(Warning::MissingFieldInitializers) {
            let is_zero = self.unit.constant(expression) == Some(0);
            state.frames.iter_mut().for_each(|frame| frame.filling.add(is_zero));
        }
        if !self.types().is_error(slot.ty) {
            self.put(state, slot, expression);
        }
        self.advance(state);
    }

    /// How many elements the current array has room for, if they are integers that can hold any byte's value or its bits.
    pub fn room_for_bytes(&self, state: &mut InitializerState) -> u64 {
        let (types, frame) = (self.types(), *state.top());
        let is_plain = |element: Type| {
            types.is_integer(element)
                && types.canonical(element) != Type::BOOL
                && types.size(element) <= 8
                && !matches!(types.kind(element), TypeKind::BitInt { .. })
        };
        match frame.shape {
            Shape::Sequence(element)
                if frame.is_braced
                    && is_plain(element)
                    && !state.is_constexpr
                    && !frame.whole.is_big_endian
                    && state.frames.iter().all(|frame| frame.repeats == 0) =>
            {
                frame.end.saturating_sub(frame.index)
            }
            _ => 0,
        }
    }

    /// Gives the next elements the values of an `#embed`, all in one store. There must be room for them.
    pub fn initialize_with_bytes(&mut self, state: &mut InitializerState, bytes: &[u8], location: Location) {
        state.top().repeats = bytes.len() as u64 - 1;
        let slot = self.current_slot(state, location);
        if !self.types().is_error(slot.ty) {
            let size = self.types().size(slot.ty) as usize;
            let mut image = vec![0; bytes.len() * size];
            image.iter_mut().step_by(size).zip(bytes).for_each(|(low, &byte)| *low = byte);
            let string = self.narrow_string(&image, location);
            let ty = self.unit.types.array_of(Type::CHAR, ArrayLength::Fixed(image.len() as u64));
            let value = self.node(ExpressionKind::Load(string), ty, location);
            state
                .stores
                .insert(&self.unit, Store { offset: slot.offset, bit_field: None, value, is_big_endian: false });
        }
        self.advance(state);
    }

    fn is_string_for(&self, expression: ExpressionId, array: Type) -> bool {
        let types = self.types();
        matches!(self.kind_of(expression), ExpressionKind::String(_))
            && types.is_array(array)
            && types.target(array).is_some_and(|element| types.is_integer(element))
    }

    /// Whether an expression is for the first part of an object, rather than for the whole.
    fn elides_braces(&self, expression: ExpressionId, ty: Type) -> bool {
        let (types, from) = (self.types(), self.type_of(expression));
        match types.kind(ty) {
            TypeKind::Array { .. } => !self.is_string_for(expression, ty),
            TypeKind::Record(_) => !types.are_compatible_unqualified(from, ty),
            TypeKind::Vector { .. } => !types.is_vector(from),
            _ => false,
        }
    }

    fn put(&mut self, state: &mut InitializerState, slot: Slot, expression: ExpressionId) {
        let (location, is_array) = (self.location_of(expression), self.types().is_array(slot.ty));
        if is_array && slot.is_big_endian && self.types().size(self.types().innermost_element(slot.ty)) > 1 {
            self.error(location, "an array with reverse storage order must be initialized element by element");
        }
        let value = if is_array {
            let Some(value) = self.array_value(state, slot, expression) else { return };
            value
        } else {
            let source = self.value(expression);
            let value = self.convert_for(Purpose::Initialization, source, slot.ty, location);
            if let Some(bits) = slot.bit_field.and_then(|field| self.types().fields[field].bit_field) {
                self.lint_bit_field_value(source, slot.ty, bits.width, location);
            }
            if state.is_constexpr && !self.is_error(value) {
                self.check_constexpr_value(source, value);
            }
            value
        };
        if !self.is_at_least(Standard::C99)
            && !state.is_static
            && !is_array
            && state.frames.len() > 1
            && !self.is_constant_like(value)
        {
            self.pedantic(location, "initializer element is not computable at load time");
        }
        let offsets = self.copies(state, slot.offset, location);
        let bits =
            span(&self.unit, Store { offset: slot.offset, bit_field: slot.bit_field, value, is_big_endian: false });
        if let Some(earlier) = state.stores.overlapping(&self.unit, &bits) {
            self.lint_override(earlier, location);
        }
        let (mut value, again) =
            if offsets.len() > 1 && self.has_side_effects(value) { self.save(value) } else { (value, value) };
        for offset in offsets {
            if is_array {
                state.stores.discard(&self.unit, offset, self.types().size(slot.ty));
            }
            state.stores.insert(
                &self.unit,
                Store { offset, bit_field: slot.bit_field, value, is_big_endian: slot.is_big_endian && !is_array },
            );
            value = again;
        }
    }

    /// A load of as much of a string, or of a compound literal, as an array takes.
    fn array_value(
        &mut self,
        state: &mut InitializerState,
        slot: Slot,
        expression: ExpressionId,
    ) -> Option<ExpressionId> {
        let (types, from, location) = (self.types(), self.type_of(expression), self.location_of(expression));
        let is_literal = self.root_object(expression).is_some_and(|object| self.unit[object].name.is_empty());
        let is_string = self.is_string_for(expression, slot.ty);
        let (element, mut length) = match types.kind(from) {
            TypeKind::Array { element, length: ArrayLength::Fixed(length) } if is_string || is_literal => {
                (element, length)
            }
            TypeKind::Error => return None,
            _ => {
                self.error(location, "invalid initializer");
                return None;
            }
        };
        let wanted = types.target(slot.ty)?;
        if wanted.is_atomic()
            || !(types.is_character(element) && types.is_character(wanted)
                || types.are_compatible_unqualified(element, wanted))
        {
            let (wanted, element) = (self.quoted(wanted), self.quoted(element));
            self.error(
                location,
                format!("cannot initialize array of {wanted} from a literal with type array of {element}"),
            );
            return None;
        }
        if !is_string || self.has_flag(expression, ExpressionFlags::PARENTHESIZED) {
            self.pedantic(location, "array initialized from something other than a plain string constant");
        }
        match types.kind(slot.ty) {
            TypeKind::Array { length: ArrayLength::Fixed(room), .. } => {
                if length > room + 1 {
                    self.violation(
                        Warning::Unnamed,
                        location,
                        format!("initializer-string for array of {} is too long", self.quoted(wanted)),
                    );
                }
                length = length.min(room);
            }
            _ => self.extend(state, slot, length, location).then_some(())?,
        }
        let ty = self.unit.types.array_of(element, ArrayLength::Fixed(length));
        Some(self.node(ExpressionKind::Load(expression), ty.unqualified(), location))
    }
}
