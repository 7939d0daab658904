// Adds words in a balanced tree. Synthesis would leave a chain of XORs as the chain that it is.
module xor_tree #(
    parameter int terms = 5,
    parameter int bits  = 8
) (
    input  logic [terms-1:0][bits-1:0] term,
    output logic [ bits-1:0]           sum
);
  logic [terms-1:0][bits-1:0] partial;

  always_comb begin
    partial = term;
    for (int stride = 1; stride < terms; stride *= 2)
      for (int i = 0; i + stride < terms; i += 2 * stride) partial[i] ^= partial[i+stride];
    sum = partial[0];
  end
endmodule
