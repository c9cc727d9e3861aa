#pragma GCC system_header
extern int from_header;
