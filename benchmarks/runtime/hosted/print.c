/* C99's printf. A format that the library knows goes to it whole, and any other piece by piece. */
#include "formats.h"

#include <errno.h>
#include <stdint.h>
#include <string.h>

#ifdef __PICOLIBC__
#define LIBRARY_PRINTS_REALS false
#else
#define LIBRARY_PRINTS_REALS true
#endif

enum { MOST_POSITIONS = 64, NEXT = 0, ABSENT = -1 };
static const char FLAGS[] = "-+ #0'"; /* in the order of their bits */

/* The calling convention passes a double as it does a 64-bit integer. A long double is a double
   on ARM, and on RISC-V is passed by its address. */
typedef union {
    uint64_t bits;
    double real;
    int word;
    void *pointer;
} Argument;

typedef struct {
    Printer *printer;
    bool wide;
    FILE *file;
    int count; /* negative after an error */
} Output;

static bool among(const char *letters, int letter)
{
    return letter > 0 && letter < 128 && strchr(letters, letter) != NULL;
}

/* Moves to the next % or to the end, and says whether it is a %. */
static bool skip_text(Format *format)
{
    int c;
    while ((c = format_peek(format)) != '\0' && c != '%')
        format->at++;
    return c == '%';
}

static Conversion parse(Format *format)
{
    format->at++;
    Conversion it = {format_position(format), ABSENT, ABSENT, .precision = -1};
    for (int c; among(FLAGS, c = format_peek(format)); format->at++)
        it.flags |= 1 << (strchr(FLAGS, c) - FLAGS);
    if (format_take(format, '*'))
        it.width_place = format_position(format);
    else
        it.width = format_number(format);
    if (format_take(format, '.')) {
        if (format_take(format, '*'))
            it.precision_place = format_position(format);
        else
            it.precision = format_number(format);
    }
    it.length = format_length(format);
    it.letter = format_peek(format);
    format->at += it.letter != '\0';
    if (it.letter == 'C' || it.letter == 'S') {
        it.letter += 'a' - 'A';
        it.length = LONG;
    }
    if (!among("diouxXaAeEfFgGcspn", it.letter))
        it.place = ABSENT;
    return it;
}

/* Quick, since nearly every call is such. */
static bool library_knows(Format format)
{
    while (skip_text(&format)) {
        int c;
        do {
            format.at++;
            c = format_peek(&format);
        } while (c >= ' ' && c <= '9' && c != '$' && c != '%' && c != '\'');
        const bool is_long = format_take(&format, 'l');
        if (is_long)
            format_take(&format, 'l');
        c = format_peek(&format);
        const bool is_integer = c == 'd' || c == 'u' || c == 'x' || c == 'X' || c == 'i';
        const bool is_real = LIBRARY_PRINTS_REALS && (c == 'f' || c == 'g' || c == 'e');
        if (!is_integer && !is_real && (is_long || (c != 's' && c != 'c' && c != '%')))
            return false;
        format.at++;
    }
    return true;
}

static bool is_by_address(const Conversion *it)
{
    return sizeof(long double) > sizeof(double) && it->length == LONG_LONG;
}

static bool takes_two_words(const Conversion *it)
{
    return (among("aAeEfFgG", it->letter) && !is_by_address(it)) ||
           (it->length == LONG_LONG && among("diouxX", it->letter));
}

static Argument next_argument(va_list *arguments, bool two_words)
{
    return (Argument){two_words ? va_arg(*arguments, uint64_t) : va_arg(*arguments, unsigned)};
}

/* Reads the arguments that the format names by position, if it does. */
static bool gather(Format format, va_list *arguments, Argument *gathered)
{
    uint64_t two_words = 0;
    int last = 0;
    while (skip_text(&format)) {
        const Conversion it = parse(&format);
        const int places[] = {it.place, it.width_place, it.precision_place};
        for (int i = 0; i < 3; i++)
            last = places[i] > last ? places[i] : last;
        if (last > MOST_POSITIONS)
            return false;
        if (it.place > 0 && takes_two_words(&it))
            two_words |= (uint64_t)1 << (it.place - 1);
    }
    for (int i = 0; i < last; i++)
        gathered[i] = next_argument(arguments, two_words >> i & 1);
    return true;
}

static void emit(Output *out, const char *format, ...)
{
    if (out->count < 0)
        return;
    wchar_t widened[16];
    for (size_t i = 0; out->wide && (widened[i] = (wchar_t)format[i]) != 0; i++)
        continue;
    va_list arguments;
    va_start(arguments, format);
    const int count =
        PRINT_WITH(out->printer, out->file, out->wide ? (const void *)widened : format, arguments);
    va_end(arguments);
    out->count = count < 0 ? -1 : out->count + count;
}

static void pad(Output *out, int count, char filler)
{
    if (count > 0)
        emit(out, filler == ' ' ? "%*s" : "%0*u", count, filler == ' ' ? "" : NULL);
}

/* Has the library print the value with the conversion's flags, width and precision. */
static void delegate(Output *out, const Conversion *it, const char *length, Argument value)
{
    char format[16] = "%";
    char *end = format + 1;
    for (int bit = 0; 1 << bit < GROUPED; bit++)
        if (it->flags >> bit & 1)
            *end++ = FLAGS[bit];
    end = stpcpy(stpcpy(end, "*.*"), length);
    *end = (char)it->letter;
    if (takes_two_words(it))
        emit(out, format, it->width, it->precision, value.bits);
    else
        emit(out, format, it->width, it->precision, value.word);
}

static void print_integer(Output *out, const Conversion *it, Argument value)
{
    const bool is_signed = it->letter == 'd' || it->letter == 'i';
    if (it->length == CHAR)
        value.word = is_signed ? (signed char)value.word : (unsigned char)value.word;
    delegate(out, it, it->length == LONG_LONG ? "ll" : it->length == SHORT ? "h" : "", value);
}

static void print_hexadecimal(Output *out, const Conversion *it, uint64_t bits)
{
    const bool upper = it->letter == 'A';
    const int biased = (int)(bits >> 52 & 0x7ff);
    uint64_t digits = (bits & 0xfffffffffffff) | (uint64_t)(biased != 0) << 52;
    const int exponent = digits == 0 ? 0 : biased == 0 ? -1022 : biased - 1023;
    int places = 13;
    if (it->precision < 0) {
        for (; places > 0 && digits % 16 == 0; places--)
            digits /= 16;
    } else if (it->precision < places) {
        const int dropped = 4 * (places - it->precision);
        const uint64_t to_even = ((uint64_t)1 << (dropped - 1)) - 1 + (digits >> dropped & 1);
        digits = (digits + to_even) >> dropped;
        places = it->precision;
    }

    char body[16];
    char *end = body;
    for (int place = places; place >= 0; place--) {
        *end++ = (upper ? "0123456789ABCDEF" : "0123456789abcdef")[digits >> 4 * place & 15];
        if (place == places && (places > 0 || (it->flags & ALTERNATE)))
            *end++ = '.';
    }
    *end = '\0';
    const char *sign = bits >> 63 ? "-" : it->flags & PLUS ? "+" : it->flags & SPACE ? " " : "";
    const int zeros = it->precision > places ? it->precision - places : 0;
    int room = it->width - (int)strlen(sign) - (int)(end - body) - zeros - (int)strlen("0xp+0");
    for (int rest = exponent / 10; rest != 0; rest /= 10)
        room--;

    const int alignment = it->flags & LEFT ? LEFT : it->flags & ZEROS;
    pad(out, alignment == 0 ? room : 0, ' ');
    emit(out, upper ? "%s0X" : "%s0x", sign);
    pad(out, alignment == ZEROS ? room : 0, '0');
    emit(out, "%s", body);
    pad(out, zeros, '0');
    emit(out, upper ? "P%+d" : "p%+d", exponent);
    pad(out, alignment == LEFT ? room : 0, ' ');
}

static void print_real(Output *out, Conversion *it, Argument value)
{
    if (is_by_address(it))
        value.real = (double)*(const long double *)value.pointer;
    it->length = PLAIN;
    if ((value.bits >> 52 & 0x7ff) == 0x7ff) {
        it->letter = it->letter < 'a' ? 'E' : 'e';
    } else if (it->letter == 'a' || it->letter == 'A') {
        print_hexadecimal(out, it, value.bits);
        return;
    } else if (!LIBRARY_PRINTS_REALS) {
        const int count = opgain_print_decimal(out->file, it, value.bits);
        out->count = count < 0 || out->count < 0 ? -1 : out->count + count;
        return;
    } else if (it->letter == 'F') {
        it->letter = 'f';
    }
    delegate(out, it, "", value);
}

/* The C locale has bytes for ASCII alone. */
static void print_narrowed(Output *out, const Conversion *it, const wchar_t *text, int length)
{
    pad(out, it->flags & LEFT ? 0 : it->width - length, ' ');
    for (int i = 0; i < length; i++) {
        if ((unsigned)text[i] > 127) {
            errno = EILSEQ;
            out->count = -1;
        }
        emit(out, "%c", (int)text[i]);
    }
    pad(out, it->flags & LEFT ? it->width - length : 0, ' ');
}

static void print_text(Output *out, const Conversion *it, Argument value)
{
    const wchar_t character = (wchar_t)value.word;
    if (it->length != LONG || (it->letter == 's' && value.pointer == NULL))
        delegate(out, it, "", value);
    else if (out->wide)
        delegate(out, it, "l", value);
    else if (it->letter == 'c')
        print_narrowed(out, it, &character, 1);
    else
        print_narrowed(out, it, value.pointer, (int)wcsnlen(value.pointer, (size_t)it->precision));
}

static void print_conversion(Output *out, Conversion *it, Argument value, int error)
{
    if (among("diouxX", it->letter)) {
        print_integer(out, it, value);
    } else if (among("aAeEfFgG", it->letter)) {
        print_real(out, it, value);
    } else if (it->letter == 'c' || it->letter == 's') {
        print_text(out, it, value);
    } else if (it->letter == 'n') {
        store_integer(value.pointer, it->length, out->count);
    } else if (it->letter == 'm' || (it->letter == 'p' && value.pointer == NULL)) {
        value.pointer = it->letter == 'm' ? strerror(error) : "(nil)";
        it->letter = 's';
        it->flags &= LEFT;
        delegate(out, it, "", value);
    } else if (it->letter == 'p') {
        delegate(out, it, "", value);
    } else {
        emit(out, it->letter == '%' ? "%%" : "%%%c", it->letter);
    }
}

static int print_pieces(Output *out, Format format, va_list *arguments)
{
    const int error = errno;
    Argument gathered[MOST_POSITIONS];
    if (!gather(format, arguments, gathered)) {
        errno = EINVAL;
        return -1;
    }
    for (;;) {
        const size_t start = format.at;
        const bool more = skip_text(&format);
        if (format.at > start)
            emit(out, format.wide ? "%.*ls" : "%.*s", (int)(format.at - start),
                 (const char *)format.text + start * (format.wide ? sizeof(wchar_t) : 1));
        if (!more)
            return out->count;

        Conversion it = parse(&format);
        const int places[] = {it.width_place, it.precision_place, it.place};
        Argument values[] = {{.word = it.width}, {.word = it.precision}, {0}};
        for (int i = 0; i < 3; i++) {
            if (places[i] == NEXT)
                values[i] = next_argument(arguments, i == 2 && takes_two_words(&it));
            else if (places[i] != ABSENT)
                values[i] = gathered[places[i] - 1];
        }
        it.flags |= values[0].word < 0 ? LEFT : 0;
        it.width = values[0].word < 0 ? -values[0].word : values[0].word;
        it.precision = values[1].word < 0 ? -1 : values[1].word;
        if (it.letter == '\0') {
            errno = EINVAL;
            return -1;
        }
        print_conversion(out, &it, values[2], error);
    }
}

int opgain_print(Printer *printer, bool wide, FILE *file, const void *text, va_list arguments)
{
    const Format format = {text, wide, 0};
    if (library_knows(format))
        return PRINT_WITH(printer, file, text, arguments);
    Output out = {printer, wide, file, 0};
    va_list rest;
    va_copy(rest, arguments);
    const int count = print_pieces(&out, format, &rest);
    va_end(rest);
    return count;
}
