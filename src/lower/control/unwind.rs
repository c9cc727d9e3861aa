//! Cleanups under `-fexceptions`, which must also run when the stack is unwound.
//!
//! Each object with a cleanup has a *landing*: a block that takes the exception, runs the cleanup, and goes on to the
//! landing of the object before it, or else resumes unwinding. A call in the scope of such an object has the exception
//! as one more result, and branches to the innermost landing if that is not zero.

use rcc_base::Location;
use rcc_front::{ExpressionId, Type};
use rcc_machine::Code;
use rcc_rtl::{Block, Edge, Op, Value};

use crate::abi::Argument;
use crate::body::Lowering;

const THROWS: f32 = 0.0001;

impl Lowering<'_, '_> {
    /// The landing for a cleanup that is about to come into scope.
    pub fn new_landing(&mut self, cleanup: ExpressionId, location: Location) -> Option<Block> {
        if self.input.options.traps_throw {
            self.error(location, "'cleanup' is not supported with -fnon-call-exceptions: a trap would skip it");
        }
        if !self.input.options.exceptions {
            return None;
        }
        let (here, landing) = (self.rtl.block, self.rtl.new_block());
        let exception = self.rtl.add_parameter(landing, self.word);
        self.place_block(landing);
        self.discard(cleanup);
        match self.scopes.landing() {
            Some(outer) => self.jump(outer, &[exception]),
            None => {
                self.call_library("_Unwind_Resume", &[Argument::pointer(exception)], Type::VOID);
                self.terminate(Op::Unreachable, &[], Vec::new());
            }
        }
        self.rtl.block = here;
        Some(landing)
    }

    /// After a call that catches.
    pub fn land_if_thrown(&mut self, exception: Value, landing: Block) {
        let (head, next, null) = (self.rtl.block, self.rtl.new_block(), self.word_constant(0));
        let edges = (Edge::new(landing, &[exception], THROWS), Edge::new(next, &[], 1.0 - THROWS));
        self.branch(Code::Ne, exception, null, edges.0, edges.1);
        self.rtl[head].is_hinted = true;
        self.start(next);
    }
}
