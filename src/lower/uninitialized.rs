//! Warns of a local that is read before anything could have set it.
//!
//! Only a read that is the variable's first mention counts, so no analysis is needed and no warning is a guess. It may
//! still follow a store made in an earlier turn of a loop, unless every first turn makes it.

use rcc_base::{Location, Warning};
use rcc_front::{ExpressionId, ExpressionKind, Initializer, ObjectId};
use rcc_rtl::Block;

use crate::body::Lowering;

#[derive(Default)]
pub struct Unset {
    /// Each with the block that declares it, and how many loops it is in.
    locals: Vec<(ObjectId, Block, usize)>,
    /// The first block of the body of each enclosing loop.
    pub loop_bodies: Vec<Block>,
}

impl Unset {
    #[inline]
    pub fn mention(&mut self, object: ObjectId) {
        self.locals.retain(|local| local.0 != object);
    }
}

impl Lowering<'_, '_> {
    pub fn note_declaration(&mut self, id: ObjectId) {
        /// Keeps a mention cheap.
        const MOST_LOCALS: usize = 64;
        let object = &self.unit[id];
        if matches!(object.initializer, Initializer::None)
            && self.input.diagnostics.is_enabled(Warning::Uninitialized, object.location)
            && !(object.ty.is_volatile() || object.register.is_some() || self.scopes.has_label)
            && self.unset.locals.len() < MOST_LOCALS
        {
            self.unset.locals.push((id, self.rtl.block, self.unset.loop_bodies.len()));
        }
    }

    #[inline]
    pub fn note_read(&mut self, place: ExpressionId) {
        if !self.unset.locals.is_empty() && self.is_reachable() && self.types.is_scalar(self.unit[place].ty) {
            self.check_read(place, self.unit[place].location);
        }
    }

    fn check_read(&self, place: ExpressionId, location: Location) {
        let id = match self.unit[place].kind {
            ExpressionKind::Member { base, .. } => return self.check_read(base, location),
            ExpressionKind::Object(id) => id,
            _ => return,
        };
        let Some(&(_, home, loops)) = self.unset.locals.iter().find(|local| local.0 == id) else { return };
        let (block, object) = (self.rtl.block, &self.unit[id]);
        let (warning, verb) = match self.unset.loop_bodies[loops..] {
            _ if block == home => (Warning::Uninitialized, "is"),
            // GCC finds these only when it optimizes.
            _ if !self.is_optimizing() => return,
            [] => (Warning::MaybeUninitialized, "may be"),
            [.., innermost] if block == innermost && self.unset.loop_bodies.len() == loops + 1 => {
                (Warning::MaybeUninitialized, "may be")
            }
            _ => return,
        };
        self.input.diagnostics.warning(warning, location, format!("'{}' {verb} used uninitialized", object.name));
    }
}
