#include "scenario/expectation.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#define AT(member) offsetof(Expectation, member)
#define IN_CELL(member) offsetof(CellExpectation, member)
#define IN_RANKING(member) offsetof(RankingExpectation, member)

static pcre2_code *compile_pattern(Bytes pattern, Label *problem) {
    int code;
    size_t offset;
    pcre2_code *compiled =
        pcre2_compile(pattern.data, pattern.size,
                      PCRE2_UTF | PCRE2_MULTILINE | PCRE2_MATCH_INVALID_UTF, &code, &offset, NULL);
    if (!compiled && problem)
        pcre2_get_error_message(code, (uint8_t *)problem->text, sizeof problem->text);
    return compiled;
}

bool pattern_matches(Bytes pattern, Bytes text, bool *gave_up) {
    pcre2_code *compiled = compile_pattern(pattern, NULL);
    pcre2_match_data *data = pcre2_match_data_create(1, NULL);
    int result = pcre2_match(compiled, text.size ? text.data : (const uint8_t *)"", text.size, 0, 0,
                             data, NULL);
    pcre2_match_data_free(data);
    pcre2_code_free(compiled);
    *gave_up = result < PCRE2_ERROR_NOMATCH;
    return result >= 0;
}

static FIELD_READER(read_pattern) {
    Label problem;
    if (!value_bytes.read(parser, node, field, target)) return false;
    pcre2_code *compiled = compile_pattern(*(Bytes *)target, &problem);
    pcre2_code_free(compiled);
    return compiled || parser_refuse(parser, node, "not a valid pattern: %s", problem.text);
}

static FIELD_READER(read_fragment) {
    return value_bytes.read(parser, node, field, target) &&
           (((Bytes *)target)->size ||
            parser_refuse(parser, node, "\"%s\" needs some text: every text contains the empty one",
                          field->name));
}

static bool copy_node(Parser *parser, const Node *from, Node *to, int depth) {
    *to = *from;
    if (from->kind == NODE_SCALAR)
        return to->text = pool_text(parser->pool, node_text(from)),
               !parser->pool->failed || fail_memory(parser->error);
    if (depth > DEEPEST_NESTING)
        return parser_refuse(parser, from, "nested more than %d deep", DEEPEST_NESTING);
    Node *children = pool_new(parser->pool, Node, from->count);
    to->children = children;
    for (size_t i = 0; children && i < from->count; i++)
        if (!copy_node(parser, &from->children[i], &children[i], depth + 1)) return false;
    return children || fail_memory(parser->error);
}

static FIELD_READER(read_tree) {
    Node *copy = pool_new(parser->pool, Node, 1);
    *(Node **)target = copy;
    return copy ? copy_node(parser, node, copy, 0) : fail_memory(parser->error);
}

static FIELD_READER(read_requests) {
    RequestsExpectation *requests = pool_new(parser->pool, RequestsExpectation, 1);
    *(RequestsExpectation **)target = requests;
    if (!requests) return fail_memory(parser->error);
    if (text_to_integer(node_text(node), &requests->count)) return true;
    Field urls = {.name = field->name, .kind = &value_url, .many = true};
    bool read = field_read(parser, node, &urls, &requests->urls);
    requests->count = (int64_t)requests->urls.count;
    return read;
}

static FIELD_READER(read_fault) {
    *(int64_t *)target = VERDICTS;
    ((Script *)parser->context)->names_reconnect |=
        text_equal_folded(node_text(node), verdict_names[VERDICT_RECONNECT]);
    return text_equal_folded(node_text(node), "none") ||
           value_choice.read(parser, node, field, target);
}

static FIELD_READER(read_input_context) {
    return text_to_integer(node_text(node), target) ||
           value_choice.read(parser, node, field, target);
}

static FIELD_READER(read_cell) {
    const CellExpectation *cell = target;
    if (!value_record.read(parser, node, field, target)) return false;
    int placing = (cell->at.data != NULL) + (cell->row != UNSET) + (cell->column != UNSET);
    if (cell->at.data ? cell->column != UNSET : placing != 2)
        return parser_refuse(parser, node, "a cell is found by \"row\" and \"col\", or by \"at\"");
    return node->count / 2 > (size_t)placing ||
           parser_refuse(parser, node, "say what the cell should hold: rune, fg, bg, bold, ...");
}

static const ValueKind value_pattern = {read_pattern, sizeof(Bytes), false,
                                        "{\"type\": \"string\"}"};
static const ValueKind value_fragment = {read_fragment, sizeof(Bytes), false,
                                         "{\"type\": [\"string\", \"number\", \"boolean\"]}"};
static const ValueKind value_tree = {read_tree, sizeof(Node *), false, "{}"};
static const ValueKind value_requests = {read_requests, sizeof(void *), false,
                                         "{\"type\": [\"integer\", \"string\", \"array\"]}"};
static const ValueKind value_fault = {read_fault, sizeof(int64_t), true, "{\"enum\": [\"none\"]}"};
static const ValueKind value_input_context = {read_input_context, sizeof(int64_t), true,
                                              "{\"enum\": [0, 1, 2]}"};
static const ValueKind value_cell = {read_cell, sizeof(CellExpectation), false,
                                     "{\"type\": \"object\"}"};

static const Field cell_fields[] = {
    {"row", &value_integer, IN_CELL(row), "From 0.", .most = ROWS - 1},
    {"col", &value_integer, IN_CELL(column), "From 0.", .most = COLUMNS - 1},
    {"at", &value_fragment, IN_CELL(at), "The cell where this text first starts."},
    {"rune", &value_bytes, IN_CELL(rune), "Its character, or its whole grapheme."},
    {"fg", &value_colour, IN_CELL(foreground), "Its colour."},
    {"bg", &value_colour, IN_CELL(background), "Its background."},
    {"bold", &value_truth, IN_CELL(styles[0]), "Whether it is bold."},
    {"dim", &value_truth, IN_CELL(styles[1]), "Whether it is dim."},
    {"underline", &value_truth, IN_CELL(styles[2]), "Whether it is underlined."},
    {"reverse", &value_truth, IN_CELL(styles[3]), "Whether its colours are swapped."},
    {"wide", &value_truth, IN_CELL(wide), "Whether it takes two columns."},
    {0},
};

static const Field ranking_fields[] = {
    {"seat", &value_integer, IN_RANKING(seat), "Who is ranked.", .most = MOST_SEATS - 1},
    {"metric", &value_integer, IN_RANKING(metric), "Their score."},
    {"rank", &value_integer, IN_RANKING(rank), "Their place.", .most = UINT16_MAX},
    {"status", &value_choice, IN_RANKING(status), "How they ended.", .names = rank_status_names},
    {0},
};

#define RANKINGS                                                                                   \
    .many = true, .fields = ranking_fields, .size = sizeof(RankingExpectation), .only = FOR_GAMES
#define COUNTED .most = INT64_MAX

// The first three only qualify the others.
enum { QUALIFIERS = 3 };

const Field expectation_fields[] = {
    {"seat", &value_integer, AT(seat), "Whose screen and store; by default the seat last chosen.",
     .most = MOST_SEATS - 1, .only = FOR_GAMES},
    {"row", &value_integer, AT(row), "Read only this row, from 0.", .most = ROWS - 1,
     .only = FOR_GAMES},
    {"within", &value_duration, AT(within), "For until: how long to wait; by default 1m.",
     .most = LONGEST_LIMIT},
    {"text", &value_fragment, AT(text), "The screen, or a plugin's output, contains each of these.",
     .many = true},
    {"not_text", &value_fragment, AT(not_text), "It contains none of these.", .many = true},
    {"matches", &value_pattern, AT(matches), "It matches each of these patterns.", .many = true},
    {"cell", &value_cell, AT(cells), "Each cell looks so.", .many = true, .fields = cell_fields,
     .only = FOR_GAMES},
    {"kv", &value_pairs, AT(stored), "The seat's stored values; null for none.", .only = FOR_GAMES},
    {"posted", &value_record, AT(posted), "All the rankings posted since the last \"posted\".",
     RANKINGS},
    {"ended", &value_truth, AT(ended), "Whether the room has ended.", .only = FOR_GAMES},
    {"result", &value_record, AT(result), "All the rankings sent with end.", RANKINGS},
    {"input_context", &value_input_context, AT(input_context), "The input context.",
     .names = input_context_names, .only = FOR_GAMES},
    {"log", &value_fragment, AT(log), "The guest has logged each of these.", .many = true},
    {"frames", &value_integer, AT(frames),
     "How many frames the last step sent: all, or to \"seat\".", COUNTED, .only = FOR_GAMES},
    {"credits", &value_integer, AT(credits), "The seat's balance; it opens at 1000.", COUNTED,
     .only = FOR_GAMES},
    {"output", &value_bytes, AT(output), "The last call's whole output.", .only = FOR_PLUGINS},

    {"json", &value_tree, AT(json), "The output is JSON that has this; objects may have more keys.",
     .only = FOR_PLUGINS},
    {"exit", &value_integer, AT(exit), "The last call's return code.", .least = INT32_MIN,
     .most = UINT32_MAX, .only = FOR_PLUGINS},
    {"error", &value_bytes, AT(error), "Its error text contains this; \"\" for none.",
     .only = FOR_PLUGINS},
    {"file", &value_pairs, AT(files),
     "Each file, by its guest path, holds exactly this; null for none.", .only = FOR_PLUGINS},
    {"requests", &value_requests, AT(requests),
     "The last call's requests: how many, or their URLs.", .only = FOR_PLUGINS},
    {"denied", &value_integer, AT(denied), "plugin.permission_denied_total.", COUNTED,
     .only = FOR_PLUGINS},
    {"elapsed", &value_duration, AT(elapsed),
     "The last step moved the clock, or waited, exactly this long."},
    {"work", &value_duration, AT(work), "No call of the last step took more work."},
    {"memory", &value_size, AT(memory), "Linear memory is at most this."},
    {"fault", &value_fault, AT(faults), "The last step breached these verdicts, or none.",
     .many = true, .names = verdict_names},
    {0},
};

static FIELD_READER(read_expectation) {
    Field boxed = {.name = field->name, .fields = expectation_fields, .size = sizeof(Expectation)};
    if (!value_boxed.read(parser, node, &boxed, target)) return false;
    bool asserts = false;
    for (size_t i = 0; node->kind == NODE_MAP && i < node->count; i += 2) {
        const Node *key = &node->children[i];
        const Field *asked = field_find(parser, key, expectation_fields, "");
        if (!script_claim(parser, key, asked->only)) return false;
        // An empty list of rankings or requests says that there were none; any other says nothing.
        bool vacuous = key[1].kind != NODE_SCALAR && !key[1].count &&
                       asked->kind != &value_record && asked->kind != &value_requests &&
                       asked->kind != &value_tree;
        asserts |= asked >= expectation_fields + QUALIFIERS && !vacuous;
    }
    return asserts || parser_refuse(parser, node, "this \"%s\" asserts nothing", field->name);
}

const ValueKind value_expectation = {read_expectation, sizeof(void *), false,
                                     "{\"type\": \"object\"}"};
