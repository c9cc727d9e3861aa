//! The rules of C that are not grammar. The parser calls the [`Checker`] as it recognizes each construct, and the
//! checker reports what is wrong and builds the tree.
//!
//! No method fails. What cannot be checked becomes an expression or type of error, which suits every later use.

mod asm;
pub mod attribute;
mod build;
pub mod builtin;
pub mod declaration;
pub mod expression;
mod facts;
pub mod initializer;
mod jump;
pub mod lint;
mod sanitize;
pub mod scope;
pub mod statement;
mod variable_record;
mod wide_switch;

use cranelift_entity::SecondaryMap;
use rcc_base::{Diagnostic, Diagnostics, Dialect, Location, Name, Severity, Standard, Warning};
use rcc_machine::{Machine, Target, TargetMachine};
use rustc_hash::FxHashMap;

use self::attribute::Deprecation;
use self::facts::{FunctionFacts, LabelFacts, ObjectFacts};
use self::scope::Scopes;
use self::statement::BodyState;
use crate::constant::Evaluator;
use crate::{
    ExpressionId, FieldId, FunctionId, LabelId, ObjectId, QuotedType, StatementId, TranslationUnit, Type, Types,
    Visibility,
};

/// What pragmas have asked for so far.
#[derive(Default)]
pub struct Pragmas {
    pub pack: Option<u32>,
    /// From `scalar_storage_order`, unless that says `default`.
    pub is_big_endian: Option<bool>,
    pub saved_packs: Vec<(Name, Option<u32>)>,
    pub visibilities: Vec<Visibility>,
    /// Each name, and what it is an alias of.
    pub weak: Vec<(Name, Option<Name>, Location)>,
    pub renames: Vec<(Name, Name)>,
    /// For the functions that are defined from here on.
    pub request: rcc_base::Request,
    pub saved_requests: Vec<rcc_base::Request>,
    /// For the next statement.
    pub hints: rcc_base::LoopHints,
}

type Overloads = std::rc::Rc<[(rcc_machine::IntrinsicUse, Vec<rcc_machine::Parameter>)]>;

pub struct Checker<'a> {
    pub unit: TranslationUnit,
    pub dialect: &'a Dialect,
    machine: &'a Machine,
    target: &'a Target,
    pub diagnostics: &'a Diagnostics,
    /// The prototypes of the builtins that the driver adds.
    described: &'a [(&'a str, &'a str)],
    /// The last of those with each name.
    described_names: FxHashMap<Name, usize>,
    pub scopes: Scopes,
    pub pragmas: Pragmas,
    pub notes: lint::Notes,
    objects: SecondaryMap<ObjectId, ObjectFacts>,
    functions: SecondaryMap<FunctionId, FunctionFacts>,
    labels: SecondaryMap<LabelId, LabelFacts>,
    deprecated_fields: FxHashMap<FieldId, Deprecation>,
    /// Every attribute of a function or an object, for `copy`.
    written_attributes: Vec<(scope::Entity, attribute::Attribute)>,
    /// Variants of a type with less alignment or `may_alias`.
    relaxed_types: FxHashMap<(Type, u32, bool), Type>,
    /// The types that `hardbool` has made.
    hardened_types: Vec<Type>,
    /// Under `-funsigned-bitfields`, the typedefs that are spelled with `signed`.
    signed_typedefs: Vec<Type>,
    body: BodyState,
    /// Those of the functions around a nested one, outermost first, after that of the file scope.
    outer_bodies: Vec<BodyState>,
    has_variable_records: bool,
    has_vector_intrinsics: bool,
    /// What each overloaded intrinsic that has been named may stand for, with the prototypes.
    overloads: FxHashMap<Name, Overloads>,
    /// For each tag that C23 lets be defined again, its earlier type and place.
    redefined_tags: FxHashMap<Type, (Type, Location)>,
    /// The statements of all open blocks.
    statements: Vec<StatementId>,
    /// The assignments of array lengths that the type being read needs, which its user must evaluate.
    pending_lengths: Vec<ExpressionId>,
    /// How many operands that are never evaluated enclose this point: that of `sizeof`, or the second of `0 && x`.
    pub unevaluated_depth: u32,
    /// How many `__extension__` keywords apply.
    pub extension_depth: u32,
}

impl<'a> Checker<'a> {
    pub fn new(
        dialect: &'a Dialect,
        machine: &'a TargetMachine,
        described: &'a [(&'a str, &'a str)],
        diagnostics: &'a Diagnostics,
    ) -> Self {
        let target = &machine.target;
        let mut checker = Checker {
            unit: TranslationUnit::new(Types::new(target, dialect), dialect.clone()),
            dialect,
            machine: machine.machine,
            target,
            diagnostics,
            described,
            described_names: described.iter().enumerate().map(|(index, row)| (Name::new(row.0), index)).collect(),
            signed_typedefs: Vec::new(),
            scopes: Scopes::new(),
            pragmas: Pragmas::default(),
            notes: lint::Notes::default(),
            objects: SecondaryMap::new(),
            functions: SecondaryMap::new(),
            labels: SecondaryMap::new(),
            deprecated_fields: FxHashMap::default(),
            written_attributes: Vec::new(),
            relaxed_types: FxHashMap::default(),
            hardened_types: Vec::new(),
            body: BodyState::default(),
            outer_bodies: Vec::new(),
            has_variable_records: false,
            has_vector_intrinsics: false,
            overloads: FxHashMap::default(),
            redefined_tags: FxHashMap::default(),
            statements: Vec::new(),
            pending_lengths: Vec::new(),
            unevaluated_depth: 0,
            extension_depth: 0,
        };
        checker.declare_predefined_types();
        checker
    }

    #[inline]
    pub fn types(&self) -> &Types {
        &self.unit.types
    }

    fn quoted(&self, ty: Type) -> QuotedType<'_> {
        self.types().quoted(ty)
    }

    /// Whether the code at hand may run under any rounding mode.
    fn may_change_rounding(&self) -> bool {
        let own = self.body.function.and_then(|function| self.unit[function].attributes.request.optimize);
        self.unit.dialect.rounding_math || own.is_some_and(|options| options.as_str().contains("rounding-math"))
    }

    /// The evaluator for initializers.
    fn evaluator(&self) -> Evaluator<'_> {
        Evaluator { unit: &self.unit, reads_objects: true }
    }

    #[inline]
    pub fn is_at_least(&self, standard: Standard) -> bool {
        self.dialect.standard >= standard
    }

    #[cold]
    pub fn error(&self, location: Location, message: impl Into<String>) {
        self.diagnostics.error(location, message);
    }

    #[cold]
    fn error_with_note(&self, location: Location, message: String, other: Location, note: impl Into<String>) {
        self.diagnostics.report(Diagnostic::error(location, message).with_note(other, note));
    }

    /// Whether a warning is worth looking for.
    fn wants(&self, warning: Warning, location: Location) -> bool {
        self.diagnostics.is_enabled(warning, location)
    }

    #[inline]
    pub fn warn(&self, warning: Warning, location: Location, message: impl Into<String>) {
        if self.is_on(warning) {
            self.diagnostics.warning(warning, location, message);
        }
    }

    /// Warns of what goes wrong only if the expression is evaluated.
    fn warn_if_evaluated(&self, warning: Warning, location: Location, message: impl Into<String>) {
        if self.unevaluated_depth == 0 {
            self.warn(warning, location, message);
        }
    }

    /// Reports a violation of the standard that is only a warning, unless `-pedantic-errors` is given.
    #[cold]
    pub fn violation(&self, warning: Warning, location: Location, message: impl Into<String>) {
        self.diagnostics.report(Diagnostic::new(Severity::Required(warning), location, message));
    }

    /// Reports the use of an extension, under `-pedantic`.
    pub fn pedantic(&self, location: Location, message: impl Into<String>) {
        if self.extension_depth == 0 && self.wants(Warning::Pedantic, location) {
            self.violation(Warning::Pedantic, location, message);
        }
    }

    /// Reports the use of a feature that came with a later standard, under `-pedantic`.
    #[inline]
    pub fn since(&self, standard: Standard, location: Location, feature: &str) {
        if !self.is_at_least(standard) && self.wants(Warning::Pedantic, location) {
            let message = match standard {
                Standard::C23 => format!("ISO C does not support {feature} before C2X"),
                _ if self.is_at_least(Standard::C99) => format!("ISO C99 does not support {feature}"),
                _ => format!("ISO C90 does not support {feature}"),
            };
            self.pedantic(location, message);
        }
    }
}
