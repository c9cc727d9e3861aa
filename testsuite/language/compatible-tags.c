/* { dg-options "-std=c23" } */
struct node { int value; struct node *next; } first;
struct node { int value; struct node *next; } second;
union either { int i; float f; } one;
enum colour { RED, GREEN };
enum colour { GREEN = 1, RED = 0 };

void same(void)
{
  struct node { int value; struct node *next; } third = first;
  union either { float f; int i; } other = one;
  first.next = &third;
  second = third;
}

struct node { long value; struct node *next; };  /* { dg-error "redefinition" } */
enum colour { RED, GREEN, BLUE };                /* { dg-error "redefinition" } */
struct { int a; } untagged;

void different(void)
{
  struct { int a; } local = untagged;            /* { dg-error "incompatible|invalid" } */
  union either { int j; float f; } renamed;
  renamed = one;                                 /* { dg-error "incompatible" } */
}
