/* The functions of unistd.h and string.h. Structures are copied and cleared a word at a time. */
#include "../linux.h"

#include <string.h>
#include <unistd.h>

#define WEAK __attribute__((weak))

typedef uint32_t __attribute__((may_alias)) word;

WEAK ssize_t read(int file, void *data, size_t size)
{
    return linux_call(CALL_READ, (uintptr_t)file, (uintptr_t)data, size);
}

WEAK ssize_t write(int file, const void *data, size_t size)
{
    return linux_call(CALL_WRITE, (uintptr_t)file, (uintptr_t)data, size);
}

WEAK void _exit(int status)
{
    linux_call(CALL_EXIT_GROUP, (uintptr_t)status, 0, 0);
    __builtin_unreachable();
}

/* It copies upwards, which memmove relies on. */
WEAK void *memcpy(void *to, const void *from, size_t size)
{
    unsigned char *next = to;
    const unsigned char *source = from;
    if (((uintptr_t)to | (uintptr_t)from) % 4 == 0) {
        for (; size >= 16; size -= 16, next += 16, source += 16) {
            _Pragma("GCC unroll 4") for (int i = 0; i < 4; i++)((word *)next)[i] =
                ((const word *)source)[i];
        }
        for (; size >= 4; size -= 4, next += 4, source += 4)
            *(word *)next = *(const word *)source;
    }
    for (; size > 0; size--)
        *next++ = *source++;
    return to;
}

WEAK void *memmove(void *to, const void *from, size_t size)
{
    if ((uintptr_t)to - (uintptr_t)from >= size)
        return memcpy(to, from, size);
    while (size-- > 0)
        ((unsigned char *)to)[size] = ((const unsigned char *)from)[size];
    return to;
}

WEAK void *memset(void *to, int byte, size_t size)
{
    unsigned char *next = to;
    if ((uintptr_t)to % 4 == 0) {
        const uint32_t four = 0x01010101U * (unsigned char)byte;
        for (; size >= 16; size -= 16, next += 16) {
            _Pragma("GCC unroll 4") for (int i = 0; i < 4; i++)((word *)next)[i] = four;
        }
        for (; size >= 4; size -= 4, next += 4)
            *(word *)next = four;
    }
    for (; size > 0; size--)
        *next++ = (unsigned char)byte;
    return to;
}

WEAK int memcmp(const void *left, const void *right, size_t size)
{
    const unsigned char *a = left, *b = right;
    for (; size > 0; size--, a++, b++)
        if (*a != *b)
            return *a - *b;
    return 0;
}
