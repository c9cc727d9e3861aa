/* Taking a digit and then dividing needs one division. */
/* { dg-do run } */
/* { dg-options "-O2 -fno-unroll-loops" } */
__attribute__((noipa)) int digits(char *out, unsigned value, unsigned base)
{
    int count = 0;
    do {
        unsigned digit = value % base;
        if (digit < 10)
            out[count++] = '0' + digit;
        else
            out[count++] = 'a' + digit - 10;
        value /= base;
    } while (value);
    return count;
}

int main(void)
{
    char out[8];
    return digits(out, 0x1f9, 16) != 3 || out[0] != '9' || out[1] != 'f' || out[2] != '1';
}

/* { dg-final { scan-assembler-not {\mremuw?\M} } } */
