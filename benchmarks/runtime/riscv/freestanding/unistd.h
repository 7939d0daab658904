/* As much of POSIX as the suite needs, so that on RISC-V it builds without a C library. */
#ifndef BENCHMARKS_RUNTIME_RISCV_FREESTANDING_UNISTD_H
#define BENCHMARKS_RUNTIME_RISCV_FREESTANDING_UNISTD_H

#include <stddef.h>

enum { STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO };

typedef int ssize_t;

/* These return a negative number when they fail. There is no errno. */
ssize_t read(int file, void *data, size_t size);
ssize_t write(int file, const void *data, size_t size);

__attribute__((noreturn)) void _exit(int status);

#endif
