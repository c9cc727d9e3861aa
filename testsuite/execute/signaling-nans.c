/* { dg-do run } */
/* { dg-additional-options "-fsignaling-nans" } */
#ifndef __SUPPORT_SNAN__
#error the option is not announced
#endif

__attribute__((noipa)) int is_quiet(float x)
{
    unsigned bits;
    __builtin_memcpy(&bits, &x, sizeof bits);
    return (bits & 0x7fc00000) == 0x7fc00000;
}

__attribute__((noipa)) int all_quiet(float x)
{
    double wide = x;
    return is_quiet(x * 1.0f) && is_quiet(x / -1.0f) && is_quiet(x - 0.0f) && is_quiet(wide) && is_quiet(-wide);
}

int main(void)
{
    float signaling = __builtin_nansf("");
    return is_quiet(signaling) || !all_quiet(signaling) || !is_quiet(signaling + 1.0f) || !is_quiet((double)signaling);
}
