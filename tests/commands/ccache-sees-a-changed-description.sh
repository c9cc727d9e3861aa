# needs: ccache
export CCACHE_DIR=$PWD/cache
echo 'h.add a0,a0,a1' > code.s
for bits in 000 001; do
    echo "(define_extension \"xh\" (version 1 0))
          (define_opcode \"h.add\" \"TARGET_XH\" (syntax \"rd,rs1,rs2\") (encoding \"0000000 rs2 rs1 $bits rd 0001011\")
            (semantics (set rd (plus:X rs1 rs2))))" > now.md
    ccache rcc -march=rv32imac -fmd=now.md -c code.s -o $bits.o
    test -s $bits.o
done
fails cmp 000.o 001.o
