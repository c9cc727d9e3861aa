# needs: riscv64-linux-gnu-gcc
echo kept > target
ln -s target link
echo 'int unlink(const char *); int main(void) { return unlink("link"); }' > t.c
rcc -static t.c
rcc-sim --allow . a.out
test -e target -a ! -L link
