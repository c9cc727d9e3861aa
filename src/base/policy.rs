//! Which warnings are shown, and which of them are errors: the meaning of `-W` options and diagnostic pragmas.

use crate::Warning;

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
    /// Its level, or its limit.
    value: u64,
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
            value: warning.usual_value(false),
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

    /// Whether what follows any `=` in `name` suits the warning.
    pub fn is_well_formed(name: &str) -> bool {
        let Some((flag, value)) = name.split_once('=') else { return true };
        value.is_empty() || Warning::named(flag).is_none_or(|warning| warning.read_value(value).is_some())
    }

    fn apply(&mut self, name: &str, mut request: WarningRequest, at_least: Closeness) -> bool {
        let (name, text) = name.split_once('=').unwrap_or((name, ""));
        let named = Warning::named(name);
        let value = if text.is_empty() { None } else { named.and_then(|warning| warning.read_value(text)) };
        if value == Some(0) && !named.is_some_and(Warning::takes_size) && request != WarningRequest::NotError {
            request = WarningRequest::Hide;
        }
        let level = if request == WarningRequest::Hide { u64::MAX } else { value.unwrap_or(1) };
        let closeness = if matches!(name, "all" | "extra" | "pedantic") { Closeness::Level } else { Closeness::Family };
        let mut members = Vec::new();
        collect_members(name, level, &mut members);
        for &member in &members {
            self.set(member, request, closeness.max(at_least), Some(member.usual_value(false)));
        }
        if let Some(warning) = named {
            let usual = (!warning.takes_size()).then(|| warning.usual_value(true));
            self.set(warning, request, Closeness::Named.max(at_least), value.or(usual));
        }
        named.is_some() || !members.is_empty()
    }

    fn set(&mut self, warning: Warning, request: WarningRequest, closeness: Closeness, value: Option<u64>) {
        let setting = &mut self.settings[warning as usize];
        if request != WarningRequest::NotError && closeness >= setting.shown_by {
            (setting.is_shown, setting.shown_by) = (request != WarningRequest::Hide, closeness);
            setting.value = value.unwrap_or(setting.value);
        }
        if matches!(request, WarningRequest::Error | WarningRequest::NotError) && closeness >= setting.error_by {
            (setting.is_error, setting.error_by) = (Some(request == WarningRequest::Error), closeness);
        }
    }

    pub(crate) fn is_shown(&self, warning: Warning) -> bool {
        let setting = &self.settings[warning as usize];
        // `-Wextra` turns these on only together with `-Wunused`.
        let needs_unused = matches!(warning, Warning::UnusedParameter | Warning::UnusedButSetParameter)
            && setting.shown_by < Closeness::Named;
        setting.is_shown
            && !self.hide_all
            && (!self.only_asm || warning.is_about_asm())
            && (!needs_unused || self.is_shown(Warning::Unused))
    }

    /// Whether it is shown because an option or a pragma has asked for it.
    pub(crate) fn is_requested(&self, warning: Warning) -> bool {
        self.settings[warning as usize].shown_by > Closeness::Default && self.is_shown(warning)
    }

    pub(crate) fn value(&self, warning: Warning) -> u64 {
        self.settings[warning as usize].value
    }

    /// What `-Werror=NAME` or `-Wno-error=NAME` said, if either did.
    pub(crate) fn is_error(&self, warning: Warning) -> Option<bool> {
        self.settings[warning as usize].is_error
    }
}

/// Finds the warnings that `-Wname=level` turns on besides its own.
fn collect_members(name: &str, level: u64, members: &mut Vec<Warning>) {
    let is_source = |source: &&str| match source.strip_prefix(name) {
        Some("") => name != "default",
        Some("=2") => level >= 2,
        _ => false,
    };
    for warning in Warning::all().filter(|warning| warning.sources().iter().any(is_source)) {
        members.push(warning);
        collect_members(warning.flag(), 1, members);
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

    #[test]
    fn levels_and_sizes_are_kept() {
        let mut policy = WarningPolicy::default();
        for name in ["implicit-fallthrough=5", "extra", "format=2", "all", "stack-usage=2KiB"] {
            policy.request(name, WarningRequest::Show);
        }
        policy.request("stack-usage", WarningRequest::Error);
        assert_eq!(policy.value(Warning::ImplicitFallthrough), 5);
        assert_eq!(policy.value(Warning::StackUsage), 2048);
        assert!(policy.is_shown(Warning::FormatSecurity));
        policy.request("format=0", WarningRequest::Show);
        assert!(!policy.is_shown(Warning::FormatSecurity) && !policy.is_shown(Warning::FormatOverflow));
        assert!(!WarningPolicy::is_well_formed("stack-usage=much"));
    }
}
