// The adder of a parallel-output multiplier: bit t of term i goes to bit i + t, round the ends.
module diagonal_sums #(
    parameter int degree = 7,
    parameter int digit  = 3,
    parameter int kept   = 1   // the bits of each term that count in the last step
) (
    input  logic [degree-1:0][digit-1:0] term,
    input  logic                         last,
    output logic [degree-1:0]            sum
);
  for (genvar i = 0; i < degree; i++) begin : column
    logic [digit-1:0] diagonal;
    for (genvar t = 0; t < digit; t++) begin : place
      assign diagonal[t] = term[(i+degree-t)%degree][t];
    end
    assign sum[i] = (^diagonal[kept-1:0]) ^ (!last && (^(diagonal >> kept)));
  end
endmodule
