/* picolibc 1.8's loses a last line that no newline ends. */
#include <stdio.h>

__attribute__((weak)) char *fgets(char *line, int size, FILE *stream)
{
    int length = 0;
    for (int c = 0; c != '\n' && length + 1 < size && (c = getc(stream)) != EOF;)
        line[length++] = (char)c;
    if (length == 0 && size != 1)
        return NULL;
    line[length] = '\0';
    return line;
}
