//! What happens around every pass: timing, dumping and verifying.

use std::time::{Duration, Instant};

use indexmap::IndexMap;
use rcc_base::{Diagnostics, Location};
use rcc_rtl::{Context, Function, Options, verify};

pub struct Observer {
    /// `None` without `-ftime-report`.
    times: Option<IndexMap<&'static str, Duration>>,
    dumps: IndexMap<&'static str, String>,
    dump_stem: String,
}

fn is_dumped(pass: &str, options: &Options) -> bool {
    options.dumps.iter().any(|name| name == pass || name == "all")
}

impl Observer {
    pub fn new(options: &Options) -> Observer {
        let times = options.time_report.then(IndexMap::new);
        Observer { times, dumps: IndexMap::new(), dump_stem: options.dump_stem.clone() }
    }

    pub fn start(&self) -> Option<Instant> {
        self.times.is_some().then(Instant::now)
    }

    pub fn stop(&mut self, pass: &'static str, start: Option<Instant>) {
        if let (Some(times), Some(start)) = (&mut self.times, start) {
            *times.entry(pass).or_default() += start.elapsed();
        }
    }

    /// This holds all that there is to know of the module, so it can be compiled in place of the source.
    pub fn dump_module(&mut self, pass: &'static str, context: &Context) {
        if is_dumped(pass, context.options) {
            let text = rcc_text::print_whole_module(context.module, context.machine, &context.diagnostics.sources());
            self.dumps.entry(pass).or_default().push_str(&text);
        }
    }

    pub fn dump_function(&mut self, pass: &'static str, function: &Function, context: &Context) {
        if is_dumped(pass, context.options) {
            let dump =
                self.dumps.entry(pass).or_insert_with(|| rcc_text::print_symbols(context.module, context.machine));
            dump.push_str(&rcc_text::print_function(function, context.module, context.machine));
        }
    }

    pub fn verify(&self, function: &Function, context: &Context) {
        if context.options.verify
            && let Err(fault) = verify(function)
        {
            self.write_dumps(context.diagnostics);
            panic!("the RTL is not valid: {fault}");
        }
    }

    pub fn finish(&self, diagnostics: &Diagnostics) {
        self.write_dumps(diagnostics);
        let Some(times) = &self.times else { return };
        let total: Duration = times.values().sum();
        eprintln!("{:24}{:>10}{:>8}", "pass", "ms", "share");
        for (pass, time) in times.iter().chain([(&"TOTAL", &total)]) {
            eprintln!("{pass:24}{:10.2}{:7.1}%", time.as_secs_f64() * 1e3, time.div_duration_f64(total) * 100.0);
        }
    }

    fn write_dumps(&self, diagnostics: &Diagnostics) {
        for (pass, dump) in &self.dumps {
            let path = format!("{}.{pass}.rtl", self.dump_stem);
            if let Err(error) = std::fs::write(&path, dump) {
                diagnostics.error(Location::NONE, format!("cannot write '{path}': {error}"));
            }
        }
    }
}
