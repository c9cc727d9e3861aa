/* Types that are nearly, but not quite, the same.  */
_Atomic char text[] = "no"; /* { dg-error "cannot initialize" } */

long apart(_Atomic int *shared, int *plain)
{
    if (shared == plain) /* { dg-warning "distinct pointer types" } */
        return 0;
    return shared - plain; /* { dg-error "invalid operands" } */
}
