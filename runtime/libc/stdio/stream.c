/* Reading and writing characters, lines and blocks. */

#include <assert.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "libc/stdio/stream.h"
#include "libc/system/system.h"

FILE __rcc_stdin = {.descriptor = STDIN_FILENO, .flags = CAN_READ};
FILE __rcc_stdout = {.descriptor = STDOUT_FILENO, .flags = CAN_WRITE};
FILE __rcc_stderr = {.descriptor = STDERR_FILENO, .flags = CAN_WRITE};

size_t __rcc_write(FILE *stream, const void *bytes, size_t size)
{
    size_t done = 0;
    while (done < size) {
        ssize_t step =
            stream->flags & CAN_WRITE ? _write(stream->descriptor, (const char *)bytes + done, size - done) : 0;
        if (step <= 0) {
            stream->flags |= HAS_FAILED;
            break;
        }
        done += step;
    }
    return done;
}

size_t __rcc_read(FILE *stream, unsigned char *bytes, size_t size)
{
    size_t done = 0;
    while (done < size && stream->pending_count)
        bytes[done++] = stream->pending[--stream->pending_count];
    while (done < size && !(stream->flags & IS_AT_END)) {
        ssize_t step = stream->flags & CAN_READ ? _read(stream->descriptor, bytes + done, size - done) : -1;
        if (step <= 0) {
            stream->flags |= step ? HAS_FAILED : IS_AT_END;
            break;
        }
        done += step;
    }
    return done;
}

INLINE size_t whole_items(size_t bytes, size_t size, size_t count)
{
    return !bytes ? 0 : bytes == size * count ? count : bytes / size;
}

size_t fwrite(const void *restrict items, size_t size, size_t count, FILE *restrict stream)
{
    return whole_items(__rcc_write(stream, items, size * count), size, count);
}

size_t fread(void *restrict items, size_t size, size_t count, FILE *restrict stream)
{
    return whole_items(__rcc_read(stream, items, size * count), size, count);
}

int fputc(int character, FILE *stream)
{
    unsigned char byte = character;
    return __rcc_write(stream, &byte, 1) ? byte : EOF;
}

int fputs(const char *restrict text, FILE *restrict stream)
{
    size_t length = strlen(text);
    return __rcc_write(stream, text, length) == length ? 0 : EOF;
}

int fgetc(FILE *stream)
{
    unsigned char byte;
    return __rcc_read(stream, &byte, 1) ? byte : EOF;
}

ALIAS(putc, fputc);
ALIAS(getc, fgetc);
int putchar(int character) { return fputc(character, stdout); }
int puts(const char *text) { return fputs(text, stdout) < 0 ? EOF : fputc('\n', stdout); }
int getchar(void) { return fgetc(stdin); }

int ungetc(int character, FILE *stream)
{
    if (character == EOF || stream->pending_count == sizeof stream->pending)
        return EOF;
    stream->flags &= ~IS_AT_END;
    return stream->pending[stream->pending_count++] = character;
}

char *fgets(char *restrict line, int size, FILE *restrict stream)
{
    int length = 0, character = 0;
    while (length < size - 1 && character != '\n' && (character = fgetc(stream)) != EOF)
        line[length++] = character;
    if (size <= 0 || (character == EOF && (!length || !(stream->flags & IS_AT_END))))
        return NULL;
    line[length] = 0;
    return line;
}

ssize_t getdelim(char **restrict line, size_t *restrict size, int delimiter, FILE *restrict stream)
{
    enum { FIRST_SIZE = 32 };
    size_t length = 0;
    for (int character; (character = fgetc(stream)) != EOF;) {
        if (!*line || length + 2 > *size) {
            char *longer = realloc(*line, 2 * length + FIRST_SIZE);
            if (!longer)
                return -1;
            *line = longer, *size = 2 * length + FIRST_SIZE;
        }
        (*line)[length++] = character, (*line)[length] = 0;
        if (character == (unsigned char)delimiter)
            break;
    }
    return length ? (ssize_t)length : -1;
}

ssize_t getline(char **restrict line, size_t *restrict size, FILE *restrict stream)
{
    return getdelim(line, size, '\n', stream);
}

int fflush(FILE *) { return 0; }
void setbuf(FILE *restrict, char *restrict) {}
int setvbuf(FILE *restrict, char *restrict, int mode, size_t) { return (unsigned)mode > _IONBF; }
void clearerr(FILE *stream) { stream->flags &= ~(IS_AT_END | HAS_FAILED); }
int feof(FILE *stream) { return (stream->flags & IS_AT_END) != 0; }
int ferror(FILE *stream) { return (stream->flags & HAS_FAILED) != 0; }
int fileno(FILE *stream) { return stream->descriptor; }

/* Writes the parts that are not null to standard error. Messages do not use printf, so they do not bring it in. */
static void complain(const char *const *parts, int count)
{
    for (; count--; parts++)
        if (*parts)
            fputs(*parts, stderr);
}

void perror(const char *subject)
{
    const char *parts[] = {subject, subject && *subject ? ": " : NULL, strerror(errno), "\n"};
    complain(parts, COUNT(parts));
}

void __assert_func(const char *file, int line, const char *function, const char *condition)
{
    char digits[sizeof "4294967295"], *number = digits + sizeof digits;
    *--number = 0;
    for (unsigned rest = line; *--number = '0' + rest % 10, rest /= 10;) {}
    const char *parts[] = {file, ":", number, ": ", function, ": assertion failed: ", condition, "\n"};
    complain(parts, COUNT(parts));
    abort();
}

[[noreturn]] void __stack_chk_fail(void)
{
    fputs("stack smashing detected\n", stderr);
    abort();
}
