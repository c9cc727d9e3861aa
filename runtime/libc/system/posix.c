/* POSIX's names for the functions of system.h, and the default heap. */

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>

#include "libc/system/system.h"

ssize_t read(int descriptor, void *bytes, size_t size) { return _read(descriptor, bytes, size); }
ssize_t write(int descriptor, const void *bytes, size_t size) { return _write(descriptor, bytes, size); }
int close(int descriptor) { return _close(descriptor); }
off_t lseek(int descriptor, off_t offset, int whence) { return _lseek(descriptor, offset, whence); }
int isatty(int descriptor) { return _isatty(descriptor); }
int unlink(const char *path) { return _unlink(path); }
void *sbrk(ptrdiff_t growth) { return _sbrk(growth); }
int gettimeofday(struct timeval *restrict now, void *restrict zone) { return _gettimeofday(now, zone); }
clock_t times(struct tms *result) { return _times(result); }

int open(const char *path, int flags, ...)
{
    va_list rest;
    va_start(rest, flags);
    int permissions = flags & O_CREAT ? va_arg(rest, int) : 0;
    va_end(rest);
    return _open(path, flags, permissions);
}

void *_sbrk(ptrdiff_t growth)
{
    extern char __heap_start[], __heap_end[];
    static size_t used;
    if (used + growth > (size_t)(__heap_end - __heap_start)) {
        errno = ENOMEM;
        return (void *)-1;
    }
    used += growth;
    return __heap_start + (used - growth);
}
