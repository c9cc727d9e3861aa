//! Tags (6.7.2.3), structures and unions (6.7.2.1).

use rcc_base::{Location, Name, Standard, Warning};

use super::{Context, Declarator, Specifiers};
use crate::check::Checker;
use crate::check::attribute::{self, Attribute, AttributeKind, Deprecation, Subject};
use crate::check::scope::Meaning;
use crate::types::{Member, Packing};
use crate::{Enum, ExpressionId, Record, Type, TypeKind};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TagKind {
    Struct,
    Union,
    Enum,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TagUse {
    Reference,
    /// `struct tag;`, which declares the tag anew in an inner scope.
    Declaration,
    Definition,
}

/// The members of a record that have been read.
#[derive(Default)]
pub struct Members {
    list: Vec<Member>,
    deprecations: Vec<(usize, Deprecation)>,
}

impl Checker<'_> {
    /// The type that a tag, which may be empty, stands for in this use.
    pub fn tagged_type(&mut self, kind: TagKind, tag: Name, usage: TagUse, location: Location) -> Type {
        let mut earlier = None;
        let found = if usage == TagUse::Reference { self.scopes.tag(tag) } else { self.scopes.tag_here(tag) };
        if let Some(&binding) = found
            && let Meaning::Tag(ty) = binding.meaning
        {
            let (old_kind, is_defined) = match self.types().kind(ty) {
                TypeKind::Enum(id) => (TagKind::Enum, !self.types().enums[id].enumerators.is_empty()),
                _ if self.types().record(ty).is_some_and(|it| it.is_union) => {
                    (TagKind::Union, self.types().is_complete(ty))
                }
                _ => (TagKind::Struct, self.types().is_complete(ty)),
            };
            if old_kind != kind {
                self.error(location, format!("'{tag}' defined as wrong kind of tag"));
            } else if usage == TagUse::Definition && is_defined && self.is_at_least(Standard::C23) {
                earlier = Some((ty, binding.location));
            } else if usage == TagUse::Definition && is_defined {
                self.error_with_note(
                    location,
                    format!("redefinition of {}", self.quoted(ty)),
                    binding.location,
                    "originally defined here",
                );
            } else {
                self.check_deprecation(
                    tag,
                    if usage == TagUse::Reference { binding.deprecation } else { None },
                    location,
                );
                return ty;
            }
        }
        let types = &mut self.unit.types;
        let type_kind = match kind {
            TagKind::Enum => TypeKind::Enum(types.enums.push(Enum {
                tag,
                location,
                underlying: None,
                has_fixed_type: false,
                enumerators: Vec::new(),
            })),
            _ => TypeKind::Record(types.records.push(Record {
                tag,
                location,
                is_union: kind == TagKind::Union,
                ..Record::default()
            })),
        };
        let ty = types.intern(type_kind);
        self.redefined_tags.extend(earlier.map(|earlier| (ty, earlier)));
        if !tag.is_empty() {
            self.scopes.bind(tag, Meaning::Tag(ty), location);
        }
        ty
    }

    /// A tag that is defined again in one scope must have the same contents.
    pub fn check_redefinition(&self, ty: Type, location: Location) {
        if let Some(&(earlier, place)) = self.redefined_tags.get(&ty)
            && !self.types().are_compatible(earlier, ty)
        {
            let message = format!("redefinition of {} with different contents", self.quoted(ty));
            self.error_with_note(location, message, place, "originally defined here");
        }
    }

    pub(super) fn apply_to_tag(&mut self, tag: Name, attributes: &[Attribute]) {
        self.check_subject(attributes, Subject::TAG);
        if let Some(binding) = self.scopes.tag_mut(tag) {
            binding.deprecation = attribute::deprecation(attributes);
        }
    }

    pub(in crate::check) fn has_flexible_member(&self, ty: Type) -> bool {
        let types = self.types();
        match types.record(ty) {
            Some(record) if record.is_union => {
                record.fields().any(|field| self.has_flexible_member(types.fields[field].ty))
            }
            Some(record) => {
                record.fields().next_back().is_some_and(|last| types.is_unsized_array(types.fields[last].ty))
            }
            None => false,
        }
    }

    /// A member declaration that has no declarator.
    pub fn anonymous_member(&mut self, members: &mut Members, specifiers: &Specifiers, declarator: &Declarator) {
        let is_member = self.types().record(specifiers.ty).is_some_and(|record| {
            self.dialect.named_anonymous_members || record.tag.is_empty() && specifiers.tag_use.is_some()
        });
        if is_member {
            self.since(Standard::C11, declarator.location, "unnamed structs/unions");
            self.add_member(members, specifiers, declarator, None);
        } else {
            self.violation(Warning::Unnamed, declarator.location, "declaration does not declare anything");
        }
    }

    pub fn add_member(
        &mut self,
        members: &mut Members,
        specifiers: &Specifiers,
        declarator: &Declarator,
        width: Option<ExpressionId>,
    ) {
        let Declarator { name, location, ref attributes, .. } = *declarator;
        let mut ty = self.declared_type(specifiers, declarator, Context::Member);
        let problem = match self.types() {
            types if types.is_function(ty) => Some(format!("field '{name}' declared as a function")),
            types if types.scalable(ty).is_some() => {
                Some(format!("{} has no fixed size, so it cannot be that of field '{name}'", self.quoted(ty)))
            }
            types if types.is_void(ty) => Some(format!("variable or field '{name}' declared void")),
            types if !types.is_complete(ty) && !types.is_array(ty) => {
                Some(format!("field '{name}' has incomplete type"))
            }
            _ if specifiers.has_alignas && width.is_some() => {
                Some(format!("alignment specified for {}", declarator.described("bit-field")))
            }
            _ => None,
        };
        if let Some(problem) = problem {
            self.error(location, problem);
            ty = Type::ERROR;
        } else if self.types().is_variably_modified(ty) {
            self.pedantic(location, "a member of a structure or union cannot have a variably modified type");
        }
        self.check_subject(attributes, Subject::MEMBER);
        if attribute::has(attributes, AttributeKind::MayAlias) {
            ty = self.relaxed(ty, self.types().alignment(ty), true);
        }
        let width = width.and_then(|width| self.bit_field_size(width, ty, declarator));
        if width.is_some() && self.dialect.unsigned_bit_fields && !specifiers.says_signed {
            let types = self.types();
            let is_plain = matches!(types.kind(ty), TypeKind::Char | TypeKind::Integer { .. });
            let unsigned = if is_plain { types.integer_of_size(types.size(ty), false) } else { None };
            ty = unsigned.map_or(ty, |unsigned| unsigned.with(ty.qualifiers()));
        }
        let alignment =
            self.specified_alignment(specifiers, ty, declarator).max(attribute::requested_alignment(attributes));
        members.deprecations.extend(attribute::deprecation(attributes).map(|it| (members.list.len(), it)));
        members.list.push(Member {
            is_nonstring: attribute::has(attributes, AttributeKind::Nonstring),
            name,
            ty,
            location,
            width,
            alignment,
            is_packed: attribute::has(attributes, AttributeKind::Packed),
        });
    }

    fn bit_field_size(&mut self, width: ExpressionId, ty: Type, declarator: &Declarator) -> Option<u16> {
        let width = self.integer_value(width, "bit-field width")?;
        let (types, described) = (self.types(), || declarator.described("bit-field"));
        let problem = match types.integer_format(ty) {
            _ if types.is_error(ty) => return None,
            None => format!("{} has invalid type", described()),
            _ if ty.is_atomic() => format!("{} has atomic type", described()),
            _ if width < 0 => format!("negative width in {}", described()),
            _ if width == 0 && !declarator.name.is_empty() => format!("zero width for {}", described()),
            Some(format) if width > format.width.into() => format!("width of '{}' exceeds its type", declarator.name),
            Some(_) => {
                if !self.is_at_least(Standard::C99)
                    && !matches!(types.canonical(ty), Type::INT | Type::UNSIGNED_INT | Type::BOOL)
                {
                    self.pedantic(declarator.location, format!("type of {} is a GCC extension", described()));
                }
                return Some(width as u16);
            }
        };
        self.error(declarator.location, problem);
        None
    }

    pub fn finish_record(&mut self, ty: Type, members: Members, attributes: &[Attribute], location: Location) {
        let TypeKind::Record(id) = self.types().kind(ty) else { return };
        let Record { tag, is_union, is_complete, .. } = self.types().records[id];
        if is_complete {
            return self.error(location, format!("nested redefinition of {}", self.quoted(ty)));
        }
        self.check_members(&members.list, is_union, location);
        let packing = Packing {
            is_packed: self.dialect.packs_records || attribute::has(attributes, AttributeKind::Packed),
            alignment: attribute::requested_alignment(attributes),
            member_alignment_limit: if self.dialect.packs_records {
                None
            } else {
                self.pragmas.pack.or(self.dialect.member_alignment_limit)
            },
        };
        let ambient = self.pragmas.is_big_endian.unwrap_or(self.dialect.big_endian_records);
        let is_big_endian = self.wants_big_endian(attributes).unwrap_or(ambient);
        let record = &mut self.unit.types.records[id];
        (record.is_big_endian, record.is_packed) = (is_big_endian, packing.is_packed);
        if is_big_endian && members.list.iter().any(|member| !self.can_be_reversed(member.ty)) {
            self.error(location, "an atomic, variable or very wide member cannot have reverse storage order");
        }
        if members.list.iter().any(|member| self.types().has_variable_size(member.ty)) {
            self.lay_out_variable_record(id, &members.list, packing, location);
        } else {
            self.unit.types.complete_record(id, &members.list, packing);
            self.lint_record(id, &members.list, attributes, location);
        }
        if self.types().size(ty) > self.types().size_limit() {
            self.error(location, format!("type {} is too large", self.quoted(ty)));
            self.unit.types.complete_record(id, &[], packing);
        }
        self.unit.types.records[id].is_transparent = self.is_made_transparent(ty, attributes);
        self.unit.types.records[id].may_alias = attribute::has(attributes, AttributeKind::MayAlias);
        self.apply_to_tag(tag, attributes);
        for (index, deprecation) in members.deprecations {
            self.deprecated_fields
                .extend(self.unit.types.records[id].fields().nth(index).map(|field| (field, deprecation)));
        }
    }

    fn check_members(&mut self, members: &[Member], is_union: bool, location: Location) {
        let mut has_named_member = false;
        self.scopes.start_search_for_duplicates();
        for (index, member) in members.iter().enumerate() {
            self.check_member_names(member.name, member.ty, member.location);
            if self.types().is_unsized_array(member.ty) {
                self.since(Standard::C99, member.location, "flexible array members");
                if is_union {
                    self.error(member.location, "flexible array member in union");
                } else if index + 1 < members.len() {
                    self.error(member.location, "flexible array member not at end of struct");
                } else if !has_named_member {
                    self.error(member.location, "flexible array member in a struct with no named members");
                }
            } else if !is_union && self.has_flexible_member(member.ty) {
                self.pedantic(member.location, "invalid use of structure with flexible array member");
            }
            has_named_member |= !member.name.is_empty() || member.width.is_none();
        }
        if !has_named_member {
            let (kind, named) =
                (if is_union { "union" } else { "struct" }, if members.is_empty() { "" } else { "named " });
            self.pedantic(location, format!("{kind} has no {named}members"));
        }
    }

    fn check_member_names(&mut self, name: Name, ty: Type, location: Location) {
        if name.is_empty() {
            for field in self.types().record(ty).map(Record::fields).into_iter().flatten() {
                let field = self.types().fields[field];
                self.check_member_names(field.name, field.ty, field.location);
            }
        } else if self.scopes.is_duplicate(name) {
            self.error(location, format!("duplicate member '{name}'"));
        }
    }
}
