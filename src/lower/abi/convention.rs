//! Decides how each argument and result is taken apart into the scalars of a [`Signature`].

use rcc_front::{ArrayLength, Body, Function, SignatureForm, TranslationUnit, Type, TypeKind, Types};
use rcc_machine::{Abi, Mode};
use rcc_rtl::{ArgumentAssigner, Passed, Purity, Signature};
use smallvec::SmallVec;

use crate::body::register_mode;

/// Bytes of an aggregate that travel as one scalar: a real, or a word whose other bytes are unspecified.
#[derive(Clone, Copy)]
pub struct Part {
    pub offset: u64,
    pub size: u64,
    pub mode: Mode,
}

type Parts = SmallVec<[Part; 2]>;

#[derive(Clone)]
pub enum Passing {
    Scalar,
    /// There are none for `void` or an empty structure.
    Parts(Parts),
    /// The address of a copy. For a result, the caller passes it before all else.
    Reference,
}

impl Passing {
    /// How many of the signature's entries it takes.
    pub fn count(&self) -> usize {
        if let Passing::Parts(parts) = self { parts.len() } else { 1 }
    }
}

pub struct Convention {
    pub signature: Signature,
    pub result: Passing,
    pub parameters: SmallVec<[Passing; 4]>,
    /// As the last argument left it.
    pub assigner: ArgumentAssigner,
}

impl Convention {
    /// The arguments from number `named` on are variable ones.
    pub fn new(types: &Types, abi: Abi, result: Type, arguments: impl Iterator<Item = Type>, named: usize) -> Self {
        let mut results = Classifier::new(types, abi);
        let mut parameters = Classifier::new(types, abi);
        let result = results.classify(result, false);
        if let Passing::Reference = result {
            parameters.passed = std::mem::take(&mut results.passed);
            parameters.assigner.word();
        }
        let passings = arguments.enumerate().map(|(index, ty)| parameters.classify(ty, index >= named)).collect();
        let signature = Signature {
            parameters: parameters.passed,
            results: results.passed.into_iter().collect(),
            stack_bytes: parameters.assigner.stack_bytes,
        };
        Convention { signature, result, parameters: passings, assigner: parameters.assigner }
    }

    pub fn of_definition(unit: &TranslationUnit, abi: Abi, ty: Type, body: &Body) -> Convention {
        let result = unit.types.signature(ty).map_or(Type::VOID, |signature| signature.result);
        let passed =
            |object: &rcc_front::Object| if object.variable_size.is_some() { Type::VOID_POINTER } else { object.ty };
        let parameters = unit[body.parameters].iter().map(|&parameter| passed(&unit[parameter]));
        Convention::new(&unit.types, abi, result, parameters, usize::MAX)
    }

    /// Adds a last parameter.
    pub fn take_static_chain(&mut self, word: Mode) {
        self.signature.parameters.push(Passed::new(word, rcc_rtl::Place::Register(rcc_rtl::STATIC_CHAIN)));
    }

    /// What is left of a function's purity, given that this convention may make it touch memory.
    pub fn limit_purity(&self, purity: Purity) -> Purity {
        // The callee writes its result, and may write its copy of an argument.
        let mut passings = self.parameters.iter().chain([&self.result]);
        if passings.any(|passing| matches!(passing, Passing::Reference)) { Purity::Impure } else { purity }
    }
}

/// What the attributes promise of every call of a function.
pub fn purity(types: &Types, abi: Abi, function: &Function) -> Purity {
    let attributes = &function.attributes;
    let promised = match () {
        _ if attributes.noreturn || attributes.returns_twice => return Purity::Impure,
        // It reads its parent's frame, whatever it says.
        _ if attributes.is_const && function.nesting.is_some() => Purity::Pure,
        _ if attributes.is_const => Purity::Const,
        _ if attributes.pure => Purity::Pure,
        _ => return Purity::Impure,
    };
    let Some(signature) = types.signature(function.ty) else { return Purity::Impure };
    let parameters = types.parameters(signature).iter().copied();
    let promised = if signature.form == SignatureForm::Fixed { promised } else { promised.min(Purity::Pure) };
    Convention::new(types, abi, signature.result, parameters, usize::MAX).limit_purity(promised)
}

/// The alignment by which an argument is placed. As in GCC, a typedef's counts for a record and for nothing else.
pub fn passed_alignment(types: &Types, ty: Type) -> u32 {
    types.alignment(if types.record(ty).is_some() { ty } else { types.canonical(ty) })
}

struct Classifier<'a> {
    types: &'a Types,
    abi: Abi,
    word: Mode,
    assigner: ArgumentAssigner,
    passed: SmallVec<[Passed; 4]>,
}

impl<'a> Classifier<'a> {
    fn new(types: &'a Types, abi: Abi) -> Classifier<'a> {
        let word = if abi.xlen() == 64 { Mode::DI } else { Mode::SI };
        Classifier { types, abi, word, assigner: ArgumentAssigner::new(abi), passed: SmallVec::new() }
    }

    fn classify(&mut self, ty: Type, is_variadic: bool) -> Passing {
        let (mode, size, word_bytes) = (self.types.mode(ty), self.types.size(ty), u64::from(self.word.bytes()));
        if mode == Mode::Void || size == 0 {
            return Passing::Parts(Parts::new());
        }
        if mode == Mode::BLK
            && !is_variadic
            && let Some(parts) = self.float_parts(ty)
        {
            self.passed.extend(parts.iter().map(|part| self.assigner.scalar(part.mode, false)));
            return Passing::Parts(parts);
        }
        let vector = self.types.scalable(ty);
        if let Some(passed) = vector.and_then(|vector| if is_variadic { None } else { self.assigner.vector(vector) }) {
            self.passed.push(passed);
            return Passing::Scalar;
        }
        if size > 2 * word_bytes || vector.is_some() {
            self.passed.push(self.assigner.scalar(self.word, false));
            return Passing::Reference;
        }
        if mode != Mode::BLK {
            let mut passed = self.assigner.scalar(register_mode(mode), is_variadic);
            if let Some(format) = self.types.integer_format(ty).filter(|format| format.width < 32) {
                (passed.significant_bits, passed.signed) = (format.width as u8, format.is_signed);
            }
            passed.restrict = ty.is_restrict();
            self.passed.push(passed);
            return Passing::Scalar;
        }
        self.assigner.align(passed_alignment(self.types, ty), is_variadic);
        let words = (0..size).step_by(word_bytes as usize).map(|offset| {
            self.passed.push(Passed::new(self.word, self.assigner.word()));
            Part { offset, size: word_bytes.min(size - offset), mode: self.word }
        });
        Passing::Parts(words.collect())
    }

    /// The hardware floating-point convention: one real, two, or a real and an integer, if there are registers left.
    fn float_parts(&self, ty: Type) -> Option<Parts> {
        let mut parts = Parts::new();
        self.flatten(ty, 0, &mut parts)?;
        let floats = parts.iter().filter(|part| part.mode.is_float()).count() as u8;
        let integers = parts.len() as u8 - floats;
        (floats > 0 && floats <= self.assigner.floats_left() && integers <= self.assigner.integers_left())
            .then_some(parts)
    }

    /// Adds the scalars of a type to `parts`. Fails if there are more than two, or one does not fit a register.
    fn flatten(&self, ty: Type, offset: u64, parts: &mut Parts) -> Option<()> {
        let size = self.types.size(ty);
        match self.types.kind(ty) {
            TypeKind::Array { length: ArrayLength::Unknown, .. } => None,
            _ if size == 0 => Some(()),
            TypeKind::Record(id) if !self.types.records[id].is_union => self.types.records[id]
                .fields()
                .map(|field| &self.types.fields[field])
                .try_for_each(|field| match field.bit_field.map(|bits| bits.width) {
                    None => self.flatten(field.ty, offset + field.offset, parts),
                    Some(0) => Some(()),
                    Some(width) => self.add_part(offset + field.offset, width.div_ceil(8).into(), self.word, parts),
                }),
            TypeKind::Array { element, .. } | TypeKind::Complex(element) => {
                let stride = self.types.size(element);
                (size <= 2 * stride).then_some(())?;
                (0..size / stride).try_for_each(|index| self.flatten(element, offset + index * stride, parts))
            }
            TypeKind::Real(kind) if kind.mode().bits() <= self.abi.flen() => {
                self.add_part(offset, size, kind.mode(), parts)
            }
            _ if self.types.is_integer(ty) => self.add_part(offset, size, self.word, parts),
            _ => None,
        }
    }

    fn add_part(&self, offset: u64, size: u64, mode: Mode, parts: &mut Parts) -> Option<()> {
        (parts.len() < 2 && size <= mode.bytes().into()).then(|| parts.push(Part { offset, size, mode }))
    }
}
