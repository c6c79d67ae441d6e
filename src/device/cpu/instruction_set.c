#include "device/cpu/instruction_set.h"

const char *instruction_set_name(InstructionSet set) {
    static const char *const names[ISA_COUNT] = {"baseline", "avx2", "avx512"};
    return names[set];
}

bool instruction_set_supported(InstructionSet set) {
#ifdef __x86_64__
    /* The levels x86-64-v3 and v4, by their parts, since older compiler runtimes do not know the levels. */
    bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2");
    if (set == ISA_AVX2) return avx2;
    if (set == ISA_AVX512)
        return avx2 && __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw") &&
               __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512cd");
#endif
    return set == ISA_BASELINE;
}

InstructionSet best_instruction_set(void) {
    InstructionSet set = ISA_COUNT - 1;
    while (!instruction_set_supported(set)) set--;
    return set;
}
