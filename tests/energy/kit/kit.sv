// An instruction for each kind of operand.
/* verilator lint_off DECLFILENAME */
/* verilator lint_off MULTITOP */
module fetchsum (
    input  logic signed [ 2:0] in_step,
    input  logic        [31:0] in_total,
    input  logic        [63:0] in_loaded,
    output logic        [31:0] out_Rd,
    output logic        [31:0] out_total
);
  assign out_total = in_total ^ in_loaded[63:32];
  assign out_Rd = in_loaded[31:0] ^ 32'(in_step);
endmodule

module bankput (
    input  logic [31:0] in_Ri,
    input  logic [31:0] in_Rn,
    input  logic [31:0] in_bank_Ri,
    output logic [31:0] out_bank_Ri
);
  assign out_bank_Ri = in_bank_Ri ^ in_Rn & ~in_Ri;
endmodule

module bankout (
    input  logic [127:0] in_bank,
    output logic [ 31:0] out_stored
);
  assign out_stored = in_bank[31:0] ^ in_bank[63:32] ^ in_bank[95:64] ^ in_bank[127:96];
endmodule
