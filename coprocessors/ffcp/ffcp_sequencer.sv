// The state machine of a multi-segment Karatsuba multiplication. segments.cpp has the formula.
//
// The product P(i, j) is of the sums of segments i to j. Products are taken by falling lowest
// power, and those of one power nest. Walking each nest inwards and the next outwards takes as few
// states as the model's search finds, given a detour in the middle where `segments` is even.
module ffcp_sequencer #(
    parameter int segments = 5
) (
    input  logic clock,
    input  logic reset_n,
    input  logic start,    // in the cycle of the first state

    // For the first stage.
    output logic [$clog2(segments)-1:0] segment,
    output logic                        load,  // the accumulators take it, instead of adding it

    // For the second, a cycle later.
    output logic       shift,    // first move the result up by a segment
    output logic [2:0] pattern,  // then add the product i segments up, for each set bit i
    output logic       finishing
);
  localparam int States = segments == 2 ? 3 : segments * (segments - 3) + 6;
  localparam int StateBits = $clog2(States);
  localparam int SegmentBits = $clog2(segments);

  typedef logic [segments-1:0] set_t;
  typedef logic [States-1:0][SegmentBits+4:0] table_t;

  // Which of a nest's products comes at this place. The innermost is 0.
  function automatic int depth(int power, int products, int place);
    int chosen = power % 2 == 0 || segments == 2 ? place : products - 1 - place;
    if (segments % 2 == 0) begin
      if (segments >= 4 && power == segments - 1 || segments >= 8 && power == segments)
        chosen = (place + 1) % products;
      if (segments >= 8 && power == segments + 1 && chosen < 2) chosen = 1 - chosen;
    end
    return chosen;
  endfunction

  function automatic table_t schedule();
    table_t states;
    set_t held, wanted, rest;
    int count, products, i, j;
    logic loading;
    logic [3:0] second_stage;
    states = table_t'(0);
    held   = '0;
    count  = 0;
    for (int power = 2 * segments - 3; power >= 0; power--) begin
      products = (power + 1) / 2 + 1 - (power < segments ? 0 : power + 2 - segments);
      for (int place = 0; place < products; place++) begin
        i = (power + 1) / 2 - depth(power, products, place);
        j = i > 0 ? power + 1 - i : power;
        wanted = {segments{1'b1}} >> segments - 1 - (j - i) << i;
        loading = $countones(wanted) <= $countones(held ^ wanted);
        second_stage = {place == 0, i > 0 && j < segments - 1, i > 0 == (j == segments - 1), 1'b1};
        // A state for each segment that comes or goes. Only the last has a product to add.
        for (rest = loading ? wanted : held ^ wanted; rest != 0; count++) begin
          states[count][SegmentBits+4:4] = {SegmentBits'($countones(~rest & rest - 1)), loading};
          rest &= rest - 1;
          loading = 0;
          if (rest == 0) states[count][3:0] = second_stage;
        end
        held = wanted;
      end
    end
    return states;
  endfunction

  localparam table_t Schedule = schedule();

  // It rests in the first state, so the accumulators are loaded by the time that it starts.
  logic [StateBits-1:0] state;
  logic [3:0] coming;
  logic running, last;

  assign running = start || state != 0;
  assign last = state == StateBits'(States - 1);

  always_comb begin
    {segment, load, coming} = '0;
    for (int i = 0; i < States; i++)
      {segment, load, coming} |= state == StateBits'(i) ? Schedule[i] : '0;
  end

  always_ff @(posedge clock) begin
    state <= reset_n && running && !last ? state + 1 : '0;
    {shift, pattern} <= running ? coming : '0;
    finishing <= last || !reset_n;  // which also clears the result
  end
endmodule
