/* Diamonds that are a minimum, a clamp, or arithmetic on a comparison need no branch.  */
/* { dg-options "-O2 -march=rv64gc_zbb -mabi=lp64d" } */

int least(int a, int b) { if (b < a) a = b; return a; }
int clamp(int x) { if (x < 0) x = 0; else if (x > 255) x = 255; return x; }
int distance(int x) { return x < 0 ? -x : x; }
int flag(int a, int b) { if (a == b) return 8; return 0; }
int count(int n, int a, int b) { if (a < b) n++; return n; }

/* { dg-final { scan-assembler-not {\tb[a-z]+\t} } } */
