//! A test bench for a unit. Its expected values come from the simulator, which shares no logic with the Verilog's writer.

use std::ffi::OsString;
use std::fmt::Write;
use std::path::Path;

use fastrand::Rng;
use rcc_machine::{BitRun, FieldKind, Machine, Register};

use super::{Instruction, Interface};
use crate::programs;

const VECTORS_EACH: usize = 40;
const EDGES: [u32; 8] = [0, 1, u32::MAX, 0x7fff_ffff, 0x8000_0000, 0xffff, 0x8000, 0xff];
/// The numbers of the registers that the vectors use for rd, rs1 and rs2.
const REGISTERS: [u8; 3] = [10, 11, 12];

const PCPI_DRIVER: &str = "\
    wire writes, waits, is_ready;
    rcc_pcpi unit(clk, !reset, is_valid, insn, rs1, rs2, writes, result, waits, is_ready);
    wire is_taken = is_ready, has_answer = is_ready && writes;
";

const CFU_DRIVER: &str = "\
    wire is_taken, has_answer;
    rcc_cfu unit(clk, reset, is_valid, is_taken, {insn[31:25], insn[14:12]}, rs1, rs2, has_answer, 1'b1, result);
";

const CHECK: &str = r#"    always #1 clk = !clk;

    task check(input [31:0] word, first, second, expected);
        integer cycles;
        begin
            {is_valid, insn, rs1, rs2} <= {1'b1, word, first, second};
            cycles = 0;
            do begin
                @(posedge clk);
                if (is_taken) is_valid <= 0;
                cycles = cycles + 1;
            end while (has_answer !== 1 && cycles < 65536);
            if (has_answer !== 1 || result !== expected)
                $fatal(1, "%h on %h and %h gives %h, and not %h", word, first, second, result, expected);
            @(posedge clk);
        end
    endtask

    initial begin
        repeat (2) @(posedge clk);
        reset <= 0;
        @(posedge clk);
"#;

fn any_value(random: &mut Rng) -> u32 {
    match random.u8(..4) {
        0 => EDGES[random.usize(..EDGES.len())],
        1 => (random.i32(..) >> random.u32(..32)) as u32,
        _ => random.u32(..),
    }
}

/// An encoding of the instruction, with any immediates that are valid.
fn any_word(machine: &Machine, instruction: &Instruction, random: &mut Rng) -> u32 {
    let mut word = u64::from(instruction.bits);
    for operand in &machine[machine[instruction.opcode].operands] {
        let (field, runs) = (&machine[operand.field], &machine[operand.runs]);
        let register = crate::format::register_index(runs).map(|index| REGISTERS[index]);
        let (low, high) = field.written_range();
        let stored = match field.kind {
            FieldKind::Register => register.map(i64::from),
            FieldKind::Keyword => random.choice(&machine[field.keywords]).map(|keyword| keyword.value),
            _ => (0..VECTORS_EACH * VECTORS_EACH).find_map(|_| field.store(random.i64(low..=high), 32)),
        };
        word |= BitRun::scatter(runs, stored.unwrap_or(field.maximum));
    }
    word as u32
}

fn simulate(machine: &Machine, file: &Path, vectors: &[[u32; 3]]) -> Result<Vec<String>, String> {
    let [rd, rs1, rs2] = REGISTERS.map(|number| machine.register_name(Register(number)));
    let mut source = format!(
        "#include <stdio.h>\n#define RUN(word, first, second) {{ \\\n\
         register unsigned d asm(\"{rd}\"), a asm(\"{rs1}\") = first, b asm(\"{rs2}\") = second; \\\n\
         asm volatile(\".insn 4, \" #word : \"=r\"(d) : \"r\"(a), \"r\"(b)); printf(\"%08x\\n\", d); }}\n\
         int main(void) {{\n"
    );
    for [word, first, second] in vectors {
        let _ = writeln!(source, "RUN({word:#x}, {first:#x}, {second:#x})");
    }
    let folder = programs::scratch_folder()?;
    let [text, program] = ["vectors.c", "vectors"].map(|name| folder.path().join(name));
    programs::write(&text, &(source + "}\n"))?;
    let description: OsString = ["-fmd=".as_ref(), file.as_os_str()].into_iter().collect();
    let options = ["-w", "-march=rv32im", "--libc=rcc", "-o"].map(OsString::from);
    programs::compile(Path::new("."), options.into_iter().chain([program.clone().into(), text.into(), description]))?;
    let output = programs::run("rcc-sim", [program])?;
    match output.status.success() {
        true => Ok(String::from_utf8_lossy(&output.stdout).lines().map(str::to_owned).collect()),
        false => Err(format!("the simulator cannot run the vectors\n{}", String::from_utf8_lossy(&output.stderr))),
    }
}

pub fn bench(
    interface: Interface,
    instructions: &[Instruction],
    machine: &Machine,
    file: &Path,
) -> Result<String, String> {
    let random = &mut Rng::with_seed(0);
    let each = instructions.iter().flat_map(|instruction| [instruction; VECTORS_EACH]);
    let vectors: Vec<_> =
        each.map(|it| [any_word(machine, it, random), any_value(random), any_value(random)]).collect();
    let driver = if interface == Interface::Pcpi { PCPI_DRIVER } else { CFU_DRIVER };
    let mut text = format!(
        "// Written by rcc-md export.\nmodule rcc_bench;\n    reg clk = 0, reset = 1, is_valid = 0;\n    \
         reg [31:0] insn = 0, rs1 = 0, rs2 = 0;\n    wire [31:0] result;\n    {driver}{CHECK}"
    );
    for ([word, first, second], expected) in vectors.iter().zip(simulate(machine, file, &vectors)?) {
        let _ = writeln!(text, "        check(32'h{word:08x}, 32'h{first:08x}, 32'h{second:08x}, 32'h{expected});");
    }
    let _ =
        writeln!(text, "        $display(\"{} vectors pass\");\n        $finish;\n    end\nendmodule", vectors.len());
    Ok(text)
}
