# needs: cc strace
tour=$(dirname "$0")/../runtime/tour.c
cc "$tour" -lm -o host
./host last > expected || test $? = 7
for arch in rv32ec_zmmul rv32imc_zcb_zcmp_zba_zbb rv32imc_zfinx rv32imc_xcvalu_xcvmem rv64imafc; do
    strace -f -e trace=file -o calls rcc -march=$arch -Os --libc=rcc "$tour" -lm
    fails grep -E 'open.*(picolibc|/gcc/|gcc-cross)' calls
    status=0
    rcc-sim --allow . a.out last > printed || status=$?
    diff expected printed
    test $status = 7
done
