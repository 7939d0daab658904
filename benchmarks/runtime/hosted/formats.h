/* Debian builds newlib without C99's formats, and picolibc lacks some and rounds reals twice. So
   the linker's --wrap sends every printf and scanf, narrow or wide, to print.c and scan.c. */
#ifndef BENCHMARKS_RUNTIME_HOSTED_FORMATS_H
#define BENCHMARKS_RUNTIME_HOSTED_FORMATS_H

#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <wchar.h>

#ifdef __PICOLIBC__
typedef int Printer(FILE *, const void *format, va_list);
#define PRINT_WITH(printer, ...) (printer)(__VA_ARGS__)
#else
typedef int Printer(struct _reent *, FILE *, const void *format, va_list);
#define PRINT_WITH(printer, ...) (printer)(_REENT, __VA_ARGS__)
#endif

/* `printer` is the library's own, which does all that it can. */
int opgain_print(Printer *printer, bool wide, FILE *file, const void *format, va_list arguments);

typedef struct {
    const void *text;
    bool wide;
    size_t at;
} Format;

static inline int format_peek(const Format *format)
{
    return format->wide ? (int)((const wchar_t *)format->text)[format->at]
                        : ((const unsigned char *)format->text)[format->at];
}

static inline bool format_take(Format *format, int character)
{
    const bool found = format_peek(format) == character;
    format->at += found;
    return found;
}

static inline int format_number(Format *format)
{
    unsigned number = 0;
    for (int c; (c = format_peek(format)) >= '0' && c <= '9'; format->at++)
        number = number * 10 + (unsigned)(c - '0');
    return (int)(number & 0x7fffffff);
}

/* POSIX's "3$", or 0. */
static inline int format_position(Format *format)
{
    const size_t start = format->at;
    const int position = format_number(format);
    if (position != 0 && format_take(format, '$'))
        return position;
    format->at = start;
    return 0;
}

typedef enum { PLAIN, CHAR, SHORT, LONG, WORD, LONG_LONG } Length;

static inline Length format_length(Format *format)
{
    switch (format_peek(format)) {
    case 'h':
        format->at++;
        return format_take(format, 'h') ? CHAR : SHORT;
    case 'l':
        format->at++;
        return format_take(format, 'l') ? LONG_LONG : LONG;
    case 'z':
    case 't':
        format->at++;
        return WORD;
    case 'j':
    case 'q':
    case 'L':
        format->at++;
        return LONG_LONG;
    default:
        return PLAIN;
    }
}

enum { LEFT = 1, PLUS = 2, SPACE = 4, ALTERNATE = 8, ZEROS = 16, GROUPED = 32 };

/* An argument's place is its position, NEXT or ABSENT. */
typedef struct {
    int place, width_place, precision_place;
    int flags, width, precision;
    Length length;
    int letter;
} Conversion;

/* %e, %f or %g of a finite double, exactly. Only picolibc needs it. */
int opgain_print_decimal(FILE *file, const Conversion *it, uint64_t bits);

static inline void store_integer(void *place, Length length, long long value)
{
    if (length == CHAR)
        *(signed char *)place = (signed char)value;
    else if (length == SHORT)
        *(short *)place = (short)value;
    else if (length == LONG_LONG)
        *(long long *)place = value;
    else
        *(int *)place = (int)value;
}

#endif
