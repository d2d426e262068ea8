// Lets a program that is linked against glibc 2.34 or later run on glibc 2.31, the version in
// Debian 11 and Ubuntu 20.04. By default, the linker would bind the functions below to symbol
// versions that first appeared in 2.33 or 2.34. platform/CMakeLists.txt uses `--wrap` to redirect
// their calls to this file instead. Static linking is not an alternative, because a static program
// could not load the board's Vulkan driver.
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/stat.h>

#include <span>

// INGOT_FIRST_VERSION is glibc's oldest symbol version on this architecture. kStatLayout is the
// number by which `__fxstat` identifies this architecture's layout of `struct stat`.
#if defined(__aarch64__)
#define INGOT_FIRST_VERSION "GLIBC_2.17"
constexpr int kStatLayout = 0;
#else
#define INGOT_FIRST_VERSION "GLIBC_2.4"
constexpr int kStatLayout = 3;
#endif

// Makes `old_NAME` an alias for the oldest symbol version of NAME, which every later glibc keeps.
#define INGOT_OLD(name) asm(".symver old_" #name ", " #name "@" INGOT_FIRST_VERSION)

// Defines a wrapper that forwards to the oldest version of a function. This is enough for functions
// whose only change was to move from libpthread or libdl into libc.
#define INGOT_MOVED(Result, name, parameters, arguments) \
  INGOT_OLD(name);                                       \
  Result old_##name parameters;                          \
  Result __wrap_##name parameters { return old_##name arguments; }

extern "C" {

INGOT_MOVED(void*, dlopen, (const char* file, int mode), (file, mode))
INGOT_MOVED(void*, dlsym, (void* library, const char* name), (library, name))
INGOT_MOVED(int, pthread_attr_setstack, (pthread_attr_t * to, void* stack, size_t bytes),
            (to, stack, bytes))
INGOT_MOVED(int, pthread_create,
            (pthread_t * thread, const pthread_attr_t* how, void* (*start)(void*), void* with),
            (thread, how, start, with))
INGOT_MOVED(int, pthread_join, (pthread_t thread, void** result), (thread, result))

// Before glibc 2.33, `stat` and its relatives were inline wrappers around these two functions.
INGOT_OLD(__fxstat);
INGOT_OLD(__fxstatat);
int old___fxstat(int layout, int file, struct stat* facts);
int old___fxstatat(int layout, int folder, const char* path, struct stat* facts, int flags);

int __wrap_fstat(int file, struct stat* facts) { return old___fxstat(kStatLayout, file, facts); }
int __wrap_stat(const char* path, struct stat* facts) {
  return old___fxstatat(kStatLayout, AT_FDCWD, path, facts, 0);
}
int __wrap_lstat(const char* path, struct stat* facts) {
  return old___fxstatat(kStatLayout, AT_FDCWD, path, facts, AT_SYMLINK_NOFOLLOW);
}

// Before glibc 2.34, the start-up code passed `__libc_start_main` a function that ran the program's
// static constructors. Newer start-up code passes null, so an old glibc would run no constructors.
// This wrapper supplies such a function. A new glibc also calls that function instead of running
// the constructors itself, so they run only once.
using Constructor = void(int, char**, char**);
extern Constructor* const __init_array_start[];
extern Constructor* const __init_array_end[];

INGOT_OLD(__libc_start_main);
int old___libc_start_main(void* main, int argc, char** argv, Constructor* construct, void* finish,
                          void* finish_loader, void* stack_end);

int __wrap___libc_start_main(void* main, int argc, char** argv, Constructor* /*construct*/,
                             void* finish, void* finish_loader, void* stack_end) {
  const auto construct = [](int count, char** arguments, char** environment) {
    for (Constructor* constructor : std::span(+__init_array_start, +__init_array_end))
      constructor(count, arguments, environment);
  };
  return old___libc_start_main(main, argc, argv, construct, finish, finish_loader, stack_end);
}

}  // extern "C"
