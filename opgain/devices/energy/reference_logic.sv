// Arithmetic that stands for any which has no Verilog: a carry-less product and an integer one.
// It is as wide as a core's own, since glitches grow with the depth of the logic.
module reference_logic (
    input  logic [31:0] a,
    input  logic [31:0] b,
    input  logic [15:0] c,
    input  logic [15:0] d,
    output logic [31:0] polynomial,
    output logic [15:0] product
);
  always_comb begin
    polynomial = '0;
    for (int i = 0; i < 32; i++) polynomial ^= a[i] ? b << i : '0;
  end

  assign product = c * d;
endmodule
