/* The flag that a helper returns is never computed.  */
/* { dg-options "-O2" } */

void note(void), accept(void), reject(void);

static inline int is_valid(int size, int limit)
{
    if (size > limit) {
        note();
        return 0;
    }
    return 1;
}

void check(int size, int limit)
{
    if (is_valid(size, limit))
        accept();
    else
        reject();
}

/* { dg-final { scan-assembler-times {\tb[a-z]+\t} 1 } } */
