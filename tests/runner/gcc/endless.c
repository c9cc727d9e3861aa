/* expect: PASS XFAIL */
/* { dg-do run { xfail *-*-* } } { dg-timeout 5 } */
int main(void) { for (;;); }
