#include "command/choice.h"

#include <time.h>

static double now_s(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

struct choice choice_begin(void) {
    return (struct choice){.began_s = now_s()};
}

void choice_end(struct choice *choice, const char *site, struct sparse_plan_name name) {
    choice->elapsed_s = now_s() - choice->began_s;
    choice->decision = gputune_decision_of(site, -1);
    choice->name = name;
}

static bool is_decided(const struct choice *choice) {
    return !choice->has_fallen_back && choice->decision.outcome != GPUTUNE_NOT_MET &&
           choice->decision.outcome != GPUTUNE_NOT_TUNED;
}

static const char *reason(const struct choice *choice) {
    if (choice->decision.outcome == GPUTUNE_NOT_MET)
        return "gputune is off or missing, or there is no memory for its trials";
    if (choice->has_fallen_back)
        return "the winner found no memory";
    return is_decided(choice) && !choice->decision.is_complete ? "the search was cut short, and the next run resumes it"
                                                               : choice->decision.reason;
}

void choice_print(const struct choice *choice) {
    if (is_decided(choice) && choice->decision.outcome != GPUTUNE_CACHED)
        printf("Tuned in %.2g s: %s\n", choice->elapsed_s, choice->name.text);
    else
        printf("%s: %s\n", is_decided(choice) ? "Stored for this structure" : "Not tuned", choice->name.text);
    if (*reason(choice))
        printf("  (%s)\n", reason(choice));
}

json_t *choice_json(const struct choice *choice) {
    const char *decision = !is_decided(choice)                             ? "original"
                           : choice->decision.outcome == GPUTUNE_TUNED     ? "tuned"
                           : choice->decision.outcome == GPUTUNE_PREDICTED ? "predicted"
                                                                           : "cached";
    return json_pack("{ss ss sb so? sf}", "plan", choice->name.text, "decision", decision, "complete",
                     is_decided(choice) && choice->decision.is_complete, "reason", json_string(reason(choice)),
                     "elapsed_s", choice->elapsed_s);
}
