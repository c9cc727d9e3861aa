//! From `--target`, `-march`, `-mabi` and their kin to one target.

use rcc_machine::{Abi, CodeModel, Isa, Machine, Register, System, Target, TargetMachine};

use super::Result;
use super::options::{Settings, TargetOptions};

/// The cores that `-mcpu` knows, by their instruction sets.
const CORES: [(&str, &[&str]); 7] = [
    ("rv32imc", &["sifive-e20"]),
    ("rv32imac", &["sifive-e21", "sifive-e31"]),
    ("rv32imafc", &["sifive-e24", "sifive-e34", "sifive-e76"]),
    ("rv32gc", &["generic-rv32"]),
    ("rv64imac", &["sifive-s21", "sifive-s51"]),
    ("rv64imafdc", &["sifive-s54", "sifive-s76", "sifive-u54", "sifive-u74"]),
    ("rv64gc", &["generic-rv64"]),
];

/// What was part of the base ISA in version 2.2 of the specification.
pub const OLD_BASE: &str = "+zicsr,+zifencei";

/// What a triple says: the width of the registers, if it does, and the system.
fn read_triple(triple: &str) -> Result<(Option<u32>, System)> {
    let parts: Vec<_> = triple.split('-').collect();
    let xlen = match parts[0] {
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

fn default_arch(settings: &Settings, triple: Option<(Option<u32>, System)>) -> Result<&'static str> {
    if let Some(name) = &settings.target.cpu {
        let core = CORES.iter().find(|core| core.1.contains(&name.as_str()));
        return core.map(|core| core.0).ok_or_else(|| format!("'-mcpu={name}': unknown core; use -march").into());
    }
    Ok(match (settings.target.abi, triple) {
        (Some(Abi::Ilp32e), _) => "rv32emac",
        (Some(Abi::Ilp32f), _) => "rv32imafc",
        (Some(Abi::Ilp32d), _) | (None, Some((Some(32), System::Linux))) => "rv32gc",
        (Some(Abi::Ilp32), _) | (None, Some((Some(32), _))) => "rv32imac",
        _ => "rv64gc",
    })
}

/// The ABI that makes the most of an instruction set.
fn natural_abi(isa: &Isa) -> Abi {
    let is_natural = |abi: &Abi| abi.xlen() == isa.xlen && abi.flen() == isa.flen();
    let by_registers = Abi::ALL.into_iter().find(is_natural).unwrap_or(Abi::Lp64d);
    if isa.has("e") { Abi::Ilp32e } else { by_registers }
}

fn check_abi(abi: Abi, isa: &Isa, arch: &str) -> Result {
    let lack = if abi.xlen() != isa.xlen {
        format!("needs rv{}", abi.xlen())
    } else if abi.flen() > isa.flen() {
        format!("needs the {} extension", if abi.flen() == 64 { "D" } else { "F" })
    } else if isa.has("e") && abi != Abi::Ilp32e {
        "needs 32 integer registers".to_owned()
    } else if abi == Abi::Ilp32e && isa.has("d") {
        "cannot be used with the D extension".to_owned()
    } else {
        return Ok(());
    };
    Err(format!("-mabi={} {lack}, and the architecture is {arch}", abi.name()).into())
}

pub fn choose<'m>(settings: &mut Settings, machine: &'m Machine) -> Result<TargetMachine<'m>> {
    let options = &settings.target;
    let triple = options.triple.as_deref().map(read_triple).transpose()?;
    let default_arch = default_arch(settings, triple)?;
    let arch = options.arch.as_deref().unwrap_or(default_arch);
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
    Ok(target_machine)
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
