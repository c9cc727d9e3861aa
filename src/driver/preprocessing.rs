//! Setting the preprocessor up, and running it alone.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::os::unix::ffi::OsStrExt;

use rcc_base::{Diagnostics, Name};
use rcc_machine::{PositionIndependence, System};
use rcc_preprocess::{
    DescribedBuiltin, EMBEDDED_DIRECTORY, Language, MacroListing, Options, Preprocessor, PrintOptions, SearchPath,
    predefined_macros, quoted,
};
use rcc_rtl::StackProtector;

use super::input::{Kind, Source};
use super::output::{self, failure};
use super::{Invocation, Result};

/// The end of the year 9999.
const LATEST_TIME: u64 = 253_402_300_799;

fn fixed_time() -> Result<Option<u64>> {
    let Some(text) = std::env::var_os("SOURCE_DATE_EPOCH") else { return Ok(None) };
    let seconds = text.to_str().and_then(|text| text.parse().ok()).filter(|&seconds| seconds <= LATEST_TIME);
    Ok(Some(seconds.ok_or_else(|| format!("SOURCE_DATE_EPOCH must be an integer from 0 to {LATEST_TIME}"))?))
}

/// The directories in an environment variable, where an empty one is the current.
fn directories_in(variable: &str) -> Vec<Vec<u8>> {
    let Some(value) = std::env::var_os(variable).filter(|value| !value.is_empty()) else { return Vec::new() };
    value
        .as_bytes()
        .split(|&byte| byte == b':')
        .map(|part| if part.is_empty() { b"." } else { part }.to_vec())
        .collect()
}

impl Invocation<'_> {
    pub fn preprocessor_options(&self, source: &Source) -> Result<Options> {
        let (settings, target) = (&self.settings, self.target());
        let language = match source.kind {
            Kind::AssemblyWithMacros => Language::Assembler,
            kind if kind == Kind::PreprocessedC || settings.is_preprocessed => Language::Preprocessed,
            _ => Language::C,
        };
        let mut predefined = predefined_macros(language, &settings.dialect, target, settings.only_standard_macros);
        if !settings.only_standard_macros {
            predefined.extend(self.option_macros().map(|(name, value)| format!("#define {name} {value}\n")));
        }
        let has_standard_headers = settings.dialect.hosted && !settings.directories.omits_standard;
        let lacks_libc = has_standard_headers && self.toolchain.libc.headers.is_empty();
        let advice = || format!("no C library is installed (Debian's is {})", self.toolchain.packages().libc);
        Ok(Options {
            language,
            dialect: settings.dialect.clone(),
            predefined,
            implicit_include: (has_standard_headers && target.system == System::Linux).then_some("stdc-predef.h"),
            search_path: self.search_path(),
            runtime_files: crate::runtime::FILES,
            missing_header_advice: lacks_libc.then(advice),
            fixed_time: fixed_time()?,
            has_feature: rcc_front::has_feature,
            builtins: self.described_builtins(),
            ..settings.preprocessor.clone()
        })
    }

    pub fn described_builtins(&self) -> Vec<DescribedBuiltin> {
        let machine = &self.target_machine;
        let builtins = machine.described_builtins.iter().map(|builtin| DescribedBuiltin {
            name: Name::new(&machine[builtin.name]),
            header: Name::new(&machine[builtin.header]),
            is_on: machine.holds(machine[builtin.pattern].guard),
        });
        builtins.collect()
    }

    /// The macros that tell of options which are neither the dialect's nor the target's.
    fn option_macros(&self) -> impl Iterator<Item = (&'static str, u8)> {
        let settings = &self.settings;
        let (independence, level) = settings.position_independence(self.target().system);
        let is_executable = independence == PositionIndependence::Executable;
        let (code, math) = (&settings.code, settings.math);
        let is_fast = settings.has_fast_math();
        let is_finite = math.finite_only.unwrap_or(is_fast);
        let conformance = if self.target().isa.flen() == 64 && !is_fast && !is_finite { 2 } else { 0 };
        let protector = settings.code.stack_protector;
        let macros = [
            ("__OPTIMIZE_SIZE__", 1, settings.code.for_size),
            ("__NO_INLINE__", 1, !settings.code.is_optimizing() || !settings.code.inline),
            ("__FAST_MATH__", 1, is_fast && is_finite && !code.trapping_math && !settings.dialect.math_errno),
            ("__NO_TRAPPING_MATH__", 1, !code.trapping_math),
            ("__SUPPORT_SNAN__", 1, settings.code.signaling_nans),
            ("__FINITE_MATH_ONLY__", is_finite.into(), true),
            ("__GCC_IEC_559", conformance, true),
            ("__GCC_IEC_559_COMPLEX", conformance, true),
            ("__pic__", level, level > 0),
            ("__PIC__", level, level > 0),
            ("__pie__", level, is_executable),
            ("__PIE__", level, is_executable),
            ("__EXCEPTIONS", 1, code.exceptions),
            ("__SANITIZE_ADDRESS__", 1, code.instrumentation.sanitizers.has(rcc_base::Sanitizers::KERNEL_ADDRESS)),
            ("__SSP__", 1, protector == StackProtector::Buffers),
            ("__SSP_ALL__", 2, protector == StackProtector::All),
            ("__SSP_STRONG__", 3, protector == StackProtector::Strong),
            ("__SSP_EXPLICIT__", 4, protector == StackProtector::Explicit),
            ("_REENTRANT", 1, settings.has_switch("pthread")),
        ];
        macros.into_iter().filter(|&(_, _, is_defined)| is_defined).map(|(name, value, _)| (name, value))
    }

    fn search_path(&self) -> SearchPath {
        let given = &self.settings.directories;
        let sysroot = self.settings.sysroot.as_ref().map_or(&b""[..], |root| root.as_os_str().as_bytes());
        let rooted = |directories: &[Vec<u8>]| -> Vec<_> {
            let in_sysroot =
                |path: &[u8]| Some([sysroot, path.strip_prefix(b"=").or(path.strip_prefix(b"$SYSROOT"))?].concat());
            directories.iter().map(|path| in_sysroot(path).unwrap_or_else(|| path.clone())).collect()
        };
        let directories_in =
            |variable| if self.settings.is_for_runtime { Vec::new() } else { directories_in(variable) };
        let mut system = [rooted(&given.system), directories_in("C_INCLUDE_PATH")].concat();
        if !given.omits_standard {
            system.push(EMBEDDED_DIRECTORY.into());
            system.extend(self.toolchain.libc.headers.iter().map(|path| path.as_os_str().as_bytes().to_vec()));
        }
        system.extend(rooted(&given.last));
        let path = SearchPath::new(
            &rooted(&given.quoted),
            &[rooted(&given.angled), directories_in("CPATH")].concat(),
            &system,
        );
        if self.settings.is_verbose {
            let lines = |paths: &[Vec<u8>]| {
                paths.iter().map(|path| format!(" {}\n", String::from_utf8_lossy(path))).collect::<String>()
            };
            let (quoted, angled) = (lines(path.directories().0), lines(path.directories().1));
            output::print_error(&format!(
                "#include \"...\" search starts here:\n{quoted}#include <...> search starts here:\n{angled}End of search list.\n"
            ));
        }
        path
    }

    /// The preprocessed text of `source`. Errors are left in `diagnostics`.
    pub fn preprocess(&self, source: &Source, style: PrintOptions, diagnostics: &Diagnostics) -> Result<Vec<u8>> {
        let options = self.preprocessor_options(source)?;
        let (mut text, headers) = Preprocessor::print(source.name(), source.read()?, &options, style, diagnostics);
        if !style.omit_line_markers && style.macros != MacroListing::Only {
            self.mark_descriptions(&mut text)?;
        }
        if !diagnostics.has_errors() {
            self.write_dependencies(source, &headers)?;
        }
        Ok(text)
    }

    /// Names each `-fmd` file and its digest in line markers. A compiler cache knows a compilation by this text and the
    /// files that it names, and would otherwise miss an edit to a description.
    fn mark_descriptions(&self, text: &mut Vec<u8>) -> Result {
        for path in self.description_files.iter().chain(&self.settings.defaults_file) {
            let contents = std::fs::read(path).map_err(|error| failure(path, &error))?;
            let digest =
                format!("<description {:016x}>", BuildHasherDefault::<DefaultHasher>::default().hash_one(contents));
            for name in [path.as_os_str().as_bytes(), digest.as_bytes()] {
                text.extend([b"# 1 ", &quoted(name)[..], b"\n"].concat());
            }
        }
        Ok(())
    }
}
