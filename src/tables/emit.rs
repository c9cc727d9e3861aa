//! Writes the tables as Rust source, for `build.rs`.

use std::fmt::Write;

use rcc_machine::{Datum, Machine};

/// Source that defines `pub static MACHINE: Machine`, given `rcc_machine::*` in scope.
pub fn rust_source(machine: &Machine) -> String {
    let mut source = String::new();
    let mut fields = String::new();
    for table in machine.table_data() {
        let name = table.name.to_uppercase();
        let _ = writeln!(source, "static {name}: [{}; {}] = [", table.row_type, table.rows.len());
        for row in &table.rows {
            write_datum(&mut source, row);
            source.push_str(",\n");
        }
        source.push_str("];\n");
        let _ = writeln!(fields, "{}: std::borrow::Cow::Borrowed(&{name}),", table.name);
    }
    let text = format!("text: std::borrow::Cow::Borrowed({:?})", machine.text);
    let _ = writeln!(source, "pub static MACHINE: Machine = Machine {{\n{fields}{text},\n}};");
    source
}

fn write_datum(source: &mut String, datum: &Datum) {
    let mut write_list = |open: &str, items: &[Datum], close: char| {
        source.push_str(open);
        for item in items {
            write_datum(source, item);
            source.push(',');
        }
        write!(source, "{close}")
    };
    let _ = match datum {
        Datum::Array(items) => write_list("[", items, ']'),
        Datum::Tuple(items) => write_list("(", items, ')'),
        Datum::Call(path, items) => write_list(&format!("{path}("), items, ')'),
        Datum::Integer(value) => write!(source, "{value}"),
        Datum::Boolean(value) => write!(source, "{value}"),
        Datum::Character(value) => write!(source, "{value:?}"),
        Datum::Text(text) => write!(source, "Text::new({},{})", text.range().start, text.len()),
        Datum::Path(parent, name) => write!(source, "{parent}::{name}"),
        Datum::Record(path, fields) => {
            source.extend([path, "{"]);
            for (name, value) in fields {
                source.extend([name, ":"]);
                write_datum(source, value);
                source.push(',');
            }
            write!(source, "}}")
        }
    };
}
