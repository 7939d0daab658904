// A register file that stands for any registers, memory and control which have no Verilog.
module reference_storage (
    input  logic        clock,
    input  logic        write,
    input  logic [ 2:0] target,
    input  logic [31:0] data,
    input  logic [ 2:0] first,
    input  logic [ 2:0] second,
    output logic [31:0] a,
    output logic [31:0] b
);
  logic [7:0][31:0] words;

  for (genvar i = 0; i < 8; i++) begin : word
    always_ff @(posedge clock) if (write && target == i) words[i] <= data;
  end

  assign a = words[first];
  assign b = words[second];
endmodule
