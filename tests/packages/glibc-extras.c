// What Debian's C++ library wants of glibc, so that Bun can use it under musl.

#include <stdlib.h>

char __libc_single_threaded = 0;

// Only the test's short process runs on this, so a thread's destructors can be left out.
int __cxa_thread_atexit_impl(void (*destructor)(void *), void *object, void *library) { return 0; }

// Linked in with the rest, and not reached.
void _dl_find_object(void) { abort(); }
void __strftime_l(void) { abort(); }
void arc4random(void) { abort(); }
