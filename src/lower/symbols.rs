//! The module's symbols. Asking for one puts its definition, if the unit has it, on the list of work.

use std::collections::VecDeque;

use cranelift_entity::SecondaryMap;
use rcc_base::{Location, Name};
use rcc_front::{self as front, Emission, FunctionId, Item, LabelId, Linkage, ObjectId, Storage, StringId};
use rcc_machine::{PositionIndependence, Register, System};
use rcc_rtl::{
    Binding, FileScopeAsm, FunctionAttributes, Inlining, Interrupt, Module, StackProtector, Symbol, SymbolData,
    SymbolKind, TlsModel, Visibility,
};
use rustc_hash::FxHashMap;

use crate::{Input, abi, asm};

#[derive(Clone, Copy)]
pub enum Definition {
    Object(ObjectId),
    Function(FunctionId),
}

pub struct Symbols<'a> {
    pub input: Input<'a>,
    pub module: Module,
    pub described: crate::debug::Described,
    pub coverage: crate::Coverage,
    /// The strings that instrumentation has added.
    pub texts: FxHashMap<Name, Symbol>,
    pub closures: FxHashMap<FunctionId, std::rc::Rc<crate::nested::Closure>>,
    /// Several declarations may share an assembler name. The one that defines it speaks for all.
    definitions: FxHashMap<Name, Definition>,
    positions: FxHashMap<Name, u32>,
    pending: VecDeque<(Symbol, Definition)>,
    objects: SecondaryMap<ObjectId, Option<Symbol>>,
    callees: SecondaryMap<FunctionId, Option<Symbol>>,
    strings: FxHashMap<&'a [u8], Symbol>,
    labels: FxHashMap<LabelId, Symbol>,
    registers: FxHashMap<ObjectId, Option<Register>>,
}

impl<'a> Symbols<'a> {
    /// Starts with what the unit defines whether or not it is used.
    pub fn new(input: Input<'a>) -> Symbols<'a> {
        let mut symbols = Symbols {
            input,
            module: Module::default(),
            described: Default::default(),
            coverage: Default::default(),
            texts: FxHashMap::default(),
            closures: FxHashMap::default(),
            definitions: FxHashMap::default(),
            positions: FxHashMap::default(),
            pending: VecDeque::new(),
            objects: SecondaryMap::new(),
            callees: SecondaryMap::new(),
            strings: FxHashMap::default(),
            labels: FxHashMap::default(),
            registers: FxHashMap::default(),
        };
        let mut roots = Vec::new();
        for (&item, position) in input.unit.items.iter().zip(0..) {
            let definition = match item {
                Item::Object(object) => Definition::Object(object),
                Item::Function(function) => Definition::Function(function),
                Item::Asm { text, location } => {
                    symbols.module.asms.push(FileScopeAsm { text, location, position });
                    continue;
                }
            };
            let (declared, location) = symbols.declaration(definition);
            symbols.positions.insert(declared.name, position);
            if declared.emission != Emission::InlineOnly
                && symbols.definitions.insert(declared.name, definition).is_some()
            {
                input.diagnostics.error(location, format!("the symbol '{}' is defined twice", declared.name));
            }
            let is_ordered = input.options.keeps_order
                && declared.emission == Emission::IfReferenced
                && matches!(definition, Definition::Object(object)
                    if input.unit[object].symbol.linkage == Linkage::Internal);
            if declared.emission == Emission::Always
                || is_ordered
                || input.options.lowers_unused && matches!(definition, Definition::Function(_))
            {
                roots.push(definition);
            }
        }
        for root in roots {
            match root {
                Definition::Function(function) => symbols.callee(function),
                Definition::Object(object) => symbols.object(object),
            };
        }
        symbols.reserve_registers();
        symbols
    }

    pub fn next_definition(&mut self) -> Option<(Symbol, Definition)> {
        self.pending.pop_front()
    }

    pub fn object(&mut self, object: ObjectId) -> Symbol {
        let symbol = self.objects[object].unwrap_or_else(|| self.named(Definition::Object(object)));
        self.objects[object] = Some(symbol);
        symbol
    }

    /// The symbol that is a function's address.
    pub fn function(&mut self, function: FunctionId) -> Symbol {
        self.named(Definition::Function(function))
    }

    /// The symbol that a direct call names.
    ///
    /// A body that is only for inlining has a symbol to itself. The C library's wrappers call the real function
    /// through another declaration of the same name, and that must not look like recursion.
    pub fn callee(&mut self, id: FunctionId) -> Symbol {
        if let Some(symbol) = self.callees[id] {
            return symbol;
        }
        let function = &self.input.unit[id];
        let mut symbol = self.function(id);
        let may_inline =
            function.attributes.always_inline || self.input.options.is_optimizing() || self.input.options.lowers_unused;
        if function.symbol.emission == Emission::InlineOnly && may_inline && !self.module[symbol].is_defined {
            let mut data = self.module[symbol].clone();
            data.attributes = FunctionAttributes { inline_only: true, ..self.function_attributes(id) };
            symbol = self.module.symbols.push(data);
            self.pending.push_back((symbol, Definition::Function(id)));
        }
        self.callees[id] = Some(symbol);
        symbol
    }

    /// A function of the C library or the compiler's runtime, which the source need not have declared.
    pub fn library_function(&mut self, name: &str) -> Symbol {
        let name = Name::new(name);
        match self.definitions.get(&name) {
            Some(&definition) => self.named(definition),
            None => self.module.declare(name, SymbolKind::Function),
        }
    }

    pub fn string(&mut self, string: StringId) -> Symbol {
        let unit = self.input.unit;
        let bytes = &unit[unit[string].bytes];
        let symbol = *self.strings.entry(bytes).or_insert_with(|| self.module.literal(bytes.to_vec(), 1));
        let alignment = &mut self.module[symbol].alignment;
        *alignment = (*alignment).max(unit[string].element_size.into());
        symbol
    }

    pub fn label(&mut self, label: LabelId) -> Symbol {
        *self.labels.entry(label).or_insert_with(|| self.module.anonymous(SymbolKind::Label))
    }

    /// The register that a register variable names, unless that is an error.
    pub fn register(&mut self, id: ObjectId) -> Option<Register> {
        let input = self.input;
        let name = input.unit[id].register?;
        *self.registers.entry(id).or_insert_with(|| asm::variable_register(input, &input.unit[id], name))
    }

    fn reserve_registers(&mut self) {
        for (id, _) in self.input.unit.objects.iter().filter(|(_, object)| object.storage == Storage::Register) {
            if let Some(register) = self.register(id) {
                self.module.reserved_registers.insert(register);
            }
        }
    }

    fn declaration(&self, definition: Definition) -> (&'a front::Symbol, Location) {
        let unit = self.input.unit;
        match definition {
            Definition::Object(object) => (&unit[object].symbol, unit[object].location),
            Definition::Function(function) => (&unit[function].symbol, unit[function].location),
        }
    }

    /// The symbol that has the name of `declared`.
    fn named(&mut self, declared: Definition) -> Symbol {
        let name = self.declaration(declared).0.name;
        if let Some(symbol) = self.module.lookup(name) {
            return symbol;
        }
        let definition = self.definitions.get(&name).copied();
        let data = self.describe(definition.unwrap_or(declared), definition.is_some());
        let symbol = self.module.declare(name, data.kind);
        self.module[symbol] = data;
        if let Some(definition) = definition {
            match self.declaration(definition).0.alias {
                Some(target) => self.module[symbol].alias_of = self.alias_target(definition, target),
                None => self.pending.push_back((symbol, definition)),
            }
        }
        symbol
    }

    fn alias_target(&mut self, alias: Definition, target: Name) -> Option<Symbol> {
        let (declared, location) = self.declaration(alias);
        let Some(&definition) = self.definitions.get(&target) else {
            let message = format!("'{}' aliased to undefined symbol '{target}'", declared.name);
            self.input.diagnostics.error(location, message);
            return None;
        };
        if declared.is_ifunc && self.input.machine.target.system != System::Linux {
            self.input.diagnostics.error(location, "'ifunc' is not supported on this target");
        }
        let symbol = self.named(definition);
        // It can be reached by two names, so no pass may think that it sees every use.
        self.module[symbol].used = true;
        Some(symbol)
    }

    fn describe(&self, entity: Definition, is_defined: bool) -> SymbolData {
        let (declared, location) = self.declaration(entity);
        let binding = match declared.linkage {
            Linkage::None | Linkage::Internal if is_defined => Binding::Local,
            _ if declared.is_weak => Binding::Weak,
            _ => Binding::Global,
        };
        let visibility = match declared.visibility {
            _ if binding == Binding::Local => Visibility::Default,
            None if is_defined => self.input.options.visibility,
            written => written.unwrap_or(Visibility::Default),
        };
        let mut data = SymbolData {
            binding,
            visibility,
            location,
            is_defined,
            position: self.positions.get(&declared.name).copied().unwrap_or_default(),
            section: declared.section,
            used: declared.is_used,
            is_indirect: declared.is_ifunc,
            is_retained: declared.is_retained,
            ..SymbolData::new(declared.name, SymbolKind::Function)
        };
        match entity {
            Definition::Object(object) => self.describe_object(&self.input.unit[object], &mut data),
            Definition::Function(function) => {
                data.alignment = self.input.unit[function].attributes.alignment.unwrap_or(1).into();
                data.attributes = self.function_attributes(function);
                let is_denied =
                    self.input.dialect.not_builtin.iter().any(|name| name.as_bytes() == data.name.as_bytes());
                data.attributes.opaque |= is_denied && self.input.unit[function].body.is_none();
                if declared.emission == Emission::InlineOnly {
                    data.attributes.inlining = Inlining::Default;
                }
            }
        }
        data
    }

    fn describe_object(&self, object: &front::Object, data: &mut SymbolData) {
        let Input { unit, machine, options, .. } = self.input;
        data.kind = SymbolKind::Object;
        data.size = object.size;
        (data.alignment, data.declared_alignment) = (object.alignment.into(), object.alignment.into());
        data.read_only = object.is_read_only;
        if !options.zeros_in_bss && matches!(object.initializer, front::Initializer::Static(_)) {
            data.has_written_zeros = true;
        }
        data.common = object.is_common && data.is_defined;
        // As in GCC, aggregates start on a word. Programs count on that when they hand a byte array to a device.
        let is_aggregate = unit.types.is_array(object.ty) || unit.types.record(object.ty).is_some();
        let is_free = data.is_defined && !object.has_own_alignment && object.symbol.alias.is_none();
        if options.aligns_aggregates && is_aggregate && is_free {
            data.alignment = data.alignment.max(machine.target.word_bytes().into());
        }
        if object.storage == Storage::Thread {
            let sufficient = match machine.target.position_independence {
                PositionIndependence::Library => TlsModel::GlobalDynamic,
                _ if data.binds_locally(&machine.target) => TlsModel::LocalExec,
                _ => TlsModel::InitialExec,
            };
            data.tls = Some(sufficient.max(object.tls_model.unwrap_or(TlsModel::GlobalDynamic)));
        }
    }

    fn function_attributes(&self, id: FunctionId) -> FunctionAttributes {
        let function = &self.input.unit[id];
        let (written, options) = (&function.attributes, self.input.for_function(id).options);
        // Code that asks not to be optimized must not be worked on as a part of other code either.
        // Nor is any under `-Og`, unless inlining is all that it exists for.
        let is_unoptimized = written.request.optimize.is_some() && !options.is_optimizing();
        let is_debugged = options.for_debugging && function.symbol.emission != Emission::InlineOnly;
        let stays_apart = (is_unoptimized || is_debugged) && !written.always_inline;
        let is_unique = function.body.as_ref().is_some_and(|body| body.has_static_label_address);
        FunctionAttributes {
            inlining: match () {
                _ if written.noinline || is_unique || stays_apart => Inlining::Never,
                _ if written.always_inline => Inlining::Always,
                _ if function.is_inline => Inlining::Hinted,
                _ => Inlining::Default,
            },
            purity: self.purity(id),
            inline_only: false,
            opaque: written.noipa || written.naked || stays_apart,
            keeps_interface: written.noclone,
            keeps_vectors: written.keeps_vectors,
            keeps_code: written.no_icf,
            flatten: written.flatten,
            noreturn: written.noreturn,
            cold: written.cold,
            allocates: written.malloc,
            naked: written.naked,
            interrupt: written.interrupt.and_then(|mode| self.interrupt(mode, function.location)),
            constructor: written.constructor,
            destructor: written.destructor,
            error: written.error,
            warning: written.warning,
            request: written.request,
            stack_protector: match options.stack_protector {
                _ if written.no_stack_protector => StackProtector::Off,
                level if written.stack_protect && level != StackProtector::Off => StackProtector::All,
                level => level,
            },
            is_profiled: options.profile && !written.no_instrument_function,
            patchable_entry: written.patchable_entry.unwrap_or(options.patchable_entry),
        }
    }

    /// A function that counts its edges writes memory, whatever it says.
    pub fn purity(&self, id: FunctionId) -> rcc_rtl::Purity {
        if self.input.options.instrumentation.counts_edges && self.is_covered(id) {
            return rcc_rtl::Purity::Impure;
        }
        abi::purity(&self.input.unit.types, self.input.machine.target.abi, &self.input.unit[id])
    }

    fn interrupt(&self, mode: front::Interrupt, location: Location) -> Option<Interrupt> {
        match mode {
            front::Interrupt::Machine => Some(Interrupt::Machine),
            front::Interrupt::Stacked => Some(Interrupt::Stacked),
            front::Interrupt::Supervisor => Some(Interrupt::Supervisor),
            front::Interrupt::User => {
                self.input.diagnostics.error(location, "user-mode interrupts are not supported: RISC-V withdrew them");
                None
            }
        }
    }
}
