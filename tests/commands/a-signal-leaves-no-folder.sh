echo 'int main(void) { return 0; }' > t.c
mkdir temporary
for signal in INT TERM; do
    printf '#!/bin/sh\nkill -%s $PPID\nwhile kill -0 $PPID 2>/dev/null; do sleep 0.05; done\n' $signal > linker
    chmod +x linker
    TMPDIR=$PWD/temporary fails rcc -nostdlib -fuse-ld=./linker t.c
    test -z "$(ls temporary)"
done
