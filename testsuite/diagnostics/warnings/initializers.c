/* { dg-options "-O0 -Wall -Wextra -Winit-self" } */
struct pair { int first, second; };
struct nest { struct pair pair; int last; };
struct __attribute__((designated_init)) named { int one; };
int next(void);

struct pair partial = {1}; /* { dg-warning "Wmissing-field-initializers" } */
struct pair zero = {0}, empty = {}, designated = {.first = 1};
struct nest flat = {1, 2, 3}; /* { dg-warning "Wmissing-braces" } */
struct nest all_zero = {0}, braced = {{1, 2}, 3};
struct pair again = {.first = 1, .first = 2}; /* { dg-warning "Woverride-init" } */
int ranged[4] = {[0 ... 3] = 1, [2] = 5}; /* { dg-warning "Woverride-init" } */
int backward[4] = {[3] = 1, [2] = 5};
struct named positional = {1}; /* { dg-warning "Wdesignated-init" } */
struct named by_name = {.one = 1};

int effects(void)
{
    struct pair lost = {.first = next(), .first = 2}; /* { dg-warning "Woverride-init-side-effects" } */
    int self = self; /* { dg-warning "Wuninitialized" } */
    return lost.first + self;
}
