# needs: riscv64-linux-gnu-gcc
printf '\001\002\377\004\005' > five.bin
cat > t.c <<'END'
#define CHECK(x) if (!(x)) return __LINE__
const signed char narrow[] = {9,
#embed "five.bin" suffix(* 2, 7)
};
int wide[8] = {
#embed "five.bin"
, [2] = 3};
struct { unsigned char head[2]; int rest[4]; } split = {
#embed "five.bin"
};
int main(void)
{
    _Bool truths[] = {
#embed "five.bin"
    };
    long local[] = {
#embed "five.bin" prefix(-)
    };
    CHECK(sizeof narrow == 7 && narrow[1] == 1 && narrow[3] == -1 && narrow[5] == 10 && narrow[6] == 7);
    CHECK(wide[1] == 2 && wide[2] == 3 && wide[3] == 4 && wide[4] == 5 && wide[5] == 0);
    CHECK(split.head[1] == 2 && split.rest[0] == 255 && split.rest[2] == 5);
    CHECK(sizeof truths == 5 && truths[2] == 1);
    CHECK(sizeof local == 5 * sizeof(long) && local[0] == -1 && local[2] == 255 && local[4] == 5);
}
END
rcc -w -run t.c
rcc -w -O2 -run t.c
