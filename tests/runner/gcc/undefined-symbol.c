/* expect: FAIL UNRESOLVED */
/* { dg-do run } */
int absent(void);
int main(void) { return absent(); }
