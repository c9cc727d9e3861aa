/* { dg-do compile } */
/* { dg-options "-O2 -Wall -Wextra -Wshadow -march=rv64gc -mabi=lp64d" } */
#define UNTERMINATED __attribute__((nonstring))
#define ASSERT(test) typedef char assertion[(test) ? 1 : -1]

UNTERMINATED int count; /* { dg-warning "ignored on objects of type" } */
UNTERMINATED char name[8];
__attribute__((assume_aligned(12))) void *odd(void);    /* { dg-warning "not a power of 2" } */
__attribute__((assume_aligned(8, 8))) void *past(void); /* { dg-warning "not less than 8" } */
__attribute__((assume_aligned(8))) int number(void);    /* { dg-warning "returning 'int'" } */
__attribute__((assume_aligned(8, 4))) void *right(void);
__attribute__((common, nocommon)) int undecided; /* { dg-warning "conflicts with an earlier one" } */
int plain;

__attribute__((format(strfmon, 1, 2))) void money(const char *, ...);
typedef short pair __attribute__((vector_size(4)));
static const int too_far = 32;

int slips(int x, pair *p, void *address, unsigned char byte)
{
    ASSERT(sizeof x == 4);
    ASSERT(sizeof *p == 4);
    const int back = -1, near = 3;
    money("%=*^#5.2n %Li", 1.0, 2.0L);
    money("%n", 1);    /* { dg-warning "expects argument of type 'double'" } */
    money("%+(i", 1.); /* { dg-warning "ignored with" } */
    *p = *p << 16;     /* { dg-warning "shift count >= width" } */
    *p = *p << 15;
    x += x << too_far; /* { dg-warning "shift count >= width" } */
    x += x >> back;    /* { dg-warning "shift count is negative" } */
    x += x >> near;
    x += (_BitInt(63))address; /* { dg-warning "different size" } */
    x += (_BitInt(64))address;
    x += (long)~byte == 5; /* { dg-warning "promoted bitwise complement" } */
    switch (x) {
    case 1:
        __attribute__((fallthrough)) return 2; /* { dg-warning "not followed by" } */
    }
    return x;
}

__attribute__((copy(plain))) void unlike(void); /* { dg-warning "different kind" } */
__attribute__((copy(right))) void *alike(void);

#define EACH(i) for (i = 0; i < 4; i++) /* { dg-warning "does not guard" } */
#define TWICE count++; count++          /* { dg-warning "multiple statements" } */
#define WHEN if (count)
#define WHOLE void whole(void) { WHEN TWICE; }
WHOLE

void looks_guarded(int i)
{
    EACH(i)
        count += i;
        count++;
}
