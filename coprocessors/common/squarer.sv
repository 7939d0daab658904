// A square in a polynomial basis: a zero between every two bits, and the reduction.
module squarer #(
    parameter int degree = 7,
    parameter logic [degree:0] modulus = 'h83
) (
    input  logic [degree-1:0] a,
    output logic [degree-1:0] square
);
  logic [2*degree-1:0] spread;

  for (genvar i = 0; i < degree; i++) begin : term
    assign spread[2*i+:2] = {1'b0, a[i]};
  end

  reduction #(degree, modulus, 2 * degree) reducer (.wide(spread), .remainder(square));
endmodule
