//! Diagnostics in the Static Analysis Results Interchange Format, version 2.1.0.

use std::collections::BTreeSet;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use rcc_base::{Label, Record, Span};
use serde_json::{Value, json};

const SCHEMA: &str = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

/// Stands for the current directory, from which relative names start.
const BASE: &str = "PWD";

pub fn log(records: &[Record], is_successful: bool) -> String {
    let rules: BTreeSet<_> = records.iter().map(rule).collect();
    let directory = std::env::current_dir().unwrap_or_default().join("");
    let log = json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": {
                "name": "rcc",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": rules.iter().map(|id| json!({ "id": id })).collect::<Value>(),
            } },
            "invocations": [{ "executionSuccessful": is_successful }],
            "originalUriBaseIds": { BASE: { "uri": format!("file://{}", encoded(&directory)) } },
            "columnKind": "unicodeCodePoints",
            "results": records.iter().map(result).collect::<Value>(),
        }],
    });
    format!("{log:#}\n")
}

fn level(record: &Record) -> &'static str {
    match record.label {
        Label::FatalError | Label::Error => "error",
        Label::Warning => "warning",
        Label::Note => "note",
    }
}

fn rule(record: &Record) -> String {
    if record.flag.is_empty() { level(record).to_owned() } else { format!("-W{}", record.flag) }
}

fn result(record: &Record) -> Value {
    let note = |(id, (span, text)): (usize, &(Option<Span>, String))| {
        let mut related = span.map_or(json!({}), location);
        (related["id"], related["message"]) = (id.into(), message(text));
        related
    };
    let fix = |(span, replacement): &(Span, String)| {
        let mut deleted = region(*span);
        deleted["endColumn"] = (span.column + span.length).into();
        let replacement = json!({ "deletedRegion": deleted, "insertedContent": { "text": replacement } });
        json!({ "artifactChanges": [{ "artifactLocation": artifact(*span), "replacements": [replacement] }] })
    };
    json!({
        "ruleId": rule(record),
        "level": level(record),
        "message": message(&record.message),
        "locations": record.span.map(location).into_iter().collect::<Value>(),
        "relatedLocations": record.notes.iter().enumerate().map(note).collect::<Value>(),
        "fixes": record.fix.iter().map(fix).collect::<Value>(),
    })
}

/// Single braces would be placeholders.
fn message(text: &str) -> Value {
    json!({ "text": text.replace('{', "{{").replace('}', "}}") })
}

fn location(span: Span) -> Value {
    json!({ "physicalLocation": { "artifactLocation": artifact(span), "region": region(span) } })
}

fn region(span: Span) -> Value {
    json!({ "startLine": span.line.max(1), "startColumn": span.column })
}

fn artifact(span: Span) -> Value {
    match super::input::path_of(span.file) {
        path if path.is_absolute() => json!({ "uri": format!("file://{}", encoded(path)) }),
        path => json!({ "uri": encoded(path), "uriBaseId": BASE }),
    }
}

fn encoded(path: &Path) -> String {
    let encode = |&byte: &u8| match byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte) {
        true => char::from(byte).to_string(),
        false => format!("%{byte:02X}"),
    };
    path.as_os_str().as_bytes().iter().map(encode).collect()
}
