// Counts a unit's steps. The first is in the cycle of `start`, or after it if that one only loads.
module step_counter #(
    parameter int steps = 5,
    parameter bit load_cycle = 1
) (
    input  logic clock,
    input  logic reset_n,
    input  logic start,
    output logic stepping,
    output logic last
);
  localparam int Later = load_cycle ? steps : steps - 1;  // the steps after the cycle of `start`
  localparam int Bits = $clog2(steps + 2);

  // The flags have flip-flops of their own, since each steers a whole register.
  logic running, ending;
  logic [Bits-1:0] left;

  always_ff @(posedge clock) begin
    left <= start ? Bits'(Later) : left - 1;
    running <= reset_n && (start ? Later > 0 : running && !ending);
    ending <= reset_n && (start ? Later == 1 : running && left == 2);
  end

  assign stepping = running || !load_cycle && start;
  assign last = Later == 0 ? start : ending;
endmodule
