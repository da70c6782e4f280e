// The process-wrap crate calls tgkill(). Linux has long had that system call, but glibc has wrapped it only since 2.30.

#define _GNU_SOURCE
#include <sys/syscall.h>
#include <unistd.h>

__attribute__((visibility("hidden"))) int tgkill(pid_t process, pid_t thread, int signal) {
  return (int)syscall(SYS_tgkill, process, thread, signal);
}
