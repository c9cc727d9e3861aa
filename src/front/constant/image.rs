//! Constants as bytes: building the image of a static object, and reading values back out of one.

use super::{Evaluator, Value, fold};
use crate::{
    Address, ExpressionId, ExpressionKind, Initializer, IntegerFormat, Relocation, Run, StaticData, Storage, Store,
    Type,
};

/// A shorter gap between two runs is filled with zeros instead.
const SHORTEST_GAP: u64 = 32;

impl Run {
    fn end(&self) -> u64 {
        self.offset + self.bytes.len() as u64
    }
}

impl StaticData {
    fn write(&mut self, offset: u64, bytes: &[u8]) {
        let end = offset + bytes.len() as u64;
        if self.relocations.last().is_some_and(|last| last.offset + u64::from(last.size) > offset) {
            self.relocations.retain(|old| old.offset >= end || old.offset + u64::from(old.size) <= offset);
        }
        match self.runs.last_mut() {
            Some(last) if offset < last.end() => (offset..).zip(bytes).for_each(|(at, &byte)| self.set_byte(at, byte)),
            _ if bytes.iter().all(|&byte| byte == 0) => {}
            Some(last) if offset - last.end() < SHORTEST_GAP => {
                last.bytes.resize((offset - last.offset) as usize, 0);
                last.bytes.extend_from_slice(bytes);
            }
            _ => self.runs.push(Run { offset, bytes: bytes.to_vec() }),
        }
    }

    fn set_byte(&mut self, offset: u64, byte: u8) {
        let after = self.runs.partition_point(|run| run.offset <= offset);
        match self.runs[..after].last_mut() {
            Some(run) if offset < run.end() => run.bytes[(offset - run.offset) as usize] = byte,
            Some(run) if offset == run.end() => run.bytes.push(byte),
            _ => self.runs.insert(after, Run { offset, bytes: vec![byte] }),
        }
    }

    fn byte(&self, offset: u64) -> u8 {
        let run = self.runs[..self.runs.partition_point(|run| run.offset <= offset)].last();
        run.and_then(|run| run.bytes.get((offset - run.offset) as usize)).copied().unwrap_or(0)
    }

    fn write_bit_field(&mut self, store: Store, shift: u8, width: u16, number: &num_bigint::BigInt) {
        for bit in 0..u64::from(width) {
            let position = u64::from(shift) + bit;
            let (at, within) = (store.offset + position / 8, position % 8);
            let (mask, bit) =
                if store.is_big_endian { (0x80 >> within, u64::from(width) - 1 - bit) } else { (1 << within, bit) };
            let byte = if number.bit(bit) { self.byte(at) | mask } else { self.byte(at) & !mask };
            self.write(at, &[byte]);
        }
    }

    fn read_bits(&self, offset: u64, shift: u8, width: u32) -> u128 {
        (0..u64::from(width)).fold(0, |bits, bit| {
            let position = u64::from(shift) + bit;
            bits | u128::from(self.byte(offset + position / 8) >> (position % 8) & 1) << bit
        })
    }

    fn relocate(&mut self, relocation: Relocation) {
        self.write(relocation.offset, &[0; 16][..relocation.size.into()]);
        let index = self.relocations.partition_point(|old| old.offset < relocation.offset);
        self.relocations.insert(index, relocation);
    }

    /// Copies `size` bytes from `from` in `source` to `to`, where there is nothing yet.
    fn copy(&mut self, to: u64, source: &StaticData, from: u64, size: u64) {
        let end = from.saturating_add(size);
        let first = source.runs.partition_point(|run| run.end() <= from);
        for run in source.runs[first..].iter().take_while(|run| run.offset < end) {
            let (start, stop) = (run.offset.max(from), run.end().min(end));
            self.write(to + start - from, &run.bytes[(start - run.offset) as usize..(stop - run.offset) as usize]);
        }
        for &relocation in source.relocations.iter().filter(|relocation| (from..end).contains(&relocation.offset)) {
            self.relocate(Relocation { offset: to + relocation.offset - from, ..relocation });
        }
    }
}

impl Evaluator<'_> {
    /// Makes one store in an image, or fails because its value is not constant.
    pub fn store(self, data: &mut StaticData, store: Store) -> Option<()> {
        let types = &self.unit.types;
        let ty = self.unit[store.value].ty;
        if let Some(bits) = store.bit_field.and_then(|field| types.fields[field].bit_field) {
            data.write_bit_field(store, bits.shift, bits.width, &self.vast(store.value)?);
        } else if store.is_big_endian {
            let image = self.image(store.value).filter(|image| image.relocations.is_empty())?;
            let mut bytes: Vec<u8> = (0..types.size(ty)).map(|offset| image.byte(offset)).collect();
            bytes.chunks_mut(types.size(types.real_part(ty)) as usize).for_each(<[u8]>::reverse);
            data.write(store.offset, &bytes);
        } else if types.is_vast(ty) {
            data.write(store.offset, &super::vast::bytes_of(&self.vast(store.value)?, types.size(ty) as usize));
        } else if types.is_scalar(ty) {
            self.encode(data, store.offset, ty, self.value(store.value)?)?;
        } else {
            data.copy(store.offset, &self.aggregate(store.value)?, 0, types.size(ty));
        }
        Some(())
    }

    /// The bytes of a value of any type.
    pub(super) fn image(self, value: ExpressionId) -> Option<StaticData> {
        let mut data = StaticData::default();
        self.store(&mut data, Store { offset: 0, bit_field: None, value, is_big_endian: false })?;
        Some(data)
    }

    fn encode(self, data: &mut StaticData, offset: u64, ty: Type, value: Value) -> Option<()> {
        let size = self.unit.types.size(ty) as usize;
        match value {
            Value::Bits(bits) => data.write(offset, &bits.to_le_bytes()[..size]),
            Value::Complex(real, imaginary) => {
                data.write(offset, &real.to_le_bytes()[..size / 2]);
                data.write(offset + size as u64 / 2, &imaginary.to_le_bytes()[..size / 2]);
            }
            Value::Address { base, minus, addend } => {
                let pointer_size = self.unit.types.size(Type::VOID_POINTER) as usize;
                if size != pointer_size && (minus.is_none() || size > 8) {
                    return None;
                }
                data.relocate(Relocation { offset, size: size as u8, target: base, minus, addend });
            }
        }
        Some(())
    }

    pub(super) fn decode(self, data: &StaticData, offset: u64, ty: Type) -> Option<Value> {
        let types = &self.unit.types;
        let size = types.size(ty);
        let overlaps = |it: &&Relocation| it.offset < offset + size && it.offset + u64::from(it.size) > offset;
        if let Some(found) = data.relocations.iter().find(overlaps) {
            let is_whole = (found.offset, u64::from(found.size)) == (offset, size);
            return is_whole.then_some(Value::Address { base: found.target, minus: found.minus, addend: found.addend });
        }
        let part = types.real_part(ty);
        let read = |offset| {
            let bits = data.read_bits(offset, 0, 8 * types.size(part) as u32);
            fold::format_of(types, part).map_or(bits, |format| format.wrap(bits))
        };
        match ty {
            _ if types.is_complex(ty) => Some(Value::Complex(read(offset), read(offset + size / 2))),
            _ => types.is_scalar(ty).then(|| Value::Bits(read(offset))),
        }
    }

    /// The value of a scalar place.
    pub fn load(self, place: ExpressionId) -> Option<Value> {
        let types = &self.unit.types;
        let ty = self.unit[place].ty;
        if self.unit.is_big_endian(place) {
            return None;
        }
        if let ExpressionKind::Member { field, .. } = self.unit[place].kind
            && let Some(bits) = types.fields[field].bit_field
        {
            if types.is_vast(ty) {
                return None;
            }
            let data = self.contents(place, (u64::from(bits.shift) + u64::from(bits.width)).div_ceil(8))?;
            let format = IntegerFormat { width: bits.width.into(), is_signed: types.is_signed(ty) };
            return Some(Value::Bits(format.wrap(data.read_bits(0, bits.shift, format.width))));
        }
        self.decode(&self.contents(place, types.size(ty))?, 0, ty)
    }

    /// All the bytes of a place that holds a number. The string that a literal is loaded from may always be read.
    pub(super) fn bytes_at(self, place: ExpressionId) -> Option<Vec<u8>> {
        if let ExpressionKind::String(string) = self.unit[place].kind {
            return self.unit[self.unit[string].bytes].split_last().map(|(_, bytes)| bytes.to_vec());
        }
        if let ExpressionKind::Member { field, .. } = self.unit[place].kind
            && self.unit.types.fields[field].bit_field.is_some()
        {
            return None;
        }
        let size = self.unit.types.size(self.unit[place].ty);
        let data = self.contents(place, size)?;
        Some((0..size).map(|offset| data.byte(offset)).collect())
    }

    /// The first `size` bytes of a place, or of a value that stands where a place could.
    fn contents(self, place: ExpressionId, size: u64) -> Option<StaticData> {
        let node = self.unit[place];
        let slice = |source: &StaticData, from| {
            let mut data = StaticData::default();
            data.copy(0, source, from, size);
            Some(data)
        };
        let part = |base: ExpressionId, from: u64| slice(&self.contents(base, from.checked_add(size)?)?, from);
        match node.kind {
            _ if node.ty.is_volatile() => None,
            ExpressionKind::Member { base, field } => part(base, self.unit.types.fields[field].offset),
            ExpressionKind::ComplexPart { base, index } => part(base, size * u64::from(index)),
            ExpressionKind::VectorElement { base, index } => part(base, size.checked_mul(self.bits(index)? as u64)?),
            ExpressionKind::CompoundLiteral(object) => self.initial_image(&self.unit[object].initializer),
            ExpressionKind::Object(object) if self.unit[object].storage == Storage::Automatic => {
                let object = &self.unit[object];
                if self.reads_objects && object.is_read_only { self.initial_image(&object.initializer) } else { None }
            }
            _ if !node.kind.is_place() => self.image(place),
            _ => {
                let Value::Address { base, minus: None, addend } = self.address(place)? else { return None };
                let from = u64::try_from(addend).ok()?;
                match base {
                    Address::String(string) if self.reads_objects => {
                        let bytes = self.unit[self.unit[string].bytes].get(from as usize..)?.get(..size as usize)?;
                        let mut data = StaticData::default();
                        data.write(0, bytes);
                        Some(data)
                    }
                    Address::Object(object) => {
                        let object = &self.unit[object];
                        let Initializer::Static(source) = &object.initializer else { return None };
                        let is_fixed = self.reads_objects && object.is_read_only && !object.symbol.is_weak;
                        let is_inside = from.checked_add(size)? <= object.size;
                        if is_inside && (is_fixed || object.name.is_empty()) { slice(source, from) } else { None }
                    }
                    _ => None,
                }
            }
        }
    }

    fn initial_image(self, initializer: &Initializer) -> Option<StaticData> {
        let Initializer::Automatic { stores, .. } = *initializer else { return None };
        let mut data = StaticData::default();
        // An automatic object is in scope in its own initializer, which must not be followed round.
        let evaluator = Evaluator { reads_objects: false, ..self };
        for &store in &self.unit[stores] {
            let is_array = self.unit.types.is_array(self.unit[store.value].ty);
            (if is_array { self } else { evaluator }).store(&mut data, store)?;
        }
        Some(data)
    }

    /// The bytes of a record, array or vector value.
    fn aggregate(self, value: ExpressionId) -> Option<StaticData> {
        let node = self.unit[value];
        match node.kind {
            ExpressionKind::Load(place) => self.contents(place, self.unit.types.size(node.ty)),
            ExpressionKind::Bitcast(operand) => self.image(operand),
            ExpressionKind::Conditional { condition, then, otherwise } => {
                self.aggregate(if self.truth(condition)? { then } else { otherwise })
            }
            _ => {
                let (element, _) = self.unit.types.vector(node.ty)?;
                let mut data = StaticData::default();
                for (index, value) in (0..).zip(self.computed_elements(value, element)?) {
                    self.encode(&mut data, index * self.unit.types.size(element), element, value)?;
                }
                Some(data)
            }
        }
    }

    fn elements(self, vector: ExpressionId) -> Option<(Type, Vec<Value>)> {
        let (element, length) = self.unit.types.vector(self.unit[vector].ty)?;
        let (data, size) = (self.aggregate(vector)?, self.unit.types.size(element));
        let values = (0..u64::from(length)).map(|index| self.decode(&data, index * size, element));
        Some((element, values.collect::<Option<_>>()?))
    }

    /// The elements of a vector that an operator yields.
    fn computed_elements(self, vector: ExpressionId, element: Type) -> Option<Vec<Value>> {
        let pairs = |left, right| {
            let ((ty, left), (_, right)) = (self.elements(left)?, self.elements(right)?);
            Some(left.into_iter().zip(right).map(move |(left, right)| (ty, left, right)))
        };
        match self.unit[vector].kind {
            ExpressionKind::Splat(scalar) => {
                Some(vec![self.value(scalar)?; self.unit.types.vector(self.unit[vector].ty)?.1 as usize])
            }
            ExpressionKind::Convert(operand) => {
                let (from, values) = self.elements(operand)?;
                values.into_iter().map(|value| self.convert(value, from, element)).collect()
            }
            ExpressionKind::Unary(operator, operand) => {
                self.elements(operand)?.1.into_iter().map(|value| self.unary(operator, element, value)).collect()
            }
            ExpressionKind::Binary(operator, left, right) => {
                pairs(left, right)?.map(|(ty, left, right)| self.binary(operator, ty, left, right)).collect()
            }
            ExpressionKind::Compare(comparison, left, right) => {
                let mask = |holds| Value::Bits(if holds { u128::MAX } else { 0 });
                pairs(left, right)?
                    .map(|(ty, left, right)| self.compare(comparison, ty, left, right).map(mask))
                    .collect()
            }
            _ => None,
        }
    }
}
