// VexRiscv's FullCfu core, here named Core, with the unit `rcc_cfu`.  It has the ports that board.cpp drives.
module VexRiscv(
    input clk, reset, iBusWishbone_ACK, dBusWishbone_ACK,
    input [31:0] externalResetVector, iBusWishbone_DAT_MISO, dBusWishbone_DAT_MISO,
    output iBusWishbone_CYC, iBusWishbone_STB, dBusWishbone_CYC, dBusWishbone_STB, dBusWishbone_WE,
    output [29:0] iBusWishbone_ADR, dBusWishbone_ADR,
    output [31:0] dBusWishbone_DAT_MOSI,
    output [3:0] dBusWishbone_SEL
);
    wire asks, is_taken, answers, listens;
    wire [9:0] number;
    wire [31:0] first, second, result;

    rcc_cfu unit(clk, reset, asks, is_taken, number, first, second, answers, listens, result);
    Core core(
        .clk, .reset, .externalResetVector,
        .iBusWishbone_CYC, .iBusWishbone_STB, .iBusWishbone_ACK, .iBusWishbone_ADR, .iBusWishbone_DAT_MISO,
        .dBusWishbone_CYC, .dBusWishbone_STB, .dBusWishbone_ACK, .dBusWishbone_ADR, .dBusWishbone_DAT_MISO,
        .dBusWishbone_WE, .dBusWishbone_DAT_MOSI, .dBusWishbone_SEL,
        .CfuPlugin_bus_cmd_valid(asks), .CfuPlugin_bus_cmd_ready(is_taken), .CfuPlugin_bus_cmd_payload_function_id(number),
        .CfuPlugin_bus_cmd_payload_inputs_0(first), .CfuPlugin_bus_cmd_payload_inputs_1(second),
        .CfuPlugin_bus_rsp_valid(answers), .CfuPlugin_bus_rsp_ready(listens), .CfuPlugin_bus_rsp_payload_outputs_0(result));
endmodule
