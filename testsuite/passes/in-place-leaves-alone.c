/* { dg-do run } */
/* { dg-options "-O2" } */
#define F __attribute__((noipa))
struct wide { int entries[40]; };

/* A write that may not run stays under its condition.  */
F void sometimes(struct wide *out, int wanted)
{
    struct wide made = {0};
    if (wanted)
        made.entries[7] = 5;
    *out = made;
}

int main(void)
{
    static struct wide out[2];
    sometimes(out, 0);
    sometimes(out + 1, 1);
    return out[0].entries[7] != 0 || out[1].entries[7] != 5;
}
