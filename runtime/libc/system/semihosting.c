/* The defaults of system.h. They ask the simulator, or a debugger, by RISC-V's semihosting. */

#include <errno.h>
#include <fcntl.h>
#include <string.h>

#include "libc/system/system.h"
#include "support/common.h"

enum {
    OPEN = 0x01, CLOSE = 0x02, WRITE = 0x05, READ = 0x06, SEEK = 0x0a, FILE_LENGTH = 0x0c, REMOVE = 0x0e, RENAME = 0x0f,
    TIME = 0x11, LAST_ERROR = 0x13, COMMAND_LINE = 0x15, EXIT = 0x18, EXIT_WITH_STATUS = 0x20, ELAPSED = 0x30,
    TICK_FREQUENCY = 0x31,
};
enum { APPLICATION_EXIT = 0x20026, RUN_TIME_ERROR = 0x20023 };

/* The modes of OPEN, which are those of fopen. */
enum { BINARY = 1, UPDATING = 2, READING = 0, WRITING = 4, APPENDING = 8 };

enum { STANDARD_STREAMS = 3, MOST_FILES = 8, MICROSECONDS = 1000000 };

/* The host's handles, or 0. It keeps a file's position too, but does not tell it. */
long __rcc_consoles[STANDARD_STREAMS];
struct file {
    long handle;
    off_t position;
    bool appends;
} *__rcc_files;

/* The three instructions must be uncompressed, and on one page. */
[[gnu::naked, gnu::aligned(16)]] long __rcc_host_trap(long, const void *)
{
    __asm__(".option push\n.option norvc\nslli zero, zero, 0x1f\nebreak\nsrai zero, zero, 7\n.option pop\nret");
}

long __rcc_host_call(long operation, long first, long second, long third)
{
    long parameters[] = {first, second, third};
    return __rcc_host_trap(operation, parameters);
}

static long checked(long result)
{
    if (result < 0)
        errno = __rcc_host_trap(LAST_ERROR, NULL);
    return result < 0 ? -1 : result;
}

static int failure(int number)
{
    errno = number;
    return -1;
}

INLINE struct file *file_of(int descriptor)
{
    unsigned index = descriptor - STANDARD_STREAMS;
    return __rcc_files && index < MOST_FILES && __rcc_files[index].handle ? &__rcc_files[index] : NULL;
}

ssize_t __rcc_host_transfer(int descriptor, const void *bytes, size_t size, long operation)
{
    struct file *file = file_of(descriptor);
    if (!file && (unsigned)descriptor >= STANDARD_STREAMS)
        return failure(EBADF);
    long *handle = file ? &file->handle : &__rcc_consoles[descriptor];
    if (!*handle)
        *handle = __rcc_host_call(OPEN, (long)":tt", descriptor * WRITING, sizeof ":tt" - 1);
    if (file && file->appends && operation == WRITE)
        file->position = __rcc_host_call(FILE_LENGTH, *handle, 0, 0);
    size_t undone = __rcc_host_call(operation, *handle, (long)bytes, size);
    if (undone > size)
        return failure(EIO);
    if (file)
        file->position += size - undone;
    return size - undone;
}

ssize_t _read(int descriptor, void *bytes, size_t size) { return __rcc_host_transfer(descriptor, bytes, size, READ); }
ssize_t _write(int descriptor, const void *bytes, size_t size)
{
    return __rcc_host_transfer(descriptor, bytes, size, WRITE);
}
int _isatty(int descriptor) { return (unsigned)descriptor < STANDARD_STREAMS; }

static long open_as(const char *path, int mode)
{
    return __rcc_host_call(OPEN, (long)path, mode | BINARY, strlen(path));
}

int _open(const char *path, int flags, int)
{
    static struct file files[MOST_FILES];
    int index = 0, updating = (flags & O_ACCMODE) == O_RDWR ? UPDATING : 0;
    __rcc_files = files;
    while (files[index].handle)
        if (++index == MOST_FILES)
            return failure(EMFILE);
    /* The host's modes that write all create the file, so whether it exists is found by reading it. */
    long handle = open_as(path, READING);
    bool exists = handle >= 0;
    if (exists)
        __rcc_host_call(CLOSE, handle, 0, 0);
    else if (!(flags & O_CREAT))
        return checked(handle);
    if (exists && flags & O_CREAT && flags & O_EXCL)
        return failure(EEXIST);
    if (flags & O_APPEND)
        handle = open_as(path, APPENDING | updating);
    else if (flags & O_TRUNC || !exists)
        handle = open_as(path, WRITING | updating);
    else
        handle = open_as(path, flags & O_ACCMODE ? READING | UPDATING : READING);
    if (checked(handle) < 0)
        return -1;
    files[index] = (struct file){.handle = handle, .appends = flags & O_APPEND};
    return STANDARD_STREAMS + index;
}

int _close(int descriptor)
{
    struct file *file = file_of(descriptor);
    if (!file)
        return (unsigned)descriptor < STANDARD_STREAMS ? 0 : failure(EBADF);
    long handle = file->handle;
    file->handle = 0;
    return checked(__rcc_host_call(CLOSE, handle, 0, 0));
}

off_t _lseek(int descriptor, off_t offset, int whence)
{
    struct file *file = file_of(descriptor);
    if (!file)
        return failure((unsigned)descriptor < STANDARD_STREAMS ? ESPIPE : EBADF);
    offset += whence == SEEK_CUR   ? file->position
              : whence == SEEK_END ? __rcc_host_call(FILE_LENGTH, file->handle, 0, 0)
                                   : 0;
    if (offset < 0 || (unsigned)whence > SEEK_END)
        return failure(EINVAL);
    if (checked(__rcc_host_call(SEEK, file->handle, offset, 0)) < 0)
        return -1;
    return file->position = offset;
}

int _unlink(const char *path) { return checked(__rcc_host_call(REMOVE, (long)path, strlen(path), 0) ? -1 : 0); }

int _rename(const char *old, const char *new)
{
    long parameters[] = {(long)old, strlen(old), (long)new, strlen(new)};
    return checked(__rcc_host_trap(RENAME, parameters) ? -1 : 0);
}

void _exit(int status)
{
    __rcc_host_call(EXIT_WITH_STATUS, APPLICATION_EXIT, status, 0);
    /* An older host knows only success and failure. */
    for (;;)
        __rcc_host_trap(EXIT, (void *)(uintptr_t)(status ? RUN_TIME_ERROR : APPLICATION_EXIT));
}

uint64_t __rcc_host_microseconds(void)
{
    uint64_t ticks = 0;
    __rcc_host_trap(ELAPSED, &ticks);
    unsigned long frequency = __rcc_host_trap(TICK_FREQUENCY, NULL);
    return ticks / frequency * MICROSECONDS + ticks % frequency * MICROSECONDS / frequency;
}

clock_t _times(struct tms *times)
{
    *times = (struct tms){.tms_utime = __rcc_host_microseconds()};
    return times->tms_utime;
}

/* The host's calendar has only seconds, so it is read once, and the ticks count on from there. */
int _gettimeofday(struct timeval *now, void *)
{
    static bool is_known;
    static time_t start;
    uint64_t elapsed = __rcc_host_microseconds();
    if (!is_known)
        start = (unsigned long)__rcc_host_trap(TIME, NULL) - elapsed / MICROSECONDS, is_known = true;
    *now = (struct timeval){start + elapsed / MICROSECONDS, elapsed % MICROSECONDS};
    return 0;
}

int main(int count, char **arguments, char **environment);

/* Asks for the command line with ever more room, and parts it at spaces. Like picolibc, it takes that to hold only the
   arguments, so the program has no name. */
int __rcc_call_main(void)
{
    enum { FIRST_ROOM = 64, MOST_ROOM = 1 << 16 };
    for (size_t room = FIRST_ROOM;; room *= 4) {
        char line[room];
        line[0] = 0;
        if (__rcc_host_call(COMMAND_LINE, (long)line, room, 0) && room < MOST_ROOM)
            continue;
        size_t length = 0;
        while (line[length])
            length++;
        char *arguments[length / 2 + 3];
        int count = 1;
        arguments[0] = line + length;
        for (size_t index = 0; index < length; index++) {
            if (line[index] == ' ')
                line[index] = 0;
            else if (!index || !line[index - 1])
                arguments[count++] = line + index;
        }
        arguments[count] = NULL;
        return main(count, arguments, arguments + count);
    }
}
