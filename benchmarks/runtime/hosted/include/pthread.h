/* There is one thread. A library that only guards itself against others still builds. */
#pragma GCC system_header
#ifndef OPGAIN_PTHREAD_H
#define OPGAIN_PTHREAD_H

#include <sys/types.h>
#include <time.h>

#ifndef _PTHREAD_MUTEX_INITIALIZER
typedef unsigned pthread_mutex_t;
typedef struct {
    int is_initialized;
    int init_executed;
} pthread_once_t;
#endif

#define PTHREAD_MUTEX_INITIALIZER 0
#define PTHREAD_ONCE_INIT {1, 0}

static __inline__ int pthread_mutex_init(pthread_mutex_t *mutex, const void *attributes)
{
    (void)attributes;
    *mutex = PTHREAD_MUTEX_INITIALIZER;
    return 0;
}

static __inline__ int pthread_mutex_lock(pthread_mutex_t *mutex)
{
    (void)mutex;
    return 0;
}

#define pthread_mutex_trylock pthread_mutex_lock
#define pthread_mutex_unlock pthread_mutex_lock
#define pthread_mutex_destroy pthread_mutex_lock

static __inline__ int pthread_once(pthread_once_t *once, void (*routine)(void))
{
    if (!once->init_executed) {
        once->init_executed = 1;
        routine();
    }
    return 0;
}

#endif
