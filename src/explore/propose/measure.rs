//! Builds the user's program, and counts its cycles in the simulator.

use std::ffi::OsString;
use std::path::Path;

use indexmap::IndexMap;
use rcc_meaning::survey::{Line, line_named};

use super::project::Compilation;
use crate::programs;

pub struct Build<'a> {
    /// Those of a project come first, and the arguments then link their objects.
    pub compilations: &'a [Compilation],
    pub arguments: &'a [OsString],
}

pub struct Run {
    pub cycles: u64,
    pub instructions: u64,
    /// What the program printed, and how it ended.
    pub behaviour: (Vec<u8>, Option<i32>),
    pub cycles_by_line: IndexMap<Line, u64>,
    /// The compiler's messages, and then the simulator's.
    pub notes: String,
    pub complaints: String,
}

pub fn glued(option: &str, path: &Path) -> OsString {
    [option.as_ref(), path.as_os_str()].into_iter().collect()
}

impl Build<'_> {
    /// The value of each option that starts so.
    pub fn values<'a>(&'a self, option: &'a str) -> impl Iterator<Item = &'a str> {
        let of_project = self.compilations.iter().flat_map(|it| &it.arguments).map(String::as_str);
        let words = of_project.chain(self.arguments.iter().filter_map(|word| word.to_str()));
        words.filter_map(move |word| word.strip_prefix(option))
    }

    pub fn compile(&self, more: &[OsString], program: &Path) -> Result<String, String> {
        let fixed = ["-g1", "-fdiagnostics-color=never", "-o"].map(OsString::from);
        let ending = |output: &Path| more.iter().cloned().chain(fixed.clone()).chain([output.into()]);
        let first = self.compilations.first().into_iter().flat_map(Compilation::link_options);
        let (mut notes, mut linked) = (String::new(), Vec::from_iter(first.map(OsString::from)));
        for (number, Compilation { folder, arguments }) in self.compilations.iter().enumerate() {
            let object = program.with_extension(format!("{number}.o"));
            notes += &programs::compile(folder, arguments.iter().map(OsString::from).chain(ending(&object)))?;
            notes.push('\n');
            linked.push(object.into());
        }
        linked.extend(self.arguments.iter().cloned().chain(ending(program)));
        Ok(notes + &programs::compile(Path::new("."), linked)?)
    }

    pub fn run(&self, more: &[OsString], most_instructions: u64) -> Result<Run, String> {
        let folder = programs::scratch_folder()?;
        let [program, profile] = ["program", "profile"].map(|name| folder.path().join(name));
        let notes = self.compile(more, &program)?;
        let mut words = vec![glued("--callgrind=", &profile), format!("--limit={most_instructions}").into()];
        words.extend(self.values("-mtune=").last().map(|core| format!("--mtune={core}").into()));
        let output = programs::run("rcc-sim", words.into_iter().chain([program.into()]))?;
        let complaints = String::from_utf8_lossy(&output.stderr).trim_end().to_owned();
        let profile = std::fs::read(profile).map_err(|_| format!("the program cannot be simulated\n{complaints}"))?;
        let behaviour = (output.stdout, output.status.code());
        let mut run = Run { cycles: 0, instructions: 0, behaviour, cycles_by_line: IndexMap::new(), notes, complaints };
        run.read(&String::from_utf8_lossy(&profile));
        Ok(run)
    }
}

impl Run {
    /// In Callgrind's format, the line after that of a call has the callee's cost.
    fn read(&mut self, profile: &str) {
        let (mut file, mut is_call) = ("", false);
        for line in profile.lines() {
            let numbers: Vec<u64> = line.split(' ').skip(1).map_while(|word| word.parse().ok()).collect();
            match (line.split_once('='), &numbers[..]) {
                (Some(("fl" | "fi" | "fe", name)), _) => file = name,
                (None, &[cycles, instructions]) if line.starts_with("summary:") => {
                    (self.cycles, self.instructions) = (cycles, instructions);
                }
                (None, &[number, cycles, _]) if !is_call => {
                    *self.cycles_by_line.entry(line_named(file, number as u32)).or_default() += cycles;
                }
                _ => {}
            }
            is_call = line.starts_with("calls=");
        }
    }
}
