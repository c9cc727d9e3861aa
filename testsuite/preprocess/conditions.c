/* { dg-do preprocess } */
/* { dg-options "-std=gnu2x -Wno-deprecated" } */

#define ONE 1
#define IS_ONE_DEFINED defined(ONE)

#if 1 + 2 * 3 != 7 || (1 << 4 | 1) != 17 || -7 / 2 != -3 || -7 % 2 != -1 || (1 ? 2 : 3 ? 4 : 5) != 2
#error precedence
#endif
#if -1 < 0u || !(-1 < 0) || (0 ? 1u : -1) < 0 || -1 >> 63 != -1 || ~0u >> 63 != 1 || 0xffffffffffffffff < 0
#error signedness
#endif
#if 0 && 1 / 0 || !(1 || 1 % 0) || (0 ? 1 / 0 : 0)
#error an operand that is not evaluated
#endif
#if 'a' != 97 || '\377' != 255 || L'\xffffffff' != -1 || u'é' != 0xe9 || '\n' != 10 || 0b101 != 05 || 1'000 != 1000
#error constants
#endif
#if !defined ONE || defined(TWO) || !IS_ONE_DEFINED || unknown
#error defined
#endif

#if 0
It's not C. /*
A comment hides /*
#else
*/ #bogus
# if 1 / 0
# else
# endif
"/*" // a line comment goes on \
#else
#elifndef ONE
#error elifndef
#elifdef ONE
#define TAKEN
#elif 1 / 0
#else
#error else
#endif
#ifndef TAKEN
#error no group was taken
#endif

#assert colour(dark red)
#if !#colour || !#colour(dark   red) || #colour(blue)
#error assertions
#endif
