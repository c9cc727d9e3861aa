//! Makes one access of those that go through the fields of an array of structures together.

use crate::graph::{Class, Kind, NodeData, Nodes};
use crate::program::{Access, Program};

const MOST_FIELDS: i64 = 8;

/// Returns whether it found any.
pub fn group(program: &mut Program) -> bool {
    let (mut is_taken, mut has_grouped) = (vec![false; program.accesses.len()], false);
    for first in 0..program.accesses.len() {
        let Some(members) = members(program, first).filter(|it| it.iter().all(|member| !is_taken[member.1])) else {
            continue;
        };
        members.iter().for_each(|member| is_taken[member.1] = true);
        has_grouped = true;
        let (lead, fields) =
            (program.accesses[first].clone(), members.iter().map(|member| member.0 + 1).max().unwrap_or(1));
        let (graph, accesses) = (&mut program.graph, &program.accesses);
        let data = graph[lead.node].clone();
        let address = data.operands[usize::from(lead.is_store)];
        if lead.is_store {
            let operands: Nodes =
                members.iter().map(|member| graph[accesses[member.1].node].operands[0]).chain([address]).collect();
            let whole = graph.add(NodeData { kind: Kind::Store { access: first, fields }, operands, ..data });
            members.iter().for_each(|member| graph.alias(accesses[member.1].node, whole));
            continue;
        }
        let whole =
            graph.add(NodeData { kind: Kind::Load { access: first, fields }, operands: [address][..].into(), ..data });
        for (field, member) in members {
            let (node, mode) = (accesses[member].node, graph[accesses[member].node].mode);
            let part = graph.node(Kind::Field(field), mode, Class::Vector, &[whole]);
            graph.alias(node, part);
            program
                .order
                .iter_mut()
                .flat_map(|pair| [&mut pair.0, &mut pair.1])
                .filter(|it| **it == node)
                .for_each(|it| *it = whole);
        }
    }
    has_grouped
}

/// The accesses to the structure whose first field this one touches, in order, each with its field. A store needs them
/// all. A load needs the last, since it would otherwise read past what the source does.
fn members(program: &Program, first: usize) -> Option<Vec<(u8, usize)>> {
    let (lead, graph) = (&program.accesses[first], &program.graph);
    let (walk, size) = (lead.walk.as_ref()?, i64::from(lead.scalar.mode.bytes()));
    let &stride = graph[lead.node].operands.get(1 + usize::from(lead.is_store))?;
    let fields = graph
        .integer(stride)
        .filter(|stride| stride % size == 0)
        .map(|stride| stride / size)
        .filter(|it| (2..=MOST_FIELDS).contains(it))?;
    let field_of = |other: &Access| {
        let theirs = other.walk.as_ref().filter(|it| (&it.step, &it.inner) == (&walk.step, &walk.inner))?;
        let is_alike = (other.is_store, other.stage, other.scalar.mode.bytes())
            == (lead.is_store, lead.stage, lead.scalar.mode.bytes())
            && graph[other.node].guard == graph[lead.node].guard;
        theirs.base.beyond(&walk.base).filter(|offset| is_alike && offset % size == 0).map(|offset| offset / size)
    };
    let at =
        |field: i64| Some((field as u8, program.accesses.iter().position(|other| field_of(other) == Some(field))?));
    let members: Vec<(u8, usize)> = (0..fields).filter_map(at).collect();
    let is_whole = if lead.is_store { members.len() as i64 == fields } else { at(fields - 1).is_some() };
    (is_whole && members[0].1 == first).then_some(members)
}
