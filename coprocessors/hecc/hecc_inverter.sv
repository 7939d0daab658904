// Euclid's algorithm with one shift a cycle, which takes 2 * degree steps whatever the operand.
// r and s are the two remainders, moved up so that only their top bits need testing, and `lead` is
// the difference of their true degrees. u and v are their cofactors.
module hecc_inverter #(
    parameter int degree = 81,
    parameter logic [degree:0] modulus = 82'h200000000000000000011,
    parameter bit load_cycle = 1
) (
    input  logic              clock,
    input  logic              reset_n,
    input  logic              start,
    input  logic [degree-1:0] a,
    output logic [degree-1:0] result,
    output logic              done
);
  localparam int LeadBits = $clog2(degree + 2);
  localparam int OtherBits = 3 * degree + 2 + LeadBits;

  logic [degree:0] r, s, next_r, next_s, difference;
  logic [degree-1:0] u, v, next_u, next_v, cofactor;
  logic [LeadBits-1:0] lead, next_lead;
  logic [OtherBits-1:0] unused;
  logic stepping, last;

  step_counter #(2 * degree, load_cycle) counter (.*);

  // Only the result has to stand still after the last step.
  working_register #(degree, load_cycle) result_register (
      .*, .first(degree'(1)), .next(next_u), .now(u), .held(result)
  );
  working_register #(OtherBits, load_cycle) other_registers (
      .*,
      .stepping(1'b1),
      .first({1'b0, a, modulus, degree'(0), LeadBits'(0)}),
      .next({next_r, next_s, next_v, next_lead}),
      .now({r, s, v, lead}),
      .held(unused)
  );

  function automatic logic [degree-1:0] times_x(logic [degree-1:0] w);
    return w << 1 ^ (w[degree-1] ? modulus[degree-1:0] : '0);
  endfunction

  function automatic logic [degree-1:0] over_x(logic [degree-1:0] w);
    return w >> 1 ^ (w[0] ? modulus[degree:1] : '0);
  endfunction

  assign difference = (s[degree] ? s ^ r : s) << 1;
  assign cofactor = s[degree] ? v ^ u : v;

  always_comb
    if (!r[degree]) begin
      {next_r, next_s} = {r << 1, s};
      {next_u, next_v} = {times_x(u), v};
      next_lead = lead + 1;
    end else if (lead == 0) begin
      {next_r, next_s} = {difference, r};
      {next_u, next_v} = {times_x(cofactor), u};
      next_lead = 1;
    end else begin
      {next_r, next_s} = {r, difference};
      {next_u, next_v} = {over_x(u), cofactor};
      next_lead = lead - 1;
    end

  always_ff @(posedge clock) done <= last;
endmodule
