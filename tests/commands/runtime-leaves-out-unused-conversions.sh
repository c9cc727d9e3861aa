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
for inputs in real.o variable.o pointer.o 'exported.o caller.o' assembled.o '-L. -lreal' '-Wl,-L.,-lreal' libthin.a inputs.txt -Wl,@words; do
    prints '1 2.5' $inputs
    has_reals
done
rcc $flags merged.o
test "$(rcc-sim a.out)" = '1 2.5'

# A program's own printf is the one that is called, even from an archive.
unit own 'int printf(const char *f, ...) { return fputs("own", stdout); }'
riscv64-unknown-elf-ar rcs libown.a own.o
prints ownown plain.o libown.a
