# As with GCC, the files are named after the output, wherever they are kept.
mkdir objects kept
echo 'int x;' > source.c
rcc -save-temps=cwd -c source.c -o objects/first.o
test -f first.i -a -f first.s
rcc -save-temps -dumpdir kept/ -c source.c -o objects/second.o
test -f kept/second.i
