/* gtpp adds this folder to the include path of a source that asks for gputune.h. */
#include "../../gputune.h"
