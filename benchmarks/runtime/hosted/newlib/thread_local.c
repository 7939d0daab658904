/* The one thread's variables. The linker takes this file only if there are any. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* From thread_local.ld. Their addresses are their values. */
extern char opgain_tls_start[], opgain_tls_filled[], opgain_tls_end[], opgain_tls_alignment[];

__attribute__((used)) static char *thread_pointer;

/* ARM's ABI puts eight bytes between the thread pointer and the variables. */
static void make_variables(void)
{
    const uintptr_t asked = (uintptr_t)opgain_tls_alignment;
    const uintptr_t alignment = asked > 8 ? asked : 8;
    const uintptr_t size = (uintptr_t)opgain_tls_end - (uintptr_t)opgain_tls_start;
    char *room = sbrk((ptrdiff_t)(size + 2 * alignment));
    if (room == (char *)-1)
        abort();
    thread_pointer = room + (-(uintptr_t)room & (alignment - 1));
    memcpy(thread_pointer + alignment, opgain_tls_start, (size_t)opgain_tls_filled);
}

__attribute__((used, section(".preinit_array"))) static void (*first)(void) = make_variables;

/* It may change no register but r0. */
__attribute__((weak, naked)) void __aeabi_read_tp(void)
{
    __asm__("ldr r0, =thread_pointer\n"
            "ldr r0, [r0]\n"
            "bx lr\n"
            ".ltorg");
}
