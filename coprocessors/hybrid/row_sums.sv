// The multiplication matrix of a Gaussian normal basis of even type, applied to one operand.
//
// With rot(b, s) the word whose bit t is bit t + s of b, counted round the ends,
//     a b = the sum over the rows i of  rot(a, i) AND (the sum of rot(b, s) for s in row i).
// sums[i] is `digit` bits of row i's bracket, from bit i * skew.
module row_sums #(
    parameter int degree = 7,
    parameter int basis_type = 4,
    parameter int digit = 3,
    parameter int skew = 0
) (
    input  logic [degree-1:0]            b,
    output logic [degree-1:0][digit-1:0] sums
);
  localparam int Prime = basis_type * degree + 1;
  localparam int Half = degree / 2;

  typedef logic [9:0] shift_t;
  typedef shift_t [Half:0][basis_type-1:0] rows_t;

  function automatic bit is_root_of_one(int u);
    int power = 1;
    for (int i = 0; i < basis_type; i++) power = power * u % Prime;
    return power == 1;
  endfunction

  // Modulo Prime, coset i is 2^i times those roots. Row i has the coset of x - 1 for each x in it.
  function automatic rows_t matrix();
    shift_t [Prime-1:0] coset;
    logic [basis_type-1:0][31:0] roots;
    rows_t rows;
    int found, x;
    // These tables do have thousands of bits.
    // verilator lint_off WIDTHCONCAT
    coset = '0;
    roots = '0;
    rows  = '0;
    // verilator lint_on WIDTHCONCAT
    found = 0;
    for (int u = 1; u < Prime; u++)
      if (is_root_of_one(u)) begin
        roots[found] = u;
        found++;
        x = u;
        for (int i = 0; i < degree; i++) begin
          coset[x] = shift_t'(i);
          x = 2 * x % Prime;
        end
      end
    for (int j = 0; j < basis_type; j++) begin
      x = roots[j];
      for (int i = 1; i <= Half; i++) begin
        x = 2 * x % Prime;
        rows[i][j] = coset[x-1];
      end
    end
    return rows;
  endfunction

  localparam rows_t Rows = matrix();

  logic [2*degree-1:0] twice;
  assign twice = {b, b};

  assign sums[0] = twice[1+:digit];

  // Row degree - i is row i less i. With their terms in one order, equal sums share their gates.
  for (genvar i = 1; i < degree; i++) begin : row
    localparam int Listed = i <= Half ? i : degree - i;
    localparam int Offset = i * skew + (i <= Half ? 0 : i);
    logic [basis_type-1:0][digit-1:0] term;
    for (genvar j = 0; j < basis_type; j++) begin : entry
      localparam int First = (int'(Rows[Listed][j]) + Offset) % degree;
      assign term[j] = twice[First+:digit];
    end
    xor_tree #(basis_type, digit) adder (.term, .sum(sums[i]));
  end
endmodule
