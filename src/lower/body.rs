//! The state of lowering one function, and the making of its blocks.
//!
//! A block is made when something needs to jump to it, and placed in the layout when the source reaches it, if
//! anything has jumped to it by then. Code that cannot be reached goes into *limbo*, a block that is never placed, so
//! only the making of edges needs to ask whether it is live.

use cranelift_entity::SecondaryMap;
use rcc_base::Location;
use rcc_front::{Body, Emission, FunctionId, ObjectId, TranslationUnit, Type, Types};
use rcc_machine::{Code, Mode, Target};
use rcc_rtl::{Block, Builder, Edge, Function, Op, Symbol, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::Input;
use crate::abi::{Convention, Expansion};
use crate::control::{Jumps, Lifetimes, Scopes};
use crate::operation::Rvalue;
use crate::sanitize::Sanitizing;
use crate::symbols::Symbols;

const USUAL_BLOCK_INSNS: usize = 12;

pub struct Lowering<'a, 'f> {
    pub input: Input<'a>,
    pub unit: &'a TranslationUnit,
    pub types: &'a Types,
    pub target: &'a Target,
    /// The mode of a pointer.
    pub word: Mode,
    pub symbols: &'f mut Symbols<'a>,
    pub rtl: Builder<'f>,
    pub function: FunctionId,
    pub body: &'a Body,
    pub frames: crate::nested::Frames,
    pub sanitizing: Sanitizing,
    /// Its graph is wanted for counting.
    pub is_covered: bool,
    pub convention: &'f Convention,
    /// The address of each automatic object that has been met. For one of variable size, it is where that is kept.
    pub locals: FxHashMap<ObjectId, Value>,
    /// Without optimization, where the address of each parameter that came by reference is kept for the debugger.
    pub parameter_addresses: Vec<(ObjectId, Value)>,
    /// The object whose initializer is running, until that mentions it.
    pub unmentioned: Option<ObjectId>,
    /// What `OldValue` and `Operand` stand for.
    pub update: [Rvalue; 2],
    pub scopes: Scopes,
    pub jumps: Jumps,
    pub lifetimes: Lifetimes,
    /// The calls that are being expanded in place, innermost last.
    pub expansions: Vec<Expansion>,
    /// Where the function used a caller's variable arguments without having a caller.
    pub stray_argument_pack: Option<Location>,
    limbo: Block,
    predecessors: SecondaryMap<Block, u32>,
    /// Some block was placed before anything had jumped to it.
    has_orphans: bool,
}

/// Returns `None` for a body that means something only where it is expanded.
pub fn lower_function<'a>(
    input: Input<'a>,
    symbols: &mut Symbols<'a>,
    id: FunctionId,
    symbol: Symbol,
) -> Option<Function> {
    let Input { unit, machine, diagnostics, .. } = input;
    let declared = &unit[id];
    let body = declared.body.as_ref()?;
    let mut convention = Convention::of_definition(unit, machine.target.abi, declared.ty, body);
    if declared.attributes.naked {
        // Its asm does the returning.
        convention.signature.results.clear();
    }
    let word = machine.target.word_mode();
    if body.forwards_registers {
        convention.take_all_registers(machine.target.abi);
    }
    if declared.nesting.is_some_and(|nesting| nesting.has_chain) {
        convention.take_static_chain(word);
    }
    let mut function = Function::new(symbol, convention.signature.clone(), word);
    // This is what the benchmark's programs end up with when they are not optimized.
    function.expect_insns(body.expression_count * 5 / 8);
    function.calls_returns_twice = body.calls_returns_twice;
    (function.end, function.for_size) = (body.end, input.options.for_size);
    let (entry, limbo) = (function.entry(), function.new_block());
    let exempt = if declared.attributes.naked { rcc_base::Sanitizers::ALL } else { declared.attributes.no_sanitize };
    let mut lowering = Lowering {
        sanitizing: Sanitizing::new(input.options.instrumentation.sanitizers.without(exempt)),
        is_covered: symbols.is_covered(id),
        input,
        unit,
        types: &unit.types,
        target: &machine.target,
        word,
        symbols,
        rtl: Builder::new(&mut function, entry),
        function: id,
        body,
        frames: Default::default(),
        convention: &convention,
        locals: FxHashMap::with_capacity_and_hasher(body.parameters.len() + body.locals.len(), Default::default()),
        parameter_addresses: Vec::new(),
        unmentioned: None,
        update: [Rvalue::Void; 2],
        scopes: Scopes::default(),
        jumps: Jumps::default(),
        lifetimes: Lifetimes::default(),
        expansions: Vec::new(),
        stray_argument_pack: None,
        limbo,
        predecessors: SecondaryMap::new(),
        has_orphans: false,
    };
    lowering.open_outermost_block(id);
    lowering.function_body(declared);
    match lowering.stray_argument_pack {
        None => return Some(function),
        Some(_) if declared.symbol.emission == Emission::InlineOnly => {}
        Some(location) => diagnostics.error(location, "invalid use of '__builtin_va_arg_pack ()'"),
    }
    None
}

/// The mode in which a value of a memory mode is computed with.
pub fn register_mode(mode: Mode) -> Mode {
    if matches!(mode, Mode::QI | Mode::HI) { Mode::SI } else { mode }
}

impl Lowering<'_, '_> {
    fn function_body(&mut self, declared: &rcc_front::Function) {
        self.rtl.location = declared.location;
        self.mark_line();
        self.open_closure();
        self.guard_locals();
        self.receive_parameters();
        self.bind_parameters();
        self.report_call("__cyg_profile_func_enter");
        self.statement(self.body.block);
        self.rtl.location = self.body.end;
        if self.is_reachable() {
            self.return_statement(None);
        }
        self.finish_labels();
        self.discard_block(self.limbo);
        if self.has_orphans {
            self.discard_unreachable_blocks();
        }
        self.cover();
        self.settle_lifetimes();
    }

    /// The mode of a scalar type's values.
    #[inline]
    pub fn mode(&self, ty: Type) -> Mode {
        register_mode(self.types.mode(ty))
    }

    pub fn word_constant(&mut self, value: u64) -> Value {
        self.rtl.constant(self.word, value as i64)
    }

    pub fn int_constant(&mut self, value: i64) -> Value {
        self.rtl.constant(Mode::SI, value)
    }

    /// Compares an integer with a constant, or a float with zero.
    pub fn compare_constant(&mut self, code: Code, left: Value, right: i64) -> Value {
        let mode = self.rtl.mode(left);
        let right = self.rtl.constant(mode, right);
        self.rtl.compare(code, left, right)
    }

    pub fn is_optimizing(&self) -> bool {
        self.input.options.is_optimizing()
    }

    pub fn error(&self, location: Location, message: impl Into<String>) {
        self.input.diagnostics.error(location, message);
    }

    #[inline]
    pub fn is_reachable(&self) -> bool {
        self.rtl.block != self.limbo
    }

    /// Leaves the current block, whose last insn has been or will be appended.
    pub fn leave_block(&mut self) {
        if self.is_reachable() {
            for edge in &self.rtl[self.rtl.block].edges {
                self.predecessors[edge.target] += 1;
            }
            self.rtl.block = self.limbo;
        }
    }

    pub fn terminate(&mut self, op: Op, arguments: &[Value], edges: Vec<Edge>) {
        self.rtl.terminate(op, arguments, edges);
        self.leave_block();
    }

    pub fn jump(&mut self, target: Block, arguments: &[Value]) {
        if self.is_reachable() {
            self.rtl.jump(target, arguments);
            self.leave_block();
        }
    }

    pub fn branch(&mut self, code: Code, left: Value, right: Value, then: Edge, otherwise: Edge) {
        self.rtl.branch(code, left, right, then, otherwise);
        self.leave_block();
    }

    /// Falls into a block that nothing later will jump to.
    pub fn start(&mut self, block: Block) {
        if self.predecessors[block] > 0 {
            self.jump(block, &[]);
            self.join(block, &[]);
        }
    }

    /// Falls into a block that later code may jump to.
    pub fn start_open(&mut self, block: Block) {
        self.jump(block, &[]);
        self.place_block(block);
    }

    /// Continues in a block once every jump to it has been made, and returns the values that those bring.
    pub fn join(&mut self, block: Block, modes: &[Mode]) -> SmallVec<[Value; 4]> {
        let last = self.rtl.layout[self.rtl.layout.len() - 1];
        let follows_jump = matches!(&self.rtl[last].edges[..], [edge] if edge.target == block)
            && self.rtl[self.rtl.terminator(last)].op == Op::Jump;
        if follows_jump && self.predecessors[block] == 1 {
            let jump = self.rtl.terminator(last);
            self.rtl.remove(jump);
            self.rtl[last].insns.pop();
            self.rtl.block = last;
            return self.rtl[last].edges.remove(0).arguments;
        }
        if self.predecessors[block] > 0 {
            self.place_block(block);
        }
        modes.iter().map(|&mode| self.rtl.add_parameter(block, mode)).collect()
    }

    pub fn place_block(&mut self, block: Block) {
        self.has_orphans |= self.predecessors[block] == 0;
        self.rtl.layout.push(block);
        self.rtl.block = block;
        self.rtl[block].insns.reserve(USUAL_BLOCK_INSNS);
    }

    fn discard_unreachable_blocks(&mut self) {
        let mut is_reached = SecondaryMap::<Block, bool>::with_capacity(self.rtl.blocks.len());
        let mut stack = vec![self.rtl.entry()];
        while let Some(block) = stack.pop() {
            if !std::mem::replace(&mut is_reached[block], true) {
                stack.extend(self.rtl.successors(block));
            }
        }
        let layout = std::mem::take(&mut self.rtl.layout);
        for block in layout {
            if is_reached[block] {
                self.rtl.layout.push(block);
            } else {
                self.discard_block(block);
            }
        }
    }

    fn discard_block(&mut self, block: Block) {
        for insn in std::mem::take(&mut self.rtl[block]).insns {
            self.rtl.remove(insn);
        }
    }
}
