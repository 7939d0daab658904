#include <inttypes.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <wchar.h>

int main(void)
{
    size_t size = 0;
    intmax_t most = 0;
    ptrdiff_t difference = 0;
    uint8_t bytes[3] = {1, 1, 1};
    uint64_t word = 0;
    int count =
        sscanf("12 -9000000000 -4 fe 0xFEDCBA9876543210", "%zu %jd %td %2" SCNx8 " %" SCNx64, &size,
               &most, &difference, &bytes[1], &word);
    printf("%d %zu %jd %td %d %d %d %" PRIx64 "\n", count, size, most, difference, bytes[0],
           bytes[1], bytes[2], word);

    const char *integers[] = {"", " ", "x", "-", "017", "0x1f", "+12a", "0", "123456", "08"};
    for (size_t i = 0; i < sizeof integers / sizeof *integers; i++) {
        int value = -1, used = -1;
        count = sscanf(integers[i], "%4i%n", &value, &used);
        printf("%d %d %d\n", count, value, used);
    }
    const char *reals[] = {
        "1.5e3x", ".5", "-INFINITY", "nan", "0.1", "5.", ".", "e3", "0x1.8p1", "-0X.1P-2", "1e-320",
    };
    for (size_t i = 0; i < sizeof reals / sizeof *reals; i++) {
        double value = -1;
        float single = -1;
        long double extended = -1;
        count = sscanf(reals[i], "%la", &value) + sscanf(reals[i], "%F", &single) +
                sscanf(reals[i], "%Lg", &extended);
        printf("%d %g %g %g\n", count, value, single, (double)extended);
    }

    char first[16] = "", second[16] = "", third[16] = "....";
    count = sscanf("key-1]=a b,cd 5%", "%[]a-z0-9-]=%[^,],%2c %*d%%", first, second, third);
    printf("%d %s|%s|%s\n", count, first, second, third);
    for (int value; (count = scanf("%d,", &value)) == 1;)
        printf("<%d>", value);
    printf(" %d %c", count, getchar());
    ungetc('7', stdin);
    count = scanf("%zu %3s", &size, first);
    printf(" %d %zu %s", count, size, first);
    printf(" %d\n", scanf("%*s %d", &count));
    wchar_t wide[16];
    char *owned = NULL;
    count = sscanf("wide allocated-by-scanf", "%ls %ms", wide, &owned);
    printf("%d %ls %s\n", count, wide, owned);
    count = sscanf("1 2", "%2$zu %1$jd", &most, &size);
    printf("%d %zu %jd\n", count, size, most);
    return 0;
}
