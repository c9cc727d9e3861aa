/* These bytes may lie anywhere, and a misaligned load may trap.  */
/* { dg-options "-O2 -mstrict-align -fdump-rtl-merge-loads" } */
unsigned both(const unsigned char *p) { return p[0] | p[1] << 8; }
/* { dg-final { scan-rtl-dump-not {mem:HI} merge-loads } } */
