/* An object whose address only goes to a static function, which never writes it, is a constant there.  */
/* { dg-do run } */
/* { dg-options "-O2 -save-temps" } */
struct shape { int width, height; };
static struct shape fixed = { 16, 4 }, changed = { 3, 5 };

static __attribute__((noinline)) int index_of(const struct shape *shape, int x, int y) { return y * shape->width + x; }
static __attribute__((noinline)) int grow(struct shape *shape) { return shape->width += shape->height; }

volatile int two = 2;
int main(void)
{
    if (index_of(&fixed, two, two) != 34 || index_of(&fixed, 1, two) != 33)
        return 1;
    return grow(&changed) != 8 || grow(&changed) != 13;
}
/* { dg-final { scan-assembler-not {\mmulw?\M} } } */
