// A register that adds a word and turns by a digit in each step. So the same gates serve every
// digit, as in a normal basis a rotation of the operands rotates their product.
module rotating_register #(
    parameter int degree = 7,
    parameter int digit = 3,
    parameter bit load_cycle = 1,
    parameter int upright_after = 0  // the steps after which `upright` is not rotated
) (
    input  logic              clock,
    input  logic              start,
    input  logic              stepping,
    input  logic [degree-1:0] first,
    input  logic [degree-1:0] addend,
    output logic [degree-1:0] upright
);
  localparam int Back = degree - upright_after * digit % degree;

  function automatic logic [degree-1:0] rotated(logic [degree-1:0] word, int places);
    return word >> places | word << degree - places;
  endfunction

  logic [degree-1:0] now, held;

  working_register #(degree, load_cycle) register (.*, .next(rotated(now ^ addend, digit)));

  assign upright = upright_after == 0 ? now : rotated(held, Back);
endmodule
