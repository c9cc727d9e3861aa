runtime=$(dirname "$0")/../../runtime
for target in 'rv32ec -Os' 'rv64gc -O2'; do
    rcc -march=$target --libc=rcc -std=gnu23 -fno-builtin -Wall -Wextra -Werror -fsyntax-only -iquote "$runtime" \
        $(find "$runtime/support" "$runtime/libc" -name '*.c')
done
# Each header stands alone, in the oldest dialect and the newest.
for header in $(cd "$runtime/include" && find . -name '*.h'); do
    printf '#include <%s>\nint unit;\n' "${header#./}" > "$(echo "${header#./}" | tr / -).c"
done
for dialect in c89 gnu23; do
    rcc --libc=rcc -std=$dialect -Wall -Wextra -pedantic-errors -Werror -fsyntax-only ./*.c
done
