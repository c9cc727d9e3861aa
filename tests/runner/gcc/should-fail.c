/* expect: PASS PASS PASS */
/* { dg-do run } { dg-options "-march=rv32imac" } { dg-shouldfail "aborts" } */
/* { dg-output "one\n" } { dg-output "t.o" } */
int main(void) { __builtin_puts("one\ntwo"); __builtin_abort(); }
