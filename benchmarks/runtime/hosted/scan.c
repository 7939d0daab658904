/* C99's scanf, with POSIX's positions and its m. */
#include "formats.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* Room for the exact decimal form of any double. */
enum { LONGEST_NUMBER = 1100 };

typedef enum { MATCHED, MISMATCHED, ENDED } Verdict;

typedef struct {
    FILE *file;
    bool is_string;
    int unit; /* bytes to a character */
    int count;
    size_t room; /* what is left of the field's width */
} Input;

typedef struct {
    char text[LONGEST_NUMBER + 1];
    size_t length;
} Number;

#ifdef __PICOLIBC__

static int peek(Input *in)
{
    const int c = in->room == 0 ? EOF : getc(in->file);
    return c == EOF ? EOF : ungetc(c, in->file);
}

static void consume(Input *in)
{
    getc(in->file);
}

#else

int __srefill_r(struct _reent *, FILE *);

/* newlib's sscanf makes a stream that only its buffer can be read from. */
static int peek(Input *in)
{
    FILE *file = in->file;
    if (in->room == 0 || (file->_r <= 0 && (in->is_string || __srefill_r(_REENT, file) != 0)))
        return EOF;
    return in->unit == 1 ? *file->_p : (int)*(const wchar_t *)file->_p;
}

static void consume(Input *in)
{
    in->file->_p += in->unit;
    in->file->_r -= in->unit;
}

#endif

static void advance(Input *in)
{
    consume(in);
    in->count++;
    in->room--;
}

static bool is_space(int c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

static void skip_spaces(Input *in)
{
    while (is_space(peek(in)))
        advance(in);
}

static void keep(Input *in, Number *number, int c)
{
    number->text[number->length++] = (char)c;
    number->text[number->length] = '\0';
    advance(in);
}

/* Takes a letter in either case. */
static bool take(Input *in, Number *number, int wanted)
{
    const int c = peek(in);
    const bool found = c == wanted || (wanted >= 'a' && c == wanted - 'a' + 'A');
    if (found)
        keep(in, number, c);
    return found;
}

static bool take_word(Input *in, Number *number, const char *word)
{
    while (*word != '\0' && take(in, number, *word))
        word++;
    return *word == '\0';
}

static bool take_sign(Input *in, Number *number)
{
    return take(in, number, '+') || take(in, number, '-');
}

static bool take_digits(Input *in, Number *number, int base)
{
    const size_t before = number->length;
    for (int c; (c = peek(in)) >= '0' && c <= 'z' && isalnum(c);) {
        if ((c <= '9' ? c - '0' : tolower(c) - 'a' + 10) >= base)
            break;
        keep(in, number, c);
    }
    return number->length > before;
}

static bool take_integer(Input *in, Number *number, int base)
{
    take_sign(in, number);
    const bool zero = take(in, number, '0');
    if (zero && (base == 0 || base == 16) && take(in, number, 'x'))
        base = 16;
    return take_digits(in, number, base != 0 ? base : zero ? 8 : 10) || zero;
}

static bool take_real(Input *in, Number *number)
{
    take_sign(in, number);
    if (take(in, number, 'i'))
        return take_word(in, number, "nf") &&
               (!take(in, number, 'i') || take_word(in, number, "nity"));
    if (take(in, number, 'n')) {
        if (!take_word(in, number, "an"))
            return false;
        if (!take(in, number, '('))
            return true;
        while (take_digits(in, number, 36) || take(in, number, '_'))
            continue;
        return take(in, number, ')');
    }
    const bool zero = take(in, number, '0');
    const int base = zero && take(in, number, 'x') ? 16 : 10;
    bool digits = take_digits(in, number, base) || (zero && base == 10);
    if (take(in, number, '.'))
        digits |= take_digits(in, number, base);
    if (digits && take(in, number, base == 16 ? 'p' : 'e')) {
        take_sign(in, number);
        take_digits(in, number, 10);
    }
    return digits;
}

static Verdict scan_number(Input *in, int letter, Length length, void *place)
{
    Number number;
    number.length = 0;
    if (in->room > LONGEST_NUMBER)
        in->room = LONGEST_NUMBER;
    if (strchr("aAeEfFgG", letter) != NULL) {
        if (!take_real(in, &number))
            return MISMATCHED;
        if (place != NULL && length == PLAIN)
            *(float *)place = strtof(number.text, NULL);
        else if (place != NULL && length == LONG_LONG)
            *(long double *)place = strtod(number.text, NULL);
        else if (place != NULL)
            *(double *)place = strtod(number.text, NULL);
        return MATCHED;
    }
    const int base = letter == 'i' ? 0 : letter == 'o' ? 8 : strchr("du", letter) != NULL ? 10 : 16;
    if (letter == 'p' && take(in, &number, '(')) {
        if (!take_word(in, &number, "nil)"))
            return MISMATCHED;
    } else if (!take_integer(in, &number, base)) {
        return MISMATCHED;
    }
    if (place != NULL)
        store_integer(place, length,
                      letter == 'd' || letter == 'i'
                          ? strtoll(number.text, NULL, base)
                          : (long long)strtoull(number.text, NULL, base));
    return MATCHED;
}

/* `set` starts after the [, and is left after the ] or at the format's end. */
static bool in_set(Format *set, int wanted)
{
    const bool inverted = format_take(set, '^');
    bool found = false;
    for (bool first = true; format_peek(set) != '\0' && (first || !format_take(set, ']'));
         first = false) {
        const int low = format_peek(set);
        set->at++;
        found |= wanted == low;
        Format range = *set;
        if (format_take(&range, '-') && format_peek(&range) != ']' && format_peek(&range) >= low) {
            found |= wanted >= low && wanted <= format_peek(&range);
            *set = range;
        }
    }
    return found != inverted;
}

/* With `owner`, the text goes into memory of its own, which is left there. */
static Verdict scan_text(Input *in, int letter, Format set, bool wide, char *text, char **owner)
{
    const size_t unit = wide ? sizeof(wchar_t) : 1;
    size_t length = 0;
    for (int c; (c = peek(in)) != EOF; length++) {
        Format members = set;
        if (letter == 's' ? is_space(c) : letter == '[' && !in_set(&members, c))
            break;
        if (owner != NULL && (length & (length + 1)) == 0) {
            text = *owner = realloc(text, 2 * (length + 1) * unit);
            if (text == NULL)
                return ENDED;
        }
        if (text != NULL)
            memcpy(text + length * unit, &c, unit);
        advance(in);
    }
    if (length == 0)
        return MISMATCHED;
    if (text != NULL && letter != 'c')
        memset(text + length * unit, 0, unit);
    return MATCHED;
}

static Verdict scan_literal(Input *in, int wanted)
{
    const int c = peek(in);
    if (c != wanted)
        return c == EOF ? ENDED : MISMATCHED;
    advance(in);
    return MATCHED;
}

static void *pointer_at(va_list all, int position)
{
    va_list rest;
    va_copy(rest, all);
    void *pointer = NULL;
    while (position-- > 0)
        pointer = va_arg(rest, void *);
    va_end(rest);
    return pointer;
}

typedef struct {
    va_list all;
    int taken;
    int assigned;
} Arguments;

static Verdict scan_conversion(Input *in, Format *format, Arguments *arguments)
{
    const int position = format_position(format);
    const bool assigns = !format_take(format, '*');
    format_take(format, '\'');
    const int width = format_number(format);
    const bool allocates = format_take(format, 'm');
    Length length = format_length(format);
    int letter = format_peek(format);
    if (letter == '\0' || letter > 127 || strchr("%[cCsSndiouxXpaAeEfFgG", letter) == NULL)
        return MISMATCHED;
    format->at++;
    if (letter == 'C' || letter == 'S') {
        letter = tolower(letter);
        length = LONG;
    }
    if (letter != 'c' && letter != '[' && letter != 'n')
        skip_spaces(in);
    if (letter == '%')
        return scan_literal(in, '%');

    void *place = NULL;
    if (assigns)
        place = pointer_at(arguments->all, position != 0 ? position : ++arguments->taken);
    if (letter == 'n') {
        if (assigns)
            store_integer(place, length, in->count);
        return MATCHED;
    }
    if (peek(in) == EOF)
        return ENDED;
    in->room = width != 0 ? (size_t)width : letter == 'c' ? 1 : (size_t)-1;
    const Verdict verdict =
        strchr("cs[", letter) == NULL
            ? scan_number(in, letter, length, place)
            : scan_text(in, letter, *format, length == LONG, allocates ? NULL : place,
                        allocates ? (char **)place : NULL);
    if (letter == '[')
        in_set(format, 0);
    arguments->assigned += assigns && verdict == MATCHED;
    return verdict;
}

static int scan(bool is_string, bool wide, FILE *file, const void *text, va_list pointers)
{
    Input in = {file, is_string, wide && is_string ? sizeof(wchar_t) : 1, 0, 0};
    Format format = {text, wide, 0};
    Arguments arguments = {.taken = 0};
    va_copy(arguments.all, pointers);
    Verdict verdict = MATCHED;
    for (int c; verdict == MATCHED && (c = format_peek(&format)) != '\0';) {
        format.at++;
        in.room = (size_t)-1;
        if (is_space(c))
            skip_spaces(&in);
        else
            verdict = c == '%' ? scan_conversion(&in, &format, &arguments) : scan_literal(&in, c);
    }
    va_end(arguments.all);
    return verdict == ENDED && arguments.assigned == 0 ? EOF : arguments.assigned;
}

#ifndef __PICOLIBC__

#define WAY_IN(name, is_string, wide)                                                              \
    int __wrap_##name(struct _reent *state, FILE *file, const void *format, va_list arguments)     \
    {                                                                                              \
        (void)state;                                                                               \
        return scan(is_string, wide, file, format, arguments);                                     \
    }

WAY_IN(_vfscanf_r, false, false)
WAY_IN(__svfscanf_r, false, false)
WAY_IN(__ssvfscanf_r, true, false)
WAY_IN(_vfwscanf_r, false, true)
WAY_IN(__svfwscanf_r, false, true)
WAY_IN(__ssvfwscanf_r, true, true)

#endif

int __wrap_vfscanf(FILE *file, const char *format, va_list arguments)
{
    return scan(false, false, file, format, arguments);
}

int __wrap_vfwscanf(FILE *file, const wchar_t *format, va_list arguments)
{
    return scan(false, true, file, format, arguments);
}
