/* Types that are nearly, but not quite, the same.  */
enum colour { RED = -1 };
typedef enum colour shade; /* { dg-note "previous" } */
typedef int shade; /* { dg-error "redefinition of typedef 'shade' with different type" } */

typedef struct node node;
typedef void visit(const node *const, int[3]);
typedef void visit(const struct node *, int *);

_Atomic char text[] = "no"; /* { dg-error "cannot initialize" } */

long apart(_Atomic int *shared, int *plain)
{
    if (shared == plain) /* { dg-warning "distinct pointer types" } */
        return 0;
    return shared - plain; /* { dg-error "invalid operands" } */
}
