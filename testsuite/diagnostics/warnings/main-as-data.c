/* { dg-options "-O0 -Wall" } */
int main; /* { dg-warning {'main' is usually a function} } */
