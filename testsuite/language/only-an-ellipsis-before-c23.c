/* { dg-options "-std=gnu17 -pedantic" } */
void unnamed(...); /* { dg-warning {does not support '\.\.\.' with no parameter before it} } */
