/* The functions through which the library reaches the world, with newlib's names. A program may define any of them. */

#pragma once

#include <sys/time.h>
#include <sys/times.h>
#include <unistd.h>

ssize_t _read(int descriptor, void *bytes, size_t size);
ssize_t _write(int descriptor, const void *bytes, size_t size);
int _open(const char *path, int flags, int permissions);
int _close(int descriptor);
off_t _lseek(int descriptor, off_t offset, int whence);
int _isatty(int descriptor);
int _unlink(const char *path);
int _rename(const char *old, const char *new);
void *_sbrk(ptrdiff_t growth);
int _gettimeofday(struct timeval *now, void *zone);
clock_t _times(struct tms *times);
