/* The CPU's hot code is compiled once for each instruction set, and one is chosen at run time. */
#pragma once
#include <stdbool.h>

/* From slowest to fastest. On arm64 there is only the baseline, which is NEON. */
typedef enum { ISA_BASELINE, ISA_AVX2, ISA_AVX512, ISA_COUNT } InstructionSet;

const char *instruction_set_name(InstructionSet set);
bool instruction_set_supported(InstructionSet set);
InstructionSet best_instruction_set(void);

/* In a source that is compiled with -DISA=avx2, FOR_THIS_ISA(name) is name_avx2. */
#define FOR_THIS_ISA(name) JOIN_EXPANDED(name, ISA)
#define JOIN_EXPANDED(name, set) JOIN_WORDS(name, set)
#define JOIN_WORDS(name, set) name##_##set

/* Initialises an array that an InstructionSet indexes. */
#ifdef __x86_64__
#define FOR_EACH_ISA(name) {name##_baseline, name##_avx2, name##_avx512}
#else
#define FOR_EACH_ISA(name) {name##_baseline}
#endif
