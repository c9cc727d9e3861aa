//! Which warnings are shown, and which of them are errors: the meaning of `-W` options and diagnostic pragmas.

use crate::Warning;
use crate::warning::{EnabledBy, TABLE};

/// What an option or a pragma asks of a warning.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum WarningRequest {
    /// `-WNAME`.
    Show,
    /// `-Wno-NAME`.
    Hide,
    /// `-Werror=NAME`.
    Error,
    /// `-Wno-error=NAME`.
    NotError,
}

/// A request that names a warning more closely wins, whatever the order of the options.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
enum Closeness {
    Default,
    /// `-Wall`, `-Wextra`, `-Wpedantic`.
    Level,
    /// A name such as `-Wunused`, which stands for a few others.
    Family,
    Named,
    Pragma,
}

#[derive(Clone, Copy, Debug)]
struct Setting {
    is_shown: bool,
    shown_by: Closeness,
    is_error: Option<bool>,
    error_by: Closeness,
}

#[derive(Clone, Debug)]
pub struct WarningPolicy {
    /// `-w`.
    pub hide_all: bool,
    /// `-Werror`.
    pub all_are_errors: bool,
    /// `-pedantic-errors`.
    pub required_are_errors: bool,
    /// `-Wsystem-headers`.
    pub in_system_headers: bool,
    /// `--check-asm`.
    pub only_asm: bool,
    settings: Vec<Setting>,
}

impl Default for WarningPolicy {
    fn default() -> WarningPolicy {
        let setting = |warning: Warning| Setting {
            is_shown: warning.is_on_by_default(),
            shown_by: Closeness::Default,
            // GCC has no warnings about asm, and a build with `-Werror` that it passes must pass here.
            is_error: warning.is_about_asm().then_some(false),
            error_by: Closeness::Default,
        };
        WarningPolicy {
            hide_all: false,
            all_are_errors: false,
            required_are_errors: false,
            in_system_headers: false,
            only_asm: false,
            settings: Warning::all().map(setting).collect(),
        }
    }
}

impl WarningPolicy {
    /// Applies an option to the warnings that `name` stands for, and says whether there are any.
    /// A level after `=` is on unless it is 0.
    pub fn request(&mut self, name: &str, request: WarningRequest) -> bool {
        self.apply(name, request, Closeness::Default)
    }

    pub(crate) fn request_by_pragma(&mut self, name: &str, request: WarningRequest) {
        self.apply(name, request, Closeness::Pragma);
    }

    fn apply(&mut self, name: &str, request: WarningRequest, at_least: Closeness) -> bool {
        let (name, level) = name.split_once('=').unwrap_or((name, ""));
        let request = if level == "0" { WarningRequest::Hide } else { request };
        let mut is_known = false;
        for (&(_, flag, enabled_by), setting) in TABLE.iter().zip(&mut self.settings) {
            let Some(closeness) = closeness(name, request, flag, enabled_by) else { continue };
            let closeness = closeness.max(at_least);
            is_known = true;
            if request != WarningRequest::NotError && closeness >= setting.shown_by {
                (setting.is_shown, setting.shown_by) = (request != WarningRequest::Hide, closeness);
            }
            if matches!(request, WarningRequest::Error | WarningRequest::NotError) && closeness >= setting.error_by {
                (setting.is_error, setting.error_by) = (Some(request == WarningRequest::Error), closeness);
            }
        }
        is_known
    }

    pub(crate) fn is_shown(&self, warning: Warning) -> bool {
        self.settings[warning as usize].is_shown && (!self.only_asm || warning.is_about_asm())
    }

    /// What `-Werror=NAME` or `-Wno-error=NAME` said, if either did.
    pub(crate) fn is_error(&self, warning: Warning) -> Option<bool> {
        self.settings[warning as usize].is_error
    }
}

/// How closely `-Wname` names the warning `flag`, if it does at all.
fn closeness(name: &str, request: WarningRequest, flag: &str, enabled_by: EnabledBy) -> Option<Closeness> {
    let in_level = |level| (enabled_by == level).then_some(Closeness::Level);
    let in_family = |is_member: bool| is_member.then_some(Closeness::Family);
    let is_hiding = matches!(request, WarningRequest::Hide | WarningRequest::NotError);
    match name {
        "" => None,
        _ if name == flag => Some(Closeness::Named),
        "all" => in_level(EnabledBy::All),
        "extra" => in_level(EnabledBy::Extra),
        "pedantic" => in_level(EnabledBy::Pedantic),
        "comments" => in_family(flag == "comment"),
        "implicit" => in_family(matches!(flag, "implicit-int" | "implicit-function-declaration")),
        "uninitialized" => in_family(flag == "maybe-uninitialized"),
        "asm" => in_family(flag.starts_with("asm-")),
        "unused" | "format" => {
            let is_member = enabled_by == EnabledBy::All || (is_hiding && enabled_by == EnabledBy::Extra);
            in_family(is_member && flag.strip_prefix(name).is_some_and(|rest| rest.starts_with('-')))
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_closest_request_wins_in_any_order() {
        let mut policy = WarningPolicy::default();
        policy.request("unused-variable", WarningRequest::Hide);
        policy.request("all", WarningRequest::Show);
        assert!(!policy.is_shown(Warning::UnusedVariable));
        policy.request("unused", WarningRequest::Hide);
        policy.request("extra", WarningRequest::Show);
        assert!(!policy.is_shown(Warning::UnusedParameter));
        policy.request("unused-parameter", WarningRequest::Error);
        assert!(policy.is_shown(Warning::UnusedParameter));
        assert_eq!(policy.is_error(Warning::UnusedParameter), Some(true));
    }
}
