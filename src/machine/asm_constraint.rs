//! The syntax of an operand's constraint string. What each name in it means is for the machine description to say.

use smallvec::SmallVec;

use crate::{Constraint, Id, Machine, RegisterSet, TargetMachine};

/// What one operand may be in one alternative.
#[derive(Clone, Debug, Default)]
pub struct Column {
    pub members: SmallVec<[Id<Constraint>; 4]>,
    /// The operand whose place this one may share.
    pub tie: Option<usize>,
    pub early_clobber: bool,
}

#[derive(Clone, Debug, Default)]
pub struct AsmConstraint {
    /// `=` or `+`.
    pub is_written: bool,
    /// `+`.
    pub is_updated: bool,
    /// `%`: it may change places with the next operand.
    pub commutes: bool,
    /// There is at least one.
    pub columns: SmallVec<[Column; 1]>,
    /// The first character that begins no constraint's name.
    pub unknown: Option<char>,
}

impl Column {
    /// The registers that it allows on this target.
    pub fn registers(&self, machine: &TargetMachine) -> RegisterSet {
        let classes =
            self.members.iter().map(|&member| machine.machine[machine.reg_class_for_constraint(member)].registers);
        classes.fold(RegisterSet::EMPTY, |all, class| all | class) & machine.present_registers()
    }

    /// Whether any of its constraints has a property.
    pub fn any(&self, machine: &Machine, property: impl Fn(&Constraint) -> bool) -> bool {
        self.members.iter().any(|&member| property(&machine[member]))
    }
}

impl AsmConstraint {
    /// Whether the operand can only be memory, whichever alternative is chosen.
    pub fn is_only_memory(&self, machine: &Machine) -> bool {
        let is_memory =
            |member: &Constraint| member.allows_memory() && !member.allows_register() && !member.allows_constant();
        self.columns.iter().all(|column| {
            !column.members.is_empty() && column.tie.is_none() && !column.any(machine, |member| !is_memory(member))
        })
    }

    /// Reads `text`, given the names of the statement's operands. Fails only for a name that is not among those.
    pub fn parse(machine: &Machine, text: &str, names: &[&str]) -> Result<AsmConstraint, String> {
        let mut constraint = AsmConstraint::default();
        for alternative in text.split(',') {
            // What follows `#` only guides GCC's choice of register.
            let column = constraint.column(machine, alternative.split('#').next().unwrap_or(""), names)?;
            constraint.columns.push(column);
        }
        Ok(constraint)
    }

    fn column(&mut self, machine: &Machine, mut text: &str, names: &[&str]) -> Result<Column, String> {
        let mut column = Column::default();
        while let Some(first) = text.chars().next() {
            let mut length = first.len_utf8();
            match first {
                '=' => self.is_written = true,
                '+' => (self.is_written, self.is_updated) = (true, true),
                '&' => column.early_clobber = true,
                '%' => self.commutes = true,
                // Preferences among alternatives, which cannot make one wrong.
                '?' | '!' | '*' | '^' | '$' | ' ' | '\t' => {}
                '0'..='9' => {
                    length = text.bytes().take_while(u8::is_ascii_digit).count();
                    column.tie = Some(text[..length].parse().unwrap_or(usize::MAX));
                }
                '[' => {
                    length = text.find(']').ok_or("missing close brace for named operand")? + 1;
                    let name = &text[1..length - 1];
                    let index = names.iter().position(|known| !known.is_empty() && *known == name);
                    column.tie = Some(index.ok_or_else(|| format!("undefined named operand '{name}'"))?);
                }
                _ => match machine.lookup_constraint(text) {
                    Some(member) => {
                        length = machine[member].name.len();
                        column.members.push(member);
                    }
                    None => _ = self.unknown.get_or_insert(first),
                },
            }
            text = &text[length..];
        }
        Ok(column)
    }
}
