//! Candidates that do several turns of a loop at once, in lanes that are packed in a register.

use rcc_machine::{Code, Mode};
use rcc_meaning::formula::{Formula, Graph, NodeId};
use rcc_meaning::survey::Packing;

/// What the instruction gives for whole registers, where `each` is what one lane gives or adds.
pub fn whole(each: &Formula, inputs: usize, packing: Packing) -> Formula {
    let Packing { lane, word, is_summed } = packing;
    let mut graph = Graph::default();
    let registers: Vec<NodeId> = (0..inputs).map(|index| graph.input(index, word)).collect();
    let mut all = None;
    for position in (0..i64::from(word.bits())).step_by(lane.bits() as usize) {
        let shifted = |graph: &mut Graph, code, value| match position {
            0 => value,
            _ => graph.with_constant(code, value, position),
        };
        let lanes: Vec<NodeId> = registers.iter().map(|&it| shifted(&mut graph, Code::Lshiftrt, it)).collect();
        let mut part = graph.apply(each, &lanes);
        if !is_summed {
            let wide = graph.resize(part, word, false);
            part = shifted(&mut graph, Code::Ashift, wide);
        }
        let (code, mode): (Code, Mode) = (if is_summed { Code::Plus } else { Code::Ior }, graph[part].mode);
        all = Some(all.map_or(part, |all| graph.operation(code, mode, &[all, part])));
    }
    graph.extract(all.expect("a word has lanes"))
}
