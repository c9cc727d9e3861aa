/* Compiles each function twice, once without the vectorizer, and compares the two at many lengths and overlaps.  */

#define BOTH_WAYS(name, type, ...) \
    __attribute__((noipa)) long name(type *a, type *b, type *c, int n) { __VA_ARGS__; return 0; } \
    __attribute__((noipa, optimize("no-tree-vectorize"))) long name##_plainly(type *a, type *b, type *c, int n) \
    { __VA_ARGS__; return 0; } \
    __attribute__((constructor, optimize("no-tree-vectorize"))) static void name##_agrees(void) \
    { \
        static _Alignas(8) type cells[2][1000]; \
        for (int n = 0; n < 100; n += 1 + n / 3) \
            for (int overlap = 0; overlap < 3; overlap++) { \
                int second = (int[]){300, 1, 302}[overlap], third = (int[]){600, 601, 0}[overlap]; \
                for (int i = 0; i < 1000; i++) \
                    cells[0][i] = cells[1][i] = (int)((i + n) * 2654435761u) >> 16; \
                if (name(cells[0] + overlap, cells[0] + second, cells[0] + third, n) \
                        != name##_plainly(cells[1] + overlap, cells[1] + second, cells[1] + third, n)) \
                    __builtin_abort(); \
                for (int i = 0; i < 1000; i++) \
                    if (cells[0][i] != cells[1][i]) \
                        __builtin_abort(); \
            } \
    }

#define EACH for (int i = 0; i < n; i++)

int main(void) { return 0; }
