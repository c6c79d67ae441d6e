#pragma once
#include "bvh/binary_tree.h"

/* Improves the top of a tree, whose branches are the forest's from first_branch on. */
bool forest_improve(Forest *forest, size_t first_branch, Branch *root, Error *error);
