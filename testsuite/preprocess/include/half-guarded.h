#ifndef HALF
#define HALF
#endif
unguarded
