#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

int main(void)
{
    char text[32] = "";
    struct stat status;
    FILE *input = fopen("./data/../data/numbers.txt", "rb");
    fseek(input, 0, SEEK_END);
    printf("%ld ", ftell(input));
    fseek(input, -4, SEEK_CUR);
    printf("%d ", (int)fread(text, 1, sizeof text, input));
    printf("%d %s", feof(input) != 0, text);
    rewind(input);
    int sum = 0;
    for (int value; fscanf(input, "%d", &value) == 1;)
        sum += value;
    fclose(input);
    printf("%d ", stat("data/numbers.txt", &status));
    printf("%d %d ", (int)status.st_size, S_ISREG(status.st_mode));
    printf("%d ", stat("data", &status));
    printf("%d ", S_ISDIR(status.st_mode));
    printf("%d ", fopen("absent", "r") == NULL && errno == ENOENT);
    printf("%d\n", access("data/numbers.txt", R_OK));

    mkdir("out", 0777);
    FILE *output = fopen("out/draft", "w");
    fprintf(output, "sum %d\n", sum);
    fclose(output);
    output = fopen("out/draft", "a");
    fputs("more\n", output);
    fclose(output);
    printf("%d ", rename("out/draft", "out/sum.txt"));
    printf("%d ", open("out/sum.txt", O_WRONLY | O_CREAT | O_EXCL, 0666));
    const int file = open("out/sum.txt", O_RDWR);
    printf("%d ", (int)lseek(file, 14, SEEK_SET));
    printf("%d ", (int)write(file, "!", 1));
    printf("%d ", close(file));
    printf("%d\n", close(file));

    fclose(fopen("gone", "w"));
    printf("%d ", remove("gone"));
    printf("%d\n", remove("gone"));
    FILE *nowhere = fopen("/dev/null", "w");
    fputs("lost", nowhere);
    fclose(nowhere);
    FILE *scratch = tmpfile();
    fputs("scratch", scratch);
    rewind(scratch);
    puts(fgets(text, sizeof text, scratch));
    fputs("flushed at exit", fopen("unclosed", "w"));
    return 0;
}
