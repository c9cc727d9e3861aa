/* Accesses that may overlap although their types differ.  */
/* { dg-do run } */

#include "check.h"

union cell { int whole; short halves[2]; float real; struct { short low, high; } parts; };
typedef short __attribute__((may_alias)) any_short;
struct __attribute__((packed)) packet { char kind; int values[3]; };

APART static int through_array(union cell *a, union cell *b, int index)
{
    a->whole = 0;
    b->halves[index] = 1;
    return a->whole;
}

APART static int through_member(union cell *a, union cell *b)
{
    a->real = 0;
    b->parts.high = 0x3f80;
    return a->real;
}

APART static int through_attribute(int *whole, any_short *half)
{
    *whole = 0;
    *half = 2;
    return *whole;
}

APART static int through_sign(int *a, unsigned *b, char *c)
{
    *a = 0;
    *b = 0x300;
    *c = 1;
    return *a;
}

struct inner { int pad, x; };
struct outer { int first, array[2]; struct inner inner; };

APART static int through_nesting(struct outer *outer, struct inner *inner, int *element)
{
    outer->inner.x = outer->array[1] = 0;
    inner->x = 4;
    *element = 3;
    return outer->inner.x + outer->array[1];
}

APART static int packed_element(struct packet *packet, int index) { return packet->values[index]++; }

int main(void)
{
    union cell cell;
    int whole;
    struct outer outer;
    struct packet packet = { 1, { 2, 3, 4 } };
    CHECK(through_array(&cell, &cell, 1) == 0x10000 && through_member(&cell, &cell) == 1);
    CHECK(through_attribute(&whole, (any_short *)&whole) == 2);
    CHECK(through_sign(&whole, (unsigned *)&whole, (char *)&whole) == 0x301);
    CHECK(through_nesting(&outer, &outer.inner, &outer.array[1]) == 7);
    CHECK(packed_element(&packet, 1) == 3 && packet.values[1] == 4 && packet.values[2] == 4);
    return 0;
}
