# A description's own order comes before the built-in one.
echo '(define_allocation_order "t3,t4")' > order.md
echo 'int f(int *p) { return p[0] * p[1] + p[2] * p[3]; }' > f.c
rcc -O2 -march=rv64g -S f.c -o usual.s
fails grep -w t3 usual.s
rcc -O2 -march=rv64g -fmd=order.md -S f.c -o own.s
grep -w t3 own.s
