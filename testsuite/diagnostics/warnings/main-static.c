/* { dg-options "-O0 -Wall -Wno-unused" } */
static int main(void) { return 0; } /* { dg-warning {'main' is normally a non-static function} } */
