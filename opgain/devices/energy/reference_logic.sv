// Arithmetic that stands for any which has no Verilog: a carry-less product and an integer one.
module reference_logic (
    input  logic [15:0] a,
    input  logic [15:0] b,
    input  logic [ 7:0] c,
    input  logic [ 7:0] d,
    output logic [30:0] polynomial,
    output logic [15:0] product
);
  always_comb begin
    polynomial = '0;
    for (int i = 0; i < 16; i++) polynomial ^= a[i] ? 31'(b) << i : '0;
  end

  assign product = c * d;
endmodule
