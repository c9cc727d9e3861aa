/* { dg-options "-Wall" } */
int show(const void *);
void work(void);
struct record { int words[9]; } kept;

void at_once(void) { char bytes[9]; show(bytes); work(); } /* { dg-warning "may be used uninitialized" } */
void on_one_path(int n) { char bytes[9]; if (n) show(bytes); } /* { dg-warning "may be used uninitialized" } */
void copied(void) { struct record record; work(); kept = record; } /* { dg-warning "uninitialized" } */

/* GCC is quiet once any call may have come first. */
void after_a_call(void) { work(); { char bytes[9]; show(bytes); } }
void after_one_path(int n) { if (n) work(); char bytes[9]; show(bytes); }
void of_a_scalar(void) { int word; work(); show(&word); }
void in_a_loop(int n) { for (int i = 0; i < n; i++) { char bytes[9]; show(bytes); } }
