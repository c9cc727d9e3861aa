//! Runs a program in the simulator and reports how it ended, for `rcc-sim` and `rcc -run`.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use rcc_base::Diagnostics;
use rcc_machine::{Decoded, Isa, Machine, Register, Target, TargetMachine};
use rcc_simulator::{
    Board, Boot, Hart, Image, Listener, Observer, Program, Settings, Simulator, Source, commit_log, parse_size,
};
use rcc_tables::load_vendors;

use crate::descriptions::with_carried;

/// Programs often switch these on for a few instructions, which their attributes then do not mention.
const ALWAYS_SIMULATED: &str = "+zicsr,+zifencei,+zba,+zbb,+zbc,+zbs,+zicond";
/// What QEMU's `virt` has, whatever the program was built for.
const ON_VIRT: [&str; 5] = ["+m", "+a", "+f", "+d", "+c"];
const USUAL_MEMORY: u64 = 128 << 20;

#[derive(clap::Args, Default)]
pub struct Options {
    /// What `-fmd` has loaded.
    #[arg(skip)]
    pub given: rcc_gen::Description,

    /// Simulate exactly this instruction set, rather than the one that the program's attributes state
    #[arg(long, value_name = "ISA")]
    pub march: Option<String>,
    /// Take latencies from this core
    #[arg(long, value_name = "CORE")]
    pub mtune: Option<String>,
    /// The bits in a vector register [default: 128, or the least that the instruction set allows]
    #[arg(long, value_name = "BITS")]
    pub vlen: Option<u32>,
    /// Print each instruction, and the registers that it writes, to standard error
    #[arg(long)]
    pub trace: bool,
    /// Write each instruction and its effects to this file, as Spike's --log-commits does
    #[arg(long, value_name = "FILE")]
    pub log_commits: Option<PathBuf>,
    /// Print instructions and modelled cycles, by function, by opcode and by line, to standard error
    #[arg(long)]
    pub profile: bool,
    /// Write the profile, with its calls, to this file, for KCachegrind or callgrind_annotate
    #[arg(long, value_name = "FILE")]
    pub callgrind: Option<PathBuf>,
    /// Stop with status 124 once this many instructions have run
    #[arg(long, value_name = "COUNT")]
    pub limit: Option<u64>,
    /// Let the program use the files in this folder; without it, the program can open none
    #[arg(long, value_name = "FOLDER")]
    pub allow: Vec<PathBuf>,
    /// Wait for GDB on this port of the loopback address, or on this Unix socket
    #[arg(long, value_name = "PORT|SOCKET")]
    pub gdb: Option<String>,
    /// Take functions and lines from this ELF file too, as for a kernel that is loaded as plain bytes
    #[arg(long, value_name = "FILE")]
    pub symbols: Vec<PathBuf>,
    /// Make no code for the host, which is several times slower
    #[arg(long)]
    pub interpret: bool,
    #[command(flatten)]
    pub board: BoardOptions,
}

#[derive(clap::Args, Default)]
#[command(next_help_heading = "Boards")]
pub struct BoardOptions {
    /// Run on a board: QEMU's `virt`, or the one that this file describes
    #[arg(long, value_name = "virt|FILE")]
    pub machine: Option<PathBuf>,
    /// The size of virt's RAM, in mebibytes or with K, M or G [default: 128M]
    #[arg(long, value_name = "SIZE", requires = "machine", value_parser = parse_memory)]
    pub memory: Option<u64>,
    /// The number of harts
    #[arg(long, visible_alias = "smp", value_name = "COUNT", requires = "machine")]
    pub harts: Option<u64>,
    /// The firmware, or `none`; on virt, the default is the OpenSBI that is installed
    #[arg(long, value_name = "FILE", requires = "machine")]
    pub bios: Option<PathBuf>,
    /// What the firmware is to start in supervisor mode
    #[arg(long, value_name = "FILE", requires = "machine")]
    pub kernel: Option<PathBuf>,
    /// The kernel's initial RAM disk
    #[arg(long, value_name = "FILE", requires = "kernel")]
    pub initrd: Option<PathBuf>,
    /// The kernel's command line
    #[arg(long, value_name = "TEXT", requires = "kernel", allow_hyphen_values = true)]
    pub append: Option<String>,
    /// Attach a copy of this image as a virtio disk; the file is never changed
    #[arg(long, value_name = "FILE", requires = "machine")]
    pub drive: Vec<PathBuf>,
}

fn parse_memory(text: &str) -> Result<u64, String> {
    if text.bytes().all(|byte| byte.is_ascii_digit()) { parse_size(&format!("{text}M")) } else { parse_size(text) }
}

fn cannot_run(path: &Path, reason: impl std::fmt::Display) -> String {
    format!("cannot run '{}': {reason}", path.display())
}

fn read(path: &Path) -> Result<Vec<u8>, String> {
    std::fs::read(path).map_err(|error| format!("cannot read '{}': {error}", path.display()))
}

fn create(path: &Path) -> Result<File, String> {
    File::create(path).map_err(|error| format!("cannot write '{}': {error}", path.display()))
}

/// A file to load, which need not be an ELF file.
struct Input {
    path: PathBuf,
    bytes: Vec<u8>,
}

impl Input {
    fn read(path: &Path) -> Result<Input, String> {
        Ok(Input { path: path.to_owned(), bytes: std::fs::read(path).map_err(|error| cannot_run(path, error))? })
    }

    fn program(&self) -> Result<Program<'_>, String> {
        Program::parse(&self.bytes).map_err(|reason| cannot_run(&self.path, reason))
    }

    fn program_if_any(&self) -> Result<Option<Program<'_>>, String> {
        if self.bytes.starts_with(&object::elf::ELFMAG) { self.program().map(Some) } else { Ok(None) }
    }

    fn image<'d>(&'d self, program: &'d Option<Program<'d>>) -> Image<'d> {
        Image { name: self.path.display().to_string(), bytes: &self.bytes, program: program.as_ref() }
    }
}

/// Returns the program's exit status, or why it could not be started.
pub fn run(machine: &Machine, path: &Path, arguments: &[String], options: &Options) -> Result<u8, String> {
    let input = Input::read(path)?;
    let program = input.program()?;
    let machine = with_carried(machine, &options.given, &[&input.bytes]).map_err(|reason| cannot_run(path, reason))?;
    let described = describe(&machine, &[&program], options);
    let isa = instruction_set(&described, &[&program], options, false).map_err(|reason| cannot_run(path, reason))?;
    let machine = tuned(&described, isa, options)?;
    let simulator = Simulator::new(&machine, &program, &settings(path, arguments, options));
    conduct(simulator.map_err(|reason| cannot_run(path, reason))?, &[&program], options)
}

/// Runs on the board that `name` means. A program, if there is one, is the firmware.
pub fn run_board(machine: &Machine, name: &Path, command: &[String], options: &Options) -> Result<u8, String> {
    let (choices, is_virt) = (&options.board, name == Path::new("virt"));
    let board = board(name, choices)?;
    let kernel = choices.kernel.as_deref().map(Input::read).transpose()?;
    let kernel_program = kernel.as_ref().map_or(Ok(None), Input::program_if_any)?;
    let firmware = match (command.first(), choices.bios.as_deref().map(|path| (path, path.to_str()))) {
        (Some(program), None | Some((_, Some("none")))) => Some(PathBuf::from(program)),
        (Some(_), Some(_)) => return Err("the program is the firmware; with --bios, name it by --kernel".to_owned()),
        (None, None | Some((_, Some("default")))) if is_virt => {
            let is_rv32 = options.march.as_ref().is_some_and(|arch| arch.starts_with("rv32"));
            Some(open_sbi(kernel_program.as_ref().map_or(if is_rv32 { 32 } else { 64 }, |program| program.xlen))?)
        }
        (None, None | Some((_, Some("none")))) => None,
        (None, Some((path, _))) => Some(path.to_owned()),
    };
    let firmware = firmware.as_deref().map(Input::read).transpose()?;
    let firmware_program = firmware.as_ref().map_or(Ok(None), Input::program_if_any)?;
    let initrd = choices.initrd.as_deref().map(Input::read).transpose()?;

    let programs: Vec<&Program> = kernel_program.iter().chain(&firmware_program).collect();
    let files: Vec<&[u8]> = kernel.iter().chain(&firmware).map(|input| &input.bytes[..]).collect();
    let machine = with_carried(machine, &options.given, &files)?;
    let described = describe(&machine, &programs, options);
    let machine = tuned(&described, instruction_set(&described, &programs, options, is_virt)?, options)?;
    let boot = Boot {
        firmware: firmware.as_ref().map(|input| input.image(&firmware_program)),
        kernel: kernel.as_ref().map(|input| input.image(&kernel_program)),
        initrd: initrd.as_ref().map(|input| input.image(&None)),
        command_line: choices.append.as_deref(),
        drives: choices.drive.iter().map(|path| read(path)).collect::<Result<_, _>>()?,
    };
    let settings = settings(name, command.get(1..).unwrap_or_default(), options);
    conduct(Simulator::on_board(&machine, &board, boot, &settings)?, &programs, options)
}

fn board(name: &Path, choices: &BoardOptions) -> Result<Board, String> {
    let mut board = if name == Path::new("virt") {
        Board::virt(choices.memory.unwrap_or(USUAL_MEMORY)).map_err(|reason| format!("--memory: {reason}"))?
    } else if choices.memory.is_some() {
        return Err("--memory is for virt; a board's file gives its own".to_owned());
    } else {
        let parsed = Board::parse(&String::from_utf8_lossy(&read(name)?));
        parsed.map_err(|(line, complaint)| format!("{}:{line}: {complaint}", name.display()))?
    };
    choices.harts.map_or(Ok(()), |count| board.set_harts(count))?;
    Ok(board)
}

/// Where Debian's packages `opensbi` and `qemu-system-data` put it.
fn open_sbi(xlen: u32) -> Result<PathBuf, String> {
    let places = [
        format!("/usr/lib/riscv{xlen}-linux-gnu/opensbi/generic/fw_dynamic.bin"),
        format!("/usr/share/qemu/opensbi-riscv{xlen}-generic-fw_dynamic.bin"),
    ];
    let found = places.into_iter().map(PathBuf::from).find(|path| path.exists());
    found.ok_or_else(|| format!("OpenSBI for RV{xlen} is not installed; give --bios FILE, or --bios none"))
}

fn settings(name: &Path, arguments: &[String], options: &Options) -> Settings {
    Settings {
        arguments: [name.display().to_string()].into_iter().chain(arguments.iter().cloned()).collect(),
        allowed_folders: options.allow.clone(),
        instruction_limit: options.limit,
        interprets: options.interpret,
        vector_length: options.vlen,
    }
}

/// The description, with what the programs need added to it.
fn describe<'m>(machine: &'m Machine, programs: &[&Program], options: &Options) -> Cow<'m, Machine> {
    let mut described = Cow::Borrowed(machine);
    let arch = options.march.as_deref().or(programs.iter().find_map(|program| program.arch));
    load_vendors(&mut described, arch.unwrap_or_default(), &Diagnostics::default());
    described
}

fn instruction_set(machine: &Machine, programs: &[&Program], options: &Options, is_virt: bool) -> Result<Isa, String> {
    let general = format!("rv{}gc", programs.first().map_or(64, |program| program.xlen));
    let text = options.march.as_deref().or(programs.iter().find_map(|program| program.arch)).unwrap_or(&general);
    let mut isa = machine.parse_arch(text).map_err(|fault| format!("'{text}': {fault}"))?;
    if let Some(program) = programs.iter().find(|program| program.xlen != isa.xlen) {
        return Err(format!("it is for RV{}, not {text}", program.xlen));
    } else if options.march.is_some() {
        return Ok(isa);
    } else if is_virt {
        // The program's own extensions win where they conflict, as Zfinx does with F.
        isa = ON_VIRT.iter().fold(isa, |isa, change| machine.modify_arch(&isa, change).unwrap_or(isa));
    }
    machine.modify_arch(&isa, ALWAYS_SIMULATED)
}

fn tuned<'m>(machine: &'m Machine, isa: Isa, options: &Options) -> Result<TargetMachine<'m>, String> {
    let mut machine = TargetMachine::new(machine, Target::bare(isa));
    let core = options.mtune.as_deref().unwrap_or("generic");
    if machine.set_tune(core) { Ok(machine) } else { Err(format!("unknown core '{core}'")) }
}

/// Runs the simulator to its end, watched as the options ask, and returns the exit status.
fn conduct(mut simulator: Simulator, programs: &[&Program], options: &Options) -> Result<u8, String> {
    let inputs: Vec<Input> = options.symbols.iter().map(|path| Input::read(path)).collect::<Result<_, _>>()?;
    let described: Vec<Program> = inputs.iter().map(Input::program).collect::<Result<_, _>>()?;
    let source = Source::new(programs.iter().copied().chain(&described));
    let callgrind = options.callgrind.as_deref().map(create).transpose()?;
    let mut observers: Vec<Box<Observer>> = Vec::new();
    if options.trace {
        let (mut report, source) = (BufWriter::new(io::stderr()), &source);
        observers.push(Box::new(move |hart, address, instruction, _| {
            writeln!(report, "{}", trace_line(hart, source, address, &instruction.written))
        }));
    }
    if let Some(path) = &options.log_commits {
        observers.push(commit_log(BufWriter::new(create(path)?)));
    }
    if options.profile || callgrind.is_some() {
        simulator.start_profile(&source);
    }
    let stop = match &options.gdb {
        None => simulator.run(&mut observers),
        Some(place) => {
            let listener = Listener::new(place).map_err(|error| format!("cannot listen on '{place}': {error}"))?;
            eprintln!("rcc-sim: waiting for GDB: target remote {}", listener.name().unwrap_or_default());
            simulator.debug(listener, &source, &mut observers).map_err(|error| format!("GDB has gone: {error}"))?
        }
    };
    drop(observers);
    let _ = io::stdout().flush();
    let mut report = simulator.explain(&stop, &source);
    if options.profile {
        report += &simulator.profile_tables(&source);
    }
    let _ = io::stderr().write_all(report.as_bytes());
    if let Some(mut file) = callgrind {
        let written = file.write_all(simulator.profile_for_callgrind(&source).as_bytes());
        written.map_err(|error| format!("cannot write the profile: {error}"))?;
    }
    Ok(stop.exit_status())
}

fn trace_line(hart: &Hart, source: &Source, address: u64, decoded: &Decoded) -> String {
    let (machine, expanded) = (hart.machine, decoded.expanded(hart.machine));
    let mut line = format!("{:40} {:32}", source.place(address), decoded.text(machine));
    let effects = &machine[machine[expanded.opcode].effects];
    for (_, &number) in
        expanded.operands.iter().enumerate().filter(|&(index, &number)| effects.writes_operand(index) && number != 0)
    {
        let register = Register(number as u8);
        if let Some(bytes) = hart.vector_register(register) {
            line += &format!(" {}=0x", machine.register_name(register));
            line.extend(bytes.iter().rev().map(|byte| format!("{byte:02x}")));
            continue;
        }
        let bits = machine.register_mode(register).unsigned(hart.registers[register.index()] as i64);
        line += &format!(" {}={bits:#x}", machine.register_name(register));
    }
    line.trim_end().to_owned()
}
