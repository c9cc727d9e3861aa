/* One stack machine, dispatched by a switch and by computed gotos, runs a recursive function and a sieve.  */
#include "bench.h"

#define OPERATIONS(X) \
    X(PUSH, *++top = *next++) \
    X(GET, top[1] = frame[*next++]; top++) \
    X(SET, frame[*next++] = *top--) \
    X(ADD, top--; top[0] += top[1]) \
    X(LESS, top--; top[0] = top[0] < top[1]) \
    X(LOAD, *top = memory[*top]) \
    X(MARK, memory[*top--] = 1) \
    X(JUMP, next = code + *next) \
    X(UNLESS, next = *top-- ? next + 1 : code + *next) \
    X(CALL, *++calls = (struct call){next + 1, frame}; frame = top; next = code + *next) \
    X(RETURN, *frame = *top; top = frame; next = calls->next; frame = calls->frame; calls--) \
    X(HALT, return *top)

#define NAME(name, ...) name,
enum { OPERATIONS(NAME) };
struct call { const int16_t *next; long *frame; };
static unsigned char memory[8000];

#define MACHINE \
    long stack[128], *frame = stack, *top = stack + 4; \
    struct call call_stack[32], *calls = call_stack; \
    const int16_t *next = code

__attribute__((noinline)) long switched(const int16_t *code)
{
    MACHINE;
    for (;;)
        switch (*next++) {
#define CASE(name, ...) case name: __VA_ARGS__; break;
            OPERATIONS(CASE)
        }
}

__attribute__((noinline)) long threaded(const int16_t *code)
{
#define ADDRESS(name, ...) &&name,
    static const void *const labels[] = {OPERATIONS(ADDRESS)};
    MACHINE;
    goto *labels[*next++];
#define LABEL(name, ...) name: __VA_ARGS__; goto *labels[*next++];
    OPERATIONS(LABEL)
}

static const int16_t fibonacci[] = {
    PUSH, 19, CALL, 5, HALT,
    /*  5 */ GET, 0, PUSH, 2, LESS, UNLESS, 15, GET, 0, RETURN,
    /* 15 */ GET, 0, PUSH, -1, ADD, CALL, 5, GET, 0, PUSH, -2, ADD, CALL, 5, ADD, RETURN,
};

static const int16_t sieve[] = {
    PUSH, 0, SET, 2, PUSH, 1, SET, 0,
    /*  8 */ GET, 0, PUSH, 1, ADD, SET, 0, GET, 0, PUSH, 8000, LESS, UNLESS, 59,
    /* 22 */ GET, 0, LOAD, UNLESS, 29, JUMP, 8,
    /* 29 */ GET, 2, PUSH, 1, ADD, SET, 2, GET, 0, SET, 1,
    /* 40 */ GET, 1, MARK, GET, 1, GET, 0, ADD, SET, 1, PUSH, 7999, GET, 1, LESS, UNLESS, 40, JUMP, 8,
    /* 59 */ GET, 2, HALT,
};

int main(void)
{
    long (*const machines[])(const int16_t *) = {switched, threaded};
    for (int i = 0; i < 2; i++) {
        __builtin_memset(memory, 0, sizeof memory);
        if (machines[i](fibonacci) != 4181 || machines[i](sieve) != 1007)
            return 1;
        absorb_bytes(memory, 100);
    }
    return report();
}
