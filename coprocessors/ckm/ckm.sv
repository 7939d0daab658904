// The CKM of ckm.cpp as hardware: two operand registers, the multiplier and a product register.
// registers.h has the offsets.
module ckm #(
    parameter int width   = 32,
    parameter int latency = 1
) (
    input  logic        PCLK,
    input  logic        PRESETn,
    input  logic        PSEL,
    input  logic        PENABLE,
    input  logic        PWRITE,
    input  logic [ 8:0] PADDR,
    input  logic [31:0] PWDATA,
    input  logic [ 3:0] PSTRB,
    output logic [31:0] PRDATA,
    output logic        PREADY,

    output logic [6:0] count_busy,
    output logic       count_ops_mul,
    output logic [6:0] count_unit_multiplier
);
  localparam logic [2:0] OperandA = 3'b001, OperandB = 3'b010;  // PADDR[8:6]
  localparam int ProductWords = (2 * width + 31) / 32;
  // The product register is loaded in the cycle after a write, and APB reads a cycle later still.
  localparam int Waits = latency > 2 ? latency - 1 : 0;
  localparam int WaitBits = Waits > 0 ? $clog2(Waits + 1) : 1;

  logic [width-1:0] a, b;
  logic [2*width-2:0] gates, product;
  logic [WaitBits-1:0] waits_left;
  logic writing, at_product, unread;

  assign writing = PSEL && PENABLE && PWRITE;
  assign at_product = PADDR[8];

  for (genvar i = 0; i < width; i++) begin : operand_bit
    always_ff @(posedge PCLK)
      if (!PRESETn) {a[i], b[i]} <= '0;
      else if (writing && PADDR[5:2] == 4'(i / 32) && PSTRB[i/8%4]) begin
        if (PADDR[8:6] == OperandA) a[i] <= PWDATA[i%32];
        if (PADDR[8:6] == OperandB) b[i] <= PWDATA[i%32];
      end
  end

  karatsuba #(width) multiplier (
      .a,
      .b,
      .product(gates)
  );

  always_ff @(posedge PCLK) product <= gates;

  always_ff @(posedge PCLK)
    if (!PRESETn || Waits == 0) waits_left <= '0;
    else if (writing) waits_left <= WaitBits'(Waits);
    else if (waits_left != 0) waits_left <= waits_left - 1;

  assign PREADY = PWRITE || !at_product || waits_left == 0;

  logic [32*ProductWords-1:0] words;
  assign words = (32 * ProductWords)'(product);

  always_comb begin
    PRDATA = width;
    for (int word = 0; word < ProductWords; word++)
      if (at_product && PADDR[6:2] == 5'(word)) PRDATA = words[32*word+:32];
  end

  // The gates follow every write, but only a product that is read counts as work.
  assign count_ops_mul = unread && PSEL && PENABLE && !PWRITE && at_product && PREADY;
  assign count_busy = count_ops_mul ? 7'(latency) : '0;
  assign count_unit_multiplier = count_busy;

  always_ff @(posedge PCLK) unread <= PRESETn && (writing || unread && !count_ops_mul);
endmodule
