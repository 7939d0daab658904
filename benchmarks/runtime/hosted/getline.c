/* POSIX's getline and getdelim, which neither library has under these names. */
#include "system.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/types.h>

WEAK ssize_t getdelim(char **line, size_t *room, int delimiter, FILE *stream)
{
    size_t length = 0;
    for (int c = EOF; c != delimiter && (c = getc(stream)) != EOF;) {
        if (*line == NULL || length + 2 > *room) {
            const size_t wanted = 2 * length + 120;
            char *larger = realloc(*line, wanted);
            if (larger == NULL)
                return fail(ENOMEM);
            *line = larger;
            *room = wanted;
        }
        (*line)[length++] = (char)c;
        (*line)[length] = '\0';
    }
    return length == 0 ? -1 : (ssize_t)length;
}

WEAK ssize_t getline(char **line, size_t *room, FILE *stream)
{
    return getdelim(line, room, '\n', stream);
}
