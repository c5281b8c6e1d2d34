/* Matrices of any size, the same on every machine. Their values vary, as a real problem's do. */
#include "host/csr.h"
#include "host/error.h"
#include "host/numbers.h"
#include <stdlib.h>
#include <string.h>

enum { MOST_UNKNOWNS = 16, MOST_SCALE = 28, SHARE_BITS = 16, SHARES_PER_DRAW = 64 / SHARE_BITS };

struct mesh {
    int side, unknowns;
    int reach; /* in how many coordinates a neighbour may differ */
};

static double coupling(int row, int column) {
    return random_weight(row < column ? (uint64_t)row << 32 | (uint64_t)column
                                      : (uint64_t)column << 32 | (uint64_t)row);
}

/* A neighbour beyond the boundary adds to the diagonal alone, which makes the matrix positive definite. */
static void add_mesh_row(struct sparse_csr *csr, struct mesh mesh, int row) {
    int node = row / mesh.unknowns, side = mesh.side, entry = csr->offsets[row], diagonal = entry;
    double total = 0;
    for (int step = 0; step < 27; step++) {
        int dx = step % 3 - 1, dy = step / 3 % 3 - 1, dz = step / 9 - 1;
        if (abs(dx) + abs(dy) + abs(dz) > mesh.reach)
            continue;
        int x = node % side + dx, y = node / side % side + dy, z = node / side / side + dz;
        if (x < 0 || y < 0 || z < 0 || x == side || y == side || z == side) {
            total += mesh.unknowns;
            continue;
        }
        for (int unknown = 0; unknown < mesh.unknowns; unknown++, entry++) {
            int column = ((z * side + y) * side + x) * mesh.unknowns + unknown;
            csr->indices[entry] = column;
            csr->values[entry] = column == row ? 0 : -coupling(row, column);
            total -= csr->values[entry];
            diagonal = column == row ? entry : diagonal;
        }
    }
    csr->values[diagonal] = total;
    csr->offsets[row + 1] = entry;
}

static enum sparse_status make_mesh(struct sparse_csr *csr, struct mesh mesh, int points) {
    if (mesh.side < 1)
        return sparse_fail(SPARSE_BAD_INPUT, "a cube's side is 1 or more, not %d", mesh.side);
    double rows = pow(mesh.side, 3) * mesh.unknowns;
    enum sparse_status status = sparse_csr_allocate(csr, rows, rows, rows * points * mesh.unknowns);
    for (int row = 0; !status && row < csr->rows; row++)
        add_mesh_row(csr, mesh, row);
    return status;
}

enum sparse_status sparse_stencil(struct sparse_csr *csr, int side, int points) {
    *csr = (struct sparse_csr){0};
    int reach = points == 7 ? 1 : points == 19 ? 2 : points == 27 ? 3 : 0;
    if (!reach)
        return sparse_fail(SPARSE_BAD_INPUT, "a stencil has 7, 19 or 27 points, not %d", points);
    return make_mesh(csr, (struct mesh){side, 1, reach}, points);
}

enum sparse_status sparse_fem(struct sparse_csr *csr, int side, int unknowns_per_node) {
    *csr = (struct sparse_csr){0};
    if (unknowns_per_node < 1 || unknowns_per_node > MOST_UNKNOWNS)
        return sparse_fail(SPARSE_BAD_INPUT, "a node has from 1 to %d unknowns, not %d", MOST_UNKNOWNS,
                           unknowns_per_node);
    return make_mesh(csr, (struct mesh){side, unknowns_per_node, 3}, 27);
}

/* One to one. Unscrambled, the busy vertices would lie side by side and flatter every cache. */
static int scramble(uint64_t vertex, int scale) {
    uint64_t mask = (1ULL << scale) - 1;
    for (uint64_t round = 0; round < 3; round++) {
        vertex = (vertex * (random_bits(round) | 1) + round + 1) & mask;
        vertex ^= vertex >> (scale + 1) / 2;
    }
    return (int)vertex;
}

/* At each level the edge falls in one of four quarters, with the Graph 500 benchmark's odds of 57, 19, 19 and 5. */
static struct triplet draw_edge(uint64_t edge, int scale) {
    uint64_t row = 0, column = 0, bits = 0;
    for (int level = 0; level < scale; level++, bits >>= SHARE_BITS) {
        if (level % SHARES_PER_DRAW == 0)
            bits = random_bits(edge * MOST_SCALE + level);
        uint64_t percent = 100 * (bits % (1 << SHARE_BITS)) >> SHARE_BITS;
        unsigned quarter = (percent >= 57) + (percent >= 76) + (percent >= 95);
        row = 2 * row + quarter / 2;
        column = 2 * column + quarter % 2;
    }
    return (struct triplet){scramble(row, scale), scramble(column, scale), random_weight(~edge)};
}

enum sparse_status sparse_rmat(struct sparse_csr *csr, int scale, int edges_per_vertex) {
    *csr = (struct sparse_csr){0};
    if (scale < 1 || scale > MOST_SCALE || edges_per_vertex < 1)
        return sparse_fail(SPARSE_BAD_INPUT, "a graph has a scale from 1 to %d, and 1 or more edges for each vertex",
                           MOST_SCALE);
    int vertices = 1 << scale;
    size_t count = (size_t)vertices * edges_per_vertex;
    enum sparse_status status = sparse_check_size(vertices, vertices, (double)count);
    struct triplet *edges = status ? NULL : malloc(count * sizeof *edges);
    if (!edges)
        return status ?: sparse_fail_for_host_memory();
    for (size_t edge = 0; edge < count; edge++)
        edges[edge] = draw_edge(edge, scale);
    status = sparse_csr_assemble(csr, vertices, vertices, edges, count);
    free(edges);
    return status;
}

enum sparse_status sparse_repeat(struct sparse_csr *csr, const struct sparse_csr *block, int copies) {
    *csr = (struct sparse_csr){0};
    if (copies < 1)
        return sparse_fail(SPARSE_BAD_INPUT, "a matrix is repeated 1 or more times, not %d", copies);
    int entries = block->offsets[block->rows];
    double times = copies;
    enum sparse_status status = sparse_csr_allocate(csr, times * block->rows, times * block->columns, times * entries);
    for (int copy = 0; !status && copy < copies; copy++) {
        for (int row = 1; row <= block->rows; row++)
            csr->offsets[copy * block->rows + row] = copy * entries + block->offsets[row];
        for (int entry = 0; entry < entries; entry++)
            csr->indices[copy * entries + entry] = copy * block->columns + block->indices[entry];
        memcpy(csr->values + copy * entries, block->values, entries * sizeof *csr->values);
    }
    return status;
}
