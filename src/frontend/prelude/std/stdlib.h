// Also <stdio.h>, <string.h> and <time.h>. The prelude has the rest of what a device can call.
#ifndef __GK_STDLIB
#define __GK_STDLIB

#include <stddef.h>

#define EXIT_SUCCESS 0
#define EXIT_FAILURE 1
#define RAND_MAX 2147483647

#endif
