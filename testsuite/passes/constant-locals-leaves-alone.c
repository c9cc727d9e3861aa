/* A local table that is written in a roundabout way stays on the stack. In read-only data, each write here would fault. */
/* { dg-do run } */
/* { dg-options "-O2" } */
#define APART __attribute__((noipa))
#define TABLE int table[] = {1, 2, 3, 4}
int *elsewhere;

APART int by_a_choice(int i, int c) { TABLE; *(c ? elsewhere : table + i) = 9; return table[i]; }
APART int by_a_walk(int i, int n) { TABLE; for (int *p = table; p < table + n; p++) *p += n; return table[i]; }
APART int by_an_integer(int i) { TABLE; *(int *)(((unsigned long)table ^ (unsigned long)elsewhere) + 4 * i) = 9; return table[i]; }
APART int by_a_stored_pointer(int i) { TABLE; int *places[] = {table, table + 1}; *places[i] = 9; return table[i]; }
APART int by_an_operand(int i) { TABLE; asm("sw %1, %0" : "=m"(table[i]) : "r"(9)); return table[i]; }
APART int by_a_clobber(int i) { TABLE; asm volatile("sw %1, 0(%0)" : : "r"(table + i), "r"(9) : "memory"); return table[i]; }
APART int by_an_atomic(int i) { TABLE; __atomic_fetch_add(table + i, 7, __ATOMIC_RELAXED); return table[i]; }
APART int by_a_fill(int i, int n) { TABLE; __builtin_memset(table + i, 0, n); return table[i]; }

int main(void)
{
    return by_a_choice(1, 0) != 9 || by_a_walk(1, 3) != 5 || by_an_integer(1) != 9 || by_a_stored_pointer(1) != 9
           || by_an_operand(1) != 9 || by_a_clobber(1) != 9 || by_an_atomic(1) != 9 || by_a_fill(1, 4) != 0;
}
