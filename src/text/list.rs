//! Takes the items of an S-expression one by one.

use std::fmt::Debug;

use cranelift_entity::EntityRef;
use lexpr::Value as Form;
use rcc_base::Name;
use rcc_machine::{Machine, Mode, Register, RegisterSet};

use crate::keyword;

pub type Outcome<T> = Result<T, String>;

/// The items of a list that have not been taken yet.
pub struct List<'a>(pub std::vec::IntoIter<&'a Form>);

impl<'a> List<'a> {
    pub fn of(form: &'a Form) -> Outcome<List<'a>> {
        form.to_ref_vec().map(|items| List(items.into_iter())).ok_or_else(|| format!("expected a list, found {form}"))
    }

    pub fn take<T>(&mut self, what: &str, convert: impl FnOnce(&'a Form) -> Option<T>) -> Outcome<T> {
        let form = self.0.next().ok_or_else(|| format!("expected {what} before the end of the list"))?;
        convert(form).ok_or_else(|| format!("expected {what}, found {form}"))
    }

    pub fn list(&mut self) -> Outcome<List<'a>> {
        self.take("a list", |form| List::of(form).ok())
    }

    pub fn word(&mut self) -> Outcome<&'a str> {
        self.take("a word", Form::as_symbol)
    }

    pub fn name(&mut self) -> Outcome<Name> {
        self.take("a string", |form| match form.as_str() {
            Some(text) => Some(Name::new(text)),
            None => {
                let mut list = List::of(form).ok()?;
                (list.word() == Ok("bytes")).then_some(Name::from_bytes(&list.rest(List::number).ok()?))
            }
        })
    }

    pub fn number<T: TryFrom<i64>>(&mut self) -> Outcome<T> {
        self.take("a number in range", |form| form.as_i64()?.try_into().ok())
    }

    pub fn optional_number<T: TryFrom<i64>>(&mut self) -> Outcome<Option<T>> {
        if self.0.len() == 0 { Ok(None) } else { self.number().map(Some) }
    }

    pub fn register(&mut self, machine: &Machine) -> Outcome<Register> {
        self.take("a register", |form| machine.lookup_register(form.as_symbol()?))
    }

    pub fn alignment(&mut self) -> Outcome<u64> {
        self.take("a power of two", |form| form.as_u64().filter(|alignment| alignment.is_power_of_two()))
    }

    /// The number of one of `count` things.
    pub fn id<T: EntityRef>(&mut self, count: usize) -> Outcome<T> {
        self.take("a number in range", |form| form.as_u64().filter(|&index| index < count as u64))
            .map(|index| T::new(index as usize))
    }

    /// As [`List::id`], where the text counts from `first`.
    pub fn id_from<T: EntityRef>(&mut self, first: usize, end: usize) -> Outcome<T> {
        self.id::<T>(end - first).map(|id| T::new(first + id.index()))
    }

    pub fn mode(&mut self) -> Outcome<Mode> {
        self.take("a mode", |form| Mode::from_name(form.as_symbol()?))
    }

    pub fn choice<T: Debug + Copy>(&mut self, choices: &[T]) -> Outcome<T> {
        let word = self.0.as_slice().first().and_then(|form| form.as_symbol());
        if let Some(&choice) = choices.iter().find(|choice| word == Some(&keyword(choice))) {
            self.0.next();
            return Ok(choice);
        }
        self.take(&format!("one of {:?}", choices.iter().map(|choice| keyword(choice)).collect::<Vec<_>>()), |_| None)
    }

    /// A head such as `plus:SI`.
    pub fn code(&mut self) -> Outcome<(&'a str, Option<Mode>)> {
        self.take("a code", |form| match form.as_symbol()?.split_once(':') {
            Some((code, mode)) => Some((code, Some(Mode::from_name(mode)?))),
            None => Some((form.as_symbol()?, None)),
        })
    }

    pub fn rest<T>(mut self, mut read: impl FnMut(&mut List<'a>) -> Outcome<T>) -> Outcome<Vec<T>> {
        (0..self.0.len()).map(|_| read(&mut self)).collect()
    }

    /// The remaining lists that start with `head`, without it.
    pub fn all(&self, head: &str) -> Vec<List<'a>> {
        let mut lists = Vec::new();
        for form in self.0.as_slice() {
            if let Form::Cons(pair) = form
                && matches!(pair.car(), Form::Symbol(word) if **word == *head)
            {
                lists.extend(List::of(pair.cdr()));
            }
        }
        lists
    }

    pub fn property<T>(&self, head: &str, read: impl FnOnce(&mut List<'a>) -> Outcome<T>) -> Outcome<Option<T>> {
        self.all(head).first_mut().map(read).transpose()
    }

    pub fn registers(&self, head: &str, machine: &Machine) -> Outcome<RegisterSet> {
        Ok(self
            .all(head)
            .pop()
            .map(|list| list.rest(|list| list.register(machine)))
            .transpose()?
            .into_iter()
            .flatten()
            .collect())
    }

    pub fn has(&self, flag: &str) -> bool {
        self.0.as_slice().iter().any(|form| form.as_symbol() == Some(flag))
    }

    pub fn set_flags<const N: usize>(&self, flags: [(&str, &mut bool); N]) {
        flags.into_iter().for_each(|(name, flag)| *flag = self.has(name));
    }
}
