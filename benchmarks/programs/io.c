#include "programs/io.h"

#include <stddef.h>
#include <unistd.h>

static void write_text(int stream, const char *text)
{
    size_t left = 0;
    while (text[left])
        left++;
    while (left > 0) {
        const ssize_t written = write(stream, text, left);
        if (written <= 0)
            _exit(1);
        text += written;
        left -= (size_t)written;
    }
}

void io_fail(const char *reason)
{
    write_text(STDERR_FILENO, reason);
    write_text(STDERR_FILENO, "\n");
    _exit(1);
}

void io_read_words(uint32_t *words, int count)
{
    char *next = (char *)words;
    for (size_t left = sizeof *words * (size_t)count; left > 0;) {
        const ssize_t received = read(STDIN_FILENO, next, left);
        if (received <= 0)
            io_fail("the input ends too early");
        next += received;
        left -= (size_t)received;
    }
}

uint32_t io_read_word(void)
{
    uint32_t word = 0;
    io_read_words(&word, 1);
    return word;
}

uint32_t io_read_choice(uint32_t last)
{
    const uint32_t word = io_read_word();
    if (word > last)
        io_fail("a number in the input is out of range");
    return word;
}

void io_read_field(gf_field *f)
{
    const uint32_t m = io_read_choice(GF_MAX_DEGREE);
    int middle[3];
    for (int i = 0; i < 3; i++)
        middle[i] = (int)io_read_choice(m - 1);
    if (m < 2 || middle[0] == 0)
        io_fail("the input describes no field");
    const gf_mul_method mul = io_read_choice(GF_COMB5);
    const gf_inv_method inv = io_read_choice(GF_ITOH_TSUJII);
    gf_init(f, (int)m, middle, mul, inv);
}

void io_read_element(const gf_field *f, gf *r)
{
    io_read_words(r->w, f->words);
}

void io_read_scalar(scalar *r)
{
    io_read_words(r->w, SCALAR_WORDS);
}

void io_write_words(const char *name, const uint32_t *words, int count)
{
    write_text(STDOUT_FILENO, name);
    while (count > 1 && words[count - 1] == 0)
        count--;
    /* Sent a few words at a time, since `count` has no bound. */
    char text[8 * GF_MAX_WORDS + 3] = "=";
    size_t used = 1;
    for (int i = count - 1; i >= 0; i--) {
        if (used + 8 + 2 > sizeof text) {
            text[used] = '\0';
            write_text(STDOUT_FILENO, text);
            used = 0;
        }
        for (int shift = 28; shift >= 0; shift -= 4)
            text[used++] = "0123456789abcdef"[words[i] >> shift & 15];
    }
    text[used] = '\n';
    text[used + 1] = '\0';
    write_text(STDOUT_FILENO, text);
}

void io_write_word(const char *name, uint32_t word)
{
    io_write_words(name, &word, 1);
}

void io_write_element(const gf_field *f, const char *name, const gf *a)
{
    io_write_words(name, a->w, f->words);
}

void io_write_scalar(const char *name, const scalar *k)
{
    io_write_words(name, k->w, SCALAR_WORDS);
}
