//! `-fcallgraph-info`: the calls that are left in a unit's code, in GCC's dialect of VCG.

use std::collections::BTreeSet;
use std::fmt::Write;

use rcc_base::{Arrange, Diagnostics, Location};
use rcc_codegen::Unit;
use rcc_rtl::{Binding, Module, Symbol};

use super::Result;

const INDIRECT: &str = "__indirect_call";

/// What each function's label says besides its name and place.
#[derive(Clone, Copy, Default, Debug)]
pub struct Markers {
    stack_usage: bool,
    allocations: bool,
}

impl Markers {
    pub fn parse(text: &str) -> Result<Markers> {
        let mut markers = Markers::default();
        for word in text.split(',') {
            match word {
                "su" => markers.stack_usage = true,
                "da" => markers.allocations = true,
                _ => return Err(format!("the markers are 'su' and 'da', and not '{word}'").into()),
            }
        }
        Ok(markers)
    }
}

fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n"))
}

pub fn text(file: &str, module: &Module, unit: &Unit, markers: Markers, diagnostics: &Diagnostics) -> String {
    let sources = diagnostics.sources();
    let place = |location: Location| {
        let position = sources.position(sources.expansion_point(location));
        position.map(|it| format!("{}:{}:{}", it.file, it.line, it.column))
    };
    // Only what is visible to other units has a title that they share.
    let title = |symbol: Symbol| match &module[symbol] {
        data if data.binding == Binding::Local => quoted(&format!("{file}:{}", data.name)),
        data => quoted(data.name.as_str()),
    };
    let label = |symbol: Symbol| {
        format!("{}\n{}", module[symbol].name, place(module[symbol].location).as_deref().unwrap_or("<built-in>"))
    };

    let mut functions: Vec<_> = unit.stack_usage.iter().filter_map(|(symbol, &usage)| Some((symbol, usage?))).collect();
    functions.arrange_by_key(|&(symbol, _)| sources.expansion_point(module[symbol].location));
    let (mut text, mut shown) = (format!("graph: {{ title: {}\n", quoted(file)), BTreeSet::new());
    for (symbol, usage) in functions {
        let (sites, mut own) = (&unit.call_sites[symbol], label(symbol));
        if markers.stack_usage {
            let _ = write!(own, "\n{} bytes ({})", usage.bytes, if usage.is_dynamic { "dynamic" } else { "static" });
        }
        if markers.allocations {
            let _ = write!(own, "\n{} dynamic objects", sites.allocations.len());
            own.extend(sites.allocations.iter().map(|&at| format!("\n (null) {}", place(at).unwrap_or_default())));
        }
        let _ = writeln!(text, "node: {{ title: {} label: {} }}", title(symbol), quoted(&own));
        for &(callee, location) in &sites.calls {
            let target = callee.map_or_else(|| quoted(INDIRECT), title);
            if callee.is_none_or(|callee| unit.stack_usage[callee].is_none()) && shown.insert(callee) {
                let label = callee.map_or_else(|| "Indirect Call Placeholder".to_owned(), label);
                let _ = writeln!(text, "node: {{ title: {target} label: {} shape : ellipse }}", quoted(&label));
            }
            let at = place(location).map_or_else(String::new, |place| format!(" label: {}", quoted(&place)));
            let _ = writeln!(text, "edge: {{ sourcename: {} targetname: {target}{at} }}", title(symbol));
        }
    }
    text + "}\n"
}
