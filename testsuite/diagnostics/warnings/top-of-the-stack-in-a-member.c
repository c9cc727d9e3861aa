/* { dg-options "-Wall" } */
struct { int depth; struct { char *top; } thread; } state;
char *top;

void in_a_variable(void) { volatile int here; top = (char *)&here; } /* { dg-warning "storing the address" } */
void in_a_member(void) { volatile int here; state.thread.top = (char *)&here; }
