// The digit-level multiplier with parallel inputs and output (DL-PIPO).
//
// For each bit t of a digit, bit t + p of the product gets bit t - p of a, times a sum of bits of
// b that is the same for p and -p. So half the matrix's gates serve all its rows.
module single_multiplier #(
    parameter int degree = 7,  // odd
    parameter int basis_type = 4,
    parameter int digit = 3,  // up to degree
    parameter bit load_cycle = 1,
    parameter bit pipelined = 1  // a register between the adder and the accumulator
) (
    input  logic              clock,
    input  logic              reset_n,  // low for four cycles
    input  logic              start,
    input  logic [degree-1:0] a,
    input  logic [degree-1:0] b,
    output logic [degree-1:0] result,
    output logic              done
);
  localparam int Steps = (degree + digit - 1) / digit;
  localparam int Lag = int'(pipelined);

  logic [degree-1:0] x, y, sum, addend;
  logic [2*degree-1:0] twice;
  logic [degree-1:0][digit-1:0] sums, term;
  logic stepping, last, adding;

  step_counter #(Steps, load_cycle) counter (.*);
  delay #(1, Lag) step_delay (.clock, .early(stepping), .late(adding));
  delay #(1, Lag + 1) end_delay (.clock, .early(last), .late(done));

  rotating_register #(degree, digit, load_cycle) x_register (
      .*, .stepping(1'b1), .first(a), .addend('0), .upright(x)
  );
  rotating_register #(degree, digit, load_cycle) y_register (
      .*, .stepping(1'b1), .first(b), .addend('0), .upright(y)
  );

  // Row -2p is wanted from bit p, and degree / 2 is -1/2 modulo degree.
  row_sums #(degree, basis_type, digit, degree / 2) matrix (.b(y), .sums);

  assign twice = {x, x};
  for (genvar p = 0; p < degree; p++) begin : product
    assign term[p] = twice[degree-p+:digit] & sums[2*(degree-p)%degree];
  end

  diagonal_sums #(degree, digit, degree - (Steps - 1) * digit) adder (.*);
  delay #(degree, Lag) pipeline (.clock, .early(sum), .late(addend));

  rotating_register #(degree, digit, load_cycle, Steps) accumulator (
      .*, .stepping(adding), .first('0), .upright(result)
  );
endmodule
