/* Macro replacement, checked through the spelling of its results. */
/* { dg-do run } */

#define TEXT(...) #__VA_ARGS__
#define EXPANDED(...) TEXT(__VA_ARGS__)
#define CHECK(expected, ...) if (differ(EXPANDED(__VA_ARGS__), expected)) return __LINE__

static int differ(const char *first, const char *second)
{
    while (*first && *first == *second)
        first++, second++;
    return *first != *second;
}

#define EMPTY
#define SAME(x) x
#define JOIN(a, b) a##b
#define JOIN3(a, b, c) a ## b ## c
#define self self + 1
#define ping pong
#define pong ping
#define again(x) x again
#define BRACKET(x) [ x]
#define TRAILING(x) x EMPTY
#define LATER(name) name EMPTY
#define log(format, ...) print(format, ## __VA_ARGS__)
#define named(first, rest...) first(rest)
#define only(...) f(0, ## __VA_ARGS__)
#define suffixed(x, ...) x##,##__VA_ARGS__
#define optional(x, ...) f(x __VA_OPT__(,) __VA_ARGS__)
#define glued(x, ...) x ## __VA_OPT__(_more) end
#define marker(x, ...) __VA_OPT__(a x ## x) ## b
#define quoted(...) #__VA_OPT__(<__VA_ARGS__>)
#define HASHES # ## #

int main(void)
{
    CHECK("self + 1", self);
    CHECK("self + 1", SAME(SAME(self)));
    CHECK("ping pong", ping pong);
    CHECK("1 again(2)", again(1)(2));
    CHECK("SAME + 1", SAME + 1);
    CHECK("7", LATER(SAME)(7));

    CHECK("EMPTY1", JOIN(EMPTY, 1));
    CHECK("self + 1", JOIN(se, lf));
    CHECK("12 3 .5e+ <<=", JOIN3(1, , 2) JOIN3(, , 3) JOIN3(.5, e, +) JOIN3(<, <, =));
    CHECK("L\"wide\" ##", JOIN(L, "wide") HASHES);
    CHECK("%:%: <::>", JOIN(%:, %:) <::>);

    CHECK("a b", a /* comment */
          b);
    CHECK("\"\\n\" '\\''", "\n" '\'');
    CHECK("[ ]", BRACKET());
    CHECK("a +", TRAILING(a)+);
    CHECK("a +", SAME(a EMPTY)+);

    CHECK("print(x)", log(x));
    CHECK("print(x, 1, 2)", log(x, 1, 2));
    CHECK("print(x,)", log(x,));
    CHECK("g(1, 2)", named(g, 1, 2));
    CHECK("f(0)", only());
    CHECK("1", suffixed(1));
    CHECK("f(1 )", optional(1, EMPTY));
    CHECK("f(1 , 2)", optional(1, 2));
    CHECK("x_more end x end", glued(x, 1) glued(x));
    CHECK("a b", marker(, 1));
    CHECK("\"<1>\" \"\"", quoted(1) quoted());

    CHECK("0 1", __COUNTER__ __COUNTER__);
#pragma push_macro("SAME")
#undef SAME
    CHECK("SAME(1)", SAME(1));
#pragma pop_macro("SAME")
    CHECK("2", SAME(
#if 0
        1
#else
        2
#endif
        ));
#line 500 "elsewhere.c"
    CHECK("500 \"elsewhere.c\"", __LINE__ __FILE__);
    CHECK("split +=", spl\
it +\
=);
    return 0;
}
