/* { dg-do preprocess } */
/* { dg-options "-P -std=c23 -Iinclude" } */

#embed <bytes.txt>
#embed "include/bytes.txt" limit(1 + 1) prefix([) __suffix__(]) if_empty(no)
#embed <bytes.txt> limit(0) prefix(no) if_empty(nothing)
#if __has_embed(<bytes.txt>) != __STDC_EMBED_FOUND__ || __has_embed(<bytes.txt> limit(0)) != __STDC_EMBED_EMPTY__
#error a resource that is there
#elif __has_embed("absent") || __has_embed(<bytes.txt> vendor::unknown(1))
#error a resource that is not
#endif

/* { dg-final { scan-file embed.i {^\s*65,66,10\s+\[65,66\]\s+nothing\s*$} } } */
