/* Static and automatic initializers: designators, elided braces, zero fill, strings and addresses.  */
/* { dg-do run } */

#include "check.h"

struct point { i16 x, y; };
struct shape { char name[4]; struct point corners[3]; union { int number; const char *text; } tag; double weight; };

#define SHAPES {{"abcd", 1, 2, 3}, [2] = {.corners[1].y = 5, 6, .tag.text = "hello" + 1, 0.5}, [2].name[1] = 'z'}

static struct shape shapes[] = SHAPES;
static i16 *inside = &shapes[2].corners[1].y;
static const int ranges[10] = {[1 ... 4] = 7, [3] = 1, 2};
static struct link { struct link *next; } ring[2] = {{ring + 1}, {ring}};
static struct { int count; char tail[]; } flexible = {3, "xyz"};

APART static void check_shapes(const struct shape *s)
{
    CHECK(s[0].name[3] == 'd' && s[0].corners[0].y == 2 && s[0].corners[1].x == 3 && s[0].corners[1].y == 0);
    CHECK(s[1].name[0] == 0 && s[1].tag.number == 0 && s[1].weight == 0 && s[2].name[0] == 0 && s[2].name[1] == 'z');
    CHECK(s[2].corners[1].y == 5 && s[2].corners[2].x == 6 && s[2].tag.text[0] == 'e' && s[2].weight == 0.5);
}

APART static int count_calls(void)
{
    static int calls = 10;
    return ++calls;
}

int main(void)
{
    check_shapes(shapes);
    for (int turn = 0; turn < 2; turn++) {
        struct shape local[] = SHAPES;
        char text[12] = "a\0b";
        CHECK(COUNT(local) == 3 && text[HIDE(2)] == 'b' && text[HIDE(11)] == 0);
        check_shapes(local);
        __builtin_memset(HIDE(&local[0]), -1, sizeof local);
        text[HIDE(11)] = 1;
    }
    CHECK(*HIDE(inside) == 5 && HIDE(&ring[0])->next->next == ring && flexible.tail[HIDE(2)] == 'z');
    for (int i = 0; i < 10; i++)
        CHECK(ranges[HIDE(i)] == "0771200000"[i] - '0');
    struct point p = {HIDE(1), 2};
    p = (struct point){p.y, p.x};
    CHECK(p.x == 2 && p.y == 1 && count_calls() == 11 && count_calls() == 12);
    CHECK(L"ab"[HIDE(1)] == 'b' && u"\U0001f600"[HIDE(1)] == 0xde00 && sizeof "\u00e9" == 3);
    return 0;
}
