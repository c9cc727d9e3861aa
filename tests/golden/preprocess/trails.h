#define INNER	missing
