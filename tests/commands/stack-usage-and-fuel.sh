cat > t.c <<'END'
void use(char *);
int leaf(int x) { return x * 2 + x * 2 - x; }
void fixed(void) { char b[100]; use(b); }
void varying(int n) { char b[n]; use(b); }
END
rcc -march=rv32imac -O2 -S -fstack-usage t.c
grep -P '^t.c:2:5:leaf\t0\tstatic$' t.su
grep -P '^t.c:3:6:fixed\t112\tstatic$' t.su
grep -P '^t.c:4:6:varying\t\d+\tdynamic$' t.su

# Without fuel there is more code, and enough of it changes nothing.
rcc -march=rv32imac -O2 -S -fopt-fuel=0 t.c -o none.s
rcc -march=rv32imac -O2 -S -fopt-fuel=100000 t.c -o plenty.s
cmp t.s plenty.s
test "$(wc -l < none.s)" -gt "$(wc -l < t.s)"
