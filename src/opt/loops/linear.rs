//! Linear forms over the values that a loop does not change.
//!
//! A form is a sum of multiples of terms, and a constant, all modulo its mode. Forms are only descriptions: nothing is
//! added to the function until one is emitted, so an analysis that leads nowhere leaves no trace.

use rcc_machine::{Code, Mode};
use rcc_rtl::{Builder, Value, ValueKind};
use smallvec::SmallVec;

/// An index among a loop's [`Terms`].
pub type TermId = u32;

#[derive(PartialEq, Eq, Hash, Debug)]
pub struct Linear {
    pub mode: Mode,
    /// In order of term, with no factor of zero.
    pub terms: SmallVec<[(TermId, i64); 2]>,
    pub constant: i64,
}

/// A `SmallVec` clones its items one by one, and forms are cloned very often.
impl Clone for Linear {
    #[inline]
    fn clone(&self) -> Linear {
        Linear { terms: SmallVec::from_slice(&self.terms), ..*self }
    }
}

impl Linear {
    pub fn constant(mode: Mode, constant: i64) -> Linear {
        Linear { mode, terms: SmallVec::new(), constant: mode.wrap(constant) }
    }

    pub fn as_constant(&self) -> Option<i64> {
        self.terms.is_empty().then_some(self.constant)
    }

    /// The term, if that and the constant are all there is.
    pub fn as_term(&self) -> Option<TermId> {
        if let [(term, 1)] = self.terms[..] { Some(term) } else { None }
    }

    /// `self + other * factor`.
    pub fn plus_times(&self, other: &Linear, factor: i64) -> Linear {
        let mut sum = self.offset(other.constant.wrapping_mul(factor));
        for &(term, own) in &other.terms {
            let added = own.wrapping_mul(factor);
            match sum.terms.binary_search_by_key(&term, |entry| entry.0) {
                Ok(index) => sum.terms[index].1 = self.mode.wrap(sum.terms[index].1.wrapping_add(added)),
                Err(index) => sum.terms.insert(index, (term, self.mode.wrap(added))),
            }
        }
        sum.terms.retain(|entry| entry.1 != 0);
        sum
    }

    pub fn plus(&self, other: &Linear) -> Linear {
        self.plus_times(other, 1)
    }

    pub fn minus(&self, other: &Linear) -> Linear {
        self.plus_times(other, -1)
    }

    pub fn times(&self, factor: i64) -> Linear {
        Linear::constant(self.mode, 0).plus_times(self, factor)
    }

    pub fn offset(&self, addend: i64) -> Linear {
        self.with_constant(self.constant.wrapping_add(addend))
    }

    pub fn with_constant(&self, constant: i64) -> Linear {
        Linear { constant: self.mode.wrap(constant), ..self.clone() }
    }

    /// How far this lies beyond `other`, if that is a constant.
    pub fn beyond(&self, other: &Linear) -> Option<i64> {
        (self.mode == other.mode && self.terms == other.terms)
            .then(|| self.mode.wrap(self.constant.wrapping_sub(other.constant)))
    }
}

#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub enum Term {
    /// A value that is available at the end of the preheader.
    Value(Value),
    /// The address of a symbol or a slot.
    Address(ValueKind),
    /// A form of another mode, extended as signed or not, or truncated.
    Resized(Linear, bool),
    Product(Linear, Linear),
    /// A logical shift to the right.
    Shifted(Linear, u32),
    /// Of unsigned numbers.
    Quotient(Linear, Linear),
    Least(Linear, Linear),
}

#[derive(Default)]
pub struct Terms {
    terms: indexmap::IndexSet<(Term, Mode), rustc_hash::FxBuildHasher>,
}

impl Terms {
    pub fn get(&self, id: TermId) -> &Term {
        &self.terms[id as usize].0
    }

    pub fn form(&mut self, mode: Mode, term: Term) -> Linear {
        let id = self.terms.insert_full((term, mode)).0 as TermId;
        Linear { mode, terms: SmallVec::from_slice(&[(id, 1)]), constant: 0 }
    }

    pub fn product(&mut self, left: &Linear, right: &Linear) -> Linear {
        match (left.as_constant(), right.as_constant()) {
            (Some(factor), _) => right.times(factor),
            (_, Some(factor)) => left.times(factor),
            _ => self.form(left.mode, Term::Product(left.clone(), right.clone())),
        }
    }

    pub fn shifted(&mut self, form: &Linear, count: u32) -> Linear {
        match form.as_constant() {
            Some(constant) => Linear::constant(form.mode, (form.mode.unsigned(constant) >> count) as i64),
            None if count == 0 => form.clone(),
            None => self.form(form.mode, Term::Shifted(form.clone(), count)),
        }
    }

    /// `form + 1`, or perhaps 0 if that is the first number beyond the range of a shifted term.
    pub fn successor(&mut self, form: &Linear) -> Linear {
        match form.as_term().map(|term| self.get(term).clone()) {
            Some(Term::Shifted(inner, count)) if form.constant == 0 => self.shifted(&inner.offset(1 << count), count),
            _ => form.offset(1),
        }
    }

    /// The same form modulo a mode that is no wider.
    pub fn truncated(&mut self, form: &Linear, mode: Mode) -> Linear {
        if form.mode == mode {
            return form.clone();
        }
        form.terms.iter().fold(Linear::constant(mode, form.constant), |sum, &(id, factor)| {
            let narrow = match self.get(id) {
                Term::Resized(inner, _) if inner.mode == mode => inner.clone(),
                _ => {
                    let whole = Linear { mode: form.mode, terms: SmallVec::from_slice(&[(id, 1)]), constant: 0 };
                    self.form(mode, Term::Resized(whole, true))
                }
            };
            sum.plus_times(&narrow, factor)
        })
    }

    /// About how many instructions compute the form.
    pub fn cost(&self, form: &Linear) -> u32 {
        let of_term = |&(id, factor): &(TermId, i64)| {
            let scaling =
                if factor.unsigned_abs().is_power_of_two() { u32::from(factor.unsigned_abs() > 1) } else { 2 };
            scaling
                + match self.get(id) {
                    Term::Value(_) => 0,
                    Term::Address(_) => 1,
                    Term::Resized(inner, signed) => self.cost(inner) + if *signed { 0 } else { 2 },
                    Term::Product(left, right) | Term::Quotient(left, right) | Term::Least(left, right) => {
                        self.cost(left) + self.cost(right) + 2
                    }
                    Term::Shifted(inner, _) => self.cost(inner) + 1,
                }
        };
        let addends = form.terms.len() as u32 + u32::from(form.constant != 0);
        form.terms.iter().map(of_term).sum::<u32>() + addends.saturating_sub(1)
    }

    pub fn emit(&self, builder: &mut Builder, form: &Linear) -> Value {
        let mut sum = None;
        let (added, subtracted) =
            (form.terms.iter().filter(|term| term.1 > 0), form.terms.iter().filter(|term| term.1 < 0));
        for &(id, factor) in added.chain(subtracted) {
            let term = self.emit_term(builder, id);
            let multiple = builder.binary_constant(Code::Mult, term, factor.wrapping_abs());
            sum = Some(match sum {
                Some(sum) => builder.binary(if factor > 0 { Code::Plus } else { Code::Minus }, sum, multiple),
                None if factor > 0 => multiple,
                None => builder.unary(Code::Neg, form.mode, multiple),
            });
        }
        match sum {
            Some(sum) => builder.offset(sum, form.constant),
            None => builder.constant(form.mode, form.constant),
        }
    }

    fn emit_term(&self, builder: &mut Builder, id: TermId) -> Value {
        match &self.terms[id as usize] {
            (Term::Value(value), _) => builder.resolve(*value),
            (Term::Address(kind), mode) => builder.intern(*kind, *mode),
            (Term::Resized(inner, signed), mode) => {
                let inner = self.emit(builder, inner);
                builder.resize(inner, *mode, *signed)
            }
            (term @ (Term::Product(left, right) | Term::Quotient(left, right)), _) => {
                let (left, right) = (self.emit(builder, left), self.emit(builder, right));
                builder.binary(if matches!(term, Term::Product(..)) { Code::Mult } else { Code::Udiv }, left, right)
            }
            (Term::Least(left, right), _) => {
                let (left, right) = (self.emit(builder, left), self.emit(builder, right));
                builder.binary(Code::Umin, left, right)
            }
            (Term::Shifted(inner, count), _) => {
                let inner = self.emit(builder, inner);
                builder.binary_constant(Code::Lshiftrt, inner, (*count).into())
            }
        }
    }
}
