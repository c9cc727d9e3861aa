//! The format that a core's interface for added instructions expects, which is that of `.insn r` in the description.

use std::sync::LazyLock;

use rcc_machine::BitRun;
use rcc_tables::MACHINE;

pub struct Format {
    pub major: BitRun,
    pub minor: BitRun,
    pub function: BitRun,
    /// Where rd, rs1 and rs2 are.
    pub registers: [BitRun; 3],
    /// The major opcodes that RISC-V leaves to its users.
    pub custom: Vec<u32>,
}

pub static FORMAT: LazyLock<Format> = LazyLock::new(|| {
    let is_wanted = |row: &&rcc_machine::Opcode| MACHINE.is_text(row.mnemonic, ".insn r");
    let operands = &MACHINE[MACHINE.opcodes.iter().find(is_wanted).expect("the description has the format").operands];
    let [major, minor, function, registers @ ..]: [BitRun; 6] =
        std::array::from_fn(|index| MACHINE[operands[index].runs][0]);
    let names = MACHINE[MACHINE[operands[0].field].keywords].iter();
    let custom = names.filter(|it| MACHINE[it.name].starts_with("CUSTOM")).map(|it| it.value as u32).collect();
    Format { major, minor, function, registers, custom }
});

pub fn mask(run: BitRun) -> u32 {
    BitRun::scatter(&[run], -1) as u32
}

/// Which of rd, rs1 and rs2 an operand with these bits is.
pub fn register_index(runs: &[BitRun]) -> Option<usize> {
    FORMAT.registers.iter().position(|&place| runs == [place])
}
