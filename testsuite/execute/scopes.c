/* What happens on leaving a scope: cleanups, and the end of an object's life.  */
/* { dg-do run } */

#include "check.h"

static long trail;

static void note(int *digit)
{
    trail = trail * 10 + *digit;
    *digit = 0;
}

#define GUARD(digit) int guard##digit __attribute__((cleanup(note))) = digit
#define LEFT(expected) (CHECK(trail == (expected)), trail = 0)

APART static int leave(int how)
{
    GUARD(1);
    for (int round = 0; round < 2; round++) {
        GUARD(2);
        switch (how) {
        case 0: break;
        case 1: { GUARD(3); continue; }
        case 2: { GUARD(4); goto out; }
        case 3: return guard2;
        }
        break;
    }
    trail = trail * 10 + 9;
out:
    return guard1;
}

struct big { long words[6]; };

static void spoil(struct big *big) { big->words[5] = -1; }

APART static struct big guarded(void)
{
    struct big big __attribute__((cleanup(spoil))) = { .words[5] = 7 };
    return big;
}

static struct big *watched;

/* The result must not be built in an object that this can see.  */
APART static struct big reversed(void)
{
    return (struct big){ { watched->words[5], [5] = watched->words[0] } };
}

APART static void use(void *pointer) { (void)pointer; }

int main(void)
{
    CHECK(leave(0) == 1), LEFT(291);
    CHECK(leave(1) == 1), LEFT(323291);
    CHECK(leave(2) == 1), LEFT(421);
    CHECK(leave(3) == 2), LEFT(21);
    CHECK(({ GUARD(5); guard5; }) == 5), LEFT(5);

    int rounds = 0;
    {
    again:;
        GUARD(6);
        if (++rounds < 3)
            goto again;
    }
    LEFT(666);

    CHECK(guarded().words[5] == 7);
    CHECK(({ struct big big __attribute__((cleanup(spoil))) = guarded(); big; }).words[5] == 7);

    struct big big = { { 1, [5] = 2 } };
    watched = &big;
    big = reversed();
    CHECK(big.words[0] == 2 && big.words[5] == 1);

    /* A jump past a declaration still gives the object storage of its own.  */
    goto inside;
    {
        int bypassed[4];
    inside:
        bypassed[1] = 5;
        {
            int other[4] = { 1, 2, 3, 4 };
            use(other), use(bypassed);
        }
        CHECK(bypassed[1] == 5);
    }
    return 0;
}
