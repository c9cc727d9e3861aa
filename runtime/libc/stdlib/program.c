/* The start and the end of a program, its signals and its environment. */

#include <errno.h>
#include <limits.h>
#include <locale.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "support/common.h"

typedef void routine(void);

[[gnu::weak]] extern routine *const __preinit_array_start[], *const __preinit_array_end[];
[[gnu::weak]] extern routine *const __init_array_start[], *const __init_array_end[];
[[gnu::weak]] extern routine *const __fini_array_start[], *const __fini_array_end[];

void __libc_init_array(void)
{
    for (routine *const *entry = __preinit_array_start; entry != __preinit_array_end; entry++)
        (*entry)();
    for (routine *const *entry = __init_array_start; entry != __init_array_end; entry++)
        (*entry)();
}

void __libc_fini_array(void)
{
    for (routine *const *entry = __fini_array_end; entry != __fini_array_start;)
        (*--entry)();
}

/* As many as C promises. */
enum { MOST_HANDLERS = 32 };

struct handlers {
    int count;
    routine *routines[MOST_HANDLERS];
};

struct handlers __rcc_quick_exit_handlers;

INLINE int add_handler(struct handlers *handlers, routine *handler)
{
    if (handlers->count == MOST_HANDLERS)
        return -1;
    handlers->routines[handlers->count++] = handler;
    return 0;
}

INLINE void run_handlers(struct handlers *handlers)
{
    while (handlers->count)
        handlers->routines[--handlers->count]();
}

/* It is set by the first call of atexit, so that only such a program has the table. */
struct handlers *__rcc_exit_handlers;

int atexit(routine *handler)
{
    static struct handlers handlers;
    return add_handler(__rcc_exit_handlers = &handlers, handler);
}

void exit(int status)
{
    if (__rcc_exit_handlers)
        run_handlers(__rcc_exit_handlers);
    __libc_fini_array();
    _exit(status);
}

int at_quick_exit(routine *handler) { return add_handler(&__rcc_quick_exit_handlers, handler); }

void quick_exit(int status)
{
    run_handlers(&__rcc_quick_exit_handlers);
    _exit(status);
}

void _Exit(int status) { _exit(status); }

/* A shell reports a signal as this plus its number. */
enum { SIGNALLED = 128 };

typedef void signal_handler(int);

/* Likewise set by the first call of signal. */
signal_handler **__rcc_signal_handlers;

signal_handler *signal(int number, signal_handler *handler)
{
    static signal_handler *handlers[SIGTERM + 1];
    if (number < 1 || number > SIGTERM) {
        errno = EINVAL;
        return SIG_ERR;
    }
    __rcc_signal_handlers = handlers;
    SWAP(handlers[number], handler);
    return handler;
}

INLINE void deliver(int number)
{
    signal_handler *handler = __rcc_signal_handlers ? __rcc_signal_handlers[number] : SIG_DFL;
    if (handler == SIG_DFL)
        _exit(SIGNALLED + number);
    if (handler != SIG_IGN)
        handler(number);
}

int raise(int number)
{
    if (number < 1 || number > SIGTERM)
        return -1;
    deliver(number);
    return 0;
}

void abort(void)
{
    deliver(SIGABRT);
    _exit(SIGNALLED + SIGABRT);
}

char *getenv(const char *) { return NULL; }
int system(const char *command) { return command ? -1 : 0; }

char *setlocale(int, const char *name)
{
    return !name || !*name || !strcmp(name, "C") || !strcmp(name, "POSIX") ? "C" : NULL;
}

struct lconv *localeconv(void)
{
    enum { NONE = CHAR_MAX };
    static const struct lconv conventions = {
        ".",  "",   "",   "",   "",   "",   "",   "",   "",   "",   NONE, NONE,
        NONE, NONE, NONE, NONE, NONE, NONE, NONE, NONE, NONE, NONE, NONE, NONE,
    };
    return (struct lconv *)&conventions;
}

/* A string cannot be copied over this. A board that has a source of randomness defines its own. */
uintptr_t __stack_chk_guard = 0xff0a0d00;

/* The second word is a variable's offset in the only module, less the psABI's bias. */
void *__tls_get_addr(const uintptr_t *index)
{
    enum { OFFSET_BIAS = 0x800 };
    return (char *)__builtin_thread_pointer() + (index[1] + OFFSET_BIAS);
}
