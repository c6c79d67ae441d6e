#pragma once
#include "bvh/pieces.h"

/* Reorders two or more pieces into two groups, either side of the middle of their centres' longest extent. Returns the
 * size of the first. Neither is empty. */
size_t split_in_the_middle(Pieces pieces);

/* Whether the pieces are of like size, judged from a sample. */
bool are_even(Pieces pieces);
