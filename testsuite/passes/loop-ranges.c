/* Counters are known not to be negative however many loops there are, and when their bounds come from memory.  */
/* { dg-do run } */
/* { dg-options "-O2 -save-temps -fdisable-rtl-unroll-fully" } */
int out[100];
volatile int sink;

#define LOOP(n) for (int i = 0; i < n; i++) { if (i < 0) __asm__ volatile("# negative"); out[i] += i % 4; sink = 0; }
#define NEST(i) for (int i = 0; i < 2; i++)

__attribute__((noipa)) void in_a_row(void) { LOOP(90) LOOP(91) LOOP(92) LOOP(93) LOOP(94) LOOP(95) LOOP(96) LOOP(97) }
__attribute__((noipa)) void nested(void) { NEST(a) NEST(b) NEST(c) NEST(d) NEST(e) NEST(f) NEST(g) LOOP(99) }

static const struct shape { int rows, columns; } line = { 1, 8 };
static __attribute__((noinline)) void walk(const struct shape *shape)
{
    int rows = shape->rows, columns = shape->columns;
    for (int y = 0; y < rows; y++)
        for (int x = 0; x < columns; x++) {
            if (x + y >= columns)
                __asm__ volatile("# outside");
            out[x]++;
        }
}

int main(void)
{
    in_a_row();
    nested();
    walk(&line);
    return out[3] != 3 * (8 + 128) + 1 || out[94] != 2 * (3 + 128);
}
/* { dg-final { scan-assembler-not {# negative} } } */
/* { dg-final { scan-assembler-not {# outside} } } */
