mkdir source
cat > source/bright.c <<'END'
void brighten(unsigned char *restrict out, const unsigned char *a, const unsigned char *b, int count)
{
    for (int i = 0; i < count; i++)
        out[i] = a[i] + b[i] > LIMIT ? LIMIT : a[i] + b[i];
}
END
cat > main.c <<'END'
#include <stdio.h>
_Alignas(4) unsigned char a[256], b[256], out[256];
void brighten(unsigned char *, const unsigned char *, const unsigned char *, int);
int main(void)
{
    for (int i = 0; i < 256; i++)
        a[i] = i * 7, b[i] = i * 13;
    for (int pass = 0; pass < 100; pass++)
        brighten(out, a, b, 256);
    printf("%d %d %d\n", out[3], out[30], out[255]);
}
END
cat > compile_commands.json <<END
[{"directory": "$PWD/source", "file": "bright.c",
  "command": "ccache cc -O2 -march=rv32im --libc=rcc '-DLIMIT=200 + 55' -MD -MF bright.d -o bright.o -c bright.c"},
 {"directory": "$PWD", "file": "main.c", "arguments": ["cc", "-O2", "-march=rv32im", "--libc=rcc", "-c", "main.c"]}]
END
rcc-md propose --count 1 -p compile_commands.json > report
grep -q 'It is used at bright.c:' report
grep -q 'rd:V4QI' found.md
# The project's own files are left alone.
test "$(ls source)" = bright.c

echo '[{"directory": "."}]' > damaged.json
fails rcc-md propose -p damaged.json 2> errors
grep -q 'damaged.json: entry 1 needs' errors
