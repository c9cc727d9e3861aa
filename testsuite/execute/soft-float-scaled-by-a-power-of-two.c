/* Adding to the exponent is right only between normal numbers.  */
/* { dg-do run } */

volatile double eighth = 0.125, eight = 8;
volatile double samples[] = {0, -0.0, 1, -3.5, 5e-324, 0x1p-1022, 0x1.8p-1020, 0x1p-1019, 0x1p1020, -0x1p1021, __builtin_inf(),
                             0x1p-126, 0x1.8p-124, 0x1p-123, 0x1.8p124, 0x1p125};

#define SAME(type, left, right) !__builtin_memcmp(&(type){left}, &(type){right}, sizeof(type))

int main(void)
{
    for (unsigned i = 0; i < sizeof samples / sizeof *samples; i++) {
        double x = samples[i];
        float y = x;
        if (!SAME(double, x / 8, x * eighth) || !SAME(double, x * 8, x * eight) || !SAME(float, y / 8, y * (float)eighth)
            || !SAME(float, y * 8, y * (float)eight))
            return 1;
    }
    return 0;
}
