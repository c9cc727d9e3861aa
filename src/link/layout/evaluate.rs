//! The values of a script's expressions.
//!
//! A value is a number, an absolute address, or an offset in an output section. Inside a section, numbers and absolute
//! symbols count as offsets from its start; outside, they count as addresses. Arithmetic on an offset and a number
//! works on the offset.

use super::align;
use super::pass::Pass;
use crate::script::{Binary, Expression, Function, Query, Term, Unary};
use crate::state::{OutputId, Place};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Base {
    Number,
    Absolute,
    Section(OutputId),
}

#[derive(Clone, Copy)]
pub struct Value(pub u64, pub Base);

pub type Evaluated<T = Value> = Result<T, String>;

fn arithmetic(operator: Binary, left: u64, right: u64) -> Evaluated<u64> {
    Ok(match operator {
        Binary::Divide | Binary::Remainder if right == 0 => return Err("division by zero".into()),
        Binary::Divide => (left as i64).wrapping_div(right as i64) as u64,
        Binary::Remainder => (left as i64).wrapping_rem(right as i64) as u64,
        Binary::Multiply => left.wrapping_mul(right),
        Binary::Add => left.wrapping_add(right),
        Binary::Subtract => left.wrapping_sub(right),
        Binary::ShiftLeft => left.wrapping_shl(right as u32),
        Binary::ShiftRight => left.wrapping_shr(right as u32),
        Binary::BitAnd => left & right,
        Binary::BitXor => left ^ right,
        Binary::BitOr => left | right,
        Binary::Less => (left < right).into(),
        Binary::LessOrEqual => (left <= right).into(),
        Binary::Greater => (left > right).into(),
        Binary::GreaterOrEqual => (left >= right).into(),
        Binary::Equal => (left == right).into(),
        Binary::NotEqual => (left != right).into(),
        Binary::And => (left != 0 && right != 0).into(),
        Binary::Or => (left != 0 || right != 0).into(),
    })
}

impl Pass<'_> {
    /// What a constant, an absolute symbol and the distance between two addresses count as here.
    fn plain_base(&self) -> Base {
        if self.current.is_some() || self.link.script.has_sane_expressions { Base::Number } else { Base::Absolute }
    }

    pub fn absolute(&self, Value(value, base): Value) -> u64 {
        if let Base::Section(output) = base { value.wrapping_add(self.link.outputs[output].address) } else { value }
    }

    /// An address, as an offset in the current section. Between sections, a symbol that gets it is tied to one nearby.
    fn here(&mut self, address: u64) -> Value {
        self.is_near_dot = true;
        match self.current {
            Some(output) => Value(address.wrapping_sub(self.link.outputs[output].address), Base::Section(output)),
            None => Value(address, Base::Absolute),
        }
    }

    pub fn evaluate_absolute(&mut self, term: Term) -> Evaluated<u64> {
        self.evaluate(term).map(|value| self.absolute(value))
    }

    pub fn evaluate(&mut self, term: Term) -> Evaluated {
        Ok(match *term {
            Expression::Number(number) => Value(number, self.plain_base()),
            Expression::Dot => self.here(self.dot),
            Expression::Symbol(name) => self.symbol(name)?,
            Expression::SizeOfHeaders => {
                self.link.layout.loads_headers = true;
                Value(self.link.headers_size(), Base::Number)
            }
            Expression::Query(query, name) => self.query(query, name)?,
            Expression::Unary(operator, operand) => {
                let Value(value, base) = self.evaluate(operand)?;
                match operator {
                    Unary::Negate => Value(value.wrapping_neg(), base),
                    Unary::Complement => Value(!value, base),
                    Unary::Not => Value((value == 0).into(), base),
                }
            }
            Expression::Binary(operator, left, right) => {
                let (left, right, base, are_alike) = self.operands(left, right)?;
                let base = match operator {
                    Binary::Less | Binary::LessOrEqual | Binary::Greater | Binary::GreaterOrEqual => Base::Number,
                    Binary::Equal | Binary::NotEqual | Binary::And | Binary::Or => Base::Number,
                    _ if are_alike => self.plain_base(),
                    _ => base,
                };
                Value(arithmetic(operator, left, right)?, base)
            }
            Expression::Conditional(test, then, otherwise) => {
                let chosen = if self.evaluate(test)?.0 != 0 { then } else { otherwise };
                self.evaluate(chosen)?
            }
            Expression::Call(function, ref arguments) => self.call(function, arguments)?,
            Expression::SegmentStart(name, default) => {
                match self.link.options.segment_addresses.iter().rfind(|it| it.0 == name) {
                    Some(&(_, address)) => self.here(address),
                    None => self.evaluate(default)?,
                }
            }
            Expression::Assert(test, message) => match self.evaluate(test)? {
                Value(0, _) => return Err(message.to_owned()),
                value => value,
            },
        })
    }

    /// Two values on one footing, what they are relative to, and whether both are.
    fn operands(&mut self, left: Term, right: Term) -> Evaluated<(u64, u64, Base, bool)> {
        let (left, right) = (self.evaluate(left)?, self.evaluate(right)?);
        Ok(match (left.1, right.1) {
            (one, other) if one == other => (left.0, right.0, one, true),
            (Base::Number, base) | (base, Base::Number) => (left.0, right.0, base, false),
            _ => {
                self.is_near_dot = false;
                (self.absolute(left), self.absolute(right), Base::Absolute, true)
            }
        })
    }

    fn symbol(&mut self, name: &str) -> Evaluated {
        let link = &*self.link;
        let undefined = || format!("undefined symbol '{name}' referenced in expression");
        let id = link.lookup(name).ok_or_else(undefined)?;
        let mut symbol = &link.symbols[id];
        if self.assigning == Some(id) && symbol.pass != link.layout.pass {
            symbol = link.script.replaced.get(&id).ok_or_else(undefined)?;
        }
        if let Some(section) = link.lost_section(symbol) {
            return Err(format!("'{name}' is in {}, which is discarded", link.section_text(section)));
        }
        let address = link.target(symbol, 0);
        self.sources.push(symbol.kind);
        match (symbol.place, link.output_of(symbol)) {
            (_, Some(_)) if symbol.is_between_sections => Ok(Value(address, self.plain_base())),
            (_, Some(output)) => Ok(Value(address.wrapping_sub(link.outputs[output].address), Base::Section(output))),
            (Place::Absolute, _) => Ok(Value(address, self.plain_base())),
            _ => Err(undefined()),
        }
    }

    fn query(&mut self, query: Query, name: &str) -> Evaluated {
        let link = &*self.link;
        let output = link.output_named(name);
        let section = || output.ok_or_else(|| format!("undefined section '{name}' referenced in expression"));
        let region = || {
            link.region_named(name)
                .map(|index| link.layout.regions[index])
                .ok_or_else(|| format!("undefined MEMORY region '{name}' referenced in expression"))
        };
        let number = match query {
            Query::Address => return Ok(Value(0, Base::Section(section()?))),
            Query::LoadAddress => {
                self.is_near_dot = false;
                return Ok(Value(link.outputs[section()?].load_address, Base::Absolute));
            }
            Query::Origin => return region().map(|region| region.origin).map(|origin| self.here(origin)),
            Query::Length => region()?.length,
            Query::Size => link.outputs[section()?].size,
            Query::Alignment => link.outputs[section()?].alignment,
            Query::Defined => u64::from(link.lookup(name).is_some_and(|id| {
                let symbol = &link.symbols[id];
                let is_early = symbol.pass != link.layout.pass && !self.sees_all_symbols;
                link.script.replaced.contains_key(&id) || (symbol.is_defined() && !(symbol.is_assigned && is_early))
            })),
            Query::Constant if name == "MAXPAGESIZE" => link.page_size(),
            Query::Constant if name == "COMMONPAGESIZE" => link.common_page_size(),
            Query::Constant => return Err(format!("there is no constant '{name}'")),
        };
        Ok(Value(number, Base::Number))
    }

    fn call(&mut self, function: Function, arguments: &[Term]) -> Evaluated {
        let (dot, has_relro) = (self.dot, self.link.options.has_relro);
        if let [left, right] = *arguments {
            let (left, right, base, are_alike) = self.operands(left, right)?;
            let (page, segment) = (self.link.page_size(), &mut self.link.layout.data_segment);
            return Ok(match function {
                Function::Maximum => Value(left.max(right), base),
                Function::Minimum => Value(left.min(right), base),
                Function::DataSegmentAlign => {
                    let offset = if has_relro { 0 } else { dot & left.wrapping_sub(1) };
                    Value(
                        *segment.start.insert(segment.chosen.unwrap_or(align(dot, left).wrapping_add(offset))),
                        Base::Absolute,
                    )
                }
                Function::DataSegmentRelroEnd if has_relro && segment.start.is_some() => {
                    let end = right.wrapping_add(left);
                    let end = if segment.chosen.is_some() { align(end, page) } else { end };
                    Value(segment.relro_end.insert(end).wrapping_sub(left), base)
                }
                Function::DataSegmentRelroEnd => Value(right, base),
                _ => Value(align(left, right), if are_alike { self.plain_base() } else { base }),
            });
        }
        let value = self.evaluate(arguments[0])?;
        Ok(match function {
            Function::Absolute => {
                self.is_near_dot = false;
                Value(self.absolute(value), Base::Absolute)
            }
            Function::Log2Ceiling => Value(value.0.checked_next_power_of_two().map_or(64, u64::ilog2).into(), value.1),
            Function::DataSegmentEnd => {
                self.link.layout.data_segment.end = value.0;
                value
            }
            _ => self.here(align(dot, value.0)),
        })
    }
}
