//! `rcc-md dump`: expanded definitions and generated tables, as S-expressions.

use lexpr::Value;
use rcc_machine::{Datum, Machine};

use rcc_gen::Description;
use rcc_gen::syntax::{Kind, Node};

/// The definitions of `description`, and then the rows that `machine` has and `base` does not.
pub fn dump(description: &Description, machine: &Machine, base: &Machine) -> String {
    let mut text: String =
        description.definitions.iter().map(|definition| format!("{}\n", node_value(definition))).collect();
    for (table, old) in machine.table_data().iter().zip(base.table_data()) {
        let rows = table.rows.iter().enumerate().skip(old.rows.len());
        let rows: String = rows
            .map(|(index, row)| format!("\n  {}", Value::list([Value::from(index as u64), datum_value(machine, row)])))
            .collect();
        if !rows.is_empty() {
            text += &format!("(table {}{rows})\n", table.name);
        }
    }
    text
}

fn node_value(node: &Node) -> Value {
    match &node.kind {
        Kind::Atom(text) => node.integer().map_or_else(|_| Value::symbol(&**text), Value::from),
        Kind::String(text) | Kind::Block(text) => Value::string(&**text),
        Kind::List(items) => Value::list(items.iter().map(node_value)),
        Kind::Vector(items) => Value::vector(items.iter().map(node_value)),
    }
}

fn datum_value(machine: &Machine, datum: &Datum) -> Value {
    let values = |items: &[Datum]| items.iter().map(|item| datum_value(machine, item)).collect::<Vec<_>>();
    let tagged = |path: &str, rest: Vec<Value>| {
        Value::list([Value::symbol(path.rsplit("::").next().unwrap_or(path))].into_iter().chain(rest))
    };
    match datum {
        Datum::Integer(value) => i64::try_from(*value).map_or(Value::from(*value as u64), Value::from),
        Datum::Boolean(value) => Value::from(*value),
        Datum::Character(value) => Value::from(*value),
        Datum::Text(text) => Value::string(&machine[*text]),
        Datum::Array(items) => Value::vector(values(items)),
        Datum::Tuple(items) | Datum::Call("Span::new", items) => Value::list(values(items)),
        Datum::Path(_, name) => Value::symbol(*name),
        Datum::Call("Id::new" | "Some", items) => datum_value(machine, &items[0]),
        Datum::Call(path, items) => tagged(path, values(items)),
        Datum::Record(path, fields) => tagged(
            path,
            fields
                .iter()
                .map(|(name, field)| Value::list([Value::symbol(*name), datum_value(machine, field)]))
                .collect(),
        ),
    }
}
