// A carry-less product by Karatsuba's rule, halved down to single bits: three products of half
// the width in place of four. The odd bit of a split goes to the lower half.
//
// One instance is a whole level of that tree: `count` products side by side, where a[i][n] is bit i
// of the nth. An instance for each product would be the same gates, and slow to compile.
module karatsuba #(
    parameter int width = 32,
    parameter int count = 1
) (
    input  logic [  width-1:0][count-1:0] a,
    input  logic [  width-1:0][count-1:0] b,
    output logic [2*width-2:0][count-1:0] product
);
  if (width == 1) begin : one_bit
    assign product = a & b;
  end else begin : halves
    localparam int Half = (width + 1) / 2;
    localparam int OperandBits = 2 * Half * count;
    localparam int Bits = (2 * width - 1) * count;

    logic [Half-1:0][count-1:0] a_low, a_high, b_low, b_high;
    logic [Half-1:0][3*count-1:0] a_parts, b_parts;
    logic [2*Half-2:0][3*count-1:0] parts;
    logic [2*Half-2:0][count-1:0] low, high, middle, mixed;

    assign {a_high, a_low} = OperandBits'(a);
    assign {b_high, b_low} = OperandBits'(b);

    always_comb
      for (int i = 0; i < Half; i++) begin
        a_parts[i] = {a_high[i] ^ a_low[i], a_high[i], a_low[i]};
        b_parts[i] = {b_high[i] ^ b_low[i], b_high[i], b_low[i]};
      end

    karatsuba #(Half, 3 * count) below (
        .a(a_parts),
        .b(b_parts),
        .product(parts)
    );

    always_comb for (int i = 0; i < 2 * Half - 1; i++) {middle[i], high[i], low[i]} = parts[i];

    assign mixed = middle ^ (low ^ high);
    assign product = Bits'(low) ^ Bits'(high) << 2 * Half * count ^ Bits'(mixed) << Half * count;
  end
endmodule
