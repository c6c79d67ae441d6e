/* A top-down builder makes its worst choices at the top, where all rays pay for them. So each large subtree is taken
 * out and put back where it adds the least area: Bittner, Hapala and Havran 2013, "Fast insertion-based optimization of
 * bounding volume hierarchies". */
#include "bvh/reinsertion.h"

enum {
    MAX_FORKS = 4096, /* With more, Sponza gains under 1%. */
    FORK_SHARE = 8,   /* At most one fork in this many, so that the time stays a small part of the build. */
    PASSES = 3,
    MAX_VISITS = 512, /* Bounds a search among boxes that all overlap. */
    MAX_HEIGHT = 128, /* Bounds the recursion of later steps. */
    AREA_SHIFT = 21,  /* Leaves an area its exponent and two more bits. */
};

/* A copy of the top of the tree. The subtrees below it stay whole. */
typedef struct {
    Box box;
    uint32_t parent, children[2], height;
    const Branch *subtree;
} Knot;

typedef struct {
    Knot *knots;
    uint32_t count, root;
} Crown;

typedef struct {
    Box box;
    float area, least_cost;
    uint32_t best, visits_left;
} Search;

static uint32_t size_class(const Branch *branch) {
    return floatBitsToUint(abs(box_half_area(branch_box(branch)))) >> AREA_SHIFT;
}

/* The smallest class of the forks that are worth the time. Counting does not depend on the order of the branches. */
static uint32_t choose_forks(const Branch *branches, size_t count, uint32_t *chosen) {
    uint32_t in_class[1u << (31 - AREA_SHIFT)] = {0}, smallest = COUNT_OF(in_class);
    uint32_t limit = min((uint32_t)count / 2 / FORK_SHARE, (uint32_t)MAX_FORKS);
    for (size_t i = 0; i < count; i++) in_class[size_class(&branches[i])] += branches[i].kind == BRANCH_FORK;
    for (*chosen = 0; smallest > 0 && *chosen + in_class[smallest - 1] <= limit;) *chosen += in_class[--smallest];
    return smallest;
}

static void refit_one(Knot *knots, uint32_t index) {
    const Knot *first = &knots[knots[index].children[0]], *second = &knots[knots[index].children[1]];
    knots[index].box = box_union(first->box, second->box), knots[index].height = 1 + max(first->height, second->height);
}

static void refit_upwards(Knot *knots, uint32_t index) {
    for (; index != NONE; index = knots[index].parent) refit_one(knots, index);
}

static uint32_t copy_crown(Crown *crown, const Branch *branches, const Branch *branch, uint32_t parent,
                           uint32_t smallest) {
    uint32_t index = crown->count++;
    Knot *knot = &crown->knots[index];
    *knot = (Knot){branch_box(branch), parent, .subtree = branch};
    if (branch->kind != BRANCH_FORK || size_class(branch) < smallest) return index;
    for (uint32_t i = 0; i < 2; i++)
        knot->children[i] = copy_crown(crown, branches, &branches[branch->index + i], index, smallest);
    refit_one(crown->knots, index);
    return index;
}

/* `growth` is the area that the knots above this one would gain. */
static void find_place(const Knot *knots, uint32_t index, float growth, Search *search) {
    if (search->visits_left == 0) return;
    search->visits_left--;
    const Knot *knot = &knots[index];
    float cost = growth + box_half_area(box_union(knot->box, search->box));
    if (cost < search->least_cost) search->least_cost = cost, search->best = index;
    growth = cost - box_half_area(knot->box);
    for (int i = 0; i < 2 && knot->height > 0 && growth + search->area < search->least_cost; i++)
        find_place(knots, knot->children[i], growth, search);
}

static float cost_beside(const Knot *knots, uint32_t index, Box box) {
    float cost = box_half_area(box_union(knots[index].box, box));
    while ((index = knots[index].parent) != NONE)
        cost += box_half_area(box_union(knots[index].box, box)) - box_half_area(knots[index].box);
    return cost;
}

static void replace(Crown *crown, uint32_t old, uint32_t with) {
    uint32_t parent = crown->knots[with].parent = crown->knots[old].parent;
    if (parent == NONE)
        crown->root = with;
    else
        crown->knots[parent].children[crown->knots[parent].children[1] == old] = with;
}

static void reinsert(Crown *crown, uint32_t index) {
    Knot *knots = crown->knots;
    uint32_t fork = knots[index].parent, *other = &knots[fork].children[knots[fork].children[0] == index];
    replace(crown, fork, *other);
    refit_upwards(knots, knots[*other].parent);

    Box box = knots[index].box;
    Search search = {box, box_half_area(box), 0.999f * cost_beside(knots, *other, box), *other, MAX_VISITS};
    find_place(knots, crown->root, 0, &search);
    replace(crown, search.best, fork);
    *other = search.best, knots[search.best].parent = fork;
    refit_upwards(knots, fork);
}

static bool store_crown(Forest *forest, const Knot *knots, uint32_t index, Branch *branch, Error *error) {
    if (knots[index].height == 0) return *branch = *knots[index].subtree, true;
    Branch second;
    return store_crown(forest, knots, knots[index].children[0], branch, error) &&
           store_crown(forest, knots, knots[index].children[1], &second, error) &&
           forest_join(forest, branch, second, error);
}

bool forest_improve(Forest *forest, size_t first_branch, Branch *root, Error *error) {
    size_t count = forest->branches.count - first_branch;
    if (count < 4 * FORK_SHARE) return true;
    uint32_t forks, smallest = choose_forks(forest->branches.items + first_branch, count, &forks);
    Crown crown = {allocate_aligned(2 * (size_t)forks + 3, sizeof(Knot), error)};
    /* Reserved now, so that the knots' pointers stay valid. */
    bool ok = crown.knots && ARRAY_RESERVE(forest->branches, forest->branches.count + 2 * (size_t)forks + 2, error);
    if (ok) {
        Branch old_root = *root;
        copy_crown(&crown, forest->branches.items, &old_root, NONE, smallest);
        for (int pass = 0; pass < PASSES; pass++)
            for (uint32_t i = 0; i < crown.count; i++)
                if (i != crown.root) reinsert(&crown, i);
        if (crown.knots[crown.root].height <= MAX_HEIGHT)
            ok = store_crown(forest, crown.knots, crown.root, root, error);
    }
    free(crown.knots);
    return ok;
}
