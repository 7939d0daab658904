/* The three streams and the program's files. A folder exists while it holds a file. */
#include "system.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define HERE ((uintptr_t)-100) /* AT_FDCWD */

enum { LINUX_CREATE = 0x40, LINUX_EXCLUSIVE = 0x80, LINUX_TRUNCATE = 0x200, LINUX_APPEND = 0x400 };

static int is_stream(int file)
{
    return file >= 0 && file <= 2;
}

static int open_file(const char *name, int flags)
{
    static const char streams[][12] = {"/dev/stdin", "/dev/stdout", "/dev/stderr"};
    for (int stream = 0; is_stream(stream); stream++)
        if (strcmp(name, streams[stream]) == 0)
            return stream;
    const int mode = (flags & O_ACCMODE) | (flags & O_CREAT ? LINUX_CREATE : 0) |
                     (flags & O_EXCL ? LINUX_EXCLUSIVE : 0) |
                     (flags & O_TRUNC ? LINUX_TRUNCATE : 0) | (flags & O_APPEND ? LINUX_APPEND : 0);
    return linux_call(CALL_OPEN, HERE, (uintptr_t)name, (uintptr_t)mode);
}

static int close_file(int file)
{
    return is_stream(file) ? 0 : checked(linux_call(CALL_CLOSE, (uintptr_t)file, 0, 0));
}

static int seek(int file, int64_t offset, int origin)
{
    if (is_stream(file))
        return fail(ESPIPE);
    int64_t position = 0;
    const int result = linux_call5(CALL_SEEK, (uintptr_t)file, (uintptr_t)(offset >> 32),
                                   (uintptr_t)offset, (uintptr_t)&position, (uintptr_t)origin);
    return result < 0 ? checked(result) : (int)position;
}

static int describe(int file, struct stat *status)
{
    if (is_stream(file)) {
        *status = (struct stat){.st_mode = S_IFCHR | 0666};
        return 0;
    }
    const int position = seek(file, 0, SEEK_CUR);
    if (position < 0)
        return -1;
    const int size = seek(file, 0, SEEK_END);
    *status = (struct stat){.st_mode = S_IFREG | 0644,
                            .st_nlink = 1,
                            .st_size = size,
                            .st_blksize = 1024,
                            .st_blocks = (size + 511) / 512};
    seek(file, position, SEEK_SET);
    return 0;
}

WEAK int SYSTEM(open)(const char *name, int flags, ...)
{
    return checked(open_file(name, flags));
}

WEAK int SYSTEM(close)(int file)
{
    return close_file(file);
}

WEAK ssize_t SYSTEM(read)(int file, void *data, size_t size)
{
    return checked(linux_call(CALL_READ, (uintptr_t)file, (uintptr_t)data, size));
}

WEAK ssize_t SYSTEM(write)(int file, const void *data, size_t size)
{
    return checked(linux_call(CALL_WRITE, (uintptr_t)file, (uintptr_t)data, size));
}

WEAK off_t SYSTEM(lseek)(int file, off_t offset, int origin)
{
    return seek(file, offset, origin);
}

WEAK int SYSTEM(fstat)(int file, struct stat *status)
{
    return describe(file, status);
}

WEAK int SYSTEM(stat)(const char *name, struct stat *status)
{
    const int file = open_file(name, O_RDONLY);
    if (file == -EISDIR) {
        *status = (struct stat){.st_mode = S_IFDIR | 0755, .st_nlink = 1};
        return 0;
    }
    if (file < 0)
        return checked(file);
    describe(file, status);
    return close_file(file);
}

WEAK int SYSTEM(isatty)(int file)
{
    return is_stream(file);
}

WEAK int SYSTEM(unlink)(const char *name)
{
    return checked(linux_call(CALL_UNLINK, HERE, (uintptr_t)name, 0));
}

WEAK int rename(const char *from, const char *to)
{
    return checked(linux_call5(CALL_RENAME, HERE, (uintptr_t)from, HERE, (uintptr_t)to, 0));
}

WEAK int access(const char *name, int mode)
{
    struct stat status;
    (void)mode;
    return stat(name, &status);
}

WEAK int mkdir(const char *name, mode_t mode)
{
    (void)name, (void)mode;
    return 0;
}

WEAK int fsync(int file)
{
    (void)file;
    return 0;
}
