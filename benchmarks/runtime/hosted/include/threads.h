/* The parts of C11's header that make sense with one thread. */
#pragma GCC system_header
#ifndef OPGAIN_THREADS_H
#define OPGAIN_THREADS_H

#ifndef __cplusplus
#define thread_local _Thread_local
#endif

typedef int once_flag;
#define ONCE_FLAG_INIT 0

static __inline__ void call_once(once_flag *flag, void (*routine)(void))
{
    if (*flag == ONCE_FLAG_INIT) {
        *flag = 1;
        routine();
    }
}

#endif
