// The remainder by a polynomial that is wired in. Each fold replaces x^degree by the lower terms.
module reduction #(
    parameter int degree = 7,
    parameter logic [degree:0] modulus = 'h83,
    parameter int bits = 13  // at least degree
) (
    input  logic [  bits-1:0] wide,
    output logic [degree-1:0] remainder
);
  // That of the modulus's nth term, from the lowest.
  function automatic int exponent(int n);
    int seen = 0, found = 0;
    for (int i = 0; i < degree; i++)
      if (modulus[i]) begin
        if (seen == n) found = i;
        seen++;
      end
    return found;
  endfunction

  localparam int Terms = $countones(modulus) - 1;
  localparam int Gain = degree - exponent(Terms - 1);  // the bits that a fold removes
  localparam int Folds = (bits - degree + Gain - 1) / Gain;

  for (genvar i = 0; i <= Folds; i++) begin : fold
    logic [bits-1:0] rest;
    if (i == 0) begin : none
      assign rest = wide;
    end else begin : one_more
      logic [Terms:0][bits-1:0] term;
      assign term[Terms] = bits'(fold[i-1].rest[degree-1:0]);
      for (genvar n = 0; n < Terms; n++) begin : lower_term
        localparam int Exponent = exponent(n);
        assign term[n] = fold[i-1].rest >> degree << Exponent;
      end
      xor_tree #(Terms + 1, bits) adder (.term, .sum(rest));
    end
  end

  assign remainder = fold[Folds].rest[degree-1:0];
endmodule
