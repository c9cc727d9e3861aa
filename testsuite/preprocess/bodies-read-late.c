/* A body is read when it is first needed, and means what it would have meant where it stands. */
/* { dg-do compile } */

#define CHECK(condition) _Static_assert(condition, #condition)

#define SUM(first, second) first + second /* A later macro's parameters are not this one's: */ + third
#define OTHER(third, second) (third)
enum { third = 100 };
CHECK(SUM(1, 2) == 103 && OTHER(5, 6) == 5);

#define SPLICED 1 + \
    2 % 3 / 1 /* over
    two lines */ + 4
CHECK((SPLICED) == 7 && __LINE__ == 14);

#define PASTED(left, right) left %:%: right
CHECK(PASTED(1, 2) == 12);

#define SAME  (1 + 2)
#define SAME (1 /* again */ + 2)
#define CHANGED 1 + 2
#define CHANGED 1+2 /* { dg-warning "redefined" } */

enum { forbidden = 9 };
#define THROUGH forbidden
#pragma GCC poison forbidden
CHECK(THROUGH == 9);

#define NEVER_USED 1 + __VA_ARGS__ /* { dg-warning "variadic macro" } */
#define NOR_THIS 1 ## /* { dg-error "either end" } */
