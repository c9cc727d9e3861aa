//! What the generators share, and the table that says which one takes each form.

use rcc_base::{Arrange, Diagnostic, Diagnostics, Location};
use rcc_machine::{Expression, Guard, Id, Machine, Mode, Named, Origin, RegisterClass, RegisterSet, Row, Text};
use rustc_hash::FxHashMap;

use crate::reader::{self, Reader};
use crate::syntax::{Form, Node, Result};
use crate::{
    genarch, genattr, genconstraints, gencore, geninsn, genmodels, genopcodes, genpreds, genrecog, genregisters,
    genselect, operations, pattern,
};

/// Definitions are taken phase by phase, so most names may be used before they are defined.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Phase {
    Extensions,
    Conditions,
    Registers,
    Tests,
    Attributes,
    Opcodes,
    Patterns,
    Loops,
}

type Handler = fn(&mut Generator<'_>, &mut Form<'_>) -> Result<()>;

const FORMS: &[(&str, Phase, Handler)] = &[
    ("define_constants", Phase::Extensions, skip),
    ("define_c_enum", Phase::Extensions, skip),
    ("define_enum", Phase::Extensions, skip),
    ("define_subst", Phase::Extensions, skip),
    ("define_extension", Phase::Extensions, genarch::define_extension),
    ("define_models", Phase::Extensions, genmodels::define_models),
    ("define_operation", Phase::Extensions, operations::define_operation),
    ("define_core", Phase::Conditions, gencore::define_core),
    ("define_cpu_unit", Phase::Conditions, gencore::define_cpu_unit),
    ("define_reservation", Phase::Conditions, gencore::define_reservation),
    ("define_arch", Phase::Conditions, genarch::define_arch),
    ("define_processor", Phase::Registers, genarch::define_processor),
    ("define_condition", Phase::Conditions, genarch::define_condition),
    ("define_register_file", Phase::Registers, genregisters::define_register_file),
    ("define_register_names", Phase::Registers, genregisters::define_register_names),
    ("define_register_alias", Phase::Registers, genregisters::define_register_alias),
    ("define_register_class", Phase::Registers, genregisters::define_register_class),
    ("define_register_use", Phase::Registers, genregisters::define_register_use),
    ("define_allocation_order", Phase::Registers, genregisters::define_allocation_order),
    ("define_predicate", Phase::Tests, genpreds::define_predicate),
    ("define_special_predicate", Phase::Tests, genpreds::define_predicate),
    ("define_register_constraint", Phase::Tests, genconstraints::define_register_constraint),
    ("define_constraint", Phase::Tests, genconstraints::define_constraint),
    ("define_memory_constraint", Phase::Tests, genconstraints::define_constraint),
    ("define_special_memory_constraint", Phase::Tests, genconstraints::define_constraint),
    ("define_address_constraint", Phase::Tests, genconstraints::define_constraint),
    ("define_attr", Phase::Attributes, genattr::define_attr),
    ("define_keywords", Phase::Attributes, genopcodes::define_keywords),
    ("define_csr", Phase::Attributes, genopcodes::define_csr),
    ("define_field", Phase::Attributes, genopcodes::define_field),
    ("define_relocation", Phase::Attributes, genopcodes::define_relocation),
    ("define_relocation_type", Phase::Attributes, genopcodes::define_relocation_type),
    ("define_opcode", Phase::Opcodes, genselect::define_opcode),
    ("define_alias", Phase::Opcodes, genopcodes::define_alias),
    ("define_builtin", Phase::Opcodes, genselect::define_builtin),
    ("define_format", Phase::Opcodes, genopcodes::define_format),
    ("define_macro", Phase::Opcodes, genopcodes::define_macro),
    ("define_insn_reservation", Phase::Opcodes, gencore::define_insn_reservation),
    ("define_lanes", Phase::Patterns, genopcodes::define_lanes),
    ("define_vector_role", Phase::Patterns, crate::genvector::define_vector_role),
    ("define_vector_cost", Phase::Patterns, crate::genvector::define_vector_cost),
    ("define_intrinsics", Phase::Patterns, crate::genvector::define_intrinsics),
    ("define_relaxation", Phase::Patterns, genopcodes::define_relaxation),
    ("define_hardware_loop", Phase::Loops, crate::genloop::define_hardware_loop),
    ("define_insn", Phase::Patterns, pattern::define_insn),
    ("define_expand", Phase::Patterns, pattern::define_expand),
    ("define_split", Phase::Patterns, pattern::define_rewrite),
    ("define_peephole2", Phase::Patterns, pattern::define_rewrite),
    ("define_insn_and_split", Phase::Patterns, pattern::define_insn_and_split),
    // GCC's automata only divide its own tables, and a bypass could only shorten a wait.
    ("define_automaton", Phase::Patterns, skip),
    ("define_bypass", Phase::Patterns, skip),
];

fn skip(_: &mut Generator<'_>, form: &mut Form<'_>) -> Result<()> {
    form.remaining();
    Ok(())
}

pub struct Generator<'a> {
    pub machine: &'a mut Machine,
    pub diagnostics: &'a Diagnostics,
    /// The description is a user's, and extends the built-in one.
    pub is_extension: bool,
    /// How many fields, patterns and opcodes there were before this description.
    pub(crate) inherited_fields: usize,
    pub(crate) inherited_patterns: usize,
    pub(crate) inherited_opcodes: usize,
    pub(crate) inherited_model_files: usize,
    pub(crate) inherited_insns: usize,
    pub(crate) inherited_meanings: usize,
    inherited_text: usize,
    /// Whether the patterns that are now being made are preferred to earlier ones of the same cost.
    pub(crate) wins_ties: bool,
    /// The opcode whose patterns are being derived.
    pub(crate) derived_from: Option<Id<rcc_machine::Opcode>>,
    pub(crate) reader: &'a Reader<'a>,
    /// Which definitions have been taken, in their turn or because one before needed them.
    taken: Vec<bool>,
    demand_depth: usize,
    /// Where the name of the last pattern was written.
    pub(crate) latest_pattern: Location,
    pub(crate) forest: genrecog::Forest,
    texts: FxHashMap<Box<str>, Text>,
    pub(crate) expressions: FxHashMap<Expression, Id<Expression>>,
    guards: FxHashMap<Guard, Id<Guard>>,
    pub(crate) attribute_values: FxHashMap<(genattr::Settings, usize), genattr::Values>,
    pub(crate) is_impossible: FxHashMap<Id<Expression>, bool>,
}

impl<'a> Generator<'a> {
    pub(crate) fn new(machine: &'a mut Machine, reader: &'a Reader<'a>, diagnostics: &'a Diagnostics) -> Generator<'a> {
        let mut generator = Generator {
            is_extension: !machine.expressions.is_empty(),
            inherited_fields: machine.fields.len(),
            inherited_opcodes: machine.opcodes.len(),
            derived_from: None,
            inherited_model_files: machine.model_files.len(),
            inherited_insns: machine.insns.len(),
            inherited_meanings: machine.meanings.len(),
            inherited_text: machine.text.len(),
            wins_ties: !machine.expressions.is_empty(),
            inherited_patterns: machine.patterns.len(),
            texts: FxHashMap::default(),
            expressions: machine.rows::<Expression>().map(|(id, &row)| (row, id)).collect(),
            guards: machine.rows::<Guard>().map(|(id, &row)| (row, id)).collect(),
            taken: vec![false; reader.description.definitions.len()],
            attribute_values: FxHashMap::default(),
            is_impossible: FxHashMap::default(),
            demand_depth: 0,
            latest_pattern: Location::NONE,
            forest: genrecog::Forest::default(),
            machine,
            diagnostics,
            reader,
        };
        if !generator.is_extension {
            generator.add_first_rows();
        }
        generator
    }

    /// The rows that `Expression::FALSE` and its like name.
    fn add_first_rows(&mut self) {
        self.integer(0);
        self.integer(1);
        self.guard(Expression::TRUE);
        let no_registers = RegisterClass {
            name: self.text("NO_REGS"),
            registers: RegisterSet::EMPTY,
            origin: self.origin(Location::NONE),
        };
        self.machine.add(no_registers);
    }

    pub(crate) fn run(&mut self) {
        let definitions = &self.reader.description.definitions;
        let mut order: Vec<usize> = (0..definitions.len()).collect();
        order.arrange_by_cached_key(|&index| {
            FORMS.iter().find(|row| row.0 == definitions[index].head()).map(|row| row.1)
        });

        let mut errors: Vec<_> = order.into_iter().filter_map(|index| Some((index, self.take(index).err()?))).collect();
        errors.arrange_by_key(|&(index, _)| index);
        // The copies of a faulty definition mostly share its fault, so only the first is reported.
        errors.dedup_by_key(|(index, _)| definitions[*index].location);
        errors.into_iter().for_each(|(_, error)| self.diagnostics.report(error));
        geninsn::link_reversed_branches(self.machine, self.inherited_insns);
        genselect::link_reversed_branches(self.machine, self.inherited_meanings);
        std::mem::take(&mut self.forest).emit(self.machine);
    }

    fn take(&mut self, index: usize) -> Result<()> {
        if std::mem::replace(&mut self.taken[index], true) {
            return Ok(());
        }
        self.generate(&self.reader.description.definitions[index])
    }

    pub(crate) fn generate(&mut self, definition: &Node) -> Result<()> {
        let mut form = definition.form()?;
        let Some((_, _, handler)) = FORMS.iter().find(|row| row.0 == form.name) else {
            return Err(definition.unknown("kind of definition", form.name, FORMS.iter().map(|row| row.0)));
        };
        handler(self, &mut form)?;
        form.finish()
    }

    /// Finds a row by name. If a later definition whose head ends in `what` has that name, it is taken now.
    pub fn named<T: Named>(&mut self, what: &str, name: &str, location: Location) -> Result<Id<T>> {
        const DEMAND_LIMIT: usize = 32;
        if self.machine.find::<T>(name).is_none() && self.demand_depth < DEMAND_LIMIT {
            let is_wanted = |node: &Node| node.head().ends_with(what) && node.definition_name() == Some(name);
            if let Some(index) = self.reader.description.definitions.iter().position(is_wanted) {
                self.demand_depth += 1;
                let outcome = self.take(index);
                self.demand_depth -= 1;
                outcome?;
            }
        }
        self.machine.find(name).ok_or_else(|| crate::syntax::unknown(location, what, name, self.machine.names::<T>()))
    }

    pub fn class_named(&mut self, node: &Node) -> Result<Id<RegisterClass>> {
        self.named("class", node.word()?, node.location)
    }

    /// The name that a definition gives. It may hide one from an earlier description, so that a user's file keeps working
    /// when its name becomes built in.
    pub fn new_name<T: Named>(
        &mut self,
        what: &str,
        node: &Node,
        origin: impl Fn(&T) -> Option<Origin>,
    ) -> Result<Text> {
        let name = node.word()?;
        match self.machine.find::<T>(name) {
            Some(old) if self.machine[old].name().range().start < self.inherited_text => Ok(self.text(name)),
            _ => self.unique_name(what, node, origin),
        }
    }

    /// A name that C or a command line uses, which no row of the table may have yet.
    pub fn unique_name<T: Named>(
        &mut self,
        what: &str,
        node: &Node,
        origin: impl Fn(&T) -> Option<Origin>,
    ) -> Result<Text> {
        let name = node.word()?;
        match self.machine.find::<T>(name) {
            Some(old) => Err(self.duplicate(what, node, name, origin(&self.machine[old]))),
            None if name.is_empty() => Err(node.error(format!("a {what} needs a name"))),
            None => Ok(self.text(name)),
        }
    }

    pub fn duplicate(&self, what: &str, node: &Node, name: &str, first: Option<Origin>) -> Diagnostic {
        let place = first.map_or_else(String::new, |origin| format!(", at {}", self.machine.origin_text(origin)));
        node.error(format!("{what} '{name}' is already defined{place}"))
    }

    pub fn text(&mut self, text: &str) -> Text {
        if let Some(&known) = self.texts.get(text) {
            return known;
        }
        let added = self.machine.add_text(text);
        self.texts.insert(text.into(), added);
        added
    }

    pub fn origin(&mut self, location: Location) -> Origin {
        let position = self.diagnostics.sources().position(location);
        let (file, line) = position.map_or(("", 0), |at| (at.file.as_str(), at.line));
        Origin { file: self.text(file), line, is_built_in: self.inherited_patterns == 0 }
    }

    pub fn guard(&mut self, test: Id<Expression>) -> Id<Guard> {
        *self.guards.entry(Guard { test }).or_insert_with(|| self.machine.add(Guard { test }))
    }

    /// Compiles a string that holds a condition of the target alone. An empty one always holds.
    pub fn guard_of(&mut self, condition: &Node) -> Result<Id<Guard>> {
        let test = self.compile(condition, crate::condition::Scope::Target)?;
        Ok(self.guard(test))
    }

    /// A number, or the name of a constant.
    pub fn number(&self, node: &Node) -> Result<i64> {
        let text = node.atom().map_err(|_| node.error("expected an integer"))?;
        let names = self.machine.names::<rcc_machine::Constant>();
        reader::constant(self.machine, text).ok_or_else(|| node.unknown("constant", text, names))
    }

    /// Rows that the table already has in this order, or else new ones. A user's file is read at every start of the
    /// compiler, so for one of those only the latest rows are searched.
    pub fn share<T: Row + PartialEq>(&mut self, rows: &[T]) -> rcc_machine::Span<T> {
        const LATEST: usize = 128;
        let table = T::table(self.machine);
        let skipped = if self.is_extension { table.len().saturating_sub(LATEST) } else { 0 };
        match table[skipped..].windows(rows.len().max(1)).position(|window| window == rows) {
            Some(start) => rcc_machine::Span::new(skipped + start, rows.len()),
            None if rows.is_empty() => rcc_machine::Span::EMPTY,
            None => self.machine.add_all(rows.iter().copied()),
        }
    }
}

/// The mode that a name gives, or `Void` for none.
pub fn mode_named(node: &Node, name: Option<&str>) -> Result<Mode> {
    let known = Mode::ALL.map(Mode::name);
    name.map_or(Ok(Mode::Void), |name| Mode::from_name(name).ok_or_else(|| node.unknown("mode", name, known)))
}
