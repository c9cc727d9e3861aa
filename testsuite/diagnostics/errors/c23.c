/* { dg-options "-O0 -std=gnu23" } */
#include <stddef.h>
enum small : unsigned char { FITS = 255 };
enum real : float { FLOATING }; /* { dg-error {invalid 'enum' underlying type} } */
enum small : int; /* { dg-error {'enum' underlying type incompatible with previous declaration} } */
enum tiny : signed char { BEYOND = 128 }; /* { dg-error {enumerator value outside the range of underlying type} } */
enum again { FITS }; /* { dg-error {redeclaration of enumerator 'FITS'} } */
constexpr int limit = 4;
constexpr int missing; /* { dg-error {'constexpr' object 'missing' has no initializer} } */
constexpr volatile int changing = 1; /* { dg-error {invalid qualifiers or variably modified type for 'constexpr' object} } */
extern constexpr int outside = 1; /* { dg-error {'constexpr' used with 'extern', 'typedef' or 'thread_local'} } */
constexpr int *pointer = (int *)4; /* { dg-error {'constexpr' pointer initializer is not null} } */
constexpr int fraction = 1.0; /* { dg-error {'constexpr' integer initializer is not an integer constant expression} } */
constexpr unsigned char narrow = 256; /* { dg-warning {unsigned conversion from 'int' to 'unsigned char' changes value} } */ /* { dg-error {'constexpr' initializer not representable in type of object} } */
nullptr_t null = (nullptr_t)0;
void casts(int *p) { (nullptr_t)p; } /* { dg-error {conversion to 'nullptr_t' from something other than a null} } */
int number(void) { return (int)nullptr; } /* { dg-error {conversion from 'nullptr_t' to something other than 'bool' or} } */
bool truth(void) { return (bool)nullptr; }
