echo 'void fill(char *); void f(void) { char line[20]; fill(line); }' > guard.c
guards() { rcc -O2 -specs=my.specs -S guard.c $1 -o - | grep __stack_chk_fail; }
for spec in self_spec cc1_options cc1; do
    printf '*%s:\n+ -fstack-protector-strong\n' $spec > my.specs
    guards ''
done

# `cc1` stands before the user's options, and the other two after them.
fails guards -fno-stack-protector
printf '*cc1_options:\n+ -fstack-protector-strong\n' > my.specs
guards -fno-stack-protector
printf '*self_spec:\n+ %%{!fno-stack-protector:-fstack-protector-strong}\n' > my.specs
fails guards -fno-stack-protector
guards '-fno-stack-protector -fstack-protector'

echo 'extern int x; int f(void) { return x; }' > pic.c
printf '*cc1:\n+ -fPIC\n' > my.specs
rcc -march=rv32imac -O2 -specs=my.specs -S pic.c
fails grep %hi pic.s

echo '.word LIMIT' > limit.s
printf '*asm:\n+ --defsym LIMIT=0x21212121\n' > my.specs
rcc -specs=my.specs -c limit.s
grep -a '!!!!' limit.o

printf '*post_link:\nstrip\n' > my.specs
fails rcc -specs=my.specs -c pic.c 2> message
grep "spec 'post_link' is not supported" message
