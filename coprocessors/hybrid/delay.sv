// A pipeline of plain registers, or a wire.
module delay #(
    parameter int bits   = 8,
    parameter int cycles = 2
) (
    input  logic            clock,
    input  logic [bits-1:0] early,
    output logic [bits-1:0] late
);
  if (cycles == 0) begin : none
    assign late = early;
  end else begin : registers
    logic [cycles-1:0][bits-1:0] stage;
    always_ff @(posedge clock) stage <= (cycles * bits)'({stage, early});
    assign late = stage[cycles-1];
  end
endmodule
