/* The ways into printf. They are apart from the wide ones, so that few programs link those. */
#include "../formats.h"

Printer __real__vfprintf_r, __real__svfprintf_r;

int __wrap__vfprintf_r(struct _reent *state, FILE *file, const char *format, va_list arguments)
{
    (void)state;
    return opgain_print(__real__vfprintf_r, false, file, format, arguments);
}

int __wrap__svfprintf_r(struct _reent *state, FILE *file, const char *format, va_list arguments)
{
    (void)state;
    return opgain_print(__real__svfprintf_r, false, file, format, arguments);
}

int __wrap_vfprintf(FILE *file, const char *format, va_list arguments)
{
    return opgain_print(__real__vfprintf_r, false, file, format, arguments);
}
