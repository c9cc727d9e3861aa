/* { dg-options "-Wtype-limits" } */
static const int none[] = {};

int same_width(int i) { return i < 0u; } /* { dg-warning "unsigned expression" } */
int at_least(int i) { return i >= 0u; } /* { dg-warning "unsigned expression" } */
int cast(int i) { return (unsigned)i < 0; } /* { dg-warning "unsigned expression" } */
int widened_unsigned(unsigned i) { return i < 0ull; } /* { dg-warning "always false" } */

int widened(int i) { return i < 0ull; }
int promoted(short i) { return i >= 0u; }
int in_empty_table(short i) { return i < sizeof none / sizeof none[0]; }
int cast_wider(int i) { return (unsigned long long)i < 0; }
int cast_from_short(short i) { return (unsigned)i >= 0; }
