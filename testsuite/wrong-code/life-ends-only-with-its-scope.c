/* Slots are shared only by objects that cannot be live together, however control comes and goes. */
/* { dg-do run } */
struct block { int words[16]; };
__attribute__((noipa)) int *keep(int *p) { return p; }
__attribute__((noipa)) struct block make(int x) { return (struct block){{x, [15] = x}}; }
__attribute__((noipa)) int last_of(struct block a, struct block b) { return a.words[15] * 10 + b.words[15]; }

__attribute__((noipa)) int jumps_within(int turns)
{
    int sum = 0;
    {
        int *p = 0;
    again:;
        int own[16];
        if (!p)
            (p = keep(own))[3] = 5;
        { int other[16] = {[3] = 9}; sum += keep(other)[3]; }
        if (turns--)
            goto again;
        sum += p[3];
    }
    return sum;
}

__attribute__((noipa)) int jumps_in(int x)
{
    if (x)
        goto inside;
    { int first[16] = {1}; x += keep(first)[0]; }
    {
        int second[16];
    inside:
        keep(second)[0] = 2;
        { int third[16] = {3}; x += keep(third)[0]; }
        return x + second[0];
    }
}

int main(void)
{
    int *a = keep((int[16]){1}), *b = keep((int[16]){2});
    return jumps_within(1) != 23 || jumps_in(1) != 6 || last_of(make(1), make(2)) != 12 || *a + *b != 3;
}
