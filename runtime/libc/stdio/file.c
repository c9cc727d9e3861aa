/* Opening, positioning and closing files. */

#include <errno.h>
#include <fcntl.h>
#include <string.h>

#include "libc/stdio/stream.h"
#include "libc/system/system.h"

enum { STANDARD_STREAMS = 3, ANYONE_MAY_USE = 0666 };

struct opened {
    FILE stream;
    /* Of a temporary file, in its name. */
    unsigned short number;
} __rcc_streams[FOPEN_MAX - STANDARD_STREAMS];

static FILE *unused_stream(void)
{
    for (int index = 0; index < COUNT(__rcc_streams); index++)
        if (!__rcc_streams[index].stream.flags)
            return &__rcc_streams[index].stream;
    errno = EMFILE;
    return NULL;
}

/* Opens the path, or with none takes the descriptor. */
FILE *__rcc_attach(FILE *stream, const char *path, int descriptor, const char *mode)
{
    if (!stream)
        return NULL;
    if (*mode != 'r' && *mode != 'w' && *mode != 'a') {
        errno = EINVAL;
        return NULL;
    }
    int access = strchr(mode, '+') ? O_RDWR : *mode == 'r' ? O_RDONLY : O_WRONLY;
    int creation = *mode == 'w' ? O_CREAT | O_TRUNC : *mode == 'a' ? O_CREAT | O_APPEND : 0;
    if (path)
        descriptor = _open(path, access | creation | (strchr(mode, 'x') ? O_EXCL : 0), ANYONE_MAY_USE);
    if (descriptor < 0)
        return NULL;
    if (*mode == 'a' && access == O_WRONLY)
        _lseek(descriptor, 0, SEEK_END);
    stream->descriptor = descriptor, stream->pending_count = 0;
    stream->flags = (access != O_WRONLY ? CAN_READ : 0) | (access != O_RDONLY ? CAN_WRITE : 0);
    return stream;
}

FILE *fopen(const char *restrict path, const char *restrict mode)
{
    return __rcc_attach(unused_stream(), path, -1, mode);
}
FILE *fdopen(int descriptor, const char *mode) { return __rcc_attach(unused_stream(), NULL, descriptor, mode); }

FILE *freopen(const char *restrict path, const char *restrict mode, FILE *restrict stream)
{
    if (path)
        fclose(stream);
    return __rcc_attach(stream, path, stream->descriptor, mode);
}

static char *temporary_name(char *name, unsigned number)
{
    strcpy(name, "tmp0000.tmp");
    for (char *digit = strchr(name, '.'); number; number /= 10)
        *--digit += number % 10;
    return name;
}

int fclose(FILE *stream)
{
    char name[L_tmpnam];
    int outcome = _close(stream->descriptor);
    if (stream->flags & IS_TEMPORARY)
        _unlink(temporary_name(name, ((struct opened *)stream)->number));
    stream->flags = 0;
    return outcome < 0 ? EOF : 0;
}

char *tmpnam(char *name)
{
    static char own[L_tmpnam];
    static unsigned next;
    for (name = name ? name : own; next < TMP_MAX;) {
        int descriptor = _open(temporary_name(name, next++), O_RDONLY, 0);
        if (descriptor < 0)
            return name;
        _close(descriptor);
    }
    return NULL;
}

FILE *tmpfile(void)
{
    char name[L_tmpnam];
    for (unsigned number = 0; number < TMP_MAX; number++) {
        FILE *stream = fopen(temporary_name(name, number), "w+x");
        if (stream) {
            /* Most systems let an open file lose its name, and then it goes however the program ends. */
            if (_unlink(name) < 0)
                stream->flags |= IS_TEMPORARY;
            ((struct opened *)stream)->number = number;
        }
        if (stream || errno != EEXIST)
            return stream;
    }
    return NULL;
}

int remove(const char *path) { return _unlink(path); }
int rename(const char *old, const char *new) { return _rename(old, new); }

int fseek(FILE *stream, long offset, int whence)
{
    if (_lseek(stream->descriptor, offset - (whence == SEEK_CUR ? stream->pending_count : 0), whence) < 0)
        return -1;
    stream->flags &= ~IS_AT_END, stream->pending_count = 0;
    return 0;
}

long ftell(FILE *stream)
{
    long position = _lseek(stream->descriptor, 0, SEEK_CUR);
    return position > 0 ? position - stream->pending_count : position;
}

int fgetpos(FILE *restrict stream, fpos_t *restrict position) { return (*position = ftell(stream)) < 0; }
int fsetpos(FILE *stream, const fpos_t *position) { return fseek(stream, *position, SEEK_SET); }

void rewind(FILE *stream)
{
    fseek(stream, 0, SEEK_SET);
    clearerr(stream);
}
