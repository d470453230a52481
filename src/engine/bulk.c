#include "engine/bulk.h"

// All are in the bytes of plain code that cost a compiler as much.
#define MOST_BULK (64 * MIB)
#define LARGEST_FUNCTION (2 * MIB)
#define LARGEST_OPTIMISED_FUNCTION (256 * KIB)
#define USUAL_FUNCTION (64 * KIB)
enum { DECLARATION = 100, LOCALS_PER_BRANCH = 16, MOST_NESTED_LOOPS = 64 };

// Doubles, which cannot overflow, and round alike on every machine.
typedef struct {
    double sum, squares;
} Bulk;

typedef struct {
    double locals, values, branches; // the second are passed to and from calls and blocks
    size_t nested_loops;
} Shape;

static size_t width_of(const Outline *outline, int64_t type) {
    if (type < 0 || (size_t)type >= outline->types.count) return 0;
    return outline->types.items[type].parameters.size + outline->types.items[type].results.size;
}

static size_t function_width(const Outline *outline, size_t function) {
    return function < outline->functions.count
               ? width_of(outline, outline->functions.items[function])
               : 0;
}

static void read_shape(const Outline *outline, Reader *code, size_t widest_label, Shape *shape) {
    size_t depth = 0, loops = 0, loop_depths[MOST_NESTED_LOOPS];
    while (reader_more(code)) {
        Instruction at = read_instruction(code);
        if (at.op == OP_CALL) shape->values += (double)function_width(outline, (size_t)at.operand);
        if (at.op == OP_CALL_INDIRECT) shape->values += (double)width_of(outline, at.operand);
        if (at.op < OP_BLOCK || at.op > OP_RETURN) continue;
        if (at.op <= OP_IF)
            depth++, widest_label = MAX(widest_label, width_of(outline, at.operand));
        if (at.op == OP_LOOP) {
            if (loops < MOST_NESTED_LOOPS) loop_depths[loops++] = depth;
            shape->nested_loops = MAX(shape->nested_loops, loops);
        }
        if (at.op == OP_END) loops -= loops && loop_depths[loops - 1] == depth, depth--;
        double paths = at.op == OP_BR_TABLE ? (double)at.operand + 1 : 1;
        shape->values += paths * (double)widest_label;
        shape->branches += at.op == OP_BLOCK || at.op == OP_END ? 0 : paths;
    }
}

// The roughest measure is an upper bound that reads no instruction.
typedef enum { ROUGHLY, FOR_BASELINE, FOR_OPTIMISER } Measure;

static double function_bulk(const Outline *outline, size_t function, Bytes body, size_t widest,
                            Measure measure) {
    Reader code = reader_of(body);
    Shape shape = {(double)function_width(outline, function)};
    for (uint32_t groups = read_index(&code); groups && !code.failed; groups--)
        shape.locals += read_index(&code), read_u8(&code);
    if (measure == ROUGHLY)
        shape.values = (double)(body.size * widest);
    else
        read_shape(outline, &code,
                   function < outline->functions.count
                       ? outline_type_of(outline, (uint32_t)function)->results.size
                       : 0,
                   &shape);
    double bulk = (double)body.size + shape.locals + shape.values;
    if (measure != FOR_OPTIMISER) return bulk;
    if (shape.nested_loops == MOST_NESTED_LOOPS) return MOST_BULK;
    // The optimiser follows each local along each path, and fits it in among the others.
    return bulk + shape.locals * (shape.branches + shape.locals / LOCALS_PER_BRANCH);
}

// Time can grow as the square of a function. A module may cost what one of `largest` does, and
// besides that what it would if it were cut into functions of the usual size.
static bool fits(const Outline *outline, Measure measure, double largest) {
    Bulk bulk = {DECLARATION * (double)(outline->functions.count + outline->types.count), 0};
    size_t widest = 0, function = outline->imports.count;
    for (size_t type = 0; type < outline->types.count; type++) {
        size_t width = width_of(outline, (int64_t)type);
        widest = MAX(widest, width);
        bulk.sum += (double)width;
    }
    Reader bodies = reader_of(outline->sections[SECTION_CODE]);
    for (read_index(&bodies); reader_more(&bodies); function++) {
        double one = function_bulk(outline, function, read_name(&bodies), widest, measure);
        bulk = (Bulk){bulk.sum + one, bulk.squares + one * one};
    }
    return bulk.sum <= MOST_BULK && bulk.squares <= largest * largest + USUAL_FUNCTION * bulk.sum;
}

bool bulk_check(const Outline *outline, Error *error) {
    return fits(outline, ROUGHLY, LARGEST_FUNCTION) ||
           fits(outline, FOR_BASELINE, LARGEST_FUNCTION) ||
           fail(error,
                "too much code to compile: the limits are %s in all and %s in a function, counting "
                "each local and each value passed as a byte",
                size_label(MOST_BULK).text, size_label(LARGEST_FUNCTION).text);
}

bool bulk_suits_optimiser(const Outline *outline) {
    return fits(outline, FOR_OPTIMISER, LARGEST_OPTIMISED_FUNCTION);
}
