/* Every way to reach a function. Each worker is reached in one way only. */
#include <opgain.h>
#include <setjmp.h>

#define APART __attribute__((noipa))
#define WORKER(name)                                                                               \
    APART int name(int n)                                                                          \
    {                                                                                              \
        while (n-- > 0)                                                                            \
            sink++;                                                                                \
        return sink;                                                                               \
    }

volatile int sink;
static jmp_buf landing;
int other(int n);

WORKER(at_bottom)
WORKER(by_tail)
WORKER(by_pointer)
WORKER(after_jump)
WORKER(between_marks)

APART static int twin(int n)
{
    return sink * n;
}

APART int fib(int n)
{
    return n < 2 ? n : fib(n - 1) ^ fib(n - 2) ^ sink;
}

int pong(int n);
APART int ping(int n)
{
    return (n ? pong(n - 1) : at_bottom(50)) ^ sink;
}
APART int pong(int n)
{
    return ping(n) ^ sink;
}

int odd(int n);
APART int even(int n)
{
    return n ? odd(n - 1) : 1;
}
APART int odd(int n)
{
    return n ? even(n - 1) : 0;
}

APART int tail(int n)
{
    return by_tail(n + 1);
}
int (*volatile pointer)(int) = by_pointer;

/* The jump leads to the outer of two calls of `guarded`. */
int guarded(int is_outer);
APART int middle(void)
{
    return guarded(0) ^ sink;
}
APART int guarded(int is_outer)
{
    if (!is_outer)
        longjmp(landing, 1);
    if (setjmp(landing) == 0)
        middle();
    return after_jump(50) ^ sink;
}

APART void opens(void)
{
    opgain_begin(1);
}
APART void closes(void)
{
    opgain_end(1);
}

static inline int cube(int n)
{
    return n * n * sink;
}

APART int inlines(int n)
{
    int sum = 0;
    while (n-- > 0)
        sum ^= cube(n);
    return sum;
}

int main(int count, char **words)
{
    (void)words;
    opgain_begin(0);
    sink = fib(10) + ping(5000) + even(5000) + tail(50) + pointer(50);
    sink = twin(1) + other(7) + inlines(40);
    if (count > 1)
        guarded(1);
    opens();
    between_marks(50);
    closes();
    opgain_end(0);
    return 0;
}
