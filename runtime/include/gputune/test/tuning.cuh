// ---- Tuning. The launch below a directive has tuned itself by the time it returns; this asks what it chose. ----
#ifdef __GPUTUNE__
#include <gputune.h>
#endif

namespace gputune_test {

inline std::string describe_decision([[maybe_unused]] const char *site) {
    check_call(cudaGetLastError(), "Starting the tuned kernel");
    check_call(cudaDeviceSynchronize(), "Running the tuned kernel");
#ifdef __GPUTUNE__
    gputune_decision decision = gputune_decision_of(site, -1);
    if (decision.outcome == GPUTUNE_NOT_MET)
        return "not tuned; is GPUTUNE_MODE off?";
    if (decision.outcome == GPUTUNE_NOT_TUNED)
        return std::string("not tuned: ") + decision.reason;
    const char *remark = !decision.is_complete                ? " (so far; run again to go on)"
                         : decision.outcome == GPUTUNE_CACHED ? " (stored)"
                                                              : "";
    if (decision.best_us >= decision.original_us)
        return std::string("fastest as written") + remark;
    return format_text("%s: %s, %.2f times as fast%s", decision.config, time_text(decision.best_us / 1e6).c_str(),
                       decision.original_us / decision.best_us, remark);
#else
    return "not tuned, as the program was built without gtpp";
#endif
}

} // namespace gputune_test
