"""Seeded C programs, full of what the extension `mixed` does, and of near misses."""

import random
import re

# A, B and C are operands, X and Y are assigned, T is any variable, P is a word of memory, and N a
# number of bits. What is also kept in T outlives the instruction that would compute it.
IDIOMS = (
    "t = A ^ B; X = t >> N | t << (32 - N);",
    "t = A ^ B; T ^= t; X = t >> N | t << (32 - N);",
    "X = (A & B) | (C & (A | B));",
    "X = (A & B) ^ (A & C) ^ (B & C);",
    "X = A < B ? B - A : A - B;",
    "t = A - B; if (A < B) t = -t; X = t;",
    "t = A; t ^= t << 13; t ^= t >> 17; X = t ^ t << 5;",
    "t = A; t ^= t << 13; T += t; t ^= t >> 17; X = t ^ t << 5;",
    "X = BOX[A >> 4 & 15] << 4 | BOX[A & 15];",
    "t = B ^ B >> 3; u = A; X = u + t; Y = u - t;",
    "t = (int16_t)A * 5 - (int16_t)B; X = (uint16_t)((int32_t)t >> 3 ^ (int32_t)t >> 5);",
    "t = (int16_t)A * 5 - (int16_t)B; ((half *)q)[N] = (int32_t)t >> 3 ^ (int32_t)t >> 5;",
    "t = P; X = (A ^ t) + (t >> 7) + (A << 9);",
    "t = P; q[C & 7] = B; X = (A ^ t) + (t >> 7) + (A << 9);",
    "P = (A ^ A >> 11) + (A << 6);",
    "t = (A ^ A >> 11) + (A << 6); X = p[B & 7]; P = t;",
)
NEAR_MISSES = (
    "t = A ^ B; X = (int32_t)t >> N | t << (32 - N);",
    "X = (int32_t)A < (int32_t)B ? B - A : A - B;",
    "t = A; t ^= t << 13; t ^= t >> 17; X = t == 0x7fffffff ? 0 : t ^ t << 5;",
    "X = OTHER_BOX[A >> 4 & 15] << 4 | OTHER_BOX[A & 15];",
    "X = changing[A >> 4 & 15] << 4 | changing[A & 15]; changing[B & 15] ^= C & 15;",
    "t = (int16_t)A * 5 - (int16_t)B; X = (int32_t)t >> 3 ^ (int32_t)t >> 5;",
    "t = (uint16_t)A * 5 - (int16_t)B; X = (uint16_t)((int32_t)t >> 3 ^ (int32_t)t >> 5);",
    "t = ((half *)p)[N]; X = (A ^ t) + (t >> 7) + (A << 9);",
    "t = port; X = (A ^ t) + (t >> 7) + (A << 9);",
    "port = (A ^ A >> 11) + (A << 6);",
    't = A ^ B; __asm__("" : "+r"(t)); X = t >> N | t << (32 - N);',
)
OTHERS = (
    *(f"X = A {operator} B;" for operator in ("+", "-", "*", "^", "|", "<", "==", ">= 1 +")),
    "X = A << (B & 31) | (int32_t)C >> N;",
    "X += A / (B | 1) + (int32_t)C % 7;",
    "X ^= (int8_t)A + (uint8_t)(B >> N);",
    "X += __builtin_clz(A | 1) + __builtin_bswap32(B);",
    "w = ((uint64_t)A << 32 | B) + (uint64_t)C * X; X = w; Y = w >> 32;",
    "w = ((uint64_t)A << 32 | B) - ((uint64_t)C << N); X = w >> 32; Y ^= w;",
    "X = (int32_t)A > (int32_t)B ? C : X + 1;",
    "X += P;",
    "P = A;",
    "((uint8_t *)p)[A & 31] = B;",
    "total += A; X ^= total;",
    "OPGAIN_KEEP(X);",
    '__asm__ volatile("" : : : "memory");',
    "opgain_begin(2); X += P; opgain_end(2);",
)
# What a proof of one block cannot see: how values get to other blocks and to other functions.
UNUSUAL = (
    "X += (uint32_t)((double)(A & 0xffff) * 1.5 + (float)(B & 255));",
    "X ^= ((uint64_t)A << 32 | B) / (C | 1) >> N;",
    "X += listed(A, B, (uint64_t)C << N, X, Y, A, B, C, T, Y);",
    "X += leaf(A, B) + C;",
    "X = narrow(A, B) + indirect(B, C);",
    "{ struct three s = rotated((struct three){A, B, C}); X = s.a; Y += s.c; }",
    "*(struct three *)(p + N) = *(struct three *)(q + 36);",
    "{ uint32_t some[(A & 3) + 1]; some[0] = B; X += first(some); }",
    "{ __label__ odd, end; void *to[] = {&&end, &&odd}; goto *to[A & 1]; odd: X += B; end:; }",
    '{ __label__ end; __asm__ goto("" : : "r"(A) : : end); X ^= B; end:; }',
    "if ((A & 15) == 3) return leaf(B, C);",
    "if (total == 0x12345) __builtin_trap();",
    "for (uint32_t *at = p; at < p + 4; at++) { t = *at; X = (X ^ t) + (t >> 7) + (X << 9); }",
    "X &= 0xffff; Y = (int16_t)A;",
)
FLAGS = (
    *(["-O2"], ["-O3"], ["-Os"], ["-O2", "-g"], ["-O1"], ["-O2", "-fno-omit-frame-pointer"]),
    ["-O2", "-funroll-loops", "-ffunction-sections", "-fdata-sections"],
)

_HEAD = """\
#include <opgain.h>
#include <stdint.h>

typedef uint16_t __attribute__((may_alias)) half;
int write(int file, const void *bytes, unsigned count);

#define FIRST_ENTRIES 12, 5, 6, 11, 9, 0, 10, 13, 3, 14, 15, 8, 4, 7, 1
static const uint8_t BOX[16] = {FIRST_ENTRIES, 2}, OTHER_BOX[16] = {FIRST_ENTRIES, 3};
static uint8_t changing[16] = {FIRST_ENTRIES, 2};
static uint32_t memory[64], total;
static volatile uint32_t port;

#define APART static __attribute__((noinline, unused))
struct three { uint32_t a, b, c; };
APART struct three rotated(struct three s) { return (struct three){s.b, s.c, s.a + s.b}; }
APART uint32_t first(const uint32_t *words) { return *words; }
APART uint64_t leaf(uint32_t a, uint32_t b) { a ^= b; return (a >> 9 | a << 23) + (a ^ a << 13); }
APART int16_t narrow(int16_t a, int16_t b) { int t = a * 5 - b; return t >> 3 ^ t >> 5; }
static uint64_t (*volatile indirect)(uint32_t, uint32_t) = leaf;
APART uint32_t listed(uint32_t a, uint32_t b, ...)
{
    __builtin_va_list rest;
    __builtin_va_start(rest, b);
    a += __builtin_va_arg(rest, uint64_t) >> 16;
    for (int n = 0; n < 7; n++) { a ^= __builtin_va_arg(rest, uint32_t); a = a >> 5 | a << 27; }
    return a + b;
}
"""
_MAIN = """
int main(void)
{
    static const uint32_t CORNERS[] = {0, 1, 0x7fff, 0x8000, 0x7fffffff, 0x80000000, 0xffffffff};
    uint32_t state = 1, operands[3];
    for (int round = 0; round < 40; round++) {
        for (int n = 0; n < 3; n++) {
            state = state * 1664525 + 1013904223;
            operands[n] = memory[state >> 26] = state & 256 ? state : CORNERS[(state >> 9) % 7];
        }
        uint32_t *const alias = memory + round % 3;
        const uint64_t result = all(operands[0], operands[1], operands[2], memory, alias);
        write(1, &result, sizeof result);
    }
    write(1, memory, sizeof memory);
    return 0;
}
"""


class _Writer:
    def __init__(self, seed):
        self.chance = random.Random(seed)
        self.functions = []
        self.variables = []

    def function(self, statements):
        name = f"f{len(self.functions)}"
        self.variables = [f"v{n}" for n in range(self.chance.choice([3, 5, 8, 12, 24]))]
        starts = (
            f"{one} = {'abc'[n]}" if n < 3 else f"{one} = p[{n}] + {'abc'[n % 3]}"
            for n, one in enumerate(self.variables)
        )
        body = self.block(statements, 0)
        kept = self.chance.sample(self.variables, max(2, len(self.variables) - 2))
        result = " + ".join(f"{one} * {2 * n + 1}" for n, one in enumerate(kept[1:]))
        self.functions.append(name)
        return (
            f"{self.chance.choice(['', 'static '])}__attribute__((noinline)) uint64_t {name}"
            "(uint32_t a, uint32_t b, uint32_t c, uint32_t *p, uint32_t *q)\n"
            f"{{\nuint32_t t, u, {', '.join(starts)};\nuint64_t w;\n{body}\n"
            f"return (uint64_t){kept[0]} << 32 | ({result});\n}}\n"
        )

    def block(self, statements, depth):
        return "\n".join(self.statement(depth) for _ in range(statements))

    def statement(self, depth):
        chance = self.chance
        weights = [9, 2, 5, 2, 3 * (depth < 2)]
        if patterns := chance.choices([IDIOMS, NEAR_MISSES, OTHERS, UNUSUAL, ()], weights)[0]:
            return self.filled(chance.choice(patterns))

        def inner():
            return self.block(chance.randint(1, 4), depth + 1)

        form = chance.choice(["if", "else", "loop", "loop", "switch", "call", "return"])
        if form == "call" and self.functions and not depth:
            return self.filled(f"X += {self.functions[-1]}(A, B, C, q, p) >> N;")
        if form == "loop":
            head = self.filled(f"for (int i{depth} = A & 3; i{depth} >= 0; i{depth}--)")
            return f"{head} {{\n{inner()}\n}}"
        if form == "switch":
            ends = ["", "break;", "break;"]
            cases = (f"case {n}: {self.statement(2)} {chance.choice(ends)}" for n in range(6))
            return self.filled("switch (A & 7) {\n") + "\n".join(cases) + "\n}"
        if form == "return":
            return self.filled("if ((A & 31) == 5) return B;")
        test = self.filled(chance.choice(["A < B", "A & 1 << N % 8", "(int32_t)(A + B) < 0"]))
        return f"if ({test}) {{\n{inner()}\n}}" + (f" else {{\n{inner()}\n}}" * (form == "else"))

    def filled(self, pattern):
        chance = self.chance
        words = {name: chance.choice(self.variables) for name in "ABCXYT"}
        if chance.random() < 0.1:
            words[chance.choice("ABC")] = (
                f"{chance.choice([0, 7, 0xFF00, chance.getrandbits(32)])}u"
            )
        index = chance.choice(["0", "0", str(chance.randrange(24)), f"{words['C']} & 7"])
        words |= {"N": str(chance.randint(1, 31)), "P": f"{chance.choice('pq')}[{index}]"}
        return re.sub(r"\b[ABCXYTNP]\b", lambda found: words[found[0]], pattern)


def random_program(seed, functions=3, statements=14):
    """Its source, and the flags to compile it with."""
    writer = _Writer(seed)
    parts = [writer.function(statements) for _ in range(functions)]
    steps = "".join(f"sum = sum * 3 + {name}(a, b, c, p, q); " for name in writer.functions)
    last = (
        "static uint64_t all(uint32_t a, uint32_t b, uint32_t c, uint32_t *p, uint32_t *q)\n"
        f"{{ uint64_t sum = 0; {steps}return sum; }}\n"
    )
    return "\n".join([_HEAD, *parts, last, _MAIN]), FLAGS[seed % len(FLAGS)]
