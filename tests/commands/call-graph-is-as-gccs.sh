# needs: riscv64-unknown-elf-gcc
cat > t.c <<'END'
int outer(void *);
static __attribute__((noipa)) int inner(int n) { return outer(__builtin_alloca(n)) + 1; }
int first(int (*pointer)(int), long long a, long long b) { return pointer(1) + inner(a) + outer(0) + a / b; }
END
for cc in rcc riscv64-unknown-elf-gcc; do
    $cc -march=rv32imac -mabi=ilp32 -O1 -fcallgraph-info=su,da -c t.c
    # The sizes of frames and the columns of calls are each compiler's own, and GCC gives a call of a helper no place.
    sed -E 's/[0-9]+ bytes/N bytes/; s/(label: "t.c:[0-9]+|\(null\) t.c:[0-9]+):[0-9]+/\1/; s/(__divdi3") label: "[^"]*"( }$)/\1\2/' t.ci | sort > $cc.txt
done
diff rcc.txt riscv64-unknown-elf-gcc.txt
rcc -march=rv32imac -O1 -fcallgraph-info=su -fstack-usage -c t.c
grep "$(awk '/first/ { print $2 }' t.su) bytes (static)" t.ci
fails rcc -fcallgraph-info=all -c t.c
