//! What is known of the arguments that edges have sent to parameters.

use cranelift_entity::EntityRef;
use rcc_rtl::{Function, Value};

use super::Known;

/// Few values are parameters, so this keeps only a small number for each.
pub struct Arrivals {
    /// By value: one more than its index in `joins`, or 0.
    places: Vec<u32>,
    joins: Vec<Known>,
}

impl Arrivals {
    pub fn new(function: &Function) -> Arrivals {
        Arrivals { places: vec![0; function.value_count()], joins: Vec::new() }
    }

    /// What holds of all that has arrived, if anything has.
    #[inline]
    pub fn of(&self, parameter: Value) -> Option<Known> {
        Some(self.joins[self.places.get(parameter.index())?.checked_sub(1)? as usize])
    }

    /// It ignores a parameter that is newer than the table, which may have missed other edges.
    #[inline]
    pub fn add(&mut self, parameter: Value, known: Known) {
        match self.places.get_mut(parameter.index()) {
            None => {}
            Some(place @ 0) => {
                self.joins.push(known);
                *place = self.joins.len() as u32;
            }
            Some(place) => {
                let join = &mut self.joins[*place as usize - 1];
                *join = join.join(known);
            }
        }
    }

    pub fn clear(&mut self) {
        self.places.fill(0);
        self.joins.clear();
    }
}
