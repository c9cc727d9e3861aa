# needs: cc strace riscv64-unknown-elf-nm
tour=$(dirname "$0")/../runtime/tour.c
cc "$tour" -lm -o host
./host last > expected || test $? = 7
for arch in rv32ec_zmmul rv32imc_zcb_zcmp_zba_zbb rv32imc_zfinx rv32imc_xcvalu_xcvmem rv64imafc rv64ec; do
    strace -f -e trace=file -o calls rcc -march=$arch -Os --libc=rcc "$tour" -lm
    fails grep -E 'open.*(picolibc|/gcc/|gcc-cross|riscv64-)' calls
    test "$(grep -c 'execve.* = 0' calls)" = 1
    status=0
    rcc-sim --allow . a.out last > printed || status=$?
    diff expected printed
    test $status = 7
done

# No static variable has been copied into two members.
riscv64-unknown-elf-nm "$(rcc -march=rv64imafc --libc=rcc -print-file-name=libc.a)" | awk '$2 ~ /^[bdgs]$/ && $3 !~ /^[.$]/ { print $3 }' > state
grep rest state
test -z "$(sort state | uniq -d)"
