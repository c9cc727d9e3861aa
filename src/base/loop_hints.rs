//! What pragmas say of a loop.

/// It is as small as a count, because every insn has room for one.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub struct LoopHints(pub u16);

impl LoopHints {
    /// `#pragma GCC ivdep`: no turn depends on another through memory that the compiler cannot tell apart.
    pub const INDEPENDENT: LoopHints = LoopHints(1 << 15);
    /// `#pragma omp simd`: it is to be vectorized, and its reductions may be done in any order.
    pub const SIMD: LoopHints = LoopHints(1 << 14);
    /// `#pragma GCC novector`.
    pub const SCALAR: LoopHints = LoopHints(1 << 13);
    /// The compiler's own copy of a loop, for the rare runs that its better version cannot take.
    pub const SPARE: LoopHints = LoopHints(1 << 12);
    const COUNT: u16 = (1 << 12) - 1;

    pub fn with(self, flag: LoopHints) -> LoopHints {
        LoopHints(self.0 | flag.0)
    }

    pub fn has(self, flag: LoopHints) -> bool {
        self.0 & flag.0 != 0
    }

    /// The count of `#pragma GCC unroll`, which is at least 1, or else 0.
    pub fn unroll(self) -> u16 {
        self.0 & LoopHints::COUNT
    }

    pub fn with_unroll(self, count: u16) -> LoopHints {
        LoopHints(self.0 & !LoopHints::COUNT | count.clamp(1, LoopHints::COUNT))
    }
}
