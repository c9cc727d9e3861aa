//! Makes the programs quick to start, which is a fifth of a small compilation or link.
//!
//! They have fixed addresses, so that their tables need no relocating. They hold the C library where the system has it as an
//! archive, and at least their own unwinder. In `rcc`, the code that most compilations run lies together, on few pages.

use std::path::PathBuf;
use std::process::Command;
use std::{env, fs, io};

const HOT_CODE: &str = "dist/hot-code.ld";

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rerun-if-changed={HOT_CODE}");
    println!("cargo::rerun-if-env-changed=RCC_SHARED_LIBC");
    println!("cargo::rustc-check-cfg=cfg(gathers_hot_code)");
    if !variable("TARGET").ends_with("linux-gnu") {
        return Ok(());
    }
    println!("cargo::rustc-link-arg-bins=-no-pie");
    println!("cargo::rustc-link-arg-bins=-Wl,-z,now");
    if variable("PROFILE") == "release" {
        println!("cargo::rustc-link-arg-bin=rcc=-T{}/{HOT_CODE}", variable("CARGO_MANIFEST_DIR"));
        println!("cargo::rustc-cfg=gathers_hot_code");
    }
    if variable("CARGO_CFG_TARGET_FEATURE").contains("crt-static") {
        Ok(())
    } else if env::var_os("RCC_SHARED_LIBC").is_none() && has_static_library() {
        link_statically()
    } else {
        println!("cargo::rustc-link-arg-bins=-Wl,--push-state,--whole-archive,-l:libgcc_eh.a,--pop-state");
        Ok(())
    }
}

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_default()
}

fn has_static_library() -> bool {
    // Of a file that it does not find, the compiler prints the bare name.
    let is_found = |name| {
        let answer = Command::new("cc").arg(format!("-print-file-name={name}")).output();
        answer.is_ok_and(|answer| answer.stdout.starts_with(b"/"))
    };
    variable("HOST") == variable("TARGET") && is_found("libc.a") && is_found("libm.a")
}

/// Cargo can ask for `crt-static` only in every crate, and a macro's crate refuses it. So the linker is given scripts in place of
/// the shared libraries that rustc names.
fn link_statically() -> io::Result<()> {
    let folder = PathBuf::from(variable("OUT_DIR"));
    for (shared, archives) in
        [("c", "-l:libc.a -l:libgcc.a -l:libgcc_eh.a"), ("m", "-l:libm.a"), ("gcc_s", "-l:libgcc_eh.a")]
    {
        fs::write(folder.join(format!("lib{shared}.so")), format!("GROUP({archives})\n"))?;
    }
    for program in ["rcc", "rcc-ld"] {
        println!("cargo::rustc-link-arg-bin={program}=-static");
        println!("cargo::rustc-link-arg-bin={program}=-L{}", folder.display());
    }
    Ok(())
}
