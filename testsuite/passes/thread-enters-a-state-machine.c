/* Every way to the switch, the first one too, knows the state, so no table is left. */
/* { dg-do run } */
/* { dg-options "-O2" } */
static const char *text;
static int trail;
__attribute__((noipa)) int next(int state) { trail = trail * 10 + state; return *text++ == '+'; }

__attribute__((noipa)) void walk(void)
{
    for (int state = 1; *text && state != 7;) {
        if (*text == ',')
            break;
        switch (state) {
        case 1: if (next(1)) state = 4; else state = 2; break;
        case 2: if (next(2)) state = 6; else state = 3; break;
        case 3: if (next(3)) state = 1; else state = 5; break;
        case 4: if (next(4)) state = 2; else state = 7; break;
        case 5: if (next(5)) state = 1; else state = 4; break;
        case 6: if (next(6)) state = 3; else state = 7; break;
        }
    }
}

int main(void)
{
    text = "++++---";
    walk();
    return trail != 1426354;
}

/* { dg-final { scan-assembler-not {\mjr\M} } } */
