//! Minimum cuts.
//!
//! Each node is to be inside or outside. Its bias is what it gains by being inside, and an arc's capacity is what is lost
//! if its tail is inside and its head is not. The best choice is found by letting the positive biases flow to the negative
//! ones: whatever a node with something left over can still reach is inside. Of equally good choices that is the smallest.

const NONE: u32 = u32::MAX;
/// Later than any search, so that none enters a node that has been decided.
const INSIDE: u32 = u32::MAX;
/// The steps that one cut may take, for each node and arc and in any case. After that it settles for a fair answer.
const STEPS_PER_ITEM: u64 = 50;
const STEPS: u64 = 20_000;

#[derive(Clone, Copy)]
struct Node {
    bias: f32,
    first_arc: u32,
    /// The search that last reached it, or [`INSIDE`], and the arc by which it did.
    search: u32,
    parent_arc: u32,
}

/// An arc's reverse has the number that differs in the lowest bit.
#[derive(Clone, Copy)]
struct Arc {
    head: u32,
    next: u32,
    capacity: f32,
}

#[derive(Default)]
pub struct Network {
    nodes: Vec<Node>,
    arcs: Vec<Arc>,
    /// The nodes that a search has reached, with the arcs that led to them. It has room for all, and for one more.
    queue: Vec<(u32, u32)>,
    searches: u32,
    arcs_scanned: u64,
    /// What is left of the positive biases, which no choice gains more than.
    surplus: f64,
    /// The steps taken since the network was made.
    pub work: u64,
}

impl Network {
    pub fn clear(&mut self) {
        self.nodes.clear();
        self.arcs.clear();
        self.searches = 0;
    }

    #[inline]
    pub fn add_node(&mut self, bias: f32) -> u32 {
        self.nodes.push(Node { bias, first_arc: NONE, search: 0, parent_arc: NONE });
        self.nodes.len() as u32 - 1
    }

    #[inline]
    pub fn add_bias(&mut self, node: u32, bias: f32) {
        self.nodes[node as usize].bias += bias;
    }

    /// Joins two nodes, with the loss if only the first is inside and the loss if only the second is.
    #[inline]
    pub fn join(&mut self, first: u32, second: u32, only_first: f32, only_second: f32) {
        for (tail, head, capacity) in [(first, second, only_first), (second, first, only_second)] {
            let next = std::mem::replace(&mut self.nodes[tail as usize].first_arc, self.arcs.len() as u32);
            self.arcs.push(Arc { head, next, capacity });
        }
    }

    #[inline]
    pub fn is_inside(&self, node: u32) -> bool {
        self.nodes[node as usize].search == INSIDE
    }

    /// Decides every node, and returns the net gain. It gives up, and returns less than `least`, once that is out of reach.
    pub fn solve(&mut self, least: f32) -> f32 {
        self.surplus = self.nodes.iter().map(|node| f64::from(node.bias.max(0.0))).sum();
        self.work += self.nodes.len() as u64;
        let limit =
            self.work + self.arcs_scanned + STEPS + STEPS_PER_ITEM * (self.nodes.len() + self.arcs.len()) as u64;
        self.queue.resize(self.nodes.len() + 1, (0, NONE));
        let mut gain = 0.0;
        for source in 0..self.nodes.len() {
            while self.nodes[source].bias > 0.0 && !self.is_inside(source as u32) {
                if self.surplus < least.into() {
                    return f32::NEG_INFINITY;
                } else if self.work + self.arcs_scanned > limit {
                    return self.settle();
                }
                self.drain(source as u32);
            }
            gain += self.nodes[source].bias.max(0.0);
        }
        gain
    }

    /// Takes in the nodes that still have something left over, and no others. Returns the net gain of that.
    fn settle(&mut self) -> f32 {
        self.nodes.iter_mut().filter(|node| node.bias > 0.0).for_each(|node| node.search = INSIDE);
        let is_cut = |&arc: &usize| self.is_inside(self.arcs[arc ^ 1].head) && !self.is_inside(self.arcs[arc].head);
        let loss: f32 = (0..self.arcs.len()).filter(is_cut).map(|arc| self.arcs[arc].capacity).sum();
        self.nodes.iter().map(|node| node.bias.max(0.0)).sum::<f32>() - loss
    }

    /// Searches outwards from `source`, feeding each negative node that it meets. If there is none, all that it reaches is
    /// inside, since that can take no flow now or later.
    fn drain(&mut self, source: u32) {
        self.searches += 1;
        self.nodes[source as usize].search = self.searches;
        self.queue[0] = (source, NONE);
        let (mut next, mut end, mut has_found) = (0, 1, false);
        while next < end {
            let (node, parent_arc) = self.queue[next];
            self.nodes[node as usize].parent_arc = parent_arc;
            next += 1;
            if self.nodes[node as usize].bias < 0.0 {
                has_found = true;
                self.augment(source, node);
                if self.nodes[source as usize].bias <= 0.0 {
                    break;
                } else if self.nodes[node as usize].bias < 0.0 {
                    continue;
                }
            }
            let (nodes, queue, search) = (&mut self.nodes[..], &mut self.queue[..], self.searches);
            let (mut number, mut scanned) = (nodes[node as usize].first_arc, 0);
            while let Some(&Arc { head, next, capacity }) = self.arcs.get(number as usize) {
                // No processor can guess whether the head is new, so nothing branches on that.
                let latest = &mut nodes[head as usize].search;
                let is_new = (capacity > 0.0) & (*latest < search);
                *latest = std::hint::select_unpredictable(is_new, search, *latest);
                queue[end] = (head, number);
                end += usize::from(is_new);
                number = next;
                scanned += 1;
            }
            self.arcs_scanned += scanned;
        }
        self.work += next as u64;
        if !has_found {
            self.queue[..end].iter().for_each(|&(node, _)| self.nodes[node as usize].search = INSIDE);
        }
    }

    fn augment(&mut self, source: u32, sink: u32) {
        let mut amount = f32::min(self.nodes[source as usize].bias, -self.nodes[sink as usize].bias);
        let mut node = sink;
        while node != source && amount > 0.0 {
            let arc = self.nodes[node as usize].parent_arc as usize;
            amount = amount.min(self.arcs[arc].capacity);
            node = self.arcs[arc ^ 1].head;
            self.work += 1;
        }
        self.surplus -= f64::from(amount);
        self.nodes[source as usize].bias -= amount;
        self.nodes[sink as usize].bias += amount;
        node = sink;
        while node != source && amount > 0.0 {
            let arc = self.nodes[node as usize].parent_arc as usize;
            self.arcs[arc].capacity -= amount;
            self.arcs[arc ^ 1].capacity += amount;
            node = self.arcs[arc ^ 1].head;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Network;

    /// Tries every choice of a small random network.
    #[test]
    fn finds_the_best_choice() {
        const NODES: u32 = 7;
        let mut seed = 1u32;
        let mut random = |limit: u32| {
            seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            (seed >> 16) % limit
        };
        for _ in 0..300 {
            let biases: Vec<f32> = (0..NODES).map(|_| random(19) as f32 - 9.0).collect();
            let arcs: Vec<_> =
                (0..10).map(|_| (random(NODES), random(NODES), random(6) as f32, random(6) as f32)).collect();
            let worth = |is_inside: &dyn Fn(u32) -> bool| {
                let losses = arcs.iter().map(|&(first, second, only_first, only_second)| {
                    match (is_inside(first), is_inside(second)) {
                        (true, false) => only_first,
                        (false, true) => only_second,
                        _ => 0.0,
                    }
                });
                (0..NODES).filter(|&node| is_inside(node)).map(|node| biases[node as usize]).sum::<f32>()
                    - losses.sum::<f32>()
            };
            let best = (0..1 << NODES).map(|choice: u32| worth(&|node| choice >> node & 1 != 0)).fold(0.0, f32::max);
            let mut network = Network::default();
            biases.iter().for_each(|&bias| _ = network.add_node(bias));
            arcs.iter().for_each(|&(first, second, only_first, only_second)| {
                network.join(first, second, only_first, only_second)
            });
            assert_eq!(network.solve(best), best);
            assert_eq!(worth(&|node| network.is_inside(node)), best);
        }
    }
}
