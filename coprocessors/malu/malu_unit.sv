// One unit of the MALU: A(B + D) + C modulo any polynomial P, as in Sakiyama's Fig. 3.
//
// It is an array of `digit` rows, each a step of a bit-serial multiplier, highest bit first:
//     T = T x + a_i B + m_i P + c_i,   where m_i is the bit that leaves T at the top.
// Each row waits for the m_i of the row above, so the critical path grows with the digit.
//
// Elements, and P without its highest term, stand at the top of their words. The operands come
// over one bus, one in each cycle and D after B, and `start` comes with the last.
module malu_unit #(
    parameter int columns = 84,  // of all its slices; the highest is m_i
    parameter int degree  = 83,
    parameter int digit   = 12,
    parameter bit bracket = 1    // without it, AB + C
) (
    input  logic               clock,
    input  logic               reset_n,
    input  logic [columns-2:0] polynomial,
    input  logic [columns-2:0] operand,
    input  logic               take_a,
    input  logic               take_b,
    input  logic               take_c,
    input  logic               take_d,
    input  logic               start,
    output logic [columns-2:0] result,
    output logic               done
);
  localparam int Bits = columns - 1;
  localparam int Steps = (degree + digit - 1) / digit;
  localparam int Padded = Bits + Steps * digit - degree;  // zeros fill the first digit

  logic [Padded-1:0] a, c;
  logic [Bits-1:0] b, row;
  logic stepping, last;

  step_counter #(Steps) counter (.*);

  always_comb begin
    row = result;
    for (int i = Padded - 1; i >= Padded - digit; i--)
      row = (row << 1 ^ Bits'(c[i]) << Bits - degree ^ {Bits{a[i]}} & b)
          ^ {Bits{row[Bits-1]}} & polynomial;
  end

  always_ff @(posedge clock) begin
    if (take_a) a <= Padded'(operand);
    else if (stepping) a <= a << digit;
    if (take_c) c <= Padded'(operand);
    else if (stepping) c <= c << digit;
    if (take_b) b <= operand;
    else if (bracket && take_d) b <= b ^ operand;
    if (start) result <= '0;
    else if (stepping) result <= row;
    done <= last;
  end
endmodule
