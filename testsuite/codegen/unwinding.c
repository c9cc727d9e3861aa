/* The unwinder gets through a wrapped frame, a large one and one with alloca. */
/* { dg-do run { target *-*-linux* } } */
/* { dg-additional-options "-funwind-tables -fno-optimize-sibling-calls" } */
int _Unwind_Backtrace(int (*)(void *, void *), void *);
void *_Unwind_GetRegionStart(void *);

static void *functions[4];
static int depth;

static int note(void *context, void *unused)
{
    if (depth < 4)
        functions[depth++] = _Unwind_GetRegionStart(context);
    return 0;
}

__attribute__((noipa)) int wrapped(int n)
{
    if (n < 2)
        return 0;
    _Unwind_Backtrace(note, 0);
    return n;
}

__attribute__((noipa)) int large(int n)
{
    volatile int array[5000];
    array[n] = 1;
    return wrapped(n) + array[n];
}

__attribute__((noipa)) int dynamic(int n)
{
    volatile int array[n];
    array[0] = 1;
    return large(n) + array[0];
}

int main(void)
{
    return dynamic(7) != 9 || functions[0] != wrapped || functions[1] != large || functions[2] != dynamic
        || functions[3] != main;
}
