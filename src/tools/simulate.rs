//! Runs a program in the simulator and reports how it ended, for `rcc-sim` and `rcc -run`.

use std::borrow::Cow;
use std::io::Write;
use std::path::{Path, PathBuf};

use rcc_base::Diagnostics;
use rcc_machine::{Decoded, Isa, Machine, Register, Target, TargetMachine};
use rcc_simulator::{Hart, Program, Settings, Simulator, Stop, Trap};

use rcc_tables::load_vendors;

/// Programs often switch these on for a few instructions, which their attributes then do not mention.
const ALWAYS_SIMULATED: &str = "+zicsr,+zifencei,+zba,+zbb,+zbc,+zbs,+zicond";

/// The exit statuses are those of a shell whose command died of a signal, or ran out of time.
const SIGNAL_BASE: u8 = 128;
const SIGILL: u8 = 4;
const SIGTRAP: u8 = 5;
const SIGSEGV: u8 = 11;
const OUT_OF_TIME: u8 = 124;

#[derive(clap::Args, Default)]
pub struct Options {
    /// Simulate exactly this instruction set, rather than the one that the program's attributes state
    #[arg(long, value_name = "ISA")]
    pub march: Option<String>,
    /// Take latencies from this core
    #[arg(long, value_name = "CORE")]
    pub mtune: Option<String>,
    /// Print each instruction, and the registers that it writes, to standard error
    #[arg(long)]
    pub trace: bool,
    /// Print instructions and modelled cycles, by function and by opcode, to standard error
    #[arg(long)]
    pub profile: bool,
    /// Stop with status 124 once this many instructions have run
    #[arg(long, value_name = "COUNT")]
    pub limit: Option<u64>,
    /// Let the program use the files in this folder; without it, the program can open none
    #[arg(long, value_name = "FOLDER")]
    pub allow: Vec<PathBuf>,
}

/// Returns the program's exit status, or why it could not be started.
pub fn run(machine: &Machine, path: &Path, arguments: &[String], options: &Options) -> Result<u8, String> {
    let cannot_run = |reason: String| format!("cannot run '{}': {reason}", path.display());
    let data = std::fs::read(path).map_err(|error| cannot_run(error.to_string()))?;
    let program = Program::parse(&data).map_err(cannot_run)?;
    let mut described = Cow::Borrowed(machine);
    let arch = options.march.as_deref().or(program.arch).unwrap_or_default();
    load_vendors(&mut described, arch, &Diagnostics::default());
    let machine = &*described;
    let mut machine =
        TargetMachine::new(machine, Target::bare(instruction_set(machine, &program, options).map_err(cannot_run)?));
    if let Some(core) = options.mtune.as_ref().filter(|core| !machine.set_tune(core)) {
        return Err(format!("unknown core '{core}'"));
    }
    let settings = Settings {
        arguments: [path.display().to_string()].into_iter().chain(arguments.iter().cloned()).collect(),
        allowed_folders: options.allow.clone(),
        instruction_limit: options.limit,
    };
    let mut simulator = Simulator::new(&machine, &program, &settings).map_err(cannot_run)?;
    let mut report = std::io::BufWriter::new(std::io::stderr());
    let stop = if options.trace {
        simulator
            .trace(|hart, address, decoded| drop(writeln!(report, "{}", trace_line(hart, &program, address, decoded))))
    } else {
        simulator.run()
    };
    let _ = std::io::stdout().flush();
    let (status, complaint) = match stop {
        Stop::Exited(status) => (status, None),
        Stop::Signalled(signal) => (SIGNAL_BASE | signal, Some(format!("the program raised signal {signal}"))),
        Stop::LimitReached => (OUT_OF_TIME, Some("the instruction limit was reached".to_owned())),
        Stop::Trapped(trap) => (SIGNAL_BASE + signal_of(&trap), Some(trap.to_string())),
    };
    if let Some(complaint) = complaint {
        let _ = writeln!(report, "rcc-sim: {complaint}, at {}", place(&program, simulator.hart.pc));
    }
    if options.profile {
        let _ = write!(report, "{}", simulator.profile());
    }
    Ok(status)
}

fn signal_of(trap: &Trap) -> u8 {
    match trap {
        Trap::BadAccess { .. } => SIGSEGV,
        Trap::Breakpoint => SIGTRAP,
        _ => SIGILL,
    }
}

fn instruction_set(machine: &Machine, program: &Program, options: &Options) -> Result<Isa, String> {
    let general = format!("rv{}gc", program.xlen);
    let text = options.march.as_deref().or(program.arch).unwrap_or(&general);
    let isa = machine.parse_arch(text).map_err(|fault| format!("'{text}': {fault}"))?;
    if isa.xlen != program.xlen {
        return Err(format!("it is for RV{}, not {text}", program.xlen));
    }
    if options.march.is_some() { Ok(isa) } else { machine.modify_arch(&isa, ALWAYS_SIMULATED) }
}

fn place(program: &Program, address: u64) -> String {
    match program.function_at(address) {
        Some((function, offset)) => format!("{address:#x} ({function}+{offset:#x})"),
        None => format!("{address:#x}"),
    }
}

fn trace_line(hart: &Hart, program: &Program, address: u64, decoded: &Decoded) -> String {
    let (machine, expanded) = (hart.machine, decoded.expanded(hart.machine));
    let mut line = format!("{:40} {:32}", place(program, address), decoded.text(machine));
    let effects = &machine[machine[expanded.opcode].effects];
    for (_, &number) in
        expanded.operands.iter().enumerate().filter(|&(index, &number)| effects.writes_operand(index) && number != 0)
    {
        let register = Register(number as u8);
        let bits = machine.register_mode(register).unsigned(hart.registers[register.index()] as i64);
        line += &format!(" {}={bits:#x}", machine.register_name(register));
    }
    line.trim_end().to_owned()
}
