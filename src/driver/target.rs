//! From `--target`, `-march`, `-mabi` and their kin to one target.

use rcc_machine::{
    Abi, CodeModel, Isa, Machine, PositionIndependence, Processor, Register, System, Target, TargetMachine,
};

use super::Result;
use super::options::{Settings, TargetOptions};

/// What was part of the base ISA in version 2.2 of the specification.
pub const OLD_BASE: &str = "+zicsr,+zifencei";

/// What a triple says: the width of the registers, if it does, and the system.
fn read_triple(triple: &str) -> Result<(Option<u32>, System)> {
    let parts: Vec<_> = triple.split('-').collect();
    let xlen = match parts[0] {
        "riscv32be" | "riscv64be" => return Err(format!("the target '{triple}' is big-endian, and rcc is not").into()),
        "riscv" => None,
        arch if arch.starts_with("riscv32") => Some(32),
        arch if arch.starts_with("riscv64") => Some(64),
        _ => return Err(format!("the target '{triple}' is not RISC-V").into()),
    };
    if parts.contains(&"linux") {
        Ok((xlen, System::Linux))
    } else if parts.len() == 1 || parts.contains(&"elf") || parts.contains(&"none") {
        Ok((xlen, System::BareMetal))
    } else {
        Err(format!("the target '{triple}' is neither Linux nor bare metal (elf)").into())
    }
}

/// Any C library for Linux but glibc needs a sysroot, or the installed glibc's files would be taken for its own.
fn check_library(settings: &Settings) -> Result {
    let Some(triple) = settings.target.triple.as_deref().filter(|triple| triple.contains("-linux-")) else {
        return Ok(());
    };
    let has_own_files =
        settings.sysroot.is_some() || !settings.spec_files.is_empty() || settings.directories.omits_standard;
    match triple.rsplit('-').next() {
        Some("gnu") => Ok(()),
        Some("musl") if has_own_files => Ok(()),
        Some("musl") => Err(format!("the target '{triple}' needs --sysroot to say where musl is").into()),
        _ => Err(format!("the target '{triple}' has neither glibc nor musl").into()),
    }
}

/// The instruction set of `-mcpu`.
pub fn processor_arch(settings: &Settings, machine: &Machine) -> Option<String> {
    let can_load = |name: &str| rcc_tables::VENDORS.iter().any(|vendor| vendor.0 == name);
    machine.processor_arch(settings.target.cpu.as_deref()?, can_load)
}

fn default_arch(settings: &Settings, triple: Option<(Option<u32>, System)>, machine: &Machine) -> Result<String> {
    if let Some(name) = &settings.target.cpu {
        let advice = || rcc_base::closest_spelling(name, machine.names::<Processor>());
        let advice = || advice().map_or("use -march".into(), |other| format!("did you mean '{other}'?"));
        return processor_arch(settings, machine)
            .ok_or_else(|| format!("'-mcpu={name}': unknown core; {}", advice()).into());
    }
    Ok(String::from(match (settings.target.abi, triple) {
        (Some(Abi::Lp64e), _) => "rv64emac",
        (Some(Abi::Ilp32e), _) => "rv32emac",
        (Some(Abi::Ilp32f), _) => "rv32imafc",
        (Some(Abi::Ilp32d), _) | (None, Some((Some(32), System::Linux))) => "rv32gc",
        (Some(Abi::Ilp32), _) | (None, Some((Some(32), _))) => "rv32imac",
        _ => "rv64gc",
    }))
}

/// The ABI that makes the most of an instruction set.
fn natural_abi(isa: &Isa) -> Abi {
    let is_natural = |abi: &Abi| match isa.has("e") {
        true => abi.xlen() == isa.xlen && abi.is_embedded(),
        false => abi.xlen() == isa.xlen && abi.flen() == isa.flen(),
    };
    Abi::ALL.into_iter().find(is_natural).unwrap_or(Abi::Lp64d)
}

fn check_abi(abi: Abi, isa: &Isa, arch: &str) -> Result {
    let lack = if abi.xlen() != isa.xlen {
        format!("needs rv{}", abi.xlen())
    } else if abi.flen() > isa.flen() {
        format!("needs the {} extension", if abi.flen() == 64 { "D" } else { "F" })
    } else if isa.has("e") && !abi.is_embedded() {
        "needs 32 integer registers".to_owned()
    } else if abi.is_embedded() && isa.has("d") {
        "cannot be used with the D extension".to_owned()
    } else {
        return Ok(());
    };
    Err(format!("-mabi={} {lack}, and the architecture is {arch}", abi.name()).into())
}

pub fn choose<'m>(settings: &mut Settings, machine: &'m Machine) -> Result<TargetMachine<'m>> {
    let options = &settings.target;
    let triple = options.triple.as_deref().map(read_triple).transpose()?;
    check_library(settings)?;
    let default_arch = default_arch(settings, triple, machine)?;
    let arch = options.arch.as_deref().unwrap_or(&default_arch);
    let mut isa = machine.parse_arch(arch).map_err(|reason| format!("'-march={arch}': {reason}"))?;
    if options.has_old_base {
        isa = machine.modify_arch(&isa, OLD_BASE)?;
    }
    let abi = options.abi.unwrap_or_else(|| natural_abi(&isa));
    check_abi(abi, &isa, arch)?;
    let system = triple.map_or_else(|| settings.implied_system(abi), |(_, system)| system);
    let target = Target {
        isa,
        abi,
        system,
        code_model: options.code_model.unwrap_or(CodeModel::Medlow),
        position_independence: settings.position_independence(system).0,
        strict_alignment: !options.allows_misalignment,
        avoids_division: options.avoids_division,
        avoids_float_division: options.avoids_float_division,
    };
    if target.code_model == CodeModel::Large {
        check_large_model(&target, settings)?;
    }
    let mut target_machine = TargetMachine::new(machine, target);
    if let Some(core) = &options.cpu {
        target_machine.set_tune(core);
    }
    if let Some(core) = &options.tune
        && !target_machine.set_tune(core)
    {
        let advice =
            rcc_base::closest_spelling(core, machine.core_names()).map(|name| format!("; did you mean '{name}'?"));
        return Err(format!("'-mtune={core}': unknown core{}", advice.unwrap_or_default()).into());
    }
    for name in &options.fixed_registers {
        let register =
            machine.lookup_register(name).ok_or_else(|| format!("'-ffixed-{name}': unknown register name"))?;
        target_machine.fix_register(register);
        settings.code.fixed_registers.insert(register);
    }
    settings.code.stack_guard = stack_guard(&settings.target, &target_machine)?;
    if settings.target.has_fixed_vectors {
        settings.dialect.vector_bits = target_machine.vector_unit().map(|unit| unit.least_bits);
    }
    Ok(target_machine)
}

fn check_large_model(target: &Target, settings: &Settings) -> Result {
    let obstacle = if !target.is_64_bit() {
        "is for RV64"
    } else if target.position_independence != PositionIndependence::None {
        "cannot be position-independent"
    } else if settings.code.save_restore {
        "cannot reach the routines of -msave-restore"
    } else {
        return Ok(());
    };
    Err(format!("-mcmodel=large {obstacle}").into())
}

fn stack_guard(options: &TargetOptions, machine: &TargetMachine) -> Result<Option<(Register, i64)>> {
    match (options.has_thread_guard, &options.guard_register, options.guard_offset) {
        (false, None, None) => Ok(None),
        (false, ..) => Err("the stack guard has a register or an offset only with -mstack-protector-guard=tls".into()),
        (true, Some(name), Some(offset)) => {
            let is_stable =
                |register: &Register| register.is_integer() && machine.fixed_registers().contains(*register);
            let register = machine.machine.lookup_register(name).filter(is_stable).ok_or_else(|| {
                format!("'-mstack-protector-guard-reg={name}': the register must be tp, gp or one named by -ffixed")
            })?;
            Ok(Some((register, offset)))
        }
        _ => {
            Err("-mstack-protector-guard=tls needs -mstack-protector-guard-reg and -mstack-protector-guard-offset"
                .into())
        }
    }
}
