//! Reads the prototypes of builtins. They are C, with arithmetic types, pointers, and the standard's integer typedefs
//! whatever the program declares. Names are optional, and `T` stands for a real type.

use crate::check::Checker;
use crate::check::declaration::{Base, TypeWord, TypeWords};
use crate::{Qualifiers, RealKind, SignatureForm, Type};

fn is_word_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

/// The ways to read a name as a stem and the suffix of a real type: none for `double`, `f`, `l`, `f128` and so on.
pub fn split_real_suffix(name: &str) -> impl Iterator<Item = (&str, RealKind)> {
    let long = name.strip_suffix('l').map(|stem| (stem, RealKind::LongDouble));
    let sized = name.rsplit_once('f').and_then(|(stem, width)| Some((stem, RealKind::of_width_suffix(width)?)));
    [Some((name, RealKind::Double)), long, sized].into_iter().flatten()
}

impl Checker<'_> {
    pub(super) fn read_prototype(&mut self, prototype: &str, real: Option<RealKind>) -> Option<Type> {
        let prototype = rcc_machine::plain_prototype(prototype);
        let (head, list) = prototype.trim_end_matches([';', ' ']).strip_suffix(')')?.split_once('(')?;
        let result = self.read_type(head, real)?;
        let (mut parameters, mut form) = (Vec::new(), SignatureForm::Fixed);
        for parameter in list.split(',').map(str::trim) {
            match parameter {
                "" | "void" => {}
                "..." => form = SignatureForm::Variadic,
                _ => parameters.push(self.read_type(parameter, real)?.unqualified()),
            }
        }
        Some(self.unit.types.function(result, &parameters, form))
    }

    fn read_type(&mut self, text: &str, real: Option<RealKind>) -> Option<Type> {
        let mut parts = text.split('*');
        let (mut words, mut qualifiers) = (TypeWords::default(), Qualifiers::NONE);
        let mut vector_size = None;
        for word in parts.next()?.split_whitespace() {
            match (word, self.type_word(word, real)) {
                _ if word.starts_with("__vector") => vector_size = Some(word["__vector".len()..].parse::<u32>().ok()?),
                ("const", _) => qualifiers = qualifiers | Qualifiers::CONST,
                ("volatile", _) => qualifiers = qualifiers | Qualifiers::VOLATILE,
                (_, Some(word)) => words.add(word).ok()?,
                _ if words.is_empty() || !word.chars().all(is_word_character) => return None,
                _ => {}
            }
        }
        let mut ty = words.resolve(&mut self.unit.types)?;
        if let Some(size) = vector_size {
            let is_element = self.types().is_integer(ty) || self.types().is_real(ty);
            let length = size.checked_div(if is_element { self.types().size(ty) as u32 } else { 0 })?;
            ty = length
                .is_power_of_two()
                .then(|| self.unit.types.intern(crate::TypeKind::Vector { element: ty, length }))?;
        }
        ty = ty.with(qualifiers);
        for part in parts {
            let is_const = part.split_whitespace().any(|word| word == "const");
            ty = self.unit.types.pointer_to(ty).with(if is_const { Qualifiers::CONST } else { Qualifiers::NONE });
        }
        Some(ty)
    }

    fn type_word(&self, word: &str, real: Option<RealKind>) -> Option<TypeWord> {
        let base = match word {
            "short" => return Some(TypeWord::Short),
            "long" => return Some(TypeWord::Long),
            "signed" => return Some(TypeWord::Signed),
            "unsigned" => return Some(TypeWord::Unsigned),
            "_Complex" => return Some(TypeWord::Complex),
            "char" => Base::Char,
            "int" => Base::Int,
            "float" => Base::Real(RealKind::Float),
            "double" => Base::Real(RealKind::Double),
            "_Float16" => Base::Real(RealKind::Float16),
            "T" => Base::Real(real?),
            _ => Base::Whole(self.standard_type(word)?),
        };
        Some(TypeWord::Base(base))
    }

    pub(super) fn standard_type(&self, name: &str) -> Option<Type> {
        let types = self.types();
        match name {
            "void" => Some(Type::VOID),
            "_Bool" | "bool" => Some(Type::BOOL),
            "size_t" | "uintptr_t" => Some(types.size_type),
            "ptrdiff_t" | "intptr_t" | "ssize_t" => Some(types.difference_type),
            "intmax_t" => types.integer_of_size(8, true),
            "uint32_t" => Some(self.uint32_type()),
            "int32_t" => Some(if self.uint32_type() == Type::UNSIGNED_LONG { Type::LONG } else { Type::INT }),
            _ => {
                let (sign, bits) = name.strip_suffix("_t")?.split_once("int")?;
                types.integer_of_size(bits.parse::<u64>().ok()? / 8, sign != "u")
            }
        }
    }
}
