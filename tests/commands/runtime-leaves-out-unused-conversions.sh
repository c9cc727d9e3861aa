# needs: riscv64-unknown-elf-ar
flags='-march=rv32ec_zmmul -Os --libc=rcc'
has_reals() { rcc-objdump -d a.out > code && grep -q '<print_real>:' code; }
unit() { printf '#include <stdarg.h>\n#include <stdio.h>\n%s\n' "$2" > "$1.c" && rcc $flags -c "$1.c"; }
prints() { rcc $flags main.o "${@:2}" && test "$(rcc-sim a.out)" = "$1"; }

unit main 'void other(int); int main(void) { printf("%d ", 1); other(1); }'
unit plain 'void other(int n) { printf(n ? "%+04d|%-3s|" : "%x", 5, "a"); }'
prints '1 +005|a  |' plain.o
fails has_reals
unit wrapped 'static void say(const char *f, ...) { va_list l; va_start(l, f); vprintf(f, l); } void other(int n) { say("%#llx", 1ull << 40); }'
prints '1 0x10000000000' wrapped.o
fails has_reals

printf '/* No printf here. */ GROUP(-lc libgcc.a)\nINCLUDE rcc.ld\n' > board.ld
for turn in first second; do
    prints '1 +005|a  |' plain.o -T board.ld -Wl,-Map,map -lm
    fails has_reals
done

# Each feature works when it is the only one.
alone() { unit alone "int main(void) { char s[9], t[9]; double d; long long n; $2; }" && rcc $flags -w alone.o && test "$(rcc-sim a.out)" = "$1"; }
alone '1.00e+10' 'printf("%.2e", 1e10)'
alone '[7   ]%' 'printf("[%*hhu]%%", -4, 263)'
alone '0X1.8P+1 0.5' 'printf("%A %Lg", 3.0, 0.5L)'
alone '0017 w' 'snprintf(s, 9, "%#.4o %ls", 15, L"w"); puts(s)'
alone '%] 2.5 -5000000000' 'sscanf("%] 2.5 -5000000000", "%[]%]%lf%lli", t, &d, &n); printf("%s %g %lld", t, d, n)'

# Whatever hides a format gets every conversion.
unit real 'void other(int n) { printf("%.1f", 2.5); }'
unit variable 'char format[] = "%.1d"; void other(int n) { format[3] = 102; printf(format, 2.5); }'
unit pointer 'int (*print)(const char *, ...) = printf; void other(int n) { printf("%s", ""); print("%.1f", 2.5); }'
unit exported 'void say(const char *f, ...) { va_list l; va_start(l, f); vprintf(f, l); }'
unit caller 'void say(const char *, ...); void other(int n) { say("%.1f", 2.5); }'
rcc $flags -S real.c && rcc $flags -c real.s -o assembled.o
rcc $flags -r main.o assembled.o -o merged.o
riscv64-unknown-elf-ar rcs libreal.a real.o
riscv64-unknown-elf-ar rcsT libthin.a real.o
echo 'INPUT(real.o)' > inputs.txt
echo 'real.o' > words
printf 'INCLUDE inputs.txt\nINCLUDE rcc.ld\n' > outer.ld
for inputs in real.o variable.o pointer.o 'exported.o caller.o' assembled.o '-L. -lreal' '-Wl,-L.,-lreal' libthin.a inputs.txt -Wl,@words '-T outer.ld'; do
    prints '1 2.5' $inputs
    has_reals
done
rcc $flags merged.o
test "$(rcc-sim a.out)" = '1 2.5'

# A program that frees nothing needs no lists of free chunks.
blocks='char *a = __builtin_malloc(5), *volatile b = __builtin_calloc(40, 1); printf("%d %d", (int)(b - a), b[39])'
alone '16 0' "$blocks"
rcc-objdump -d a.out > code && fails grep -q '<__rcc_release>:' code
alone '16 01' "$blocks"'; __builtin_free(b); char *volatile c = __builtin_malloc(40); printf("%d", b == c)'

# A program's own printf is the one that is called, even from an archive.
unit own 'int printf(const char *f, ...) { return fputs("own", stdout); }'
riscv64-unknown-elf-ar rcs libown.a own.o
prints ownown plain.o libown.a
