/* { dg-do run } */
struct entry { int value; char tag; unsigned bits : 3; };
static int calls;
static int next(void) { return ++calls + 4; }
int main(void)
{
    struct entry table[200] = {[3 ... 150] = {next(), 'x', 5}, [70].tag = 'y'};
    for (int i = 0; i < 200; i++) {
        int is_set = i >= 3 && i <= 150;
        if (table[i].value != 5 * is_set || table[i].bits != 5 * is_set || table[i].tag != (i == 70 ? 'y' : 'x' * is_set))
            return 1;
    }
    return calls != 1;
}
