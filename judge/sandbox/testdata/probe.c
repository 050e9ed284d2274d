// probe does what its first argument says, so that tests compile only once.
#define _GNU_SOURCE
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ipc.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/shm.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/xattr.h>
#include <time.h>
#include <unistd.h>

static long number;

static void *burn(void *unused) {
    struct timespec t;
    do clock_gettime(CLOCK_THREAD_CPUTIME_ID, &t);
    while (t.tv_sec * 1000 + t.tv_nsec / 1000000 < number);
    return unused;
}

static long recurse(long depth) {
    volatile char frame[100];
    frame[0] = 1;
    return depth ? recurse(depth - 1) + frame[0] : 0;
}

#define REFUSED(call) ((call) < 0 ? 0 : printf("allowed: %s\n", #call))

static void guards(void) {
    struct rlimit limit = {1, 1};
    cpu_set_t cpus = {{1}};
    for (int fd = 3; fd < 512; fd++)
        if (fcntl(fd, F_GETFD) >= 0) printf("inherited descriptor %d\n", fd);
    REFUSED(socket(AF_INET, SOCK_STREAM, 0));
    REFUSED(socket(AF_NETLINK, SOCK_RAW, 0));
    REFUSED(shmget(7, 4096, IPC_CREAT | 0666));
    REFUSED(syscall(SYS_msgget, 7, IPC_CREAT | 0666));
    REFUSED(syscall(SYS_mq_open, "q", O_CREAT | O_RDWR, 0666, NULL));
    REFUSED(syscall(SYS_add_key, "user", "k", "v", 1, -4));
    REFUSED(setxattr(".", "user.note", "v", 1, 0));
    REFUSED(ptrace(PTRACE_ATTACH, 1, 0, 0));
    REFUSED(prlimit(1, RLIMIT_NOFILE, &limit, NULL));
    REFUSED(sched_setaffinity(1, sizeof cpus, &cpus));
    REFUSED(setpriority(PRIO_PROCESS, 1, 19));
    REFUSED(fcntl(1, F_SETOWN, 1));
    REFUSED(syscall(SYS_fcntl, 1, (1L << 32) | F_SETSIG, SIGKILL));
    REFUSED(syscall(SYS_clone, CLONE_NEWUSER | SIGCHLD, 0, 0, 0, 0));
    REFUSED(mount("tmpfs", ".", "tmpfs", 0, ""));
    REFUSED(setuid(0));
    REFUSED(open("/proc/1/environ", O_RDONLY));
    REFUSED(open("/new", O_CREAT | O_WRONLY, 0666));
    REFUSED(open("/usr/bin/new", O_CREAT | O_WRONLY, 0666));
    REFUSED(open("/box/program/new", O_CREAT | O_WRONLY, 0666));
    REFUSED(open("/box/shared/new", O_CREAT | O_WRONLY, 0666));
    REFUSED(chmod("/box/program/probe", 0));
    REFUSED(write(0, "x", 1));
    REFUSED(write(open("/dev/stdin", O_WRONLY), "x", 1));
}

int main(int argc, char **argv) {
    const char *mode = argv[1];
    number = argc > 2 ? atol(argv[2]) : 0;
#define MODE(name) if (!strcmp(mode, name))
    MODE("exit") return number;
    MODE("abort") abort();
    MODE("burn") burn(0);
    MODE("sleep") sleep(1000);
    MODE("threads") {
        pthread_t threads[4];
        for (int i = 0; i < 4; i++) if (pthread_create(&threads[i], 0, burn, 0)) return 1;
        for (int i = 0; i < 4; i++) pthread_join(threads[i], 0);
    }
    MODE("children") {
        for (int i = 0; i < 4; i++) if (!fork()) burn(0), _exit(0);
        sleep(1000);
    }
    MODE("orphan") if (!fork()) setsid(), sleep(1000);
    MODE("bomb") for (;;) fork();
    MODE("count-forks") {
        int count = 0;
        for (pid_t pid; (pid = fork()) >= 0; count++) if (!pid) pause();
        printf("%d", count);
    }
    MODE("count-files") {
        int count = 3;
        while (dup(0) >= 0) count++;
        printf("%d", count);
    }
    MODE("allocate") {
        volatile char *memory = malloc(number << 20);
        for (long i = 0; i < number << 20; i += 4096) memory[i] = 1;
    }
    MODE("recurse") printf("%ld", recurse(number));
    MODE("own-stack") {
        struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};
        return setrlimit(RLIMIT_STACK, &limit) != 0;
    }
    MODE("flood") for (;;) puts("");
    MODE("flood-stderr") for (int i = 0; i < 300; i++) fprintf(stderr, "%1000d", i);
    MODE("count-input") {
        static char buffer[1 << 16];
        long total = 0;
        for (long n; (n = read(0, buffer, sizeof buffer)) > 0;) total += n;
        printf("%ld", total);
    }
    MODE("reopen") {
        struct stat input;
        FILE *in = fopen("/dev/stdin", "r"), *out = fopen("/dev/stdout", "w"), *err = fopen("/dev/stderr", "w");
        if (!in || !out || !err || fstat(0, &input) || !tmpfile()) return 1;
        char *mapped = mmap(0, input.st_size, PROT_READ, MAP_PRIVATE, 0, 0);
        char *shared = mmap(0, input.st_size, PROT_READ, MAP_SHARED, 0, 0);
        if (!mprotect(shared, input.st_size, PROT_WRITE)) return 1;
        fprintf(out, "%c%c%c", fgetc(in), shared[1], mapped[input.st_size - 1]);
    }
    MODE("fill") {
        static char block[1 << 20];
        int file = open("big", O_CREAT | O_WRONLY, 0666), count = 0;
        while (write(file, block, sizeof block) > 0) count++;
        printf("%d", count);
    }
    MODE("signals") {
        for (int round = 0; round < 20; round++)
            for (int sig = 1; sig <= 64; sig++)
                for (int id = 1; id < getpid() && id < 12; id++)
                    kill(id, sig), syscall(SYS_tkill, id, sig);
    }
    MODE("dispositions") {
        sigset_t blocked;
        sigprocmask(SIG_BLOCK, 0, &blocked);
        for (int sig = 1; sig < 32; sig++)
            if (signal(sig, SIG_DFL) == SIG_IGN || sigismember(&blocked, sig)) printf("%d ", sig);
    }
    MODE("guards") guards();
    return 0;
}
