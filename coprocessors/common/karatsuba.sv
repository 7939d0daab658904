// A carry-less product by Karatsuba's rule, halved down to single bits: three products of half
// the width in place of four. The odd bit of a split goes to the lower half.
module karatsuba #(
    parameter int width = 32
) (
    input  logic [  width-1:0] a,
    input  logic [  width-1:0] b,
    output logic [2*width-2:0] product
);
  if (width == 1) begin : one_bit
    assign product = a & b;
  end else begin : halves
    localparam int Low = (width + 1) / 2;
    localparam int High = width - Low;
    localparam int Bits = 2 * width - 1;

    logic [2*Low-2:0] low, middle, mixed;
    logic [2*High-2:0] high;

    karatsuba #(Low) lower (
        .a(a[Low-1:0]),
        .b(b[Low-1:0]),
        .product(low)
    );
    karatsuba #(High) upper (
        .a(a[width-1:Low]),
        .b(b[width-1:Low]),
        .product(high)
    );
    karatsuba #(Low) sums (
        .a(a[Low-1:0] ^ Low'(a[width-1:Low])),
        .b(b[Low-1:0] ^ Low'(b[width-1:Low])),
        .product(middle)
    );

    assign mixed   = middle ^ (low ^ (2 * Low - 1)'(high));
    assign product = Bits'(low) ^ Bits'(high) << 2 * Low ^ Bits'(mixed) << Low;
  end
endmodule
