// The two stages of Ernst's Fig. 6. Two accumulators add up segments of a and b. Their product,
// from one CKM, is added to the result in a pattern, with the reduction interleaved.
module ffcp_multiplier #(
    parameter int degree = 113,
    parameter logic [degree:0] modulus = 114'h20000000000000000000000000201,
    parameter int segments = 5,
    parameter int width = 23
) (
    input  logic              clock,
    input  logic              reset_n,  // low for two cycles
    input  logic              start,
    input  logic [degree-1:0] a,        // both steady from `start` until `done`
    input  logic [degree-1:0] b,
    output logic [degree-1:0] result,   // in the last cycle, before the edge that would store it
    output logic              done
);
  localparam int Wide = (degree > 3 * width ? degree : 3 * width) + width;

  logic [segments-1:0][width-1:0] a_segments, b_segments;
  logic [width-1:0] a_sum, b_sum;
  logic [2*width-2:0] product;
  logic [degree-1:0] sum;
  logic [3:0][Wide-1:0] term;
  logic [Wide-1:0] wide;
  logic [$clog2(segments)-1:0] segment;
  logic [2:0] pattern;
  logic load, shift;

  ffcp_sequencer #(segments) sequencer (.*, .finishing(done));

  assign a_segments = (segments * width)'(a);
  assign b_segments = (segments * width)'(b);

  always_ff @(posedge clock) begin
    a_sum <= (load ? '0 : a_sum) ^ a_segments[segment];
    b_sum <= (load ? '0 : b_sum) ^ b_segments[segment];
  end

  karatsuba #(width) ckm (.a(a_sum), .b(b_sum), .product);

  // The first and third copies never overlap, so the tree starts with them.
  assign term[0] = pattern[0] ? Wide'(product) : '0;
  assign term[1] = pattern[2] ? Wide'(product) << 2 * width : '0;
  assign term[2] = pattern[1] ? Wide'(product) << width : '0;
  assign term[3] = shift ? Wide'(sum) << width : Wide'(sum);

  xor_tree #(4, Wide) adder (.term, .sum(wide));
  reduction #(degree, modulus, Wide) reducer (.wide, .remainder(result));

  always_ff @(posedge clock) sum <= done ? '0 : result;
endmodule
