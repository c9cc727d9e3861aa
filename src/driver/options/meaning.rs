//! The actions that are too long for a row of the table.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use rcc_base::{Standard, WarningPolicy, WarningRequest};
use rcc_machine::PositionIndependence;
use rcc_rtl::{Level, StackProtector};

use super::settings::MathOptions;
use super::{Settings, Stage, Switch, Value, accepted};
use crate::Result;
use crate::input::Input;

impl Settings {
    pub(super) fn stop_at(&mut self, stage: Stage) {
        self.stage = self.stage.min(stage);
    }

    pub(super) fn set_standard(&mut self, name: &str) -> Result {
        let year = ["gnu", "c", "iso9899:"].iter().find_map(|prefix| name.strip_prefix(prefix));
        self.dialect.standard = match year.unwrap_or_default() {
            "89" | "90" | "1990" => Standard::C89,
            "199409" => Standard::C94,
            "99" | "9x" | "1999" | "199x" => Standard::C99,
            "11" | "1x" | "2011" => Standard::C11,
            "17" | "18" | "2017" | "2018" => Standard::C17,
            "23" | "2x" | "2024" => Standard::C23,
            _ => return Err("the standards are c89, c99, c11, c17 and c23, and gnu89 to gnu23".into()),
        };
        self.dialect.gnu = name.starts_with("gnu");
        Ok(())
    }

    pub(super) fn set_level(&mut self, name: &str) -> Result {
        self.code.level = match (name, name.parse::<u32>()) {
            (_, Ok(0)) => Level::O0,
            ("" | "g", _) | (_, Ok(1)) => Level::O1,
            ("s" | "z", _) | (_, Ok(2)) => Level::O2,
            ("fast", _) | (_, Ok(_)) => Level::O3,
            _ => return Err("the level must be a number, 'g', 's', 'z' or 'fast'".into()),
        };
        self.code.for_size = matches!(name, "s" | "z");

        self.code.outlines_loops = name == "z";
        self.code.for_debugging = name == "g";
        self.math.has_fast_level = name == "fast";
        Ok(())
    }

    /// Returns whether the option is one of GCC's that stand for passes.
    pub(super) fn choose_passes(&mut self, option: &str) -> bool {
        let Some(passes) = accepted::passes_of(option) else { return false };
        self.code.disabled_passes.retain(|name| !passes.contains(&name.as_str()));
        if option.starts_with("-fno-") {
            self.code.disabled_passes.extend(passes.iter().map(|&name| name.to_owned()));
        }
        true
    }

    pub(super) fn set_fast_math(&mut self, on: bool) {
        self.math = MathOptions { fast: Some(on), has_fast_level: self.math.has_fast_level, ..MathOptions::default() };
        if on {
            (self.dialect.rounding_math, self.code.signaling_nans) = (false, false);
        }
    }

    pub(super) fn set_independence(&mut self, kind: PositionIndependence, value: Value) {
        let level = if value.name.starts_with("-fP") { 2 } else { 1 };
        self.target.position_independence =
            Some(if value.on { (kind, level) } else { (PositionIndependence::None, 0) });
    }

    pub(super) fn set_parameter(&mut self, value: Value) -> Result {
        self.set_sanitizer_parameter(value.text()?);
        if let Some(size) = value.text()?.strip_prefix("ssp-buffer-size=") {
            self.code.least_buffer = Value { raw: size.as_ref(), ..value }.number()?;
        } else if let Some(size) = value.text()?.strip_prefix("lto-min-partition=") {
            self.code.part_size = Some(Value { raw: size.as_ref(), ..value }.number::<usize>()?.max(1));
        }
        Ok(())
    }

    pub(super) fn set_dwarf_version(&mut self, value: Value) -> Result {
        let debug = &mut self.code.debug;
        debug.version = value.choice(&[("2", 4), ("3", 4), ("4", 4), ("5", 5)])?;
        debug.level = if debug.level == 0 { 2 } else { debug.level };
        Ok(())
    }

    pub(super) fn map_all_paths(&mut self, value: Value) -> Result {
        self.preprocessor.prefix_map.0.push(prefix_mapping(value)?);
        self.code.debug.prefix_map.0.push(prefix_mapping(value)?);
        Ok(())
    }

    pub(super) fn protect_stack(&mut self, level: StackProtector, value: Value) {
        self.code.stack_protector = if value.on { level } else { StackProtector::Off };
    }

    /// GCC's further numbers, after colons, only limit the padding.
    pub(super) fn align_functions(&mut self, value: Value) -> Result {
        let first = value.text()?.split(':').next().unwrap_or_default();
        self.code.function_alignment =
            u64::from(Value { raw: first.as_ref(), ..value }.number::<u16>()?).next_power_of_two();
        Ok(())
    }

    /// `-fhardened`, whose parts later options can take back.
    pub(super) fn harden(&mut self) -> Result {
        let parts = [
            "-U_FORTIFY_SOURCE",
            "-D_FORTIFY_SOURCE=3",
            "-ftrivial-auto-var-init=zero",
            "-fstack-protector-strong",
            "-fstack-clash-protection",
            "-fPIE",
            "-pie",
        ];
        self.linker_arguments.extend(["-z", "relro", "-z", "now"].map(Into::into));
        super::parse(self, parts.map(Into::into).into())
    }

    pub(super) fn set_packing(&mut self, value: Value) -> Result {
        self.dialect.member_alignment_limit =
            Some(value.choice(&[("1", 1), ("2", 2), ("4", 4), ("8", 8), ("16", 16)])?);
        Ok(())
    }

    pub(super) fn add_include_directory(&mut self, directory: Vec<u8>) -> Result {
        if directory == b"-" {
            return Err("this obsolete option is not supported; use -iquote".into());
        }
        self.directories.angled.push(directory);
        Ok(())
    }

    /// `-M`, `-MM`, `-MD` or `-MMD`.
    pub(super) fn want_rule(&mut self, option: &str) {
        self.dependencies.is_wanted = true;
        self.dependencies.omits_system_headers = option.starts_with("-MM");
        if !option.ends_with('D') {
            self.dependencies.is_only_output = true;
            self.stop_at(Stage::Preprocess);
        }
    }

    /// `-pie`, `-static-pie` or `-no-pie`. The last one holds.
    pub(super) fn choose_executable(&mut self, option: &str) {
        let is_other =
            |name: &str| ["pie", "static-pie", "no-pie"].contains(&name) && (name == "no-pie") != (option == "-no-pie");
        self.switches.retain(|switch| !is_other(switch.name));
    }

    /// Among the preprocessor's own options, `-MD` and `-MMD` are followed by a file.
    pub(super) fn read_preprocessor_words(&mut self) -> Result {
        let mut expanded = Vec::new();
        for word in std::mem::take(&mut self.preprocessor_words) {
            let takes_file = word == "-MD" || word == "-MMD";
            expanded.push(word);
            expanded.extend(takes_file.then(|| "-MF".into()));
        }
        super::parse(self, expanded)
    }

    /// What follows `-W`.
    pub(super) fn set_warning(&mut self, name: &str) -> Result {
        if let Some(name) = name.strip_prefix("no-") {
            // As in GCC, a warning need not exist to be turned off.
            self.warnings.request(name, WarningRequest::Hide);
            return Ok(());
        }
        self.request_warning(if name.is_empty() { "extra" } else { name }, WarningRequest::Show)
    }

    pub(super) fn request_warning(&mut self, name: &str, request: WarningRequest) -> Result {
        if !WarningPolicy::is_well_formed(name) {
            return Err(format!("invalid argument in option '-W{name}'").into());
        } else if !self.warnings.request(name, request) {
            accepted::check_other_warning(name)?;
            if request == WarningRequest::Error {
                self.lacking_warnings.push(name.to_owned());
            }
        }
        Ok(())
    }

    pub(super) fn reject_extensions(&mut self) -> Result {
        self.warnings.required_are_errors = true;
        self.set_warning("pedantic")
    }

    pub(super) fn add_library(&mut self, name: &OsStr) {
        self.inputs.push(Input::LinkerArgument([OsStr::new("-l"), name].into_iter().collect()));
    }

    pub(super) fn place_section(&mut self, value: Value) {
        let address = value.raw.as_bytes().strip_prefix(b"=").map_or(value.raw, OsStr::from_bytes);
        self.linker_arguments.extend([value.name.into(), address.into()]);
    }

    pub(super) fn add_spec_file(&mut self, value: Value) {
        let path = value.raw.as_bytes().strip_prefix(b"=").map_or(value.raw, OsStr::from_bytes);
        self.switches.push(Switch { name: "specs=", value: path.to_string_lossy().into_owned() });
        self.spec_files.push(path.into());
    }
}

/// The pass that an option names, unless only GCC has it. GCC's flags after the name, such as `-details`, are dropped.
pub(super) fn pass_or_gcc_pass(value: Value) -> Result<Option<String>> {
    let whole = value.text()?.split('=').next().unwrap_or_default();
    let mut starts = std::iter::once(whole).chain(whole.rmatch_indices('-').map(|(end, _)| &whole[..end]));
    match starts.find(|name| rcc_pipeline::is_pass(name) || accepted::is_gcc_pass(name)) {
        Some(name) => Ok(rcc_pipeline::is_pass(name).then(|| name.to_owned())),
        None => pass_name(value).map(Some),
    }
}

pub(super) fn pass_name(value: Value) -> Result<String> {
    let name = value.text()?;
    if rcc_pipeline::is_pass(name) { Ok(name.to_owned()) } else { Err(format!("there is no pass '{name}'").into()) }
}

pub(super) fn patch_area(value: Value) -> Result<(u16, u16)> {
    let (all, before) = value.text()?.split_once(',').unwrap_or((value.text()?, "0"));
    let counts = all.parse().ok().zip(before.parse().ok()).filter(|(all, before)| before <= all);
    counts.ok_or_else(|| "the value must be N or N,M, with M at most N and N at most 65535".into())
}

pub(super) fn prefix_mapping(value: Value) -> Result<(Vec<u8>, Vec<u8>)> {
    let bytes = value.raw.as_bytes();
    let equals = bytes.iter().rposition(|&byte| byte == b'=').ok_or("the value must be OLD=NEW")?;
    Ok((bytes[..equals].to_vec(), bytes[equals + 1..].to_vec()))
}
