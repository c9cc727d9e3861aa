/* After a syntax error, the next statement, member or declaration is read as usual. */
int first(int x)
{
  x = (x + ;                            /* { dg-error "expected expression before ';' token" } */
  x = x * 2                             /* { dg-error "12:expected ';' before 'x'" } */
  x++;
  return lost;                          /* { dg-error "'lost' undeclared" } */
}

struct broken {
  int a[;                               /* { dg-error "expected expression before ';' token" } */
  int b;
};

int 3;                                  /* { dg-error "expected identifier or '\\(' before numeric constant" } */

int second(struct broken *broken) { return broken->b + first(1); }
