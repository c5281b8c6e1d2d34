#include "cli/report_page.h"

#include "cli/commands.h"
#include "cli/report_data.h"
#include "log/log.h"
#include <string.h>

#define PART(file) ".incbin \"runtime/report/" file "\"\n"
#define EMBED(name, parts)                                                                                             \
    __asm__(".pushsection .rodata\n" #name ":\n" parts ".byte 0\n.popsection");                                        \
    extern const char(name)[] __attribute__((visibility("hidden")))

EMBED(report_frame, PART("page.html"));
EMBED(report_style, PART("page.css"));
/* They become one script, in which main.js must come last. */
EMBED(report_script,
      PART("elements.js") PART("words.js") PART("space.js") PART("table.js") PART("plot.js") PART("sites.js")
          PART("verdict.js") PART("source.js") PART("progress.js") PART("roofline.js") PART("effects.js")
              PART("heat_map.js") PART("counters.js") PART("variants.js") PART("main.js"));

/* Writes the frame up to the mark, and returns what follows that. */
static const char *write_until(FILE *out, const char *frame, const char *mark) {
    const char *found = strstr(frame, mark);
    fwrite(frame, 1, found - frame, out);
    return found + strlen(mark);
}

/* Without a '<', no text can end the element that holds the data, or open a comment in it. */
static int write_escaped(const char *json, size_t size, void *out) {
    for (const char *at = json; at < json + size; at++)
        if ((*at == '<' ? fputs("\\u003c", out) : putc_unlocked(*at, out)) < 0)
            return -1;
    return 0;
}

bool report_page_write(FILE *out, const void *log) {
    json_t *data = report_data(log);
    const char *rest = write_until(out, report_frame, "@style@");
    fputs(report_style, out);
    rest = write_until(out, rest, "@data@");
    bool is_whole = json_dump_callback(data, write_escaped, out, JSON_COMPACT | JSON_REAL_PRECISION(LOG_DIGITS)) == 0;
    rest = write_until(out, rest, "@script@");
    fputs(report_script, out);
    fputs(rest, out);
    json_decref(data);
    return is_whole || command_fail(false, "out of memory");
}
