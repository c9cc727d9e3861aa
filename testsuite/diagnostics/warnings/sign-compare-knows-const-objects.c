/* { dg-options "-O2 -Wsign-compare" } */

static const unsigned cost = 500000, all = -1;

int is_off(void) { return cost == -1; }
int is_all(int x) { return all == x; } /* { dg-warning "different signedness" } */

int fits(unsigned size)
{
    const unsigned shift = 12 - 3;
    return size <= 1 << (shift + 1);
}
