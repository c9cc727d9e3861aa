/* Tests are joined where they give a value too, and where two ranges differ in one bit. Ranges that only seem to do so stay apart. */
/* { dg-do run } */
/* { dg-options "-O2" } */
#define BOTH(name, test)                                                                                                       \
    __attribute__((noipa)) int name(int c) { return test; }                                                                    \
    __attribute__((noipa)) int slow_##name(volatile int c) { return test; }

BOTH(digit, c >= '0' && c <= '9')
BOTH(no_digit, c < '0' || c > '9')
BOTH(letter, (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'))
BOTH(exponent, c == 'e' || c == 'E')
BOTH(neither, c != -3 && c != -67)
BOTH(across_the_bit, (c >= 2 && c <= 4) || (c >= 10 && c <= 12) || c == 100)
BOTH(out_of_the_bit, (c >= 6 && c <= 8) || (c >= 14 && c <= 16))
BOTH(of_two_lengths, (c >= 'a' && c <= 'f') || (c >= 'A' && c <= 'G'))
BOTH(of_two_bits, c == 1 || c == 7)

int main(void)
{
#define DIFFERS(name) name(c) != slow_##name(c)
    for (int c = -300; c < 300; c++)
        if (DIFFERS(digit) || DIFFERS(no_digit) || DIFFERS(letter) || DIFFERS(exponent) || DIFFERS(neither)
            || DIFFERS(across_the_bit) || DIFFERS(out_of_the_bit) || DIFFERS(of_two_lengths) || DIFFERS(of_two_bits))
            return 1;
}

/* { dg-final { scan-assembler {\ndigit:[^:]*sltiu\s+a0,\w+,10\s+ret} } } */
/* { dg-final { scan-assembler {\nletter:[^:]*sltiu\s+a0,\w+,26\s+ret} } } */
