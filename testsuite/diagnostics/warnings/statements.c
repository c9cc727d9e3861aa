/* { dg-options "-O0 -Wall -Wextra -Wjump-misses-init" } */
void act(void);
#define TWICE() act(); act() /* { dg-warning "Wmultistatement-macros" } */
#define TWICE_WELL() do { act(); act(); } while (0)
#define TWICE_BRACED() act(); act()

void layout(int a, int b)
{
    if (a) /* { dg-warning "Wmisleading-indentation" } */
        act();
        act();
    if (a)
        act();
    act();
    while (b--) act(); act(); /* { dg-warning "Wmisleading-indentation" } */
    if (a)
        act();
#if 1
        act();
#endif
    if (a)
        TWICE();
    if (a)
        TWICE_WELL();
    if (a) {
        TWICE_BRACED();
    }
    if (a) ; /* { dg-warning "Wempty-body" } */
    if (a) {}
    while (a--)
        ;
    if (a) /* { dg-warning "Wdangling-else" } */
        if (b)
            act();
        else
            b++;
    if (a) {
        if (b)
            act();
        else
            b++;
    }
}

int cases(int a)
{
    switch (a) {
        act(); /* { dg-warning "Wswitch-unreachable" } */
    case 0:
    case 1:
        act(); /* { dg-warning "Wimplicit-fallthrough" } */
    case 2:
        act();
        __attribute__((fallthrough));
    case 3:
        act();
        /* Falls through. */
    case 4:
        if (a) /* { dg-warning "Wimplicit-fallthrough" } */
            return 1;
        /* Goes on. */
    case 5:
        act();
        __builtin_trap();
    case 7: {
        int shared;
        act();
    case 8:
        shared = 1;
        return shared;
    }
    case 6:
        act();
    default:
        break;
    }
    return 0;
}

void ranges(unsigned char c, _Bool b)
{
    switch (c) {
    case 255: break;
    case 256: break; /* { dg-warning "Wswitch-outside-range" } */
    }
    switch (b) { /* { dg-warning "Wswitch-bool" } */
    case 2: break; /* { dg-prune-output "switch-outside-range" } */
    }
    switch (b) {
    case 0: break;
    case 1: break;
    }
}

int jumps(int a)
{
    int early = 1;
    if (a)
        goto end; /* { dg-warning "Wjump-misses-init" } */
    int late = 2;
    early = late;
end:
    return early;
}
