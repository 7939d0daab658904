/* Uses what ordinary programs use of the C library. */
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCK = 20000 };

int main(int argc, char **argv)
{
    for (int i = 0; i < argc; i++)
        printf("%s|", argv[i]);
    char line[16];
    const long number = strtol(fgets(line, sizeof line, stdin), NULL, 10);
    volatile unsigned long long most = ~0ULL;
    volatile double three = 3;
    printf("\n%ld %llu %.3f", number + 1, most / (unsigned)three, 1 / three);

    static jmp_buf place;
    if (setjmp(place) == 0)
        longjmp(place, 1);
    volatile char *block = memset(malloc(BLOCK), 5, BLOCK);
    printf(" jumped %d\n", block[BLOCK - 1]);
    free((void *)block);
    fputs("to stderr\n", stderr);
    return 3;
}
