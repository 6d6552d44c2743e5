#include "worker.h"

#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"

enum { LONGEST_TEXT = 1 << 20, CPU_SECONDS = 10 };

/* In memory that both processes see. */
typedef struct {
    Plan plan;
    Verdict verdict;
    char text[LONGEST_TEXT];
} Job;

struct Worker {
    Arena *arena;
    const char *folder, *log_path;
    Job *job;
    pid_t child; /* 0 when there is none */
    int socket;  /* one byte each way for each job */
};

static void require(bool succeeded, const char *what) {
    if (!succeeded) {
        perror(what);
        exit(2);
    }
}

Worker *worker_new(Arena *arena) {
    const char *temporary = getenv("TMPDIR");
    char *folder = arena_format(arena, "%s/nespc-random-XXXXXX", temporary ? temporary : "/tmp");
    require(mkdtemp(folder), folder);
    Worker *worker = NEW(arena, Worker);
    *worker = (Worker){.arena = arena, .folder = folder, .log_path = arena_format(arena, "%s/stderr", folder)};
    FILE *file = tmpfile();
    require(file && ftruncate(fileno(file), sizeof(Job)) == 0, "tmpfile");
    worker->job = mmap(NULL, sizeof(Job), PROT_READ | PROT_WRITE, MAP_SHARED, fileno(file), 0);
    require(worker->job != MAP_FAILED, "mmap");
    fclose(file);
    return worker;
}

static _Noreturn void serve(const Worker *worker, int socket) {
    int log = open(worker->log_path, O_WRONLY | O_CREAT | O_TRUNC, 0666);
    require(log >= 0 && dup2(log, STDERR_FILENO) >= 0, worker->log_path);
    Arena arena = {0};
    Job *job = worker->job;
    for (char token; read(socket, &token, 1) == 1;) {
        /* Counts only this process's own time, so that a busy machine is not taken for a hang. */
        setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_sec = CPU_SECONDS}, NULL);
        check_program(&arena, job->text, worker->folder, &job->plan, &job->verdict);
        arena_reset(&arena);
        require(write(socket, &token, 1) == 1, "write");
    }
    arena_free(&arena);
    exit(0);
}

static void start(Worker *worker) {
    int ends[2];
    require(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0, "socketpair");
    fflush(NULL);
    worker->child = fork();
    require(worker->child >= 0, "fork");
    if (!worker->child) {
        close(ends[0]);
        serve(worker, ends[1]);
    }
    close(ends[1]);
    worker->socket = ends[0];
}

static int reap(Worker *worker) {
    int status = 0;
    close(worker->socket);
    waitpid(worker->child, &status, 0);
    worker->child = 0;
    return status;
}

/* An assertion names its file, which says more about the stage than the last pass to finish. */
static void explain_death(Worker *worker, Verdict *verdict) {
    int status = reap(worker);
    verdict->outcome = WIFSIGNALED(status) && WTERMSIG(status) == SIGPROF ? OUTCOME_HANG : OUTCOME_CRASH;
    Bytes log = {0};
    read_file(worker->arena, worker->log_path, LONGEST_TEXT, &log);
    const char *message = log.count             ? (const char *)log.items
                          : WIFSIGNALED(status) ? strsignal(WTERMSIG(status))
                                                : "exit";
    const char *file = strstr(message, "src/");
    if (file) {
        message = file;
        snprintf(verdict->stage, sizeof verdict->stage, "%.*s", (int)strcspn(file, " \n"), file);
    }
    snprintf(verdict->detail, sizeof verdict->detail, "%.*s", (int)strcspn(message, "\n"), message);
}

Verdict worker_check(Worker *worker, const char *text, const Plan *plan) {
    if (!worker->child)
        start(worker);
    Job *job = worker->job;
    job->plan = *plan;
    snprintf(job->text, sizeof job->text, "%s", text);
    char token = 0;
    require(write(worker->socket, &token, 1) == 1, "write");
    if (read(worker->socket, &token, 1) != 1)
        explain_death(worker, &job->verdict);
    return job->verdict;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk) {
    (void)status, (void)type, (void)walk;
    return remove(path);
}

void worker_stop(Worker *worker) {
    if (worker->child)
        reap(worker);
    munmap(worker->job, sizeof(Job));
    nftw(worker->folder, remove_entry, 1, FTW_DEPTH | FTW_PHYS);
}
