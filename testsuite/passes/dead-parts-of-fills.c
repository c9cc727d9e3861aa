/* The members that are assigned after `= {0}` are not cleared first, unless they may be read or left in between. */
/* { dg-do run } */
/* { dg-options "-O2 -march=rv32imac -mabi=ilp32" } */
#define APART __attribute__((noipa))
struct pin { int number, mode, pull, speed; short drive, spare; };
APART int sum(const struct pin *p) { return p->number + p->mode + p->pull + p->speed + p->drive + p->spare; }
APART void litter(void) { volatile int junk[32]; for (int i = 0; i < 32; i++) junk[i] = 1000; }

APART int always(int n) { struct pin p = {0}; p.number = n, p.pull = n, p.drive = n; return sum(&p); }
APART int sometimes(int n) { struct pin p = {0}; if (n) p.mode = n; return sum(&p); }
APART int later(int n) { struct pin p = {0}; int first = sum(&p); p.mode = n; return first + sum(&p); }

int main(void) { return (litter(), always(2)) != 6 || (litter(), sometimes(0)) || (litter(), later(3)) != 3; }

/* { dg-final { scan-assembler {always:[^:]*(sw\s+zero[^:]*){3}call} } } */
/* { dg-final { scan-assembler-not {always:[^:]*(sw\s+zero[^:]*){4}call} } } */
