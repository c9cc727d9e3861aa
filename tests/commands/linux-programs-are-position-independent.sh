# needs: riscv64-linux-gnu-gcc qemu-riscv64
echo 'int calls; int main(void) { return calls++; }' > main.c
is() { riscv64-linux-gnu-readelf -h a.out | grep "Type: *$1"; qemu-riscv64 -L /usr/riscv64-linux-gnu a.out; }
rcc -O2 main.c; is DYN
rcc -O2 -c main.c; riscv64-linux-gnu-gcc main.o; is DYN
rcc -O2 -no-pie -pie main.c; is DYN
for fixed in -no-pie -static -fno-pie '-pie -no-pie'; do rcc -O2 $fixed main.c; is EXEC; done

# An object with fixed addresses still links, alone or in an archive.
rcc -O2 -fno-pie -c main.c; rcc main.o; is EXEC
riscv64-linux-gnu-ar rcs libmain.a main.o; rcc libmain.a; is EXEC
rcc -L. -lmain; is EXEC
