/* gputune's commands. Each takes its own name and what follows, and returns an exit status. */
#pragma once

enum { EXIT_USAGE = 2 };

int command_run(int count, char **words);
int command_check(int count, char **words);
int command_log(int count, char **words);
int command_explain(int count, char **words);
int command_report(int count, char **words);
int command_export(int count, char **words);
int command_predict(int count, char **words);
int command_tune(int count, char **words);
int command_doctor(int count, char **words);
int command_merge(int count, char **words);
int command_clean(int count, char **words);

/* Prints "gputune: error: ..." and returns `status`. */
int command_fail(int status, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* For what getopt_long has just refused with `answer`. */
int command_refuse_option(int answer, char **words);
