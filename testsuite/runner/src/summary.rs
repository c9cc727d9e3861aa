//! `.sum` and `.log` files, and the comparison of two runs.

use std::collections::{BTreeMap, HashMap};
use std::io::{self, Write};
use std::path::Path;

use crate::{Report, Status, Verdict};

/// DejaGnu's words for each status, in the order of [`Status::ALL`].
const HEADINGS: [&str; 6] = [
    "expected passes",
    "unexpected failures",
    "expected failures",
    "unexpected successes",
    "unresolved testcases",
    "unsupported tests",
];

/// Prints to standard output. A reader that has gone away does not stop the run, whose files are still wanted.
pub fn print(text: &str) {
    let _ = io::stdout().write_all(text.as_bytes());
}

pub fn verdicts(reports: &[Report]) -> impl Iterator<Item = &Verdict> {
    reports.iter().flat_map(|report| &report.verdicts)
}

/// The count of each status, and of the jobs that lacked each tool.
pub fn totals(reports: &[Report]) -> String {
    let mut text = String::from("\n\t\t=== Summary ===\n\n");
    for (status, heading) in Status::ALL.into_iter().zip(HEADINGS) {
        let count = verdicts(reports).filter(|verdict| verdict.status == status).count();
        if count > 0 {
            text += &format!("# of {heading:<24}{count}\n");
        }
    }
    text + &missing_tools(reports.iter().filter_map(|report| report.missing.as_deref()))
}

/// A line for each tool, which `missing` names once for each test that needed it.
pub fn missing_tools<'a>(missing: impl Iterator<Item = &'a str>) -> String {
    let mut counts = BTreeMap::new();
    missing.for_each(|tool| *counts.entry(tool).or_insert(0) += 1);
    counts.iter().map(|(tool, count)| format!("skipped {count} that need {tool}, which is not installed\n")).collect()
}

/// Writes `STEM.sum` and `STEM.log`.
pub fn write(stem: &Path, reports: &[Report]) -> io::Result<()> {
    let sum: String = verdicts(reports).map(|verdict| format!("{verdict}\n")).collect();
    let log: String = reports.iter().map(|report| format!("{}\n", report.log)).collect();
    for (extension, text) in [("sum", sum), ("log", log)] {
        let path = format!("{}.{extension}", stem.display());
        std::fs::write(&path, text + &totals(reports)).map_err(|error| io::Error::other(format!("{path}: {error}")))?;
    }
    Ok(())
}

/// How a run differs from an earlier one.
#[derive(Default)]
pub struct Changes {
    /// Unexpected results that the earlier run did not have.
    pub regressions: Vec<String>,
    pub fixes: Vec<String>,
    /// Other changes of status, and results that are gone.
    pub others: Vec<String>,
}

impl Changes {
    pub fn between<'a>(earlier_sum: &str, current: impl Iterator<Item = &'a Verdict>) -> Changes {
        let earlier: Vec<Verdict> = earlier_sum.lines().filter_map(Verdict::parse).collect();
        // Results may share a name; they pair up in order.
        let mut unpaired: HashMap<&str, Vec<Status>> = HashMap::new();
        earlier.iter().rev().for_each(|verdict| unpaired.entry(&verdict.name).or_default().push(verdict.status));
        let mut changes = Changes::default();
        for Verdict { status, name } in current {
            let (before, list) = match unpaired.get_mut(name.as_str()).and_then(Vec::pop) {
                Some(before) if before == *status => continue,
                before if status.is_unexpected() => (before, &mut changes.regressions),
                Some(before) if before.is_unexpected() => (Some(before), &mut changes.fixes),
                Some(before) => (Some(before), &mut changes.others),
                None => continue,
            };
            list.push(format!("{} -> {}: {name}", before.map_or("new", Status::name), status.name()));
        }
        for Verdict { name, .. } in &earlier {
            let before = unpaired.get_mut(name.as_str()).and_then(Vec::pop);
            changes.others.extend(before.map(|before| format!("{} -> gone: {name}", before.name())));
        }
        changes
    }
}

impl std::fmt::Display for Changes {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        for (heading, lines) in
            [("Regressions", &self.regressions), ("Fixed", &self.fixes), ("Other changes", &self.others)]
        {
            writeln!(out, "\n{heading}: {}", lines.len())?;
            lines.iter().try_for_each(|line| writeln!(out, "  {line}"))?;
        }
        Ok(())
    }
}
