/* The four functions that the compiler may call even in a freestanding program. */
#ifndef BENCHMARKS_RUNTIME_RISCV_FREESTANDING_STRING_H
#define BENCHMARKS_RUNTIME_RISCV_FREESTANDING_STRING_H

#include <stddef.h>

void *memcpy(void *to, const void *from, size_t size);
void *memmove(void *to, const void *from, size_t size);
void *memset(void *to, int byte, size_t size);
int memcmp(const void *left, const void *right, size_t size);

#endif
