/* { dg-options "-O0 -Wall" } */
int main(int count, char *words) { return words[count]; } /* { dg-warning {the later arguments of 'main' should be 'char \*\*'} } */
