# needs: iverilog verilator
carried=
for file in "$(dirname "$0")"/../../md/vendor/*.md; do
    for interface in pcpi cfu; do
        rcc-md export $interface "$file" > unit.v 2> errors || continue
        verilator --lint-only -Wall unit.v
        rcc-md export $interface-bench "$file" > bench.v
        iverilog -g2012 unit.v bench.v -o bench
        vvp -n bench | grep -q ' vectors pass'
        carried="$carried $(basename "$file" .md)"
    done
done
for vendor in xh3bextm xqcia xtheadba xtheadbs xventanacondops; do
    echo "$carried" | grep -qw $vendor
done
