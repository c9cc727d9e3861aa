/* { dg-options "-Wtype-limits" } */
#define CHECK(x) (x)
#define PORT(socket) socket->port
#define LIMIT 0xffff
struct socket { unsigned short port; unsigned count; };

int member(struct socket *s) { return s->port <= LIMIT; } /* { dg-warning "limited range" } */
int variable(unsigned short port) { return CHECK(port <= 0xffff); } /* { dg-warning "limited range" } */
int sign(struct socket *s) { return CHECK(s->count >= 0); } /* { dg-warning "unsigned expression" } */

int member_in_argument(struct socket *s) { return CHECK(s->port <= 0xffff); }
int member_in_body(struct socket *s) { return PORT(s) <= 0xffff; }
int pointee(unsigned short *port) { return CHECK(*port > 0xffff); }
