//! Types as diagnostics spell them.

use std::fmt;

use rcc_base::Name;

use crate::{ArrayLength, Qualifiers, Rank, RealKind, SignatureForm, Type, TypeKind, Types};

/// Prints a type in quotes, followed by what its typedefs stand for: `'size_t' {aka 'long unsigned int'}`.
pub struct QuotedType<'a> {
    types: &'a Types,
    ty: Type,
}

impl fmt::Display for QuotedType<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let written = self.types.spelling(self.ty);
        let meant = self.types.spelling(self.types.canonical(self.ty).with(self.ty.qualifiers()));
        write!(formatter, "'{written}'")?;
        if meant != written && !meant.contains("<anonymous>") {
            write!(formatter, " {{aka '{meant}'}}")?;
        }
        Ok(())
    }
}

impl Qualifiers {
    pub(crate) fn spelling(self) -> String {
        let all = [
            (Qualifiers::ATOMIC, "_Atomic"),
            (Qualifiers::CONST, "const"),
            (Qualifiers::VOLATILE, "volatile"),
            (Qualifiers::RESTRICT, "restrict"),
        ];
        let words: Vec<_> = all.into_iter().filter(|&(one, _)| self.has(one)).map(|(_, word)| word).collect();
        words.join(" ")
    }
}

impl Types {
    pub fn quoted(&self, ty: Type) -> QuotedType<'_> {
        QuotedType { types: self, ty }
    }

    /// The type as a C type name.
    pub fn spelling(&self, mut ty: Type) -> String {
        let mut declarator = String::new();
        while self.typedef_name(ty).is_none() {
            if declarator.starts_with('*') && (self.is_array(ty) || self.is_function(ty)) {
                declarator = format!("({declarator})");
            }
            ty = match self.kind(ty) {
                TypeKind::Pointer(target) if ty.qualifiers().is_empty() => {
                    declarator.insert(0, '*');
                    target
                }
                TypeKind::Pointer(target) => {
                    declarator = format!("* {} {declarator}", ty.qualifiers().spelling()).trim_end().to_owned();
                    target
                }
                TypeKind::Array { element, length } => {
                    declarator += &match length {
                        ArrayLength::Unknown => "[]".to_owned(),
                        ArrayLength::Fixed(length) => format!("[{length}]"),
                        ArrayLength::Variable(_) | ArrayLength::Unspecified => "[*]".to_owned(),
                    };
                    element.with(ty.qualifiers())
                }
                TypeKind::Function(id) => {
                    let signature = self.signatures[id];
                    let mut words: Vec<_> = self.parameters(signature).iter().map(|&ty| self.spelling(ty)).collect();
                    match signature.form {
                        SignatureForm::Variadic => words.push("...".to_owned()),
                        SignatureForm::Fixed if words.is_empty() => words.push("void".to_owned()),
                        _ => {}
                    }
                    declarator += &format!("({})", words.join(", "));
                    signature.result
                }
                _ => break,
            };
        }
        let gap = if declarator.starts_with('*') || declarator.starts_with("(*") { " " } else { "" };
        format!("{} {}{gap}{declarator}", ty.qualifiers().spelling(), self.specifier(ty)).trim_start().to_owned()
    }

    fn typedef_name(&self, ty: Type) -> Option<Name> {
        self.variant(ty).map(|variant| variant.name).filter(|name| !name.is_empty())
    }

    fn specifier(&self, ty: Type) -> String {
        if let Some(name) = self.typedef_name(ty) {
            return name.to_string();
        }
        let tagged = |word, tag: Name| format!("{word} {}", if tag.is_empty() { "<anonymous>" } else { tag.as_str() });
        let word = match self.kind(ty) {
            TypeKind::Void => "void",
            TypeKind::Bool => "_Bool",
            TypeKind::Char => "char",
            TypeKind::NullPointer => "nullptr_t",
            TypeKind::Integer { rank, is_signed } => integer_name(rank, is_signed),
            TypeKind::Real(kind) => real_name(kind),
            TypeKind::BitInt { width, is_signed } => {
                return format!("{}_BitInt({width})", if is_signed { "" } else { "unsigned " });
            }
            TypeKind::Complex(part) => return format!("complex {}", self.specifier(part)),
            TypeKind::Vector { element, length } => return format!("__vector({length}) {}", self.specifier(element)),
            TypeKind::Scalable(vector) => return vector.to_string(),
            TypeKind::Enum(id) => return tagged("enum", self.enums[id].tag),
            TypeKind::Record(id) => {
                let record = &self.records[id];
                return tagged(if record.is_union { "union" } else { "struct" }, record.tag);
            }
            TypeKind::Error | TypeKind::Pointer(_) | TypeKind::Array { .. } | TypeKind::Function(_) => "<type-error>",
        };
        word.to_owned()
    }
}

fn integer_name(rank: Rank, is_signed: bool) -> &'static str {
    let names = match rank {
        Rank::Char => ["unsigned char", "signed char"],
        Rank::Short => ["short unsigned int", "short int"],
        Rank::Int => ["unsigned int", "int"],
        Rank::Long => ["long unsigned int", "long int"],
        Rank::LongLong => ["long long unsigned int", "long long int"],
        Rank::Int128 => ["__int128 unsigned", "__int128"],
    };
    names[usize::from(is_signed)]
}

fn real_name(kind: RealKind) -> &'static str {
    match kind {
        RealKind::Float16 => "_Float16",
        RealKind::Float => "float",
        RealKind::Float32 => "_Float32",
        RealKind::Float32x => "_Float32x",
        RealKind::Double => "double",
        RealKind::Float64 => "_Float64",
        RealKind::Float64x => "_Float64x",
        RealKind::LongDouble => "long double",
        RealKind::Float128 => "_Float128",
    }
}
