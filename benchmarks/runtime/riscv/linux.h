/* Linux's calls on 32-bit RISC-V, and the way into a program. */
#ifndef BENCHMARKS_RUNTIME_RISCV_LINUX_H
#define BENCHMARKS_RUNTIME_RISCV_LINUX_H

#include <stdint.h>

enum { CALL_READ = 63, CALL_WRITE = 64, CALL_EXIT_GROUP = 94, CALL_BRK = 214 };

static inline int linux_call5(int number, uintptr_t first, uintptr_t second, uintptr_t third,
                              uintptr_t fourth, uintptr_t fifth)
{
    register uintptr_t a0 __asm__("a0") = first;
    register uintptr_t a1 __asm__("a1") = second;
    register uintptr_t a2 __asm__("a2") = third;
    register uintptr_t a3 __asm__("a3") = fourth;
    register uintptr_t a4 __asm__("a4") = fifth;
    register int a7 __asm__("a7") = number;
    __asm__ volatile("ecall" : "+r"(a0) : "r"(a1), "r"(a2), "r"(a3), "r"(a4), "r"(a7) : "memory");
    return (int)a0;
}

static inline int linux_call(int number, uintptr_t first, uintptr_t second, uintptr_t third)
{
    return linux_call5(number, first, second, third, 0, 0);
}

/* The body of _start, which calls run_main(argc, argv). Until gp is set, no address may be made
   relative to it. */
#define ENTER_RUN_MAIN                                                                             \
    ".option push\n"                                                                               \
    ".option norelax\n"                                                                            \
    "la gp, __global_pointer$\n"                                                                   \
    ".option pop\n"                                                                                \
    "lw a0, 0(sp)\n"                                                                               \
    "addi a1, sp, 4\n"                                                                             \
    "andi sp, sp, -16\n"                                                                           \
    "call run_main"

#endif
