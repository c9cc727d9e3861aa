/* expect: PASS FAIL */
/* { dg-do run } */
int main(void) { __builtin_abort(); }
