//! Questions about the tree that warnings ask, here and in the analysis of data flow.

use crate::{ExpressionId, ExpressionKind, Initializer, ObjectId, TranslationUnit};

/// The largest array whose contents a warning reads.
const IMAGE_LIMIT: u64 = 1 << 12;

impl TranslationUnit {
    /// Visits the operands of an expression, but not the statements or initializers within it.
    pub fn for_each_operand(&self, expression: ExpressionId, mut visit: impl FnMut(ExpressionId)) {
        use ExpressionKind::*;
        match self[expression].kind {
            Dereference(one) | Load(one) | AddressOf(one) | Convert(one) | Bitcast(one) | Splat(one) | Discard(one) => {
                visit(one)
            }
            Member { base: one, .. } | ComplexPart { base: one, .. } | Unary(_, one) | Not(one) => visit(one),
            Binary(_, left, right)
            | Compare(_, left, right)
            | And(left, right)
            | Or(left, right)
            | Comma(left, right)
            | VectorElement { base: left, index: right }
            | MakeComplex { real: left, imaginary: right }
            | Offset { pointer: left, bytes: right }
            | Assign { target: left, value: right }
            | Update { target: left, operand: right, .. } => [left, right].into_iter().for_each(visit),
            Conditional { condition, then, otherwise } => [condition, then, otherwise].into_iter().for_each(visit),
            Call { callee, arguments } => [callee].iter().chain(&self[arguments]).copied().for_each(visit),
            Builtin { arguments, .. } => self[arguments].iter().copied().for_each(visit),
            _ => {}
        }
    }

    /// The contents of a small object that never changes, where they are all known. An address reads as zeros.
    pub fn constant_bytes(&self, id: ObjectId) -> Option<Vec<u8>> {
        let object = &self[id];
        if !object.is_read_only || object.symbol.is_weak || object.size > IMAGE_LIMIT {
            return None;
        }
        let mut image = vec![0; object.size as usize];
        let mut put = |offset: u64, bytes: &[u8]| {
            image.iter_mut().skip(offset as usize).zip(bytes).for_each(|(place, &byte)| *place = byte);
        };
        match &object.initializer {
            Initializer::None => return None,
            Initializer::Static(data) => data.runs.iter().for_each(|run| put(run.offset, &run.bytes)),
            Initializer::Automatic { stores, .. } => {
                for store in &self[*stores] {
                    let size = self.types.size(self[store.value].ty) as usize;
                    match self[store.value].kind {
                        _ if store.bit_field.is_some() => return None,
                        ExpressionKind::Constant(bits) => put(store.offset, bits.get().to_le_bytes().get(..size)?),
                        ExpressionKind::Load(place) => match self[place].kind {
                            ExpressionKind::String(string) => put(store.offset, self[self[string].bytes].get(..size)?),
                            ExpressionKind::Object(source) if self[source].name.is_empty() => {
                                put(store.offset, &self.constant_bytes(source)?)
                            }
                            _ => return None,
                        },
                        _ => return None,
                    }
                }
            }
        }
        Some(image)
    }
}
