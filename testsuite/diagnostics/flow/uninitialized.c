/* { dg-options "-Wall" } */
struct pair { int first, second; };
void fill(int *), use(int), look(const int *);
int ask(void);
_Noreturn void fail(void);
static void die(void) { fail(); }
static int is_on(int flags) { return flags & 4; }

int plain(void) { int x; return x + 1; } /* { dg-warning {'x' is used uninitialized} } */
int updated(void) { int x; x += 2; return x; } /* { dg-warning {'x' is used uninitialized} } */
int member(void) { struct pair p; p.first = 1; return p.second; } /* { dg-warning {'p' is used uninitialized} } */
int element(void) { int a[2]; return a[1]; } /* { dg-warning {'a' is used uninitialized} } */
void shown(void) { int x; look(&x); } /* { dg-warning {'x' may be used uninitialized} } */
void branch(int c) { int x; if (c) use(x); } /* { dg-warning {'x' may be used uninitialized} } */
void one_arm(int c) { int x; if (c) x = ask(); use(x); } /* { dg-warning {'x' may be used uninitialized} } */
void wider(int n) { int x; if (n > 5) x = ask(); if (n > 0) use(x); } /* { dg-warning {'x' may be used uninitialized} } */
void no_default(int n) { int x; switch (n) { case 1: x = ask(); } use(x); } /* { dg-warning {'x' may be used uninitialized} } */
void no_turn(int n) { int x; while (n-- > 0) x = ask(); use(x); } /* { dg-warning {'x' may be used uninitialized} } */

static int sum(const int *values, int count)
{
    int total;
    for (int i = 0; i < count; i++)
        total += values[i]; /* { dg-warning {'total' may be used uninitialized} } */
    return total;
}
int (*exported)(const int *, int) = sum;

int filled(void) { int x; fill(&x); return x; }
int silenced(void) { int x = x; (void)x; return 0; }
int measured(void) { int x; return sizeof x; }
int copied(void) { struct pair p, q; p.first = 1; q = p; return q.first; }
void narrower(int n) { int x; if (n > 0) x = ask(); if (n > 5) use(x); }
void flagged(void) { int x, has = 0; if (ask()) x = ask(), has = 1; ask(); if (has) use(x); }
void loaded(struct pair *p) { int x; if (p->first) x = ask(); if (p->first) use(x); }
void predicate(int flags) { int x; if (is_on(flags)) x = ask(); if (is_on(flags)) use(x); }
void all_cases(int n) { int x; switch (n & 1) { case 0: x = ask(); break; case 1: x = 2; } use(x); }
void dies(int n) { int x; if (n) x = ask(); else die(); use(x); }
void checked(int n) { int x; if (n != 1 && n != 7) return; if (n == 1) x = ask(); else if (n == 7) x = 2; use(x); }
void some_turn(void) { int x; for (int i = 0; i < 4; i++) x = ask(); use(x); }
int from_asm(void) { int x; asm("li %0, 1" : "=r"(x)); return x; }

void carried(int count)
{
    int previous;
    for (int i = 0; i < count; i++) {
        if (i > 0)
            use(previous);
        previous = i;
    }
}
