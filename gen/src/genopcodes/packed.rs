//! Semantics with lanes in a register. They are written out lane by lane, in scalar modes, so that no tool needs to know
//! of them. Where all lanes are treated alike, what one of them does is also kept, for the vectorizer.

use rcc_machine::Mode;

use crate::syntax::{Kind, Node, Result, split_mode};

const MOST_LANES: u32 = 16;

/// A mode such as `V4QI`.
#[derive(Clone, Copy, PartialEq)]
pub struct Shape {
    pub lanes: u32,
    pub lane: Mode,
}

/// What any one lane of an opcode's result is, or adds to that.
pub struct Alike {
    pub each: Node,
    /// The operands that have lanes, which all have this shape.
    pub packed: Vec<String>,
    pub shape: Shape,
    pub is_summed: bool,
    pub addend: Option<Node>,
}

fn named_shape(name: &str) -> Option<Shape> {
    let rest = name.strip_prefix('V')?;
    let (count, lane) = rest.split_at(rest.find(|character: char| !character.is_ascii_digit())?);
    let shape = Shape { lanes: count.parse().ok()?, lane: Mode::from_name(lane)? };
    let exists = (2..=MOST_LANES).contains(&shape.lanes) && shape.lanes.is_power_of_two() && shape.lane.is_integer();
    (exists && Mode::from_name(name).is_none()).then_some(shape)
}

/// The name at the head of a list or in an atom, and its mode.
fn label(node: &Node) -> (&str, Option<&str>) {
    let atom = if let Kind::List(items) = &node.kind { items.first().unwrap_or(node) } else { node };
    atom.atom().map_or(("", None), split_mode)
}

fn written_shape(node: &Node) -> Option<Shape> {
    named_shape(label(node).1?)
}

/// A comparison that states no mode has the lanes of its operands.
fn shape_of(node: &Node) -> Option<Shape> {
    match label(node) {
        (_, Some(mode)) => named_shape(mode),
        ("vec_select" | "vec_sum" | "set" | "if" | "parallel", None) => None,
        (_, None) => node.items().iter().skip(1).find_map(shape_of),
    }
}

pub fn has_lanes(node: &Node) -> bool {
    written_shape(node).is_some() || node.items().iter().any(has_lanes)
}

fn list(at: &Node, name: &str, mode: Mode, operands: impl IntoIterator<Item = Node>) -> Node {
    let head = Node::new_atom(at.location, &format!("{name}:{mode}"));
    Node { location: at.location, kind: Kind::List([head].into_iter().chain(operands).collect()) }
}

fn number(at: &Node, value: u32) -> Node {
    Node::new_atom(at.location, &value.to_string())
}

fn operands<const COUNT: usize>(node: &Node) -> Result<&[Node; COUNT]> {
    let message =
        || node.error(format!("'{}' takes {COUNT} operand{}", node.head(), if COUNT == 1 { "" } else { "s" }));
    node.items().get(1..).and_then(|rest| rest.try_into().ok()).ok_or_else(message)
}

impl Shape {
    fn whole(self, at: &Node) -> Result<Mode> {
        let whole = Mode::integer_of_bytes((self.lanes * self.lane.bytes()).into()).filter(|&mode| mode <= Mode::DI);
        whole.ok_or_else(|| at.error("lanes of more than 64 bits in all may be used only inside an expression"))
    }
}

fn vector_shape(node: &Node) -> Result<Shape> {
    shape_of(node).ok_or_else(|| node.error("expected a value with lanes, such as 'rs1:V4QI'"))
}

/// The same node with another mode, and with each operand changed.
fn rebuilt(node: &Node, mode: Option<Mode>, mut change: impl FnMut(&Node) -> Result<Node>) -> Result<Node> {
    let name = mode.map(|mode| Node::new_atom(node.location, &format!("{}:{mode}", label(node).0)));
    let mut copy = node.clone();
    let has_head = !node.head().is_empty();
    for item in copy.items_mut().iter_mut().skip(has_head.into()) {
        *item = change(item)?;
    }
    match name {
        Some(name) if has_head => copy.items_mut()[0] = name,
        Some(name) => copy = name,
        None => {}
    }
    Ok(copy)
}

/// An effect, or a value that has no lanes of its own.
pub fn scalar(node: &Node) -> Result<Node> {
    match label(node) {
        _ if shape_of(node).is_some() => Err(node.error("this has lanes, where a single value is needed")),
        ("set", _) if node.items().get(1).is_some_and(|place| written_shape(place).is_some()) => {
            let [place, value] = operands(node)?;
            let shape = vector_shape(place)?;
            if shape_of(value).is_some_and(|other| other != shape) {
                return Err(value.error("mismatched modes: this has other lanes than its destination"));
            }
            let mut copy = node.clone();
            copy.items_mut()[1] = whole(place, shape)?;
            copy.items_mut()[2] = whole(value, shape)?;
            Ok(copy)
        }
        ("vec_sum", mode) => {
            let [vector] = operands(node)?;
            let shape = vector_shape(vector)?;
            if mode.is_some_and(|mode| mode != shape.lane.name()) {
                return Err(node.error("a sum has the mode of its lanes, so extend those first"));
            }
            let add = |sum, index| Ok(list(node, "plus", shape.lane, [sum, lane(vector, shape.lanes, index)?]));
            (1..shape.lanes).try_fold(lane(vector, shape.lanes, 0)?, add)
        }
        ("vec_select", _) => selected(node, 1, 0),
        _ => rebuilt(node, None, scalar),
    }
}

fn is_stored(node: &Node) -> bool {
    written_shape(node).is_some() && matches!(node.head(), "" | "mem" | "reg")
}

/// All the lanes, as one integer.
fn whole(node: &Node, shape: Shape) -> Result<Node> {
    let mode = shape.whole(node)?;
    if is_stored(node) {
        return rebuilt(node, Some(mode), scalar);
    }
    let widened = |index| Ok(list(node, "zero_extend", mode, [in_mode(lane(node, shape.lanes, index)?, shape.lane)]));
    (1..shape.lanes).try_fold(widened(0)?, |lower, index| {
        let raised = list(node, "ashift", mode, [widened(index)?, number(node, index * shape.lane.bits())]);
        Ok(list(node, "ior", mode, [raised, lower]))
    })
}

/// A bare number or field takes its mode from its surroundings, which would not be that of a lane.
fn in_mode(node: Node, mode: Mode) -> Node {
    match (node.atom(), label(&node).1) {
        _ if node.integer().is_ok() => list(&node, "const_int", mode, [node.clone()]),
        (Ok(name), None) => Node::new_atom(node.location, &format!("{name}:{mode}")),
        _ => node,
    }
}

/// Lane number `index` of `(vec_select VECTOR (parallel [NUMBER...]))`. A number need not be a constant.
fn selected(node: &Node, lanes: u32, index: u32) -> Result<Node> {
    let [vector, selection] = operands(node)?;
    let (shape, [numbers]) = (vector_shape(vector)?, operands(selection)?);
    if numbers.vector()?.len() != lanes as usize {
        return Err(selection.error(format!("expected {lanes} numbers of lanes")));
    }
    let chosen = &numbers.vector()?[index as usize];
    let chosen = if chosen.head() == "const_int" { &operands::<1>(chosen)?[0] } else { chosen };
    if chosen.integer().is_ok() {
        return lane(vector, shape.lanes, chosen.integer_in(0..=i64::from(shape.lanes) - 1)? as u32);
    }
    let mode = shape.whole(vector)?;
    let distance = list(node, "mult", mode, [scalar(chosen)?, number(node, shape.lane.bits())]);
    Ok(list(node, "truncate", shape.lane, [list(node, "lshiftrt", mode, [whole(vector, shape)?, distance])]))
}

/// Lane number `index` of a value that has so many, or else is the same in all.
fn lane(node: &Node, lanes: u32, index: u32) -> Result<Node> {
    let Some(shape) = shape_of(node) else { return scalar(node) };
    if shape.lanes != lanes {
        return Err(node.error(format!("mismatched modes: this has {} lanes, where {lanes} are needed", shape.lanes)));
    }
    match node.head() {
        _ if is_stored(node) => {
            let operands = [whole(node, shape)?, number(node, index * shape.lane.bits())];
            Ok(list(node, "truncate", shape.lane, [list(node, "lshiftrt", shape.whole(node)?, operands)]))
        }
        "vec_duplicate" => {
            let [value] = operands(node)?;
            match shape_of(value) {
                Some(shorter) => lane(value, shorter.lanes, index % shorter.lanes),
                None => Ok(in_mode(scalar(value)?, shape.lane)),
            }
        }
        "vec_concat" => {
            let half = &operands::<2>(node)?[usize::from(index >= lanes / 2)];
            if lanes > 2 {
                vector_shape(half)?;
            }
            Ok(in_mode(lane(half, lanes / 2, index % (lanes / 2))?, shape.lane))
        }
        "vec_select" => selected(node, lanes, index),
        "vec_merge" => {
            let [first, second, bits] = operands(node)?;
            let is_first = list(node, "and", Mode::SI, [scalar(bits)?, number(node, 1 << index)]);
            Ok(list(
                node,
                "if_then_else",
                shape.lane,
                [is_first, lane(first, lanes, index)?, lane(second, lanes, index)?],
            ))
        }
        _ => rebuilt(node, written_shape(node).map(|it| it.lane), |operand| lane(operand, lanes, index)),
    }
}

/// `None` unless the opcode's one effect treats all lanes alike, and each apart from the others.
pub fn alike(effects: &[Node]) -> Option<Alike> {
    let [effect] = effects else { return None };
    let [place, value] = operands(effect).ok()?;
    if effect.head() != "set" {
        return None;
    }
    let (sum, addend) = match operands(value) {
        Ok([first, second]) if value.head() == "plus" && first.head() == "vec_sum" => (first, Some(second)),
        Ok([first, second]) if value.head() == "plus" && second.head() == "vec_sum" => (second, Some(first)),
        _ => (value, None),
    };
    let is_summed = sum.head() == "vec_sum";
    let mut packed = Vec::new();
    let each = any_lane(if is_summed { &operands::<1>(sum).ok()?[0] } else { value }, &mut packed).ok()?;
    let shape = packed.first()?.1;
    let is_plain = place.atom().is_ok()
        && addend.is_none_or(|addend| addend.atom().is_ok())
        && packed.iter().all(|operand| operand.1 == shape)
        && written_shape(place) == (!is_summed).then_some(shape);
    let is_plain = is_plain && !packed.iter().any(|operand| is_read_whole(value, &operand.0));
    let packed = packed.into_iter().map(|operand| operand.0).collect();
    is_plain.then_some(Alike { each, packed, shape, is_summed, addend: addend.cloned() })
}

fn any_lane(node: &Node, packed: &mut Vec<(String, Shape)>) -> Result<Node> {
    let unlike = || node.error("its lanes differ");
    let Some(shape) = shape_of(node) else {
        return if has_lanes(node) { Err(unlike()) } else { Ok(node.clone()) };
    };
    match node.head() {
        "" => {
            packed.push((label(node).0.to_owned(), shape));
            rebuilt(node, Some(shape.lane), scalar)
        }
        "vec_duplicate" if !has_lanes(&operands::<1>(node)?[0]) => lane(node, shape.lanes, 0),
        "vec_duplicate" | "vec_concat" | "vec_select" | "vec_merge" | "mem" | "reg" => Err(unlike()),
        _ => rebuilt(node, written_shape(node).map(|it| it.lane), |operand| any_lane(operand, packed)),
    }
}

/// Whether an operand is read other than by lanes.
fn is_read_whole(node: &Node, name: &str) -> bool {
    node.atom().is_ok() && label(node).0 == name && written_shape(node).is_none()
        || node.items().iter().skip(usize::from(!node.head().is_empty())).any(|item| is_read_whole(item, name))
}
