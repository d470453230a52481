#include "engine/outline.h"

#include <inttypes.h>
#include <stdlib.h>

enum { NAMES_OF_FUNCTIONS = 1, NAMES_OF_GLOBALS = 7 };

static const char type_letters[] = "iIfFv";

// Each reads one entry of its section, and returns false with `error` set to refuse the module.

static bool read_type(Outline *outline, Reader *reader, Error *error) {
    if (read_u8(reader) != TYPE_FUNCTION) reader_fail(reader);
    Bytes parameters = read_name(reader), results = read_name(reader);
    return vector_push(&outline->types, (FunctionType){parameters, results}) || fail_memory(error);
}

static bool read_function(Outline *outline, Reader *reader, Error *error) {
    uint32_t type = read_index(reader);
    if (type >= outline->types.count) reader_fail(reader);
    return vector_push(&outline->functions, type) || fail_memory(error);
}

static bool read_import(Outline *outline, Reader *reader, Error *error) {
    Bytes module = read_name(reader), name = read_name(reader);
    if (read_u8(reader) != EXTERN_FUNCTION)
        return fail(error, "imports %s from %s, but the host provides only functions",
                    text_label(name).text, text_label(module).text);
    if (!vector_push(&outline->imports, (Import){module, name})) return fail_memory(error);
    return read_function(outline, reader, error);
}

static bool read_memory(Outline *outline, Reader *reader, Error *error) {
    uint8_t has_maximum = read_u8(reader);
    outline->initial_pages = read_index(reader);
    if (has_maximum) read_index(reader);
    return (has_maximum <= 1 && !reader_more(reader)) ||
           fail(error, "needs several, shared or 64-bit memories, which WebAssembly 2.0 lacks");
}

static bool read_global(Outline *outline, Reader *reader, Error *error) {
    uint8_t type = read_u8(reader);
    bool saved = read_u8(reader) && type >= TYPE_V128;
    while (!reader->failed && read_instruction(reader).op != OP_END) {
    }
    return vector_push(&outline->globals, (Global){type, saved}) || fail_memory(error);
}

static bool read_export(Outline *outline, Reader *reader, Error *error) {
    Export export = {.name = read_name(reader)};
    export.kind = read_u8(reader);
    export.index = read_index(reader);
    if (export.kind == EXTERN_FUNCTION && export.index >= outline->functions.count)
        reader_fail(reader);
    return vector_push(&outline->exports, export) || fail_memory(error);
}

static bool (*const entry_readers[SECTION_KINDS])(Outline *, Reader *, Error *) = {
    [SECTION_TYPE] = read_type,         [SECTION_IMPORT] = read_import,
    [SECTION_FUNCTION] = read_function, [SECTION_MEMORY] = read_memory,
    [SECTION_GLOBAL] = read_global,     [SECTION_EXPORT] = read_export,
};

// The most that any mainstream engine accepts.
enum { MOST_ENTRIES = 1000000 };

static bool read_entries(Outline *outline, SectionId id, Error *error) {
    Reader reader = reader_of(outline->sections[id]);
    uint32_t count = reader.size ? read_index(&reader) : 0;
    if (count > MOST_ENTRIES)
        return fail(error, "section %d has more than %d entries", id, MOST_ENTRIES);
    for (; count && !reader.failed; count--)
        if (!entry_readers[id](outline, &reader, error)) return false;
    return !reader.failed || fail(error, "not valid WebAssembly 2.0: section %d is damaged", id);
}

static bool split_sections(Outline *outline, Reader *reader, Error *error) {
    while (reader_more(reader)) {
        size_t start = reader->at;
        uint8_t id = read_u8(reader);
        Reader section = reader_of(read_name(reader));
        if (reader->failed)
            return fail(error, "not valid WebAssembly: cut short in the section at byte %zu",
                        start);
        if (id >= SECTION_KINDS)
            return fail(error, "has a section of kind %d, which WebAssembly 2.0 lacks", id);
        Bytes name = id == SECTION_CUSTOM ? read_name(&section) : (Bytes){0};
        outline->sections[id] = read_rest(&section);
        if (bytes_are(name, "name")) outline->names = outline->sections[id];
        if (bytes_are(name, "go:buildid")) outline->built_by_go = true;
    }
    return true;
}

bool outline_read(Outline *outline, Bytes wasm, Error *error) {
    Reader reader = reader_of(wasm);
    if (!bytes_equal(read_bytes(&reader, 4), bytes_at("\0asm", 4)))
        return fail(error, "not a WebAssembly file%s", wasm.size ? "" : ": it is empty");
    if (read_u32(&reader) != 1)
        return fail(error, "not a WebAssembly core module (a component, or cut short)");
    if (!split_sections(outline, &reader, error)) return false;
    for (SectionId id = 0; id < SECTION_KINDS; id++)
        if (entry_readers[id] && !read_entries(outline, id, error)) return false;
    return true;
}

void outline_free(Outline *outline) {
    free(outline->types.items);
    free(outline->imports.items);
    free(outline->functions.items);
    free(outline->globals.items);
    free(outline->exports.items);
}

static Label letters_of(Bytes types) {
    Label letters = {{0}};
    for (size_t i = 0; i < MIN(types.size, sizeof letters.text - 1); i++) {
        size_t place = (size_t)(TYPE_I32 - types.data[i]);
        letters.text[i] = (char)(place < sizeof type_letters - 1 ? type_letters[place] : 'r');
    }
    return letters;
}

Label type_signature(const FunctionType *type) {
    return label_printf("%s:%s", letters_of(type->parameters).text, letters_of(type->results).text);
}

void write_signature(Buffer *out, const char *signature) {
    buffer_byte(out, TYPE_FUNCTION);
    Bytes rest = bytes_of(signature);
    for (int side = 0; side < 2; side++) {
        Bytes letters = bytes_split(&rest, ':');
        write_index(out, letters.size);
        for (size_t i = 0; i < letters.size; i++)
            buffer_byte(
                out, (uint8_t)(TYPE_I32 - (strchr(type_letters, letters.data[i]) - type_letters)));
    }
}

Label signature_label(const char *signature) {
    static const char *const names[] = {"i32", "i64", "f32", "f64", "v128"};
    Label label = {"("};
    for (const char *at = signature; *at; at++) {
        const char *letter = strchr(type_letters, *at),
                   *gap = at > signature && at[-1] != ':' ? " " : "";
        label = *at == ':' ? label_printf("%s) -> (", label.text)
                           : label_printf("%s%s%s", label.text, gap,
                                          letter ? names[letter - type_letters] : "ref");
    }
    return label_printf("%s)", label.text);
}

int outline_find_function(const Outline *outline, Bytes name) {
    EACH(export, &outline->exports) {
        if (export->kind == EXTERN_FUNCTION && bytes_equal(export->name, name))
            return (int)(export - outline->exports.items);
    }
    return -1;
}

static void each_name(const Outline *outline, uint8_t wanted,
                      void (*visit)(void *context, uint32_t index, Bytes name), void *context) {
    for (Reader section = reader_of(outline->names); reader_more(&section);) {
        uint8_t kind = read_u8(&section);
        Reader names = reader_of(read_name(&section));
        for (read_index(&names); kind == wanted && reader_more(&names);) {
            uint32_t index = read_index(&names);
            visit(context, index, read_name(&names));
        }
    }
}

void outline_each_function_name(const Outline *outline,
                                void (*visit)(void *context, uint32_t function, Bytes name),
                                void *context) {
    each_name(outline, NAMES_OF_FUNCTIONS, visit, context);
}

static void note_name(void *context, uint32_t index, Bytes name) {
    Export *wanted = context;
    if (index == wanted->index) wanted->name = name;
}

static Label name_of(const Outline *outline, uint8_t kind, uint32_t index) {
    Export wanted = {.index = index};
    EACH(export, &outline->exports) {
        if (export->kind == kind) note_name(&wanted, export->index, export->name);
    }
    each_name(outline, kind == EXTERN_GLOBAL ? NAMES_OF_GLOBALS : NAMES_OF_FUNCTIONS, note_name,
              &wanted);
    return function_name_label(wanted.name);
}

// Rust's legacy mangling: "_ZN4core9panicking5panic17h<hash>E" is core::panicking::panic.
static Label demangled(Label name) {
    if (strncmp(name.text, "_ZN", 3) != 0) return name;
    Label path = {{0}};
    char *at = name.text + 3;
    for (size_t size; (size = strtoul(at, &at, 10)) && !(size == 17 && *at == 'h'); at += size) {
        size = strnlen(at, size);
        path = label_printf("%s%s%.*s", path.text, *path.text ? "::" : "", (int)size, at);
    }
    return *path.text ? path : name;
}

Label function_name_label(Bytes name) {
    Label clean;
    // Cleaning comes last, since a mangled length may end inside a character.
    name = bytes_split(&name, '\n');
    Label plain = demangled(label_printf("%.*s", BYTES_FORMAT(name)));
    text_clean_into(clean.text, sizeof clean.text, bytes_of(plain.text));
    return clean;
}

Label outline_function_label(const Outline *outline, uint32_t function) {
    Label name = name_of(outline, EXTERN_FUNCTION, function);
    return *name.text ? name : label_printf("function %" PRIu32, function);
}

Label outline_global_label(const Outline *outline, uint32_t global) {
    Label name = name_of(outline, EXTERN_GLOBAL, global);
    if (!*name.text && outline->built_by_go && global == 0)
        name = label_printf("Go's stack pointer");
    if (!*name.text) return label_printf("global %" PRIu32, global);
    return label_printf("global %" PRIu32 " (%s)", global, name.text);
}
