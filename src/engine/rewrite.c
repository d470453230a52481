#include "engine/rewrite.h"

#include "base/pool.h"
#include "engine/helpers.h"
#include "engine/meter.h"

// Zeros worth writing out to save a data segment. Go emits tens of thousands of them.
enum { WIDEST_GAP = 256 };

typedef struct {
    const Outline *outline;
    Buffer *out;
    Meter meter;
    uint32_t *result_types;
    uint32_t count;      // entries in the section being written
    int64_t unsupported; // a function with an instruction outside WebAssembly 2.0, or -1
    size_t initial_values[ADDED_GLOBALS]; // blanks, since some are known only at the end
} Rewrite;

int64_t start_function(const Outline *outline) {
    Reader reader = reader_of(outline->sections[SECTION_START]);
    return reader.size ? (int64_t)read_index(&reader) : -1;
}

// Copies the section's own entries.
static void keep(Rewrite *rewrite, Reader *entries) {
    buffer_add(rewrite->out, read_rest(entries));
}

static void write_types(Rewrite *rewrite, Reader *entries) {
    keep(rewrite, entries);
    for (Helper helper = 0; helper < HELPERS; helper++, rewrite->count++)
        write_signature(rewrite->out, helper_signature(helper));
    for (size_t i = 0; i < rewrite->outline->types.count; i++) {
        Bytes results = rewrite->outline->types.items[i].results;
        if (results.size <= 1) continue;
        write_ops(rewrite->out, TYPE_FUNCTION, 0);
        write_name(rewrite->out, results);
        rewrite->result_types[i] = rewrite->count++;
    }
}

static void write_functions(Rewrite *rewrite, Reader *entries) {
    keep(rewrite, entries);
    for (Helper helper = 0; helper < HELPERS; helper++, rewrite->count++)
        write_index(rewrite->out, rewrite->outline->types.count + helper);
}

static void write_memories(Rewrite *rewrite, Reader *entries) {
    keep(rewrite, entries);
    if (rewrite->count == 0) write_ops(rewrite->out, 0, 0);
    write_ops(rewrite->out, 0, 1);
    rewrite->count = MEMORY_ARENA + 1;
    if (!rewrite->meter.tracer.detailed) return;
    write_indexed(rewrite->out, 0,
                  (uint32_t)((sizeof(Trace) + rewrite->outline->functions.count) / WASM_PAGE + 1));
    rewrite->count++;
}

static void write_globals(Rewrite *rewrite, Reader *entries) {
    keep(rewrite, entries);
    for (AddedGlobal global = 0; global < ADDED_GLOBALS; global++, rewrite->count++) {
        write_ops(rewrite->out, TYPE_I64, 1, OP_I64_CONST);
        rewrite->initial_values[global] = write_blank(rewrite->out);
        fill_blank(rewrite->out, rewrite->initial_values[global], 0);
        write_ops(rewrite->out, OP_END);
    }
}

static void add_export(Rewrite *rewrite, uint8_t kind, uint32_t index) {
    write_name(rewrite->out, bytes_of(added_export_name(kind, index).text));
    write_indexed(rewrite->out, kind, index);
    rewrite->count++;
}

static void write_exports(Rewrite *rewrite, Reader *entries) {
    const Outline *outline = rewrite->outline;
    keep(rewrite, entries);
    add_export(rewrite, EXTERN_MEMORY, MEMORY_GUEST);
    add_export(rewrite, EXTERN_MEMORY, MEMORY_ARENA);
    if (rewrite->meter.tracer.detailed) add_export(rewrite, EXTERN_MEMORY, MEMORY_COVERAGE);
    for (uint32_t i = 0; i < added_global(outline, ADDED_GLOBALS); i++)
        if (i >= outline->globals.count || outline->globals.items[i].saved)
            add_export(rewrite, EXTERN_GLOBAL, i);
    for (Helper helper = HELPER_STORE_U8; helper < HELPERS; helper++)
        add_export(rewrite, EXTERN_FUNCTION, helper_function(outline, helper));
    if (start_function(outline) >= 0)
        add_export(rewrite, EXTERN_FUNCTION, (uint32_t)start_function(outline));
}

static void write_code(Rewrite *rewrite, Reader *entries) {
    const Outline *outline = rewrite->outline;
    size_t end = helper_function(outline, HELPERS);
    for (uint32_t function = (uint32_t)outline->imports.count; function < end; function++) {
        size_t size = write_blank(rewrite->out);
        if (function >= outline->functions.count)
            write_helper_body(rewrite->out, outline, function - (uint32_t)outline->functions.count,
                              rewrite->meter.tracer.detailed);
        else if (!meter_function(&rewrite->meter, function, read_name(entries), rewrite->out))
            rewrite->unsupported = function;
        fill_size(rewrite->out, size);
    }
    rewrite->count += HELPERS;
    fill_blank(rewrite->out, rewrite->initial_values[GLOBAL_EDGES], rewrite->meter.tracer.edges);
    fill_blank(rewrite->out, rewrite->initial_values[GLOBAL_SITES], rewrite->meter.tracer.sites);
}

// An active segment at a constant address; anything else fails the reader.
static Bytes read_plain_segment(Reader *reader, uint64_t *address) {
    bool active = read_u8(reader) == 0;
    Instruction offset = read_instruction(reader);
    if (!active || offset.op != OP_I32_CONST || read_u8(reader) != OP_END) reader_fail(reader);
    *address = (uint32_t)offset.operand;
    return read_name(reader);
}

// Segments can be joined if no code names one and none overwrites another.
static bool can_join_segments(const Outline *outline, Reader entries) {
    for (uint64_t end = 0, address; reader_more(&entries);) {
        size_t size = read_plain_segment(&entries, &address).size;
        if (address < end) return false;
        end = address + size;
    }
    return !entries.failed && !outline->sections[SECTION_DATA_COUNT].size;
}

static void write_data(Rewrite *rewrite, Reader *entries) {
    static const uint8_t zeros[WIDEST_GAP];
    if (!can_join_segments(rewrite->outline, *entries)) {
        keep(rewrite, entries);
        return;
    }
    size_t size = 0;
    rewrite->count = 0;
    for (uint64_t end = 0, address; reader_more(entries);) {
        Bytes data = read_plain_segment(entries, &address);
        if (rewrite->count && address - end <= WIDEST_GAP) {
            buffer_add(rewrite->out, bytes_at(zeros, address - end));
        } else {
            write_ops(rewrite->out, 0);
            write_signed(rewrite->out, OP_I32_CONST, (int32_t)address);
            write_ops(rewrite->out, OP_END);
            size = write_blank(rewrite->out);
            rewrite->count++;
        }
        buffer_add(rewrite->out, data);
        fill_size(rewrite->out, size);
        end = address + data.size;
    }
}

// In the format's order. Custom sections go: names are read from the original.
static const struct {
    SectionId id;
    void (*write)(Rewrite *rewrite, Reader *entries);
} sections[] = {
    {SECTION_TYPE, write_types},         {SECTION_IMPORT, keep},
    {SECTION_FUNCTION, write_functions}, {SECTION_TABLE, keep},
    {SECTION_MEMORY, write_memories},    {SECTION_GLOBAL, write_globals},
    {SECTION_EXPORT, write_exports},     {SECTION_ELEMENT, keep},
    {SECTION_DATA_COUNT, keep},          {SECTION_CODE, write_code},
    {SECTION_DATA, write_data},
};

static void write_sections(Rewrite *rewrite) {
    buffer_add(rewrite->out, bytes_at("\0asm\1\0\0\0", WASM_HEADER_SIZE));
    for (size_t i = 0; i < COUNT(sections); i++) {
        Reader entries = reader_of(rewrite->outline->sections[sections[i].id]);
        if (!entries.size && sections[i].write == keep) continue;
        buffer_byte(rewrite->out, (uint8_t)sections[i].id);
        size_t size = write_blank(rewrite->out), count = write_blank(rewrite->out);
        rewrite->count = entries.size ? read_index(&entries) : 0;
        sections[i].write(rewrite, &entries);
        fill_blank(rewrite->out, count, rewrite->count);
        fill_size(rewrite->out, size);
    }
}

bool rewrite_module(const Outline *outline, bool traced, Buffer *out, Error *error) {
    Pool pool = {0};
    uint32_t *callees = pool_new(&pool, uint32_t, outline->imports.count);
    uint32_t *result_types = pool_new(&pool, uint32_t, outline->types.count);
    Rewrite rewrite = {
        outline,      out, {.outline = outline, .result_types = result_types, .callees = callees},
        result_types, 0,   -1};
    for (uint32_t import = 0; import < outline->imports.count && !pool.failed; import++) {
        Helper helper = helper_for_import(outline, import);
        callees[import] = helper < HELPERS ? helper_function(outline, helper) : import;
    }
    if (traced && (rewrite.meter.tracer.detailed = pool_new(&pool, bool, outline->functions.count)))
        tracer_choose_functions(&rewrite.meter.tracer, outline);
    if (!pool.failed) write_sections(&rewrite);
    out->failed |= pool.failed;
    meter_free(&rewrite.meter);
    pool_free(&pool);
    if (rewrite.unsupported >= 0)
        return fail(error, "%s has an instruction that WebAssembly 2.0 lacks",
                    outline_function_label(outline, (uint32_t)rewrite.unsupported).text);
    return !out->failed || fail_memory(error);
}
