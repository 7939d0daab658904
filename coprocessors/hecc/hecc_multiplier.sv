// The digit-serial multiplier, highest digit first, with its polynomial wired in. Each step moves
// the sum up by a digit, adds the digit's partial products in a tree, and reduces once.
module hecc_multiplier #(
    parameter int degree = 81,
    parameter logic [degree:0] modulus = 82'h200000000000000000011,
    parameter int digit = 8,
    parameter bit load_cycle = 1
) (
    input  logic              clock,
    input  logic              reset_n,
    input  logic              start,
    input  logic [degree-1:0] a,
    input  logic [degree-1:0] b,
    output logic [degree-1:0] result,
    output logic              done
);
  localparam int Steps = (degree + digit - 1) / digit;
  localparam int Padded = Steps * digit;
  localparam int Wide = degree + digit;

  logic [Padded-1:0] digits;
  logic [degree-1:0] factor, sum, reduced;
  logic [Padded+degree-1:0] unused;
  logic [digit:0][Wide-1:0] term;
  logic [Wide-1:0] wide;
  logic stepping, last;

  step_counter #(Steps, load_cycle) counter (.*);

  // Only the result has to stand still after the last step.
  working_register #(degree, load_cycle) result_register (
      .*, .first('0), .next(reduced), .now(sum), .held(result)
  );
  working_register #(Padded + degree, load_cycle) operand_registers (
      .*,
      .stepping(1'b1),
      .first({Padded'(a), b}),
      .next({digits << digit, factor}),
      .now({digits, factor}),
      .held(unused)
  );

  for (genvar i = 0; i < digit; i++) begin : partial_product
    assign term[i] = digits[Padded-digit+i] ? Wide'(factor) << i : '0;
  end
  assign term[digit] = Wide'(sum) << digit;

  xor_tree #(digit + 1, Wide) adder (.term, .sum(wide));
  reduction #(degree, modulus, Wide) reducer (.wide, .remainder(reduced));

  always_ff @(posedge clock) done <= last;
endmodule
