/* The ways into wprintf. */
#include "../formats.h"

Printer __real__vfwprintf_r, __real__svfwprintf_r;

int __wrap__vfwprintf_r(struct _reent *state, FILE *file, const wchar_t *format, va_list arguments)
{
    (void)state;
    return opgain_print(__real__vfwprintf_r, true, file, format, arguments);
}

int __wrap__svfwprintf_r(struct _reent *state, FILE *file, const wchar_t *format, va_list arguments)
{
    (void)state;
    return opgain_print(__real__svfwprintf_r, true, file, format, arguments);
}

int __wrap_vfwprintf(FILE *file, const wchar_t *format, va_list arguments)
{
    return opgain_print(__real__vfwprintf_r, true, file, format, arguments);
}
