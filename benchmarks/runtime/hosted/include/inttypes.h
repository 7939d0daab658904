/* The library's header defines its 64-bit and 8-bit formats only if told these things, and the
   compiler's <stdint.h> does not tell it. */
#pragma GCC system_header

#ifndef __int64_t_defined
#include <machine/_default_types.h>
#include <sys/_intsup.h>

#include <sys/_stdint.h>
#endif
#undef __int_least64_t_defined
#define __int_least64_t_defined 1
#undef __int_fast64_t_defined
#define __int_fast64_t_defined 1
#ifndef _WANT_IO_C99_FORMATS
#define _WANT_IO_C99_FORMATS 1
#endif

#include_next <inttypes.h>
