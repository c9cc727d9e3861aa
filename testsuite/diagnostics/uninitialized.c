/* { dg-options "-O2 -Wall" } */
struct pair { int first, second; };
void fill(int *), use(int);

int plain(void) { int x; return x + 1; } /* { dg-warning "'x' is used uninitialized" } */
int updated(void) { int x; x += 2; return x; } /* { dg-warning "'x' is used uninitialized" } */
int member(void) { struct pair p; return p.second; } /* { dg-warning "'p' is used uninitialized" } */
void branch(int c) { int x; if (c) use(x); } /* { dg-warning "'x' may be used uninitialized" } */

int sum(const int *values, int count)
{
    int total;
    for (int i = 0; i < count; i++)
        total += values[i]; /* { dg-warning "'total' may be used uninitialized" } */
    return total;
}

int filled(void) { int x; fill(&x); return x; }
int silenced(void) { int x = x; (void)x; return 0; }
int measured(void) { int x; return sizeof x; }

void carried(int count)
{
    int previous;
    for (int i = 0; i < count; i++) {
        if (i > 0)
            use(previous);
        previous = i;
    }
}
