/* Linux's header. The bytes are the same in every run. */
#pragma GCC system_header
#ifndef OPGAIN_SYS_RANDOM_H
#define OPGAIN_SYS_RANDOM_H

#include <sys/types.h>

#define GRND_NONBLOCK 1
#define GRND_RANDOM 2

#ifdef __cplusplus
extern "C" {
#endif

int getentropy(void *, size_t);
ssize_t getrandom(void *, size_t, unsigned);

#ifdef __cplusplus
}
#endif

#endif
