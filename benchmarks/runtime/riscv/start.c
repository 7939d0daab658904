/* The way from Linux's entry stack to main. picolibc's own start-up code is for bare metal. */
#include "linux.h"

#include <elf.h>
#include <stdlib.h>
#include <string.h>

extern char **environ;
int main(int argc, char **argv, char **environment);
void __libc_init_array(void);

/* The linker defines it, unless a script of the user's leaves the headers out of memory. */
extern const Elf32_Ehdr __ehdr_start __attribute__((weak));

/* C++ registers the destructors of its globals under this address. */
__attribute__((weak)) void *__dso_handle;

/* The segment of thread-local variables, of which errno is one. */
static Elf32_Phdr thread_segment(void)
{
    /* In an instruction, the linker would shorten this address to zero before defining it. */
    static const Elf32_Ehdr *volatile header = &__ehdr_start;
    for (int i = 0; header != NULL && i < header->e_phnum; i++) {
        const Elf32_Phdr *segment =
            (const Elf32_Phdr *)((const char *)header + header->e_phoff) + i;
        if (segment->p_type == PT_TLS)
            return *segment;
    }
    return (Elf32_Phdr){.p_memsz = 1024, .p_align = 16};
}

__attribute__((used)) static void run_main(int argc, char **argv)
{
    const Elf32_Phdr segment = thread_segment();
    char room[segment.p_memsz + segment.p_align];
    char *variables = room + (-(uintptr_t)room & (segment.p_align - 1));
    memset(variables, 0, segment.p_memsz);
    if (segment.p_filesz != 0)
        memcpy(variables, (const void *)segment.p_vaddr, segment.p_filesz);
    __asm__ volatile("mv tp, %0" : : "r"(variables) : "memory");

    __libc_init_array();
    /* The host's environment is left out, so that it cannot change a result. */
    exit(main(argc, argv, environ));
}

__attribute__((naked)) void _start(void)
{
    __asm__(ENTER_RUN_MAIN);
}
