// The squarer, with the register that holds its result for one cycle.
module hecc_squarer #(
    parameter int degree = 81,
    parameter logic [degree:0] modulus = 82'h200000000000000000011
) (
    input  logic              clock,
    input  logic [degree-1:0] a,
    output logic [degree-1:0] result
);
  logic [degree-1:0] square;

  squarer #(degree, modulus) gates (.a, .square);

  always_ff @(posedge clock) result <= square;
endmodule
