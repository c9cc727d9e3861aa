/* GCC's name for the freestanding integer types serves a hosted program too. */
/* { dg-do compile } */

#include <stdint-gcc.h>

_Static_assert(sizeof(uint64_t) == 8 && INT16_MIN == -32768, "the types and their limits");
