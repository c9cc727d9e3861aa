//! Tests of the command line: what rcc prints, which files it leaves, and what it asks of the linker.

use std::fs;
use std::path::Path;
use std::process::{Command, Output};

use libtest_mimic::Trial;
use tempfile::TempDir;

use crate::support::{binary, skip_for_lack_of};

const LINUX_LIBC: &str = "/usr/riscv64-linux-gnu/lib/crt1.o";
const PICOLIBC: &str = "/usr/lib/picolibc/riscv64-unknown-elf/picolibc.specs";
const QEMU: &str = "/usr/bin/qemu-riscv64";

/// A name, the installed files that the test needs, and the test.
type Case = (&'static str, &'static [&'static str], fn(&Folder));

const CASES: &[Case] = &[
    ("targets", &[], targets_follow_from_the_options),
    ("refusals", &[], faulty_options_are_refused),
    ("probes", &[], builds_can_probe_the_compiler),
    ("response-files", &[], response_files_are_split_as_by_gcc),
    ("dependencies", &[], rules_go_beside_the_output),
    ("caches", &[], preprocessed_text_changes_with_a_description),
    ("outputs", &[], a_failure_leaves_no_output),
    ("file-forms", &[], files_are_read_as_people_save_them),
    ("limits", &[], runaway_inputs_meet_a_limit),
    ("dates", &[], source_date_epoch_fixes_the_time),
    ("multilibs", &[PICOLIBC], the_best_compatible_multilib_is_chosen),
    ("picolibc", &[PICOLIBC], bare_metal_links_by_picolibcs_specs),
    ("linux", &[LINUX_LIBC, QEMU], linux_programs_link_and_run),
];

pub fn trials() -> Vec<Trial> {
    let trial = |&(name, needs, test): &Case| {
        Trial::ignorable_test(format!("driver/{name}"), move || {
            if let Some(missing) = needs.iter().find(|path| !Path::new(path).exists()) {
                return skip_for_lack_of(missing);
            }
            test(&Folder(tempfile::tempdir()?));
            Ok(libtest_mimic::Completion::Completed)
        })
    };
    CASES.iter().map(trial).collect()
}

/// A scratch folder in which commands run.
struct Folder(TempDir);

impl Folder {
    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.0.path().join(name), contents).unwrap();
    }

    fn read(&self, name: &str) -> Option<String> {
        fs::read_to_string(self.0.path().join(name)).ok()
    }

    fn command(&self, program: &Path, arguments: &str) -> Command {
        let mut command = Command::new(program);
        command.args(arguments.split_whitespace()).current_dir(&self.0).env_remove("SOURCE_DATE_EPOCH");
        command
    }

    fn rcc(&self, arguments: &str) -> Output {
        self.command(&binary("rcc"), arguments).output().unwrap()
    }

    /// All that a successful run prints, with its white space made single spaces.
    #[track_caller]
    fn prints(&self, arguments: &str) -> String {
        let output = self.rcc(arguments);
        let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        assert!(output.status.success(), "rcc {arguments}\n{text}");
        text.split_whitespace().collect::<Vec<_>>().join(" ")
    }

    #[track_caller]
    fn refuses(&self, arguments: &str, reason: &str) {
        let output = self.rcc(arguments);
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(1) && message.contains(reason), "rcc {arguments}\n{message}");
    }
}

fn preprocessed_text_changes_with_a_description(folder: &Folder) {
    folder.write("t.c", "int x;");
    let [before, after] = ["t0", "t1"].map(|register| {
        folder.write("my.md", format!("(define_register_class \"MINE\" \"{register}\")"));
        folder.prints("-E -fmd=my.md t.c")
    });
    assert!(before != after && after.contains("# 1 \"my.md\""), "{after}");
    folder.prints("-E -fmd=my.md t.c -o t.i");
    assert_eq!(folder.prints("-c -fmd=my.md t.i"), "");
}

fn targets_follow_from_the_options(folder: &Folder) {
    folder.write("t.c", "__riscv_xlen __riscv_flen __riscv_float_abi_soft __linux__");
    for (options, expected) in [
        ("", "64 64 __riscv_float_abi_soft 1"),
        ("-ffreestanding", "64 64 __riscv_float_abi_soft __linux__"),
        ("-mabi=lp64", "64 64 1 __linux__"),
        ("-march=rv32imafc", "32 32 __riscv_float_abi_soft __linux__"),
        ("-mabi=ilp32", "32 __riscv_flen 1 __linux__"),
        ("--target=riscv64-unknown-elf", "64 64 __riscv_float_abi_soft __linux__"),
        ("--target=riscv32-linux-gnu -mabi=ilp32 -march=rv32gc", "32 64 1 1"),
    ] {
        assert_eq!(folder.prints(&format!("-E -P -nostdinc t.c {options}")), expected, "{options}");
    }
    let alias = folder.0.path().join("riscv32-unknown-elf-rcc");
    std::os::unix::fs::symlink(binary("rcc"), &alias).unwrap();
    assert_eq!(folder.command(&alias, "-dumpmachine").output().unwrap().stdout, b"riscv32-unknown-elf\n");
}

fn faulty_options_are_refused(folder: &Folder) {
    for (options, reason) in [
        ("-fwarpv", "did you mean '-fwrapv'?"),
        ("-Wunsued-variable", "did you mean '-Wunused-variable'?"),
        ("-marhc=rv32i", "did you mean '-march=rv32i'?"),
        ("-fsanitize=address", "is not supported"),
        ("-march=rv32i -mabi=lp64", "needs rv64"),
        ("-march=rv32imac -mabi=ilp32d", "needs the D extension"),
        ("-mcmodel=huge", "medlow, medany"),
        ("--target=x86_64-linux-gnu", "not RISC-V"),
        ("-c x.c -o", "missing argument to '-o'"),
        ("-c x.c y.c -o x.o", "multiple files"),
        ("-c -", "-x is required"),
        ("-c absent.c", "absent.c: No such file"),
        ("", "no input files"),
    ] {
        folder.refuses(options, reason);
    }
}

fn builds_can_probe_the_compiler(folder: &Folder) {
    let harmless =
        "-pipe -g -fno-stack-protector -fno-tree-vectorize -Wno-such-warning -Wframe-larger-than=2048 --param x=1";
    assert_eq!(folder.prints(&format!("{harmless} -Werror -E -P -x c /dev/null")), "");
    assert_eq!(folder.prints("-dumpversion"), "12.2.0");
    assert!(folder.prints("-dM -E -").contains("#define __GNUC__ 12 "));
    folder.write("t.c", "#include <stdbool.h>\nbool");
    folder.refuses("-E -nostdinc t.c", "stdbool.h: No such file");
    let headers = folder.prints("-print-file-name=include");
    assert_eq!(folder.prints(&format!("-E -P -nostdinc -isystem {headers} t.c")), "_Bool");
}

fn response_files_are_split_as_by_gcc(folder: &Folder) {
    folder.write("my file.c", "A B C");
    folder.write("outer", "-E\r\n-P @inner my\\ file.c");
    folder.write("inner", r#"'-DA="a b"' "-DB=\"it's\"" -Wp,-DC=1,-UC"#);
    assert_eq!(folder.prints("@outer"), r#""a b" "it's" C"#);
    folder.write("loop", "@loop");
    folder.refuses("@loop", "name itself");
}

fn rules_go_beside_the_output(folder: &Folder) {
    folder.write("t.c", "#include \"a $.h\"\n#include <stddef.h>\n");
    folder.write("a $.h", "");
    folder.prints("-S -MMD -MP t.c -o out.s");
    assert_eq!(folder.read("out.d").unwrap(), "out.s: t.c a\\ $$.h\na\\ $$.h:\n");
    folder.prints("-fsyntax-only -Wp,-MMD,other.d t.c");
    assert_eq!(folder.read("other.d").unwrap(), "t.o: t.c a\\ $$.h\n");
}

fn a_failure_leaves_no_output(folder: &Folder) {
    folder.write("bad.c", "text\n#error no\n");
    folder.write("out.i", "stale");
    folder.refuses("-E bad.c -o out.i", "#error no");
    folder.refuses("-E bad.c -o ./bad.c", "same as output");
    let left: Vec<_> = fs::read_dir(&folder.0).unwrap().map(|entry| entry.unwrap().file_name()).collect();
    assert_eq!(left, ["bad.c"]);
    folder.write("good.c", "text");
    folder.prints("-E good.c -o /dev/null");
    folder.refuses("-E good.c -o /dev/full", "No space left");
}

fn files_are_read_as_people_save_them(folder: &Folder) {
    folder.write("t.c", b"\xef\xbb\xbf#define A 1 \\ \r\n2 // \xe9\r\nA\r__LINE__ ??=");
    assert_eq!(folder.prints("-E -P -trigraphs t.c"), "1 2 4 #");
    folder.write("t.c", b"\xff\xfei\0n\0t\0");
    folder.refuses("-E t.c", "UTF-16");
    folder.write("t.c", "int\u{a0}x;");
    folder.refuses("-fsyntax-only t.c", "t.c:1:4: error: stray '\u{a0}' (U+00A0) in program; this is a no-break space");
}

fn runaway_inputs_meet_a_limit(folder: &Folder) {
    let nested = |opener: &str, closer: &str| format!("{}1{}", opener.repeat(5000), closer.repeat(5000));
    for (source, reason) in [
        ("#include __FILE__\n#include __FILE__".to_owned(), "#include nested more than 200 deep"),
        (format!("#if {}\n#endif", nested("(", ")")), "nested more than 4096 deep"),
        (
            format!("#define F(x) x x x x x x x x\n{}", "F(".repeat(12) + &")".repeat(12)).replace("()", "(1)"),
            "exceeds the limit",
        ),
        ("#error\n".repeat(2000), "-fmax-errors=1000"),
    ] {
        folder.write("t.c", source);
        folder.refuses("-E t.c -o /dev/null", reason);
    }
}

fn source_date_epoch_fixes_the_time(folder: &Folder) {
    folder.write("t.c", "__DATE__ __TIME__ __TIMESTAMP__");
    let output = folder.command(&binary("rcc"), "-E -P t.c").env("SOURCE_DATE_EPOCH", "951868799").output().unwrap();
    assert_eq!(output.stdout, b"\"Feb 29 2000\" \"23:59:59\" \"Tue Feb 29 23:59:59 2000\"\n");
}

fn the_best_compatible_multilib_is_chosen(folder: &Folder) {
    for (options, expected) in [
        ("-march=rv32imac_zicsr_zba", "rv32imac/ilp32"),
        ("-march=rv32imc", "rv32im/ilp32"),
        ("-march=rv32ic", "rv32i/ilp32"),
        ("-march=rv32gc -mabi=ilp32", "rv32imac/ilp32"),
        ("-march=rv32ec", "rv32e/ilp32e"),
        ("-march=rv64gc --target=riscv64-unknown-elf", "."),
        ("-march=rv64g --target=riscv64-unknown-elf", "rv64iafd/lp64d"),
    ] {
        assert_eq!(folder.prints(&format!("-print-multi-directory {options}")), expected, "{options}");
    }
}

const RETURNS_42: &str = "#define VALUE 42\n.globl main\n.type main, @function\nmain: li a0, VALUE\nret\n";

fn bare_metal_links_by_picolibcs_specs(folder: &Folder) {
    folder.write("main.S", RETURNS_42);
    let line = folder.prints("-v -march=rv32imc --oslib=semihost --crt0=hosted main.S");
    for part in ["-Tpicolibc.ld", "/rv32im/ilp32/crt0-hosted.o", "-lc -lsemihost"] {
        assert!(line.contains(part), "{part} is not in {line}");
    }
    assert!(!folder.prints("-### -march=rv32imc -Wl,-T,own.ld main.S").contains("picolibc.ld"));
    assert!(!folder.prints("-### -march=rv32imc -nostdlib main.S").contains("crt0"));
}

fn linux_programs_link_and_run(folder: &Folder) {
    folder.write("main.S", RETURNS_42);
    folder.prints("-shared main.S -o libmain.so");
    for options in ["main.S", "-static main.S", "-pie -pthread main.S", "-L. -lmain -Wl,-rpath,."] {
        folder.prints(options);
        let status = folder.command(Path::new(QEMU), "-L /usr/riscv64-linux-gnu a.out").status().unwrap();
        assert_eq!(status.code(), Some(42), "{options}");
    }
    folder.refuses("--target=riscv32-linux-gnu main.S", "no installed library suits");
}
