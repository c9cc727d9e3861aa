#pragma GCC system_header
extern int from_header;
#define FROM_SYSTEM(x) (x == x)
