//! What happens around every pass: timing, dumping and verifying.

use std::time::{Duration, Instant};

use indexmap::IndexMap;
use rcc_base::{Diagnostics, Location};
use rcc_rtl::{Context, Function, Options, text, verify};

pub struct Observer {
    /// `None` without `-ftime-report`.
    times: Option<IndexMap<&'static str, Duration>>,
    dumps: IndexMap<&'static str, String>,
    dump_stem: String,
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

    /// Looks at a function as `pass` has left it.
    pub fn inspect(&mut self, pass: &'static str, function: &Function, context: &Context) {
        if context.options.dumps.iter().any(|name| name == pass || name == "all") {
            let dump = self.dumps.entry(pass).or_insert_with(|| text::print_symbols(context.module));
            dump.push_str(&text::print_function(function, context.module, context.machine));
        }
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
