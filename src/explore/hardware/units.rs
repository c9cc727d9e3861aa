//! The modules that connect instructions' logic to a core.
//!
//! Both interfaces hold the instruction and its registers steady until the unit is done. So the logic needs registers only
//! to cut long paths, and a counter says when the result has come through.

use std::fmt::Write;

use super::estimate::Estimate;
use super::{Instruction, Interface, logic};

const PCPI_PORTS: &str = "\
module rcc_pcpi(
    input clk, resetn, pcpi_valid,
    input [31:0] pcpi_insn, pcpi_rs1, pcpi_rs2,
    output pcpi_wr,
    output [31:0] pcpi_rd,
    output pcpi_wait, pcpi_ready
);
    wire [31:0] insn = pcpi_insn, rs1 = pcpi_rs1, rs2 = pcpi_rs2;
    wire is_running = resetn && pcpi_valid;
";

const PCPI_ANSWER: &str = "
    assign pcpi_wait = is_running && is_known;
    assign pcpi_ready = is_done && is_known;
    assign pcpi_wr = pcpi_ready;
    assign pcpi_rd = result;
";

const CFU_PORTS: &str = "\
module rcc_cfu(
    input clk, reset, cmd_valid,
    output cmd_ready,
    input [9:0] cmd_payload_function_id,
    input [31:0] cmd_payload_inputs_0, cmd_payload_inputs_1,
    output reg rsp_valid,
    input rsp_ready,
    output reg [31:0] rsp_payload_outputs_0
);
    wire [31:0] insn = {cmd_payload_function_id[9:3], 10'd0, cmd_payload_function_id[2:0], 12'dCUSTOM_0};
    wire [31:0] rs1 = cmd_payload_inputs_0, rs2 = cmd_payload_inputs_1;
    wire is_running = !reset && cmd_valid && !rsp_valid;
";

/// An unknown function gives 0, since the interface has no way to refuse one.
const CFU_ANSWER: &str = "
    assign cmd_ready = is_done;
    always @(posedge clk) begin
        rsp_valid <= !reset && (is_done || rsp_valid && !rsp_ready);
        if (is_done) rsp_payload_outputs_0 <= result;
    end
";

pub fn module(interface: Interface, instructions: &[Instruction], most_delay: u32) -> String {
    let (ports, answer) = match interface {
        Interface::Pcpi => (PCPI_PORTS.to_owned(), PCPI_ANSWER),
        Interface::Cfu => (CFU_PORTS.replace("CUSTOM_0", &crate::format::FORMAT.custom[0].to_string()), CFU_ANSWER),
    };
    let mut text = "// Written by rcc-md export.\n".to_owned();
    for warning in ["UNUSED", "DECLFILENAME", "UNSIGNED", "CMPCONST"] {
        let _ = writeln!(text, "/* verilator lint_off {warning} */");
    }
    text += &ports;
    let (mut known, mut results, mut waits) = (String::new(), String::new(), String::new());
    for (number, instruction) in instructions.iter().enumerate() {
        let (name, estimate) =
            (format!("op{number}_{}", instruction.name), Estimate::of(&instruction.formula, most_delay));
        let mask = instruction.mask & interface.visible_bits();
        let _ = writeln!(text, "\n    wire {name} = (insn & 32'h{mask:08x}) == 32'h{:08x};", instruction.bits & mask);
        let result = logic::write(&mut text, &format!("op{number}"), &instruction.formula, &estimate);
        let _ = write!(known, "\n        || {name}");
        let _ = write!(results, "\n        | {{32{{{name}}}}} & {result}");
        if estimate.cycles() > 1 {
            let _ = write!(waits, "\n        | {{16{{{name}}}}} & 16'd{}", estimate.cycles() - 1);
        }
    }
    let _ = writeln!(text, "\n    wire is_known = 1'b0{known};\n    wire [31:0] result = 32'd0{results};");
    text += &match waits.as_str() {
        "" => "    wire is_done = is_running;\n".to_owned(),
        _ => format!(
            "    wire [15:0] last_cycle = 16'd0{waits};\n    reg [15:0] cycle;\n    \
             wire is_done = is_running && cycle == last_cycle;\n    \
             always @(posedge clk) cycle <= is_running && !is_done ? cycle + 16'd1 : 16'd0;\n"
        ),
    };
    text + answer + "endmodule\n"
}
