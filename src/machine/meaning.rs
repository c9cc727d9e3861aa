//! What lets an added instruction be chosen for what it computes, and the models in C that may say what that is.

use crate::table::plain;
use crate::{Code, FieldKind, Id, Machine, Mode, Opcode, OpcodeId, Origin, Pattern, Span, Text};

plain! {
    /// A pattern that may stand for any code that computes the same function.
    pub struct Meaning {
        pub pattern: Id<Pattern>,
        /// If there is one, the pattern is opaque. Its operands are the registers that the opcode writes, then the
        /// [inputs](Machine::opcode_inputs), and then any label.
        pub opcode: Option<Id<Opcode>>,
    }

    /// From `define_operation`: a name for an expression.
    pub struct NamedOperation {
        pub name: Text,
        /// Separated by spaces.
        pub parameters: Text,
        pub body: Text,
        pub documentation: Text,
    }

    /// From `define_models`.
    pub struct ModelFile {
        pub path: Text,
        pub source: Text,
    }

    /// A function in C that does what an opcode does.
    pub struct Model {
        pub opcode: Id<Opcode>,
        pub function: Text,
        /// Those of its description, one of which defines the function.
        pub files: Span<ModelFile>,
        /// The opcode's condition, as it was written.
        pub condition: Text,
        /// Its effects are known, and the opcode's patterns have been derived.
        pub is_settled: bool,
        /// If it is to be selected, what it gives each register that it writes.
        pub formulas: Span<StoredFormula>,
        pub origin: Origin,
    }

    /// Operations in an order in which they can be done. The last gives the value.
    pub struct StoredFormula {
        pub steps: Span<FormulaStep>,
    }

    pub struct FormulaStep {
        pub kind: FormulaKind,
        pub mode: Mode,
        /// Earlier steps.
        pub operands: [u32; 3],
    }

    pub enum FormulaKind {
        /// That one of the opcode's inputs.
        Input(u32),
        Constant { low: u64, high: u64 },
        Operation(Code),
        /// The bytes of a table, at the offset that the operand gives.
        Lookup(Span<u8>),
        Unknown,
    }
}

impl Machine {
    /// The positions of the operands whose values an opcode reads.
    pub fn opcode_inputs(&self, opcode: OpcodeId) -> Vec<usize> {
        let effects = &self[self[opcode].effects];
        let fields = self.opcode_fields(opcode).enumerate();
        let inputs = fields.filter(|&(index, field)| {
            effects.reads_operand(index) || matches!(field.kind, FieldKind::Integer | FieldKind::Keyword)
        });
        inputs.map(|(index, _)| index).collect()
    }

    /// The positions of the registers that an opcode writes.
    pub fn opcode_outputs(&self, opcode: OpcodeId) -> Vec<usize> {
        let effects = &self[self[opcode].effects];
        (0..self[opcode].operands.len()).filter(|&index| effects.writes_operand(index)).collect()
    }

    /// This is a scan.
    pub fn model_of(&self, opcode: OpcodeId) -> Option<Id<Model>> {
        self.rows::<Model>().find(|(_, model)| model.opcode == opcode).map(|(id, _)| id)
    }
}
