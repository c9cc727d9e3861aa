//! `rcc-objdump`: disassembles RISC-V ELF files from the machine description.

use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{ArgGroup, Parser, ValueEnum};
use object::read::archive::ArchiveFile;
use object::{Object, ObjectSection};

use rcc_asm::{ListingOptions, list_object};
use rcc_base::{Diagnostics, describe_io_error};
use rcc_machine::{Machine, Target, TargetMachine, arch_attribute};

#[derive(Parser)]
#[command(
    name = "rcc-objdump",
    version,
    about = "Disassembles RISC-V objects, archives and programs, with any instructions that a description adds"
)]
#[command(group(ArgGroup::new("action").required(true).multiple(true)))]
struct Arguments {
    /// Disassemble the sections that hold code
    #[arg(short = 'd', group = "action")]
    code: bool,
    /// The same, or only the function of this name; may be repeated
    #[arg(long, group = "action", value_name = "NAME", num_args = 0..=1, require_equals = true)]
    disassemble: Vec<String>,
    /// Disassemble, with the source among the instructions
    #[arg(short = 'S', long, group = "action")]
    source: bool,
    /// Show the file and line that instructions came from
    #[arg(short, long)]
    line_numbers: bool,
    /// Begin at this address
    #[arg(long, value_name = "ADDRESS", value_parser = address)]
    start_address: Option<u64>,
    /// End before this address
    #[arg(long, value_name = "ADDRESS", value_parser = address)]
    stop_address: Option<u64>,
    /// Accepted for GNU objdump's sake: lines are never cut short
    #[arg(short, long)]
    wide: bool,
    /// Likewise: zeros are always shown
    #[arg(short = 'z', long)]
    disassemble_zeroes: bool,
    /// Disassemble every section
    #[arg(short = 'D', long, group = "action")]
    disassemble_all: bool,
    /// Show relocations among the instructions
    #[arg(short, long)]
    reloc: bool,
    /// Show only this section; may be repeated
    #[arg(short = 'j', long, value_name = "NAME")]
    section: Vec<String>,
    #[arg(short = 'M', long, value_name = "OPTION", value_delimiter = ',')]
    disassembler_options: Vec<Style>,
    /// Leave out the instructions' bits
    #[arg(long)]
    no_show_raw_insn: bool,
    /// Decode this instruction set, rather than the one that the file states
    #[arg(long, value_name = "ISA")]
    march: Option<String>,
    /// Load a machine description; also spelled -fmd=FILE
    #[arg(long, value_name = "FILE")]
    md: Vec<PathBuf>,
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Style {
    /// Show instructions as they are encoded: `c.addi`, not `addi`, and `jalr`, not `ret`
    NoAliases,
}

fn address(text: &str) -> Result<u64, std::num::ParseIntError> {
    text.strip_prefix("0x").map_or_else(|| text.parse(), |digits| u64::from_str_radix(digits, 16))
}

pub fn main() -> ExitCode {
    let arguments: Arguments = crate::manual::parse(rcc_tables::arguments());
    let diagnostics = Diagnostics::default();
    let loaded = rcc_tables::load(&arguments.md, &diagnostics);
    eprint!("{}", diagnostics.take_output());
    let Some((machine, given)) = loaded else { return ExitCode::FAILURE };
    let options = ListingOptions {
        all_sections: arguments.disassemble_all,
        sections: arguments.section,
        shows_relocations: arguments.reloc,
        hides_bytes: arguments.no_show_raw_insn,
        hides_aliases: arguments.disassembler_options.contains(&Style::NoAliases),
        shows_lines: arguments.line_numbers,
        shows_source: arguments.source,
        functions: arguments.disassemble,
        start_address: arguments.start_address,
        stop_address: arguments.stop_address,
        arch: arguments.march,
    };
    let (mut out, mut status) = (io::BufWriter::new(io::stdout().lock()), ExitCode::SUCCESS);
    for path in &arguments.files {
        match list_file(&mut out, path, (&machine, &given), &options).and_then(|()| out.flush()) {
            Err(error) if error.kind() == ErrorKind::BrokenPipe => break,
            Err(error) => {
                eprintln!("rcc-objdump: error: {}: {}", path.display(), describe_io_error(&error));
                status = ExitCode::FAILURE;
            }
            Ok(()) => {}
        }
    }
    status
}

/// The machine with the descriptions of the command line, and those.
type Given<'a> = (&'a Machine, &'a rcc_gen::Description);

fn list_file(out: &mut dyn Write, path: &Path, machine: Given, options: &ListingOptions) -> io::Result<()> {
    let data = std::fs::read(path)?;
    let Ok(archive) = ArchiveFile::parse(&*data) else {
        return list(out, &path.to_string_lossy(), &data, machine, options);
    };
    writeln!(out, "In archive {}:", path.display())?;
    for member in archive.members() {
        let (name, data) =
            member.and_then(|member| Ok((member.name(), member.data(&*data)?))).map_err(io::Error::other)?;
        list(out, &String::from_utf8_lossy(name), data, machine, options)?;
    }
    Ok(())
}

/// Lists one ELF file, with the descriptions that it carries and those of any vendors' extensions that it names.
fn list(
    out: &mut dyn Write,
    name: &str,
    data: &[u8],
    (machine, given): Given,
    options: &ListingOptions,
) -> io::Result<()> {
    let stated = || arch_attribute(object::File::parse(data).ok()?.section_by_name(".riscv.attributes")?.data().ok()?);
    let mut machine = crate::descriptions::with_carried(machine, given, &[data]).map_err(io::Error::other)?;
    rcc_tables::load_vendors(
        &mut machine,
        options.arch.as_deref().or_else(stated).unwrap_or_default(),
        &Diagnostics::default(),
    );
    list_object(out, (name, data), &machine, |isa| TargetMachine::new(&machine, Target::bare(isa)), options)
}
