/* { dg-options "-std=c2x" } */
_Static_assert(0xA'B + 1'000 + 0b1'0 + 0'7 == 1180 && (int)0x1'0p0'1 == 32);
int after_prefix = 0x'1; /* { dg-error "digit separator" } */
unsigned before_suffix = 1'u; /* { dg-error "digit separator" } */
float after_exponent = 0x1p1'f; /* { dg-error "digit separator" } */
