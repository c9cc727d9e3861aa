//! Operations on bits, spelt with shifts and masks for a unit that has no instruction for them.

use rcc_machine::Code::{self, *};

use crate::graph::{Graph, Kind, Node};

impl Graph {
    /// Another node with the same value, if the operation has such a spelling.
    pub fn in_longhand(&mut self, node: Node) -> Option<Node> {
        match (self[node].kind, &self[node].operands[..]) {
            (Kind::Operation(Bswap), &[value]) => Some(self.swapped_bytes(value)),
            (Kind::Operation(Popcount), &[value]) if self[value].mode == self[node].mode => Some(self.set_bits(value)),
            _ => None,
        }
    }

    /// As it stands: the lanes have their final widths by now.
    fn by(&mut self, code: Code, left: Node, right: u64) -> Node {
        let mode = self[left].mode;
        let right = self.constant(mode, right as i64);
        self.plain(code, mode, &[left, right])
    }

    /// Exchanges neighbouring bytes, then neighbouring halves, and so on.
    fn swapped_bytes(&mut self, mut value: Node) -> Node {
        let mode = self[value].mode;
        for width in [8, 16, 32].into_iter().take_while(|&width| width < mode.bits().into()) {
            let (mut low, mut high) = (value, self.by(Lshiftrt, value, width));
            if 2 * width < mode.bits().into() {
                [low, high] = [low, high].map(|part| self.by(And, part, every_other(width)));
            }
            let raised = self.by(Ashift, low, width);
            value = self.plain(Ior, mode, &[raised, high]);
        }
        value
    }

    /// Adds neighbouring counts until each byte has its own. A product then gathers those in the highest.
    fn set_bits(&mut self, mut value: Node) -> Node {
        let mode = self[value].mode;
        for width in [1, 2, 4] {
            let lowered = self.by(Lshiftrt, value, width);
            let halves = [value, lowered].map(|part| self.by(And, part, every_other(width)));
            value = self.plain(Plus, mode, &halves);
        }
        let sums = self.by(Mult, value, u64::MAX / 0xff);
        self.by(Lshiftrt, sums, (mode.bits() - 8).into())
    }
}

/// Ones in the lowest group of so many bits, and in every second one above it.
fn every_other(width: u64) -> u64 {
    u64::MAX / ((1 << width) + 1)
}
