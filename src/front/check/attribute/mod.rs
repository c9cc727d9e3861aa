//! Attributes, in GNU's and the standard's syntax: the table of them, and the checks of their arguments.

mod apply;
mod special;

use rcc_base::{Location, Name, Warning};

use super::Checker;
use super::scope::Entity;
use crate::types::BIGGEST_ALIGNMENT;
use crate::{ExpressionId, ExpressionKind};

/// A set of the things that an attribute can belong to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Subject(u8);

impl Subject {
    pub const FUNCTION: Subject = Subject(1);
    pub const OBJECT: Subject = Subject(2);
    /// A typedef or type name.
    pub const TYPE: Subject = Subject(4);
    pub const TAG: Subject = Subject(8);
    pub const MEMBER: Subject = Subject(16);
    pub const LABEL: Subject = Subject(32);
    pub const STATEMENT: Subject = Subject(64);
    pub const ENUMERATOR: Subject = Subject(128);

    const SYMBOL: Subject = Subject::FUNCTION.or(Subject::OBJECT);
    /// Whatever has a type, which may be a pointer to a function.
    const TYPED: Subject = Subject::SYMBOL.or(Subject::TYPE).or(Subject::MEMBER);
    const LAID_OUT: Subject = Subject::TYPED.or(Subject::TAG);
    const PACKABLE: Subject = Subject::TAG.or(Subject::MEMBER);
    const CODE: Subject = Subject::FUNCTION.or(Subject::LABEL);
    const NAMED: Subject = Subject(!Subject::STATEMENT.0);
    const ANY: Subject = Subject(!0);

    const fn or(self, other: Subject) -> Subject {
        Subject(self.0 | other.0)
    }
}

macro_rules! attributes {
    ($($kind:ident [$($name:literal)+] $arguments:literal $subject:ident,)*) => {
        #[derive(Clone, Copy, PartialEq, Eq)]
        pub enum AttributeKind { $($kind,)* }

        const TABLE: &[(&str, Subject)] = &[$(($arguments, Subject::$subject),)*];

        fn gnu_attribute(name: &str) -> Option<AttributeKind> {
            match name {
                $($($name)|+ => Some(AttributeKind::$kind),)*
                _ => None,
            }
        }
    };
}

// The arguments are `i` an integer, `s` a string and `n` a name. Those after `?` are optional, and `*` allows more.
attributes! {
    Alias ["alias"] "s" SYMBOL,
    Aligned ["aligned"] "?i" LAID_OUT,
    AllocSize ["alloc_size"] "i?i" TYPED,
    AlwaysInline ["always_inline"] "" FUNCTION,
    Cleanup ["cleanup"] "n" OBJECT,
    Cold ["cold"] "" CODE,
    Common ["common"] "" OBJECT,
    Const ["const"] "" TYPED,
    Constructor ["constructor"] "?i" FUNCTION,
    Copy ["copy"] "*" ANY,
    Deprecated ["deprecated"] "?s" NAMED,
    Destructor ["destructor"] "?i" FUNCTION,
    Error ["error"] "s" FUNCTION,
    ExternallyVisible ["externally_visible"] "" SYMBOL,
    Fallthrough ["fallthrough"] "" STATEMENT,
    Flatten ["flatten"] "" FUNCTION,
    Format ["format"] "nii" TYPED,
    GnuInline ["gnu_inline"] "" FUNCTION,
    Hardbool ["hardbool"] "?ii" TYPED,
    Hot ["hot"] "" CODE,
    Ifunc ["ifunc"] "s" FUNCTION,
    Interrupt ["interrupt"] "?s" TYPED,
    Malloc ["malloc"] "?ni*" FUNCTION,
    MayAlias ["may_alias"] "" LAID_OUT,
    Mode ["mode"] "n" LAID_OUT,
    Naked ["naked"] "" FUNCTION,
    Noclone ["noclone"] "" FUNCTION,
    NoIcf ["no_icf"] "" SYMBOL,
    Nocommon ["nocommon"] "" OBJECT,
    Nodiscard ["nodiscard"] "?s" LAID_OUT,
    Noinit ["noinit"] "" OBJECT,
    Noinline ["noinline"] "" FUNCTION,
    NoInstrumentFunction ["no_instrument_function"] "" FUNCTION,
    Noipa ["noipa"] "" FUNCTION,
        NoReorder ["no_reorder"] "" SYMBOL,
        NoProfileInstrumentFunction ["no_profile_instrument_function"] "" FUNCTION,
    NoSanitize ["no_sanitize" "no_sanitize_address" "no_sanitize_undefined" "no_address_safety_analysis"] "*" SYMBOL,
    Nothrow ["nothrow"] "" ANY,
    Noreturn ["noreturn"] "" TYPED,
    NoStackProtector ["no_stack_protector"] "" FUNCTION,
    Optimize ["optimize"] "*" FUNCTION,
    Packed ["packed"] "" PACKABLE,
    PatchableFunctionEntry ["patchable_function_entry"] "i?i" FUNCTION,
    Persistent ["persistent"] "" OBJECT,
    Pure ["pure"] "" FUNCTION,
    Retain ["retain"] "" SYMBOL,
    ReturnsNonnull ["returns_nonnull"] "" TYPED,
    ReturnsTwice ["returns_twice"] "" FUNCTION,
    ScalarStorageOrder ["scalar_storage_order"] "s" LAID_OUT,
    Section ["section"] "s" SYMBOL,
    StackProtect ["stack_protect"] "" FUNCTION,
    Symver ["symver"] "s" SYMBOL,
    Target ["target"] "s" FUNCTION,
    TlsModel ["tls_model"] "s" OBJECT,
    TransparentUnion ["transparent_union"] "" LAID_OUT,
    Unavailable ["unavailable"] "?s" NAMED,
    Uninitialized ["uninitialized"] "" OBJECT,
    Unused ["unused"] "" NAMED,
    Used ["used"] "" LAID_OUT,
    VectorBits ["riscv_rvv_vector_bits"] "i" TYPED,
    VectorConvention ["riscv_vector_cc"] "" TYPED,
    VectorSize ["vector_size"] "i" TYPED,
    Visibility ["visibility"] "s" SYMBOL,
    Warning ["warning"] "s" FUNCTION,
    WarnUnusedResult ["warn_unused_result"] "" TYPED,
    Weak ["weak"] "" SYMBOL,
    Weakref ["weakref"] "?s" SYMBOL,
    ZeroCallUsedRegs ["zero_call_used_regs"] "s" FUNCTION,
    // These only state a contract, for warnings.
    Access ["access"] "n*" ANY,
    AllocAlign ["alloc_align"] "*" ANY,
    AssumeAligned ["assume_aligned"] "*" ANY,
DesignatedInit ["designated_init"] "" TAG,
    FormatArg ["format_arg"] "*" ANY,
    Nonnull ["nonnull"] "*" ANY,
    Nonstring ["nonstring"] "*" ANY,
    Sentinel ["sentinel"] "*" ANY,
    // These only inform an optimization, a warning or a tool that rcc lacks.
    Hint [
        "artificial" "gcc_struct" "leaf" "no_sanitize_coverage" "no_sanitize_thread" "no_split_stack"
        "no_stack_limit" "noplt" "simd" "tainted_args" "warn_if_not_aligned" "warn_unused"
    ] "*" ANY,
    // These would change what a program means, so they are errors.
    Unsupported [
        "musttail"  "strub" "target_clones" "target_version"
    ] "*" ANY,
}

/// Strips the underscores of `__name__`.
pub fn plain(name: &str) -> &str {
    name.strip_prefix("__").and_then(|name| name.strip_suffix("__")).unwrap_or(name)
}

/// A standard attribute, and the value of `__has_c_attribute` for it.
fn standard_attribute(name: &str) -> Option<(AttributeKind, u32)> {
    Some(match name {
        "deprecated" => (AttributeKind::Deprecated, 201904),
        "fallthrough" => (AttributeKind::Fallthrough, 201904),
        "maybe_unused" => (AttributeKind::Unused, 201904),
        "nodiscard" => (AttributeKind::Nodiscard, 202003),
        "noreturn" | "_Noreturn" => (AttributeKind::Noreturn, 202202),
        "reproducible" | "unsequenced" => (AttributeKind::Hint, 202207),
        _ => return None,
    })
}

impl AttributeKind {
    /// The attribute that `[[vendor::name]]` or `[[name]]` is. GNU's syntax has the vendor `gnu`.
    pub fn of(vendor: Option<&str>, name: &str) -> Option<AttributeKind> {
        match vendor.map(plain) {
            None => standard_attribute(plain(name)).map(|(kind, _)| kind),
            Some("gnu") => gnu_attribute(plain(name)).filter(|&kind| kind != AttributeKind::Nodiscard),
            Some(_) => None,
        }
    }

    pub fn only_states_contract(self) -> bool {
        use AttributeKind::*;
        matches!(self, Access | AllocAlign | AssumeAligned | FormatArg | Nonnull | Nonstring | Sentinel)
    }

    /// Whether a first argument that is an identifier stands for itself.
    pub fn takes_name(self) -> bool {
        TABLE[self as usize].0.contains('n')
    }
}

/// The value of `__has_c_attribute` for a name, which may have a vendor.
pub fn c_attribute_version(name: &str) -> u32 {
    match name.split_once("::") {
        Some((vendor, name)) => {
            AttributeKind::of(Some(vendor), name).is_some_and(|kind| kind != AttributeKind::Unsupported).into()
        }
        None => standard_attribute(plain(name)).map_or(0, |(_, version)| version),
    }
}

/// Whether `__has_attribute` holds for a name, which may have a vendor.
pub fn has_attribute(name: &str) -> bool {
    c_attribute_version(name) != 0 || c_attribute_version(&format!("gnu::{name}")) != 0
}

#[derive(Clone, Copy)]
pub enum Argument {
    Name(Name),
    Text(Name),
    Expression(ExpressionId),
}

#[derive(Clone, Copy)]
pub struct Attribute {
    pub kind: AttributeKind,
    pub(super) name: Name,
    pub(super) location: Location,
    /// Its integer arguments.
    pub(super) numbers: [Option<u32>; 2],
    /// Its arguments, where those are numbers of any width.
    pub(super) values: [Option<ExpressionId>; 2],
    /// Its name or string argument.
    pub(super) word: Option<Name>,
}

pub type Attributes = Vec<Attribute>;

#[derive(Clone, Copy)]
pub struct Deprecation {
    pub message: Name,
    pub is_unavailable: bool,
}

/// The strictest alignment that an object file can ask for.
const ALIGNMENT_LIMIT: i128 = 1 << 28;

impl Checker<'_> {
    /// Checks the arguments of an attribute.
    pub fn attribute(
        &mut self,
        kind: AttributeKind,
        name: Name,
        arguments: &[Argument],
        location: Location,
    ) -> Option<Attribute> {
        let pattern = TABLE[kind as usize].0;
        let shown = || plain(name.as_str());
        let least = pattern.find(['?', '*']).unwrap_or(pattern.len());
        let letters = pattern.chars().filter(char::is_ascii_lowercase);
        if arguments.len() < least || arguments.len() > letters.clone().count() && !pattern.ends_with('*') {
            self.error(location, format!("wrong number of arguments specified for '{}' attribute", shown()));
            return None;
        }
        let mut attribute = Attribute { kind, name, location, numbers: [None; 2], values: [None; 2], word: None };
        if kind == AttributeKind::Optimize {
            let option = |&argument: &Argument| match argument {
                Argument::Text(text) | Argument::Name(text) => Some(text.to_string()),
                Argument::Expression(level) => Some(self.integer_value(level, "optimization level")?.to_string()),
            };
            let options: Vec<String> = arguments.iter().map(option).collect::<Option<_>>()?;
            attribute.word = Some(Name::new(&options.join(",")));
        }
        if kind == AttributeKind::NoSanitize {
            attribute.numbers[0] = Some(self.unwanted_sanitizers(name, arguments, location).0);
        }
        let mut count = 0;
        for (letter, &argument) in letters.zip(arguments) {
            match (letter, argument) {
                ('s', Argument::Text(word)) | ('n', Argument::Name(word)) => attribute.word = Some(word),
                ('i', Argument::Expression(expression)) if kind == AttributeKind::Aligned => {
                    attribute.numbers[0] = Some(self.alignment_argument(expression, true)?);
                }
                ('i', Argument::Expression(expression)) if kind == AttributeKind::Hardbool => {
                    attribute.values[count] = Some(expression);
                    count += 1;
                }
                ('i', Argument::Expression(expression)) => {
                    let value = self.integer_value(expression, "attribute argument")?;
                    let Ok(value) = u32::try_from(value) else {
                        self.error(
                            location,
                            format!("'{}' attribute argument value '{value}' is out of range", shown()),
                        );
                        return None;
                    };
                    attribute.numbers[count] = Some(value);
                    count += 1;
                }
                _ if kind == AttributeKind::Malloc => return None,
                _ => {
                    let wanted = ["an integer constant", "a string", "an identifier"]["isn".find(letter)?];
                    self.error(location, format!("'{}' attribute argument is not {wanted}", shown()));
                    return None;
                }
            }
        }
        Some(attribute)
    }

    /// What `copy` stands for: the attributes of a function or a variable, but for those that are about one symbol.
    pub fn copied_attributes(&self, arguments: &[Argument], location: Location) -> Attributes {
        use AttributeKind::*;
        let source = match *arguments {
            [Argument::Expression(expression)] => self.named_entity(expression),
            _ => None,
        };
        if source.is_none() {
            self.error(location, "the 'copy' attribute is supported only for the name of a function or a variable");
        }
        let stays_behind = |kind| {
            matches!(
                kind,
                Copy | Alias | AlwaysInline | Deprecated | GnuInline | Ifunc | Noinline | Visibility | Weak | Weakref
            )
        };
        let written = self.written_attributes.iter().filter(|&&(entity, _)| Some(entity) == source);
        let copied = written.map(|&(_, attribute)| attribute).filter(|attribute| !stays_behind(attribute.kind));
        // It stays itself too, so that what it is on can be compared with its source.
        let values = [if let [Argument::Expression(expression)] = *arguments { Some(expression) } else { None }, None];
        let own = Attribute {
            kind: AttributeKind::Copy,
            name: Name::new("copy"),
            location,
            numbers: [None; 2],
            values,
            word: None,
        };
        copied.chain([own]).collect()
    }

    fn named_entity(&self, expression: ExpressionId) -> Option<Entity> {
        match self.kind_of(expression) {
            ExpressionKind::Function(function) => Some(Entity::Function(function)),
            ExpressionKind::Object(object) => Some(Entity::Object(object)),
            ExpressionKind::AddressOf(inner) | ExpressionKind::Load(inner) => self.named_entity(inner),
            _ => None,
        }
    }

    /// The argument of `aligned` or `_Alignas`. Zero asks for nothing.
    pub fn alignment_argument(&mut self, expression: ExpressionId, warns_of_zero: bool) -> Option<u32> {
        let location = self.location_of(expression);
        match self.integer_value(expression, "requested alignment")? {
            0 if warns_of_zero => {
                self.warn(Warning::Attributes, location, "requested alignment '0' is not a positive power of 2")
            }
            0 => {}
            value if value < 0 || value.count_ones() != 1 => {
                self.error(location, format!("requested alignment '{value}' is not a positive power of 2"))
            }
            value if value > ALIGNMENT_LIMIT => {
                self.error(location, format!("requested alignment '{value}' exceeds maximum {ALIGNMENT_LIMIT}"))
            }
            value => return Some(value as u32),
        }
        None
    }

    /// Warns of the attributes that mean nothing for their subject.
    pub fn check_subject(&self, attributes: &[Attribute], subject: Subject) {
        for attribute in attributes.iter().filter(|attribute| TABLE[attribute.kind as usize].1.0 & subject.0 == 0) {
            self.ignore_attribute(attribute);
        }
    }

    fn ignore_attribute(&self, attribute: &Attribute) {
        self.warn_of_attribute(attribute.name, attribute.location, "ignored");
    }

    /// Attributes are mostly written through macros, and the fault is then where the macro is used.
    pub(super) fn warn_of_attribute(&self, name: Name, location: Location, problem: &str) {
        let location = self.diagnostics.sources().expansion_point(location);
        self.warn(Warning::Attributes, location, format!("'{}' attribute {problem}", plain(name.as_str())));
    }
}

pub fn has(attributes: &[Attribute], kind: AttributeKind) -> bool {
    attributes.iter().any(|attribute| attribute.kind == kind)
}

pub(super) fn requested_alignment(attributes: &[Attribute]) -> Option<u32> {
    let aligned = attributes.iter().filter(|attribute| attribute.kind == AttributeKind::Aligned);
    aligned.map(|attribute| attribute.numbers[0].unwrap_or(BIGGEST_ALIGNMENT)).max()
}

pub(super) fn deprecation(attributes: &[Attribute]) -> Option<Deprecation> {
    let find = |kind| attributes.iter().find(|attribute| attribute.kind == kind);
    let attribute = find(AttributeKind::Unavailable).or_else(|| find(AttributeKind::Deprecated))?;
    Some(Deprecation {
        message: attribute.word.unwrap_or_default(),
        is_unavailable: attribute.kind == AttributeKind::Unavailable,
    })
}
