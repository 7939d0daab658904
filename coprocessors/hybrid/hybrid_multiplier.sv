// The hybrid-double multiplier, for a b c. One with serial output (DL-PISO) finds a digit of a b in
// each cycle, and hands it through a register to one with serial input (DL-SIPO).
module hybrid_multiplier #(
    parameter int degree = 7,  // odd
    parameter int basis_type = 4,
    parameter int digit = 3,  // up to degree
    parameter bit load_cycle = 1,
    parameter bit pipelined = 1  // a register within the deepest tree, that of the serial output
) (
    input  logic              clock,
    input  logic              reset_n,  // low for four cycles
    input  logic              start,
    input  logic [degree-1:0] a,
    input  logic [degree-1:0] b,
    input  logic [degree-1:0] c,
    output logic [degree-1:0] result,
    output logic              done
);
  localparam int Steps = (degree + digit - 1) / digit;
  localparam int Lag = int'(pipelined);
  localparam int GroupRows = 16;  // the rows that are added before that register
  localparam int Groups = (degree + GroupRows - 1) / GroupRows;
  localparam logic [digit-1:0] LastDigit = {digit{1'b1}} >> Steps * digit - degree;

  logic [degree-1:0] x, y, f, addend;
  logic [2*degree-1:0] twice;
  logic [degree-1:0][digit-1:0] y_sums, f_sums, first_terms, second_terms;
  logic [Groups-1:0][digit-1:0] groups, late_groups;
  logic [digit-1:0] serial, middle;
  logic stepping, last, late_last, adding;

  step_counter #(Steps, load_cycle) counter (.*);
  delay #(1, Lag) last_delay (.clock, .early(last), .late(late_last));
  delay #(1, Lag + 1) step_delay (.clock, .early(stepping), .late(adding));
  delay #(1, 2) end_delay (.clock, .early(late_last), .late(done));

  rotating_register #(degree, digit, load_cycle) x_register (
      .*, .stepping(1'b1), .first(a), .addend('0), .upright(x)
  );
  rotating_register #(degree, digit, load_cycle) y_register (
      .*, .stepping(1'b1), .first(b), .addend('0), .upright(y)
  );
  rotating_register #(degree, digit, load_cycle, Lag + 1) f_register (
      .*, .stepping(1'b1), .first(c), .addend('0), .upright(f)
  );

  row_sums #(degree, basis_type, digit) first_matrix (.b(y), .sums(y_sums));
  row_sums #(degree, basis_type, digit) second_matrix (.b(f), .sums(f_sums));

  // The matrix is symmetric, so the same sums that make a digit can spread one.
  assign twice = {x, x};
  for (genvar i = 0; i < degree; i++) begin : product
    assign first_terms[i]  = twice[i+:digit] & y_sums[i];
    assign second_terms[i] = middle & f_sums[i];
  end

  for (genvar i = 0; i < Groups; i++) begin : group
    localparam int Rows = i + 1 < Groups ? GroupRows : degree - i * GroupRows;
    xor_tree #(Rows, digit) adder (.term(first_terms[i*GroupRows+:Rows]), .sum(groups[i]));
  end
  delay #(Groups * digit, Lag) pipeline (.clock, .early(groups), .late(late_groups));
  xor_tree #(Groups, digit) first_adder (.term(late_groups), .sum(serial));

  always_ff @(posedge clock) middle <= late_last ? serial & LastDigit : serial;

  diagonal_sums #(degree, digit, digit) second_adder (
      .term(second_terms), .last(1'b0), .sum(addend)
  );
  rotating_register #(degree, digit, load_cycle, Steps) accumulator (
      .*, .stepping(adding), .first('0), .upright(result)
  );
endmodule
