/* volk ships as a header, to be compiled into its user. */
#define VOLK_IMPLEMENTATION
#include <volk.h>
