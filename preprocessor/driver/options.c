#include "driver/options.h"

#include "base/text.h"
#include <string.h>

const struct option nvcc_options[] = {
    {"D", "define-macro", FORM_ATTACHED, ROLE_DEFINE},
    {"E", "preprocess", FORM_SWITCH, ROLE_PREPROCESSES},
    {"I", "include-path", FORM_ATTACHED, ROLE_INCLUDE_FOLDER},
    {"L", "library-path", FORM_ATTACHED, ROLE_NEUTRAL},
    {"M", "generate-dependencies", FORM_SWITCH, ROLE_LISTS_DEPENDENCIES},
    {"MD", "generate-dependencies-with-compile", FORM_SWITCH, ROLE_WRITES_DEPFILE},
    {"MF", "dependency-output", FORM_VALUE, ROLE_DEPFILE},
    {"MM", "generate-nonsystem-dependencies", FORM_SWITCH, ROLE_LISTS_DEPENDENCIES},
    {"MMD", "generate-nonsystem-dependencies-with-compile", FORM_SWITCH, ROLE_WRITES_DEPFILE},
    {"MP", "generate-dependency-targets", FORM_SWITCH, ROLE_PRODUCT},
    {"MT", "dependency-target-name", FORM_VALUE, ROLE_PRODUCT},
    {"O", "optimize", FORM_ATTACHED, ROLE_CODE},
    {"Ofc", "Ofast-compile", FORM_VALUE, ROLE_CODE},
    {"U", "undefine-macro", FORM_ATTACHED, ROLE_UNDEFINE},
    {"Werror", "Werror", FORM_VALUE, ROLE_NEUTRAL},
    {"Xarchive", "archive-options", FORM_VALUE, ROLE_NEUTRAL},
    {"Xcompiler", "compiler-options", FORM_VALUE, ROLE_HOST_OPTIONS},
    {"Xcudafe", "cudafe-options", FORM_VALUE, ROLE_CODE},
    {"Xfatbin", "fatbin-options", FORM_VALUE, ROLE_NEUTRAL},
    {"Xlinker", "linker-options", FORM_VALUE, ROLE_NEUTRAL},
    {"Xnvlink", "nvlink-options", FORM_VALUE, ROLE_CODE},
    {"Xptxas", "ptxas-options", FORM_VALUE, ROLE_CODE},
    {"arbin", "archiver-binary", FORM_VALUE, ROLE_NEUTRAL},
    {"arch", "gpu-architecture", FORM_VALUE, ROLE_CODE},
    {"brief-diag", "brief-diagnostics", FORM_VALUE, ROLE_NEUTRAL},
    {"c", "compile", FORM_SWITCH, ROLE_PRODUCT},
    {"ccbin", "compiler-bindir", FORM_VALUE, ROLE_CODE},
    {"clean", "clean-targets", FORM_SWITCH, ROLE_COMPILES_NOTHING},
    {"code", "gpu-code", FORM_VALUE, ROLE_CODE},
    {"compress-mode", "compress-mode", FORM_VALUE, ROLE_NEUTRAL},
    {"cubin", "cubin", FORM_SWITCH, ROLE_PRODUCT},
    {"cuda", "cuda", FORM_SWITCH, ROLE_PRODUCT},
    {"cudadevrt", "cudadevrt", FORM_VALUE, ROLE_NEUTRAL},
    {"cudart", "cudart", FORM_VALUE, ROLE_NEUTRAL},
    {"ddp", "dependency-drive-prefix", FORM_VALUE, ROLE_NEUTRAL},
    {"default-stream", "default-stream", FORM_VALUE, ROLE_CODE},
    {"device-entity-has-hidden-visibility", "device-entity-has-hidden-visibility", FORM_VALUE, ROLE_CODE},
    {"device-stack-protector", "device-stack-protector", FORM_VALUE, ROLE_CODE},
    {"diag-error", "diag-error", FORM_VALUE, ROLE_NEUTRAL},
    {"diag-suppress", "diag-suppress", FORM_VALUE, ROLE_NEUTRAL},
    {"diag-warn", "diag-warn", FORM_VALUE, ROLE_NEUTRAL},
    {"dlink", "device-link", FORM_SWITCH, ROLE_PRODUCT},
    {"dopt", "dopt", FORM_VALUE, ROLE_CODE},
    {"dp", "drive-prefix", FORM_VALUE, ROLE_NEUTRAL},
    {"dryrun", "dryrun", FORM_SWITCH, ROLE_COMPILES_NOTHING},
    {"e", "entries", FORM_VALUE, ROLE_CODE},
    {"fatbin", "fatbin", FORM_SWITCH, ROLE_PRODUCT},
    {"fdevice-time-trace", "fdevice-time-trace", FORM_VALUE, ROLE_PRODUCT},
    {"fmad", "fmad", FORM_VALUE, ROLE_CODE},
    {"frandom-seed", "frandom-seed", FORM_VALUE, ROLE_NEUTRAL},
    {"ftemplate-backtrace-limit", "ftemplate-backtrace-limit", FORM_VALUE, ROLE_NEUTRAL},
    {"ftemplate-depth", "ftemplate-depth", FORM_VALUE, ROLE_NEUTRAL},
    {"ftz", "ftz", FORM_VALUE, ROLE_CODE},
    {"g", "debug", FORM_SWITCH, ROLE_NEUTRAL},
    {"gencode", "generate-code", FORM_VALUE, ROLE_CODE},
    {"hls", "host-linker-script", FORM_VALUE, ROLE_NEUTRAL},
    {"idp", "input-drive-prefix", FORM_VALUE, ROLE_NEUTRAL},
    {"include", "pre-include", FORM_VALUE, ROLE_FORCED_INCLUDE},
    {"isystem", "system-include", FORM_VALUE, ROLE_SYSTEM_FOLDER},
    {"jtd", "jump-table-density", FORM_VALUE, ROLE_CODE},
    {"keep", "keep", FORM_SWITCH, ROLE_PRODUCT},
    {"keep-dir", "keep-dir", FORM_VALUE, ROLE_PRODUCT},
    {"l", "library", FORM_ATTACHED, ROLE_NEUTRAL},
    {"ldir", "libdevice-directory", FORM_VALUE, ROLE_CODE},
    {"lib", "lib", FORM_SWITCH, ROLE_PRODUCT},
    {"link", "link", FORM_SWITCH, ROLE_PRODUCT},
    {"ltoir", "ltoir", FORM_SWITCH, ROLE_PRODUCT},
    {"m", "machine", FORM_ATTACHED, ROLE_CODE},
    {"maxrregcount", "maxrregcount", FORM_VALUE, ROLE_CODE},
    {"o", "output-file", FORM_VALUE, ROLE_OUTPUT},
    {"objtemp", "objdir-as-tempdir", FORM_SWITCH, ROLE_PRODUCT},
    {"odir", "output-directory", FORM_VALUE, ROLE_OUTPUT_FOLDER},
    {"opt-info", "optimization-info", FORM_VALUE, ROLE_NEUTRAL},
    {"optf", "options-file", FORM_VALUE, ROLE_OPTIONS_FILE},
    {"optix-ir", "optix-ir", FORM_SWITCH, ROLE_PRODUCT},
    {"prec-div", "prec-div", FORM_VALUE, ROLE_CODE},
    {"prec-sqrt", "prec-sqrt", FORM_VALUE, ROLE_CODE},
    {"ptx", "ptx", FORM_SWITCH, ROLE_PRODUCT},
    {"rdc", "relocatable-device-code", FORM_VALUE, ROLE_CODE},
    {"run", "run", FORM_SWITCH, ROLE_RUNS},
    {"run-args", "run-args", FORM_VALUE, ROLE_PRODUCT},
    {"sanitize", "sanitize", FORM_VALUE, ROLE_CODE},
    {"save-temps", "save-temps", FORM_SWITCH, ROLE_PRODUCT},
    {"shared", "shared", FORM_SWITCH, ROLE_PRODUCT},
    {"split-compile", "split-compile", FORM_VALUE, ROLE_CODE},
    {"split-compile-extended", "split-compile-extended", FORM_VALUE, ROLE_CODE},
    {"static-global-template-stub", "static-global-template-stub", FORM_VALUE, ROLE_CODE},
    {"std", "std", FORM_VALUE, ROLE_CODE},
    {"t", "threads", FORM_ATTACHED, ROLE_NEUTRAL},
    {"target-dir", "target-directory", FORM_VALUE, ROLE_CODE},
    {"time", "time", FORM_VALUE, ROLE_PRODUCT},
    {"v", "verbose", FORM_SWITCH, ROLE_PRODUCT},
    {"w", "disable-warnings", FORM_SWITCH, ROLE_NEUTRAL},
    {"x", "x", FORM_VALUE, ROLE_LANGUAGE},
};
const size_t nvcc_option_count = sizeof nvcc_options / sizeof *nvcc_options;

/* Options of their own that begin like -l, -m or -t with a value attached. */
static const char look_alikes[] = "-lineinfo -lto";

const struct option *option_find(const char *word, const char **value) {
    bool is_long = word[1] == '-';
    const char *name = word + 1 + is_long;
    size_t length = strcspn(name, "=");
    const struct option *attached = NULL;
    for (const struct option *option = nvcc_options; option < nvcc_options + nvcc_option_count; option++) {
        const char *spelling = is_long ? option->long_name : option->short_name;
        if (strlen(spelling) == length && strncmp(spelling, name, length) == 0) {
            *value = name[length] ? name + length + 1 : NULL;
            return option;
        }
        if (!is_long && option->form == FORM_ATTACHED && name[0] == spelling[0] && !string_among(word, look_alikes))
            attached = option;
    }
    *value = attached ? name + 1 : NULL;
    return attached;
}
