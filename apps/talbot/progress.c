/* The progress bar, and the interrupts that it listens for. */
#include "cli.h"

#include <signal.h>
#include <stdatomic.h>
#include <time.h>
#include <unistd.h>

static atomic_int caught_signal;
static _Atomic double caught_time;

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static void on_signal(int number) {
    /* timeout(1) and some launchers send one signal twice: to the process and to its group. */
    const double echo_seconds = 0.5;
    if (!caught_signal)
        caught_time = now(), caught_signal = number;
    else if (now() - caught_time > echo_seconds)
        _exit(EXIT_SIGNALLED + number);
}

Progress progress_begin(bool quiet) {
    const int signals[] = {SIGINT, SIGTERM, SIGHUP};
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART}, before;
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        sigaction(signals[i], &action, &before);
        if (signals[i] == SIGHUP && before.sa_handler == SIG_IGN) sigaction(SIGHUP, &before, NULL); /* Under nohup. */
    }
    return (Progress){.quiet = quiet, .terminal = isatty(STDERR_FILENO), .last_shown = now()};
}

static void show(Progress *progress, double fraction, double seconds_left) {
    static const char done[] = "##############################", to_do[] = "..............................";
    int width = sizeof done - 1, filled = (int)(fraction * width);
    char left[48] = "";
    if (seconds_left >= 0 && seconds_left < 1e9) {
        int whole = (int)seconds_left + 1;
        if (whole < 3600)
            snprintf(left, sizeof left, ", %d:%02d left", whole / 60, whole % 60);
        else
            snprintf(left, sizeof left, ", %d:%02d:%02d left", whole / 3600, whole / 60 % 60, whole % 60);
    }
    fprintf(stderr, progress->terminal ? "\r[%.*s%.*s] %d%%%s\033[K" : "[%.*s%.*s] %d%%%s\n", filled, done,
            width - filled, to_do, (int)(fraction * 100), left);
    progress->drawn = true;
}

bool progress_update(void *context, double fraction) {
    Progress *progress = context;
    double time = now(), interval = progress->terminal ? 0.1 : 5; /* A log gets few lines. */
    /* The rate is taken from the first progress on, which leaves out building the trees. */
    if (progress->start_fraction == 0) progress->start = time, progress->start_fraction = fraction;
    if (!progress->quiet && time - progress->last_shown >= interval) {
        double gained = fraction - progress->start_fraction;
        show(progress, fraction, gained > 0 ? (time - progress->start) * (1 - fraction) / gained : -1);
        progress->last_shown = time;
    }
    return !caught_signal;
}

int progress_end(Progress *progress) {
    if (progress->terminal && progress->drawn) fputs("\r\033[K", stderr);
    progress->drawn = false;
    return caught_signal;
}
