#include "system/guard.h"

#include "core/list.h"
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>

static const int faults[] = {SIGFPE, SIGSEGV, SIGBUS};

/* Handlers belong to the whole process, so the first guard installs them and the last puts the program's back. */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static unsigned guard_count;
static struct sigaction program_actions[NSIG];

static __thread sigjmp_buf *way_out;
static __thread const char *failed_assertion;

static void on_fault(int number, siginfo_t *information, void *machine_state) {
    const struct sigaction *action = &program_actions[number];
    if (way_out)
        siglongjmp(*way_out, number);
    /* Another thread's fault is the program's own business. */
    if (action->sa_handler == SIG_DFL || action->sa_handler == SIG_IGN) {
        sigaction(number, action, NULL);
        raise(number);
    } else if (action->sa_flags & SA_SIGINFO) {
        action->sa_sigaction(number, information, machine_state);
    } else {
        action->sa_handler(number);
    }
}

void guard_hold(void) {
    struct sigaction action = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER};
    pthread_mutex_lock(&mutex);
    for (size_t index = 0; !guard_count && index < COUNT_OF(faults); index++)
        sigaction(faults[index], &action, &program_actions[faults[index]]);
    guard_count++;
    pthread_mutex_unlock(&mutex);
}

void guard_release(void) {
    pthread_mutex_lock(&mutex);
    guard_count--;
    for (size_t index = 0; !guard_count && index < COUNT_OF(faults); index++)
        sigaction(faults[index], &program_actions[faults[index]], NULL);
    pthread_mutex_unlock(&mutex);
}

static void on_failed_assertion(const char *assertion) {
    failed_assertion = assertion;
    siglongjmp(*way_out, SIGABRT);
}

static int attempt(void (*work)(void *context), void *context) {
    sigjmp_buf here;
    int number = sigsetjmp(here, 0);
    if (!number) {
        way_out = &here;
        work(context);
    }
    way_out = NULL;
    return number;
}

bool guard_run(const struct gputune_call *call, void (*work)(void *context), void *context, struct phrase *cause) {
    guard_hold();
    call->set_escape(on_failed_assertion);
    int number = attempt(work, context);
    call->set_escape(NULL);
    guard_release();
    if (number == SIGABRT)
        *cause = phrase_format("fails assert(%s)", failed_assertion);
    else if (number)
        *cause = phrase_format(number == SIGFPE ? "divides by zero" : "touches memory that it may not");
    return !number;
}
