"""The models' quick arithmetic gives what a multiplier gives that takes one bit at a time."""

import subprocess

from opgain.base.paths import data_path
from opgain.toolchain.tools import HOST_CXX

SOURCE = """
#include "common/field.hpp"
#include <cstdio>
#include <random>
using namespace coprocessor;
int main()
{
    std::mt19937_64 random;
    const auto below = [&](unsigned degree) {
        Polynomial any;
        for (uint64_t &limb : any.limbs)
            limb = random();
        return any.low(degree);
    };
    unsigned agreed = 0;
    for (unsigned m = 2; m <= max_degree; m++) {
        Polynomial modulus = m % 3 == 0 ? below(m) : Polynomial(1) << random() % m;
        modulus.limbs[0] |= 1;
        modulus.flip(m);
        const Field field(modulus);
        const Polynomial a = below(m), b = below(m);
        Polynomial slow;
        field.digit_step(slow, a, b, 0, m);
        const LimbProduct one = carry_less_product(a.limbs[0], b.limbs[0]);
        const LimbProduct other = portable_product(a.limbs[0], b.limbs[0]);
        agreed += field.multiply(a, b) == slow && one.low == other.low && one.high == other.high;
    }
    std::printf("%u", agreed);
}
"""


def test_products_in_fields_of_every_degree(tmp_path):
    source, program = tmp_path / "check.cpp", tmp_path / "check"
    source.write_text(SOURCE)
    flags = ["-std=c++17", "-O1", "-I", data_path("coprocessors")]
    HOST_CXX.run([*flags, source, "-o", program], "compile")
    assert subprocess.run([program], capture_output=True, text=True).stdout == "638"
