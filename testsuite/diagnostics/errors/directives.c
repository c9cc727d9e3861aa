/* { dg-options "-O0 -std=c99 -pedantic" } */
#define FINE(a, ...) a __VA_ARGS__
#define TIGHT+1 /* { dg-warning {ISO C99 requires whitespace after the macro name} } */
#define NAMED(rest...) rest /* { dg-warning {ISO C does not permit named variadic macros} } */
#define UNCLOSED(a b) /* { dg-error {expected ',' or '\)', found "b"} } */
#define STRAY __VA_ARGS__ /* { dg-warning {__VA_ARGS__ can only appear in the expansion of a} } */
#define ONE(a) a
int FINE(a); /* { dg-warning {ISO C99 requires at least one argument for the} } */
int ONE(b, c); /* { dg-error {macro "ONE" passed 2 arguments, but takes just 1} } */
#if 1
#else
#else /* { dg-error {#else after #else} } */
#endif
#if /* { dg-error {#if with no expression} } */
#endif
#if 1 ? 2 /* { dg-error {'\?' without following ':'} } */
#endif
#if 1 : 2 /* { dg-error {':' without preceding '\?'} } */
#endif
#if 1) /* { dg-error {missing '\(' in expression} } */
#endif
#if "text" /* { dg-error {token ""text"" is not valid in preprocessor expressions} } */
#endif
#if (1, 2) /* { dg-warning {comma operator in operand of #if} } */
#endif
#if 0x7fffffffffffffff + 1 /* { dg-warning {integer overflow in preprocessor expression} } */
#endif
#if * 2 /* { dg-error {operator '\*' has no left operand} } */
#endif
#if defined 1 /* { dg-error {operator "defined" requires an identifier} } */
#endif
#if defined(ONE /* { dg-error {missing '\)' after "defined"} } */
#endif
#if 1xyz /* { dg-error {invalid suffix "xyz" on integer constant} } */
#endif
#if 0b1 /* { dg-warning {binary constants are a C23 feature or GCC extension} } */
#endif
#if 09 /* { dg-error {invalid digit "9" in constant} } */
#endif
#if 99999999999999999999 /* { dg-warning {integer constant is too large for its type} } */
#endif
#if 18446744073709551615 /* { dg-warning {integer constant is so large that it is unsigned} } */
#endif
#if '' /* { dg-error {empty character constant} } */
#endif
#if 'abcde' /* { dg-warning {multi-character character constant} } */
#endif
#if defined ONE && (1 ? 2 : 1 / 0) && 'a' < 0x7fffffffffffffff
#endif
#warning by an extension /* { dg-warning {#warning is a GCC extension} } */ /* { dg-warning {#warning by an extension} } */
#ident "name" /* { dg-warning {#ident is a GCC extension} } */
#ident 1 /* { dg-warning {#ident is a GCC extension} } */ /* { dg-error {invalid #ident directive} } */
#assert machine(none) /* { dg-warning {assertions are a GCC extension} } */
#assert machine /* { dg-warning {assertions are a GCC extension} } */ /* { dg-error {missing '\(' after predicate} } */
#line 10 name /* { dg-error {"name" is not a valid filename} } */
#include "" /* { dg-error {empty filename in #include} } */
#include_next <stddef.h> /* { dg-warning {#include_next is a GCC extension} } */ /* { dg-warning {#include_next in primary source file} } */
int outside = __has_include(<stddef.h>); /* { dg-error {"__has_include" used outside of preprocessing directive} } */
#pragma once /* { dg-warning {#pragma once in main file} } */
#pragma push_macro(1) /* { dg-error {invalid #pragma push_macro directive} } */
#pragma GCC poison 1 /* { dg-error {invalid #pragma GCC poison directive} } */
#pragma GCC poison ONE /* { dg-warning {poisoning existing macro "ONE"} } */
#pragma GCC system_header /* { dg-warning {#pragma system_header ignored outside include file} } */
#pragma GCC warning /* { dg-error {invalid "#pragma GCC warning" directive} } */
#pragma GCC diagnostic ignored /* { dg-warning {expected a warning option after '#pragma GCC diagnostic' kind} } */
#pragma GCC diagnostic shout "-Wall" /* { dg-warning {expected \[error\|warning\|ignored\|push\|pop\] after '#pragma GCC diagnostic'} } */
#pragma GCC diagnostic ignored "-Wall"
#pragma STDC FENV_ROUND FE_UPWARD /* { dg-error {'#pragma STDC FENV_ROUND' is not supported} } */
_Pragma(1) /* { dg-error {_Pragma takes a parenthesized string literal} } */ /* { dg-warning {data definition has no type or storage class} } */ /* { dg-warning {type defaults to 'int' in declaration of '_Pragma'} } */ /* { dg-error {expected ';' before '\)' token} } */
