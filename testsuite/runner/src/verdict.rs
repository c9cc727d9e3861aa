//! The results of a test.

use std::fmt;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Status {
    Pass,
    Fail,
    Xfail,
    Xpass,
    /// No answer could be had: a directive is wrong, or an earlier step failed.
    Unresolved,
    Unsupported,
}

impl Status {
    pub const ALL: [Status; 6] =
        [Status::Pass, Status::Fail, Status::Xfail, Status::Xpass, Status::Unresolved, Status::Unsupported];

    pub(crate) fn of(passed: bool, expected_to_fail: bool) -> Status {
        match (passed, expected_to_fail) {
            (true, false) => Status::Pass,
            (false, false) => Status::Fail,
            (false, true) => Status::Xfail,
            (true, true) => Status::Xpass,
        }
    }

    pub fn name(self) -> &'static str {
        ["PASS", "FAIL", "XFAIL", "XPASS", "UNRESOLVED", "UNSUPPORTED"][self as usize]
    }

    /// Whether it makes the run fail.
    pub fn is_unexpected(self) -> bool {
        matches!(self, Status::Fail | Status::Xpass | Status::Unresolved)
    }
}

/// A line of a `.sum` file.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Verdict {
    pub status: Status,
    pub name: String,
}

impl Verdict {
    pub fn parse(line: &str) -> Option<Verdict> {
        let (status, name) = line.split_once(": ")?;
        Some(Verdict { status: Status::ALL.into_iter().find(|known| known.name() == status)?, name: name.to_owned() })
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}: {}", self.status.name(), self.name)
    }
}

/// All that one job found.
#[derive(Default, Debug)]
pub struct Report {
    pub verdicts: Vec<Verdict>,
    /// Commands, their output and the verdicts, in order.
    pub log: String,
    /// What would have to be installed for the job to run.
    pub missing: Option<String>,
}

impl Report {
    pub fn unexpected(&self) -> impl Iterator<Item = &Verdict> {
        self.verdicts.iter().filter(|verdict| verdict.status.is_unexpected())
    }
}
