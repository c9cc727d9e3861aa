/* A list of arguments may lie wholly in another macro's replacement, or run on beyond its end. */
/* { dg-do run } */
#define TEXT(...) #__VA_ARGS__
#define SHOW(...) TEXT(__VA_ARGS__)
#define CHECK(tokens, text) if (__builtin_strcmp(SHOW(tokens), text)) return __LINE__

#define SAME(x) x
#define SECOND(first, second) second
#define REST(first, ...) [__VA_ARGS__]
#define NOTHING

#define WITHIN SECOND((a, b), (c, d)) e
#define VARIABLE REST(a, b, (c, d), e)
#define ITSELF SAME(ITSELF + 1)
#define SPACED(x) SAME(a x+b)
#define OPEN SECOND(a, b
#define OPEN_ITSELF SAME(OPEN_ITSELF

int main(void)
{
    CHECK(WITHIN, "(c, d) e");
    CHECK(VARIABLE, "[b, (c, d), e]");
    CHECK(ITSELF, "ITSELF + 1");
    CHECK(SPACED(NOTHING), "a +b");
    int b = 3, OPEN_ITSELF) = 4;
    return (OPEN + 1)) != 4 || OPEN_ITSELF) != 4;
}
