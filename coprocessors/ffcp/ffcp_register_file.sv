// The extended form's registers, with two ports that read and one that writes by bytes.
module ffcp_register_file #(
    parameter int degree = 113,
    parameter int registers = 16
) (
    input  logic                         clock,
    input  logic [     (degree+7)/8-1:0] strobes,
    input  logic [$clog2(registers)-1:0] destination,
    input  logic                         everywhere,  // all registers are the destination
    input  logic [           degree-1:0] value,
    input  logic [$clog2(registers)-1:0] first,
    input  logic [$clog2(registers)-1:0] second,
    output logic [           degree-1:0] first_value,
    output logic [           degree-1:0] second_value
);
  for (genvar low = 0; low < degree; low += 8) begin : lane
    localparam int Bits = degree - low < 8 ? degree - low : 8;

    logic [Bits-1:0] bytes[registers];

    always_ff @(posedge clock)
      if (strobes[low/8])
        for (int i = 0; i < registers; i++)
          if (everywhere || int'(destination) == i) bytes[i] <= value[low+:Bits];

    assign first_value[low+:Bits]  = bytes[first];
    assign second_value[low+:Bits] = bytes[second];
  end
endmodule
