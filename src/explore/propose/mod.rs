//! `rcc-md propose`: the new instructions that speed a program up most.
//!
//! A profile shows the hot lines, and the compiler lists the cuts of those. An estimate ranks the [`candidates`], but only
//! a measurement takes one: the best few are each added to the set so far, and the program is built and run again. The one
//! that saves most stays, and the next round looks at what it has left.

mod candidates;
mod describe;
mod lanes;
mod measure;
mod project;

use std::ffi::OsString;
use std::fmt::Write;
use std::path::{Path, PathBuf};

use indicatif::ProgressBar;
use rayon::prelude::*;
use rcc_base::Diagnostics;
use rcc_meaning::survey::{self, Request};
use rustc_hash::FxHashSet;

use self::candidates::Candidate;
use self::describe::{Described, Slot};
use self::measure::{Build, Run, glued};
use crate::programs;

/// A line with a smaller share of the cycles is not looked at, and an instruction that saves less is not taken.
const HOT_SHARE: f64 = 0.001;
const LEAST_SAVING: f64 = 0.002;
/// How many candidates are measured at a time, and how many such batches may fail before the search ends.
const BATCH: usize = 8;
const MOST_FAILED_BATCHES: usize = 2;
const MOST_INSTRUCTIONS: u64 = 2_000_000_000;
/// The simulator's statuses from this one on say that the program did not end by itself.
const FIRST_STOP: i32 = 124;

pub struct Limits {
    pub inputs: usize,
    pub count: usize,
    /// In gates: the longest path of one cycle, and all the instructions together.
    pub delay: u32,
    pub area: u32,
}

struct Search<'a> {
    build: Build<'a>,
    before: Run,
    slots: Vec<Slot>,
    extension: String,
    progress: ProgressBar,
}

impl Search<'_> {
    /// Gives nothing for a set with which the program does not build, and an error if it does something else.
    fn measure(&self, sets: &[Vec<&Candidate>]) -> Result<Vec<Option<Run>>, String> {
        let described: Vec<_> =
            sets.iter().map(|set| describe::describe(set, &self.slots, &self.extension, "trial.h")).collect();
        let (build, before, progress) = (&self.build, &self.before, &self.progress);
        let trial = |described: &Described| {
            let folder = programs::scratch_folder()?;
            let file = folder.path().join("trial.md");
            programs::write(&file, &described.description)?;
            programs::write(&file.with_extension("h"), &described.models)?;
            let run = build.run(&[glued("-fmd=", &file), "-fopt-info-md".into()], 2 * before.instructions).ok();
            progress.inc(1);
            match run {
                Some(run) if run.behaviour != before.behaviour => Err(format!(
                    "the program does something else with these instructions; it must print nothing that depends on its \
                     timing or its addresses\n{}{}",
                    described.description, described.models
                )),
                run => Ok(run),
            }
        };
        described.par_iter().map(trial).collect::<Vec<_>>().into_iter().collect()
    }

    fn pays(&self, without: u64, with: u64) -> bool {
        without.saturating_sub(with) as f64 >= LEAST_SAVING * self.before.cycles as f64
    }

    fn choose<'c>(&self, candidates: &'c [Candidate], limits: &Limits) -> Result<Vec<&'c Candidate>, String> {
        let (mut chosen, mut cycles) = (Vec::<&Candidate>::new(), self.before.cycles);
        let (mut covered, mut open) = (FxHashSet::default(), Vec::from_iter(candidates));
        let mut failures = 0;
        while chosen.len() < limits.count.min(self.slots.len()) && failures <= MOST_FAILED_BATCHES {
            let room = limits.area - chosen.iter().map(|it| it.estimate.gates).sum::<u32>();
            let mut ranked: Vec<_> = open.iter().map(|&it| (it.promise(&covered), it)).collect();
            ranked.retain(|(promise, it)| self.pays(*promise as u64, 0) && it.estimate.gates <= room);
            ranked.sort_by(|one, other| other.0.total_cmp(&one.0));
            let batch: Vec<&Candidate> = ranked.into_iter().take(BATCH).map(|(_, candidate)| candidate).collect();
            let sets: Vec<_> = batch.iter().map(|&candidate| [&chosen[..], &[candidate]].concat()).collect();
            let measured = self
                .measure(&sets)?
                .into_iter()
                .zip(&batch)
                .map(|(run, &it)| (run.map_or(cycles, |run| run.cycles), it));
            let (paying, idle): (Vec<_>, Vec<_>) = measured.partition(|&(with, _)| self.pays(cycles, with));
            open.retain(|&candidate| !idle.iter().any(|&(_, other)| std::ptr::eq(candidate, other)));
            let Some((with, best)) = paying.into_iter().min_by_key(|&(with, it)| (with, it.estimate.gates)) else {
                failures += 1;
                continue;
            };
            let taken: Vec<u64> = best.free_uses(&covered).flat_map(|at| at.insns.iter().copied()).collect();
            covered.extend(taken);
            chosen.push(best);
            (cycles, failures) = (with, 0);
        }
        Ok(chosen)
    }

    /// The run with the whole set, and the cycles without each member. One that the others have made idle is dropped.
    fn settle(&self, chosen: &mut Vec<&Candidate>) -> Result<(Run, Vec<u64>), String> {
        loop {
            let without = |index: usize| [&chosen[..index], &chosen[index + 1..]].concat();
            let sets: Vec<_> = (0..chosen.len()).map(without).chain([chosen.clone()]).collect();
            let runs: Option<Vec<Run>> = self.measure(&sets)?.into_iter().collect();
            let mut runs = runs.ok_or("the program does not build with a part of the instructions that were found")?;
            let whole = runs.pop().expect("the whole set is the last");
            match runs.iter().position(|run| !self.pays(run.cycles, whole.cycles)) {
                Some(idle) => _ = chosen.remove(idle),
                None => return Ok((whole, runs.iter().map(|run| run.cycles).collect())),
            }
        }
    }

    fn report(&self, chosen: &[&Candidate], after: &Run, without: &[u64]) -> String {
        let (mut text, before) = (String::new(), self.before.cycles);
        for (number, (candidate, without)) in chosen.iter().zip(without).enumerate() {
            let (mnemonic, estimate) = (format!("x.{}", describe::name(candidate, number)), &candidate.estimate);
            let notes = after.notes.lines().filter_map(|line| line.split_once(": note: used '"));
            let own = notes.filter(|(_, rest)| rest.trim_start_matches('*').split('\'').next() == Some(&mnemonic));
            let places: indexmap::IndexSet<_> =
                own.map(|(place, _)| place.rsplit_once(':').map_or(place, |it| it.0)).collect();

            let _ = writeln!(
                text,
                "{mnemonic} saves {} cycles. Its latency is {}, and it has about {} gates, {} on its longest path.\n\
                 It is used at {}.\n\n{}",
                without - after.cycles,
                estimate.cycles(),
                estimate.gates,
                estimate.delay,
                Vec::from_iter(places).join(", "),
                describe::function(candidate, number),
            );
        }
        let ratio = after.cycles as f64 / before as f64;
        match chosen {
            [] => format!("No instruction pays: the program takes {before} cycles.\n"),
            _ => text + &format!("{} cycles, from {before}: {ratio:.3}. The output is the same.\n", after.cycles),
        }
    }
}

/// The slots that the build's own descriptions leave, and a name for the extension that none of them has.
fn room_beside(build: &Build) -> (Vec<Slot>, String) {
    let files = Vec::from_iter(build.values("-fmd=").map(PathBuf::from).collect::<indexmap::IndexSet<_>>());
    let diagnostics = Diagnostics::default();
    let mut machine =
        rcc_tables::load(&files, &diagnostics).map_or(std::borrow::Cow::Borrowed(&rcc_tables::MACHINE), |it| it.0);
    build.values("-march=").for_each(|arch| rcc_tables::load_vendors(&mut machine, arch, &diagnostics));
    let mut extension = "xfound".to_owned();
    while machine.find::<rcc_machine::ExtensionDefinition>(&extension).is_some() {
        extension += "more";
    }
    (describe::free_slots(&machine, rcc_tables::MACHINE.opcodes.len()), extension)
}

/// Writes the description to `output`, and returns the report.
pub fn propose(
    project: Option<&Path>,
    arguments: &[OsString],
    limits: &Limits,
    output: &Path,
) -> Result<String, String> {
    let compilations = project.map(project::read).transpose()?.unwrap_or_default();
    let build = Build { compilations: &compilations, arguments };
    let before = build.run(&[], MOST_INSTRUCTIONS)?;
    if before.behaviour.1.is_none_or(|status| status >= FIRST_STOP) && !before.complaints.is_empty() {
        return Err(format!("the program does not run to its end\n{}", before.complaints));
    }
    let folder = programs::scratch_folder()?;
    let hot = before.cycles_by_line.iter().filter(|&(_, &cycles)| cycles as f64 >= HOT_SHARE * before.cycles as f64);
    let request = Request { inputs: limits.inputs, hot_lines: hot.map(|(line, _)| line.clone()).collect() };
    request.write(folder.path()).map_err(|error| format!("cannot write a temporary file: {error}"))?;
    build.compile(&["-fno-lto".into(), glued("-fsurvey-cuts=", folder.path())], &folder.path().join("program"))?;
    let candidates = candidates::gather(survey::findings(folder.path()), &before.cycles_by_line, limits);

    let (slots, extension) = room_beside(&build);
    let progress = ProgressBar::new(((BATCH + 1) * limits.count + 1) as u64);
    let search = Search { build, before, slots, extension, progress };
    let mut chosen = search.choose(&candidates, limits)?;
    let (after, without) = search.settle(&mut chosen)?;
    search.progress.finish_and_clear();

    let models = format!("{}-models.h", output.file_stem().unwrap_or_default().display());
    let described = describe::describe(&chosen, &search.slots, &search.extension, &models);
    if !described.models.is_empty() {
        programs::write(&output.with_file_name(models), &described.models)?;
    }
    programs::write(output, &described.description)?;
    Ok(search.report(&chosen, &after, &without))
}
