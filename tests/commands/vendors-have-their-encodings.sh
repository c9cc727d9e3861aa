# Each architecture's lines must assemble to their recorded words, and so must what those words disassemble to.
awk '/^rv/ { arch = $1 } /^ / { print $1 > (arch ".words"); $1 = ""; print > (arch ".s") }' "${0%/*}/../assembler/vendors.txt"
column() { rcc-objdump -d t.o | grep -P '^ *[0-9a-f]+:\t' | cut -f "$1"; }
for source in rv*.s; do
    arch=${source%.s}
    rcc -march="$arch" -mno-relax -c "$source" -o t.o
    column 2 | tr -d ' ' | diff - "$arch.words"
    column 3- > listed
    fails grep '^\.' listed
    # A listing gives a branch's target as an address, which is not what the source says.
    paste "$source" listed | awk -F '\t' '{ print /\.[-+]/ ? $1 : $2 " " $3 }' > again.s
    rcc -march="$arch" -mno-relax -c again.s -o t.o
    column 2 | tr -d ' ' | diff - "$arch.words"
done
