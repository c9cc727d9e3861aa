# Recent versions of OpenSBI refuse a device whose region is a single word, so the tree gives the finisher QEMU's size.
cat > tree.c <<'END'
void _start(long hart, const unsigned *tree)
{
    while (tree[0] != 0 || tree[1] != __builtin_bswap32(0x100000) || tree[2] != 0)
        tree++;
    *(volatile unsigned *)0x100000 = __builtin_bswap32(tree[3]) == 0x1000 ? 0x5555 : 0x13333;
    for (;;);
}
END
rcc -O2 -march=rv32imac_zbb -nostdlib -Wl,-Ttext=0x80000000 tree.c -o tree
rcc-sim --machine virt --limit 100000 tree
