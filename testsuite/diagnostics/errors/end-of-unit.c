/* { dg-options "-O0 -Wall" } */
int tentative[]; /* { dg-warning {array 'tentative' assumed to have one element} } */
static int needed(void); /* { dg-warning {'needed' used but never defined} } */
static int spare(void); /* { dg-warning {'spare' declared 'static' but never defined} } */
static int private;
inline int promised(void); /* { dg-warning {inline function 'promised' declared but never defined} } */
inline int leaks(void) { return private; } /* { dg-warning {'private' is static but used in inline function 'leaks'} } */
static inline int keeps(void) { return private; }
int user(void) { return needed() + keeps(); }
int target(void) { return 0; }
int other(void) __attribute__((alias("target")));
int dangling(void) __attribute__((alias("nowhere"))); /* { dg-error {'dangling' aliased to undefined symbol 'nowhere'} } */
