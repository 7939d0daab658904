/* Linux's calls, for the runtime of users' programs. Every function of that runtime is weak, so a
   program can bring its own. */
#ifndef BENCHMARKS_RUNTIME_HOSTED_SYSTEM_H
#define BENCHMARKS_RUNTIME_HOSTED_SYSTEM_H

#include <errno.h>
#include <stdint.h>

#define WEAK __attribute__((weak))

#ifdef __riscv

#include "../riscv/linux.h"

/* picolibc calls the system by POSIX's names, and newlib with an underscore before them. */
#define SYSTEM(name) name

enum { CALL_UNLINK = 35, CALL_OPEN = 56, CALL_CLOSE = 57, CALL_SEEK = 62, CALL_RENAME = 276 };

#else

#define SYSTEM(name) _##name

enum { CALL_READ = 3, CALL_WRITE = 4, CALL_BRK = 45, CALL_EXIT_GROUP = 248 };
enum { CALL_CLOSE = 6, CALL_SEEK = 140, CALL_OPEN = 322, CALL_UNLINK = 328, CALL_RENAME = 382 };

static inline int linux_call5(int number, uintptr_t first, uintptr_t second, uintptr_t third,
                              uintptr_t fourth, uintptr_t fifth)
{
    register uintptr_t r0 __asm__("r0") = first;
    register uintptr_t r1 __asm__("r1") = second;
    register uintptr_t r2 __asm__("r2") = third;
    register uintptr_t r3 __asm__("r3") = fourth;
    register uintptr_t r4 __asm__("r4") = fifth;
    register int r7 __asm__("r7") = number;
    __asm__ volatile("svc 0" : "+r"(r0) : "r"(r1), "r"(r2), "r"(r3), "r"(r4), "r"(r7) : "memory");
    return (int)r0;
}

static inline int linux_call(int number, uintptr_t first, uintptr_t second, uintptr_t third)
{
    return linux_call5(number, first, second, third, 0, 0);
}

#endif

enum { CALL_CLOCK = 403 };

static inline int fail(int error)
{
    errno = error;
    return -1;
}

/* A call's result as C wants it. Linux numbers its other errors as the C library does. */
static inline int checked(int result)
{
    return result >= 0 ? result : fail(result == -36 ? ENAMETOOLONG : -result);
}

#endif
