# `rcc-md verify` rejects a template that does not do what its RTL says, and accepts one that does.
pattern() {
    echo "(define_insn \"*nand\"
            [(set (match_operand:SI 0 \"register_operand\" \"=r\")
                  (not:SI (and:SI (match_operand:SI 1 \"register_operand\" \"r\")
                                  (match_operand:SI 2 \"register_operand\" \"r\"))))]
            \"\" \"$1\t%0,%1,%2\;xori\t%0,%0,-1\")" > nand.md
}
pattern and
rcc-md verify -march=rv32i nand.md
pattern or
fails rcc-md verify -march=rv32i nand.md > report
grep 'nand.*wrong: ' report
