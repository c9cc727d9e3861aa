/* The type of a constant follows from its value, its radix and its suffix (C17 6.4.4.1). */
/* { dg-do compile } */
#define IS(constant, type, value) _Static_assert(_Generic(constant, type: 1, default: 0) && constant == value, #constant)

IS(0, int, 0LL);
IS(0u, unsigned, 0LL);
IS(010, int, 8LL);
IS(010ul, unsigned long, 8LL);
IS(0x1e, int, 30LL);
IS(0XaBL, long, 171LL);
IS(2147483647, int, 2147483647LL);
IS(0x7fffffff, int, 2147483647LL);
IS(0x80000000, unsigned, 2147483648LL);
IS(4294967295U, unsigned, 4294967295LL);
IS(0xffffffffUL, unsigned long, 4294967295LL);
IS(1lu, unsigned long, 1LL);
IS(1ll, long long, 1LL);
IS(1ull, unsigned long long, 1LL);
IS(0x000000000001, int, 1LL);

#if __riscv_xlen == 64
IS(2147483648, long, 2147483648LL);
IS(0x80000000L, long, 2147483648LL);
IS(4294967296U, unsigned long, 4294967296LL);
#else
IS(2147483648, long long, 2147483648LL);
IS(0x80000000L, unsigned long, 2147483648LL);
IS(4294967296U, unsigned long long, 4294967296LL);
#endif
