#include <opgain.h>

volatile int sink;

namespace work {

[[gnu::noipa]] int after(int n)
{
    while (n-- > 0)
        sink = sink + 1;
    return sink;
}

int descend(int depth);

[[gnu::noipa]] int middle(int depth)
{
    return descend(depth) ^ sink;
}

// Only the outermost call catches.
[[gnu::noipa]] int descend(int depth)
{
    if (depth == 3)
        throw depth; // NOLINT(*-std-exception-baseclass)
    if (depth != 0)
        return middle(depth + 1) ^ sink;
    try {
        return middle(1) ^ sink;
    } catch (int) {
        return after(50) ^ sink;
    }
}

} // namespace work

int main() // NOLINT(*-exception-escape)
{
    opgain_begin(0);
    sink = work::descend(0);
    opgain_end(0);
}
