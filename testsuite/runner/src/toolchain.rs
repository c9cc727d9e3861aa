//! Links and runs programs with Debian's cross toolchains and QEMU.
//!
//! Linking is most of the cost of a small test. So glibc is linked dynamically, and the linker is called directly, with
//! the command line that GCC printed when first asked about that target and those options.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use crate::process::{self, find_program};
use crate::{Target, split_options, tcl};

const GLIBC: &str = "/usr/riscv64-linux-gnu";
const PICOLIBC: &str = "/usr/lib/picolibc/riscv64-unknown-elf";
const START_SOURCE: &str = include_str!("../start.c");
const SETUP_LIMIT: Duration = Duration::from_secs(300);

/// Holds the place of the object files in a linker command.
const OBJECTS: &str = "OBJECTS";

/// Extensions that QEMU leaves off, with the properties that turn them on.
const CPU_PROPERTIES: [(&str, &str); 8] = [
    ("v", "v=true,vext_spec=v1.0,rvv_ta_all_1s=true,rvv_ma_all_1s=true"),
    ("zfh", "Zfh=true"),
    ("zfhmin", "Zfhmin=true"),
    ("zbkb", "zbkb=true"),
    ("zbkc", "zbkc=true"),
    ("zbkx", "zbkx=true"),
    ("zfinx", "g=false,f=false,d=false,zfinx=true"),
    ("zdinx", "g=false,f=false,d=false,zfinx=true,zdinx=true"),
];

pub fn gcc(target: &Target) -> &'static str {
    if target.linux { "riscv64-linux-gnu-gcc" } else { "riscv64-unknown-elf-gcc" }
}

pub fn headers(target: &Target) -> PathBuf {
    Path::new(if target.linux { GLIBC } else { PICOLIBC }).join("include")
}

fn qemu(target: &Target) -> String {
    format!("qemu-riscv{}", target.xlen())
}

/// The Debian package to install for the C library, if it is absent.
pub fn missing_library(target: &Target) -> Option<&'static str> {
    let package = if target.linux { "libc6-dev-riscv64-cross" } else { "picolibc-riscv64-unknown-elf" };
    (!headers(target).join("stdio.h").exists()).then_some(package)
}

/// Likewise for GCC, with its assembler and linker.
pub fn missing_gcc(target: &Target) -> Option<&'static str> {
    let package = if target.linux { "gcc-riscv64-linux-gnu" } else { "gcc-riscv64-unknown-elf" };
    find_program(gcc(target)).is_none().then_some(package)
}

pub fn missing_emulator(target: &Target) -> Option<&'static str> {
    find_program(&qemu(target)).is_none().then_some("qemu-user")
}

/// Whether an option is for the linker alone.
pub fn is_link_option(option: &str) -> bool {
    ["-static", "-shared", "-pie", "-no-pie", "-rdynamic", "-nostdlib", "-nostartfiles"].contains(&option)
        || ["-l", "-L", "-Wl,"].iter().any(|prefix| option.starts_with(prefix))
}

/// The command that runs `program`.
pub fn emulator(target: &Target, program: &Path) -> Command {
    let mut command = Command::new(qemu(target));
    if target.linux {
        // The host's cache of libraries may list those of another glibc.
        command.args(["-L", GLIBC, "-E", &format!("LD_LIBRARY_PATH={GLIBC}/lib")]);
    }
    let properties: Vec<&str> = CPU_PROPERTIES.iter().filter(|(name, _)| target.has(name)).map(|row| row.1).collect();
    if !properties.is_empty() {
        command.arg("-cpu").arg(format!("rv{},{}", target.xlen(), properties.join(",")));
    }
    command.arg(program);
    command
}

type LinkSetting = (Target, Vec<String>);

#[derive(Default)]
pub struct Linker {
    lines: Mutex<HashMap<LinkSetting, Vec<String>>>,
}

impl Linker {
    /// The command that makes `program`. Of `options`, it heeds those that are for the linker.
    pub fn command(
        &self,
        target: &Target,
        options: &[String],
        objects: &[String],
        program: &str,
    ) -> io::Result<Command> {
        let setting = (target.clone(), options.iter().filter(|option| is_link_option(option)).cloned().collect());
        let mut lines = self.lines.lock().unwrap_or_else(PoisonError::into_inner);
        if !lines.contains_key(&setting) {
            lines.insert(setting.clone(), linker_arguments(target, &setting.1)?);
        }
        let mut command = Command::new(gcc(target).replace("gcc", "ld"));
        for argument in &lines[&setting] {
            command.args(if argument == OBJECTS { objects } else { std::slice::from_ref(argument) });
        }
        command.args(["-o", program]);
        Ok(command)
    }
}

fn linker_arguments(target: &Target, options: &[String]) -> io::Result<Vec<String>> {
    let mut command = Command::new(gcc(target));
    command.args(["-###", "-fno-use-linker-plugin", &format!("-Wl,{OBJECTS}")]);
    let has = |name: &str| options.iter().any(|option| option == name);
    if target.linux {
        command.args((!has("-pie") && !has("-shared")).then_some("-no-pie")).args(options);
        // Trampolines need an executable stack. On bare metal it always is.
        command.args(["-Wl,--no-warn-execstack", "-lm", "-latomic"]);
    } else {
        let library = multilib(target)?;
        command.args(library.options()).args(["-nostdlib", "-Wl,--no-warn-rwx-segments,-z,execstack"]).args(options);
        if !has("-nostdlib") && !has("-nostartfiles") {
            command.arg(start_object(&library)?);
        }
        command.arg(format!("-L{PICOLIBC}/lib/release/{}/{}", library.arch, library.abi));
        command.args(split_options("-Wl,--start-group -lc -lgcc -Wl,--end-group"));
    }
    let output = run_setup(command)?;
    let line = output.lines().rfind(|line| line.starts_with(' ') && line.contains(OBJECTS));
    let words = line.and_then(|line| tcl::list(line).ok());
    Ok(words.ok_or_else(|| io::Error::other(format!("GCC printed no linker command:\n{output}")))?.split_off(1))
}

/// The richest build of picolibc that uses only the target's instructions. GCC's own choice is often of another ABI.
fn multilib(target: &Target) -> io::Result<Target> {
    let folders = Path::new(PICOLIBC).join("lib/release").read_dir()?.flatten();
    let fits = |arch: &String| {
        let letters = arch.strip_prefix(&format!("rv{}", target.xlen()));
        letters.is_some_and(|letters| letters.chars().skip(1).all(|letter| target.has(&letter.to_string())))
    };
    let with_abi = folders.filter(|folder| folder.path().join(&target.abi).is_dir());
    let arch = with_abi.filter_map(|folder| folder.file_name().into_string().ok()).filter(fits);
    let arch = arch.max_by_key(|arch| (arch.contains('m'), arch.len(), arch.clone()));
    let arch = arch.ok_or_else(|| io::Error::other(format!("picolibc has no build for {target}")))?;
    Ok(Target { arch, ..target.clone() })
}

/// The start-up code for a multilib, built on first use and kept in the user's cache.
fn start_object(library: &Target) -> io::Result<PathBuf> {
    let mut hasher = DefaultHasher::new();
    (START_SOURCE, Path::new(PICOLIBC).join("include/picolibc.h").metadata()?.modified()?).hash(&mut hasher);
    let home_cache = || std::env::home_dir().map_or_else(std::env::temp_dir, |home| home.join(".cache"));
    let cache = std::env::var_os("XDG_CACHE_HOME").map_or_else(home_cache, PathBuf::from).join("rcc-test");
    let object = cache.join(format!("start-{}-{}-{:x}.o", library.arch, library.abi, hasher.finish()));
    if !object.exists() {
        std::fs::create_dir_all(&cache)?;
        let scratch = tempfile::tempdir_in(&cache)?;
        std::fs::write(scratch.path().join("start.c"), START_SOURCE)?;
        let mut command = Command::new(gcc(library));
        command.current_dir(&scratch).args(library.options()).arg("-isystem").arg(headers(library));
        command.args(["-O2", "-c", "start.c"]);
        run_setup(command)?;
        // Another runner may be doing the same; a rename is atomic.
        std::fs::rename(scratch.path().join("start.o"), &object)?;
    }
    Ok(object)
}

fn run_setup(command: Command) -> io::Result<String> {
    let line = process::command_line(&command);
    let finished = process::run(command, SETUP_LIMIT)?;
    if finished.succeeded() { Ok(finished.output) } else { Err(io::Error::other(format!("{line}\n{finished}"))) }
}
