#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <wchar.h>

static void relay(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stdout, format, arguments);
    va_end(arguments);
}

int main(void)
{
    printf("%zu %zd %zx %td %jd %ju %hhd %hhu %hhx %hd %lld|\n", (size_t)7, (ptrdiff_t)-7,
           (size_t)255, (ptrdiff_t)-3, INTMAX_MIN, UINTMAX_MAX, 200, 456, -1, 70000, -5LL);
    printf("%" PRIx64 " %" PRId8 " %" PRIu32 " %" PRIdLEAST64 " %" PRIXFAST64 " %" PRIoMAX "\n",
           UINT64_C(0x123456789abcdef), INT8_C(-8), UINT32_MAX, INT_LEAST64_MIN, UINT_FAST64_MAX,
           UINTMAX_C(8));
    printf("[%8zu] [%-8zu] [%08zu] [%.5zu] [%#zx] [%+jd] [% jd] [%*zu] [%*zu] [%.*s] [%c%%]\n",
           sizeof(char), sizeof(char), sizeof(char), sizeof(char), (size_t)26, INTMAX_C(4),
           INTMAX_C(4), 4, (size_t)1, -4, (size_t)1, 2, "abc", 'x');
    const double reals[] = {0, -0.0, 1, 0.1, 1.5, 2.5, -255.999, 1e300, 1.03125, INFINITY, NAN};
    for (size_t i = 0; i < sizeof reals / sizeof *reals; i++) {
        const double x = reals[i];
        printf("%a %A %.0a %.1a %#.0a %.15a [%+24a] [%-24a] [%024a]\n", x, x, x, x, x, x, x, x, x);
        if (x < 1e9 || !isfinite(x))
            printf("%F %.2Lf %e %G [%010.3f] %g %lf\n", x, (long double)x, x, x, x, x, x);
    }
    int count = 0;
    signed char small = 0;
    size_t large = 0;
    char text[8];
    printf("%d ", snprintf(text, sizeof text, "%zu and %a", (size_t)12345, 1.0));
    printf("%s %d\n", text, snprintf(NULL, 0, "%jd", INTMAX_C(-100)));
    printf("%ls [%6ls] [%-6.2ls] %lc\n", L"wide", L"wide", L"wide", (wint_t)'w');
    relay("%zu %s %llu\n", (size_t)1, "two", 3ULL);
    printf("ab%n%zu%hhn!%zn\n", &count, (size_t)100, &small, &large);
    printf("%d %d %zu\n", count, small, large);
    printf("%a %a %.20f %.0f\n", 5e-324, 2.2e-308, 0.1, 1e22);
    errno = ENOENT;
    printf("%p %p %m %'d\n", NULL, (void *)0x1234, 1234567);
    printf("%3$s %1$*2$lld %4$.1f %3$s\n", 1LL << 40, 15, "third", 2.25);
    const double hard[] = {2.675, 0.5, 9.9999995, 0.00009999999, 123456.5, 1e-310, 1e23, 0.04, 100};
    for (size_t i = 0; i < sizeof hard / sizeof *hard; i++)
        printf("%.2f %.0f %#.0f %g %#g %.0g %.17g [%+12.1e] [%-9.1f] %.0E\n", hard[i], hard[i],
               hard[i], hard[i], hard[i], hard[i], hard[i], hard[i], hard[i], hard[i]);
    return 0;
}
