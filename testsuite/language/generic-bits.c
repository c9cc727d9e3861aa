/* { dg-do run } */
/* Each builtin is tried on a constant, and on a value that is known only at run time. */
#define BOTH(builtin, type, value, expected, ...) do {                            \
    volatile type hidden = value;                                                 \
    _Static_assert(__builtin_##builtin((type)value, ##__VA_ARGS__) == expected, ""); \
    if (__builtin_##builtin(hidden, ##__VA_ARGS__) != expected) __builtin_abort(); \
  } while (0)
typedef unsigned char byte;
typedef unsigned long long wide;

int main(void)
{
  BOTH(clzg, byte, 5, 5);
  BOTH(clzg, byte, 0, -1, -1);
  BOTH(ctzg, wide, 1ULL << 40, 40, 64);
  BOTH(clrsbg, short, -2, 14);
  BOTH(ffsg, signed char, -128, 8);
  BOTH(popcountg, unsigned short, 0xf0f0, 8);
  BOTH(parityg, wide, 7ULL << 31, 1);
  BOTH(stdc_leading_zeros, byte, 0, 8);
  BOTH(stdc_leading_ones, byte, 0xe1, 3);
  BOTH(stdc_trailing_ones, byte, 0xff, 8);
  BOTH(stdc_first_leading_zero, byte, 0xc0, 3);
  BOTH(stdc_first_trailing_one, wide, 0, 0);
  BOTH(stdc_count_zeros, unsigned short, 3, 14);
  BOTH(stdc_has_single_bit, wide, 1ULL << 63, 1);
  BOTH(stdc_bit_width, byte, 9, 4);
  BOTH(stdc_bit_floor, wide, 1000, 512);
  BOTH(stdc_bit_ceil, byte, 1, 1);
  BOTH(stdc_bit_ceil, unsigned, 65, 128);

  unsigned carry;
  if (__builtin_addc(-1u, 0, 1, &carry) != 0 || carry != 1) __builtin_abort();
  if (__builtin_subc(5, 3, carry, &carry) != 1 || carry != 0) __builtin_abort();
  return 0;
}
