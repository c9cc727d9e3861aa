//! The list of the machine's tables. To add one, declare its row with `plain!` and give it a line here.

use std::borrow::Cow;
use std::ops::Index;

use crate::*;

/// A type that has a table.
pub trait Row: Plain + 'static {
    fn table(machine: &Machine) -> &[Self];
    fn table_mut(machine: &mut Machine) -> &mut Vec<Self>;
}

/// A row that descriptions refer to by name.
pub trait Named: Row {
    fn name(&self) -> Text;
}

/// A table taken apart.
pub struct TableData {
    pub name: &'static str,
    pub row_type: &'static str,
    pub rows: Vec<Datum>,
}

macro_rules! tables {
    ($($field:ident: $row:ty $(, by $name:ident)?;)*) => {
        /// Everything that the description says, for every target.
        #[derive(Clone, Default)]
        pub struct Machine {
            pub text: Cow<'static, str>,
            $(pub $field: Cow<'static, [$row]>,)*
        }

        impl Machine {
            /// Being inline, this and the rows' `datum` are compiled only by the crates that write tables out.
            #[inline]
            pub fn table_data(&self) -> Vec<TableData> {
                vec![$(TableData {
                    name: stringify!($field),
                    row_type: stringify!($row),
                    rows: self.$field.iter().map(Plain::datum).collect(),
                },)*]
            }
        }

        $(
            impl Row for $row {
                #[inline]
                fn table(machine: &Machine) -> &[Self] { &machine.$field }
                fn table_mut(machine: &mut Machine) -> &mut Vec<Self> { machine.$field.to_mut() }
            }
            $(impl Named for $row {
                fn name(&self) -> Text { self.$name }
            })?
        )*
    };
}

tables! {
    texts: Text;
    constants: Constant, by name;
    iterators: Mapping, by name;
    iterator_values: MappingEntry;

    extensions: ExtensionDefinition, by name;
    arch_shorthands: ArchShorthand, by name;
    processors: Processor, by name;
    expressions: Expression;
    conditions: Condition, by name;
    guards: Guard;

    register_files: RegisterFile, by name;
    registers: RegisterDefinition;
    register_names: RegisterName, by name;
    register_classes: RegisterClass, by name;
    register_uses: RegisterUse;
    allocation_order: Register;

    predicates: Predicate, by name;
    constraints: Constraint, by name;
    constraint_lists: Id<Constraint>;
    constraint_sets: ConstraintSet;

    opcodes: Opcode, by mnemonic;
    opcode_lists: Id<Opcode>;
    opcode_operands: OpcodeOperand;
    opcode_notes: OpcodeNotes;
    expansion_lines: ExpansionLine;
    supplies: Supply;
    compressions: Compression;
    role_holders: RoleHolder;
    terms: Term;
    lane_rules: LaneRule;
    lane_terms: LaneTerm;
    vector_roles: VectorRoleHolder;
    vector_costs: VectorCost;
    intrinsics: Intrinsic;
    type_words: TypeWord;
    packed_rules: PackedRule;
    hardware_loops: HardwareLoop;
    effects: Effects;
    fields: Field, by name;
    keywords: Keyword;
    keyword_sets: KeywordSet, by name;
    bit_runs: BitRun;
    relocations: Relocation, by name;
    relocation_types: RelocationType, by name;
    relocation_type_lists: Id<RelocationType>;
    relocation_actions: RelocationAction;
    relaxations: Relaxation;

    attributes: Attribute, by name;
    reservations: Reservation, by name;
    cores: Core, by name;
    units: Unit, by name;
    unit_uses: UnitUse;
    insn_classes: InsnClass;
    attribute_settings: AttributeSetting;

    rtxes: Rtx;
    patterns: Pattern, by name;
    pattern_operands: PatternOperand;
    described_builtins: DescribedBuiltin, by name;
    field_lists: Id<Field>;
    meanings: Meaning;
    named_operations: NamedOperation, by name;
    model_files: ModelFile;
    models: Model;
    stored_formulas: StoredFormula;
    formula_steps: FormulaStep;
    table_bytes: u8;
    steps: Step;
    step_inputs: StepInput;
    insns: Insn;
    insn_results: InsnResult;
    insn_arguments: InsnArgument;
    insn_operands: InsnOperand;
    transfers: Transfer;
    template_lines: TemplateLine;
    recipes: Recipe;

    recognizers: Recognizer;
    decisions: Decision;
    decision_cases: DecisionCase;
    bindings: Binding;
}

impl Machine {
    /// The rows of a table, with their ids.
    pub fn rows<T: Row>(&self) -> impl DoubleEndedIterator<Item = (Id<T>, &T)> + ExactSizeIterator {
        T::table(self).iter().enumerate().map(|(index, row)| (Id::new(index), row))
    }

    /// The latest row of that name. This is a scan: keep the id if it is wanted often.
    pub fn find<T: Named>(&self, name: &str) -> Option<Id<T>> {
        T::table(self).iter().rposition(|row| self.is_text(row.name(), name)).map(Id::new)
    }

    /// The names in a table, from which to suggest one.
    pub fn names<T: Named>(&self) -> impl Iterator<Item = &str> {
        T::table(self).iter().map(|row| &self[row.name()])
    }

    #[inline]
    pub fn is_text(&self, text: Text, expected: &str) -> bool {
        text.len() == expected.len() && &self.text.as_bytes()[text.range()] == expected.as_bytes()
    }

    pub fn add<T: Row>(&mut self, row: T) -> Id<T> {
        let table = T::table_mut(self);
        table.push(row);
        Id::new(table.len() - 1)
    }

    pub fn add_all<T: Row>(&mut self, rows: impl IntoIterator<Item = T>) -> Span<T> {
        let table = T::table_mut(self);
        let start = table.len();
        table.extend(rows);
        Span::new(start, table.len() - start)
    }

    pub fn add_text(&mut self, text: &str) -> Text {
        let start = self.text.len();
        self.text.to_mut().push_str(text);
        Text::new(start, text.len())
    }

    pub fn row_mut<T: Row>(&mut self, id: Id<T>) -> &mut T {
        &mut T::table_mut(self)[id.index()]
    }
}

impl<T: Row> Index<Id<T>> for Machine {
    type Output = T;
    #[inline]
    fn index(&self, id: Id<T>) -> &T {
        &T::table(self)[id.index()]
    }
}

impl<T: Row> Index<Span<T>> for Machine {
    type Output = [T];
    #[inline]
    fn index(&self, span: Span<T>) -> &[T] {
        &T::table(self)[span.range()]
    }
}

impl Index<Text> for Machine {
    type Output = str;
    #[inline]
    fn index(&self, text: Text) -> &str {
        &self.text[text.range()]
    }
}
