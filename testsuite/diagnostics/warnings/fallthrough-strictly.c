/* { dg-options "-O0 -Wextra -Wimplicit-fallthrough=5" } */
void act(void);

void cases(int a)
{
    switch (a) {
    case 0:
        act(); /* { dg-warning "Wimplicit-fallthrough" } */
        /* FALLTHROUGH */
    case 1:
        act();
        [[fallthrough]];
    case 2:
        act();
    }
}
