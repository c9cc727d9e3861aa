/* { dg-additional-options "-fpack-struct" } */
struct header { char kind; int length; short flags : 9; };
_Static_assert(sizeof(struct header) == 7 && _Alignof(struct header) == 1, "");
