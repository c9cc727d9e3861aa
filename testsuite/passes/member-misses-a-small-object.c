/* A later member cannot be a whole variable. The first member can, and so can a byte within the variable's size. */
/* { dg-do run } */
/* { dg-options "-O2 -fno-pie" } */
#define APART __attribute__((noipa))
struct pair { int first, second; };
struct bytes { char low, next; };
int count, counts[2];

APART int later(struct pair *p) { count = 77; p->second = 2; return count; }
APART int first(struct pair *p) { count = 1; p->first = 2; return count; }
APART int within(struct bytes *p) { count = 1; p->next = 2; return count; }
APART int element(struct pair *p) { counts[1] = 1; p->second = 2; return counts[1]; }

int main(void)
{
    return later(&(struct pair){}) != 77 || first((struct pair *)&count) != 2 || within((struct bytes *)&count) != 0x201
           || element((struct pair *)counts) != 2;
}

/* { dg-final { scan-assembler-not {later:[^:]*\slw\s} } } */
