//! Every opcode, with random operands, must encode as llvm-mc encodes it, and disassemble to something that does too.

use std::borrow::Cow;
use std::fmt::Write;
use std::path::Path;
use std::process::Command;

use fastrand::Rng;
use libtest_mimic::Failed;
use object::{Object, ObjectSection};
use rcc_asm::{Disassembler, Encoder, Operand, Options, instruction_text};
use rcc_base::{Diagnostics, Name};
use rcc_machine::{Field, FieldKind, Opcode, OpcodeId, OpcodeKind, Target, TargetMachine};
use rcc_tables::{MACHINE, load_vendors};

use super::target;

pub const LLVM_MC: &str = "/usr/bin/llvm-mc-19";

const CASES_PER_OPCODE: usize = 12;
/// Each case starts at a multiple of this.
const SLOT: usize = 16;

const COMMON: &str = "m_a_zicsr_zifencei_zba_zbb_zbc_zbs_zbkb_zbkc_zbkx_zknd_zkne_zknh_zksed_zksh_zicond_zawrs_zacas_zabha_\
                      zicbom_zicbop_zicboz_zihintpause_zihintntl_h_svinval";

/// llvm-mc no longer has `uret`, and makes other choices in building a constant. Until version 20 it gave an exact
/// conversion a dynamic rounding mode.
const UNCOMPARED: [&str; 4] = ["uret", "la", "lla", "fcvt.s.bf16"];

/// Extensions that can be on together.
#[derive(Clone, Copy)]
pub struct Set {
    pub name: &'static str,
    extensions: &'static str,
    /// Only compressed instructions are compared, since the two assemblers need not compress the same ones.
    is_compressed: bool,
    widths: &'static [u32],
}

const T_HEAD: &str = "f_d_xtheadba_xtheadbb_xtheadbs_xtheadcmo_xtheadcondmov_xtheadfmemidx_xtheadmac_xtheadmemidx_\
                      xtheadmempair_xtheadsync";

const VECTOR_EXTRAS: &str =
    "f_d_v_zvbb_zvbc_zvkg_zvkned_zvknhb_zvksed_zvksh_zfbfmin_zvfbfwma_zimop_zalasr_zicfilp_zicfiss";
const EXPERIMENTAL: [&str; 4] = ["zacas", "zalasr", "zicfilp", "zicfiss"];

/// An architecture on a line of its own, and then words in hexadecimal, each followed by its instruction.
const RECORDED: &str = include_str!("recorded.txt");

pub fn recorded_words_match() -> Result<(), Failed> {
    let mut machine = target("rv32i");
    for line in RECORDED.lines().filter(|line| !line.starts_with('#')) {
        let Some((word, text)) = line.trim().split_once(' ') else {
            machine = target(line);
            continue;
        };
        let word = u64::from_str_radix(word, 16)?;
        let (opcode, operands) = Disassembler::new(&machine).disassemble(word, true).ok_or(line)?;
        for text in [text.to_owned(), instruction_text(&machine, opcode, &operands)] {
            compare(&machine, [text].iter(), &u128::from(word).to_le_bytes());
        }
    }
    Ok(())
}

pub const SETS: &[Set] = &[
    Set { name: "vector-extras", extensions: VECTOR_EXTRAS, is_compressed: false, widths: &[64] },
    Set { name: "t-head", extensions: T_HEAD, is_compressed: false, widths: &[32, 64] },
    Set { name: "core-v", extensions: "xcvalu_xcvbi_xcvmac_xcvmem", is_compressed: false, widths: &[32] },
    Set { name: "ventana", extensions: "xventanacondops", is_compressed: false, widths: &[64] },
    Set { name: "float-and-vector", extensions: "f_d_zfh_zfa_v", is_compressed: false, widths: &[32, 64] },
    Set { name: "float-in-integer", extensions: "zfinx_zdinx_zhinx", is_compressed: false, widths: &[32, 64] },
    Set { name: "compressed", extensions: "f_d_c_zcb", is_compressed: true, widths: &[32, 64] },
    Set { name: "push-and-pop", extensions: "zca_zcmp_zcmt_zcmop", is_compressed: true, widths: &[32, 64] },
];

impl Set {
    fn arch(&self, xlen: u32) -> String {
        format!("rv{xlen}i_{COMMON}_{}", self.extensions)
    }

    fn covers(&self, machine: &TargetMachine<'_>, id: OpcodeId) -> bool {
        let is_vendors = id.index() >= MACHINE.opcodes.len();
        machine.holds(machine[id].guard)
            && (machine[id].size == 2) == self.is_compressed
            && is_vendors == self.is_vendors()
    }

    fn is_vendors(&self) -> bool {
        self.extensions.split('_').any(|name| name.starts_with('x'))
    }

    pub fn check(&self, folder: &Path) -> Result<(), Failed> {
        let standard = SETS.iter().filter(|set| !set.is_vendors());
        let targets: Vec<_> = standard.flat_map(|set| [32, 64].map(|xlen| (set, target(&set.arch(xlen))))).collect();
        for (id, opcode) in MACHINE.rows::<Opcode>().filter(|(_, opcode)| opcode.kind == OpcodeKind::Instruction) {
            assert!(
                targets.iter().any(|(set, machine)| set.covers(machine, id))
                    || RECORDED.split_whitespace().any(|word| word == &MACHINE[opcode.mnemonic]),
                "no set has {}",
                &MACHINE[opcode.mnemonic]
            );
        }
        self.widths.iter().try_for_each(|&xlen| self.check_width(folder, xlen))
    }

    fn check_width(&self, folder: &Path, xlen: u32) -> Result<(), Failed> {
        let mut tables = Cow::Borrowed(&MACHINE);
        load_vendors(&mut tables, self.extensions, &Diagnostics::default());
        let machine = TargetMachine::new(&tables, Target::bare(tables.parse_arch(&self.arch(xlen))?));
        let mut cases = self.cases(&machine);
        let names = COMMON.split('_').chain(self.extensions.split('_'));
        let feature = |name| format!("+{}{name}", if EXPERIMENTAL.contains(&name) { "experimental-" } else { "" });
        let features = format!("-mattr={}", names.map(feature).collect::<Vec<_>>().join(","));
        let llvm = |cases: &[(OpcodeId, String)]| {
            std::fs::write(folder.join("cases.s"), source(cases.iter().map(|case| &case.1)))?;
            let arguments = [&format!("-triple=riscv{xlen}"), &features, "-filetype=obj", "cases.s", "-o", "cases.o"];
            Command::new(LLVM_MC).args(arguments).current_dir(folder).output()
        };
        let complaints = String::from_utf8(llvm(&cases)?.stderr)?;
        for complaint in complaints.lines().rev().filter(|line| line.contains(": error: ")) {
            let (id, line) = cases.remove(complaint.split(':').nth(1).unwrap().parse::<usize>()? - 1);
            assert!(is_excused(&machine, id, &line, complaint), "{line}: {complaint}");
        }
        assert!(llvm(&cases)?.status.success());
        let theirs = code_of(&std::fs::read(folder.join("cases.o"))?);
        compare(&machine, cases.iter().map(|case| &case.1), &theirs);

        let disassembler = Disassembler::new(&machine);
        let disassembled = |with_aliases: bool| -> Vec<String> {
            let line = |((id, text), slot): (&(OpcodeId, String), &[u8])| match machine[*id].kind {
                OpcodeKind::Macro => text.clone(),
                _ => {
                    let found =
                        disassembler.disassemble(u64::from_le_bytes(slot[..8].try_into().unwrap()), with_aliases);
                    let (opcode, operands) = found.unwrap_or_else(|| panic!("{text} does not disassemble"));
                    instruction_text(&machine, opcode, &operands)
                }
            };
            cases.iter().zip(theirs.chunks(SLOT)).map(line).collect()
        };
        compare(&machine, disassembled(false).iter(), &theirs);
        if !self.is_compressed {
            compare(&machine, disassembled(true).iter(), &theirs);
        }
        Ok(())
    }

    fn cases(&self, machine: &TargetMachine<'_>) -> Vec<(OpcodeId, String)> {
        let (mut random, encoder) = (Rng::with_seed(machine.target.isa.xlen.into()), Encoder::new(machine.clone()));
        let mut cases = Vec::new();
        for (id, opcode) in machine.rows::<Opcode>().filter(|&(id, _)| self.covers(machine, id)) {
            let is_plain = machine.opcode_fields(id).all(|field| field.kind != FieldKind::Symbol && field.bits < 32);
            if !is_plain || opcode.kind == OpcodeKind::Format || UNCOMPARED.contains(&&machine[opcode.mnemonic]) {
                continue;
            }
            for _ in 0..CASES_PER_OPCODE {
                let operands: Vec<Operand> =
                    machine.opcode_fields(id).map(|field| operand(machine, field, &mut random)).collect();
                let writes_twice = machine[opcode.effects].written_operands == 0b11 && operands[0] == operands[1];
                if !writes_twice && encoder.size(id, &operands).is_some() {
                    cases.push((id, instruction_text(machine, id, &operands)));
                }
            }
        }
        let read = machine.opcodes_named("csrr").filter(|_| !self.is_compressed);
        for (id, field) in read.filter_map(|id| Some((id, machine.opcode_fields(id).last()?))) {
            cases.extend(
                machine[field.keywords].iter().map(|keyword| (id, format!("csrr a0,{}", &machine[keyword.name]))),
            );
        }
        cases
    }
}

/// Whether llvm-mc is known to refuse a line that GNU as takes.
fn is_excused(machine: &TargetMachine<'_>, id: OpcodeId, line: &str, complaint: &str) -> bool {
    let says = |words: &[&str]| words.iter().any(|words| complaint.contains(words));
    match line.as_bytes() {
        // Groups that overlap, and wide indices on RV32.
        [b'v', ..] => says(&["overlap", "cannot be", "same as", "RV64I"]),
        // The newer names of `cv.slet` and `cv.sletu`.
        [b'c', b'v', b'.', ..] => line.starts_with("cv.sle") && says(&["unrecognized"]),
        // Operands that the vendor's manual says must differ.
        [b't', b'h', b'.', ..] => says(&["must be different", "cannot overlap"]),
        // CSRs that only RV32 has, and those that it does not know by name.
        [b'c', b's', b'r', ..] => says(&["system register"]),
        // Under Zfinx: some aliases, and odd pairs.
        [b'f', ..] if machine.target.isa.has("zfinx") => {
            machine[id].kind != OpcodeKind::Instruction || (line.contains(".d") && !machine.target.is_64_bit())
        }
        _ => false,
    }
}

/// Numbers are often at the ends of their range.
fn operand(machine: &TargetMachine<'_>, field: &Field, random: &mut Rng) -> Operand {
    match field.kind {
        FieldKind::Register => {
            let group = if let rcc_machine::VectorGroup::Count(count) = field.group { count } else { 1 };
            let registers = machine.field_registers(field).iter().filter(|register| register.0 % group == 0);
            Operand::Register(random.choice(registers.collect::<Vec<_>>()).unwrap())
        }
        FieldKind::Keyword => {
            let values: Vec<i64> =
                machine[field.keywords].iter().map(|keyword| keyword.value).chain(field.default).collect();
            Operand::Integer(random.choice(values).unwrap())
        }
        _ => loop {
            let inside = random.i64(field.minimum..=field.maximum);
            let stored = random.choice([field.minimum, field.maximum, inside, inside, inside]).unwrap();
            let written = field.written((stored & -i64::from(field.alignment)) as u64);
            if field.store(written, machine.target.isa.xlen).is_some() {
                break Operand::Integer(written);
            }
        },
    }
}

fn source<'l>(lines: impl Iterator<Item = &'l String>) -> String {
    lines.enumerate().fold(String::new(), |mut text, (index, line)| {
        let _ = writeln!(text, "{line}; .org {}", (index + 1) * SLOT);
        text
    })
}

fn code_of(object: &[u8]) -> Vec<u8> {
    object::File::parse(object).unwrap().section_by_name(".text").unwrap().data().unwrap().to_vec()
}

fn compare<'l>(machine: &TargetMachine<'_>, lines: impl Iterator<Item = &'l String> + Clone, expected: &[u8]) {
    let (diagnostics, text) = (Diagnostics::default(), source(lines.clone()));
    let object =
        rcc_asm::assemble(machine, &Options::default(), Name::new("cases.s"), text.as_bytes().into(), &diagnostics);
    assert!(!diagnostics.has_errors(), "{}", diagnostics.take_output());
    let ours = code_of(&object);
    let slots = lines.zip(ours.chunks(SLOT).zip(expected.chunks(SLOT)));
    let wrong: Vec<_> = slots
        .filter(|(_, (ours, theirs))| ours != theirs)
        .map(|(line, (ours, theirs))| format!("{line}: {:02x?}, not {:02x?}", &ours[..8], &theirs[..8]))
        .collect();
    assert!(wrong.is_empty() && ours.len() == expected.len(), "{}", wrong.join("\n"));
}
