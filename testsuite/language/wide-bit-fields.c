/* A bit-field may have any _BitInt type. Each value follows from C23 6.7.3.2.  */
/* { dg-do run } */
/* { dg-options "-std=gnu23" } */

struct fields {
    unsigned first : 3;
    _BitInt(300) signed_one : 270;
    unsigned _BitInt(200) small : 5;
    unsigned _BitInt(200) unsigned_one : 197;
    unsigned last : 2;
};
struct [[gnu::packed]] full { unsigned first : 7; _BitInt(256) all : 256; unsigned last : 1; };

struct fields fixed = {5, -((_BitInt(300))3 << 200), 17, (unsigned _BitInt(200))9 << 190, 2};
struct full packed = {127, -2, 0};

[[gnu::noipa]] int check(struct fields *it, _BitInt(300) big)
{
    if (it->signed_one != -3 * (big >> 69) || it->small != 17 || it->unsigned_one >> 190 != 9)
        return 1;
    if ((it->signed_one = big) != -big || it->signed_one++ != -big || it->signed_one != 1 - big)
        return 2;
    it->unsigned_one = -1;
    if (++it->unsigned_one != 0 || (it->small += 16) != 1)
        return 3;
    return it->first != 5 || it->last != 2;
}

int main(void)
{
    volatile int three = 3;
    _BitInt(300) big = (_BitInt(300))1 << 269;
    struct fields local = {5, -((_BitInt(300))three << 200), 17, (unsigned _BitInt(200))(three * three) << 190, 2};
    if (check(&fixed, big) || check(&local, big) || packed.all != -2 || sizeof packed != 33)
        return 1;
    packed.all = (_BitInt(256))three << 254;
    return packed.all >> 254 != -1 || packed.all << 2 != 0 || packed.first != 127 || packed.last != 0;
}
