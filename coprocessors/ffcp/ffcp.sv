// The FFCP of ffcp.cpp as hardware, in both forms. registers.h has the offsets and the commands.
// As in the paper, the polynomial is wired in. PSLVERR refuses any other.
module ffcp #(
    parameter int degree = 113,
    parameter logic [degree:0] modulus = 114'h20000000000000000000000000201,
    parameter int segments = 5,
    parameter int width = (degree + segments - 1) / segments,
    parameter bit extended = 0,
    parameter int registers = 16
) (
    input  logic        PCLK,
    input  logic        PRESETn,
    input  logic        PSEL,
    input  logic        PENABLE,
    input  logic        PWRITE,
    input  logic [15:0] PADDR,
    input  logic [31:0] PWDATA,
    input  logic [ 3:0] PSTRB,
    output logic [31:0] PRDATA,
    output logic        PREADY,
    output logic        PSLVERR,

    output logic count_ops_mul, count_ops_add, count_ops_sqr, count_ops_copy,
    output logic count_unit_adder, count_unit_squarer, count_unit_multiplier,
    output logic count_cycles_mul, count_cycles_add, count_cycles_sqr, count_cycles_copy,
    output logic count_busy
);
  localparam logic [15:0] Wait = 'h0, Command = 'h4, Degree = 'h8, Polynomial = 'h100;
  localparam logic [15:0] Elements = extended ? 'h1000 : 'h200;
  localparam logic [7:0] Multiply = 1, Add = 2, Square = 3, Copy = 4;
  localparam int Words = (degree + 31) / 32, Bytes = (degree + 7) / 8;
  localparam logic [31:0][31:0] ModulusWords = 1024'(modulus);
  localparam logic [31:0][31:0] FieldBits = 1024'({degree{1'b1}});

  typedef logic [degree-1:0] element_t;

  // The bus.

  logic [31:0] lanes, data;
  logic [8:0] number;  // of the element that is addressed
  logic [4:0] word;
  logic [Bytes-1:0] strobes;
  logic [7:0] opcode, destination, first, second;
  logic busy, at_element, at_polynomial, good_command, writing, commanding, storing, clearing;
  element_t addressed;

  assign lanes = {{8{PSTRB[3]}}, {8{PSTRB[2]}}, {8{PSTRB[1]}}, {8{PSTRB[0]}}};
  assign data = PWDATA & lanes;
  assign number = PADDR[15:7] - Elements[15:7];
  assign word = PADDR[6:2];
  assign at_element = int'(number) < (extended ? registers : 2) && int'(word) < Words;
  assign at_polynomial = PADDR[15:7] == Polynomial[15:7];

  always_comb begin
    if (!extended) {opcode, destination, first, second} = {data[7:0], 24'b0};
    else if (PSTRB[3]) {opcode, destination, first, second} = data;
    else begin
      {opcode, destination} = {8'(data[15:12]), 8'(data[11:8])};
      {first, second} = {8'(data[7:4]), 8'(data[3:0])};
    end
    good_command = PSTRB[0] && opcode >= Multiply && opcode <= Copy && (extended
        ? int'(destination) < registers && int'(first) < registers && int'(second) < registers
        : data[31:8] == 0);

    if (!PWRITE) PSLVERR = PADDR != Wait && !at_element;
    else if (PADDR == Command) PSLVERR = !good_command;
    else if (PADDR == Degree) PSLVERR = !(&PSTRB) || PWDATA != degree;
    else if (at_polynomial) PSLVERR = data != (ModulusWords[word] & lanes);
    else PSLVERR = !at_element || (data & ~FieldBits[word]) != 0;

    PRDATA = '0;
    for (int i = 0; i < Words; i++)
      if (PADDR != Wait && word == 5'(i)) PRDATA = 32'({32'b0, addressed} >> 32 * i);
  end

  // Every access waits for the running command.
  assign PREADY = !busy;
  assign writing = PSEL && PENABLE && PWRITE && PREADY;
  assign commanding = writing && PADDR == Command;
  assign storing = writing && at_element;
  assign clearing = !PRESETn || writing && PADDR == Degree;

  for (genvar i = 0; i < Bytes; i++) begin : element_byte
    assign strobes[i] = word == 5'(i / 4) && PSTRB[i%4];
  end

  // An element with the bytes of this write in it.
  function automatic element_t stored_in(element_t old);
    logic [32*Words-1:0] bytes;
    bytes = (32 * Words)'(old);
    for (int i = 0; i < Bytes; i++) if (strobes[i]) bytes[8*i+:8] = PWDATA[i%4*8+:8];
    return bytes[degree-1:0];
  endfunction

  // The datapath. Every result goes back to a.

  element_t a, b, product, square, fed_back;
  logic [2:0] issued;  // the opcode, in the cycle after its command
  logic start, finishing;

  ffcp_multiplier #(degree, modulus, segments, width) multiplier (
      .clock(PCLK), .reset_n(PRESETn), .start, .a, .b, .result(product), .done(finishing)
  );
  squarer #(degree, modulus) squarer (.a, .square);

  assign fed_back = issued == 3'(Add) ? a ^ b : issued == 3'(Square) ? square : a;

  always_ff @(posedge PCLK) issued <= PRESETn && commanding ? opcode[2:0] : '0;

  if (!extended) begin : basic_form
    // A command of one cycle runs while APB sets up the next access, so it holds nothing.
    assign start = commanding && opcode == Multiply;
    assign addressed = number[0] ? b : a;

    always_ff @(posedge PCLK) begin
      busy <= PRESETn && (start || busy && !finishing);
      if (finishing && busy) a <= product;
      else if (clearing) a <= '0;
      else a <= storing && !number[0] ? stored_in(a) : fed_back;
      if (clearing) b <= '0;
      else if (storing && number[0]) b <= stored_in(b);
    end
  end else begin : extended_form
    // The command's own cycle reads the registers, and the one after the result writes.
    localparam int Bits = $clog2(registers);

    logic [Bits-1:0] target;
    logic writing_back;
    element_t second_value;

    assign start = issued == 3'(Multiply);

    ffcp_register_file #(degree, registers) file (
        .clock(PCLK),
        .strobes(writing_back || clearing ? '1 : storing ? strobes : '0),
        .destination(writing_back ? target : number[Bits-1:0]),
        .everywhere(clearing),
        .value(writing_back ? a : clearing ? '0 : degree'({Words{PWDATA}})),
        .first(PADDR == Command ? first[Bits-1:0] : number[Bits-1:0]),
        .second(second[Bits-1:0]),
        .first_value(addressed),
        .second_value
    );

    always_ff @(posedge PCLK) begin
      busy <= PRESETn && (commanding || busy && !writing_back);
      writing_back <= PRESETn && busy && (finishing || issued > 3'(Multiply));
      a <= finishing ? product : busy ? fed_back : addressed;
      if (!busy) {b, target} <= {second_value, destination[Bits-1:0]};
    end
  end

  // A command is counted from the cycle after it was taken until the next access could end.

  logic [2:0] counted;
  logic was_busy;

  always_ff @(posedge PCLK) begin
    was_busy <= busy;
    if (commanding) counted <= opcode[2:0];
  end

  assign count_busy = busy || was_busy || issued != 0;
  assign count_ops_mul = issued == 3'(Multiply);
  assign count_ops_add = issued == 3'(Add);
  assign count_ops_sqr = issued == 3'(Square);
  assign count_ops_copy = issued == 3'(Copy);
  assign count_cycles_mul = count_busy && counted == 3'(Multiply);
  assign count_cycles_add = count_busy && counted == 3'(Add);
  assign count_cycles_sqr = count_busy && counted == 3'(Square);
  assign count_cycles_copy = count_busy && counted == 3'(Copy);
  assign count_unit_multiplier = count_cycles_mul && (!extended || busy && was_busy);
  assign count_unit_adder = count_ops_add || count_ops_copy;
  assign count_unit_squarer = count_ops_sqr;
endmodule
