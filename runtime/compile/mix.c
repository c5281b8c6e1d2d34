/* An instruction has 16 bytes, whose lowest nine bits name the operation. NVIDIA does not publish the numbers; these
 * agree with nvdisasm's listings. One that a later GPU changes costs the models some accuracy, and nothing else. */
#include "compile/mix.h"

#include <math.h>

enum { INSTRUCTION_BYTES = 16, OPERATIONS = 512, NO_OPERATION = 0x118, BRANCH = 0x147 };
/* Of a branch's offset. */
enum { SIGN_BYTE = 10, SIGN_BIT = 2 };

static const unsigned char kinds[OPERATIONS] = {
    [0x020] = TRAIT_SINGLES,         /* FMUL */
    [0x021] = TRAIT_SINGLES,         /* FADD */
    [0x023] = TRAIT_SINGLES,         /* FFMA */
    [0x028] = TRAIT_DOUBLES,         /* DMUL */
    [0x029] = TRAIT_DOUBLES,         /* DADD */
    [0x02b] = TRAIT_DOUBLES,         /* DFMA */
    [0x037] = TRAIT_TENSORS,         /* IMMA */
    [0x03c] = TRAIT_TENSORS,         /* HMMA */
    [0x03f] = TRAIT_TENSORS,         /* DMMA */
    [0x108] = TRAIT_SPECIALS,        /* MUFU */
    [0x11d] = TRAIT_BARRIERS,        /* BAR */
    [0x180] = TRAIT_LOADS,           /* LD */
    [0x181] = TRAIT_LOADS,           /* LDG */
    [0x184] = TRAIT_SHARED_ACCESSES, /* LDS */
    [0x185] = TRAIT_STORES,          /* ST */
    [0x186] = TRAIT_STORES,          /* STG */
    [0x188] = TRAIT_SHARED_ACCESSES, /* STS */
    [0x18a] = TRAIT_ATOMICS,         /* ATOM */
    [0x18c] = TRAIT_SHARED_ACCESSES, /* ATOMS */
    [0x18e] = TRAIT_ATOMICS,         /* RED */
    [0x1a3] = TRAIT_ATOMICS,         /* ATOMG of floats, from sm_90 on */
    [0x1a6] = TRAIT_ATOMICS,         /* REDG, likewise */
    [0x1a8] = TRAIT_ATOMICS,         /* ATOMG */
    [0x1a9] = TRAIT_ATOMICS,         /* ATOMG.CAS */
};

void mix_count(const unsigned char *code, size_t size, struct traits *traits) {
    float backward_branches = 0;
    for (const unsigned char *at = code; size - (at - code) >= INSTRUCTION_BYTES; at += INSTRUCTION_BYTES) {
        unsigned operation = (at[0] | at[1] << 8) % OPERATIONS;
        traits->of[TRAIT_INSTRUCTIONS] += operation != NO_OPERATION ? 1 : 0;
        backward_branches += operation == BRANCH && at[SIGN_BYTE] & SIGN_BIT ? 1 : 0;
        if (kinds[operation])
            traits->of[kinds[operation]]++;
    }
    /* Every kernel ends in a branch to itself. */
    traits->of[TRAIT_LOOPS] = fmaxf(backward_branches - 1, 0);
}
