// MULGF and MACGF. In a unit that has both, synthesis finds that they share the multiplier.
module mulgf (
    input  logic [31:0] in_Rn,
    input  logic [31:0] in_Rm,
    output logic [31:0] out_RdLo,
    output logic [31:0] out_RdHi
);
  karatsuba #(32) multiplier (
      .a(in_Rn),
      .b(in_Rm),
      .product({out_RdHi[30:0], out_RdLo})
  );
  assign out_RdHi[31] = 1'b0;
endmodule

module macgf (
    input  logic [31:0] in_RdLo,
    input  logic [31:0] in_RdHi,
    input  logic [31:0] in_Rn,
    input  logic [31:0] in_Rm,
    output logic [31:0] out_RdLo,
    output logic [31:0] out_RdHi
);
  logic [31:0] low, high;

  mulgf multiplier (
      .in_Rn,
      .in_Rm,
      .out_RdLo(low),
      .out_RdHi(high)
  );
  assign out_RdLo = in_RdLo ^ low;
  assign out_RdHi = in_RdHi ^ high;
endmodule
