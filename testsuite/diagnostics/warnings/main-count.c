/* { dg-options "-O0 -Wall" } */
int main(long count, char **words) { return !words[count]; } /* { dg-warning {first argument of 'main' should be 'int'} } */
