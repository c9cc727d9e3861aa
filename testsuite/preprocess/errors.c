/* Each mistake is reported, and the next line is read as usual. */
/* { dg-do preprocess } */

#define                     /* { dg-error "no macro name" } */
#define 1                   /* { dg-error "must be identifiers" } */
#define defined             /* { dg-error "cannot be used as a macro name" } */
#define twice(a, a)         /* { dg-error "duplicate macro parameter" } */
#define dots(..., a)        /* { dg-error "expected '\\)'" } */
#define string(a) #b        /* { dg-error "not followed by a macro parameter" } */
#define paste(a) a ##       /* { dg-error "either end" } */
#define nested(...) __VA_OPT__(__VA_OPT__()) /* { dg-error "may not appear" } */
#define pair(a, b) a ## b   /* { dg-message "defined here" } */
pair(1)                     /* { dg-error "requires 2 arguments" } */
pair(+, -)                  /* { dg-error "valid preprocessing token" } */
#if 1 +                     /* { dg-error "" } */
#elif (1                    /* { dg-error "missing '\\)'" } */
#elif 1.0                   /* { dg-error "floating constant" } */
#elif 1 / 0                 /* { dg-error "division by zero" } */
#elif 1 2                   /* { dg-error "missing binary operator" } */
#endif
#else                       /* { dg-error "without #if" } */
#include absent             /* { dg-error "expects" } */
#line x                     /* { dg-error "not a positive integer" } */
#bogus                      /* { dg-error "invalid preprocessing directive" } */
#pragma GCC poison venom
venom                       /* { dg-error "poisoned" } */
#warning take care          /* { dg-warning "take care" } */
#ifdef open                 /* { dg-error "unterminated #ifdef" } */
