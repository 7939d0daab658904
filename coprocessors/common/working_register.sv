// A register that is `first` in a unit's first step, and takes `next` in each step.
// Without a cycle for loading, the first step reads `first` past the flip-flops.
module working_register #(
    parameter int bits = 8,
    parameter bit load_cycle = 1
) (
    input  logic            clock,
    input  logic            start,
    input  logic            stepping,
    input  logic [bits-1:0] first,
    input  logic [bits-1:0] next,
    output logic [bits-1:0] now,   // for this cycle's step
    output logic [bits-1:0] held   // what the last step left
);
  assign now = !load_cycle && start ? first : held;

  always_ff @(posedge clock) held <= load_cycle && start ? first : stepping ? next : now;
endmodule
