/* { dg-do run } */
/* { dg-options "-O1 -ffreestanding" } */
struct table { int entries[45]; } first, second[2];

__attribute__((noipa)) void copy(struct table *to, const struct table *from) { *to = *from; }

int main(void)
{
    for (int i = 0; i < 45; i++)
        first.entries[i] = i + 1;
    copy(second, &first);
    copy(second, second);
    for (int i = 0; i < 45; i++)
        if (second[0].entries[i] != i + 1 || second[1].entries[i])
            return 1;
    return 0;
}

/* { dg-final { scan-assembler-not "memcpy" } } */
