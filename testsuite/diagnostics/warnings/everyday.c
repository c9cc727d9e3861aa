/* { dg-options "-Wall -Wextra -Wshadow -Wno-array-bounds -O0" } */
int printf(const char *, ...);
int sscanf(const char *, const char *, ...);
int checked(void) __attribute__((warn_unused_result));
int old(void) __attribute__((deprecated));
enum colour { RED, GREEN };

static int spare;                       /* { dg-warning "'spare' defined but not used" } */
static void idle(void) {}               /* { dg-warning "'idle' defined but not used" } */

void unused(int parameter)              /* { dg-warning "unused parameter 'parameter'" } */
{
  int never;                            /* { dg-warning "unused variable 'never'" } */
  int written;                          /* { dg-warning "variable 'written' set but not used" } */
  written = old();                      /* { dg-warning "'old' is deprecated" } */
label:                                  /* { dg-warning "label 'label' defined but not used" } */
  checked();                            /* { dg-warning "ignoring return value of 'checked'" } */
}

int operators(int a, unsigned b, const char *text, char **out, long *wide)
{
  char small = 300;                     /* { dg-warning "changes value from '300' to '44'" } */
  a == 1;                               /* { dg-warning "statement with no effect" } */
  *out = text;                          /* { dg-warning "discards 'const' qualifier" } */
  wide = &a;                            /* { dg-warning "incompatible pointer type" } */
  if (a = *wide)                        /* { dg-warning "assignment used as truth value" } */
    return a < b;                       /* { dg-warning "different signedness" } */
  if (b & 1 == small)                   /* { dg-warning "comparison in operand of '&'" } */
    return a << 32;                     /* { dg-warning "left shift count >= width of type" } */
  for (int a = 0; a < 2; a++)           /* { dg-warning "declaration of 'a' shadows a parameter" } */
    b += 0x7fffffff + 1;                /* { dg-warning "integer overflow" } */
  return b;
}

int formats(long number, enum colour colour)
{
  printf("%d", number);                 /* { dg-warning "format '%d' expects argument of type 'int'" } */
  printf("%*s", 3);                     /* { dg-warning "expects a matching 'char \\*' argument" } */
  printf("100%%", number);              /* { dg-warning "too many arguments for format" } */
  sscanf("1", "%*d %f", &number);       /* { dg-warning "expects argument of type 'float \\*'" } */
  switch (colour) {                     /* { dg-warning "enumeration value 'GREEN' not handled in switch" } */
  case RED: return 1;
  }
}                                       /* { dg-warning "control reaches end of non-void function" } */
