/* { dg-options "-O2 -Wstack-usage=256 -Wframe-larger-than=512" } */
void use(void *);

void small(void) { char b[64]; use(b); }
void medium(void) { char b[512]; use(b); } /* { dg-warning "Wstack-usage" } */
void large(void) { char b[600]; use(b); } /* { dg-warning "Wstack-usage" } */ /* { dg-warning "Wframe-larger-than" } */
void variable(int n) { char b[n]; use(b); } /* { dg-warning {stack usage might be unbounded} } */

#pragma GCC diagnostic ignored "-Wstack-usage="
void excused(void) { char b[512]; use(b); }
