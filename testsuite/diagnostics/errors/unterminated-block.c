/* { dg-options "-O0" } */
void closed(void) {}
void open(void) { /* { dg-error {expected declaration or statement at end of input} } */
