//! What a pointer points into, how much room is left there, and how long a string there is.

use std::borrow::Cow;

use rcc_front::{Emission, FieldId, Linkage, ObjectId, Storage, StringId, Type};
use smallvec::{SmallVec, smallvec};

use crate::graph::{Block, CallId, Cell, Node, Value};
use crate::propagate::Analysis;
use crate::range::Range;

/// Through how many operations a pointer is followed, and how many things it may point into.
const DEPTH_LIMIT: u32 = 12;
const TARGET_LIMIT: usize = 6;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Base {
    Null,
    Object(ObjectId),
    String(StringId),
    /// Whatever this value points to.
    Value(Value),
}

/// The closest member that a pointer points into.
#[derive(Clone, Copy)]
pub struct Part {
    pub field: FieldId,
    pub offset: Range,
    /// Another member follows it, so an array here is no longer than it is declared.
    pub is_closed: bool,
}

#[derive(Clone, Copy)]
pub struct Target {
    pub base: Base,
    pub offset: Range,
    pub part: Option<Part>,
}

pub type Targets = SmallVec<[Target; 1]>;

/// What is known of a string.
#[derive(Clone, Copy)]
pub struct Length {
    pub range: Range,
    /// It is certain that the array has no terminator.
    pub is_unterminated: bool,
    /// The range comes from the characters, and not just from the size of the array.
    pub is_read: bool,
}

impl Analysis<'_> {
    /// The size of the largest object.
    pub fn size_limit(&self) -> i128 {
        Range::of(self.unit.types.integer_format(self.unit.types.difference_type)).high
    }

    /// Each of the things that a pointer may point into.
    pub fn targets(&self, pointer: Value, block: Block) -> Targets {
        self.follow(pointer, block, 0)
    }

    /// What a pointer points into, if that is one thing.
    pub fn target(&self, pointer: Value, block: Block) -> Option<Target> {
        if let [only] = self.targets(pointer, block)[..] { Some(only) } else { None }
    }

    fn follow(&self, pointer: Value, block: Block, depth: u32) -> Targets {
        let pointer = self.graph.resolve(pointer);
        let at_start = |base| smallvec![Target { base, offset: Range::ZERO, part: None }];
        let mut targets;
        match self.graph.node(pointer) {
            Node::Constant(0) => return at_start(Base::Null),
            Node::Object(object) => return at_start(Base::Object(object)),
            Node::String(string) => return at_start(Base::String(string)),
            node if depth < DEPTH_LIMIT
                && let Some((inner, bytes)) = self.displacement(node, block) =>
            {
                targets = self.follow(inner, block, depth + 1);
                for target in &mut targets {
                    target.offset = target.offset.plus(bytes);
                    target.part.iter_mut().for_each(|part| part.offset = part.offset.plus(bytes));
                }
            }
            Node::Member(inner, field) if depth < DEPTH_LIMIT => {
                targets = self.follow(inner, block, depth + 1);
                targets.iter_mut().for_each(|target| self.enter_member(target, field));
            }
            Node::Phi if depth < DEPTH_LIMIT && !self.is_loop_header(self.graph.values[pointer].block) => {
                targets = Targets::new();
                for (source, value) in self.incoming(pointer) {
                    targets.extend(self.follow(value, source, depth + 3));
                    if targets.len() > TARGET_LIMIT {
                        return at_start(Base::Value(pointer));
                    }
                }
            }
            _ => return at_start(Base::Value(pointer)),
        }
        targets
    }

    /// The pointer that a value is some bytes after, if it is not null.
    fn displacement(&self, node: Node, block: Block) -> Option<(Value, Range)> {
        let call = match node {
            Node::Offset(pointer, bytes) => return Some((pointer, self.range(bytes, block))),
            Node::Result(call) => &self.graph.calls[call],
            _ => return None,
        };
        let within = |limit: i128| Range::new(0, limit.clamp(0, self.size_limit()));
        match (call.library?, &call.arguments[..]) {
            ("mempcpy", &[to, _, count]) => {
                Some((to, self.range(count, block).meet(within(i128::MAX)))).filter(|it| !it.1.is_empty())
            }
            ("stpncpy", &[to, _, count]) => Some((to, within(self.range(count, block).high))),
            ("memchr", &[from, _, count]) => Some((from, within(self.range(count, block).high - 1))),
            ("stpcpy", &[to, _]) | ("strchr" | "strrchr" | "strstr" | "strpbrk", &[to, _]) => {
                Some((to, within(i128::MAX)))
            }
            _ => None,
        }
    }

    fn enter_member(&self, target: &mut Target, id: FieldId) {
        let types = &self.unit.types;
        let (field, record) = (&types.fields[id], &types.records[types.fields[id].record]);
        let is_this = |ty: Type| types.record(types.innermost_element(ty)).is_some_and(|it| std::ptr::eq(it, record));
        let is_inside = match (target.part, target.base) {
            (Some(outer), _) => outer.is_closed && is_this(types.fields[outer.field].ty),
            (None, Base::Object(object)) => {
                is_this(self.unit[object].ty)
                    && types.size(field.ty) > 0
                    && self.object_size(object) == Some(types.size(self.unit[object].ty))
            }
            _ => false,
        };
        let is_last = record.is_union || record.fields().next_back() == Some(id);
        target.offset = target.offset.plus(Range::exactly(field.offset.into()));
        target.part =
            Some(Part { field: id, offset: Range::ZERO, is_closed: !is_last || is_inside && !record.is_union });
    }

    fn object_size(&self, id: ObjectId) -> Option<u64> {
        let (object, types) = (&self.unit[id], &self.unit.types);
        let is_elsewhere = object.symbol.linkage == Linkage::External && object.symbol.emission == Emission::Never;
        let last_member = |&ty: &Type| Some(types.fields[types.record(ty)?.fields().next_back()?].ty);
        let may_be_longer = std::iter::successors(Some(object.ty), last_member)
            .skip(1)
            .any(|ty| types.is_array(ty) && types.size(ty) <= 1);
        // A linker script's symbols are declared as scalars with reserved names, or as arrays of no length.
        let is_label = types.is_scalar(object.ty) && object.name.as_bytes().starts_with(b"_") || object.size == 0;
        let is_doubtful = is_elsewhere && (may_be_longer || is_label);
        let is_known = types.is_complete(object.ty) && !object.symbol.is_weak && object.symbol.alias.is_none();
        (is_known && !is_doubtful && object.variable_size.is_none()).then_some(object.size)
    }

    /// The number of bytes that a call allocates.
    pub fn allocated_size(&self, id: CallId, block: Block) -> Option<Range> {
        let call = &self.graph.calls[id];
        let (size, count) = self.unit.allocation_size(call.callee)?;
        let of = |position: usize| Some(self.range(*call.arguments.get(position)?, block));
        let (size, count) = (of(size)?, count.map_or(Some(Range::exactly(1)), of)?);
        (size.high >= 0 && count.high >= 0).then(|| size.times(count))
    }

    /// The most bytes that a whole object can have.
    pub fn size(&self, base: Base, block: Block) -> Option<i128> {
        let size = match base {
            Base::Null => return None,
            Base::Object(object) => self.object_size(object)?.into(),
            Base::String(string) => self.unit[string].bytes.len() as i128,
            Base::Value(value) => match self.graph.node(value) {
                Node::Stack(size, _) => self.range(size, block).high,
                Node::Result(call) => self.allocated_size(call, block)?.high,
                _ => return None,
            },
        };
        (size < self.size_limit()).then_some(size)
    }

    /// The most bytes that follow a target, in its object or, with `in_member`, in its array.
    pub fn room(&self, target: Target, in_member: bool, block: Block) -> Option<i128> {
        let left = |size: i128, offset: Range| if offset.high < 0 { 0 } else { (size - offset.low.max(0)).max(0) };
        let in_whole = self.size(target.base, block).map(|size| left(size, target.offset));
        let in_array = target.part.and_then(|part| {
            let (types, ty) = (&self.unit.types, self.unit.types.fields[part.field].ty);
            let is_bounded =
                in_member && part.is_closed && types.is_array(ty) && types.size(ty) > 0 && part.offset.high >= 0;
            is_bounded.then(|| left(types.size(ty).into(), part.offset))
        });
        in_whole.into_iter().chain(in_array).min()
    }

    /// The most room that a pointer has, whichever target it has.
    pub fn most_room(&self, pointer: Value, in_member: bool, block: Block) -> Option<i128> {
        let targets = self.targets(pointer, block).into_iter().filter(|target| target.base != Base::Null);
        targets.map(|target| self.room(target, in_member, block)).reduce(|a, b| Some(a?.max(b?)))?
    }

    /// The local of the function, or the memory on its stack, that a base is.
    pub fn local(&self, base: Base) -> Option<Option<ObjectId>> {
        match base {
            Base::Object(object) if self.unit[object].storage == Storage::Automatic => Some(Some(object)),
            Base::Value(value) => {
                if let Node::Stack(_, object) = self.graph.node(value) {
                    Some(object)
                } else {
                    None
                }
            }
            _ => None,
        }
    }

    pub fn is_nonstring(&self, target: Target) -> bool {
        let contracts = &self.unit.contracts;
        target.part.is_some_and(|part| contracts.nonstring_fields.contains(&part.field))
            || match target.base {
                Base::Object(object) => contracts.nonstring_objects.contains(&object),
                Base::Value(value) => match self.graph.node(value) {
                    Node::Load(Cell::Object(object)) => contracts.nonstring_objects.contains(&object),
                    Node::Load(Cell::Field(field)) => contracts.nonstring_fields.contains(&field),
                    _ => false,
                },
                _ => false,
            }
    }

    /// The bytes of a base that never changes.
    fn image(&self, base: Base) -> Option<Cow<'_, [u8]>> {
        match base {
            Base::String(string) => Some(Cow::Borrowed(&self.unit[self.unit[string].bytes])),
            Base::Object(object) => self.unit.constant_bytes(object).map(Cow::Owned),
            _ => None,
        }
    }

    /// The constant string that a pointer points to, without its terminator.
    pub fn text(&self, pointer: Value, block: Block) -> Option<Vec<u8>> {
        let target = self.target(pointer, block)?;
        let image = self.image(target.base)?;
        let rest = image.get(usize::try_from(target.offset.constant()?).ok()?..)?;
        Some(rest[..rest.iter().position(|&byte| byte == 0)?].to_vec())
    }

    pub fn length_at(&self, target: Target, block: Block) -> Length {
        let room = self.room(target, true, block);
        let unknown = Length {
            range: Range::new(0, room.map_or(self.size_limit() - 2, |room| (room - 1).max(0))),
            is_unterminated: false,
            is_read: false,
        };
        let (Some(image), Some(room @ 1..)) = (self.image(target.base), room) else { return unknown };
        let first = target.offset.low - target.part.map_or(0, |part| part.offset.low.min(0));
        let starts = Range::new(first.max(0), target.offset.high);
        let end = (starts.low + room).min(image.len() as i128);
        // Going backward, each length is one more than that of the next byte.
        let (mut length, mut range, mut is_terminated) = (0, None, false);
        for offset in (starts.low..end).rev() {
            is_terminated |= image[offset as usize] == 0;
            length = if image[offset as usize] == 0 { 0 } else { length + 1 };
            if offset <= starts.high {
                range = Some(range.map_or(Range::exactly(length), |range: Range| range.join(Range::exactly(length))));
            }
        }
        range.map_or(unknown, |range| Length { range, is_unterminated: !is_terminated, is_read: true })
    }

    /// The length of the string at a pointer, whichever target it has.
    pub fn length(&self, pointer: Value, block: Block) -> Length {
        let join = |a: Length, b: Length| Length {
            range: a.range.join(b.range),
            is_unterminated: a.is_unterminated || b.is_unterminated,
            is_read: a.is_read && b.is_read,
        };
        let unknown = Length { range: Range::new(0, self.size_limit()), is_unterminated: false, is_read: false };
        self.targets(pointer, block)
            .into_iter()
            .map(|target| self.length_at(target, block))
            .reduce(join)
            .unwrap_or(unknown)
    }

    /// The argument that a library function returns.
    pub fn returned_argument(&self, call: CallId) -> Option<Value> {
        let call = &self.graph.calls[call];
        matches!(call.library?, "memcpy" | "memmove" | "memset" | "strcat" | "strcpy" | "strncat" | "strncpy")
            .then(|| call.arguments[0])
    }

    pub fn result_range(&self, call: CallId, block: Block) -> Option<Range> {
        let call = &self.graph.calls[call];
        let length = || match self.length(call.arguments[0], block) {
            Length { range, is_read: true, is_unterminated: false } => range,
            _ => Range::new(0, self.size_limit() - 2),
        };
        match call.library? {
            "strlen" => Some(length()),
            "strnlen" => {
                let (length, bound) = (length(), self.range(call.arguments[1], block));
                Some(Range::new(length.low.min(bound.low), length.high.min(bound.high)))
            }
            _ => None,
        }
    }

    /// The pointer whose `strlen` a value is.
    pub fn measured_string(&self, value: Value) -> Option<Value> {
        let Node::Result(call) = self.graph.node(value) else { return None };
        let call = &self.graph.calls[call];
        (call.library == Some("strlen")).then(|| self.graph.resolve(call.arguments[0]))
    }
}
