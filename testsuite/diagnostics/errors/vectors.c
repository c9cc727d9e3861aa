/* { dg-options "-O0" } */
typedef int four __attribute__((vector_size(16)));
typedef int two __attribute__((vector_size(8)));
typedef char bytes __attribute__((vector_size(4)));
four a, b;
two c;
bytes d;

void operations(int n)
{
    a = a + n;
    d = d + n; /* { dg-error {conversion of scalar 'int' to vector 'bytes' .*aka '__vector.*(4.*)} } */
    n = a[1.5]; /* { dg-error {array subscript is not an integer} } */
    a = (four)c; /* { dg-error {cannot convert a value of type 'two' .*aka '__vector.*(2.*)} } */
    a = __builtin_convertvector(c, four); /* { dg-error {'__builtin_convertvector' needs two vector types with the same number} } */
    a = __builtin_shuffle(a, b);
    a = __builtin_shuffle(a, c); /* { dg-error {'__builtin_shuffle' needs vectors of one type, and an integer} } */
    c = __builtin_shufflevector(a, b, 0, 7);
    c = __builtin_shufflevector(a, d, 0, 1); /* { dg-error {'__builtin_shufflevector' needs two vectors of one element type, and} } */
    c = __builtin_shufflevector(a, b, 0, 8); /* { dg-error {invalid element index '8' to '__builtin_shufflevector'} } */
}
