//! `rcc-md`: the machine description explains itself.

use std::ffi::OsString;
use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, Subcommand, ValueEnum};
use rcc_base::{Diagnostics, Location};
use rcc_explore::hardware::{self, Interface, Product, USUAL_DELAY};
use rcc_explore::propose::{Limits, propose};
use rcc_gen::Description;
use rcc_machine::{Abi, CodeModel, Machine, PositionIndependence, System, Target, TargetMachine};
use rcc_tables::MACHINE;

use crate::report;

#[derive(Parser)]
#[command(name = "rcc-md", version, about = "Reads, checks and explains machine descriptions")]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// The target to answer for. -march=ARCH also works.
    #[arg(long, global = true, value_name = "ARCH")]
    march: Option<String>,
    /// Extend the built-in description with a file first. -fmd=FILE also works.
    #[arg(long, global = true, value_name = "FILE")]
    fmd: Vec<PathBuf>,
}

#[derive(Subcommand)]
enum Command {
    /// Print the kind and name of each definition, after includes and iterators. Works on any GCC port.
    List { file: PathBuf },
    /// Validate a file, and say whether the optimizer's canonical form can reach each of its patterns.
    Check { file: PathBuf },
    /// Say what a constraint accepts, and where it is defined.
    Explain { constraint: String },
    /// Show an opcode's or a pattern's operands, properties and encoding.
    Show { name: String },
    /// Print a file's expanded definitions and the rows that it adds, or all the built-in tables, as S-expressions.
    Dump {
        file: Option<PathBuf>,
        /// The file is a whole description, and does not extend the built-in one.
        #[arg(long, requires = "file")]
        standalone: bool,
    },
    /// Find the new instructions that speed a program up most, and write them as a description.
    Propose {
        /// The most registers that an instruction may read.
        #[arg(long, default_value_t = 2, value_parser = clap::value_parser!(u8).range(1..=3))]
        inputs: u8,
        /// The most instructions.
        #[arg(long, default_value_t = 4, value_parser = clap::value_parser!(u8).range(1..=32))]
        count: u8,
        /// The most gates on the longest path of one cycle. A slower instruction takes several.
        #[arg(long, value_name = "GATES", default_value_t = USUAL_DELAY)]
        delay: u32,
        /// The most gates of all the instructions together.
        #[arg(long, value_name = "GATES")]
        area: Option<u32>,
        /// Where the description goes. Any models go beside it, in a file whose name ends in -models.h.
        #[arg(short, long, value_name = "FILE", default_value = "found.md")]
        output: PathBuf,
        /// A compile_commands.json, all of whose files are compiled. The arguments then link the objects.
        #[arg(short, long, value_name = "FILE")]
        project: Option<PathBuf>,
        /// The arguments with which rcc builds the program.
        #[arg(last = true, required_unless_present = "project")]
        arguments: Vec<OsString>,
    },
    /// Print a description's instructions as Verilog, as a test bench for that, or as a header for another compiler.
    Export {
        form: Form,
        file: PathBuf,
        /// The most gates on the longest path of one cycle.
        #[arg(long, value_name = "GATES", default_value_t = USUAL_DELAY)]
        delay: u32,
    },
    /// Write a reference page in Markdown.
    Doc { page: Page },
    /// Check that each pattern's instructions do what its RTL says: those of the files, or else the built-in ones.
    Verify {
        files: Vec<PathBuf>,
        /// Give the verdict on every pattern, and not only on the wrong ones.
        #[arg(long, short)]
        verbose: bool,
    },
}

#[derive(Clone, Copy, ValueEnum)]
enum Page {
    Constraints,
    Instructions,
    Operations,
}

#[derive(Clone, Copy, ValueEnum)]
enum Form {
    Pcpi,
    PcpiBench,
    Cfu,
    CfuBench,
    Header,
}

pub fn main() -> ExitCode {
    // The compiler's spellings have one dash.
    let mut are_options_over = false;
    let arguments: Arguments = crate::manual::parse(std::env::args_os().map(move |word| {
        are_options_over |= word == "--";
        match word.to_str() {
            Some(text) if !are_options_over && (text.starts_with("-march=") || text.starts_with("-fmd=")) => {
                format!("-{text}").into()
            }
            _ => word,
        }
    }));
    let diagnostics = Diagnostics::default();
    match run(&arguments, &diagnostics) {
        // A reader that stops early, as `head` does, is no failure.
        Ok(text) if !diagnostics.has_errors() => drop(std::io::stdout().write_all(text.as_bytes())),
        Ok(_) => {}
        Err(message) => diagnostics.error(Location::NONE, message),
    }
    eprint!("{}", diagnostics.take_output());
    if diagnostics.has_errors() { ExitCode::FAILURE } else { ExitCode::SUCCESS }
}

/// What to print, which counts for nothing if `diagnostics` then has errors.
fn run(arguments: &Arguments, diagnostics: &Diagnostics) -> Result<String, String> {
    let Some((mut base, _)) = rcc_tables::load(&arguments.fmd, diagnostics) else { return Ok(String::new()) };
    rcc_tables::load_vendors(&mut base, arguments.march.as_deref().unwrap_or_default(), diagnostics);
    let for_target = |machine| target_machine(machine, arguments.march.as_deref().unwrap_or("rv64gc"));
    match &arguments.command {
        Command::List { file } => Ok(list(file, diagnostics)),
        Command::Check { file } => {
            let mut machine = (*base).clone();
            let description = rcc_gen::load(&mut machine, file, diagnostics);
            if diagnostics.has_errors() {
                return Ok(String::new());
            }
            let chosen = target_to_check(&machine, &base, arguments.march.as_deref())?.target;
            rcc_model::settle(&mut machine, &chosen, diagnostics);
            let target = TargetMachine::new(&machine, chosen);
            rcc_gen::check_overlaps(&target, &description, diagnostics);
            if diagnostics.has_errors() {
                return Ok(String::new());
            }
            rcc_model::try_out(&target, base.models.len(), diagnostics);
            rcc_model::check_prototypes(&target, base.described_builtins.len(), diagnostics);
            let by_meaning = rcc_meaning::catalogue::verdicts(&target);
            Ok(report::check(&target, base.patterns.len(), &by_meaning)
                + &rcc_gen::note_standard_overlaps(&target, base.opcodes.len()))
        }
        Command::Propose { inputs, count, delay, area, output, project, arguments } => {
            let (inputs, count) = (usize::from(*inputs), usize::from(*count));
            propose(
                project.as_deref(),
                arguments,
                &Limits { inputs, count, delay: *delay, area: area.unwrap_or(u32::MAX) },
                output,
            )
        }
        Command::Export { form, file, delay } => {
            let product = match form {
                Form::Pcpi => Product::Unit(Interface::Pcpi),
                Form::PcpiBench => Product::Bench(Interface::Pcpi),
                Form::Cfu => Product::Unit(Interface::Cfu),
                Form::CfuBench => Product::Bench(Interface::Cfu),
                Form::Header => Product::Header,
            };
            let target = target_machine(&base, arguments.march.as_deref().unwrap_or("rv32im"))?.target;
            hardware::export(product, (file, &base), &target, *delay, diagnostics)
        }
        Command::Explain { constraint } => report::explain(&for_target(&base)?, constraint),
        Command::Show { name } => report::show(&for_target(&base)?, name),
        Command::Dump { file: None, .. } => Ok(report::dump(&Description::default(), &base, &Machine::default())),
        Command::Dump { file: Some(file), standalone } => {
            let base = if *standalone { &Machine::default() } else { &*base };
            let mut machine = base.clone();
            let description = rcc_gen::load(&mut machine, file, diagnostics);
            Ok(report::dump(&description, &machine, base))
        }
        Command::Verify { files, verbose } => {
            let mut machine = (*base).clone();
            for file in files {
                rcc_gen::load(&mut machine, file, diagnostics);
                if diagnostics.has_errors() {
                    return Ok(String::new());
                }
            }
            let only = arguments.march.as_deref().map(|arch| target_machine(&machine, arch)).transpose()?;
            let first = if files.is_empty() { (0, 0) } else { (base.patterns.len(), base.models.len()) };
            let (report, is_right) =
                crate::verify::verify(&machine, first, only.map(|only| only.target.isa), *verbose, diagnostics);
            print!("{report}");
            if is_right { Ok(String::new()) } else { Err("some patterns are wrong".to_owned()) }
        }
        Command::Doc { page: Page::Constraints } => Ok(report::constraint_reference(&base)),
        Command::Doc { page: Page::Operations } => Ok(report::operation_reference(&base)),
        Command::Doc { page: Page::Instructions } => Ok(report::instruction_reference(&base)),
    }
}

/// The file is read with the built-in iterators in scope, which its own may shadow.
fn list(file: &std::path::Path, diagnostics: &Diagnostics) -> String {
    let line = |definition: &rcc_gen::syntax::Node| match definition.definition_name() {
        Some(name) => format!("{} {name}\n", definition.head()),
        None => format!("{}\n", definition.head()),
    };
    let mut scope = MACHINE.clone();
    scope.constants = Default::default();
    rcc_gen::read(&mut scope, file, diagnostics).definitions.iter().map(line).collect()
}

/// The given target, or else the usual one of the XLEN for which the file has the most to say.
fn target_to_check<'m>(machine: &'m Machine, base: &Machine, arch: Option<&str>) -> Result<TargetMachine<'m>, String> {
    let (narrow, wide) =
        (target_machine(machine, arch.unwrap_or("rv32gc"))?, target_machine(machine, arch.unwrap_or("rv64gc"))?);
    let enabled = |target: &TargetMachine| {
        machine.opcodes[base.opcodes.len()..].iter().filter(|opcode| target.holds(opcode.guard)).count()
    };
    Ok(if enabled(&narrow) > enabled(&wide) { narrow } else { wide })
}

fn target_machine<'m>(machine: &'m Machine, arch: &str) -> Result<TargetMachine<'m>, String> {
    let isa = machine.parse_arch(arch).map_err(|message| format!("-march={arch}: {message}"))?;
    let fits = |abi: &Abi| (abi.xlen(), abi.flen()) == (isa.xlen, isa.flen()) && abi.is_embedded() == isa.has("e");
    let abi = Abi::ALL.into_iter().find(fits).unwrap_or(if isa.xlen == 64 { Abi::Lp64 } else { Abi::Ilp32e });
    let (system, code_model, position_independence) =
        (System::BareMetal, CodeModel::Medlow, PositionIndependence::None);
    Ok(TargetMachine::new(
        machine,
        Target { abi, system, code_model, position_independence, strict_alignment: false, ..Target::bare(isa) },
    ))
}
