struct __attribute__((scalar_storage_order("big-endian"))) wire { int a; char c; } wire;
int *number = &wire.a;                  /* { dg-error "reverse storage order" } */
char *byte = &wire.c;
int ahead(int n; int m);                /* { dg-error "just a forward declaration" } */
__attribute__((symver("a b@V1"))) int versioned;  /* { dg-error "must have the form" } */

void outer(int x)
{
  auto int promised(void);              /* { dg-error "declared but never defined" } */
  static int stored(void) { return x; } /* { dg-error "invalid storage class" } */
  int inner(void) { goto out; return x; } /* { dg-error "used but not defined" } */
  int inner(void) { return 1; }         /* { dg-error "redefinition" } */
  int shares(void) { return x; }
  static int (*pointer)(void) = shares; /* { dg-error "not constant" } */
out:;
}
