/* One test for overlap serves all the fields of a record, and is right at every distance between the arrays.  */
/* { dg-do run } */
/* { dg-options "-march=rv64gcv -mabi=lp64d -O3" } */

#define AT_EVERY_DISTANCE(name, ...) \
    __attribute__((noipa)) void name(unsigned char *a, unsigned char *b, int n, int m) { __VA_ARGS__; } \
    __attribute__((noipa, optimize("no-tree-vectorize"))) \
    void name##_plainly(unsigned char *a, unsigned char *b, int n, int m) { __VA_ARGS__; } \
    __attribute__((constructor, optimize("no-tree-vectorize"))) static void name##_agrees(void) \
    { \
        static unsigned char cells[2][1800]; \
        for (int distance = -400; distance <= 400; distance++) { \
            int n = 160 + distance % 23, m = 160 + distance % 37; \
            for (int i = 0; i < 1800; i++) \
                cells[0][i] = cells[1][i] = (i + distance) * 2654435761u >> 16; \
            name(cells[0] + 500, cells[0] + 500 + distance, n, m); \
            name##_plainly(cells[1] + 500, cells[1] + 500 + distance, n, m); \
            for (int i = 0; i < 1800; i++) \
                if (cells[0][i] != cells[1][i]) \
                    __builtin_abort(); \
        } \
    }

#define EACH(step_of_a, step_of_b) for (int i = 0; i < n; i++, a += step_of_a, b += step_of_b)

AT_EVERY_DISTANCE(swapped, EACH(3, 3) a[0] = b[2] + 1, a[1] = b[1] + 2, a[2] = b[0] + 3)
/* { dg-final { scan-assembler {vsseg3e8\.v} } } */
AT_EVERY_DISTANCE(widened, EACH(4, 3) a[0] = b[0], a[1] = b[1], a[2] = b[2], a[3] = 255)
/* { dg-final { scan-assembler {vsseg4e8\.v} } } */
AT_EVERY_DISTANCE(wider_than_a_step, EACH(2, 2) { int sum = b[-1] + b[0] + b[1] + b[2]; a[0] = sum, a[1] = sum >> 1; })
AT_EVERY_DISTANCE(fixed_neighbours, EACH(1, 0) a[0] += b[0] + b[5] * b[63])

/* The shorter count ends the loop, whichever it is.  */
AT_EVERY_DISTANCE(two_counts, for (int i = 0; i < n && i < m; i++) a[i] = b[i] ^ 9)
/* { dg-final { scan-assembler-not {vle8ff} } } */
AT_EVERY_DISTANCE(count_in_the_middle, EACH(1, 1) { a[0] = b[0] - 7; if (m-- == 0) break; a[100] = m; })

int main(void) { return 0; }
