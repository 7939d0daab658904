/* The way to the main of a program that has no C library, and so no constructors to run. */
#include "../linux.h"

#include <unistd.h>

int main(int argc, char **argv);

__attribute__((used)) static void run_main(int argc, char **argv)
{
    _exit(main(argc, argv));
}

__attribute__((naked)) void _start(void)
{
    __asm__(ENTER_RUN_MAIN);
}
